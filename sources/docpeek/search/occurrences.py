"""Where in some units a word of the question occurs."""

from collections.abc import Sequence
from typing import NamedTuple

from docpeek.analysis.features import UnitFeatures
from docpeek.model.query import checkpoint
from docpeek.search.question import HALF, Word

# BM25's k1, b and mean length
_SATURATION = 1.5
_LENGTH = 0.6
_TYPICAL_SIZE = 120
INSIDE_MIN = 4  # letters of a word that is looked for inside names


class Occurrence(NamedTuple):
    """How far each field of a unit holds the word, from 0 to 1."""

    anywhere: float
    title: float
    context: float = 0.0
    lead: float = 0.0
    body: float = 0.0
    cited: float = 0.0


_IN_NAME = Occurrence(HALF, HALF)


def occurrences_of(
    words: Sequence[Word], units: Sequence[UnitFeatures]
) -> list[dict[int, Occurrence]]:
    """For each word, by their numbers, in the units that have it or what stands for it."""
    texts = [f"{unit.title}{unit.context}{unit.cited}{unit.body}" for unit in units]
    keys = [unit.key if unit.is_object else "" for unit in units]
    titles = [unit.title if unit.is_object else "" for unit in units]
    columns = []
    for word in words:
        checkpoint()
        found = [
            (number, _occurrence(needle, units[number], HALF if place else 1.0))
            for place, needle in enumerate(f" {stem} " for stem in word.stems)
            for number in _having(needle, texts)
        ]
        named = {n for short in word.abbreviations for n in _having(f" {short} ", titles)}
        if len(word.stems[0]) >= INSIDE_MIN:
            named.update(_having(word.stems[0], keys))
        column: dict[int, Occurrence] = {}
        for number, one in [*found, *((number, _IN_NAME) for number in sorted(named))]:
            other = column.get(number)
            column[number] = Occurrence._make(map(max, one, other)) if other else one
        columns.append(column)
    return columns


def _having(needle: str, texts: Sequence[str]) -> list[int]:
    return [number for number, text in enumerate(texts) if needle in text]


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
