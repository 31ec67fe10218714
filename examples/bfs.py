"""Prints, for each node of a graph file, the fewest edges that lead to it from a source, or inf if none do.

    gf run examples/bfs.py FILE [--undirected] [--source ID]

The source is the node with the first id, unless one is given.
"""

from network import Network, report
from options import parse_with_file

import graphfold as gf

UNREACHED = 2**31 - 1


class Nearest(gf.MessagePassing):
    reducer = gf.min(empty=UNREACHED)

    def edge(self, src: gf.Fields, dst: gf.Fields, edge: gf.Fields) -> gf.Tensor:
        return src.depth

    def node(self, dst: gf.Fields, aggregate: gf.Tensor) -> gf.Tensor:
        return gf.where(aggregate < dst.depth, aggregate + 1, dst.depth)


def depths(graph: gf.Graph, source: int) -> gf.Tensor:
    n, nearest = graph.num_dst, Nearest()

    def step(depth: gf.Tensor, changed: gf.Tensor) -> tuple[gf.Tensor, gf.Tensor]:
        following = nearest(graph=graph, ndata={"depth": depth})
        return following, (following != depth).any()

    start = gf.where(gf.arange(n) == source, 0, UNREACHED).astype(gf.int32)
    # A path has fewer than n edges, and one more step finds that nothing changes.
    return gf.while_loop((start, gf.tensor(True)), lambda depth, changed: changed, step, max_iterations=n)[0]


def main(path: str, undirected: bool, source: str | None) -> None:
    network = Network(path, undirected)
    depth = depths(network.graph, network.node(source))
    values = depth.tolist()
    network.print_table(["inf" if value == UNREACHED else value for value in values])
    report(f"nodes reached: {len(values) - values.count(UNREACHED)}", depth)


if __name__ == "__main__":
    path, options = parse_with_file("FILE", undirected=False, source=None)
    main(path, **options)
