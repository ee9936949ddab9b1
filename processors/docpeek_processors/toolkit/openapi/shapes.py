"""Merges a schema with its references and its `allOf`, and says what type the result is.

A type is a short label, such as "array of `Pet` | null", and the subtypes that a discriminator
selects. A *place* is the absolute address of a value: a file's URL, `#` and a JSON pointer.
"""

from dataclasses import dataclass, field
from typing import Any

from docpeek.plugin import checkpoint, markdown
from docpeek_processors.toolkit.data import as_dict, as_list
from docpeek_processors.toolkit.openapi.bundle import ref_of
from docpeek_processors.toolkit.openapi.description import ApiObject, Description
from docpeek_processors.toolkit.openapi.parsing import Node, as_code, is_true, one_line

UNIONS = {"oneOf": "One of", "anyOf": "Any of"}
# The keywords that hold one more schema, each with its label on a page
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
# A value must satisfy all parts of a schema, so the tightest bound counts.
_BOUNDS = {
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems"), min),
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems"), max),
}
_COLLECTIONS = ("properties", "patternProperties", "dependentSchemas", "prefixItems", *UNIONS)

_LABEL_DEPTH_MAX = 3
_CHOICES_MAX = 8


@dataclass
class MergedSchema:
    """A schema with its references followed and its `allOf` merged."""

    keywords: Node = field(default_factory=dict)  # where its parts disagree, the outermost wins
    required: set[str] = field(default_factory=set)
    names: list[ApiObject] = field(default_factory=list)  # the named schemas it refers to itself
    parts: list[Node] = field(default_factory=list)  # the merged nodes that hold further schemas
    own_parts: list[Node] = field(default_factory=list)  # the parts that are on no other page
    unresolved: list[Node] = field(default_factory=list)  # references that lead nowhere
    is_nullable: bool = False
    # The places of the named schemas that lead to its discriminator, the outermost first
    discriminator_path: tuple[str, ...] = ()

    @property
    def options(self) -> list[Any]:
        """The alternatives of all of its unions."""
        return [each for part in self.parts for key in UNIONS for each in union_options(part, key)]

    @property
    def has_named_parts(self) -> bool:
        """Whether some of its structure belongs to a named schema, which has a page of its own."""
        return len(self.own_parts) < len(self.parts)

    @property
    def types(self) -> list[str]:
        """Its declared types, else the one that its keywords imply."""
        declared = self.keywords.get("type")
        several = [one_line(each) or "null" for each in as_list(declared)]
        if types := several or one_line(declared).split():
            return types
        if "properties" in self.keywords or "additionalProperties" in self.keywords:
            return ["object"]
        return ["array"] if "items" in self.keywords or "prefixItems" in self.keywords else []


def merge_schema(schema: Any, description: Description, own_place: str = "") -> MergedSchema:
    """Merge a schema with all that it refers to or extends.

    `own_place` is the place of a named schema that is given itself, and not by a reference.
    """
    merged, seen, bundle = MergedSchema(), set(), description.bundle
    # Each item: a node, whether no named schema lies on the way to it, its depth, and those names
    stack = [(schema, True, 0, (own_place,) * bool(own_place and not ref_of(schema)))]
    depths: dict[str, int] = {}  # by keyword, how deep its value was found
    while stack:
        checkpoint()
        node, is_own, depth, path = stack.pop()
        if not isinstance(node, dict) or id(node) in seen:
            continue
        seen.add(id(node))
        inner = [(each, is_own, depth + 1, path) for each in _conjuncts(node, merged)]
        if ref := ref_of(node):
            target, name = bundle.at(place := bundle.place(ref)), description.schemas.get(place)
            if target is None or (id(target) in seen and ref_of(bundle.follow(node))):
                merged.unresolved.append(node)
            further = (*path, name.key) if name and not ref_of(target) else path
            # A component that only gives a file its name is that file, and does not refer to it.
            if name and is_own and place != name.key and bundle.at(name.key) is node:
                name = None
            merged.names += [name] if name and is_own else []
            inner.insert(0, (target, is_own and not name, depth + 1, further))
        stack += reversed(inner)
        for key, value in node.items():
            if key in _BOUNDS and {type(value), type(merged.keywords.get(key))} <= {int, bytes}:
                merged.keywords[key] = _BOUNDS[key](value, merged.keywords[key], key=_magnitude)
            elif depth <= depths.get(key, depth):
                merged.keywords[key], depths[key] = value, depth
                if key == "discriminator":
                    merged.discriminator_path = path
        merged.required.update(map(one_line, as_list(node.get("required"))))
        if _has_structure(node):
            merged.parts.append(node)
            merged.own_parts += [node] * is_own
    # A base is written first, and what extends it after.
    merged.parts.sort(key=lambda part: part is schema)
    return merged


def _magnitude(number: int | bytes) -> float:
    """Return a number's value. Bytes are the spelling of a float."""
    return float(number) if isinstance(number, bytes) else number


def union_options(node: Node, keyword: str) -> list[Any]:
    """Return the alternatives of a `oneOf` or `anyOf`, unless it only makes one schema nullable."""
    others = _besides_null(node, keyword)
    return others if len(others) > 1 else []


def _besides_null(node: Node, keyword: str) -> list[Any]:
    return [each for each in as_list(node.get(keyword)) if not _is_null(as_dict(each))]


def _is_null(node: Node) -> bool:
    return node.get("type", "") in ("null", None) or node.get("enum") == [None]


def _conjuncts(node: Node, merged: MergedSchema) -> list[Any]:
    """Return the schemas that apply wherever this node does, and note whether it is nullable."""
    schemas = list(as_list(node.get("allOf")))
    merged.is_nullable |= is_true(node.get("nullable", node.get("x-nullable")))
    for keyword in (keyword for keyword in UNIONS if keyword in node):
        others = _besides_null(node, keyword)
        merged.is_nullable |= len(others) < len(as_list(node[keyword]))
        schemas += others if len(others) == 1 else []
    return schemas


def _has_structure(node: Node) -> bool:
    """Return whether a node holds further schemas, such as properties or items."""
    return any(
        union_options(node, key) if key in UNIONS else isinstance(value, dict | list) and value
        for key, value in node.items()
        if key in NESTED or key in _COLLECTIONS
    )


def type_label(
    merged: MergedSchema, description: Description, is_linked: bool, depth: int = 0
) -> str:
    """Return a schema's type in a few words.

    With `is_linked`, a named schema that has fields becomes a link to its page.
    """
    words = _type_words(merged, description, depth) if not (merged.names and merged.parts) else []
    if merged.names:
        names = " & ".join(
            description.link(each) if is_linked and merged.parts else markdown.code_span(each.name)
            for each in merged.names
        )
        plain = " | ".join(word for word in words if word != "null")
        words = [f"{names} ({plain})" if plain else names]
    words += ["null"] * (merged.is_nullable or "null" in merged.types)
    return " | ".join(dict.fromkeys(words)) or ("unknown" if merged.unresolved else "any")


def is_shown_in_label(union: Node, options: list[Any]) -> bool:
    """Return whether a union is of bare types, so that "string | integer" says it all."""
    are_bare = all(as_dict(each) and set(each) <= {"type", "format"} for each in options)
    return are_bare and "type" not in union and len(options) <= _CHOICES_MAX


def _type_words(merged: MergedSchema, description: Description, depth: int) -> list[str]:
    """Return a label for each type that a schema allows, without regard to its name."""

    def inner(schema: object, *, is_linked: bool) -> str:
        return type_label(merge_schema(schema, description), description, is_linked, depth + 1)

    if (options := merged.options) and not merged.types:
        if depth >= _LABEL_DEPTH_MAX or len(options) > _CHOICES_MAX:
            return [f"one of {len(options)} kinds"]
        return [inner(each, is_linked=False) for each in options]
    words = []
    items = as_dict(merged.keywords.get("items"))
    for kind in (markdown.escape(kind) for kind in merged.types if kind != "null"):
        if kind == "array" and items and depth < _LABEL_DEPTH_MAX:
            label = inner(items, is_linked=True)
            words.append(f"array of ({label})" if " | " in label else f"array of {label}")
        else:
            form = markdown.escape(one_line(merged.keywords.get("format")))
            words.append(f"{kind} ({form})" if form else kind)
    return words


def discriminator_sentences(merged: MergedSchema, description: Description) -> list[str]:
    """Return sentences that say which schema each value of a discriminator stands for.

    A schema is linked unless it is one of the union's alternatives, which are listed below.
    """
    if not (discriminator := _discriminator(merged)):
        return []
    options = _union_members(merged, description)

    def name_of(schema: Any) -> str:
        if named := _named(schema, description):
            return as_code(named.name) if named in options else description.link(named)
        return as_code(one_line(ref_of(schema) or schema).rpartition("/")[2])

    cases = (
        f"{as_code(value)} is {name_of(schema)}" for value, schema in _cases(merged, description)
    )
    meanings, name = ", ".join(cases), as_code(discriminator.get("propertyName"))
    text = [f"Told apart by {name}: {meanings}." if meanings else f"Told apart by {name}."]
    if default := discriminator.get("defaultMapping"):
        text.append(f"With any other value, or none, it is {name_of(default)}.")
    return text


def subtypes(merged: MergedSchema, description: Description) -> list[ApiObject]:
    """Return the schemas that a discriminator may select, besides the alternatives of a union."""
    if not (discriminator := _discriminator(merged)):
        return []
    options = _union_members(merged, description)
    schemas = [schema for _, schema in _cases(merged, description)]
    named = (_named(each, description) for each in [*schemas, discriminator.get("defaultMapping")])
    return [each for each in dict.fromkeys(named) if each and each not in options]


def _discriminator(merged: MergedSchema) -> Node:
    """Return a schema's discriminator, if any. Swagger 2 has only the property's name."""
    declared = merged.keywords.get("discriminator")
    return {"propertyName": declared} if isinstance(declared, str) else as_dict(declared)


def _union_members(merged: MergedSchema, description: Description) -> set[ApiObject | None]:
    """Return the named schemas among a schema's alternatives."""
    return {_named(each, description) for each in merged.options}


def _cases(merged: MergedSchema, description: Description) -> list[tuple[Any, Any]]:
    """Return each value of a discriminator with its schema.

    A subtype that no value is mapped to is selected by its own name.
    """
    mapped = as_dict(_discriminator(merged).get("mapping"))
    if not merged.discriminator_path or description.words_only:
        return list(mapped.items())
    # A child inherits the discriminator of its base, but cannot be one of its own siblings.
    own, base = merged.discriminator_path[0], merged.discriminator_path[-1]
    family = _descendants(own, description)
    siblings = {description.schemas[p] for p in _descendants(base, description) if p not in family}
    targets = {value: _named(schema, description) for value, schema in mapped.items()}
    cases = [(value, mapped[value]) for value in mapped if targets[value] not in siblings]
    named = {*targets.values(), *_union_members(merged, description)}
    for child in (description.schemas[place] for place in family if place != base):
        if child not in named:
            schema = description.bundle.follow(description.bundle.at(child.key))
            cases.append((schema.get("x-discriminator-value", child.name), {"$ref": child.key}))
    return cases


def _descendants(place: str, description: Description) -> dict[str, None]:
    """Return the places of a schema and of all that extend it, directly or not, in order."""
    found, waiting = {place: None}, [place]
    for parent in waiting:
        checkpoint()
        new = [each for each in description.children.get(parent, ()) if each not in found]
        found |= dict.fromkeys(new)
        waiting += new
    return found


def _named(schema: Any, description: Description) -> ApiObject | None:
    """Return the named schema that a node refers to, if any."""
    return description.schemas.get(description.bundle.place(ref_of(schema)))
