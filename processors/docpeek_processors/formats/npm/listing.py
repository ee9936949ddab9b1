"""The names under which users know a package's declarations.

The main entry's names stand alone, and another's follow its specifier: `hono/cors.cors`.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote

from docpeek.plugin import Entry, checkpoint, limits
from docpeek_processors.formats.npm.modules import import_name, is_of_node
from docpeek_processors.formats.npm.package import Package
from docpeek_processors.formats.npm.symbols import DEFAULT, UNNAMED, Reference, Symbol

_UNEXPORTED = "_internal"  # holds the types that signatures use, and that cannot be imported
_INTERNAL_MODULE = re.compile(
    r"/(_|(dist|esm|cjs|index(\.js)?|internals?|compat|legacy|v\d+)(/|$))"
)
_INTERNAL_COMMENT = re.compile(r"@(internal|private|hidden|ignore)\b")
_DOMAIN = "js"
_TYPES = ("class", "interface", "type", "enum")
_DEPTH_MAX = 4  # of members of members
_ROUNDS = 2  # of unexported types that only other such types use


@dataclass(eq=False)
class Listed:
    """A symbol in its place on a page."""

    symbol: Symbol
    name: str
    page: str
    depth: int
    is_internal: bool
    members: "list[Listed]" = field(default_factory=list)
    bases: list[str] = field(default_factory=list)  # by their listed names
    is_whole: bool = True
    exports: list[str] = field(default_factory=list)  # of a module or a namespace

    @property
    def url(self) -> str:
        return f"{self.page}#{self.name}"

    @property
    def role(self) -> str:
        return "module" if self.symbol.role == "namespace" else self.symbol.role


class _Space(NamedTuple):
    """A module or a namespace."""

    prefix: str  # of its names
    symbol: Symbol
    exports: dict[str, Symbol]
    is_internal: bool


class Listing:
    """Each symbol has one place, under the first name that it is met by."""

    def __init__(self, package: Package) -> None:
        self._package, self._namespace = package, package.namespace
        self.places: dict[Symbol, Listed] = {}
        self.entries: dict[str, Entry] = {}
        self.aliases: defaultdict[str, list[str]] = defaultdict(list)
        self._holders: dict[Symbol, str] = {}  # of an unexported type, the first that is only that
        self._waiting: deque[Listed] = deque()  # for their members
        self._values: list[tuple[str, Listed]] = []  # default exports, by their module
        self._lent: list[tuple[Symbol, str, bool]] = []  # exports whose place is in a type
        self._list_modules()
        # Those that are missed later cost no export, and an heir says that it is not whole.
        self.missing = list(filter(package.depends_on, self._namespace.missing))
        self._list_members()
        done = 0
        for _ in range(_ROUNDS):
            users, done = list(self.places.values())[done:], len(self.places)
            for used in (used for user in users for used in self._types_used_by(user.symbol)):
                self._unexported(used)
            self._list_members()
        for symbol, name, is_internal in self._lent:
            if symbol in self.places:
                self._add(symbol, name, is_internal)
        for prefix, value in self._values:
            self._list_as_module(prefix, value)

    def results(self) -> dict[str, str]:
        """The listed type that each function returns, by the function's short name."""
        found: dict[str, str] = {}
        for symbol, listed in self.places.items():
            kinds = (self._namespace.find(result) for result in symbol.results)
            names = [self.places[kind].name for kind in kinds if kind and kind in self.places]
            if names and symbol.role != "method":
                found.setdefault(listed.name.rpartition(".")[2].lower(), names[0])
        return found

    def _list_modules(self) -> None:
        main = self._package.name
        self.aliases[f"{main}."].append("")
        ordered = sorted(
            self._package.modules,
            key=lambda s: (s != main, self._is_internal(s), s.count("/"), s.startswith("node:")),
        )
        spaces: deque[_Space] = deque()
        for specifier in ordered:
            scopes = self._package.modules[specifier]
            # One that is a value has that value's members, which are not its exports.
            wholes = map(self._namespace.assigned, scopes)
            is_value = any(whole and whole.is_value for whole in wholes)
            module = Symbol(specifier, "namespace", scopes[0], inner=scopes, is_whole=not is_value)
            exports = self._with_default_named(specifier, self._namespace.exports(scopes))
            is_internal = self._is_internal(specifier)
            if specifier == main:
                exports = self._namespace.globals | exports
                # The package's name is often that of its default export, and is then that one's.
                self._add(module, main + "/" * (main in exports), is_internal)
            elif exports:
                self._add(module, specifier, is_internal)
            spaces.append(_Space(self._prefix_of(specifier), module, exports, is_internal))
        if main not in self._package.modules and self._namespace.globals:
            scope = next(iter(self._namespace.globals.values())).scope
            top = Symbol("", "namespace", scope)
            spaces.appendleft(_Space("", top, self._namespace.globals, is_internal=False))
        while spaces:
            spaces += self._list_exports(spaces.popleft())

    def _prefix_of(self, specifier: str) -> str:
        return "" if specifier == self._package.name else f"{specifier}."

    def _is_internal(self, specifier: str) -> bool:
        return bool(_INTERNAL_MODULE.search(specifier.removeprefix(self._package.name)))

    def _with_default_named(self, specifier: str, exports: dict[str, Symbol]) -> dict[str, Symbol]:
        if not (symbol := exports.pop(DEFAULT, None)):
            return exports
        exports.pop(UNNAMED, None)
        first, *rest = re.findall(r"[^\W_]+", specifier.rpartition("/")[2].split(":")[-1]) or ["_"]
        usual = first + "".join(map(str.capitalize, rest))
        name = next((name for name, other in exports.items() if other is symbol), "")
        name = name or (symbol.name if re.match(r"[^\W_]\w{2}", symbol.name) else usual)
        prefix = self._prefix_of(specifier)
        name = DEFAULT if exports.get(name, symbol) is not symbol else name
        self.aliases[prefix + DEFAULT].append(prefix + name)
        for head in dict.fromkeys([usual, symbol.name, name] if not prefix else [specifier]):
            self.aliases[f"{head}."] += [prefix + name] * (head != name)
            if symbol.inner and not prefix and "" not in self.aliases[f"{head}."]:
                self.aliases[f"{head}."].insert(0, "")
        return {name: symbol} | exports

    def _list_exports(self, space: _Space) -> Iterator[_Space]:
        """Yields the namespaces among them, which are still to be listed."""
        prefix, owner, exports, is_internal = space
        if holder := self.places.get(owner):
            holder.exports = list(exports)
        is_module = owner.name in self._package.modules
        # Of a thing's names, the one that it is declared by gives it its place.
        for short, symbol in sorted(exports.items(), key=lambda pair: pair[0] != pair[1].name):
            name, is_new = prefix + short, symbol not in self.places
            if is_module and prefix and not is_internal:
                self.aliases[short].append(name)
            if symbol.is_member and is_new:
                self._lent.append((symbol, name, is_internal))
                continue
            listed = self._add(symbol, name, is_internal)
            is_whole_module = is_module and symbol.is_value and self._is_default(prefix, name)
            if listed and is_whole_module and not is_internal:
                self._values.append((prefix, listed))
            inner = self._namespace.exports(symbol.inner)
            inner.pop(DEFAULT, None)
            if inner and all(exports.get(each) is inner[each] for each in inner):
                self._alias(name, prefix.removesuffix("."))  # as zod's `z` is the module again
            elif inner and not is_new:
                self._alias(name, self.places[symbol].name)
            elif inner and listed:
                yield _Space(f"{name}.", symbol, inner, listed.is_internal)

    def _is_default(self, prefix: str, name: str) -> bool:
        return name in self.aliases.get(prefix + DEFAULT, ())

    def _alias(self, name: str, owner: str) -> None:
        if owner not in self.aliases[f"{name}."]:
            self.aliases[f"{name}."].insert(0, owner)

    def _add(
        self, symbol: Symbol, name: str, is_internal: bool, owner: Listed | None = None
    ) -> Listed | None:
        """Returns its place, if it had none."""
        checkpoint()
        limits.ENTRIES.check(len(self.entries), f"The package {self._package.name}")
        if name in self.entries:
            return None
        comments = [each.comment for each in symbol.declarations]
        is_internal |= bool(comments) and all(map(_INTERNAL_COMMENT.search, comments))
        page, depth = (owner.page, owner.depth + 1) if owner else (_page_of(name), 1)
        listed = Listed(symbol, name, page, depth, is_internal)
        place = self.places.setdefault(symbol, listed)
        is_internal |= place.is_internal and "." in name
        priority = 3 if is_internal else 1 if place is listed else 2
        self.entries[name] = Entry(name, place.role, place.url, _DOMAIN, priority=priority)
        if place is not listed:
            return None
        self._waiting.append(listed)
        if owner:
            owner.members.append(listed)
        return listed

    def _unexported(self, symbol: Symbol) -> str:
        """The name of a type, which is listed now if it was not."""
        name, count = f"{_UNEXPORTED}.{symbol.name}", 1
        while symbol not in self.places and not self._add(symbol, name, True):
            count += 1
            name = f"{_UNEXPORTED}{count}.{symbol.name}"
        return self.places[symbol].name

    def _list_members(self) -> None:
        while self._waiting:
            owner = self._waiting.popleft()
            for member in self._members_of(owner):
                self._add(member, f"{owner.name}.{member.name}", owner.is_internal, owner)

    def _members_of(self, owner: Listed) -> Iterator[Symbol]:
        """Its own, and those of the bases that have no name to be found under."""
        waiting, seen = deque([(owner.symbol, tuple[Reference, ...]())]), {owner.symbol}
        while waiting:
            symbol, filters = waiting.popleft()
            owner.is_whole &= symbol.is_whole
            yield from (m for n, m in symbol.members.items() if all(f.admits(n) for f in filters))
            for reference in symbol.bases:
                is_filtered = bool(reference.keys or reference.is_pick)
                if not (base := self._namespace.find(reference)) or self._is_of_peer(base):
                    owner.is_whole = False
                elif not (is_filtered or filters) and (name := self._name_of(base, owner)):
                    owner.bases.append(name)
                elif base not in seen and owner.depth < _DEPTH_MAX:
                    seen.add(base)
                    waiting.append((base, (*filters, reference) if is_filtered else filters))
                else:
                    owner.is_whole = False

    def _is_of_peer(self, symbol: Symbol) -> bool:
        return not self._package.depends_on(import_name(symbol.scope.file.package.name))

    def _name_of(self, base: Symbol, heir: Listed) -> str:
        """Under which its members are listed. None if they are to be listed under the heir's."""
        is_standard = is_of_node(base.scope) and not is_of_node(heir.symbol.scope)
        if base in self.places or is_standard:
            return self._unexported(base)
        symbol = heir.symbol
        if len(symbol.bases) == 1 and not symbol.members:
            holder = self._holders.setdefault(base, heir.name)
            return "" if holder == heir.name else holder
        return ""

    def _types_used_by(self, user: Symbol) -> Iterator[Symbol]:
        if is_of_node(user.scope) or not (user.role in ("function", "method") or user.calls):
            return
        text = " ".join(each.signature for each in (*user.declarations, *user.calls))
        for name in dict.fromkeys(re.findall(r"(?<![\w$.])(?:[\w$]+\.)*[A-Z][\w$]+", text)):
            found = self._namespace.find(Reference(user.scope, name))
            if not found or found in self.places or found.role not in _TYPES:
                continue
            if not (is_of_node(found.scope) or self._is_of_peer(found)):
                yield found

    def _list_as_module(self, prefix: str, value: Listed) -> None:
        """A package that is one value, as lodash is, has that value's members as its names."""
        kinds = filter(None, map(self.places.get, self._namespace.lineage(value.symbol)))
        for member in [member for kind in kinds for member in kind.members]:
            name = f"{value.name}.{member.symbol.name}"
            self._add(member.symbol, name, value.is_internal or member.is_internal)
            if not (prefix or member.symbol.name in self.entries):
                self.aliases[member.symbol.name].insert(0, name)


def _page_of(name: str) -> str:
    return "~/" + quote(name.removesuffix("/"), safe="/@$") + "/" * name.endswith("/")
