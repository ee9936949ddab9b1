"""The names under which a package offers what it has, and which of them its users know."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from docpeek.plugin import Entry, checkpoint, limits
from docpeek_processors.formats.installed.package import Package, is_standard
from docpeek_processors.formats.installed.symbols import Import, Symbol

# Private, or kept for programs that were written for an older version.
_INTERNAL = re.compile(r"(^|\.)(_(?!_\w*__($|\.))|(v\d+|compat|deprecated|legacy|vendor(ed)?)\.)")
_HEIRS_MAX = 100  # past this, only the top level's classes list a base's members again


class _Name(NamedTuple):
    """The lowest is the best."""

    is_internal: bool
    is_obscure: bool  # it is only where it is defined, and no module offers it again
    is_inherited: bool
    depth: int
    text: str


def _name(package: Package, text: str, is_obscure: bool, is_inherited: bool = False) -> _Name:
    is_internal = not package.owns(text) or bool(_INTERNAL.search(text))
    return _Name(is_internal, is_obscure, is_inherited, text.count("."), text)


def _entries(package: Package, symbol: Symbol, names: list[_Name]) -> Iterator[Entry]:
    url = package.url_of(symbol)
    for place, name in enumerate(sorted(names)):
        priority = 3 if name.is_internal or symbol.is_type_variable else 2 if place else 1
        yield Entry(name.text, symbol.role, url, "py", priority=priority)


class Listing:
    """Of a whole package. Its shortcut finds the rarer names, such as mere imports."""

    def __init__(self, package: Package) -> None:
        self._package, self._namespace = package, package.namespace
        self.modules = [m for top in package.tops for m in self._namespace.modules_from(top)]
        self.names: defaultdict[Symbol, list[_Name]] = defaultdict(list)
        self._count = 0
        for module in self.modules:
            self._add(module, _name(package, module.path, True))
            self._add_offers(module, module.path)
        for symbol in [s for s in self.names if s.role == "module" and not package.owns(s.path)]:
            if not (best := min(self.names[symbol])).is_internal:  # as `fastapi.status` is not
                self._add_offers(symbol, best.text)
        classes = [symbol for symbol in self.names if symbol.role == "class"]
        self._heirs = Counter(base for heir in classes for base in self._ancestors(heir))
        for base in self._heirs:
            if base.path not in (name.text for name in self.names[base]):
                self._add(base, _name(package, base.path, True))
        for symbol in [symbol for symbol in self.names if symbol.role == "class"]:
            self._add_members(symbol, min(self.names[symbol]))

    def entries(self) -> list[Entry]:
        return [e for s, names in self.names.items() for e in _entries(self._package, s, names)]

    def _add(self, symbol: Symbol, name: _Name) -> None:
        checkpoint()
        self._count += 1
        limits.ENTRIES.check(self._count, f"The package {self._package.tops[0]}")
        self.names[symbol].append(name)

    def _add_offers(self, module: Symbol, prefix: str) -> None:
        own = {symbol.name: symbol for symbol in self._package.definitions_in(module)}
        for name in dict.fromkeys([*own, *self._exports(module)]):
            symbol = self._package.member(module, name) or own.get(name)
            if symbol and not (symbol.role == "module" and symbol.path == f"{prefix}.{name}"):
                is_obscure = symbol.module == module.path and not module.is_package
                self._add(symbol, _name(self._package, f"{prefix}.{name}", is_obscure))

    def _exports(self, module: Symbol) -> Iterator[str]:
        yield from module.exports or ()
        is_open = module.exports is None or module.has_more_exports
        for name, (way, *_) in module.bindings.items():
            if isinstance(way, Import) and name[0] != "_":
                is_implied = is_open and module.is_package and way.name and module.offers(name, way)
                if way.is_export or (is_implied and not is_standard(way.module)):
                    yield name
        for other in self._namespace.starred(module) if is_open else ():
            if other and not is_standard(other.path):
                defined = (symbol.name for symbol in other.definitions if symbol.name[0] != "_")
                yield from other.exports or defined

    def _ancestors(self, heir: Symbol) -> list[Symbol]:
        """The standard library's would add the same members to every package."""
        lineage = self._namespace.lineage(heir)[1:]
        return [b for b in lineage if self._package.owns(b.path) or not is_standard(b.module)]

    def _add_members(self, kind: Symbol, owner: _Name, *, is_value: bool = False) -> None:
        is_known = not (owner.is_internal or owner.is_obscure)
        may_wrap = is_known and not is_value  # an accessor's own accessors are not followed
        holders = [kind, *self._ancestors(kind)]
        if owner.depth > 1 and not is_value:
            holders = [h for h in holders if h is kind or self._heirs[h] <= _HEIRS_MAX]
        shown = {symbol.name: holder for holder in holders[::-1] for symbol in holder.definitions}
        for short, holder in shown.items():
            is_inherited = holder is not kind
            name = _name(self._package, f"{owner.text}.{short}", owner.is_obscure, is_inherited)
            # An inherited member is listed again only where that gives it a name worth knowing.
            is_hidden = is_inherited and min(self.names[holder], default=owner).is_internal
            if is_inherited and (name.is_internal or not (is_known or is_hidden)):
                continue
            symbol = self._namespace.member(kind, short)
            if not (symbol and self._package.is_on_its_page(symbol)):
                continue
            self._add(symbol, name._replace(is_inherited=is_inherited or symbol.name != short))
            if symbol.role == "class" and symbol.path == f"{kind.path}.{short}":
                self._add_members(symbol, name)
            elif may_wrap and not name.is_internal and (accessor := self._accessor(symbol)):
                self._add_members(accessor, name, is_value=True)

    def _accessor(self, symbol: Symbol) -> Symbol | None:
        """A class that only wraps its owner, so that users know its members through the owner."""
        kind = self._namespace.type_of(symbol)
        names = self.names.get(kind) if kind else None
        if not (kind and names and (min(names).is_obscure or min(names).is_internal)):
            return None
        start = self._namespace.member(kind, "__init__")
        return kind if start and start.arity == 2 else None


def entries_near(package: Package, name: str) -> list[Entry] | None:
    """The entry of a full name, and those of the others on its page."""
    if not (target := package.find(name)):
        return None
    holder, top = name.rpartition(".")[0], name.partition(".")[0]
    owners = [(text, found) for text in (holder, top) if (found := package.find(text))]
    names: dict[str, str] = {}  # by where it is defined
    entries: list[Entry] = []
    for symbol, _ in package.page(package.url_of(target).partition("#")[0]):
        checkpoint()
        short, above = symbol.name, symbol.path.rpartition(".")[0]
        offered = (
            text for text, owner in owners if package.namespace.member(owner, short) is symbol
        )
        owner = next(offered, None) or names.get(above, above)
        text = names[symbol.path] = f"{owner}.{short}".removeprefix(".")
        if package.owns(text):
            entries += _entries(package, symbol, [_name(package, text, False)])
    if name not in names.values():
        entries += _entries(package, target, [_name(package, name, False)])
    return entries
