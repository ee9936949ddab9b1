"""A unit as a document: a short preview, or the whole of it."""

import dataclasses
import re
from typing import NamedTuple

from docpeek.analysis.summaries import summary
from docpeek.model import ids, roles, truncation, version_notes
from docpeek.model.entries import SiteEntry
from docpeek.model.problems import Problem
from docpeek.model.text import one_line, shorten
from docpeek.operations.assets import assets_of
from docpeek.rendering.results import ContentDocument, OutlineItem
from docpeek.search import excerpts
from docpeek.search.question import Question
from docpeek.sites.lookup import Found

_PREVIEW_LINES = 3
_PREVIEW_CHARACTERS = 170  # by default; ten such previews stay under 6,000 characters of JSON
_LINE_WIDTH = 300
_SIGNATURE_WIDTH = 110
_OUTLINE_MAX = 50


class Size(NamedTuple):
    """The most of each document that the caller wants."""

    lines: int | None
    characters: int | None


def preview(
    found: Found, question: Question | None, lines_max: int | None, characters_max: int | None
) -> ContentDocument:
    unit, lines, own = found.unit, found.text(), found.text(own=True)
    total = _PREVIEW_CHARACTERS if lines_max is None else None
    total = min(filter(None, (total, characters_max)), default=None)
    shown = question and excerpts.excerpt(own, question, total or _LINE_WIDTH)
    if not shown:
        is_bare = unit.signature and unit.body >= unit.end  # the signature is all there is
        shown = [] if is_bare else lines[summary(lines, unit.signature) :]
    count = _PREVIEW_LINES if lines_max is None else lines_max
    text, end = truncation.preview(shown, count, _LINE_WIDTH, total)
    document = _document(
        found, own, text, len(lines), truncated=bool(shown) and (end < len(lines) or shown != lines)
    )
    signature = shorten(
        _first_signature(unit.signature), _SIGNATURE_WIDTH if total else _LINE_WIDTH
    )
    deprecated = document.deprecated and shorten(document.deprecated, _SIGNATURE_WIDTH)
    title = document.title and _telling_title(found, document.title)
    title = None if title == document.name else title
    return dataclasses.replace(
        document, signature=signature or None, deprecated=deprecated, title=title
    )


def extract(
    found: Found, offset: int, lines_max: int | None, characters_max: int | None
) -> ContentDocument:
    page, lines = found.page, found.text()
    text, end = truncation.cut(lines, offset, lines_max, characters_max)
    is_cut = end < len(lines)
    inside = [page.entries[position] for position in page.layout.children(found.unit) if is_cut]
    outline = [*inside, *_members_beside(found)] if not offset else []
    if (characters_max or lines_max is not None) and len(outline) > _OUTLINE_MAX:
        message = (
            f"The outline has the first {_OUTLINE_MAX} of {len(outline)} parts. "
            f"Search the inventory for {found.entry.name!r} to list the rest."
        )
        found.site.context.query.warn(Problem("outline-cut", message, found.site.root))
        del outline[_OUTLINE_MAX:]
    return dataclasses.replace(
        _document(found, found.text(own=True), text, len(lines), truncated=is_cut or offset > 0),
        next_offset=end if is_cut else None,
        outline=tuple(
            OutlineItem(ids.encode(found.site.root, entry.object), entry.title or entry.name)
            for entry in outline
        ),
        assets=assets_of(found.site.root, page.path, lines[offset:end]),
    )


def _first_signature(signature: str) -> str:
    """One overload, or the head of a long declaration, on one line."""
    lines = re.sub(r"\A(@[\w.]+\(.*\n)+", "", signature).split("\n")  # annotations
    call = next((number for number, line in enumerate(lines) if "(" in line), 0)
    # What leads up to the name, such as a template's parameters, must leave room for it.
    is_crowded = sum(map(len, lines[:call])) > _SIGNATURE_WIDTH / 4 and lines[0].endswith(">")
    first, *rest = lines[call:] if is_crowded else lines
    is_closed = first.count("(") == first.count(")") > 0 or first.endswith("{")
    is_repeated = not first.startswith("@") and any(line[:8] == first[:8] for line in rest)
    if rest and (is_closed or is_repeated or first.startswith("-")):
        return f"{first} …"
    return one_line("\n".join([first, *rest]))


def _members_beside(found: Found) -> list[SiteEntry]:
    """An object's members, where they follow it and so are no part of its text."""
    prefixes = found.site.names.language.member_prefixes(found.entry.name)
    return [
        entry
        for unit, entry in zip(found.page.units, found.page.entries, strict=True)
        if found.unit.signature and unit.start >= found.unit.end and entry.name.startswith(prefixes)
    ]


def _telling_title(found: Found, title: str) -> str:
    """A title such as "Examples" says little without the page that it is on."""
    page = found.page.units[0]
    is_vague = found.entry.is_heading and found.unit != page and len(title.split()) < 3
    return f"{shorten(page.title.partition(' — ')[0], 40)} › {title}" if is_vague else title


def _document(
    found: Found, own: list[str], content: str, lines_total: int, *, truncated: bool
) -> ContentDocument:
    entry, unit = found.entry, found.unit
    title = (unit.role == roles.PASSAGE and entry.title) or unit.title
    return ContentDocument(
        ids.encode(found.site.root, entry.object),
        entry.name,
        entry.role,
        found.site.url(entry.url),
        content,
        lines_total,
        truncated,
        signature=unit.signature or None,
        title=None if unit.signature else title or None,
        added_in=version_notes.added_in(own),
        deprecated=unit.deprecation or version_notes.deprecation(own, entry.name),
        _is_prose=entry.kind in roles.PROSE,
    )
