"""The framing of documents. A document's own text is never restyled."""

from docpeek.model import markdown
from docpeek.rendering.formatters import Part, Report
from docpeek.rendering.notes import notes
from docpeek.rendering.results import ContentDocument, ContentQueryResult
from docpeek.rendering.style import Style
from docpeek.settings.flags import ContentFormat


def content_report(result: ContentQueryResult, style: Style) -> Report:
    is_extract = result._is_extract
    parts = [
        _file_part(document, style)
        if document.media_type
        else _text_part(document, 0 if is_extract else number, style)
        for number, document in enumerate(result.documents, 1)
    ]
    hint = style.hints.extract if parts and not is_extract and style.verbosity != "compact" else ""
    if hint and any(document.part for document in result.documents):
        hint += f"\n\n{style.hints.part}"
    if parts and (offset := result.documents[0].next_offset) is not None:
        total = result.documents[0].lines_total
        hint = f"This stops at line {offset} of {total}. {style.hints.resume.format(offset=offset)}"
    return Report(parts, notes(result.sites, result.warnings, style, hint))


def headline(document: ContentDocument, style: Style) -> str:
    return (style.literal if document._is_prose else style.code)(document._headline)


def facts(document: ContentDocument, style: Style) -> list[str]:
    nightly = "nightly" in (document.unstable or "")
    said = [
        document.role,
        document.within and f"in {style.literal(document.within)}",
        f"{document.lines_total} line{'s' * (document.lines_total != 1)}",
        document.added_in and f"added in {document.added_in}",
        document.deprecated and "deprecated",
        document.unstable and ("nightly-only" if nightly else "experimental"),
        document.part and f"part {style.code(document.part)}",
    ]
    return list(filter(None, said))


def own_signature(document: ContentDocument) -> str:
    """The signature, unless the content or the name shows it already."""
    signature = document.signature or ""
    is_shown = f"\n{signature}\n```" in document.content[: len(signature) + 300]
    is_shown = is_shown or document.content.replace("`", "") == signature
    return "" if is_shown or signature == document.name else signature


def _text_part(document: ContentDocument, number: int, style: Style) -> Part:
    """`number` is a preview's place in the ranking; an extract has none."""
    title = f"{headline(document, style)} ({', '.join(facts(document, style))})"
    fields = [("Content ID", document.content_id)]
    if style.verbosity != "compact":
        fields.insert(0, ("URL", document.url))
    if document.site:
        fields.insert(0, ("Site", document.site))
    blocks = [style.heading(f"{number}. {title}", 2) if number else style.heading(title)]
    blocks.append("\n".join(f"- {style.field(*field)}" for field in fields))
    if signature := own_signature(document):
        blocks.append(style.code(signature) if number else style.block(signature))
    blocks.append(document.content if style.is_markdown else markdown.plain(document.content))
    blocks += appendices(document, style)
    return Part(document.name, document.url, "\n\n".join(filter(None, blocks)))


def appendices(document: ContentDocument, style: Style) -> list[str]:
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
    size = len(document._file or b"")
    return f"{document.name} ({document.media_type}, {size:,} bytes) from {document.url}"


def _file_part(document: ContentDocument, style: Style) -> Part:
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
