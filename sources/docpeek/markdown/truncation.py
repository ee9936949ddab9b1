"""Showing part of a document without breaking its Markdown."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from docpeek.markdown import syntax
from docpeek.text import shorten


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
    fences = syntax.fences(lines if is_markdown else [""] * len(lines))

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


def _end_within(
    lines: Sequence[str], fences: Sequence[syntax.Fence | None], start: int, end: int, most: int
) -> int:
    """Where the characters run out: between blocks, unless that would waste half of them."""
    size, boundary = 0, 0
    for number in range(start, end):
        size += len(lines[number]) + 1
        if size > most:
            return boundary or max(number, start + 1)
        after_heading = syntax.HEADING.match(lines[number - 1])
        if size > most / 2 and not (fences[number] or lines[number] or after_heading):
            boundary = number + 1
    return end


def preview(lines: Sequence[str], lines_max: int, width: int, characters_max: int | None) -> Cut:
    """The first lines, made short: no link targets, no long lines and, in a few, no blank ones."""
    kept: list[str] = []
    numbers: list[int] = []
    whole: list[bool] = []
    room = characters_max or width * lines_max
    for number, (line, fence) in enumerate(zip(lines, syntax.fences(lines), strict=True)):
        if len(kept) > lines_max or room < min(40, width):
            break
        line = line if fence else syntax.unlink(line)
        if lines_max <= 10 and syntax.is_blank(line):
            continue
        is_fence = fence and number in (fence.start, fence.end - 1)
        short = line if is_fence and len(line) < 100 else _shorten(line, min(width, room), fence)
        room -= len(short)
        kept.append(short)
        numbers.append(number)
        whole.append(short == line)
    text, count = cut(kept, 0, lines_max)
    if len(shown := text.split("\n")) > lines_max or (len(shown) == 2 and syntax.fences(shown)[0]):
        # There is no room for a code block, so its first line stands alone.
        code = "".join(kept[1:2]).strip("> ")
        return Cut(syntax.code_span(code) if code and lines_max else "", 0)
    shortened = [
        number for number, is_whole in zip(numbers, whole[:count], strict=False) if not is_whole
    ]
    return Cut(text, shortened[0] if shortened else numbers[count - 1] + 1 if count else 0)


def _shorten(line: str, most: int, fence: syntax.Fence | None) -> str:
    short = shorten(line, most)
    if short == line or fence:
        return short
    # End with a sentence if one ends late enough, and never inside a code span.
    sentence = re.match(rf".{{{most // 2},}}[.!?](?= [A-Z`*])", short)
    short = f"{sentence[0]} …" if sentence else short
    return f"{short[:-1]}`…" if short.count("`") % 2 else short
