"""Listing a package whose modules can all be imported, as Python's can.

Each module is a page, and a symbol's place is where it is defined. So one name needs only the
modules on its way. Of a symbol's many names, the one that users know best ranks first.
"""

import dataclasses
import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from docpeek.analysis.identifiers import is_import_alias
from docpeek.apis.definitions import Definition
from docpeek.apis.lookup import Resolver
from docpeek.apis.pages import Placed, Renderer, on_page_of_its_own, page_of_its_own
from docpeek.apis.source_tree import Contents
from docpeek.model import limits
from docpeek.model.api import CONSTRUCTORS, Alias, Signature, Symbol, definition_in
from docpeek.model.entries import Catalogue, Entry
from docpeek.model.query import checkpoint
from docpeek.model.roles import Language, Spelling

_HEIRS_MAX = 100  # past this many at the top level, or below it, a base's members are listed once
_ROOTS_TRIED = 4


class _Name(NamedTuple):
    """One name of a symbol. The lowest is the best."""

    is_internal: bool
    is_obscure: bool  # it is only where it is defined, and no module offers it again
    is_inherited: bool
    depth: int
    text: str


class ModulePages:
    """A package's pages: one for each of its modules, and for each object taken from another."""

    def __init__(self, resolver: Resolver, domain: str) -> None:
        self.resolver, self.tree, self._domain = resolver, resolver.tree, domain
        self._stand_ins = functools.cache(self._make_stand_ins)
        self._starts = tuple(f"{root}." for root in self.tree.roots)

    def page(self, path: str) -> list[Placed]:
        """Return the outermost symbols of a page, or nothing if there is no such page.

        For `page#anchor`, that is the one symbol there.
        """
        path, _, anchor = path.partition("#")
        if alone := on_page_of_its_own(path, self.tree, self.locate):
            return alone
        symbols = self._outermost(path)
        while anchor and symbols and anchor not in (each.path for each in symbols):
            owners = (each for each in symbols if anchor.startswith(f"{each.path}."))
            symbols = [member for owner in owners for member in self.shown_in(owner)]
        return [self._placed(each, path) for each in symbols if anchor in ("", each.path)]

    def outline(self, path: str) -> list[Definition]:
        """Return what a search needs of a page. Another package's module brings no members."""
        module = None if "/" in path or self.owns(path) else self.resolver.module(unquote(path))
        tops = [Placed(module, module.path, path)] if module else self.page(path)
        renderer = Renderer(self.resolver, self.locate)
        return [each for top in tops for each in renderer.outline(top)]

    def catalogue_near(self, name: str, naming: Language) -> Catalogue | None:
        """Return a catalogue of what a name means and of the other symbols on its page."""
        for guess, aliases in self._full_names(".".join(naming.parts(name))):
            if target := self._find(guess):
                language = dataclasses.replace(naming, aliases=aliases)
                entries = list(self._entries_near(target, guess))
                return Catalogue(entries, language=language, lists_all=True)
        return None

    def owns(self, name: str) -> bool:
        """Return whether a full name starts with one that the package is imported by."""
        return f"{name}.".startswith(self._starts)

    def shown_in(self, scope: Symbol) -> list[Symbol]:
        """Return the members that a page shows under a module or a class."""
        return [*_definitions(scope), *self._stand_ins(scope).values()]

    def member(self, module: Symbol, name: str) -> Symbol | None:
        """Return a module's member, or else its stand-in."""
        return self.resolver.member(module, name) or self._stand_ins(module).get(name)

    def locate(self, symbol: Symbol) -> tuple[str, str]:
        """Return a symbol's name in the outermost package that offers it, and its ID's object."""
        _, *names = (*symbol.scope, symbol.name)
        outermost = self.resolver.walk(self.resolver.module(symbol.module), names[:1])
        parts = symbol.module.split(".") if names else []
        above = (self.resolver.module(".".join(parts[:end])) for end in range(1, len(parts)))
        offering = (m.path for m in above if m and self.resolver.member(m, names[0]) is outermost)
        name = ".".join([next(offering, symbol.module), *names])
        return name, name if self.owns(name) else f"./{self.url_of(symbol)}"

    def url_of(self, symbol: Symbol) -> str:
        """Return a symbol's page and anchor. Most private ones are not on their module's page."""
        current = self.resolver.module(symbol.module)
        for name in (*symbol.scope, symbol.name)[1:]:
            current = current and (_definition(current, name) or self._stand_ins(current).get(name))
        if current is not symbol and symbol.span:
            return page_of_its_own(symbol)
        outermost = (*symbol.scope, symbol.name)[: 1 if self.owns(symbol.module) else 2]
        return f"{quote('/'.join(outermost))}#{symbol.path}"

    def name(self, text: str, is_obscure: bool = False, is_inherited: bool = False) -> _Name:
        """Return a name with what ranks it among its symbol's others."""
        is_internal = not self.owns(text) or self.tree.is_internal(text)
        return _Name(is_internal, is_obscure, is_inherited, text.count("."), text)

    def entries(self, symbol: Symbol, names: list[_Name]) -> Iterator[Entry]:
        """Yield an entry for each name of a symbol. Only the best has the normal priority."""
        url = self.url_of(symbol)
        for place, name in enumerate(sorted(names)):
            is_internal = name.is_internal or symbol.visibility == "internal"
            priority = 3 if is_internal else 2 if place else 1
            yield Entry(name.text, symbol.kind, url, self._domain, priority=priority)

    def _outermost(self, page: str) -> list[Symbol]:
        """Return a page's module, or the one object of another package that the page is for."""
        name, _, short = unquote(page).partition("/")
        if not (module := self.resolver.module(name)):
            return []
        if not short:
            return [module]
        found = _definition(module, short) or self._stand_ins(module).get(short)
        return [found] if found else []

    def _placed(self, symbol: Symbol, page: str) -> Placed:
        """Return a symbol on its page, with its members and the names of its bases."""
        members = [self._placed(each, page) for each in self.shown_in(symbol)]
        bases = [
            found.path if found else f"{base.target.module}.{base.target.name}".lstrip(".")
            for base, found in self.resolver.bases(symbol)
        ]
        # Other modules may add to a class too, but only a whole listing reads them.
        top = symbol.module.partition(".")[0]
        patchers = [symbol.module, top] if self.owns(symbol.module) else [symbol.module]
        modules = filter(None, map(self.resolver.module, patchers if symbol.is_type else ()))
        added = {name for module in modules for name in module.patches.get(symbol.name, ())}
        return Placed(symbol, symbol.path, page, members, bases, "*" not in added, added - {"*"})

    def _make_stand_ins(self, module: Symbol) -> dict[str, Symbol]:
        """Return a symbol for each export of a module whose definition cannot be shown."""
        if module.scope:
            return {}
        # A package's top module offers what it takes from its dependencies, installed or not.
        is_top = module.path in self.tree.roots and module.exports is None
        bindings = {**module.locals, **module.members}
        marked = (
            name
            for name, alias in bindings.items()
            if isinstance(alias, Alias) and alias.export
            if alias.export == "stated"
            or (is_top and self.tree.origin(alias.target.module) == "dependency")
        )
        stand_ins = {}
        for name in dict.fromkeys([*(module.exports or ()), *marked]):
            if _definition(module, name) or self.resolver.member(module, name):
                continue
            kind, text, span = "data", name, module.span
            if isinstance(alias := bindings.get(name), Alias):
                kind, text = "alias", f"{name} = {alias.target.module}.{alias.target.name}"
                span = alias.span
            heads = (Signature(text.rstrip(".")),)
            stand_ins[name] = Symbol(name, kind, (module.name,), span, signatures=heads)
        return stand_ins

    def _full_names(self, name: str) -> Iterator[tuple[str, dict[str, list[str]]]]:
        """Yield what a name may be in full, each with the aliases that this takes."""
        if self.owns(name):
            yield name, {}
            return
        (head, _, rest), roots = name.partition("."), self.tree.roots[:_ROOTS_TRIED]
        for root in roots:  # as after `from pandas import Series`
            yield self._with_real_module(f"{root}.{name}"), {}
        for kind in (f"{root}.{head.capitalize()}" for root in roots if rest):
            yield f"{kind}.{rest}", {f"{head}.": [kind]}  # `client` is a `Client`
        for root in roots if rest else ():  # as after `import pandas as pd`
            inner = () if is_import_alias(head, root) else self.tree.submodules(root)
            yield from ((f"{root}.{m}.{rest}", {}) for m in inner if is_import_alias(head, m))
            yield f"{root}.{rest}", {}

    def _with_real_module(self, name: str) -> str:
        """Return a name with the real name of a module that it aliases, as `pylab.plt` does."""
        parts = name.split(".")
        for end in range(len(parts) - 1, 1, -1):
            found = self._find(".".join(parts[:end]))
            if found and not found.scope and not found.name.endswith(f".{parts[end - 1]}"):
                return ".".join([found.path, *parts[end:]]) if self.owns(found.path) else name
        return name

    def _find(self, name: str) -> Symbol | None:
        """Return what one of the package's full names stands for."""
        parts, resolver = name.split("."), self.resolver
        if not (self.owns(name) and all(map(str.isidentifier, parts))):
            return None
        # From the innermost module, so that the packages above it need not be read
        starts = range(max(1, len(parts) - 1), 0, -1)
        walks = (resolver.walk(resolver.module(".".join(parts[:n])), parts[n:]) for n in starts)
        if found := next(filter(None, walks), None) or resolver.module(name):
            return found
        module = resolver.module(".".join(parts[:-1]))
        return module and self.member(module, parts[-1])

    def _entries_near(self, target: Symbol, name: str) -> Iterator[Entry]:
        """Yield the entry of a full name, and those of the other symbols on its page."""
        holders = name.rpartition(".")[0], name.partition(".")[0]
        owners = [(text, found) for text in holders if (found := self._find(text))]
        names: dict[str, str] = {}  # by where it is defined
        waiting = self._outermost(self.url_of(target).partition("#")[0])[::-1]
        while waiting:
            checkpoint()
            symbol = waiting.pop()
            waiting += self.shown_in(symbol)[::-1]
            above, _, short = symbol.path.rpartition(".")
            offering = (t for t, owner in owners if self.resolver.member(owner, short) is symbol)
            owner = next(offering, None) or names.get(above, above)
            text = names[symbol.path] = f"{owner}.{short}".removeprefix(".")
            if self.owns(text) and text != name:
                yield from self.entries(symbol, [self.name(text)])
        yield from self.entries(target, [self.name(name)])


class ModuleListing:
    """The names of a whole package. The rarer ones, such as mere imports, are only looked up."""

    def __init__(self, pages: ModulePages) -> None:
        self._pages, self._resolver, self._tree = pages, pages.resolver, pages.tree
        self._names: defaultdict[Symbol, list[_Name]] = defaultdict(list)
        self._count = 0
        self._modules = list(
            filter(None, map(self._resolver.module, self._tree.modules().values()))
        )
        for module in self._modules:
            if len(module.wildcard_imports) > 1:
                self._resolver.index_wildcards(module)
        for module in self._modules:
            self._add(module, pages.name(module.path, is_obscure=True))
            self._add_offers(module, module.path)
        for module in [each for each in self._names if not (each.scope or pages.owns(each.path))]:
            if not (best := min(self._names[module])).is_internal:  # as `fastapi.status` is not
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

    def _add(self, symbol: Symbol, name: _Name) -> None:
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
                defined = (symbol.name for symbol in _definitions(other))
                yield from other.exports or filter(self._tree.is_taken_by_wildcard, defined)

    def _ancestors(self, heir: Symbol) -> list[Symbol]:
        """Return a class's ancestors. Standard ones would add the same members everywhere."""
        classes = (each for each in self._resolver.lineage(heir)[1:] if each.is_type)
        return [each for each in classes if self._tree.origin(each.module) != "standard"]

    def _add_members(self, kind: Symbol, owner: _Name, *, is_value: bool = False) -> None:
        """List a class's members under a name of the class, or of a value of it."""
        is_known = not (owner.is_internal or owner.is_obscure)
        may_wrap = is_known and not is_value  # an accessor's own accessors are not followed
        holders = [kind, *self._ancestors(kind)]
        if not is_value:
            holders[1:] = (h for h in holders[1:] if self._heirs[h, owner.depth > 1] <= _HEIRS_MAX)
        shown = {symbol.name: holder for holder in holders[::-1] for symbol in _definitions(holder)}
        for short, holder in shown.items():
            is_inherited = holder is not kind
            name = self._pages.name(f"{owner.text}.{short}", owner.is_obscure, is_inherited)
            # An inherited member is listed again only where that gives it a name worth knowing.
            is_hidden = is_inherited and min(self._names.get(holder, [owner])).is_internal
            if is_inherited and (name.is_internal or not (is_known or is_hidden)):
                continue
            if not (symbol := self._resolver.member(kind, short)):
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
                if _definition(module, owner):  # its page knows of those
                    continue
                for name in sorted(module.patches[owner]):
                    if name == "*":
                        yield Spelling(scopes[owner], rf"(?:.*\.)?{owner}\.(\w+)", [owner])
                    else:  # whatever inherits from the owner has the name too
                        yield Spelling(scopes[owner], rf".*\.({re.escape(name)})", [name])


def _definition(scope: Symbol, name: str) -> Symbol | None:
    """Return what a scope defines under a name, if a reader may care for that."""
    symbol = definition_in(scope.members.get(name))
    if not symbol or symbol.visibility != "private" or name in (scope.exports or ()):
        return symbol
    # A private class may hold what public ones inherit.
    return symbol if symbol.is_type or symbol.doc or symbol.errors else None


def _definitions(scope: Symbol) -> list[Symbol]:
    return [symbol for name in scope.members if (symbol := _definition(scope, name))]
