"""Reading one module.

tree-sitter knows newer syntax than the Python that runs docpeek, and passes over what it does not.
"""

import functools
import inspect
import re
from collections.abc import Sequence

import tree_sitter_python
from tree_sitter import Language, Node

from docpeek.plugin.syntax import GarbledSource, parse, text_of
from docpeek_processors.formats.installed import functions
from docpeek_processors.formats.installed.expressions import (
    DOTTED,
    expression_of,
    name_of,
    short_name_of,
    statements,
    string_of,
    strings_in,
    type_named_by,
)
from docpeek_processors.formats.installed.symbols import Import, Symbol
from docpeek_processors.toolkit.syntax import field, may_hide_names, parts_of

_PYTHON = Language(tree_sitter_python.language())
_VALUE_MAX = 120
_DYNAMIC_MODULE = re.compile(
    r"globals\(|exec\(|sys\.modules\[(\s*__name__|.*\]\s*=[^=])|global_enum\b|\._convert_\("
    r"|\n[^\s#].*\b(locals|vars)\(\)|(locals|vars)\(\)(\[.*\]\s*=[^=]|\.update)"
)
_DYNAMIC_CLASS = re.compile(r"setattr\(|__(dict|setattr|getattr|getattribute|slots)__|vars\(")
_DECORATED_WITH_CLASS = (
    r"\n@[\w.]+\((?:\w++\.)*([A-Z]\w*)[,)].*\n(?:@.*\n){0,8}(?:async )?def (\w+)"
)
_PLAIN_DECORATORS = {"dataclass", "final", "total_ordering", "deprecated", "runtime_checkable"}
_PROPERTY = re.compile(r"(?i).*(property|readonly|attribute)")


@functools.lru_cache(maxsize=256)  # the pages of one query share their base classes
def read_module(name: str, code: str | None, stub: str | None, *, is_package: bool) -> Symbol:
    """From its source, its stub file, or both."""
    if stub is None:
        return _ModuleReader(name, code or "", is_package).read()
    declared = _stands_for_other_code(_ModuleReader(name, stub, is_package, is_stub=True).read())
    if code is None:
        return declared
    _add_stub(module := _ModuleReader(name, code, is_package).read(), declared)
    return module


def _stands_for_other_code(symbol: Symbol) -> Symbol:
    symbol.is_static = False
    for inner in symbol.definitions:
        _stands_for_other_code(inner)
    return symbol


def _add_stub(symbol: Symbol, stub: Symbol) -> None:
    """A stub has the better signatures, and the source has the texts."""
    symbol.signatures = stub.signatures or symbol.signatures
    symbol.value_types = stub.value_types or symbol.value_types
    symbol.docstring = symbol.docstring or stub.docstring
    symbol.deprecation = symbol.deprecation if stub.deprecation is None else stub.deprecation
    symbol.stars += stub.stars
    symbol.is_unread |= stub.is_unread
    if stub.exports:
        symbol.exports = (symbol.exports or {}) | stub.exports
    for name, ways in stub.bindings.items():
        own, other = symbol.bindings.get(name, [None])[0], ways[0]
        if isinstance(own, Symbol) and isinstance(other, Symbol) and own.role == other.role:
            _add_stub(own, other)
        else:
            for way in ways:
                _bind(symbol, name, way)


def _bind(scope: Symbol, name: str, binding: Symbol | Import, *, replaces: bool = False) -> None:
    ways = scope.bindings.setdefault(name, [])
    ways.insert(0 if replaces else len(ways), binding)
    # A variable is often a stand-in, or wraps what was defined under its name.
    ways.sort(key=lambda way: isinstance(way, Symbol) and way.is_variable)
    del ways[8:]


def _docstring(statement: Node | None) -> str:
    return inspect.cleandoc(string_of(expression_of(statement)) or "").rstrip()


class _ModuleReader:
    def __init__(self, name: str, code: str, is_package: bool, *, is_stub: bool = False) -> None:
        self._code, self._source, self._is_stub = code, code.encode(), is_stub
        self._module = Symbol(name, name, "module", is_package=is_package)
        self._constants: dict[str, str] = {}
        self._effects: list[str] = []  # the arguments of calls whose result is not used
        self._types_end = 0  # of the latest block that only a type checker runs

    def read(self) -> Symbol:
        module, code = self._module, self._code
        try:
            root = parse(self._source, _PYTHON)
        except GarbledSource:
            module.is_unread = True
            return module
        module.is_unread = root.is_error
        self._read_scope(module, root)
        for owner, name in re.findall(r"\n[ \t]*+(?:\w++\.)*(\w++)\.(\w++) *=[^=]", code):
            module.patches.setdefault(owner, set()).add(name)
        for owner in re.findall(r"setattr\(\s*(?:\w+\.)*(\w+)", code):
            module.patches.setdefault(owner, set()).add("*")
        for owner in re.findall(r"[(,=]\s*([A-Z]\w*)(?=\s*[,)])", "".join(self._effects)):
            module.patches.setdefault(owner, set()).add("*")  # the function may add to the class
        for owner, name in re.findall(_DECORATED_WITH_CLASS, code):
            module.patches.setdefault(owner, set()).add(name)
        module.other_names.update(re.findall(r"\w+", " ".join(re.findall("global (.*)", code))))
        module.is_lazy = "__getattr__" in module.bindings or "sys.modules[__name__] =" in code
        # A function that a module calls for its effect may add the names that the module quotes.
        # If it is told which module that is, it may add any.
        if self._effects:
            module.other_names.update(re.findall(r"""['"](\w+)['"]""", code))
        is_handed_over = any(re.search(r"[(,=]\s*__name__\s*[,)]", each) for each in self._effects)
        is_dynamic = module.is_lazy or is_handed_over or _DYNAMIC_MODULE.search(f"\n{code}")
        module.is_static = not (is_dynamic or module.is_unread)
        return module

    def _read_scope(self, scope: Symbol, body: Node | None) -> None:
        own = parts_of(body)
        scope.docstring = _docstring(own[0] if own else None)
        unconditional = {node.id for node in own}
        for node in statements(body):
            if may_hide_names(node) and text_of(node) != "lazy":  # as in `lazy import`
                self._module.is_unread = True
            match node.type:
                case "function_definition" | "class_definition" | "decorated_definition":
                    self._read_definition(scope, node, replaces=node.id in unconditional)
                case "import_statement" | "import_from_statement" | "future_import_statement":
                    self._read_import(scope, node)
                case "expression_statement":
                    self._read_expression(scope, node)
                case "type_alias_statement":
                    name = name_of(node.child_by_field_name("left"))
                    alias = self._new(scope, name, "type")
                    alias.signatures = [self._text(node)]
                    alias.docstring = _docstring(node.next_named_sibling)
                    _bind(scope, name, alias)
                case _:
                    self._read_other(scope, node)

    def _read_other(self, scope: Symbol, node: Node) -> None:
        if node.type == "if_statement" and field(node, "condition").endswith("TYPE_CHECKING"):
            branch = node.child_by_field_name("consequence") or node
            if not field(node, "condition").startswith("not "):
                self._types_end = branch.end_byte
        # Loops, `with`, `except` and `:=` bind names. Taking too many only withholds a denial.
        blocks = (child.start_byte for child in node.children if child.type == "block")
        header = self._source[node.start_byte : next(blocks, node.end_byte)].decode()
        if node.type in ("for_statement", "case_clause") or " as " in header or ":=" in header:
            scope.other_names.update(re.findall(r"\w+", header))
        if node.type == "delete_statement":
            for name in re.findall(DOTTED, header) if "[" not in header else ():
                if scope.bindings.pop(name, None):
                    scope.other_names.add(name)

    def _read_import(self, scope: Symbol, node: Node) -> None:
        origin = self._absolute(field(node, "module_name") or "__future__")
        where = (node.start_byte < self._types_end, self._is_stub)
        if node.children[-1].type == "wildcard_import":
            scope.stars.append(origin)
        for item in node.children_by_field_name("name"):
            alias, name = field(item, "alias"), field(item, "name") or text_of(item)
            if node.type != "import_statement":
                _bind(scope, alias or name, Import(origin, name, alias == name, *where))
            else:
                name = name if alias else name.partition(".")[0]
                _bind(scope, alias or name, Import(name, "", alias == name, *where))

    def _absolute(self, name: str) -> str:
        level, parts = len(name) - len(name.lstrip(".")), self._module.path.split(".")
        above = parts[: max(0, len(parts) + self._module.is_package - level)] if level else []
        return ".".join(filter(None, [*above, name.lstrip(". ")]))

    def _read_expression(self, scope: Symbol, statement: Node) -> None:
        node, text = expression_of(statement), text_of(statement)
        if re.match(r"__all__\b", text):
            scope.exports = scope.exports or {}
            scope.exports |= dict.fromkeys(filter(str.isidentifier, strings_in(node)))
            said = re.sub(r"""#.*|"[^"]*"|'[^']*'|^__all__(\.\w+|:[^=]*)?""", "", text)
            scope.has_more_exports |= bool(re.search(r"\w", said))
        elif node and node.type == "call" and scope is self._module:
            self._effects += filter(None, [field(node, "arguments").removeprefix("()")])
        if ":=" in text:
            scope.other_names.update(re.findall(r"(\w+) *:=", text))
        while node and node.type == "assignment":
            target = node.child_by_field_name("left")
            for name in re.findall(DOTTED, text_of(target)) if "[" not in text_of(target) else ():
                if "." not in name:
                    _bind(scope, name, self._variable(scope, name, node, statement))
            node = node.child_by_field_name("right")

    def _variable(self, scope: Symbol, name: str, node: Node, statement: Node) -> Symbol:
        symbol = self._new(scope, name, "attribute" if scope.role == "class" else "data")
        annotation, value = node.child_by_field_name("type"), node.child_by_field_name("right")
        while value and value.type == "assignment":
            value = value.child_by_field_name("right")
        signature, notes = name, list[str]()
        if annotation:
            shown, notes = functions.without_notes(
                self._source, annotation.start_byte, [annotation]
            )
            signature, symbol.value_types = f"{name}: {shown}", type_named_by(shown)
        if value and field(node, "left") == name:
            shown = self._text(value) if value.end_byte - value.start_byte < 4 * _VALUE_MAX else ""
            signature += f" = {shown}" if 0 < len(shown) <= _VALUE_MAX else ""
            symbol.same_as = shown if re.fullmatch(DOTTED, shown) else ""
            if scope.role == "module" and (constant := string_of(value)):
                self._constants[name] = constant
        if value and value.type == "call" and not symbol.value_types:
            call = [value, *parts_of(value.child_by_field_name("arguments"))]
            symbol.value_types = list(map(name_of, call))
        symbol.signatures = [signature]
        symbol.docstring = "\n\n".join(notes) or _docstring(statement.next_named_sibling)
        return symbol

    def _read_definition(self, scope: Symbol, node: Node, *, replaces: bool) -> None:
        decorators = [
            d for part in parts_of(node) if part.type == "decorator" for d in parts_of(part)
        ]
        node = node.child_by_field_name("definition") or node
        name = field(node, "name")
        if any(name_of(decorator).startswith(f"{name}.") for decorator in decorators):
            return  # a property's setter, or one case of a generic function
        read = self._class if node.type == "class_definition" else self._function
        symbol = read(scope, node, decorators)
        if (note := functions.deprecation_by(decorators)) is not None:
            symbol.deprecation = note
        if name == "__getattr__" and scope.role == "module":
            self._read_deprecated_names(scope, node)
        earlier = scope.bindings.get(name, [None])[0]
        is_overload = "overload" in map(short_name_of, decorators)
        if isinstance(earlier, Symbol) and earlier.is_overloaded:
            _add_overload(earlier, symbol, is_overload=is_overload)
        else:
            symbol.is_overloaded = is_overload
            _bind(scope, name, symbol, replaces=replaces)

    def _read_deprecated_names(self, module: Symbol, getter: Node) -> None:
        for name, message in functions.deprecated_names(getter):
            symbol = self._new(module, name, "data")
            symbol.signatures, symbol.deprecation = [name], message
            _bind(module, name, symbol)

    def _function(self, scope: Symbol, node: Node, decorators: Sequence[Node]) -> Symbol:
        name, body = field(node, "name"), node.child_by_field_name("body")
        symbol = self._new(scope, name, "method" if scope.role == "class" else "function")
        symbol.signatures = [functions.signature_of(self._source, node)]
        symbol.parameters = functions.parameter_texts(self._source, node)
        symbol.arity = len(parts_of(node.child_by_field_name("parameters")))
        symbol.docstring = _docstring(next(iter(parts_of(body)), None))
        if body and b"warn(" in self._source[body.start_byte : body.end_byte]:
            symbol.deprecation = functions.deprecation_in(body)
            symbol.parameters += functions.deprecated_parameters(node)
        if scope.role == "class" and any(_PROPERTY.fullmatch(name_of(d)) for d in decorators):
            returned = symbol.signatures[0].partition(" -> ")[2]
            symbol.role, symbol.value_types = "property", type_named_by(returned)
            symbol.signatures = [f"{name}: {returned}" if returned else name]
        is_constructor = name == "__init__" and scope.role == "class"
        symbol.calls = [functions.after_self(self._source, node)] if is_constructor else []
        is_error = is_constructor and re.search("Error|Exception", " ".join(scope.bases))
        if body and (is_error or b"raise " in self._source[body.start_byte : body.end_byte]):
            own_class = scope.name if is_error else ""
            symbol.errors = functions.errors_of(body, self._constants, own_class)
        if is_constructor:
            self._read_attributes(scope, body)
        return symbol

    def _read_attributes(self, scope: Symbol, constructor: Node | None) -> None:
        for statement in statements(constructor):
            part = expression_of(statement)
            if not part or part.type != "assignment":
                continue
            if own := re.fullmatch(r"self\.(\w+)", field(part, "left")):
                _bind(scope, own[1], self._variable(scope, own[1], part, statement))

    def _class(self, scope: Symbol, node: Node, decorators: Sequence[Node]) -> Symbol:
        symbol, code = self._new(scope, field(node, "name"), "class"), text_of(node)
        arguments = parts_of(node.child_by_field_name("superclasses"))
        bases = [argument for argument in arguments if argument.type != "keyword_argument"]
        # What a call returns is no base that can be looked up.
        symbol.bases = [(base.type != "call" and name_of(base)) or "?" for base in bases]
        self._read_scope(symbol, node.child_by_field_name("body"))
        head = f"class {symbol.name}{field(node, 'type_parameters')}"
        symbol.signatures = [head + (f"({', '.join(map(self._text, bases))})" if bases else "")]
        if isinstance(start := symbol.bindings.get("__init__", [None])[0], Symbol):
            symbol.signatures += (f"{symbol.name}({call})" for call in start.calls)
            symbol.deprecation = start.deprecation
        symbol.other_names.update(re.findall(r"(?:self|cls)\.(\w+)", code))
        symbol.other_names.update(re.findall(r"\w\.(\w+) *=[^=]", code))  # as on a new instance
        is_plain = set(map(short_name_of, decorators)) <= _PLAIN_DECORATORS and bases == arguments
        symbol.is_static = is_plain and not (node.has_error or _DYNAMIC_CLASS.search(code))
        return symbol

    def _new(self, scope: Symbol, name: str, role: str) -> Symbol:
        return Symbol(f"{scope.path}.{name}", scope.module, role)

    def _text(self, node: Node) -> str:
        return functions.without_notes(self._source, node.start_byte, [node])[0]


def _add_overload(function: Symbol, other: Symbol, *, is_overload: bool) -> None:
    """`other` is one more overload, or else the code behind them all."""
    function.is_overloaded = is_overload
    if is_overload:
        function.signatures += other.signatures
        function.calls += other.calls
    if other.deprecation is None or not is_overload:  # it counts only if it holds for every call
        function.deprecation = other.deprecation
    function.docstring = max(function.docstring, other.docstring, key=len)
    function.parameters = other.parameters or function.parameters
    function.errors = other.errors
