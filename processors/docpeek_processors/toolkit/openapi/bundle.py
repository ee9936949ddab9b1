"""A description together with the files that it refers to, and following `$ref` among them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote, urljoin

from docpeek.plugin import DocpeekError, Download, Reader, checkpoint, limits, urls
from docpeek_processors.toolkit.data import listed, mapping
from docpeek_processors.toolkit.openapi.parsing import data_of, description_in
from docpeek_processors.toolkit.openapi.values import Node
from docpeek_processors.toolkit.yaml_data import Number

SUFFIXES = (".json", ".yaml", ".yml")
_HOLD_SCHEMAS = ("schema", "itemSchema", "schemas", "definitions")
_HOLD_DATA = "example x-example x-examples value dataValue default enum const".split()
# Their keys are names that the author chose, and no keywords.
_HOLD_NAMES = frozenset(
    """
    properties patternProperties dependentSchemas schemas definitions $defs responses parameters
    requestBodies headers examples links callbacks webhooks pathItems securitySchemes mediaTypes
    encoding
    """.split()
)
_LINKING = {"$ref", "$self", "$id", "$anchor", "$dynamicAnchor", "discriminator", "security"}
_COMPONENTS = "#/components/schemas"
_HOPS_MAX = 32
_LASTING = ("outside-root", "damaged-data", "limit-exceeded")
# What a node's keys are. At the top of a file, they may be either keywords or names.
_Holds = Literal["keywords", "names", "either", "data"]


class _Found(NamedTuple):
    """A mapping, and where in its file it lies."""

    node: Node
    place: str
    base: str  # the URI that the nearest `$self` or `$id` gives, else the file's
    is_schema: bool


class Bundle(NamedTuple):
    """Plain data. Each `$ref` is absolute, or relative to the first file."""

    url: str
    files: dict[str, Any]  # by URL
    unread: dict[str, str]  # by URL, why not
    refs: list[str]  # the places that are referred to
    schema_refs: list[str]  # those of them that are schemas

    @property
    def top(self) -> Node:
        return mapping(self.files[self.url])

    def place(self, ref: str) -> str:
        """One spelling for all references to a value."""
        return _absolute(ref, self.url)

    def at(self, place: str) -> Any:
        url, _, pointer = place.partition("#")
        value = self.files.get(url) if pointer[:1] in ("", "/") else None
        for key in keys_of(pointer):
            if isinstance(value, list) and key.isdecimal() and len(key) < 9:
                value = value[int(key)] if int(key) < len(value) else None
            else:
                value = mapping(value).get(key)
        return value

    def follow(self, value: Any) -> Node:
        """What a reference leads to, with what stands beside it. One that fails stays in it."""
        node = mapping(value)
        for _ in range(_HOPS_MAX):
            if not (ref := ref_of(node)) or not isinstance(found := self.at(self.place(ref)), dict):
                break
            node = found | {key: value for key, value in node.items() if key != "$ref"}
        return node

    def failure(self, ref: str) -> str:
        """Why a reference gave nothing, to end a sentence about it."""
        if reason := self.unread.get((place := self.place(ref)).partition("#")[0]):
            return f"was not followed: {reason}"
        return "leads back to itself" if ref_of(self.at(place)) else "leads to nothing"


def ref_of(value: Any) -> str:
    ref = mapping(value).get("$ref")
    return ref if isinstance(ref, str) else ""


def place_below(place: str, key: str | int) -> str:
    return f"{place}/{str(key).replace('~', '~0').replace('/', '~1')}"


def keys_of(pointer: str) -> list[str]:
    return [key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:]]


def without_links(url: str) -> str:
    """A local file's URL with its symbolic links followed; any other URL as it is."""
    is_file = url.startswith("file://") and "%00" not in url
    return urls.from_path(Path(os.path.realpath(urls.to_path(url)))) if is_file else url


def read_bundle(url: str, download: Download, reader: Reader) -> Bundle:
    """The reader's root bounds what is followed."""
    bundle = Bundle(url, {url: description_in(download)}, {}, [], [])
    waiting = [(url, False)]
    identified: dict[str, str] = {}  # places, by the URIs that `$self`, `$id` and `$anchor` give
    spellings = {without_links(url): url}  # a file is read once, whichever links lead to it
    for file, is_schema in waiting:
        mappings = list(_mappings(bundle.files[file], file, is_schema))
        identified |= (pair for each in mappings for pair in _identifiers(each))
        for found in (inner for each in mappings for inner in _references(each, bundle)):
            node, in_schema = found.node, found.is_schema
            other, mark, pointer = _target(found, identified, bundle).partition("#")
            if other not in bundle.files:
                other = spellings.setdefault(without_links(other), other)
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
                    waiting.append((other, in_schema and pointer.count("/") < 2))
    return bundle._replace(
        refs=sorted(set(bundle.refs)), schema_refs=sorted(set(bundle.schema_refs))
    )


def _read(url: str, bundle: Bundle, reader: Reader) -> str | None:
    """Adds the file to the bundle, or returns why not."""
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
        bundle.files[url] = file.text if file.is_markdown else data_of(file)
    except DocpeekError as error:
        if error.code not in _LASTING:
            reader.skip(error)
        return str(error).rstrip(".")
    return None


def _absolute(ref: str, base: str) -> str:
    address, _, pointer = ref.partition("#")
    try:
        return f"{urls.join(base, address) if address else base}#{unquote(pointer)}"
    except DocpeekError:  # as a URN, which names no file
        return ref


def _uri(reference: str, base: str) -> str:
    """An identifier need not be an address that can be read: it may be a URN."""
    try:
        return base + reference if reference[:1] in ("", "#") else urljoin(base, reference)
    except ValueError:
        return reference


def _own_uri(node: Node) -> str:
    stated = node.get("$self", node.get("$id"))
    return stated.partition("#")[0] if isinstance(stated, str) else ""


def _identifiers(found: _Found) -> Iterator[tuple[str, str]]:
    """The URIs that a mapping gives itself, each with its place."""
    if _own_uri(found.node):
        yield found.base, found.place
    for keyword in ("$anchor", "$dynamicAnchor"):
        if isinstance(anchor := found.node.get(keyword), str):
            yield f"{found.base}#{anchor}", found.place


def _target(found: _Found, identified: dict[str, str], bundle: Bundle) -> str:
    """The place that a reference means: one that has its URI, else a file near its own."""
    ref, file = found.node["$ref"], found.place.partition("#")[0]
    address, _, pointer = (uri := _uri(ref, found.base)).partition("#")
    if uri in identified:
        return identified[uri]
    if address in identified:
        place = identified[address] + unquote(pointer)
        if bundle.at(place) is not None:
            return place
    # What lies beside the URI that a file gives itself lies beside the file.
    return _absolute(ref.removeprefix(urls.folder(found.base)), file)


def _references(found: _Found, bundle: Bundle) -> Iterator[_Found]:
    """The mapping, if it has a `$ref`, and the references that it writes as plain strings.

    Those of a discriminator are replaced by mappings with a `$ref`.
    """
    if ref_of(found.node):
        yield found
    for scheme in (name for way in listed(found.node.get("security")) for name in mapping(way)):
        if "#/" in scheme or scheme.lower().endswith(SUFFIXES):
            yield found._replace(node={"$ref": scheme})
    discriminator = mapping(found.node.get("discriminator"))
    cases = mapping(discriminator.get("mapping"))
    for holder, key in [*((cases, value) for value in cases), (discriminator, "defaultMapping")]:
        if isinstance(stated := holder.get(key), str):
            # A name is one of the first file's components, in whichever file it is written.
            named = place_below(bundle.place(_COMPONENTS), stated.removeprefix(f"{_COMPONENTS}/"))
            if bundle.at(named) is not None:
                stated = named
            elif not (re.search("[/#]", stated) or stated.lower().endswith(SUFFIXES)):
                continue
            holder[key] = {"$ref": stated}
            yield found._replace(node=holder[key], is_schema=True)


def _mappings(data: Any, url: str, is_schema: bool) -> Iterator[_Found]:
    """Each mapping that refers to a place or names its own. On the way, makes the data plain."""
    stack: list[tuple[Any, str, str, int, bool, _Holds]]
    stack, seen = [(data, f"{url}#", url, 1, is_schema, "either")], set()
    while stack:
        node, place, base, depth, is_schema, holds = stack.pop()
        # An alias repeats a node.
        if not isinstance(node, dict | list) or (visit := (id(node), holds == "data")) in seen:
            continue
        checkpoint()
        limits.NESTING.check(depth, url)
        seen.add(visit)
        if holds != "data" and isinstance(node, dict):
            base = _uri(_own_uri(node), base)
            if not _LINKING.isdisjoint(node):
                yield _Found(node, place, base, is_schema)
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            if isinstance(value, dict | list):
                in_schema, inner = is_schema or key in _HOLD_SCHEMAS, _held_by(key, value, holds)
                stack.append((value, place_below(place, key), base, depth + 1, in_schema, inner))
            elif isinstance(value, Number):
                node[key] = value.spelling.encode()


def _held_by(key: str | int, value: Any, outer: _Holds) -> _Holds:
    """A `$ref` in an example is data. It may well be an address of the API's own."""
    # Only OpenAPI 3's examples have names. A schema lists its own, and Swagger 2 has media types.
    is_data = key in _HOLD_DATA or (
        key == "examples" and (isinstance(value, list) or all("/" in name for name in value))
    )
    if outer == "data" or (outer == "keywords" and is_data):
        return "data"
    return "names" if outer != "names" and key in _HOLD_NAMES else "keywords"
