"""Runs a search from start to end: retrieves, scores and merges hits, and makes their previews."""

import dataclasses
from collections.abc import Sequence

from docpeek.model import urls
from docpeek.model.entries import RoleFilter
from docpeek.model.errors import Problem, ProblemFlag, SiteUnavailable, has_flag
from docpeek.model.text import some_of
from docpeek.operations.advice import advice_on, no_matches
from docpeek.operations.documents import Size, disambiguated, preview
from docpeek.operations.literals import with_hits_in_code
from docpeek.operations.targets import locations_of, on_each_site, score_factor, site_info
from docpeek.rendering.documents import ContentDocument, ContentQueryResult
from docpeek.search.candidates import Candidates
from docpeek.search.matching import nearest_names
from docpeek.search.ordering import merge_sites, top_results, without_duplicates
from docpeek.search.resolving import resolve
from docpeek.search.retrieval import retrieve
from docpeek.search.scoring import Hit, score
from docpeek.sites.context import Context
from docpeek.sites.locations import PROJECT, ResolvedLocation
from docpeek.sites.site import LocatedSection

# Where an answer is less likely than this to be among the first five, the user is warned.
_CONFIDENCE_MIN = 0.5


def browse(
    context: Context,
    location: str,
    also: Sequence[str],
    term: str,
    only: RoleFilter,
    results_max: int,
    size: Size,
) -> ContentQueryResult:
    """Search the locations for a term, and return previews of the best units."""

    def search(resolved: ResolvedLocation) -> tuple[Candidates, list[Hit]]:
        site = resolved.site.for_term(term)
        # Only the whole catalogue tells which pages have a role.
        site = site if only.is_set else site.skimmed()
        candidates = retrieve(site, _qualified_by_subpath(resolved, term), only)
        factor = score_factor(resolved)
        hits = with_hits_in_code(score(candidates), candidates, term)
        return candidates, [hit._replace(score=hit.score * factor) for hit in hits]

    locations = locations_of(location, also, context)
    answers = on_each_site(locations, context, search, [term], only)
    hits = merge_sites(hits for _, (_, hits) in answers)
    with_site = max(len(locations), len(answers)) > 1
    previews = _previews(hits, term, results_max, size, context, with_site=with_site)
    searched = [candidates for _, (candidates, _) in answers]
    if all(each.pages.failures and not each.pages.by_key for each in searched):
        raise searched[0].pages.failures[0]
    for candidates in searched:
        context.query.skip(*(failure.problem for failure in candidates.pages.failures))
        if candidates.units.gap:
            context.query.warn(candidates.units.gap)
    # "No matches" must not be said where a refusal or a failure may hide some.
    if not (
        previews or any(has_flag(w.code, ProblemFlag.MAYBE_ABSENT) for w in context.query.warnings)
    ):
        for candidates in (each for each in searched if each.is_complete):
            _warn_of_no_matches(candidates, term)
    if previews and hits[0].confidence < _CONFIDENCE_MIN:
        context.query.warn(_weak_match(searched))
    sites = tuple(
        site_info(resolved._replace(site=candidates.pages.site), candidates.coverage)
        for resolved, (candidates, _) in answers
    )
    shown = PROJECT if location == PROJECT else sites[0].location
    return ContentQueryResult(shown, term, previews, sites, context.query.warnings)


def _qualified_by_subpath(resolved: ResolvedLocation, term: str) -> str:
    """Return the term as a name in the module that the location points at, if that has it.

    In `npm:zod/mini`, `string` becomes `zod/mini.string`. Any other term stays as it is.
    """
    site = resolved.site
    if not (resolved.place and urls.is_package(site.root)) or " " in term:
        return term
    name = f"{site.record.detection.project}/{resolved.place}{site.names.language.separator}{term}"
    return name if resolve(site, name) else term


def _previews(
    hits: list[Hit], term: str, results_max: int, size: Size, context: Context, *, with_site: bool
) -> tuple[ContentDocument, ...]:
    """Return the previews of the hits that are worth reading. `with_site` names each one's site."""
    previews: list[tuple[LocatedSection, ContentDocument]] = []
    try:
        for hit, section in top_results(without_duplicates(hits), term, results_max):
            document = preview(section, term, hit, size)
            site = section.site.root if with_site else None
            previews.append((section, dataclasses.replace(document, site=site)))
    except SiteUnavailable as error:  # the time is up, and the best are here already
        if not previews:
            raise
        context.query.skip(error.problem)
    return tuple(disambiguated(previews))


def _warn_of_no_matches(candidates: Candidates, term: str) -> None:
    """Warn that a site has no match, with its nearest names and what to try."""
    site = candidates.pages.site
    nearest = [entry.name for entry in nearest_names(site, term)]
    advice = advice_on(candidates.only, [site], "Try other words.") + _coverage_note(candidates)
    site.context.query.warn(no_matches(term, site.root, nearest, advice))


def _coverage_note(candidates: Candidates) -> str:
    """Return the sentences that say what a fruitless search did not cover, and how to cover it."""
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


def _weak_match(searched: Sequence[Candidates]) -> Problem:
    """Return the warning that matches are weak, with the words that no site has, and advice."""
    unknown = [
        {word.spellings[0] for word in each.units.question.words if not word.is_known}
        for each in searched
    ]
    lacking = sorted(set.intersection(*unknown))
    message = "These matches are weak, and may not hold the answer."
    message += f" Not found in what was searched: {some_of(lacking)}." if lacking else ""
    message += " Ask for one step in a few words that the documentation would use, or guess a name."
    if not any(each.units.semantic_scorer for each in searched):
        message += " To search by meaning too: docpeek set-feature-flag semantic on"
    return Problem("weak-match", message)
