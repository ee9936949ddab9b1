"""Turning an outcome into a tool result, in the shape that its client can use."""

import json
from typing import NamedTuple

from mcp.types import (
    BlobResourceContents,
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ImageContent,
    ResourceLink,
    TextContent,
)

from docpeek.model.errors import DocpeekError
from docpeek.model.text import clean
from docpeek.rendering.catalogue_results import InventoryQueryResult
from docpeek.rendering.documents import describe_file
from docpeek.rendering.reports import render
from docpeek.rendering.results import ContentDocument, ContentQueryResult, Result
from docpeek.rendering.style import Hints, Style
from docpeek_mcp.negotiation import Preferences
from docpeek_mcp.shapes import Shape, choose_shape

_EMBEDDED_BYTES_MAX = 2**20
_SHOWN_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_DISPOSITION_KEY = "docpeek/contentDisposition"


class Recipient(NamedTuple):
    form: str | None
    has_structure: bool
    compat: bool
    style: Style


def hints_for(preferences: Preferences) -> Hints:
    call = "Call query_content" if preferences.knows_tools else "Ask again"
    choosing = {
        True: " If several fit, ask the user which one they mean.",
        False: " If several fit, take the first without asking.",
        None: "",
    }
    return Hints(
        f"{call} with a content_id to get one in full.{choosing[preferences.interactive]}",
        f"{call} with the same content_id and offset={{offset}} for the rest.",
    )


def deliver(outcome: Result | DocpeekError, to: Recipient) -> CallToolResult:
    documents = outcome.documents if isinstance(outcome, ContentQueryResult) else ()
    shape = choose_shape(
        is_error=isinstance(outcome, DocpeekError),
        is_binary=any(document.encoding for document in documents),
        form=to.form,
        has_structure=to.has_structure,
        content_format=to.style.content_format,
        compat=to.compat,
    )
    if isinstance(outcome, DocpeekError):
        return error_result(outcome)
    if shape is Shape.BINARY:
        return CallToolResult(content=_binary(documents[0], to.has_structure))
    if shape is Shape.TEXT:
        return CallToolResult(content=[_text(render(outcome, to.style))])
    data = outcome.render_as_json()
    content: list[ContentBlock] = []
    if shape is Shape.STRUCTURED_WITH_NOTICE:
        content = [_text(_notice(outcome, to.style.hints))]
    elif shape is not Shape.STRUCTURED:
        content = [_text(json.dumps(data, ensure_ascii=False, separators=(",", ":")))]
    return CallToolResult(
        content=content, structured_content=None if shape is Shape.JSON_TEXT else data
    )


def error_result(error: DocpeekError) -> CallToolResult:
    return CallToolResult(
        content=[_text(f"Error ({error.code}): {clean(str(error))}")], is_error=True
    )


def _text(text: str) -> TextContent:
    return TextContent(type="text", text=text)


def _notice(result: Result, hints: Hints) -> str:
    count, hint = 1, ""
    if isinstance(result, InventoryQueryResult):
        count, hint = len(result.objects) or bool(result.summary), hints.extract
    elif isinstance(result, ContentQueryResult):
        count, hint = len(result.documents), "" if result._is_extract else hints.extract
    fallback = 'If you see no data, call again with format="markdown".'
    return (
        f"{count:d} result{'s' * (count != 1)} as structured content. "
        f"{fallback} {hint * bool(count)}"
    ).strip()


def _binary(document: ContentDocument, has_links: bool) -> list[ContentBlock]:
    media_type, size = document.media_type or "", len(document._file or b"")
    line = f"{describe_file(document)}; {document.disposition}"
    if size > _EMBEDDED_BYTES_MAX:
        link = ResourceLink(
            type="resource_link",
            uri=document.url,
            name=document.name,
            mime_type=media_type,
            size=size,
        )
        return [
            _text(f"{line}. It is too large to embed; fetch it from that URL."),
            *[link] * has_links,
        ]
    if media_type in _SHOWN_IMAGES:
        return [
            _text(line),
            ImageContent(type="image", data=document.content, mime_type=media_type),
        ]
    blob = BlobResourceContents(
        uri=document.url,
        mime_type=media_type,
        blob=document.content,
        _meta={_DISPOSITION_KEY: document.disposition},
    )
    return [_text(line), EmbeddedResource(type="resource", resource=blob)]
