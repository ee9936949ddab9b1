"""How surely a term means a name: from 1, the very name, down to about a half, a guess."""

import re
from collections.abc import Callable, Iterable

from docpeek.analysis.identifiers import fold, respelt, segments, squash, undecorated
from docpeek.model.entries import SiteEntry, precedence
from docpeek.model.roles import CALLED, Language

QUALIFIED = 0.78  # from here up, every part of the term is in the name
PLAUSIBLE = 0.6
_INTERNAL = 0.055  # puts it after a public namesake, even one in another case
_OTHER_FORM = 0.04  # more than the length of its text can make up for
_CAPITALS = 0.06  # whoever writes `Flask` means the class sooner than its module


def closeness(term: str, name: str, language: Language) -> float:
    """How surely the term means this name; 0 if it does not."""
    if term == name:
        return 1.0
    term, name = undecorated(respelt(term, language)), undecorated(respelt(name, language))
    if squash(term) == squash(name):
        return 0.99 - _spelling_cost(term, name)
    parts = segments(name)
    is_phrase = " " in term
    if is_phrase and squash(term) == squash(parts[-1]):
        return 0.8
    asked = [part for word in term.split() for part in segments(word)]
    if not asked or squash(asked[-1]) != squash(parts[-1]):
        return 0.0
    cost = _spelling_cost(asked[-1], parts[-1])
    wanted, qualifiers = asked[:-1], parts[:-1]
    nearest = qualifiers[len(qualifiers) - len(wanted) :]
    if list(map(squash, wanted)) == list(map(squash, nearest)):
        return 0.92 - cost - sum(map(_spelling_cost, wanted, nearest)) / 2
    if _in_order(wanted, qualifiers, lambda a, b: squash(a) == squash(b)):
        return 0.86 - cost
    if is_phrase:
        return 0.0
    # An import alias (pd, df) or a variable (app) stands before the name.
    shortened = sum(any(_abbreviates(a, b) for b in qualifiers) for a in wanted) / len(wanted)
    is_nearest = bool(qualifiers) and _abbreviates(wanted[-1], qualifiers[-1])
    return 0.68 + 0.06 * shortened + 0.03 * is_nearest - cost


def _spelling_cost(asked: str, actual: str) -> float:
    return 0.0 if asked == actual else 0.025 if fold(asked) == fold(actual) else 0.05


def _in_order(
    wanted: Iterable[str], found: Iterable[str], same: Callable[[str, str], bool]
) -> bool:
    remaining = iter(found)
    return all(any(same(one, other) for other in remaining) for one in wanted)


def _abbreviates(short: str, full: str) -> bool:
    short, full = squash(short), squash(full)
    return short in full or (short[:1] == full[:1] and _in_order(short, full, str.__eq__))


def is_import_alias(short: str, full: str) -> bool:
    """As `pd` is of `pandas`. A name that has lost only a letter or two is a typo."""
    is_short = 2 <= len(short) <= min(4, len(full) / 2)
    return is_short and fold(short[0]) == fold(full[0]) and _abbreviates(short, full)


def entry_closeness(term: str, entry: SiteEntry, language: Language) -> float:
    by_name = closeness(term, entry.name, language)
    if entry.is_parameter:  # it points at its function, which has an entry of its own
        return by_name * 0.7
    if not entry.is_heading:
        cost = 0.002 * precedence(entry) + _INTERNAL * (entry.is_internal and by_name < 1)
        cost += _CAPITALS * (entry.kind == "module" and term != entry.name == term.lower())
        return by_name - cost - _other_form_cost(term, entry) if by_name else 0.0
    # A label or a title yields to an object that is called the same, even to one in a module.
    best = max(by_name, closeness(term, entry.title, language) if entry.title else 0.0)
    return best - 0.15 if best > 0.9 else 0.0


def _other_form_cost(term: str, entry: SiteEntry) -> float:
    """Namesakes differ in their parameters, which a title states, or in a final `!`."""
    cost = _OTHER_FORM * (entry.name.endswith("!") != term.endswith("!"))
    cost += _OTHER_FORM * (entry.role == "constructor" and "(" not in term)  # the class is meant
    is_called = entry.role.endswith((*CALLED, "constructor", "class"))
    cost += 2 * _OTHER_FORM * ("(" in term and not is_called)
    if "(" not in term or "(" not in entry.title:
        return cost
    asked, actual = (_parameters(text) for text in (term, entry.title))
    if len(asked) != len(actual):
        return cost + _OTHER_FORM
    is_same = all(set(one) & set(other) for one, other in zip(asked, actual, strict=True))
    return cost + _OTHER_FORM / 2 * (not is_same)


def _parameters(call: str) -> list[list[str]]:
    """The words of each."""
    inside = re.sub(r"<[^()]*>", "", call.partition("(")[2].rpartition(")")[0])
    return [re.findall(r"\w+", part) for part in inside.split(",") if part.strip()]
