"""Name matching: finds the entries and the units that a term names, however it was typed."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.identifiers import (
    PLAUSIBLE,
    QUALIFIED,
    entry_similarity,
    fold_identifier,
    is_command,
    is_private,
    looks_like_code,
    lookup_key,
    name_similarity,
    normalize_separators,
    segments,
    strip_decoration,
)
from docpeek.analysis.words import stems_of
from docpeek.model.entries import RoleFilter, SiteEntry
from docpeek.model.errors import DocpeekError
from docpeek.model.query import checkpoint
from docpeek.model.roles import Language
from docpeek.search.resolving import resolve, spelt_as
from docpeek.sites.site import Site, members_of

# The similarity of a match that is not found by comparing names:
_RESOLVED = 0.92  # the object that was meant, under another name
_ALIASED = 0.98  # the same, where the site itself lists that name
_TITLED = 0.8  # at least, where a heading is the name and nothing else
_GUESSED = 0.7  # low enough to be shown with a warning
_TYPO = 0.8  # a factor, for one edit
_ANY_MATCH = 0.01  # a threshold that only keeps out what does not match at all
_OWNERS_MAX = 3  # types whose pages are read for their members
_CONTEXT_PENALTY = 0.005  # where the headings above a unit supply a part of its name
_UNFILTERED = RoleFilter()


class Match(NamedTuple):
    """An entry that a term names, and how surely it does, from 0 to 1."""

    similarity: float
    entry: SiteEntry
    is_typo: bool = False


def match_names(site: Site, term: str, only: RoleFilter) -> list[Match]:
    """Return the entries that the term names as it is spelt, best first.

    The site's aliases are followed, and so are bases and imports if no name is close enough.
    """
    dotted = normalize_separators(term, site.names.language)
    words = strip_decoration(dotted).split()  # a few may be a name's parts: "path glob"
    keys = dict.fromkeys(map(lookup_key, [dotted, *(words[-1:] if len(words) < 4 else ())]))
    matches = _matches(site, term, [entry for key in keys for entry in site.names.with_key(key)])
    if site.has_unlisted_members and all(match.similarity < 1 for match in matches):
        matches += _matches(site, term, members_for(site, term))
    bare = strip_decoration(term)
    if sure := spelt_as(site, written := term.strip("`'\" ")):
        matches += [Match(_ALIASED, entry) for entry in sure]
    elif guesses := spelt_as(site, written, may_guess=True):
        matches += [Match(_GUESSED, entry) for entry in guesses]
    elif site.names.language.expansions(bare) and not site.names.objects_named(bare):
        matches += [Match(_ALIASED, entry) for entry in resolve(site, bare)]
    elif looks_like_code(term) and all(match.similarity < QUALIFIED for match in matches):
        matches += [Match(_RESOLVED, entry) for entry in resolve(site, term)]
    return _best_first(matches, only, PLAUSIBLE)


def narrowed_to(site: Site, terms: Sequence[str], only: RoleFilter) -> Site:
    """Return a view of the site that loads only the requested names.

    If any term is not a confident match, return the full site.
    """
    are_names = all(looks_like_code(term) or is_command(term) for term in terms)
    view = are_names and site.narrowed(list(map(strip_decoration, terms)))
    if not view:
        return site
    matches = (match_names(view, term, only) for term in terms)
    return view if all(each and _is_sure(each[0]) for each in matches) else site


def _is_sure(match: Match) -> bool:
    return match.similarity >= (_TITLED if match.entry.is_heading else _RESOLVED)


def members_for(site: Site, term: str) -> list[SiteEntry]:
    """Return the members of the types that the term's qualifier may mean, from their pages."""
    language = site.names.language
    words = strip_decoration(normalize_separators(term, language)).split()
    *qualifiers, _ = [part for word in words for part in segments(word)] or [""]
    qualifier = language.separator.join(qualifiers)
    owners = [
        Match(name_similarity(qualifier, entry.name, language), entry)
        for entry in site.names.with_key(_key(qualifier, language))
    ]
    names = dict.fromkeys(owner.entry.name for owner in _best_first(owners, least=QUALIFIED))
    members: list[SiteEntry] = []
    for name in list(names)[:_OWNERS_MAX]:
        try:
            members += members_of(site, name)
        except DocpeekError as error:
            site.context.query.skip(error.problem)
    return members


def match_typos(
    site: Site, term: str, only: RoleFilter, *, edits: int | None = None
) -> list[Match]:
    """Return the entries that the term would name after a few edits of its last part, best first.

    Without `edits`, their number depends on the length of that part.
    """
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    language = site.names.language
    bare = strip_decoration(normalize_separators(term, language))
    typed = segments(bare)[-1]
    key = fold_identifier(typed)
    shortest = 4 if typed == bare else 3  # a qualifier leaves less room for chance
    edits = edits or (0 if len(key) < shortest else 1 if len(key) < 8 else 2)
    members: defaultdict[str, list[SiteEntry]] = defaultdict(list)
    for member in members_for(site, term) if site.has_unlisted_members else ():
        members[_key(member.name, language)].append(member)
    matches = []
    for near, distance, _ in process.extract(
        key, [*site.names.keys, *members], scorer=OSA.distance, score_cutoff=edits, limit=20
    ):
        for entry in site.names.with_key(near) + members[near] if distance else ():
            checkpoint()
            name = normalize_separators(entry.name, language)
            actual = name if lookup_key(name) == near else entry.title
            corrected = bare.removesuffix(typed) + segments(strip_decoration(actual))[-1]
            score = entry_similarity(corrected, entry, language) * (_TYPO + 0.06 - 0.06 * distance)
            matches.append(Match(score, entry, is_typo=True))
    return _best_first(matches, only)


def nearest_names(site: Site, term: str, most: int = 5) -> list[SiteEntry]:
    """Return the entries to suggest in place of a name that the site lacks, one for each name."""
    matches = match_names(site, term, _UNFILTERED)
    matches += match_typos(site, term, _UNFILTERED, edits=max(2, len(lookup_key(term)) // 3))
    unique = {match.entry.name: match.entry for match in reversed(_best_first(matches))}
    return list(unique.values())[::-1][:most]


def unit_matcher(term: str, language: Language) -> Callable[[UnitFeatures], float]:
    """Return a function that gives the term's `name_similarity` to a unit's name or its aliases.

    This finds the names that only a page gives, and no catalogue. In `git rebase --onto`, the last
    word is the name, and the others must be in the headings above it.
    """
    *command, last = term.split() or [""]
    has_command = is_command(term)
    needles = [f" {stem} " for stem in stems_of(" ".join(command))]
    key, last_key = _key(term, language), _key(last, language)

    def similarity(unit: UnitFeatures) -> float:
        if not unit.aliases and unit.key not in (key, last_key):
            return 0.0
        best = 0.0
        aliases = [(name, _key(name, language)) for name in unit.aliases.split()]
        for name, own_key in [(unit.name, unit.key), *aliases]:
            if own_key == key:
                best = max(best, name_similarity(term, name, language))
            elif has_command and own_key == last_key and all(n in unit.context for n in needles):
                best = max(best, name_similarity(last, name, language) - _CONTEXT_PENALTY)
        return best

    return similarity


def _key(name: str, language: Language) -> str:
    return lookup_key(normalize_separators(name, language))


def _matches(site: Site, term: str, entries: list[SiteEntry]) -> list[Match]:
    matches = []
    for entry in entries:
        checkpoint()
        matches.append(Match(entry_similarity(term, entry, site.names.language), entry))
    return matches


def _best_first(
    matches: list[Match], only: RoleFilter = _UNFILTERED, least: float = _ANY_MATCH
) -> list[Match]:
    """Return the matches that pass the filter and the threshold, best first, one for each entry.

    Among equals, public names go first, and then those with fewer parts.
    """

    def order(match: Match) -> tuple[object, ...]:
        entry = match.entry
        return (
            -round(match.similarity, 4),
            is_private(entry.name),
            entry.is_minor or entry.is_internal,
            len(segments(entry.name)),
            not entry.owns_name,
        )

    admitted = (match for match in matches if only.admits(match.entry.role, match.entry.domain))
    return sorted({m.entry: m for m in admitted if m.similarity >= least}.values(), key=order)
