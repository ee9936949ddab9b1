"""What a function tells without being run: its deprecation, its errors, and what a getter gives."""

import re
from collections.abc import Iterator, Mapping, Sequence

from tree_sitter import Node

from docpeek.plugin import lazy_pattern
from docpeek.plugin.apis import deprecation_note
from docpeek.plugin.syntax import text_of
from docpeek_processors.languages.python.expressions import (
    expression_of,
    short_name_of,
    statements,
    string_of,
    strings_in,
)
from docpeek_processors.toolkit.syntax import child, field, outermost, parts_of

_NAME_TEST = lazy_pattern(r"""\w+ (== ["']\w+["']|in [({\[](\s*["']\w+["'],?)+\s*[)}\]])""")
_GIVES_ANY = r"\breturn\b(?! globals\(\)\[\w+\])"
_CHANGED = r"(:[^=\n]*=|\s*[+|]?=[^=]|\[.*\]\s*=[^=]|\.(add|append|extend|update|setdefault)\()"
_DEPRECATIONS = ("deprecated", "deprecate", "deprecate_function")
_IMPORTS = lazy_pattern(r"import_module|__import__")


def deprecation_by(decorators: Sequence[Node]) -> str | None:
    """Return the message of a decorator that deprecates, if there is one.

    Libraries have their own `deprecated`, whose message stands beside a version or a link.
    """
    for decorator in decorators:
        if short_name_of(decorator).lstrip("_") in _DEPRECATIONS:
            return max((s for s in strings_in(decorator) if " " in s), key=len, default="")
    return None


def deprecation_in(body: Node | None) -> str | None:
    """Return the message of a deprecation warning that every run of a block gives."""
    texts: dict[str, str] = {}
    for statement in parts_of(body):
        call = expression_of(statement)
        if call and call.type == "assignment":
            texts[field(call, "left")] = _message(child(call, "right"))
        elif call and call.type == "call" and short_name_of(call) == "warn":
            message, *rest = parts_of(child(call, "arguments")) or [call]
            message = child(message, "value") or message
            text = _message(message) or texts.get(text_of(message), "")
            if "Deprecat" in " ".join(map(text_of, rest)) or "deprecated" in text:
                return text
        elif not string_of(call) and re.search(r"\b(return|yield)\b", text_of(statement)):
            break
    return None


def deprecated_parameters(function: Node) -> Iterator[tuple[str, str]]:
    """Yield the parameters for which a function warns when they are given, each with a note."""
    declared = text_of(child(function, "parameters"))
    for branch in parts_of(child(function, "body")):
        given = re.fullmatch(r"(\w+)( is not [\w.]+)?", field(branch, "condition"))
        if given and re.search(rf"[(,\s]{given[1]}\b", declared):
            message = deprecation_in(child(branch, "consequence"))
            if message:
                yield given[1], deprecation_note(message)


def deprecated_names(getter: Node) -> Iterator[tuple[str, str]]:
    """Yield the names that a module's `__getattr__` gives with a warning, each with that."""
    for branch in statements(child(getter, "body")):
        condition = child(branch, "condition")
        if condition and re.match(r"""\w+ (== |in [({\[]\s*)["']""", text_of(condition)):
            message = deprecation_in(child(branch, "consequence"))
            variable = text_of(condition).partition(" ")[0]
            for name in filter(str.isidentifier, strings_in(condition)) if message else ():
                yield name, re.sub(rf"\{{{variable}(!r)?\}}", name, message or "")


def names_given_by(getter: Node) -> list[str] | None:
    """Return the names that a module's `__getattr__` gives, if all of them are spelt out."""
    names, waiting = list[str](), parts_of(child(getter, "body"))
    if not (waiting and re.search(r"\braise AttributeError", text_of(waiting[-1]))):
        return None
    for statement in waiting:
        clauses = [statement, *statement.children_by_field_name("alternative")]
        for clause in clauses if statement.type == "if_statement" else ():
            body = child(clause, "consequence") or child(clause, "body")
            if not re.search(r"\breturn\b", text_of(body)):
                continue
            if (tested := _names_tested(child(clause, "condition"))) is None:
                waiting += parts_of(body)
            names += tested or ()
        if statement.type != "if_statement" and re.search(_GIVES_ANY, text_of(statement)):
            return None
    return names


def _names_tested(condition: Node | None) -> list[str] | None:
    """Return the names that a condition holds for: those in it, or in the module's table."""
    if _NAME_TEST.fullmatch(text := text_of(condition)):
        return strings_in(condition)
    root, table = _root_of(condition), re.fullmatch(r"\w+ in (\w+)", text)
    if not table or len(re.findall(rf"\b{table[1]}{_CHANGED}", text_of(root))) != 1:
        return None
    value = next(_values_of([table[1]], root), None)
    if not value or value.type not in ("list", "tuple", "set", "dictionary"):
        return None
    keys = [string_of(child(each, "key") or each) for each in parts_of(value)]
    return list(filter(None, keys)) if all(keys) else None


def names_refused_by(getter: Node) -> list[str]:
    """Return the words in the tables for which a module's `__getattr__` only raises an error."""
    root, refusing = _root_of(getter), r"if \w+ in (\w+):\s+raise AttributeError"
    tables = list(_values_of(re.findall(refusing, text_of(getter)), root))
    sources = re.findall(r"for [\w, ]+ in (\w+)", " ".join(map(text_of, tables)))
    return [word for each in (*tables, *_values_of(sources, root)) for word in strings_in(each)]


def _root_of(node: Node | None) -> Node | None:
    while node and node.parent:
        node = node.parent
    return node


def _values_of(names: Sequence[str], module: Node | None) -> Iterator[Node | None]:
    """Yield what a module assigns to these variables."""
    assignments = (expression_of(each) for each in statements(module)) if names else ()
    return (child(e, "right") for e in assignments if e and field(e, "left") in names)


def errors_of(body: Node, constants: Mapping[str, str], own_class: str) -> list[tuple[str, str]]:
    """Return the class and the message of each error that a function raises.

    `own_class` is the exception whose constructor this is, if it is one's.
    """
    errors, assigned = [], {}
    for statement in statements(body):
        call, kind = expression_of(statement), ""
        if call and call.type == "assignment":
            assigned[field(call, "left")] = child(call, "right")
        elif statement.type == "raise_statement":
            kind = short_name_of(call := next(iter(parts_of(statement)), None))
        elif own_class and text_of(call).startswith("super().__init__("):
            kind = own_class
        for argument in parts_of(child(call, "arguments")) if call and kind else ():
            name = text_of(child(argument, "value") or argument)
            message = _message(argument) or _message(assigned.get(name)) or constants.get(name, "")
            if re.search(r"[^\W\d]{2}\W* \W*[^\W\d]", message):  # words, and not a code
                errors.append((kind, " ".join(message.split())))
                break
    return list(dict.fromkeys(errors))


def _message(node: Node | None) -> str:
    """Return the text of an expression, with its placeholders left as they are."""
    if node and node.type == "call":  # as a translation or `format` is, and few others
        callee = child(node, "function")
        node = callee if text_of(callee).endswith(".format") else node
    if node and node.type == "binary_operator" and field(node, "operator") == "%":
        node = child(node, "left")
    return string_of(node) or " … ".join(strings_in(node))


def lazy_imports(root: Node, package: str) -> Iterator[tuple[str, str, str]]:
    """Yield each name in the tables of `__getattr__`, with a module and what it is called there.

    A table's strings can be read in several ways. Only a way that leads to a definition counts.
    """
    for table in _tables(root):
        for pair in parts_of(table):
            key, value = string_of(child(pair, "key")), child(pair, "value")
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
        elif node.type == "assignment" and (value := child(node, "right")):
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
