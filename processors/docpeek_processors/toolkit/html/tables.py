"""Writing an HTML table as the lines of a Markdown table."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from docpeek.plugin import limits
from docpeek_processors.toolkit.html.inline import InlineWriter
from docpeek_processors.toolkit.html.tree import attribute, elements, rows_of, split_lines


class Row(NamedTuple):
    """A line of a Markdown table, with the anchors that lead to it."""

    line: str
    anchors: list[str]


def markdown_rows(table: LexborNode, inline: InlineWriter) -> list[Row]:
    """Return the rows of a table as Markdown.

    Cells that span rows or columns are written out, and header rows are merged into one.
    """
    heads: list[list[str]] = []
    body: list[tuple[list[str], list[str]]] = []
    head_anchors: list[str] = []
    carried: dict[int, tuple[str, int]] = {}  # by column: a spanning cell's text and rows left
    width = 0
    for count, row in enumerate(rows_of(table), 1):
        cells = elements(row, "td", "th")
        in_head = row.parent is not None and row.parent.tag == "thead"
        is_head = not body and (in_head or (not heads and all(cell.tag == "th" for cell in cells)))
        before = len(inline.pending_anchors)
        inline.pending_anchors += inline.anchors.get(row.mem_id, ())
        texts = _cell_texts(cells, carried, inline, is_head)
        anchors, inline.pending_anchors[before:] = inline.pending_anchors[before:], []
        width = max(width, len(texts))
        limits.TABLE.check(width * count, f"A table of {inline.url}")
        if is_head:
            heads.append(texts)
            head_anchors += anchors
        elif any(texts):
            body.append((texts, anchors))
    if not (body or any(map(any, heads))):
        return []
    header = [
        " ".join(dict.fromkeys(h[n] for h in heads if n < len(h) and h[n])) for n in range(width)
    ]
    rows = [(header, head_anchors), (["---"] * width, []), *body]
    return [
        Row(f"| {' | '.join(texts + [''] * (width - len(texts)))} |", found)
        for texts, found in rows
    ]


def _cell_texts(
    cells: list[LexborNode],
    carried: dict[int, tuple[str, int]],
    inline: InlineWriter,
    is_head: bool,
) -> list[str]:
    """Return the text of each column of a row, including cells that reach down from above.

    `carried` is updated with the cells that reach further down.
    """
    texts: list[str] = []

    def take_carried() -> None:
        while len(texts) in carried:
            text, left = carried.pop(len(texts))
            if left > 1:
                carried[len(texts)] = text, left - 1
            texts.append(text)

    for cell in cells:
        take_carried()
        text = _one_line(inline.element(cell)).replace("|", "\\|")
        down = _span(cell, "rowspan") - 1
        for column in range(_span(cell, "colspan")):
            shown = text if is_head or not column else ""
            # A short cell is repeated so that each row reads alone; a long one would bury them.
            if down:
                carried[len(texts)] = shown if len(shown) < 200 else "", down
            texts.append(shown)
        limits.TABLE.check(len(texts), "A table's row")
    take_carried()
    return texts


def _one_line(text: str) -> str:
    """Return a cell's lines and paragraphs as one line, with a slash where no punctuation parts
    them.
    """
    lines = "\n".join(split_lines(text))
    return re.sub(r"(?<=[.:;,!?•])\n|\n(?=•)", " ", lines).replace("\n", " / ")


def _span(cell: LexborNode, name: str) -> int:
    """Return a cell's `rowspan` or `colspan`, which is at least 1."""
    value = attribute(cell, name)
    return max(1, int(value)) if value and re.fullmatch(r"[0-9]{1,3}", value) else 1
