"""Reading a function: its signature, the texts of its parameters, and the errors that it raises."""

import inspect
import re
from collections.abc import Iterator, Mapping, Sequence

from tree_sitter import Node

from docpeek.plugin.syntax import text_of
from docpeek_processors.formats.installed.expressions import (
    expression_of,
    short_name_of,
    statements,
    string_of,
    strings_in,
)
from docpeek_processors.toolkit.api_pages import deprecation_note
from docpeek_processors.toolkit.syntax import Cut, excerpt, field, outermost, parts_of

_DEPRECATIONS = ("deprecated", "deprecate", "deprecate_function")


def without_notes(source: bytes, start: int, nodes: Sequence[Node]) -> tuple[str, list[str]]:
    """The source from `start` to the last node's end, and the texts that `Annotated` held in it."""
    end, notes = nodes[-1].end_byte, list[str]()
    cuts: list[Cut] = []
    for node in nodes if b"#" in source[start:end] else ():
        cuts += ((c.start_byte, c.end_byte, "") for c in outermost(node, ["comment"]))
    for node in nodes if b"Annotated" in source[start:end] else ():
        for annotated, items in _annotated(node):
            said = [_note(item) for item in items]
            kept = [item for item, note in zip(items, said, strict=True) if note is None]
            texts = [excerpt(source, item.start_byte, item.end_byte, cuts) for item in kept]
            shown = f"Annotated[{', '.join(texts)}]" if texts[1:] else "".join(texts)
            cuts.append((annotated.start_byte, annotated.end_byte, shown))
            notes += filter(None, said)
    return excerpt(source, start, end, cuts), notes


def _annotated(node: Node) -> Iterator[tuple[Node, list[Node]]]:
    for found in outermost(node, ("generic_type", "subscript")):
        head, *items = parts_of(found)
        items = parts_of(items[0]) if found.type == "generic_type" and items else items
        if short_name_of(head) == "Annotated":
            yield found, items
        else:
            yield from (each for item in items for each in _annotated(item))


def _note(item: Node) -> str | None:
    if (name := short_name_of(item)) not in ("Doc", "deprecated"):
        return None
    text = inspect.cleandoc("".join(strings_in(item))).strip()
    return text if name == "Doc" else deprecation_note(text)


def signature_of(source: bytes, function: Node) -> str:
    colon = next((n for n, child in enumerate(function.children) if child.type == ":"), None)
    return without_notes(source, function.start_byte, function.children[:colon])[0]


def after_self(source: bytes, method: Node) -> str:
    parameters = method.child_by_field_name("parameters")
    if not (parameters and (rest := parts_of(parameters)[1:])):
        return ""
    nodes = [
        n for n in parameters.children if rest[0].start_byte <= n.start_byte < rest[-1].end_byte
    ]
    return without_notes(source, rest[0].start_byte, nodes)[0].removeprefix("/").removeprefix(", ")


def parameter_texts(source: bytes, function: Node) -> list[tuple[str, str]]:
    texts = []
    for parameter in parts_of(function.child_by_field_name("parameters")):
        if b"Annotated" in source[parameter.start_byte : parameter.end_byte]:
            text, notes = without_notes(source, parameter.start_byte, [parameter])
            texts += [(text.partition(":")[0], "\n\n".join(notes))] if notes else []
    return texts


def deprecation_by(decorators: Sequence[Node]) -> str | None:
    """Libraries have their own `deprecated`, whose message stands beside a version or a link."""
    for decorator in decorators:
        if short_name_of(decorator).lstrip("_") in _DEPRECATIONS:
            return max((s for s in strings_in(decorator) if " " in s), key=len, default="")
    return None


def deprecation_in(body: Node | None) -> str | None:
    """The message of a warning that every run of a block gives."""
    texts: dict[str, str] = {}
    for statement in parts_of(body):
        call = expression_of(statement)
        if call and call.type == "assignment":
            texts[field(call, "left")] = _message(call.child_by_field_name("right"))
        elif call and call.type == "call" and short_name_of(call) == "warn":
            message, *rest = parts_of(call.child_by_field_name("arguments")) or [call]
            message = message.child_by_field_name("value") or message
            text = _message(message) or texts.get(text_of(message), "")
            if "Deprecat" in " ".join(map(text_of, rest)) or "deprecated" in text:
                return text
        elif not string_of(call) and re.search(r"\b(return|yield)\b", text_of(statement)):
            break
    return None


def deprecated_parameters(function: Node) -> Iterator[tuple[str, str]]:
    """Those for which it warns whenever they are given, each with a note."""
    declared = text_of(function.child_by_field_name("parameters"))
    for branch in parts_of(function.child_by_field_name("body")):
        given = re.fullmatch(r"(\w+)( is not [\w.]+)?", field(branch, "condition"))
        if given and re.search(rf"[(,\s]{given[1]}\b", declared):
            message = deprecation_in(branch.child_by_field_name("consequence"))
            if message:
                yield given[1], deprecation_note(message)


def deprecated_names(getter: Node) -> Iterator[tuple[str, str]]:
    """Those that a module's `__getattr__` still gives, each with its warning."""
    for branch in statements(getter.child_by_field_name("body")):
        condition = branch.child_by_field_name("condition")
        if condition and re.match(r"""\w+ (== |in [({\[]\s*)["']""", text_of(condition)):
            message = deprecation_in(branch.child_by_field_name("consequence"))
            variable = text_of(condition).partition(" ")[0]
            for name in filter(str.isidentifier, strings_in(condition)) if message else ():
                yield name, re.sub(rf"\{{{variable}(!r)?\}}", name, message or "")


def errors_of(body: Node, constants: Mapping[str, str], own_class: str) -> list[tuple[str, str]]:
    """`own_class` is the exception whose constructor this is, if it is one's."""
    errors, local = [], {}
    for statement in statements(body):
        call, kind = expression_of(statement), ""
        if call and call.type == "assignment":
            local[field(call, "left")] = _message(call.child_by_field_name("right"))
        elif statement.type == "raise_statement":
            kind = short_name_of(call := next(iter(parts_of(statement)), None))
        elif own_class and text_of(call).startswith("super().__init__("):
            kind = own_class
        for argument in parts_of(call.child_by_field_name("arguments")) if call and kind else ():
            name = text_of(argument.child_by_field_name("value") or argument)
            message = _message(argument) or local.get(name) or constants.get(name, "")
            if re.search(r"[^\W\d]{2}\W* \W*[^\W\d]", message):  # words, and not a code
                errors.append((kind, " ".join(message.split())))
                break
    return list(dict.fromkeys(errors))


def _message(node: Node | None) -> str:
    if node and node.type == "call":  # as a translation or `format` is, and few others
        callee = node.child_by_field_name("function")
        node = callee if text_of(callee).endswith(".format") else node
    if node and node.type == "binary_operator" and field(node, "operator") == "%":
        node = node.child_by_field_name("left")
    return string_of(node) or " … ".join(strings_in(node))
