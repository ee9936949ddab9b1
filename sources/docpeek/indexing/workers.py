"""A pool of worker processes, so that indexing uses more than one core."""

import collections
import contextlib
import gc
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
_TASKS_PER_BATCH = 8  # for `run_in_order`, whose tasks are small


class Workers:
    """Runs tasks in other processes. A task and its result must be picklable."""

    def __init__(self) -> None:
        self._count = min(os.cpu_count() or 1, _PROCESSES_MAX)
        # A fork spares each worker its imports, but is safe only without other threads.
        may_fork = sys.platform == "linux" and threading.active_count() == 1
        if may_fork:
            _load_converters()
        context = multiprocessing.get_context("fork" if may_fork else "spawn")
        self._pool = ProcessPoolExecutor(self._count, context, _initialise_worker)
        for _ in range(self._count):  # they start while the catalogue is being read
            self._pool.submit(_load_converters)

    def run(self, tasks: list[Callable[[], Value]]) -> list[Value]:
        """Run some tasks in one worker, and wait for their results."""
        with _explaining_crashes():
            return self._pool.submit(_run_all, tasks).result()

    def run_in_order(self, tasks: Iterable[Callable[[], Value]]) -> Iterator[Value]:
        """Run the tasks across the workers, and yield their results in order.

        Only a few are under way at once, so that memory does not grow with their number.
        """
        waiting: collections.deque[Future[list[Value]]] = collections.deque()
        remaining = iter(tasks)
        with _explaining_crashes():
            while some := list(itertools.islice(remaining, _TASKS_PER_BATCH)):
                waiting.append(self._pool.submit(_run_all, some))
                if len(waiting) > _PROCESSES_MAX:
                    yield from waiting.popleft().result()
            yield from (value for future in waiting for value in future.result())

    def renew(self) -> None:
        """Replace the processes, since each stays as large as its largest task made it."""
        self.close()
        self._pool = ProcessPoolExecutor(
            self._count, multiprocessing.get_context("spawn"), _initialise_worker
        )

    def close(self) -> None:
        """End the processes, and drop the tasks that have not started."""
        self._pool.shutdown(cancel_futures=True)


@contextlib.contextmanager
def _explaining_crashes() -> Iterator[None]:
    """Turn the death of a worker into an error that tells the user what to do."""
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
    """Import the code that converts pages, so that the first task need not wait for it."""
    plugins()


def _initialise_worker() -> None:
    """Make a worker leave Ctrl-C to its parent, and end when its parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)  # converting makes many objects and few cycles

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
