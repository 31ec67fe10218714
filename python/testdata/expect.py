"""Assertions for the scripts beside this file."""

import math
from typing import Any

import graphfold as gf


def is_close(got: Any, want: Any) -> bool:
    if isinstance(want, list):
        return len(got) == len(want) and all(is_close(a, b) for a, b in zip(got, want))
    return math.isclose(got, want, rel_tol=2e-6)


def close(tensor: gf.Tensor, want: Any) -> None:
    assert is_close(tensor.tolist(), want), f"got {tensor}, want {want}"


def compiled(tensor: gf.Tensor, want: Any) -> None:
    close(tensor, want)
    assert tensor.execution["backend"] == "cpu-llvm", tensor.execution


def equal(got: Any, want: Any) -> None:
    assert repr(got) == repr(want), f"got {got!r}, want {want!r}"
