"""Finds a unit's summary: the place where its text starts to say what the unit is."""

from collections.abc import Sequence

from docpeek.model import markdown
from docpeek.model.memo import lazy_pattern

_OPENING_CHARACTERS = 300
_SENTENCE_CHARACTERS = 160
# A line that generators put before the summary: "Source code:", "New in version 3.2", "Bases:"
_PREAMBLE = lazy_pattern(
    r"(?i)[>*\s]*(source code|(new|added|changed) in(?=:| version)|deprecated since|stable "
    r"since|bases|constructors?|overrid(es|den in)|known "
    r"(subclasses|implementations)|implements interfaces)\b|---$"
)
# A sentence's last mark with the space after it, but not in "e.g." nor before a small letter
_SENTENCE_END = lazy_pattern(r"[.!?](?<=[^.\s]{2}.) (?![a-z])")


def summary_line(lines: Sequence[str], signature: str = "") -> int:
    """Return the number of the line that says what the unit is, past notes, badges and the like.

    An object's parameters may come before its text, and a table's row comes after its header.
    """
    if lines and lines[0][:1].isalpha() and not _PREAMBLE.match(lines[0]):  # as nearly always
        return 0
    first_parameter = None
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
            first_parameter = number if first_parameter is None else first_parameter
        elif line.startswith("|") and _is_skippable_header(lines, number, signature):
            return number + 2
        elif line and not (
            is_declaration or line.startswith((">", "![", "[![")) or _PREAMBLE.match(line)
        ):
            return number
    return first_parameter or 0


def _is_skippable_header(lines: Sequence[str], number: int, signature: str) -> bool:
    """Return whether a line is a table's header that is empty, or is over an object's one row."""
    is_table = any(map(markdown.TABLE_RULE.match, lines[number + 1 : number + 2]))
    is_empty = not lines[number].strip("| ")
    is_single_row = bool(signature) and len(lines) == 3
    return is_table and len(lines) > number + 2 and (is_empty or is_single_row)


def opening_text(lines: Sequence[str], signature: str, fences: Sequence[object] = ()) -> str:
    """Return the first few sentences from the summary on, without markup, code or headings.

    `fences` is what `markdown.fences` gives for the lines, if the caller has that.
    """
    text, start = "", summary_line(lines, signature)
    for line, fence in zip(lines[start:], (fences or markdown.fences(lines))[start:], strict=True):
        if not (fence or line.startswith("#")):
            text += f" {markdown.plain_line(line[: 2 * _OPENING_CHARACTERS])}"
            if len(text) >= _OPENING_CHARACTERS:
                break
    is_tidy = "  " not in text and text.isprintable()  # as nearly always, and quicker to tell
    return (text.strip() if is_tidy else " ".join(text.split()))[:_OPENING_CHARACTERS]


def first_sentence(text: str) -> str:
    """Return the text's first sentence, cut off if it is long."""
    end = _SENTENCE_END.search(text, 0, _SENTENCE_CHARACTERS)
    return text[: end.end() - 1 if end else _SENTENCE_CHARACTERS]
