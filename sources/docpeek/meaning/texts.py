"""What is embedded of a unit."""

from collections.abc import Sequence

from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.identifiers import segments, unnumbered
from docpeek.analysis.summaries import first_sentence
from docpeek.analysis.words import words_of
from docpeek.model import markdown

PASSAGE_CHARACTERS = 160


def gist_of(unit: UnitFeatures) -> str:
    """Its name as words, and its first sentence. An index of format 1 has only that one's stems."""
    return f"{_heading(unit)}: {first_sentence(unit.opening or unit.lead.strip())}"


def opening_of(unit: UnitFeatures) -> str:
    return f"{_heading(unit)}: {unit.opening or unit.lead.strip()}"


def passage_of(unit: UnitFeatures, lines: Sequence[str]) -> str:
    text = " ".join(markdown.plain_line(line[: 3 * PASSAGE_CHARACTERS]) for line in lines[:3])
    return f"{_heading(unit)}: {first_sentence(text.lstrip('… '))}"


def _heading(unit: UnitFeatures) -> str:
    if not unit.is_object:
        return unit.heading or unnumbered(unit.name)
    *owners, own = segments(unit.name)
    return " ".join([*words_of(" ".join(owners[-1:])), unit.name_words or own])
