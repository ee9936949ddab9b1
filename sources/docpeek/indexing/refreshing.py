"""Bringing a draft's pages up to date."""

import collections
import json
import sqlite3
from collections.abc import Callable

from docpeek.fetching import files
from docpeek.fetching.download import is_page_link
from docpeek.indexing.converters import converter_of
from docpeek.indexing.crawl import Crawler, Visit
from docpeek.indexing.workers import Workers
from docpeek.model import limits, urls
from docpeek.model.problems import Problem, Trait, has_trait
from docpeek.sites.live import LiveSite
from docpeek.storage.schema import Provenance

Progress = Callable[[str, int, int], None]  # stage, done, total


def read_pages(
    site: LiveSite, database: sqlite3.Connection, run: int, workers: Workers, progress: Progress
) -> tuple[int, list[Problem]]:
    """Returns how many pages were new or changed, and the problems of those that failed."""
    converter = converter_of(site.record.processor)
    # A page that other code converted counts as unknown, and so is converted again.
    rows = database.execute(
        "SELECT key, provenance, run FROM pages WHERE converter = ?", (converter,)
    )
    stored = {key: (json.loads(provenance), last) for key, provenance, last in rows}
    queue: collections.deque[str] = collections.deque()
    seen: set[str] = set()

    def add(paths: list[str]) -> None:
        while paths:
            path = paths.pop().partition("#")[0]
            if (key := urls.page_key(path)) not in seen and not urls.is_hidden(path):
                seen.add(key)
                limits.FILES.check(len(seen), site.root)
                if stored.get(key, (None, 0))[1] == run:  # done before an interruption
                    paths += links_of(key)
                else:
                    queue.append(path)

    def links_of(key: str) -> list[str]:
        rows = (
            ()
            if site.names.complete
            else database.execute("SELECT path FROM links WHERE page = ?", (key,))
        )
        return [path for (path,) in rows if is_page_link(path)]

    def known(path: str) -> Provenance:
        return dict(stored.get(urls.page_key(path), ({}, 0))[0])

    paths = list(reversed(site.all_pages()))
    if urls.is_local(site.root):  # the largest are taken first, so that the workers end together
        paths.sort(key=lambda path: files.size(site.url(path)))
    add(paths)
    resumed, fetched, problems = len(seen) - len(queue), 0, []
    for done, visit in enumerate(Crawler(site, workers).visits(queue, known), resumed + 1):
        _store(database, visit, run, converter)
        fetched += bool(visit.page)
        problems += [visit.problem] if visit.problem else []
        add(links_of(urls.page_key(visit.path)))
        database.commit()
        progress("Reading pages", done, len(seen))
        if outage := site.context.fetcher.outages.get(urls.origin(site.root)):
            raise outage.reworded(
                f"{outage} What was read is kept: run the same command to resume."
            )
    database.execute("DELETE FROM pages WHERE run != ?", (run,))
    database.execute("DELETE FROM links WHERE page NOT IN (SELECT key FROM pages)")
    return fetched, problems


def _store(database: sqlite3.Connection, visit: Visit, run: int, converter: str) -> None:
    key = urls.page_key(visit.path)
    if page := visit.page:
        final, provenance = urls.page_key(page.path), json.dumps(visit.provenance)
        row = key, final, provenance, run, page.page, page.features, converter
        database.execute("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        database.execute("DELETE FROM links WHERE page = ?", (key,))
        links = [(key, urls.page_key(path), path, found) for path, found in page.links]
        database.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", links)
    elif not (visit.problem and has_trait(visit.problem.code, Trait.LASTING)):
        # It is unchanged, or the fault may pass: the old copy stays.
        database.execute("UPDATE pages SET run = ? WHERE key = ?", (run, key))
