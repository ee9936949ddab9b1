"""How relevant units are to a question: BM25F, with the evidence that single words miss."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.topics import is_about_project, is_history
from docpeek.model.query import checkpoint
from docpeek.search import tuning
from docpeek.search.question import Question, rarity

# A question has an answer only if some unit holds this much of it, or is this near in meaning.
_COVERAGE_MIN = 0.34
_LIKENESS_MIN = 0.4
_CLOSE_LOOK = 40  # how many of the best units get the costlier evidence


class Relevance(NamedTuple):
    score: float  # about 1 for a unit that is all about the question, on any site
    unit: UnitFeatures
    is_noise: bool


class _WeightedWord(NamedTuple):
    """A word of the question, ready for counting."""

    needles: Sequence[str]  # its stem, then those of its synonyms
    weight: float  # its share of the question


def by_relevance(
    question: Question,
    units: Sequence[UnitFeatures],
    rarities: Sequence[float] | None = None,
    likeness: Sequence[float] | None = None,
) -> list[Relevance]:
    """The units that have something of the question, best first.

    An index adds each word's rarity among all units, and may add each unit's likeness in meaning.
    """
    needles = [[f" {stem} " for stem in word.stems] for word in question.words]
    counts = [_counts(units, group) for group in needles]
    rarities = rarities or [
        rarity(sum(map(bool, found)) or len(units) / 20, len(units)) for found in counts
    ]
    weights = _weights(question, rarities)
    excused = _excused(question.term)
    first, is_answerable = [], False
    for unit, near, *found in zip(units, likeness or [0.0] * len(units), *counts, strict=True):
        checkpoint()
        if near or any(found):
            held = [(weight, count) for weight, count in zip(weights, found, strict=True) if count]
            coverage = sum(weight for weight, _ in held)
            score = sum(weight * count / (count + tuning.SATURATION) for weight, count in held)
            score = score * coverage**tuning.COVERAGE + tuning.MEANING * near**tuning.MEANING_CURVE
            # One word in common is chance, unless it is most of the question.
            is_answerable |= (
                coverage >= _COVERAGE_MIN * (1 if len(held) > 1 else 1.9) or near >= _LIKENESS_MIN
            )
            is_noise = coverage < _COVERAGE_MIN / 2 and near < _LIKENESS_MIN * 0.75
            first.append(Relevance(score * _prior(unit, excused), unit, is_noise))
    first.sort(key=lambda found: -found.score)
    support = _page_support(first)
    words = list(map(_WeightedWord, needles, weights))
    for place, (score, unit, is_noise) in enumerate(first[:_CLOSE_LOOK]):
        checkpoint()
        score += _prior(unit, excused) * (
            _closer_look(unit, question, words) + tuning.PAGE * support[unit.path]
        )
        first[place] = Relevance(score, unit, is_noise)
    first.sort(key=lambda found: -found.score)
    return first if is_answerable else [found._replace(is_noise=True) for found in first]


def _weights(question: Question, rarities: Sequence[float]) -> list[float]:
    # Pages tell what is common on the whole site; units, what tells these candidates apart.
    blended = (
        word.weight
        * (tuning.LOCAL_RARITY * local + (1 - tuning.LOCAL_RARITY) * (word.rarity or local))
        ** tuning.RARITY_CURVE
        for word, local in zip(question.words, rarities, strict=True)
    )
    weights = list(blended)
    return [weight / (sum(weights) or 1.0) for weight in weights]


def _counts(units: Sequence[UnitFeatures], needles: Sequence[str]) -> list[float]:
    checkpoint()
    return [_count(unit, needles) for unit in units]


def _count(unit: UnitFeatures, needles: Sequence[str]) -> float:
    """The weighted occurrences of one word, its synonyms counting for less."""
    total, share = 0.0, 1.0
    for needle in needles:
        count = 0.0
        if in_body := unit.body.count(needle):
            count = in_body / (1 - tuning.LENGTH + tuning.LENGTH * unit.size / tuning.TYPICAL_SIZE)
            count += tuning.LEAD * (needle in unit.lead)
        if needle in unit.title:
            count += tuning.TITLE
        if needle in unit.context:
            count += tuning.CONTEXT
        if needle in unit.cited:
            count += tuning.CITED * math.sqrt(unit.cited.count(needle))
        total += share * count
        share = tuning.SYNONYM
    return total


def _excused(term: str) -> set[str]:
    """The demotions that do not apply, because the term asks for such a thing."""
    asks = {
        "history": is_history(term),
        "project": is_about_project(term),
        "deprecated": "deprecat" in term.lower(),
        "private": " _" in f" {term}",
    }
    return {"", *(reason for reason, is_asked in asks.items() if is_asked)}


def _prior(unit: UnitFeatures, excused: set[str]) -> float:
    """How likely the unit is to be anyone's answer."""
    prior = tuning.OBJECT if unit.is_object else 1.0
    prior *= (1 + unit.citations) ** tuning.CITATIONS * min(
        1.0, (unit.size + 5) / tuning.TYPICAL_SIZE
    ) ** tuning.SUBSTANCE
    return float(prior if unit.demoted in excused else prior * tuning.DEMOTED[unit.demoted])


def _page_support(ranked: Sequence[Relevance]) -> dict[str, float]:
    """A page with several good units is more surely on the subject than one with a stray hit."""
    best: defaultdict[str, list[float]] = defaultdict(list)
    for score, unit, _ in ranked:
        best[unit.path].append(score)
    return {
        path: sum(scores[:3])
        / len(scores[:3]) ** tuning.PAGE_SPREAD
        / 3 ** (1 - tuning.PAGE_SPREAD)
        for path, scores in best.items()
    }


def _closer_look(unit: UnitFeatures, question: Question, words: Sequence[_WeightedWord]) -> float:
    text = f"{unit.title}|{unit.body}"
    adjacent = sum(f" {a} {b} " in text or f" {a}{b} " in text for a, b in question.pairs)
    title = set(unit.title.split())
    asked = {needle.strip() for word in words for needle in word.needles}
    headings = unit.title + unit.context
    cited = max(_share(context, words) for context in unit.cited.split("|"))
    return (
        tuning.PAIR * adjacent / max(2, len(question.pairs))
        + tuning.TITLE_COVERED * len(title & asked) / max(2, len(title))
        + tuning.WINDOW * _best_window(unit.body, headings, words) ** 2
        + tuning.OPENING * _share(headings + unit.lead, words) ** 2
        + tuning.BEST_CITATION * cited**2
    )


def _share(text: str, words: Sequence[_WeightedWord]) -> float:
    """How much of the question a text holds."""
    return sum(word.weight for word in words if any(needle in text for needle in word.needles))


def _best_window(body: str, headings: str, words: Sequence[_WeightedWord]) -> float:
    """How much of the question a unit's best stretch of words holds, together with its headings."""
    places: list[tuple[int, int]] = []
    for number, word in enumerate(words):
        for needle in () if any(needle in headings for needle in word.needles) else word.needles:
            at = body.find(needle)
            while at >= 0 and len(places) < 400:
                places.append((at, number))
                at = body.find(needle, at + 1)
    best, latest = 0.0, {}
    for at, number in sorted(places):
        latest[number] = at
        best = max(
            best,
            sum(words[n].weight for n, seen in latest.items() if at - seen <= tuning.WINDOW_WIDTH),
        )
    return _share(headings, words) + best
