"""A unit, or one part of it, as a document within the caller's size."""

import dataclasses
import re
from collections.abc import Sequence

from docpeek.analysis.parts import SIGNATURE, Parts, Piece
from docpeek.analysis.signatures import first_form, form_with
from docpeek.model import markdown, truncation
from docpeek.model.errors import ContentNotFound
from docpeek.model.link_thinning import thinned
from docpeek.model.problems import Problem
from docpeek.model.text import shorten, some_of
from docpeek.operations.assets import assets_of
from docpeek.operations.documents import SIGNATURE_WIDTH, Size, document_of
from docpeek.operations.outlines import PARTS, members_beside, outline_of, parts_beside, weight_of
from docpeek.rendering.results import ContentDocument
from docpeek.search.resolving import resolve
from docpeek.sites.lookup import Found, at_entry

_NAMES_SHOWN = 100
_OPTIONS = re.compile(r"(?i)opts|options|config|params|props|settings")


def extract(found: Found, offset: int, size: Size) -> ContentDocument:
    linked = found.text()
    whole = document_of(found, found.text(own=True), len(linked))
    lines = thinned(linked, whole.url, found.site.root)
    document = _within(found, whole, lines, offset, size)
    if not offset:
        outline = outline_of(found, linked, size, is_cut=document.truncated)
        if document.truncated and size.characters:
            size = size._replace(characters=size.characters - weight_of(outline, size))
            document = _within(found, whole, lines, offset, size)
        document = dataclasses.replace(document, outline=outline)
    return _with_assets(found, document, linked, offset)


def extract_part(found: Found, name: str, offset: int, size: Size) -> ContentDocument:
    """The document goes by the name of the whole, and `part` says what it holds of that."""
    name, linked, _ = _piece(found, name)
    declared = found.unit.signature
    signature = form_with(declared, name) or first_form(declared, SIGNATURE_WIDTH)
    whole = document_of(found, found.text(own=True), len(linked))
    whole = dataclasses.replace(whole, signature=signature or None, part=name)
    document = _within(found, whole, thinned(linked, whole.url, found.site.root), offset, size)
    return _with_assets(found, document, linked, offset)


def _with_assets(
    found: Found, document: ContentDocument, linked: Sequence[str], offset: int
) -> ContentDocument:
    """Those of the lines that it shows. `linked` still has the links that were thinned out."""
    shown = linked[offset : document.next_offset]
    return dataclasses.replace(document, assets=assets_of(found.site.root, found.page.path, shown))


def _piece(found: Found, name: str) -> Piece:
    parts = Parts(found.text(), found.unit.signature)
    pieces = parts.named(name)
    if len(pieces) == 1 and not pieces[0].is_in_passing:
        return pieces[0]
    member = _member(found, name) or _field(found, name, parts)
    text = ["", *member.text()] if member and member.unit.body < member.unit.end else []
    if len(pieces) == 1 and not text:
        return pieces[0] if pieces[0].lines else _declaration(found, pieces[0].name, parts)
    if member:
        heads = (member.unit.signature or member.entry.name).split("\n")
        return Piece(name, [*(f"## {markdown.code_span(head)}" for head in heads), *text])
    if name == PARTS and (names := [*parts.names, *parts_beside(found)]):
        return Piece(name, [f"- {markdown.code_span(each)}" for each in names])
    raise _unknown_part(found, name, parts, [piece.name for piece in pieces])


def _declaration(found: Found, name: str, parts: Parts) -> Piece:
    message = f"The text of {found.entry.name} does not describe {name}."
    found.site.context.query.warn(Problem("undescribed-part", message, found.site.root))
    declared = parts.parameters.get(name)
    return Piece(name, [markdown.code_span(declared.text if declared else name)])


def _member(found: Found, name: str) -> Found | None:
    """One that follows the object, has a page of its own, or is inherited."""
    language = found.site.names.language
    beside = [entry for entry in members_beside(found) if language.parts(entry.name)[-1] == name]
    if not beside and found.entry.is_object:
        beside = resolve(found.site, f"{found.entry.name}{language.separator}{name}")
    return at_entry(found.site, beside[0]) if beside else None


def _field(found: Found, name: str, parts: Parts) -> Found | None:
    """Of the type of a parameter that gathers options, as `options.locale` or `locale` is."""
    owner, _, short = name.rpartition(".")
    for parameter in parts.parameters.values() if name not in parts.parameters else ():
        kind = re.match(r"[\w.$]+", parameter.type)
        is_meant = parameter.name == owner or (not owner and _OPTIONS.search(parameter.name))
        if kind and is_meant and (entries := resolve(found.site, f"{kind[0]}.{short}")):
            return at_entry(found.site, entries[0])
    return None


def _unknown_part(found: Found, name: str, parts: Parts, meanings: list[str]) -> ContentNotFound:
    whole = found.entry.name if found.entry.is_object else found.unit.title
    if meanings:
        message = f"{whole} has several parts {name!r}. Give one of: "
        message += f"{some_of(meanings, _NAMES_SHOWN)}."
    elif names := [*parts.names, *parts_beside(found)]:
        message = f"{whole} has no part {name!r}. Its parts are: {some_of(names, _NAMES_SHOWN)}."
        message += f" The part {PARTS!r} lists them all." * (len(names) > _NAMES_SHOWN)
    else:
        message = f"{whole} has no part {name!r}, nor any other. Extract it without a part."
    return ContentNotFound(message, found.site.url(found.entry.url), "unknown-part")


def _within(
    found: Found, whole: ContentDocument, lines: Sequence[str], offset: int, size: Size
) -> ContentDocument:
    """The document with as much of the lines as its signature and its notes leave room for."""
    query = found.site.context.query
    signature, room = _signature_within(whole.signature or "", lines, size)
    notes = [whole.deprecated or "", whole.unstable or ""]
    if room.characters:
        notes = [shorten(note, max(20, room.characters // 4)) for note in notes]
        room = room._replace(characters=max(1, room.characters - sum(map(len, notes))))
    text, end = truncation.cut(lines, offset, *room)
    content = truncation.without_overlong_line(text, room.characters)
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


def _signature_within(signature: str, lines: Sequence[str], size: Size) -> tuple[str, Size]:
    """It may take a third of the size, and whatever the text leaves. Returns the rest of that too.

    Its first line is the document's heading, and so counts as no line.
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
