"""Parsing many files, each only when it has changed."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from docpeek.fetching import files
from docpeek.fetching.fetcher import Fetcher
from docpeek.fetching.resuming import Piece, resume, unfinished
from docpeek.fetching.stamps import Trace, known_stamp
from docpeek.model import urls
from docpeek.model.errors import Problem, ProblemFlag, has_flag

# Using what was parsed cannot resume. It takes about a fifth as long as the parsing did.
_USE_SHARE = 0.4


def parse_files(
    fetcher: Fetcher, key: str, root: str, paths: Mapping[str, str], parse: Callable[[str], Piece]
) -> tuple[dict[str, Any], Trace]:
    """`paths` maps each path to its URL, and `parse` gives a URL's stamp and data."""

    def timed(url: str) -> Piece:
        start = time.thread_time()
        stamp, data = parse(url)
        return stamp, (time.thread_time() - start, data)

    stamps = {url: known_stamp(url, fetcher) for url in paths.values()}
    done, problems, unread = resume(fetcher, key, root, stamps, timed, share=0.5, cost=_size)
    usable = _usable_within(fetcher.query.time_left, done)
    trace = Trace({url: done[url][0] for url in usable})
    for problem in problems:
        _note(problem, stamps, trace)
    if left_out := unread + len(done) - len(usable):
        fact = f"{left_out:,} of the {len(paths):,} files of {root} were not read in time."
        if unread:
            trace.cut_short(unfinished(fact, root, fetcher))
        else:
            advice = "Ask again, raise `deadline-seconds`, or run docpeek index."
            trace.cut_short(Problem("timeout", f"{fact} {advice}", root))
    return {path: usable[url] for path, url in paths.items() if url in usable}, trace


def _usable_within(seconds: float, done: Mapping[str, Piece]) -> dict[str, Any]:
    """The data of as many files as there is time to use, and of one at least."""
    usable = {}
    for url, (_, (cost, data)) in done.items():
        usable[url] = data
        if (seconds := seconds - cost * _USE_SHARE) < 0:
            break
    return usable


def _note(problem: Problem, stamps: Mapping[str, str | None], trace: Trace) -> None:
    """A fault of the file itself holds until the file changes. Any other is tried again."""
    url = problem.location or ""
    if has_flag(problem.code, ProblemFlag.LASTING) and (stamp := stamps.get(url)):
        trace.stamps[url] = stamp
        trace.warnings.append(problem)
    else:
        trace.failures.append(problem)


def _size(url: str) -> int:
    return files.size(url) if urls.is_local(url) else 0
