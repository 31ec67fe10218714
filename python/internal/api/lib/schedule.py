"""Schedules, as values."""

from typing import Any

from graphfold import _native


class Schedule:
    """How a kernel runs, apart from what it computes. A field that is None is left to the compiler.

    axis is what runs across a vector: "features", "edges" or "rows". lanes is the length of that vector, and unroll the
    most vectors computed without a loop. tile is how many rows or edges go through a product at once, prefetch how many
    edges ahead sources are asked for, block how many terms add up before they are set aside, and stream the bytes from
    which an output skips the caches; 0 turns each of those off. work is the cost of an edge, which sets the chunking.
    """

    axis: str | None
    lanes: int | None
    unroll: int | None
    tile: int | None
    prefetch: int | None
    block: int | None
    stream: int | None
    work: int | None
    _fields: dict[str, Any]

    def __init__(
        self,
        *,
        axis: str | None = None,
        lanes: int | None = None,
        unroll: int | None = None,
        tile: int | None = None,
        prefetch: int | None = None,
        block: int | None = None,
        stream: int | None = None,
        work: int | None = None,
    ) -> None:
        given = dict(
            axis=axis, lanes=lanes, unroll=unroll, tile=tile, prefetch=prefetch, block=block, stream=stream, work=work
        )
        fields = _native.checked_schedule({name: value for name, value in given.items() if value is not None})
        object.__setattr__(self, "_fields", fields)
        for name in given:
            object.__setattr__(self, name, fields.get(name))

    def replace(self, **changes: Any) -> "Schedule":
        """A schedule with some fields changed."""
        return Schedule(**dict(self._fields, **changes))

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a Schedule cannot be changed; replace({name}=...) makes another")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Schedule) and self._fields == other._fields

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return "gf.Schedule(" + ", ".join(f"{name}={value!r}" for name, value in self._fields.items()) + ")"


def fields_of(schedule: Schedule | None) -> dict[str, Any]:
    """The fields that are set."""
    if schedule is not None and not isinstance(schedule, Schedule):
        raise TypeError(f"a kernel's schedule must be a gf.Schedule or None, not {type(schedule).__name__}")
    return {} if schedule is None else schedule._fields
