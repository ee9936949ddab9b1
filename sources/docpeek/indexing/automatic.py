"""The automatic index: the one that docpeek keeps of a folder or a package by itself."""

import contextlib
import heapq
import math
from pathlib import Path
from typing import TYPE_CHECKING

from docpeek.analysis.features import UnitFeatures
from docpeek.fetching.derived import versioned_key
from docpeek.fetching.locks import locks_beside
from docpeek.fetching.resuming import unfinished_warning
from docpeek.indexing.updating import Update, is_current
from docpeek.model.errors import DocpeekError, Problem, UnusableIndex
from docpeek.model.query import checkpoint
from docpeek.model.roles import CALLABLE_ROLES
from docpeek.sites.conversion import no_content
from docpeek.sites.indexed import AutomaticSite
from docpeek.sites.live import LiveSite
from docpeek.sites.site import Site
from docpeek.storage.cached_index import CachedIndex

if TYPE_CHECKING:
    from docpeek.meaning.embedder import Embedder

_CORE_UNITS = 2500  # embedding them takes about two seconds


def has_finished_index(site: LiveSite) -> bool:
    """Return whether a site's automatic index had every page when it was last used."""
    with contextlib.suppress(UnusableIndex):
        return bool(_open(site, _path_of(site)).fact("finished"))
    return False


def with_automatic_index(site: LiveSite, term: str) -> AutomaticSite:
    """Return a local site as its automatic index holds it, after bringing that up to date.

    If not all pages can be read in time, those go first that have the most of the term's words.
    """
    site, fetcher, path = site.without_titles(), site.context.fetcher, _path_of(site)
    if path and fetcher.refresh:
        path.unlink(missing_ok=True)
    try:
        return _updated(site, _open(site, path), term)
    except UnusableIndex:  # as with the rest of the cache, a bad file or disk only costs time
        return _updated(site, _open(site, None), term)


def _sole_writer(site: Site) -> contextlib.AbstractContextManager[bool]:
    """Return a block in which no other thread or process changes the site's index."""
    locks = locks_beside(site.context.fetcher.cache)
    return locks.hold(f"index {site.record.key}", site.root, site.context.query)


def _path_of(site: LiveSite) -> Path | None:
    key = versioned_key(f"index {site.record.key}")
    return site.context.fetcher.cache.database(key, {"url": site.root, "root": site.root})


def _open(site: LiveSite, path: Path | None) -> CachedIndex:
    index = CachedIndex(path, site.root)
    site.context.fetcher.cleanups.callback(index.close)
    return index


def _updated(site: LiveSite, index: CachedIndex, term: str) -> AutomaticSite:
    """Return the site after reading its new and changed pages, and warn of those that fail."""
    fetcher, gap = site.context.fetcher, None
    if not is_current(index, site):
        with _sole_writer(site):
            gap = Update(site, index).run(term)
    for code, message in index.fact("warnings") or ():
        fetcher.query.warn(Problem(code, message, site.root))
    if (listed := site.catalogue.provenance).is_cut_short:
        gap = gap or listed.failures[-1]
    if not (index.unit_count or gap or site.names.has_inventory):
        raise no_content(site.root, fetcher.query)
    return AutomaticSite(site, index, gap)


def with_vectors(site: AutomaticSite, model: "Embedder") -> AutomaticSite:
    """Return an indexed site with vectors for its most prominent units, if there is time for that.

    Those are the ones that people ask about most, often in none of the manual's words.
    """
    query, index = site.context.query, site.index
    try:
        if not site.gap and index.fact("model") != model.name:
            with _sole_writer(site), query.computing(site.root, -query.reserve):
                _embed_core(site, model)
    except DocpeekError as error:
        if error.code != "timeout":
            raise
        fact = f"{site.root} is not indexed by meaning yet."
        gap = unfinished_warning(fact, site.root, site.context.fetcher)
        return AutomaticSite(site.live, index, gap)
    index.model = None if site.gap else model.name
    return site


def _embed_core(site: AutomaticSite, model: "Embedder") -> None:
    from docpeek.indexing.tables import embed_units

    def progress(_: str, done: int, total: int) -> None:
        checkpoint()
        count = f"{done:,} of {total:,} sections"
        site.context.query.report_progress(f"Indexing {site.root} by meaning: {count}")

    units = (
        (n, unit) for n, unit in site.index.linked_units() if unit.opening and not unit.demoted
    )
    core = heapq.nlargest(_CORE_UNITS, units, key=lambda each: _prominence(each[1]))
    site.index.set_vectors(model.name, lambda tables: embed_units(tables, core, model, progress))


def _prominence(unit: UnitFeatures) -> tuple[float, str, int]:
    """Return how likely a unit is to be asked about, and then its place, to tell equals apart."""
    links = 0.7 * math.log1p(unit.citations) + math.log1p(unit.page_citers)
    own = 2 * unit.role.endswith(CALLABLE_ROLES) + 0.5 * math.log1p(unit.size)
    return links + own, unit.path, unit.position
