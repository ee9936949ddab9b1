"""The model of a project's own code: its scopes, and the expressions that may use a library."""

import bisect
import operator
from collections import defaultdict
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import NamedTuple

EXPORTED = "export "  # before a name, it keeps a file's exports apart from its own variables
_BINDINGS_MAX = 100  # of one variable, that one use of it may see
_START = operator.attrgetter("start")


class Binding(NamedTuple):
    """One assignment, definition or import of a name."""

    value: "Expression"
    start: int  # the place in the file from which it holds
    sure_until: float  # after the end of its branch, an earlier one may hold as well


@dataclass(eq=False)
class Scope:
    """The names that a file, a function, a class or a block binds."""

    outer: "Scope | None" = None
    is_class: bool = False
    bindings: dict[str, list[Binding]] = field(default_factory=lambda: defaultdict(list))
    stars: "list[Module]" = field(default_factory=list)  # those that it imports everything from

    def bind(self, name: str, binding: Binding) -> None:
        bisect.insort(self.bindings[name], binding, key=_START)

    def values_of(self, name: str, place: float, *, is_own: bool) -> "list[Expression]":
        """Return what a name may be at a place. A function may run after a later binding."""
        bindings = self.bindings.get(name, []) if is_own or not self.is_class else []
        end = bisect.bisect_right(bindings, place, key=_START)
        earlier = sorted(bindings[max(0, end - _BINDINGS_MAX) : end], key=_START, reverse=True)
        sure = next((n for n, b in enumerate(earlier) if place <= b.sure_until), len(earlier))
        later = [] if self.is_class else bindings[:_BINDINGS_MAX]
        return [each.value for each in earlier[: sure + 1] or later]


@dataclass(frozen=True, eq=False)
class Module:
    """What an import names."""

    specifier: str  # as the import writes it
    importer: str  # the path of the file that does


@dataclass(frozen=True, eq=False)
class Name:
    """A variable, as it is used at a place in its file."""

    name: str
    scope: Scope
    place: int


@dataclass(frozen=True, eq=False)
class Member:
    """`owner.name`."""

    owner: "Expression"
    name: str


@dataclass(frozen=True, eq=False)
class Call:
    """The result of calling something."""

    callee: "Expression"
    is_decorator: bool = False


@dataclass(frozen=True, eq=False)
class Instance:
    """A value that is declared to have a type."""

    type: "Expression"


@dataclass(frozen=True, eq=False)
class Function:
    """A function that the project defines."""

    result: "Expression"


@dataclass(frozen=True, eq=False)
class Class:
    """A class that the project defines."""

    scope: Scope
    bases: "tuple[Expression, ...]"


@dataclass(frozen=True, eq=False)
class Literal:
    """A string, a list or the like, whose methods are no library's."""


Expression = Module | Name | Member | Call | Instance | Function | Class | Literal | None


class Mention(NamedTuple):
    """A place where an expression may use one of a library's names."""

    expression: Expression
    line: int
    is_import: bool = False


@dataclass(eq=False)
class File:
    """One file of the project's code."""

    path: str  # as it is shown
    scope: Scope = field(default_factory=Scope)
    mentions: list[Mention] = field(default_factory=list)
    has_errors: bool = False


class CodeSyntax(NamedTuple):
    """How a language's code is read, and how its imports lead to files and to libraries."""

    name: str
    suffixes: tuple[str, ...]
    mixed: tuple[str, ...]  # of files that hold such code among other things, and are not read
    read: Callable[[str, str], File]  # given a file's path and its text
    module_path: Callable[[str], str]  # a file's path as an import would have it
    import_path: Callable[[str], str]  # a specifier as a path. A relative one starts with a dot
    # Whether a specifier means the library, given the library's own name and those that it lists
    is_library: Callable[[str, str, Container[str]], bool]
    import_name: Callable[[str], str] = str  # of a package, where that is not its name
    has_submodules: bool = False  # whether a folder's modules are members of the folder's own
