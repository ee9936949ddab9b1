"""Bringing a draft's pages up to date."""

import collections
import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from docpeek.fetching import files
from docpeek.fetching.download import is_page_link
from docpeek.indexing.converters import converter_of
from docpeek.indexing.crawl import Crawler, PackedPage, Visit
from docpeek.indexing.draft import Refusal
from docpeek.indexing.notices import Notices
from docpeek.model import limits, urls
from docpeek.model.problems import Problem, Trait, has_trait
from docpeek.model.text import some_of
from docpeek.sites.live import LiveSite
from docpeek.storage.schema import Provenance

Progress = Callable[[str, int, int], None]  # stage, done, total

# After this long, a notice is the page's new text, and a page that is gone is gone for good.
PATIENCE_DAYS = 7
IMPORTED = "imported"  # in place of the converter of a page that came from an export
_LOCAL_PAGES_A_COMMIT = 20


class Failure(NamedTuple):
    path: str
    problem: Problem
    is_listed: bool  # by the site's catalogue, and not just linked to
    is_kept: bool  # whether the index still has an earlier copy


class Refresh:
    """One pass over a site. A page that fails keeps its old copy."""

    def __init__(self, site: LiveSite, database: sqlite3.Connection, run: int) -> None:
        self._site, self._database, self._run = site, database, run
        self._converter = converter_of(site.record.processor)
        # A page that other code converted counts as unknown, and so is converted again.
        rows = database.execute(
            "SELECT key, json_remove(provenance, '$.kept'), run FROM pages WHERE converter = ?",
            (self._converter,),
        )
        self._stored = {key: (json.loads(provenance), last) for key, provenance, last in rows}
        self._queue: collections.deque[str] = collections.deque()
        self._seen: set[str] = set()
        self._listed: set[str] = set()
        self._kept: set[str] = set()
        self._strays: set[str] = set()  # stored pages that nothing leads to any more
        given_up = "SELECT key FROM pages WHERE json_extract(provenance, '$.kept') < ?"
        rows = database.execute(given_up, (time.time() - PATIENCE_DAYS * 86_400,))
        self._given_up = {key for (key,) in rows}
        rows = database.execute("SELECT key FROM pages WHERE converter = ?", (IMPORTED,))
        self._imported = {key for (key,) in rows}
        self.changed = 0  # how many pages are new or changed
        self.failures: list[Failure] = []

    def read(self, paths: Sequence[str], crawler: Crawler, progress: Progress) -> None:
        site, database = self._site, self._database
        is_local, notices = urls.is_local(site.root), Notices(site.root)
        if is_local:  # the largest are taken first, so that the workers end together
            paths = sorted(paths, key=lambda path: -files.size(site.url(path)))
        self._listed = set(map(urls.page_key, paths))
        self._add(paths)
        done = len(self._seen) - len(self._queue)
        while self._queue:
            for visit in crawler.visits(self._queue, self._known):
                if is_local or not notices.holds_back(visit, self._content_of(visit.path)):
                    self._accept(visit)
                progress("Reading pages", done := done + 1, len(self._seen))
            for visit in notices.release():
                self._accept(visit)
            if not (self._queue or is_local):
                self._add_strays()
        unread = database.execute("SELECT key FROM pages WHERE run != ?", (self._run,))
        dropped = [(key,) for (key,) in unread if key not in self._kept]
        if is_local and (lost := sorted(key for (key,) in dropped if key in self._imported)):
            raise Refusal(
                f"The imported index of {site.root} has pages that the folder lacks "
                f"({some_of(lost, 3)}), so it is kept. To go on, remove the index first.",
                site.root,
            )
        database.executemany("DELETE FROM pages WHERE key = ?", dropped)
        database.execute("DELETE FROM links WHERE page NOT IN (SELECT key FROM pages)")

    def _add(self, paths: Iterable[str]) -> None:
        waiting = collections.deque(paths)
        while waiting:
            path = waiting.popleft().partition("#")[0]
            if (key := urls.page_key(path)) not in self._seen and not urls.is_hidden(path):
                self._seen.add(key)
                limits.FILES.check(len(self._seen), self._site.root)
                if self._stored.get(key, (None, 0))[1] == self._run:  # before an interruption
                    waiting += self._links_of(key)
                else:
                    self._queue.append(path)

    def _add_strays(self) -> None:
        """Ask for the stored pages that nothing led to, unless the site's list shows them gone.

        An import does not say which lists it was made from, so one of those may have failed now.
        """
        rows = self._database.execute("SELECT key, json_extract(provenance, '$.url') FROM pages")
        root, is_listed = self._site.root, self._site.names.complete
        strays = {
            key: urls.relative(root, url)
            for key, url in rows
            if key not in self._seen and (key in self._imported or not is_listed)
        }
        self._strays.update(strays)
        self._add(
            path if path and urls.page_key(path) == key else key for key, path in strays.items()
        )

    def _links_of(self, key: str) -> list[str]:
        if self._site.names.complete:
            return []
        rows = self._database.execute("SELECT path FROM links WHERE page = ?", (key,))
        return [path for (path,) in rows if is_page_link(path)]

    def _known(self, path: str) -> Provenance:
        return dict(self._stored.get(urls.page_key(path), ({}, 0))[0])

    def _content_of(self, path: str) -> bytes | None:
        if (key := urls.page_key(path)) in self._given_up:
            return None
        rows = self._database.execute("SELECT content FROM pages WHERE key = ?", (key,))
        return next((content for (content,) in rows), None)

    def _accept(self, visit: Visit) -> None:
        database, key = self._database, urls.page_key(visit.path)
        if page := visit.page:
            store_page(database, key, page, visit.provenance, self._run, self._converter)
            self.changed += 1
        elif visit.problem:
            is_kept = self._keep(key, visit.problem)
            self.failures.append(Failure(visit.path, visit.problem, key in self._listed, is_kept))
        else:
            confirm = "UPDATE pages SET run = ?, provenance = ? WHERE key = ?"
            database.execute(confirm, (self._run, json.dumps(visit.provenance), key))
        self._add(self._links_of(key))
        # To read a local page again costs less than a commit for each.
        if urls.is_remote(self._site.root) or not self.changed % _LOCAL_PAGES_A_COMMIT:
            database.commit()

    def _keep(self, key: str, problem: Problem) -> bool:
        """Keep the old copy of a page that failed, since any answer of a server's may pass."""
        if urls.is_local(self._site.root) or (
            problem.code == "robots" and key not in self._imported
        ):
            return False
        is_gone = problem.code == "missing-page" or has_trait(problem.code, Trait.NO_PAGE)
        if is_gone and (key in self._strays or key in self._given_up):
            return False
        mark = "UPDATE pages SET provenance = json_insert(provenance, '$.kept', ?) WHERE key = ?"
        if self._database.execute(mark, (time.time(), key)).rowcount:
            self._kept.add(key)
        return key in self._kept


def store_page(
    database: sqlite3.Connection,
    key: str,
    page: PackedPage,
    provenance: Provenance | None,
    run: int,
    converter: str,
) -> None:
    final = urls.page_key(page.path)
    row = key, final, json.dumps(provenance), run, page.page, page.features, converter
    database.execute("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    database.execute("DELETE FROM links WHERE page = ?", (key,))
    links = [(key, urls.page_key(path), path, found) for path, found in page.links]
    database.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", links)
