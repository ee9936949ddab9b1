"""Writes JSON schemas as nested Markdown lists, with their constraints and examples.

A page expands each schema once, and only as deeply as it has room for.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from docpeek.plugin import markdown
from docpeek.plugin.apis import indented, labelled_item, list_item, paragraphs
from docpeek_processors.toolkit.data import as_dict, as_list
from docpeek_processors.toolkit.openapi import shapes
from docpeek_processors.toolkit.openapi.description import Description
from docpeek_processors.toolkit.openapi.parsing import (
    Node,
    as_code,
    as_codes,
    as_json,
    is_true,
    one_line,
    scalar_text,
)
from docpeek_processors.toolkit.openapi.shapes import NESTED, UNIONS, MergedSchema

_LEVELS_MAX = 4  # named schemas within one another
_FIELDS_WANTED = 150  # a page with more expands fewer levels of named schemas
_FIELDS_MAX = 5_000
_DEPTH_MAX = 24

_FLAGS = {
    "deprecated": "deprecated",
    "readOnly": "read-only",
    "writeOnly": "write-only",
    "uniqueItems": "unique items",
}
_CONSTRAINTS = {
    "const": "Always",
    "default": "Default",
    "minimum": "Minimum",
    "exclusiveMinimum": "Greater than",
    "maximum": "Maximum",
    "exclusiveMaximum": "Less than",
    "multipleOf": "Multiple of",
    "minLength": "Minimum length",
    "maxLength": "Maximum length",
    "minItems": "Minimum items",
    "maxItems": "Maximum items",
    "minProperties": "Minimum keys",
    "maxProperties": "Maximum keys",
    "contentMediaType": "Media type",
    "contentType": "Media type",
    "contentEncoding": "Encoding",
    "dependentRequired": "Required together",
    "style": "Style",
    "explode": "Explode",
    "allowReserved": "Reserved characters allowed",
    "collectionFormat": "Collection format",
    "example": "Example",
}
_XML = {
    "name": "name",
    "nodeType": "node",
    "attribute": "attribute",
    "wrapped": "wrapped",
    "prefix": "prefix",
    "namespace": "namespace",
}
_EXAMPLE_VALUES = ("value", "dataValue", "serializedValue")
_EXAMPLES_MAX = 3
_EXAMPLE_LINES = 40


def write_to_fit(
    description: Description, write: Callable[["SchemaWriter"], list[str]], min_levels: int
) -> list[str]:
    """Return what `write` makes with as many levels of named schemas as fit on a page.

    `min_levels` are expanded in any case.
    """
    levels = 0 if description.words_only else min_levels
    lines = write(writer := SchemaWriter(description, levels, _FIELDS_MAX))
    while writer.has_more and writer.fields < _FIELDS_WANTED and levels < _LEVELS_MAX:
        levels += 1
        deeper = write(writer := SchemaWriter(description, levels, _FIELDS_WANTED))
        lines = deeper if writer.fields <= _FIELDS_WANTED else lines
    return lines


class SchemaWriter:
    """Writes the schemas of one page, expanding named schemas up to a number of levels."""

    def __init__(self, description: Description, levels: int, max_fields: int) -> None:
        self.description, self._levels, self._limit = description, levels, max_fields
        self.fields = 0  # how many have been written
        self.has_more = False  # whether one more level would show more
        self._expanded: dict[frozenset[int], str] = {}  # by a schema's parts, where it was shown
        self._depth = 0

    def value(
        self,
        schema: Any,
        name: str,
        *,
        is_required: bool = False,
        extra_keywords: Node | None = None,
        examples: Sequence[str] = (),
    ) -> list[str]:
        """Return the lines for one value: its type, text and constraints, and then its fields.

        `extra_keywords` are those that a parameter or a header adds to its schema, and its
        `examples` take the place of the schema's.
        """
        merged = shapes.merge_schema(schema, self.description)
        merged.keywords |= extra_keywords or {}
        for keyword in ("example", "examples") if examples else ():
            merged.keywords.pop(keyword, None)
        self.fields += 1
        inner, is_shown = self.nested_lines(merged, name)
        label = shapes.type_label(merged, self.description, is_linked=not is_shown)
        label = "never" if schema is False else label
        is_field = extra_keywords is None
        requirement = _requirement(merged.keywords) if is_field else "required"
        head = ", ".join([label, *[requirement] * is_required, *flag_words(merged.keywords)])
        title = "" if merged.parts else _informative_title(schema, name)
        prose = self.description.prose(merged.keywords.get("description") or title)
        return [*summary_lines(head, prose, [*self.facts(merged), *examples]), *inner]

    def facts(self, merged: MergedSchema) -> list[str]:
        """Return sentences about a schema's constraints, discriminator and broken references."""
        text = [line for node in merged.unresolved for line in self.description.unresolved(node)]
        present = set(map(one_line, _properties(merged.parts)))
        if absent := sorted(merged.required - present):
            text.append(f"Requires {as_codes(absent)}.")
        cases = shapes.discriminator_sentences(merged, self.description)
        return [*constraints(merged.keywords), *cases, *text]

    def nested_lines(self, merged: MergedSchema, name: str) -> tuple[list[str], bool]:
        """Return the list of what a schema holds, and whether that list shows all of it."""
        key = frozenset(map(id, merged.parts))
        if key in self._expanded:
            note = f"- The same as {as_code(self._expanded[key])} above."
            return [note] if merged.own_parts else [], False  # else its label names it
        if self._depth >= _DEPTH_MAX and merged.parts:
            return ["- What it holds is nested too deeply to be shown."], False
        is_expanded = self._levels > 0 or not merged.has_named_parts
        self.has_more |= not (is_expanded or self.description.words_only)
        if is_expanded and merged.parts:
            self._expanded[key] = name
        descends, lines = is_expanded and merged.has_named_parts, []
        self._levels, self._depth = self._levels - descends, self._depth + 1
        for item in self._items(merged, merged.parts if is_expanded else merged.own_parts, name):
            lines += item
            if self.fields > self._limit:
                lines.append(f"- The rest is left out: this page has over {self._limit:,} fields.")
                break
        self._levels, self._depth = self._levels + descends, self._depth - 1
        return lines, is_expanded

    def _items(self, merged: MergedSchema, parts: Sequence[Node], name: str) -> Iterator[list[str]]:
        """Yield a list item for each field, nested schema and alternative in these parts."""
        for key, schema in _properties(parts).items():
            is_required = one_line(key) in merged.required
            yield list_item(one_line(key) or '""', self.value(schema, key, is_required=is_required))
        for part in parts:
            for key, schema in as_dict(part.get("patternProperties")).items():
                yield labelled_item(f"Keys that match {as_code(key)}", self.value(schema, key))
            for key, schema in as_dict(part.get("dependentSchemas")).items():
                yield labelled_item(f"With {as_code(key)}", self.value(schema, key))
            for number, schema in enumerate(as_list(part.get("prefixItems", part.get("items"))), 1):
                yield labelled_item(f"Item {number}", self.value(schema, name))
            for key in (key for key in NESTED if as_dict(part.get(key))):
                yield self._nested(key, part[key], name)
            for keyword in UNIONS:
                yield from self._choices(part, keyword, name)
        if len(parts) == len(merged.parts):
            yield from self._children(merged, name)

    def _children(self, base: MergedSchema, name: str) -> Iterator[list[str]]:
        """Yield the fields that each subtype of a discriminator adds to its base."""
        inherited = set(map(id, base.parts))
        for child in shapes.subtypes(base, self.description):
            merged = shapes.merge_schema({"$ref": child.key}, self.description)
            merged.keywords.pop("discriminator", None)
            merged.parts = [part for part in merged.parts if id(part) not in inherited]
            if fields := self.nested_lines(merged, f"{name} as {child.name}")[0]:
                yield [f"- As {as_code(child.name)}, also:", *indented(fields)]

    def _nested(self, keyword: str, schema: Node, name: str) -> list[str]:
        """Return the item for a keyword that holds one schema, such as `items` or `not`."""
        if keyword != "items":
            return labelled_item(NESTED[keyword], self.value(schema, name))
        # The array's own label has the type of its items, so their fields follow it directly.
        merged = shapes.merge_schema(schema, self.description)
        prose = [] if merged.names else self.description.prose(merged.keywords.get("description"))
        text = summary_lines("", prose, self.facts(merged))
        fields, _ = self.nested_lines(merged, name)
        return [*(text and labelled_item(NESTED[keyword], text)), *fields]

    def _choices(self, part: Node, keyword: str, name: str) -> Iterator[list[str]]:
        """Yield an item for each alternative of a union, unless its label says it all."""
        options = shapes.union_options(part, keyword)
        if shapes.is_shown_in_label(part, options):
            return
        for number, schema in enumerate(options, 1):
            title = markdown.escape(one_line(as_dict(schema).get("title")))
            head = f"{UNIONS[keyword]} ({number} of {len(options)}{title and f', {title}'})"
            yield labelled_item(head, self.value(schema, name))


def _informative_title(schema: Any, name: str) -> str:
    """Return a schema's title, unless it only repeats the field's name, as generated ones do."""
    title = one_line(as_dict(schema).get("title"))
    is_name = re.sub(r"[\W_]", "", title).lower() == re.sub(r"[\W_]", "", one_line(name)).lower()
    return "" if is_name else title


def _properties(parts: Sequence[Node]) -> Node:
    """Return the fields of all parts by name. One that several have becomes an `allOf`."""
    fields: dict[str, list[Any]] = {}
    for part in parts:
        for name, schema in as_dict(part.get("properties")).items():
            fields.setdefault(name, []).append(schema)
    return {name: {"allOf": each} if each[1:] else each[0] for name, each in fields.items()}


def flag_words(keywords: Node) -> list[str]:
    """Return the words for a schema's flags, such as "read-only"."""
    return [word for key, word in _FLAGS.items() if is_true(keywords.get(key))]


def _requirement(keywords: Node) -> str:
    """Return where a required field must be present. A schema may serve both directions."""
    if is_true(keywords.get("readOnly")):
        return "required only in responses"
    return "required only in requests" if is_true(keywords.get("writeOnly")) else "required"


def constraints(keywords: Node) -> list[str]:
    """Return a sentence for each constraint among the keywords, such as "Minimum: `1`." """
    node = dict(keywords)
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        # Before 3.1, it is a flag on the bound.
        if isinstance(node.get(exclusive), bool) and node.pop(exclusive) and bound in node:
            node[exclusive] = node.pop(bound)
    facts = [f"One of: {as_codes(values)}"] if (values := as_list(node.get("enum"))) else []
    if pattern := scalar_text(node.get("pattern")):  # in full, since a part of one is of no use
        facts.append(f"Pattern: {markdown.code_span(pattern.replace(chr(10), ' ').strip())}")
    facts += [
        f"{label}: {as_code(node[key])}" for key, label in _CONSTRAINTS.items() if key in node
    ]
    if values := as_list(node.get("examples")):
        facts.append(f"Examples: {as_codes(values[:_EXAMPLES_MAX])}")
    xml = as_dict(node.get("xml"))
    if forms := [f"{label} {as_code(xml[key])}" for key, label in _XML.items() if key in xml]:
        facts.append(f"In XML: {', '.join(forms)}")
    if node.get("additionalProperties") is False:
        facts.append("No other keys")
    return [f"{fact}." for fact in facts]


def summary_lines(head: str, prose: list[str], facts: list[str]) -> list[str]:
    """Return a type, a text and some sentences as Markdown, on one line if the text is one."""
    opens_block = prose and re.match(r"[#>|<]|[-*+] |\d+[.)] |```|~~~", prose[0])
    start = [f"{head}."] if head else []
    end = [" ".join(facts)] if facts else []
    if opens_block:
        return paragraphs([*start, "", *prose], end)
    if prose[1:]:
        return paragraphs([" ".join([*start, prose[0]]), *prose[1:]], end)
    stop = "." * bool(facts and prose and prose[0][-1:].isalnum())
    words = [*start, *(each + stop for each in prose), *facts]
    return [" ".join(words)] if words else []


def example_blocks(holder: Node, description: Description) -> list[str]:
    """Return the examples of a media type or of a schema, as blocks of code."""
    named = _named_examples(holder, description)
    blocks = []
    for name, example in list(named.items())[:_EXAMPLES_MAX]:
        title = markdown.escape(one_line(example.get("summary")) or one_line(name))
        blocks += [
            [f"Example ({title}):" if title else "Example:"],
            description.unresolved(example),
            description.prose(example.get("description")),
        ]
        for number, value in enumerate(_values_of(example)):
            blocks += [["As it is sent:"] * bool(number), _code_block(value)]
        if "externalValue" in example:
            blocks.append([f"At {as_code(example['externalValue'])}."])
    if others := list(named)[_EXAMPLES_MAX:]:
        blocks.append([f"Other examples: {as_codes(others)}."])
    return paragraphs(*blocks)


def short_examples(holder: Node, description: Description) -> list[str]:
    """Return the examples of a parameter as one sentence, or nothing."""
    named = _named_examples(holder, description).values()
    shown = [" sent as ".join(map(as_code, values)) for values in map(_values_of, named) if values]
    label = "Example" if "example" in holder else "Examples"
    return [f"{label}: {', '.join(shown[:_EXAMPLES_MAX])}."] if shown else []


def _values_of(example: Node) -> list[Any]:
    """Return an example's data, the text that is sent for it, or both."""
    return [example[key] for key in _EXAMPLE_VALUES if key in example]


def _named_examples(holder: Node, description: Description) -> dict[str, Node]:
    """Return the examples of a node by name, in whichever form it gives them."""
    if "example" in holder:
        return {"": {"value": holder["example"]}}
    unnamed = enumerate(as_list(holder.get("examples")), 1)
    named = as_dict(holder.get("examples")) or {str(n): {"value": value} for n, value in unnamed}
    return {name: description.bundle.follow(example) for name, example in named.items()}


def _code_block(value: Any) -> list[str]:
    """Return a value as a block of code, shortened if it is long."""
    is_text = isinstance(value, str)
    lines = (value if is_text else as_json(value, indent=2)).splitlines()
    block = markdown.code_block("\n".join(lines[:_EXAMPLE_LINES]), "" if is_text else "json")
    more = len(lines) - _EXAMPLE_LINES
    return [*block, "", f"The example has {more:,} more lines."] if more > 0 else block
