"""Records a function once for each signature."""

import functools
import sys
from typing import Any, Callable, Sequence, TypeVar, cast

import graphfold as gf
from graphfold import _native

_Function = TypeVar("_Function", bound=Callable[..., Any])
_MAX_SIGNATURES = 32


def _is_plain(value: Any) -> bool:
    """Whether its repr says all about it, as for NumPy's scalars too."""
    is_numpy_scalar = type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0
    return is_numpy_scalar or isinstance(value, (int, float, complex, str, range, slice))


class _Other:
    """What is neither a tensor nor a container. Numbers, strings and sets are equal by value, the rest by identity."""

    key: Any

    def __init__(self, value: Any) -> None:
        self.value = value
        if _is_plain(value):
            self.key = type(value), repr(value)
        elif isinstance(value, (set, frozenset)):
            self.key = frozenset(value)
        else:
            # A bound method is a new object at each mention, and equals the others.
            self.key = value if type(value) is type(self.__hash__) else id(value)

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, _Other) and self.key == other.key


def take_apart(value: Any, tensors: list[gf.Tensor]) -> Any:
    """Appends the tensors in nested lists, tuples, dicts and results of solves, and returns a hashable form of them."""
    if isinstance(value, gf.Tensor):
        tensors.append(value)
        return len(tensors) - 1
    if isinstance(value, dict):
        return dict, tuple((key, take_apart(item, tensors)) for key, item in value.items())
    if isinstance(value, list):
        return list, tuple(take_apart(item, tensors) for item in value)
    if type(value) is tuple or isinstance(value, tuple) and hasattr(value, "_fields"):
        return type(value), tuple(take_apart(item, tensors) for item in value)
    if isinstance(value, gf.solve.Result):
        return value._of, tuple(take_apart(item, tensors) for item in (value.x, value._report))
    if hasattr(value, "__dlpack__") and not isinstance(value, type):
        return take_apart(gf.tensor(value), tensors)
    return _Other(value)


def fill(form: Any, tensors: Sequence[gf.Tensor]) -> Any:
    """Undoes take_apart."""
    if isinstance(form, int):
        return tensors[form]
    if isinstance(form, _Other):
        return form.value
    kind, items = form
    if kind is dict:
        return {key: fill(item, tensors) for key, item in items}
    filled = [fill(item, tensors) for item in items]
    return kind(filled) if kind in (list, tuple) else kind(*filled)


def _check_result(form: Any) -> None:
    if isinstance(form, tuple):
        for item in form[1]:
            _check_result(item[1] if form[0] is dict else item)
    elif isinstance(form, _Other):
        if not (form.value is None or _is_plain(form.value) or isinstance(form.value, (gf.Graph, gf.DType))):
            raise TypeError(
                "a jitted function may return tensors, numbers, strings and lists, tuples and dicts of them, "
                f"not {type(form.value).__name__}, whose tensors a replay could not renew"
            )


class _Recording:
    def __init__(self) -> None:
        self.native = _native.new_jitted()
        self.result: Any = None
        self.failures = 0


def jit(function: _Function) -> _Function:
    """Records a function once per signature, and replays it without running Python.

    The signature is the shapes, dtypes and devices of the tensors among the arguments, and all else about them.
    A replay reads parameters afresh, draws anew and repeats optimizer steps. A function that reads a changing value
    is never replayed.
    """
    recordings: dict[Any, _Recording] = {}
    warned = False

    @functools.wraps(function)
    def jitted(*args: Any, **keywords: Any) -> Any:
        nonlocal warned
        if _native.is_building():
            return function(*args, **keywords)
        tensors: list[gf.Tensor] = []
        form = take_apart((args, keywords), tensors)
        signature = form, tuple((t.shape, t.dtype, t.requires_grad, t.device) for t in tensors)
        # Other threads may be here too, so each step is one operation on the dict.
        known = recordings.pop(signature, None)
        recording = recordings[signature] = known or _Recording()
        if len(recordings) > _MAX_SIGNATURES:
            recordings.pop(next(iter(recordings.copy())), None)

        def run(own: Sequence[gf.Tensor]) -> list[gf.Tensor]:
            own_args, own_keywords = fill(form, own)
            results: list[gf.Tensor] = []
            result = take_apart(function(*own_args, **own_keywords), results)
            _check_result(result)
            recording.result = result
            return results

        results = recording.native.call(run, tensors)
        # A first call may differ from the rest, as when it makes a parameter.
        recording.failures += recording.native.blocker is not None
        if recording.failures > 1 and not warned:
            warned = True
            name = getattr(function, "__name__", type(function).__name__)
            print(f"warning: gf.jit runs {name} at every call, since {recording.native.blocker}", file=sys.stderr)
        return fill(recording.result, results)

    return cast(_Function, jitted)
