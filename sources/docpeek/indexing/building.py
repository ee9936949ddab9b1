"""Builds or renews the index of a whole site.

A run reads the pages into a draft, makes the search tables, and lets the draft replace the index.
It guards against two things on the way: a site that is deployed again during the run, and a failure
that would replace a good index with a worse one.
"""

import contextlib
import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from docpeek.analysis.name_table import NameTable
from docpeek.fetching import remote
from docpeek.fetching.cache import digest, packages_folder
from docpeek.fetching.download import is_page_link
from docpeek.indexing.crawl import Crawler
from docpeek.indexing.draft import DraftRejected, open_draft
from docpeek.indexing.refreshing import PATIENCE_DAYS, Failure, Progress, RefreshPass
from docpeek.indexing.secrets import own_secrets, repeated_secrets
from docpeek.indexing.tables import build_tables, embed_units, stored_units
from docpeek.model import urls
from docpeek.model.errors import DocpeekError, Problem, ProblemFlag, UnusableIndex, has_flag
from docpeek.model.text import some_of
from docpeek.sites.conversion import unread_files
from docpeek.sites.live import LiveSite, PageListing
from docpeek.sites.registry import plugins
from docpeek.storage import codec, schema
from docpeek.storage.index_file import IndexFile
from docpeek.storage.paths import index_path
from docpeek.storage.schema import PageSource

if TYPE_CHECKING:
    from docpeek.meaning.embedder import Embedder

_RESUME_SECONDS = 6 * 3600  # an older draft's pages are all revalidated
_SAMPLE_SIZE = 8  # the pages that are requested again, to tell whether the site has changed
_START_AFRESH = "Try again later. If the site has changed for good, remove the index first."


class Redeployed(Exception):
    """Raised when a site changed while it was read. The draft is kept for another pass."""


class IndexReport(NamedTuple):
    """What one run of `docpeek index` has stored."""

    root: str
    pages: int
    units: int
    fetched: int  # the pages that were new or had changed
    embedded: int  # the texts that got a new vector
    warnings: tuple[Problem, ...]


def build_index(
    site: LiveSite,
    model: "Embedder | None",
    progress: Progress,
    *,
    is_last_pass: bool,
) -> IndexReport:
    """Read a site into its index, and report what was stored.

    Args:
        model: What embeds the units. If None, the model of the index's earlier vectors, if any.
        is_last_pass: Whether to accept, with a warning, a site that changes while it is read.
            Otherwise that raises `Redeployed`.
    """
    site, query, workers = site.without_titles(), site.context.query, site.context.fetcher.workers
    with open_draft(index_path(site.root), site.root) as database:
        earlier, old = schema.read_facts(database), _comparable_index(site)
        listing = site.list_pages()
        if old:
            _check_listing(site, listing, old)
        crawler = Crawler(site, workers)
        run = _begin_run(database, listing, crawler)
        refresh = RefreshPass(site, database, run)
        refresh.read(listing.pages, crawler, progress)
        if is_mixed := _was_redeployed(site, listing, database, run, crawler):
            schema.write_facts(database, draft=None)  # nothing to resume
            database.commit()
            if not is_last_pass:
                raise Redeployed
        failures = refresh.failures
        for warning in unread_files(site.root, refresh.unread):
            query.warn(warning)
        progress("Building the search tables", 0, 0)
        pages, units, names = build_tables(
            database, site.names, workers, lacks_titles=site.record.has_page_list
        )
        workers.close()  # their memory is not needed while embedding
        _check_page_count(site, pages, earlier.pages if old else 0, failures)
        model = model or _earlier_model(earlier, site)
        embedded = embed_units(database, stored_units(database), model, progress) if model else 0
        secrets = {*own_secrets(site.root, site.context.fetcher.credentials), *earlier.secrets}
        is_any_kept = any(failure.is_kept for failure in failures)
        facts = schema.Facts(
            pages=pages,
            units=units,
            made=time.time(),
            gap=_describe_gaps(site, failures, is_mixed=is_mixed),
            warnings=_catalogue_warnings(site),
            sources=[
                url for url, fingerprint in listing.provenance.fingerprints.items() if fingerprint
            ],
            model=model.name if model else None,
            stamps=_watched_files(site, crawler),
            used_login=_uses_login(site) or (earlier.used_login and is_any_kept),
            secrets=repeated_secrets(secrets, _stored_text(database, site, names)),
        )
        record, names_data = site.record.as_data(), codec.encode_names(names)
        schema.write_facts(database, record=record, names=names_data, **vars(facts))
    query.skip(*(failure.problem for failure in failures))
    if is_mixed or is_any_kept:
        query.warn(Problem("partial-index", f"The index is incomplete. {facts.gap}", site.root))
    return IndexReport(site.root, pages, units, refresh.changed, embedded, query.warnings)


def _comparable_index(site: LiveSite) -> IndexFile | None:
    """Return the old index that this run must not fall short of, if there is one.

    That holds only for a remote site, and not if the user has asked for another processor.
    """
    if urls.is_remote(site.root):
        with contextlib.suppress(UnusableIndex):
            old = IndexFile(index_path(site.root), site.root)
            return old if site.context.processor in (None, old.record.processor) else None
    return None


def _earlier_model(facts: schema.Facts, site: LiveSite) -> "Embedder | None":
    """Return the model that made the index's vectors. If it cannot be loaded, warn instead."""
    if not facts.model:
        return None
    try:
        from docpeek.meaning.embedder import load_embedder

        return load_embedder(facts.model, download=False)
    except DocpeekError as error:
        site.context.query.warn(error.problem)
        return None


def _uses_login(site: LiveSite) -> bool:
    """Return whether the site may be read with a login that is not named in the settings."""
    if urls.is_repository(site.root):  # git does not say whether it used one
        return True
    credentials = site.context.fetcher.credentials
    is_named = credentials.name_in_settings(site.root) and not credentials.logins
    return not is_named and bool(credentials.personal_login(site.root))


def _stored_text(
    database: sqlite3.Connection, site: LiveSite, names: NameTable
) -> Iterator[object]:
    """Yield all of the site's own text that the index holds, as plain data."""
    yield site.record.as_data(), names.project, names.version, list(names.pages), list(names)
    yield from (codec.unpack(page) for (page,) in database.execute("SELECT content FROM pages"))


def _watched_files(site: LiveSite, crawler: Crawler) -> dict[str, str]:
    """Return the fingerprints of the local files and folder listings that the site was read from.

    Each query compares them, to tell whether a folder has changed since it was indexed.
    """
    watched = dict(site.catalogue.provenance.fingerprints)
    for _, provenance in site.context.fetcher.remembered.values():
        watched |= provenance.fingerprints
    watched |= crawler.included
    # A fetched package never changes, and its index outlives the cache.
    fetched = urls.from_path(packages_folder(site.context.fetcher.cache))
    return {key: value for key, value in watched.items() if "file://" in key and fetched not in key}


def _begin_run(database: sqlite3.Connection, listing: PageListing, crawler: Crawler) -> int:
    """Return the number of this run, with which the pages that it reads are marked.

    An interrupted run keeps its number, and so its pages, if it is recent and the site is the same.
    """
    deployment = digest(repr([listing.pages, sorted(_build_files(listing).items())]))
    run, started, *earlier = schema.read_facts(database).draft or (0, 0)
    is_same = time.time() - started < _RESUME_SECONDS and earlier == [deployment]
    if not (is_same and crawler.are_as_stored(_sample_of_pages(database, run))):
        run = database.execute("SELECT coalesce(max(run), 0) + 1 FROM pages").fetchone()[0]
        schema.write_facts(database, draft=[run, time.time(), deployment])
    return int(run)


def _was_redeployed(
    site: LiveSite, listing: PageListing, database: sqlite3.Connection, run: int, crawler: Crawler
) -> bool:
    """Return whether the site has changed since the run began.

    Its build files tell, or else a sample of its pages.
    """
    if not urls.is_remote(site.root):  # every query looks at a folder's files
        return False
    fetcher, now, private = site.context.fetcher, time.time(), site.record.private
    if built := _build_files(listing):
        return any(remote.revalidate(url, fetcher, now, private=private) for url in built)
    # A page that has neither a date nor an ETag may differ on every request.
    sample = _sample_of_pages(database, run)
    return not crawler.are_as_stored([p for p in sample if p.get("etag") or p.get("modified")])


def _build_files(listing: PageListing) -> dict[str, str]:
    """Return the fingerprints of the files that only a new build changes, such as an inventory.

    Pages and sitemaps are left out, since they may be generated for each request.
    """
    return {
        url: fingerprint
        for url, fingerprint in listing.provenance.fingerprints.items()
        if fingerprint and urls.is_remote(url)
        if not (is_page_link(url) or url.endswith((".xml", ".xml.gz", "/robots.txt")))
    }


def _sample_of_pages(database: sqlite3.Connection, run: int) -> list[PageSource]:
    """Return where a few of a run's pages came from, spread evenly over all of them."""
    rows = database.execute("SELECT provenance FROM pages WHERE run = ? ORDER BY key", (run,))
    pages = [page for (stored,) in rows if (page := json.loads(stored))["url"]]
    return pages[:: len(pages) // _SAMPLE_SIZE + 1]


def _check_listing(site: LiveSite, listing: PageListing, old: IndexFile) -> None:
    """Reject the run if the site seems to have lost a list of pages that the old index used."""
    fingerprints, was, now = (
        listing.provenance.fingerprints,
        old.record.processor,
        site.record.processor,
    )
    trial_order = [plugin.name for plugin in plugins() if plugin.name in (was, now)]
    failed = [p for p in listing.provenance.failures if p.location and not is_page_link(p.location)]
    if gone := [url for url in old.facts.sources if fingerprints.get(url) == ""]:
        reason = f"{gone[0]} is missing now"
    elif lost := [problem for problem in failed if problem.location in old.facts.sources]:
        reason = f"{lost[0].location} cannot be read now ({lost[0].code})"
    elif was != now and trial_order[:1] == [was]:  # one that is tried earlier may take over
        reason = f"{site.root} no longer shows the signs of {was}"
    elif old.names.has_inventory and not site.names.has_inventory:
        reason = f"{site.root} has no inventory now"
    else:
        return
    raise DraftRejected(f"{reason}, so the index is kept as it was. {_START_AFRESH}", site.root)


def _check_page_count(site: LiveSite, pages: int, had: int, failures: Sequence[Failure]) -> None:
    """Reject a draft that is empty, or has under half the pages that the old index `had`.

    So few are accepted if the site's own complete list has shrunk as much.
    """
    is_listed_so = site.names.complete and len(site.names.pages) < had / 2
    if pages < had / 2 and not is_listed_so:
        fact = f"{site.root} gave {pages} pages, where the index has {had}"
        raise DraftRejected(f"{fact}, so it is kept. {_START_AFRESH}", site.root)
    if not pages:
        causes = [*(each.problem for each in failures), *site.context.query.left_out_of(site.root)]
        reason = causes[0].message if causes else "It lists no pages."
        raise DraftRejected(f"No page of {site.root} could be indexed. {reason}", site.root)


def _describe_gaps(site: LiveSite, failures: Sequence[Failure], *, is_mixed: bool) -> str:
    """Return the sentences that say which pages are missing or old, and why; "" if none is."""
    gaps = [failure for failure in failures if _is_gap(site, failure)]
    parts = [
        f"{verb} {len(paths):,} page{'s' * (len(paths) > 1)}: {some_of(sorted(paths), 3)}."
        for verb, is_kept in (("It lacks", False), ("It has older copies of", True))
        if (paths := [gap.path or "the front page" for gap in gaps if gap.is_kept == is_kept])
    ]
    parts += [gap.problem.message for gap in gaps[:1]]
    if any(gap.is_kept for gap in gaps):
        parts.append(f"A run gives up on a page that has been gone for {PATIENCE_DAYS} days.")
    if is_mixed:
        parts.append("The site kept changing while it was read.")
    return " ".join(parts)


def _catalogue_warnings(site: LiveSite) -> list[tuple[str, str]]:
    """Return the code and message of each warning about the site's own lists of names and pages.

    They hold for the index that is made from those lists, so each query on it repeats them.
    """
    query = site.context.query
    flaws = dict.fromkeys([*query.doubts, *query.left_out_of(site.root)])
    return [(flaw.code, flaw.message) for flaw in flaws]


def _is_gap(site: LiveSite, failure: Failure) -> bool:
    """Return whether a failure leaves the index without a current copy of a real page."""
    code = failure.problem.code
    if code in ("missing-page", "wrong-page") and not failure.is_kept:
        # A dead link is no page, and neither is a file that a folder does not have.
        return failure.is_listed and not (code == "missing-page" and urls.is_local(site.root))
    return failure.is_kept or not has_flag(code, ProblemFlag.NO_PAGE)
