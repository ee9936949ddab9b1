"""Writes an OpenAPI operation's parameters, request body, responses and callbacks as Markdown.

Swagger 2's forms of these are first translated to OpenAPI 3's.
"""

from collections.abc import Iterator
from typing import Any

from docpeek.plugin import checkpoint, markdown
from docpeek.plugin.apis import indented, labelled_item, list_item, paragraphs, titled
from docpeek_processors.toolkit.data import as_dict, as_list
from docpeek_processors.toolkit.openapi import schemas
from docpeek_processors.toolkit.openapi.bundle import ref_of
from docpeek_processors.toolkit.openapi.description import operations_of
from docpeek_processors.toolkit.openapi.parsing import Node, as_code, is_true, one_line
from docpeek_processors.toolkit.openapi.schemas import SchemaWriter

_IN_BODY = ("body", "formData")  # the locations of Swagger 2's parameters that make up the body
# The keys of a parameter that are shown as if they were its schema's
_EXTRA_KEYWORDS = ("description", "deprecated", "style", "explode", "allowReserved")

# The keys of a Swagger 2 parameter that are no keywords of a schema
_NOT_IN_SCHEMA = ("name", "in", "required", "description")


def request_and_responses(
    item: Node, operation: Node, writer: SchemaWriter, *, is_callback: bool = False
) -> list[str]:
    """Return the lines that say what an operation is sent and what it gives back.

    `item` is the path item that holds the operation.
    """
    bundle = writer.description.bundle
    parameters = _parameters(item, operation, writer)
    body = bundle.follow(operation.get("requestBody"))
    body = body or _swagger_body(bundle.top, operation, parameters)
    required = " (required)" * is_true(body.get("required"))
    return paragraphs(
        *_parameter_lists(parameters, writer),
        titled(f"Request body{required}", _body(body, writer)),
        titled("Responses", _responses(operation, writer)),
        titled("Callbacks", [] if is_callback else _callbacks(operation, writer)),
    )


def _parameters(item: Node, operation: Node, writer: SchemaWriter) -> list[Node]:
    """Return an operation's parameters, with those of its path that it does not override."""
    declared = [*as_list(item.get("parameters")), *as_list(operation.get("parameters"))]
    found = filter(None, map(writer.description.bundle.follow, declared))
    unique = {(one_line(p.get("name")), one_line(p.get("in")), ref_of(p)): p for p in found}
    return list(unique.values())


def _parameter_lists(parameters: list[Node], writer: SchemaWriter) -> Iterator[list[str]]:
    """Yield a titled list of the parameters in each location, such as the path or the query."""
    by_location: dict[str, list[Node]] = {}
    for parameter in parameters:
        by_location.setdefault(one_line(parameter.get("in")), []).append(parameter)
    for location, group in by_location.items():
        if location not in _IN_BODY:
            rows = [row for p in group for row in _parameter(one_line(p.get("name")), p, writer)]
            yield titled(f"{markdown.escape(location.capitalize() or 'Other')} parameters", rows)


def _parameter(name: str, parameter: Node, writer: SchemaWriter) -> list[str]:
    """Return the list item for a parameter, or for a header, which has the same form."""
    checkpoint()
    description = writer.description
    kind, media = next(iter(as_dict(parameter.get("content")).items()), ("", {}))
    media = description.bundle.follow(media)
    if failure := description.unresolved(parameter):
        return list_item(name, failure) if name else [f"- {failure[0]}"]
    declared = media | parameter
    extra_keywords = {key: declared[key] for key in _EXTRA_KEYWORDS if key in declared}
    if kind:
        extra_keywords["contentMediaType"] = kind
    text = writer.value(
        declared.get("schema", _swagger_schema(parameter)),
        name,
        is_required=is_true(parameter.get("required")) or parameter.get("in") == "path",
        extra_keywords=extra_keywords,
        examples=schemas.short_examples(declared, description),
    )
    text += [*_stream_item(media, name, writer), *_encodings(media, writer)]
    return list_item(name or '""', paragraphs(text, description.unresolved(media)))


def _body(body: Node, writer: SchemaWriter) -> list[str]:
    return paragraphs(
        writer.description.unresolved(body),
        writer.description.prose(body.get("description")),
        _content(as_dict(body.get("content")), writer),
    )


def _content(content: Node, writer: SchemaWriter) -> list[str]:
    """Return a list of media types. Those with the same schemas and the same text share an item."""
    description = writer.description
    groups: dict[str, Node] = {}
    for kind, declared in content.items():
        checkpoint()
        media = description.bundle.follow(declared)
        shared = [media.get(key) for key in ("schema", "itemSchema", "description", "$ref")]
        groups.setdefault(repr(shared), {})[kind] = media
    lines = []
    for group in groups.values():
        first = next(iter(group.values()))
        name = ", ".join(filter(None, map(one_line, group))) or "body"
        prose = description.prose(first.get("description"))
        text = [] if first.get("schema") is None else writer.value(first["schema"], name)
        if items := _stream_item(first, name, writer):
            text = [*(text or ["A sequence."]), *items]
        encodings = [row for media in group.values() for row in _encodings(media, writer)]
        text = [*(text or [""] * bool(encodings)), *encodings]
        shown = (schemas.example_blocks(media, description) for media in group.values())
        lines += list_item(name, paragraphs(text, prose, description.unresolved(first), *shown))
    return lines


def _stream_item(media: Node, name: str, writer: SchemaWriter) -> list[str]:
    """Return what each item of a stream is, such as a line of JSON or an event."""
    if "itemSchema" not in media:
        return []
    return labelled_item("Each item", writer.value(media["itemSchema"], name))


def _encodings(holder: Node, writer: SchemaWriter) -> list[str]:
    """Return how the fields of a form or the parts of a multipart body are sent, at any depth."""
    lines = []
    for part, encoding in _encoded_parts(holder):
        checkpoint()
        inner = [*_headers(encoding.get("headers"), writer), *_encodings(encoding, writer)]
        if (text := schemas.constraints(encoding)) or inner:
            lines += [" ".join([f"- Encoding of {part}:", *text]), *indented(inner)]
    return lines


def _encoded_parts(holder: Node) -> Iterator[tuple[str, Node]]:
    """Yield the label and the encoding of each part that has one."""
    for name, encoding in as_dict(holder.get("encoding")).items():
        yield as_code(name), as_dict(encoding)
    leading = as_list(holder.get("prefixEncoding"))
    for number, encoding in enumerate(leading, 1):
        yield f"part {number}", as_dict(encoding)
    if rest := as_dict(holder.get("itemEncoding")):
        yield "each further part" if leading else "each part", rest


def _responses(operation: Node, writer: SchemaWriter) -> list[str]:
    """Return a list item for each status, with its content, headers and links."""
    description, lines = writer.description, []
    responses = description.bundle.follow(operation.get("responses"))
    for status, declared in responses.items():
        checkpoint()
        if status.startswith("x-") or status == "$ref":
            continue
        response = description.bundle.follow(declared)
        prose = description.summary_and_text(response)
        content = as_dict(response.get("content"))
        content = content or _swagger_content(description.bundle.top, operation, response)
        inner = _content(content, writer)
        inner += _headers(response.get("headers"), writer)
        inner += _links(response.get("links"), writer)
        text = schemas.summary_lines("", prose, description.unresolved(response))
        lines += list_item(one_line(status), [*(text or [""] * bool(inner)), *inner])
    return [row.rstrip() for row in lines] + description.unresolved(responses)


def _headers(headers: Any, writer: SchemaWriter) -> list[str]:
    follow = writer.description.bundle.follow
    rows = [
        row
        for name, header in as_dict(headers).items()
        for row in _parameter(one_line(name), follow(header), writer)
    ]
    return ["- Headers:", *indented(rows)] if rows else []


def _links(links: Any, writer: SchemaWriter) -> list[str]:
    """Return a list item for each operation that a response's values lead on to."""
    description, lines = writer.description, []
    for name, declared in as_dict(links).items():
        link = description.bundle.follow(declared)
        target = link.get("operationId", link.get("operationRef", name))
        arguments = as_dict(link.get("parameters"))
        values = [f"{as_code(key)} is {as_code(value)}." for key, value in arguments.items()]
        prose = description.prose(link.get("description"))
        first, *rest = schemas.summary_lines(f"Leads on to {as_code(target)}", prose, values)
        lines += [f"- {first}", *indented(rest)]
    return lines


def _callbacks(operation: Node, writer: SchemaWriter) -> list[str]:
    """Return a list item for each request that the API sends back to its caller."""
    follow, lines = writer.description.bundle.follow, []
    for name, callback in as_dict(operation.get("callbacks")).items():
        lines += [f"- {failure}" for failure in writer.description.unresolved(follow(callback))]
        for address, item in follow(callback).items():
            for method, inner in operations_of(item := follow(item)).items():
                checkpoint()
                inner = follow(inner)
                text = paragraphs(
                    [as_code(f"{method.upper()} {one_line(address)}")],
                    writer.description.summary_and_text(inner),
                    request_and_responses(item, inner, writer, is_callback=True),
                )
                lines += list_item(one_line(name), text)
    return lines


def _swagger_schema(parameter: Node) -> Node:
    """Return the schema of a Swagger 2 parameter or header, which has the keywords itself."""
    return {key: value for key, value in parameter.items() if key not in _NOT_IN_SCHEMA}


def _swagger_body(top: Node, operation: Node, parameters: list[Node]) -> Node:
    """Return the request body that Swagger 2's `body` or `formData` parameters amount to."""
    types = _media_types(top, operation, "consumes")
    if body := next((each for each in parameters if each.get("in") == "body"), None):
        return body | {"content": {kind: {"schema": body.get("schema")} for kind in types or [""]}}
    if not (fields := [each for each in parameters if each.get("in") == "formData"]):
        return {}
    required = [each.get("name") for each in fields if is_true(each.get("required"))]
    properties = {
        one_line(each.get("name")): _swagger_schema(each) | {"description": each.get("description")}
        for each in fields
    }
    schema = {"properties": properties, "required": required}
    forms = [kind for kind in types if "form" in kind] or ["form data"]
    return {"required": bool(required), "content": {kind: {"schema": schema} for kind in forms}}


def _swagger_content(top: Node, operation: Node, response: Node) -> Node:
    """Return the `content` that a Swagger 2 response's schema and examples amount to."""
    types = _media_types(top, operation, "produces") or [""]
    content = {kind: {"schema": response["schema"]} for kind in types if "schema" in response}
    for kind, example in as_dict(response.get("examples")).items():
        content.setdefault(kind, {})["example"] = example
    return content


def _media_types(top: Node, operation: Node, key: str) -> list[str]:
    """Return the media types that a Swagger 2 operation `consumes` or `produces`."""
    return list(map(one_line, as_list(operation.get(key, top.get(key)))))
