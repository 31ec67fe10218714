"""gf.repeat and gf.while_loop."""

from typing import Any

import graphfold as gf
from expect import computed, equal, kernel, near, parameter, raises

grad = gf.autograd.grad
x = gf.tensor([1.0, 2.0], gf.float64)

# A body runs once, and the result has the form of the initial state.
runs: list[str] = []


def double(x: gf.Tensor) -> gf.Tensor:
    runs.append(str(x))
    return 2 * x


computed(gf.repeat(x, double, iterations=10), [1024, 2048])
equal(runs, ["tensor(<of one step of a loop>, shape=[2], dtype=float64)"])
near(gf.repeat(x, double, iterations=0), [1, 2])
(only,) = gf.repeat([x], double, iterations=1)
near(only, [2, 4])
equal([t.item() for t in gf.repeat((0, 1), lambda a, b: (b, a + b), iterations=50)], [12586269025, 20365011074])

# Numbers take the precision of the tensors beside them, and in a result the shape and dtype of the state.
state = gf.repeat((x, 0.1, 0, True), lambda x, total, i, first: (3, total + x.sum(), i + 1, False), iterations=2)
equal([t.dtype for t in state], [gf.float64, gf.float64, gf.int64, gf.bool])
equal([t.tolist() for t in state], [[3.0, 3.0], 9.1, 2, False])
equal(gf.repeat(0.5, lambda t: t * t, iterations=2).dtype, gf.float32)
near(gf.repeat(1j, lambda z: z * 1j, iterations=2), -1j)


# The condition is tested first, and it is an error if it holds at the limit.
def below(bound: float, limit: int, **options: Any) -> Any:
    return gf.while_loop(x, lambda x: x.sum() < bound, double, max_iterations=limit, **options)


computed(below(20, 3), [8, 16])
near(below(0, 0), [1, 2])
near(below(20, 2, on_limit="stop"), [4, 8])
late = below(20, 2)
raises(RuntimeError, "loops.py:37: the loop's condition still holds after max_iterations = 2", late.tolist)


# Loops nest, and have gradients.
def collatz(n: gf.Tensor, total: gf.Tensor) -> Any:
    _, total = gf.while_loop(
        (n, total), lambda n, _: n > 1, lambda n, k: (gf.where(n % 2 == 0, n // 2, 3 * n + 1), k + 1), 100
    )
    return n + 1, total


computed(gf.repeat((1, 0), collatz, iterations=7)[1], 0 + 1 + 7 + 2 + 5 + 8 + 16)
a = parameter(2.0, gf.float64)
power = gf.while_loop(a, lambda y: y < 30, lambda y: y * a, max_iterations=10)
computed(grad(power, a), 5 * 2**4)
near(grad(grad(power, a), a), 20 * 2**3)
near(gf.repeat(x, lambda x: x - 0.25 * grad((x * x).sum(), x), iterations=3), [1 / 8, 2 / 8])

# Draws are fresh at each step.
before, last = gf.repeat((0.0, 0.0), lambda _, last: (last, gf.rand([])), iterations=2)
assert before.item() != last.item()

# A jitted function may hold a loop, and a body may call one.
jitted_double = gf.jit(double)
thrice = gf.jit(lambda x: gf.repeat(x, jitted_double, iterations=3))
runs.clear()
near([thrice(x).tolist(), thrice(-x).tolist()], [[8, 16], [-8, -16]])
equal(len(runs), 1)

# A graph may follow the state: these points attract each other only once they are within reach.
pull = kernel(lambda src, dst, edge: edge.displacement / 4)
drift = gf.tensor([[1.0], [0.0]])
moved = gf.repeat(gf.tensor([[0.0], [4.0]]), lambda p: p + drift + pull(graph=gf.Graph.radius(p, 2.5)), iterations=3)
computed(moved, [[3.5], [3.5]])


def refused(kind: type[Exception], text: str, body: Any) -> None:
    raises(kind, text, lambda: gf.repeat(x, body, iterations=2))


kept: list[gf.Tensor] = []
refused(TypeError, "gf.where", lambda x: x if x > 0 else -x)
refused(TypeError, "changes from step to step", lambda x: x * x.sum().item())
refused(TypeError, "changes from step to step", lambda x: x * gf.rand([]).item())
refused(TypeError, "changes from step to step", lambda x: x[x > 0])
refused(TypeError, "cannot be counted", lambda x: x * gf.Graph.radius(x[:, None], 1).num_edges)
refused(TypeError, "cannot be assigned inside a loop", lambda x: gf.optim.SGD([a], 1).step([x.sum()]))
refused(TypeError, "the result of body() must be a tensor or a number, not NoneType", lambda x: kept.append(x))
refused(TypeError, "takes float64 at position 0, but returns float32", lambda x: x.astype(gf.float32))
refused(ValueError, "takes shape [2] at position 0, but returns []", lambda x: x.sum())
refused(ValueError, "takes 1 tensors, but returns 2", lambda x: (x, x))
refused(TypeError, "body must be a function", 3)
refused(ZeroDivisionError, "division", lambda x: 1 / 0)
raises(ValueError, "used outside", lambda: kept[0] + 1)
raises(TypeError, "takes int64 at position 0, but returns float32", lambda: gf.repeat(0, lambda i: 0.5, 1))
raises(TypeError, "initial[1] must be a tensor or a number", lambda: gf.repeat((x, "y"), double, 1))
raises(ValueError, "at least one tensor", lambda: gf.repeat((), double, 1))
raises(ValueError, "cannot be negative", lambda: gf.repeat(x, double, -1))
raises(TypeError, "iterations must be an int", lambda: gf.repeat(x, double, 1.5))  # type: ignore[arg-type]
raises(ValueError, '"error" or "stop"', lambda: below(1, 1, on_limit="warn"))
raises(ValueError, "reduce it with any or all", lambda: gf.while_loop(x, lambda x: x > 0, double, 1))
raises(TypeError, "must be a bool", lambda: gf.while_loop(x, lambda x: x.sum(), double, 1))

# A failed body leaves nothing behind, and a body may read what does not change.
near(gf.repeat(x, lambda y: y * x.sum().item(), iterations=2), [9, 18])
