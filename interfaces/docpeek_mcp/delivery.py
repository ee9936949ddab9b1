"""Turning a query's result into a tool's, in a shape that the client can use.

docs/mcp.md has the table of shapes.
"""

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

from docpeek import (
    CheckResult,
    ContentDocument,
    ContentQueryResult,
    DocpeekError,
    InventoryQueryResult,
    facade,
)
from docpeek_mcp.negotiation import Preferences

_EMBEDDED_BYTES_MAX = 2**20
_SHOWN_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_DISPOSITION_KEY = "docpeek/contentDisposition"


class Recipient(NamedTuple):
    """What decides the shape of one call's result."""

    form: str | None  # "json", "markdown" or "text", if the call or the client asks for one
    has_structure: bool  # whether the client's revision has structured content and resource links
    compat: bool  # whether structured content is repeated as text
    style: facade.Style


def hints_for(preferences: Preferences) -> facade.Hints:
    """Return the hints on what to do next, in the words that the client's tags ask for."""
    call = "Call query_content" if preferences.knows_tools else "Ask again"
    choosing = {
        True: " If several fit, ask the user which one they mean.",
        False: " If several fit, take the first without asking.",
        None: "",
    }
    return facade.Hints(
        f"{call} with a content_id and its location to get one in full."
        + choosing[preferences.interactive],
        f"{call} with the same content_id and offset={{offset}} for the rest.",
    )


def deliver(result: facade.Result, to: Recipient) -> CallToolResult:
    """Return a result as a file, as text, or as structured content."""
    documents = result.documents if isinstance(result, ContentQueryResult) else ()
    if documents and documents[0].encoding:
        return CallToolResult(content=_binary_file(documents[0], to.has_structure))
    defaults_to_data = to.has_structure and to.style.content_format == "none"
    if not (to.form == "json" if to.form else defaults_to_data):
        return CallToolResult(content=[_text(facade.render(result, to.style))])
    data = result.render_as_json()
    content: list[ContentBlock] = []
    if to.compat or not to.has_structure:
        content = [_text(json.dumps(data, ensure_ascii=False, separators=(",", ":")))]
    elif not to.form:  # the client may be one that shows its model only the text
        content = [_text(_notice(result, to.style.hints))]
    return CallToolResult(content=content, structured_content=data if to.has_structure else None)


def error_result(error: DocpeekError) -> CallToolResult:
    """Return a failure as one line of text, with its code."""
    return CallToolResult(
        content=[_text(f"Error ({error.code}): {facade.as_shown(str(error))}")], is_error=True
    )


def _text(text: str) -> TextContent:
    return TextContent(type="text", text=text)


def _notice(result: facade.Result, hints: facade.Hints) -> str:
    """Return the line beside structured content, for a model that is shown only text."""
    count, hint = 1, ""
    if isinstance(result, InventoryQueryResult):
        count, hint = len(result.objects) or bool(result.summary), hints.extract
    elif isinstance(result, ContentQueryResult):
        count, hint = len(result.documents), "" if result._is_extract else hints.extract
    elif isinstance(result, CheckResult):
        count = len(result.findings)
    fallback = 'If you see no data, call again with format="markdown".'
    return (
        f"{count:d} result{'s' * (count != 1)} as structured content. "
        f"{fallback} {hint * bool(count)}"
    ).strip()


def _binary_file(document: ContentDocument, has_links: bool) -> list[ContentBlock]:
    """Return a line about a file, and the file as an image, a blob or, if it is large, a link."""
    media_type, size = document.media_type or "", len(document._file or b"")
    line = f"{facade.describe_file(document)}; {document.disposition}"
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
