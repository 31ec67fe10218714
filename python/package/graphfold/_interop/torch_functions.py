"""What torch's functions do with a gf.Tensor: they record, so that its layers fuse inside edge and node functions."""

import functools
import inspect
import math
import operator
import traceback
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.nn import functional

import graphfold as gf
from graphfold import _interop, _native

_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805
_ADVICE = (
    "Linear, LayerNorm, Embedding, Dropout, Sequential, activations, cat and pointwise functions do. "
    "Apply anything else to whole torch tensors, before or after the kernel"
)


def _refusal(name: str) -> TypeError:
    return TypeError(f"{name} does not work on a gf.Tensor, as inside edge and node; {_ADVICE}")


def _layer_norm(
    input: gf.Tensor, normalized_shape: Sequence[int], weight: Any = None, bias: Any = None, eps: float = 1e-5
) -> gf.Tensor:
    shape = tuple(normalized_shape)
    if input.shape[-len(shape) :] != shape:
        raise ValueError(f"layer_norm over {list(shape)} does not fit the last axes of shape {list(input.shape)}")
    width = math.prod(shape)
    weight = gf.ones([width], input.dtype) if weight is None else weight.reshape(width)
    bias = gf.zeros([width], input.dtype) if bias is None else bias.reshape(width)
    return _native.layer_norm(input.reshape(*input.shape[: -len(shape)], width), weight, bias, eps).reshape(input.shape)


def _dropout(input: gf.Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> gf.Tensor:
    # A seed from torch's generator follows torch.manual_seed, and repeats under torch.utils.checkpoint.
    seed = int(torch.randint(2**62, ())) if training and p > 0 else 0
    return gf.nn.dropout(input, p, training, seed)


def _embedding(input: gf.Tensor, weight: gf.Tensor, **options: Any) -> gf.Tensor:
    for name, value in options.items():
        if name != "norm_type" and value is not None and value is not False:
            raise _refusal(f"an embedding with {name}")
    return weight.gather(input)


def _elu(input: gf.Tensor, alpha: float = 1.0, inplace: bool = False) -> gf.Tensor:
    return input.elu() if alpha == 1 else gf.where(input > 0, input, alpha * input.elu())


def _gelu(input: gf.Tensor, approximate: str = "none") -> gf.Tensor:
    if approximate == "none":
        return input.gelu()
    if approximate != "tanh":
        raise ValueError(f"approximate is {approximate!r}; it must be 'none' or 'tanh'")
    return input * (2 * math.sqrt(2 / math.pi) * (input + 0.044715 * input * input * input)).sigmoid()


def _softplus(input: gf.Tensor, beta: float = 1.0, threshold: float = 20.0) -> gf.Tensor:
    return gf.where(input * beta > threshold, input, (input * beta).softplus() / beta)


def _hardtanh(input: gf.Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> gf.Tensor:
    # Unlike clamp, it has slope 0 at both limits.
    return gf.where(input <= min_val, min_val, gf.where(input >= max_val, max_val, input))


def _prelu(input: gf.Tensor, weight: gf.Tensor) -> gf.Tensor:
    # One edge has no batch axis, so its channels come first.
    return input.leaky_relu(weight.reshape(()) if len(weight) == 1 else weight.reshape(-1, *[1] * (input.ndim - 1)))


def _normalize(input: gf.Tensor, p: float = 2.0, dim: int = 1, eps: float = 1e-12, out: None = None) -> gf.Tensor:
    if p != 2 or out is not None:
        raise _refusal("normalize with out or with a p other than 2")
    return input / input.norm(dim, True).clamp(eps)


def _along(method: Callable[..., gf.Tensor]) -> Callable[..., gf.Tensor]:
    # The third argument of torch.softmax is the dtype, and that of functional.softmax is _stacklevel.
    def normalized(input: gf.Tensor, dim: int | None = None, _stacklevel: Any = 0, dtype: None = None) -> gf.Tensor:
        if dtype is not None or isinstance(_stacklevel, torch.dtype):
            raise _refusal(f"{method.__name__} with a dtype")
        return method(input, dim)

    return normalized


def _reduction(method: Callable[..., gf.Tensor]) -> Callable[..., gf.Tensor]:
    return lambda input, dim=None, keepdim=False: method(input, dim, keepdim)


def _unary(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda input, inplace=False: function(input)


def _binary(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda input, other: function(input, other)


def _dot(input: gf.Tensor, tensor: gf.Tensor) -> gf.Tensor:
    if input.ndim != 1 or tensor.ndim != 1:
        raise ValueError(f"dot takes vectors, not shapes {list(input.shape)} and {list(tensor.shape)}")
    return input @ tensor


_POINTWISE = "exp log log1p sqrt rsqrt tanh sigmoid sin cos erf abs floor relu silu conj real imag angle"
_OPERATORS = "mul truediv floordiv mod pow matmul eq ne lt le gt ge"

# By the names that they have in torch, torch.Tensor or torch.nn.functional.
_BY_NAME: dict[str, Callable[..., Any]] = {
    **{name: _unary(getattr(gf, name)) for name in _POINTWISE.split()},
    **{f"{name} __{name}__": _binary(getattr(operator, name)) for name in _OPERATORS.split()},
    "add __add__": lambda input, other, *, alpha=1: input + (other if alpha == 1 else alpha * other),
    "sub subtract __sub__": lambda input, other, *, alpha=1: input - (other if alpha == 1 else alpha * other),
    "multiply": _binary(operator.mul),
    "div divide true_divide": _binary(operator.truediv),
    "floor_divide": _binary(operator.floordiv),
    "remainder": _binary(operator.mod),
    "__and__": _binary(operator.and_),
    "__or__": _binary(operator.or_),
    "__getitem__": _binary(operator.getitem),
    "neg negative": _unary(operator.neg),
    "square": _unary(lambda x: x * x),
    "reciprocal": _unary(lambda x: 1 / x),
    "atan2 arctan2": _binary(gf.atan2),
    "maximum": _binary(gf.maximum),
    "minimum": _binary(gf.minimum),
    "clamp clip": lambda input, min=None, max=None: gf.clamp(input, min, max),
    "dot": _dot,
    "zeros_like": _unary(gf.zeros_like),
    "ones_like": _unary(gf.ones_like),
    "cat concat concatenate": lambda tensors, dim=0: gf.concat(tensors, dim),
    "stack": lambda tensors, dim=0: gf.stack(tensors, dim),
    "reshape": lambda input, shape: input.reshape(shape),
    "unsqueeze": lambda input, dim: input.unsqueeze(dim),
    "transpose": lambda input, dim0, dim1: input.transpose(dim0, dim1),
    "sum": _reduction(gf.Tensor.sum),
    "mean": _reduction(gf.Tensor.mean),
    "amax": _reduction(gf.Tensor.max),
    "amin": _reduction(gf.Tensor.min),
    "softmax": _along(gf.Tensor.softmax),
    "log_softmax": _along(gf.Tensor.log_softmax),
    "linear": lambda input, weight, bias=None: _native.linear(input, weight, bias),
    "normalize": _normalize,
    "leaky_relu": lambda input, negative_slope=0.01, inplace=False: input.leaky_relu(negative_slope),
    "prelu": _prelu,
    "elu": _elu,
    "celu": lambda input, alpha=1.0, inplace=False: gf.where(input > 0, input, alpha * (input / alpha).elu()),
    "selu": _unary(lambda x: _SELU_SCALE * _elu(x, _SELU_ALPHA)),
    "gelu": _gelu,
    "softplus": _softplus,
    "mish": _unary(lambda x: x * x.softplus().tanh()),
    "logsigmoid": _unary(lambda x: -(-x).softplus()),
    "softsign": _unary(lambda x: x / (1 + x.abs())),
    "hardtanh": _hardtanh,
    "relu6": _unary(lambda x: _hardtanh(x, 0, 6)),
    "hardsigmoid": _unary(lambda x: _hardtanh(x + 3, 0, 6) / 6),
    "hardswish": _unary(lambda x: x * _hardtanh(x + 3, 0, 6) / 6),
}


@functools.cache
def _table() -> dict[Any, Callable[..., Any]]:
    table: dict[Any, Callable[..., Any]] = {
        getattr(holder, name): function
        for names, function in _BY_NAME.items()
        for name in names.split()
        for holder in (torch, torch.Tensor, functional)
        if callable(getattr(holder, name, None))
    }
    # These names have other arguments elsewhere.
    table[torch.where] = lambda condition, input, other: gf.where(condition, input, other)
    table[functional.layer_norm] = _layer_norm
    table[functional.dropout] = _dropout
    table[functional.embedding] = _embedding
    return table


def _name_of(function: Any) -> str:
    return torch.overrides.resolve_name(function) or getattr(function, "__name__", repr(function))


def apply(function: Any, args: Sequence[Any], keywords: dict[str, Any]) -> Any:
    own = _table().get(function)
    if own is None:
        raise _refusal(_name_of(function))
    try:
        return own(*map(_interop.adopt, args), **{name: _interop.adopt(value) for name, value in keywords.items()})
    except TypeError:
        try:
            inspect.signature(own).bind(*args, **keywords)
        except TypeError as mismatch:
            raise _refusal(f"{_name_of(function)} with these arguments ({mismatch})") from None
        raise


def blame_layer(error: Exception) -> None:
    """Raises a refusal by name if the error came from one of torch's layers that does not work on a gf.Tensor."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    layers = [
        frame
        for frame in frames
        if frame.f_code.co_name == "forward"
        and frame.f_globals.get("__name__", "").startswith("torch.nn.modules.")
        and not isinstance(frame.f_locals.get("self"), torch.nn.Sequential)
        and any(isinstance(value, gf.Tensor) for value in frame.f_locals.values())
    ]
    if not layers:
        return
    layer = layers[0].f_locals["self"]
    known = torch.nn.Linear, torch.nn.LayerNorm, torch.nn.Embedding, torch.nn.Dropout, torch.nn.PReLU, torch.nn.Softmax
    if not isinstance(layer, known):
        raise _refusal(f"torch.nn.{type(layer).__name__}") from error
