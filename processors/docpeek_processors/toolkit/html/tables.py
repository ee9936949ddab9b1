"""Tables as grids of Markdown cells."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from docpeek.plugin import limits
from docpeek_processors.toolkit.html.inline import Inliner
from docpeek_processors.toolkit.html.output import broken_lines
from docpeek_processors.toolkit.html.tree import attribute, elements


class Row(NamedTuple):
    line: str
    anchors: list[str]


def rows_of(table: LexborNode) -> list[LexborNode]:
    return [
        row for part in elements(table, "thead", "tbody", "tfoot") for row in elements(part, "tr")
    ]


def grid(table: LexborNode, inliner: Inliner) -> list[Row]:
    """The lines of a Markdown table. Spans are written out, and header rows are merged."""
    heads: list[list[str]] = []
    body: list[tuple[list[str], list[str]]] = []
    head_anchors: list[str] = []
    carried: dict[int, tuple[str, int]] = {}  # by column: a cell's text, and the rows it has left
    width = 0
    for count, row in enumerate(rows_of(table), 1):
        cells = elements(row, "td", "th")
        in_head = row.parent is not None and row.parent.tag == "thead"
        is_head = not body and (in_head or (not heads and all(cell.tag == "th" for cell in cells)))
        before = len(inliner.passed)
        inliner.passed += inliner.anchors.get(row.mem_id, ())
        texts = _texts(cells, carried, inliner, is_head)
        anchors, inliner.passed[before:] = inliner.passed[before:], []
        width = max(width, len(texts))
        limits.TABLE.check(width * count, f"A table of {inliner.url}")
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


def _texts(
    cells: list[LexborNode], carried: dict[int, tuple[str, int]], inliner: Inliner, is_head: bool
) -> list[str]:
    texts: list[str] = []

    def take_carried() -> None:
        while len(texts) in carried:
            text, left = carried.pop(len(texts))
            if left > 1:
                carried[len(texts)] = text, left - 1
            texts.append(text)

    for cell in cells:
        take_carried()
        text = _one_line(inliner.node(cell)).replace("|", "\\|")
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
    """A cell's lines and paragraphs side by side, with a slash where no punctuation parts them."""
    return re.sub(r"(?<=[.:;,!?•])\n|\n(?=•)", " ", "\n".join(broken_lines(text))).replace(
        "\n", " / "
    )


def _span(cell: LexborNode, name: str) -> int:
    value = attribute(cell, name)
    return max(1, int(value)) if value and re.fullmatch(r"[0-9]{1,3}", value) else 1
