"""Walking the syntax tree of a project's own file, to note its scopes and the names it uses."""

import math
from collections.abc import Iterable
from typing import ClassVar

from tree_sitter import Language, Node

from docpeek.plugin import checkpoint
from docpeek.plugin.code import Binding, Class, Expression, File, Instance, Member, Mention, Scope
from docpeek.plugin.syntax import GarbledSource, parse, text_of
from docpeek_processors.toolkit.syntax import parts_of

Visits = Iterable[tuple[Node | None, Scope]]
_BLOCKS = ("block", "statement_block")
_DEPTH_MAX = 100  # of one expression; what lies deeper is unknown


def child(node: Node, name: str) -> Node | None:
    return node.child_by_field_name(name)


def first_in(node: Node | None) -> Node | None:
    return next(iter(parts_of(node)), None)


def last_in(node: Node | None) -> Node | None:
    return next(reversed(parts_of(node)), None)


class Walker:
    """Reads one file. A language's subclass says what a node binds, and what expression it is."""

    MENTIONS: ClassVar[tuple[str, ...]]  # the kinds of node that may use a name

    def __init__(self, path: str) -> None:
        self.file = File(path)
        self.classes: dict[Scope, Class] = {}  # by their bodies
        self._known: dict[int, Expression] = {}
        self._depth = 0

    def read(self, code: str, grammar: object) -> File:
        try:
            root = parse(code.encode(errors="replace"), Language(grammar))
        except GarbledSource:
            return File(self.file.path, has_errors=True)
        self.file.has_errors = root.has_error
        waiting: list[tuple[Node | None, Scope]] = [(root, self.file.scope)]
        while waiting:
            node, scope = waiting.pop()
            if node:
                checkpoint()
                if node.type in self.MENTIONS:
                    self.mention(self.expression(node, scope), self.named_at(node))
                waiting += reversed(list(self.visit(node, scope)))
        return self.file

    def visit(self, node: Node, scope: Scope) -> Visits:
        """Note what a node binds, and return the nodes to go on with."""
        raise NotImplementedError

    def translate(self, node: Node, scope: Scope) -> Expression:
        """Return the expression that a node is, or None if its value cannot be followed."""
        raise NotImplementedError

    def named_at(self, node: Node) -> Node:
        """Return the node of the name that a node uses, as a chain of calls spans many lines."""
        raise NotImplementedError

    def expression(self, node: Node | None, scope: Scope) -> Expression:
        """Return what `translate` makes of a node, and the same object each time."""
        if not node or self._depth > _DEPTH_MAX:
            return None
        if node.id not in self._known:
            self._depth += 1
            self._known[node.id] = self.translate(node, scope)
            self._depth -= 1
        return self._known[node.id]

    def mention(self, expression: Expression, node: Node, *, is_import: bool = False) -> None:
        self.file.mentions.append(Mention(expression, node.start_point.row + 1, is_import))

    def mention_overridden(self, name: Node | None, scope: Scope) -> None:
        """Note a class's member as a use of its bases' members of that name."""
        if name and (own := self.classes.get(scope)):
            for base in filter(None, own.bases):
                self.mention(Member(Instance(base), text_of(name)), name)

    def bind(self, scope: Scope, name: str, value: Expression, at: Node | None = None) -> None:
        """Bind a name from the end of the node `at`, or without one, throughout the scope."""
        branch = at and at.parent
        while branch and branch.type not in _BLOCKS:
            branch = branch.parent
        until = branch.end_byte if branch else math.inf
        scope.bind(name, Binding(value, at.end_byte if at else 0, until))
