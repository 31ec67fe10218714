"""Causal multi-head attention over packed sequences, checked against the formula with a mask, gradients too.

    gf run examples/causal_attention.py [--tokens N]

The graph lists no pairs and the softmax is online, so memory grows with the tokens and not with their square.
"""

import math

from options import parse

import graphfold as gf

HEADS, WIDTH = 4, 16


class Attention(gf.MessagePassing):
    reducer = gf.online_softmax()

    def forward(self, graph: gf.Graph, q: gf.Tensor, k: gf.Tensor, v: gf.Tensor) -> gf.Tensor:
        return self(graph=graph, src={"k": k, "v": v}, dst={"q": q})

    def edge(self, src: gf.Fields, dst: gf.Fields, edge: gf.Fields) -> tuple[gf.Tensor, gf.Tensor]:
        return self.reducer((dst.q * src.k).sum(-1) / WIDTH**0.5, src.v)


def masked(offsets: list[int], q: gf.Tensor, k: gf.Tensor, v: gf.Tensor) -> gf.Tensor:
    """The same from a matrix of scores for each head."""
    token = gf.arange(len(q))
    sequence = (token[:, None] >= gf.tensor(offsets)).sum(1)
    visible = (token <= token[:, None]) & (sequence == sequence[:, None])
    scores = q.permute(1, 0, 2) @ k.permute(1, 2, 0) / WIDTH**0.5
    return (gf.where(visible, scores, -math.inf).softmax(-1) @ v.permute(1, 0, 2)).permute(1, 0, 2)


def inputs(tokens: int) -> list[gf.Tensor]:
    return [gf.randn([tokens, HEADS, WIDTH], seed=seed, requires_grad=True).realize() for seed in range(3)]


def with_gradients(out: gf.Tensor, qkv: list[gf.Tensor]) -> gf.Tensor:
    return gf.stack([out, *gf.autograd.grad((out * out).sum(), qkv)]).realize()


def main(tokens: int) -> None:
    attention, offsets, qkv = Attention(), [0, 50, 51, 128], inputs(128)
    got = with_gradients(attention(gf.Graph.cu_seqlens(offsets), *qkv), qkv)
    difference = (got - with_gradients(masked(offsets, *qkv), qkv)).abs().max()
    print(f"largest difference from masked attention: {difference:.1e} on {got.execution['backend']}")

    graph, qkv = gf.Graph.triangular(tokens), inputs(tokens)
    execution = with_gradients(attention(graph, *qkv), qkv).execution
    pairs = graph.num_edges
    print(f"{tokens} tokens, {pairs} pairs, whose scores would take {pairs * HEADS * 4 / 1e6:.1f} MB")
    print(f"peak memory, forward and backward: {execution['peak_bytes'] / 1e6:.1f} MB on {execution['backend']}")


if __name__ == "__main__":
    main(**parse(tokens=4096)[1])
