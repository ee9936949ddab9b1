"""Finding the names that a project's TypeScript or JavaScript file uses."""

import re
from collections.abc import Container

from tree_sitter import Node

from docpeek.plugin import lazy_pattern
from docpeek.plugin.apis import DEFAULT
from docpeek.plugin.code import (
    ANY_NAME,
    EXPORTED,
    Binding,
    Call,
    CodeSyntax,
    Constant,
    Derived,
    Either,
    Expression,
    File,
    Function,
    Guard,
    Keyed,
    Member,
    Module,
    Name,
    Record,
    Scope,
    Super,
    TypeAlias,
)
from docpeek_processors.languages.typescript.syntax import TSX, TYPESCRIPT, type_in
from docpeek_processors.toolkit.npm_notation import import_name
from docpeek_processors.toolkit.syntax import child, outermost, parts_of
from docpeek_processors.toolkit.walking import NULL, Walker, reads

_FUNCTIONS = """
    function_declaration function_expression function_signature function_type arrow_function
    generator_function generator_function_declaration method_definition method_signature
    abstract_method_signature call_signature construct_signature constructor_type
    """.split()
_LEAVING = ("return_statement", "continue_statement")
_TESTS_TYPE = lazy_pattern(r"(is|has|assert)([A-Z]\w*)?")
_EXPECTS_ERROR = lazy_pattern(rb"expect\(\s*(async )?\(\) =>|assert\.(throws|rejects)\(")
_IMPORT = lazy_pattern(r"""\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']""")


def _read(path: str, code: str) -> File:
    is_plain = path.endswith((".ts", ".mts", ".cts"))  # there `<T>x` is a cast, and no element
    return _TypeScript(path, code).read(TYPESCRIPT if is_plain else TSX)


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
    ("package.json",),
    _read,
    module_path=lambda path: re.sub(r"((^|/)index)?((\.d)?\.[cm]?[jt]sx?)?$", "", path),
    import_path=_import_path,
    is_library=_is_library,
    imports_in=_IMPORT.findall,
    import_name=import_name,
)


class _TypeScript(Walker):
    """Reads the scopes and the expressions of one TypeScript or JavaScript file."""

    read_type = staticmethod(type_in)

    def __init__(self, path: str, code: str) -> None:
        super().__init__(path, code)
        self.file.is_compiled = path.endswith(("ts", "tsx"))
        self._promised: Expression = None  # what `import("a").then(…)` passes to its function
        self._is_in_test = False
        self._is_in_method = False  # whether `this` belongs to the class that is being read

    # Expressions

    @reads("super")
    def _super(self, node: Node, scope: Scope) -> Expression:
        return self.owner and Super(self.owner)

    @reads("member_expression", "nested_type_identifier", "nested_identifier")
    def _member(self, node: Node, scope: Scope) -> Expression:
        first, *_, name = parts_of(node)
        owner = self.visit(first, scope)
        # The grammar reads `x as a.b.C` as a member of `x as a.b`.
        is_misread = first.type in ("as_expression", "satisfies_expression")
        return None if is_misread else self.member(node, owner, name)

    @reads("subscript_expression")
    def _subscript(self, node: Node, scope: Scope) -> Expression:
        owner, index = self.visit(child(node, "object"), scope), child(node, "index")
        self.visit(index, scope)
        return Derived("item", owner) if index and index.type == "number" else None

    @reads("call_expression", "new_expression")
    def _call(self, node: Node, scope: Scope) -> Expression:
        function, listed = parts_of(node)[0], child(node, "arguments")
        nodes, text = parts_of(listed), self.text(function)
        if text in ("require", "import"):
            module = self._module(next(iter(nodes), None))
            if module:
                self.mention(module, node, "import")
            if module and text == "require":  # a package may give other declarations to each
                return Either([module, Member(module, DEFAULT)])
            return Derived("promise", module) if module else self.visit(listed, scope)
        self._probe(function if self.source.startswith(b"?.", function.end_byte) else None)
        callee = self.visit(function, scope)
        self.visit(child(node, "type_arguments"), scope)
        match callee:
            case Super():
                callee = Member(callee, "constructor")
            case Member(Derived("promise", imported), "then"):
                self._promised = imported
        is_unclear = node.has_error or bool(listed and listed.type != "arguments")
        call = Call(callee, arguments := list[Expression](), has_more_arguments=is_unclear)
        outer = self.guard
        if _EXPECTS_ERROR.match(self.source, node.start_byte):
            self.guard = Guard(outer, failure="expected")
        for each in nodes:
            value = self.visit(each, scope)
            call.has_more_arguments |= each.type == "spread_element"
            arguments += [value] * (not call.has_more_arguments)
        self._promised, self.guard = None, outer
        self.mention(call, child(function, "property") or function)
        # Any function in a condition may be declared to tell its argument's type.
        if nodes and (self._is_in_test or _TESTS_TYPE.fullmatch(text.rpartition(".")[2])):
            self.narrow(nodes[0], None)
        if text in ("Object.assign", "Object.defineProperty") and arguments:
            self.set_member(arguments[0], ANY_NAME, None, is_own=self.text(nodes[0]) == "this")
        return call

    @reads("string", "regex", "true", "false", "number")
    def _constant(self, node: Node, scope: Scope) -> Expression:
        return Constant(node.type)

    @reads("array")
    def _array(self, node: Node, scope: Scope) -> Expression:
        return Constant("Array", [self.visit(each, scope) for each in parts_of(node)])

    @reads("object")
    def _object(self, node: Node, scope: Scope) -> Expression:
        keys, items = dict[str, Keyed](), parts_of(node)
        for item in items:
            key = child(item, "key") or child(item, "name") or item
            value = self.visit(child(item, "value") or item, scope)
            if key.type.endswith(("identifier", "string")):
                keys[self.text(key).strip("'\"")] = Keyed(value, key.start_byte)
        return Record(keys, len(keys) < len(items) or node.has_error)

    @reads("parenthesized_expression", "non_null_expression", "satisfies_expression")
    def _same(self, node: Node, scope: Scope) -> Expression:
        return next(iter([self.visit(each, scope) for each in parts_of(node)]), None)

    @reads("await_expression")
    def _await(self, node: Node, scope: Scope) -> Expression:
        return Derived("awaited", self._same(node, scope))

    @reads("as_expression")
    def _cast(self, node: Node, scope: Scope) -> Expression:
        value, parts = self._same(node, scope), parts_of(node)
        return self.typed(parts[-1], scope) if parts[1:] else value  # `as const` has one part

    @reads("binary_expression")
    def _binary(self, node: Node, scope: Scope) -> Expression:
        left, operator, right = (child(node, each) for each in ("left", "operator", "right"))
        if (sign := self.text(operator)) in ("&&", "||", "??"):
            first = self._test(left, scope)
            return Either([first, self.branch(right, scope, Guard(self.guard, first))])
        self._probe(left if self.text(right) in ("undefined", "null") else None)
        value = self.operation(node, scope)
        if sign == "instanceof":
            self.narrow(left, None)
        elif sign == "in":
            self.file.probed.add(self.text(left).strip("'\""))
            self.narrow(right, None)
            return Call(Name("hasattr", Scope(), 0))
        return value

    @reads("unary_expression")
    def _unary(self, node: Node, scope: Scope) -> Expression:
        self._probe(child(node, "argument"))
        return self.operation(node, scope)

    @reads("ternary_expression", "if_statement")
    def _if(self, node: Node, scope: Scope) -> Expression:
        guard = Guard(self.guard, self._test(child(node, "condition"), scope))
        branches = [child(node, "consequence"), child(node, "alternative")]
        values = [self.branch(each, scope, guard) for each in branches]
        ends = (parts_of(e)[-1:] if e.type == "statement_block" else [e] for e in branches if e)
        if any(last.type in _LEAVING for end in ends for last in end):
            self.guard = guard
        return Either(values)

    def _test(self, node: Node | None, scope: Scope) -> Expression:
        self._probe(node)
        outer, self._is_in_test = self._is_in_test, True
        value = self.visit(node, scope)
        self._is_in_test = outer
        return value

    def _probe(self, node: Node | None) -> None:
        """Note a member that is tested for being there, which only JavaScript may do."""
        while node and node.type == "parenthesized_expression":
            node = next(iter(parts_of(node)), None)
        if node and node.type == "binary_expression":
            node = child(node, "right")
        if node and not self.file.is_compiled:
            self.file.probed.add(self.text(child(node, "property") or node)[:100])

    # Statements

    @reads("statement_block")
    def _block(self, node: Node, scope: Scope) -> None:
        outer = self.guard
        self.statements(node, Scope(scope))
        self.guard = outer

    @reads("for_statement", "for_in_statement", "while_statement", "do_statement")
    def _loop(self, node: Node, scope: Scope) -> Expression:
        inner, left = Scope(scope), child(node, "left")
        home: Scope | None = inner
        while home:
            home.loops.append(range(node.start_byte, node.end_byte))
            home = None if home.kind == "function" else home.outer
        if not left:
            for part in parts_of(node):
                self.branch(part, inner, self.guard)
            return None
        items = Derived("item", self.visit(child(node, "right"), scope))
        is_of = self.text(child(node, "operator")) == "of"
        self._declare(left, items if is_of else None, inner, left.end_byte)
        return self.branch(child(node, "body"), inner, self.guard)

    @reads("switch_case", "switch_default")
    def _case(self, node: Node, scope: Scope) -> None:
        outer, self.branch_end = (self.guard, self.branch_end), node.end_byte
        self.statements(node, scope)
        self.guard, self.branch_end = outer

    @reads("try_statement")
    def _try(self, node: Node, scope: Scope) -> None:
        body, handler = child(node, "body"), child(node, "handler")
        guard, is_swallowed = self.guard, handler and "throw" not in self.text(handler)
        if handler and re.search(r"\b(require|import)\(", self.text(body)):
            guard = Guard(guard, failure="expected")
        elif is_swallowed and not self.file.is_compiled:
            guard = Guard(guard, failure="caught")
        for part in parts_of(node):
            self.branch(part, scope, guard)

    @reads("catch_clause")
    def _catch(self, node: Node, scope: Scope) -> Expression:
        self._declare(child(node, "parameter"), None, inner := Scope(scope), 0)
        return self.visit(child(node, "body"), inner)

    # Bindings

    @reads("variable_declarator", "public_field_definition")
    def _declarator(self, node: Node, scope: Scope) -> None:
        inner, home, annotation = scope, scope, child(node, "type")
        if self.owner and scope is self.owner.scope:
            inner = self._with_this(node, scope)
        elif node.parent and node.parent.type == "variable_declaration":  # `var` has no block
            while home.outer and home.kind != "function":
                home = home.outer
        value = self.visit(child(node, "value"), inner) if child(node, "value") else NULL
        self.visit(annotation, scope)
        value = self.typed(annotation, scope) or value
        self._declare(child(node, "name"), value, home, node.end_byte)

    @reads("assignment_expression", "augmented_assignment_expression")
    def _assignment(self, node: Node, scope: Scope) -> Expression:
        """Bind a variable, a member, or one of CommonJS's `exports`."""
        left, value = child(node, "left") or node, self.visit(child(node, "right"), scope)
        value = value if self.text(child(node, "operator")) in ("", "??=", "||=") else None
        if exported := re.fullmatch(r"(?:module\.)?exports(?:\.([\w$]+))?", self.text(left)):
            keys = value.keys if isinstance(value, Record) and not exported[1] else {}
            for name, each in {exported[1] or DEFAULT: Keyed(value, 0), **keys}.items():
                self.file.scope.bind(EXPORTED + name, Binding(each.value))
        elif left.type == "member_expression":
            owner, name = child(left, "object"), self.text(child(left, "property"))
            is_own = self.text(owner) == "this" and self._is_in_method
            self.set_member(self.visit(owner, scope), name, value, is_own=is_own)
        elif left.type == "subscript_expression":
            self.visit(child(left, "index"), scope)
            is_own = self.text(owner := child(left, "object")) == "this" and self._is_in_method
            self.set_member(self.visit(owner, scope), ANY_NAME, None, is_own=is_own)
        else:
            kinds = ("identifier", "shorthand_property_identifier_pattern")
            for part in outermost(left, kinds):
                self._rebind(self.text(part), value if part == left else None, scope, node)
        return value

    def _rebind(self, name: str, value: Expression, scope: Scope, node: Node) -> None:
        """Bind a variable again, in the scope that declares it."""
        is_captured = False
        while scope.outer and name not in scope.bindings:
            is_captured, scope = is_captured or scope.kind == "function", scope.outer
        if is_captured:
            scope.rebindings.setdefault(name, []).append(Binding(value, guard=self.guard))
        else:
            self.bind(scope, name, value, node.end_byte)

    def _declare(self, pattern: Node | None, value: Expression, scope: Scope, start: int) -> None:
        """Bind the names in a pattern, each to the member of the value that it takes."""
        waiting = [(pattern, value)]
        while waiting:
            node, value = waiting.pop()
            if not node:
                continue
            key, inner = child(node, "key") or node, child(node, "value") or child(node, "left")
            if node.type in ("shorthand_property_identifier_pattern", "pair_pattern"):
                is_import = isinstance(value, Either) and isinstance(value.options[0], Module)
                is_named = key.type != "computed_property_name"
                value = Member(value, self.text(key).strip("'\"")) if is_named else None
                self.mention(value, node, "import" if is_import else "use")
            if "identifier" in node.type:
                self.define(scope, node, value, start)
            elif inner:
                if default := child(node, "right"):
                    self._probe(inner)
                    self.visit(default, scope)
                waiting.append((inner, value))
            else:
                is_kept = node.type == "object_pattern"
                waiting += ((each, value if is_kept else None) for each in parts_of(node))

    @reads("import_statement")
    def _import(self, node: Node, scope: Scope) -> None:
        clause = parts_of(node)[0]
        source = child(node, "source") or child(clause, "source")
        module = self._module(source)
        if not self.text(node).startswith("import type "):  # a compiler has other ways to find one
            self.mention(module, source or node, "import")
        if clause.type == "import_require_clause":
            self.bind(scope, self.text(parts_of(clause)[0]), Member(module, DEFAULT), 0)
        for item in parts_of(clause) if clause.type == "import_clause" else ():
            if item.type == "identifier":
                self.mention(default := Member(module, DEFAULT), item, "import")
                self.bind(scope, self.text(item), default, 0)
            elif item.type == "namespace_import":
                self.bind(scope, self.text(parts_of(item)[-1]), module, 0)
            else:
                self._specifiers(item, module, scope, "")

    @reads("export_statement")
    def _export(self, node: Node, scope: Scope) -> None:
        module, clause = self._module(child(node, "source")), next(iter(parts_of(node)), node)
        if module:
            self.mention(module, node, "import")
        if clause.type == "export_clause":
            self._specifiers(clause, module, scope, EXPORTED)
        elif clause.type == "namespace_export":
            self.bind(scope, EXPORTED + self.text(parts_of(clause)[-1]), module, 0)
        elif module:
            scope.stars.append(module)
        else:
            values = [self.visit(each, scope) for each in parts_of(node)]
            if values and any(each.type == DEFAULT for each in node.children):
                self.bind(scope, EXPORTED + DEFAULT, values[-1], 0)

    def _specifiers(self, clause: Node, module: Module | None, scope: Scope, mark: str) -> None:
        for item in parts_of(clause):
            name = self.text(child(item, "name")).strip("'\"")
            value = Member(module, name) if module else Name(name, scope, len(self.source))
            self.mention(value, item, "import")
            self.bind(scope, mark + (self.text(child(item, "alias")) or name), value, 0)

    def _module(self, source: Node | None) -> Module | None:
        is_literal = source and source.type == "string"
        return Module(self.text(source)[1:-1], self.file.path) if is_literal else None

    # Definitions

    @reads(*_FUNCTIONS)
    def _function(self, node: Node, scope: Scope) -> Expression:
        is_method = bool(self.owner and scope is self.owner.scope)
        inner = self._with_this(node, scope) if is_method else Scope(scope, "function")
        outer, promised, self._promised = self._is_in_method, self._promised, None
        if node.type != "arrow_function":
            self._is_in_method = is_method
            inner.bindings.setdefault("this", [Binding(None)])
        self._type_parameters(node, inner)
        self._declare(child(node, "parameter"), promised, inner, 0)
        for each in parts_of(child(node, "parameters")):
            pattern, annotation = child(each, "pattern"), child(each, "type")
            self.visit(annotation, inner)
            self.visit(child(each, "value"), inner)
            self._declare(pattern, value := self.typed(annotation, inner) or promised, inner, 0)
            if is_method and re.match("public|private|protected|readonly", self.text(each)):
                self.set_member(None, self.text(pattern), value, is_own=True)
        self.visit(returns := child(node, "return_type"), inner)
        words = {each.type for each in node.children[:3]}
        function, body = Function([], "async" in words and not returns), child(node, "body")
        last = self.body(function, body, inner)
        function.results += [last] * bool(body and body.type != "statement_block")
        function.results = [self.typed(returns, inner)] if returns else function.results
        self._is_in_method = outer
        value = Call(function) if "get" in words else None if "set" in words else function
        is_declared = is_method or node.type.startswith(("function", "generator"))
        if (name := child(node, "name")) and is_declared and "set" not in words:
            is_hoisted = is_method or node.type.endswith(("declaration", "signature"))
            self.define(scope if is_hoisted else inner, name, value, 0)
        return value

    def _with_this(self, member: Node, scope: Scope) -> Scope:
        """Return the scope of a method or of a field's value."""
        is_static = any(each.type == "static" for each in member.children[:3])
        this = self.owner if is_static else Derived("instance", self.owner)
        return Scope(scope, "function", {"this": [Binding(this)]})

    def _type_parameters(self, node: Node, scope: Scope) -> None:
        for each in parts_of(child(node, "type_parameters")):
            scope.bind(self.text(child(each, "name")), Binding(None))

    @reads("class", "class_declaration", "abstract_class_declaration")
    def _class(self, node: Node, scope: Scope) -> Expression:
        self._type_parameters(node, inner := Scope(scope))
        bases = []
        for part in parts_of(node):
            for clause in parts_of(part) if part.type in ("class_heritage", "decorator") else ():
                value = self.visit(child(clause, "value") or clause, inner)
                bases += [value] * (clause.type == "extends_clause")
        own = self.new_class(inner, bases, is_dynamic=False)
        if name := child(node, "name"):
            # An interface of the same name adds members.
            if re.search(rb"interface %s\b" % re.escape(name.text or b""), self.source):
                own.bases = [None, *bases]
            self.define(inner if node.type == "class" else scope, name, own, 0)
        outer, self._is_in_method = self._is_in_method, True
        self.class_body(own, child(node, "body"))
        self._is_in_method = outer
        own.is_dynamic |= ANY_NAME in own.attributes
        return own

    @reads("type_alias_declaration", "interface_declaration", "enum_declaration", "internal_module")
    def _type(self, node: Node, scope: Scope) -> None:
        self._type_parameters(node, inner := Scope(scope))
        for part in parts_of(node)[1:]:
            self.visit(part, inner)
        value = self.typed(child(node, "value"), inner)
        scope.bind(self.text(child(node, "name")), Binding(value and TypeAlias(value)))

    @reads("module")
    def _augmentation(self, node: Node, scope: Scope) -> None:
        """Pass over `declare module`, which the environment reads."""
