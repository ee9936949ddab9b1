"""What a schema says of a value in words: its type, its constraints and its examples."""

import re
from typing import Any

from docpeek.plugin import markdown
from docpeek_processors.toolkit.api_pages import paragraphs
from docpeek_processors.toolkit.data import listed, mapping
from docpeek_processors.toolkit.openapi.description import Description
from docpeek_processors.toolkit.openapi.values import Node, as_json, code, codes, is_set, line, text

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


def flags(keywords: Node) -> list[str]:
    return [word for key, word in _FLAGS.items() if is_set(keywords.get(key))]


def requirement(keywords: Node) -> str:
    """Where a required field must be present. A schema may serve both directions on one page."""
    if is_set(keywords.get("readOnly")):
        return "required only in responses"
    return "required only in requests" if is_set(keywords.get("writeOnly")) else "required"


def constraints(keywords: Node) -> list[str]:
    """As sentences."""
    said = dict(keywords)
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        # Before 3.1, it is a flag on the bound.
        if isinstance(said.get(exclusive), bool) and said.pop(exclusive) and bound in said:
            said[exclusive] = said.pop(bound)
    facts = [f"One of: {codes(values)}"] if (values := listed(said.get("enum"))) else []
    if pattern := text(said.get("pattern")):  # in full, since a part of one is of no use
        facts.append(f"Pattern: {markdown.code_span(pattern.replace(chr(10), ' ').strip())}")
    facts += [f"{label}: {code(said[key])}" for key, label in _CONSTRAINTS.items() if key in said]
    if values := listed(said.get("examples")):
        facts.append(f"Examples: {codes(values[:_EXAMPLES_MAX])}")
    xml = mapping(said.get("xml"))
    if forms := [f"{label} {code(xml[key])}" for key, label in _XML.items() if key in xml]:
        facts.append(f"In XML: {', '.join(forms)}")
    if said.get("additionalProperties") is False:
        facts.append("No other keys")
    return [f"{fact}." for fact in facts]


def headed(head: str, prose: list[str], facts: list[str]) -> list[str]:
    """A type, a text and constraints, on one line where the text is no more than that."""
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


def examples(holder: Node, description: Description) -> list[str]:
    """Those of a media type or of a schema, as blocks of code."""
    named = {name: description.bundle.follow(each) for name, each in _named(holder).items()}
    blocks = []
    for name, example in list(named.items())[:_EXAMPLES_MAX]:
        title = markdown.escape(line(example.get("summary")) or line(name))
        blocks += [
            [f"Example ({title}):" if title else "Example:"],
            description.unresolved(example),
            description.prose(example.get("description")),
        ]
        for number, value in enumerate(_values_of(example)):
            blocks += [["As it is sent:"] * bool(number), _code_block(value)]
        if "externalValue" in example:
            blocks.append([f"At {code(example['externalValue'])}."])
    if others := list(named)[_EXAMPLES_MAX:]:
        blocks.append([f"Other examples: {codes(others)}."])
    return paragraphs(*blocks)


def short_examples(holder: Node, description: Description) -> list[str]:
    """Those of a parameter, as a sentence."""
    named = map(description.bundle.follow, _named(holder).values())
    shown = [" sent as ".join(map(code, values)) for values in map(_values_of, named) if values]
    label = "Example" if "example" in holder else "Examples"
    return [f"{label}: {', '.join(shown[:_EXAMPLES_MAX])}."] if shown else []


def _values_of(example: Node) -> list[Any]:
    """Its data, the text that is sent for it, or both."""
    return [example[key] for key in _EXAMPLE_VALUES if key in example]


def _named(holder: Node) -> Node:
    if "example" in holder:
        return {"": {"value": holder["example"]}}
    unnamed = enumerate(listed(holder.get("examples")), 1)
    return mapping(holder.get("examples")) or {str(n): {"value": value} for n, value in unnamed}


def _code_block(value: Any) -> list[str]:
    is_text = isinstance(value, str)
    lines = (value if is_text else as_json(value, indent=2)).splitlines()
    block = markdown.code_block("\n".join(lines[:_EXAMPLE_LINES]), "" if is_text else "json")
    more = len(lines) - _EXAMPLE_LINES
    return [*block, "", f"The example has {more:,} more lines."] if more > 0 else block
