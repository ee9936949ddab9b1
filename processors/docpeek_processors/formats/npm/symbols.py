"""What is known of a file of declarations, and of each thing that it declares."""

from dataclasses import dataclass, field
from typing import NamedTuple

from docpeek_processors.formats.npm.layout import File

DEFAULT, EVERYTHING, GLOBAL = "default", "*", "global"
UNNAMED = "_default"  # stands for the name that a default export lacks, as in tsc's output
# Of the declarations that share a name, the one whose role comes first here says what it is.
_ROLES = "class function method interface enum type variable property namespace".split()


class Declaration(NamedTuple):
    signature: str
    comment: str = ""  # as it is written
    parameters: tuple[tuple[str, str], ...] = ()  # the comments inside the signature, by name


class Link(NamedTuple):
    """An import or an export."""

    specifier: str  # none if the name is one of this file's
    name: str
    comment: str = ""


class Reference(NamedTuple):
    """A type's name, and where it is written."""

    scope: "Scope"
    name: str
    keys: frozenset[str] = frozenset()  # the members that are left out
    is_pick: bool = False  # or else the only ones that are kept

    def admits(self, member: str) -> bool:
        return (member in self.keys) == self.is_pick


@dataclass(eq=False, slots=True)
class Symbol:
    """All the declarations of one name in one scope."""

    name: str
    role: str
    scope: "Scope"
    declarations: list[Declaration] = field(default_factory=list)
    calls: list[Declaration] = field(default_factory=list)  # of a type that can be called
    members: "dict[str, Symbol]" = field(default_factory=dict)
    bases: list[Reference] = field(default_factory=list)  # what it extends, or is of the type of
    results: list[Reference] = field(default_factory=list)  # what calling it gives
    inner: "list[Scope]" = field(default_factory=list)  # of a namespace
    same_as: str = ""
    is_whole: bool = True  # whether it has no members but its own and its bases'

    @property
    def is_value(self) -> bool:
        return self.role in ("variable", "property")

    @property
    def is_member(self) -> bool:
        return self.role in ("method", "property")

    def merge(self, other: "Symbol") -> None:
        self.role = min(self.role, other.role, key=_ROLES.index)
        self.declarations += other.declarations
        self.calls += other.calls
        self.bases += other.bases
        self.results += other.results
        self.inner += other.inner
        for scope in self.inner if other.inner else ():
            scope.kin = self.inner
        self.same_as, self.is_whole = "", self.is_whole and other.is_whole
        for member in other.members.values():
            declare(self.members, member)


@dataclass(eq=False, slots=True)
class Scope:
    """A file, a namespace, or a `declare module` block."""

    file: File
    parent: "Scope | None" = None
    comment: str = ""
    symbols: dict[str, Symbol] = field(default_factory=dict)
    imports: dict[str, Link] = field(default_factory=dict)
    exports: dict[str, Link] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)  # the modules that it exports everything of
    assigned: str = ""  # by `export =`
    exports_all: bool = True  # as declarations do, until a statement says which are exported
    kin: "list[Scope]" = field(default_factory=list)  # those that it adds to, whose names it sees

    # Of a file
    is_module: bool = False  # if not, what it declares is global
    is_garbled: bool = False  # whether syntax errors may hide some of its names
    blocks: "list[tuple[str, Scope]]" = field(default_factory=list)  # by the module that they name
    included: list[str] = field(default_factory=list)  # files that it needs for such blocks


def declare(symbols: dict[str, Symbol], symbol: Symbol) -> None:
    if (earlier := symbols.setdefault(symbol.name, symbol)) is not symbol:
        earlier.merge(symbol)
