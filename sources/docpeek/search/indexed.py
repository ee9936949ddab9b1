"""Retrieval from an index: SQLite finds units by their words, and vectors by their meaning."""

import heapq
import itertools
from collections.abc import Iterable

from docpeek.analysis.lexicon import Lexicon
from docpeek.model import urls
from docpeek.model.entries import RoleFilter
from docpeek.search.candidates import PagesRead, PageTest, Units
from docpeek.search.meaning import likeness_to
from docpeek.search.question import HALF, Question, Vocabulary, Word, parse_question, rarity
from docpeek.search.subjects import own_names
from docpeek.sites.indexed import IndexedSite

_CANDIDATES = 300
_NEAREST = 200
_POSTINGS = 12_000


class IndexRetriever:
    def __init__(self, site: IndexedSite) -> None:
        self._site, self._index = site, site.index
        self.pages = PagesRead(site, budget=None)

    @property
    def vocabulary(self) -> Vocabulary:
        return self._index

    def lexicon_for(self, term: str) -> Lexicon:
        return Lexicon(term, self._index.written, self._site.record.language)

    def pages_with(self, term: str, most: int) -> list[str]:
        question = parse_question(term, self.vocabulary, self.lexicon_for(term))
        numbers = self._by_words(question, RoleFilter())
        units = self._index.features(numbers)
        return list(dict.fromkeys(units[number].path for number in numbers))[:most]

    def units(
        self, term: str, only: RoleFilter, is_foreign: PageTest, *, is_settled: bool
    ) -> Units:
        lexicon = self.lexicon_for(term)
        question = parse_question(term, self.vocabulary, lexicon, own_names(self._site))
        model = self._index.facts.model
        likeness = None if is_settled else likeness_to(question.text, self._site, model)
        stored = likeness.to_units(self._index) if likeness and model else {}
        nearest = heapq.nlargest(_NEAREST, stored, key=stored.__getitem__)
        numbers = [*self._by_words(question, only), *nearest]
        if likeness:  # without vectors, any unit that there is room for may be near in meaning
            numbers += range(1, _CANDIDATES - len(numbers))
        found = self._index.features(numbers)
        found = {n: unit for n, unit in found.items() if only.admits(unit.role, unit.domain)}
        return Units(
            question,
            list(found.values()),
            self._site.coverage,
            lambda path: {"page_is_guide": urls.page_key(path) in self._site.names.guides},
            [self._rarity(word) for word in question.words],
            is_indexed=True,
            likeness=likeness,
            stored_likeness={at: stored[n] for at, n in enumerate(found) if n in stored},
            gap=self._site.gap,
        )

    def _by_words(self, question: Question, only: RoleFilter) -> list[int]:
        own = (stem for word in question.words for stem in word.own_stems)
        alike = (stem for word in question.words for stem in word.stems[1:])
        stems = self._rarest(own, _POSTINGS, 2) + self._rarest(alike, _POSTINGS // 6, 0)
        return self._index.best_units(stems, only, _CANDIDATES) if stems else []

    def _rarest(self, stems: Iterable[str], room: int, least: int) -> list[str]:
        """Scoring costs time for each unit that has a word, and the commonest say the least."""
        counted = sorted((n, stem) for stem in set(stems) if (n := self._index.counts(stem).units))
        sums = itertools.accumulate(units for units, _ in counted)
        return [stem for _, stem in counted[: max(least, sum(total <= room for total in sums))]]

    def _rarity(self, word: Word) -> float:
        own = max(self._index.counts(stem).units for stem in word.own_stems)
        alike = (self._index.counts(stem).units for stem in word.stems[1:])
        having = max([own, *(units * HALF for units in alike)])
        return rarity(having, self._index.facts.units)
