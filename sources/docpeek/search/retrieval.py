"""The first step of a search: gathers one site's candidates, by their names and by their words."""

from collections import defaultdict

from docpeek.analysis.identifiers import QUALIFIED, fold, looks_like_code
from docpeek.analysis.words import WORD
from docpeek.model import urls
from docpeek.model.entries import RoleFilter, SiteEntry
from docpeek.model.errors import ContentNotFound, Problem
from docpeek.model.memo import lazy_pattern
from docpeek.search.candidates import Candidates, PageTest
from docpeek.search.matching import Match, match_names, match_typos
from docpeek.search.question import pages_with_any_form
from docpeek.search.retrievers import Corpus, Retriever, retriever_for
from docpeek.sites.live import LiveSite
from docpeek.sites.site import Site

_NAMED_PAGES_MAX = 5
_GUESS_MAX = 0.72  # a name that is less similar than this is shown with a warning
_ROUTE = lazy_pattern(r"([A-Z]+ +)?/\S+")  # of an HTTP API: `GET /pets/1`
# For telling the term's language: how many of its words are tried, and on how many pages each.
_SAMPLED_WORDS = 12
_SAMPLED_PAGES = 200


def retrieve(
    site: Site, term: str, only: RoleFilter, corpus: Corpus, *, is_name: bool
) -> Candidates:
    """Return the site's candidates for a term, and warn if its name is only matched roughly.

    If the catalogue points at something that is gone, it is checked for changes and the search is
    repeated. If pages failed and none could be read, the first failure is raised. `is_name` means
    that this site or another is known to have the term as a name.
    """
    candidates = _candidates(site, term, only, corpus, is_name)
    while (missing := _missing_urls(candidates)) and site.revalidate(*missing):
        candidates = _candidates(site, term, only, corpus, is_name)
    pages, best = candidates.pages, next(iter(candidates.named), None)
    is_guess = best and best.entry.domain and (best.is_typo or best.similarity < _GUESS_MAX)
    is_unknown_route = not best and site.names.language.spellings and _ROUTE.fullmatch(term)
    if is_guess or is_unknown_route:
        message = f"{site.root} does not list {term!r}; the nearest names are shown."
        site.context.query.warn(Problem("no-exact-match", message, site.root))
    if pages.failures and not (pages.by_key or candidates.units.features):
        raise pages.failures[0]
    return candidates


def is_known_name(site: Site, term: str, only: RoleFilter) -> bool:
    """Return whether the term surely names an object, so that only its page need be read."""
    return _is_known(_matches(site, term, only), term)


def _matches(site: Site, term: str, only: RoleFilter) -> list[Match]:
    """Return the entries that the term names, or for code also those that it misspells."""
    matches = match_names(site, term, only)
    if looks_like_code(term) and all(match.similarity < QUALIFIED for match in matches):
        return sorted(matches + match_typos(site, term, only), key=lambda m: -m.similarity)
    return matches


def _is_known(matches: list[Match], term: str) -> bool:
    is_object = bool(matches) and not matches[0].entry.is_heading
    return is_object and (looks_like_code(term) or matches[0].similarity > 0.95)


def _candidates(
    site: Site, term: str, only: RoleFilter, corpus: Corpus, is_name: bool
) -> Candidates:
    """Match the term as a name, read the pages of the best matches, and then search by words."""
    retriever, matches = retriever_for(site, corpus), _matches(site, term, only)
    # A local site comes without its index only for a name.
    has_no_words = isinstance(site, LiveSite) and not urls.is_remote(site.root)
    is_name = is_name or has_no_words or _is_known(matches, term)
    is_lone_word = not (matches or is_name or looks_like_code(term) or " " in term)
    if is_lone_word and not _is_in_vocabulary(term, retriever):
        matches = match_typos(site, term, only)
    matches = matches or _match_error(site, term, only)
    is_foreign = _foreign_page_test(retriever, "" if has_no_words else term)
    named = _top_matches(matches, term, is_foreign)
    by_path: defaultdict[str, list[SiteEntry]] = defaultdict(list)
    for match in named:
        by_path[match.entry.path].append(match.entry)
    retriever.pages.read(list(map(site.place_of, by_path.values())))
    units = retriever.units(term, only, is_foreign, is_name=is_name)
    return Candidates(only, named, units, retriever.pages, is_foreign)


def _is_in_vocabulary(term: str, retriever: Retriever) -> bool:
    return pages_with_any_form(fold(term), retriever.vocabulary, retriever.lexicon_for(term)) > 0


def _match_error(site: Site, term: str, only: RoleFilter) -> list[Match]:
    """Return the one entry for a pasted error's code, or else for its class, if there is one.

    The error's message finds the other results.
    """
    if ": " not in term:
        return []
    from docpeek.analysis.pasted_errors import error_names

    for name in error_names(term):
        if (matches := match_names(site, name, only)) and matches[0].similarity > 0.8:
            return matches[:1]
    return []


def _foreign_page_test(retriever: Retriever, term: str) -> PageTest:
    """Return a test for whether a page is a translation into a language that the term is not in.

    A term is taken to be in a language if only translated pages have one of its words.
    """
    languages = retriever.pages.site.names.translations
    wanted: set[str | None] = {None}  # None stands for the original's language
    words = [word for word in WORD.findall(term) if not looks_like_code(word)] if languages else []
    for word in words[:_SAMPLED_WORDS]:
        paths = retriever.pages_with(word, _SAMPLED_PAGES)
        with_word = {languages.get(urls.page_key(path)) for path in paths}
        if None not in with_word:
            wanted |= with_word
    return lambda path: languages.get(urls.page_key(path)) not in wanted


def _top_matches(matches: list[Match], term: str, is_foreign: PageTest) -> list[Match]:
    """Return the matches that are about as good as the best, on no more than a few pages."""
    close = [m for m in matches if m.similarity >= max(0.5, matches[0].similarity - 0.1)]
    if " " in term:  # a phrase may be a title by chance, as "Examples" is everywhere
        close = [m for m in close if not m.entry.is_heading or m.similarity > 0.8]
    paths = sorted(dict.fromkeys(m.entry.path for m in close), key=is_foreign)[:_NAMED_PAGES_MAX]
    return [match for match in close if match.entry.path in paths]


def _missing_urls(candidates: Candidates) -> list[str | None]:
    """Return the URLs at which the catalogue promised a page or an anchor that was not there."""
    pages = candidates.pages
    missing = [error.location for error in pages.failures if isinstance(error, ContentNotFound)]
    for entry in (match.entry for match in candidates.named):
        if (page := pages.page(entry.path)) and page.layout.line_of(entry.anchor) is None:
            missing.append(pages.site.url(entry.path))
    return missing
