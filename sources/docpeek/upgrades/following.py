"""Following a project's expressions to the names of a library."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from docpeek.analysis.identifiers import key_of
from docpeek.analysis.signatures import CONSTRUCTORS, calls_in, declared_type
from docpeek.model.entries import SiteEntry
from docpeek.model.query import checkpoint
from docpeek.upgrades.code import Project
from docpeek.upgrades.code import expressions as code
from docpeek.upgrades.code.typescript import DEFAULT, EXPORTED
from docpeek.upgrades.version import Version

_DEPTH_MAX = 150
_VALUES_MAX = 8
_TYPES = ("class", "exception", "interface", "type", "enum")
_WRAPPERS = re.compile(
    r"""^(["']|(\w+\.)?(Promise|Awaitable|Optional|Iterator|Generator)[<\[]|None \| """
    r"|(\w+\.)?Callable\[\[.*?\], ?)+"
)


class Place(NamedTuple):
    path: str
    line: int
    is_import: bool

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Uses(NamedTuple):
    names: dict[str, set[Place]]  # of the library, as code reaches them
    unfollowed: dict[str, set[Place]]  # the members that are taken of values of unknown type


class _Own(NamedTuple):
    """One of the project's files, classes or functions."""

    thing: code.File | code.Module | code.Class | code.Function


class _Theirs(NamedTuple):
    """One of the library's objects, or a value of one of its types."""

    name: str
    is_instance: bool = False
    receiver: str = ""  # of a method: the type that it was taken of


@dataclass(frozen=True)
class _Foreign:
    """Known to be neither."""


_Value = _Own | _Theirs | _Foreign


def uses_of(project: Project, version: Version) -> Uses:
    follower, uses = _Follower(project, version), Uses(defaultdict(set), defaultdict(set))
    for file in project.files:
        for expression, line, is_import in file.mentions:
            checkpoint()
            place = Place(file.path, line, is_import)
            for name in follower.names_used_by(expression):
                uses.names[name].add(place)
            if isinstance(expression, code.Member) and not follower.values(expression.owner):
                uses.unfollowed[expression.name].add(place)
    return uses


def _result_of(signature: str) -> str:
    """A type variable that also stands for `self` or `cls` means the receiver's type."""
    result = next((call.result for call in calls_in(signature)), "").strip("'\"")
    is_receiver = re.search(rf"\((self|cls): [^,]*\b{re.escape(result)}\b", signature)
    return "Self" if result and is_receiver else result


class _Follower:
    """An expression has no values if its type is unknown."""

    def __init__(self, project: Project, version: Version) -> None:
        self._project, self._version = project, version
        self._values: dict[object, list[_Value]] = {}
        self._depth = 0

    def names_used_by(self, expression: code.Expression) -> Iterator[str]:
        if isinstance(expression, code.Call):
            # The constructor may be a base's, and then that base is what lists its parameters.
            callees = self._with_bases(self.values(expression.callee))
            for name in (
                f"{c.name}.{m}" for c in callees if self._is_type(c) for m in CONSTRUCTORS
            ):
                if self._version.object_named(name):
                    yield name
            return
        for value in self.values(expression):
            if isinstance(value, _Theirs) and not value.is_instance:
                yield value.name

    def values(self, expression: code.Expression) -> list[_Value]:
        if expression not in self._values and self._depth < _DEPTH_MAX:
            self._values[expression] = []  # which ends a circle
            self._depth += 1
            self._values[expression] = list(dict.fromkeys(self._evaluate(expression)))[:_VALUES_MAX]
            self._depth -= 1
        return self._values.get(expression, [])

    def _evaluate(self, expression: code.Expression) -> Iterator[_Value]:
        match expression:
            case code.Module():
                yield self._module(expression)
            case code.Name(name, scope, place):
                yield from self._variable(name, scope, place)
            case code.Member(owner, name):
                yield from (v for each in self.values(owner) for v in self._member(each, name))
            case code.Call(callee, is_decorator):
                for each in self.values(callee):
                    is_made = is_decorator and isinstance(each, _Theirs) and each.is_instance
                    yield from [each] if is_made else self._result(each)
            case code.Instance(kind):
                for each in self.values(kind):
                    yield from self._instance(each) if isinstance(each, _Theirs) else [each]
            case code.Class() | code.Function():
                yield _Own(expression)
            case code.Literal():
                yield _Foreign()

    def _module(self, module: code.Module) -> _Value:
        version, specifier = self._version, module.specifier
        if self._project.domain == "py":
            top = specifier.partition(".")[0]
            is_theirs = bool(top) and (top in version.owners or version.object_named(top))
        else:
            package = "/".join(specifier.split("/")[: 1 + specifier.startswith("@")])
            # One without an entry of its own declares other modules, as Node's types do.
            is_theirs = package == version.site.project or (
                not version.listed.get(version.site.project) and specifier in version.owners
            )
        if is_theirs:
            return _Theirs(specifier)
        is_own = self._project.has(module) or specifier.startswith(".")
        return _Own(module) if is_own else _Foreign()

    def _variable(self, name: str, scope: code.Scope, place: int) -> list[_Value]:
        """What it was last bound to. A function may run after any binding of an outer scope."""
        current: code.Scope | None = scope
        while current:
            if (bindings := current.bindings.get(name)) and (
                current is scope or not current.is_class
            ):
                earlier = [each for each in bindings if each[0] <= place]
                if earlier or not current.is_class:
                    latest = max(at for at, _ in earlier or bindings)
                    chosen = (value for at, value in bindings if at == latest)
                    return [value for each in chosen for value in self.values(each)]
            if starred := self._starred(current, name):
                return starred
            current = current.outer
        return [_Foreign()]  # built in

    def _starred(self, scope: code.Scope, name: str) -> list[_Value]:
        key = scope, name
        if scope.stars and key not in self._values:
            self._values[key] = []
            modules = (value for star in scope.stars for value in self.values(star))
            found = (value for module in modules for value in self._member(module, name))
            self._values[key] = [
                value
                for value in found
                if isinstance(value, _Own) or (isinstance(value, _Theirs) and self._entry(value))
            ]
        return self._values.get(key, [])

    def _member(self, owner: _Value, name: str) -> list[_Value]:
        match owner:
            case _Theirs():
                return self._their_member(owner, name)
            case _Own(code.Module() as module):
                return self._export(module, name)
            case _Own(code.Class()):
                holders = [owner, *self._bases([owner])]
                return [value for each in holders for value in self._defined_by(each, name)]
        return [_Foreign()] if isinstance(owner, _Foreign) else []

    def _defined_by(self, kind: _Value, name: str) -> list[_Value]:
        match kind:
            case _Theirs():
                return self._their_member(kind._replace(is_instance=True), name)
            case _Own(code.Class(scope, _)):
                return [v for _, each in scope.bindings.get(name, ()) for v in self.values(each)]
        return []

    def _export(self, module: code.Module, name: str) -> list[_Value]:
        if file := self._project.file_of(module):
            for bound in (EXPORTED + name, name):
                if bound in file.scope.bindings:
                    return self._variable(bound, file.scope, 2**62)
            if starred := self._starred(file.scope, name):
                return starred
        dot = "." * (not module.specifier.endswith("."))
        inner = code.Module(f"{module.specifier}{dot}{name}", module.importer)
        return [_Own(inner)] if self._project.domain == "py" and self._project.has(inner) else []

    def _their_member(self, owner: _Theirs, name: str) -> list[_Value]:
        version = self._version
        for holder in [owner, *self._declared(owner)]:
            full = f"{holder.name}.{name}"
            if version.object_named(full) or full in version.owners:
                return [_Theirs(full, receiver=holder.name)]
        if owner.name == version.site.project and version.object_named(name):
            return [_Theirs(name)]  # a site's names may lack the package's
        # Without a default export, an import gets the module itself.
        return [owner] if name == DEFAULT and not owner.is_instance else []

    def _result(self, callee: _Value) -> list[_Value]:
        match callee:
            case _Own(code.Function(result)):
                return self.values(result)
            case _Own(code.Class()):
                return [callee]
            case _Theirs() if self._is_type(callee):
                return self._instance(callee)
            case _Theirs() if not callee.is_instance and (entry := self._entry(callee)):
                results = map(_result_of, self._version.signature_of(entry).split("\n"))
                kinds = (self._type_named(result, entry, callee.receiver) for result in results)
                return list(next(filter(None, kinds), []))
        return []

    def _declared(self, value: _Theirs) -> list[_Theirs]:
        """The type of a variable or a property."""
        entry = None if value.is_instance else self._entry(value)
        if not entry or entry.role in (*_TYPES, "module"):
            return []
        declared = declared_type(self._version.signature_of(entry))
        return self._type_named(declared, entry, value.receiver)

    def _type_named(self, text: str, user: SiteEntry, receiver: str) -> list[_Theirs]:
        """A value of the type that a signature of `user` names, if that is surely one type."""
        text = _WRAPPERS.sub("", text)
        found = re.match(r"[\w$.]++(?!(<.*>)?\[\])", text)
        name = found[0].rpartition(".")[2] if found else ""
        if name in ("this", "Self"):
            return [_Theirs(receiver, is_instance=True)] if receiver else []
        keyed = self._version.site.names.with_key(key_of(name)) if name else []
        types = [e for e in keyed if e.role in _TYPES and e.name.rpartition(".")[2] == name]
        home = user.name.partition(".")[0] if "/" in user.name else ""  # a package's subpath
        types = [
            e for e in types if e.name.startswith(home) and ("/" in e.name) == bool(home)
        ] or types
        types.sort(
            key=lambda e: (e.is_internal, e.path != user.path, e.name.count("."), e.priority)
        )
        return [_Theirs(types[0].name, is_instance=True)] if types else []

    def _instance(self, kind: _Theirs) -> list[_Value]:
        entry = self._entry(kind)
        return [_Theirs(entry.name, is_instance=True)] if entry else []

    def _bases(self, values: list[_Value]) -> list[_Value]:
        """Of the project's classes among them, at any remove."""
        found: list[_Value] = []
        waiting = list(values)
        while waiting:
            match waiting.pop(0):
                case _Own(code.Class(_, bases)):
                    new = [v for base in bases for v in self.values(base) if v not in found]
                    found += new
                    waiting += new
        return found

    def _with_bases(self, values: list[_Value]) -> list[_Theirs]:
        return [each for each in [*values, *self._bases(values)] if isinstance(each, _Theirs)]

    def _is_type(self, value: _Theirs) -> bool:
        entry = None if value.is_instance else self._entry(value)
        return bool(entry and entry.role in ("class", "exception"))

    def _entry(self, value: _Theirs) -> SiteEntry | None:
        return self._version.object_named(value.name)
