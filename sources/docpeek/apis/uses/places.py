"""Where a project uses one version of a library, by the names that its site or package lists."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from docpeek.apis.arguments import passed
from docpeek.apis.diff.versions import Version
from docpeek.apis.uses.following import Follower
from docpeek.apis.uses.project import Project
from docpeek.apis.uses.values import (
    UNKNOWN,
    Collection,
    LibraryValue,
    Value,
    Values,
    values_of_type,
)
from docpeek.model.api import DEFAULT, TypeRef
from docpeek.model.code import Call, Class, CodeSyntax, Expression, File, Member, Module, Record
from docpeek.model.entries import SiteEntry
from docpeek.model.query import checkpoint

_CLASSES = ("class", "exception")
_TYPES = (*_CLASSES, "interface", "type", "enum")


class Place(NamedTuple):
    """A line of the project's code."""

    path: str
    line: int
    is_import: bool

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Uses(NamedTuple):
    """The places where a project uses names."""

    names: dict[str, set[Place]]  # of the library, as code reaches them
    unlisted: dict[str, set[Place]]  # taken from one of its modules, which does not show them
    unfollowed: dict[str, set[Place]]  # the members that are taken of values of unknown type
    passed: dict[Place, list[tuple[str, Call | Record]]]  # what is called or written out there


@dataclass(frozen=True, slots=True)
class Listed(LibraryValue):
    """One of the library's objects, or a value of one of its types."""

    name: str
    is_instance: bool = False
    receiver: str = ""  # of a method: the type that it was taken of


class _ListedLibrary:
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


def uses_of(project: Project, version: Version) -> Uses:
    """Return where a project uses the names of one version of a library."""
    finder = _Finder(project, version)
    for file in map(project.file, project.chosen):
        finder.read(file, project.shown(file.path))
    return finder.uses


class _Finder:
    """Collects the uses, a file at a time."""

    def __init__(self, project: Project, version: Version) -> None:
        self._version, self._library = version, _ListedLibrary(version, project.syntax)
        self._follower = Follower(project, self._library)
        self.uses = Uses(defaultdict(set), defaultdict(set), defaultdict(set), defaultdict(list))

    def read(self, file: File, path: str) -> None:
        follower, uses = self._follower, self.uses
        for expression, start, _, way in file.mentions:
            checkpoint()
            place = Place(path, file.line_at(start), way == "import")
            if isinstance(expression, Call):
                self._read_call(expression, place, file)
                continue
            # What `require` gives stands for the default export only where it is called.
            objects = list(self._objects(expression))
            for value in list(filter(self._library.is_module, objects)) or objects:
                uses.names[value.name].add(place)
            if not isinstance(expression, Member) or any(follower.values(expression)):
                continue
            if not any(owners := follower.values(expression.owner)):
                uses.unfollowed[expression.name].add(place)
            for owner in owners:
                if isinstance(owner, Listed) and self._library.is_module(owner):
                    uses.unlisted[f"{owner.name}.{expression.name}"].add(place)

    def _objects(self, expression: Expression) -> Iterator[Listed]:
        values = self._follower.values(expression)
        return (e for e in values if isinstance(e, Listed) and e.name and not e.is_instance)

    def _read_call(self, call: Call, place: Place, file: File) -> None:
        """Note the constructors that a call runs, and the options that it is given."""
        callees, uses = list(self._objects(call.callee)), self.uses
        for callee in callees:
            if any(map(self._library.is_module, callees)):
                uses.names[callee.name].add(place)
            uses.passed[place].append((callee.name, call))
            for kind, record in self._options(callee, call):
                uses.names[kind.name].add(place)
                uses.passed[place].append((kind.name, record))
                for name, (_, start) in record.keys.items():
                    for key in self._library.member(kind, name):
                        uses.names[key.name].add(place._replace(line=file.line_at(start)))
        own = (each for each in self._follower.values(call.callee) if isinstance(each, Class))
        bases = (base for each in own for base in self._follower.lineage(each))
        # A constructor may be a base's, and then that base is what lists its parameters.
        for kind in (*callees, *(each for each in bases if isinstance(each, Listed))):
            for name in self._library.constructors(kind):
                uses.names[name].add(place)
                uses.passed[place] += [(name, call)] * (kind in callees)

    def _options(self, callee: Listed, call: Call) -> Iterator[tuple[Listed, Record]]:
        """Yield each object that a call writes out, after the type that it is meant as."""
        entry = self._library.entry(callee) if call.records else None
        for signature in self._version.symbol_of(entry).calls if entry else ():
            for parameter, value, _ in passed(signature, call):
                if entry and isinstance(value, Record):
                    kinds = self._library.values_of(parameter.type, entry)
                    yield from ((each, value) for each in kinds if isinstance(each, Listed))
