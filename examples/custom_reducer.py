"""Two reducers of one's own: the variance of a row in one pass, and a moving average that follows edge order.

    gf run examples/custom_reducer.py
"""

import graphfold as gf

Pair = tuple[gf.Tensor, gf.Tensor]
Moments = tuple[gf.Tensor, gf.Tensor, gf.Tensor]


class Variance(gf.Reducer):
    """The state is the count, the mean, and the sum of squared distances from that."""

    commutative = True

    def identity(self) -> tuple[int, float, float]:
        return 0, 0.0, 0.0

    def lift(self, message: gf.Tensor) -> tuple[int, gf.Tensor, gf.Tensor]:
        return 1, message, gf.zeros_like(message)

    def combine(self, left: Moments, right: Moments) -> Moments:
        count, gap = left[0] + right[0], right[1] - left[1]
        share = right[0] / count.maximum(1)
        return count, left[1] + gap * share, left[2] + right[2] + gap * gap * left[0] * share

    def finalize(self, state: Moments) -> gf.Tensor:
        return state[2] / state[0].maximum(1)


class MovingAverage(gf.Reducer):
    """Each message is the map h -> keep * h + (1 - keep) * value. Maps compose associatively, but do not commute."""

    def identity(self) -> tuple[float, float]:
        return 1.0, 0.0

    def lift(self, keep: gf.Tensor, value: gf.Tensor) -> Pair:
        return keep, (1 - keep) * value

    def combine(self, left: Pair, right: Pair) -> Pair:
        return left[0] * right[0], left[1] * right[0] + right[1]

    def finalize(self, state: Pair) -> gf.Tensor:
        return state[1]


class Spread(gf.MessagePassing):
    reducer = Variance()

    def edge(self, src: gf.Fields, dst: gf.Fields, edge: gf.Fields) -> gf.Tensor:
        return src.x


class Smooth(gf.MessagePassing):
    reducer = MovingAverage()

    def edge(self, src: gf.Fields, dst: gf.Fields, edge: gf.Fields, keep: float) -> Pair:
        return self.reducer(keep, src.x)


def main() -> None:
    # Row 0 receives from 0, 1, 2 and 3, row 1 from 3 and then 0, and row 2 from none.
    graph = gf.Graph.from_csr([0, 4, 6, 6], [0, 1, 2, 3, 3, 0])
    x = gf.tensor([2.0, 4.0, 6.0, 8.0], requires_grad=True)
    results = {
        "variance": Spread()(graph=graph, src={"x": x}),
        "moving average": Smooth()(graph=graph, src={"x": x}, keep=0.5),
    }
    for name, out in results.items():
        gradient = gf.autograd.grad(out.sum(), x)
        values, slopes = ([round(number, 4) for number in t.tolist()] for t in (out, gradient))
        print(f"{name}: {values}, gradient {slopes} on {gradient.execution['backend']}")


if __name__ == "__main__":
    main()
