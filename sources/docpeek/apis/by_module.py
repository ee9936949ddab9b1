"""The pages of a package whose modules can all be imported, as Python's can.

Each module is a page, and a symbol's place is where it is defined. So one name needs only the
modules on its way. Of a symbol's many names, the one that users know best ranks first.
"""

import dataclasses
import functools
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from docpeek.analysis.identifiers import is_import_alias
from docpeek.apis.definitions import Definition
from docpeek.apis.lookup import Resolver
from docpeek.apis.pages import Placed, Renderer, on_page_of_its_own, page_of_its_own
from docpeek.model.api import Alias, Signature, Symbol, definition_in
from docpeek.model.entries import Catalogue, Entry
from docpeek.model.query import checkpoint
from docpeek.model.roles import Language

_ROOTS_TRIED = 4


class RankedName(NamedTuple):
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
        return [*shown_definitions(scope), *self._stand_ins(scope).values()]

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
            current = current and self._shown(current, name)
        if current is not symbol and symbol.span:
            return page_of_its_own(symbol)
        outermost = (*symbol.scope, symbol.name)[: 1 if self.owns(symbol.module) else 2]
        return f"{quote('/'.join(outermost))}#{symbol.path}"

    def name(self, text: str, is_obscure: bool = False, is_inherited: bool = False) -> RankedName:
        """Return a name with what ranks it among its symbol's others."""
        is_internal = not self.owns(text) or self.tree.is_internal(text)
        return RankedName(is_internal, is_obscure, is_inherited, text.count("."), text)

    def entries(self, symbol: Symbol, names: list[RankedName]) -> Iterator[Entry]:
        """Yield an entry for each name of a symbol. Only the best has the normal priority."""
        url = self.url_of(symbol)
        for place, name in enumerate(sorted(names)):
            is_internal = name.is_internal or symbol.visibility == "internal"
            priority = 3 if is_internal else 2 if place else 1
            yield Entry(name.text, symbol.kind, url, self._domain, priority=priority)

    def _shown(self, scope: Symbol, name: str) -> Symbol | None:
        """Return the member that a page shows under a name."""
        return shown_definition(scope, name) or self._stand_ins(scope).get(name)

    def _outermost(self, page: str) -> list[Symbol]:
        """Return a page's module, or the one object of another package that the page is for."""
        name, _, short = unquote(page).partition("/")
        if not (module := self.resolver.module(name)):
            return []
        if not short:
            return [module]
        found = self._shown(module, short)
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
            if shown_definition(module, name) or self.resolver.member(module, name):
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


def shown_definition(scope: Symbol, name: str) -> Symbol | None:
    """Return what a scope defines under a name, if a reader may care for that."""
    symbol = definition_in(scope.members.get(name))
    if not symbol or symbol.visibility != "private" or name in (scope.exports or ()):
        return symbol
    # A private class may hold what public ones inherit.
    return symbol if symbol.is_type or symbol.doc or symbol.errors else None


def shown_definitions(scope: Symbol) -> list[Symbol]:
    """Return all that a scope defines and that a reader may care for."""
    return [symbol for name in scope.members if (symbol := shown_definition(scope, name))]
