"""Converting plain text to Markdown that shows it as it was written."""

import itertools
import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docpeek.plugin import Page, checkpoint, markdown
from docpeek_processors.toolkit.outline import OPENER, BlockOutput, OpenUnit, Outline

# A line that underlines a title, such as `=====`.
_RULE = r"([=~*^#+_-])\1{2,}"
_LAYOUT = r"^\s|\t|   |[^.:!?]  |^\||[\u2500-\u257f]"  # indents, columns and drawings
# The start of a line that Markdown would take for a heading, a quotation, a rule or a table.
_BLOCK_MARK = r"^(?=[#>]|[-=+][-=+:| ]*$)"
_TITLE_MAX = 100
# Text that runs on for longer than this without a title is divided into parts.
_PART_LINES, _PART_CHARACTERS = 40, 2500


class _Paragraph(NamedTuple):
    """A run of non-empty lines."""

    number: int  # of its first line in the file
    lines: list[str]


def split_text(text: str, url: str, *, note: str = "") -> Page:
    """Return plain text as a page, with the `note` above it.

    Underlined titles start sections, ranked in the order in which their styles first appear.
    """
    lines = [line.rstrip() for line in text.replace("\f", "").split("\n")]
    outline, styles, done = Outline(), dict[str, int](), 0
    if note:
        BlockOutput(outline).block([note])
    for start, end, title, style in _titles(lines):
        _add_text(outline, lines[done:start], done)
        rank = styles.setdefault(style, min(len(styles) + 1, 6))
        outline.close(rank)
        at = BlockOutput(outline).block([f"{'#' * rank} {markdown.escape(title)}"])
        outline.open(OpenUnit(rank, title, "", start=at, body=at + 1))
        done = end
    _add_text(outline, lines[done:], done)
    return outline.page(url)


def _titles(lines: Sequence[str]) -> Iterator[tuple[int, int, str, str]]:
    """Yield the first line of each title, the line after it, its words and its style."""
    done = 0
    for number, (line, below) in enumerate(itertools.pairwise(lines)):
        checkpoint()
        title, rule = line.strip(), below.strip()
        if number < done or not (re.fullmatch(_RULE, rule) and re.search(r"[^\W_]", title)):
            continue
        start = number - (number > done and lines[number - 1].strip() == rule)
        # A table's header is underlined too, but has columns.
        is_title = len(title) <= _TITLE_MAX and not re.search(r"\t|\S   ", title)
        if is_title and (start == done or not lines[start - 1]):
            done = number + 2
            yield start, done, title, rule[0] * (done - start)


def _add_text(outline: Outline, lines: Sequence[str], offset: int) -> None:
    """Add the text between two titles.

    Paragraphs whose layout matters become code blocks. A long text becomes several units, named
    after their line numbers. `offset` lines precede it.
    """
    output = BlockOutput(outline)
    parts = _parts(textwrap.dedent("\n".join(lines)).split("\n"), offset)
    for part in parts:
        at = len(outline.lines) + bool(outline.lines)
        outline.close(OPENER)
        for has_layout, run in itertools.groupby(part, _has_layout):
            paragraphs = [paragraph.lines for paragraph in run]
            if has_layout:
                output.block(markdown.code_block("\n\n".join(map("\n".join, paragraphs))))
            else:
                for paragraph in paragraphs:
                    output.block(list(map(_escape_line, paragraph)))
        if len(parts) > 1:
            title = " ".join(" ".join(part[0].lines).split()[:8])[:_TITLE_MAX]
            outline.open(OpenUnit(OPENER, title, f"line-{part[0].number}", start=at, body=at))


def _parts(lines: Sequence[str], offset: int) -> list[list[_Paragraph]]:
    """Return the paragraphs, in groups of a readable size.

    Only a very long paragraph is itself divided.
    """
    parts: list[list[_Paragraph]] = []
    count, size, is_new = 0, 0, True
    for number, line in enumerate(lines, offset + 1):
        checkpoint()
        if line:
            slack = 1 if is_new else 2
            if not parts or count >= slack * _PART_LINES or size >= slack * _PART_CHARACTERS:
                parts.append([])
                count, size, is_new = 0, 0, True
            if is_new:
                parts[-1].append(_Paragraph(number, []))
            parts[-1][-1].lines.append(line)
            count, size = count + 1, size + len(line)
        is_new = not line
    return parts


def _has_layout(paragraph: _Paragraph) -> bool:
    """Return whether a paragraph has indents, columns or drawings, which Markdown would lose."""
    return any(re.search(_LAYOUT, line) for line in paragraph.lines)


def _escape_line(line: str) -> str:
    return re.sub(_BLOCK_MARK, r"\\", markdown.escape(line))
