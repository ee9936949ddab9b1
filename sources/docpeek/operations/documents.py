"""Presents a unit as a `ContentDocument`: the fields that every document has, and previews."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from docpeek.analysis import signatures
from docpeek.analysis.categories import is_stock_heading
from docpeek.analysis.features import subject_of
from docpeek.analysis.summaries import summary_line
from docpeek.apis.definitions import paragraphs
from docpeek.model import ids, markdown, roles, truncation, version_notes
from docpeek.model.text import clean, shorten
from docpeek.rendering.documents import ContentDocument
from docpeek.search.excerpts import excerpt_for
from docpeek.search.scoring import Hit
from docpeek.sites.site import LocatedSection

_LINE_WIDTH = 300
SIGNATURE_WIDTH = 110

# The size of a preview's text, unless the caller gives a number of lines
_PREVIEW_LINES = 3
_PREVIEW_CHARACTERS = 170
_REACH = 50  # how many lines of the text are looked at for each line that is shown
_TITLE_WIDTH = 40


class Size(NamedTuple):
    """The most lines and characters that the caller wants of each document. None is no limit."""

    lines: int | None
    characters: int | None


def document_of(section: LocatedSection, own: list[str], lines_total: int) -> ContentDocument:
    """Return a unit's document with every field but its content.

    `own` is the unit's text without the units nested in it.
    """
    entry, unit = section.entry, section.unit
    declared = section.declared
    title = (unit.role == roles.PASSAGE and entry.title) or unit.title
    return ContentDocument(
        ids.encode(section.site.root, entry.object),
        entry.name,
        entry.role,
        section.site.url(entry.url),
        content="",
        lines_total=lines_total,
        truncated=False,
        signature=unit.signature or None,
        title=None if unit.signature else title or None,
        added_in=version_notes.added_in(own),
        deprecated=section.deprecation(own),
        unstable=version_notes.instability(own),
        defined_at=str(declared.span) if declared and declared.span else None,
        doc_from=(declared and declared.doc_from) or None,
        _is_prose=entry.kind in roles.PROSE_KINDS,
        _language=section.site.record.processor if declared else "",
    )


def readable(document: ContentDocument, text: str) -> str:
    """Return some of a document's text as Markdown for a person, with any docstring laid out."""
    if not document._language:
        return text
    from docpeek.apis.language import language_of

    # Markup can spell a control character, so the result is cleaned again.
    return clean(language.readable(text)) if (language := language_of(document._language)) else text


def expanded_text(section: LocatedSection) -> list[str]:
    """Return a unit's lines, with what its types allow between its own text and its members.

    A page lacks those lines, since every function that uses a type would be found by them.
    """
    lines, types = section.text(), expansion_lines(section)
    if not types:
        return lines
    own = section.text(own=True)
    members = lines[len(own) :] if section.unit.body < section.unit.end else []
    return paragraphs(own, ["**Types**", *types], members[bool(own) :])


def expansion_lines(section: LocatedSection, parameter: str = "") -> list[str]:
    """Return a symbol's expansions, or those of one parameter, each after an empty line."""
    used = (
        each.lines for each in section.expansions if not parameter or parameter in each.parameters
    )
    return [line for block in used for line in ("", *block)]


def short_signature(section: LocatedSection, width: int) -> str:
    """Return a unit's signature on one line.

    A package's class is shown as the way to call it, and any other symbol by its declaration.
    """
    head, declared = section.unit.signature, section.declared
    if declared and declared.calls and declared.kind == "class":
        head = "\n".join(each.text for each in declared.calls)
    elif declared and declared.calls and declared.signatures[0].parameters is None:
        head = declared.signatures[0].text
    return signatures.first_form(head, width)


def preview(section: LocatedSection, term: str, hit: Hit, size: Size) -> ContentDocument:
    """Return a unit as a few lines by which a reader can choose it.

    Those are the part that was found, the passage that best answers the hit's question, or else
    the unit's opening.
    """
    unit, lines, own = section.unit, section.text(), section.text(own=True)
    total = _PREVIEW_CHARACTERS if size.lines is None else None
    name, shown, _ = excerpt_for(section, own, term, hit.question, total or _LINE_WIDTH, hit.part)
    count = _PREVIEW_LINES if size.lines is None else size.lines
    reach = _REACH * (count + 1)
    opening = markdown.unwrapped(lines[:reach])
    # An object without a description shows nothing, since its text would repeat its signature.
    declared = section.declared
    if not shown and not (unit.signature and (unit.body >= unit.end or (declared and not own))):
        shown = opening[summary_line(opening, unit.signature) :]
    document = document_of(section, own, len(expanded_text(section)))
    width = SIGNATURE_WIDTH if total else _LINE_WIDTH
    with_part = name and signatures.form_with(section.symbol, name)
    head = signatures.first_form(with_part, width) if with_part else short_signature(section, width)
    notes = (shorten(n or "", SIGNATURE_WIDTH) for n in (document.deprecated, document.unstable))
    texts = [head, *notes]
    if size.characters:  # the signature, each note and the text get equal shares
        share = max(1, size.characters // (1 + sum(map(bool, texts))))
        texts = [shorten(text, share) for text in texts]
        total = min(total or size.characters, max(1, size.characters - sum(map(len, texts))))
    text, end = truncation.preview(shown, count, _LINE_WIDTH, total)
    title = document.title and _title_with_page(section, document.title)
    return dataclasses.replace(
        document,
        content=text,
        truncated=bool(shown) and (end < len(opening) or shown != opening or len(lines) > reach),
        signature=texts[0] or None,
        deprecated=texts[1] or None,
        unstable=texts[2] or None,
        title=None if title == document.name else title,
        part=name or None,
    )


def disambiguated(
    previews: Sequence[tuple[LocatedSection, ContentDocument]],
) -> list[ContentDocument]:
    """Return the previews, with `within` set where several pages have a result of the same name."""
    namesakes: defaultdict[str, list[LocatedSection]] = defaultdict(list)
    for section, document in previews:
        namesakes[document._headline.lower()].append(section)
    return [
        dataclasses.replace(
            document, within=_page_label(section, namesakes[document._headline.lower()])
        )
        for section, document in previews
    ]


def _page_label(section: LocatedSection, namesakes: Sequence[LocatedSection]) -> str | None:
    """Return a label for the section's page, or None if its namesakes are all on that page.

    The label is the page's title if that tells them apart, and otherwise its path.
    """
    if section.declared:  # its `defined_at` says more, and its page may be a private module
        return None
    others = [f for f in namesakes if f.site is section.site and f.page.path != section.page.path]
    if not others:
        return None
    title, is_section = _page_title(section), section.unit != section.page.units[0]
    is_distinct = is_section and title not in map(_page_title, others)
    return title if is_distinct else unquote(section.page.path) or "/"


def _page_title(section: LocatedSection) -> str:
    """Return the title of a section's page, without the site's name after a dash."""
    return shorten(section.page.units[0].title.partition(" — ")[0], _TITLE_WIDTH)


def _title_with_page(section: LocatedSection, title: str) -> str:
    """Return a section's title, after its subject if it is like "Examples", or else is short."""
    page, position = section.page, section.page.layout.positions.get(section.unit)
    if position and is_stock_heading(title):
        return f"{shorten(subject_of(page.layout, position), _TITLE_WIDTH)} › {title}"
    is_section = section.entry.is_heading and section.unit != page.units[0]
    return f"{_page_title(section)} › {title}" if is_section and len(title.split()) < 3 else title
