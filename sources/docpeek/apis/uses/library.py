"""A library as code sees it: what its names and its values have, and what calling them gives."""

from collections.abc import Iterator
from typing import NamedTuple

from docpeek.apis.diff.versions import Version
from docpeek.model.api import CONSTRUCTORS, DEFAULT, TypeRef
from docpeek.model.code import CodeSyntax
from docpeek.model.entries import SiteEntry

_CLASSES = ("class", "exception")
_TYPES = (*_CLASSES, "interface", "type", "enum")
# What code unwraps without a word: by `await` or `with`. Of `A & B`, the first is followed.
_WRAPPERS = ("Promise", "Awaitable", "Iterator", "Generator", "&")


class LibraryValue(NamedTuple):
    """One of the library's objects, or a value of one of its types."""

    name: str
    is_instance: bool = False
    receiver: str = ""  # of a method: the type that it was taken of


class Library:
    """Follows members, calls and types through one version of a library."""

    def __init__(self, version: Version, syntax: CodeSyntax) -> None:
        self._version, self._syntax = version, syntax
        self._package = syntax.import_name(version.site.project)
        self._names = {name for name, entries in version.listed.items() if entries} | version.owners
        self._types: dict[str, list[SiteEntry]] = {}  # by short name
        for entry in (e for each in version.listed.values() for e in each if e.role in _TYPES):
            self._types.setdefault(entry.name.rpartition(".")[2], []).append(entry)

    def has_module(self, specifier: str) -> bool:
        return self._syntax.is_library(specifier, self._package, self._names)

    def is_module(self, value: LibraryValue) -> bool:
        entry = self.entry(value)
        return not value.is_instance and bool(entry and entry.kind == "module")

    def entry(self, value: LibraryValue) -> SiteEntry | None:
        return self._version.object_named(value.name)

    def member(self, owner: LibraryValue, name: str) -> list[LibraryValue]:
        """Return what `owner.name` is, or nothing if the library does not show that."""
        version = self._version
        for holder in [owner, *self._declared(owner)]:
            full = f"{holder.name}.{name}"
            if version.object_named(full) or full in version.owners:
                return [LibraryValue(full, receiver=holder.name)]
        if owner.name == self._package and version.object_named(name):
            return [LibraryValue(name)]  # a site's names may lack the package's
        # Without a default export, an import gets the module itself.
        return [owner] if name == DEFAULT and not owner.is_instance else []

    def instance(self, kind: LibraryValue) -> list[LibraryValue]:
        entry = self.entry(kind)
        return [LibraryValue(entry.name, is_instance=True)] if entry else []

    def result(self, callee: LibraryValue) -> list[LibraryValue]:
        """Return what calling something gives, if its signature tells."""
        if callee.is_instance or not (entry := self.entry(callee)):
            return []
        if entry.role in _CLASSES:
            return self.instance(callee)
        calls = self._version.symbol_of(entry).calls
        kinds = (self._value_of(call.returns, entry, callee.receiver) for call in calls)
        return next(filter(None, kinds), [])

    def constructors(self, kind: LibraryValue) -> Iterator[str]:
        """Yield the names of a class's constructors."""
        entry = None if kind.is_instance else self.entry(kind)
        names = (
            f"{kind.name}.{short}" for short in CONSTRUCTORS if entry and entry.role in _CLASSES
        )
        return filter(self._version.object_named, names)

    def _declared(self, value: LibraryValue) -> list[LibraryValue]:
        """Return a value of the type that a variable or a property is declared to have."""
        entry = None if value.is_instance else self.entry(value)
        if not entry or entry.role in (*_TYPES, "module"):
            return []
        return self._value_of(self._version.symbol_of(entry).type, entry, value.receiver)

    def _value_of(self, kind: TypeRef | None, user: SiteEntry, receiver: str) -> list[LibraryValue]:
        """Return a value of a type that the signature of `user` has. Of namesakes, the nearest."""
        kind = kind and kind.without(_WRAPPERS)
        name = kind.target.rpartition(".")[2] if kind else ""
        if kind and name == "Callable" and kind.arguments:  # a decorator, which is applied at once
            return self._value_of(kind.arguments[-1], user, receiver)
        if name in ("this", "Self"):
            return [LibraryValue(receiver, is_instance=True)] if receiver else []

        def distance(kind: SiteEntry) -> tuple[object, ...]:
            is_elsewhere = _subpath(kind) != _subpath(user)
            return is_elsewhere, kind.is_internal, kind.path != user.path, kind.name.count(".")

        nearest = min(self._types.get(name, ()), key=distance, default=None)
        return [LibraryValue(nearest.name, is_instance=True)] if nearest else []


def _subpath(entry: SiteEntry) -> str:
    """Return the module of a name such as `hono/cors.cors`, or nothing for the main one."""
    return entry.name.partition(".")[0] if "/" in entry.name else ""
