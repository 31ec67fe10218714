"""Optimizers, by PyTorch's formulas."""

from typing import Iterable, Sequence

import graphfold as gf
from graphfold import _native


def _listed(params: Iterable[gf.Tensor]) -> list[gf.Tensor]:
    return [params] if isinstance(params, gf.Tensor) else list(params)


class Optimizer:
    """What SGD and Adam share."""

    params: list[gf.Tensor]
    _method: _native.Method

    @property
    def lr(self) -> float:
        """The learning rate. A new one also holds for steps that gf.jit replays."""
        return self._method.get_lr()

    @lr.setter
    def lr(self, lr: float) -> None:
        self._method.set_lr(lr)

    def step(self, grads: gf.Tensor | Sequence[gf.Tensor | None]) -> None:
        """Updates each parameter from its gradient, unless that is None. Earlier expressions keep the old values."""
        self._method.step(grads)


class SGD(Optimizer):
    """Stochastic gradient descent."""

    def __init__(self, params: Iterable[gf.Tensor], lr: float, momentum: float = 0, weight_decay: float = 0) -> None:
        self.params = _listed(params)
        self._method = _native.sgd(self.params, lr, momentum, weight_decay)


class Adam(Optimizer):
    """The method of Kingma and Ba; weight_decay adds that much of a parameter to its gradient."""

    def __init__(
        self,
        params: Iterable[gf.Tensor],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
    ) -> None:
        self.params = _listed(params)
        self._method = _native.adam(self.params, lr, betas, eps, weight_decay)
