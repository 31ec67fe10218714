"""Prints the ten nodes of highest PageRank in a graph file, each with the file's own id and its score.

    gf run examples/pagerank.py FILE

Every edge counts once: weights are ignored. A dead end spreads its score over all nodes.
"""

import sys

import graphfold as gf

DAMPING = 0.85
TOLERANCE = 1e-12
# The change shrinks by DAMPING or more at each step, so this many always reach TOLERANCE.
MAX_STEPS = 200


class Spread(gf.MessagePassing):
    def edge(self, src: gf.Fields, dst: gf.Fields, edge: gf.Fields) -> gf.Tensor:
        return src.share

    def node(self, dst: gf.Fields, aggregate: gf.Tensor, base: gf.Tensor) -> gf.Tensor:
        return base + DAMPING * aggregate


def pagerank(graph: gf.Graph) -> gf.Tensor:
    n = graph.num_dst
    degree = graph.out_degree()
    spread = Spread()
    rank = gf.full([n], 1 / n, dtype=gf.float64)
    for _ in range(MAX_STEPS):
        stranded = gf.where(degree == 0, rank, 0).sum()
        base = (1 - DAMPING + DAMPING * stranded) / n
        previous, rank = rank, spread(graph=graph, src={"share": rank / degree.maximum(1)}, base=base)
        change = (rank - previous).abs().sum()
        gf.realize(rank, change)
        if change < TOLERANCE:
            break
    return rank


def main() -> None:
    if len(sys.argv) != 2:
        print("usage: gf run pagerank.py FILE", file=sys.stderr)
        sys.exit(2)
    try:
        data = gf.io.read_graph(sys.argv[1], dtype=gf.float64)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    if data.graph.num_src != data.graph.num_dst or data.graph.num_dst == 0:
        sys.exit(f"{sys.argv[1]}: PageRank needs a square graph with a node or more, not {data.graph}")
    scores = pagerank(data.graph).tolist()
    ids = data.ids if isinstance(data.ids, list) else data.ids.tolist()
    for node in sorted(range(len(scores)), key=lambda node: -scores[node])[:10]:
        print(ids[node], f"{scores[node]:.9f}")


if __name__ == "__main__":
    main()
