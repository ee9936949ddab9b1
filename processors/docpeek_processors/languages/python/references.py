"""Finding the names that a project's Python file uses."""

import re

import tree_sitter_python
from tree_sitter import Node

from docpeek.plugin.code import (
    Call,
    Class,
    CodeSyntax,
    Expression,
    File,
    Function,
    Instance,
    Literal,
    Member,
    Module,
    Name,
    Scope,
)
from docpeek.plugin.syntax import text_of
from docpeek_processors.toolkit.syntax import parts_of
from docpeek_processors.toolkit.walking import Visits, Walker, child, last_in

_LITERALS = ("string", "list", "dictionary", "set", "tuple", "integer", "float")
_WRAPPERS = ("Optional", "Annotated", "Union", "Type", "type", "ClassVar", "Final")
_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern", "as_pattern_target", "tuple")


def _read(path: str, code: str) -> File:
    return _Python(path).read(code, tree_sitter_python.language())


def _import_path(specifier: str) -> str:
    name = specifier.lstrip(".")
    ups = len(specifier) - len(name)
    return "./" * bool(ups) + "../" * (ups - 1) + name.replace(".", "/")


SYNTAX = CodeSyntax(
    "Python",
    (".py", ".pyi", ".pyw"),
    (".ipynb", ".pyx"),
    _read,
    module_path=lambda path: re.sub(r"((^|/)__init__)?(\.py[iw]?)?$", "", path),
    import_path=_import_path,
    is_library=lambda specifier, _, names: (specifier.partition(".")[0] or ".") in names,
    has_submodules=True,
)


class _Python(Walker):
    """Reads the scopes and the expressions of one Python file."""

    MENTIONS = ("identifier", "attribute", "call")

    def named_at(self, node: Node) -> Node:
        node = child(node, "function") or node
        return child(node, "attribute") or node

    def translate(self, node: Node, scope: Scope) -> Expression:
        match node.type:
            case "identifier":
                return Name(text_of(node), scope, node.start_byte)
            case "attribute":
                owner = self.expression(child(node, "object"), scope)
                return Member(owner, text_of(child(node, "attribute")))
            case "call" if text_of(child(node, "function")) == "super":
                own = self._class_of(scope)
                return own and Instance(Class(Scope(), own.bases))
            case "call":
                return Call(self.expression(child(node, "function"), scope))
            case "await" | "parenthesized_expression" | "named_expression":
                return self.expression(last_in(node), scope)
            case "assignment":
                return self.expression(child(node, "right"), scope)
        return Literal() if node.type.removesuffix("_comprehension") in _LITERALS else None

    def visit(self, node: Node, scope: Scope) -> Visits:
        match node.type:
            case "import_statement" | "import_from_statement":
                self._import(node, scope)
                return []
            case "function_definition" | "lambda":
                return self._function(node, scope)
            case "class_definition":
                return self._class(node, scope)
            case "assignment" | "named_expression":
                target = child(node, "left") or child(node, "name")
                right, typed = child(node, "right") or child(node, "value"), child(node, "type")
                value = self._typed(typed, scope) if typed else self.expression(right, scope)
                return [*self._assign(target, value, node, scope), (typed, scope), (right, scope)]
            case "as_pattern":
                first, *_, alias = parts_of(node)
                value = self.expression(first, scope)
                is_caught = node.parent and node.parent.type == "except_clause"
                value = Instance(value) if is_caught else value
                return [(first, scope), *self._assign(alias, value, first, scope)]
            case "for_statement" | "for_in_clause":
                at = child(node, "right") if node.type == "for_statement" else None
                for name in re.findall(r"\w+", text_of(child(node, "left"))):
                    self.bind(scope, name, None, at)
                return [(each, scope) for each in parts_of(node)[1:]]
            case "global_statement":
                for name in map(text_of, parts_of(node)):
                    scope.bindings[name] = self.file.scope.bindings[name]
                return []
            case kind if kind.endswith("_comprehension") or kind == "generator_expression":
                scope = Scope(scope)
            case "attribute":
                return [(child(node, "object"), scope)]
            case "keyword_argument":
                return [(child(node, "value"), scope)]
        return [(each, scope) for each in parts_of(node)]

    def _import(self, node: Node, scope: Scope) -> None:
        origin = child(node, "module_name")
        module = Module("".join(text_of(origin).split()), self.file.path)
        if origin:
            self.mention(module, origin, is_import=True)
        if node.children[-1].type == "wildcard_import":
            scope.stars.append(module)
        for item in node.children_by_field_name("name"):
            name, alias = text_of(child(item, "name") or item), text_of(child(item, "alias"))
            value = Member(module, name) if origin else Module(name, self.file.path)
            self.mention(value, item, is_import=True)
            if not (origin or alias):
                value = Module(name := name.partition(".")[0], self.file.path)
            self.bind(scope, alias or name, value, item)

    def _assign(self, target: Node | None, value: Expression, after: Node, scope: Scope) -> Visits:
        """Bind the names that an assignment's target has, and return the nodes that it uses."""
        if target and target.type in _PATTERNS:
            value = value if len(parts_of(target)) == 1 else None
            return [v for each in parts_of(target) for v in self._assign(each, value, after, scope)]
        if target and target.type == "identifier":
            self.bind(scope, text_of(target), value, after)
            self.mention_overridden(target, scope)
            return []
        own, field = self._class_of(scope), re.fullmatch(r"self\.(\w+)", text_of(target))
        if own and field:
            self.bind(own.scope, field[1], value, after)
        return [(target, scope)]

    def _function(self, node: Node, scope: Scope) -> Visits:
        """Bind a function and its parameters, and return the nodes to go on with."""
        inner, name, result = Scope(scope), child(node, "name"), child(node, "return_type")
        is_decorated = node.parent and node.parent.type == "decorated_definition"
        decorators = (
            [parts_of(d)[0] for d in parts_of(node.parent)[:-1] if parts_of(d)]
            if is_decorated
            else []
        )
        value: Expression = Function(self._typed(result, scope))
        if "property" in map(text_of, decorators):
            value = self._typed(result, scope)
        elif decorators and decorators[0].type in ("call", "attribute") and not result:
            value = Call(self.expression(decorators[0], scope), is_decorator=True)
        self.bind(scope, text_of(name), value, node)
        self.mention_overridden(name, scope)
        visits: list[tuple[Node | None, Scope]] = [(result, scope)]
        for place, parameter in enumerate(parts_of(child(node, "parameters"))):
            kind, own = child(parameter, "type"), self.classes.get(scope)
            is_receiver = place == 0 and own and "staticmethod" not in map(text_of, decorators)
            found = re.search(r"\w+", text_of(parameter))
            if found and own and is_receiver:
                self.bind(inner, found[0], own if found[0] == "cls" else Instance(own))
            elif found:
                is_many = text_of(parameter).startswith("*")
                self.bind(inner, found[0], None if is_many else self._typed(kind, scope))
            visits += [(kind, scope), (child(parameter, "value"), scope)]
        return [*visits, (child(node, "body"), inner)]

    def _class(self, node: Node, scope: Scope) -> Visits:
        inner, arguments = Scope(scope, is_class=True), child(node, "superclasses")
        named = (
            child(base, "value") if base.type == "subscript" else base
            for base in parts_of(arguments)
        )
        own = self.classes[inner] = Class(inner, tuple(self.expression(b, scope) for b in named))
        self.bind(scope, text_of(child(node, "name")), own, node)
        self.mention_overridden(child(node, "name"), scope)
        return [(arguments, scope), (child(node, "body"), inner)]

    def _class_of(self, scope: Scope | None) -> Class | None:
        while scope and scope not in self.classes:
            scope = scope.outer
        return self.classes[scope] if scope else None

    def _typed(self, annotation: Node | None, scope: Scope) -> Expression:
        """Return a value of the first type that an annotation names, be that quoted or optional."""
        names = re.findall(r"[^\W\d][\w.]*", text_of(annotation))
        named = (n for n in names if n.rpartition(".")[2] not in (*_WRAPPERS, "None"))
        if not (annotation and (name := next(named, ""))):
            return None
        first, *rest = name.split(".")
        kind: Expression = Name(first, scope, annotation.start_byte)
        for member in rest:
            kind = Member(kind, member)
        return kind if names[0].lower().endswith("type") and names[0] != name else Instance(kind)
