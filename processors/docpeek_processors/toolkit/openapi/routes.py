"""The ways in which people write an operation: `post /pets`, `/v1/pets/:id`, `GET /pets/42`."""

import re
from collections.abc import Iterator

from docpeek.plugin import Spelling
from docpeek_processors.toolkit.data import mapping
from docpeek_processors.toolkit.openapi import access
from docpeek_processors.toolkit.openapi.description import Description
from docpeek_processors.toolkit.openapi.listing import OPERATION, Listed
from docpeek_processors.toolkit.openapi.pages import operation_at
from docpeek_processors.toolkit.openapi.values import Node, line

# A placeholder in any style, or a value with a digit. A plain word may be a path that is not there.
_VALUE = r"(?=[{<:$]|[^/?]*\d)[^/?]+"
_HOST = r"(?:https?:)?//[^/]*"


def spellings_of(each: Listed, url: str, description: Description) -> Iterator[Spelling]:
    item, operation = operation_at(each, description)
    if (identifier := line(operation.get("operationId"))) not in ("", each.name):  # it is shared
        yield Spelling(url, re.escape(identifier), [identifier])
    method, key = rf"(?:(?i:{re.escape(each.method)})\s+)?", line(each.key)
    if each.role != OPERATION:
        yield Spelling(url, method + re.escape(key), [key])
        return
    servers = access.servers_of(description.bundle.top, item, operation)
    bases = "|".join(dict.fromkeys(re.escape(base) for base in map(_base_path, servers) if base))
    segments = key.strip("/").split("/")
    path = "/".join(map(_segment, segments))
    # Only after a method may the first slash be left out: a bare word is no path.
    start = rf"{method}(?:{_HOST})?(?:{bases})?(?:/|(?<=\s))"
    yield Spelling(url, rf"{start}{path}/?(?:\?.*)?", [s for s in segments if "{" not in s])


def _base_path(server: Node) -> str:
    url = line(server.get("url"))
    for name, variable in mapping(server.get("variables")).items():
        url = url.replace(f"{{{name}}}", line(mapping(variable).get("default")), 1)
    return re.sub(f"^{_HOST}", "", url).rstrip("/")


def _segment(segment: str) -> str:
    if "{" not in segment:
        return re.escape(segment)
    before, after = segment.partition("{")[0], segment.rpartition("}")[2]
    # Atomic, or a path of many placeholders would be tried in every combination.
    return rf"{re.escape(before)}(?>(?:{_VALUE}|([^/?]+)){re.escape(after)}(?![^/?]))"
