"""A schema with its references followed and its `allOf` merged."""

from dataclasses import dataclass, field
from typing import Any

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.data import listed, mapping
from docpeek_processors.toolkit.openapi.bundle import ref_of
from docpeek_processors.toolkit.openapi.description import Description
from docpeek_processors.toolkit.openapi.listing import Listed
from docpeek_processors.toolkit.openapi.values import Node, is_set, line

UNIONS = {"oneOf": "One of", "anyOf": "Any of"}
# The keywords that hold one more schema, and what each is called.
NESTED = {
    "additionalProperties": "Any other key",
    "unevaluatedProperties": "Any other key",
    "propertyNames": "Each key",
    "items": "Each item",
    "contains": "Some item",
    "contentSchema": "Its content",
    "not": "Not",
    "if": "If",
    "then": "Then",
    "else": "Else",
}
# All parts hold, so the tightest bound counts.
_BOUNDS = {
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems"), min),
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems"), max),
}
_COLLECTIONS = ("properties", "patternProperties", "dependentSchemas", "prefixItems", *UNIONS)


@dataclass
class Shape:
    keywords: Node = field(default_factory=dict)  # where its parts disagree, the outermost wins
    required: set[str] = field(default_factory=set)
    names: list[Listed] = field(default_factory=list)  # the schemas that it names itself
    parts: list[Node] = field(default_factory=list)  # those that hold further schemas
    own_parts: list[Node] = field(default_factory=list)  # of them, the ones on no other page
    unresolved: list[Node] = field(default_factory=list)
    is_nullable: bool = False
    # The places of the named schemas that lead to its discriminator, the outermost first
    lineage: tuple[str, ...] = ()

    @property
    def types(self) -> list[str]:
        stated = self.keywords.get("type")
        if types := [line(each) or "null" for each in listed(stated)] or line(stated).split():
            return types
        if "properties" in self.keywords or "additionalProperties" in self.keywords:
            return ["object"]
        return ["array"] if "items" in self.keywords or "prefixItems" in self.keywords else []


def shape_of(schema: Any, description: Description, own_place: str = "") -> Shape:
    """`own_place` is that of a named schema which is given itself, and not by a reference."""
    shape, seen, bundle = Shape(), set(), description.bundle
    stack = [(schema, True, 0, (own_place,) * bool(own_place and not ref_of(schema)))]
    ranks: dict[str, int] = {}  # how far in each keyword was found
    while stack:
        checkpoint()
        node, is_own, depth, lineage = stack.pop()
        if not isinstance(node, dict) or id(node) in seen:
            continue
        seen.add(id(node))
        inner = [(each, is_own, depth + 1, lineage) for each in _merged_into(node, shape)]
        if ref := ref_of(node):
            target, name = bundle.at(place := bundle.place(ref)), description.schemas.get(place)
            if target is None or (id(target) in seen and ref_of(bundle.follow(node))):
                shape.unresolved.append(node)
            further = (*lineage, name.key) if name and not ref_of(target) else lineage
            if name and is_own and place != name.key and _is_file_of(node, name, description):
                name = None
            shape.names += [name] if name and is_own else []
            inner.insert(0, (target, is_own and not name, depth + 1, further))
        stack += reversed(inner)
        for key, value in node.items():
            if key in _BOUNDS and {type(value), type(shape.keywords.get(key))} <= {int, float}:
                shape.keywords[key] = _BOUNDS[key](value, shape.keywords[key])
            elif depth <= ranks.get(key, depth):
                shape.keywords[key], ranks[key] = value, depth
                shape.lineage = lineage if key == "discriminator" else shape.lineage
        shape.required.update(map(line, listed(node.get("required"))))
        if _has_structure(node):
            shape.parts.append(node)
            shape.own_parts += [node] * is_own
    # A base is written first, and what extends it after.
    shape.parts.sort(key=lambda part: part is schema)
    return shape


def choices(node: Node, keyword: str) -> list[Any]:
    """The alternatives of a union, unless it only makes one schema nullable."""
    others = _besides_null(node, keyword)
    return others if len(others) > 1 else []


def _besides_null(node: Node, keyword: str) -> list[Any]:
    return [each for each in listed(node.get(keyword)) if not _is_null(mapping(each))]


def _is_null(node: Node) -> bool:
    return node.get("type", "") in ("null", None) or node.get("enum") == [None]


def _merged_into(node: Node, shape: Shape) -> list[Any]:
    """The schemas that hold wherever this one does."""
    merged = list(listed(node.get("allOf")))
    shape.is_nullable |= is_set(node.get("nullable", node.get("x-nullable")))
    for keyword in (keyword for keyword in UNIONS if keyword in node):
        others = _besides_null(node, keyword)
        shape.is_nullable |= len(others) < len(listed(node[keyword]))
        merged += others if len(others) == 1 else []
    return merged


def _is_file_of(node: Node, name: Listed, description: Description) -> bool:
    """Whether the node is the component that only gives a file its name."""
    return description.bundle.at(name.key) is node


def _has_structure(node: Node) -> bool:
    return any(
        choices(node, key) if key in UNIONS else isinstance(value, dict | list) and value
        for key, value in node.items()
        if key in NESTED or key in _COLLECTIONS
    )
