"""DLPack's capsules. What is inside them is the library's work."""

import ctypes
import functools
import os
from typing import Any

import graphfold as gf
from graphfold import _frames, _native
from graphfold._interop import owners

# DLPack's kinds of element.
INT, UINT, FLOAT, BFLOAT, COMPLEX, BOOL = 0, 1, 2, 4, 5, 6
# The values of foreign.Use.
READ, WRITE, KEEP, COPY = range(4)

_CPU = (1, 0)
# A capsule points to its name, so these must outlive it.
_NAMES = {False: b"dltensor", True: b"dltensor_versioned"}
ctypes.pythonapi.Py_IncRef(ctypes.py_object(_NAMES))


def _python_api(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


_new = _python_api("PyCapsule_New", ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
_is_valid = _python_api("PyCapsule_IsValid", ctypes.c_int, ctypes.py_object, ctypes.c_char_p)
_pointer = _python_api("PyCapsule_GetPointer", ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)


@functools.cache
def _destructor() -> int:
    is_valid, pointer = (ctypes.cast(function, ctypes.c_void_p).value or 0 for function in (_is_valid, _pointer))
    return _native.capsule_destructor(is_valid, pointer)


def capsule(x: gf.Tensor, use: int, versioned: bool = False) -> tuple[Any, bool]:
    """A capsule with the value of x, and whether that is a copy."""
    address, copied = _native.to_managed(x, use, versioned)
    return _new(address, _NAMES[versioned], _destructor()), copied


def device(self: gf.Tensor) -> tuple[int, int]:
    """The CPU: a value on another device is brought here."""
    return _CPU


def export(
    self: gf.Tensor,
    *,
    stream: Any = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> Any:
    """The value as a DLPack capsule, which is read-only for a consumer that knows that flag.

    Any other shares the memory only if no other tensor depends on it, and otherwise gets a copy.
    """
    if stream is not None or dl_device is not None and tuple(dl_device) != _CPU:
        raise BufferError("a tensor leaves by DLPack on the CPU alone, with no stream")
    versioned = max_version is not None and max_version[0] >= 1
    # torch asks for the version that has the flag, and then ignores it.
    heeds = versioned and not _frames.position()[0].endswith(os.path.join("torch", "utils", "dlpack.py"))
    result, copied = capsule(self, COPY if copy else READ if heeds else WRITE, versioned)
    if copied and copy is False:
        why = "it is complex" if self.dtype in (gf.complex64, gf.complex128) else "a write could change other tensors"
        raise BufferError(f"copy=False, but the tensor can leave only as a copy, since {why}")
    return result


def read(array: Any, copy: bool | None) -> gf.Tensor:
    """A tensor of another library's array. The capsule is not consumed: it owns the memory, and the tensor keeps it."""
    try:
        owner = array.__dlpack__(max_version=(1, 0))
    except TypeError:
        owner = array.__dlpack__()
    versioned = bool(_is_valid(owner, _NAMES[True]))
    if not _is_valid(owner, _NAMES[versioned]):
        raise TypeError(f"{type(array).__name__}.__dlpack__ did not return an unused DLPack capsule")
    address = _pointer(owner, _NAMES[versioned])
    return owners.sharing(owner, copy, lambda number: _native.from_managed(address, versioned, number, copy, False))
