"""Code as far as it says which names it uses. It is the same for every language."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(eq=False)
class Scope:
    outer: "Scope | None" = None
    is_class: bool = False
    # For each name: where it is bound, and to what
    bindings: "defaultdict[str, list[tuple[int, Expression]]]" = field(
        default_factory=lambda: defaultdict(list)
    )
    stars: "list[Module]" = field(default_factory=list)  # those that it imports everything from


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
