"""Which of the units on the pages read are worth a look, going by their pages' word tables."""

import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.links import cite
from docpeek.analysis.sorted_lines import numbers_in
from docpeek.model import urls
from docpeek.model.entries import RoleFilter
from docpeek.model.query import checkpoint
from docpeek.search.candidates import PagesRead
from docpeek.search.occurrences import INSIDE_MIN
from docpeek.search.page_names import closeness_to
from docpeek.search.question import HALF, Question, Word, rarities_among, shares_of
from docpeek.search.subjects import unasked

_UNITS_MAX = 100
# Against 1 for holding the whole question in the text:
_IN_HEAD = 1.6  # for holding it in a name, a heading or an opening
_SIZE = 0.03  # for a longer text, by the logarithm of its words
_DEMOTED = -0.25


class Shortlist(NamedTuple):
    features: list[UnitFeatures]  # with what the links of the pages read say of each
    rarities: list[float] | None = None  # of each word among all units, if some are left out


def all_units(read: PagesRead) -> Shortlist:
    units = _Units(read)
    return Shortlist(units.cited(range(len(units.features))))


def shortlist(read: PagesRead, question: Question, only: RoleFilter) -> Shortlist:
    """Those that hold the most of the question, and those that it names."""
    site, units = read.site, _Units(read)
    admitted = set(range(len(units.features)))
    if only.is_set:
        admitted -= {n for n, u in enumerate(units.features) if not only.admits(u.role, u.domain)}
    columns = list(map(units.fits, question.words))
    rarities = rarities_among((len(fits.keys() & admitted) for fits in columns), len(admitted))
    held: defaultdict[int, float] = defaultdict(float)
    for share, fits in zip(shares_of(question, rarities), columns, strict=True):
        for number, fit in fits.items():
            held[number] += share * fit
    beside_the_point = unasked(site, question.term)

    def worth(number: int) -> float:
        unit = units.features[number]
        is_demoted = unit.demoted in beside_the_point
        return held[number] + _SIZE * math.log1p(unit.size) + _DEMOTED * is_demoted

    best = heapq.nlargest(_UNITS_MAX, sorted(held.keys() & admitted), key=worth)
    closeness = map(closeness_to(question.term, site.names.language), units.features)
    named = itertools.compress(itertools.count(), closeness)
    return Shortlist(units.cited(sorted({*best, *named})), rarities)


class _Units:
    """Those of some pages, numbered through."""

    def __init__(self, read: PagesRead) -> None:
        self._pages = {urls.page_key(page.path): page for page in read.by_key.values()}
        self.features: list[UnitFeatures] = []
        self._firsts: dict[str, int] = {}
        for key, page in self._pages.items():
            self._firsts[key] = len(self.features)
            self.features += page.features
        self._names = [unit.key if unit.is_object else "" for unit in self.features]

    def cited(self, numbers: Iterable[int]) -> list[UnitFeatures]:
        """The numbers are in order."""
        inbound: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        citers: defaultdict[str, set[str]] = defaultdict(set)
        for source, page in self._pages.items():
            for path, links in page.links.items():
                if (target := urls.page_key(path)) in self._pages:
                    inbound[target] += links
                    citers[target].add(source)
        result = []
        units = map(self.features.__getitem__, numbers)
        for key, own in itertools.groupby(units, lambda unit: urls.page_key(unit.path)):
            others = len(citers[key] - {key})
            result += cite(list(own), self._pages[key].layout, inbound[key], others)
        return result

    def fits(self, word: Word) -> dict[int, float]:
        """How well each unit that has the word has it. Better fits are entered later."""
        checkpoint()
        own, *alike = word.stems
        fits = dict.fromkeys((n for stem in alike for n in self._with_in_text(stem)), HALF)
        if len(own) >= INSIDE_MIN:
            fits |= {n: HALF * _IN_HEAD for n, name in enumerate(self._names) if own in name}
        for stem in (*alike, *word.abbreviations):
            fits |= dict.fromkeys(self._with_in_head(stem), HALF * _IN_HEAD)
        fits |= {n: 1.0 for stem in word.own_stems for n in self._with_in_text(stem)}
        return fits | {n: _IN_HEAD for stem in word.own_stems for n in self._with_in_head(stem)}

    def _with_in_head(self, stem: str) -> Iterator[int]:
        for key, page in self._pages.items():
            yield from map(self._firsts[key].__add__, numbers_in(page.words.heads, stem))

    def _with_in_text(self, stem: str) -> Iterator[int]:
        """The words around a link to a unit count as its own."""
        for key, page in self._pages.items():
            yield from map(self._firsts[key].__add__, numbers_in(page.words.texts, stem))
            for number in numbers_in(page.words.links, stem):
                target, anchor = page.words.targets[number]
                place = self._pages[target].feature_at(anchor) if target in self._pages else None
                if place is not None:
                    yield self._firsts[target] + place
