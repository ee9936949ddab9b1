"""Parsing many files, each only when it has changed."""

from collections.abc import Callable, Mapping
from typing import Any

from docpeek.fetching import files
from docpeek.fetching.fetcher import Fetcher
from docpeek.fetching.resuming import ADVICE, Piece, resume
from docpeek.fetching.stamps import Trace, known_stamp
from docpeek.model import urls
from docpeek.model.problems import Problem


def parse_files(
    fetcher: Fetcher, key: str, root: str, paths: Mapping[str, str], parse: Callable[[str], Piece]
) -> tuple[dict[str, Any], Trace]:
    """`paths` maps each path to its URL, and `parse` gives a URL's stamp and data."""
    stamps = {url: known_stamp(url, fetcher) for url in paths.values()}
    done, problems, unread = resume(fetcher, key, root, stamps, parse, share=0.5, cost=_size)
    trace = Trace({url: stamp for url, (stamp, _) in done.items()}, problems)
    if unread:
        message = f"{unread:,} of the {len(paths):,} files of {root} were not read in time."
        trace.cut_short(Problem("timeout", f"{message} {ADVICE}", root))
    return {path: done[url][1] for path, url in paths.items() if url in done}, trace


def _size(url: str) -> int:
    return files.size(url) if urls.is_local(url) else 0
