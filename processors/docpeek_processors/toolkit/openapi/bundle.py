"""Reads an API description with the files that it refers to, and follows `$ref` among them.

A *place* is the absolute address of a value: a file's URL, `#` and a JSON pointer, as in
`file:///api.yaml#/components/schemas/Pet`.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote, urljoin

from docpeek.plugin import DocpeekError, Download, Reader, checkpoint, limits, urls
from docpeek_processors.toolkit.data import as_dict, as_list
from docpeek_processors.toolkit.openapi.parsing import Node, parse_data, parse_description

SUFFIXES = (".json", ".yaml", ".yml")
# Keywords below which everything is a schema
_SCHEMA_KEYS = ("schema", "itemSchema", "schemas", "definitions")
# Keywords that hold an author's data, in which `$ref` means nothing
_DATA_KEYS = "example x-example x-examples value dataValue default enum const".split()
# Keywords that hold a mapping whose keys are names that the author chose
_NAME_KEYS = frozenset(
    """
    properties patternProperties dependentSchemas schemas definitions $defs responses parameters
    requestBodies headers examples links callbacks webhooks pathItems securitySchemes mediaTypes
    encoding
    """.split()
)
# Keywords by which a mapping refers to a place, or names its own
_LINKING = {"$ref", "$self", "$id", "$anchor", "$dynamicAnchor", "discriminator", "security"}
_COMPONENTS = "#/components/schemas"
_REFS_IN_A_ROW_MAX = 32
_PERMANENT_ERRORS = ("outside-root", "damaged-data", "limit-exceeded")
# What a node's keys are. At the top of a file, they may be either keywords or names.
_KeyKind = Literal["keywords", "names", "either", "data"]


class _Occurrence(NamedTuple):
    """A mapping, together with where it lies in its file."""

    node: Node
    place: str
    base: str  # the URI that the nearest `$self` or `$id` gives, else the file's
    is_schema: bool


class Bundle(NamedTuple):
    """A description and the files that it refers to, as plain data.

    Each `$ref` in it is absolute, or relative to the first file.
    """

    url: str
    files: dict[str, Any]  # by URL
    unread: dict[str, str]  # by URL, why not
    refs: list[str]  # the places that are referred to
    schema_refs: list[str]  # those of them that are schemas

    @property
    def top(self) -> Node:
        """The top-level mapping of the description."""
        return as_dict(self.files[self.url])

    def place(self, ref: str) -> str:
        """Return the place that a `$ref` means. All references to one value give the same."""
        return _absolute(ref, self.url)

    def at(self, place: str) -> Any:
        """Return the value at a place, or None if there is none."""
        url, _, pointer = place.partition("#")
        value = self.files.get(url) if pointer[:1] in ("", "/") else None
        for key in pointer_keys(pointer):
            if isinstance(value, list) and key.isdecimal() and len(key) < 9:
                value = value[int(key)] if int(key) < len(value) else None
            else:
                value = as_dict(value).get(key)
        return value

    def follow(self, value: Any) -> Node:
        """Return the mapping that a value is or refers to, with the keys beside its `$ref`.

        A reference that cannot be followed stays in the result.
        """
        node = as_dict(value)
        for _ in range(_REFS_IN_A_ROW_MAX):
            if not (ref := ref_of(node)) or not isinstance(found := self.at(self.place(ref)), dict):
                break
            node = found | {key: value for key, value in node.items() if key != "$ref"}
        return node

    def failure(self, ref: str) -> str:
        """Return why a reference gave nothing, as the end of a sentence about it."""
        if reason := self.unread.get((place := self.place(ref)).partition("#")[0]):
            return f"was not followed: {reason}"
        return "leads back to itself" if ref_of(self.at(place)) else "leads to nothing"


def ref_of(value: Any) -> str:
    """Return a value's `$ref`, or "" if it has none."""
    ref = as_dict(value).get("$ref")
    return ref if isinstance(ref, str) else ""


def child_place(place: str, key: str | int) -> str:
    """Return the place of a key or an index within the value at a place."""
    return f"{place}/{str(key).replace('~', '~0').replace('/', '~1')}"


def pointer_keys(pointer: str) -> list[str]:
    """Return the keys of a JSON pointer: `/paths/~1pets` has `paths` and `/pets`."""
    return [key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:]]


def resolve_symlinks(url: str) -> str:
    """Return a local file's URL with its symbolic links followed, and any other URL as it is."""
    is_file = url.startswith("file://") and "%00" not in url
    return urls.from_path(Path(os.path.realpath(urls.to_path(url)))) if is_file else url


def read_bundle(url: str, download: Download, reader: Reader) -> Bundle:
    """Parse a description, and read the files that it refers to below the reader's root."""
    bundle = Bundle(url, {url: parse_description(download)}, {}, [], [])
    queue = [(url, False)]
    places_by_uri: dict[str, str] = {}  # places, by the URIs that `$self`, `$id` and `$anchor` give
    first_urls = {resolve_symlinks(url): url}  # a file is read once, whichever links lead to it
    for file, is_schema in queue:
        mappings = list(_mappings(bundle.files[file], file, is_schema))
        places_by_uri |= (pair for each in mappings for pair in _identifiers(each))
        for found in (inner for each in mappings for inner in _references(each, bundle)):
            node, in_schema = found.node, found.is_schema
            other, mark, pointer = _target(found, places_by_uri, bundle).partition("#")
            if other not in bundle.files:
                other = first_urls.setdefault(resolve_symlinks(other), other)
            place = other + mark + pointer
            if place != bundle.place(node["$ref"]):
                node["$ref"] = place
            bundle.refs.append(place)
            if in_schema:
                bundle.schema_refs.append(place)
            if other not in bundle.files and other not in bundle.unread:
                limits.REFERRED.check(len(bundle.files) + len(bundle.unread), url)
                if reason := _read(other, bundle, reader):
                    bundle.unread[other] = reason
                else:
                    queue.append((other, in_schema and pointer.count("/") < 2))
    return bundle._replace(
        refs=sorted(set(bundle.refs)), schema_refs=sorted(set(bundle.schema_refs))
    )


def _read(url: str, bundle: Bundle, reader: Reader) -> str | None:
    """Add a file to the bundle. Return why it could not be read, or None if it was."""
    if (path := urls.relative(reader.root or "", url)) is None:
        return "it lies outside the documentation's folder"
    # Any other address might be one of the API's own.
    if "/." in f"/{path}" or not path.lower().endswith((*SUFFIXES, ".md")):
        return "it is no visible JSON, YAML or Markdown file"
    try:
        if not (file := reader.get(url)) or file.is_html:
            return "there is no such file"
        if urls.relative(reader.root or "", file.url) is None:
            return "it leads outside the documentation's folder"
        bundle.files[url] = file.text if file.is_markdown else parse_data(file)
    except DocpeekError as error:
        if error.code not in _PERMANENT_ERRORS:
            reader.skip(error)
        return str(error).rstrip(".")
    return None


def _absolute(ref: str, base: str) -> str:
    """Return the place of a reference that is written in the file `base`."""
    address, _, pointer = ref.partition("#")
    try:
        return f"{urls.join(base, address) if address else base}#{unquote(pointer)}"
    except DocpeekError:  # as a URN, which names no file
        return ref


def _uri(reference: str, base: str) -> str:
    """Resolve a URI reference. The result only identifies something, and may be a URN."""
    try:
        return base + reference if reference[:1] in ("", "#") else urljoin(base, reference)
    except ValueError:
        return reference


def _own_uri(node: Node) -> str:
    """Return the URI that a mapping gives itself with `$self` or `$id`, or ""."""
    declared = node.get("$self", node.get("$id"))
    return declared.partition("#")[0] if isinstance(declared, str) else ""


def _identifiers(found: _Occurrence) -> Iterator[tuple[str, str]]:
    """Yield the URIs that a mapping gives itself, each with its place."""
    if _own_uri(found.node):
        yield found.base, found.place
    for keyword in ("$anchor", "$dynamicAnchor"):
        if isinstance(anchor := found.node.get(keyword), str):
            yield f"{found.base}#{anchor}", found.place


def _target(found: _Occurrence, places_by_uri: dict[str, str], bundle: Bundle) -> str:
    """Return the place that a reference means: one that has its URI, else a file near its own."""
    ref, file = found.node["$ref"], found.place.partition("#")[0]
    address, _, pointer = (uri := _uri(ref, found.base)).partition("#")
    if uri in places_by_uri:
        return places_by_uri[uri]
    if address in places_by_uri:
        place = places_by_uri[address] + unquote(pointer)
        if bundle.at(place) is not None:
            return place
    # What lies beside the URI that a file gives itself lies beside the file.
    return _absolute(ref.removeprefix(urls.folder(found.base)), file)


def _references(found: _Occurrence, bundle: Bundle) -> Iterator[_Occurrence]:
    """Yield the mapping if it has a `$ref`, and the references that it writes as plain strings.

    Security requirements and discriminators write such strings. Those of a discriminator are
    replaced by mappings with a `$ref`.
    """
    if ref_of(found.node):
        yield found
    for scheme in (
        name for alternative in as_list(found.node.get("security")) for name in as_dict(alternative)
    ):
        if "#/" in scheme or scheme.lower().endswith(SUFFIXES):
            yield found._replace(node={"$ref": scheme})
    discriminator = as_dict(found.node.get("discriminator"))
    cases = as_dict(discriminator.get("mapping"))
    for holder, key in [*((cases, value) for value in cases), (discriminator, "defaultMapping")]:
        if isinstance(declared := holder.get(key), str):
            # A name is one of the first file's components, in whichever file it is written.
            named = child_place(bundle.place(_COMPONENTS), declared.removeprefix(f"{_COMPONENTS}/"))
            if bundle.at(named) is not None:
                declared = named
            elif not (re.search("[/#]", declared) or declared.lower().endswith(SUFFIXES)):
                continue
            holder[key] = {"$ref": declared}
            yield found._replace(node=holder[key], is_schema=True)


def _mappings(data: Any, url: str, is_schema: bool) -> Iterator[_Occurrence]:
    """Yield each mapping in a file that refers to a place or names its own."""
    stack: list[tuple[Any, str, str, int, bool, _KeyKind]]
    stack, seen = [(data, f"{url}#", url, 1, is_schema, "either")], set()
    while stack:
        node, place, base, depth, is_schema, key_kind = stack.pop()
        # An alias repeats a node.
        if not isinstance(node, dict | list) or (visit := (id(node), key_kind == "data")) in seen:
            continue
        checkpoint()
        limits.NESTING.check(depth, url)
        seen.add(visit)
        if key_kind != "data" and isinstance(node, dict):
            base = _uri(_own_uri(node), base)
            if not _LINKING.isdisjoint(node):
                yield _Occurrence(node, place, base, is_schema)
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            if isinstance(value, dict | list):
                in_schema = is_schema or key in _SCHEMA_KEYS
                inner = _kind_below(key, value, key_kind)
                stack.append((value, child_place(place, key), base, depth + 1, in_schema, inner))


def _kind_below(key: str | int, value: Any, outer: _KeyKind) -> _KeyKind:
    """Return what the keys of a value are, given its own key and what kind of key that is.

    A `$ref` in an example is data and is never followed, since it may well be one of the API's own
    addresses.
    """
    # Only OpenAPI 3's examples have names. A schema lists its own, and Swagger 2 has media types.
    is_data = key in _DATA_KEYS or (
        key == "examples" and (isinstance(value, list) or all("/" in name for name in value))
    )
    if outer == "data" or (outer == "keywords" and is_data):
        return "data"
    return "names" if outer != "names" and key in _NAME_KEYS else "keywords"
