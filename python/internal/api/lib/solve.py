"""Solvers that need no matrix. Each is one program, and its solution has gradients from an adjoint solve."""

from typing import Any, Callable

import graphfold as gf
from graphfold import _native


class Result:
    """A solution x, and how the solve went. A jitted function may return it."""

    x: Any
    _report: tuple[gf.Tensor, ...]

    @staticmethod
    def _of(x: Any, report: tuple[gf.Tensor, ...]) -> "Result":
        result = Result()
        result.x, result._report = x, report
        return result

    def _read(self, position: int) -> Any:
        # The result of a jitted function is lazy, and each read would solve again.
        gf.realize(*self._report, *(self.x if isinstance(self.x, tuple) else [self.x]))
        return self._report[position].item()

    @property
    def converged(self) -> bool:
        """Whether the status is "converged" or "rounding"."""
        return _native.status_of(self._read(3))[1]

    @property
    def iterations(self) -> int:
        """The number of steps taken."""
        return int(self._read(1))

    @property
    def residual(self) -> float:
        """The true relative residual of x."""
        return float(self._read(2))

    @property
    def status(self) -> str:
        """One of converged, rounding, max_iterations, not_positive_definite, breakdown and nonfinite."""
        return _native.status_of(self._read(3))[0]

    def tensors(self) -> tuple[gf.Tensor, ...]:
        """(converged, iterations, residual) as tensors with no axes, for a loop to carry. It reads nothing."""
        return self._report[:3]

    def __repr__(self) -> str:
        try:
            return f"Result(status={self.status!r}, iterations={self.iterations}, residual={self.residual:.3g})"
        except TypeError:
            return "Result(<of one step of a loop>)"


def cg(
    operator: Callable[[gf.Tensor], gf.Tensor],
    b: gf.Tensor,
    tolerance: float = 1e-6,
    max_iterations: int | None = None,
    initial: gf.Tensor | None = None,
    preconditioner: Callable[[gf.Tensor], gf.Tensor] | None = None,
) -> Result:
    """Solves operator(x) = b by conjugate gradients, for a symmetric or Hermitian positive definite operator.

    The tolerance is relative to b, and the default limit is 10 steps for each element of b. The preconditioner is an
    approximate inverse. Gradients reach b and whatever the operator closes over.
    """
    return Result._of(*_native.cg(operator, b, tolerance, max_iterations, initial, preconditioner))


def bicgstab(
    operator: Callable[[gf.Tensor], gf.Tensor],
    b: gf.Tensor,
    tolerance: float = 1e-6,
    max_iterations: int | None = None,
    initial: gf.Tensor | None = None,
    preconditioner: Callable[[gf.Tensor], gf.Tensor] | None = None,
) -> Result:
    """Like cg, for a linear operator that need not be symmetric. A step applies it twice."""
    return Result._of(*_native.bicgstab(operator, b, tolerance, max_iterations, initial, preconditioner))


def fixed_point(
    function: Callable[..., Any], initial: Any, tolerance: float = 1e-6, max_iterations: int | None = None
) -> Result:
    """Solves x = function(x) by applying the function, to a tensor or to a tuple as separate arguments.

    The residual is |function(x) - x| / |x|. The default limit is 10 steps for each element, and at least 1,000.
    Gradients reach whatever the function closes over.
    """
    return Result._of(*_native.fixed_point(function, initial, tolerance, max_iterations))
