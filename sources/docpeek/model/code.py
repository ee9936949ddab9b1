"""The model of a project's own code: its scopes, and the expressions that may use a library.

Expressions are told apart by identity. They are not frozen, since a large project has millions,
and a frozen one takes three times as long to make.
"""

import bisect
import itertools
import operator
from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from docpeek.model.api import TypeRef
from docpeek.model.memo import lazy

EXPORTED = "export "  # before a name, it keeps a file's exports apart from its own variables
ANY_NAME = "*"
_BINDINGS_MAX = 100  # of one variable, that one use of it may see
_START = operator.attrgetter("start")

# "expected": the code is meant to fail with some versions. "caught": it may fail unnoticed.
Failure = Literal["expected", "caught", ""]


class Guard(NamedTuple):
    """A condition or a `try` around some code, or an early return before it."""

    outer: "Guard | None"
    test: "Expression" = None
    failure: Failure = ""


class Binding(NamedTuple):
    """One assignment, definition or import of a name."""

    value: "Expression"
    start: int = 0  # the place in the file from which it holds
    sure_until: float = -1  # after the end of its branch, an earlier one may hold as well
    guard: Guard | None = None


@dataclass(eq=False, slots=True)
class Scope:
    """The names that a file, a function, a class or a block binds."""

    outer: "Scope | None" = None
    kind: Literal["function", "class", "block"] = "block"
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    # Those that a function inside it makes, and that may therefore hold at any place
    rebindings: dict[str, list[Binding]] = field(default_factory=dict)
    loops: list[range] = field(default_factory=list)
    stars: "list[Module]" = field(default_factory=list)  # those that it imports everything from

    def bind(self, name: str, binding: Binding) -> None:
        bisect.insort(self.bindings.setdefault(name, []), binding, key=_START)

    def bindings_at(self, name: str, place: float | None) -> list[Binding]:
        """Return the bindings that may hold at a place, or without one, at any time."""
        found = self.bindings.get(name, [])
        if place is not None and len(found) > 1:
            end = bisect.bisect_right(found, place, key=_START)
            latest = range(end - 1, max(0, end - _BINDINGS_MAX - 1), -1)
            first = next((n for n in latest if place <= found[n].sure_until), 0)
            # A loop brings back what is bound later in it.
            again = (r.stop for r in self.loops if found[first].start < r.start <= place < r.stop)
            found = found[first : bisect.bisect_right(found, max(again, default=place), key=_START)]
        if len(found) > _BINDINGS_MAX:
            found = [*found[-_BINDINGS_MAX:], Binding(None)]
        return found + self.rebindings[name] if name in self.rebindings else found


@dataclass(eq=False, slots=True)
class Module:
    """What an import names."""

    specifier: str  # as the import writes it
    importer: str  # the path of the file that does


@dataclass(eq=False, slots=True)
class Name:
    """A variable, as it is used at a place in its file."""

    name: str
    scope: Scope
    place: int

    def bindings(self) -> tuple[list[Binding], Scope | None]:
        """Return the bindings that may hold, or else the scope whose wildcards may give it."""
        scope: Scope | None = self.scope
        place: int | None = self.place
        while scope:
            is_seen = scope is self.scope or scope.kind != "class"
            if is_seen and (self.name in scope.bindings or self.name in scope.rebindings):
                return scope.bindings_at(self.name, place) or [Binding(None)], None
            if scope.stars:
                break
            place = None if scope.kind == "function" else place  # it may be called at any time
            scope = scope.outer
        return [], scope


@dataclass(eq=False, slots=True)
class Member:
    """`owner.name`."""

    owner: "Expression"
    name: str


class Keyed(NamedTuple):
    """The value of a keyword argument or of an object's key, and the place of that name."""

    value: "Expression"
    place: int


@dataclass(eq=False, slots=True)
class Call:
    """The result of calling something."""

    callee: "Expression"
    arguments: "Sequence[Expression]" = ()  # by position, as far as their places are known
    keywords: Mapping[str, Keyed] = field(default_factory=dict)
    has_more_arguments: bool = False  # as after `*rest`
    has_more_keywords: bool = False

    @property
    def records(self) -> "list[Record]":
        """The objects and dictionaries that are written out among its arguments."""
        values = (*self.arguments, *(each.value for each in self.keywords.values()))
        return [each for each in values if isinstance(each, Record)]


@dataclass(eq=False, slots=True)
class Record:
    """An object or a dictionary that is written out."""

    keys: Mapping[str, Keyed]
    has_more_keys: bool = False
    type: str = ""  # the built-in one whose members it has. Without one, its keys are its members


@dataclass(eq=False, slots=True)
class Constant:
    """A string, a list or the like that is written out. Without a type, it is null."""

    type: str = ""  # the built-in one
    items: "Sequence[Expression]" = ()


@dataclass(eq=False, slots=True)
class Typed:
    """A value with an annotation."""

    type: TypeRef
    scope: Scope
    place: int


@dataclass(eq=False, slots=True)
class TypeAlias:
    """A type that the project names."""

    value: Typed


@dataclass(eq=False, slots=True)
class Derived:
    """A value that comes of another, such as an instance of a class or an item of a list."""

    how: Literal["instance", "item", "promise", "awaited"]
    origin: "Expression"


@dataclass(eq=False, slots=True)
class Either:
    """Any one of several values."""

    options: "Sequence[Expression]"


@dataclass(eq=False, slots=True)
class Operation:
    """A value of unknown type that is computed from others, as by a comparison."""

    operands: "Sequence[Expression]"


@dataclass(eq=False, slots=True)
class Function:
    """A function that the project defines."""

    results: "list[Expression]"
    is_async: bool = False


@dataclass(eq=False, slots=True)
class Class:
    """A class that the project defines."""

    scope: Scope
    bases: "Sequence[Expression]"
    is_dynamic: bool = False  # whether it may get members that its code does not name
    attributes: "dict[str, list[Expression]]" = field(default_factory=dict)  # set by its methods


@dataclass(eq=False, slots=True)
class Super:
    """An instance as the bases of its class see it."""

    kind: Class


@dataclass(eq=False, slots=True)
class Given:
    """A value that is already worked out."""

    value: object


# None stands for a value that cannot be followed.
Expression = (
    Module
    | Name
    | Member
    | Call
    | Record
    | Constant
    | Typed
    | TypeAlias
    | Derived
    | Either
    | Operation
    | Function
    | Class
    | Super
    | Given
    | None
)


class Mention(NamedTuple):
    """A place where an expression may use one of a library's names."""

    expression: Expression
    place: int
    guard: Guard | None = None
    way: Literal["use", "import", "override"] = "use"


@dataclass(eq=False)
class File:
    """One file of the project's code. A place in it counts the bytes of `source`."""

    path: str
    source: bytes
    scope: Scope = field(default_factory=Scope)
    mentions: list[Mention] = field(default_factory=list)
    classes: list[Class] = field(default_factory=list)
    # By name, the members that it sets from outside their class: each an owner and a value
    assignments: defaultdict[str, list[tuple[Expression, Expression]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    probed: set[str] = field(default_factory=set)  # the members whose presence it tests
    has_errors: bool = False
    is_compiled: bool = False  # whether a compiler rejects what no declaration shows

    @lazy
    def _line_ends(self) -> list[int]:
        return list(itertools.accumulate(len(line) + 1 for line in self.source.split(b"\n")))

    def line_at(self, place: int) -> int:
        return bisect.bisect_right(self._line_ends, place) + 1

    def line(self, number: int) -> str:
        start = self._line_ends[number - 2] if number > 1 else 0
        return self.source[start : self._line_ends[number - 1]].decode(errors="replace").strip()


class CodeSyntax(NamedTuple):
    """How a language's code is read, and how its imports lead to files and to libraries."""

    name: str
    suffixes: tuple[str, ...]
    mixed: tuple[str, ...]  # of files that hold such code among other things, and are not read
    markers: tuple[str, ...]  # the files and folders that show a folder to be a project's top
    read: Callable[[str, str], File]  # given a file's path and its text
    module_path: Callable[[str], str]  # a file's path as an import would have it
    import_path: Callable[[str], str]  # a specifier as a path. A relative one starts with a dot
    # Whether a specifier means the library, given the library's own name and those that it lists
    is_library: Callable[[str, str, Container[str]], bool]
    imports_in: Callable[[str], Sequence[str]]  # the specifiers in a text, found without parsing it
    import_name: Callable[[str], str] = str  # of a package, where that is not its name
    has_submodules: bool = False  # whether a folder's modules are members of the folder's own
