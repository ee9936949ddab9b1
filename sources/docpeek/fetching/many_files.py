"""Parsing many files, over as many queries as that takes."""

import marshal
from collections.abc import Callable, Mapping
from typing import Any

from docpeek.fetching import files
from docpeek.fetching.derived import versioned
from docpeek.fetching.fetcher import Fetcher
from docpeek.fetching.stamps import Trace, known_stamp
from docpeek.model import urls
from docpeek.model.errors import DocpeekError
from docpeek.model.problems import Problem
from docpeek.model.query import checkpoint

_RESERVE_SECONDS_MAX = 60

Kept = dict[str, tuple[str, Any]]  # by URL: a file's stamp, and what parsing it gave


def parse_files(
    fetcher: Fetcher, key: str, root: str, paths: Mapping[str, str], parse: Callable[[str], Any]
) -> tuple[dict[str, Any], Trace]:
    """`paths` maps each path to its URL, and `parse` gives a URL's stamp and data."""
    stored = None if fetcher.refresh else fetcher.cache.read(versioned(key))
    kept: Kept = {}
    earlier: Kept = marshal.loads(stored[1]) if stored else {}
    for url in paths.values():
        checkpoint()
        if url in earlier and earlier[url][0] == known_stamp(url, fetcher):
            kept[url] = earlier[url]
    # The smallest go first, so that one file that takes too long keeps no other from being read.
    missing = sorted((url for url in paths.values() if url not in kept), key=_size)
    trace = Trace()
    try:
        unread = _parse_in_time(fetcher, missing, parse, kept, trace)
    finally:
        if missing:
            fetcher.cache.write(versioned(key), {"url": root, "root": root}, marshal.dumps(kept))
    if unread:
        message = (
            f"{unread:,} of the {len(paths):,} files of {root} were not read within the deadline. "
            "The others are kept: ask again to get further, or run docpeek index."
        )
        trace.failures.append(Problem("timeout", message, root))
        trace.is_cut_short = True
    trace.stamps = {url: stamp for url, (stamp, _) in kept.items()}
    return {path: kept[url][1] for path, url in paths.items() if url in kept}, trace


def _size(url: str) -> int:
    return files.size(url) if urls.is_local(url) else 0


def _parse_in_time(
    fetcher: Fetcher, missing: list[str], parse: Callable[[str], Any], kept: Kept, trace: Trace
) -> int:
    """Returns how many are left. Half of the query's time stays for searching what was read."""
    query = fetcher.query
    reserve = min(max(query.time_left, 0) / 2, _RESERVE_SECONDS_MAX)
    for done, url in enumerate(missing):
        try:
            with query.computing(url, -reserve):
                checkpoint()
                kept[url] = parse(url)
        except DocpeekError as error:
            if error.code != "timeout":
                trace.warnings.append(error.problem)
            elif kept:
                return len(missing) - done
            else:
                raise
    return 0
