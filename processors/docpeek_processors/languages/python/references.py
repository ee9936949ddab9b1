"""Finding the names that a project's Python file uses."""

import re

from tree_sitter import Node

from docpeek.plugin import lazy_pattern
from docpeek.plugin.code import (
    ANY_NAME,
    Binding,
    Call,
    CodeSyntax,
    Constant,
    Derived,
    Either,
    Expression,
    Function,
    Given,
    Guard,
    Keyed,
    Member,
    Module,
    Name,
    Operation,
    Record,
    Scope,
    Super,
)
from docpeek_processors.languages.python.dynamic import PLAIN_DECORATORS, is_dynamic_class
from docpeek_processors.languages.python.expressions import (
    DOTTED,
    PYTHON,
    decorators_of,
    parse_statement,
    short_name_of,
    string_of,
    undecorated,
)
from docpeek_processors.toolkit.syntax import child, outermost, parts_of
from docpeek_processors.toolkit.walking import Walker, reads

_Decorators = list[tuple[str, Expression]]  # each after its short name

_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "list_splat_pattern")
_MEMBERLESS = ("object", "ABC", "Generic", "Protocol")
# Decorators that leave a function's result as it is
_PLAIN = lazy_pattern(
    r"(abstract|class|static)method|(lru_)?cache|final|overload|override|.*manager"
)
_METACLASS = lazy_pattern(rf"metaclass *= *(?!.*ABCMeta){DOTTED}")  # which may make members
_TESTS_TYPE = lazy_pattern(r"(is|has)_?[a-z_A-Z]+|type|callable")
_EXPECTED = lazy_pattern(r"\b(Import|ModuleNotFound|Attribute|Type)Error\b")
_EXPECTS_ERROR = lazy_pattern(r"[\w.]*\b(suppress|raises|assertRaises\w*)\(")
_IMPORT = lazy_pattern(r"(?m)^[ \t]*(?:from +(\w[\w.]*) +import|import +(\w[\w., ]*))")


def read_function(code: str, module: str, receiver: object) -> Function | None:
    """Return a library's function, which sees the names of its module and may have a receiver."""
    node = undecorated(parse_statement(code))
    if node.type != "function_definition" or node.has_error:
        return None
    walker, scope = _Python("", code), Scope(stars=[Module(module, "")])
    return walker.function_of(node, scope, Given(receiver) if receiver else None)


def _import_path(specifier: str) -> str:
    name = specifier.lstrip(".")
    ups = len(specifier) - len(name)
    return "./" * bool(ups) + "../" * (ups - 1) + name.replace(".", "/")


def _imports_in(code: str) -> list[str]:
    listed = ",".join("".join(each) for each in _IMPORT.findall(code))
    return re.findall(r"(?:^|,) *([\w.]+)", listed)


SYNTAX = CodeSyntax(
    "Python",
    (".py", ".pyi", ".pyw"),
    (".ipynb", ".pyx"),
    ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt", ".venv"),
    lambda path, code: _Python(path, code).read(PYTHON),
    module_path=lambda path: re.sub(r"((^|/)__init__)?(\.py[iw]?)?$", "", path),
    import_path=_import_path,
    is_library=lambda specifier, _, names: (specifier.partition(".")[0] or ".") in names,
    imports_in=_imports_in,
    has_submodules=True,
)


class _Python(Walker):
    """Reads the scopes and the expressions of one Python file."""

    def __init__(self, path: str, code: str) -> None:
        super().__init__(path, code)
        self._receiver = ""  # what the method that is being read calls its own object
        self._homes: dict[tuple[Scope, str], Scope] = {}  # of global and nonlocal names
        self._runs_annotations = not path.endswith(".pyi")

    # Expressions

    @reads("attribute", "member_type")
    def _attribute(self, node: Node, scope: Scope) -> Expression:
        owner, *_, name = node.named_children
        return self.member(node, self.visit(owner, scope), name)

    @reads("call")
    def _call(self, node: Node, scope: Scope) -> Expression:
        function, *_, listed = node.named_children
        callee, nodes = self.visit(function, scope), [listed]
        if listed.type == "argument_list":
            nodes = parts_of(listed)
        arguments: list[Expression] = []
        keywords: dict[str, Keyed] = {}
        call = Call(callee, arguments, keywords, node.has_error, node.has_error)
        for each in nodes:
            if (kind := each.type) == "keyword_argument":
                key, *_, value = each.named_children
                keywords[self.text(key)] = Keyed(self.visit(value, scope), key.start_byte)
                continue
            argument = self.visit(each, scope)
            call.has_more_arguments |= kind == "list_splat"
            call.has_more_keywords |= kind == "dictionary_splat"
            if not call.has_more_arguments and kind != "dictionary_splat":
                arguments.append(argument)
        name = callee.name if isinstance(callee, Name | Member) else ""
        self.mention(call, child(function, "attribute") or function)
        if name == "super":
            return self.owner and Super(self.owner)
        if name == "cast" and len(arguments) == 2:
            return self.typed(nodes[0], scope)
        if arguments:
            self._note_reflection(name, call, nodes)
        return call

    def _note_reflection(self, function: str, call: Call, nodes: list[Node]) -> None:
        """Note what a call such as `isinstance` or `setattr` shows about its first argument."""
        subject, second = call.arguments[0], next(iter(call.arguments[1:]), None)
        if function in ("isinstance", "assertIsInstance"):
            self.narrow(nodes[0], _instance_of(second))
        elif _TESTS_TYPE.fullmatch(function):
            self.narrow(nodes[0], None)
        if function in ("hasattr", "getattr") and second:
            self.file.probed.add(string_of(nodes[1]) or "")
        elif function in ("setattr", "object") and second:  # the latter as in `patch.object`
            self.file.assignments[string_of(nodes[1]) or ANY_NAME].append((subject, None))

    @reads("subscript")
    def _subscript(self, node: Node, scope: Scope) -> Expression:
        owner, *keys = (self.visit(each, scope) for each in parts_of(node))
        is_slice = node.named_children[-1].type == "slice"
        return Operation([owner]) if is_slice else Call(Member(owner, "__getitem__"), keys)

    @reads("string", "concatenated_string")
    def _string(self, node: Node, scope: Scope) -> Expression:
        prefix = self.source[node.start_byte : node.start_byte + 2].lower()
        if b"f" in prefix or node.type != "string":
            self.operation(node, scope)
        return Constant("str") if prefix[:1] in b"'\"f" else None

    @reads("true", "false")
    def _flag(self, node: Node, scope: Scope) -> Expression:
        return Constant("bool")

    @reads("list", "tuple", "set")
    def _items(self, node: Node, scope: Scope) -> Expression:
        return Constant(node.type, [self.visit(each, scope) for each in parts_of(node)])

    @reads("dictionary")
    def _dictionary(self, node: Node, scope: Scope) -> Expression:
        keys: dict[str, Keyed] = {}
        for item in (items := parts_of(node)):
            key, value = child(item, "key"), child(item, "value")
            if key and key.type == "string" and (text := self.text(key))[0] in "'\"":
                keys[text.strip("'\"")] = Keyed(self.visit(value, scope), key.start_byte)
            else:
                self.visit(item, scope)
        return Record(keys, len(keys) < len(items), "dict")

    @reads("parenthesized_expression", "expression_statement", "type")
    def _inner(self, node: Node, scope: Scope) -> Expression:
        values = [self.visit(each, scope) for each in parts_of(node)]
        return values[0] if len(values) == 1 else None

    @reads("await")
    def _await(self, node: Node, scope: Scope) -> Expression:
        return Derived("awaited", self._inner(node, scope))

    @reads("boolean_operator")
    def _boolean(self, node: Node, scope: Scope) -> Expression:
        first = self.visit(child(node, "left"), scope)
        return Either([first, self.branch(child(node, "right"), scope, Guard(self.guard, first))])

    @reads("conditional_expression")
    def _conditional(self, node: Node, scope: Scope) -> Expression:
        if len(parts := parts_of(node)) != 3:
            return self.operation(node, scope)
        guard = Guard(self.guard, self.visit(parts[1], scope))
        return Either([self.branch(each, scope, guard) for each in parts[::2]])

    @reads(*(f"{kind}_comprehension" for kind in ("list", "set", "dictionary")))
    def _comprehension(self, node: Node, scope: Scope) -> Expression:
        self._generator(node, scope)
        return Constant(node.type.partition("_")[0].removesuffix("ionary"), [None])

    @reads("generator_expression")
    def _generator(self, node: Node, scope: Scope) -> None:
        body, *clauses = parts_of(node)
        inner, outer = Scope(scope), self.guard
        for place, clause in enumerate(clauses):
            if clause.type == "for_in_clause":
                items = self.visit(child(clause, "right"), inner if place else scope)
                self._assign(child(clause, "left"), Derived("item", items), 0, inner)
            else:
                self.guard = Guard(self.guard, self.visit(clause, inner))
        self.visit(body, inner)
        self.guard = outer

    @reads("keyword_argument")
    def _keyword(self, node: Node, scope: Scope) -> Expression:
        return self.visit(child(node, "value"), scope)

    # Assignments and imports

    @reads("assignment", "named_expression")
    def _assignment(self, node: Node, scope: Scope) -> Expression:
        right, annotation = child(node, "right") or child(node, "value"), child(node, "type")
        value = self.visit(right, scope)
        if annotation:
            declared = self._annotation(annotation, scope, is_run=scope.kind != "function")
            value = value if self.text(annotation).endswith(("Final", "TypeAlias")) else declared
        elif scope.kind == "class" and not isinstance(value, Name | Member):
            value = None  # it may be a descriptor, a metaclass's field, or a default for heirs
        self._assign(child(node, "left") or child(node, "name"), value, node.end_byte, scope)
        return value

    @reads("augmented_assignment")
    def _augmented(self, node: Node, scope: Scope) -> None:
        self.operation(node, scope)
        self._assign(child(node, "left"), None, node.end_byte, scope)

    def _assign(self, target: Node | None, value: Expression, start: int, scope: Scope) -> None:
        """Bind the names and the members that an assignment's target has."""
        if not target:
            return
        if target.type == "identifier":
            if home := self._homes.get((scope, name := self.text(target))):
                home.rebindings.setdefault(name, []).append(Binding(value, guard=self.guard))
            else:
                self.define(scope, target, value, start)
        elif target.type == "attribute":
            owner, *_, member = target.named_children
            is_own = self.text(owner) == self._receiver
            self.set_member(self.visit(owner, scope), self.text(member), value, is_own=is_own)
        elif target.type == "as_pattern_target":
            self._assign(parts_of(target)[0], value, start, scope)
        elif target.type in _PATTERNS:
            for each in outermost(target, ("identifier", "attribute", "subscript")):
                self._assign(each, Operation([value]), start, scope)
        else:
            self.visit(target, scope)

    def _annotation(self, node: Node | None, scope: Scope, *, is_run: bool = True) -> Expression:
        """Visit an annotation, and return a value that has it."""
        is_run &= self._runs_annotations
        self.branch(node, scope, self.guard if is_run else Guard(self.guard, failure="caught"))
        return self.typed(node, scope)

    @reads("global_statement", "nonlocal_statement")
    def _outer_names(self, node: Node, scope: Scope) -> None:
        for name in map(self.text, parts_of(node)):
            home, is_global = scope.outer, node.type == "global_statement"
            while home and home.outer and (is_global or name not in home.bindings):
                home = home.outer
            self._homes |= {(scope, name): home} if home else {}

    @reads("future_import_statement")
    def _future(self, node: Node, scope: Scope) -> None:
        self._runs_annotations &= "annotations" not in self.text(node)

    @reads("import_statement", "import_from_statement")
    def _import(self, node: Node, scope: Scope) -> None:
        origin, path = child(node, "module_name"), self.file.path
        module = Module("".join(self.text(origin).split()), path)
        if origin:
            self.mention(module, origin, "import")
        if node.children[-1].type == "wildcard_import":
            scope.stars.append(module)
        for item in node.children_by_field_name("name"):
            written, alias = child(item, "name") or item, child(item, "alias")
            name = self.text(written)
            value = Member(module, name) if origin else Module(name, path)
            self.mention(value, item, "import")
            if not (origin or alias):
                value = Module(name.partition(".")[0], path)
            self._assign(alias or next(iter(parts_of(written)), None), value, item.end_byte, scope)

    # Control flow

    @reads("if_statement")
    def _if(self, node: Node, scope: Scope) -> None:
        guard, leaves = self.guard, False
        for clause in [node, *node.children_by_field_name("alternative")]:
            condition = child(clause, "condition")
            body = child(clause, "consequence") or child(clause, "body")
            if condition:
                guard = Guard(guard, test := self._condition(condition, scope, guard))
                self._bind_tested(test, body, scope)
            self.branch(body, scope, guard)
            last = parts_of(body)[-1].type if parts_of(body) else ""
            leaves |= last in ("return_statement", "continue_statement")
            leaves |= last == "raise_statement" and "platform" in self.text(condition)
        self.guard = guard if leaves else self.guard

    def _condition(self, node: Node, scope: Scope, guard: Guard | None) -> Expression:
        outer, self.guard = self.guard, guard
        test = self.visit(node, scope)
        self.guard = outer
        return test

    def _bind_tested(self, test: Expression, body: Node | None, scope: Scope) -> None:
        """Give a variable its class inside `if isinstance(variable, kind)`."""
        match test:
            case Call(Name("isinstance"), [Name(name), kind]) if body and name in scope.bindings:
                known = Binding(_instance_of(kind), body.start_byte, body.end_byte)
                scope.bind(name, known)

    @reads("assert_statement")
    def _assert(self, node: Node, scope: Scope) -> None:
        test = self.operation(node, scope)
        self.guard = Guard(self.guard, test) if "platform" in self.text(node) else self.guard

    @reads("for_statement", "while_statement")
    def _loop(self, node: Node, scope: Scope) -> None:
        body, right = child(node, "body") or node, child(node, "right")
        scope.loops.append(range(right.end_byte if right else node.start_byte, body.end_byte))
        items = self.visit(right or child(node, "condition"), scope)
        outer, self.branch_end = self.branch_end, body.end_byte
        self._assign(child(node, "left"), Derived("item", items), body.start_byte, scope)
        self.branch_end = outer
        self.branch(child(node, "body"), scope, self.guard)
        self.branch(child(node, "alternative"), scope, self.guard)

    @reads("try_statement")
    def _try(self, node: Node, scope: Scope) -> None:
        handlers = [each for each in node.named_children if each.type.startswith("except")]
        caught = [self.text(child(each, "value")) or "Exception" for each in handlers]
        guard = self.guard
        if _EXPECTED.search(" ".join(caught)):
            guard = Guard(guard, failure="expected")
        elif any(
            re.search(r"\b(Base)?Exception\b", kinds) and not re.search(r"\braise\b", self.text(h))
            for kinds, h in zip(caught, handlers, strict=True)
        ):
            guard = Guard(guard, failure="caught")
        for part in node.named_children:
            self.branch(part, scope, self.guard if part.type == "finally_clause" else guard)

    @reads("as_pattern")
    def _as(self, node: Node, scope: Scope) -> None:
        first, *_, alias = parts_of(node)
        value, parent = self.visit(first, scope), node.parent
        if parent and parent.type == "except_clause":
            value = None if self.text(parent).startswith("except*") else _instance_of(value)
        else:
            while parent and parent.type != "with_statement":
                parent = parent.parent
            if parent and parent.children[0].type == "async":
                value = Derived("awaited", Call(Member(value, "__aenter__")))
            else:
                value = Call(Member(value, "__enter__"))
        self._assign(alias, value, node.end_byte, scope)

    @reads("with_statement")
    def _with(self, node: Node, scope: Scope) -> None:
        clause, outer = parts_of(node)[0], self.guard
        self.visit(clause, scope)
        if _EXPECTS_ERROR.search(text := self.text(clause)):
            is_meant = _EXPECTED.search(text) or re.search(r"\bException\b", text)
            self.guard = Guard(outer, failure="expected") if is_meant else outer
        self.visit(child(node, "body"), scope)
        self.guard = outer

    @reads("match_statement")
    def _match(self, node: Node, scope: Scope) -> None:
        guard = Guard(self.guard, self.visit(subject := child(node, "subject"), scope))
        self.narrow(subject, None)
        for case in parts_of(child(node, "body")):
            self.branch(case, scope, guard)

    @reads("case_pattern")
    def _pattern(self, node: Node, scope: Scope) -> None:
        for name in re.findall(r"(?<![\w.])[^\W\d]\w*+(?!\s*[.(=])", self.text(node)):
            self.bind(scope, name, None, node.end_byte)

    # Definitions

    @reads("lambda")
    def _lambda(self, node: Node, scope: Scope) -> Expression:
        return self.function_of(node, scope, None)

    @reads("decorated_definition", "function_definition", "class_definition")
    def _definition(self, whole: Node, scope: Scope) -> None:
        node, written, outer = undecorated(whole), decorators_of(whole), self.guard
        # As `@size.setter` does, these add to a descriptor that the class has defined.
        own = scope.bindings if scope.kind == "class" else {}
        accessors = [e for e in written if self.text(child(e, "object")) in own]
        decorators = [
            (short_name_of(e), self.visit(e, scope)) for e in written if e not in accessors
        ]
        for name, decorator in decorators:
            if name.startswith("skip"):
                self.guard = Guard(self.guard, decorator)
        read = self._class if node.type == "class_definition" else self._function
        value = read(node, scope, decorators)
        if (name_node := child(node, "name")) and not accessors:
            self._assign(name_node, value, whole.end_byte, scope)
        self.guard = outer

    def _function(self, node: Node, scope: Scope, decorators: _Decorators) -> Expression:
        """Return what a function's name is bound to, after its decorators."""
        names, own = [name for name, _ in decorators], self.owner
        receiver: Expression = None
        if own and scope is own.scope and "staticmethod" not in names:
            is_special = self.text(child(node, "name")) in ("__new__", "__init_subclass__")
            receiver = own if "classmethod" in names or is_special else Derived("instance", own)
        value: Expression = self.function_of(node, scope, receiver)
        for name, decorator in reversed(decorators):
            if name.endswith("property"):
                value = Call(value)
            elif not _PLAIN.fullmatch(name):
                value = None if receiver else Call(decorator, [value])  # it may be a descriptor
        return value

    def function_of(self, node: Node, scope: Scope, receiver: Expression) -> Function:
        """Visit a function or a lambda. A method has a `receiver` for its first parameter."""
        inner, outer = Scope(self._with_type_parameters(node, scope), "function"), self._receiver
        for place, each in enumerate(parts_of(child(node, "parameters"))):
            self.visit(child(each, "value"), scope)
            value, text = self._annotation(child(each, "type"), scope), self.text(each)
            if name := re.search(r"\w+", text):
                if receiver and not place and text[0] != "*":
                    value, self._receiver = value or receiver, name[0]
                elif name[0] == outer:
                    self._receiver = ""
                inner.bind(name[0], Binding(None if text[0] == "*" else value))
        declared = self._annotation(child(node, "return_type"), scope)
        function = Function([], node.children[0].type == "async")
        last = self.body(function, child(node, "body"), inner)
        function.results += [last] * (node.type == "lambda")
        function.results, self._receiver = [declared] if declared else function.results, outer
        return function

    def _with_type_parameters(self, node: Node, scope: Scope) -> Scope:
        for name in re.findall(r"[\[,]\s*\**(\w+)", self.text(child(node, "type_parameters"))):
            scope.bind(name, Binding(None))
        return scope

    def _class(self, node: Node, scope: Scope, decorators: _Decorators) -> Expression:
        bases, is_plain = list[Expression](), {n for n, _ in decorators} <= PLAIN_DECORATORS
        for each in parts_of(child(node, "superclasses")):
            base = self.visit(each, scope)
            if each.type == "keyword_argument":
                is_plain &= not _METACLASS.fullmatch(self.text(each))
            elif short_name_of(each) not in _MEMBERLESS:
                match base:
                    case Call(Member(generic, "__getitem__")):
                        base = generic
                bases.append(base)
        is_dynamic = not is_plain or is_dynamic_class(self.text(node))
        own = self.new_class(self._with_type_parameters(node, scope), bases, is_dynamic=is_dynamic)
        if decorators:  # which may write a constructor
            own.scope.bind("__init__", Binding(None))
        self.class_body(own, child(node, "body"))
        return own

    @reads("type_alias_statement")
    def _type_alias(self, node: Node, scope: Scope) -> None:
        self.bind(scope, self.text(child(node, "left")).partition("[")[0], None, node.end_byte)


def _instance_of(kinds: Expression) -> Expression:
    """Return an instance of a class, or of one in a tuple of classes."""
    is_tuple = isinstance(kinds, Constant)
    return Derived("instance", Derived("item", kinds) if is_tuple else kinds)
