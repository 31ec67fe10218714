"""Prints, for each node of a graph file, the length of the shortest path to it from a source, or inf if there is none.

    gf run examples/shortest_paths.py FILE [--undirected] [--source ID]

The source is the node with the first id, unless one is given. Edges without weights have length 1.
This is Bellman and Ford's algorithm, so lengths may be zero or negative.
"""

import math
import sys

from network import Network, report
from options import parse_with_file

import graphfold as gf


class Relax(gf.MessagePassing):
    reducer = gf.min(empty=math.inf)

    def edge(self, src: gf.Fields, dst: gf.Fields, edge: gf.Fields) -> gf.Tensor:
        return src.reach + edge.length

    def node(self, dst: gf.Fields, aggregate: gf.Tensor) -> gf.Tensor:
        return dst.reach.minimum(aggregate)


def shortest_paths(graph: gf.Graph, lengths: gf.Tensor, source: int) -> gf.Tensor:
    """Reading the result is a RuntimeError if the source reaches a cycle of negative length."""
    n, relax = graph.num_dst, Relax()

    def step(reach: gf.Tensor, changed: gf.Tensor) -> tuple[gf.Tensor, gf.Tensor]:
        following = relax(graph=graph, ndata={"reach": reach}, edge={"length": lengths})
        return following, (following < reach).any()

    start = gf.where(gf.arange(n) == source, 0, gf.full([n], math.inf, dtype=lengths.dtype))
    # A path has fewer than n edges, and one more step finds that nothing changes.
    return gf.while_loop((start, gf.tensor(True)), lambda reach, changed: changed, step, max_iterations=n)[0]


def main(path: str, undirected: bool, source: str | None) -> None:
    network = Network(path, undirected)
    lengths = gf.ones([network.graph.num_edges], dtype=gf.float64) if network.weight is None else network.weight
    reach = shortest_paths(network.graph, lengths, network.node(source))
    try:
        values = reach.tolist()
    except RuntimeError:
        sys.exit(f"{path}: the source reaches a cycle of negative length, so some paths have no shortest")
    network.print_table([f"{value:.15g}" for value in values])
    report(f"nodes reached: {len(values) - values.count(math.inf)}", reach)


if __name__ == "__main__":
    path, options = parse_with_file("FILE", undirected=False, source=None)
    main(path, **options)
