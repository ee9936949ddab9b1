"""A library as code sees it: what its names and its values have, and what calling them gives."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docpeek.analysis.signatures import CONSTRUCTORS, calls_in, declared_type
from docpeek.model.entries import SiteEntry
from docpeek.upgrades.version import Version

_CLASSES = ("class", "exception")
_TYPES = (*_CLASSES, "interface", "type", "enum")
# What code unwraps without a word: by `await`, by `with`, or by applying a decorator.
_WRAPPERS = re.compile(
    r"""^(["']|(\w+\.)?(Promise|Awaitable|Optional|Iterator|Generator)[<\[]|None \| """
    r"|(\w+\.)?Callable\[\[.*?\], ?)+"
)


class Theirs(NamedTuple):
    """One of the library's objects, or a value of one of its types."""

    name: str
    is_instance: bool = False
    receiver: str = ""  # of a method: the type that it was taken of


class Library:
    def __init__(self, version: Version) -> None:
        self._version = version
        scope, _, short = version.site.project.removeprefix("@types/").rpartition("__")
        self._package = f"@{scope}/{short}" if scope else short
        self._types: dict[str, list[SiteEntry]] = {}  # by short name
        for entry in (e for each in version.listed.values() for e in each if e.role in _TYPES):
            self._types.setdefault(entry.name.rpartition(".")[2], []).append(entry)

    def has_python_module(self, name: str) -> bool:
        top = name.partition(".")[0]
        return bool(top and (top in self._version.owners or self._version.object_named(top)))

    def has_script_module(self, specifier: str) -> bool:
        """A package without an entry of its own declares other modules, as Node's types do."""
        package = "/".join(specifier.split("/")[: 1 + specifier.startswith("@")])
        declares_others = not self._version.listed.get(self._package)
        return package == self._package or (declares_others and specifier in self._version.owners)

    def is_module(self, value: Theirs) -> bool:
        entry = self.entry(value)
        return not value.is_instance and bool(entry and entry.kind == "module")

    def entry(self, value: Theirs) -> SiteEntry | None:
        return self._version.object_named(value.name)

    def member(self, owner: Theirs, name: str) -> list[Theirs]:
        version = self._version
        for holder in [owner, *self._declared(owner)]:
            full = f"{holder.name}.{name}"
            if version.object_named(full) or full in version.owners:
                return [Theirs(full, receiver=holder.name)]
        if owner.name == self._package and version.object_named(name):
            return [Theirs(name)]  # a site's names may lack the package's
        # Without a default export, an import gets the module itself.
        return [owner] if name == "default" and not owner.is_instance else []

    def instance(self, kind: Theirs) -> list[Theirs]:
        entry = self.entry(kind)
        return [Theirs(entry.name, is_instance=True)] if entry else []

    def result(self, callee: Theirs) -> list[Theirs]:
        if callee.is_instance or not (entry := self.entry(callee)):
            return []
        if entry.role in _CLASSES:
            return self.instance(callee)
        results = map(_result_of, self._version.signature_of(entry).split("\n"))
        kinds = (self._type_named(result, entry, callee.receiver) for result in results)
        return next(filter(None, kinds), [])

    def constructors(self, kind: Theirs) -> Iterator[str]:
        entry = None if kind.is_instance else self.entry(kind)
        names = (
            f"{kind.name}.{short}" for short in CONSTRUCTORS if entry and entry.role in _CLASSES
        )
        return filter(self._version.object_named, names)

    def _declared(self, value: Theirs) -> list[Theirs]:
        """The type of a variable or a property."""
        entry = None if value.is_instance else self.entry(value)
        if not entry or entry.role in (*_TYPES, "module"):
            return []
        declared = declared_type(self._version.signature_of(entry))
        return self._type_named(declared, entry, value.receiver)

    def _type_named(self, text: str, user: SiteEntry, receiver: str) -> list[Theirs]:
        """A value of the type that a signature of `user` names. Of namesakes, the nearest."""
        found = re.match(r"[\w$.]++(?!(<.*>)?\[\])", _WRAPPERS.sub("", text))
        name = found[0].rpartition(".")[2] if found else ""
        if name in ("this", "Self"):
            return [Theirs(receiver, is_instance=True)] if receiver else []

        def distance(kind: SiteEntry) -> tuple[object, ...]:
            is_elsewhere = _subpath(kind) != _subpath(user)
            return is_elsewhere, kind.is_internal, kind.path != user.path, kind.name.count(".")

        nearest = min(self._types.get(name, ()), key=distance, default=None)
        return [Theirs(nearest.name, is_instance=True)] if nearest else []


def _subpath(entry: SiteEntry) -> str:
    return entry.name.partition(".")[0] if "/" in entry.name else ""


def _result_of(signature: str) -> str:
    """A type variable that also stands for `self` or `cls` means the receiver's type."""
    result = next((call.result for call in calls_in(signature)), "").strip("'\"")
    is_receiver = re.search(rf"\((self|cls): [^,]*\b{re.escape(result)}\b", signature)
    return "Self" if result and is_receiver else result
