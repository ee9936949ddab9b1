"""Ranks the units of all sites for a question as one list, and estimates its own confidence.

Each step is a linear model. The first goes by words. With an embedding model, the second adds the
similarity of the best units' summaries, and for the very best that of more of their text.
"""

import functools
import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from docpeek.analysis.categories import TEST_HELPER
from docpeek.analysis.features import UnitFeatures, label_of, short_name_of, summary_of
from docpeek.analysis.identifiers import strip_decoration
from docpeek.analysis.summaries import first_sentence
from docpeek.search import weights
from docpeek.search.candidates import SMALL_SOURCE_UNITS, FeatureVector, RetrievedUnits
from docpeek.search.excerpts import best_sentences
from docpeek.search.ranking_features import FeatureExtractor

# A question has an answer only if some unit has this share of it, or is this similar in meaning.
_COVERAGE_MIN = 0.34
_SIMILARITY_MIN = 0.4
_SIMILARITY_WEAK = 0.3  # this much is a weak match for a phrase, but not for a single word
# How many of the best units each step takes. Embedding a summary takes about a millisecond, and
# the texts of a finalist five.
_RANKED = 400
_EMBEDDED = 200
_FINALISTS = 20
_SCORE_SCALE = 8  # a weighted sum that is this much lower gives about a third of the score
_TWIN_PENALTY = 2  # on a weighted sum
_TWIN_WORDS = 0.7  # the share of their openings' words that twins have in common
_GAINS = ("opening_gain", "excerpt_gain")
_TOP_RESULTS = 5  # confidence is the chance of an answer among so many
_CONFIDENCE_FEATURES = ("bm25f", "in_opening", "bigrams_in_body")

Item = TypeVar("Item")
LinesOf = Callable[[UnitFeatures], Sequence[str]]  # loads a unit's own text


class Source(NamedTuple):
    """One site's part in a ranking."""

    units: RetrievedUnits
    extractor: FeatureExtractor
    lines_of: LinesOf


@dataclass(eq=False, slots=True)
class Contender:
    """A unit in the running, with what is known of it so far."""

    source: Source
    number: int  # among its source's units
    features: FeatureVector
    total: float = 0.0  # the weighted sum of its features
    is_twin: bool = False  # of a better one

    @property
    def unit(self) -> UnitFeatures:
        return self.source.units.features[self.number]

    @property
    def score(self) -> float:
        return self.total - _TWIN_PENALTY * self.is_twin

    @property
    def relevance(self) -> float:
        """Its score on a scale above 0, on which shares of the best can be taken."""
        return math.exp(self.score / _SCORE_SCALE)

    @property
    def similarity(self) -> float:
        return self.features.get("summary_similarity", 0.0)

    @property
    def strength(self) -> float:
        """How well it matches by words or by meaning, where 1 is just enough."""
        by_words = self.source.extractor.coverage(self.number) / _COVERAGE_MIN
        return max(by_words, (max(0.0, self.similarity) / _SIMILARITY_MIN) ** 2)

    @property
    def may_answer(self) -> bool:
        """Whether it matches enough. One word in common does not, unless that is nearly all."""
        has_several_words = len(self.source.extractor.matches.get(self.number, ())) > 1
        is_enough = has_several_words or self.similarity >= _SIMILARITY_MIN
        is_near = self.similarity >= _SIMILARITY_WEAK and " " in self.source.units.question.text
        return is_near or self.strength >= (1 if is_enough else 1.9)


class Ranking(NamedTuple):
    """The units that may answer a question, best first."""

    units: Sequence[Contender] = ()
    confidence: float = 0.0  # the chance that one of the first few answers


def rank_linearly(
    items: Sequence[Item], features: Sequence[FeatureVector], table: Mapping[str, float]
) -> list[tuple[float, Item]]:
    """Return each item after the weighted sum of its features, best first. Ties keep their order.

    Every table of `weights` is applied here, where benchmarks/fit_weights.py records its use.
    """
    zeros = itertools.repeat(0.0)
    sums = [sum(map(operator.mul, row.values(), map(table.get, row, zeros))) for row in features]
    return sorted(zip(sums, items, strict=True), key=operator.itemgetter(0), reverse=True)


def rank_units(sources: Sequence[Source]) -> Ranking:
    """Return the units in order of relevance, without those that match too little of the question.

    The ranking is empty if no unit matches it well.
    """
    count = sum(not unit.part for source in sources for unit in source.units.features)
    is_small = count <= SMALL_SOURCE_UNITS and all(s.units.is_whole for s in sources)
    order = _ranked(_contenders(sources, is_small), weights.WORDS)
    if any(source.units.semantic_scorer for source in sources):
        order = _by_meaning(order, is_small)
    if not any(each.may_answer for each in order):
        return Ranking()
    kept = [each for each in _without_twins(order) if each.strength >= 0.5]
    return Ranking(kept, _confidence(kept))


def _contenders(sources: Sequence[Source], is_small: bool) -> list[Contender]:
    """Return the units worth ranking: the best by BM25F, and any that meaning may raise."""
    scored = [
        (source.extractor.rough_score(number), source, number)
        for source in sources
        for number, unit in enumerate(source.units.features)
        if number in source.extractor.matches or source.units.semantic_scorer
        if unit.demoted != TEST_HELPER
    ]
    scored.sort(key=operator.itemgetter(0), reverse=True)
    return [
        Contender(source, number, source.extractor.features(number))
        for place, (_, source, number) in enumerate(scored)
        if is_small or place < _RANKED or number in source.units.nearest
    ]


def _ranked(contenders: Sequence[Contender], table: Mapping[str, float]) -> list[Contender]:
    order = rank_linearly(contenders, [each.features for each in contenders], table)
    for total, each in order:
        each.total = total
    return [each for _, each in order]


def _by_meaning(order: list[Contender], is_small: bool) -> list[Contender]:
    """Return the best units by words, in the order that their meaning gives them."""
    order = [
        each
        for place, each in enumerate(order)
        if is_small or place < _EMBEDDED or each.number in each.source.units.nearest
    ]
    unknown = [each for each in order if each.number not in each.source.units.stored_similarity]
    found = _similarities(unknown, lambda each: summary_of(each.unit))
    for each in order:
        stored = each.source.units.stored_similarity
        each.features["summary_similarity"] = stored.get(each.number, found.get(each, 0.0))
    order = _without_twins(_ranked(order, weights.MEANING))
    finalists, others = order[:_FINALISTS], order[_FINALISTS:]
    # These count as what they add to the summary, so that one table serves with and without them.
    for name, text_of in zip(_GAINS, (_opening_of, _excerpt_of), strict=True):
        for each, similarity in _similarities(finalists, text_of).items():
            each.features[name] = similarity - each.similarity
    for each in finalists:
        each.features["best_gain"] = max(each.features.get(name, 0.0) for name in _GAINS)
    finalists = _ranked(finalists, weights.MEANING)
    for each in others:
        each.total = min(each.total, finalists[-1].total)
    return finalists + others


def _opening_of(contender: Contender) -> str:
    unit = contender.unit  # named otherwise than in its summary, which gives a second view of it
    return f"{short_name_of(unit)}: {unit.opening or unit.lead.strip()}"


def _excerpt_of(contender: Contender) -> str:
    unit, source = contender.unit, contender.source
    best = "" if unit.part else best_sentences(source.lines_of(unit), source.units.question)
    return best and f"{label_of(unit)}: {best}"


def _similarities(
    contenders: Sequence[Contender], text_of: Callable[[Contender], str]
) -> dict[Contender, float]:
    """Return the similarity to the question of a text of each unit that has one."""
    by_source: defaultdict[int, dict[Contender, tuple[str, str]]] = defaultdict(dict)
    for each in contenders:
        if text := text_of(each):
            by_source[id(each.source)][each] = each.unit.path, text
    found: dict[Contender, float] = {}
    for texts in by_source.values():
        if scorer := next(iter(texts)).source.units.semantic_scorer:
            found |= zip(texts, scorer.score_texts(list(texts.values())), strict=True)
    return found


def _without_twins(order: Sequence[Contender]) -> list[Contender]:
    """Return the order without the objects that have a better one's name and first sentence.

    Those are inherited or wrapped copies, or a parameter that is passed on. An overload, or a
    neighbour that says nearly the same, only goes further down.
    """
    kept: list[Contender] = []
    texts, on_page = set[object](), defaultdict[str, list[UnitFeatures]](list)
    for each in order:
        unit = each.unit
        text = id(each.source), unit.key, first_sentence(unit.opening)
        if not (unit.is_object and unit.opening and text in texts):
            is_near_top = unit.is_object and len(kept) < 2 * _FINALISTS
            each.is_twin = is_near_top and any(
                _are_alike(unit, other) for other in on_page[unit.path]
            )
            on_page[unit.path].append(unit)
            kept.append(each)
        texts.add(text)
    return sorted(kept, key=lambda each: -each.score)


def _are_alike(one: UnitFeatures, other: UnitFeatures) -> bool:
    """Return whether two objects on a page have the same name, or much the same opening."""
    name, words = _likeness(one.name, one.lead)
    other_name, others = _likeness(other.name, other.lead)
    shared = len(words & others)
    is_same_text = shared > _TWIN_WORDS * (len(words) + len(others) - shared) and len(words) > 5
    return is_same_text or name == other_name


@functools.lru_cache(maxsize=4 * _FINALISTS)
def _likeness(name: str, lead: str) -> tuple[str, frozenset[str]]:
    """Return what twins are compared by: the bare name, and the stems of the opening."""
    return strip_decoration(name), frozenset(lead.split())


def _confidence(order: Sequence[Contender]) -> float:
    """Return the chance that one of the first few units answers, by logistic regression.

    It goes by how well they match, and by how far they are ahead of the others.
    """
    top, question = order[:_TOP_RESULTS], order[0].source.units.question
    if top[0].features["in_opening"] > 0.95:  # however many others match as well
        return 1.0
    coverage = max(each.source.extractor.coverage(each.number) for each in top)
    similarity = max(each.similarity for each in top)
    if coverage < 0.5 and similarity < _SIMILARITY_MIN:
        return 0.0  # however few others there are
    rest = order[_TOP_RESULTS:_FINALISTS]
    odds = [math.exp((each.score - top[0].score) / 2) for each in order[:_EMBEDDED]]

    def best(name: str, some: Sequence[Contender]) -> float:
        return max((each.features[name] for each in some), default=0.0)

    features = {
        "bias": 1.0,
        "top_log_probability": math.log(sum(odds[:_TOP_RESULTS]) / sum(odds)),
        "word_count": math.log1p(len(question.words)),
        "bm25f_elsewhere": best("bm25f", rest),
        "first_size": top[0].features["size"],
        "first_matched_share": top[0].features["matched_share_sqrt"],
        **{name: best(name, top) for name in _CONFIDENCE_FEATURES},
    }
    if "summary_similarity" in top[0].features:
        features["by_meaning"] = 1.0
        features["similarity"] = top[0].similarity + top[0].features.get("best_gain", 0)
    # "There is an answer" is ranked against "there is none", so it is fitted like any ranking.
    claims = rank_linearly([True, False], [features, {}], weights.CONFIDENCE)
    return 1 / (1 + math.exp(-next(total for total, claim in claims if claim)))
