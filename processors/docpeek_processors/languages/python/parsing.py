"""Parsing one Python module into symbols.

tree-sitter knows newer syntax than the Python that runs docpeek, and passes over what it does not.
"""

import functools
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from tree_sitter import Node

from docpeek.plugin import lazy_pattern
from docpeek.plugin.apis import (
    Alias,
    Reference,
    Signature,
    Span,
    Symbol,
    read_type,
    write_call,
)
from docpeek.plugin.syntax import GarbledSource, parse, text_of
from docpeek_processors.languages.python import bodies
from docpeek_processors.languages.python.dynamic import (
    PLAIN_DECORATORS,
    is_dynamic_class,
    is_dynamic_module,
    may_add_quoted_names,
    names_set_in,
    patches_in,
    without_spread_enums,
)
from docpeek_processors.languages.python.expressions import (
    DOTTED,
    PYTHON,
    code_of,
    comment_on,
    decorators_of,
    docstring_of,
    expression_of,
    name_of,
    short_name_of,
    signature_of,
    statements,
    string_of,
    strings_in,
    undecorated,
    without_notes,
)
from docpeek_processors.languages.python.scopes import METACLASS, Import, Scope
from docpeek_processors.toolkit.syntax import (
    child,
    field,
    may_hide_names,
    outermost,
    parts_of,
    span_of,
)

_VALUE_MAX = 120  # characters of a variable's value that its signature shows
_ALIAS_MAX = 2000  # the same, of one that looks like a type
_TYPE = lazy_pattern(rf"\(?\s*{DOTTED}(\s*\||\[)|\(?\s*\"\w+(\[| \|)")
# `f.__doc__ = …`, `table["key"] = …`, and a call with several arguments or of a call
_MAY_ATTACH = lazy_pattern(r"""[\w.]+(\.__doc__ *\+?=|\[["'].*\] *=|\((?s:.*)(,|\)\())""")
_PROPERTY = lazy_pattern(r"(?i).*(property|readonly|attribute)")
# Calls that add no name
_HARMLESS = lazy_pattern(
    r"(warnings|logging|logger|log|sys\.std\w+)\.|print\(|[\w.]+\.register\([A-Z]\w*\)$"
)
_TYPE_VARIABLES = ("TypeVar", "ParamSpec", "TypeVarTuple")


class Statement(NamedTuple):
    """A statement that may give something else its text, and is only read if that is asked for."""

    code: str
    scope: tuple[str, ...]
    span: Span


class ParsedModule(NamedTuple):
    """A module's symbol, and its statements that may attach docstrings."""

    symbol: Symbol
    statements: Sequence[Statement] = ()


@functools.lru_cache(maxsize=32)  # the pages of one query share their base classes
def parse_module(name: str, code: str | None, stub: str | None, is_package: bool) -> ParsedModule:
    """Return a module from its source, its stub file, or both."""
    return _parsed(name, code, stub, is_package, is_lazy=False)


def parse_lazily(name: str, code: str | None, stub: str | None, is_package: bool) -> ParsedModule:
    """Return a module whose functions and classes are each read when they are first asked for.

    It holds the syntax trees, so it is neither cached nor sent between processes.
    """
    return _parsed(name, code, stub, is_package, is_lazy=True)


def _parsed(
    name: str, code: str | None, stub: str | None, is_package: bool, *, is_lazy: bool
) -> ParsedModule:
    files = ((text, end) for text, end in ((code, ".py"), (stub, ".pyi")) if text is not None)
    parsers = [_Parser(name, *file, is_package, is_lazy) for file in files]
    (module, scope), *stubs = (parser.read() for parser in parsers)
    for declared, names in stubs:
        scope.add_stub(names)
        is_unread = module.is_unread or declared.is_unread
        module = replace(module, doc=module.doc or declared.doc, is_unread=is_unread)
    return ParsedModule(scope.finish(module), parsers[0].statements)


class _Parser:
    """Reads one file. A stub stands for other code, so none of its scopes is complete."""

    def __init__(self, name: str, code: str, suffix: str, is_package: bool, is_lazy: bool) -> None:
        self._name, self._is_package, self._is_stub = name, is_package, suffix == ".pyi"
        self._file = name.replace(".", "/") + "/__init__" * is_package + suffix
        self._code, self._source = code, code.encode()
        self._module = Scope((name,))
        self._is_unread, self._is_lazy = False, is_lazy
        self._constants: dict[str, str] = {}  # the module's strings, which may be errors' messages
        self._effects: list[str] = []  # the arguments of calls whose result is not used
        self._refused: Sequence[str] = ()  # the names for which `__getattr__` only raises
        self.statements: list[Statement] = []
        self._lines = code.split("\n") if "#:" in code else []  # for the comments that document
        self._types_end = 0  # of the latest block that only a type checker runs

    def read(self) -> tuple[Symbol, Scope]:
        """Return the module without its members, and the names that it binds."""
        scope, code = self._module, self._code
        module = Symbol(self._name, "module", is_package=self._is_package, is_unread=True)
        try:
            root = parse(self._source, PYTHON)
        except GarbledSource:
            return module, scope
        self._is_unread = root.is_error
        doc = self._read_body(scope, root)
        scope.other_names.update(re.findall(r"\w+", " ".join(re.findall("global (.*)", code))))
        scope.is_lazy = "__getattr__" in scope.bindings or "sys.modules[__name__] =" in code
        if "__getattr__" in scope.bindings:
            for name, home, own in bodies.lazy_imports(root, self._absolute(".")):
                scope.bind(name, Alias(Reference(own, scope.path, home), export="implied"))
        if may_add_quoted_names(self._effects):
            quoted = set(re.findall(r"""['"](\w+)['"]""", code))
            scope.other_names.update(quoted.difference(self._refused))
        code, spread = without_spread_enums(code)
        scope.other_names.update(spread)
        is_closed = (getter := scope.first("__getattr__")) and getter.complete
        is_dynamic = (scope.is_lazy and not is_closed) or is_dynamic_module(code, self._effects)
        return replace(
            module,
            span=span_of(root, self._file),
            doc=doc,
            patches=patches_in(code, self._effects),
            complete=not (is_dynamic or self._is_unread or self._is_stub),
            is_unread=self._is_unread,
        ), scope

    def _read_body(self, scope: Scope, body: Node | None) -> str:
        """Bind the names of a module's or a class's statements, and return its docstring."""
        own = parts_of(body)
        unconditional = {node.id for node in own}
        for node in statements(body):
            if may_hide_names(node) and text_of(node) != "lazy":  # as in `lazy import`
                self._is_unread = True
            match node.type:
                case "function_definition" | "class_definition" | "decorated_definition":
                    self._meet_definition(scope, node, replaces=node.id in unconditional)
                case "import_statement" | "import_from_statement" | "future_import_statement":
                    self._read_import(scope, node)
                case "expression_statement":
                    self._read_expression(scope, node)
                case "type_alias_statement":
                    name, span = name_of(child(node, "left")), span_of(node, self._file)
                    text, doc = code_of(self._source, node), docstring_of(node.next_named_sibling)
                    scope.bind(name, _symbol(scope, name, "type", span, text, doc=doc))
                case _:
                    self._read_other(scope, node)
        return docstring_of(own[0] if own else None)

    def _read_other(self, scope: Scope, node: Node) -> None:
        """Note the names that a compound statement binds or deletes, and `if TYPE_CHECKING`."""
        if node.type == "if_statement" and field(node, "condition").endswith("TYPE_CHECKING"):
            branch = child(node, "consequence") or node
            if not field(node, "condition").startswith("not "):
                self._types_end = branch.end_byte
        # Loops, `with`, `except` and `:=` bind names. Taking too many only withholds a denial.
        blocks = (each.start_byte for each in node.children if each.type == "block")
        header = self._source[node.start_byte : next(blocks, node.end_byte)].decode()
        if node.type in ("for_statement", "case_clause") or " as " in header or ":=" in header:
            scope.other_names.update(re.findall(r"\w+", header))
        if node.type == "delete_statement":
            for name in re.findall(DOTTED, header) if "[" not in header else ():
                if scope.ways(name) and scope.bindings.pop(name):
                    scope.other_names.add(name)

    def _read_import(self, scope: Scope, node: Node, only: Sequence[str] | None = None) -> None:
        """Bind an import's names. `only` has those that a module's `__getattr__` may give."""
        origin = self._absolute(field(node, "module_name") or "__future__")
        span, is_for_types = span_of(node, self._file), node.start_byte < self._types_end
        if node.children[-1].type == "wildcard_import":
            scope.stars.append(origin)
        for item in node.children_by_field_name("name"):
            alias, name = field(item, "alias"), field(item, "name") or text_of(item)
            target = Reference(name, scope.path, origin)
            if node.type == "import_statement":
                name = name if alias else name.partition(".")[0]
                target = Reference("", scope.path, name)
            if only is not None:
                if (alias or name) in only:
                    scope.bind(alias or name, Alias(target, export="implied", span=span))
                continue
            way = Import(target, alias == name, is_for_types, self._is_stub, span)
            scope.bind(alias or name, way)

    def _absolute(self, name: str) -> str:
        """Return the full name of a module that an import names. One too far up is no module's."""
        level, parts = len(name) - len(name.lstrip(".")), self._name.split(".")
        above = parts[: max(0, len(parts) + self._is_package - level)] if level else []
        return ".".join(filter(None, [*above, name.lstrip(". ")])) or "."

    def _read_expression(self, scope: Scope, statement: Node) -> None:
        """Read an assignment, a change of `__all__`, or a call that may add names."""
        node, text = expression_of(statement), text_of(statement)
        if re.match(r"__all__\b", text):
            scope.exports = scope.exports or {}
            scope.exports |= dict.fromkeys(filter(str.isidentifier, strings_in(node)))
            computed = re.sub(r"""#.*|"[^"]*"|'[^']*'|^__all__(\.\w+|:[^=]*)?""", "", text)
            scope.has_more_exports |= bool(re.search(r"\w", computed))
        elif node and node.type == "call" and not (scope.is_class or _HARMLESS.match(text)):
            self._effects += filter(None, [field(node, "arguments").removeprefix("()")])
        if _MAY_ATTACH.match(text):
            self.statements.append(Statement(text, scope.path, span_of(statement, self._file)))
        if ":=" in text:
            scope.other_names.update(re.findall(r"(\w+) *:=", text))
        while node and node.type == "assignment":
            target = field(node, "left")
            for name in re.findall(DOTTED, target) if "[" not in target else ():
                if "." not in name:
                    scope.bind(name, self._variable(scope, name, node, statement))
            node = child(node, "right")

    def _variable(self, scope: Scope, name: str, assignment: Node, statement: Node) -> Symbol:
        """Return the variable that an assignment defines. A string after it is its docstring."""
        annotation, value = (child(assignment, part) for part in ("type", "right"))
        while value and value.type == "assignment":
            value = child(value, "right")
        declared, notes = without_notes(self._source, annotation) if annotation else ("", [])
        shown = ""
        made_by: tuple[str, ...] = ()
        if value and field(assignment, "left") == name:
            start = self._source[value.start_byte : value.start_byte + _VALUE_MAX]
            is_type = declared.endswith("TypeAlias") or _TYPE.match(start.decode(errors="replace"))
            most = _ALIAS_MAX if is_type and value.type != "call" else _VALUE_MAX
            if value.end_byte - value.start_byte < 4 * most:
                shown, said = without_notes(self._source, value)
                shown, notes = shown if len(shown) <= most else "", notes or said
            if not scope.is_class and (constant := string_of(value)):
                self._constants[name] = constant
        if value and value.type == "call" and re.fullmatch(r"(\w+\.)?(Final|ClassVar)?", declared):
            made_by = tuple(map(name_of, [value, *parts_of(child(value, "arguments"))]))
        span, doc = span_of(statement, self._file), "\n\n".join(notes)
        symbol = _symbol(
            scope,
            name,
            "attribute" if scope.is_class else "data",
            span,
            name + f": {declared}" * bool(declared) + f" = {shown}" * bool(shown),
            doc=doc or docstring_of(statement.next_named_sibling) or comment_on(self._lines, span),
            type=read_type(declared) if declared else None,
            value=shown,
            made_by=made_by,
        )
        is_type_variable = made_by and made_by[0].rpartition(".")[2] in _TYPE_VARIABLES
        is_internal = is_type_variable and symbol.visibility == "public"
        return replace(symbol, visibility="internal") if is_internal else symbol

    def _meet_definition(self, scope: Scope, whole: Node, *, replaces: bool) -> None:
        """Read a definition, now or later. A special one or a flawed one bears on its scope."""
        name = field(undecorated(whole), "name")
        read = functools.partial(self._read_definition, scope, whole, replaces=replaces)
        if self._is_lazy and name not in ("__init__", "__getattr__") and not whole.has_error:
            scope.postpone(name, read)
        else:
            read()

    def _read_definition(self, scope: Scope, whole: Node, *, replaces: bool) -> None:
        """Bind a function or a class. One in a branch does not replace an earlier binding."""
        node, decorators = undecorated(whole), decorators_of(whole)
        name = field(node, "name")
        if scope.ways(name) and any(name_of(each).startswith(f"{name}.") for each in decorators):
            return  # a property's setter, or one case of a generic function
        read = self._class if node.type == "class_definition" else self._function
        symbol = read(scope, node, span_of(whole, self._file), decorators)
        if decorators:
            note = bodies.deprecation_by(decorators)
            note = symbol.deprecation if note is None else note
            symbol = replace(symbol, deprecation=note, decorators=tuple(map(text_of, decorators)))
        if name == "__getattr__" and not scope.is_class:
            symbol = self._read_getter(scope, node, symbol)
        is_overload = "overload" in map(short_name_of, decorators)
        scope.define(symbol, replaces=replaces, is_overload=is_overload)

    def _read_getter(self, scope: Scope, node: Node, getter: Symbol) -> Symbol:
        """Bind what a module's `__getattr__` gives. Return it, complete if it gives no more."""
        given = bodies.names_given_by(node)
        scope.other_names.update(given or ())
        self._refused = bodies.names_refused_by(node)
        for old, message in bodies.deprecated_names(node):
            scope.bind(old, _symbol(scope, old, "data", getter.span, old, deprecation=message))
        quoted = strings_in(node)
        for statement in outermost(node, ["import_from_statement"]):
            self._read_import(scope, statement, only=quoted)
        return replace(getter, complete=given is not None)

    def _function(self, scope: Scope, node: Node, span: Span, decorators: Sequence[Node]) -> Symbol:
        """Return a function, a method or a property. A constructor also binds its attributes."""
        name, body = field(node, "name"), child(node, "body")
        marks = list(map(short_name_of, decorators))
        has_receiver = scope.is_class and "staticmethod" not in marks
        signature = signature_of(self._source, node, has_receiver=has_receiver)
        kind, code = "method" if scope.is_class else "function", (body and body.text) or b""
        deprecation, declared, errors = None, None, []
        if b"warn(" in code:
            deprecation, notes = bodies.deprecation_in(body), bodies.deprecated_parameters(node)
            signature = signature._replace(notes=(*signature.notes, *notes))
        if scope.is_class and any(_PROPERTY.fullmatch(name_of(d)) for d in decorators):
            kind, declared = "property", signature.returns
            signature = Signature(f"{name}: {declared.text}" if declared else name)
        is_constructor = name == "__init__" and scope.is_class
        is_error = is_constructor and scope.is_exception
        if body and (is_error or b"raise " in code):
            errors = bodies.errors_of(body, self._constants, scope.path[-1] if is_error else "")
        for statement in statements(body) if is_constructor else ():
            part = expression_of(statement)
            if not part or part.type != "assignment":
                continue
            if own := re.fullmatch(r"self\.(\w+)", field(part, "left")):
                scope.attributes.append(self._variable(scope, own[1], part, statement))
        for statement in parts_of(body) if scope.is_class and b".__doc__" in code else ():
            if member := re.match(r"(?s)cls\.(\w+\.__doc__ *=.*)", text_of(statement)):
                at = span_of(statement, self._file)
                self.statements.append(Statement(member[1], scope.path, at))
        doc = docstring_of(next(iter(parts_of(body)), None))
        facts: dict[str, Any] = {
            "deprecation": deprecation,
            "errors": tuple(errors),
            "type": declared,
        }
        facts["is_static"] = not {"staticmethod", "classmethod"}.isdisjoint(marks)
        return _symbol(scope, name, kind, span, signature, doc=doc, **facts)

    def _class(self, scope: Scope, node: Node, span: Span, decorators: Sequence[Node]) -> Symbol:
        """Return a class with its members, and with its constructor among its signatures."""
        name, body, code = field(node, "name"), child(node, "body"), text_of(node)
        arguments = parts_of(child(node, "superclasses"))
        written = [argument for argument in arguments if argument.type != "keyword_argument"]
        # What a call returns is no base that can be looked up.
        names = [(base.type != "call" and name_of(base)) or "?" for base in written]
        bases = tuple(filter(None, (scope.base(each, name, self._module) for each in names)))
        is_exception = bool(re.search("Error|Exception", " ".join(names)))
        inner = Scope((*scope.path, name), is_exception=is_exception)
        doc = self._read_body(inner, body)
        for attribute in inner.attributes:  # after the class's own variables, which go first
            inner.bind(attribute.name, attribute)
        inner.other_names.update(names_set_in(code))
        head = f"class {name}{field(node, 'type_parameters')}"
        head += f"({', '.join(code_of(self._source, base) for base in written)})" if written else ""
        start = inner.first("__init__")
        calls = [write_call(name, each.parameters or ()) for each in start.calls] if start else []
        if any(re.search(r"\binit *= *(?!True)", text_of(each)) for each in decorators):
            inner.other_names.add("__init__")  # a dataclass's fields then count only for its heirs
        is_plain = set(map(short_name_of, decorators)) <= PLAIN_DECORATORS
        is_plain &= all(
            text_of(each).endswith("ABCMeta") for each in arguments if each not in written
        )
        is_dynamic = self._is_stub or node.has_error or is_dynamic_class(code)
        symbol = _symbol(
            scope,
            name,
            "class",
            span,
            head,
            *calls,
            doc=doc,
            deprecation=start.deprecation if start else None,
            bases=bases,
            complete=is_plain and not is_dynamic,
        )
        symbol = inner.finish(symbol)
        metas = (field(each, "value") for each in arguments if field(each, "name") == "metaclass")
        if meta := next(metas, ""):
            hidden = {**symbol.locals, METACLASS: Alias(Reference(meta, scope.path))}
            return replace(symbol, locals=hidden)
        return symbol


def _symbol(
    scope: Scope, name: str, kind: str, span: Span | None, *heads: Signature | str, **more: Any
) -> Symbol:
    """Return a new member of a scope. `more` has its further fields."""
    is_variable = kind in ("data", "attribute")
    is_special = name.endswith("__") and (name == "__version__" or not is_variable)
    visibility: Any = "private" if name.startswith("_") and not is_special else "public"
    signatures = tuple(Signature(each) if isinstance(each, str) else each for each in heads)
    return Symbol(name, kind, scope.path, span, visibility, signatures, **more)
