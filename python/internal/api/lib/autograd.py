"""Gradients of functions."""

from typing import Any, Callable, Sequence

from graphfold import _native
from graphfold._jit import fill, take_apart


def value_and_grad(function: Callable[..., Any], argnums: int | Sequence[int] = 0) -> Callable[..., Any]:
    """A function that gives (value, gradient) for the argument at argnums, or a tuple of gradients for several.

    Such an argument is a tensor, or lists, tuples and dicts of them, and need not require gradients.
    """
    positions = [argnums] if isinstance(argnums, int) else list(argnums)

    def both(*args: Any, **keywords: Any) -> tuple[Any, Any]:
        for position in positions:
            if not -len(args) <= position < len(args):
                raise ValueError(f"argnums has {position}, but the call has {len(args)} positional arguments")
        chosen = sorted({position % len(args) for position in positions})
        tensors: list[Any] = []
        forms = []
        for position in chosen:
            before = len(tensors)
            forms.append(take_apart(args[position], tensors))
            if len(tensors) == before:
                raise TypeError(f"argument {position} holds no tensor, so it has no gradient")

        def spread(values: Sequence[Any]) -> dict[int, Any]:
            return {position: fill(form, values) for position, form in zip(chosen, forms)}

        def call(*own: Any) -> Any:
            replaced = spread(own)
            return function(*[replaced.get(position, arg) for position, arg in enumerate(args)], **keywords)

        value, flat = _native.value_and_grad(call, tensors)
        gradients = tuple(spread(flat)[position % len(args)] for position in positions)
        return value, gradients[0] if isinstance(argnums, int) else gradients

    return both
