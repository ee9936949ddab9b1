"""Letting one thread do a piece of work while the others who want it wait."""

import contextlib
import threading
import weakref
from collections.abc import Iterator

from docpeek.session import Session

_locks: weakref.WeakValueDictionary[str, threading.Semaphore] = weakref.WeakValueDictionary()
_registering = threading.Lock()


@contextlib.contextmanager
def turn(key: str, subject: str, session: Session) -> Iterator[None]:
    with _registering:
        lock = _locks.setdefault(key, threading.Semaphore())
    while not lock.acquire(timeout=0.2):
        session.check(subject)
    try:
        yield
    finally:
        lock.release()
