"""Code as far as it says which names it uses. It is the same for every language."""

import bisect
import operator
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

EXPORTED = "export "  # before a name, it keeps a file's exports apart from its own variables
_BINDINGS_MAX = 100  # of one variable, that one use of it may see
_START = operator.attrgetter("start")


class Binding(NamedTuple):
    value: "Expression"
    start: int  # the place in the file from which it holds
    sure_until: float  # after the end of its branch, an earlier one may hold as well


@dataclass(eq=False)
class Scope:
    outer: "Scope | None" = None
    is_class: bool = False
    bindings: dict[str, list[Binding]] = field(default_factory=lambda: defaultdict(list))
    stars: "list[Module]" = field(default_factory=list)  # those that it imports everything from

    def bind(self, name: str, binding: Binding) -> None:
        bisect.insort(self.bindings[name], binding, key=_START)

    def values_of(self, name: str, place: float, *, is_own: bool) -> "list[Expression]":
        """What the name may be at a place. A function may run after a later binding was made."""
        bindings = self.bindings.get(name, []) if is_own or not self.is_class else []
        end = bisect.bisect_right(bindings, place, key=_START)
        earlier = sorted(bindings[max(0, end - _BINDINGS_MAX) : end], key=_START, reverse=True)
        sure = next((n for n, b in enumerate(earlier) if place <= b.sure_until), len(earlier))
        later = [] if self.is_class else bindings[:_BINDINGS_MAX]
        return [each.value for each in earlier[: sure + 1] or later]


@dataclass(frozen=True, eq=False)
class Module:
    specifier: str  # as the import writes it
    importer: str  # the path of the file that does


@dataclass(frozen=True, eq=False)
class Name:
    name: str
    scope: Scope
    place: int


@dataclass(frozen=True, eq=False)
class Member:
    owner: "Expression"
    name: str


@dataclass(frozen=True, eq=False)
class Call:
    callee: "Expression"
    is_decorator: bool = False


@dataclass(frozen=True, eq=False)
class Instance:
    """A value that is declared to have a type."""

    type: "Expression"


@dataclass(frozen=True, eq=False)
class Function:
    """One of the project's own."""

    result: "Expression"


@dataclass(frozen=True, eq=False)
class Class:
    """One of the project's own."""

    scope: Scope
    bases: "tuple[Expression, ...]"


@dataclass(frozen=True, eq=False)
class Literal:
    """A string, a list or the like, whose methods are no library's."""


Expression = Module | Name | Member | Call | Instance | Function | Class | Literal | None


class Mention(NamedTuple):
    expression: Expression
    line: int
    is_import: bool = False


@dataclass(eq=False)
class File:
    path: str  # as it is shown
    scope: Scope = field(default_factory=Scope)
    mentions: list[Mention] = field(default_factory=list)
    has_errors: bool = False
