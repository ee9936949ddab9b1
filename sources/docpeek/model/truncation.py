"""Showing part of a document without breaking its Markdown."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from docpeek.model import markdown
from docpeek.model.text import shorten

_BRIEF = 5  # lines
_ENOUGH = 70  # characters of a brief preview, after which half a sentence adds nothing
_OVERRUN = 500  # characters
# A label, a table's head or a short lead-in is no place to stop.
_LEADS_ON = re.compile(r"[> ]*(\*\*[^*]+\*\*|\|[-| ]+\||[^.]{0,40}:)")


class Cut(NamedTuple):
    text: str
    end: int  # the number of the first line that is not shown


def cut(
    lines: Sequence[str],
    start: int,
    lines_max: int | None,
    characters_max: int | None = None,
    *,
    is_markdown: bool = True,
) -> Cut:
    """The lines from `start`, within both limits where one line allows it.

    A code block that is cut gets its fences back, and they count towards `lines_max`.
    """
    fences = markdown.fences(lines if is_markdown else [""] * len(lines))

    def repairs(end: int) -> tuple[list[str], list[str]]:
        first, last = fences[start], fences[end - 1]
        opener = [first.opener] if first and first.start < start else []
        is_open = last and (end < last.end or lines[end - 1].rstrip() != last.closer)
        return opener, [last.closer] if last and is_open else []

    if start >= len(lines) or lines_max == 0:
        return Cut("", min(start, len(lines)))
    end = min(len(lines), start + lines_max) if lines_max else len(lines)
    if characters_max:
        end = _end_within(lines, fences, start, end, characters_max)
    while end > start + 1:
        fence = fences[end - 1]
        too_many = lines_max and end - start + sum(map(len, repairs(end))) > lines_max
        # A lone fence at either side of the cut would show as an empty block.
        if not (
            too_many or (fence and end < fence.end and end in (fence.start + 1, fence.end - 1))
        ):
            break
        end -= 1
    opener, closer = repairs(end)
    return Cut("\n".join([*opener, *lines[start:end], *closer]), end)


def without_overlong_line(text: str, most: int | None) -> str:
    """What `cut` gave, where even its one line is far past the limit.

    An offset cannot lead into a line, so a line that is only a little too long stays whole.
    """
    if not most or len(text) <= most + _OVERRUN:
        return text
    return "\n".join(
        shorten(line, most) if len(line) > _OVERRUN else line for line in text.split("\n")
    )


def _end_within(
    lines: Sequence[str], fences: Sequence[markdown.Fence | None], start: int, end: int, most: int
) -> int:
    """Where the characters run out: between blocks, unless that would waste half of them."""
    size, boundary = 0, 0
    for number in range(start, end):
        size += len(lines[number]) + 1
        if size > most:
            return boundary or max(number, start + 1)
        after_heading = markdown.HEADING.match(lines[number - 1])
        if size > most / 2 and not (fences[number] or lines[number] or after_heading):
            boundary = number + 1
    return end


def preview(lines: Sequence[str], lines_max: int, width: int, characters_max: int | None) -> Cut:
    """The first lines, made short: no link targets, and no long lines.

    A brief preview spends no line on a blank or a fence, and ends with its section.
    """
    is_brief = lines_max <= _BRIEF
    kept: list[str] = []
    ends: list[int] = []  # for each kept line, how many of the lines are shown whole up to it
    room, is_whole = characters_max or width * lines_max, True
    for number, (line, fence) in enumerate(zip(lines, markdown.fences(lines), strict=True)):
        is_marker = bool(fence and (number == fence.start or line.rstrip() == fence.closer))
        text = line if fence else markdown.unlink(line)
        if len(kept) > lines_max or room < min(40, width):
            break
        if is_brief and kept and not fence and markdown.HEADING.match(line):
            break
        if is_brief and (is_marker or markdown.is_blank(text)):
            continue
        short = text if is_marker and len(text) < 100 else _shorten(text, min(width, room), fence)
        is_scrap = short != text and not fence and not re.search(r"[.!?] …$", short)
        if is_brief and is_scrap and sum(map(len, kept)) > _ENOUGH and kept[-1][-1] in ".…":
            break
        room -= len(short)
        is_whole = is_whole and short == text
        kept.append(
            markdown.code_span(short[len(fence.margin) :].strip()) if is_brief and fence else short
        )
        ends.append(number + 1 if is_whole else 0)
    count = min(lines_max, len(kept))
    while is_brief and count > 1 and ends[count - 1] < len(lines):
        if not (
            _LEADS_ON.fullmatch(kept[count - 1])
            or markdown.TABLE_RULE.match("".join(kept[count : count + 1]))
        ):
            break
        count -= 1
    text, count = cut(kept, 0, count, is_markdown=not is_brief)
    return Cut(text, ends[count - 1] if count else 0)


def _shorten(line: str, most: int, fence: markdown.Fence | None) -> str:
    short = shorten(line, most)
    if short == line or fence:
        return short
    # End with a sentence if one ends late enough, and never inside a code span.
    sentence = re.match(rf".{{{most // 2},}}[.!?](?= [A-Z`*])", short)
    short = f"{sentence[0]} …" if sentence else short
    return f"{short[:-1]}`…" if short.count("`") % 2 else short
