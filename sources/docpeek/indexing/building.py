"""`docpeek index`: reading a whole site into a file."""

import contextlib
import json
import math
import sqlite3
import time
from typing import NamedTuple

from docpeek.errors import DocpeekError, Problem
from docpeek.indexing import shelf
from docpeek.indexing.draft import begin_run, open_draft
from docpeek.indexing.refreshing import Progress, read_pages
from docpeek.indexing.tables import build_tables
from docpeek.indexing.workers import Workers
from docpeek.session import Session
from docpeek.sites.opening import open_location
from docpeek.sites.site import Site

_WATCHED_PAGES_MAX = 300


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
    with contextlib.ExitStack() as stack:
        workers = stack.enter_context(contextlib.closing(Workers()))
        opened = open_location(location, session, processor)
        site = opened.site
        database = stack.enter_context(open_draft(shelf.index_path(site.root), site.root))
        facts = {name: json.loads(value) for name, value in database.execute("SELECT * FROM facts")}
        run, had = begin_run(database, facts), facts.get("pages", 0)
        fetched, problems = read_pages(site, database, run, workers, progress)
        progress("Building the search tables", 0, 0)
        facts |= build_tables(database, site.names, workers)
        workers.close()  # their memory is not needed while embedding
        if refusal := _refusal(site, facts["pages"], had, problems):
            database.executescript("DELETE FROM facts WHERE name = 'draft'")  # nothing to resume
            raise DocpeekError(refusal, site.root, "index-failed")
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
            "gap": _gap(problems, facts["pages"]),
            "draft": None,
        }
        rows = [(name, json.dumps(value)) for name, value in facts.items()]
        database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", rows)
    if not opened.place:
        shelf.remember_location(opened.given, site.root)
    session.warn_of_each_kind(problems)
    return Indexed(site.root, facts["pages"], facts["units"], fetched, embedded, session.warnings)


def _refusal(site: Site, pages: int, had: int, problems: list[Problem]) -> str:
    """Why the draft is not fit to become the index, if it is not."""
    if pages < had / 2 <= len(site.names.pages) / 2:
        return (
            f"{site.root} gave {pages} pages, where the index has {had}, so the index is kept. "
            "A login may have expired. To start afresh, remove the index first."
        )
    reason = problems[0].message if problems else "It lists no pages."
    return "" if pages else f"No page of {site.root} could be indexed. {reason}"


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
