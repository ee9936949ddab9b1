"""The last step of a search: makes one list of all sites' hits, without duplicates, and ends it."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator

from docpeek.analysis.identifiers import (
    looks_like_code,
    normalize_separators,
    segments,
    strip_section_number,
)
from docpeek.model import markdown
from docpeek.model.query import checkpoint
from docpeek.search.scoring import Hit
from docpeek.sites.site import LocatedSection

_OPENING_CHARACTERS = 60
_EXACT_NAME = 1.0  # a named hit with this score is shown even if its text is a copy
# So many results are shown whatever their scores:
_ALWAYS_SHOWN = 5
_ALWAYS_SHOWN_FOR_A_NAME = 3
# Later ones must come near the best:
_SHARE_OF_BEST_MIN = 0.6  # below it, about one labelled question in a hundred has its answer
_NAME_MARGIN = 0.1
_USUAL_RESULTS_MAX = 10


def merge_sites(sites: Iterable[Iterable[Hit]]) -> list[Hit]:
    """Return all sites' hits: those that the term names first, and each kind by score.

    A score means the same on every site. Earlier sites win ties.
    """
    return sorted(itertools.chain(*sites), key=lambda hit: (not hit.is_named, -hit.score))


def without_duplicates(hits: Iterable[Hit]) -> Iterator[tuple[Hit, LocatedSection]]:
    """Load the hits, and yield each that repeats no earlier one of its site.

    Duplicates are one unit under two names, one text on two pages, and a heading over a hit. So is
    an overload that starts with the words of another, unless the term names it.
    """
    by_site: defaultdict[str, set[object]] = defaultdict(set)
    for hit in hits:
        checkpoint()
        if not (located := hit.load()):
            continue
        site, page, unit, entry = located
        seen = by_site[site.root]
        lines = page.lines[unit.body : min(unit.end, unit.body + 12)]
        text = " ".join(strip_section_number(markdown.unlink(line).lstrip("# ")) for line in lines)
        # A package's symbol may come on a page of its own. Manual pages share anchors.
        symbol = located.declared
        where = (unit.anchor, symbol.span) if symbol else page.path
        place, end = where if symbol else (where, unit.start, unit.end), (where, unit.end)
        # Two classes may inherit one method, and whoever names it wants to see both.
        dotted = normalize_separators(strip_section_number(entry.name), site.names.language)
        name = segments(dotted)[-2 if hit.is_named else -1 :]
        is_exact_name = hit.is_named and hit.score >= _EXACT_NAME
        is_copy = len(text) > 80 and (*name, text) in seen and not is_exact_name
        opening = page.path, entry.name, text[:_OPENING_CHARACTERS]
        is_overload = not hit.is_named and bool(unit.signature) and opening in seen
        is_bare_heading = end in seen and not located.text(own=True)
        if not (place in seen or is_copy or is_overload or is_bare_heading):
            yield hit, located
        seen |= {place, end, (*name, text), (name[-1], text), opening}


def top_results(
    results: Iterable[tuple[Hit, LocatedSection]], term: str, most: int
) -> Iterator[tuple[Hit, LocatedSection]]:
    """Yield the first few results, and after them only those that come near the best."""
    # Whoever asks for more results than usual wants weaker ones too.
    share = _SHARE_OF_BEST_MIN * min(1, _USUAL_RESULTS_MAX / most)
    best, always_shown = None, _ALWAYS_SHOWN
    for number, (hit, located) in enumerate(itertools.islice(results, most)):
        if not best:
            best = hit
            if hit.is_named and _is_meant_as_name(term, located):
                always_shown = _ALWAYS_SHOWN_FOR_A_NAME
        least = best.score - _NAME_MARGIN if best.is_named else best.score * share
        if number >= always_shown and (hit.is_named != best.is_named or hit.score < least):
            return
        yield hit, located


def _is_meant_as_name(term: str, located: LocatedSection) -> bool:
    """Return False for a plain word that only happens to be a short name: it may be a topic."""
    is_capitalised = term.isidentifier() and not term.islower()
    is_spelt_so = term == located.entry.name or is_capitalised
    return looks_like_code(term) or (located.entry.is_object and is_spelt_so)
