"""A folder of locks and notes, through which the servers that share a cache agree.

Agreeing only saves work, so where the folder cannot be written each process goes its own way.
"""

import contextlib
import math
import os
import time
from collections.abc import Callable
from pathlib import Path

import filelock

from docpeek.fetching.cache import digest
from docpeek.settings.folders import write_atomically

POLL_SECONDS = 0.02  # the system cannot wait for a lock and for a deadline at once
_KEPT_SECONDS = 600

Release = Callable[[], None]


class Commons:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._swept_at = -math.inf

    def try_lock(self, key: str) -> Release | None:
        """None if another has it. The system releases the locks of a process that dies."""
        self._sweep()
        return _try_lock(self._path(key, "lock"))

    def note(self, key: str) -> bytes | None:
        try:
            return self._path(key, "note").read_bytes()
        except OSError:
            return None

    def leave_note(self, key: str, text: bytes) -> None:
        """It is kept for some minutes."""
        self._sweep()
        with contextlib.suppress(OSError):
            write_atomically(self._path(key, "note"), text)

    def _path(self, key: str, kind: str) -> Path:
        return self._folder / f"{digest(key)}.{kind}"

    def _sweep(self) -> None:
        """Now and then, remove old notes, and the lock files of processes that were killed."""
        if time.monotonic() < self._swept_at + _KEPT_SECONDS:
            return
        self._swept_at = time.monotonic()
        with contextlib.suppress(OSError):
            for path in list(self._folder.iterdir()):
                with contextlib.suppress(OSError):
                    if path.stat().st_mtime > time.time() - _KEPT_SECONDS:
                        continue
                    if path.suffix != ".lock":
                        path.unlink()
                    elif release := _try_lock(path):
                        release()


def _try_lock(path: Path) -> Release | None:
    # A lock that is only a file's existence would outlive its process.
    lock = filelock.FileLock(path, mode=0o600, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        return None
    except OSError:
        return lambda: None

    def release() -> None:
        # Safe while it is held: filelock does not accept a lock on a file that has no name.
        with contextlib.suppress(OSError):
            os.unlink(path)
        with contextlib.suppress(OSError):
            lock.release()

    return release
