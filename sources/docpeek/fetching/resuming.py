"""Work in many pieces, done over as many queries as that takes."""

import contextlib
import marshal
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from docpeek.fetching.derived import versioned
from docpeek.fetching.fetcher import Fetcher
from docpeek.model.errors import DocpeekError, Problem
from docpeek.model.query import Query, checkpoint

_RESERVE_SECONDS_MAX = 60

Piece = tuple[str, Any]  # the stamp of what it was made from, and plain data


class Outcome(NamedTuple):
    done: dict[str, Piece]
    problems: list[Problem]  # of the pieces that failed
    left: int  # how many the deadline left to the next query


def resume(
    fetcher: Fetcher,
    key: str,
    root: str,
    stamps: Mapping[str, str | None],
    make: Callable[[str], Piece],
    *,
    share: float,
    cost: Callable[[str], int] = lambda _: 0,
) -> Outcome:
    """`stamps` names each piece. One that was made earlier is used while its stamp holds.

    The work may take `share` of the query's time. The rest is for using what was made.
    """
    stored = None if fetcher.refresh else fetcher.cache.read(versioned(key))
    earlier: dict[str, Piece] = marshal.loads(stored[1]) if stored else {}
    done = {name: piece for name, piece in earlier.items() if piece[0] == stamps.get(name)}
    # The cheapest go first, so that one that takes too long keeps no other from being made.
    missing = sorted((name for name in stamps if name not in done), key=cost)
    reserve = min(max(fetcher.query.time_left, 0) * (1 - share), _RESERVE_SECONDS_MAX)
    try:
        return _make_in_time(fetcher.query, root, reserve, missing, make, done)
    finally:
        if missing and fetcher.copies.may_store_from(root):
            fetcher.cache.write(versioned(key), {"url": root, "root": root}, marshal.dumps(done))


def unfinished(fact: str, root: str, fetcher: Fetcher) -> Problem:
    """The warning for pieces that are left to the next query."""
    how = "ask again without refresh" if fetcher.refresh else "ask again"
    message = f"{fact} What was done is kept: {how} to get further, or run docpeek index."
    return Problem("timeout", message, root)


def _make_in_time(
    query: Query,
    root: str,
    reserve: float,
    missing: list[str],
    make: Callable[[str], Piece],
    done: dict[str, Piece],
) -> Outcome:
    problems: list[Problem] = []
    for count, name in enumerate(missing):
        try:
            # With nothing done there is nothing to use, so the first piece may take all the time.
            with query.computing(root, -reserve) if done else contextlib.nullcontext():
                checkpoint()
                done[name] = make(name)
        except DocpeekError as error:
            if error.code != "timeout":
                problems.append(error.problem)
            elif done:
                return Outcome(done, problems, len(missing) - count)
            else:
                raise
    return Outcome(done, problems, 0)
