"""Costly calls of a pure function, such as a parser, which workers make and the cache keeps.

A result is kept under a digest of the call, so it never goes out of date, and projects share it.
"""

import functools
import marshal
import pickle
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from docpeek.fetching.cache import digest
from docpeek.fetching.derived import versioned_key
from docpeek.fetching.fetcher import Fetcher
from docpeek.model.errors import DocpeekError

Value = TypeVar("Value")
Arguments = tuple[Any, ...]  # plain data

_BYTES_IN_PROCESS = 500_000  # of arguments; for less, starting the workers costs more than it saves
# The calls may take this share of the time that is left. Using their results cannot be resumed, so
# only as many are used as fit in its share.
_MAKING_SHARE = 0.4
_USING_SHARE = 0.7
_USING_COST = 0.5  # at most, as a share of the processor time that making a result took


class _Result(NamedTuple):
    """A call's value, packed, and the processor time that it took."""

    packed: bytes
    seconds: float

    @property
    def value(self) -> Any:
        return pickle.loads(zlib.decompress(self.packed))


def computed(fetcher: Fetcher, function: Callable[..., Value], arguments: Arguments) -> Value:
    """Return the result of one call, from the cache if `computed_in_time` has made it."""
    found = _cached(fetcher, _key(function, marshal.dumps(arguments, 2)))
    value: Value = found.value if found else function(*arguments)
    return value


def computed_in_time(
    fetcher: Fetcher, root: str, function: Callable[..., Value], calls: Iterable[Arguments]
) -> list[Value]:
    """Return the results of the first calls, as many as the deadline allows and at least one."""
    query, done = fetcher.query, list[_Result]()
    try:
        with query.computing(root, -query.share_of_time(1 - _MAKING_SHARE)):
            for result in _results(fetcher, root, function, calls):
                done.append(result)
                query.report_progress(f"Reading {root}: {len(done):,} files")
    except DocpeekError as error:
        if error.code != "timeout" or not done:
            raise
    seconds, values = query.time_left * _USING_SHARE, []
    for result in done:
        values.append(result.value)
        if (seconds := seconds - result.seconds * _USING_COST) < 0:
            break
    return values


def _results(
    fetcher: Fetcher, root: str, function: Callable[..., Any], calls: Iterable[Arguments]
) -> Iterator[_Result]:
    """Yield the result of each call, and cache those that are new."""
    known: list[tuple[str, _Result | None]] = []
    missing, size = [], 0
    for arguments in calls:
        key = _key(function, data := marshal.dumps(arguments, 2))
        known.append((key, found := _cached(fetcher, key)))
        if not found:
            missing.append(functools.partial(_call, function, arguments))
            size += len(data)
    is_much = size > _BYTES_IN_PROCESS
    made = fetcher.workers.run_in_order(missing, 4) if is_much else (task() for task in missing)
    for key, found in known:
        if not found:
            found = next(made)
            header = {"url": root, "root": root, "seconds": found.seconds}
            fetcher.cache.write(key, header, found.packed)
        yield found


def _call(function: Callable[..., Any], arguments: Arguments) -> _Result:
    start = time.thread_time()
    packed = zlib.compress(pickle.dumps(function(*arguments)), 1)
    return _Result(packed, time.thread_time() - start)


def _key(function: Callable[..., Any], arguments: bytes) -> str:
    return versioned_key(f"call {function.__module__}.{function.__name__} {digest(arguments)}")


def _cached(fetcher: Fetcher, key: str) -> _Result | None:
    stored = fetcher.cache.read(key)
    return _Result(stored[1], stored[0]["seconds"]) if stored else None
