"""The peers that are MKL, torch.sparse and SciPy."""

import ctypes
import mmap
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.linalg import cg
from scipy.spatial import cKDTree

Peer = Callable[[], Any]

MKL = ctypes.CDLL(str(Path(sys.prefix) / "lib" / "libmkl_rt.so"))
HUGE_PAGE = 2 << 20
# From mkl_spblas.h.
NON_TRANSPOSE, GENERAL, ROW_MAJOR = 10, 20, 101


def on_huge_pages(array: Any) -> Any:
    """Copies an array to aligned memory on huge pages, the peers' best case."""
    memory = mmap.mmap(-1, array.nbytes + 2 * HUGE_PAGE, mmap.MAP_PRIVATE)
    memory.madvise(mmap.MADV_HUGEPAGE)
    raw = np.frombuffer(memory, np.uint8)
    start = -raw.ctypes.data % HUGE_PAGE
    copy = raw[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


class Description(ctypes.Structure):
    _fields_ = (("type", ctypes.c_int), ("mode", ctypes.c_int), ("diag", ctypes.c_int))


def mkl(name: str, *args: Any) -> None:
    converted = [a.ctypes if isinstance(a, np.ndarray) else a for a in args]
    status = getattr(MKL, name)(*converted)
    if status != 0:
        raise RuntimeError(f"{name} gave the status {status}")


class MklProduct:
    """MKL's sparse product with arrays like the given one, after its inspection."""

    def __init__(self, offsets: Any, sources: Any, w: Any, like: Any) -> None:
        self.arrays = offsets, offsets[1:], sources, w  # MKL keeps only their addresses.
        self.matrix, self.kind = ctypes.c_void_p(), Description(GENERAL, 0, 0)
        self.width = like.size // len(like)
        mkl("mkl_sparse_s_create_csr", ctypes.byref(self.matrix), 0, len(offsets) - 1, len(like), *self.arrays)
        if like.ndim == 1:
            mkl("mkl_sparse_set_mv_hint", self.matrix, NON_TRANSPOSE, self.kind, 10_000)
        else:
            mkl("mkl_sparse_set_mm_hint", self.matrix, NON_TRANSPOSE, self.kind, ROW_MAJOR, self.width, 10_000)
        mkl("mkl_sparse_optimize", self.matrix)

    def __call__(self, x: Any, out: Any) -> Any:
        left, zero, width = (NON_TRANSPOSE, ctypes.c_float(1), self.matrix, self.kind), ctypes.c_float(0), self.width
        if x.ndim == 1:
            mkl("mkl_sparse_s_mv", *left, x, zero, out)
        else:
            mkl("mkl_sparse_s_mm", *left, ROW_MAJOR, x, width, width, zero, out, width)
        return out


def mkl_peer(offsets: Any, sources: Any, w: Any, x: Any) -> Peer:
    multiply = MklProduct(offsets, sources, w, x)
    out = on_huge_pages(np.zeros((len(offsets) - 1, *x.shape[1:]), np.float32))
    return lambda: [multiply(x, out)]


def pagerank_peers(offsets: Any, sources: Any, start: Any) -> dict[str, Peer]:
    """The damping and the degrees are in the matrix beforehand, and the dead ends are listed."""
    damping, steps = 0.85, 20
    degree = np.bincount(sources, minlength=len(start))
    dead_ends = np.flatnonzero(degree == 0)
    multiply = MklProduct(offsets, sources, on_huge_pages((damping / degree[sources]).astype(np.float32)), start)
    buffers = on_huge_pages(start), on_huge_pages(start)

    def run(view: Callable[[Any], Any]) -> Any:
        rank, following = buffers
        np.multiply(start, 2, out=rank)
        for _ in range(steps):
            scores = view(multiply(rank, following))
            scores += 1 - damping + damping * float(rank[dead_ends].sum()) / len(rank)
            rank, following = following, rank
        return [rank]

    return {"MKL and NumPy": lambda: run(np.asarray), "MKL and PyTorch": lambda: run(torch.from_numpy)}


def sparse_peers(reducer: str, arrays: list[Any]) -> dict[str, Peer]:
    offsets, sources, w, x = (torch.from_numpy(array) for array in arrays)
    matrix = torch.sparse_csr_tensor(offsets, sources, w, (len(offsets) - 1, len(x)))
    columns, reduce = x.reshape(len(x), -1), {"max": "amax"}.get(reducer, reducer)
    peers: dict[str, Peer] = {"torch.sparse, reduce": lambda: [torch.sparse.mm(matrix, columns, reduce=reduce)]}
    if reducer == "sum":
        peers["torch.sparse"] = lambda: [matrix @ x]
        peers["MKL"] = mkl_peer(*arrays)
    return peers


def poisson_peer(b: Any, ours: Any) -> Peer:
    """Also fails unless Graphfold's solution meets the tolerance on this matrix."""
    side, tolerance = round(len(b) ** (1 / 3)), 1e-3
    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    full = sparse.kronsum(sparse.kronsum(line, line), line).tocsr()
    residual = np.linalg.norm(b - full @ ours) / np.linalg.norm(b.astype(np.float64))
    if not residual <= 1.01 * tolerance:
        raise AssertionError(f"Graphfold's solution has the relative residual {residual}")
    arrays = full.data.astype(np.float32), full.indices.astype(np.int32), full.indptr.astype(np.int32)
    matrix = sparse.csr_array(tuple(on_huge_pages(array) for array in arrays), full.shape)
    return lambda: [cg(matrix, b, rtol=tolerance)[0]]


def scipy_peers(search: str, cutoff: float, positions: Any, x: Any) -> dict[str, Peer]:
    def within() -> Any:
        i, j = cKDTree(positions, balanced_tree=False).query_pairs(cutoff, output_type="ndarray").T
        distance = np.sqrt(sum((axis[i] - axis[j]) ** 2 for axis in np.ascontiguousarray(positions.T)))
        return [np.bincount(i, distance * x[j], len(x)) + np.bincount(j, distance * x[i], len(x))]

    def nearest() -> Any:
        distance, source = cKDTree(positions, balanced_tree=False).query(positions, 17, workers=torch.get_num_threads())
        return [np.einsum("ik,ik->i", distance[:, 1:], x[source[:, 1:]])]

    return {"SciPy": within if search == "radius" else nearest}
