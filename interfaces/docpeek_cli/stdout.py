"""Standard output that reports a failed write, whichever command or library made it."""

import errno
import io
import os
import sys
from typing import Any


class OutputFailed(Exception):
    """Standard output cannot be written. It is no `OSError`, so that it passes their handlers."""


class _Stdout(io.FileIO):
    """A raw stream that raises `OutputFailed` when a write fails.

    After one failure it discards the rest, or Python would fail again as it exits.
    """

    _has_failed = False

    def write(self, data: Any) -> int:
        if self._has_failed:
            return len(data)
        try:
            while (count := super().write(data)) is None:  # a non-blocking pipe is full
                import select

                select.select([], [self], [])
            return count
        except OSError as error:
            self._has_failed = True
            raise_unless_closed(error)
            return len(data)


def raise_unless_closed(error: OSError) -> None:
    """Raise `OutputFailed`, unless a reader such as `head` has closed the pipe."""
    if error.errno != errno.EPIPE and not (os.name == "nt" and error.errno == errno.EINVAL):
        raise OutputFailed(
            f"The output could not be written: {error.strerror}. Check where it is sent."
        ) from error


def guard_stdout() -> None:
    """Replace `sys.stdout` by a stream that raises `OutputFailed` when a write fails.

    The new one is always buffered, which completes a partial write.
    """
    old = sys.stdout
    if old and os.name == "nt" and old.isatty():  # a console there is no file of bytes
        return
    # Python silently drops what is printed to a closed stdout. Writing to this one fails.
    number = old.fileno() if old else os.open(os.devnull, os.O_RDONLY)
    is_eager = isinstance(old, io.TextIOWrapper) and (old.line_buffering or old.write_through)
    buffer = io.BufferedWriter(_Stdout(number, "w", closefd=False))
    sys.stdout = io.TextIOWrapper(buffer, "utf-8", line_buffering=is_eager)
