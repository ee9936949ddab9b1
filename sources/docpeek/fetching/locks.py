"""Letting one thread do a piece of work while the others who want the same wait."""

import contextlib
import threading
import weakref
from collections.abc import Iterator

from docpeek.model.query import Query


class Locks:
    def __init__(self) -> None:
        self._locks = weakref.WeakValueDictionary[str, threading.Semaphore]()
        self._registering = threading.Lock()

    @contextlib.contextmanager
    def hold(self, key: str, subject: str, query: Query) -> Iterator[bool]:
        """Yields whether it waited for another process, whose work only the cache can show."""
        with self._registering:
            lock = self._locks.setdefault(key, threading.Semaphore())
        while not lock.acquire(timeout=0.2):
            query.check(subject)
        try:
            yield False
        finally:
            lock.release()
