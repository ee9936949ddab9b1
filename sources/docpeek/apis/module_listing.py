"""Lists every name of a package that has a page for each module, with the best name first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from docpeek.apis.by_module import ModulePages, RankedName, shown_definition, shown_definitions
from docpeek.apis.source_tree import Contents
from docpeek.model import limits
from docpeek.model.api import CONSTRUCTORS, Alias, Symbol
from docpeek.model.entries import Entry
from docpeek.model.query import checkpoint
from docpeek.model.roles import Spelling

_HEIRS_MAX = 100  # past this many at the top level, or below it, a base's members are listed once


class ModuleListing:
    """The names of a whole package. The rarer ones, such as mere imports, are only looked up."""

    def __init__(self, pages: ModulePages) -> None:
        self._pages, self._resolver, self._tree = pages, pages.resolver, pages.tree
        self._names: defaultdict[Symbol, list[RankedName]] = defaultdict(list)
        self._count = 0
        named = ((name, self._resolver.module(each)) for name, each in self._tree.modules().items())
        modules = {name: module for name, module in named if module}
        self._modules = list(dict.fromkeys(modules.values()))
        for module in self._modules:
            if len(module.wildcard_imports) > 1:
                self._resolver.index_wildcards(module)
        for name, module in modules.items():
            self._add(module, pages.name(name, is_obscure=True))
            self._add_offers(module, name)
        for module in [each for each in self._names if not (each.scope or pages.owns(each.path))]:
            best = min(self._names[module])
            if not (best.is_internal or best.text in modules):  # as `fastapi.status` is not
                self._add_offers(module, best.text)
        self._heirs = Counter(
            (base, min(self._names[heir]).depth > 1)
            for heir in self._types()
            for base in self._ancestors(heir)
        )
        for base, _ in self._heirs:
            if base.path not in (name.text for name in self._names[base]):
                self._add(base, pages.name(base.path, is_obscure=True))
        for kind in self._types():
            self._add_members(kind, min(self._names[kind]))

    def contents(self) -> Contents:
        pages = self._pages
        entries = [e for symbol, names in self._names.items() for e in pages.entries(symbol, names)]
        return Contents(entries, spellings=list(self._patched_names(entries)))

    def _types(self) -> list[Symbol]:
        return [symbol for symbol in self._names if symbol.is_type]

    def _add(self, symbol: Symbol, name: RankedName) -> None:
        checkpoint()
        self._count += 1
        limits.ENTRIES.check(self._count, f"The package {self._tree.roots[0]}")
        self._names[symbol].append(name)

    def _add_offers(self, module: Symbol, prefix: str) -> None:
        """List what a module defines and exports under one of the module's names."""
        own = {symbol.name: symbol for symbol in self._pages.shown_in(module)}
        for name in dict.fromkeys([*own, *self._exports(module)]):
            symbol = self._pages.member(module, name) or own.get(name)
            if symbol and not symbol.scope and self._tree.origin(symbol.path) == "standard":
                symbol = symbol if name in (module.exports or ()) else None  # it is only used
            if symbol and symbol.visibility == "internal":
                symbol = symbol if self._tree.can_import(f"{prefix}.{name}") else None
            if symbol and (symbol.scope or symbol.path != f"{prefix}.{name}"):
                is_obscure = symbol.module == module.path and not module.is_package
                # A plain module's wildcard gives no better name than a public one.
                is_taken = name not in module.members and name not in (module.exports or ())
                is_taken &= not (module.is_package or self._tree.is_internal(symbol.path))
                self._add(
                    symbol, self._pages.name(f"{prefix}.{name}", is_obscure or is_taken, is_taken)
                )

    def _exports(self, module: Symbol) -> Iterator[str]:
        """Yield the names that a module means its users to have, though it does not define them."""
        yield from module.exports or ()
        for name, alias in module.members.items():
            if isinstance(alias, Alias) and alias.export and self._tree.is_taken_by_wildcard(name):
                yield name
        for other in self._resolver.wildcard_sources(module) if module.is_open else ():
            if other and self._tree.origin(other.path) != "standard":
                defined = (symbol.name for symbol in shown_definitions(other))
                yield from other.exports or filter(self._tree.is_taken_by_wildcard, defined)

    def _ancestors(self, heir: Symbol) -> list[Symbol]:
        """Return a class's ancestors. Standard ones would add the same members everywhere."""
        classes = (each for each in self._resolver.lineage(heir)[1:] if each.is_type)
        return [each for each in classes if self._tree.origin(each.module) != "standard"]

    def _add_members(self, kind: Symbol, owner: RankedName, *, is_value: bool = False) -> None:
        """List a class's members under a name of the class, or of a value of it."""
        is_known = not (owner.is_internal or owner.is_obscure)
        may_wrap = is_known and not is_value  # an accessor's own accessors are not followed
        holders = [kind, *self._ancestors(kind)]
        if not is_value:
            holders[1:] = (h for h in holders[1:] if self._heirs[h, owner.depth > 1] <= _HEIRS_MAX)
        shown = {each.name: h for h in holders[::-1] for each in shown_definitions(h)}
        for short, holder in shown.items():
            is_inherited = holder is not kind
            name = self._pages.name(f"{owner.text}.{short}", owner.is_obscure, is_inherited)
            # An inherited member is listed again only where that gives it a name worth knowing.
            is_hidden = is_inherited and min(self._names.get(holder, [owner])).is_internal
            if is_inherited and (name.is_internal or not (is_known or is_hidden)):
                continue
            symbol = self._resolver.member(kind, short)
            if not symbol or (is_inherited and symbol.kind == "constructor"):
                continue
            self._add(symbol, name._replace(is_inherited=is_inherited or symbol.name != short))
            if symbol.is_type and symbol.path == f"{kind.path}.{short}":
                self._add_members(symbol, name)
            elif may_wrap and not name.is_internal and (accessor := self._accessor(symbol)):
                self._add_members(accessor, name, is_value=True)

    def _accessor(self, symbol: Symbol) -> Symbol | None:
        """Return a value's class if that only wraps the value's owner, as `Series.str` does."""
        kind = self._resolver.type_of(symbol)
        names = self._names.get(kind) if kind else None
        if not (kind and names and (min(names).is_obscure or min(names).is_internal)):
            return None
        constructors = filter(None, (self._resolver.member(kind, name) for name in CONSTRUCTORS))
        taken = [each for start in constructors for each in start.parameters.values()]
        return kind if len(taken) == 1 and not taken[0].is_variadic else None

    def _patched_names(self, entries: list[Entry]) -> Iterator[Spelling]:
        """Yield a guess at each name that one module sets on a class or a module of another."""
        scopes = {
            e.name.rpartition(".")[2]: e.url for e in entries if e.role in ("module", "class")
        }
        for module in self._modules:
            for owner in sorted(module.patches.keys() & scopes.keys()):
                if shown_definition(module, owner):  # its page knows of those
                    continue
                for name in sorted(module.patches[owner]):
                    if name == "*":
                        yield Spelling(scopes[owner], rf"(?:.*\.)?{owner}\.(\w+)", [owner])
                    else:  # whatever inherits from the owner has the name too
                        yield Spelling(scopes[owner], rf".*\.({re.escape(name)})", [name])
