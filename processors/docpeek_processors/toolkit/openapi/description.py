"""Loads an API description, and lists its operations and schemas with their names and pages.

Content IDs are made of these names and pages, so neither may ever change. A *place* is the absolute
address of a value: a file's URL, `#` and a JSON pointer.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import unquote

from docpeek.plugin import DamagedData, Reader, checkpoint, markdown, some_of, urls
from docpeek.plugin.apis import paragraphs, with_fences_closed
from docpeek_processors.toolkit.data import as_dict, as_list
from docpeek_processors.toolkit.markdown import split_markdown
from docpeek_processors.toolkit.openapi.bundle import (
    Bundle,
    child_place,
    pointer_keys,
    read_bundle,
    ref_of,
)
from docpeek_processors.toolkit.openapi.parsing import Node, as_code, one_line, scalar_text

OPERATION, WEBHOOK, SCHEMA = "operation", "webhook", "schema"
_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_NAME_MAX = 300


class ApiObject(NamedTuple):
    """An operation, a webhook or a named schema. Each has a page of its own."""

    name: str
    role: str
    page: str  # its path below the description, such as `schemas/Pet`
    key: str  # an operation's path, a webhook's name, or a schema's place
    method: str = ""

    @property
    def signature(self) -> str:
        """An operation's method and path, as in `GET /pets`, or a schema's name."""
        return f"{self.method.upper()} {one_line(self.key)}" if self.method else self.name


@dataclass(frozen=True)
class Description:
    """A loaded description, from which any of its pages can be written."""

    bundle: Bundle
    pages: dict[str, ApiObject]  # by the page's path
    schemas: dict[str, ApiObject]  # by place
    children: dict[str, list[str]]  # by a schema's place, the places of those that extend it
    words_only: bool = False  # for searching: write no links, and expand no named schemas

    @property
    def info(self) -> Node:
        return self.bundle.follow(self.bundle.top.get("info"))

    def url_of(self, page: str) -> str:
        """Return the URL of one of its pages."""
        return f"{self.bundle.url.rstrip('/')}{urls.PARTS}/{page}"

    def link(self, obj: ApiObject) -> str:
        """Return a Markdown link to an object's page."""
        name = markdown.code_span(obj.name)
        return name if self.words_only else f"[{name}]({self.url_of(obj.page)})"

    def prose(self, value: Any) -> list[str]:
        """Return the lines of a CommonMark field, with absolute links and without hidden text."""
        if ref := ref_of(value):
            value = self.bundle.at(self.bundle.place(ref)) or self.unresolved(value)[0]
        lines = scalar_text(value).strip().splitlines()
        if not self.words_only and any("<" in line or "[" in line for line in lines):
            url = self.bundle.url
            lines = list(split_markdown("\n".join(lines), url, urls.folder(url)[:-1]).lines)
        return with_fences_closed(lines)

    def summary_and_text(self, node: Node) -> list[str]:
        """Return a node's `summary` and `description` as paragraphs, once if they are the same."""
        summary, text = node.get("summary"), node.get("description")
        return paragraphs(self.prose(summary) if summary != text else [], self.prose(text))

    def unresolved(self, node: Any) -> list[str]:
        """Return a sentence about a node whose `$ref` could not be followed, or nothing."""
        if not (ref := ref_of(node)):
            return []
        shown = as_code(ref.removeprefix(urls.folder(self.bundle.url)))
        return [f"The reference {shown} {self.bundle.failure(ref)}."]


def load(url: str, reader: Reader) -> Description:
    """Return the description at a URL. It and its other files must lie below the reader's root."""
    with reader.shared(f"openapi {url}", lambda own: _load(url, own)) as description:
        return description  # each of its pages asks for it


def _load(url: str, reader: Reader) -> Description:
    data = reader.remember(f"openapi {url}", lambda inner: _read(url, inner))
    bundle, pages, schemas, children = data
    return Description(
        Bundle(*bundle),
        {page: ApiObject(*obj) for page, obj in pages.items()},
        {place: ApiObject(*obj) for place, obj in schemas.items()},
        children,
    )


def _read(url: str, reader: Reader) -> tuple[Any, ...]:
    """Read and check a description, and return the fields of a `Description` as plain data."""
    if not (download := reader.get(url)):
        raise DamagedData(url, "it is no longer there", "Check the location")
    bundle = read_bundle(url, download, reader)
    operations, schemas = _list_operations(bundle), _list_schemas(bundle)
    # YAML that is cut short is often still valid. Only `paths: {}` says that there are none.
    if not (operations or schemas or bundle.unread) and bundle.top.get("paths") != {}:
        reason = "it has no operations and no schemas, so it may be cut short"
        raise DamagedData(url, reason, "Correct the file, or get it again")
    _warn_of_unread(bundle, reader)
    _warn_of_dangling(bundle, reader)
    return (
        tuple(bundle),
        {obj.page: tuple(obj) for obj in (*operations, *schemas.values())},
        {place: tuple(obj) for place, obj in schemas.items()},
        _list_children(bundle, schemas),
    )


def path_items(bundle: Bundle, role: str) -> Node:
    """Return the path items by path, or the webhooks by name.

    Before OpenAPI 3.1, webhooks were an extension.
    """
    if role == WEBHOOK:
        return as_dict(bundle.top.get("webhooks") or bundle.top.get("x-webhooks"))
    return bundle.follow(bundle.top.get("paths"))


def operations_of(item: Node) -> Node:
    """Return a path item's operations by method."""
    found = {method: item[method] for method in item if method.lower() in _METHODS}
    return found | as_dict(item.get("additionalOperations"))


def _list_operations(bundle: Bundle) -> list[ApiObject]:
    """Return all operations and webhooks.

    Each is named by its `operationId` if no other has the same, else by its method and path.
    """
    found = []
    for role in (OPERATION, WEBHOOK):
        for key, item in path_items(bundle, role).items():
            operations = {} if key.startswith("x-") else operations_of(bundle.follow(item))
            for method, operation in operations.items():
                checkpoint()
                page = f"{role}s/{_slug(f'{method} {key}')}"
                name = one_line(bundle.follow(operation).get("operationId"))
                found.append(ApiObject(name, role, page, key, method))
    counts = Counter(obj.name for obj in found)
    return [
        obj
        if 0 < len(obj.name) <= _NAME_MAX and counts[obj.name] == 1
        else obj._replace(name=obj.signature)
        for obj in found
    ]


def _unresolved_path_refs(bundle: Bundle) -> Iterator[str]:
    """Yield the references that could not be followed and may hide more operations."""
    yield from filter(None, [ref_of(paths := path_items(bundle, OPERATION))])
    for item in map(bundle.follow, [*paths.values(), *path_items(bundle, WEBHOOK).values()]):
        nodes = [item, *map(bundle.follow, operations_of(item).values())]
        yield from filter(None, map(ref_of, nodes))


def _list_schemas(bundle: Bundle) -> dict[str, ApiObject]:
    """Return the named schemas, by each place that stands for one."""
    found: dict[str, ApiObject] = {}
    for holder in ("#/components/schemas", "#/definitions"):
        for name, schema in as_dict(bundle.at(holder := _section_place(bundle, holder))).items():
            checkpoint()
            place, page = child_place(holder, name), f"schemas/{_slug(name)}"
            found[place] = ApiObject(one_line(name) or '""', SCHEMA, page, place)
            target = bundle.place(ref_of(schema))
            if not target.startswith((f"{bundle.url}#", f"{holder}/")):  # it only names a file
                found.setdefault(target, found[place])
    for place in bundle.schema_refs:
        checkpoint()
        if place not in found and (name := _name_in_other_file(bundle, place)):
            page = f"schemas/{_slug(name, _relative_place(bundle.url, place))}"
            found[place] = ApiObject(name, SCHEMA, page, place)
    return found


def _list_children(bundle: Bundle, schemas: dict[str, ApiObject]) -> dict[str, list[str]]:
    """Return, by a schema's place, the places of those that extend it with `allOf`."""
    children: dict[str, list[str]] = {}
    for child in dict.fromkeys(schemas.values()):
        checkpoint()
        for part in as_list(bundle.follow(bundle.at(child.key)).get("allOf")):
            if base := schemas.get(bundle.place(ref_of(part))):
                children.setdefault(base.key, []).append(child.key)
    return children


def _section_place(bundle: Bundle, pointer: str) -> str:
    """Return the place of a section such as `#/definitions`, which may be in another file."""
    place = bundle.place("#")
    for key in pointer_keys(pointer):
        place = f"{place}/{key}"
        if ref := ref_of(bundle.at(place)):
            place = bundle.place(ref)
    return place


def _name_in_other_file(bundle: Bundle, place: str) -> str:
    """Return the name of a schema that is another file, or is in a collection there; else ""."""
    url, _, pointer = place.partition("#")
    if url == bundle.url or not isinstance(bundle.at(place), dict):
        return ""
    *above, name = pointer_keys(pointer) or [unquote(url.rpartition("/")[2]).rpartition(".")[0]]
    return one_line(name) if not above or above[-1] in ("schemas", "definitions", "$defs") else ""


def _relative_place(url: str, place: str) -> str:
    """Return a place without the folders that it shares with the description, which may move."""
    ours, theirs = url.split("/")[:-1], place.split("/")
    while ours and ours[0] == theirs[0]:
        del ours[0], theirs[0]
    return "/".join(theirs)


def _slug(name: str, identity: str = "") -> str:
    """Return a name in a form that is safe in any URL.

    Where that loses something, or an `identity` is given, a digest keeps two names apart.
    """
    if not identity and re.fullmatch(r"[\w-]{1,80}", name, re.ASCII):
        return name
    words = "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", name))
    digest = hashlib.sha256((identity or name).encode(errors="replace")).hexdigest()
    return f"{words[:80]}~{digest[:8]}"


def _warn_of_unread(bundle: Bundle, reader: Reader) -> None:
    """Warn of references to files that were not read and may hold operations or schemas."""
    places = dict.fromkeys([*map(bundle.place, _unresolved_path_refs(bundle)), *bundle.schema_refs])
    if refs := [place for place in places if place.partition("#")[0] in bundle.unread]:
        reader.warn(
            "unread-declarations",
            f"{bundle.url} refers to operations or schemas that were not read: "
            f"{_some_of(refs, bundle)}. The first {bundle.failure(refs[0])}. "
            "Give a folder that holds all of its files, or bundle them into one.",
        )


def _warn_of_dangling(bundle: Bundle, reader: Reader) -> None:
    """Warn of references to values that their file does not hold."""
    read = (place for place in bundle.refs if place.partition("#")[0] in bundle.files)
    if dangling := [place for place in read if bundle.at(place) is None]:
        reader.warn(
            "unread-declarations",
            f"{bundle.url} refers to what it does not hold: {_some_of(dangling, bundle)}. "
            "It may be cut short. Correct the file, or get it again.",
        )


def _some_of(refs: list[str], bundle: Bundle) -> str:
    folder = urls.folder(bundle.url)
    return some_of([ref.removeprefix(folder).rstrip("#") for ref in refs], 3)
