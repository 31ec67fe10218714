"""Dense, triangular, stencil, regular and joined graphs."""

import graphfold as gf
from expect import compiled, equal, kernel

Graph = gf.Graph
copy, tap = kernel(lambda src, dst, edge: src.x), kernel(lambda src, dst, edge: edge.tap)


def check(graph: gf.Graph, rows: list[list[int]], num_src: int | None = None) -> None:
    """Compares a graph with the sources of each row, as a list and in a compiled kernel."""
    sources = [j for row in rows for j in row]
    equal((graph.num_src, graph.num_dst, graph.num_edges), (num_src or len(rows), len(rows), len(sources)))
    equal([end.tolist() for end in graph.edges()], [sources, [i for i, row in enumerate(rows) for _ in row]])
    equal(graph.in_degree().tolist(), [len(row) for row in rows])
    compiled(copy(graph=graph, src={"x": 3.0 ** gf.arange(graph.num_src)}), [sum(3**j for j in row) for row in rows])


check(Graph.dense(2), [[0, 1], [0, 1]])
check(Graph.dense(3, 1), [[0, 1, 2]], 3)
check(Graph.triangular(3), [[0], [0, 1], [0, 1, 2]])
check(Graph.regular(3, 2), [[0, 1], [2, 0], [1, 2]])
check(Graph.cat([Graph.dense(2, 1), Graph.triangular(2)]), [[0, 1], [2], [2, 3]], 4)
check(Graph.cat((Graph.regular(2, 1), Graph.from_csr([0, 0, 1], [0]), Graph.dense(1))), [[0], [1], [], [2], [4]])

for given in [lambda data: data, gf.tensor, lambda data: gf.tensor(data, gf.int32)]:
    check(Graph.cu_seqlens(given([0, 2, 2, 3])), [[0], [0, 1], [2]])
    check(Graph.cu_seqlens(given([0, 1, 3]), causal=False), [[0], [1, 2], [1, 2]])
    check(Graph.stencil(given([2, 2])), [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]])
    check(Graph.stencil(given([3]), given([1, -1])), [[1], [2, 0], [1]])
    check(Graph.stencil(given(2), given([[-1], [1]]), periodic=True), [[1, 1], [0, 0]])
    check(Graph.stencil((2, 3), given([[1, 1]])), [[4], [5], [], [], [], []])
for periodic in [[False, True], gf.tensor([False, True])]:
    check(Graph.stencil([2, 3], [(1, 1)], periodic), [[4], [5], [3], [], [], []])
check(Graph.stencil([2], []), [[], []])

# The sources of the middle of a 5 x 5 grid, which is cell 12.
for shape, sources in [
    (None, [7, 11, 12, 13, 17]),
    (gf.stencil.von_neumann(), [7, 11, 12, 13, 17]),
    (gf.stencil.von_neumann(2, include_center=False), [2, 6, 7, 8, 10, 11, 13, 14, 16, 17, 18, 22]),
    (gf.stencil.von_neumann(0), [12]),
    (gf.stencil.moore(), [6, 7, 8, 11, 12, 13, 16, 17, 18]),
    (gf.stencil.moore(include_center=False), [6, 7, 8, 11, 13, 16, 17, 18]),
    (gf.stencil.moore(radius=2), list(range(25))),
]:
    grid = Graph.stencil([5, 5], shape)
    src, dst = grid.edges()
    equal(src[dst == 12].tolist(), sources)
    equal(tap.messages(graph=grid)[dst == 12].tolist(), list(range(len(sources))))
equal([Graph.stencil([4] * rank, gf.stencil.moore(), True).num_edges for rank in (1, 2, 3)], [12, 12**2, 12**3])

# A tap keeps its number where others fall off the grid.
weights = gf.tensor([100.0, 10, 1], requires_grad=True)
convolve = kernel(lambda src, dst, edge: weights[edge.tap] * src.x)
out = convolve(graph=Graph.stencil([3]), src={"x": gf.tensor([1.0, 2, 3])})
compiled(out, [12, 123, 230])
compiled(gf.autograd.grad(out.sum(), weights), [3, 6, 5])
