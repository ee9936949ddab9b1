"""Pages that consist of definitions, each a heading in code with some Markdown below it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from docpeek.fetching.download import Download
from docpeek.model import markdown
from docpeek.model.entries import Detection
from docpeek.model.pages import Ancestry, Page, Unit
from docpeek.model.query import checkpoint

MEDIA_TYPE = "application/json"
UNLISTED = "=/"  # starts the path of a page for one symbol that no other page shows


class Definition(NamedTuple):
    """One object on a page. Those of a greater depth that follow it are its members."""

    name: str  # in full; it is the anchor too
    role: str
    depth: int  # from 1, for what the page as a whole is about
    signature: str  # one line for each overload
    lines: Sequence[str]  # of Markdown
    deprecation: str = ""
    ancestry: Ancestry | None = None
    symbol: Mapping[str, Any] | None = None  # as `Symbol.as_data` gives it


def as_download(url: str, definitions: Iterable[Definition]) -> Download:
    """Return the file that `split_definitions` makes a page of."""
    return Download(url, json.dumps(list(definitions)).encode(), MEDIA_TYPE)


def split_definitions(site: Detection, download: Download) -> Page:
    """Return the page of a file that `as_download` made."""
    definitions = list(map(Definition._make, json.loads(download.body)))
    lines: list[str] = []
    units: list[Unit] = []
    open_units: list[tuple[int, int]] = []  # the depth of each, and its place in `units`

    def close(depth: int) -> None:
        while open_units and open_units[-1][0] >= depth:
            place = open_units.pop()[1]
            units[place] = units[place]._replace(end=len(lines))

    for name, role, depth, signature, text, deprecation, _, _ in definitions:
        checkpoint()
        close(depth)
        lines += [""] * bool(lines)
        start, heads = len(lines), (signature or name).split("\n")
        lines += (f"{'#' * min(6, depth)} {markdown.code_span(head)}" for head in heads)
        open_units.append((depth, len(units)))
        units.append(Unit(name, name, start, len(lines), 0, role, signature, "", deprecation))
        lines += ["", *text] if text else []
    close(0)
    return Page(
        download.url,
        lines,
        units,
        {unit.anchor: unit.start for unit in reversed(units)},
        ancestries={each.name: Ancestry(*each.ancestry) for each in definitions if each.ancestry},
        symbols={each.name: each.symbol for each in definitions if each.symbol},
    )


def deprecation_note(message: str) -> str:
    """Return the line that says that something is deprecated, with any advice."""
    return f"Deprecated: {' '.join(message.split())}" if message.strip() else "Deprecated"


def paragraphs(*blocks: Sequence[str]) -> list[str]:
    """Return the blocks that have lines, with an empty line between them."""
    return [line for block in blocks if block for line in ("", *block)][1:]


def titled(title: str, lines: Sequence[str]) -> list[str]:
    """Return the lines under a title in bold, or nothing if there are none."""
    return [f"**{title}**", "", *lines] if lines else []


def list_item(name: str, lines: Sequence[str]) -> list[str]:
    """Return a list's item for a parameter or the like, and its text."""
    return labelled_item(markdown.code_span(name), lines)


def labelled_item(label: str, lines: Sequence[str]) -> list[str]:
    """Return a list's item that starts with a label in Markdown."""
    if lines and not markdown.fences(lines)[0]:
        return [f"- {label}: {lines[0]}", *indented(lines[1:])]
    return [f"- {label}", *indented(lines)]


def indented(lines: Iterable[str]) -> list[str]:
    """Return the lines as the further lines of a list's item."""
    return [line and f"  {line}" for line in lines]


def with_fences_closed(lines: list[str]) -> list[str]:
    """Return the lines with the end of a code block that they leave open.

    A comment may end inside its example, and what follows on the page is no part of that.
    """
    left_open = markdown.fences([*lines, ""])[-1]
    return [*lines, left_open.closer] if left_open else lines
