"""Retrieval from an index: SQLite finds units by their words, and vectors by their meaning."""

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING

from docpeek.model.entries import RoleFilter
from docpeek.model.errors import DocpeekError
from docpeek.search import tuning
from docpeek.search.candidates import PagesRead, PageTest, Units
from docpeek.search.question import Question, Vocabulary, Word, parse_question, rarity
from docpeek.sites.indexed import IndexedSite

if TYPE_CHECKING:
    from docpeek.meaning.likeness import Likeness

_CANDIDATES = 160
_POSTINGS = 12_000


class IndexRetriever:
    def __init__(self, site: IndexedSite) -> None:
        self._site, self._index = site, site.index
        self.pages = PagesRead(site, budget=None)

    @property
    def vocabulary(self) -> Vocabulary:
        return self._index

    def pages_with(self, term: str, most: int) -> list[str]:
        numbers = self._by_words(parse_question(term, self.vocabulary), RoleFilter())
        units = self._index.features(numbers)
        return list(dict.fromkeys(units[number].path for number in numbers))[:most]

    def units(
        self, term: str, only: RoleFilter, is_foreign: PageTest, *, is_settled: bool
    ) -> Units:
        question = parse_question(term, self.vocabulary)
        numbers, likeness = self._by_words(question, only), self._likeness(term)
        found = self._index.features([*numbers, *(likeness.best if likeness else ())])
        found = {n: unit for n, unit in found.items() if only.admits(unit.role, unit.domain)}
        return Units(
            question,
            list(found.values()),
            self._site.coverage,
            [self._rarity(word) for word in question.words],
            likeness.of(found) if likeness else None,
            self._site.gap,
        )

    def _by_words(self, question: Question, only: RoleFilter) -> list[int]:
        own = (word.stems[0] for word in question.words)
        alike = (stem for word in question.words for stem in word.stems[1:])
        stems = self._rarest(own, _POSTINGS, 2) + self._rarest(alike, _POSTINGS // 6, 0)
        return self._index.best_units(stems, only, _CANDIDATES) if stems else []

    def _rarest(self, stems: Iterable[str], room: int, least: int) -> list[str]:
        """Scoring costs time for each unit that has a word, and the commonest say the least."""
        counted = sorted((n, stem) for stem in set(stems) if (n := self._index.counts(stem).units))
        sums = itertools.accumulate(units for units, _ in counted)
        return [stem for _, stem in counted[: max(least, sum(total <= room for total in sums))]]

    def _rarity(self, word: Word) -> float:
        own, *alike = (self._index.counts(stem).units for stem in word.stems)
        having = max([own, *(units * tuning.SHARED for units in alike)])
        return rarity(having, self._index.facts.units)

    def _likeness(self, term: str) -> "Likeness | None":
        if not (model := self._index.facts.model):
            return None
        from docpeek.meaning.likeness import likeness

        try:
            return likeness(self._index, model, term, self._site.context.embeddings)
        except DocpeekError as error:
            self._site.context.query.warn(error.problem)
            return None
