"""NumPy's arrays in and out, DLPack, and SciPy's matrices."""

import ctypes
import gc
import mmap
import subprocess
import sys
import weakref

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import graphfold as gf


class Weighted(gf.MessagePassing):
    def edge(self, src, dst, edge):
        return edge.w * src.x


def compiled(t):
    assert t.realize().execution["backend"] == "cpu-llvm"
    return t.numpy()


@pytest.mark.parametrize(
    ("given", "held"),
    [(name, name) for name in "bool int32 int64 float16 float32 float64 complex64 complex128".split()]
    + [(name, "int32") for name in "int8 uint8 int16 uint16".split()]
    + [("uint32", "int64"), ("uint64", "int64"), (">f4", "float32"), (">i2", "int32"), (">c16", "complex128")],
)
def test_every_dtype_and_layout_keeps_its_values(given, held):
    numbers = np.arange(-7, 17).reshape(2, 3, 4)
    kind = np.dtype(given).kind
    whole = (abs(numbers) if kind == "u" else numbers * (1 + 2j) if kind == "c" else numbers).astype(given)
    misaligned = np.frombuffer(b"\0" + whole.tobytes(), given, offset=1)
    repeated = np.broadcast_to(whole[0, 0], (3, 4))
    for array in whole, whole.T, whole[::-1, 1:, ::2], whole[1, 1, 1, ...], whole[:, :0], repeated, misaligned:
        t = gf.tensor(array)
        assert (str(t.dtype), t.shape, t.tolist()) == (held, array.shape, array.tolist())
        for back in np.asarray(t), np.from_dlpack(t):
            assert_array_equal(back, array.astype(held), strict=True)


@pytest.mark.parametrize(
    ("array", "error", "words"),
    [
        (np.array(["a"]), TypeError, "NumPy array of <U1"),
        (np.array([None]), TypeError, "NumPy array of object"),
        (np.zeros(2, np.longdouble), TypeError, "no dtype holds"),
        (np.ma.array([1, 2], mask=[0, 1]), TypeError, "masked array"),
        (np.array([1, 2**63], np.uint64), ValueError, "element 1 of the array is 9223372036854775808"),
        (scipy.sparse.eye(2), TypeError, "gf.from_scipy"),
    ],
)
def test_other_arrays_are_refused(array, error, words):
    with pytest.raises(error, match=words):
        gf.tensor(array)


def test_any_nonzero_byte_is_true():
    flags = gf.tensor(np.array([0, 1, 2, 255], np.uint8).view(bool))
    assert flags.numpy().view(np.uint8).tolist() == [0, 1, 1, 1]


def test_arrays_and_scalars_are_operands_on_either_side():
    t, a = gf.tensor([1.0, 2.0]), np.array([10, 20], np.float32)
    for result, want in [
        (a + t, [11, 22]), (t - a, [-9, -18]), (a @ t, 50), (a > t, [True, True]), (np.float64(3) * t, [3, 6]),
        (t / np.int8(2), [0.5, 1]), (gf.concat([t, a]), [1, 2, 10, 20]), (t[np.array([1])], [2]), (t[np.int64(1)], 2),
        (t[np.array([True, False])], [1]), (gf.zeros([np.int32(2)], requires_grad=np.True_), [0, 0]),
    ]:  # fmt: skip
        assert isinstance(result, gf.Tensor) and result.tolist() == want
    assert (np.sum(t), np.concatenate([t, a]).tolist(), np.square(t).tolist()) == (3, [1, 2, 10, 20], [1, 4])


def test_equal_scalars_replay():
    runs = []
    scaled = gf.jit(lambda factor: (runs.append(factor) or gf.ones([]) * factor, factor))
    assert [scaled(np.float32(n))[0].item() for n in (2, 2, 3, 2)] == [2, 2, 3, 2] and runs == [2, 3]


def test_inputs_are_copied_unless_asked():
    a = np.ones(3, np.float32)
    lazy = [gf.tensor(a) * 2, gf.from_dlpack(a) * 2, gf.zeros([3]) + a * 2]
    shared = [gf.tensor(a, copy=False), gf.from_dlpack(a, copy=False), gf.tensor(a, copy=None)]
    a[:] = 5
    assert all(t.tolist() == [2, 2, 2] for t in lazy)
    assert all(np.shares_memory(t.numpy(), a) for t in shared)


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.ones((2, 3)).T, "not contiguous"),
        (np.ones(2, np.int8), "converted to int32"),
        (np.ones(2, ">f4"), "another order"),
        (np.ones(2, complex), "complex"),
        (np.frombuffer(bytes(9), np.float32, offset=1), "not aligned"),
        (np.array([2], np.uint8).view(bool), "neither 0 nor 1"),
        ([1.0], "needs an array"),
    ],
)
def test_copy_false_never_copies(array, words):
    with pytest.raises(ValueError, match=words):
        gf.tensor(array, copy=False)
    assert gf.tensor(array, copy=None).tolist() == np.asarray(array).tolist()


def test_jit_reads_each_array_afresh():
    runs = []
    double = gf.jit(lambda x: runs.append(1) or x * 2)
    a = np.ones(2)
    first = double(a)
    a += 1
    assert (first.tolist(), double(a).tolist(), double(a + 1).tolist(), len(runs)) == ([2, 2], [4, 4], [6, 6], 1)


def test_results_leave_read_only_with_no_copy_and_outlive_their_tensor():
    t = gf.arange(100_000) * 2
    t.sum().item()
    views = [np.asarray(t), t.numpy(), np.from_dlpack(t), np.from_dlpack(t, copy=False)]
    assert all(np.shares_memory(view, views[0]) and not view.flags.writeable for view in views)
    with pytest.raises(ValueError, match="WRITEABLE"):
        views[0].flags.writeable = True
    for own in np.array(t), np.from_dlpack(t, copy=True):
        assert own.flags.writeable and not np.shares_memory(own, views[0])
    views = [np.asarray(gf.arange(100_000) * 2), np.from_dlpack(gf.arange(100_000) * 2)]
    gc.collect()
    for i in range(300):  # The pool would hand out their blocks again.
        (gf.arange(100_000) + i).realize()
    for view in views:
        assert_array_equal(view, 2 * np.arange(100_000))


def test_bfloat16_has_no_array():
    with pytest.raises(TypeError, match="NumPy has no bfloat16"):
        gf.ones([2], gf.bfloat16).numpy()


def test_shared_memory_lives_as_long_as_its_tensor():
    a = np.ones(1 << 21)
    kept, alive = gf.tensor(a, copy=False), weakref.ref(a)
    dropped = []
    for _ in range(40):
        a = np.empty(1 << 21)
        dropped.append(weakref.ref(a))
        gf.tensor(a, copy=False)
    assert alive() is not None and kept.sum().item() == 1 << 21
    assert dropped[0]() is None


class Producer:
    """An array of some other library, which may predate DLPack's versions."""

    def __init__(self, array, versions):
        self.array, self.versions = array, versions

    def __dlpack__(self, **options):
        if options and not self.versions:
            raise TypeError("unexpected keyword")
        return self.array.__dlpack__(**options)


@pytest.mark.parametrize("versions", [False, True])
def test_any_producer_of_dlpack(versions):
    a = np.arange(12.0).reshape(3, 4)
    assert gf.from_dlpack(Producer(a[::-1, 1::2], versions)).tolist() == a[::-1, 1::2].tolist()
    assert np.shares_memory(gf.from_dlpack(Producer(a[1:], versions), copy=False).numpy(), a)


@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 3)])
def test_no_elements_cross_dlpack_both_ways(shape):
    out = np.from_dlpack(gf.tensor(np.ones(shape, np.float32)) + 1)
    assert (out.shape, out.dtype, gf.from_dlpack(Producer(out, True)).shape) == (shape, np.float32, shape)


def test_shared_indices_are_checked_at_each_use_and_graphs_copy_theirs():
    rows = np.array([0, 1, 2])
    index, table = gf.tensor(rows, copy=False), gf.tensor([1.0, 2.0, 3.0])
    graph = gf.Graph.from_coo(index, index)
    assert table.segment_sum(index, 3).tolist() == [1, 2, 3]
    rows[:] = 2, 2, 0
    assert table.segment_sum(index, 3).tolist() == [3, 0, 3]
    lazy = table[index]
    rows[1] = 10**12
    with pytest.raises(ValueError, match=str(10**12)):
        lazy.tolist()
    assert compiled(Weighted()(graph=graph, src={"x": table}, edge={"w": table})).tolist() == [1, 4, 9]


@pytest.mark.parametrize("width", [1, 3, 17, 64])
def test_kernels_need_no_alignment_and_read_no_further_than_an_input(width):
    """The input ends at a page that cannot be read, and so starts at any multiple of 4."""
    nodes, page = 15, mmap.PAGESIZE
    memory = mmap.mmap(-1, 2 * page)
    x = np.frombuffer(memory, np.float32, nodes * width, page - 4 * nodes * width).reshape(nodes, width)
    x[:] = np.random.default_rng(0).normal(size=x.shape)
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(x.ctypes.data + x.nbytes), ctypes.c_size_t(page), 0) == 0
    matrix = np.tril(np.ones((nodes, nodes), np.float32))[::-1]
    graph, weight = gf.from_scipy(scipy.sparse.csr_array(matrix))
    shared = gf.tensor(x, copy=False)
    out = Weighted()(graph=graph, src={"x": shared}, edge={"w": weight}) + shared @ gf.ones([width, width])
    assert_allclose(compiled(out), matrix @ x + x.sum(1, keepdims=True), atol=1e-4)


@pytest.mark.parametrize("form", ["csr_matrix", *(f"{name}_array" for name in "csr csc coo bsr dia lil dok".split())])
def test_a_sparse_matrix_multiplies_as_in_scipy(form):
    values, rows, columns = [1.0, 2, 3, 4, 5], [2, 0, 2, 2, 1], [1, 4, 1, 0, 3]
    matrix = getattr(scipy.sparse, form)(scipy.sparse.coo_array((values, (rows, columns)), shape=(4, 6)))
    x = np.arange(12.0).reshape(6, 2)
    graph, weight = gf.from_scipy(matrix)
    assert_array_equal(compiled(Weighted()(graph=graph, src={"x": x}, edge={"w": weight})), matrix @ x)
    listed = matrix.tocoo()
    assert [end.tolist() for end in gf.Graph.from_scipy(matrix).edges()] == [listed.col.tolist(), listed.row.tolist()]


def test_sparse_matrices_are_checked():
    assert gf.from_scipy(scipy.sparse.csr_array((3, 2)), gf.float32).weight.dtype is gf.float32
    broken = scipy.sparse.csr_array(np.eye(2))
    broken.indices[1] = 7
    with pytest.raises(ValueError, match="7"):
        gf.from_scipy(broken)
    with pytest.raises(TypeError, match="not ndarray"):
        gf.from_scipy(np.eye(2))


def test_no_library_is_imported_unasked():
    script = """
import sys, graphfold as gf
class Copy(gf.MessagePassing):
    def edge(self, src, dst, edge): return src.x
x = gf.tensor([[0.0], [1.0]])
Copy()(graph=gf.Graph.from_edge_index([[0], [1]]).transpose(), src={"x": x}), gf.Graph.knn(x, 1), x.__dlpack__()
print(sorted({"numpy", "scipy", "torch"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
