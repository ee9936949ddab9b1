"""Working out the text that an expression stands for, from the literals and docstrings it names."""

import inspect
import re
from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from docpeek.plugin import lazy_pattern
from docpeek.plugin.apis import Docstring, Lookup, Reference, Symbol
from docpeek.plugin.syntax import text_of
from docpeek_processors.languages.python.expressions import (
    arguments_of,
    name_of,
    parse_statement,
    short_name_of,
    string_of,
)
from docpeek_processors.languages.python.parsing import Statement
from docpeek_processors.toolkit.syntax import child, field, parts_of

Fillings = dict[str, str]  # by a placeholder's name
_Scope = tuple[str, ...]

_DEPTH_MAX = 12  # of expressions within expressions
_STEPS_MAX = 2000  # for one text
_TEXT_MAX = 200_000  # characters
_PLACEHOLDER = lazy_pattern(r"%\((\w+)\)s|(?<!\{)\{(\w+)\}(?!\})")
_TIDYING = ("dedent", "cleandoc", "getdoc", "indent", "str", "cast")  # leave a text's words alone


def filled(text: str, fillings: Fillings) -> str:
    """Return a text with its `%(name)s` and `{name}` filled in, at their lines' indentation."""

    def filling(found: re.Match[str]) -> str:
        if (value := fillings.get(found[1] or found[2])) is None:
            return found[0]
        line = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
        margin = " " * (len(line) - len(line.lstrip()))
        value = inspect.cleandoc(value) if value[:1].isspace() and "\n" in value else value
        return value.replace("\n", f"\n{margin}")

    return _PLACEHOLDER.sub(filling, text)[:_TEXT_MAX]


class Texts:
    """Evaluates the expressions of one package that make text."""

    def __init__(self, lookup: Lookup, statements: Callable[[str], Sequence[Statement]]) -> None:
        self._lookup, self._statements = lookup, statements
        self._depth = self._steps = 0

    def find(self, name: str, scope: _Scope) -> Symbol | None:
        """Return what a name means in a module, or in the body of a class."""
        head, *rest = name.split(".")
        owner = self._lookup.owner(Symbol("", "", scope)) if scope[1:] else None
        if owner and head in owner.members:
            return self._lookup.walk(owner, [head, *rest])
        return self._lookup.find(Reference(name, scope[:1]))

    def owner_of(self, attribute: str, scope: _Scope) -> Symbol | None:
        """Return the symbol whose docstring an attribute such as `f.__doc__` is."""
        return self.find(re.sub(r"(\.(__func__|fget))?\.__doc__$", "", attribute), scope)

    def value_of(self, variable: Symbol) -> Node | None:
        """Return the expression that a variable is assigned."""
        node: Node | None = parse_statement("\n".join(self._lookup.tree.source(variable.span)))
        while node and node.type == "assignment":
            node = child(node, "right")
        return node

    def of_symbol(self, symbol: Symbol | None) -> Docstring:
        """Return a variable's value if that is text, and otherwise the symbol's docstring."""
        if symbol and symbol.kind in ("data", "attribute"):
            text, origin, _ = self.of(self.value_of(symbol), symbol.scope)
            if text:
                return Docstring(text, origin or symbol.span)
        return self._lookup.lent(symbol)

    def of(self, node: Node | None, scope: _Scope) -> Docstring:
        """Return the text that an expression gives, or the docstring of what it names."""
        self._steps = self._steps + 1 if self._depth else 0
        if not node or self._depth >= _DEPTH_MAX or self._steps > _STEPS_MAX:
            return Docstring()
        self._depth += 1
        try:
            text, origin, _ = self._evaluate(node, scope)
        finally:
            self._depth -= 1
        return Docstring(text[:_TEXT_MAX], origin)

    def fillings(self, keyword: str, node: Node, scope: _Scope) -> Fillings:
        """Return what one argument fills placeholders with: itself, or the items of a mapping."""
        items = [(keyword, node, scope)] if keyword.isidentifier() else self._items(node, scope)
        texts = ((key, self.of(value, home), value) for key, value, home in items)
        return {key: doc.text for key, doc, value in texts if doc.text or string_of(value) == ""}

    def _evaluate(self, node: Node, scope: _Scope) -> Docstring:
        parts, code = parts_of(node), text_of(node)
        match node.type:
            case "string" | "concatenated_string":
                text = string_of(node) or ""
                names = re.findall(r"\{(\w+)\}", text) if re.match(r"(?i)r?f", code) else ()
                values = {name: self.of_symbol(self.find(name, scope)).text for name in names}
                return Docstring(filled(text, {name: v for name, v in values.items() if v}))
            case "attribute" if code.endswith(".__doc__"):
                return self._lookup.lent(self.owner_of(code, scope))
            case "identifier" | "attribute":
                return self.of_symbol(self.find(code, scope))
            case "subscript":
                key = string_of(parts[-1])
                items = [each for each in self._items(parts[0], scope) if each[0] == key]
                found = self.of(*items[-1][1:]) if items else Docstring()
                table = self.find(text_of(parts[0]), scope)
                return found._replace(origin=found.origin or (table and table.span))
            case "binary_operator" if field(node, "operator") == "+":
                left, right = (self.of(each, scope) for each in parts)
                return Docstring(left.text + right.text, left.origin or right.origin)
            case "binary_operator" if field(node, "operator") == "%":
                text, origin, _ = self.of(parts[0], scope)
                for each in parts_of(parts[1]) if parts[1].type == "tuple" else parts[1:]:
                    text = text.replace("%s", self.of(each, scope).text or "%s", 1)
                return Docstring(filled(text, self.fillings("", parts[1], scope)), origin)
            case "call":
                return self._called(node, scope)
            case "parenthesized_expression" | "boolean_operator" | "conditional_expression":
                return self.of(parts[0], scope) if parts else Docstring()
        return Docstring()

    def _called(self, call: Node, scope: _Scope) -> Docstring:
        """Return the result of a string's method, or of a function that only tidies a text."""
        (plain, named), callee = arguments_of(call), child(call, "function")
        if short_name_of(call) in _TIDYING and plain:
            return self.of(plain[-1] if short_name_of(call) == "cast" else plain[0], scope)
        method = field(callee, "attribute") if callee else ""
        if not (callee and method in ("format", "replace", "strip", "lstrip", "rstrip")):
            return Docstring()
        text, origin, _ = self.of(child(callee, "object"), scope)
        given = [self.of(each, scope).text for each in plain]
        if method == "replace" and given[1:] and given[0] and len(given[1]) < 200:
            text = text.replace(given[0], given[1])
        elif method == "format":
            for each in given:
                text = text.replace("{}", each, 1)
            fillings = (self.fillings(keyword, node, scope) for keyword, node in named.items())
            text = filled(text, {key: value for each in fillings for key, value in each.items()})
        return Docstring(text, origin)

    def _items(self, node: Node | None, scope: _Scope) -> Iterator[tuple[str, Node, _Scope]]:
        """Yield the keys of a mapping, each with its value and the scope in which that is written.

        A table's items may be set in its own module, or in the one that uses it.
        """
        if node and node.type == "dictionary":
            for pair in parts_of(node):
                if key := string_of(child(pair, "key")):
                    yield key, parts_of(pair)[-1], scope
        elif node and node.type == "call" and name_of(node) == "dict":
            yield from ((key, value, scope) for key, value in arguments_of(node)[1].items())
        elif node and (table := self.find(text_of(node), scope)) and table.is_value:
            if (value := self.value_of(table)) and value.type in ("dictionary", "call"):
                yield from self._items(value, table.scope)
            start = re.compile(rf"""(?:[\w.]+\.)?{table.name}\[\s*["'](.+?)["']\s*\] *=""")
            for module in dict.fromkeys([table.module, scope[0]]):
                for statement in self._statements(module):
                    if found := start.match(statement.code):
                        assigned = parts_of(parse_statement(statement.code))[-1]
                        yield found[1], assigned, statement.scope
