"""Schemas as nested lists, expanded once each and only as far as a page has room for."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from docpeek.plugin import markdown
from docpeek_processors.toolkit.api_pages import indented, labelled_item, list_item
from docpeek_processors.toolkit.data import listed, mapping
from docpeek_processors.toolkit.openapi import discriminators, facts
from docpeek_processors.toolkit.openapi.description import Description
from docpeek_processors.toolkit.openapi.labels import is_said_by_label, label_of
from docpeek_processors.toolkit.openapi.shapes import NESTED, UNIONS, Shape, choices, shape_of
from docpeek_processors.toolkit.openapi.values import Node, code, codes, line

_HOPS_MAX = 4  # named schemas within one another
_ROOM = 150  # fields; a page with more expands fewer levels of named schemas
_FIELDS_MAX = 5_000
_DEPTH_MAX = 24


def fitted(
    description: Description, write: Callable[["Writer"], list[str]], least: int
) -> list[str]:
    """What `write` makes with as many levels of named schemas as fit, and `least` in any case."""
    hops = 0 if description.is_skimmed else least
    lines = write(writer := Writer(description, hops, _FIELDS_MAX))
    while writer.has_more and writer.fields < _ROOM and hops < _HOPS_MAX:
        hops += 1
        deeper = write(writer := Writer(description, hops, _ROOM))
        lines = deeper if writer.fields <= _ROOM else lines
    return lines


class Writer:
    """Writes the schemas of one page."""

    def __init__(self, description: Description, hops: int, room: int) -> None:
        self.description, self._hops, self._room = description, hops, room
        self.fields = 0
        self.has_more = False  # whether another hop would show more
        self._expanded: dict[frozenset[int], str] = {}  # by their parts, the shapes' first names
        self._depth = 0

    def value(
        self,
        schema: Any,
        name: str,
        *,
        is_required: bool = False,
        beside: Node | None = None,
        examples: Sequence[str] = (),
    ) -> list[str]:
        """Its type, text and constraints, and then its fields.

        `beside` has the keywords that a parameter or a header adds to its schema, and its
        `examples` take the place of the schema's.
        """
        shape = shape_of(schema, self.description)
        shape.keywords |= beside or {}
        for keyword in ("example", "examples") if examples else ():
            shape.keywords.pop(keyword, None)
        self.fields += 1
        inner, is_shown = self.inside(shape, name)
        label = "never" if schema is False else label_of(shape, self.description, not is_shown)
        is_field = beside is None
        need = facts.requirement(shape.keywords) if is_field else "required"
        head = ", ".join([label, *[need] * is_required, *facts.flags(shape.keywords)])
        title = "" if shape.parts else _telling_title(schema, name)
        prose = self.description.prose(shape.keywords.get("description") or title)
        return [*facts.headed(head, prose, [*self.facts(shape), *examples]), *inner]

    def facts(self, shape: Shape) -> list[str]:
        said = [line for node in shape.unresolved for line in self.description.unresolved(node)]
        present = {line(name) for part in shape.parts for name in mapping(part.get("properties"))}
        if absent := sorted(shape.required - present):
            said.append(f"Requires {codes(absent)}.")
        cases = discriminators.sentences(shape, self.description)
        return [*facts.constraints(shape.keywords), *cases, *said]

    def inside(self, shape: Shape, name: str) -> tuple[list[str], bool]:
        """The list below a shape, and whether the page shows all of that."""
        key = frozenset(map(id, shape.parts))
        is_borrowing = len(shape.own_parts) < len(shape.parts)
        if key in self._expanded:
            is_named = not shape.own_parts
            return [] if is_named else [f"- The same as {code(self._expanded[key])} above."], False
        if self._depth >= _DEPTH_MAX and shape.parts:
            return ["- What it holds is nested too deeply to be shown."], False
        is_whole = self._hops > 0 or not is_borrowing
        self.has_more |= not (is_whole or self.description.is_skimmed)
        if is_whole and shape.parts:
            self._expanded[key] = name
        hop, lines = is_whole and is_borrowing, []
        self._hops, self._depth = self._hops - hop, self._depth + 1
        for item in self._items(shape, shape.parts if is_whole else shape.own_parts, name):
            lines += item
            if self.fields > self._room:
                lines.append(f"- The rest is left out: this page has over {self._room:,} fields.")
                break
        self._hops, self._depth = self._hops + hop, self._depth - 1
        return lines, is_whole

    def _items(self, shape: Shape, parts: Sequence[Node], name: str) -> Iterator[list[str]]:
        for key, schema in _properties(parts).items():
            is_required = line(key) in shape.required
            yield list_item(line(key) or '""', self.value(schema, key, is_required=is_required))
        for part in parts:
            for key, schema in mapping(part.get("patternProperties")).items():
                yield labelled_item(f"Keys that match {code(key)}", self.value(schema, key))
            for key, schema in mapping(part.get("dependentSchemas")).items():
                yield labelled_item(f"With {code(key)}", self.value(schema, key))
            for number, schema in enumerate(listed(part.get("prefixItems", part.get("items"))), 1):
                yield labelled_item(f"Item {number}", self.value(schema, name))
            for key in (key for key in NESTED if mapping(part.get(key))):
                yield self._nested(key, part[key], name)
            for keyword in UNIONS:
                yield from self._choices(part, keyword, name)
        if len(parts) == len(shape.parts):
            yield from self._children(shape, name)

    def _children(self, base: Shape, name: str) -> Iterator[list[str]]:
        """What each schema that a discriminator may select adds to its base."""
        inherited = set(map(id, base.parts))
        for child in discriminators.children(base, self.description):
            shape = shape_of({"$ref": child.key}, self.description)
            shape.keywords.pop("discriminator", None)
            shape.parts = [part for part in shape.parts if id(part) not in inherited]
            if fields := self.inside(shape, f"{name} as {child.name}")[0]:
                yield [f"- As {code(child.name)}, also:", *indented(fields)]

    def _nested(self, keyword: str, schema: Node, name: str) -> list[str]:
        if keyword != "items":
            return labelled_item(NESTED[keyword], self.value(schema, name))
        # The array's own label has the type of its items, so their fields follow it directly.
        shape = shape_of(schema, self.description)
        prose = [] if shape.names else self.description.prose(shape.keywords.get("description"))
        said = facts.headed("", prose, self.facts(shape))
        return [*(said and labelled_item(NESTED[keyword], said)), *self.inside(shape, name)[0]]

    def _choices(self, part: Node, keyword: str, name: str) -> Iterator[list[str]]:
        options = choices(part, keyword)
        if is_said_by_label(part, options):
            return
        for number, schema in enumerate(options, 1):
            title = markdown.escape(line(mapping(schema).get("title")))
            head = f"{UNIONS[keyword]} ({number} of {len(options)}{title and f', {title}'})"
            yield labelled_item(head, self.value(schema, name))


def _telling_title(schema: Any, name: str) -> str:
    """Generators give each field a title that only repeats its name."""
    title = line(mapping(schema).get("title"))
    is_name = re.sub(r"[\W_]", "", title).lower() == re.sub(r"[\W_]", "", line(name)).lower()
    return "" if is_name else title


def _properties(parts: Sequence[Node]) -> Node:
    """A field that several parts have is all that they say of it. The last one wins."""
    fields: dict[str, list[Any]] = {}
    for part in parts:
        for name, schema in mapping(part.get("properties")).items():
            fields.setdefault(name, []).append(schema)
    return {name: {"allOf": each} if each[1:] else each[0] for name, each in fields.items()}
