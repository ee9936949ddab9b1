"""How relevant units are to a question: a quick look at all, then closer looks at ever fewer."""

import functools
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from docpeek.analysis.features import UnitFeatures
from docpeek.meaning.texts import PASSAGE_CHARACTERS, gist_of, opening_of, passage_of
from docpeek.search import weighing, weights
from docpeek.search.candidates import Units
from docpeek.search.excerpts import excerpt
from docpeek.search.unit_signals import Evidence

if TYPE_CHECKING:
    from docpeek.meaning.likeness import Likeness

# A question has an answer only if some unit holds this much of it, or is this near in meaning.
_COVERAGE_MIN = 0.34
_LIKENESS_MIN = 0.4
# How many of the best get each look. Embedding a gist takes about 3 ms, and the last look 8 ms.
_SECOND_LOOK = 30
_WIDE_SECOND_LOOK = 100  # a model may yet raise what words put far down
_GISTS = 36
_LAST_LOOK = 8
_LAST_LOOK_IN_INDEX = 20  # there the gists are stored, which leaves time
_SHOWN = 5  # among which an answer is hoped for
_FIT = ("fields", "in_opening", "window", "pairs_in_body")  # the signals that confidence goes by
_SCALE = 8  # a sum of signals that is this much lower is worth about a third


LinesOf = Callable[[UnitFeatures], Sequence[str]]
_SignalsOf = Callable[[int], weighing.Signals]


class Relevance(NamedTuple):
    score: float  # comparable between sites
    unit: UnitFeatures
    number: int  # among the candidates


class Ranking(NamedTuple):
    units: Sequence[Relevance] = ()  # best first
    confidence: float = 0.0  # the chance that one of the first few answers


def by_relevance(units: Units, unasked: Collection[str], lines_of: LinesOf) -> Ranking:
    """Units that have too little of the question are left out."""
    evidence = Evidence(units, unasked)
    looks = _Looks(units, evidence)
    order = looks.by_meaning(units.likeness, lines_of) if units.likeness else looks.by_words()

    def fit(number: int) -> float:
        likeness = max(0.0, looks.gists.get(number, 0.0))
        return max(evidence.coverage(number) / _COVERAGE_MIN, (likeness / _LIKENESS_MIN) ** 2)

    def is_chance(number: int) -> bool:
        """One word in common is, unless it is most of the question."""
        is_near = looks.gists.get(number, 0.0) >= _LIKENESS_MIN
        return not is_near and len(evidence.found[number]) < 2 and fit(number) < 1.9

    fits = [fit(found.number) for found in order]
    if not any(
        each >= 1 and not is_chance(found.number) for found, each in zip(order, fits, strict=True)
    ):
        return Ranking()
    kept = [found for found, each in zip(order, fits, strict=True) if each >= 0.5]
    scaled = [Relevance(math.exp(score / _SCALE), unit, number) for score, unit, number in kept]
    return Ranking(scaled, looks.confidence(kept))


class _Looks:
    """Each look adds signals to the best units so far, and puts those in a new order."""

    def __init__(self, units: Units, evidence: Evidence) -> None:
        self._units, self._evidence = units, evidence
        numbers = range(len(units.features)) if units.likeness else sorted(evidence.found)
        self._first = {number: evidence.first_look(number) for number in numbers}
        self._second = functools.cache(lambda n: self._first[n] | evidence.second_look(n))
        self.gists = units.stored_likeness
        self._openings: dict[int, float] = {}

    def by_words(self, most: int = _SECOND_LOOK) -> list[Relevance]:
        order = self._ranked(list(self._first), self._first.__getitem__, weights.FIRST_LOOK)
        return self._reordered(order, most, self._second, weights.SECOND_LOOK)

    def by_meaning(self, likeness: "Likeness", lines_of: LinesOf) -> list[Relevance]:
        def with_gist(signals: _SignalsOf) -> _SignalsOf:
            return lambda number: signals(number) | {"gist": self.gists.get(number, 0.0)}

        def measure(text_of: Callable[[UnitFeatures], str], most: int) -> dict[int, float]:
            texts = {n: (unit.path, text) for _, unit, n in order[:most] if (text := text_of(unit))}
            return dict(zip(texts, likeness.to_texts(list(texts.values())), strict=True))

        def passage(unit: UnitFeatures) -> str:
            lines = excerpt(lines_of(unit), self._units.question, PASSAGE_CHARACTERS)
            return passage_of(unit, lines) if lines else ""

        def last(number: int) -> weighing.Signals:
            signals = with_gist(self._second)(number)
            best = passages.get(number, signals["gist"])
            return signals | {"opening": self._openings[number], "passage": best}

        if self.gists:  # stored ones can bring up what has none of the words
            first = with_gist(self._first.__getitem__)
            order = self._ranked(list(self._first), first, weights.FIRST_LOOK_WITH_GISTS)
            most, fewest, by = (
                _WIDE_SECOND_LOOK,
                _LAST_LOOK_IN_INDEX,
                weights.LAST_LOOK_IN_INDEX,
            )
        else:
            order = self.by_words(_WIDE_SECOND_LOOK)
            most, fewest, by = _GISTS, _LAST_LOOK, weights.LAST_LOOK
            self.gists = measure(gist_of, most)
        order = self._reordered(order, most, with_gist(self._second), weights.WITH_GISTS)
        self._openings, passages = measure(opening_of, fewest), measure(passage, fewest)
        return self._reordered(order, fewest, last, by)

    def confidence(self, order: Sequence[Relevance]) -> float:
        """Going by how well the first units fit, and by how far they are ahead of the others."""
        odds = [math.exp((found.score - order[0].score) / 2) for found in order[:_GISTS]]
        shown = [found.number for found in order[:_SHOWN]]
        signals = {
            "always": 1.0,
            "lead": math.log(sum(odds[:_SHOWN]) / sum(odds)),
            "words": math.log1p(len(self._units.question.words)),
            "gist": max(self.gists.get(number, 0.0) for number in shown),
            "opening": max(self._openings.get(number, 0.0) for number in shown),
            **{name: max(self._second(number)[name] for number in shown) for name in _FIT},
        }
        if self._second(shown[0])["in_opening"] > 0.95:  # however many others fit as well
            return 1.0
        if max(map(self._evidence.coverage, shown)) < 0.5 and signals["gist"] < _LIKENESS_MIN:
            return 0.0  # however few others there are
        by = weights.CONFIDENCE_WITH_MEANING if self._units.likeness else weights.CONFIDENCE
        by = weights.CONFIDENCE_IN_INDEX if self._units.stored_likeness else by
        sums = {claim: total for total, claim in weighing.ranked([True, False], [signals, {}], by)}
        return 1 / (1 + math.exp(-sums[True]))

    def _ranked(
        self, numbers: Sequence[int], signals: _SignalsOf, by: Mapping[str, float]
    ) -> list[Relevance]:
        features = self._units.features
        items = [(features[number], number) for number in numbers]
        order = weighing.ranked(items, list(map(signals, numbers)), by)
        return [Relevance(score, unit, number) for score, (unit, number) in order]

    def _reordered(
        self, order: list[Relevance], most: int, signals: _SignalsOf, by: Mapping[str, float]
    ) -> list[Relevance]:
        """The rest keep their order and their distances, below the last of the best."""
        best = self._ranked([found.number for found in order[:most]], signals, by)
        shift = best[-1].score - order[len(best) - 1].score if best else 0.0
        return [*best, *(Relevance(score + shift, unit, n) for score, unit, n in order[most:])]
