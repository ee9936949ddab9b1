"""Listing a package whose files are private, so that users know only its exports, as TypeScript's.

Each export is a page, and a symbol's place is under the first name that it is met by. The main
module's names stand alone, and another's follow its specifier: `hono/cors.cors`.
"""

import dataclasses
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from docpeek.apis.definitions import as_download
from docpeek.apis.lookup import Resolver
from docpeek.apis.pages import Placed, Renderer
from docpeek.apis.source_tree import Contents
from docpeek.model import limits
from docpeek.model.api import (
    CALL,
    DEFAULT,
    DEFAULT_EXPORT,
    NAMED_EXPORT,
    TYPE_EXPORT,
    Base,
    Reference,
    Symbol,
)
from docpeek.model.entries import Entry, Passage
from docpeek.model.memo import lazy_pattern
from docpeek.model.query import checkpoint

PAGES = "~/"  # what the paths of its pages start with
_UNEXPORTED = "_internal"  # holds the types that signatures use, and that cannot be imported
_TYPES = ("class", "interface", "type", "enum")
_TYPE_NAME = lazy_pattern(r"(?<![\w$.])(?:[\w$]+\.)*[A-Z][\w$]+")
_DEPTH_MAX = 4  # of members of members
_ROUNDS = 2  # of unexported types that only other such types use


class _Space(NamedTuple):
    """A module or a namespace whose exports are to be listed."""

    prefix: str  # of its names
    symbol: Symbol
    exports: dict[str, Symbol]
    is_internal: bool
    is_module: bool = False


def local_name(symbol: Symbol) -> str:
    """Return a symbol's name within its file."""
    return ".".join(each for each in (*symbol.scope, symbol.name)[1:] if each[0] != '"')


class ExportListing:
    """The names of a whole package, and the place of each of its symbols."""

    def __init__(self, resolver: Resolver, domain: str) -> None:
        self._resolver, self._tree, self._domain = resolver, resolver.tree, domain
        self._main = self._tree.roots[0]
        self._places: dict[Symbol, Placed] = {}
        self._depths: dict[Placed, int] = {}
        self._entries: dict[str, Entry] = {}
        self._aliases: defaultdict[str, list[str]] = defaultdict(list)
        self._first_heirs: dict[Symbol, str] = {}  # of unexported types; see `_name_of`
        self._ways: defaultdict[Symbol, set[str]] = defaultdict(set)  # in which each is exported
        self._waiting: deque[Placed] = deque()  # for their members
        self._values: list[tuple[str, Placed]] = []  # default exports, by their module
        # Exports that are a type's members. They are named last, once their place in it is known.
        self._exported_members: list[tuple[Symbol, str, bool]] = []
        self._list_modules()
        # Those that are missed later cost no export, and an heir says that it is not complete.
        self._unresolved = list(resolver.unresolved)
        self._list_members()
        self._list_types_of_signatures()
        for symbol, name, is_internal in self._exported_members:
            if symbol in self._places:
                self._add(symbol, name, is_internal)
        for prefix, value in self._values:
            self._list_as_module(prefix, value)

    def contents(self) -> Contents:
        """Return the listing with all its pages, since none can be made without the others."""
        renderer = Renderer(self._resolver, self._locate)
        tops = (placed for placed in self._places.values() if self._depths[placed] == 1)
        pages = {top.page: list(renderer.definitions(top)) for top in tops}
        passages = [
            Passage(f"{page}#{each.name}", each.name, " ".join([each.signature, *each.lines]))
            for page, definitions in pages.items()
            for each in definitions
        ]
        return Contents(
            list(self._entries.values()),
            passages,
            aliases={name: meanings for name, meanings in self._aliases.items() if meanings},
            pages={page: as_download(page, each).body for page, each in pages.items()},
            results=dict(self._results()),
            unresolved=self._unresolved,
        )

    def _locate(self, symbol: Symbol) -> tuple[str, str]:
        """Return a symbol's name and its ID's object. One that is not listed has no ID."""
        if placed := self._places.get(symbol):
            return placed.name, f"./{placed.url}"
        return local_name(symbol), ""

    def _results(self) -> Iterator[tuple[str, str]]:
        """Yield each function's name, with that of the listed type that it returns."""
        for symbol, placed in self._places.items():
            callees = _callees(symbol) if symbol.kind != "method" else ()
            kinds = (
                self._resolver.find(Reference(call.returns.without(["Promise"]).target, each.scope))
                for each in callees
                for call in each.calls
                if call.returns
            )
            if kind := next((kind for kind in kinds if kind and kind in self._places), None):
                yield placed.name, self._places[kind].name

    def _list_modules(self) -> None:
        """List every module and its exports, the main one first, and then their namespaces."""
        main, modules, is_internal = self._main, self._tree.modules(), self._tree.is_internal
        builtins = self._resolver.module(self._tree.builtins)
        everywhere = self._resolver.exports(builtins) if builtins else {}
        self._aliases[f"{main}."].append("")
        spaces: deque[_Space] = deque()
        # A name with a scheme, as `node:fs` is, yields to the one without.
        for name in sorted(
            modules, key=lambda s: (s != main, is_internal(s), s.count("/"), ":" in s)
        ):
            if not (found := self._resolver.module(modules[name])):
                continue
            module = dataclasses.replace(found, name=name)  # a file may be several modules
            exports = self._resolver.exports(found)
            for short, symbol in exports.items():
                self._ways[symbol].add(self._way_of(found, short, symbol))
            exports = self._with_default_named(name, exports)
            if name == main:
                exports = everywhere | exports
                # The package's name is often that of its default export, and is then that one's.
                self._add(module, main + "/" * (main in exports), is_internal(name))
            elif exports:
                self._add(module, name, is_internal(name))
            spaces.append(_Space(self._prefix_of(name), module, exports, is_internal(name), True))
        if builtins and main not in modules:
            spaces.appendleft(_Space("", builtins, everywhere, is_internal=False))
        while spaces:
            spaces += self._list_exports(spaces.popleft())

    def _way_of(self, module: Symbol, name: str, symbol: Symbol) -> str:
        has_value = symbol.kind not in ("interface", "type")
        if has_value and any(each.is_type_only for each in self._resolver.aliases_to(module, name)):
            return TYPE_EXPORT
        return DEFAULT_EXPORT if name == DEFAULT else NAMED_EXPORT

    def _prefix_of(self, specifier: str) -> str:
        return "" if specifier == self._main else f"{specifier}."

    def _with_default_named(self, specifier: str, exports: dict[str, Symbol]) -> dict[str, Symbol]:
        """Return a module's exports, with the default one under the name that users give it.

        That is its other export's name, else its own, else the module's in camel case. Each of
        these also becomes an alias, so that `dayjs.unix` is found however it is declared.
        """
        if not (symbol := exports.pop(DEFAULT, None)):
            return exports
        first, *rest = re.findall(r"[^\W_]+", specifier.rpartition("/")[2].split(":")[-1]) or ["_"]
        usual, own = first + "".join(map(str.capitalize, rest)), _declared_name(symbol)
        name = next((name for name, other in exports.items() if other is symbol), "")
        name = name or (own if re.match(r"[^\W_]\w{2}", own) else usual)
        prefix = self._prefix_of(specifier)
        name = DEFAULT if exports.get(name, symbol) is not symbol else name
        self._aliases[prefix + DEFAULT].append(prefix + name)
        for head in dict.fromkeys([usual, own, name] if not prefix else [specifier]):
            if head != name:
                self._aliases[f"{head}."].append(prefix + name)
            if not prefix and self._resolver.exports(symbol):
                self._alias(head, "")
        return {name: symbol} | exports

    def _list_exports(self, space: _Space) -> Iterator[_Space]:
        """List what a space exports, and yield the namespaces among that for later."""
        prefix, owner, exports, is_internal, is_module = space
        if holder := self._places.get(owner):
            holder.exports = list(exports)
        # Of a thing's names, the one that it is declared by gives it its place.
        for short, symbol in sorted(exports.items(), key=lambda pair: pair[0] != pair[1].name):
            name, is_new = prefix + short, symbol not in self._places
            if is_module and prefix and not is_internal:
                self._aliases[short].append(name)
            if symbol.is_member and is_new:
                self._exported_members.append((symbol, name, is_internal))
                continue
            placed = self._add(symbol, name, is_internal)
            is_default = name in self._aliases.get(prefix + DEFAULT, ())
            if placed and is_module and is_default and symbol.is_value and not is_internal:
                self._values.append((prefix, placed))
            inner = self._resolver.exports(symbol)
            inner.pop(DEFAULT, None)
            if inner and all(exports.get(each) is inner[each] for each in inner):
                self._alias(name, prefix.removesuffix("."))  # as zod's `z` is the module again
            elif inner and not is_new:
                self._alias(name, self._places[symbol].name)
            elif inner and placed:
                yield _Space(f"{name}.", symbol, inner, self._is_internal(placed))

    def _alias(self, name: str, owner: str) -> None:
        if owner not in self._aliases[f"{name}."]:
            self._aliases[f"{name}."].insert(0, owner)

    def _is_internal(self, placed: Placed) -> bool:
        return self._entries[placed.name].priority == 3

    def _add(
        self, symbol: Symbol, name: str, is_internal: bool, owner: Placed | None = None
    ) -> Placed | None:
        """Give a symbol one more name. Return its place, if it had none before."""
        checkpoint()
        limits.ENTRIES.check(len(self._entries), f"The package {self._main}")
        if name in self._entries:
            return None
        is_internal |= symbol.visibility != "public"
        new = Placed(
            symbol, name, owner.page if owner else _page_of(name), exported_as=self._ways[symbol]
        )
        place = self._places.setdefault(symbol, new)
        is_internal |= place is not new and self._is_internal(place) and "." in name
        priority = 3 if is_internal else 1 if place is new else 2
        self._entries[name] = Entry(name, symbol.kind, place.url, self._domain, priority=priority)
        if place is not new:
            return None
        self._depths[new] = self._depths[owner] + 1 if owner else 1
        self._waiting.append(new)
        if owner:
            owner.members.append(new)
        return new

    def _unexported(self, symbol: Symbol) -> str:
        """Return the name of a type, which is listed now if it was not."""
        own, count = _declared_name(symbol), 1
        name = f"{_UNEXPORTED}.{own}"
        while symbol not in self._places and not self._add(symbol, name, True):
            count += 1
            name = f"{_UNEXPORTED}{count}.{own}"
        return self._places[symbol].name

    def _list_members(self) -> None:
        while self._waiting:
            owner = self._waiting.popleft()
            for member in self._members_of(owner):
                self._add(member, f"{owner.name}.{member.name}", self._is_internal(owner), owner)

    def _members_of(self, owner: Placed) -> Iterator[Symbol]:
        """Yield a type's own members, and those of the bases that have no name to go under."""
        waiting, seen = deque([(owner.symbol, tuple[Base, ...]())]), {owner.symbol}
        while waiting:
            symbol, filters = waiting.popleft()
            owner.complete &= symbol.complete
            yield from (m for m in _own_members(symbol) if all(f.admits(m.name) for f in filters))
            for base, found in self._resolver.bases(symbol):
                if not found or self._tree.origin(found.module) == "peer":
                    owner.complete = False
                elif not (base.is_filtered or filters) and (name := self._name_of(found, owner)):
                    owner.bases.append(name)
                elif found not in seen and self._depths[owner] < _DEPTH_MAX:
                    seen.add(found)
                    waiting.append((found, (*filters, base) if base.is_filtered else filters))
                else:
                    owner.complete = False

    def _name_of(self, base: Symbol, heir: Placed) -> str:
        """Return the name that a base's members go under, or nothing if that is the heir's.

        An exported base has its own name, and a standard one is given one. Any other is shown
        under its heirs. Heirs that add nothing to it share the members of the first such heir.
        """
        symbol = heir.symbol
        if base in self._places or (self._is_standard(base) and not self._is_standard(symbol)):
            return self._unexported(base)
        if len(symbol.bases) == 1 and not _own_members(symbol):
            first = self._first_heirs.setdefault(base, heir.name)
            return "" if first == heir.name else first
        return ""

    def _is_standard(self, symbol: Symbol) -> bool:
        return self._tree.origin(symbol.module) == "standard"

    def _list_types_of_signatures(self) -> None:
        """List the types that callers have to know, though they cannot import them."""
        done = 0
        for _ in range(_ROUNDS):
            users, done = list(self._places)[done:], len(self._places)
            for callee in (each for user in users for each in _callees(user)):
                text = " ".join(each.text for each in callee.signatures)
                names = () if self._is_standard(callee) else dict.fromkeys(_TYPE_NAME.findall(text))
                found = (self._resolver.find(Reference(name, callee.scope)) for name in names)
                for kind in (each for each in found if each and each.kind in _TYPES):
                    if self._tree.origin(kind.module) in ("own", "dependency"):
                        self._unexported(kind)
            self._list_members()

    def _list_as_module(self, prefix: str, value: Placed) -> None:
        """List a value's members as its module's, where the module is that value, as lodash is."""
        kinds = filter(None, map(self._places.get, self._resolver.lineage(value.symbol)))
        for member in [member for kind in kinds for member in kind.members]:
            short = member.symbol.name
            is_internal = self._is_internal(value) or self._is_internal(member)
            self._add(member.symbol, f"{value.name}.{short}", is_internal)
            if not (prefix or short in self._entries):
                self._aliases[short].insert(0, f"{value.name}.{short}")


def _own_members(kind: Symbol) -> list[Symbol]:
    """Return the methods and properties that a type declares."""
    defined = (each for each in kind.members.values() if isinstance(each, Symbol))
    return [each for each in defined if each.is_member and each.name != CALL]


def _callees(symbol: Symbol) -> list[Symbol]:
    """Return what holds the signatures by which a symbol is called."""
    if isinstance(call := symbol.members.get(CALL), Symbol):
        return [symbol, call]
    return [symbol] if symbol.is_function else []


def _declared_name(symbol: Symbol) -> str:
    """Return a symbol's name in its own code. A whole module has none."""
    return symbol.name if symbol.signatures else ""


def _page_of(name: str) -> str:
    return PAGES + quote(name.removesuffix("/"), safe="/@$") + "/" * name.endswith("/")
