"""Shortening a document without breaking its Markdown: excerpts, previews, and fewer links."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from docpeek.model import markdown
from docpeek.model.memo import lazy_pattern
from docpeek.model.text import shorten

_BRIEF_LINES = 5  # a preview of at most this many lines is brief
_ENOUGH_CHARACTERS = 70  # once a brief preview has this many, half a sentence adds nothing
_OVERRUN_CHARACTERS = 500  # how far one line may pass the limit and stay whole
# How much URLs may add to a text: before links to names are dropped, and before all links within
# the site are. A text of any length may have the minimum.
_NAME_LINKS_SHARE = 0.1
_SITE_LINKS_SHARE = 0.25
_LINK_CHARACTERS_MIN = 300
# A label that is a name in code, such as `os.path.join()`. The group is its last part.
_NAME = lazy_pattern(r"[^\w\s]*+(?:[\w$-]++(?:\.|::|#))*([\w$-]++)(?:\(.*\))?[^\w\s]*")

# A line that only introduces the next, so that a preview should not end on it: a bold label, a
# table's rule, or a few words and a colon.
_LEAD_IN = lazy_pattern(r"[> ]*(\*\*[^*]+\*\*|\|[-| ]+\||[^.]{0,40}:)")


class Cut(NamedTuple):
    """The part of a document that is shown, and where the rest begins."""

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
    """Return the lines from `start` that fit within both limits, and at least one.

    A code block that is cut gets its fences back, and they count towards `lines_max`.
    """
    fences = markdown.fences(lines if is_markdown else [""] * len(lines))

    def missing_fences(end: int) -> tuple[list[str], list[str]]:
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
        too_many = lines_max and end - start + sum(map(len, missing_fences(end))) > lines_max
        # A lone fence at either side of the cut would show as an empty block.
        is_at_fence = fence and end < fence.end and end in (fence.start + 1, fence.end - 1)
        if not (too_many or is_at_fence):
            break
        end -= 1
    opener, closer = missing_fences(end)
    return Cut("\n".join([*opener, *lines[start:end], *closer]), end)


def shorten_overlong_lines(text: str, most: int | None) -> str:
    """Return the text from `cut`, with any line that is far past the character limit shortened.

    An offset cannot point into a line, so a line that is only a little too long stays whole.
    """
    if not most or len(text) <= most + _OVERRUN_CHARACTERS:
        return text
    return "\n".join(
        shorten(line, most) if len(line) > _OVERRUN_CHARACTERS else line
        for line in text.split("\n")
    )


def _end_within(
    lines: Sequence[str], fences: Sequence[markdown.Fence | None], start: int, end: int, most: int
) -> int:
    """Return the line to stop before, so that at most `most` characters are shown.

    It lies between blocks, unless that would waste half of the characters.
    """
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
    """Return the first lines of a document, without link targets and with long lines shortened.

    A brief preview spends no line on a blank or a fence, and ends at the next heading.
    """
    is_brief = lines_max <= _BRIEF_LINES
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
        short = (
            text if is_marker and len(text) < 100 else _shorten_line(text, min(width, room), fence)
        )
        ends_mid_sentence = short != text and not fence and not re.search(r"[.!?] …$", short)
        if (
            is_brief
            and ends_mid_sentence
            and sum(map(len, kept)) > _ENOUGH_CHARACTERS
            and kept[-1][-1] in ".…"
        ):
            break
        room -= len(short)
        is_whole = is_whole and short == text
        kept.append(
            markdown.code_span(short[len(fence.margin) :].strip()) if is_brief and fence else short
        )
        ends.append(number + 1 if is_whole else 0)
    count = min(lines_max, len(kept))
    while is_brief and count > 1 and ends[count - 1] < len(lines):
        following = kept[count] if count < len(kept) else ""
        if not (_LEAD_IN.fullmatch(kept[count - 1]) or markdown.TABLE_RULE.match(following)):
            break
        count -= 1
    text, count = cut(kept, 0, count, is_markdown=not is_brief)
    return Cut(text, ends[count - 1] if count else 0)


def _shorten_line(line: str, most: int, fence: markdown.Fence | None) -> str:
    """Shorten a line, at the end of a sentence if one is late enough, and close any code span."""
    short = shorten(line, most)
    if short == line or fence:
        return short
    sentence = re.match(rf".{{{most // 2},}}[.!?](?= [A-Z`*])", short)
    short = f"{sentence[0]} …" if sentence else short
    return f"{short[:-1]}`…" if short.count("`") % 2 else short


def thin_links(lines: Sequence[str], own_url: str, root: str) -> list[str]:
    """Return the lines without the links whose URLs would only drown the text.

    No link leads to the text itself, or to where an earlier one does. Once URLs have had their
    share of the text, links whose label is a name are dropped, since a query for that name finds
    the same. Far past that share, so are all links within the site. Images always stay.
    """
    seen, used = {own_url}, 0
    size = sum(len(markdown.unlink(line)) for line in lines)
    names_budget = max(_LINK_CHARACTERS_MIN, _NAME_LINKS_SHARE * size)
    site_budget = max(_LINK_CHARACTERS_MIN, _SITE_LINKS_SHARE * size)

    def is_kept(label: str, url: str, line: str) -> bool:
        nonlocal used
        is_needless = (
            url in seen
            or (used + len(url) > names_budget and _is_name_of(label, url))
            or (used > site_budget and url.startswith(root))
        )
        if is_needless and not _is_whole_line(label, line):
            return False
        seen.add(url)
        used += len(url)
        return True

    pairs = zip(lines, markdown.fences(lines), strict=True)
    return [line if fence else markdown.filter_links(line, is_kept) for line, fence in pairs]


def _is_name_of(label: str, url: str) -> bool:
    """Return whether a link's label is the name of what its URL leads to."""
    if not (name := _NAME.fullmatch(label)):
        return False
    place = unquote(url).rstrip("/").rpartition("/")[2].lower().replace("_", "-")
    return "`" in label or name[1].lower().replace("_", "-") in place


def _is_whole_line(label: str, line: str) -> bool:
    """Return whether a link is all that its line holds, as in a table of contents."""
    if "`" in label or len(line) > 1000:
        return False
    marks = "-*> .0123456789"
    return markdown.unlink(line).strip(marks) == label.strip(marks)
