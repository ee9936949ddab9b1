"""The text of one operation."""

from collections.abc import Iterator
from typing import Any

from docpeek.plugin import checkpoint, markdown
from docpeek_processors.toolkit.api_pages import (
    indented,
    labelled_item,
    list_item,
    paragraphs,
    titled,
)
from docpeek_processors.toolkit.data import listed, mapping
from docpeek_processors.toolkit.openapi import facts, swagger
from docpeek_processors.toolkit.openapi.bundle import ref_of
from docpeek_processors.toolkit.openapi.listing import operations_of
from docpeek_processors.toolkit.openapi.schemas import Writer
from docpeek_processors.toolkit.openapi.values import Node, code, is_set, line

_IN_BODY = ("body", "formData")  # the places of Swagger 2's parameters that make up the body
_BESIDE_A_SCHEMA = ("description", "deprecated", "style", "explode", "allowReserved")


def exchange(
    item: Node, operation: Node, writer: Writer, *, is_callback: bool = False
) -> list[str]:
    """What is sent and what comes back."""
    bundle = writer.description.bundle
    parameters = _parameters(item, operation, writer)
    body = bundle.follow(operation.get("requestBody"))
    body = body or swagger.request_body(bundle.top, operation, parameters)
    places = dict.fromkeys(line(each.get("in")) for each in parameters)
    blocks = [_in_place(place, parameters, writer) for place in places if place not in _IN_BODY]
    required = " (required)" * is_set(body.get("required"))
    return paragraphs(
        *blocks,
        titled(f"Request body{required}", _body(body, writer)),
        titled("Responses", _responses(operation, writer)),
        titled("Callbacks", [] if is_callback else _callbacks(operation, writer)),
    )


def _parameters(item: Node, operation: Node, writer: Writer) -> list[Node]:
    """Those of the path, unless the operation has its own of that name and place."""
    stated = [*listed(item.get("parameters")), *listed(operation.get("parameters"))]
    found = filter(None, map(writer.description.bundle.follow, stated))
    return list({(line(p.get("name")), line(p.get("in")), ref_of(p)): p for p in found}.values())


def _in_place(place: str, parameters: list[Node], writer: Writer) -> list[str]:
    there = (each for each in parameters if line(each.get("in")) == place)
    rows = [row for each in there for row in _parameter(line(each.get("name")), each, writer)]
    return titled(f"{markdown.escape(place.capitalize() or 'Other')} parameters", rows)


def _parameter(name: str, parameter: Node, writer: Writer) -> list[str]:
    """Or a header, which has the same form."""
    checkpoint()
    description = writer.description
    kind, media = next(iter(mapping(parameter.get("content")).items()), ("", {}))
    media = description.bundle.follow(media)
    if failure := description.unresolved(parameter):
        return list_item(name, failure) if name else [f"- {failure[0]}"]
    stated = media | parameter
    beside = {key: stated[key] for key in _BESIDE_A_SCHEMA if key in stated}
    if kind:
        beside["contentMediaType"] = kind
    said = writer.value(
        stated.get("schema", swagger.schema_of(parameter)),
        name,
        is_required=is_set(parameter.get("required")) or parameter.get("in") == "path",
        beside=beside,
        examples=facts.short_examples(stated, description),
    )
    said += [*_items(media, name, writer), *_encodings(media, writer)]
    return list_item(name or '""', paragraphs(said, description.unresolved(media)))


def _body(body: Node, writer: Writer) -> list[str]:
    return paragraphs(
        writer.description.unresolved(body),
        writer.description.prose(body.get("description")),
        _content(mapping(body.get("content")), writer),
    )


def _content(content: Node, writer: Writer) -> list[str]:
    """Media types that have the same schemas and the same text share an item."""
    description = writer.description
    groups: dict[str, Node] = {}
    for kind, stated in content.items():
        checkpoint()
        media = description.bundle.follow(stated)
        shared = [media.get(key) for key in ("schema", "itemSchema", "description", "$ref")]
        groups.setdefault(repr(shared), {})[kind] = media
    lines = []
    for group in groups.values():
        first = next(iter(group.values()))
        name = ", ".join(filter(None, map(line, group))) or "body"
        prose = description.prose(first.get("description"))
        said = [] if first.get("schema") is None else writer.value(first["schema"], name)
        if items := _items(first, name, writer):
            said = [*(said or ["A sequence."]), *items]
        encodings = [row for media in group.values() for row in _encodings(media, writer)]
        said = [*(said or [""] * bool(encodings)), *encodings]
        shown = (facts.examples(media, description) for media in group.values())
        lines += list_item(name, paragraphs(said, prose, description.unresolved(first), *shown))
    return lines


def _items(media: Node, name: str, writer: Writer) -> list[str]:
    """What each item of a stream is, such as a line of JSON or an event."""
    if "itemSchema" not in media:
        return []
    return labelled_item("Each item", writer.value(media["itemSchema"], name))


def _encodings(holder: Node, writer: Writer) -> list[str]:
    """How the fields of a form or the parts of a multipart body are sent, and theirs in turn."""
    lines = []
    for part, encoding in _encoded_parts(holder):
        checkpoint()
        inner = [*_headers(encoding.get("headers"), writer), *_encodings(encoding, writer)]
        if (said := facts.constraints(encoding)) or inner:
            lines += [" ".join([f"- Encoding of {part}:", *said]), *indented(inner)]
    return lines


def _encoded_parts(holder: Node) -> Iterator[tuple[str, Node]]:
    for name, encoding in mapping(holder.get("encoding")).items():
        yield code(name), mapping(encoding)
    leading = listed(holder.get("prefixEncoding"))
    for number, encoding in enumerate(leading, 1):
        yield f"part {number}", mapping(encoding)
    if rest := mapping(holder.get("itemEncoding")):
        yield "each further part" if leading else "each part", rest


def _responses(operation: Node, writer: Writer) -> list[str]:
    description, lines = writer.description, []
    responses = description.bundle.follow(operation.get("responses"))
    for status, stated in responses.items():
        checkpoint()
        if status.startswith("x-") or status == "$ref":
            continue
        response = description.bundle.follow(stated)
        prose = description.summary_and_text(response)
        content = mapping(response.get("content"))
        content = content or swagger.content_of(description.bundle.top, operation, response)
        inner = _content(content, writer)
        inner += _headers(response.get("headers"), writer)
        inner += _links(response.get("links"), writer)
        said = facts.headed("", prose, description.unresolved(response))
        lines += list_item(line(status), [*(said or [""] * bool(inner)), *inner])
    return [row.rstrip() for row in lines] + description.unresolved(responses)


def _headers(headers: Any, writer: Writer) -> list[str]:
    follow = writer.description.bundle.follow
    rows = [
        row
        for name, header in mapping(headers).items()
        for row in _parameter(line(name), follow(header), writer)
    ]
    return ["- Headers:", *indented(rows)] if rows else []


def _links(links: Any, writer: Writer) -> list[str]:
    """The operations that a response's values lead on to."""
    description, lines = writer.description, []
    for name, stated in mapping(links).items():
        link = description.bundle.follow(stated)
        target = link.get("operationId", link.get("operationRef", name))
        values = [f"{code(k)} is {code(v)}." for k, v in mapping(link.get("parameters")).items()]
        prose = description.prose(link.get("description"))
        first, *rest = facts.headed(f"Leads on to {code(target)}", prose, values)
        lines += [f"- {first}", *indented(rest)]
    return lines


def _callbacks(operation: Node, writer: Writer) -> list[str]:
    follow, lines = writer.description.bundle.follow, []
    for name, callback in mapping(operation.get("callbacks")).items():
        lines += [f"- {failure}" for failure in writer.description.unresolved(follow(callback))]
        for address, item in follow(callback).items():
            for method, inner in operations_of(item := follow(item)).items():
                checkpoint()
                inner = follow(inner)
                text = paragraphs(
                    [code(f"{method.upper()} {line(address)}")],
                    writer.description.summary_and_text(inner),
                    exchange(item, inner, writer, is_callback=True),
                )
                lines += list_item(line(name), text)
    return lines
