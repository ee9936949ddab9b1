"""Locks that let one thread or process do a piece of work while others who want it wait."""

import contextlib
import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from docpeek.fetching.cache import Cache, digest
from docpeek.model.query import POLL_SECONDS, Query
from docpeek.settings.folders import write_atomically

_RETRY_SECONDS = 0.02  # the system cannot wait for a lock and for a deadline at once
_STALE_SECONDS = 600

Release = Callable[[], None]  # releases a lock


class Locks:
    """Named locks for the threads of one process, which get each in the order that they asked."""

    def __init__(self) -> None:
        self._queues: dict[str, list[threading.Event]] = {}  # the first of each has the lock
        self._registering = threading.Lock()

    @contextlib.contextmanager
    def hold(self, key: str, subject: str, query: Query) -> Iterator[bool]:
        """Hold the lock for a key, waiting for it until the query's deadline at most.

        `subject` names the work in a timeout's message. The value is whether another process had
        the lock first, in which case the result may now be in the cache.
        """
        with self._registering:
            (queue := self._queues.setdefault(key, [])).append(turn := threading.Event())
            queue[0].set()
        try:
            while not turn.wait(POLL_SECONDS):
                query.check_waiting(subject)
            yield False
        finally:
            with self._registering:
                queue.remove(turn)
                if queue:
                    queue[0].set()
                else:
                    del self._queues[key]


class LockDirectory:
    """A folder of lock files and short notes, shared by the processes that share a cache.

    Its locks only save work, so where the folder cannot be written they are all granted.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._swept_at = -math.inf

    def try_lock(self, key: str) -> Release | None:
        """Take a lock and return the function that releases it, or None if it is taken.

        The system releases the locks of a process that dies.
        """
        self._sweep()
        return _try_lock(self._path(key, "lock"))

    def note(self, key: str) -> bytes | None:
        """Return the note that some process left under a key, or None."""
        try:
            return self._path(key, "note").read_bytes()
        except OSError:
            return None

    def leave_note(self, key: str, text: bytes) -> None:
        """Leave a note for other processes. It is kept for some minutes."""
        self._sweep()
        with contextlib.suppress(OSError):
            write_atomically(self._path(key, "note"), text)

    def _path(self, key: str, kind: str) -> Path:
        return self._folder / f"{digest(key)}.{kind}"

    def _sweep(self) -> None:
        """Now and then, remove old notes and the lock files of processes that were killed."""
        if time.monotonic() < self._swept_at + _STALE_SECONDS:
            return
        self._swept_at = time.monotonic()
        with contextlib.suppress(OSError):
            for path in list(self._folder.iterdir()):
                _remove_if_stale(path)


class SharedLocks(Locks):
    """Named locks for all the threads of all the processes that share a `LockDirectory`.

    Each key has a file of its own, so these nest as safely as the locks of threads do.
    """

    def __init__(self, directory: LockDirectory) -> None:
        super().__init__()
        self._directory = directory

    @contextlib.contextmanager
    def hold(self, key: str, subject: str, query: Query) -> Iterator[bool]:
        with super().hold(key, subject, query):  # so only one thread of a process polls
            has_waited = False
            while not (release := self._directory.try_lock(key)):
                has_waited = True
                query.check_waiting(subject)
                time.sleep(_RETRY_SECONDS)
            try:
                yield has_waited
            finally:
                release()


def locks_beside(cache: Cache) -> SharedLocks:
    """Return the locks of all the processes that use a cache."""
    return SharedLocks(LockDirectory(cache.folder / "commons"))


def _remove_if_stale(path: Path) -> None:
    with contextlib.suppress(OSError):
        if path.stat().st_mtime > time.time() - _STALE_SECONDS:
            return
        if path.suffix != ".lock":
            path.unlink()
        elif release := _try_lock(path):
            release()


def _try_lock(path: Path) -> Release | None:
    """Lock a file as `LockDirectory.try_lock` does. Releasing the lock removes the file."""
    import filelock

    # A soft lock, which is only a file's existence, would outlive its process.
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
