"""The result of `query_content`: previews, extracts and files, and how they are rendered.

The style shapes only what surrounds a document. Its own text is never restyled.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from docpeek.model import ids, markdown, urls
from docpeek.model.errors import Problem
from docpeek.rendering.reports import Part, Report, Result, SiteInfo, as_shown, closing_notes
from docpeek.rendering.style import Style
from docpeek.settings.reading import ContentFormat

_SIGNATURE_REACH = 300  # how far into a document's content its signature may start


@dataclass(frozen=True)
class OutlineItem:
    """A member or subsection of an extract, which can be extracted by itself."""

    content_id: str
    name: str
    parts: tuple[str, ...] = ()  # their names, if this item lists the document's parts


@dataclass(frozen=True)
class Asset:
    """An image or a download of a document."""

    content_id: str
    url: str
    media_type: str


@dataclass(frozen=True)
class ContentDocument:
    """A preview, an extracted object or section, or a file."""

    content_id: str
    name: str
    role: str
    url: str
    content: str
    lines_total: int
    truncated: bool
    signature: str | None = None
    title: str | None = None
    next_offset: int | None = None
    outline: tuple[OutlineItem, ...] = ()
    assets: tuple[Asset, ...] = ()
    added_in: str | None = None
    deprecated: str | None = None
    media_type: str | None = None
    disposition: str | None = None
    encoding: str | None = None
    site: str | None = None  # its site's location, when several were searched
    part: str | None = None  # the parameter, field, option or row that `content` is about
    unstable: str | None = None
    within: str | None = None  # its page, where a result on another page has the same name
    defined_at: str | None = None  # a package's file and the first line there: `kit/_io.py:12`
    doc_from: str | None = None  # the object or the place that its text is copied or inherited from
    _file: bytes | None = field(default=None, repr=False)  # an asset exactly as it was served
    _is_prose: bool = field(default=False, repr=False)  # it goes by its title, not by its name
    _language: str = field(default="", repr=False)  # the processor that read it, if it is a symbol

    @property
    def _headline(self) -> str:
        """What the document is shown as: a section's title, or an object's name."""
        return (self._is_prose and self.title) or self.name


@dataclass(frozen=True)
class ContentQueryResult(Result):
    """The ranked previews for a term, or the one document that was extracted."""

    location: str
    term: str
    documents: tuple[ContentDocument, ...]
    sites: tuple[SiteInfo, ...]
    warnings: tuple[Problem, ...]
    _is_extract: bool = field(default=False, repr=False)

    def _report(self, style: Style) -> Report:
        parts = [
            _file_part(document, style)
            if document.media_type
            else _text_part(document, None if self._is_extract else rank, style)
            for rank, document in enumerate(self.documents, 1)
        ]
        return Report(parts, content_notes(self, style))


def content_notes(result: ContentQueryResult, style: Style) -> str:
    """Return the notes below the documents, with a hint on how to read on."""
    documents, hints, hint = result.documents, style.hints, ""
    if documents and (offset := documents[0].next_offset) is not None:
        total = documents[0].lines_total
        hint = f"This stops at line {offset} of {total}. {hints.resume.format(offset=offset)}"
    elif documents and hints.extract and not result._is_extract and style.verbosity != "compact":
        has_parts = any(document.part for document in documents)
        hint = f"{hints.extract}\n\n{hints.part}" if has_parts else hints.extract
    # Previews give their places relative to the root, which they name only if there are several.
    names_root = not result._is_extract and any(not document.site for document in documents)
    return closing_notes(result.sites, result.warnings, style, hint, names_root=names_root)


def document_facts(document: ContentDocument, style: Style) -> list[str]:
    """Return the short facts beside a document's name, such as its role and its length."""
    nightly = "nightly" in (document.unstable or "")
    facts = [
        document.role,
        document.within and f"in {style.literal(document.within)}",
        f"{document.lines_total} line{'s' * (document.lines_total != 1)}",
        document.added_in and f"added in {document.added_in}",
        document.deprecated and "deprecated",
        document.unstable and ("nightly-only" if nightly else "experimental"),
        document.part and f"part {style.code(document.part)}",
    ]
    return list(filter(None, facts))


def extra_signature(document: ContentDocument) -> str:
    """Return the signature to show above the content; "" if that or the name has it already."""
    signature = document.signature or ""
    is_shown = f"\n{signature}\n```" in document.content[: len(signature) + _SIGNATURE_REACH]
    is_shown = is_shown or document.content.replace("`", "") == signature
    return "" if is_shown or signature == document.name else signature


def _text_part(document: ContentDocument, rank: int | None, style: Style) -> Part:
    """Lay out a preview, which has a rank, or an extract, which has none."""
    name = (style.literal if document._is_prose else style.code)(document._headline)
    title = f"{name} ({', '.join(document_facts(document, style))})"
    shown_id = short_id(document) if rank else document.content_id
    fields = [("Content ID", shown_id)]
    if document.defined_at:  # a symbol's URL leads nowhere that its ID does not
        fields.insert(0, ("Defined at", document.defined_at))
    elif style.verbosity == "verbose" or (style.verbosity == "standard" and not rank):
        fields.insert(0, ("URL", document.url))
    elif style.verbosity == "standard" and not shown_id.startswith("./"):
        root = ids.split(ids.text_of(document.content_id))[0]
        fields.insert(0, ("Page", document.url.partition("#")[0].removeprefix(f"{root}/") or "/"))
    if document.site:
        fields.insert(0, ("Site", as_shown(document.site)))
    blocks = [style.heading(f"{rank}. {title}", 2) if rank else style.heading(title)]
    blocks.append("\n".join(f"- {style.field(*field)}" for field in fields))
    if signature := extra_signature(document):
        blocks.append(style.code(signature) if rank else style.block(signature))
    blocks.append(document.content if style.is_markdown else markdown.plain(document.content))
    blocks += appendices(document, style)
    return Part(document.name, document.url, "\n\n".join(filter(None, blocks)))


def appendices(document: ContentDocument, style: Style) -> list[str]:
    """Return the blocks after a document's content: its parts, its outline and its assets."""
    lists = {
        "Outline": [
            f"{style.code(i.name)}: {i.content_id}" for i in document.outline if not i.parts
        ],
        "Assets": [
            f"{asset.url} ({asset.media_type}): {asset.content_id}" for asset in document.assets
        ],
    }
    offers = [
        f"{style.field(item.name.capitalize(), ', '.join(map(style.code, item.parts)))}. "
        f"{style.hints.part}"
        for item in document.outline
        if item.parts
    ]
    return offers + [
        "\n".join([style.strong(f"{title}, with content IDs:"), *(f"- {item}" for item in items)])
        for title, items in lists.items()
        if items
    ]


def describe_file(document: ContentDocument) -> str:
    """Return a line with a file's name, media type, size and URL."""
    size = len(document._file or b"")
    return f"{document.name} ({document.media_type}, {size:,} bytes) from {document.url}"


def _file_part(document: ContentDocument, style: Style) -> Part:
    """Lay out an extracted file: a text file in a code block, and a binary one as base64."""
    part = Part(
        document.name,
        document.url,
        document.content,
        document.media_type or "",
        document.disposition or "",
    )
    fields = [("File", describe_file(document)), ("Content ID", document.content_id)]
    if document.encoding:
        fields += [("Disposition", part.disposition), ("Encoding", document.encoding)]
    head = "\n".join(f"- {style.field(*field)}" for field in fields)
    if document.encoding:
        return part._replace(body=head, base64=document.content)
    if style.content_format == ContentFormat.MIME:  # the part's headers say it all
        return part
    return part._replace(body=f"{head}\n\n{style.block(document.content)}")


def short_id(document: ContentDocument) -> str:
    """Return the name or the `./path` that does for a preview's ID beside its location.

    One of several sites on the web keeps its full ID, since its root may not be enough to open it.
    """
    root, name = ids.split(ids.text_of(document.content_id))
    is_enough = root and not (document.site and urls.is_remote(document.site))
    return name if is_enough and not ids.text_of(name) else document.content_id


def is_extracted_by_name(document: ContentDocument) -> bool:
    """Return whether the name that a document is shown under would do as its content ID."""
    return ids.split(ids.text_of(document.content_id))[1] == document._headline


def term_finder(result: ContentQueryResult) -> Callable[[str], Iterator[tuple[int, int]]]:
    """Return a function that yields the start and end of each of the term's words in a text.

    A word is found in any form that the search would match, in the documents' own language too.
    """
    from docpeek.analysis.lexicon import Lexicon, WrittenWords
    from docpeek.analysis.words import WORD, stemmed_text
    from docpeek.search.question import parse_question

    shown = WrittenWords(document.content for document in result.documents)
    question = parse_question(result.term, None, Lexicon(result.term, [shown.table()]))
    stems = {stem for word in question.words for stem in word.own_stems}
    return lambda text: (
        word.span()
        for word in WORD.finditer(text)
        if stems.intersection(stemmed_text(word[0]).split())
    )
