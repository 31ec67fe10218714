"""Gradients of solutions."""

from typing import Any

import graphfold as gf
from expect import computed, kernel, near, parameter, raises

cg, bicgstab, fixed_point, grad = gf.solve.cg, gf.solve.bicgstab, gf.solve.fixed_point, gf.autograd.grad

A, b = parameter([[4.0, 1], [1, 3]]), parameter([1.0, 2])
for solver in (cg, bicgstab):
    x = solver(lambda x: A @ x, b).x
    near(11 * x, [1, 7])
    dA, db = grad(x.sum(), [A, b])
    computed(db, [2 / 11, 3 / 11])
    near(-121 * dA, [[2, 14], [3, 21]], 2e-6)

# Neither the guess nor the preconditioner changes the solution.
guess, weight = parameter([1.0, 1]), parameter(0.5)
x = cg(lambda x: A @ x, b, initial=guess, preconditioner=lambda r: weight * r).x
assert all(g is None or not g.any() for g in grad(x.sum(), [guess, weight], allow_unused=True))

failed = cg(lambda x: A @ x, b, max_iterations=1)
raises(RuntimeError, "cg did not converge", lambda: grad(failed.x.sum(), b))


# Inside gf.jit, the error comes with the value.
@gf.jit
def slope(d: gf.Tensor) -> Any:
    return grad(bicgstab(lambda x: d * x, b).x.sum(), b)


near(slope(gf.tensor([2.0, 4.0])), [0.5, 0.25])
near(slope(gf.tensor([1.0, 5.0])), [1, 0.2])
raises(RuntimeError, "bicgstab did not converge", lambda: slope(gf.tensor([0.0, 0.0])).tolist())

# Implicit steps of diffusion between two nodes divide their difference by 1 + 2 c each.
pair, c = gf.Graph.from_coo([0, 1], [1, 0]), parameter(0.5, gf.float64)
flow = kernel(lambda src, dst, edge: c * (dst.u - src.u))
u = gf.repeat(
    gf.tensor([1.0, 0.0], gf.float64),
    lambda u: cg(lambda v: v + flow(graph=pair, ndata={"u": v}), u, tolerance=1e-12).x,
    iterations=3,
)
computed(u[0] - u[1], 1 / 8)
computed(grad(u[0] - u[1], c), -6 / 16)

# Heron's method, in a jitted training step: the root should become 3.
square = parameter(4.0, gf.float64)
optimizer = gf.optim.SGD([square], lr=8)


@gf.jit
def train() -> gf.Tensor:
    root = fixed_point(lambda x: (x + square / x) / 2, gf.ones([], gf.float64), tolerance=1e-12).x
    optimizer.step([grad((root - 3) ** 2, square)])
    return root


near(train(), 2)
near(train(), 8**0.5)
near(train(), (8 + 8 * (3 - 8**0.5) / 8**0.5) ** 0.5)
