"""Making, combining, reading and printing tensors."""

import math

import graphfold as gf
from expect import close, equal

for data, dtype, shape in [
    (1.5, gf.float32, ()),
    ([True, False], gf.bool, (2,)),
    ([True, 2], gf.int64, (2,)),
    ([(1, 2.5), (3, True)], gf.float32, (2, 2)),
    ([[], []], gf.float32, (2, 0)),
    (range(3), gf.int64, (3,)),
]:
    t = gf.tensor(data)
    assert t.dtype is dtype and t.shape == shape and t.ndim == len(shape), (data, t)
equal(gf.tensor([2**63 - 1, -1]).tolist(), [2**63 - 1, -1])
equal(gf.tensor([0.1], dtype=gf.float64).tolist(), [0.1])
equal(gf.tensor(0.1, dtype=gf.float64).item(), 0.1)
equal(gf.tensor(gf.arange(2), gf.float64, "cpu").tolist(), [0.0, 1.0])
equal(gf.full([2], 7).tolist(), [7, 7])
equal(gf.zeros(2).tolist(), [0.0, 0.0])
equal(gf.ones_like(gf.zeros((1, 2), gf.int32)).tolist(), [[1, 1]])
equal(gf.zeros_like(gf.arange(2), dtype=gf.bool).tolist(), [False, False])
assert gf.ones([1], requires_grad=True).requires_grad and not gf.ones([1]).requires_grad

gf.seed(3)
first, second = gf.rand([4]).tolist(), gf.rand([4]).tolist()
gf.seed(3)
equal(gf.randn([4], seed=1).tolist(), gf.randn([4], seed=1).tolist())
assert gf.rand([4]).tolist() == first != second
equal(sorted(set(gf.randint(-1, 2, [200]).tolist())), [-1, 0, 1])

numbers = [-7, 2, 5]
n = gf.tensor(numbers)
for operation in [
    lambda a, b: a + b,
    lambda a, b: a - b,
    lambda a, b: a * b,
    lambda a, b: a / b,
    lambda a, b: a // b,
    lambda a, b: a % b,
    lambda a, b: a & b,
    lambda a, b: a | b,
    lambda a, b: a ^ b,
    lambda a, b: a == b,
    lambda a, b: a != b,
    lambda a, b: a < b,
    lambda a, b: a <= b,
    lambda a, b: a > b,
    lambda a, b: a >= b,
    lambda a, b: -a + abs(+b) * ~a,
]:
    close(operation(n, 2), [operation(a, 2) for a in numbers])
    close(operation(2, n), [operation(2, a) for a in numbers])
close(n**2, [49, 4, 25])
close(2.0**n, [2**-7, 4, 32])
assert n != "text" and {n: 1}[n] == 1

values = [0.25, 1.5]
x = gf.tensor(values, gf.float64)
plain = {name: getattr(math, name) for name in "exp log log1p sqrt tanh sin cos erf floor".split()}
plain.update(
    rsqrt=lambda v: v**-0.5,
    sigmoid=lambda v: 1 / (1 + math.exp(-v)),
    silu=lambda v: v / (1 + math.exp(-v)),
    gelu=lambda v: v * (1 + math.erf(v / math.sqrt(2))) / 2,
    softplus=lambda v: math.log1p(math.exp(v)),
)
for name, function in plain.items():
    close(getattr(x, name)(), [function(v) for v in values])
    close(getattr(gf, name)(x), [function(v) for v in values])
signed = gf.tensor([-2.0, 3.0])
close(signed.abs(), [2, 3])
close(signed.relu(), [0, 3])
close(signed.elu(), [math.expm1(-2), 3])
close(signed.leaky_relu(0.5), [-1, 3])
close(signed.atan2(-1), [math.atan2(-2, -1), math.atan2(3, -1)])
close(gf.atan2(1, signed), [math.atan2(1, -2), math.atan2(1, 3)])
close(gf.maximum(1, signed), [1, 3])
close(signed.minimum(1), [-2, 1])
close(gf.clamp(signed, high=2), [-2, 2])
close(gf.where(signed > 0, signed, 9), [9, 3])

m = gf.arange(6).reshape(2, -1)
equal((len(m), m.sum().item(), m.argmax().item()), (2, 15, 5))
equal(m.sum(0).tolist(), [3, 5, 7])
equal(m.max(dim=-1, keepdim=True).tolist(), [[2], [5]])
equal(m.min((0, 1), True).tolist(), [[0]])
equal(m.mean(axis=1).tolist(), [1.0, 4.0])
equal((m.all(1).tolist(), m.any().item()), ([False, True], True))
close(gf.tensor([3.0, 4.0]).norm(), 5)
close(gf.zeros([2]).softmax(0), [0.5, 0.5])
close(gf.zeros([1, 2]).log_softmax(dim=1), [[-math.log(2)] * 2])
equal(m.unsqueeze(0).broadcast_to([4, 2, 3]).shape, (4, 2, 3))
equal(m.reshape([1, 6, 1]).squeeze(0).shape, (6, 1))

placed = m.to("cpu")
assert m.realize() is m and placed.to("cpu") is placed and placed.tolist() == m.tolist()
equal((float(m.sum()), int(gf.tensor([-2.7])), bool(m.min())), (15.0, -2, False))
equal((list(range(m.max())), f"{m.mean():.2f}"), ([0, 1, 2, 3, 4], "2.50"))
equal(gf.zeros([m.max()]).shape, (5,))
equal(str(m), "tensor([[0, 1, 2],\n        [3, 4, 5]], dtype=int64)")
equal(f"{gf.tensor([0.1, 2, 1e-7, -math.inf, math.nan])}", "tensor([0.1, 2.0, 1e-07, -inf, nan], dtype=float32)")
equal(repr(gf.arange(2000)), "tensor([0, 1, 2, ..., 1997, 1998, 1999], shape=[2000], dtype=int64)")
equal(repr(gf.zeros([0, 3], requires_grad=True)), "tensor([], shape=[0, 3], dtype=float32, requires_grad=True)")
