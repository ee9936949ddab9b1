"""A pool of worker processes, so that indexing uses more than one core.

`multiprocessing` will not do. Forking is unsafe beside threads, and spawning would run the caller's
own script again, with the project's folder on the path from which modules are imported.
"""

import collections
import contextlib
import gc
import itertools
import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

from docpeek.model.errors import DocpeekError
from docpeek.model.query import POLL_SECONDS, checkpoint

Value = TypeVar("Value")
Task = tuple[Callable[[], Value], int]  # some work, and the bytes of its input

_PROCESSES_MAX = 8
_BYTES_IN_PROCESS = 400_000  # for less, starting the workers costs more than it saves
_BATCH_BYTES, _BATCH_TASKS = 150_000, 32  # handing over a small task costs as much as running it
_TAKING_SECONDS = 0.5  # tasks may be slow to make, and a deadline drops those not yet run
_AHEAD = 8  # batches for each process, so that a slow one leaves no other idle
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Workers:
    """Runs tasks in other processes, which start on demand. Tasks and results must be picklable."""

    def __init__(self) -> None:
        self._count = min(os.cpu_count() or 1, _PROCESSES_MAX)
        self._processes: list[subprocess.Popen[bytes]] = []
        self._idle = queue.SimpleQueue[subprocess.Popen[bytes]]()
        self._starting = threading.Lock()

    def start(self) -> None:
        """Start the processes, unless they are running."""
        with self._starting, _explaining_crashes():
            while len(self._processes) < self._count:
                command = [sys.executable, "-P", "-c", _PROGRAM, *filter(os.path.isabs, sys.path)]
                pipe = subprocess.PIPE
                self._processes.append(subprocess.Popen(command, stdin=pipe, stdout=pipe))
                self._idle.put(self._processes[-1])

    def run(self, tasks: list[Callable[[], Value]]) -> list[Value]:
        """Run some tasks in one worker, and wait for their results."""
        self.start()
        return _run_in(self._idle, tasks)

    def run_in_order(self, tasks: Iterable[Task[Value]]) -> Generator[Value, None, None]:
        """Run the tasks across the workers, or here if they are few, and yield their results.

        Only a few are under way at once, so that memory does not grow with their number. Those are
        given up if the query runs out of time, or if the caller stops early.
        """
        remaining, room = iter(tasks), _BYTES_IN_PROCESS
        while (first := _take(remaining, room)) and (room := room - sum(n for _, n in first)) > 0:
            yield from (work() for work, _ in first)
        waiting: collections.deque[Future[list[Value]]] = collections.deque()
        remaining, threads = itertools.chain(first, remaining), ThreadPoolExecutor(self._count)
        try:
            while (some := _take(remaining, _BATCH_BYTES, _BATCH_TASKS)) or waiting:
                if some:
                    self.start()
                    waiting.append(threads.submit(_run_in, self._idle, [work for work, _ in some]))
                if not some or waiting[0].done() or len(waiting) > _AHEAD * self._count:
                    while not wait([waiting[0]], POLL_SECONDS).done:
                        checkpoint()
                    yield from waiting.popleft().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            if waiting:
                self.close()

    def close(self) -> None:
        """End the processes. Any further task starts new ones, which have their memory back."""
        with self._starting:
            processes, self._processes, self._idle = self._processes, [], queue.SimpleQueue()
        for process in processes:
            with contextlib.suppress(OSError), process:
                process.kill()


def _take(tasks: Iterator[Task[Value]], size: int, count: float = math.inf) -> list[Task[Value]]:
    """Return the next tasks, as soon as they reach a size or a count, or have been slow to come."""
    taken, until = [], time.monotonic() + _TAKING_SECONDS
    for task in tasks:
        taken.append(task)
        if (size := size - task[1]) <= 0 or len(taken) >= count or time.monotonic() > until:
            break
    return taken


def _run_in(
    idle: "queue.SimpleQueue[subprocess.Popen[bytes]]", tasks: list[Callable[[], Value]]
) -> list[Value]:
    """Run tasks in the next idle process, and return their results or raise their error."""
    request, process = pickle.dumps(tasks), idle.get()
    assert process.stdin and process.stdout
    try:
        with _explaining_crashes():
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            outcome: list[Value] | Exception = pickle.load(process.stdout)
    finally:
        idle.put(process)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


@contextlib.contextmanager
def _explaining_crashes() -> Iterator[None]:
    """Turn the death of a worker into an error that tells the user what to do."""
    try:
        yield
    except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
        raise DocpeekError(
            "A worker process ended while indexing. The system may have stopped it for lack of "
            "memory, or a processor crashed. What was read is kept: run the same command to "
            "resume. If it ends so again, try another processor.",
            code="index-failed",
        ) from error


def serve() -> None:
    """Run the tasks that come on stdin. This is a worker's program, and it ends with its parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    gc.set_threshold(30_000)  # a higher one keeps the trees of many finished pages
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a plug-in prints must not get among the answers
    requests = queue.SimpleQueue[bytes]()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while request := requests.get():
        try:
            answer = pickle.dumps([task() for task in pickle.loads(request)])
        except Exception as error:  # noqa: BLE001 - the parent raises it
            answer = pickle.dumps(error)
        answers.write(answer)
        answers.flush()
