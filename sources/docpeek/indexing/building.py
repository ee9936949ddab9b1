"""Reading a whole site into an index file."""

import json
import sqlite3
import time
from typing import TYPE_CHECKING, NamedTuple

from docpeek.indexing.draft import begin_run, open_draft
from docpeek.indexing.embedding import embed_site
from docpeek.indexing.refreshing import Progress, read_pages
from docpeek.indexing.tables import build_tables
from docpeek.indexing.workers import Workers
from docpeek.model.errors import DocpeekError
from docpeek.model.problems import Problem, Trait, has_trait
from docpeek.sites.live import LiveSite
from docpeek.storage import codec, schema
from docpeek.storage.paths import index_path

if TYPE_CHECKING:
    from docpeek.meaning.embedder import Embedder

_WATCHED_PAGES_MAX = 300


class IndexReport(NamedTuple):
    root: str
    pages: int
    units: int
    fetched: int
    embedded: int
    warnings: tuple[Problem, ...]


def build_index(
    site: LiveSite, workers: Workers, model: "Embedder | None", progress: Progress
) -> IndexReport:
    """Without a model, the one that made the index's vectors is used, if it has any."""
    with open_draft(index_path(site.root), site.root) as database:
        earlier = schema.read_facts(database)
        fetched, problems = read_pages(
            site, database, begin_run(database, earlier), workers, progress
        )
        progress("Building the search tables", 0, 0)
        pages, units, names = build_tables(database, site.names, workers)
        workers.close()  # their memory is not needed while embedding
        if refusal := _refusal(site, pages, earlier.pages, problems):
            schema.write_facts(database, draft=None)  # nothing to resume
            database.commit()
            raise DocpeekError(refusal, site.root, "index-failed")
        model = model or _earlier_model(earlier, site)
        embedded = embed_site(database, model, progress) if model else 0
        facts = schema.Facts(
            pages=pages,
            units=units,
            made=time.time(),
            gap=_gap(problems, pages),
            model=model.name if model else None,
            stamps=_local_stamps(site, database),
        )
        record, names_data = site.record.as_data(), codec.encode_names(names)
        schema.write_facts(database, record=record, names=names_data, **vars(facts))
    site.context.query.skip(*problems)
    return IndexReport(site.root, pages, units, fetched, embedded, site.context.query.warnings)


def _earlier_model(facts: schema.Facts, site: LiveSite) -> "Embedder | None":
    if not facts.model:
        return None
    try:
        from docpeek.meaning.embedder import load_embedder

        return load_embedder(facts.model, download=False)
    except DocpeekError as error:
        site.context.query.warn(error.problem)
        return None


def _refusal(site: LiveSite, pages: int, had: int, problems: list[Problem]) -> str:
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
    missing = [p for p in problems if p.code == "missing-page"]
    serious = [
        p for p in problems if p.code != "missing-page" and not has_trait(p.code, Trait.NO_PAGE)
    ]
    return next((p.message for p in serious + missing * (len(missing) > 2 + pages / 20)), "")


def _local_stamps(site: LiveSite, database: sqlite3.Connection) -> dict[str, str]:
    """What each query looks at, to tell whether a folder has changed."""
    stamps = dict(site.catalogue.trace.stamps)
    for _, trace in site.context.fetcher.remembered.values():
        stamps |= trace.stamps
    pages = [json.loads(stored) for (stored,) in database.execute("SELECT provenance FROM pages")]
    if len(pages) <= _WATCHED_PAGES_MAX:
        stamps |= {page["url"]: page["stamp"] for page in pages}
    return {key: stamp for key, stamp in stamps.items() if "file://" in key}
