"""A unit as a few lines that let a reader choose."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import unquote

from docpeek.analysis import signatures
from docpeek.analysis.summaries import summary
from docpeek.model import markdown, truncation
from docpeek.model.text import shorten
from docpeek.operations.documents import LINE_WIDTH, SIGNATURE_WIDTH, Size, document_of
from docpeek.rendering.results import ContentDocument
from docpeek.search.passages import passage_for
from docpeek.search.question import Question
from docpeek.sites.lookup import Found

_LINES = 3
_CHARACTERS = 170  # of the text, by default
_REACH = 50  # lines of the text that are looked at for each that is shown
_TITLE_WIDTH = 40


def preview(found: Found, term: str, question: Question | None, size: Size) -> ContentDocument:
    """`question` is what it is to answer, if it is not just to say what the unit is."""
    unit, lines, own = found.unit, found.text(), found.text(own=True)
    total = _CHARACTERS if size.lines is None else None
    name, shown, _ = passage_for(found, own, term, question, total or LINE_WIDTH)
    count = _LINES if size.lines is None else size.lines
    reach = _REACH * (count + 1)
    opening = markdown.unwrapped(lines[:reach])
    if not shown and not (unit.signature and unit.body >= unit.end):  # that would only repeat it
        shown = opening[summary(opening, unit.signature) :]
    document = document_of(found, own, len(lines))
    head = (name and signatures.form_with(unit.signature, name)) or unit.signature
    head = signatures.first_form(head, SIGNATURE_WIDTH if total else LINE_WIDTH)
    notes = (shorten(n or "", SIGNATURE_WIDTH) for n in (document.deprecated, document.unstable))
    texts = [head, *notes]
    if size.characters:
        share = max(1, size.characters // (1 + sum(map(bool, texts))))
        texts = [shorten(text, share) for text in texts]
        total = min(total or size.characters, max(1, size.characters - sum(map(len, texts))))
    text, end = truncation.preview(shown, count, LINE_WIDTH, total)
    title = document.title and _telling_title(found, document.title)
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


def told_apart(previews: Sequence[tuple[Found, ContentDocument]]) -> list[ContentDocument]:
    """Namesakes on different pages each say where they are."""
    namesakes: defaultdict[str, list[Found]] = defaultdict(list)
    for found, document in previews:
        namesakes[document._headline.lower()].append(found)
    return [
        dataclasses.replace(document, within=_place(found, namesakes[document._headline.lower()]))
        for found, document in previews
    ]


def _place(found: Found, namesakes: Sequence[Found]) -> str | None:
    others = [f for f in namesakes if f.site is found.site and f.page.path != found.page.path]
    if not others:
        return None
    title, is_section = _page_title(found), found.unit != found.page.units[0]
    is_telling = is_section and title not in map(_page_title, others)
    return title if is_telling else unquote(found.page.path) or "/"


def _page_title(found: Found) -> str:
    return shorten(found.page.units[0].title.partition(" — ")[0], _TITLE_WIDTH)


def _telling_title(found: Found, title: str) -> str:
    """A title such as "Examples" says little without the page that it is on."""
    is_section = found.entry.is_heading and found.unit != found.page.units[0]
    return f"{_page_title(found)} › {title}" if is_section and len(title.split()) < 3 else title
