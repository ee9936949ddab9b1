"""Other processes, for the work that would otherwise keep to one core."""

import collections
import contextlib
import gc
import importlib
import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import TypeVar

from docpeek.model.errors import DocpeekError
from docpeek.sites.registry import plugins

Value = TypeVar("Value")

_PROCESSES_MAX = 8
_TASKS_AT_ONCE = 8  # of those that run in order, which are small


class Workers:
    def __init__(self) -> None:
        self._count = min(os.cpu_count() or 1, _PROCESSES_MAX)
        # A fork spares each worker its imports, but is safe only without other threads.
        may_fork = sys.platform == "linux" and threading.active_count() == 1
        if may_fork:
            _load_converters()
        context = multiprocessing.get_context("fork" if may_fork else "spawn")
        self._pool = ProcessPoolExecutor(self._count, context, _start)
        for _ in range(self._count):  # they start while the catalogue is being read
            self._pool.submit(_load_converters)

    def run(self, task: Callable[[], Value]) -> Value:
        with _noticing_death():
            return self._pool.submit(task).result()

    def run_in_order(self, tasks: Iterable[Callable[[], Value]]) -> Iterator[Value]:
        """Only a few are under way at once, so that memory does not grow with their number."""
        waiting: collections.deque[Future[list[Value]]] = collections.deque()
        remaining = iter(tasks)
        with _noticing_death():
            while some := list(itertools.islice(remaining, _TASKS_AT_ONCE)):
                waiting.append(self._pool.submit(_run_all, some))
                if len(waiting) > _PROCESSES_MAX:
                    yield from waiting.popleft().result()
            yield from (value for future in waiting for value in future.result())

    def renew(self) -> None:
        """Replace the processes, since each stays as large as its largest task made it."""
        self.close()
        self._pool = ProcessPoolExecutor(self._count, multiprocessing.get_context("spawn"), _start)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


@contextlib.contextmanager
def _noticing_death() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        raise DocpeekError(
            "A worker process ended while indexing. The system may have stopped it for lack of "
            "memory, or a processor crashed. What was read is kept: run the same command to "
            "resume. If it ends so again, try another processor.",
            code="index-failed",
        ) from error


def _run_all(tasks: Iterable[Callable[[], Value]]) -> list[Value]:
    return [task() for task in tasks]


def _load_converters() -> None:
    plugins()
    importlib.import_module("docpeek.model.decoding")


def _start() -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
