"""Reading the signature of a Python function, and code on one line."""

import inspect
import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from docpeek.plugin.apis import (
    Parameter,
    ParameterKind,
    Signature,
    deprecation_note,
    read_type,
)
from docpeek_processors.languages.python.expressions import (
    short_name_of,
    strings_in,
)
from docpeek_processors.toolkit.syntax import Cut, excerpt, outermost, parts_of

_NEEDS_CUTS = re.compile(rb"[#\n]|Annotated")
_BY_STARS = ParameterKind.VAR_POSITIONAL, ParameterKind.VAR_KEYWORD


def signature_of(source: bytes, function: Node, *, has_receiver: bool) -> Signature:
    """Return a function's signature. `has_receiver` says that it takes `self` or `cls` first."""
    parameters: list[Parameter] = []
    notes: list[tuple[str, str]] = []
    kind = ParameterKind.POSITIONAL_OR_KEYWORD
    for node in parts_of(function.child_by_field_name("parameters")):
        if node.type == "positional_separator":
            parameters = [each._replace(kind=ParameterKind.POSITIONAL_ONLY) for each in parameters]
        elif node.type == "keyword_separator":
            kind = ParameterKind.KEYWORD_ONLY
        elif node.type != "ERROR":
            text, said = without_notes(source, node)
            parameters.append(_parameter(source, node, text, kind))
            notes += [(text.partition(":")[0], "\n\n".join(said))] if said else []
            kind = ParameterKind.KEYWORD_ONLY if parameters[-1].is_variadic else kind
    result = function.child_by_field_name("return_type")
    returns = read_type(code_of(source, result)) if result else None
    if has_receiver and parameters and not parameters[0].is_variadic:
        receiver = parameters.pop(0).type
        # In `def copy(self: T) -> T`, the variable stands for the receiver's class.
        if receiver and returns and receiver.without(["type", "Type"]).target == returns.target:
            returns = returns._replace(target="Self")
    children = function.children
    colon = next((n for n, child in enumerate(children) if child.type == ":"), None)
    text = code_of(source, *children[:colon])
    return Signature(text, tuple(parameters), returns, text[:5] == "async", notes=tuple(notes))


def _parameter(source: bytes, node: Node, text: str, kind: ParameterKind) -> Parameter:
    if node.type == "identifier":
        return Parameter(text, text, kind)
    annotation, value = node.child_by_field_name("type"), node.child_by_field_name("value")
    declared = text.partition(":")[0].partition("=")[0].strip()
    name = declared.lstrip("*")
    return Parameter(
        name,
        text,
        kind if name == declared else _BY_STARS[declared.startswith("**")],
        required=name == declared and not value,
        type=read_type(code_of(source, annotation)) if annotation else None,
        default=code_of(source, value) if value else "",
    )


def code_of(source: bytes, *nodes: Node) -> str:
    """Return some nodes' code on one line, without comments and the texts in `Annotated`."""
    return without_notes(source, *nodes)[0]


def without_notes(source: bytes, *nodes: Node) -> tuple[str, Sequence[str]]:
    """Return some nodes' code on one line, and the texts that `Annotated` held in it.

    Those texts are cut out of the code, and so are comments.
    """
    start, end = nodes[0].start_byte, nodes[-1].end_byte
    code = source[start:end]
    if not _NEEDS_CUTS.search(code):
        return code.decode(errors="replace"), ()
    notes: list[str] = []
    cuts: list[Cut] = []
    for node in nodes if b"#" in code else ():
        cuts += ((c.start_byte, c.end_byte, "") for c in outermost(node, ["comment"]))
    for node in nodes if b"Annotated" in code else ():
        for annotated, items in _annotated(node):
            said = [_note(item) for item in items]
            kept = [item for item, note in zip(items, said, strict=True) if note is None]
            texts = [excerpt(source, item.start_byte, item.end_byte, cuts) for item in kept]
            shown = f"Annotated[{', '.join(texts)}]" if texts[1:] else "".join(texts)
            cuts.append((annotated.start_byte, annotated.end_byte, shown))
            notes += filter(None, said)
    return excerpt(source, start, end, cuts), notes


def _annotated(node: Node) -> Iterator[tuple[Node, list[Node]]]:
    """Yield each `Annotated[...]` in a node, with its items."""
    for found in outermost(node, ("generic_type", "subscript")):
        head, *items = parts_of(found)
        items = parts_of(items[0]) if found.type == "generic_type" and items else items
        if short_name_of(head) == "Annotated":
            yield found, items
        else:
            yield from (each for item in items for each in _annotated(item))


def _note(item: Node) -> str | None:
    """Return the text of `Doc(...)` or `deprecated(...)`, and None for any other item."""
    if (name := short_name_of(item)) not in ("Doc", "deprecated"):
        return None
    text = inspect.cleandoc("".join(strings_in(item))).strip()
    return text if name == "Doc" else deprecation_note(text)
