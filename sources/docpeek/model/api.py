"""The model of a package's API, which is the same for every programming language.

A language parses each module into a `Symbol` with members. Names that lead elsewhere stay
references, so that reading one module never reads another. `docpeek.apis` follows them.
"""

import dataclasses
import functools
import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from docpeek.model.text import clean

# Members with a meaning of their own
CONSTRUCTORS = ("__init__", "constructor")
CALL = "__call__"  # says how a value of the type is called
GETTER = "__get__"  # makes a class a descriptor: as an attribute, it gives another value
DEFAULT = "default"  # what an import gets when it names nothing
ITSELF = "="  # the one value that a whole module is, as with `export =`

# The ways in which a module may offer a symbol
DEFAULT_EXPORT, NAMED_EXPORT, TYPE_EXPORT = "default export", "named export", "type-only export"

UNION = "|"  # the target of a type that allows any of its arguments
UNIONS = (UNION, "Union", "Optional")  # by their short names, all the ways to write one

MEMBER_KINDS = ("method", "constructor", "property", "attribute", "field", "variant")
_VALUE_KINDS = ("data", "variable", "constant", "attribute", "property", "field", "variant")
_EMPTY: Mapping[str, Any] = {}  # shared, since most symbols have no members


class TypeRef(NamedTuple):
    """A type as a signature writes it.

    `dict[str, int]` has the target `dict` and two arguments. A type that has no name, such as
    that of a callback, has no target.
    """

    text: str
    target: str = ""
    arguments: tuple["TypeRef", ...] = ()

    def without(self, wrappers: Sequence[str]) -> "TypeRef":
        """Return the first type inside these wrappers and unions that is not `None`."""
        if self.target.rpartition(".")[2] not in (*UNIONS, *wrappers):
            return self
        inner = (each.without(wrappers) for each in self.arguments if each.target != "None")
        return next(inner, self)


class ParameterKind(StrEnum):
    """How a call passes an argument for a parameter."""

    POSITIONAL_ONLY = "positional-only"
    POSITIONAL_OR_KEYWORD = "positional-or-keyword"
    KEYWORD_ONLY = "keyword-only"
    VAR_POSITIONAL = "var-positional"
    VAR_KEYWORD = "var-keyword"


class Parameter(NamedTuple):
    """One parameter of a signature. A method's receiver, such as `self`, is none."""

    name: str
    text: str  # as it is declared
    kind: ParameterKind = ParameterKind.POSITIONAL_OR_KEYWORD
    required: bool = True
    type: TypeRef | None = None
    default: str = ""
    doc: str = ""  # what the symbol's documentation says of it; see `described_parameters`

    @property
    def is_variadic(self) -> bool:
        return self.kind in (ParameterKind.VAR_POSITIONAL, ParameterKind.VAR_KEYWORD)


class Signature(NamedTuple):
    """One declaration of a symbol on one line, such as an overload or the head of a class."""

    text: str
    parameters: tuple[Parameter, ...] | None = None  # None unless it is a way to call the symbol
    returns: TypeRef | None = None
    is_async: bool = False
    doc: str = ""  # in a language where each declaration has its own
    notes: tuple[tuple[str, str], ...] = ()  # the comments inside it, each after its subject's name


class Span(NamedTuple):
    """Where a symbol is defined. Lines count from 1."""

    file: str  # within its package
    first_line: int
    last_line: int
    # The first and the last line of each stretch of other code, as between a method's overloads
    gaps: tuple[tuple[int, int], ...] = ()

    def holds(self, line: int) -> bool:
        is_in_gap = any(first <= line <= last for first, last in self.gaps)
        return self.first_line <= line <= self.last_line and not is_in_gap

    def __str__(self) -> str:
        return f"{self.file}:{self.first_line}"

    @property
    def language(self) -> str:
        """What a code block calls the language of its file."""
        return self.file.removesuffix(".gz").rpartition(".")[2]


class Expansion(NamedTuple):
    """What a type that a parameter uses allows: its definition, or its keys."""

    name: str  # as the signature writes it
    object: str  # what its content ID holds, if it has one
    lines: tuple[str, ...]  # of Markdown
    parameters: tuple[str, ...]  # those that use it


class Reference(NamedTuple):
    """A dotted name as some code writes it."""

    name: str  # empty for the imported module itself
    scope: tuple[str, ...]  # where it is written: a module, then the names of what is nested in it
    module: str = ""  # the specifier of the module that it is taken from, if it is imported


class Alias(NamedTuple):
    """A name that stands for something defined elsewhere: an import or a re-export."""

    target: Reference
    fallback: "Binding | None" = None  # what holds if the target cannot be found
    export: Literal["stated", "implied", ""] = ""  # whether its module means users to have it
    doc: str = ""  # of a deprecated name for something that is not deprecated itself
    deprecation: str | None = None
    span: Span | None = None
    is_type_only: bool = False  # whether code gets no value by it, as after `export type`


class Base(NamedTuple):
    """A type whose members a symbol has too: all of them, or those that a filter leaves."""

    target: Reference
    only: frozenset[str] | None = None
    without: frozenset[str] = frozenset()
    is_optional: bool = False  # whether a value may lack its members, as in a union

    @property
    def is_filtered(self) -> bool:
        return self.only is not None or bool(self.without)

    def admits(self, member: str) -> bool:
        return member not in self.without and (self.only is None or member in self.only)


@dataclass(frozen=True, eq=False, slots=True)
class Symbol:
    """A module, a type, a function or a variable. Only the same object is the same symbol."""

    name: str  # a module's is its full name
    kind: str  # such as "module", "class" or "method"; it becomes the role of its entries
    scope: tuple[str, ...] = ()  # its module, then the names of the symbols that hold it
    span: Span | None = None
    # An internal symbol ranks last. A private one is listed only if it has something to show.
    visibility: Literal["public", "internal", "private"] = "public"
    signatures: tuple[Signature, ...] = ()
    doc: str = ""  # as it is written
    # Whose text it asks for, as with `@inheritDoc`. An empty name means what it overrides.
    inherits_doc: Reference | None = None
    decorators: tuple[str, ...] = ()  # their code, the outermost first
    deprecation: str | None = None  # the message, which may be empty
    errors: tuple[tuple[str, str], ...] = ()  # what it raises: each a class and a message
    type_parameters: frozenset[str] = frozenset()
    # Ways to call it that its signatures do not show, such as that of the code behind overloads
    other_calls: tuple[Signature, ...] = ()

    # Of a member
    is_static: bool | None = False  # whether it needs no instance; None if it is declared both ways
    is_required: bool = False  # whether a literal of its type must have it

    # Of a variable or a property
    type: TypeRef | None = None
    value: str = ""  # the expression that it is assigned, if that is short
    made_by: tuple[str, ...] = ()  # if only a call tells its type: the callee, then its arguments

    # Of anything with members
    members: "Mapping[str, Binding]" = dataclasses.field(default_factory=lambda: _EMPTY)
    # What only the code inside it sees, such as imports that it does not pass on
    locals: "Mapping[str, Binding]" = dataclasses.field(default_factory=lambda: _EMPTY)
    bases: tuple[Base, ...] = ()
    implements: tuple[Reference, ...] = ()  # types that give it no members, but document its own
    wildcard_imports: tuple[Alias, ...] = ()  # the first that has a name gives it
    other_names: frozenset[str] = frozenset()  # members that it may have, with no definition seen
    complete: bool = False  # whether it has no members but these, its bases' and its wildcards'

    # Of a module
    exports: tuple[str, ...] | None = None  # its own list of its public names, if it has one
    has_more_exports: bool = False  # whether some of that list is computed
    # The members that it sets on classes and modules, by their short names. "*" is any member.
    patches: Mapping[str, frozenset[str]] = dataclasses.field(default_factory=lambda: _EMPTY)
    is_package: bool = False  # whether it is the front of other modules
    is_unread: bool = False  # whether it is compiled, or some of it does not parse

    # Of one that a page keeps
    doc_from: str = ""  # the name or the place that its `doc` is taken from, if not its own
    expansions: tuple[Expansion, ...] = ()
    required_keys: tuple[str, ...] = ()  # of a type, with those that it inherits
    exported_as: tuple[str, ...] = ()  # its ways, unless it is only a named export

    def __reduce__(self) -> tuple[Any, ...]:
        """Return what pickles it, more quickly than a dataclass's own way."""
        return Symbol, _field_values(self)

    @property
    def path(self) -> str:
        """Its full name where it is defined."""
        return ".".join((*self.scope, self.name))

    @property
    def module(self) -> str:
        return self.scope[0] if self.scope else self.name

    @property
    def is_member(self) -> bool:
        """Whether it is known only through a type, as a method is."""
        return self.kind in MEMBER_KINDS or self.kind == "call"

    @property
    def is_function(self) -> bool:
        return self.kind in ("function", "method", "constructor")

    @property
    def is_value(self) -> bool:
        return self.kind in _VALUE_KINDS

    @property
    def is_type(self) -> bool:
        """Whether it is a class, or anything else whose values have members, such as a struct."""
        is_other = self.kind == "module" or self.is_value or self.is_function
        return self.kind == "class" or (not is_other and bool(self.members or self.bases))

    @property
    def is_open(self) -> bool:
        """Whether it may export names that its `exports` do not list."""
        return self.exports is None or self.has_more_exports

    @property
    def text(self) -> str:
        """All its signatures, each on a line."""
        return "\n".join(each.text for each in self.signatures)

    @property
    def calls(self) -> list[Signature]:
        """The signatures that are ways to call it."""
        return [each for each in self.signatures if each.parameters is not None]

    @property
    def parameters(self) -> dict[str, Parameter]:
        """The parameters of all its overloads. Of namesakes, one with a default says the most."""
        found: dict[str, Parameter] = {}
        for each in (p for signature in self.signatures for p in signature.parameters or ()):
            if each.name not in found or (each.default and not found[each.name].default):
                found[each.name] = each
        return found

    def binding(self, name: str) -> "Binding | None":
        """Return what the code inside it has bound to a name, whether or not it offers that."""
        return self.locals.get(name) or self.members.get(name)

    def as_data(self, signatures: Iterable[Signature]) -> dict[str, Any]:
        """Return what a page keeps of it as plain data, with the signatures that it shows."""
        data = {"name": self.name, "kind": self.kind, "signatures": _as_data(tuple(signatures))}
        values = ((name, getattr(self, name)) for name in _KEPT)
        return data | {name: _as_data(value) for name, value in values if value}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Symbol":
        return cls(**{name: _from_data(name, value) for name, value in data.items()})


Binding = Symbol | Alias

_field_values = operator.attrgetter(*(field.name for field in dataclasses.fields(Symbol)))
_KEPT = """
    span doc doc_from type value expansions is_unread is_static required_keys exported_as
    """.split()
_Record = Span | Expansion | Signature | Parameter | TypeRef
_RECORDS: Mapping[str, Any] = {  # by the fields that hold them
    "span": Span,
    "expansions": Expansion,
    "signatures": Signature,
    "parameters": Parameter,
    "type": TypeRef,
    "returns": TypeRef,
    "arguments": TypeRef,
}


def _as_data(value: Any) -> Any:
    if isinstance(value, _Record):
        return _record_as_data(value)
    return list(map(_as_data, value)) if isinstance(value, tuple) else value


@functools.lru_cache(maxsize=4096, typed=True)  # parameters and types repeat
def _record_as_data(record: _Record) -> dict[str, Any]:
    """Return a record's fields by their names, without those that have their default."""
    defaults, fields = record._field_defaults, zip(record._fields, record, strict=True)
    return {name: _as_data(value) for name, value in fields if value != defaults.get(name, ...)}


def _from_data(field: str, value: Any) -> Any:
    """Return a field's value again, without the hidden characters that no page may show."""
    if isinstance(value, list):
        return tuple(_from_data(field, each) for each in value)
    if isinstance(value, dict):
        return _RECORDS[field](**{name: _from_data(name, each) for name, each in value.items()})
    return clean(value) if isinstance(value, str) else value


def definition_in(binding: Binding | None) -> Symbol | None:
    """Return the symbol that a binding defines, which may be the last resort after some aliases."""
    while isinstance(binding, Alias):
        binding = binding.fallback
    return binding


def definitions_in(scope: Symbol) -> dict[str, Symbol]:
    """Return all that a scope defines, by name, whether or not it offers that."""
    bindings = {**scope.locals, **scope.members}.values()
    return {symbol.name: symbol for symbol in map(definition_in, bindings) if symbol}
