"""What a unit's version notes say of the unit as a whole."""

import itertools
import re
from collections.abc import Sequence

from docpeek.model import markdown

# Only a note without an explanation is about the whole object: "New in 3.4: the x option" is not.
_ADDED = (
    r"(?:(?:New|Added) in(?: version)?:?|Stable since Rust version|Available since:?) "
    r"v?(\d[\w.]*?)(?:, v[\d.]+)*[.:]?$"
    # A field of that name is about the whole, whatever follows.
    r"|Since:? (?:Added in )?(?:[Vv]ersion |JDK ?|v)?(\d+(?:\.\w+)*)(?:$|[.,] |\.$| \()"
)
_DATED = r"(?:New|Added|Changed) in version (\d[\d.]*)"
_DEPRECATED = r"(?:> )?(?:Stability: 0 - )?\**Deprecated(?: since| in|:|\.?\**(?:$|(?<=[.*]) ))"
_HEAD = 12  # lines
_UNSTABLE_WORD = re.compile(r"(?i)experimental|unstable|provisional|preview|nightly")
_UNSTABLE = (
    r"(?i)\W*((warning|note): )?(stability: 1\b|(experimental|unstable)\W*($|[.:])"
    r"|(this( \w+){0,2}|\S+) is (an? )?(still |currently |considered )?"
    r"(nightly-only|experimental|unstable|provisional|preview API))"
)
_ABOUT_ITSELF = r"(?i)(please )?use |(this|it|these|the(?= \w+ is )) (?!parameter|argument|keyword)"
_PART = r"(?i)\b(parameters?|arguments?|keywords?|passing|support for)\b"
# "Using floats", "a warning is given if", "the seed must be"
_ONE_WAY_OF_USE = r"^[A-Z][a-z]+ing |(?i:\b(if|when|containing|must)\b)"
_SUBJECT = r"(.+?) (?:is|are|was|were|has been|have been|will be) (?:now )?(?:deprecated|removed)"


def added_in(lines: Sequence[str]) -> str | None:
    """A bare note may follow a paragraph on one parameter. An older note gives that away."""
    short = (line for line in markdown.prose(lines) if line.startswith(tuple("*ANSC")))
    notes = [markdown.plain_line(line) for line in short if len(line) < 300]
    found = (re.match(_ADDED, note) for note in notes)
    version = next((note[1] or note[2] for note in found if note), None)
    dated = (re.match(_DATED, note) for note in notes)
    is_older = version and any(_numbers(note[1]) < _numbers(version) for note in dated if note)
    return None if is_older else version


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:2]]


def instability(lines: Sequence[str]) -> str | None:
    """The note at its head that says that it is experimental, or needs a nightly compiler."""
    head = (line for line in itertools.islice(markdown.prose(lines), _HEAD) if len(line) < 400)
    notes = (markdown.plain_line(line).strip() for line in head if _UNSTABLE_WORD.search(line))
    return next((note for note in notes if re.match(_UNSTABLE, note)), None)


def may_be_deprecation(line: str) -> bool:
    """A quick test, which spares most units a closer look."""
    return "Deprecated" in line[:40]


def deprecation(lines: Sequence[str], name: str) -> str | None:
    """Of several notes, the longest is the one with advice."""
    marked = (line for line in markdown.prose(lines) if may_be_deprecation(line))
    notes = (markdown.plain_line(line) for line in marked if re.match(_DEPRECATED, line))
    reasons = {note: note[:500].partition(": ")[2].partition(". ")[0] for note in notes}
    whole = (note for note, reason in reasons.items() if _concerns_the_whole(reason, name))
    return max(whole, key=len, default=None)


def _concerns_the_whole(reason: str, name: str) -> bool:
    """Pages put the same note on a dead function and on one with a dead option."""
    if re.match(_ABOUT_ITSELF, reason):
        return True
    if re.search(_PART, reason) or re.search(_ONE_WAY_OF_USE, reason):
        return False
    subject = re.match(_SUBJECT, reason)
    last_word = re.findall(r"\w+", name.lower())[-1:]
    return not subject or any(word in last_word for word in re.findall(r"\w+", subject[1].lower()))
