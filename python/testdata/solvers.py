"""What gf.solve finds, and what it says of that."""

import math
from typing import Any

import graphfold as gf
from expect import computed, equal, kernel, near, raises

cg, bicgstab, fixed_point = gf.solve.cg, gf.solve.bicgstab, gf.solve.fixed_point


def chain(n: int) -> Any:
    """2 u[i] - u[i - 1] - u[i + 1]."""
    graph, neighbours = gf.Graph.stencil([n], [[-1], [1]]), kernel(lambda src, dst, edge: src.u)
    return lambda u: 2 * u - neighbours(graph=graph, ndata={"u": u})


def dense(rows: Any) -> Any:
    matrix = gf.tensor(rows)
    return lambda x: matrix @ x


seven = chain(7)
result = cg(lambda u: 8 * seven(u), gf.full([7], 1 / 8))
computed(result.x, [0.0546875, 0.09375, 0.1171875, 0.125, 0.1171875, 0.09375, 0.0546875])
equal((result.converged, result.status, result.iterations), (True, "converged", 4))
assert isinstance(result.residual, float) and result.residual <= 1e-6
assert repr(result).startswith("Result(status='converged', iterations=4, residual=")

ones = gf.ones([2])
result = cg(dense([[1.0, 0], [0, -1]]), ones)
equal((result.converged, result.status, result.residual), (False, "not_positive_definite", 1.0))
result = cg(dense([[4.0, 1], [1, 3]]), gf.zeros([2]), initial=ones)
equal((result.x.tolist(), result.status, result.iterations, result.residual), ([0.0, 0.0], "converged", 0, 0.0))
equal(bicgstab(dense([[0.0, 1], [-1, 0]]), ones).status, "breakdown")
equal(cg(dense([[math.nan, 0], [0, 1]]), ones).status, "nonfinite")
result = cg(seven, gf.ones([7]), max_iterations=2)
equal((result.converged, result.status, result.iterations), (False, "max_iterations", 2))

# An exact preconditioner takes one step, and an exact guess none.
diagonal = gf.tensor([[1.0, 2, 3], [4, 5, 6]])
for solver in (cg, bicgstab):
    result = solver(lambda x: diagonal * x, diagonal * diagonal, preconditioner=lambda r: r / diagonal)
    computed(result.x, diagonal.tolist())
    equal(result.iterations, 1)
equal(cg(lambda x: diagonal * x, diagonal * diagonal, initial=diagonal).iterations, 0)

result = fixed_point(gf.cos, 1.0)
near(result.x, 0.7390851, 2e-6)
assert result.converged and result.iterations > 10
result = fixed_point(lambda u, v: (v.sum() / 4 + 1, u / 2 * ones), (0.0, ones), tolerance=1e-7)
near([t.tolist() for t in result.x], [4 / 3, [2 / 3, 2 / 3]])

# A jitted function may return a result, and a loop may carry its tensors.
jitted = gf.jit(lambda d: cg(lambda x: d * x, ones))
near(jitted(gf.tensor([2.0, 4.0])).x, [0.5, 0.25])
equal(jitted(gf.tensor([1.0, -1.0])).status, "not_positive_definite")


def step(u: gf.Tensor, steps: gf.Tensor, sound: gf.Tensor) -> Any:
    result = cg(lambda x: 2 * x, u)
    equal(repr(result), "Result(<of one step of a loop>)")
    raises(TypeError, "changes from step to step", lambda: result.converged)
    converged, iterations, _ = result.tensors()
    return result.x, steps + iterations, sound & converged


equal([t.tolist() for t in gf.repeat((ones, 0, True), step, iterations=3)], [[0.125, 0.125], 3, True])


def same(x: Any) -> Any:
    return x


wrong: Any = [1.0]
raises(TypeError, "b must be a tensor, not list", lambda: cg(same, wrong))
raises(TypeError, "operator must be a function, not Tensor", lambda: cg(same(ones), ones))
raises(TypeError, "preconditioner must be a function", lambda: cg(same, ones, preconditioner=same(ones)))
raises(TypeError, "b must hold floats or complex numbers, not int64", lambda: cg(same, gf.arange(2)))
raises(TypeError, "the result of operator() must be a tensor", lambda: cg(lambda x: wrong, ones))
raises(ValueError, "the result of the operator has shape [], but b has [2]", lambda: cg(lambda x: x.sum(), ones))
raises(TypeError, "the preconditioner is complex64", lambda: bicgstab(same, ones, preconditioner=lambda x: x * 1j))
raises(ValueError, "initial has shape [3]", lambda: cg(same, ones, initial=gf.ones([3])))
raises(ValueError, "tolerance is NaN", lambda: cg(same, ones, tolerance=math.nan))
raises(ValueError, "max_iterations is -1", lambda: bicgstab(same, ones, max_iterations=-1))
raises(ZeroDivisionError, "division", lambda: cg(lambda x: x * (1 / 0), ones))
raises(TypeError, "initial must hold floats", lambda: fixed_point(same, 0))
raises(ValueError, "takes 2 tensors, but returns 1", lambda: fixed_point(lambda u, v: u, (ones, ones)))
inner = kernel(lambda src, dst, edge: cg(same, src.x).x)
raises(TypeError, "inside an edge or node function", lambda: inner(graph=gf.Graph.dense(2), src={"x": ones}))
