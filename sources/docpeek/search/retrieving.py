"""The first step: one site's candidates for a term, by their names and by their words."""

import itertools
import re

from docpeek.analysis.closeness import QUALIFIED
from docpeek.analysis.identifiers import fold, looks_like_code
from docpeek.model.entries import RoleFilter
from docpeek.model.errors import ContentNotFound
from docpeek.model.problems import Problem
from docpeek.model.roles import ROUGH
from docpeek.search.candidates import Candidates, PageTest, Retriever
from docpeek.search.indexed import IndexRetriever
from docpeek.search.languages import unasked_translations
from docpeek.search.live import LiveRetriever
from docpeek.search.matching import Match, as_on_pages, match_names, match_typos
from docpeek.search.question import pages_with_any_form
from docpeek.sites.indexed import IndexedSite
from docpeek.sites.live import LiveSite
from docpeek.sites.site import Site

_NAMED_PAGES_MAX = 5


def retrieve(site: Site, term: str, only: RoleFilter) -> Candidates:
    candidates = _candidates(site, term, only)
    while (missing := _missing(candidates)) and site.revalidate(*missing):
        candidates = _candidates(site, term, only)
    pages, named = candidates.pages, candidates.named
    is_near = named and (named[0].is_typo or named[0].closeness < 0.72) and named[0].entry.domain
    is_route = site.names.language.spellings and re.fullmatch(r"([A-Z]+ +)?/\S+", term)
    if is_near or (is_route and not named):
        message = f"{site.root} does not list {term!r}; the nearest names are shown."
        site.context.query.warn(Problem("no-exact-match", message, site.root))
    if pages.failures and not (pages.by_key or candidates.units.features):
        raise pages.failures[0]
    return candidates


def _candidates(site: Site, term: str, only: RoleFilter) -> Candidates:
    retriever = retriever_for(site)
    matches = match_names(site, term, only)
    best, is_code = matches[0].closeness if matches else 0.0, looks_like_code(term)
    if is_code and best < QUALIFIED:
        matches = sorted(matches + match_typos(site, term, only), key=lambda m: -m.closeness)
    is_settled = bool(matches) and not matches[0].entry.is_heading and (is_code or best > 0.95)
    if not (matches or is_code or " " in term or _is_a_word(term, retriever)):
        matches = match_typos(site, term, only)
    matches = matches or _named_by_error(site, term, only)
    is_foreign = unasked_translations(retriever, term)
    named = _leading(matches, term, is_foreign)
    retriever.pages.read([match.entry.path for match in named])
    if any(match.entry.role == ROUGH for match in named):
        named = as_on_pages(named, retriever.pages.by_key, term, site.names.language)
    units = retriever.units(term, only, is_foreign, is_settled=is_settled)
    return Candidates(only, named, units, retriever.pages, is_foreign)


def _is_a_word(term: str, retriever: Retriever) -> bool:
    return pages_with_any_form(fold(term), retriever.vocabulary, retriever.lexicon_for(term)) > 0


def _named_by_error(site: Site, term: str, only: RoleFilter) -> list[Match]:
    """The one entry for an error's code, or else its class. The message finds the other results."""
    if ": " not in term:
        return []
    from docpeek.analysis.pasted_errors import names_in

    found = (match for name in names_in(term) for match in match_names(site, name, only)[:1])
    return list(itertools.islice((match for match in found if match.closeness > 0.8), 1))


def _missing(candidates: Candidates) -> list[str | None]:
    """The URLs at which the catalogue promised what was not there."""
    pages = candidates.pages
    missing = [error.location for error in pages.failures if isinstance(error, ContentNotFound)]
    for entry in (match.entry for match in candidates.named):
        if (page := pages.page(entry.path)) and page.layout.line_of(entry.anchor) is None:
            missing.append(pages.site.url(entry.path))
    return missing


def retriever_for(site: Site) -> Retriever:
    if isinstance(site, IndexedSite):
        return IndexRetriever(site)
    assert isinstance(site, LiveSite)
    return LiveRetriever(site)


def _leading(matches: list[Match], term: str, is_foreign: PageTest) -> list[Match]:
    """The matches that go before everything else: those about as close as the best."""
    close = [m for m in matches if m.closeness >= max(0.5, matches[0].closeness - 0.1)]
    if " " in term:  # a phrase may be a title by chance, as "Examples" is everywhere
        close = [m for m in close if not m.entry.is_heading or m.closeness > 0.8]
    paths = sorted(dict.fromkeys(m.entry.path for m in close), key=is_foreign)[:_NAMED_PAGES_MAX]
    return [match for match in close if match.entry.path in paths]
