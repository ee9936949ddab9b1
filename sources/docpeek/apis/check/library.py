"""A project's packages as its code sees them, read from their source."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from docpeek.analysis.signatures import read_type
from docpeek.apis.arguments import mismatch_of, passed
from docpeek.apis.environment import Environment
from docpeek.apis.lookup import Resolver
from docpeek.apis.uses.project import Project
from docpeek.apis.uses.values import (
    ANYTHING,
    UNKNOWN,
    Instance,
    LibraryValue,
    Promise,
    Value,
    Values,
    values_of_type,
)
from docpeek.model.api import (
    CALL,
    CONSTRUCTORS,
    DEFAULT,
    GETTER,
    ITSELF,
    Reference,
    Signature,
    Symbol,
    TypeRef,
)
from docpeek.model.code import Call, Expression, Module

_ASYNC = ("Promise", "AsyncIterator", "AsyncGenerator", "AsyncIterable")
_Receiver = object()  # stands for the type of a method's receiver
_ALIASES_MAX = 10  # of type aliases within each other
_OVERLOADS_MAX = 50  # whose results are followed


@dataclass(frozen=True, slots=True)
class Known(LibraryValue):
    """A package's module, class or function, or a value of one of its types."""

    symbol: Symbol
    is_instance: bool = False
    is_exact: bool = True  # False if it may be one of the type's heirs
    receiver: Value = None  # what it was taken of, if it is a type's member

    @property
    def is_bound(self) -> bool:
        """Whether it was taken of an instance, and not of a class."""
        receiver = self.receiver
        return isinstance(receiver, Instance) or bool(getattr(receiver, "is_instance", False))


class SourceLibrary:
    """Follows members, calls and types through the source of all that a project can import."""

    outside = UNKNOWN

    def __init__(self, environment: Environment, project: Project) -> None:
        self.environment, self.resolver, self._project = environment, Resolver(environment), project
        self.definitions = functools.cache(self._definitions)
        self.signatures = functools.cache(self._signatures)
        self.typed = functools.cache(self._typed)
        self._inferred = functools.cache(environment.inferred)
        self._import = functools.cache(self._find_module)
        self._aliases = 0  # that are being expanded

    def module(self, module: Module) -> Known | None:
        return self._import(module.specifier, module.importer)

    def is_own(self, module: Module) -> bool:
        """Return whether an import finds the project's own code before any package's."""
        importer = str(self._project.top / module.importer)
        is_redirected = self.environment.is_redirected(module.specifier, importer)
        return is_redirected or self._project.shadows(module)

    def builtin(self, name: str) -> Sequence[Value | Expression]:
        module = self.resolver.module(self.environment.builtins)
        return (module and self.member(Known(module), name)) or ANYTHING

    def member(self, owner: Known, name: str, receiver: Value = None) -> list[Value | Expression]:
        symbol = owner.symbol
        if not (found := self.definitions(symbol, name, owner.is_instance)) and name == DEFAULT:
            return [owner] if symbol.kind == "module" else []  # an import then gets the module
        if name == DEFAULT:
            found = self.definitions(symbol, ITSELF, False) or found
        taken_of = None if symbol.kind == "module" else receiver or owner
        return [v for each in found for v in (self._value(each, taken_of) if each else ANYTHING)]

    def instance(self, kind: Known) -> Values:
        symbol = kind.symbol
        if kind.is_instance or symbol.is_function or symbol.kind == "module":
            return ANYTHING
        if symbol.is_value and not symbol.members:  # a type alias
            return self._aliased(symbol)
        is_followed = self.environment.is_followed(symbol, self.resolver)
        return [Known(symbol, is_instance=True, is_exact=False)] if is_followed else ANYTHING

    def result(self, callee: Known, call: Call) -> Sequence[Value | Expression]:
        symbol, resolver = callee.symbol, self.resolver
        if symbol.kind == "class" and not callee.is_instance:
            is_exact = callee.is_exact and not resolver.member(symbol, "__new__")
            is_plain = self.environment.makes_itself(symbol, resolver)
            return [Known(symbol, is_instance=True, is_exact=is_exact)] if is_plain else ANYTHING
        ways = self.signatures(symbol, callee.is_instance)
        if not ways or len(ways) > _OVERLOADS_MAX:
            return ANYTHING
        fitting = [way for way in ways if not mismatch_of(way[1], call)] if ways[1:] else []
        # Of overloads that the arguments cannot tell apart, the first holds.
        fitting = list({_types_given(way[1], call): way for way in reversed(fitting)}.values())
        receiver = callee if callee.is_instance and symbol.kind == "class" else callee.receiver
        return [
            v for user, each in fitting[::-1] or ways for v in self._returned(user, each, receiver)
        ]

    def _find_module(self, specifier: str, importer: str) -> Known | None:
        if specifier.startswith(".") or self.is_own(Module(specifier, importer)):
            return None
        found = self.environment.resolve_import(specifier, str(self._project.top / importer))
        module = self.resolver.module(found) if found else None
        return Known(module) if module else None

    def _definitions(self, owner: Symbol, name: str, of_instance: bool) -> Sequence[Symbol | None]:
        """Return what may be `owner.name`. None stands for what an unknown base may have."""
        resolver, environment = self.resolver, self.environment
        if owner.made_by:  # a variable that may have been assigned again
            return [None]
        if not (found := resolver.member(owner, name)):
            return []
        if owner.kind == "module":
            # Which of several imports holds, as under `try`, is decided when the module runs.
            aliases = resolver.aliases_to(owner, name) if environment.runs_imports else ()
            others = filter(None, (resolver.follow(each.fallback) for each in aliases))
            # Null stands for no object, and a module for a guess at what a lazy import means.
            real = (e for e in others if e.value != "None" and bool(e.scope) == bool(found.scope))
            return list(dict.fromkeys([found, *real]))
        is_class, definitions = owner.kind == "class", list[Symbol | None]()
        has_sides = is_class and environment.has_static_scope and name not in CONSTRUCTORS
        holders = [each for each in resolver.lineage(owner) if name in each.members]
        for holder in resolver.lineage(owner):
            member = resolver.member(holder, name) if holder in holders else None
            if member and has_sides and not member.is_member and of_instance:
                return [None]  # a namespace's function has taken the place of any such method
            if holder in holders and not (
                member and has_sides and _is_of_other_side(member, of_instance)
            ):
                definitions.append(member)
                if is_class:  # in a union or an intersection, the others count too
                    break
            elif (
                (name in holder.other_names and environment.is_reassigned(holder, name))
                or not all(base for _, base in resolver.bases(holder))
                or not (holder.complete or is_class)
            ):
                definitions.append(None)
        return list(dict.fromkeys(definitions)) if holders else [found]

    def _signatures(self, callee: Symbol, is_instance: bool) -> list[tuple[Symbol, Signature]]:
        """Return the ways to call a function or a value, each after the symbol that declares it."""
        if callee.kind == "class":
            holders: Sequence[object] = self.definitions(callee, CALL, True) if is_instance else ()
            if not all(holders):
                return []
        else:
            lineage = self.resolver.lineage(callee)
            if not all(found for each in lineage for _, found in self.resolver.bases(each)):
                return []
            if any(each.kind == "class" or not (each.complete or each.calls) for each in lineage):
                return []
            holders = [*lineage, *(each.members.get(CALL) for each in lineage)]
        return [(each, call) for each in holders if isinstance(each, Symbol) for call in each.calls]

    def _value(self, symbol: Symbol, receiver: Value) -> Sequence[Value | Expression]:
        """Return the value of a module's or a type's member."""
        if symbol.kind == "class" and symbol.other_calls:  # its name is bound in other ways too
            return ANYTHING
        if not symbol.is_value:
            is_callable = symbol.is_function or symbol.kind in ("class", "module", "enum")
            return [Known(symbol, is_instance=False, receiver=receiver if is_callable else None)]
        has_descriptors = self.environment.has_descriptors
        if has_descriptors and receiver and not Known(symbol, receiver=receiver).is_bound:
            return ANYTHING
        if symbol.members:  # its type is written out
            return [Known(symbol, is_instance=True)]
        if symbol.type and not symbol.type.target.endswith(("TypeAlias", "Final")):
            return [
                UNKNOWN if isinstance(v, Known) and self.resolver.member(v.symbol, GETTER) else v
                for v in self.typed(symbol.type, symbol, receiver)
            ] or ANYTHING
        if call := self._inferred(symbol, receiver):
            return [call]
        return [Known(symbol)] if symbol.value and not receiver else ANYTHING

    def _returned(
        self, callee: Symbol, signature: Signature, receiver: Value
    ) -> Sequence[Value | Expression]:
        if not signature.returns:
            return [self._inferred(callee, receiver)]
        found = tuple(self.typed(signature.returns, callee, receiver))
        is_wrapped = signature.is_async and not signature.returns.target.endswith(_ASYNC)
        return [Promise(found)] if is_wrapped else found

    def _typed(self, kind: TypeRef, user: Symbol, receiver: Value) -> Values:
        """Return the values of a type that a symbol's signature has."""

        def named(inner: TypeRef) -> Values:
            if inner.target.rpartition(".")[2] in ("Self", "this"):
                return [_Receiver]
            if self._is_type_parameter(inner.target, user):
                return ANYTHING
            if unnamed := self.environment.unnamed(inner, user):
                return [Known(unnamed)]
            is_plain = inner.target and not inner.text.startswith("import(")
            found = self.resolver.find(Reference(inner.target, user.scope)) if is_plain else None
            return [Known(found)] if found else ANYTHING

        def instance(found: Value) -> Values:
            if found is not _Receiver:
                return self.instance(found) if found else ANYTHING
            if isinstance(receiver, Known):
                return [Known(receiver.symbol, True, receiver.is_exact)]
            return [receiver if isinstance(receiver, Instance) else UNKNOWN]

        return values_of_type(kind, named, instance)

    def _is_type_parameter(self, name: str, user: Symbol | None) -> bool:
        while user and user.kind != "module":
            if name in user.type_parameters:
                return True
            user = self.resolver.owner(user)
        return False

    def _aliased(self, alias: Symbol) -> Values:
        """Return the values of the type that a variable is assigned, as in `Key = str | bytes`."""
        if alias.made_by or not alias.value or self._aliases >= _ALIASES_MAX:
            return ANYTHING
        self._aliases += 1
        try:
            return self.typed(read_type(alias.value), alias, None)
        finally:
            self._aliases -= 1


def _types_given(signature: Signature, call: Call) -> object:
    """Return the types that an overload declares for a call's arguments, if all have a place.

    Otherwise it is the signature itself, which equals no other overload's.
    """
    has_rest = call.has_more_arguments or call.has_more_keywords or "self:" in signature.text
    given = tuple(each.type for each, _, _ in passed(signature, call))
    is_whole = len(given) == len(call.arguments) + len(call.keywords) and not has_rest
    return given if is_whole else signature


def _is_of_other_side(member: Symbol, of_instance: bool) -> bool:
    return member.is_member and member.is_static == of_instance
