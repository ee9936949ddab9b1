"""Reading and setting one table of a host's TOML or JSON file, with its comments and layout kept.

Editors allow comments and trailing commas in JSON. Such JSON is a TypeScript expression, so that
grammar says where each part of it lies.
"""

import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomlkit
import tree_sitter_typescript
from tomlkit.items import InlineTable
from tree_sitter import Language, Node, Parser

from docpeek import SettingsError, facade

# A string is matched first, so that what only looks like a comment inside it is passed over.
_STRING = r'("(?:[^"\\\n]|\\.)*+")'
_COMMENT = re.compile(rf"{_STRING}|//.*|(?s:/\*.*?\*/)")  # `// this` or `/* this */`
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")  # as in `[1, 2,]`


def table_at(path: Path, text: str, keys: tuple[str, ...]) -> dict[str, Any] | None:
    """Return the table that the keys lead to in a file's text, or None if there is none."""
    table = _parse(path, text)
    for depth, key in enumerate(keys, 1):
        if key not in table:
            return None
        table = table[key]
        if not isinstance(table, dict):
            kind = "a table" if path.suffix == ".toml" else "an object"
            raise facade.uneditable(path, f"{'.'.join(keys[:depth])} must be {kind}")
    return table


def with_values(path: Path, text: str, keys: tuple[str, ...], values: dict[str, Any]) -> str:
    """Return the text with `values` set in the table at `keys`, and all else as it was."""
    expected = table = _parse(path, text)
    for key in keys:
        table = table.setdefault(key, {})
    table.update(values)
    if path.suffix == ".toml":
        edited = _toml_with_values(facade.parse_toml(path, text), keys, values)
    else:
        edited = _json_with_values(text, keys, values)
    # The file is another program's, so nothing is saved that does not read back as intended.
    try:
        is_right = _parse(path, edited) == expected
    except SettingsError:
        is_right = False
    if not is_right:
        raise SettingsError(
            f"{path} is laid out in a way that docpeek cannot edit safely. "
            "Run this without --write, which prints the change to make.",
            str(path),
        )
    return edited


def _parse(path: Path, text: str) -> dict[str, Any]:
    """Return a file's text as data. Its suffix says whether it is TOML or JSON."""
    if path.suffix == ".toml":
        return facade.parse_toml(path, text).unwrap()
    try:
        data = _parse_json(text)
    except (ValueError, RecursionError) as error:
        raise facade.uneditable(path, f"it is not valid JSON: {error}") from error
    if not isinstance(data, dict):
        raise facade.uneditable(path, "it must hold one JSON object")
    return data


def _toml_with_values(document: Any, keys: tuple[str, ...], values: dict[str, Any]) -> str:
    """Set values in a table of a tomlkit document, and return the document's text."""
    group, name = keys
    if name in document.get(group, {}):
        _update_toml(document[group][name], values)
    elif isinstance(document.get(group), InlineTable):
        document[group][name] = _update_toml(tomlkit.inline_table(), values)
    else:  # at the end, since tomlkit would put it among dotted keys and capture those after it
        table = _update_toml(tomlkit.table(), values).as_string()
        return f"{tomlkit.dumps(document).rstrip()}\n\n[{group}.{name}]\n{table}".lstrip("\n")
    return tomlkit.dumps(document)


def _update_toml(table: Any, values: dict[str, Any]) -> Any:
    """Set values in a tomlkit table, and return that table."""
    for key, value in values.items():
        if not isinstance(value, list):
            table[key] = value
        elif key in table:
            _refill(table[key], value)
        else:
            table[key] = _toml_array(value)
    return table


def _refill(array: list[Any], items: list[Any]) -> None:
    """Give a tomlkit array new items one by one, so that the comments between them stay."""
    for index, item in enumerate(items):
        if index == len(array):
            array.append(item)
        elif array[index] != item:
            array[index] = item
    while len(array) > len(items):
        array.pop()


def _toml_array(words: list[str]) -> Any:
    """Return the words as an array for tomlkit. A long one is wrapped into lines."""
    if len(words) < 10:
        return words
    lines = textwrap.fill(
        ", ".join(map(json.dumps, words)),
        96,
        initial_indent="  ",
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return tomlkit.array(f"[\n{lines},\n]")


def _parse_json(text: str) -> Any:
    """Parse JSON that may have comments and trailing commas.

    Those are blanked and not removed, so an error's line and column are the file's own.
    """
    for extra in (_COMMENT, _TRAILING_COMMA):
        text = extra.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)
    return json.loads(text) if text.strip() else {}


def _json_with_values(text: str, keys: tuple[str, ...], values: dict[str, Any]) -> str:
    """Return a JSON text with `values` set in the object at `keys`."""
    if not _COMMENT.sub(r"\1", text).strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    # The parentheses make it an object, where it would be a block of statements.
    source = f"({text}\n)".encode()
    # New lines are indented as the file's first indented key is.
    indented = re.search(r'(?m)^([ \t]+)"', text)
    step = indented[1] if indented else "  "
    for key, value in values.items():
        source = _json_with_value(source, (*keys, key), value, step)
    return source.decode()[1:-2]


def _json_with_value(source: bytes, keys: tuple[str, ...], value: Any, step: str) -> bytes:
    """Set one value, and make the objects on its way. `step` is one level of indentation.

    Comments inside the old value move to before the new one.
    """
    tree = Parser(Language(tree_sitter_typescript.language_typescript())).parse(source)
    node = next(_descendants("object", tree.root_node))
    for depth, key in enumerate(keys, 1):
        members = {
            json.loads(_text(source, pair.children[0])): pair.children[-1]
            for pair in node.children
            if pair.type == "pair"
        }
        if key not in members:
            for inner in reversed(keys[depth:]):
                value = {inner: value}
            return _with_new_member(source, node, key, value, step)
        node = members[key]
    margin = _indentation(source, node)
    comments = (f"{_text(source, comment)}\n{margin}" for comment in _descendants("comment", node))
    new = "".join(comments) + _json_text(value, margin, step)
    return source[: node.start_byte] + new.encode() + source[node.end_byte :]


def _with_new_member(source: bytes, parent: Node, key: str, value: Any, step: str) -> bytes:
    """Add a member at the end of an object, after any comment on the member before it."""
    *inside, closing = parent.children
    last = [child for child in inside if child.type != "comment"][-1]
    outer = _indentation(source, parent)
    pairs = [child for child in inside if child.type == "pair"]
    has_own_line = pairs and b"\n" in source[parent.start_byte : pairs[-1].start_byte]
    margin = _indentation(source, pairs[-1]) if has_own_line else outer + step
    between = source[last.end_byte : closing.start_byte]
    comments = between.rstrip()
    space = between[len(comments) :].decode()
    member = f"\n{margin}{json.dumps(key)}: {_json_text(value, margin, step)}"
    member += "," * (last.type == ",") + (space if "\n" in space else f"\n{outer}")
    before = source[: last.end_byte] + b"," * (last.type == "pair") + comments
    return before + member.encode() + source[closing.start_byte :]


def _json_text(value: Any, margin: str, step: str) -> str:
    """Return a value as JSON, for a place whose line is indented by `margin`."""
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", f"\n{margin}")


def _indentation(source: bytes, node: Node) -> str:
    """Return the indentation of the line on which a node starts."""
    line = source[source.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte].decode()
    return line[: len(line) - len(line.lstrip())]


def _text(source: bytes, node: Node) -> str:
    return source[node.start_byte : node.end_byte].decode()


def _descendants(kind: str, node: Node) -> Iterator[Node]:
    """Yield the nodes of one type at or below a node, in the order of the text."""
    if node.type == kind:
        yield node
    for child in node.children:
        yield from _descendants(kind, child)
