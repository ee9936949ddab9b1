"""Reading a whole site into an index file."""

import contextlib
import sqlite3
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from docpeek.analysis.name_table import NameTable
from docpeek.fetching.unpacked import home_of_packages
from docpeek.indexing import losses
from docpeek.indexing.crawl import Crawler
from docpeek.indexing.deployments import Redeployed, begin_run, has_changed
from docpeek.indexing.draft import Refusal, open_draft
from docpeek.indexing.embedding import embed_site
from docpeek.indexing.refreshing import Progress, Refresh
from docpeek.indexing.scrubbing import repeated_secrets
from docpeek.indexing.secrets import own_secrets
from docpeek.indexing.tables import build_tables
from docpeek.indexing.workers import Workers
from docpeek.model import urls
from docpeek.model.errors import DocpeekError, UnusableIndex
from docpeek.model.problems import Problem
from docpeek.sites.live import LiveSite, PageListing
from docpeek.storage import codec, schema
from docpeek.storage.index_file import IndexFile
from docpeek.storage.paths import index_path

if TYPE_CHECKING:
    from docpeek.meaning.embedder import Embedder


class IndexReport(NamedTuple):
    root: str
    pages: int
    units: int
    fetched: int
    embedded: int
    warnings: tuple[Problem, ...]


def build_index(
    site: LiveSite,
    workers: Workers,
    model: "Embedder | None",
    progress: Progress,
    *,
    is_forced: bool,
    is_last_pass: bool,
) -> IndexReport:
    """Without a model, the one that made the index's vectors is used, if it has any.

    `is_forced` means that the user chose the processor. Before the last pass, a site that changes
    while it is read raises `Redeployed`.
    """
    site, query = site.skimmed(), site.context.query  # or its pages would be converted twice
    with open_draft(index_path(site.root), site.root) as database:
        earlier, old = schema.read_facts(database), _comparable_index(site, is_forced)
        survey = site.list_pages()
        if old and (reason := losses.unsound_survey(site, survey, old)):
            raise Refusal(reason, site.root)
        refresh, is_mixed = _read(site, survey, database, workers, progress)
        if is_mixed and not is_last_pass:
            raise Redeployed
        failures = refresh.failures
        progress("Building the search tables", 0, 0)
        pages, units, names = build_tables(database, site.names, workers)
        workers.close()  # their memory is not needed while embedding
        if reason := losses.unsound_draft(site, pages, earlier.pages if old else 0, failures):
            raise Refusal(reason, site.root)
        model = model or _earlier_model(earlier, site)
        embedded = embed_site(database, model, progress) if model else 0
        secrets = {*own_secrets(site.root, site.context.fetcher.credentials), *earlier.secrets}
        is_any_kept = any(failure.is_kept for failure in failures)
        facts = schema.Facts(
            pages=pages,
            units=units,
            made=time.time(),
            gap=losses.gap_of(site, failures, is_mixed=is_mixed),
            warnings=losses.flaws_of(site),
            sources=[url for url, stamp in survey.trace.stamps.items() if stamp],
            model=model.name if model else None,
            stamps=_local_stamps(site),
            used_login=_uses_login(site) or (earlier.used_login and is_any_kept),
            secrets=repeated_secrets(secrets, _contents(database, site, names)),
        )
        record, names_data = site.record.as_data(), codec.encode_names(names)
        schema.write_facts(database, record=record, names=names_data, **vars(facts))
    query.skip(*(failure.problem for failure in failures))
    if is_mixed or is_any_kept:
        query.warn(Problem("partial-index", f"The index is incomplete. {facts.gap}", site.root))
    return IndexReport(site.root, pages, units, refresh.changed, embedded, query.warnings)


def _read(
    site: LiveSite,
    survey: PageListing,
    database: sqlite3.Connection,
    workers: Workers,
    progress: Progress,
) -> tuple[Refresh, bool]:
    """One pass, and whether the site changed during it."""
    crawler = Crawler(site, workers)
    refresh = Refresh(site, database, run := begin_run(database, survey, crawler))
    refresh.read(survey.pages, crawler, progress)
    if is_mixed := has_changed(site, survey, database, run, crawler):
        schema.write_facts(database, draft=None)  # nothing to resume
        database.commit()
    return refresh, is_mixed


def _comparable_index(site: LiveSite, is_forced: bool) -> IndexFile | None:
    """The index of a remote site, unless the user has asked to read it another way."""
    if urls.is_remote(site.root):
        with contextlib.suppress(UnusableIndex):
            old = IndexFile(index_path(site.root), site.root)
            return None if is_forced and old.record.processor != site.record.processor else old
    return None


def _earlier_model(facts: schema.Facts, site: LiveSite) -> "Embedder | None":
    if not facts.model:
        return None
    try:
        from docpeek.meaning.embedder import load_embedder

        return load_embedder(facts.model, download=False)
    except DocpeekError as error:
        site.context.query.warn(error.problem)
        return None


def _uses_login(site: LiveSite) -> bool:
    """Return whether the site is read with a login that is not named in the settings."""
    credentials = site.context.fetcher.credentials
    is_named = credentials.name_in_settings(site.root) and not credentials.logins
    return not is_named and bool(credentials.personal_login(site.root))


def _contents(database: sqlite3.Connection, site: LiveSite, names: NameTable) -> Iterator[object]:
    """Yield all of the site's own text that the index holds, as plain data."""
    yield site.record.as_data(), names.project, names.version, list(names.pages), list(names)
    yield from (codec.unpack(page) for (page,) in database.execute("SELECT content FROM pages"))


def _local_stamps(site: LiveSite) -> dict[str, str]:
    """What each query looks at besides the pages, to tell whether a folder has changed."""
    stamps = dict(site.catalogue.trace.stamps)
    for _, trace in site.context.fetcher.remembered.values():
        stamps |= trace.stamps
    # A fetched package never changes, and its index outlives the cache.
    fetched = urls.from_path(home_of_packages(site.context.fetcher.cache))
    return {key: stamp for key, stamp in stamps.items() if "file://" in key and fetched not in key}
