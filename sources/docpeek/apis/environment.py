"""What a language tells about all that a project can import, so that its code can be checked."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from docpeek.apis.source_tree import Lookup, SourceTree
from docpeek.model.api import Parameter, Symbol, TypeRef
from docpeek.model.code import Call


class ProjectCode(NamedTuple):
    """What an environment may need to know of the project. Files go by their whole paths."""

    imports: Mapping[str, Sequence[str]]  # the specifiers in each file that is checked
    texts: Callable[[], Iterable[tuple[str, str]]]  # of all its files, each after its path
    # Given what a package is imported as, returns the copies that take its place. There may be
    # none, if the right one could not be had. None means that the project's own copy stays.
    substitutes: Callable[[str], Sequence[SourceTree] | None]


class Home(NamedTuple):
    """The package that a symbol is defined in."""

    package: str  # what it is imported as
    folder: str = ""  # where a project can have several copies of one package
    file: str = ""  # the symbol's, within that folder
    module: str = ""  # what code imports, if that is not the package


class Environment(SourceTree, Protocol):
    """The modules of all of a project's packages. An importer may be one of the project's files."""

    has_descriptors: bool = False  # whether a class's members differ as its instances see them
    ignores_surplus: bool = False  # whether a call with too many arguments or keys still runs
    runs_imports: bool = False  # whether an alias's fallback may hold though its target exists
    has_static_scope: bool = False  # whether a class and its instances have separate members

    def home_of(self, symbol: Symbol) -> Home:
        """Return the package that a symbol is defined in."""

    def is_redirected(self, specifier: str, importer: str) -> bool:
        """Return whether the project's settings lead an import away from any package."""
        return False

    def lacks_module(self, specifier: str, importer: str) -> bool:
        """Return whether the package that an import names is there, and certainly lacks it."""

    def may_have(self, scope: Symbol, name: str) -> bool:
        """Return whether a scope may have a member that no source shows, as on another system."""
        return name in self.inherent_members

    def is_closed(self, scope: Symbol, lookup: Lookup) -> bool:
        """Return whether a scope makes no members as it runs, also by code that lies elsewhere."""
        return scope.complete

    def modules_extending(self, kind: Symbol, name: str) -> Iterable[Symbol]:
        """Return the modules in which an heir of a type may define a member."""

    def modules_setting(self, name: str, owner: Symbol) -> Iterable[Symbol]:
        """Return the modules that may set a member of a type or a module from outside."""
        return ()

    def spells(self, scope: Symbol, name: str) -> bool:
        """Return whether code from which a scope may make its members has a name written out."""
        return False

    def is_undeclared(self, scope: Symbol, name: str) -> bool:
        """Return whether a package's code may have a member that its declarations leave out."""
        return False

    def keeps_signatures(self, symbol: Symbol, lookup: Lookup) -> bool:
        """Return whether it is called as it is declared, whatever its decorators do."""
        return True

    def makes_itself(self, kind: Symbol, lookup: Lookup) -> bool:
        """Return whether calling a class gives a value of it, and not what a metaclass chooses."""
        return True

    def is_reassigned(self, kind: Symbol, name: str) -> bool:
        """Return whether a class's methods set a member, which hides any that it inherits."""
        return False

    def is_followed(self, kind: Symbol, lookup: Lookup) -> bool:
        """Return whether a value that is declared to have a type has that type's very members."""
        return True

    def is_record(self, kind: Symbol, lookup: Lookup) -> bool:
        """Return whether a literal with the right keys is a value of the type."""

    def is_optional(self, parameter: Parameter) -> bool:
        """Return whether a call may leave out a parameter that has no default."""
        return False

    def unnamed(self, kind: TypeRef, user: Symbol) -> Symbol | None:
        """Return the symbol of a type that a symbol's signature writes out."""
        return None

    def inferred(self, symbol: Symbol, receiver: object) -> Call | None:
        """Return a call that gives a variable's value, or the result of an untyped function."""
        return None
