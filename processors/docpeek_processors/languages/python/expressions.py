"""Reading Python's statements, strings, names and signatures from a syntax tree."""

import codecs
import functools
import inspect
import itertools
import re
from collections.abc import Iterator, Sequence

import tree_sitter_python
from tree_sitter import Language, Node

from docpeek.plugin import checkpoint, lazy_pattern
from docpeek.plugin.apis import (
    Parameter,
    ParameterKind,
    Signature,
    Span,
    deprecation_note,
    read_type,
)
from docpeek.plugin.syntax import parse, text_of
from docpeek_processors.toolkit.syntax import Cut, child, excerpt, field, outermost, parts_of

PYTHON = Language(tree_sitter_python.language())
DOTTED = r"[^\W\d][\w.]*"
_STRINGS = ("string", "concatenated_string")
_ESCAPE = lazy_pattern(r"""\\([\n\\'"nt]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5})""")
_IS_MAIN = r"""__name__ *== *["']__main__["']"""
_COMPOUND = {f"{word}_statement" for word in "if try with for while match".split()}
_CLAUSES = {
    "block",
    "ERROR",
    *(f"{word}_clause" for word in "elif else except finally case".split()),
}
_NEEDS_CUTS = lazy_pattern(rb"[#\n]|Annotated")
_BY_STARS = ParameterKind.VAR_POSITIONAL, ParameterKind.VAR_KEYWORD


@functools.lru_cache(maxsize=256)  # the same few decorators are on thousands of definitions
def parse_statement(code: str) -> Node:
    """Return the tree of one statement or expression, however far it is indented."""
    node = parse(code.encode(), PYTHON)
    while node.type in ("module", "expression_statement") and (parts := parts_of(node)):
        node = parts[0]
    return node


def undecorated(definition: Node) -> Node:
    """Return a function or a class without its decorators, and any other node as it is."""
    return child(definition, "definition") or definition


def decorators_of(definition: Node) -> list[Node]:
    """Return the expression of each decorator, the outermost first."""
    return [e for part in parts_of(definition) if part.type == "decorator" for e in parts_of(part)]


def arguments_of(call: Node | None) -> tuple[list[Node], dict[str, Node]]:
    """Return a call's arguments without a keyword, and those with one. `**` counts as one."""
    plain, named = [], {}
    for node in parts_of(call and child(call, "arguments")):
        if node.type in ("keyword_argument", "dictionary_splat"):
            named[field(node, "name") or "**"] = parts_of(node)[-1]
        else:
            plain.append(node)
    return plain, named


def statements(block: Node | None) -> Iterator[Node]:
    """Yield a block's statements and those of their branches, but not a function's or a class's."""
    waiting = parts_of(block)[::-1]
    while waiting:
        checkpoint()
        node = waiting.pop()
        if node.type == "if_statement" and re.fullmatch(_IS_MAIN, field(node, "condition")):
            waiting += node.children_by_field_name("alternative")[::-1]  # an import runs only those
            continue
        if node.type != "block":
            yield node
        if node.type in _COMPOUND:
            waiting += (part for part in reversed(node.named_children) if part.type in _CLAUSES)
        elif node.type in ("block", "ERROR"):
            waiting += parts_of(node)[::-1]
        elif node.type in _CLAUSES:
            waiting += node.named_children[-1:]


def expression_of(statement: Node | None) -> Node | None:
    """Return the expression that a statement consists of, if it is only that."""
    is_expression = statement and statement.type == "expression_statement"
    return statement.named_children[0] if statement and is_expression else None


def string_of(node: Node | None) -> str | None:
    """Return a string literal's value. The fields of a formatted one stay as they are written."""
    while node and node.type == "parenthesized_expression":
        node = next(iter(parts_of(node)), None)
    if not node or node.type not in _STRINGS:
        return None
    if node.type == "concatenated_string":
        return "".join(string_of(part) or "" for part in parts_of(node))
    opening, closing = text_of(node.children[0]), text_of(node.children[-1])
    text = text_of(node).removeprefix(opening).removesuffix(closing)
    if "r" in opening.lower():
        return text
    return _ESCAPE.sub(lambda escape: codecs.decode(escape[0], "unicode_escape"), text)


def strings_in(node: Node | None) -> list[str]:
    """Return the value of each string literal in a node."""
    return [string_of(found) or "" for found in outermost(node, _STRINGS)] if node else []


def name_of(node: Node | None) -> str:
    """Return the dotted name that an expression is, or calls, or subscripts."""
    found = re.match(rf"{DOTTED}(?=$|[\[(])", text_of(node))
    return found[0] if found else ""


def short_name_of(node: Node | None) -> str:
    return name_of(node).rpartition(".")[2]


def docstring_of(statement: Node | None) -> str:
    """Return the text of a statement that is only a string."""
    return inspect.cleandoc(string_of(expression_of(statement)) or "").rstrip()


def comment_on(lines: Sequence[str], span: Span) -> str:
    """Return the text of the `#:` comment beside a statement, or else of those just above it."""
    if lines and (beside := re.search(r"\s#: (?!:meta )(.*)", lines[span.last_line - 1])):
        return beside[1].strip()
    above = (lines[n].strip() for n in reversed(range(span.first_line - 1 if lines else 0)))
    found = list(itertools.takewhile(lambda line: line.startswith("#:"), above))
    return inspect.cleandoc("".join(f"\n{e[2:]}" for e in reversed(found) if ":meta " not in e))


def signature_of(source: bytes, function: Node, *, has_receiver: bool) -> Signature:
    """Return a function's signature. `has_receiver` says that it takes `self` or `cls` first."""
    parameters: list[Parameter] = []
    notes: list[tuple[str, str]] = []
    kind = ParameterKind.POSITIONAL_OR_KEYWORD
    for node in parts_of(child(function, "parameters")):
        if node.type == "positional_separator":
            parameters = [each._replace(kind=ParameterKind.POSITIONAL_ONLY) for each in parameters]
        elif node.type == "keyword_separator":
            kind = ParameterKind.KEYWORD_ONLY
        elif node.type != "ERROR":
            text, said = without_notes(source, node)
            parameters.append(_parameter(source, node, text, kind))
            notes += [(text.partition(":")[0], "\n\n".join(said))] if said else []
            kind = ParameterKind.KEYWORD_ONLY if parameters[-1].is_variadic else kind
    result = child(function, "return_type")
    returns = read_type(code_of(source, result)) if result else None
    if has_receiver and parameters and not parameters[0].is_variadic:
        receiver = parameters.pop(0).type
        # In `def copy(self: T) -> T`, the variable stands for the receiver's class.
        if receiver and returns and receiver.without(["type", "Type"]).target == returns.target:
            returns = returns._replace(target="Self")
    children = function.children
    colon = next((n for n, each in enumerate(children) if each.type == ":"), None)
    text = code_of(source, *children[:colon])
    return Signature(text, tuple(parameters), returns, text[:5] == "async", notes=tuple(notes))


def _parameter(source: bytes, node: Node, text: str, kind: ParameterKind) -> Parameter:
    if node.type == "identifier":
        return Parameter(text, text, kind)
    annotation, value = child(node, "type"), child(node, "value")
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
