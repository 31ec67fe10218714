"""Prints, for each node of a graph file, the first id of its connected component. Directions are ignored.

    gf run examples/components.py FILE
"""

from network import Network, report
from options import parse_with_file

import graphfold as gf


class Lowest(gf.MessagePassing):
    reducer = gf.min(empty=2**63 - 1)

    def edge(self, src: gf.Fields, dst: gf.Fields, edge: gf.Fields) -> gf.Tensor:
        return src.label

    def node(self, dst: gf.Fields, aggregate: gf.Tensor) -> gf.Tensor:
        return dst.label.minimum(aggregate)


def components(graph: gf.Graph) -> gf.Tensor:
    """The lowest node that each node is connected to. The graph must have its edges in both directions."""
    n, lowest = graph.num_dst, Lowest()

    def step(label: gf.Tensor, changed: gf.Tensor) -> tuple[gf.Tensor, gf.Tensor]:
        following = lowest(graph=graph, ndata={"label": label})
        # A label is a node of the same component, so taking that node's label is a short cut.
        following = following[following]
        return following, (following != label).any()

    return gf.while_loop((gf.arange(n), gf.tensor(True)), lambda label, changed: changed, step, max_iterations=n)[0]


def main(path: str) -> None:
    network = Network(path, undirected=True)
    label = components(network.graph)
    network.print_table([network.ids[node] for node in label.tolist()])
    sizes = gf.ones_like(label).segment_sum(label, len(label))
    report(f"components: {(sizes > 0).sum().item()}; nodes in the largest: {sizes.max().item()}", label)


if __name__ == "__main__":
    main(parse_with_file("FILE")[0])
