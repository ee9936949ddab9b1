"""Scoring units against a question: BM25F, with the evidence that single words miss."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from docpeek.search import tuning
from docpeek.search.cards import Card, is_history
from docpeek.search.question import Question, rarity

_COVERAGE_MIN = 0.3  # a unit with less of the question than this is noise
_LIKENESS_MIN = 0.4  # unless it is this near in meaning
_WINDOW = 200  # characters of stems: about two sentences
_CLOSE_LOOK = 80  # how many of the best units get the costlier evidence


class Scored(NamedTuple):
    score: float  # about 1 for a unit that is all about the question, on any site
    card: Card
    is_noise: bool


def rank(
    question: Question,
    cards: Sequence[Card],
    rarities: Sequence[float] | None = None,
    likeness: Sequence[float] | None = None,
) -> list[Scored]:
    """The cards that have something of the question, best first.

    An index adds each word's rarity among all units, and may add each card's likeness in meaning.
    """
    needles = [[f" {stem} " for stem in word.stems] for word in question.words]
    counts = [[_count(card, needle) for card in cards] for needle in needles]
    rarities = rarities or [
        rarity(sum(map(bool, found)) or len(cards) / 20, len(cards)) for found in counts
    ]
    # Pages tell what is common on the whole site; units, what tells these candidates apart.
    weights = [
        word.weight
        * (tuning.LOCAL_RARITY * local + (1 - tuning.LOCAL_RARITY) * (word.rarity or local))
        for word, local in zip(question.words, rarities, strict=True)
    ]
    total = sum(weights) or 1.0
    weights = [weight / total for weight in weights]
    first = []
    for card, near, *found in zip(cards, likeness or [0.0] * len(cards), *counts, strict=True):
        if near or any(found):
            pairs = list(zip(weights, found, strict=True))
            score = sum(weight * count / (count + tuning.SATURATION) for weight, count in pairs)
            coverage = sum(weight for weight, count in pairs if count)
            score = score * coverage**tuning.COVERAGE + tuning.MEANING * near
            is_noise = coverage < _COVERAGE_MIN and near < _LIKENESS_MIN
            first.append(Scored(score * _prior(card, question), card, is_noise))
    first.sort(key=lambda scored: -scored.score)
    support = _page_support(first)
    closer = [
        scored._replace(
            score=scored.score
            + _prior(scored.card, question) * _closer_look(scored.card, question, needles, weights)
            + tuning.PAGE * support[scored.card.path]
        )
        for scored in first[:_CLOSE_LOOK]
    ]
    return sorted(closer, key=lambda scored: -scored.score) + first[_CLOSE_LOOK:]


def _count(card: Card, needles: Sequence[str]) -> float:
    """The weighted occurrences of one word, its synonyms counting for less."""
    total, share = 0.0, 1.0
    for needle in needles:
        count = 0.0
        if in_body := card.body.count(needle):
            count = in_body / (1 - tuning.LENGTH + tuning.LENGTH * card.size / tuning.TYPICAL_SIZE)
            count += tuning.LEAD * (needle in card.lead)
        if needle in card.title:
            count += tuning.TITLE
        if needle in card.context:
            count += tuning.CONTEXT
        if needle in card.cited:
            count += tuning.CITED
        total += share * count
        share = tuning.SYNONYM
    return total


def _prior(card: Card, question: Question) -> float:
    prior = (tuning.OBJECT if card.is_object else 1.0) + tuning.CITATIONS * math.log1p(
        card.citations
    )
    if not card.demoted:
        return prior
    is_asked_for = {
        "history": is_history(question.term),
        "deprecated": "deprecat" in question.term.lower(),
        "private": " _" in f" {question.term}",
    }
    return prior if is_asked_for.get(card.demoted) else prior * tuning.DEMOTED[card.demoted]


def _page_support(ranked: Sequence[Scored]) -> dict[str, float]:
    """A page with several good units is more surely on the subject than one with a stray hit."""
    best: defaultdict[str, list[float]] = defaultdict(list)
    for score, card, _ in ranked:
        best[card.path].append(score)
    return {path: sum(scores[:3]) / 3 for path, scores in best.items()}


def _closer_look(
    card: Card, question: Question, needles: Sequence[Sequence[str]], weights: Sequence[float]
) -> float:
    text = f"{card.title}|{card.body}"
    adjacent = sum(
        f" {one} {other} " in text or f" {one}{other} " in text for one, other in question.pairs
    )
    title = set(card.title.split())
    asked = {needle.strip() for group in needles for needle in group}
    return (
        tuning.PAIR * adjacent / max(2, len(question.pairs))
        + tuning.TITLE_COVERED * len(title & asked) / max(2, len(title))
        + tuning.WINDOW * _best_window(card, needles, weights) ** 2
    )


def _best_window(card: Card, needles: Sequence[Sequence[str]], weights: Sequence[float]) -> float:
    """The share of the question that the unit's best passage holds, its headings included."""
    headings = card.title + card.context
    given = 0.0
    places: list[tuple[int, int]] = []
    for number, group in enumerate(needles):
        if any(needle in headings for needle in group):
            given += weights[number]
            continue
        for needle in group:
            at = card.body.find(needle)
            while at >= 0 and len(places) < 400:
                places.append((at, number))
                at = card.body.find(needle, at + 1)
    places.sort()
    best, latest = 0.0, {}
    for at, number in places:
        latest[number] = at
        best = max(best, sum(weights[n] for n, seen in latest.items() if at - seen <= _WINDOW))
    return given + best
