"""Extracts a unit, or one part of it, as a document that fits the caller's size.

An extract also has an outline, which says what else can be asked for: the units inside and after
it, and its parts.
"""

import dataclasses
from collections.abc import Sequence

from docpeek.analysis.parts import SIGNATURE, Parts, Piece
from docpeek.analysis.signatures import form_with
from docpeek.apis.definitions import paragraphs
from docpeek.model import ids, markdown, truncation
from docpeek.model.api import Symbol
from docpeek.model.entries import SiteEntry
from docpeek.model.errors import ContentNotFound, Problem
from docpeek.model.memo import lazy_pattern
from docpeek.model.pages import Unit
from docpeek.model.text import shorten, some_of
from docpeek.model.truncation import thin_links
from docpeek.operations.assets import assets_of
from docpeek.operations.code_parts import part_in_code, warn_if_compiled
from docpeek.operations.documents import (
    SIGNATURE_WIDTH,
    Size,
    document_of,
    expanded_text,
    expansion_lines,
    short_signature,
)
from docpeek.rendering.documents import ContentDocument, OutlineItem
from docpeek.search.resolving import resolve
from docpeek.sites.site import LocatedSection, locate_entry

PARTS = "parts"  # the name of the part that lists all the others
PARTS_MARK = f"?{PARTS}"  # after an object, it makes the content ID of that list

_NAMES_MAX = 100  # of parts, in an outline or an error
_OUTLINE_ITEMS_MAX = 50
_OUTLINE_ROOM_MIN = 900  # characters. In less, an outline would show too little to choose from
# The name of a parameter that gathers options, such as `options` or `fetchOpts`
_OPTIONS_NAME = lazy_pattern(r"(?i)opts|options|config|params|props|settings")


def extract(section: LocatedSection, offset: int, size: Size) -> ContentDocument:
    """Return a unit's text from the line `offset` on. Only the first stretch has an outline."""
    linked = expanded_text(section)
    whole = document_of(section, section.text(own=True), len(linked))
    warn_if_compiled(section)
    lines = thin_links(linked, whole.url, section.site.root)
    document = _fitted(section, whole, lines, offset, size)
    if not offset:
        outline = _outline(section, linked, size, is_cut=document.truncated)
        if document.truncated and size.characters:
            # The outline's names take up to a third of the text's room. Its IDs are free.
            names = _characters_of(outline) - sum(len(item.content_id) for item in outline)
            size = size._replace(characters=size.characters - min(names, size.characters // 3))
            document = _fitted(section, whole, lines, offset, size)
        document = dataclasses.replace(document, outline=outline)
    return _with_assets(section, document, linked, offset)


def extract_part(section: LocatedSection, name: str, offset: int, size: Size) -> ContentDocument:
    """Return one part of a unit, such as a parameter.

    The document has the name of the whole unit, and its `part` says which part it holds.
    """
    name, linked, _ = part_in_code(section, name) or _find_part(section, name)
    linked = [*linked, *expansion_lines(section, name)]
    signature = form_with(section.symbol, name) or short_signature(section, SIGNATURE_WIDTH)
    whole = document_of(section, section.text(own=True), len(linked))
    whole = dataclasses.replace(whole, signature=signature or None, part=name)
    document = _fitted(
        section, whole, thin_links(linked, whole.url, section.site.root), offset, size
    )
    return _with_assets(section, document, linked, offset)


def _with_assets(
    section: LocatedSection, document: ContentDocument, linked: Sequence[str], offset: int
) -> ContentDocument:
    """Return the document with the assets of the lines that it shows.

    `linked` is the whole text, with the links that were thinned out of the document.
    """
    assets = assets_of(section.site.root, section.page.path, linked[offset : document.next_offset])
    return dataclasses.replace(document, assets=assets)


def _find_part(section: LocatedSection, name: str) -> Piece:
    """Return the part of a unit that has this name, or raise with the names that it does have.

    A part of the unit's own text wins, unless the text only mentions it in passing and a member of
    that name has a description.
    """
    parts = Parts(section.text(), section.symbol)
    if inner := _units_called(section, name):
        return Piece(name, paragraphs(*(_with_heading(section._replace(unit=u)) for u in inner)))
    pieces = parts.named(name)
    if len(pieces) == 1 and not pieces[0].is_in_passing:
        return pieces[0]
    member = _find_member(section, name) or _find_option(section, name, parts)
    if len(pieces) == 1 and not (member and member.unit.body < member.unit.end):
        from docpeek.apis.language import described_parameters

        described = described_parameters(section.symbol, section.site.record.processor)
        if (parameter := described.get(pieces[0].name)) and parameter.doc:
            return Piece(parameter.name, parameter.doc.split("\n"))
        return pieces[0] if pieces[0].lines else _undescribed_part(section, pieces[0].name, parts)
    if member:
        return Piece(name, _with_heading(member))
    for expansion in section.expansions:
        if keys := Parts(expansion.lines, Symbol("", "")).named(name.rpartition(".")[2]):
            return keys[0]
    if name == PARTS and (names := _part_names(section, parts)):
        return Piece(name, [f"- {markdown.code_span(each)}" for each in names])
    raise _unknown_part(section, name, parts, [piece.name for piece in pieces])


def _units_called(section: LocatedSection, name: str) -> list[Unit]:
    """Return a unit's symbols with this alias. Unlike their headings, they know their ends."""
    page, outer = section.page, section.unit
    inner = (
        u for u in page.units if outer.body <= u.start < outer.end and u.anchor in page.symbols
    )
    return [unit for unit in inner if name in unit.aliases.split()]


def _with_heading(section: LocatedSection) -> list[str]:
    unit = section.unit
    heads = (unit.signature or section.entry.name).split("\n")
    text = section.text() if unit.body < unit.end else []
    return paragraphs([f"## {markdown.code_span(head)}" for head in heads], text)


def _undescribed_part(section: LocatedSection, name: str, parts: Parts) -> Piece:
    """Return just the declaration of a parameter that the text does not describe, and warn."""
    message = f"The text of {section.entry.name} does not describe {name}."
    section.site.context.query.warn(Problem("undescribed-part", message, section.site.root))
    declared = parts.parameters.get(name)
    return Piece(name, [markdown.code_span(declared.text if declared else name)])


def _find_member(section: LocatedSection, name: str) -> LocatedSection | None:
    """Return an object's member that is outside its text: after it, elsewhere or inherited."""
    language = section.site.names.language
    beside = [entry for entry in _members_after(section) if language.parts(entry.name)[-1] == name]
    if not beside and section.entry.is_object:
        beside = resolve(section.site, f"{section.entry.name}{language.separator}{name}")
    return locate_entry(section.site, beside[0]) if beside else None


def _find_option(section: LocatedSection, name: str, parts: Parts) -> LocatedSection | None:
    """Return a field of the type of an options parameter, named as `options.locale` or `locale`."""
    owner, _, short = name.rpartition(".")
    for parameter in parts.parameters.values() if name not in parts.parameters else ():
        kind = parameter.type and parameter.type.without(["&"]).target
        is_meant = parameter.name == owner or (not owner and _OPTIONS_NAME.search(parameter.name))
        if kind and is_meant and (entries := resolve(section.site, f"{kind}.{short}")):
            return locate_entry(section.site, entries[0])
    return None


def _unknown_part(
    section: LocatedSection, name: str, parts: Parts, meanings: list[str]
) -> ContentNotFound:
    """Return the error for a part that does not exist, or that has several `meanings`."""
    whole = section.entry.name if section.entry.is_object else section.unit.title
    if meanings:
        message = f"{whole} has several parts {name!r}. Give one of: "
        message += f"{some_of(meanings, _NAMES_MAX)}."
    elif names := _part_names(section, parts):
        message = f"{whole} has no part {name!r}. Its parts are: {some_of(names, _NAMES_MAX)}."
        message += f" The part {PARTS!r} lists them all." * (len(names) > _NAMES_MAX)
    else:
        message = f"{whole} has no part {name!r}, nor any other. Extract it without a part."
    return ContentNotFound(message, section.site.url(section.entry.url), "unknown-part")


def _fitted(
    section: LocatedSection, whole: ContentDocument, lines: Sequence[str], offset: int, size: Size
) -> ContentDocument:
    """Return the document with as many lines as its signature and its notes leave room for."""
    query = section.site.context.query
    signature, room = _fitted_signature(whole.signature or "", lines, size)
    notes = [whole.deprecated or "", whole.unstable or ""]
    if room.characters:
        notes = [shorten(note, max(20, room.characters // 4)) for note in notes]
        room = room._replace(characters=max(1, room.characters - sum(map(len, notes))))
    text, end = truncation.cut(lines, offset, *room)
    content = truncation.shorten_overlong_lines(text, room.characters)
    if content != text:
        message = f"Line {offset} has {len(text):,} characters. Allow more to see all of it."
        query.warn(Problem("line-cut", message, whole.url))
    is_signature_cut = signature != (whole.signature or "")
    if is_signature_cut and not offset:
        message = f"The size limit cut the signature. The part {SIGNATURE!r} has all of it."
        query.warn(Problem("signature-cut", message, whole.url))
    return dataclasses.replace(
        whole,
        content=content,
        signature=signature or None,
        deprecated=notes[0] or None,
        unstable=notes[1] or None,
        truncated=end < len(lines) or offset > 0 or is_signature_cut or content != text,
        next_offset=end if end < len(lines) else None,
    )


def _fitted_signature(signature: str, lines: Sequence[str], size: Size) -> tuple[str, Size]:
    """Return the signature cut to fit, and the size that is left for the text.

    It may take a third of the size, and whatever the text does not need. Its first line is the
    document's heading, and so counts as no line.
    """
    heads, (lines_max, characters_max) = signature.split("\n"), size
    if lines_max is not None:
        kept = heads[: 1 + max(lines_max // 3, lines_max - len(lines))]
        signature = "\n".join(kept) + " …" * (kept != heads)
    if characters_max:
        left = characters_max - sum(len(line) + 1 for line in lines)
        signature = shorten(signature, max(characters_max // 3, left, 1))
        characters_max = max(1, characters_max - len(signature))
    return signature, Size(lines_max and lines_max - signature.count("\n"), characters_max)


def _outline(
    section: LocatedSection, text: Sequence[str], size: Size, *, is_cut: bool
) -> tuple[OutlineItem, ...]:
    """Return the members after a unit, its expanded types and, if it was cut, what is inside it.

    Units come with their IDs while there is room. Parts need only their names.
    """
    page, root = section.page, section.site.root
    inside = [page.entries[position] for position in page.layout.children(section.unit) if is_cut]
    entries = [*inside, *_members_after(section)]
    items = [OutlineItem(ids.encode(root, e.object), e.title or e.name) for e in entries]
    types = (each for each in section.expansions if each.object)
    items += (OutlineItem(ids.encode(root, each.object), each.name) for each in types)
    if size == (None, None):
        return tuple(items)
    room = size.characters and max(size.characters // 3, min(size.characters, _OUTLINE_ROOM_MIN))
    parts_room = room and room - _characters_of(items[:1])
    parts_item = _parts_item(section, text, entries, parts_room) if is_cut else []
    shown = items[:_OUTLINE_ITEMS_MAX]
    while room and shown[1:] and _characters_of([*shown, *parts_item]) > room:
        shown.pop()
    if len(shown) < len(items):
        message = (
            f"The outline has the first {len(shown)} of {len(items)} members and sections. "
            f"The part {PARTS!r} lists them all."
        )
        section.site.context.query.warn(Problem("outline-cut", message, root))
    return (*shown, *parts_item)


def _members_after(section: LocatedSection) -> list[SiteEntry]:
    """Return an object's members that follow it on the page, and so are no part of its text."""
    page, owner = section.page, section.unit
    prefixes = section.site.names.language.member_prefixes(section.entry.name)
    return [
        entry
        for unit, entry in zip(page.units, page.entries, strict=True)
        if owner.signature and unit.start >= owner.end and entry.name.startswith(prefixes)
    ]


def _part_names(section: LocatedSection, parts: Parts) -> list[str]:
    """Return every name that can be asked for as a part: the text's own, then the members'."""
    return [*parts.names, *_short_names(section, _members_after(section))]


def _short_names(section: LocatedSection, entries: Sequence[SiteEntry]) -> list[str]:
    """Return the last component of each entry's name, without repeats."""
    return list(dict.fromkeys(section.site.names.language.parts(e.name)[-1] for e in entries))


def _parts_item(
    section: LocatedSection, text: Sequence[str], listed: Sequence[SiteEntry], room: int | None
) -> list[OutlineItem]:
    """Return one outline item that names the parts which `listed` does not, or else nothing.

    `room` is the most characters that it may take.
    """
    parts = Parts(text, section.symbol)
    taken = {*_short_names(section, listed), *(entry.title or entry.name for entry in listed)}
    rows = {part.name for part in parts.marked if part.kind == "row" and part.division is not None}
    if listed and (taken | rows).issuperset(parts.terms):  # its sections lead to all of them
        return []
    names = [name for name in parts.names if name not in taken]
    content_id = ids.encode(section.site.root, section.entry.object + PARTS_MARK)
    shown = names[:_NAMES_MAX]
    while room and shown[1:] and len(content_id) + sum(len(name) + 2 for name in shown) > room:
        shown.pop()
    title = PARTS if shown == names else f"{PARTS}, the first {len(shown)} of {len(names)}"
    return [OutlineItem(content_id, title, tuple(shown))] if shown else []


def _characters_of(items: Sequence[OutlineItem]) -> int:
    """Return about how many characters some outline items take when they are shown."""
    return sum(
        len(text) + 2 for item in items for text in (item.content_id, item.name, *item.parts)
    )
