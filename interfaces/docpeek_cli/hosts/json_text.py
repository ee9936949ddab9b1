"""JSON as editors allow it, with comments and trailing commas, and edits that leave the rest alone.

Such JSON is a TypeScript expression, so that grammar says where each part of it lies.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

# A string is matched first, so that what only looks like a comment inside it is passed over.
_STRING = r'("(?:[^"\\\n]|\\.)*+")'
_COMMENT = re.compile(rf"{_STRING}|//.*|(?s:/\*.*?\*/)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")


def parse(text: str) -> Any:
    """What is not plain JSON is blanked, so an error's line and column are the file's own."""
    for extra in (_COMMENT, _TRAILING_COMMA):
        text = extra.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)
    return json.loads(text) if text.strip() else {}


def with_values(text: str, keys: tuple[str, ...], values: dict[str, Any]) -> str:
    if not _COMMENT.sub(r"\1", text).strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    # The parentheses make it an object, where it would be a block of statements.
    source = f"({text}\n)".encode()
    indented = re.search(r'(?m)^([ \t]+)"', text)
    step = indented[1] if indented else "  "
    for key, value in values.items():
        source = _with_value(source, (*keys, key), value, step)
    return source.decode()[1:-2]


def _with_value(source: bytes, keys: tuple[str, ...], value: Any, step: str) -> bytes:
    tree = Parser(Language(tree_sitter_typescript.language_typescript())).parse(source)
    node = next(_of_type("object", tree.root_node))
    for depth, key in enumerate(keys, 1):
        members = {
            json.loads(_text(source, pair.children[0])): pair.children[-1]
            for pair in node.children
            if pair.type == "pair"
        }
        if key not in members:
            for inner in reversed(keys[depth:]):
                value = {inner: value}
            return _inserted(source, node, key, value, step)
        node = members[key]
    margin = _margin(source, node)
    comments = (f"{_text(source, comment)}\n{margin}" for comment in _of_type("comment", node))
    new = "".join(comments) + _written(value, margin, step)
    return source[: node.start_byte] + new.encode() + source[node.end_byte :]


def _inserted(source: bytes, parent: Node, key: str, value: Any, step: str) -> bytes:
    """As the object's last member, after any comment on the one before."""
    *inside, closing = parent.children
    last = [child for child in inside if child.type != "comment"][-1]
    outer = _margin(source, parent)
    pairs = [child for child in inside if child.type == "pair"]
    has_own_line = pairs and b"\n" in source[parent.start_byte : pairs[-1].start_byte]
    margin = _margin(source, pairs[-1]) if has_own_line else outer + step
    between = source[last.end_byte : closing.start_byte]
    comments = between.rstrip()
    space = between[len(comments) :].decode()
    member = f"\n{margin}{json.dumps(key)}: {_written(value, margin, step)}"
    member += "," * (last.type == ",") + (space if "\n" in space else f"\n{outer}")
    before = source[: last.end_byte] + b"," * (last.type == "pair") + comments
    return before + member.encode() + source[closing.start_byte :]


def _written(value: Any, margin: str, step: str) -> str:
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", f"\n{margin}")


def _margin(source: bytes, node: Node) -> str:
    line = source[source.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte].decode()
    return line[: len(line) - len(line.lstrip())]


def _text(source: bytes, node: Node) -> str:
    return source[node.start_byte : node.end_byte].decode()


def _of_type(kind: str, node: Node) -> Iterator[Node]:
    if node.type == kind:
        yield node
    for child in node.children:
        yield from _of_type(kind, child)
