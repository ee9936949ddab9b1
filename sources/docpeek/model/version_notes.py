"""Reading a unit's version notes: when it was added, and whether it is deprecated or unstable.

Only notes about the unit as a whole count, and not those about one of its parameters.
"""

import itertools
import re
from collections.abc import Sequence

from docpeek.model import markdown
from docpeek.model.memo import lazy_pattern

# "New in version 3.4." A note with an explanation, such as "New in 3.4: the x option", is not about
# the whole object.
_ADDED = (
    r"(?:(?:New|Added) in(?: version)?:?|Stable since Rust version|Available since:?) "
    r"v?(\d[\w.]*?)(?:, v[\d.]+)*[.:]?$"
    # A "Since" field is about the whole object, whatever follows it.
    r"|Since:? (?:Added in )?(?:[Vv]ersion |JDK ?|v)?(\d+(?:\.\w+)*)(?:$|[.,] |\.$| \()"
)
# Any note that names a version: "Changed in version 3.2: ...".
_DATED = r"(?:New|Added|Changed) in version (\d[\d.]*)"
# The start of a deprecation note: "Deprecated since 2.0", "**Deprecated.**".
_DEPRECATED = r"(?:> )?(?:Stability: 0 - )?\**Deprecated(?: since| in|:|\.?\**(?:$|(?<=[.*]) ))"
_HEAD_LINES = 12  # how far down a note on stability may be
_UNSTABLE_WORD = lazy_pattern(r"(?i)experimental|unstable|provisional|preview|nightly")
# "Experimental.", "Stability: 1", "This API is still unstable".
_UNSTABLE = (
    r"(?i)\W*((warning|note): )?(stability: 1\b|(experimental|unstable)\W*($|[.:])"
    r"|(this( \w+){0,2}|\S+) is (an? )?(still |currently |considered )?"
    r"(nightly-only|experimental|unstable|provisional|preview API))"
)

# These are matched against the reason that a deprecation note gives.
# "Use foo instead", "This function will be removed"
_ABOUT_ITSELF = r"(?i)(please )?use |(this|it|these|the(?= \w+ is )) (?!parameter|argument|keyword)"
# "The loop parameter", "Passing a list"
_ABOUT_A_PART = r"(?i)\b(parameters?|arguments?|keywords?|passing|support for)\b"
# "Using floats", "a warning is given if", "the seed must be"
_ABOUT_ONE_USE = r"^[A-Z][a-z]+ing |(?i:\b(if|when|containing|must)\b)"
# "X is deprecated", where the group is X
_SUBJECT = r"(.+?) (?:is|are|was|were|has been|have been|will be) (?:now )?(?:deprecated|removed)"


def added_in(lines: Sequence[str]) -> str | None:
    """Return the version in which a unit was added, or None if its notes do not say.

    A bare "New in" note may belong to a paragraph on one parameter. If another note names an older
    version, it must, and it is ignored.
    """
    short = (line for line in markdown.prose(lines) if line.startswith(tuple("*ANSC")))
    notes = [markdown.plain_line(line) for line in short if len(line) < 300]
    found = (re.match(_ADDED, note) for note in notes)
    version = next((note[1] or note[2] for note in found if note), None)
    dated = (re.match(_DATED, note) for note in notes)
    is_older = version and any(
        _major_and_minor(note[1]) < _major_and_minor(version) for note in dated if note
    )
    return None if is_older else version


def _major_and_minor(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:2]]


def instability(lines: Sequence[str]) -> str | None:
    """Return the note near a unit's start that calls it experimental or nightly-only, or None."""
    head = (
        line for line in itertools.islice(markdown.prose(lines), _HEAD_LINES) if len(line) < 400
    )
    notes = (markdown.plain_line(line).strip() for line in head if _UNSTABLE_WORD.search(line))
    return next((note for note in notes if re.match(_UNSTABLE, note)), None)


def may_be_deprecation(line: str) -> bool:
    """Return whether a line could be a deprecation note. This quick test rules out most units."""
    return "Deprecated" in line[:40]


def deprecation(lines: Sequence[str], name: str) -> str | None:
    """Return the note that deprecates the unit of this name as a whole, or None.

    Of several notes the longest is returned, since that is the one with advice.
    """
    marked = (line for line in markdown.prose(lines) if may_be_deprecation(line))
    notes = (markdown.plain_line(line) for line in marked if re.match(_DEPRECATED, line))
    reasons = {note: note[:500].partition(": ")[2].partition(". ")[0] for note in notes}
    whole = (note for note, reason in reasons.items() if _concerns_the_whole(reason, name))
    return max(whole, key=len, default=None)


def _concerns_the_whole(reason: str, name: str) -> bool:
    """Return whether a deprecation's reason is about the named object, and not one of its options.

    Pages mark both with the same kind of note.
    """
    if re.match(_ABOUT_ITSELF, reason):
        return True
    if re.search(_ABOUT_A_PART, reason) or re.search(_ABOUT_ONE_USE, reason):
        return False
    subject = re.match(_SUBJECT, reason)
    last_word = re.findall(r"\w+", name.lower())[-1:]
    return not subject or any(word in last_word for word in re.findall(r"\w+", subject[1].lower()))
