"""Pages that are made of definitions in source code."""

import dataclasses
import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from docpeek.plugin import Ancestry, Detection, Download, Page, checkpoint, markdown
from docpeek_processors.toolkit.markdown.pages import split_markdown
from docpeek_processors.toolkit.outline import OpenUnit, Outline


class Definition(NamedTuple):
    name: str  # in full; it is the anchor too
    role: str
    depth: int  # from 1, for what the page as a whole is about
    signature: str  # one line for each overload
    lines: Sequence[str]  # of Markdown
    deprecation: str = ""
    ancestry: Ancestry | None = None

    def as_data(self) -> tuple[object, ...]:
        return (*self[:-1], self.ancestry and tuple(self.ancestry))


def as_download(url: str, definitions: Iterable[Definition]) -> Download:
    return Download(url, json.dumps(list(definitions)).encode(), "application/json")


def split(site: Detection, download: Download) -> Page:
    """A page of definitions, or one of the Markdown that comes with them."""
    if download.media_type != "application/json":
        return split_markdown(
            download.text, download.url, site.root, folder=site.details.get("folder", "")
        )
    outline, definitions = Outline(), list(map(Definition._make, json.loads(download.body)))
    for name, role, depth, signature, lines, _, _ in definitions:
        checkpoint()
        outline.close(depth)
        outline.lines += [""] * bool(outline.lines)
        outline.pending.append(name)
        start = len(outline.lines)
        heads = map(markdown.code_span, (signature or name).split("\n"))
        outline.add([f"{'#' * min(6, depth)} {head}" for head in heads])
        outline.open(OpenUnit(depth, name, name, role, signature, start, len(outline.lines)))
        if lines:
            outline.add(["", *lines])
    page = outline.page(download.url)
    notes = {each.name: each.deprecation for each in definitions}
    return dataclasses.replace(
        page,
        units=[unit._replace(deprecation=notes.get(unit.anchor, "")) for unit in page.units],
        ancestries={each.name: Ancestry(*each.ancestry) for each in definitions if each.ancestry},
    )


def deprecation_note(message: str) -> str:
    return f"Deprecated: {' '.join(message.split())}" if message.strip() else "Deprecated"


def paragraphs(*blocks: Sequence[str]) -> list[str]:
    """The blocks that have lines, with an empty line between them."""
    return [line for block in blocks if block for line in ("", *block)][1:]


def titled(title: str, lines: Sequence[str]) -> list[str]:
    return [f"**{title}**", "", *lines] if lines else []


def list_item(name: str, lines: Sequence[str]) -> list[str]:
    """A parameter or the like, and its text."""
    return labelled_item(markdown.code_span(name), lines)


def labelled_item(label: str, lines: Sequence[str]) -> list[str]:
    if lines and not markdown.fences(lines)[0]:
        return [f"- {label}: {lines[0]}", *indented(lines[1:])]
    return [f"- {label}", *indented(lines)]


def indented(lines: Iterable[str]) -> list[str]:
    """As the further lines of a list's item."""
    return [line and f"  {line}" for line in lines]


def with_fences_closed(lines: list[str]) -> list[str]:
    """A comment may end inside its example, and what follows on the page is no part of that."""
    left_open = markdown.fences([*lines, ""])[-1]
    return [*lines, left_open.closer] if left_open else lines
