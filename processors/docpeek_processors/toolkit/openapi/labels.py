"""A schema's type in a few words, such as "array of `Pet` | null"."""

from typing import Any

from docpeek.plugin import markdown
from docpeek_processors.toolkit.data import mapping
from docpeek_processors.toolkit.openapi.description import Description
from docpeek_processors.toolkit.openapi.shapes import UNIONS, Shape, choices, shape_of
from docpeek_processors.toolkit.openapi.values import Node, line

_DEPTH_MAX = 3
_CHOICES_MAX = 8


def label_of(shape: Shape, description: Description, is_linked: bool, depth: int = 0) -> str:
    """`is_linked` makes links of the names of schemas whose fields are not shown with it."""
    words = _words(shape, description, depth) if not (shape.names and shape.parts) else []
    if shape.names:
        names = " & ".join(
            description.link(each) if is_linked and shape.parts else markdown.code_span(each.name)
            for each in shape.names
        )
        plain = " | ".join(word for word in words if word != "null")
        words = [f"{names} ({plain})" if plain else names]
    words += ["null"] * (shape.is_nullable or "null" in shape.types)
    return " | ".join(dict.fromkeys(words)) or ("unknown" if shape.unresolved else "any")


def is_said_by_label(union: Node, options: list[Any]) -> bool:
    """Whether a union is of bare types, so that "string | integer" leaves nothing to list."""
    are_bare = all(mapping(each) and set(each) <= {"type", "format"} for each in options)
    return are_bare and "type" not in union and len(options) <= _CHOICES_MAX


def _words(shape: Shape, description: Description, depth: int) -> list[str]:
    def inner(schema: object, *, is_linked: bool) -> str:
        return label_of(shape_of(schema, description), description, is_linked, depth + 1)

    options = [each for part in shape.parts for key in UNIONS for each in choices(part, key)]
    if options and not shape.types:
        if depth >= _DEPTH_MAX or len(options) > _CHOICES_MAX:
            return [f"one of {len(options)} kinds"]
        return [inner(each, is_linked=False) for each in options]
    words = []
    items = mapping(shape.keywords.get("items"))
    for kind in (markdown.escape(kind) for kind in shape.types if kind != "null"):
        if kind == "array" and items and depth < _DEPTH_MAX:
            label = inner(items, is_linked=True)
            words.append(f"array of ({label})" if " | " in label else f"array of {label}")
        else:
            form = markdown.escape(line(shape.keywords.get("format")))
            words.append(f"{kind} ({form})" if form else kind)
    return words
