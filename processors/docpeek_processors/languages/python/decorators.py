"""Telling from a decorator's source whether what it decorates is still called in the same way."""

import re
from collections.abc import Container

from tree_sitter import Node

from docpeek.plugin.syntax import text_of
from docpeek_processors.languages.python.expressions import (
    arguments_of,
    parse_statement,
    short_name_of,
    statements,
)
from docpeek_processors.toolkit.syntax import descendants, field, parts_of

# Of the standard library, by their short names
HARMLESS = re.compile(
    r"(abstract|class|static)method|(lru_)?cache|(async)?contextmanager|final|overload|override"
    r"|deprecated|total_ordering|runtime_checkable|no_type_check|dataclass|dataclass_transform"
)
_SAME_AS_ARGUMENT = ("cast", "update_wrapper", "wraps")


def keeps_signature(source: str) -> bool:
    """Return whether a decorator, or the one that it makes, passes every call on as it is."""
    node = parse_statement(source)
    node = node.child_by_field_name("definition") or node
    if node.type == "class_definition":
        node = _functions_in(node).get("__call__", node)
    return node.type == "function_definition" and _gives_it_back(node, ())


def _gives_it_back(function: Node, outer: Container[str]) -> bool:
    """Return whether each result is an argument as it came, or a wrapper that passes calls on."""
    inner, body = _functions_in(function), function.child_by_field_name("body")
    given = [name for name in _parameters(function) if not _is_changed(name, body)]
    returned = [parts_of(each) for each in statements(body) if each.type == "return_statement"]
    for name in (_unwrapped(each[0]) if each else "" for each in returned):
        if re.fullmatch(r"lambda (\w+): \1", name):
            continue
        if name in inner:
            if not (_passes_on(inner[name], given) or _gives_it_back(inner[name], given)):
                return False
        elif name not in given and name not in outer:
            return False
    return bool(returned)


def _passes_on(wrapper: Node, functions: Container[str]) -> bool:
    """Return whether a wrapper calls the decorated function with its own arguments, unchanged."""
    declared, body = parts_of(wrapper.child_by_field_name("parameters")), wrapper.children[-1]
    written = [text_of(each).partition(":")[0].strip() for each in declared]
    calls = [e for e in descendants(body) if e.type == "call" and field(e, "function") in functions]
    passed = ([text_of(each) for each in parts_of(call.children[-1])] for call in calls)
    is_whole = all(each == written for each in passed) and "".join(written).count("*") == 3
    return bool(calls) and is_whole and not any(_is_changed(n, body) for n in _parameters(wrapper))


def _functions_in(node: Node) -> dict[str, Node]:
    found = (e.child_by_field_name("definition") or e for e in statements(node.children[-1]))
    return {field(each, "name"): each for each in found if each.type == "function_definition"}


def _parameters(function: Node) -> list[str]:
    declared = parts_of(function.child_by_field_name("parameters"))
    return [name for each in declared for name in re.findall(r"^\**(\w+)", text_of(each))]


def _is_changed(name: str, body: Node | None) -> bool:
    """Return whether code may bind a variable again or change its items."""
    bound = rf"(?m)^\s*(\w+, *)*{name}(\[.*\])?(, *\w+)* *[+|]?=[^=]"
    emptied = rf"\bdel {name}\b|\b{name}\.(pop|update|setdefault)\("
    handed_over = rf"|[(, ]{name}[,)]" * name.startswith("kw")  # to what may change it
    return bool(re.search(f"{bound}|{emptied}{handed_over}", text_of(body)))


def _unwrapped(node: Node) -> str:
    """Return the name that an expression is, apart from a cast or the copying of a docstring."""
    plain = arguments_of(node)[0] if node.type == "call" else []
    if plain and short_name_of(node) in _SAME_AS_ARGUMENT:
        return _unwrapped(plain[0 if short_name_of(node) == "update_wrapper" else -1])
    return text_of(node)
