"""Worked cases of message passing. The first four are figures published by Tiga (Mingyuan Chi, Apache-2.0)."""

import math

import graphfold as gf
from expect import compiled

A = gf.Graph.from_csr([0, 2, 3, 5], [0, 2, 1, 0, 1])


class Weighted(gf.MessagePassing):
    def __init__(self, reducer: gf.Reducer | None = None) -> None:
        if reducer is not None:
            self.reducer = reducer

    def edge(self, src, dst, edge):
        return edge.w * src.x


class Biased(Weighted):
    def node(self, dst, aggregate):
        return aggregate + dst.b


def weighted(graph: gf.Graph, x: list, w: list, reducer: gf.Reducer | None = None) -> gf.Tensor:
    return Weighted(reducer)(graph=graph, src={"x": gf.tensor(x, gf.float32)}, edge={"w": gf.tensor(w, gf.float32)})


compiled(weighted(gf.Graph.from_csr([0, 2, 3, 3], [0, 1, 1], num_src=2), [2, 3], [4, 5, 2]), [23, 6, 0])
fields = {"x": gf.tensor([1.0, 2, 3]), "b": gf.tensor([0.1, 0.2, 0.3])}
compiled(Biased()(graph=A, ndata=fields, edge={"w": gf.tensor([2.0, 3, 4, 5, 6])}), [11.1, 8.2, 17.3])
compiled(weighted(A, [[1, 2], [3, 4], [5, 6]], [[0.5], [1], [2], [1.5], [0.25]]), [[5.5, 7], [6, 8], [2.25, 4]])
compiled(weighted(A, [1, 2, 4], [1] * 5, gf.mean()), [2.5, 2, 1.5])

gaps = gf.Graph.from_coo([0, 0, 0], [0, 0, 2], num_dst=4)
edgeless = gf.Graph.from_csr([0, 0, 0], [])
for reducer, want in [(gf.sum(), [-5, 0, 6, 0]), (gf.mean(), [-2.5, 0, 6, 0]), (gf.max(), [-1, 0, 6, 0])]:
    compiled(weighted(gaps, [1], [-4, -1, 6], reducer), want)
    compiled(weighted(edgeless, [1, 2], [], reducer), [0, 0])

parallel = gf.Graph.from_csr([0, 3], [2, 1, 2])
compiled(weighted(parallel, [10, 20, 30], [1, 5, 3]), [220])
compiled(weighted(parallel, [10, 20, 30], [1, 5, 3], gf.max()), [100])
compiled(weighted(gf.Graph.from_coo([0], [1]), [10, 20], [2]), [0, 20])


class Relax(gf.MessagePassing):
    reducer = gf.min(empty=math.inf)

    def edge(self, src, dst, edge):
        return src.d + edge.w

    def node(self, dst, aggregate):
        return gf.minimum(dst.d, aggregate)


paths = gf.Graph.from_coo([0, 1, 1, 0], [1, 2, 2, 2], 4, 4)
distance = gf.tensor([0, math.inf, math.inf, math.inf])
for _ in range(3):
    distance = Relax()(graph=paths, ndata={"d": distance}, edge={"w": gf.tensor([0.0, 5, 2, 4])})
compiled(distance, [0, 0, 2, math.inf])
