"""Gathers the candidates of a search from all its sites.

Remote sites are asked side by side. Meanwhile the local ones are indexed one after another, since
that takes every core, and so that each query finishes some of them.
"""

import gc
from collections.abc import Sequence
from typing import NamedTuple

from docpeek.fetching.resuming import unfinished_warning
from docpeek.model import urls
from docpeek.model.entries import RoleFilter
from docpeek.model.errors import DocpeekError, UnusableIndex
from docpeek.model.query import CONVERTING_OVERTIME
from docpeek.operations.targets import Outcome, answers_among, open_sites
from docpeek.search.candidates import Candidates
from docpeek.search.resolving import resolve
from docpeek.search.retrieval import is_known_name, retrieve
from docpeek.search.retrievers import Corpus, load_model
from docpeek.sites.context import Context
from docpeek.sites.indexed import AutomaticSite
from docpeek.sites.live import LiveSite
from docpeek.sites.locations import ResolvedLocation, is_path
from docpeek.sites.site import Site


class Gathered(NamedTuple):
    """The candidates of each site, and the sites that there was no time for."""

    searched: list[tuple[ResolvedLocation, Candidates]]
    postponed: list[ResolvedLocation]


def gather(
    locations: Sequence[str], context: Context, term: str, only: RoleFilter, *, is_project: bool
) -> Gathered:
    """Return the candidates for a term. A site that fails costs a warning, unless all do."""
    gatherer = _Gatherer(context, term, only, is_project)
    on_disk = [each for each in locations if _is_on_disk(each)]
    # Each other location is opened and asked by itself, so that one that stalls holds up none.
    groups = [
        *([on_disk] if on_disk else []),
        *([each] for each in locations if each not in on_disk),
    ]
    done = context.query.parallel_map(gatherer.search, groups, workers=len(groups))
    outcomes = [o for each in done for o in (each if isinstance(each, list) else [each])]
    outcomes += gatherer.from_local(gatherer.packages)
    found = [each for each in outcomes if not isinstance(each, DocpeekError)]
    found.sort(key=lambda pair: gatherer.order_of(pair[0], locations))
    distinct = {resolved.site.root: (resolved, each) for resolved, each in found}
    failures = [each for each in outcomes if isinstance(each, DocpeekError)]
    return Gathered(answers_among([*distinct.values(), *failures], context), gatherer.postponed)


def _is_on_disk(location: str) -> bool:
    return is_path(location) or urls.is_local(location) or urls.is_package(location)


class _Gatherer:
    """Retrieves one term's candidates."""

    def __init__(self, context: Context, term: str, only: RoleFilter, is_project: bool) -> None:
        self._context, self._term, self._only, self._is_project = context, term, only, is_project
        self._places: dict[str, tuple[str, int]] = {}  # by root: a location, and a place after it
        self.packages: list[ResolvedLocation] = []  # that bare names led to, yet to be searched
        self.postponed: list[ResolvedLocation] = []

    def order_of(self, resolved: ResolvedLocation, locations: Sequence[str]) -> tuple[int, int]:
        """Return where a site stands among the query's, however soon it was opened."""
        location, place = self._places[resolved.site.root]
        return locations.index(location), place

    def search(self, locations: list[str]) -> list[Outcome[Candidates]]:
        """Return the candidates of some locations, but for the packages behind a bare name."""
        context, outcomes, local = self._context, list[Outcome[Candidates]](), []
        for location in locations:
            for place, each in enumerate(open_sites([location], context, [self._term], self._only)):
                if isinstance(each, DocpeekError):
                    outcomes.append(each)
                    continue
                self._places.setdefault(each.site.root, (location, place))
                if urls.is_remote(each.site.root):
                    outcomes += context.query.parallel_map(self._from_remote, [each])
                else:
                    local.append(each)
        if _is_on_disk(locations[0]):
            return outcomes + self.from_local(local)
        self.packages += local
        return outcomes

    def _from_remote(self, resolved: ResolvedLocation) -> tuple[ResolvedLocation, Candidates]:
        site = resolved.site.for_term(self._term)
        return self._retrieve(resolved._replace(site=site), Corpus([site]), resolved.is_narrowed)

    def from_local(self, sites: list[ResolvedLocation]) -> list[Outcome[Candidates]]:
        """Return the candidates of folders and packages, whose words are weighed as one corpus."""
        query, ready, failures = self._context.query, list[ResolvedLocation](), list[DocpeekError]()
        is_name, postponed = any(each.is_narrowed for each in sites), []
        remembered = {} if is_name else self._context.fetcher.remembered
        if is_name and self._is_project:  # that spares the listing of all the other packages
            sites = [each for each in sites if each.is_narrowed]
        for resolved in sorted(sites, key=_work_of) if sites[1:] else sites:
            if ready and remembered:  # or a project's query would hold every package's symbols
                remembered.clear()
                gc.collect()
            try:
                if ready and query.time_left < 2 * query.reserve and _work_of(resolved):
                    postponed.append(resolved)
                else:
                    ready.append(resolved._replace(site=self._searchable(resolved, is_name)))
            except DocpeekError as error:
                failures.append(error)
                query.extend(-CONVERTING_OVERTIME)  # it may have overrun the others' time to answer
        self.postponed += postponed
        for each in postponed:
            fact = f"{each.site.root} is not indexed yet."
            query.warn(unfinished_warning(fact, each.site.root, self._context.fetcher))
        corpus = Corpus([each.site for each in ready])
        found = query.parallel_map(
            lambda each: self._retrieve(each, corpus, is_name), ready, workers=1
        )
        return [*found, *failures]

    def _searchable(self, resolved: ResolvedLocation, is_name: bool) -> Site:
        """Return a site with its index, unless the term is its name or, by `is_name`, another's."""
        site, term = resolved.site, _qualified_by_subpath(resolved, self._term)
        if not isinstance(site, LiveSite) or resolved.is_narrowed:
            return site
        if is_name or is_known_name(site.without_titles(), term, self._only):
            return (site.record.has_page_list and site.narrowed([term])) or site
        from concurrent.futures import ThreadPoolExecutor

        from docpeek.indexing.automatic import with_automatic_index, with_vectors

        # The model is fetched and loaded meanwhile.
        with ThreadPoolExecutor(1) as beside:
            loading = beside.submit(load_model, self._context)
            indexed = with_automatic_index(site, term)
        return with_vectors(indexed, model) if (model := loading.result()) else indexed

    def _retrieve(
        self, resolved: ResolvedLocation, corpus: Corpus, is_name: bool
    ) -> tuple[ResolvedLocation, Candidates]:
        site, term = resolved.site, _qualified_by_subpath(resolved, self._term)
        try:
            return resolved, retrieve(site, term, self._only, corpus, is_name=is_name)
        except UnusableIndex as error:  # the damage lay in a part that opening does not read
            if not isinstance(site, AutomaticSite):  # that is only made again
                self._context.query.warn(error.problem)
            resolved = resolved._replace(site=LiveSite(self._context, site.record))
            site = (
                resolved.site if urls.is_remote(site.root) else self._searchable(resolved, is_name)
            )
            found = retrieve(site, term, self._only, Corpus([site]), is_name=is_name)
            return resolved._replace(site=site), found


def _work_of(resolved: ResolvedLocation) -> int:
    """Return roughly how much a local site has left to index: 0, or else a number of files."""
    from docpeek.apis.code import code_of
    from docpeek.indexing.automatic import has_finished_index

    site = resolved.site
    if not isinstance(site, LiveSite) or resolved.is_narrowed or has_finished_index(site):
        return 0
    try:
        return 1 + sum(1 for _ in code.tree.files()) if (code := code_of(site)) else 1
    except DocpeekError:  # indexing it will say what is wrong
        return 1


def _qualified_by_subpath(resolved: ResolvedLocation, term: str) -> str:
    """Return the term as a name in the module that the location points at, if that has it.

    In `npm:zod/mini`, `string` becomes `zod/mini.string`. Any other term stays as it is.
    """
    site = resolved.site
    if not (resolved.place and urls.is_package(site.root)) or " " in term:
        return term
    name = f"{site.record.detection.project}/{resolved.place}{site.names.language.separator}{term}"
    return name if resolve(site, name) else term
