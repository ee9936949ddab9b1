"""Ranks units for a question with a cascade of linear models, and estimates its own confidence.

The base stage scores every candidate by cheap features, and the rerank stage scores the best again
with costlier ones. With an embedding model, the similarity of the units' summaries is a feature
too, and a final stage adds that of their openings and their best excerpts.
"""

import functools
import math
import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from docpeek.analysis.features import UnitFeatures, label_of, summary_of
from docpeek.analysis.summaries import first_sentence
from docpeek.model import markdown
from docpeek.search import weights
from docpeek.search.candidates import FeatureVector, RetrievedUnits
from docpeek.search.excerpts import best_excerpt
from docpeek.search.ranking_features import FeatureExtractor

if TYPE_CHECKING:
    from docpeek.meaning.scorer import SemanticScorer

# A question has an answer only if some unit has this share of it, or is this similar in meaning.
_COVERAGE_MIN = 0.34
_SIMILARITY_MIN = 0.4
# How many of the best units each stage takes. Embedding a summary takes about 3 ms, and the texts
# of the final stage 8 ms.
_RERANKED = 30
_RERANKED_WITH_MEANING = 100  # a model may yet raise what words put far down
_SUMMARIES_EMBEDDED = 36
_FINALISTS = 8
_FINALISTS_IN_INDEX = 20  # there the summaries' vectors are stored, which leaves time
_EXCERPT_CHARACTERS = 160
_SCORE_SCALE = 8  # a weighted sum that is this much lower gives about a third of the score
# Confidence is the chance of an answer among so many results, and goes by these features of theirs.
_TOP_RESULTS = 5
_CONFIDENCE_FEATURES = ("bm25f", "in_opening", "proximity", "bigrams_in_body")

Item = TypeVar("Item")
LinesOf = Callable[[UnitFeatures], Sequence[str]]  # loads a unit's own text
_FeaturesOf = Callable[[int], FeatureVector]  # takes a unit's index among the candidates


class RankedUnit(NamedTuple):
    """A candidate with its score."""

    score: float  # comparable between sites
    unit: UnitFeatures
    number: int  # its index among the candidates


class Ranking(NamedTuple):
    """The units that may answer a question, best first."""

    units: Sequence[RankedUnit] = ()
    confidence: float = 0.0  # the chance that one of the first few answers


def rank_linearly(
    items: Sequence[Item], features: Sequence[FeatureVector], table: Mapping[str, float]
) -> list[tuple[float, Item]]:
    """Return each item after the weighted sum of its features, best first. Ties keep their order.

    Every table of `weights` is applied here, where benchmarks/fit_weights.py records its use.
    """
    sums = [sum([value * table.get(name, 0.0) for name, value in row.items()]) for row in features]
    return sorted(zip(sums, items, strict=True), key=operator.itemgetter(0), reverse=True)


def rank_units(units: RetrievedUnits, demoted: Collection[str], lines_of: LinesOf) -> Ranking:
    """Return the units in order of relevance, without those that match too little of the question.

    The ranking is empty if no unit matches it well. `demoted` are the categories to rank lower.
    """
    extractor = FeatureExtractor(units, demoted)
    cascade = _Cascade(units, extractor)
    order = (
        cascade.by_meaning(units.semantic_scorer, lines_of)
        if units.semantic_scorer
        else cascade.by_words()
    )

    def strength(number: int) -> float:
        """Return how well a unit matches by words or by meaning, where 1 is just enough."""
        similarity = max(0.0, cascade.summaries.get(number, 0.0))
        return max(extractor.coverage(number) / _COVERAGE_MIN, (similarity / _SIMILARITY_MIN) ** 2)

    def may_answer(number: int) -> bool:
        """Return whether it is enough. One word in common is not, unless that is nearly all."""
        is_similar = cascade.summaries.get(number, 0.0) >= _SIMILARITY_MIN
        has_several_words = len(extractor.matches.get(number, ())) > 1
        return strength(number) >= (1 if is_similar or has_several_words else 1.9)

    if not any(may_answer(ranked.number) for ranked in order):
        return Ranking()
    kept = [ranked for ranked in order if strength(ranked.number) >= 0.5]
    scaled = [RankedUnit(math.exp(score / _SCORE_SCALE), unit, n) for score, unit, n in kept]
    return Ranking(scaled, cascade.confidence(kept))


class _Cascade:
    """The stages of ranking. Each adds features to the best units so far, and orders those anew."""

    def __init__(self, units: RetrievedUnits, extractor: FeatureExtractor) -> None:
        self._units, self._extractor = units, extractor
        numbers = range(len(units.features)) if units.semantic_scorer else sorted(extractor.matches)
        self._base = {number: extractor.base_features(number) for number in numbers}
        self._all_features = functools.cache(lambda n: self._base[n] | extractor.rerank_features(n))
        # The similarities to the question that are known so far, by the unit's index.
        self.summaries = units.stored_similarity
        self._openings: dict[int, float] = {}

    def by_words(self, reranked: int = _RERANKED) -> list[RankedUnit]:
        """Return the units in order after the base and rerank stages, without any model."""
        order = self._rank(list(self._base), self._base.__getitem__, weights.BASE)
        return self._rerank(order, reranked, self._all_features, weights.RERANK)

    def by_meaning(self, scorer: "SemanticScorer", lines_of: LinesOf) -> list[RankedUnit]:
        """Return the units in order after all stages, with the similarities of their texts."""

        def with_summary(features: _FeaturesOf) -> _FeaturesOf:
            return lambda n: features(n) | {"summary_similarity": self.summaries.get(n, 0.0)}

        def similarities(text_of: Callable[[UnitFeatures], str], most: int) -> dict[int, float]:
            texts = {n: (unit.path, text) for _, unit, n in order[:most] if (text := text_of(unit))}
            return dict(zip(texts, scorer.score_texts(list(texts.values())), strict=True))

        def opening_of(unit: UnitFeatures) -> str:
            return f"{label_of(unit)}: {unit.opening or unit.lead.strip()}"

        def excerpt_of(unit: UnitFeatures) -> str:
            lines = best_excerpt(lines_of(unit), self._units.question, _EXCERPT_CHARACTERS)[:3]
            text = " ".join(markdown.plain_line(line[: 3 * _EXCERPT_CHARACTERS]) for line in lines)
            return f"{label_of(unit)}: {first_sentence(text.lstrip('… '))}" if lines else ""

        def final_features(number: int) -> FeatureVector:
            return with_summary(self._all_features)(number) | {
                "opening_similarity": self._openings[number],
                "excerpt_similarity": excerpts.get(number, self.summaries.get(number, 0.0)),
            }

        if self.summaries:  # stored vectors can bring up a unit that has none of the words
            base = with_summary(self._base.__getitem__)
            order = self._rank(list(self._base), base, weights.BASE_WITH_SUMMARIES)
            most, finalists, table = (
                _RERANKED_WITH_MEANING,
                _FINALISTS_IN_INDEX,
                weights.FINAL_IN_INDEX,
            )
        else:
            order = self.by_words(_RERANKED_WITH_MEANING)
            most, finalists, table = _SUMMARIES_EMBEDDED, _FINALISTS, weights.FINAL
            self.summaries = similarities(summary_of, most)
        features = with_summary(self._all_features)
        order = self._rerank(order, most, features, weights.RERANK_WITH_SUMMARIES)
        self._openings = similarities(opening_of, finalists)
        excerpts = similarities(excerpt_of, finalists)
        return self._rerank(order, finalists, final_features, table)

    def confidence(self, order: Sequence[RankedUnit]) -> float:
        """Return the chance that one of the first few units answers, by logistic regression.

        It goes by how well they match, and by how far they are ahead of the others.
        """
        odds = [math.exp((each.score - order[0].score) / 2) for each in order[:_SUMMARIES_EMBEDDED]]
        top = [each.number for each in order[:_TOP_RESULTS]]
        best_summary = max(self.summaries.get(number, 0.0) for number in top)
        if self._all_features(top[0])["in_opening"] > 0.95:  # however many others match as well
            return 1.0
        if max(map(self._extractor.coverage, top)) < 0.5 and best_summary < _SIMILARITY_MIN:
            return 0.0  # however few others there are
        features = {
            "bias": 1.0,
            "top_log_probability": math.log(sum(odds[:_TOP_RESULTS]) / sum(odds)),
            "word_count": math.log1p(len(self._units.question.words)),
            "summary_similarity": best_summary,
            "opening_similarity": max(self._openings.get(number, 0.0) for number in top),
            **{
                name: max(self._all_features(n)[name] for n in top) for name in _CONFIDENCE_FEATURES
            },
        }
        table = (
            weights.CONFIDENCE_WITH_MEANING if self._units.semantic_scorer else weights.CONFIDENCE
        )
        table = weights.CONFIDENCE_IN_INDEX if self._units.stored_similarity else table
        # "There is an answer" is ranked against "there is none", so it is fitted like any ranking.
        sums = {
            claim: total for total, claim in rank_linearly([True, False], [features, {}], table)
        }
        return 1 / (1 + math.exp(-sums[True]))

    def _rank(
        self, numbers: Sequence[int], features: _FeaturesOf, table: Mapping[str, float]
    ) -> list[RankedUnit]:
        items = [(self._units.features[number], number) for number in numbers]
        order = rank_linearly(items, list(map(features, numbers)), table)
        return [RankedUnit(score, unit, number) for score, (unit, number) in order]

    def _rerank(
        self, order: list[RankedUnit], most: int, features: _FeaturesOf, table: Mapping[str, float]
    ) -> list[RankedUnit]:
        """Return the order with its first units ranked anew.

        The rest keep their order and their distances, below the last of those.
        """
        best = self._rank([ranked.number for ranked in order[:most]], features, table)
        shift = best[-1].score - order[len(best) - 1].score if best else 0.0
        return [*best, *(RankedUnit(score + shift, unit, n) for score, unit, n in order[most:])]
