"""What is known of a module, a class, a function or a variable."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Import(NamedTuple):
    module: str  # in full
    name: str = ""  # none if the module itself is meant
    is_export: bool = False  # as `import x as x` is by convention
    is_for_types: bool = False  # whether only a type checker runs it
    is_in_stub: bool = False


@dataclass(eq=False, slots=True)
class Symbol:
    """One definition. Nothing changes it once its module is read."""

    path: str  # its full name, where it is defined
    module: str
    role: str
    signatures: list[str] = field(default_factory=list)
    docstring: str = ""
    deprecation: str | None = None  # the message, which may be empty
    parameters: list[tuple[str, str]] = field(default_factory=list)  # those with a text
    errors: list[tuple[str, str]] = field(default_factory=list)  # each a class and a message
    arity: int = 0
    calls: list[str] = field(default_factory=list)  # a constructor's parameters, without `self`
    is_overloaded: bool = False  # and the function itself is still to come

    # Dotted names, as its module would write them
    bases: list[str] = field(default_factory=list)
    value_types: list[str] = field(default_factory=list)  # its type, or a call and its arguments
    same_as: str = ""

    # Of a module or a class. Of the ways in which a name is bound, the first that works holds.
    bindings: "dict[str, list[Symbol | Import]]" = field(default_factory=dict)
    other_names: set[str] = field(default_factory=set)  # those that it may have besides
    is_static: bool = False  # whether it has no names but these

    # Of a module
    stars: list[str] = field(default_factory=list)  # the modules that it imports everything from
    exports: dict[str, None] | None = None  # `__all__` in order, as far as it is spelt out
    has_more_exports: bool = False
    patches: dict[str, set[str]] = field(default_factory=dict)  # by class; "*" is any name
    is_package: bool = False
    is_lazy: bool = False  # whether it imports on demand what it shows to a type checker
    is_unread: bool = False  # compiled, or some of it does not parse

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def is_scope(self) -> bool:
        return self.role in ("module", "class")

    @property
    def is_variable(self) -> bool:
        return self.role in ("data", "attribute")

    @property
    def is_type_variable(self) -> bool:
        made_by = "".join(self.value_types[:1]).rpartition(".")[2]
        return made_by in ("TypeVar", "ParamSpec", "TypeVarTuple")

    @property
    def definitions(self) -> "list[Symbol]":
        return list(filter(None, map(self.definition, self.bindings)))

    def offers(self, name: str, way: Import) -> bool:
        """Whether a program that runs finds the import here."""
        if name in (self.exports or ()):
            return True
        return way.is_export if way.is_in_stub else self.is_lazy or not way.is_for_types

    def definition(self, name: str) -> "Symbol | None":
        """What it defines under a name, if a reader may care for that."""
        ways = self.bindings.get(name, ())
        if not (symbol := next((way for way in ways if isinstance(way, Symbol)), None)):
            return None
        is_special = name.endswith("__") and (name == "__version__" or not symbol.is_variable)
        is_public = name[0] != "_" or is_special or name in (self.exports or ())
        # A private class may hold what public ones inherit.
        has_use = symbol.is_scope or symbol.docstring or symbol.errors
        return symbol if is_public or has_use else None
