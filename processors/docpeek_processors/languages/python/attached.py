"""The docstrings that Python code copies, fills in or attaches from elsewhere.

Only text that the source spells out is followed. What cannot be is left as it is written.
"""

import functools
import inspect
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from docpeek.plugin import lazy_pattern
from docpeek.plugin.apis import CALL, Docstring, Lookup, Reference, Symbol, definition_in
from docpeek.plugin.syntax import text_of
from docpeek_processors.languages.python.doc_flow import Arguments, Flow, Flows
from docpeek_processors.languages.python.expressions import (
    DOTTED,
    arguments_of,
    name_of,
    parse_statement,
    short_name_of,
    string_of,
)
from docpeek_processors.languages.python.parsing import Statement
from docpeek_processors.languages.python.texts import Fillings, Texts, filled
from docpeek_processors.toolkit.syntax import child, field, parts_of

_PROSE = lazy_pattern(r"[^\W\d]\S*\s+\S+\s+\S*\w")  # three words, and so no name or version
_PLACEHOLDER = lazy_pattern(r"%\(\w+\)s|%s|\{\w+\}")
_SUBJECT = lazy_pattern(r"""(\w+)\.__doc__ *\+?=|[(,]\s*["']?(?:\w+\.)*(\w+)["']?(?=\s*[,)])""")
_SUBJECT_REACH = 160  # characters at the start of a statement, in which its subject is named


class AttachedDocs:
    """Finds the whole docstrings of one package's symbols."""

    def __init__(self, lookup: Lookup, statements: Callable[[str], Sequence[Statement]]) -> None:
        self._lookup, self._tree, self._statements = lookup, lookup.tree, statements
        self._flows, self._texts = Flows(lookup), Texts(lookup, statements)
        self._indexes: dict[str, tuple[int, dict[str, list[Statement]]]] = {}
        self._doc_modules = functools.cache(self._find_doc_modules)

    def docstring(self, symbol: Symbol) -> Docstring:
        """Return a symbol's text after its decorators and its module's statements have run."""
        doc = Docstring(symbol.doc)
        if assigned := symbol.members.get("__doc__"):
            doc = _either(self._texts.of_symbol(definition_in(assigned)), doc)
        if symbol.made_by and not symbol.doc and not self._is_of_instance(symbol):
            doc = self._applied(self._texts.value_of(symbol), symbol, symbol.scope, doc)
        if not doc.text:
            doc = self._lookup.lent(self._original(symbol))
        for code in reversed(symbol.decorators):
            # One without arguments can only fill a gap, and a deprecation is shown by itself.
            may_add = "(" in code or _PLACEHOLDER.search(doc.text)
            if not doc.text or (may_add and "deprecat" not in code.partition("(")[0]):
                doc = self._applied(parse_statement(code), symbol, symbol.scope, doc)
        is_bare = symbol.scope and not doc.text
        others = self._doc_modules(symbol.module.partition(".")[0]) if is_bare else ()
        for module in dict.fromkeys([symbol.module, *others]):
            for statement in self._by_subject(module).get(symbol.name, ()):
                doc = self._after(statement, symbol, doc)
        text = inspect.cleandoc(doc.text).rstrip() if doc.text != symbol.doc else doc.text
        return Docstring(text, doc.origin if text and doc.origin is not symbol else None)

    def _is_of_instance(self, symbol: Symbol) -> bool:
        """Return whether a constructor sets a variable, which then documents no member."""
        lines = self._tree.source(symbol.span) if symbol.kind == "attribute" else []
        return bool(lines) and lines[0].lstrip().startswith("self.")

    def _applied(
        self, node: Node | None, symbol: Symbol, scope: tuple[str, ...], doc: Docstring
    ) -> Docstring:
        """Return a text after a decorator, or after the call that makes the symbol."""
        if not node:
            return doc
        inner = child(node, "function")
        if inner and inner.type == "call":  # a decorator that is applied by hand
            wrapped = [self._texts.of(each, scope) for each in arguments_of(node)[0][:1]]
            return self._applied(inner, symbol, scope, _either(doc, *wrapped))
        if node.type != "call":
            made = self._lookup.find(Reference(name_of(node), scope))
            if made and made.made_by:  # `note = Appender(…)`, and then `@note`
                value = self._texts.value_of(made)
                call = value if value and value.type == "call" else None
                return self._applied(call, symbol, made.scope, doc)
        arguments, flow = self._flows.arguments(node, scope)
        if flow.namesakes_in and (lender := self._namesake(node, arguments, flow, symbol, scope)):
            return _joined(doc, self._lookup.lent(lender))
        fillings: Fillings = {}
        for keyword, argument in arguments:
            fillings |= self._texts.fillings(keyword, argument, scope)
        # What is passed as the docstring goes before any that a function could lend.
        meant = [each for each in arguments if each[0] in ("doc", "docstring")]
        for keyword, argument in meant or arguments:
            found = self._texts.of(argument, scope)
            is_lent = isinstance(found.origin, Symbol) and "__doc__" not in text_of(argument)
            is_fit = flow.reads_docs if is_lent else _PROSE.search(found.text)
            if is_fit and not (keyword and (doc.text or _has_place(keyword, found.text))):
                doc = _joined(doc, found)
        return doc._replace(text=filled(doc.text, fillings)) if fillings else doc

    def _namesake(
        self, call: Node, arguments: Arguments, flow: Flow, symbol: Symbol, scope: tuple[str, ...]
    ) -> Symbol | None:
        """Return the member that a decorator or a factory looks up by name for its text."""
        callee = self._lookup.find(Reference(name_of(call), scope))
        homes = [(flow.namesakes_in, callee.scope)] if callee else []
        homes += [(name_of(each), scope) for _, each in arguments]
        names = [*filter(None, (string_of(each) for _, each in arguments)), symbol.name]
        holders = filter(None, (self._texts.find(*home) for home in homes if home[0]))
        found = (self._lookup.walk(holder, [name]) for holder in holders for name in names)
        return next((each for each in found if each and each is not symbol), None)

    def _original(self, symbol: Symbol) -> Symbol | None:
        """Return what a symbol stands for: what it is assigned, its class, or its stub's code."""
        if re.fullmatch(DOTTED, symbol.value):
            found = self._texts.find(symbol.value.removesuffix(".fget"), symbol.scope)
            is_constant = found and found.kind in ("data", "attribute") and not found.made_by
            return None if is_constant else found
        if symbol.made_by and symbol.kind == "data":
            # An object that is called is used like a function, and its class says what that does.
            kind = self._texts.find(symbol.made_by[0], symbol.scope)
            is_own = kind and kind.is_type and self._tree.origin(kind.module) == "own"
            return kind if is_own and self._lookup.walk(kind, [CALL]) else None
        module = self._lookup.module(symbol.module)
        is_stub = symbol.span and symbol.span.file.endswith(".pyi") and len(symbol.scope) == 1
        stars = module.wildcard_imports if module and is_stub else ()
        found_in = (self._lookup.find(star.target._replace(name=symbol.name)) for star in stars)
        return next(filter(None, found_in), None)

    def _after(self, statement: Statement, symbol: Symbol, doc: Docstring) -> Docstring:
        """Return a symbol's text after a statement, which may be about something else."""
        node, scope = parse_statement(statement.code), statement.scope
        if node.type == "call":
            target, given = self._target_of(node, scope)
        else:
            target = self._texts.owner_of(field(node, "left"), scope)
            given = child(node, "right")
        if target is not symbol:
            return doc
        if not given:
            return self._applied(child(node, "function"), symbol, scope, doc)
        found = self._texts.of(given, scope)
        found = found._replace(origin=found.origin or statement.span)
        return _joined(doc, found) if node.type == "augmented_assignment" else _either(found, doc)

    def _target_of(self, call: Node, scope: tuple[str, ...]) -> tuple[Symbol | None, Node | None]:
        """Return what a call documents, and with which text. A decorator's call gives no text.

        The object is passed itself, or as the names of its module and of itself. A compiled
        function may do the work, so one with "doc" in its name is taken at its word.
        """
        first, *rest = arguments_of(call)[0] or [call]
        if not rest:
            return self._texts.find(name_of(first), scope), None
        flowing = [node.id for _, node in self._flows.arguments(call, scope)[0]]
        if not (rest[-1].id in flowing or "doc" in short_name_of(call).lower()):
            return None, None
        if not (module := string_of(first)):
            return self._texts.find(name_of(first), scope), rest[0]
        names, text = [string_of(rest[0]) or ""], rest[-1]
        if text.type == "tuple" and len(pair := parts_of(text)) == 2:  # a member, and its text
            names, text = [*names, string_of(pair[0]) or ""], pair[1]
        homes = map(self._lookup.module, (module, module.partition(".")[0]))
        return next(filter(None, (self._lookup.walk(h, names) for h in homes)), None), text

    def _by_subject(self, module: str) -> dict[str, list[Statement]]:
        """Return a module's statements by the short names of what they may be about."""
        statements, (count, found) = self._statements(module), self._indexes.get(module, (0, {}))
        if count == len(statements):  # a module that is parsed lazily gains those of each class
            return found
        found = defaultdict(list)
        for statement in sorted(statements, key=lambda each: each.span.first_line):
            start = re.sub(r"\.(__func__|fget)\b", "", statement.code[:_SUBJECT_REACH])
            end = re.findall(r"\)\((?:\w+\.)*(\w+)\)$", statement.code[-_SUBJECT_REACH:])
            for name in {*(one or other for one, other in _SUBJECT.findall(start)), *end}:
                found[name].append(statement)
        self._indexes[module] = len(statements), found
        return found

    def _find_doc_modules(self, top: str) -> list[str]:
        """Return the modules near the top of a package that are named for the texts they attach."""
        if self._tree.origin(top) == "standard":
            return []
        return [name for name in self._near_top(top) if re.search(r"doc(s|strings?)(_\w*)?$", name)]

    def _near_top(self, top: str) -> Iterator[str]:
        for outer in (f"{top}.{short}" for short in self._tree.submodules(top)):
            yield outer
            yield from (f"{outer}.{short}" for short in self._tree.submodules(outer))


def _either(*docs: Docstring) -> Docstring:
    return next((each for each in docs if each.text.strip()), docs[-1])


def _has_place(keyword: str, text: str) -> bool:
    """Return whether a keyword's text is for a placeholder, and so no docstring by itself."""
    return "doc" not in keyword and "\n" not in text.strip()


def _joined(doc: Docstring, more: Docstring) -> Docstring:
    """Return a text with another after it, unless it has that already."""
    own, added = inspect.cleandoc(doc.text), inspect.cleandoc(more.text)
    if not added.strip() or added in own:
        return doc
    return Docstring(f"{own}\n\n{added}".strip("\n"), doc.origin or more.origin)
