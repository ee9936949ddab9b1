"""A unit as a document: a short preview, or the whole of it."""

import dataclasses

from docpeek import ids
from docpeek.errors import Problem
from docpeek.markdown import truncation
from docpeek.queries import notes
from docpeek.queries.assets import assets_of
from docpeek.results import ContentDocument, OutlineItem
from docpeek.search import passages
from docpeek.search.finder import Hit
from docpeek.sites import pages
from docpeek.sites.names import Listing
from docpeek.text import one_line, shorten

_PREVIEW_LINES = 3
_PREVIEW_CHARACTERS = 170  # by default; ten such previews stay under 6,000 characters of JSON
_LINE_WIDTH = 300
_SIGNATURE_WIDTH = 110
_OUTLINE_MAX = 50


def preview(hit: Hit, lines_max: int | None, characters_max: int | None) -> ContentDocument:
    page, unit = hit.sheet.page, hit.unit
    lines = pages.body(page, unit)
    own = pages.body(page, unit, own=True)
    total = _PREVIEW_CHARACTERS if lines_max is None else None
    total = min(filter(None, (total, characters_max)), default=None)
    shown = hit.question and passages.passage(own, hit.question, total or _LINE_WIDTH)
    if not shown:
        is_bare = unit.signature and unit.body >= unit.end  # the signature is all there is
        shown = [] if is_bare else lines[passages.summary(lines, unit.signature) :]
    count = _PREVIEW_LINES if lines_max is None else lines_max
    text, end = truncation.preview(shown, count, _LINE_WIDTH, total)
    document = _document(
        hit, text, len(lines), truncated=bool(shown) and (end < len(lines) or shown != lines)
    )
    signature = shorten(
        _first_signature(unit.signature), _SIGNATURE_WIDTH if total else _LINE_WIDTH
    )
    deprecated = document.deprecated and shorten(document.deprecated, _SIGNATURE_WIDTH)
    title = document.title and _telling_title(hit, document.title)
    title = None if title == document.name else title
    return dataclasses.replace(
        document, signature=signature or None, deprecated=deprecated, title=title
    )


def extract(
    hit: Hit, offset: int, lines_max: int | None, characters_max: int | None
) -> ContentDocument:
    page, unit = hit.sheet.page, hit.unit
    lines = pages.body(page, unit)
    text, end = truncation.cut(lines, offset, lines_max, characters_max)
    is_cut = end < len(lines)
    inside = [hit.sheet.entries[position] for position in pages.children(page, unit) if is_cut]
    outline = [*inside, *_members_beside(hit)] if not offset else []
    if (characters_max or lines_max is not None) and len(outline) > _OUTLINE_MAX:
        message = (
            f"The outline has the first {_OUTLINE_MAX} of {len(outline)} parts. "
            f"Search the inventory for {hit.entry.name!r} to list the rest."
        )
        hit.site.session.warn(Problem("outline-cut", message, hit.site.root))
        del outline[_OUTLINE_MAX:]
    return dataclasses.replace(
        _document(hit, text, len(lines), truncated=is_cut or offset > 0),
        next_offset=end if is_cut else None,
        outline=tuple(
            OutlineItem(ids.encode(hit.site.root, entry.object), entry.title or entry.name)
            for entry in outline
        ),
        assets=assets_of(hit.site.root, hit.sheet.path, lines[offset:end]),
    )


def _first_signature(signature: str) -> str:
    """One overload, or the head of a long declaration, on one line."""
    first, *rest = signature.split("\n")
    is_whole = first.count("(") == first.count(")") > 0 or first.endswith("{")
    return f"{first} …" if rest and is_whole else one_line(signature)


def _members_beside(hit: Hit) -> list[Listing]:
    """An object's members, where they follow it and so are no part of its text."""
    prefixes = f"{hit.entry.name}.", f"{hit.entry.name}::"
    return [
        entry
        for unit, entry in zip(hit.sheet.page.units, hit.sheet.entries, strict=True)
        if hit.unit.signature and unit.start >= hit.unit.end and entry.name.startswith(prefixes)
    ]


def _telling_title(hit: Hit, title: str) -> str:
    """A title such as "Examples" says little without the page that it is on."""
    page = hit.sheet.page.units[0]
    is_vague = hit.entry.is_heading and hit.unit != page and len(title.split()) < 3
    return f"{shorten(page.title.partition(' — ')[0], 40)} › {title}" if is_vague else title


def _document(hit: Hit, content: str, lines_total: int, *, truncated: bool) -> ContentDocument:
    entry, unit = hit.entry, hit.unit
    own = pages.body(hit.sheet.page, unit, own=True)
    title = (
        ""
        if unit.signature
        else entry.title or unit.title
        if unit.role == "passage"
        else unit.title
    )
    return ContentDocument(
        ids.encode(hit.site.root, entry.object),
        entry.name,
        entry.role,
        hit.site.url(entry.url),
        content,
        lines_total,
        truncated,
        signature=unit.signature or None,
        title=title or None,
        added_in=notes.added_in(own),
        deprecated=notes.deprecation(own, entry.name),
    )
