"""What docpeek takes from Python's expressions and statements, none of which is ever run."""

import codecs
import re
from collections.abc import Iterator

from tree_sitter import Node

from docpeek.plugin import checkpoint
from docpeek.plugin.syntax import text_of
from docpeek_processors.toolkit.syntax import field, outermost, parts_of

DOTTED = r"[^\W\d][\w.]*"
_STRINGS = ("string", "concatenated_string")
_ESCAPE = re.compile(r"""\\([\n\\'"nt]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5})""")
_WRAPPERS = {"Optional", "Union", "Annotated", "ClassVar", "Final", "None"}
_IS_MAIN = r"""__name__ *== *["']__main__["']"""
_COMPOUND = {f"{word}_statement" for word in "if try with for while match".split()}
_CLAUSES = {
    "block",
    "ERROR",
    *(f"{word}_clause" for word in "elif else except finally case".split()),
}


def statements(block: Node | None) -> Iterator[Node]:
    """In order, each followed by those of its branches, but not by those of a function or class."""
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
    is_expression = statement and statement.type == "expression_statement"
    return statement.named_children[0] if statement and is_expression else None


def string_of(node: Node | None) -> str | None:
    """A literal's value. The fields of a formatted one stay as they are written."""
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
    return [string_of(found) or "" for found in outermost(node, _STRINGS)] if node else []


def name_of(node: Node | None) -> str:
    """The dotted name that an expression is, or calls, or subscripts."""
    found = re.match(rf"{DOTTED}(?=$|[\[(])", text_of(node))
    return found[0] if found else ""


def short_name_of(node: Node | None) -> str:
    return name_of(node).rpartition(".")[2]


def type_named_by(annotation: str) -> list[str]:
    names = re.findall(DOTTED, annotation[:200])
    return [name for name in names if name.rpartition(".")[2] not in _WRAPPERS][:1]
