"""Reading single keys, and telling whether anyone is there to press them.

`click.getchar` will not do outside Windows: between two calls it lets the terminal echo, and drops
the keys that were pressed.
"""

import contextlib
import os
import re
import select
import signal
import sys
from collections.abc import Callable, Iterator

import click

_POLL_SECONDS = 0.2
_NAMES = {
    **dict.fromkeys(("\r", "\n"), "enter"),
    **dict.fromkeys(("k", "\x1b[A", "\x1bOA", "\xe0H", "\x00H"), "up"),
    **dict.fromkeys(("j", "\x1b[B", "\x1bOB", "\xe0P", "\x00P"), "down"),
    **dict.fromkeys(("\x1b", "\x04", ""), "q"),  # Escape, Ctrl-D, and the end of input
    "\x1a": "suspend",
}


def is_attended() -> bool:
    """Return whether a person seems to be at the terminal, and this process may read from it."""
    if os.environ.get("TERM") in ("dumb", "unknown") or os.environ.get("CI"):
        return False
    if not (os.isatty(0) and os.isatty(1)):
        return False
    with contextlib.suppress(OSError):  # a terminal that controls no jobs has no background
        return sys.platform == "win32" or os.tcgetpgrp(0) == os.getpgrp()
    return True


def has_input(seconds: float = 0) -> bool:
    """Return whether there is input to read, now or within some seconds."""
    return sys.platform != "win32" and bool(select.select([0], [], [], seconds)[0])


@contextlib.contextmanager
def keys() -> Iterator[Callable[[], str]]:
    """Yield a function that returns the next key, or "" if none comes within a moment."""
    if sys.platform == "win32":
        yield lambda: _NAMES.get(key := click.getchar(), key)
        return
    import termios
    import tty

    before, mode = termios.tcgetattr(0), termios.tcgetattr(0)
    # Ctrl-Z comes as a key too, so that the terminal can be put back before the process stops.
    mode[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.ISIG)
    mode[tty.CC][termios.VMIN], mode[tty.CC][termios.VTIME] = 1, 0
    handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        termios.tcsetattr(0, termios.TCSANOW, mode)
        yield _next_key
    finally:
        with contextlib.suppress(termios.error):  # the terminal is gone
            termios.tcsetattr(0, termios.TCSANOW, before)
        signal.signal(signal.SIGTERM, handler)


def _next_key() -> str:
    if not has_input(_POLL_SECONDS):
        return ""
    key = ""
    with contextlib.suppress(OSError):  # some systems report the end of input so
        key = os.read(0, 1).decode("latin-1")
        while re.fullmatch(r"\x1b([\[O][\d;]*)?", key) and has_input(_POLL_SECONDS):
            key += os.read(0, 1).decode("latin-1") or "~"
    if key == "\x03":
        raise KeyboardInterrupt
    return _NAMES.get(key, key)
