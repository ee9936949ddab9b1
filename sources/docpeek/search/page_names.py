"""Matching a term with the names that only a page gives to its units."""

from collections.abc import Callable

from docpeek.analysis.closeness import closeness
from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.identifiers import key_of, looks_like_code, respelt
from docpeek.analysis.words import stems_of
from docpeek.model.roles import Language

_WORDS_MAX = 4  # of a command with its option
_IN_CONTEXT = 0.005  # what it costs that the headings above supply a part of the name


def closeness_to(term: str, language: Language) -> Callable[[UnitFeatures], float]:
    """A measure of how surely the term means a unit.

    In `git rebase --onto`, the last word is the name, and the others say where it is defined.
    """
    *command, last = term.split() or [""]
    is_command = 0 < len(command) < _WORDS_MAX and looks_like_code(last)
    places = list(stems_of(" ".join(command)))
    key, last_key = (key_of(respelt(text, language)) for text in (term, last))

    def measure(unit: UnitFeatures) -> float:
        if not unit.aliases and unit.key not in (key, last_key):
            return 0.0
        best = 0.0
        aliases = [(name, key_of(respelt(name, language))) for name in unit.aliases.split()]
        for name, own_key in [(unit.name, unit.key), *aliases]:
            if own_key == key:
                best = max(best, closeness(term, name, language))
            elif is_command and own_key == last_key and _is_in(unit, places):
                best = max(best, closeness(last, name, language) - _IN_CONTEXT)
        return best

    return measure


def _is_in(unit: UnitFeatures, places: list[str]) -> bool:
    return all(f" {stem} " in unit.context for stem in places)
