"""Finding the entries that a term names, however it was typed."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from docpeek.errors import DocpeekError
from docpeek.search.identifiers import fold, key_of, segments, squash, undecorated
from docpeek.sites.names import Listing, precedence
from docpeek.sites.site import Site

# Closeness runs from 1, the very name, down to about a half, a guess.
QUALIFIED = 0.78  # from here up, every part of the term is in the name
PLAUSIBLE = 0.6
_TYPO = 0.8
_TYPES_MAX = 3


class Filter(NamedTuple):
    role: str | None = None
    domain: str | None = None

    def admits(self, role: str, domain: str) -> bool:
        return self.role in (None, role, f"{domain}:{role}") and self.domain in (None, domain)


class Match(NamedTuple):
    closeness: float
    entry: Listing
    is_typo: bool = False


def closeness(term: str, name: str) -> float:
    """How surely the term means this name; 0 if it does not."""
    if term == name:
        return 1.0
    term, name = undecorated(term), undecorated(name)
    if squash(term) == squash(name):
        return 0.99 - _spelling_cost(term, name)
    parts = segments(name)
    is_phrase = " " in term
    if is_phrase and squash(term) == squash(parts[-1]):
        return 0.8
    asked = [part for word in term.split() for part in segments(word)]
    if not asked or squash(asked[-1]) != squash(parts[-1]):
        return 0.0
    cost = _spelling_cost(asked[-1], parts[-1])
    wanted, qualifiers = asked[:-1], parts[:-1]
    nearest = qualifiers[len(qualifiers) - len(wanted) :]
    if list(map(squash, wanted)) == list(map(squash, nearest)):
        return 0.92 - cost - sum(map(_spelling_cost, wanted, nearest)) / 2
    if _in_order(wanted, qualifiers, lambda a, b: squash(a) == squash(b)):
        return 0.86 - cost
    if is_phrase:
        return 0.0
    # An import alias (pd, df) or a variable (app) stands before the name.
    shortened = sum(any(_abbreviates(a, b) for b in qualifiers) for a in wanted) / len(wanted)
    is_nearest = bool(qualifiers) and _abbreviates(wanted[-1], qualifiers[-1])
    return 0.68 + 0.06 * shortened + 0.03 * is_nearest - cost


def _spelling_cost(asked: str, actual: str) -> float:
    return 0.0 if asked == actual else 0.025 if fold(asked) == fold(actual) else 0.05


def _in_order(
    wanted: Iterable[str], found: Iterable[str], same: Callable[[str, str], bool]
) -> bool:
    remaining = iter(found)
    return all(any(same(one, other) for other in remaining) for one in wanted)


def _abbreviates(short: str, full: str) -> bool:
    short, full = squash(short), squash(full)
    return short in full or (short[:1] == full[:1] and _in_order(short, full, str.__eq__))


def entry_closeness(term: str, entry: Listing) -> float:
    by_name = closeness(term, entry.name)
    if entry.role.endswith("Param"):  # it points at its function, which has an entry of its own
        return by_name * 0.7
    if not entry.is_heading:
        return by_name - 0.002 * precedence(entry) if by_name else 0.0
    # A label or a title yields to an object that is called the same, even to one in a module.
    best = max(by_name, closeness(term, entry.title) if entry.title else 0.0)
    return best - 0.15 if best > 0.9 else 0.0


def match_names(site: Site, term: str, wanted: Filter) -> list[Match]:
    """The entries that the term names as it is spelt, best first."""
    words = undecorated(term).split()  # a few may be a name's parts: "path glob"
    keys = dict.fromkeys(map(key_of, [term, *(words[-1:] if len(words) < 4 else ())]))
    entries = [entry for key in keys for entry in site.names.with_key(key)]
    matches = [Match(entry_closeness(term, entry), entry) for entry in entries]
    if site.names.members and not site.index and all(match.closeness < 1 for match in matches):
        matches += [Match(entry_closeness(term, m), m) for m in members_for(site, term)]
    return _best_first(matches, wanted)


def members_for(site: Site, term: str) -> list[Listing]:
    """The members of the types that the term's qualifier may mean."""
    *qualifiers, _ = [part for word in undecorated(term).split() for part in segments(word)] or [""]
    qualifier = "::".join(qualifiers)
    types = [Match(closeness(qualifier, e.name), e) for e in site.names.with_key(key_of(qualifier))]
    types = [t for t in _best_first(types, Filter()) if t.closeness >= QUALIFIED]
    members: list[Listing] = []
    for name in list(dict.fromkeys(t.entry.name for t in types))[:_TYPES_MAX]:
        try:
            members += site.members(name)
        except DocpeekError as error:
            site.session.warn(error.problem)
    return members


def match_typos(site: Site, term: str, wanted: Filter, *, edits: int | None = None) -> list[Match]:
    """The entries that the term would name after a small correction of its last part."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    typed = segments(undecorated(term))[-1]
    key = squash(typed)
    least = 4 if typed == undecorated(term) else 3  # a qualifier leaves less room for chance
    edits = edits or (0 if len(key) < least else 1 if len(key) < 8 else 2)
    members = members_for(site, term) if site.names.members and not site.index else []
    keys = [*site.names.keys, *dict.fromkeys(key_of(member.name) for member in members)]
    matches = []
    for near, distance, _ in process.extract(
        key, keys, scorer=OSA.distance, score_cutoff=edits, limit=20
    ):
        for entry in site.names.with_key(near) + [m for m in members if key_of(m.name) == near]:
            actual = entry.name if key_of(entry.name) == near else entry.title
            corrected = undecorated(term).removesuffix(typed) + segments(undecorated(actual))[-1]
            score = entry_closeness(corrected, entry) * (_TYPO + 0.06 - 0.06 * distance)
            if distance:
                matches.append(Match(score, entry, is_typo=True))
    return _best_first(matches, wanted, least=0.01)


def nearest_names(site: Site, term: str, most: int = 5) -> list[Listing]:
    """Entries to offer in place of a name that the site lacks."""
    edits = max(2, len(key_of(term)) // 3)
    matches = match_names(site, term, Filter()) + match_typos(site, term, Filter(), edits=edits)
    unique = {
        match.entry.name: match.entry for match in reversed(_best_first(matches, Filter(), 0.01))
    }
    return list(unique.values())[::-1][:most]


def _best_first(matches: list[Match], wanted: Filter, least: float = PLAUSIBLE) -> list[Match]:
    def order(match: Match) -> tuple[object, ...]:
        entry = match.entry
        private = "._" in entry.name
        importance = {0: 0, 1: 0}.get(entry.priority, 1)
        return (
            -round(match.closeness, 4),
            private,
            importance,
            len(segments(entry.name)),
            not entry.owner,
        )

    kept = {
        m.entry: m
        for m in matches
        if m.closeness >= least and wanted.admits(m.entry.role, m.entry.domain)
    }
    return sorted(kept.values(), key=order)
