"""Walking the syntax tree of a project's own file, to note its scopes and the names it uses."""

import math
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from tree_sitter import Language, Node

from docpeek.plugin import checkpoint
from docpeek.plugin.apis import TypeRef, read_type
from docpeek.plugin.code import (
    Binding,
    Class,
    Constant,
    Derived,
    Either,
    Expression,
    File,
    Function,
    Guard,
    Member,
    Mention,
    Name,
    Operation,
    Scope,
    Typed,
)
from docpeek.plugin.syntax import GarbledSource, parse
from docpeek_processors.toolkit.syntax import parts_of

Handler = Callable[[Any, Node, Scope], Expression]
NULL = Constant()
_DEPTH_MAX = 50  # what lies deeper is read later, and its value is unknown


def reads(*kinds: str) -> Callable[[Handler], Handler]:
    """Mark a walker's method as the one for these kinds of node."""

    def mark(method: Handler) -> Handler:
        vars(method)["kinds"] = kinds
        return method

    return mark


class Walker:
    """Reads one file in a single pass, in the order in which its code runs.

    A language's subclass has a method for each further kind of node that binds a name or has a
    value. One that returns nothing leaves the value unknown.
    """

    _handlers: ClassVar[dict[str, Handler]]
    read_type: Callable[[str], TypeRef] = staticmethod(read_type)

    def __init_subclass__(cls) -> None:
        methods = (*vars(Walker).values(), *vars(cls).values())
        cls._handlers = {kind: each for each in methods for kind in getattr(each, "kinds", ())}

    def __init__(self, path: str, code: str) -> None:
        self.source = code.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace")
        self.file = File(path, self.source)
        self.guard: Guard | None = None
        self.function = Function([])  # the one that is being read
        self.owner: Class | None = None  # the class that is being read
        # By its code, what else a value may be, since a test of its type was made
        self.narrowed: dict[str, list[Expression]] = {}
        self.branch_end = math.inf  # until which a binding that is made now is sure
        self._depth = 0
        self._postponed: list[tuple[Node, Scope, Guard | None, Class | None]] = []

    def read(self, grammar: Language) -> File:
        try:
            root = parse(self.source, grammar)
        except GarbledSource:
            self.file.has_errors = True
            return self.file
        self.file.has_errors = root.has_error
        self.visit(root, self.file.scope)
        self.branch_end = -1
        for node, scope, guard, owner in self._postponed:
            checkpoint()
            self.guard, self.owner = guard, owner
            self.visit(node, scope)
        return self.file

    def visit(self, node: Node | None, scope: Scope) -> Expression:
        """Note what a node binds and uses, and return its value."""
        if node is None:
            return None
        if self._depth > _DEPTH_MAX:
            self._postponed.append((node, scope, self.guard, self.owner))
            self.function.results.append(None)
            return None
        self._depth += 1
        value = self._handlers.get(node.type, Walker.operation)(self, node, scope)
        self._depth -= 1
        return value

    def operation(self, node: Node, scope: Scope) -> Expression:
        """Visit the parts of a node that has no meaning of its own."""
        parts = node.named_children
        return Operation([self.visit(each, scope) for each in parts]) if parts else None

    @reads("none", "null", "undefined")
    def _null(self, node: Node, scope: Scope) -> Expression:
        return NULL

    @reads("return_statement")
    def _return(self, node: Node, scope: Scope) -> None:
        self.function.results += (self.visit(each, scope) for each in parts_of(node))

    @reads("yield", "yield_expression")
    def _yield(self, node: Node, scope: Scope) -> Expression:
        self.function.results.append(None)
        return self.operation(node, scope)

    @reads("module", "block", "program", "class_body")
    def statements(self, node: Node, scope: Scope) -> None:
        for statement in node.named_children:
            checkpoint()
            self.visit(statement, scope)

    def branch(self, node: Node | None, scope: Scope, guard: Guard | None) -> Expression:
        """Visit code that may not run, so that what it binds is sure only inside it."""
        if node is None:
            return None
        outer = self.guard, self.branch_end
        self.guard, self.branch_end = guard, node.end_byte
        value = self.visit(node, scope)
        self.guard, self.branch_end = outer
        return value

    def body(self, function: Function, node: Node | None, scope: Scope) -> Expression:
        """Visit the body of a function, to which the `return` statements there belong."""
        outer = self.function, self.narrowed
        self.function, self.narrowed = function, dict(self.narrowed)
        value = self.branch(node, scope, self.guard)
        self.function, self.narrowed = outer
        return value

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    @reads("identifier", "type_identifier", "shorthand_property_identifier", "this")
    def name(self, node: Node, scope: Scope) -> Expression:
        """Return the variable that a node is."""
        text = self.source[node.start_byte : node.end_byte].decode(errors="replace")
        name = Name(text, scope, node.start_byte)
        self.file.mentions.append(Mention(name, name.place, self.guard))
        return Either([name, *self.narrowed[text]]) if text in self.narrowed else name

    def member(self, node: Node, owner: Expression, name: Node | None) -> Expression:
        """Return the member that a node is. It is mentioned at its name, as a chain spans lines."""
        member = Member(owner, self.text(name))
        self.mention(member, name or node)
        others = self.narrowed and self.narrowed.get(self.text(node))
        return Either([member, *others]) if others else member

    def typed(self, annotation: Node | None, scope: Scope) -> Typed | None:
        text = " ".join(self.text(annotation).lstrip(":").split())
        return Typed(self.read_type(text), scope, annotation.start_byte) if annotation else None

    def narrow(self, subject: Node | None, other: Expression) -> None:
        """Note that from here on, a value may be another than it seemed."""
        text = self.text(subject)
        self.narrowed[text] = [*self.narrowed.get(text, ())[-_DEPTH_MAX:], other]

    def mention(self, expression: Expression, node: Node, way: Any = "use") -> None:
        self.file.mentions.append(Mention(expression, node.start_byte, self.guard, way))

    def bind(self, scope: Scope, name: str, value: Expression, start: int) -> None:
        scope.bind(name, Binding(value, start, self.branch_end, self.guard))

    def define(self, scope: Scope, name: Node, value: Expression, start: int) -> None:
        """Bind a name. In a class, that is a use of its bases' members of that name."""
        self.bind(scope, text := self.text(name), value, start)
        for base in self.owner.bases if self.owner and scope is self.owner.scope else ():
            self.mention(Member(Derived("instance", base), text), name, "override")

    def set_member(self, owner: Expression, name: str, value: Expression, *, is_own: bool) -> None:
        """Note an assignment to a member. `is_own` says that the owner is a method's receiver."""
        if is_own and self.owner:
            self.owner.attributes.setdefault(name, []).append(value)
        else:
            self.file.assignments[name].append((owner, value))

    def new_class(self, scope: Scope, bases: Iterable[Expression], *, is_dynamic: bool) -> Class:
        self.file.classes.append(own := Class(Scope(scope, "class"), list(bases), is_dynamic))
        return own

    def class_body(self, own: Class, node: Node | None) -> None:
        outer, self.owner = self.owner, own
        self.branch(node, own.scope, self.guard)
        self.owner = outer
