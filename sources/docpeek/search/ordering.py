"""One list for all sites: the order in which it is shown, and where it stops."""

import itertools
from collections.abc import Iterable, Iterator

from docpeek.analysis.identifiers import looks_like_code
from docpeek.search.scoring import Hit
from docpeek.sites.lookup import Found

_FEW, _FEW_BESIDE_A_NAME = 5, 3
_USUAL_MOST = 10
_SHARE_OF_THE_BEST = 0.6  # below it, about one labelled question in a hundred has its answer
_NEAR_NAME = 0.1


def merge_sites(sites: Iterable[Iterable[Hit]]) -> list[Hit]:
    """A score means the same on every site. Between equal ones, the site named first wins."""
    return sorted((hit for hits in sites for hit in hits), key=lambda hit: -hit.score)


def reorder(hits: Iterable[Hit]) -> list[Hit]:
    """What the term names goes before what it describes."""
    return sorted(hits, key=lambda hit: not hit.is_named)


def worth_reading(
    results: Iterable[tuple[Hit, Found]], term: str, most: int
) -> Iterator[tuple[Hit, Found]]:
    """The first few, and after them only those that come near the best."""
    share = _SHARE_OF_THE_BEST * min(1, _USUAL_MOST / most)  # whoever asks for more wants more
    best, few = None, _FEW
    for number, (hit, found) in enumerate(itertools.islice(results, most)):
        if not best:
            best = hit
            few = _FEW_BESIDE_A_NAME if hit.is_named and _is_name(term, found) else _FEW
        least = best.score - _NEAR_NAME if best.is_named else best.score * share
        if number >= few and (hit.is_named != best.is_named or hit.score < least):
            return
        yield hit, found


def _is_name(term: str, found: Found) -> bool:
    """A plain word that happens to be a short name may be meant as a topic."""
    is_capitalised = term.isidentifier() and not term.islower()
    is_spelt_so = term == found.entry.name or is_capitalised
    return looks_like_code(term) or (found.entry.is_object and is_spelt_so)
