"""One version of a library as code sees it, by the names that its site or its package lists."""

from collections.abc import Iterable
from dataclasses import dataclass

from docpeek.apis.diff.versions import Version
from docpeek.apis.uses.values import (
    UNKNOWN,
    Collection,
    LibraryValue,
    Value,
    Values,
    values_of_type,
)
from docpeek.model.api import DEFAULT, TypeRef
from docpeek.model.code import Call, CodeSyntax, Module
from docpeek.model.entries import SiteEntry

_CLASSES = ("class", "exception")
_TYPES = (*_CLASSES, "interface", "type", "enum")


@dataclass(frozen=True, slots=True)
class Listed(LibraryValue):
    """One of the library's objects, or a value of one of its types."""

    name: str
    is_instance: bool = False
    receiver: str = ""  # of a method: the type that it was taken of


class ListedLibrary:
    """Follows members, calls and types through one version of a library."""

    outside = Listed("")  # stands for all that is known to be something else's

    def __init__(self, version: Version, syntax: CodeSyntax) -> None:
        self._version, self._syntax = version, syntax
        self._package = syntax.import_name(version.site.project)
        self._names = {name for name, entries in version.listed.items() if entries} | version.owners
        self._types: dict[str, list[SiteEntry]] = {}  # by short name
        for entry in (e for each in version.listed.values() for e in each if e.role in _TYPES):
            self._types.setdefault(entry.name.rpartition(".")[2], []).append(entry)

    def module(self, module: Module) -> Listed | None:
        is_own = self._syntax.is_library(module.specifier, self._package, self._names)
        return Listed(module.specifier) if is_own else None

    def builtin(self, name: str) -> Values:
        return [self.outside]

    def is_module(self, value: Listed) -> bool:
        entry = self.entry(value)
        return not value.is_instance and bool(entry and entry.kind == "module")

    def entry(self, value: Listed) -> SiteEntry | None:
        return self._version.object_named(value.name) if value.name else None

    def member(self, owner: Listed, name: str, receiver: Value = None) -> Values:
        if owner is self.outside:
            return [owner]
        version = self._version
        for holder in [owner, *self._declared(owner)]:
            full = f"{holder.name}.{name}"
            if version.object_named(full) or full in version.owners:
                return [Listed(full, receiver=holder.name)]
        if owner.name == self._package and version.object_named(name):
            return [Listed(name)]  # a site's names may lack the package's
        if name in ("__enter__", "__aenter__") and owner.is_instance:  # which are seldom listed
            return [Collection((owner,)).member(name)]
        # Without a default export, an import gets the module itself.
        return [owner] if name == DEFAULT and not owner.is_instance else []

    def instance(self, kind: Listed) -> Values:
        entry = self.entry(kind)
        return [Listed(entry.name, is_instance=True) if entry else self.outside]

    def result(self, callee: Listed, call: Call) -> Values:
        if callee is self.outside and not call.arguments:  # as for a literal
            return [callee]
        if callee.is_instance or not (entry := self.entry(callee)):
            return []
        if entry.role in _CLASSES:
            return self.instance(callee)
        calls = self._version.symbol_of(entry).calls
        kinds = (self.values_of(call.returns, entry, callee.receiver) for call in calls)
        return next(filter(any, kinds), [])

    def constructors(self, kind: Listed) -> Iterable[str]:
        """Return the names of a class's constructors."""
        entry = None if kind.is_instance else self.entry(kind)
        return self._version.constructors_of(kind.name) if entry and entry.role in _CLASSES else ()

    def values_of(self, kind: TypeRef | None, user: SiteEntry, receiver: str = "") -> Values:
        """Return the values of a type in the signature of `user`. Of namesakes, the nearest."""

        def distance(kind: SiteEntry) -> tuple[object, ...]:
            is_elsewhere = _subpath(kind) != _subpath(user)
            return is_elsewhere, kind.is_internal, kind.path != user.path, kind.name.count(".")

        def named(inner: TypeRef) -> list[str]:
            if (name := inner.target.rpartition(".")[2]) in ("this", "Self"):
                return [receiver] * bool(receiver)
            return [each.name for each in sorted(self._types.get(name, ()), key=distance)[:1]]

        if not kind:
            return [UNKNOWN]
        kind = kind.without(["Partial"]) if kind.target == "Partial" else kind
        return values_of_type(kind, named, lambda name: [Listed(name, is_instance=True)])

    def _declared(self, value: Listed) -> list[Listed]:
        """Return a value of the type that a variable or a property is declared to have."""
        entry = None if value.is_instance else self.entry(value)
        if not entry or entry.role in (*_TYPES, "module"):
            return []
        found = self.values_of(self._version.symbol_of(entry).type, entry, value.receiver)
        return [each for each in found if isinstance(each, Listed)]


def _subpath(entry: SiteEntry) -> str:
    """Return the module of a name such as `hono/cors.cors`, or nothing for the main one."""
    return entry.name.partition(".")[0] if "/" in entry.name else ""
