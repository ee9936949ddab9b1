"""Following names through imports, base classes and properties, one module at a time."""

import functools
import importlib.util
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from docpeek.plugin import Reader, checkpoint, limits, urls
from docpeek_processors.formats.installed.source import read_module
from docpeek_processors.formats.installed.symbols import Import, Symbol

_COMPILED = (".pyc", ".so", ".pyd")
_ANCESTORS_MAX = 100


class _Place(NamedTuple):
    """Where a module is, as URLs."""

    stem: str  # of its files
    suffixes: Sequence[str]  # those that it has a file for
    folders: Sequence[str]  # of its submodules


class Namespace:
    """The modules of some folders. Each is read when a name first leads to it."""

    def __init__(self, folders: Sequence[str], homes: dict[str, str], reader: Reader) -> None:
        """`homes` gives the folders of top-level packages that are not looked for."""
        self._folders, self._homes, self._reader = folders, homes, reader
        self._names_in = functools.cache(lambda folder: set(reader.names_in(folder)))
        self._place = functools.cache(self._locate)
        self.module = functools.cache(self._read)
        self.lineage = functools.cache(self._lineage)
        self._members: dict[tuple[Symbol, str], Symbol | None] = {}
        self._linked: dict[Path, str] = {}  # by folder, the first package that is a link to it

    def find(self, dotted: str) -> Symbol | None:
        """What a full name stands for."""
        parts = dotted.split(".")
        for end in range(max(1, len(parts) - 1), 0, -1):
            if found := self._walk(self.module(".".join(parts[:end])), parts[end:]):
                return found
        return self.module(dotted)

    def member(self, owner: Symbol, name: str) -> Symbol | None:
        if (key := (owner, name)) not in self._members:
            checkpoint()
            self._members[key] = None  # which ends a circle of imports
            self._members[key] = self._member(owner, name)
        return self._members[key]

    def bases(self, heir: Symbol) -> list[Symbol | str]:
        """One that cannot be found stays a name."""
        found = ((name, self._seen_from(heir, name)) for name in heir.bases)
        return [base if base and base.role == "class" else name for name, base in found]

    def type_of(self, symbol: Symbol) -> Symbol | None:
        """The class of a variable's or a property's value."""
        found = (self._seen_from(symbol, name) for name in symbol.value_types)
        if not (kind := next(found, None)) or kind.role != "class":
            return None
        if self.member(kind, "__get__") and symbol.role == "attribute":
            # A descriptor gives something else. An accessor's gives the class passed to it.
            return next((each for each in found if each and each.role == "class"), None)
        return kind

    def starred(self, module: Symbol) -> Iterator[Symbol | None]:
        """The modules that it imports everything from, at any remove; None for a missing one."""
        seen, waiting = {module.path}, list(module.stars)
        while waiting:
            if (name := waiting.pop()) not in seen:
                seen.add(name)
                yield (other := self.module(name))
                waiting += other.stars if other else ()

    def submodules(self, name: str) -> list[str]:
        """The short names of what could be imported from a package's folder."""
        place = self._place(name)
        files = (
            file for folder in (place.folders if place else ()) for file in self._names_in(folder)
        )
        stems = {file.rstrip("/").partition(".")[0] for file in files}
        return sorted(s for s in stems if s.isidentifier() and self._place(f"{name}.{s}"))

    def modules_from(self, name: str) -> Iterator[Symbol]:
        """A module and all those below it, without tests and folders of mere data."""
        inner = [
            module
            for short in self.submodules(name)
            if not (short.startswith("__") or self._holds_tests(name, short))
            if not self._is_repeat(f"{name}.{short}")
            for module in self.modules_from(f"{name}.{short}")
        ]
        if (module := self.module(name)) and (inner or self.has_file(name)):
            yield from (module, *inner)

    def _is_repeat(self, name: str) -> bool:
        """Whether a package is a link to a folder above it, or to where an earlier link led."""
        for link in filter(os.path.islink, map(urls.to_path, self.folders_of(name))):
            target = link.resolve()
            if link.parent.resolve().is_relative_to(target):
                return True
            if self._linked.setdefault(target, name) != name:
                return True
        return False

    def has_file(self, name: str) -> bool:
        return bool((place := self._place(name)) and place.suffixes)

    def folders_of(self, name: str) -> Sequence[str]:
        return place.folders if (place := self._place(name)) else ()

    def _holds_tests(self, above: str, short: str) -> bool:
        """Unlike `django.test` and `werkzeug.test`, which are for their users' tests."""
        if short != "test" or not (module := self.module(f"{above}.{short}")):
            return short in ("tests", "conftest")
        return module.is_package and not module.exports

    def _walk(self, symbol: Symbol | None, parts: Sequence[str]) -> Symbol | None:
        for part in parts:
            symbol = symbol and self.member(symbol, part)
        return symbol

    def _member(self, owner: Symbol, name: str) -> Symbol | None:
        if owner.role == "module":
            return (
                self._bound(owner, name)
                or self._from_stars(owner, name)
                or self.module(f"{owner.path}.{name}")
            )
        kind = owner if owner.role == "class" else self.type_of(owner)
        holder = next((c for c in (self.lineage(kind) if kind else ()) if name in c.bindings), None)
        return holder and self._bound(holder, name)

    def _bound(self, scope: Symbol, name: str) -> Symbol | None:
        for way in scope.bindings.get(name, ()):
            if isinstance(way, Symbol):
                return self._original(way, scope)
            if scope.offers(name, way) and (found := self._imported(way)):
                return found
        return None

    def _imported(self, way: Import) -> Symbol | None:
        module = self.module(way.module)
        if not (module and way.name):
            return module
        return self.member(module, way.name) or self.module(f"{way.module}.{way.name}")

    def _from_stars(self, module: Symbol, name: str) -> Symbol | None:
        for other in filter(None, map(self.module, reversed(module.stars))):
            is_open = other.exports is None or other.has_more_exports
            is_offered = name in (other.exports or ()) or (is_open and name[0] != "_")
            if is_offered and (found := self.member(other, name)):
                return found
        return None

    def _original(self, symbol: Symbol, scope: Symbol) -> Symbol:
        """What a plain `new = old` stands for, unless it has a text of its own."""
        if not symbol.same_as or symbol.docstring:
            return symbol
        is_sibling = scope.role == "class" and symbol.same_as in scope.bindings
        found = (
            self.member(scope, symbol.same_as)
            if is_sibling
            else self._seen_from(symbol, symbol.same_as)
        )
        return found if found and not found.is_variable else symbol

    def _seen_from(self, symbol: Symbol, dotted: str) -> Symbol | None:
        """What a name means in a symbol's module."""
        module, (head, *rest) = self.module(symbol.module), dotted.split(".")
        if not (module and head):
            return None
        # In `class A(A)`, the base is the import that the class then replaces.
        imports = (
            self._imported(w) for w in module.bindings.get(head, ()) if isinstance(w, Import)
        )
        start = self.member(module, head)
        start = next(filter(None, imports), None) if start in (None, symbol) else start
        return self._walk(start, rest)

    def _lineage(self, heir: Symbol) -> list[Symbol]:
        """The class and its ancestors. A base that two heirs share comes after both."""
        met, waiting = list[Symbol](), [(heir, frozenset([heir]))]
        while waiting and len(met) < _ANCESTORS_MAX:
            current, heirs = waiting.pop()
            met.append(current)
            bases = (b for b in reversed(self.bases(current)) if isinstance(b, Symbol))
            waiting += ((base, heirs | {base}) for base in bases if base not in heirs)
        return list(dict.fromkeys(reversed(met)))[::-1]

    def _locate(self, name: str) -> _Place | None:
        checkpoint()
        above, _, short = name.rpartition(".")
        if not short.isidentifier():
            return None
        if name in self._homes:
            return self._package(self._homes[name])
        portions: list[str] = []  # a package without __init__.py may lie in several folders
        for folder in self.folders_of(above) if above else self._folders:
            path = f"{folder}/{quote(short)}"
            if f"{short}/" in self._names_in(folder):
                if (package := self._package(path)).suffixes:
                    return package
                portions.append(path)
            if suffixes := self._suffixes(folder, short):
                return _Place(path, suffixes, ())
        return _Place("", (), portions) if portions else None

    def _package(self, folder: str) -> _Place:
        return _Place(f"{folder}/__init__", self._suffixes(folder, "__init__"), [folder])

    def _suffixes(self, folder: str, stem: str) -> list[str]:
        names = self._names_in(folder)
        compiled = (".so" for n in names if n.endswith(_COMPILED) and n.startswith(f"{stem}."))
        return [suffix for suffix in (".py", ".pyi") if stem + suffix in names] or list(compiled)

    def _read(self, name: str) -> Symbol | None:
        if not (place := self._place(name)):
            return None
        code, stub = (self._text(place, suffix) for suffix in (".py", ".pyi"))
        if code is None and stub is None:
            is_unread = bool(place.suffixes)
            return Symbol(name, name, "module", is_static=not is_unread, is_unread=is_unread)
        return read_module(name, code, stub, is_package=bool(place.folders))

    def _text(self, place: _Place, suffix: str) -> str | None:
        # An installer may link each file to its cache, but a folder that is a root binds as ever.
        is_own = any(place.stem.startswith(f"{home}/") for home in self._homes.values())
        reader = self._reader if is_own else self._reader.outside()
        if not (file := suffix in place.suffixes and reader.get(place.stem + suffix)):
            return None
        limits.PAGE.check(len(file.body), file.url)
        try:
            return importlib.util.decode_source(file.body)
        except (SyntaxError, ValueError, LookupError):  # Python could not import it either
            return None
