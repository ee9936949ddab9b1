"""Finding the names that a project's TypeScript or JavaScript file uses."""

import re
from collections.abc import Container

import tree_sitter_typescript
from tree_sitter import Node

from docpeek.plugin.apis import DEFAULT
from docpeek.plugin.code import (
    EXPORTED,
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
from docpeek_processors.toolkit.types_packages import import_name
from docpeek_processors.toolkit.walking import Visits, Walker, child, first_in, last_in

_NAMES = ("identifier", "type_identifier", "shorthand_property_identifier")
_MEMBERS = ("member_expression", "nested_type_identifier", "nested_identifier")
_CALLS = ("call_expression", "new_expression")
_FUNCTIONS = (
    "function_declaration",
    "function_expression",
    "generator_function_declaration",
    "arrow_function",
    "method_definition",
)
_CLASSES = ("class", "class_declaration", "abstract_class_declaration")
_DECLARATORS = ("variable_declarator", "public_field_definition", "type_alias_declaration")
_BLOCKS = ("statement_block", "for_statement", "for_in_statement", "catch_clause")
_SAME_VALUE = (
    "parenthesized_expression",
    "await_expression",
    "non_null_expression",
    "satisfies_expression",
    "type_annotation",
    "generic_type",
    "union_type",
)
_LITERALS = ("string", "template_string", "array", "array_type", "predefined_type", "regex")


def _read(path: str, code: str) -> File:
    is_plain = path.endswith((".ts", ".mts", ".cts"))  # there `<T>x` is a cast, and no element
    grammars = tree_sitter_typescript
    grammar = grammars.language_typescript() if is_plain else grammars.language_tsx()
    return _TypeScript(path).read(code, grammar)


def _import_path(specifier: str) -> str:
    """Return a specifier without an alias for the root, such as "@/". A package has no path."""
    is_path = specifier.startswith(".") or "/" in specifier
    return re.sub(r"^[@~#$]\w*/", "", specifier) if is_path else "?"


def _is_library(specifier: str, package: str, names: Container[str]) -> bool:
    # A package without an entry of its own declares other modules, as Node's types do.
    is_own = f"{specifier}/".startswith(f"{package}/")
    return is_own or (package not in names and f"{package}/" not in names and specifier in names)


SYNTAX = CodeSyntax(
    "TypeScript or JavaScript",
    (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"),
    (".vue", ".svelte", ".astro"),
    _read,
    module_path=lambda path: re.sub(r"((^|/)index)?((\.d)?\.[cm]?[jt]sx?)?$", "", path),
    import_path=_import_path,
    is_library=_is_library,
    import_name=import_name,
)


class _TypeScript(Walker):
    """Reads the scopes and the expressions of one TypeScript or JavaScript file."""

    MENTIONS = (*_NAMES, *_MEMBERS, *_CALLS)

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._bodies: dict[int, Scope] = {}  # of classes and functions, by their node

    def named_at(self, node: Node) -> Node:
        node = (first_in(node) if node.type in _CALLS else None) or node
        return (last_in(node) if node.type in _MEMBERS else None) or node

    def translate(self, node: Node, scope: Scope) -> Expression:
        first, last = first_in(node), last_in(node)
        if node.type in (*_NAMES, "this", "super"):
            name = "this" if node.type == "super" else text_of(node)
            return Name(name, scope, node.start_byte)
        if node.type in _MEMBERS:
            owner, name = self.expression(first, scope), text_of(last)
            return None if isinstance(owner, Module) and name == "then" else Member(owner, name)
        if node.type in _CALLS and text_of(first) in ("require", "import"):
            return self._module(first_in(last))
        if node.type in _CALLS:
            return Call(self.expression(first, scope))
        if node.type == "generic_type" and text_of(first) == "Promise":
            return self.expression(first_in(last), scope)
        if node.type in _SAME_VALUE:
            return self.expression(first, scope)
        if node.type == "as_expression" and first != last:
            return Instance(self.expression(last, scope))
        if node.type in _FUNCTIONS:
            body = self.expression(child(node, "body"), self._body(node, scope))
            return Function(self._typed(child(node, "return_type"), scope) or body)
        if node.type in _CLASSES:
            heritage = (
                c
                for part in parts_of(node)
                if part.type == "class_heritage"
                for c in parts_of(part)
            )
            bases = (self.expression(first_in(clause), scope) for clause in heritage)
            inner = self._body(node, scope)
            self.classes[inner] = Class(inner, tuple(bases))
            return self.classes[inner]
        if node.type == "object":  # its keys are followed as a class's fields are
            fields = Scope()
            for item in parts_of(node):
                key, value = child(item, "key") or item, child(item, "value") or item
                self.bind(fields, text_of(key), self.expression(value, scope))
            return Class(fields, ())
        return Literal() if node.type in _LITERALS else None

    def visit(self, node: Node, scope: Scope) -> Visits:
        name, value, kind = child(node, "name"), child(node, "value"), child(node, "type")
        if node.type == "import_statement":
            self._import(node, scope)
            return []
        if node.type == "export_statement":
            return self._export(node, scope)
        if node.type in _DECLARATORS:
            known = self._typed(kind, scope) or self.expression(value, scope)
            self.mention_overridden(name, scope)
            self._declare(name, known, scope, node)
            return [(kind, scope), (value, scope)]
        if node.type in ("required_parameter", "optional_parameter"):
            known = self._typed(kind, scope) or self._imported_for(node.parent, scope)
            self._declare(child(node, "pattern"), known, scope)
            return [(kind, scope), (value, scope)]
        if node.type == "assignment_expression":
            self._assign(node, scope)
        if node.type in (*_FUNCTIONS, *_CLASSES):
            return self._definition(node, scope)
        if node.type in _BLOCKS:
            scope = Scope(scope)
            self._declare(child(node, "left") or child(node, "parameter"), None, scope)
        if node.type in _MEMBERS:
            return [(first_in(node), scope)]
        return [(each, scope) for each in parts_of(node)]

    def _assign(self, node: Node, scope: Scope) -> None:
        """Bind a variable, a field of `this`, or one of CommonJS's `exports`."""
        target, value = text_of(child(node, "left")), self.expression(child(node, "right"), scope)
        exported = re.fullmatch(r"(?:module\.)?exports(?:\.([\w$]+))?", target)
        if exported and not exported[1] and isinstance(value, Class):
            for name, bindings in value.scope.bindings.items():
                self.file.scope.bindings[EXPORTED + name] += bindings
        elif exported:
            self.bind(self.file.scope, EXPORTED + (exported[1] or DEFAULT), value)
        name, home = target.removeprefix("this."), scope
        while home.outer and not (home.is_class if name != target else name in home.bindings):
            home = home.outer
        if name.isidentifier() and (home.is_class or name == target):
            self.bind(home, name, value, node)

    def _imported_for(self, parameters: Node | None, scope: Scope) -> Expression:
        """Return the module that `import("a").then(…)` passes to these parameters."""
        arguments = parameters and parameters.parent and parameters.parent.parent
        callee = arguments and arguments.parent and child(arguments.parent, "function")
        if not callee or text_of(child(callee, "property")) != "then":
            return None
        promised = self.expression(child(callee, "object"), scope)
        return promised if isinstance(promised, Module) else None

    def _body(self, node: Node, scope: Scope) -> Scope:
        return self._bodies.setdefault(node.id, Scope(scope, is_class=node.type in _CLASSES))

    def _definition(self, node: Node, scope: Scope) -> Visits:
        inner, name = self._body(node, scope), child(node, "name")
        self.mention_overridden(name, scope)
        self._declare(name, self.expression(node, scope), scope)
        parameter = child(node, "parameter")
        self._declare(parameter, self._imported_for(parameter, scope), inner)
        if node.type in _FUNCTIONS and node.type != "arrow_function":
            own = self.classes.get(scope)
            self.bind(inner, "this", own and Instance(own))
        return [(each, inner) for each in parts_of(node) if each != name]

    def _declare(
        self, pattern: Node | None, value: Expression, scope: Scope, at: Node | None = None
    ) -> None:
        """Bind the names in a pattern, each to the member of the value that it takes."""
        waiting = [(pattern, value)]
        while waiting:
            node, value = waiting.pop()
            if not node:
                continue
            if node.type in ("shorthand_property_identifier_pattern", "pair_pattern"):
                value = Member(value, text_of(child(node, "key") or node))
                self.mention(value, node, is_import=isinstance(value.owner, Module))
            if "identifier" in node.type:
                self.bind(scope, text_of(node), value, at)
            elif target := child(node, "value") or child(node, "left"):
                waiting.append((target, value))
            else:
                is_kept = node.type == "object_pattern"
                waiting += ((each, value if is_kept else None) for each in parts_of(node))

    def _import(self, node: Node, scope: Scope) -> None:
        for clause in parts_of(node):
            source = child(node, "source") or child(clause, "source")
            module = self._module(source)
            if clause.type == "import_require_clause":
                self.bind(scope, text_of(first_in(clause)), module)
            for item in parts_of(clause) if clause.type == "import_clause" else ():
                if item.type == "identifier":
                    self.bind(scope, text_of(item), Member(module, DEFAULT))
                elif item.type == "namespace_import":
                    self.bind(scope, text_of(last_in(item)), module)
                else:
                    self._specifiers(item, module, scope, "")
            self.mention(module, source or node, is_import=True)

    def _export(self, node: Node, scope: Scope) -> Visits:
        module, clause = self._module(child(node, "source")), first_in(node) or node
        declaration = child(node, "declaration") or child(node, "value")
        if clause.type == "export_clause":
            self._specifiers(clause, module, scope, EXPORTED)
        elif clause.type == "namespace_export":
            self.bind(scope, EXPORTED + text_of(last_in(clause)), module)
        elif module:
            scope.stars.append(module)
        elif any(each.type == DEFAULT for each in node.children):
            self.bind(scope, EXPORTED + DEFAULT, self.expression(declaration, scope))
        return [(each, scope) for each in parts_of(node) if each.type != "export_clause"]

    def _specifiers(self, clause: Node, module: Module | None, scope: Scope, mark: str) -> None:
        for item in parts_of(clause):
            name = text_of(child(item, "name"))
            value = Member(module, name) if module else Name(name, scope, item.start_byte)
            self.mention(value, item, is_import=True)
            self.bind(scope, mark + (text_of(child(item, "alias")) or name), value)

    def _module(self, source: Node | None) -> Module | None:
        is_literal = source and source.type == "string"
        return Module(text_of(source)[1:-1], self.file.path) if is_literal else None

    def _typed(self, annotation: Node | None, scope: Scope) -> Expression:
        return Instance(self.expression(annotation, scope)) if annotation else None
