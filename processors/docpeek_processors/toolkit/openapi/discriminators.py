"""Which schema each value of a discriminator stands for."""

from typing import Any

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.data import mapping
from docpeek_processors.toolkit.openapi.bundle import ref_of
from docpeek_processors.toolkit.openapi.description import Description
from docpeek_processors.toolkit.openapi.listing import Listed
from docpeek_processors.toolkit.openapi.shapes import UNIONS, Shape, choices
from docpeek_processors.toolkit.openapi.values import Node, code, line


def sentences(shape: Shape, description: Description) -> list[str]:
    """What a shape's discriminator says, with a link to each schema that is no choice below it."""
    if not (discriminator := _discriminator(shape)):
        return []
    options = _options(shape, description)

    def name_of(schema: Any) -> str:
        if named := _named(schema, description):
            return code(named.name) if named in options else description.link(named)
        return code(line(ref_of(schema) or schema).rpartition("/")[2])

    cases = (f"{code(value)} is {name_of(schema)}" for value, schema in _cases(shape, description))
    meanings, name = ", ".join(cases), code(discriminator.get("propertyName"))
    said = [f"Told apart by {name}: {meanings}." if meanings else f"Told apart by {name}."]
    if default := discriminator.get("defaultMapping"):
        said.append(f"With any other value, or none, it is {name_of(default)}.")
    return said


def children(shape: Shape, description: Description) -> list[Listed]:
    """The schemas that a discriminator may select, besides the choices of a union."""
    if not (discriminator := _discriminator(shape)):
        return []
    options = _options(shape, description)
    schemas = [schema for _, schema in _cases(shape, description)]
    named = (_named(each, description) for each in [*schemas, discriminator.get("defaultMapping")])
    return [each for each in dict.fromkeys(named) if each and each not in options]


def _discriminator(shape: Shape) -> Node:
    """Swagger 2 has only the property's name."""
    stated = shape.keywords.get("discriminator")
    return {"propertyName": stated} if isinstance(stated, str) else mapping(stated)


def _options(shape: Shape, description: Description) -> set[Listed | None]:
    options = (each for part in shape.parts for key in UNIONS for each in choices(part, key))
    return {_named(each, description) for each in options}


def _cases(shape: Shape, description: Description) -> list[tuple[Any, Any]]:
    """Each value with its schema. A child that no value is mapped to goes by its own name."""
    mapped = mapping(_discriminator(shape).get("mapping"))
    if not shape.lineage or description.is_skimmed:
        return list(mapped.items())
    # A child inherits the discriminator of its base, but cannot be one of its own siblings.
    own, base = shape.lineage[0], shape.lineage[-1]
    family = _family(own, description)
    siblings = {description.schemas[p] for p in _family(base, description) if p not in family}
    targets = {value: _named(schema, description) for value, schema in mapped.items()}
    cases = [(value, mapped[value]) for value in mapped if targets[value] not in siblings]
    told = {*targets.values(), *_options(shape, description)}
    for child in (description.schemas[place] for place in family if place != base):
        if child not in told:
            schema = description.bundle.follow(description.bundle.at(child.key))
            cases.append((schema.get("x-discriminator-value", child.name), {"$ref": child.key}))
    return cases


def _family(place: str, description: Description) -> dict[str, None]:
    """The places of a schema and of all that extend it, at any remove."""
    found, waiting = {place: None}, [place]
    for parent in waiting:
        checkpoint()
        new = [each for each in description.children.get(parent, ()) if each not in found]
        found |= dict.fromkeys(new)
        waiting += new
    return found


def _named(schema: Any, description: Description) -> Listed | None:
    return description.schemas.get(description.bundle.place(ref_of(schema)))
