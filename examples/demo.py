"""Compiles a gated aggregation, runs it on a random graph, and checks some rows in plain Python."""

import math
import sys

import graphfold as gf

NODES, EDGES, FEATURES = 100_000, 1_000_000, 32
CHECKED_ROWS = 50


class Gated(gf.MessagePassing):
    """Each node adds the mean of its neighbours' features, gated by how alike the two are."""

    reducer = gf.mean()

    def edge(self, src: gf.Fields, dst: gf.Fields, edge: gf.Fields, scale: float) -> gf.Tensor:
        return (scale * (src.x * dst.x).sum()).sigmoid() * src.x

    def node(self, dst: gf.Fields, aggregate: gf.Tensor) -> gf.Tensor:
        return dst.x + aggregate


def plain_row(own: list[float], neighbours: list[list[float]], scale: float) -> list[float]:
    row = list(own)
    for other in neighbours:
        gate = 1 / (1 + math.exp(-scale * sum(a * b for a, b in zip(own, other))))
        row = [total + gate * value / len(neighbours) for total, value in zip(row, other)]
    return row


def largest_error(graph: gf.Graph, x: gf.Tensor, out: gf.Tensor, scale: float) -> float:
    row_ptr, col_idx = (indices.tolist() for indices in graph.resolve_csr())
    features, got = x.tolist(), out.tolist()
    errors: list[float] = []
    for i in range(0, NODES, NODES // CHECKED_ROWS):
        want = plain_row(features[i], [features[j] for j in col_idx[row_ptr[i] : row_ptr[i + 1]]], scale)
        errors.extend(abs(a - b) for a, b in zip(got[i], want))
    return math.inf if any(math.isnan(error) for error in errors) else max(errors)


def main() -> None:
    gf.seed(0)
    graph = gf.Graph.from_coo(gf.randint(0, NODES, [EDGES]), gf.randint(0, NODES, [EDGES]), NODES, NODES)
    x = gf.randn([NODES, FEATURES])
    scale = FEATURES**-0.5
    print(f"{graph}, {FEATURES} features a node\n")

    kernel = Gated()
    out = kernel(graph=graph, ndata={"x": x}, scale=scale).realize()
    again = kernel(graph=graph, ndata={"x": x}, scale=2 * scale).realize()
    print(kernel.explain())

    first, second = out.execution, again.execution
    print(f"backend: {first['backend']}")
    origin = "found in the cache on disk" if first["cache_hit"] else f"compiled in {first['compile_ms']:.0f} ms"
    print(f"first call: {origin}, ran in {first['run_ms']:.1f} ms")
    print(f"with another scale: cache hit {second['cache_hit']}, ran in {second['run_ms']:.1f} ms")
    print(f"memory: {first['peak_bytes'] / 1e6:.0f} MB; stored messages would take {EDGES * FEATURES * 4 / 1e6:.0f} MB")

    error = largest_error(graph, x, out, scale)
    if error > 1e-4:
        sys.exit(f"wrong: the result differs from plain Python by {error:.1e}")
    print(f"correct: {CHECKED_ROWS} rows agree with plain Python within {error:.1e}")


if __name__ == "__main__":
    main()
