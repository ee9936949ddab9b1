"""Long work that is done in pieces, so that the next query can resume it after a deadline."""

import contextlib
import marshal
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from docpeek.fetching import files
from docpeek.fetching.derived import Provenance, known_fingerprint, versioned_key
from docpeek.fetching.fetcher import Fetcher
from docpeek.model import urls
from docpeek.model.errors import DocpeekError, Problem, ProblemFlag, has_flag
from docpeek.model.query import Query, checkpoint

# The time to allow for using a parsed file, as a share of the time that parsing it took. That step
# cannot be resumed, so this is twice what it usually needs.
_USE_SHARE = 0.4

Piece = tuple[str, Any]  # the fingerprint of what it was made from, and plain data


class Outcome(NamedTuple):
    """The pieces that are done, and what became of the others."""

    done: dict[str, Piece]
    problems: list[Problem]  # of the pieces that failed
    left: int  # how many pieces the deadline left to the next query


def resume(
    fetcher: Fetcher,
    key: str,
    root: str,
    fingerprints: Mapping[str, str | None],
    make: Callable[[str], Piece],
    *,
    share: float,
    cost: Callable[[str], int] = lambda _: 0,
) -> Outcome:
    """Make the pieces that no earlier query has made, as far as time allows, and cache them all.

    `fingerprints` has each piece's name and present fingerprint, and a cached piece is used while
    its fingerprint is the same. The work may take `share` of the query's time. The rest is for
    using what was made.
    """
    stored = None if fetcher.refresh else fetcher.cache.read(versioned_key(key))
    earlier: dict[str, Piece] = marshal.loads(stored[1]) if stored else {}
    done = {name: piece for name, piece in earlier.items() if piece[0] == fingerprints.get(name)}
    # The cheapest go first, so that one that takes too long keeps no other from being made.
    missing = sorted((name for name in fingerprints if name not in done), key=cost)
    reserve = fetcher.query.share_of_time(1 - share)
    try:
        return _make_in_time(fetcher.query, root, reserve, missing, make, done)
    finally:
        if missing and fetcher.copies.may_store_from(root):
            header = {"url": root, "root": root}
            fetcher.cache.write(versioned_key(key), header, marshal.dumps(done))


def unfinished_warning(fact: str, root: str, fetcher: Fetcher) -> Problem:
    """Return the warning that some pieces are left to the next query. `fact` says which."""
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
    """Add the missing pieces to `done` until only `reserve` seconds are left."""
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


def parse_files(
    fetcher: Fetcher, key: str, root: str, paths: Mapping[str, str], parse: Callable[[str], Piece]
) -> tuple[dict[str, Any], Provenance]:
    """Return the parsed data of many files by path, parsing only those that have changed.

    `paths` maps each path to its URL, and `parse` returns a URL's fingerprint and data.
    """

    def timed(url: str) -> Piece:
        start = time.thread_time()
        fingerprint, data = parse(url)
        return fingerprint, (time.thread_time() - start, data)

    fingerprints = {url: known_fingerprint(url, fetcher) for url in paths.values()}
    done, problems, unread = resume(fetcher, key, root, fingerprints, timed, share=0.5, cost=_size)
    usable = _usable_within(fetcher.query.time_left, done)
    provenance = Provenance({url: done[url][0] for url in usable})
    for problem in problems:
        _record_problem(problem, fingerprints, provenance)
    if left_out := unread + len(done) - len(usable):
        fact = f"{left_out:,} of the {len(paths):,} files of {root} were not read in time."
        if unread:
            provenance.cut_short(unfinished_warning(fact, root, fetcher))
        else:
            advice = "Ask again, raise `deadline-seconds`, or run docpeek index."
            provenance.cut_short(Problem("timeout", f"{fact} {advice}", root))
    return {path: usable[url] for path, url in paths.items() if url in usable}, provenance


def _usable_within(seconds: float, done: Mapping[str, Piece]) -> dict[str, Any]:
    """Return the data of as many files as there is time to use, and of at least one."""
    usable = {}
    for url, (_, (cost, data)) in done.items():
        usable[url] = data
        if (seconds := seconds - cost * _USE_SHARE) < 0:
            break
    return usable


def _record_problem(
    problem: Problem, fingerprints: Mapping[str, str | None], provenance: Provenance
) -> None:
    """Record a file's failure: as lasting until the file changes, or else as one to retry."""
    url = problem.location or ""
    if has_flag(problem.code, ProblemFlag.LASTING) and (fingerprint := fingerprints.get(url)):
        provenance.fingerprints[url] = fingerprint
        provenance.warnings.append(problem)
    else:
        provenance.failures.append(problem)


def _size(url: str) -> int:
    return files.size(url) if urls.is_local(url) else 0
