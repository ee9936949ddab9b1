"""Picks the units worth ranking from the pages that were read, by each page's inverted index.

The shortlist is there to save time. `all_units` is the alternative that leaves no unit out.
"""

import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from docpeek.analysis.categories import demoted_categories
from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.links import with_inbound_links
from docpeek.analysis.postings import posting_list
from docpeek.model import urls
from docpeek.model.entries import RoleFilter
from docpeek.model.query import checkpoint
from docpeek.search.candidates import PagesRead
from docpeek.search.matching import unit_matcher
from docpeek.search.question import PARTIAL_WEIGHT, QueryWord, Question, idf_of_each, shares_of
from docpeek.search.ranking_features import SUBSTRING_MIN

_UNITS_MAX = 100
# Weights, against 1 for a unit that has the whole question in its text:
_IN_HEAD = 1.6  # for having it in a name, a heading or an opening
_SIZE = 0.03  # for a longer text, by the logarithm of its words
_DEMOTED = -0.25


class Shortlist(NamedTuple):
    """The units to rank."""

    features: list[UnitFeatures]  # with the anchor text that the pages read give each
    idf: list[float] | None = None  # of each word among all units, if some are left out


def all_units(read: PagesRead) -> Shortlist:
    """Return every unit of the pages that were read."""
    units = _NumberedUnits(read)
    return Shortlist(units.with_links(range(len(units.features))))


def shortlist(read: PagesRead, question: Question, only: RoleFilter) -> Shortlist:
    """Return the units that have the most of the question, and those that it names."""
    names, units = read.site.names, _NumberedUnits(read)
    admitted = set(range(len(units.features)))
    if only.is_set:
        admitted -= {n for n, u in enumerate(units.features) if not only.admits(u.role, u.domain)}
    columns = list(map(units.match_weights, question.words))
    local_idf = idf_of_each((len(column.keys() & admitted) for column in columns), len(admitted))
    matched: defaultdict[int, float] = defaultdict(float)
    for share, column in zip(shares_of(question, local_idf), columns, strict=True):
        for number, weight in column.items():
            matched[number] += share * weight
    demoted = demoted_categories(question.term, names.written_in)

    def score(number: int) -> float:
        unit = units.features[number]
        is_demoted = unit.demoted in demoted
        return matched[number] + _SIZE * math.log1p(unit.size) + _DEMOTED * is_demoted

    best = heapq.nlargest(_UNITS_MAX, sorted(matched.keys() & admitted), key=score)
    similarity = unit_matcher(question.term, names.language)
    named = (number for number, unit in enumerate(units.features) if similarity(unit))
    return Shortlist(units.with_links(sorted({*best, *named})), local_idf)


class _NumberedUnits:
    """The units of several pages, numbered in one sequence."""

    def __init__(self, read: PagesRead) -> None:
        self._pages = {urls.page_key(page.path): page for page in read.by_key.values()}
        self.features: list[UnitFeatures] = []
        self._offsets: dict[str, int] = {}  # the number of each page's first unit
        for key, page in self._pages.items():
            self._offsets[key] = len(self.features)
            self.features += page.features
        self._names = [unit.key if unit.is_object else "" for unit in self.features]

    def with_links(self, numbers: Iterable[int]) -> list[UnitFeatures]:
        """Return these units, given in ascending order, with the pages' links to each."""
        inbound: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        sources: defaultdict[str, set[str]] = defaultdict(set)
        for source, page in self._pages.items():
            for path, links in page.links.items():
                if (target := urls.page_key(path)) in self._pages:
                    inbound[target] += links
                    sources[target].add(source)
        linked = []
        units = (self.features[number] for number in numbers)
        for key, on_page in itertools.groupby(units, lambda unit: urls.page_key(unit.path)):
            layout, citers = self._pages[key].layout, len(sources[key] - {key})
            linked += with_inbound_links(list(on_page), layout, inbound[key], citers)
        return linked

    def match_weights(self, word: QueryWord) -> dict[int, float]:
        """Map the number of each unit that has the word to the weight of its best match."""
        checkpoint()
        own, *synonyms = word.stems
        # Each better kind of match overwrites those before it.
        weights = dict.fromkeys(self._in_text(synonyms), PARTIAL_WEIGHT)
        in_names = (n for n, name in enumerate(self._names) if own in name)
        if len(own) >= SUBSTRING_MIN:
            weights |= dict.fromkeys(in_names, PARTIAL_WEIGHT * _IN_HEAD)
        partly = self._in_head([*synonyms, *word.abbreviations])
        weights |= dict.fromkeys(partly, PARTIAL_WEIGHT * _IN_HEAD)
        weights |= dict.fromkeys(self._in_text(word.own_stems), 1.0)
        return weights | dict.fromkeys(self._in_head(word.own_stems), _IN_HEAD)

    def _in_head(self, stems: list[str]) -> Iterator[int]:
        """Yield the units that have one of the stems in their name, headings or opening."""
        for stem, (key, page) in itertools.product(stems, self._pages.items()):
            yield from map(self._offsets[key].__add__, posting_list(page.words.heads, stem))

    def _in_text(self, stems: list[str]) -> Iterator[int]:
        """Yield the units that have one of the stems in their other text, or in anchor text."""
        for stem, (key, page) in itertools.product(stems, self._pages.items()):
            yield from map(self._offsets[key].__add__, posting_list(page.words.texts, stem))
            for number in posting_list(page.words.links, stem):
                target, anchor = page.words.targets[number]
                place = self._pages[target].feature_at(anchor) if target in self._pages else None
                if place is not None:
                    yield self._offsets[target] + place
