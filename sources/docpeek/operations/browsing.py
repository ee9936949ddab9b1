"""Runs a search from start to end: retrieves, scores and merges hits, and makes their previews."""

import dataclasses
from collections.abc import Sequence

from docpeek.model import urls
from docpeek.model.entries import RoleFilter
from docpeek.model.errors import Problem, ProblemFlag, SiteUnavailable, UnusableIndex, has_flag
from docpeek.model.text import some_of
from docpeek.operations.advice import advice_on, no_matches
from docpeek.operations.documents import Size, disambiguated, preview
from docpeek.operations.gathering import Gathered, gather
from docpeek.operations.literals import with_hits_in_code
from docpeek.operations.targets import score_factor, site_info
from docpeek.rendering.documents import ContentDocument, ContentQueryResult
from docpeek.search.candidates import Candidates
from docpeek.search.matching import nearest_names
from docpeek.search.ordering import merge_sites, top_results, without_duplicates
from docpeek.search.scoring import Hit, score, unknown_words
from docpeek.sites.context import Context
from docpeek.sites.locations import PROJECT
from docpeek.sites.site import LocatedSection

# Where an answer is less likely than this to be among the first five, the user is warned.
_CONFIDENCE_MIN = 0.62


def browse(
    context: Context,
    locations: Sequence[str],
    term: str,
    only: RoleFilter,
    results_max: int,
    size: Size,
    *,
    is_project: bool,
) -> ContentQueryResult:
    """Search the locations for a term, and return previews of the best units.

    `is_project` means that they are a project's dependencies.
    """
    damaged = set[str | None]()
    while True:
        try:
            gathered = gather(locations, context, term, only, is_project=is_project)
            searched = [candidates for _, candidates in gathered.searched]
            hits = _hits(gathered, term)
            with_site = is_project or max(len(locations), len(searched)) > 1
            previews = _previews(hits, term, results_max, size, context, with_site=with_site)
            break
        except UnusableIndex as error:  # an automatic one has been deleted, and is made again
            if error.location in damaged:
                raise
            damaged.add(error.location)
    if searched and all(each.pages.failures and not each.pages.by_key for each in searched):
        raise searched[0].pages.failures[0]
    context.query.skip(*(error.problem for each in searched for error in each.pages.failures))
    for gap in filter(None, (candidates.units.gap for candidates in searched)):
        context.query.warn(gap)
    # "No matches" must not be said where a refusal or a failure may hide some.
    if not (
        previews or any(has_flag(w.code, ProblemFlag.MAYBE_ABSENT) for w in context.query.warnings)
    ):
        for candidates in (each for each in searched if each.is_complete):
            _warn_of_no_matches(candidates, term)
    if previews and hits[0].confidence < _CONFIDENCE_MIN:
        context.query.warn(_weak_match(searched))
    sites = [site_info(resolved, each.coverage) for resolved, each in gathered.searched]
    sites += [site_info(resolved, "partial") for resolved in gathered.postponed]
    shown = PROJECT if is_project else sites[0].location
    return ContentQueryResult(shown, term, previews, tuple(sites), context.query.warnings)


def _hits(gathered: Gathered, term: str) -> list[Hit]:
    """Return the hits of all the sites as one list, best first."""
    scored = score([candidates for _, candidates in gathered.searched])
    return merge_sites(
        [
            hit._replace(score=hit.score * score_factor(resolved))
            for hit in with_hits_in_code(hits, candidates, term)
        ]
        for (resolved, candidates), hits in zip(gathered.searched, scored, strict=True)
    )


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
    if candidates.coverage == "full" or not urls.is_remote(site.root):
        return left_out
    total = f"of {len(site.names.pages):,}" if site.names.complete else "of the"
    known_by = "the site's own index" if candidates.coverage == "catalogue" else "titles and links"
    return (
        f"{left_out} This search read {read} {total} pages, and the rest only through {known_by}. "
        "Run docpeek index to search all of their text."
    )


def _weak_match(searched: Sequence[Candidates]) -> Problem:
    """Return the warning that matches are weak, with the words that no site has, and advice."""
    lacking = sorted(unknown_words(searched))
    message = "These matches are weak, and may not hold the answer."
    message += f" Not found in what was searched: {some_of(lacking)}." if lacking else ""
    message += " Ask for one step in a few words that the documentation would use, or guess a name."
    return Problem("weak-match", message)
