"""Finding the entries that a term names, however it was typed."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.closeness import PLAUSIBLE, QUALIFIED, closeness, entry_closeness
from docpeek.analysis.identifiers import (
    is_private,
    key_of,
    looks_like_code,
    respelt,
    segments,
    squash,
    undecorated,
)
from docpeek.model import urls
from docpeek.model.entries import RoleFilter, SiteEntry
from docpeek.model.errors import DocpeekError
from docpeek.model.query import checkpoint
from docpeek.model.roles import ROUGH, Language
from docpeek.search.resolving import resolve, spelt_as
from docpeek.sites.lookup import members_of
from docpeek.sites.site import Site

_RESOLVED = 0.92  # it is the object that was meant, under another name
_ALIASED = 0.98  # and the site itself says so
_GUESSED = 0.7  # under what is shown without a warning
_TYPO = 0.8
_TYPES_MAX = 3


class Match(NamedTuple):
    closeness: float
    entry: SiteEntry
    is_typo: bool = False


def match_names(site: Site, term: str, only: RoleFilter) -> list[Match]:
    """The entries that the term names as it is spelt, best first."""
    spelt = respelt(term, site.names.language)
    words = undecorated(spelt).split()  # a few may be a name's parts: "path glob"
    keys = dict.fromkeys(map(key_of, [spelt, *(words[-1:] if len(words) < 4 else ())]))
    matches = _matches(site, term, [entry for key in keys for entry in site.names.with_key(key)])
    if site.has_unlisted_members and all(match.closeness < 1 for match in matches):
        matches += _matches(site, term, members_for(site, term))
    bare = undecorated(term)
    if sure := spelt_as(site, written := term.strip("`'\" ")):
        matches += [Match(_ALIASED, entry) for entry in sure]
    elif guesses := spelt_as(site, written, may_guess=True):
        matches += [Match(_GUESSED, entry) for entry in guesses]
    elif site.names.language.expansions(bare) and not site.names.objects_named(bare):
        matches += [Match(_ALIASED, entry) for entry in resolve(site, bare)]
    elif looks_like_code(term) and all(match.closeness < QUALIFIED for match in matches):
        matches += [Match(_RESOLVED, entry) for entry in resolve(site, term)]
    return _best_first(matches, only)


def narrowed_to(site: Site, terms: Sequence[str], only: RoleFilter) -> Site:
    """The site without the cost of its whole catalogue, if each term surely is a name in it."""
    near = all(map(looks_like_code, terms)) and site.narrowed(list(map(undecorated, terms)))
    if not near:
        return site
    found = (match_names(near, term, only) for term in terms)
    return near if all(each and each[0].closeness >= _RESOLVED for each in found) else site


def as_on_pages(
    named: Sequence[Match], pages: Mapping[str, AnalysedPage], term: str, language: Language
) -> list[Match]:
    """With each rough entry replaced by the units that it stands for, if its page was read."""
    rough = [match for match in reversed(named) if match.entry.role == ROUGH]
    by_key = {(urls.page_key(match.entry.path), key_of(match.entry.name)): match for match in rough}
    matches = [match for match in named if match.entry.role != ROUGH]
    for key, page in pages.items():
        for entry in page.entries:
            if match := by_key.get((key, key_of(entry.name))):
                # A misspelt name, or one out of a pasted error, is not close to the term itself.
                is_direct = entry_closeness(term, match.entry, language) > 0
                nearness = entry_closeness(term, entry, language) if is_direct else match.closeness
                matches.append(Match(nearness, entry, match.is_typo))
    return _best_first(matches, RoleFilter(), least=0.01)


def _matches(site: Site, term: str, entries: list[SiteEntry]) -> list[Match]:
    matches = []
    for entry in entries:
        checkpoint()
        matches.append(Match(entry_closeness(term, entry, site.names.language), entry))
    return matches


def members_for(site: Site, term: str) -> list[SiteEntry]:
    """The members of the types that the term's qualifier may mean."""
    language = site.names.language
    words = undecorated(respelt(term, language)).split()
    *qualifiers, _ = [part for word in words for part in segments(word)] or [""]
    qualifier = language.separator.join(qualifiers)
    types = [
        Match(closeness(qualifier, entry.name, language), entry)
        for entry in site.names.with_key(key_of(respelt(qualifier, language)))
    ]
    names = dict.fromkeys(t.entry.name for t in _best_first(types, RoleFilter(), QUALIFIED))
    members: list[SiteEntry] = []
    for name in list(names)[:_TYPES_MAX]:
        try:
            members += members_of(site, name)
        except DocpeekError as error:
            site.context.query.skip(error.problem)
    return members


def match_typos(
    site: Site, term: str, only: RoleFilter, *, edits: int | None = None
) -> list[Match]:
    """The entries that the term would name after a small correction of its last part."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    language = site.names.language
    bare = undecorated(respelt(term, language))
    typed = segments(bare)[-1]
    key = squash(typed)
    least = 4 if typed == bare else 3  # a qualifier leaves less room for chance
    edits = edits or (0 if len(key) < least else 1 if len(key) < 8 else 2)
    members: dict[str, list[SiteEntry]] = {}
    for member in members_for(site, term) if site.has_unlisted_members else ():
        members.setdefault(key_of(respelt(member.name, language)), []).append(member)
    matches = []
    for near, distance, _ in process.extract(
        key, [*site.names.keys, *members], scorer=OSA.distance, score_cutoff=edits, limit=20
    ):
        for entry in site.names.with_key(near) + members.get(near, []) if distance else ():
            checkpoint()
            name = respelt(entry.name, language)
            actual = name if key_of(name) == near else entry.title
            corrected = bare.removesuffix(typed) + segments(undecorated(actual))[-1]
            score = entry_closeness(corrected, entry, language) * (_TYPO + 0.06 - 0.06 * distance)
            matches.append(Match(score, entry, is_typo=True))
    return _best_first(matches, only, least=0.01)


def nearest_names(site: Site, term: str, most: int = 5) -> list[SiteEntry]:
    """Entries to offer in place of a name that the site lacks."""
    edits = max(2, len(key_of(term)) // 3)
    matches = match_names(site, term, RoleFilter()) + match_typos(
        site, term, RoleFilter(), edits=edits
    )
    unique = {
        match.entry.name: match.entry
        for match in reversed(_best_first(matches, RoleFilter(), 0.01))
    }
    return list(unique.values())[::-1][:most]


def _best_first(matches: list[Match], only: RoleFilter, least: float = PLAUSIBLE) -> list[Match]:
    def order(match: Match) -> tuple[object, ...]:
        entry = match.entry
        return (
            -round(match.closeness, 4),
            is_private(entry.name),
            entry.is_minor or entry.is_internal,
            len(segments(entry.name)),
            not entry.owns_name,
        )

    kept = {
        m.entry: m
        for m in matches
        if m.closeness >= least and only.admits(m.entry.role, m.entry.domain)
    }
    return sorted(kept.values(), key=order)
