"""Tuning a process that serves for long, and giving back the memory that its calls have left."""

import functools
import gc
import sys
import time
from typing import Any

_TIDY_SECONDS = 5.0  # of computing; tidying then takes a few hundredths of the time
_M_ARENA_MAX = -8


def tune() -> None:
    """Once the server is built."""
    # While a call computes, the event loop waits this long after each read and each write.
    sys.setswitchinterval(0.002)
    gc.freeze()  # what start-up made stays, and need not be searched for garbage


def use_one_heap() -> None:
    """glibc would keep one for each of many threads, each as large as it has ever been."""
    if library := _glibc():
        library.mallopt(_M_ARENA_MAX, 1)


class Tidier:
    """Python looks for garbage after so many objects, however large. One may hold a whole site."""

    def __init__(self) -> None:
        self._due = time.process_time() + _TIDY_SECONDS

    def tidy_if_due(self) -> None:
        if time.process_time() > self._due:
            gc.collect()
            if library := _glibc():
                library.malloc_trim(0)
            self._due = time.process_time() + _TIDY_SECONDS


@functools.cache
def _glibc() -> Any:
    if sys.platform != "linux":
        return None
    import ctypes

    library = ctypes.CDLL(None)
    return library if hasattr(library, "gnu_get_libc_version") else None
