"""`docpeek index`: reading a whole site into a file.

The work goes on in a draft beside the index. Queries use the old index until the draft replaces
it, and a draft that was interrupted is where the next run resumes.
"""

import collections
import contextlib
import json
import math
import os
import shutil
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from docpeek import limits
from docpeek.errors import DocpeekError, Problem
from docpeek.fetching import urls
from docpeek.fetching.download import is_page_link
from docpeek.indexing import shelf, store
from docpeek.indexing.crawl import Crawler, Source, Visit
from docpeek.indexing.tables import build_tables
from docpeek.session import Session
from docpeek.sites.opening import open_location
from docpeek.sites.site import Site

Progress = Callable[[str, int, int], None]  # stage, done, total
_RESUME_SECONDS = 6 * 3600  # after that, what a draft has read is revalidated
_WATCHED_PAGES_MAX = 300
# A page with one of these is settled for this run. Any other failure may pass.
_FINAL = (
    "missing-page",
    "not-a-page",
    "outside-root",
    "robots",
    "limit-exceeded",
    "needs-browser",
    "processor-failed",
)


class Indexed(NamedTuple):
    root: str
    pages: int
    units: int
    fetched: int
    embedded: int
    warnings: tuple[Problem, ...]


def index_site(
    location: str, progress: Progress, *, semantic: bool = False, processor: str | None = None
) -> Indexed:
    session = Session(refresh=True)
    session.deadline = math.inf
    model = None
    if semantic:
        from docpeek.indexing.model import load_model

        model = load_model(session.settings.semantic_model, download=True)
    opened = open_location(location, session, processor)
    site, path = opened.site, shelf.index_path(opened.site.root)
    with _draft(path, site.root) as database:
        facts = {name: json.loads(value) for name, value in database.execute("SELECT * FROM facts")}
        run, had = _begin_run(database, facts), facts.get("pages", 0)
        fetched, problems = _read_pages(site, database, run, progress)
        progress("Building the search tables", 0, 0)
        facts |= build_tables(database, site.names)
        if facts["pages"] < had / 2 <= len(site.names.pages) / 2:
            database.executescript("DELETE FROM facts WHERE name = 'draft'")  # nothing to resume
            raise DocpeekError(
                f"{site.root} gave {facts['pages']} pages, where the index has {had}, "
                "so the index is kept. "
                "A login may have expired. To start afresh, remove the index first.",
                site.root,
                "index-failed",
            )
        if not facts["pages"]:
            reason = problems[0].message if problems else "It lists no pages."
            raise DocpeekError(
                f"No page of {site.root} could be indexed. {reason}",
                site.root,
                problems[0].code if problems else None,
            )
        embedded = 0
        if model or facts.get("model"):
            from docpeek.indexing.embedding import embed_site

            embedded, facts["model"] = embed_site(
                database, model, facts.get("model"), session, progress
            )
        facts |= {
            "record": site.record,
            "stamps": _local_stamps(site, database),
            "made": time.time(),
        }
        facts |= {"draft": None, "gap": _gap(problems, facts["pages"])}
        rows = [(name, json.dumps(value)) for name, value in facts.items()]
        database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", rows)
    if not opened.place:
        shelf.remember_location(opened.given, site.root)
    session.warn_of_each_kind(problems)
    return Indexed(site.root, facts["pages"], facts["units"], fetched, embedded, session.warnings)


def _begin_run(database: sqlite3.Connection, facts: dict[str, Any]) -> int:
    """The run's number. A recent draft keeps its own, and so the pages that it has read."""
    run, started = facts.get("draft") or (0, 0)
    if time.time() - started > _RESUME_SECONDS:
        run = database.execute("SELECT coalesce(max(run), 0) + 1 FROM pages").fetchone()[0]
        database.execute(
            "INSERT OR REPLACE INTO facts VALUES ('draft', ?)", (json.dumps([run, time.time()]),)
        )
    return int(run)


def _gap(problems: list[Problem], pages: int) -> str:
    """Why the index lacks pages, if it does. A few listed pages are missing on many a site."""
    serious = [p for p in problems if p.code not in ("missing-page", "not-a-page", "outside-root")]
    missing = [p for p in problems if p.code == "missing-page"]
    return next((p.message for p in serious + missing * (len(missing) > 2 + pages / 20)), "")


def _local_stamps(site: Site, database: sqlite3.Connection) -> dict[str, str]:
    """What each query looks at, to tell whether a folder has changed."""
    stamps = dict(site.catalogue.stamps)
    sources = [json.loads(source) for (source,) in database.execute("SELECT source FROM pages")]
    if len(sources) <= _WATCHED_PAGES_MAX:
        stamps |= {source["url"]: source["stamp"] for source in sources}
    return {source: stamp for source, stamp in stamps.items() if "file://" in source}


def _read_pages(
    site: Site, database: sqlite3.Connection, run: int, progress: Progress
) -> tuple[int, list[Problem]]:
    """Bring the pages table up to date; returns how many pages were new or changed."""
    stored = {
        key: (json.loads(source), last)
        for key, source, last in database.execute("SELECT key, source, run FROM pages")
    }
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

    def known(path: str) -> Source:
        return dict(stored.get(urls.page_key(path), ({}, 0))[0])

    add(list(reversed(site.all_pages())))
    done, fetched, problems = len(seen) - len(queue), 0, []
    for done, visit in enumerate(Crawler(site).visits(queue, known), done + 1):  # noqa: B020
        _store(database, visit, run)
        fetched += bool(visit.sheet)
        problems += [visit.problem] if visit.problem else []
        add(links_of(urls.page_key(visit.path)))
        database.commit()
        progress("Reading pages", done, len(seen))
        if outage := site.session.outages.get(urls.origin(site.root)):
            outage.args = (f"{outage} What was read is kept: run the same command to resume.",)
            raise outage
    database.execute("DELETE FROM pages WHERE run != ?", (run,))
    database.execute("DELETE FROM links WHERE page NOT IN (SELECT key FROM pages)")
    return fetched, problems


def _store(database: sqlite3.Connection, visit: Visit, run: int) -> None:
    key = urls.page_key(visit.path)
    if visit.sheet:
        row = key, json.dumps(visit.source), run, visit.sheet.blob, visit.sheet.cards
        database.execute("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?)", row)
        database.execute("DELETE FROM links WHERE page = ?", (key,))
        links = [(key, urls.page_key(path), path, found) for path, found in visit.sheet.links]
        database.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", links)
    elif not (
        visit.problem and visit.problem.code in _FINAL
    ):  # after a passing fault, the old copy stays
        database.execute("UPDATE pages SET run = ? WHERE key = ?", (run, key))


@contextlib.contextmanager
def _draft(path: Path, root: str) -> Iterator[sqlite3.Connection]:
    draft = path.with_suffix(".draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        # SQLite's lock is portable, and the system lifts it when its process dies.
        with contextlib.closing(sqlite3.connect(path.with_suffix(".lock"), timeout=0)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            if not _is_sound(draft, root):
                for leftover in path.parent.glob(f"{draft.name}*"):
                    leftover.unlink()
                if _is_sound(path, root):
                    shutil.copyfile(path, draft)
            with contextlib.closing(sqlite3.connect(draft)) as database:
                database.executescript(
                    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; "
                    f"PRAGMA user_version = {store.FORMAT}; {store.SCHEMA}"
                )
                yield database
                database.commit()
                database.execute("PRAGMA journal_mode = DELETE")
            os.replace(draft, path)
    except (sqlite3.Error, OSError) as error:
        is_busy = "locked" in str(error)
        advice = (
            "Another process is indexing it; wait for that one"
            if is_busy
            else f"Check the space and permissions in {path.parent}"
        )
        raise DocpeekError(
            f"The index of {root} could not be written ({error}). {advice}.", root, "index-failed"
        ) from error


def _is_sound(path: Path, root: str) -> bool:
    """Whether a file can be built upon. A newer docpeek's is never touched."""
    if not path.exists():
        return False
    with (
        contextlib.suppress(sqlite3.DatabaseError, ValueError, zlib.error),
        contextlib.closing(sqlite3.connect(path)) as database,
    ):
        store.check_format(database, root)
        for blobs in database.execute("SELECT sheet, cards FROM pages"):
            for blob in blobs:
                zlib.decompress(blob)
        return bool(database.execute("PRAGMA quick_check").fetchone()[0] == "ok")
    return False
