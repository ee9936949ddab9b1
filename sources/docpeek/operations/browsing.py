"""Browsing: the steps of a search, from locations to previews."""

import dataclasses
from collections.abc import Sequence

from docpeek.model import urls
from docpeek.model.entries import RoleFilter
from docpeek.model.errors import SiteUnavailable
from docpeek.model.problems import Trait, has_trait
from docpeek.operations.advice import advice_on, no_matches, weak_match
from docpeek.operations.companions import weight_of
from docpeek.operations.documents import Size
from docpeek.operations.previews import preview, told_apart
from docpeek.operations.targets import locations_of, on_each_site, site_info
from docpeek.rendering.results import ContentDocument, ContentQueryResult
from docpeek.search.candidates import Candidates
from docpeek.search.matching import nearest_names
from docpeek.search.ordering import merge_sites, reorder, worth_reading
from docpeek.search.repeats import without_repeats
from docpeek.search.resolving import resolve
from docpeek.search.retrieving import retrieve
from docpeek.search.scoring import Hit, score
from docpeek.sites.context import Context
from docpeek.sites.locations import PROJECT
from docpeek.sites.lookup import Found
from docpeek.sites.opening import Opened

_WEAK = 0.5  # the chance of an answer among the first five, below which the user is told


def browse(
    context: Context,
    location: str,
    also: Sequence[str],
    processor: str | None,
    term: str,
    only: RoleFilter,
    results_max: int,
    size: Size,
) -> ContentQueryResult:
    def search(opened: Opened) -> tuple[Candidates, list[Hit]]:
        site = opened.site.for_term(term)
        # Only the whole catalogue tells which pages have a role.
        site = site if only.is_set else site.skimmed()
        candidates = retrieve(site, _within_place(opened, term), only)
        weight = weight_of(opened)
        return candidates, [hit._replace(score=hit.score * weight) for hit in score(candidates)]

    locations = locations_of(location, also, context)
    answers = on_each_site(locations, context, processor, search, [term], only)
    hits = reorder(merge_sites(hits for _, (_, hits) in answers))
    with_site = max(len(locations), len(answers)) > 1
    previews = _previews(hits, term, results_max, size, context, with_site=with_site)
    searched = [candidates for _, (candidates, _) in answers]
    if all(each.pages.failures and not each.pages.by_key for each in searched):
        raise searched[0].pages.failures[0]
    for candidates in searched:
        context.query.skip(*(failure.problem for failure in candidates.pages.failures))
        if candidates.units.gap:
            context.query.warn(candidates.units.gap)
    if not (previews or any(has_trait(w.code, Trait.MAYBE_ABSENT) for w in context.query.warnings)):
        for candidates in (each for each in searched if each.is_complete):
            _warn_of_no_matches(candidates, term)
    if previews and hits[0].confidence < _WEAK:
        context.query.warn(weak_match(searched))
    sites = tuple(
        site_info(opened._replace(site=candidates.pages.site), candidates.coverage)
        for opened, (candidates, _) in answers
    )
    shown = PROJECT if location == PROJECT else sites[0].location
    return ContentQueryResult(shown, term, previews, sites, context.query.warnings)


def _within_place(opened: Opened, term: str) -> str:
    """After a package's subpath, as in `npm:zod/mini`, a name is that module's if it has it."""
    site = opened.site
    is_subpath = opened.place and urls.is_package(site.root) and " " not in term
    name = (
        f"{site.record.detection.project}/{opened.place}{site.names.language.separator}{term}"
        if is_subpath
        else ""
    )
    return name if name and resolve(site, name) else term


def _previews(
    hits: list[Hit], term: str, most: int, size: Size, context: Context, *, with_site: bool
) -> tuple[ContentDocument, ...]:
    previews: list[tuple[Found, ContentDocument]] = []
    try:
        for hit, found in worth_reading(without_repeats(hits), term, most):
            document = preview(found, term, hit.question, size)
            site = found.site.root if with_site else None
            previews.append((found, dataclasses.replace(document, site=site)))
    except SiteUnavailable as error:  # the time is up, and the best are here already
        if not previews:
            raise
        context.query.skip(error.problem)
    return tuple(told_apart(previews))


def _warn_of_no_matches(candidates: Candidates, term: str) -> None:
    site = candidates.pages.site
    nearest = [entry.name for entry in nearest_names(site, term)]
    advice = advice_on(candidates.only, [site], "Try other words.") + _unseen(candidates)
    site.context.query.warn(no_matches(term, site.root, nearest, advice))


def _unseen(candidates: Candidates) -> str:
    """What might hold a match all the same, and how to see it."""
    site, read = candidates.pages.site, len(candidates.pages.by_key)
    codes = dict.fromkeys(warning.code for warning in site.context.query.left_out_of(site.root))
    left_out = f" Not everything was searched: see {' and '.join(codes)}." if codes else ""
    if candidates.coverage == "full":
        return left_out
    total = f"of {len(site.names.pages):,}" if site.names.complete else "of the"
    known_by = "the site's own index" if candidates.coverage == "catalogue" else "titles and links"
    return (
        f"{left_out} This search read {read} {total} pages, and the rest only through {known_by}. "
        "Run docpeek index to search all of their text."
    )
