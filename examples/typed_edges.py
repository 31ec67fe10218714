"""A layer with a weight matrix for each type of edge, as in relational GCNs. It learns the weights of a teacher.

    gf run examples/typed_edges.py

The edge function indexes the weights by the edge's type, and no matrix or message is stored per edge.
"""

import graphfold as gf

NODES, EDGES, TYPES, WIDTH = 200, 1600, 3, 4
STEPS = 150


class Relational(gf.MessagePassing):
    reducer = gf.mean()

    def __init__(self, seed: int) -> None:
        self.weights = gf.randn([TYPES, WIDTH, WIDTH], seed=seed, requires_grad=True)

    def edge(self, src: gf.Fields, dst: gf.Fields, edge: gf.Fields) -> gf.Tensor:
        return src.x @ self.weights[edge.kind]


def main() -> None:
    src, dst = gf.randint(0, NODES, [EDGES], seed=1), gf.randint(0, NODES, [EDGES], seed=2)
    graph = gf.Graph.from_coo(src, dst, NODES, NODES)
    nodes, edges = {"x": gf.randn([NODES, WIDTH], seed=3)}, {"kind": gf.randint(0, TYPES, [EDGES], seed=4)}
    teacher, student = Relational(seed=5), Relational(seed=6)
    target = teacher(graph=graph, src=nodes, edge=edges).detach().realize()
    optimizer = gf.optim.SGD(student.parameters(), lr=10, momentum=0.5)

    @gf.jit
    def step() -> gf.Tensor:
        loss = gf.nn.mse(student(graph=graph, src=nodes, edge=edges), target)
        optimizer.step(gf.autograd.grad(loss, student.parameters()))
        return loss

    first = step()
    for _ in range(STEPS - 1):
        last = step()
    print(f"loss: {first:.4f}, then {last:.4f} on {last.execution['backend']}")
    print(f"largest error of a weight: {(student.weights - teacher.weights).abs().max():.4f}")


if __name__ == "__main__":
    main()
