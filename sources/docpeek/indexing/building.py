"""Reading a whole site into an index file."""

import contextlib
import sqlite3
import time
from typing import TYPE_CHECKING, NamedTuple

from docpeek.fetching import remote
from docpeek.fetching.cache import digest
from docpeek.fetching.download import is_page_link
from docpeek.indexing import losses
from docpeek.indexing.crawl import Crawler
from docpeek.indexing.draft import Refusal, begin_run, open_draft
from docpeek.indexing.embedding import embed_site
from docpeek.indexing.refreshing import Failure, Progress, Refresh
from docpeek.indexing.tables import build_tables
from docpeek.indexing.workers import Workers
from docpeek.model import urls
from docpeek.model.errors import DocpeekError, UnusableIndex
from docpeek.model.problems import Problem
from docpeek.sites.live import LiveSite, Survey
from docpeek.storage import codec, schema
from docpeek.storage.index_file import IndexFile
from docpeek.storage.paths import index_path

if TYPE_CHECKING:
    from docpeek.meaning.embedder import Embedder

_PASSES_MAX = 3


class IndexReport(NamedTuple):
    root: str
    pages: int
    units: int
    fetched: int
    embedded: int
    warnings: tuple[Problem, ...]


class _Reading(NamedTuple):
    """One deployment of a site, as it is in the draft."""

    site: LiveSite
    survey: Survey
    changed: int
    failures: list[Failure]


def build_index(
    site: LiveSite,
    workers: Workers,
    model: "Embedder | None",
    progress: Progress,
    *,
    is_forced: bool,
) -> IndexReport:
    """Without a model, the one that made the index's vectors is used, if it has any.

    `is_forced` means that the user chose the processor.
    """
    query = site.context.query
    with open_draft(index_path(site.root), site.root) as database:
        earlier, old = schema.read_facts(database), _comparable_index(site, is_forced)
        site, survey, changed, failures = _read(site, database, old, workers, progress)
        progress("Building the search tables", 0, 0)
        pages, units, names = build_tables(database, site.names, workers)
        workers.close()  # their memory is not needed while embedding
        if reason := losses.unsound_draft(site, pages, earlier.pages if old else 0, failures):
            raise Refusal(reason, site.root)
        model = model or _earlier_model(earlier, site)
        embedded = embed_site(database, model, progress) if model else 0
        facts = schema.Facts(
            pages=pages,
            units=units,
            made=time.time(),
            gap=losses.gap_of(site, failures),
            warnings=losses.flaws_of(site),
            sources=[url for url, stamp in survey.trace.stamps.items() if stamp],
            model=model.name if model else None,
            stamps=_local_stamps(site),
        )
        record, names_data = site.record.as_data(), codec.encode_names(names)
        schema.write_facts(database, record=record, names=names_data, **vars(facts))
    query.skip(*(failure.problem for failure in failures))
    if any(failure.is_kept for failure in failures):
        query.warn(Problem("partial-index", f"The index is incomplete. {facts.gap}", site.root))
    return IndexReport(site.root, pages, units, changed, embedded, query.warnings)


def _comparable_index(site: LiveSite, is_forced: bool) -> IndexFile | None:
    """The index of a remote site, unless the user has asked to read it another way."""
    if urls.is_remote(site.root):
        with contextlib.suppress(UnusableIndex):
            old = IndexFile(index_path(site.root), site.root)
            return None if is_forced and old.record.processor != site.record.processor else old
    return None


def _read(
    site: LiveSite,
    database: sqlite3.Connection,
    old: IndexFile | None,
    workers: Workers,
    progress: Progress,
) -> _Reading:
    """Go round again if the site is redeployed meanwhile."""
    changed: set[str] = set()
    for _ in range(_PASSES_MAX):
        survey = site.survey()
        if old and (reason := losses.unsound_survey(site, survey, old)):
            raise Refusal(reason, site.root)
        crawler = Crawler(site, workers)
        deployment = digest(repr(sorted(survey.trace.stamps.items())))
        refresh = Refresh(site, database, begin_run(database, deployment, crawler.are_as_stored))
        refresh.read(survey.pages, crawler, progress)
        changed |= refresh.changed
        if not _is_redeployed(site, survey):
            return _Reading(site, survey, len(changed), refresh.failures)
        site.context.fetcher.remembered.clear()
        site = LiveSite(site.context, site.record)
    raise DocpeekError(
        f"{site.root} kept changing while it was read. Run the command again when it has settled.",
        site.root,
        "index-failed",
    )


def _is_redeployed(site: LiveSite, survey: Survey) -> bool:
    """Going by its data files. A page may differ on every request."""
    fetcher, now = site.context.fetcher, time.time()
    changes = [
        remote.revalidate(url, fetcher, now, private=site.record.private)
        for url, stamp in survey.trace.stamps.items()
        if stamp and urls.is_remote(url) and not is_page_link(url)
    ]
    return any(changes)


def _earlier_model(facts: schema.Facts, site: LiveSite) -> "Embedder | None":
    if not facts.model:
        return None
    try:
        from docpeek.meaning.embedder import load_embedder

        return load_embedder(facts.model, download=False)
    except DocpeekError as error:
        site.context.query.warn(error.problem)
        return None


def _local_stamps(site: LiveSite) -> dict[str, str]:
    """What each query looks at besides the pages, to tell whether a folder has changed."""
    stamps = dict(site.catalogue.trace.stamps)
    for _, trace in site.context.fetcher.remembered.values():
        stamps |= trace.stamps
    return {key: stamp for key, stamp in stamps.items() if "file://" in key}
