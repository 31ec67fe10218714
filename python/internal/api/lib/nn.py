"""Layers. They work inside edge and node functions too."""

from typing import Any, Callable, Sequence

import graphfold as gf
from graphfold import _native
from graphfold._module import Module as Module


def _converted(parameters: Sequence[gf.Tensor | None], dtype: gf.DType | None) -> Any:
    if dtype is None:
        return parameters
    return [None if p is None else gf.tensor(p, dtype, requires_grad=True).realize() for p in parameters]


class Linear(Module):
    """x @ weight.T + bias, with a weight of shape [out_features, in_features]."""

    in_features: int
    out_features: int
    weight: gf.Tensor
    bias: gf.Tensor | None

    def __init__(self, in_features: int, out_features: int, bias: bool = True, dtype: gf.DType | None = None) -> None:
        self.in_features, self.out_features = in_features, out_features
        self.weight, self.bias = _converted(_native.new_linear(in_features, out_features, bias), dtype)

    def forward(self, x: gf.Tensor) -> gf.Tensor:
        return _native.linear(x, self.weight, self.bias)


class MLP(Module):
    """Linear layers from each size to the next, with the activation between them."""

    layers: list[Linear]
    activation: Callable[[gf.Tensor], gf.Tensor]

    def __init__(
        self,
        sizes: Sequence[int],
        activation: Callable[[gf.Tensor], gf.Tensor] = gf.relu,
        dtype: gf.DType | None = None,
    ) -> None:
        if len(sizes) < 2:
            raise ValueError(f"an MLP needs at least two sizes, not {len(sizes)}")
        self.layers = [Linear(size, following, dtype=dtype) for size, following in zip(sizes, sizes[1:])]
        self.activation = activation

    def forward(self, x: gf.Tensor) -> gf.Tensor:
        for layer in self.layers[:-1]:
            x = self.activation(layer(x))
        return self.layers[-1](x)


class LayerNorm(Module):
    """Gives the last axis mean 0 and variance 1, and then scales and shifts it."""

    weight: gf.Tensor
    bias: gf.Tensor
    eps: float

    def __init__(self, width: int, eps: float = 1e-5, dtype: gf.DType | None = None) -> None:
        self.eps = eps
        self.weight, self.bias = _converted(_native.new_layer_norm(width), dtype)

    def forward(self, x: gf.Tensor) -> gf.Tensor:
        return _native.layer_norm(x, self.weight, self.bias, self.eps)
