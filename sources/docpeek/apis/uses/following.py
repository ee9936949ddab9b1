"""Following a project's expressions to the names of a library."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docpeek.apis.diff.versions import Version
from docpeek.apis.uses.library import Library, LibraryValue
from docpeek.apis.uses.project import Project
from docpeek.model.code import (
    EXPORTED,
    Call,
    Class,
    Expression,
    Function,
    Instance,
    Literal,
    Member,
    Module,
    Name,
    Scope,
)
from docpeek.model.query import checkpoint

_DEPTH_MAX = 100
_BASES_MAX = 100
_VALUES_MAX = 8
_FEW_STARS = 8  # a scope with more, such as an index file, has them looked up by name
_ANY_NAME = "*"
_FOREIGN = Literal()  # known to be neither the library's nor the project's

# The project's modules, classes and functions stand for themselves, and a class for its values.
_Value = LibraryValue | Module | Class | Function | Literal


class _Starred(NamedTuple):
    """A name as a scope gets it from the modules that it takes everything from."""

    scope: Scope
    name: str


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


def uses_of(project: Project, version: Version) -> Uses:
    """Return where a project uses the names of one version of a library."""
    library = Library(version, project.syntax)
    follower = _Follower(project, library)
    uses = Uses(defaultdict(set), defaultdict(set), defaultdict(set))
    for file in project.files:
        for expression, line, is_import in file.mentions:
            checkpoint()
            place = Place(file.path, line, is_import)
            for name in follower.names_used_by(expression):
                uses.names[name].add(place)
            if not isinstance(expression, Member) or follower.values(expression):
                continue
            if not (owners := follower.values(expression.owner)):
                uses.unfollowed[expression.name].add(place)
            for owner in owners:
                if isinstance(owner, LibraryValue) and library.is_module(owner):
                    uses.unlisted[f"{owner.name}.{expression.name}"].add(place)
    return uses


class _Follower:
    """Works out what the project's expressions may be. One of unknown type has no values."""

    def __init__(self, project: Project, library: Library) -> None:
        self._project, self._library = project, library
        self._values: dict[object, list[_Value]] = {}
        self._attributes: dict[tuple[Class, str], list[_Value]] = {}
        self._stars_by_name: dict[Scope, defaultdict[str, list[Module]]] = {}
        self._depth = 0

    def names_used_by(self, expression: Expression) -> Iterator[str]:
        """Yield the library's names that an expression is, or that it constructs."""
        is_call = isinstance(expression, Call)
        values = self.values(expression.callee if isinstance(expression, Call) else expression)
        for value in [*values, *self._bases(values)] if is_call else values:
            if isinstance(value, LibraryValue) and not value.is_instance:
                # A constructor may be a base's, and then that base is what lists its parameters.
                yield from self._library.constructors(value) if is_call else [value.name]

    def values(self, expression: Expression | _Starred) -> list[_Value]:
        """Return what an expression may be. Each is worked out once."""
        if expression not in self._values and self._depth < _DEPTH_MAX:
            self._values[expression] = []  # which ends a circle
            self._depth += 1
            self._values[expression] = list(dict.fromkeys(self._evaluate(expression)))[:_VALUES_MAX]
            self._depth -= 1
        return self._values.get(expression, [])

    def _evaluate(self, expression: Expression | _Starred) -> Iterator[_Value]:
        """Yield the values of an expression, by the rule for its kind."""
        match expression:
            case Module():
                yield self._module(expression)
            case Name(name, scope, place):
                yield from self._variable(name, scope, place)
            case Member(owner, name):
                yield from (v for each in self.values(owner) for v in self._member(each, name))
            case Call(callee, is_decorator):
                for each in self.values(callee):
                    is_made = is_decorator and isinstance(each, LibraryValue) and each.is_instance
                    yield from [each] if is_made else self._result(each)
            case Instance(kind):
                for each in self.values(kind):
                    yield from (
                        self._library.instance(each) if isinstance(each, LibraryValue) else [each]
                    )
            case _Starred(scope, name):
                modules = (v for star in self._stars_with(scope, name) for v in self.values(star))
                members = (v for each in modules for v in self._member(each, name))
                yield from (each for each in members if each is not _FOREIGN)
            case Class() | Function():
                yield expression
            case Literal():
                yield _FOREIGN

    def _module(self, module: Module) -> _Value:
        if self._library.has_module(specifier := module.specifier):
            return LibraryValue(specifier)
        return module if self._project.has(module) or specifier.startswith(".") else _FOREIGN

    def _variable(self, name: str, scope: Scope, place: float) -> list[_Value]:
        current: Scope | None = scope
        while current:
            if bound := current.values_of(name, place, is_own=current is scope):
                return [value for each in bound for value in self.values(each)]
            if current.stars and (starred := self.values(_Starred(current, name))):
                return starred
            current = current.outer
        return [_FOREIGN]  # built in

    def _stars_with(self, scope: Scope, name: str) -> list[Module]:
        """Return the modules that a scope takes everything from, and that may have the name."""
        if len(scope.stars) <= _FEW_STARS:
            return scope.stars
        if scope not in self._stars_by_name:
            by_name = self._stars_by_name[scope] = defaultdict[str, list[Module]](list)
            for star in scope.stars:
                for offered in self._names_behind(star):
                    by_name[offered].append(star)
        return [*self._stars_by_name[scope][name], *self._stars_by_name[scope][_ANY_NAME]]

    def _names_behind(self, star: Module) -> set[str]:
        """Return the names in a module, and in the modules that it takes everything from."""
        names, seen, waiting = set(), set(), [star]
        for module in waiting:
            checkpoint()
            if isinstance(self._module(module), LibraryValue):
                names.add(_ANY_NAME)
            elif (file := self._project.file_of(module)) and file not in seen:
                seen.add(file)
                names.update(name.removeprefix(EXPORTED) for name in file.scope.bindings)
                waiting += file.scope.stars
        return names

    def _member(self, owner: _Value, name: str) -> Sequence[_Value]:
        match owner:
            case LibraryValue():
                return self._library.member(owner, name)
            case Module():
                return self._export(owner, name)
            case Class():
                holders = [owner, *self._bases([owner])]
                return [value for each in holders for value in self._defined_by(each, name)]
        return [_FOREIGN] if owner is _FOREIGN else []

    def _defined_by(self, kind: _Value, name: str) -> Sequence[_Value]:
        """Return the values of a member that one class itself gives its instances."""
        if isinstance(kind, LibraryValue):
            return self._library.member(kind._replace(is_instance=True), name)
        if not isinstance(kind, Class):
            return []
        if (kind, name) not in self._attributes:
            found = [
                v for each in kind.scope.bindings.get(name, ()) for v in self.values(each.value)
            ]
            self._attributes[kind, name] = list(dict.fromkeys(found))[:_VALUES_MAX]
        return self._attributes[kind, name]

    def _export(self, module: Module, name: str) -> list[_Value]:
        """Return what one of the project's modules offers under a name."""
        if file := self._project.file_of(module):
            for bound in (EXPORTED + name, name):
                if bound in file.scope.bindings:
                    return self._variable(bound, file.scope, math.inf)
            if starred := self.values(_Starred(file.scope, name)):
                return starred
        dot = "." * (not module.specifier.endswith("."))
        inner = Module(f"{module.specifier}{dot}{name}", module.importer)
        return [inner] if self._project.syntax.has_submodules and self._project.has(inner) else []

    def _result(self, callee: _Value) -> Sequence[_Value]:
        match callee:
            case Function(result):
                return self.values(result)
            case Class():
                return [callee]
            case LibraryValue():
                return self._library.result(callee)
        return []

    def _bases(self, values: list[_Value]) -> list[_Value]:
        """Return the bases of the project's classes among the values, at any remove."""
        found: dict[_Value, None] = {}
        waiting = list(values)
        while waiting and len(found) < _BASES_MAX:
            if isinstance(kind := waiting.pop(), Class):
                new = [v for base in kind.bases for v in self.values(base) if v not in found]
                found |= dict.fromkeys(new)
                waiting += new
        return list(found)
