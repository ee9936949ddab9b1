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
_EXAMPLES_MAX = 3
_EXAMPLE_LINES = 40


def flags(keywords: Node) -> list[str]:
    return [word for key, word in _FLAGS.items() if is_set(keywords.get(key))]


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
    if discriminator := said.get("discriminator"):
        name = mapping(discriminator).get("propertyName", discriminator)
        cases = mapping(mapping(discriminator).get("mapping")).items()
        meanings = ", ".join(f"{code(k)} is {code(line(v).rpartition('/')[2])}" for k, v in cases)
        facts.append(f"Told apart by {code(name)}" + (meanings and f": {meanings}"))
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
        ]
        if "value" in example:
            blocks.append(_code_block(example["value"]))
        elif "externalValue" in example:
            blocks.append([f"At {code(example['externalValue'])}."])
    if others := list(named)[_EXAMPLES_MAX:]:
        blocks.append([f"Other examples: {codes(others)}."])
    return paragraphs(*blocks)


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
