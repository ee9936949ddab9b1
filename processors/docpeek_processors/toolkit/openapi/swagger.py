"""Swagger 2's ways of saying things, as OpenAPI 3 says them."""

from docpeek_processors.toolkit.data import listed, mapping
from docpeek_processors.toolkit.openapi.values import Node, is_set, line

_OF_THE_PARAMETER = ("name", "in", "required", "description")


def servers(top: Node, operation: Node) -> list[Node]:
    host, base = line(top.get("host")), line(top.get("basePath"))
    if not host:
        return [{"url": base}] if base else []
    schemes = listed(operation.get("schemes", top.get("schemes")))
    return [{"url": f"{line(s)}://{host}{base}"} for s in schemes] or [{"url": f"//{host}{base}"}]


def schema_of(parameter: Node) -> Node:
    """A parameter or a header has the keywords of a schema itself."""
    return {key: value for key, value in parameter.items() if key not in _OF_THE_PARAMETER}


def request_body(top: Node, operation: Node, parameters: list[Node]) -> Node:
    types = _media_types(top, operation, "consumes")
    if body := next((each for each in parameters if each.get("in") == "body"), None):
        return body | {"content": {kind: {"schema": body.get("schema")} for kind in types or [""]}}
    if not (fields := [each for each in parameters if each.get("in") == "formData"]):
        return {}
    required = [each.get("name") for each in fields if is_set(each.get("required"))]
    properties = {
        line(each.get("name")): schema_of(each) | {"description": each.get("description")}
        for each in fields
    }
    schema = {"properties": properties, "required": required}
    forms = [kind for kind in types if "form" in kind] or ["form data"]
    return {"required": bool(required), "content": {kind: {"schema": schema} for kind in forms}}


def content_of(top: Node, operation: Node, response: Node) -> Node:
    types = _media_types(top, operation, "produces") or [""]
    content = {kind: {"schema": response["schema"]} for kind in types if "schema" in response}
    for kind, example in mapping(response.get("examples")).items():
        content.setdefault(kind, {})["example"] = example
    return content


def _media_types(top: Node, operation: Node, key: str) -> list[str]:
    return list(map(line, listed(operation.get(key, top.get(key)))))
