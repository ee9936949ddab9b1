"""A description's operations and schemas, each with its name and its page.

Content IDs are made of these names and pages, so neither may ever change.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.data import listed, mapping
from docpeek_processors.toolkit.openapi.bundle import Bundle, keys_of, place_below, ref_of
from docpeek_processors.toolkit.openapi.values import Node, line

OPERATION, WEBHOOK, SCHEMA = "operation", "webhook", "schema"
_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_NAME_MAX = 300


class Listed(NamedTuple):
    name: str
    role: str
    page: str
    key: str  # an operation's path, a webhook's name, or a schema's place
    method: str = ""

    @property
    def signature(self) -> str:
        return f"{self.method.upper()} {line(self.key)}" if self.method else self.name


def path_items(bundle: Bundle, role: str) -> Node:
    """By path, or by a webhook's name. Before 3.1, webhooks were an extension."""
    if role == WEBHOOK:
        return mapping(bundle.top.get("webhooks") or bundle.top.get("x-webhooks"))
    return bundle.follow(bundle.top.get("paths"))


def operations_of(item: Node) -> Node:
    found = {method: item[method] for method in item if method.lower() in _METHODS}
    return found | mapping(item.get("additionalOperations"))


def list_operations(bundle: Bundle) -> list[Listed]:
    """One goes by its method and path, unless it has an `operationId` that no other has."""
    found = []
    for role in (OPERATION, WEBHOOK):
        for key, item in path_items(bundle, role).items():
            operations = {} if key.startswith("x-") else operations_of(bundle.follow(item))
            for method, operation in operations.items():
                checkpoint()
                page = f"{role}s/{_slug(f'{method} {key}')}"
                name = line(bundle.follow(operation).get("operationId"))
                found.append(Listed(name, role, page, key, method))
    counts = Counter(each.name for each in found)
    return [
        each
        if 0 < len(each.name) <= _NAME_MAX and counts[each.name] == 1
        else each._replace(name=each.signature)
        for each in found
    ]


def unread_paths(bundle: Bundle) -> Iterator[str]:
    """The references behind which there may be more operations."""
    yield from filter(None, [ref_of(paths := path_items(bundle, OPERATION))])
    for item in map(bundle.follow, [*paths.values(), *path_items(bundle, WEBHOOK).values()]):
        nodes = [item, *map(bundle.follow, operations_of(item).values())]
        yield from filter(None, map(ref_of, nodes))


def list_schemas(bundle: Bundle) -> dict[str, Listed]:
    """By each place that stands for one."""
    found: dict[str, Listed] = {}
    for holder in ("#/components/schemas", "#/definitions"):
        for name, schema in mapping(bundle.at(holder := _past_refs(bundle, holder))).items():
            checkpoint()
            place = place_below(holder, name)
            found[place] = Listed(line(name) or '""', SCHEMA, f"schemas/{_slug(name)}", place)
            target = bundle.place(ref_of(schema))
            if not target.startswith((f"{bundle.url}#", f"{holder}/")):  # a file that it names
                found.setdefault(target, found[place])
    for place in bundle.schema_refs:
        checkpoint()
        if place not in found and (name := _name_in_other_file(bundle, place)):
            page = f"schemas/{_slug(name, _from_folder(bundle.url, place))}"
            found[place] = Listed(name, SCHEMA, page, place)
    return found


def list_children(bundle: Bundle, schemas: dict[str, Listed]) -> dict[str, list[str]]:
    """By a schema's place, the places of those that extend it with `allOf`."""
    children: dict[str, list[str]] = {}
    for child in dict.fromkeys(schemas.values()):
        checkpoint()
        for part in listed(bundle.follow(bundle.at(child.key)).get("allOf")):
            if base := schemas.get(bundle.place(ref_of(part))):
                children.setdefault(base.key, []).append(child.key)
    return children


def _past_refs(bundle: Bundle, pointer: str) -> str:
    """The place of a section that may be kept in a file of its own."""
    place = bundle.place("#")
    for key in keys_of(pointer):
        place = f"{place}/{key}"
        if ref := ref_of(bundle.at(place)):
            place = bundle.place(ref)
    return place


def _name_in_other_file(bundle: Bundle, place: str) -> str:
    """Of a schema that is a whole file, or one of a collection in it."""
    url, _, pointer = place.partition("#")
    if url == bundle.url or not isinstance(bundle.at(place), dict):
        return ""
    *above, name = keys_of(pointer) or [unquote(url.rpartition("/")[2]).rpartition(".")[0]]
    return line(name) if not above or above[-1] in ("schemas", "definitions", "$defs") else ""


def _from_folder(url: str, place: str) -> str:
    """A place without the folders that it shares with the description, which may be moved."""
    ours, theirs = url.split("/")[:-1], place.split("/")
    while ours and ours[0] == theirs[0]:
        del ours[0], theirs[0]
    return "/".join(theirs)


def _slug(name: str, identity: str = "") -> str:
    """Safe in any URL. Where that loses something, a digest keeps two names apart."""
    if not identity and re.fullmatch(r"[\w-]{1,80}", name, re.ASCII):
        return name
    words = "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", name))
    digest = hashlib.sha256((identity or name).encode(errors="replace")).hexdigest()
    return f"{words[:80]}~{digest[:8]}"
