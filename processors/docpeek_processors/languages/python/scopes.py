"""The names that a Python module or class binds, and which binding of each a program gets."""

import builtins
import collections.abc
import functools
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from docpeek.plugin.apis import (
    Alias,
    Base,
    Binding,
    LazyMapping,
    Parameter,
    ParameterKind,
    Reference,
    Signature,
    Span,
    Symbol,
    definition_in,
    spanning,
)
from docpeek_processors.languages.python.expressions import DOTTED

METACLASS = "metaclass="  # the key under which a class has that among its locals
ANY_CALL = Signature(
    "(*args, **kwargs)",
    (
        Parameter("args", "*args", ParameterKind.VAR_POSITIONAL, required=False),
        Parameter("kwargs", "**kwargs", ParameterKind.VAR_KEYWORD, required=False),
    ),
)
_WAYS_MAX = 8  # in which one name is bound
_MEMBERLESS = {"builtins.object", "abc.ABC", "typing.Generic", "typing_extensions.Generic"}


def is_standard(module: str) -> bool:
    """Return whether a module belongs to the standard library, or is its backport."""
    top = module.partition(".")[0]
    return top in sys.stdlib_module_names or top == "typing_extensions"


class Import(NamedTuple):
    """One name that an import statement binds."""

    target: Reference
    is_export: bool = False  # as `import x as x` is by convention
    is_for_types: bool = False  # whether only a type checker runs it
    is_in_stub: bool = False
    span: Span | None = None


@dataclass(eq=False)
class Scope:
    """A module or a class while it is being read."""

    path: tuple[str, ...]  # the scope of its members
    # Of the ways in which a name is bound, the first that works holds.
    bindings: dict[str, list[Binding | Import]] = field(default_factory=dict)
    # By name, the steps that bind it and that wait until someone asks for it
    postponed: dict[str, list[Callable[[], None]]] = field(default_factory=dict)
    order: dict[str, None] = field(default_factory=dict)  # its names, whether bound or postponed
    other_names: set[str] = field(default_factory=set)
    overloaded: set[str] = field(default_factory=set)  # the functions whose code is still to come
    stars: list[str] = field(default_factory=list)  # the modules that it imports everything from
    exports: dict[str, None] | None = None  # `__all__` in order, as far as it is spelt out
    has_more_exports: bool = False
    is_exception: bool = False
    attributes: list[Symbol] = field(default_factory=list)  # that its constructor sets
    is_lazy: bool = False  # whether it imports on demand what it shows to a type checker

    @property
    def is_class(self) -> bool:
        return len(self.path) > 1

    def bind(self, name: str, way: Binding | Import, *, replaces: bool = False) -> None:
        first, ways = self.first(name), self.bindings.setdefault(name, [])
        self.order.setdefault(name)
        if first and first.is_value and not first.doc and isinstance(way, Symbol) and way.is_value:
            ways[0] = replace(first, doc=way.doc)  # a variable may be documented where it is set
        ways.insert(0 if replaces else len(ways), way)
        # A variable is often a stand-in, or wraps what was defined under its name.
        ways.sort(key=lambda way: isinstance(way, Symbol) and way.kind in ("data", "attribute"))
        del ways[_WAYS_MAX:]

    def define(self, symbol: Symbol, *, replaces: bool, is_overload: bool) -> None:
        """Bind a function or a class, or add it to the overloads that went before it."""
        name = symbol.name
        if name in self.overloaded and (earlier := self.first(name)):
            self.bindings[name][0] = _with_overload(earlier, symbol, is_overload=is_overload)
        else:
            self.bind(name, symbol, replaces=replaces)
            is_overload &= self.first(name) is symbol
        if is_overload:
            self.overloaded.add(name)
        else:
            self.overloaded.discard(name)

    def postpone(self, name: str, step: Callable[[], None]) -> None:
        """Let a step that defines a name wait, unless the name is bound in some way already."""
        self.order.setdefault(name)
        if name in self.bindings:
            step()
        else:
            self.postponed.setdefault(name, []).append(step)

    def ways(self, name: str) -> list[Binding | Import]:
        """Return the ways in which a name is bound, after the steps that waited for this."""
        steps = self.postponed.pop(name, [])  # since each asks for the name in turn
        try:
            while steps:
                steps[0]()
                del steps[0]
        finally:
            if steps:  # the time for indexing ran out, and the answer may yet need the name
                self.postponed[name] = steps
        return self.bindings.get(name, [])

    def first(self, name: str) -> Symbol | None:
        """Return the definition of a name, unless an import goes before it."""
        way = next(iter(self.ways(name)), None)
        return way if isinstance(way, Symbol) else None

    def base(self, name: str, heir: str, module: "Scope") -> Base | None:
        """Return a base of the class `heir` in this scope; None if it can give no members."""
        head, _, rest = name.partition(".")
        is_own = head in self.bindings or head in self.postponed
        home = self if is_own and head != heir else module
        way = next(iter(ways := home.bindings.get(head, [])), None)
        others = len({getattr(each, "target", None) for each in ways}) > 1  # a stub's may repeat it
        target = Reference(name, home.path)
        if not (way or module.stars or head in home.postponed) and hasattr(builtins, head):
            target = target._replace(module="builtins")
        # In `class A(A)`, the base is the import that the class then replaces.
        elif isinstance(way, Import) and (
            head == heir or (is_standard(way.target.module) and not others)
        ):
            target = way.target._replace(name=f"{way.target.name}.{rest}".strip("."))
        if target.module == "typing" and (real := _real_base(target.name)):
            target = target._replace(module=real[0], name=real[1])
        is_memberless = name == "object" or f"{target.module}.{target.name}" in _MEMBERLESS
        return None if is_memberless else Base(target)

    def add_stub(self, stub: "Scope") -> None:
        """Take over what a stub file declares for this scope."""
        self.stars += stub.stars
        if stub.exports:
            self.exports = (self.exports or {}) | stub.exports
        for name in stub.order:
            if name in stub.postponed:
                self.postpone(name, functools.partial(self._add_declared, stub, name))
            elif name in stub.bindings:
                self._add_declared(stub, name)

    def finish(self, symbol: Symbol) -> Symbol:
        """Return the symbol with this scope's names."""

        def postponed(name: str) -> Binding:
            """Return what a postponed name is bound to. A definition is always offered."""
            offered = [way for way in self.ways(name) if self._offers(name, way)]
            return self._chain(name, offered, is_package=symbol.is_package)

        members: dict[str, Binding] = {}
        hidden: dict[str, Binding] = {}
        for name, ways in self.bindings.items():
            offered = [way for way in ways if self._offers(name, way)]
            if offered:
                members[name] = self._chain(name, offered, is_package=symbol.is_package)
            # The scope's own code, such as a base in a stub, may rest on the other imports.
            withheld = [way for way in ways if way not in offered]
            if withheld and not definition_in(members.get(name)):
                hidden[name] = self._chain(name, offered + withheld, is_package=False)
        everything: Mapping[str, Binding] = members
        if self.postponed:
            names = (name for name in self.order if name in members or name in self.postponed)
            everything = LazyMapping(names, lambda name: members.get(name) or postponed(name))
        return replace(
            symbol,
            members=everything,
            locals=hidden,
            other_names=frozenset([*self.other_names, *hidden]),
            wildcard_imports=tuple(Alias(Reference("", self.path, s)) for s in self.stars[::-1]),
            exports=None if self.exports is None else tuple(self.exports),
            has_more_exports=self.has_more_exports,
        )

    def _add_declared(self, stub: "Scope", name: str) -> None:
        own, declared = self.first(name), stub.first(name)
        if own and declared and own.kind == declared.kind:
            self.bindings[name][0] = _with_stub(own, declared)
        elif own and declared and own.value + "".join(own.made_by) and not declared.is_type:
            # The stub says what it is, and the source how it is made.
            self.bindings[name][0] = replace(
                declared,
                span=own.span,
                doc=own.doc or declared.doc,
                value=own.value,
                made_by=own.made_by,
            )
        else:
            for way in stub.ways(name):
                self.bind(name, way)

    def _offers(self, name: str, way: Binding | Import) -> bool:
        """Return whether a program that runs finds the binding here."""
        if not isinstance(way, Import) or name in (self.exports or ()):
            return True
        return way.is_export if way.is_in_stub else self.is_lazy or not way.is_for_types

    def _chain(self, name: str, ways: list[Binding | Import], *, is_package: bool) -> Binding:
        """Return the first way, with the later ones as its fallbacks."""
        way, *later = ways
        fallback = self._chain(name, later, is_package=is_package) if later else None
        if isinstance(way, Alias):
            return way._replace(fallback=way.fallback or fallback)
        if not isinstance(way, Import):
            # Where branches define a class in several ways, the others may have more members.
            other = definition_in(fallback)
            if isinstance(way, Symbol) and way.complete and other and other.is_type:
                way = replace(way, complete=False)
            if isinstance(way, Symbol) and fallback and (way.is_function or way.is_type):
                is_defined = other is fallback and other.calls
                others = (*other.calls, *other.other_calls) if other and is_defined else (ANY_CALL,)
                way = replace(way, other_calls=(*way.other_calls, *others))
            return way
        if way.is_export:
            return Alias(way.target, fallback, "stated", span=way.span)
        # A package without `__all__` is there to offer what it imports. So is a module that
        # stands in front of a private one with its name in it, as `tricks` of `_tricks_impl`.
        is_front = f"._{self.path[0].rpartition('.')[2]}" in way.target.module
        is_open = self.exports is None or self.has_more_exports
        offers_imports = (is_package or is_front) and is_open and name[0] != "_"
        is_implied = offers_imports and way.target.name and not is_standard(way.target.module)
        return Alias(way.target, fallback, "implied" if is_implied else "", span=way.span)


def _real_base(name: str) -> tuple[str, str] | None:
    """Return the module and the name of the class that one of `typing`'s aliases stands for."""
    if name in ("Dict", "FrozenSet", "List", "Set", "Tuple"):
        return "builtins", name.lower()
    return ("_collections_abc", name) if name in collections.abc.__all__ else None


def _with_overload(function: Symbol, other: Symbol, *, is_overload: bool) -> Symbol:
    """Return a function with one more overload, or else with the code behind them all."""
    first, *rest = function.signatures
    # The notes of the last declaration that has any are shown, once.
    first = first._replace(notes=other.signatures[0].notes or first.notes)
    added = [each._replace(notes=()) for each in other.signatures if is_overload]
    # The code's own deprecation holds for all. An overload's counts only if each overload has one.
    keeps_note = is_overload and other.deprecation is not None
    return replace(
        function,
        span=spanning(function.span, other.span),
        decorators=tuple(dict.fromkeys(function.decorators + other.decorators)),
        signatures=(first, *rest, *added),
        doc=max(function.doc, other.doc, key=len),
        deprecation=function.deprecation if keeps_note else other.deprecation,
        errors=other.errors,
        other_calls=() if is_overload else other.signatures,
    )


def _with_stub(symbol: Symbol, stub: Symbol) -> Symbol:
    """Return a definition with the signatures of its stub, and with its own texts."""
    if stub.members:
        own, declared = (
            Scope((*s.scope, s.name), {name: [way] for name, way in s.members.items()})
            for s in (symbol, stub)
        )
        own.other_names.update(symbol.other_names)
        own.add_stub(declared)
        symbol = own.finish(symbol)
    first, *rest = stub.signatures
    is_typed = stub.type or stub.made_by
    own_bases, bases = ({b.target.name.rpartition(".")[2] for b in s.bases} for s in (symbol, stub))
    return replace(
        symbol,
        signatures=(first._replace(notes=symbol.signatures[0].notes), *rest),
        other_calls=symbol.other_calls or (*symbol.calls,) * symbol.is_function,
        complete=symbol.complete and bases <= own_bases,
        type=stub.type,
        value=stub.value if re.fullmatch(DOTTED, stub.value) else symbol.value,
        made_by=stub.made_by if is_typed else symbol.made_by,
        doc=symbol.doc or stub.doc,
        decorators=symbol.decorators + stub.decorators,
        deprecation=symbol.deprecation if stub.deprecation is None else stub.deprecation,
    )
