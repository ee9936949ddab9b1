"""Where in some units a word of the question occurs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from docpeek.analysis.features import UnitFeatures
from docpeek.model.query import checkpoint
from docpeek.search.question import HALF, Word

# BM25's k1, b and mean length
_SATURATION = 1.5
_LENGTH = 0.6
_TYPICAL_SIZE = 120
_INSIDE_MIN = 4  # letters of a word that is looked for inside names


class Occurrence(NamedTuple):
    """How far each field of a unit holds the word, from 0 to 1."""

    anywhere: float
    title: float
    context: float = 0.0
    lead: float = 0.0
    body: float = 0.0
    cited: float = 0.0


def occurrences_of(word: Word, units: Sequence[UnitFeatures]) -> dict[int, Occurrence]:
    """By their numbers, in the units that have the word or something that stands for it."""
    result: dict[int, Occurrence] = {}

    def add(number: int, found: Occurrence) -> None:
        earlier = result.get(number)
        result[number] = Occurrence._make(map(max, found, earlier)) if earlier else found

    for place, needle in enumerate(f" {stem} " for stem in word.stems):
        checkpoint()
        for number, unit in enumerate(units):
            if (
                needle in unit.body
                or needle in unit.title
                or needle in unit.context
                or needle in unit.cited
            ):
                add(number, _occurrence(needle, unit, HALF if place else 1.0))
    own = word.stems[0]
    shortened = re.compile("|".join(f" {short} " for short in word.abbreviations) or "^$").search
    for number, unit in enumerate(units):
        is_inside = len(own) >= _INSIDE_MIN and own in unit.key
        if unit.is_object and (is_inside or shortened(unit.title)):
            add(number, Occurrence(HALF, HALF))
    return result


def _occurrence(needle: str, unit: UnitFeatures, share: float) -> Occurrence:
    count, citations = unit.body.count(needle), unit.cited.count(needle)
    length = 1 - _LENGTH + _LENGTH * unit.size / _TYPICAL_SIZE
    return Occurrence(
        share,
        share * (needle in unit.title),
        share * (needle in unit.context),
        share * (needle in unit.lead),
        share * count / (count + _SATURATION * length),
        share * citations / (citations + 1),
    )
