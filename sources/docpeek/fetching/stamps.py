"""Telling whether what was read is still the same. A stamp changes when the content does."""

from dataclasses import dataclass, field
from urllib.parse import quote

from docpeek.fetching import files, remote
from docpeek.fetching.cache import digest
from docpeek.fetching.fetcher import Fetcher
from docpeek.model import urls
from docpeek.model.errors import Problem, ProblemFlag, SiteUnavailable, has_flag
from docpeek.model.query import Query, checkpoint

_FOLDER = "listing "  # indexes store this spelling
_NAMES = "names "  # and this one


@dataclass
class Trace:
    """What went into a result."""

    stamps: dict[str, str] = field(default_factory=dict)  # by URL or `folder_key`; "" if absent
    warnings: list[Problem] = field(default_factory=list)
    failures: list[Problem] = field(default_factory=list)  # a result with any is not cached
    is_cut_short: bool = False  # whether the deadline left some of the work undone

    def cut_short(self, problem: Problem) -> None:
        self.failures.append(problem)
        self.is_cut_short = True

    def include(self, other: "Trace") -> None:
        self.stamps |= other.stamps
        self.warnings += other.warnings
        self.failures += other.failures
        self.is_cut_short |= other.is_cut_short

    def report_to(self, query: Query) -> None:
        for warning in self.warnings:
            query.warn(warning)
        query.skip(*self.failures)


def folder_key(url: str, suffixes: tuple[str, ...]) -> str:
    return f"{_FOLDER}{url} {' '.join(suffixes)}"


def listing_of(url: str, fetcher: Fetcher) -> files.Listing:
    """A query walks a folder only once."""
    if (top := url.removesuffix("/")) not in fetcher.listings:
        fetcher.listings[top] = files.walk(url)
    return fetcher.listings[top]


def list_folder(key: str, fetcher: Fetcher) -> tuple[list[str], str]:
    """The URL paths of the files, and a stamp of them all."""
    url, *suffixes = key.removeprefix(_FOLDER).split(" ")
    top = url.removesuffix("/")
    if (key := folder_key(top, tuple(suffixes))) not in fetcher.folders:
        found = list(files.stamped(url, listing_of(url, fetcher), tuple(suffixes)))
        paths = [quote(path, errors="surrogateescape") for path, _ in found]
        fetcher.folders[key] = paths, digest(repr(found))
        for path, (_, stamp) in zip(paths, found, strict=True):
            fetcher.walked.setdefault(f"{top}/{path}", stamp)
    return fetcher.folders[key]


def names_key(url: str) -> str:
    return _NAMES + url


def list_names(url: str) -> tuple[list[str], str]:
    """What lies directly in a folder, and a stamp of that."""
    names = files.names_in(url)
    return names, digest(repr(names))


def known_stamp(key: str, fetcher: Fetcher) -> str | None:
    """Today's stamp; None if that takes a request."""
    checkpoint()
    if key.startswith(_FOLDER):
        return list_folder(key, fetcher)[1]
    if key.startswith(_NAMES):
        return list_names(key.removeprefix(_NAMES))[1]
    if urls.is_local(key):
        return fetcher.walked.get(key) or files.stamp(key)
    return remote.fresh_stamp(key, fetcher)


def current_stamp(key: str, fetcher: Fetcher, *, private: bool) -> str | None:
    """Today's stamp; None if the site refuses or fails to tell."""
    if (stamp := known_stamp(key, fetcher)) is not None:
        return stamp
    try:
        download = remote.read(key, fetcher, private=private)
    except SiteUnavailable as error:
        # Whoever read the file knows whether it can be done without.
        if has_flag(error.code, ProblemFlag.MAYBE_ABSENT) or error.code == "server-error":
            return None
        raise
    return download.stamp if download else ""
