"""The tables from which a module's `__getattr__` imports names when they are first asked for."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from docpeek.plugin.syntax import text_of
from docpeek_processors.languages.python.expressions import (
    expression_of,
    statements,
    string_of,
    strings_in,
)
from docpeek_processors.toolkit.syntax import field, outermost, parts_of

_IMPORTS = re.compile(r"import_module|__import__")


def lazy_imports(root: Node, package: str) -> Iterator[tuple[str, str, str]]:
    """Yield each name in such a table, with a module and a name there that it may stand for.

    A table's strings can be read in several ways. Only a way that leads to a definition counts.
    """
    for table in _tables(root):
        for pair in parts_of(table):
            key, value = (
                string_of(pair.child_by_field_name("key")),
                pair.child_by_field_name("value"),
            )
            targets = strings_in(value)
            if not (key and value and targets):
                continue
            if value.type in ("list", "set") or not key.isidentifier():  # a module, and its names
                yield from ((name, _absolute(key, package), name) for name in targets)
                continue
            # The name's module, perhaps with what it is called there
            module, _, name = ":".join(targets).partition(":")
            above, _, last = module.rpartition(".")
            yield key, _absolute(module, package), name or key
            if not name:
                yield key, _absolute(above, package), last


def _tables(root: Node) -> Iterator[Node]:
    """Yield the dictionaries that `__getattr__` names if it imports, or that its maker is given."""
    tables, getter = {}, ""
    for statement in statements(root):
        node = expression_of(statement) or statement
        if node.type == "function_definition" and field(node, "name") == "__getattr__":
            getter = text_of(node) if _IMPORTS.search(text_of(node)) else ""
        elif node.type == "assignment" and (value := node.child_by_field_name("right")):
            tables[field(node, "left")] = value
            if "__getattr__" in field(node, "left"):
                getter = text_of(value)
                yield from outermost(value, ["dictionary"])
    named = (tables.get(word) for word in dict.fromkeys(re.findall(r"\w+", getter)))
    yield from (each for each in named if each and each.type == "dictionary")


def _absolute(module: str, package: str) -> str:
    """Return the full name of a module of the package's own, which may be given from there."""
    if module.partition(".")[0] == package.partition(".")[0]:
        return module
    up = max(0, len(module) - len(module.lstrip(".")) - 1)
    return f"{package.rsplit('.', up)[0]}.{module.lstrip('.')}".rstrip(".")
