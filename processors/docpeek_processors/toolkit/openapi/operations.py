"""The text of one operation."""

from typing import Any

from docpeek.plugin import checkpoint, markdown
from docpeek_processors.toolkit.api_pages import indented, list_item, paragraphs, titled
from docpeek_processors.toolkit.data import listed, mapping
from docpeek_processors.toolkit.openapi import facts, swagger
from docpeek_processors.toolkit.openapi.bundle import ref_of
from docpeek_processors.toolkit.openapi.listing import operations_of
from docpeek_processors.toolkit.openapi.schemas import Writer
from docpeek_processors.toolkit.openapi.values import Node, code, is_set, line

_IN_BODY = ("body", "formData")  # the places of Swagger 2's parameters that make up the body
_BESIDE_A_SCHEMA = ("description", "deprecated", "style", "explode", "allowReserved", "example")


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
    if failure := writer.description.unresolved(parameter):
        return list_item(name, failure) if name else [f"- {failure[0]}"]
    beside = {key: parameter[key] for key in _BESIDE_A_SCHEMA if key in parameter}
    schema = parameter.get("schema", swagger.schema_of(parameter))
    for kind, media in list(mapping(parameter.get("content")).items())[:1]:
        schema, beside["contentMediaType"] = mapping(media).get("schema"), kind
    examples = map(writer.description.bundle.follow, mapping(parameter.get("examples")).values())
    if values := [example["value"] for example in examples if "value" in example]:
        beside["examples"] = values
    is_required = is_set(parameter.get("required")) or parameter.get("in") == "path"
    return list_item(
        name or '""', writer.value(schema, name, is_required=is_required, beside=beside)
    )


def _body(body: Node, writer: Writer) -> list[str]:
    return paragraphs(
        writer.description.unresolved(body),
        writer.description.prose(body.get("description")),
        _content(mapping(body.get("content")), writer),
    )


def _content(content: Node, writer: Writer) -> list[str]:
    """Media types that have the same schema share an item."""
    groups: dict[str, list[str]] = {}
    for kind, media in content.items():
        checkpoint()
        groups.setdefault(repr(mapping(media).get("schema")), []).append(kind)
    lines = []
    for kinds in groups.values():
        medias = [writer.description.bundle.follow(content[kind]) for kind in kinds]
        name = ", ".join(filter(None, map(line, kinds))) or "body"
        schema = medias[0].get("schema", medias[0].get("itemSchema"))
        said = [] if schema is None else writer.value(schema, name)
        said += [row for media in medias for row in _encodings(media)]
        shown = (facts.examples(media, writer.description) for media in medias)
        lines += list_item(name, paragraphs(said, *shown))
    return lines


def _encodings(media: Node) -> list[str]:
    """How the fields of a form are sent."""
    return [
        f"- Encoding of {code(name)}: {' '.join(said)}"
        for name, encoding in mapping(media.get("encoding")).items()
        if (said := facts.constraints(mapping(encoding)))
    ]


def _responses(operation: Node, writer: Writer) -> list[str]:
    description, lines = writer.description, []
    responses = description.bundle.follow(operation.get("responses"))
    for status, stated in responses.items():
        checkpoint()
        if status.startswith("x-") or status == "$ref":
            continue
        response = description.bundle.follow(stated)
        prose = description.prose(response.get("description"))
        content = mapping(response.get("content"))
        content = content or swagger.content_of(description.bundle.top, operation, response)
        inner = _content(content, writer)
        if headers := _headers(response.get("headers"), writer):
            inner += ["- Headers:", *indented(headers)]
        inner += _links(response.get("links"), writer)
        said = facts.headed("", prose, description.unresolved(response))
        lines += list_item(line(status), [*(said or [""] * bool(inner)), *inner])
    return [row.rstrip() for row in lines] + description.unresolved(responses)


def _headers(headers: Any, writer: Writer) -> list[str]:
    follow = writer.description.bundle.follow
    return [
        row
        for name, header in mapping(headers).items()
        for row in _parameter(line(name), follow(header), writer)
    ]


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
                    writer.description.prose(inner.get("summary")),
                    writer.description.prose(inner.get("description")),
                    exchange(item, inner, writer, is_callback=True),
                )
                lines += list_item(line(name), text)
    return lines
