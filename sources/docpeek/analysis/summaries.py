"""Where a unit's text says what the unit is."""

import re
from collections.abc import Sequence

from docpeek.model import markdown

_OPENING_CHARACTERS = 300
_SENTENCE_CHARACTERS = 160
_ASIDE = re.compile(
    r"(?i)[>*\s]*(source code|(new|added|changed) in(?=:| version)|deprecated since|stable "
    r"since|bases|constructors?|overrid(es|den in)|known "
    r"(subclasses|implementations)|implements interfaces)\b|---$"
)


def summary(lines: Sequence[str], signature: str = "") -> int:
    """The number of the line that says what the unit is: not a note, a badge or a source link.

    An object's parameters may come before its text, and a row comes after its table's head.
    """
    parameters = None
    for number, (line, fence) in enumerate(zip(lines, markdown.fences(lines), strict=True)):
        is_declaration = (
            fence
            and signature
            and lines[fence.start + 1 : fence.start + 2]
            and lines[fence.start + 1] in signature
        )
        if line.startswith("#") and not fence:
            break
        if signature and not fence and line.startswith(("- ", "  ")):
            parameters = number if parameters is None else parameters
        elif line.startswith("|") and _is_only_a_head(lines, number, signature):
            return number + 2
        elif line and not (
            is_declaration or line.startswith((">", "![", "[![")) or _ASIDE.match(line)
        ):
            return number
    return parameters or 0


def _is_only_a_head(lines: Sequence[str], number: int, signature: str) -> bool:
    is_table = any(map(markdown.TABLE_RULE.match, lines[number + 1 : number + 2]))
    is_empty = not lines[number].strip("| ")
    return (
        is_table and len(lines) > number + 2 and (is_empty or (bool(signature) and len(lines) == 3))
    )


def opening_text(lines: Sequence[str], signature: str) -> str:
    """The prose from the summary on, without markup."""
    text, start = "", summary(lines, signature)
    for line, fence in zip(lines[start:], markdown.fences(lines)[start:], strict=True):
        if len(text) >= _OPENING_CHARACTERS:
            break
        if not (fence or line.startswith("#")):
            text += f" {markdown.plain_line(line[: 2 * _OPENING_CHARACTERS])}"
    return " ".join(text.split())[:_OPENING_CHARACTERS]


def first_sentence(text: str) -> str:
    return re.split(r"(?<=[^.\s]{2}[.!?]) (?![a-z])", text[:_SENTENCE_CHARACTERS], maxsplit=1)[0]
