"""Brings the pages in an index's draft up to date.

A page is converted again if it has changed, or if the code that converts it has. A remote page that
fails, or that shows an error page in its place, keeps its old copy.
"""

import collections
import importlib.util
import json
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from docpeek.fetching import files
from docpeek.fetching.cache import digest
from docpeek.fetching.download import Download, is_page_link
from docpeek.indexing.crawl import Crawler, PackedPage, Visit
from docpeek.indexing.draft import DraftRejected
from docpeek.model import limits, markdown, urls
from docpeek.model.errors import Problem, ProblemFlag, has_flag
from docpeek.model.memo import lazy_pattern
from docpeek.model.text import some_of
from docpeek.sites.conversion import FetchedPage
from docpeek.sites.live import LiveSite
from docpeek.sites.registry import plugins
from docpeek.storage import codec
from docpeek.storage.schema import PageSource

Progress = Callable[[str, int, int], None]  # takes the stage's name, the number done, and the total

# After this long, an error page is the page's new text, and a page that is gone is gone for good.
PATIENCE_DAYS = 7
IMPORTED = "imported"  # stored as the converter of a page that came from an export
_LOCAL_PAGES_PER_COMMIT = 20

_ERROR_PAGE_BYTES_MAX = 8000  # when packed, which is about 20,000 characters
# What a maintenance, error or login page says within its first characters
_ERROR_WORDS = lazy_pattern(
    r"(?i)maintenance|unavailable|temporarily|back (soon|shortly)|right back|just a moment"
    r"|not found|server error|bad gateway|access denied|\b(sign|log)[ -]?in\b"
)
_ERROR_WORDS_WITHIN = 300
_NOTICE_CHARACTERS_MAX = 600  # of a page that can be taken for a notice by its size alone

# Any processor may convert with the toolkit, and every page then passes through these layers.
_CONVERTING_MODULES = (
    "docpeek_processors",
    "docpeek.model",
    "docpeek.analysis",
    "docpeek.apis",
    Download.__module__,
    FetchedPage.__module__,
)


class Failure(NamedTuple):
    """A page that a run could not read."""

    path: str
    problem: Problem
    is_listed: bool  # by the site's catalogue, and not just linked to
    is_kept: bool  # whether the index still has an earlier copy


class RefreshPass:
    """One pass over a site, which updates the draft's `pages` and `links` tables.

    Each page that it reads is marked with the number `run`, so an interrupted pass can resume.
    """

    def __init__(self, site: LiveSite, database: sqlite3.Connection, run: int) -> None:
        self._site, self._database, self._run = site, database, run
        self._converter = _converter_version(site.record.processor)
        # A page that other code converted counts as unknown, and so is converted again.
        rows = database.execute(
            "SELECT key, json_remove(provenance, '$.kept'), run FROM pages WHERE converter = ?",
            (self._converter,),
        )
        self._stored = {key: (json.loads(source), last) for key, source, last in rows}
        self._queue: collections.deque[str] = collections.deque()
        # All these sets hold the keys of pages.
        self._seen: set[str] = set()  # queued in this run, or read before it was interrupted
        self._listed: set[str] = set()  # named by the site's own lists
        self._kept: set[str] = set()  # failed in this run, and keep their old copy
        self._orphans: set[str] = set()  # stored, but nothing leads to them any more
        long_ago = time.time() - PATIENCE_DAYS * 86_400
        self._given_up = self._keys_where("json_extract(provenance, '$.kept') < ?", long_ago)
        self._imported = self._keys_where("converter = ?", IMPORTED)
        self.changed = 0  # how many pages are new or changed
        self.failures: list[Failure] = []
        self.unread: dict[str, str] = {}  # why some of a folder's documents cannot be read, by path

    def read(self, paths: Sequence[str], crawler: Crawler, progress: Progress) -> None:
        """Visit these pages and those that they lead to, and drop the stored ones that are gone."""
        site = self._site
        is_local, error_pages = urls.is_local(site.root), _ErrorPageFilter(site.root)
        if is_local:  # the largest are taken first, so that the workers end together
            paths = sorted(paths, key=lambda path: -files.size(site.url(path)))
        self._listed = set(map(urls.page_key, paths))
        self._enqueue(paths)
        done = len(self._seen) - len(self._queue)
        while self._queue:
            for visit in crawler.visits(self._queue, self._stored_source):
                if is_local or not error_pages.holds_back(visit, self._content_of(visit.path)):
                    self._record_visit(visit)
                progress("Reading pages", done := done + 1, len(self._seen))
            for visit in error_pages.release():
                self._record_visit(visit)
            if not (self._queue or is_local):
                self._add_orphans()
        self._drop_unread()

    def _keys_where(self, condition: str, value: object) -> set[str]:
        """Return the keys of the stored pages that meet an SQL condition with one parameter."""
        rows = self._database.execute(f"SELECT key FROM pages WHERE {condition}", (value,))
        return {key for (key,) in rows}

    def _drop_unread(self) -> None:
        """Delete the pages that this run has neither read nor kept.

        Raise instead if a folder lacks imported pages, since nothing could bring those back.
        """
        root, dropped = self._site.root, self._keys_where("run != ?", self._run) - self._kept
        if urls.is_local(root) and (lost := sorted(dropped & self._imported)):
            raise DraftRejected(
                f"The imported index of {root} has pages that the folder lacks "
                f"({some_of(lost, 3)}), so it is kept. To go on, remove the index first.",
                root,
            )
        self._database.executemany("DELETE FROM pages WHERE key = ?", [(key,) for key in dropped])
        self._database.execute("DELETE FROM links WHERE page NOT IN (SELECT key FROM pages)")

    def _enqueue(self, paths: Iterable[str]) -> None:
        """Queue the pages that have not been seen yet."""
        waiting = collections.deque(paths)
        while waiting:
            path = waiting.popleft().partition("#")[0]
            if (key := urls.page_key(path)) not in self._seen and not urls.is_hidden(path):
                self._seen.add(key)
                limits.FILES.check(len(self._seen), self._site.root)
                if self._stored.get(key, (None, 0))[1] == self._run:  # read before an interruption
                    waiting += self._links_of(key)
                else:
                    self._queue.append(path)

    def _add_orphans(self) -> None:
        """Queue the stored pages that nothing led to, unless the site's list shows them gone.

        An import does not say which lists it was made from, so one of those may have failed now.
        """
        rows = self._database.execute("SELECT key, json_extract(provenance, '$.url') FROM pages")
        root, is_listed = self._site.root, self._site.names.complete
        orphans = {
            key: urls.relative(root, url)
            for key, url in rows
            if key not in self._seen and (key in self._imported or not is_listed)
        }
        self._orphans.update(orphans)
        self._enqueue(
            path if path and urls.page_key(path) == key else key for key, path in orphans.items()
        )

    def _links_of(self, key: str) -> list[str]:
        """Return the pages that a stored page links to. A site with a complete list needs none."""
        if self._site.names.complete:
            return []
        rows = self._database.execute("SELECT path FROM links WHERE page = ?", (key,))
        return [path for (path,) in rows if is_page_link(path)]

    def _stored_source(self, path: str) -> PageSource:
        """Return where the stored copy of a page came from, or nothing if it has none."""
        return dict(self._stored.get(urls.page_key(path), ({}, 0))[0])

    def _content_of(self, path: str) -> bytes | None:
        """Return the stored copy with which to compare a new page, unless it has been given up."""
        if (key := urls.page_key(path)) in self._given_up:
            return None
        rows = self._database.execute("SELECT content FROM pages WHERE key = ?", (key,))
        return next((content for (content,) in rows), None)

    def _record_visit(self, visit: Visit) -> None:
        """Store a visit's outcome, and queue the pages that its page links to."""
        database, key = self._database, urls.page_key(visit.path)
        if page := visit.page:
            store_page(database, key, page, visit.source, self._run, self._converter)
            self.changed += 1
        elif visit.problem and self._site.record.has_page_list:  # it lists any file, unseen
            self.unread |= {visit.path: visit.cause} if visit.cause else {}
        elif visit.problem:
            is_kept = self._keep_old_copy(key, visit.problem)
            self.failures.append(Failure(visit.path, visit.problem, key in self._listed, is_kept))
        else:
            confirm = "UPDATE pages SET run = ?, provenance = ? WHERE key = ?"
            database.execute(confirm, (self._run, json.dumps(visit.source), key))
        self._enqueue(self._links_of(key))
        # After an interruption, reading a few local pages again costs less than a commit for each.
        if urls.is_remote(self._site.root) or not self.changed % _LOCAL_PAGES_PER_COMMIT:
            database.commit()

    def _keep_old_copy(self, key: str, problem: Problem) -> bool:
        """Decide whether a page that failed keeps its old copy, and return that.

        Any answer of a server's may be temporary, even a 404. The time of the first failure is
        stored, so that a later run can give up.
        """
        is_forbidden = problem.code == "robots" and key not in self._imported
        if is_forbidden or urls.is_local(self._site.root):
            return False
        is_gone = problem.code == "missing-page" or has_flag(problem.code, ProblemFlag.NO_PAGE)
        if is_gone and (key in self._orphans or key in self._given_up):
            return False
        mark = "UPDATE pages SET provenance = json_insert(provenance, '$.kept', ?) WHERE key = ?"
        if self._database.execute(mark, (time.time(), key)).rowcount:
            self._kept.add(key)
        return key in self._kept


def store_page(
    database: sqlite3.Connection,
    key: str,
    page: PackedPage,
    source: PageSource | None,
    run: int,
    converter: str,
) -> None:
    """Write a page and its links to an index, in place of any earlier copy."""
    final = urls.page_key(page.path)
    row = key, final, json.dumps(source), run, page.page, page.features, converter
    database.execute("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    database.execute("DELETE FROM links WHERE page = ?", (key,))
    links = [(key, urls.page_key(path), path, found) for path, found in page.links]
    database.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", links)


class _PageText(NamedTuple):
    """The text of a page, in the forms by which an error page is recognised."""

    path: str  # after redirects
    whole: str
    body: str  # without headings, which an error page may keep, and without times or request IDs
    has_objects: bool

    @property
    def has_error_words(self) -> bool:
        return bool(_ERROR_WORDS.search(self.whole[:_ERROR_WORDS_WITHIN]))


class _Suspect(NamedTuple):
    """A visit that may have met an error page, with the page's new text and its stored one."""

    visit: Visit
    new: _PageText
    old: _PageText | None


class _ErrorPageFilter:
    """Recognises the maintenance, login and error pages that servers send with status 200.

    Such a page has lost most of the stored page's words. Besides, it is reached by a temporary
    redirect, or it defines no object and has shrunk to a notice, says what it is, or stands at
    other paths too. That last shows only when all pages have been read, so suspects are held back
    until then.
    """

    def __init__(self, root: str) -> None:
        self._root = root
        self._suspects: list[_Suspect] = []

    def holds_back(self, visit: Visit, stored: bytes | None) -> bool:
        """Return whether a visit is suspect, and if so keep it for `release`."""
        is_redirected = _is_temporary_redirect(visit)
        if not visit.page or (len(visit.page.page) > _ERROR_PAGE_BYTES_MAX and not is_redirected):
            return False
        new = _text_of(visit.page.page)
        if new.has_objects and not is_redirected:
            return False
        old = _text_of(stored) if stored else None
        is_suspect = _is_mostly_lost(old, new) if old else new.has_error_words
        if is_suspect:
            self._suspects.append(_Suspect(visit, new, old))
        return is_suspect

    def release(self) -> Iterator[Visit]:
        """Yield the visits that were held back, with a problem in place of each error page."""
        suspects, self._suspects = self._suspects, []
        # Pages that were merged into one are one page.
        places = {(new.body, new.path) for _, new, _ in suspects}
        repeats = Counter(body for body, _ in places)
        for visit, new, old in suspects:
            is_error_page = repeats[new.body] > 1
            if old:
                is_error_page |= _has_shrunk_to_notice(old, new)
                is_error_page |= new.has_error_words and not old.has_error_words
                is_error_page |= _is_temporary_redirect(visit) and new.path != old.path
            yield self._as_failure(visit) if is_error_page else visit

    def _as_failure(self, visit: Visit) -> Visit:
        """Return a visit with the problem `wrong-page` in place of its page."""
        url = f"{self._root}/{visit.path}"
        message = f"{url} shows what seems to be a maintenance, login or error page."
        return Visit(visit.path, problem=Problem("wrong-page", message, url))


def _text_of(packed: bytes) -> _PageText:
    """Return the text of a page in its stored form."""
    page = codec.decode_page(codec.unpack(packed))
    lines = [markdown.unlink(line) for line in page.lines if line]
    whole = " ".join(lines)
    body = " ".join(line for line in lines if not markdown.HEADING.match(line)) or whole
    body = re.sub(r"\d+:\d+|\w*\d{4}\w*", "", body)  # such as `12:30`, `2031` or `req83741`
    return _PageText(urls.page_key(page.path), whole, body, any(u.signature for u in page.units))


def _is_mostly_lost(old: _PageText, new: _PageText) -> bool:
    """Return whether the new text has at most half of the old one's words."""
    had, has = (set(re.findall(r"\w+", text.whole)) for text in (old, new))
    return len(had & has) <= len(had) / 2 and old.body != new.body


def _has_shrunk_to_notice(old: _PageText, new: _PageText) -> bool:
    """Return whether a few new sentences stand where a much longer page was.

    A page that was only cut short has no new ones, and one that was merged has another path.
    """
    is_short = len(new.whole) <= min(_NOTICE_CHARACTERS_MAX, len(old.whole) / 3)
    return is_short and new.path == old.path and new.body not in old.body


def _is_temporary_redirect(visit: Visit) -> bool:
    """Return whether a temporary redirect led to the visit's page."""
    return bool(visit.source and visit.source.get("detour"))


def _converter_version(processor: str) -> str:
    """Return the processor's name, its distribution's version and a digest of the converting code.

    Each page is stored with this, so that a later fix reaches it. The digest is there because
    raising a version number can be forgotten.
    """
    plugin = next(each for each in plugins() if each.name == processor and each.value)
    modules = dict.fromkeys([plugin.module.partition(".")[0], *_CONVERTING_MODULES])
    code = b"".join(path.read_bytes() for module in modules for path in _source_files(module))
    return f"{processor}, {plugin.distribution}, {digest(code)}"


def _source_files(module: str) -> Iterator[Path]:
    """Yield the source files of a module or a package, in a fixed order."""
    if spec := importlib.util.find_spec(module):
        folders = spec.submodule_search_locations or ()
        files = [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))]
        yield from filter(Path.is_file, files or [Path(spec.origin or "")])
