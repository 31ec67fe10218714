"""How the messages of a row combine."""

from typing import Any, Callable

from graphfold import _native
from graphfold._module import Module


class Reducer(Module):
    """A subclass defines identity() and an associative combine(left, right), and may define lift and finalize.

    The state and the result are each a value or a tuple. Messages combine in edge order unless commutative is True.
    """

    commutative: bool = False
    identity: Callable[..., Any]
    combine: Callable[..., Any]

    def __call__(self, /, *messages: Any) -> Any:
        """What an edge function returns to hand over several messages."""
        return messages[0] if len(messages) == 1 else messages

    # The state of one edge: by default the message, or the tuple of them.
    lift: Callable[..., Any] = __call__

    def finalize(self, state: Any) -> Any:
        """The result of a row: by default its state."""
        return state


class _Builtin(Reducer):
    def __init__(self, name: str, empty: float = 0) -> None:
        self._form, self._made_of = _native.builtin_reducer(name, empty), (name, empty)

    def __reduce__(self) -> Any:
        return _Builtin, self._made_of

    def __repr__(self) -> str:
        return f"<reducer {self._form}>"


def native_form(reducer: Any) -> Any:
    if isinstance(reducer, _Builtin):
        return reducer._form
    if not isinstance(reducer, Reducer):
        raise TypeError(
            "reducer must be gf.sum(), another built-in one, or an instance of a subclass of gf.Reducer, "
            f"not {reducer!r}"
        )
    name = type(reducer).__name__
    if not hasattr(reducer, "identity") or not hasattr(reducer, "combine"):
        raise TypeError(f"{name} needs the methods identity(self) and combine(self, left, right)")
    return name, reducer.commutative, reducer.identity, reducer.lift, reducer.combine, reducer.finalize


def sum() -> Reducer:
    """Adds messages; a row with no edge gives 0."""
    return _Builtin("sum")


def prod() -> Reducer:
    """Multiplies messages; a row with no edge gives 1."""
    return _Builtin("prod")


def mean(empty: float = 0) -> Reducer:
    """Averages messages; a row with no edge gives empty."""
    return _Builtin("mean", empty)


def max(empty: float = 0) -> Reducer:
    """Takes the largest message; a row with no edge gives empty."""
    return _Builtin("max", empty)


def min(empty: float = 0) -> Reducer:
    """Takes the smallest message; a row with no edge gives empty."""
    return _Builtin("min", empty)


def online_softmax() -> Reducer:
    """Sums values weighted by the softmax of their row's scores; edge returns self.reducer(score, value)."""
    return _Builtin("online_softmax")
