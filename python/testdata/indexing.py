"""Subscripts, joins and products, against what Python's lists give."""

import math

from expect import equal, near, parameter, raises

import graphfold as gf

numbers = list(range(5))
vector, ends = gf.tensor(numbers), [None, -7, -5, -2, 0, 1, 4, 5, 2**70]
for key in [slice(start, stop, step) for start in ends for stop in ends for step in (None, 2, -1, -3, 9)]:
    equal(vector[key].tolist(), numbers[key])

cube = gf.arange(24).reshape(2, 3, 4)
lists = cube.tolist()
equal(cube[-1].tolist(), lists[-1])
equal(cube[1, -2, 3].item(), 19)
equal(cube[..., 1::2].tolist(), [[row[1::2] for row in plane] for plane in lists])
equal(cube[:, ::-1, 0].tolist(), [[8, 4, 0], [20, 16, 12]])
equal((cube[None, ..., None, 1].shape, cube[:, 3:].shape, cube[()].shape), ((1, 2, 3, 1), (2, 0, 4), (2, 3, 4)))
equal([plane.tolist() for plane in cube], lists)
equal(cube[gf.tensor(1)].tolist(), lists[1])
equal(cube[[1, 1, 0]].tolist(), [lists[1], lists[1], lists[0]])
equal(cube.gather(gf.tensor([[1], [0]], gf.int32)).tolist(), [[lists[1]], [lists[0]]])
equal(cube[[]].shape, (0, 3, 4))
equal(cube[:, [2, 0], 1].tolist(), [[9, 1], [21, 13]])
equal(cube[[0, 1], [2, 0], [3, 1]].tolist(), [11, 13])
equal(cube[:, [[0], [2]], [1, 3]].tolist(), [[[1, 3], [9, 11]], [[13, 15], [21, 23]]])
# Indices that a slice parts come first, as in NumPy.
equal(cube[1, :, [0, 3]].tolist(), [[12, 16, 20], [15, 19, 23]])
equal(cube[cube % 7 == 0].tolist(), [0, 7, 14, 21])
equal(cube[[False, True]].tolist(), [lists[1]])
equal(cube[0, gf.tensor([True, False, True]), 1:3].tolist(), [[1, 2], [9, 10]])
equal(cube[..., gf.tensor([True, False, False, False])].shape, (2, 3, 1))
equal(cube[..., [False, True, False, True]].tolist(), cube[..., 1::2].tolist())
equal((cube % 11 == 10).nonzero().tolist(), [[0, 2, 2], [1, 2, 1]])
equal(gf.zeros([2, 2]).nonzero().shape, (0, 2))
raises(IndexError, "has 4 at position 0", lambda: cube[0, [0], [4]])
raises(ValueError, "has 5 at position 4", lambda: vector[vector + 1].tolist())

unsorted = gf.tensor([2.0, math.nan, 1.0, 2.0, -math.inf])
equal((unsorted.argsort().tolist(), unsorted.argsort(descending=True).tolist()), ([4, 2, 0, 3, 1], [1, 0, 3, 2, 4]))
equal(gf.tensor([[3, 1], [2, 5], [1, 4]]).argsort(0).tolist(), [[2, 0], [1, 2], [0, 1]])

matrix = gf.tensor([[1.0, 2, 3], [4, 5, 6]])
equal(matrix.T.tolist(), [[1.0, 4.0], [2.0, 5.0], [3.0, 6.0]])
equal([t.shape for t in (cube.T, cube.transpose(0, -2), cube.permute(1, 2, 0))], [(4, 3, 2), (3, 2, 4), (3, 4, 2)])
near(matrix @ matrix.T, [[14, 32], [32, 77]])
near(matrix @ matrix[0], [14, 32])
near(gf.matmul(matrix[:, 0], matrix), [17, 22, 27])
near(matrix[0] @ matrix[1], 32)
near((matrix @ cube)[1], [[104, 110, 116, 122], [248, 263, 278, 293]])
near(gf.concat([matrix, matrix[:1] * 2]), [[1, 2, 3], [4, 5, 6], [2, 4, 6]])
near(gf.stack([matrix[0], matrix[1]], -1), matrix.T)
near(matrix.cumsum(1), [[1, 3, 6], [4, 9, 15]])
near(matrix.cumsum(0, reverse=True), [[5, 7, 9], [4, 5, 6]])
near(matrix.T.segment_sum([2, 0, 2], 4), [[2, 5], [0, 0], [4, 10], [0, 0]])

grad = gf.autograd.grad
x = parameter([-1.0, 0.0, 2.0])
near(grad(x[x >= 0].sum() + 10 * x[[0, 0]].sum() + 100 * x[-1], x), [20, 1, 101])
near(grad(x.clamp(0).sum(), x), [0, 1, 1])
near(grad(x.clamp(high=0).sum(), x), [1, 1, 0])
near(grad(x.relu().sum() + x.abs().sum(), x), [-1, 0, 2])
near(grad((x * x.detach()).sum(), x), [-1, 0, 2])
slope = grad((x * 0).norm(), x)
near([slope.tolist(), grad(slope.sum(), x).tolist()], [[0, 0, 0], [0, 0, 0]])
near(grad(x.log_softmax(0)[2], x), gf.tensor([0.0, 0, 1]) - x.softmax(0))
near(grad(grad(grad((x**4).sum(), x).sum(), x).sum(), x), [-24, 0, 48])
equal(grad(x.sum(), [parameter(1.0), x], allow_unused=True)[0], None)
equal([t.requires_grad for t in (x * 2, x > 0, x.detach(), gf.tensor(x))], [True, False, False, False])

value, (of_dict, of_b) = gf.autograd.value_and_grad(lambda p, b, n: (p["a"] * b).sum() * n, (0, 1))({"a": x}, x, 2)
near([value.item(), of_dict["a"].tolist(), of_b.tolist()], [10, [-2, 0, 4], [-2, 0, 4]])
cubic = gf.autograd.value_and_grad(lambda t: t**3)
near(gf.autograd.value_and_grad(lambda t: cubic(t)[1])(gf.tensor(2.0))[1], 12)

# Just above a tie, which rounding through float32 would lose.
equal(gf.tensor([1 + 2**-11 + 2**-40], gf.float16).item(), 1 + 2**-10)
for half, rounded in ((gf.float16, 0.0999755859375), (gf.bfloat16, 0.10009765625)):
    tenth = gf.tensor([0.1, 0.1], half, requires_grad=True)
    equal(tenth.tolist(), [rounded, rounded])
    for result in (tenth * 3 + gf.arange(2), tenth.mean(), tenth.norm(), tenth.softmax(0), tenth @ tenth, tenth[1:]):
        equal((result.dtype, grad(result.sum(), tenth).dtype), (half, half))
    near(grad(tenth @ tenth, tenth), [2 * rounded] * 2, 0)
    many = gf.ones([4096], half)
    equal([many.sum().item(), (many * 1024).mean().item(), (many * 512).norm().item()], [4096.0, 1024.0, 32768.0])
    assert gf.rand([4096], dtype=half).max() < 1
    raises(TypeError, "do not mix", lambda: tenth + gf.ones([2]))  # noqa: B023

# A long history is differentiated in pieces: twice, and for a value in its middle.
x = parameter(1.25, gf.float64)
powers = [x]
for _ in range(700):
    powers.append(powers[-1] * x**0.001)
slope, of_middle = grad(powers[-1], [x, powers[300]])
near([slope.item(), of_middle.item(), grad(slope, x).item()], [1.7 * 1.25**0.7, 1.25**0.4, 1.19 * 1.25**-0.3], 1e-11)
