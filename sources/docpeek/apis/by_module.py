"""The pages of a package whose names are those of its modules, as Python's are.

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
from docpeek.model.memo import lazy_pattern
from docpeek.model.query import checkpoint
from docpeek.model.roles import Language

_ROOTS_TRIED = 4
_PART = lazy_pattern(r"[\w$]+!?")  # of a name

# The full names that a typed one may stand for equally, and the aliases that this takes. None
# makes the typed name itself an alias, if it has one meaning.
_Guess = tuple[list[str], dict[str, list[str]] | None]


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
            symbols = [member for owner in owners for member in self._towards(owner, anchor)]
        return [self._placed(each, path) for each in symbols if anchor in ("", each.path)]

    def outline(self, path: str) -> list[Definition]:
        """Return what a search needs of a page. Another package's module brings no members."""
        module = None if "/" in path or self.owns(path) else self.resolver.module(unquote(path))
        tops = [Placed(module, module.path, path)] if module else self.page(path)
        renderer = Renderer(self.resolver, self.locate)
        return [each for top in tops for each in renderer.outline(top)]

    def catalogue_near(self, name: str, naming: Language) -> Catalogue | None:
        """Return a catalogue of what a name means and of the symbols around it."""
        for guesses, aliases in self._full_names(".".join(naming.parts(name))):
            targets = {found: guess for guess in guesses[::-1] if (found := self._find(guess))}
            if not targets:
                continue
            if aliases is None:
                meanings = list(map(self.tree.spell, targets.values()))
                aliases = {} if meanings[1:] or name in meanings else {name: meanings}
            entries = [e for pair in targets.items() for e in self._entries_near(*pair)]
            language = dataclasses.replace(naming, aliases=aliases)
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
        spelt = self.tree.spell(name)
        return spelt, spelt if self._is_usable(name) else f"./{self.url_of(symbol)}"

    def url_of(self, symbol: Symbol) -> str:
        """Return a symbol's page and anchor. Most private ones are not on their module's page."""
        current = self.resolver.module(symbol.module)
        for name in (*symbol.scope, symbol.name)[1:]:
            current = current and self._shown(current, name)
        if current is not symbol and symbol.span:
            return page_of_its_own(symbol)
        is_shared = self.owns(symbol.module) and not self.tree.has_type_pages
        outermost = (*symbol.scope, symbol.name)[: 1 if is_shared else 2]
        return f"{quote('/'.join(outermost))}#{symbol.path}"

    def name(self, text: str, is_obscure: bool = False, is_inherited: bool = False) -> RankedName:
        """Return a name with what ranks it among its symbol's others."""
        is_internal = not self._is_usable(text) or self.tree.is_internal(text)
        return RankedName(is_internal, is_obscure, is_inherited, text.count("."), text)

    def entries(self, symbol: Symbol, names: list[RankedName]) -> Iterator[Entry]:
        """Yield an entry for each name of a symbol. Only the best has the normal priority."""
        url = self.url_of(symbol)
        usable = [name for name in names if self.tree.can_import(name.text)]
        for place, name in enumerate(sorted(usable or names)):
            is_internal = name.is_internal or symbol.visibility == "internal"
            priority = 3 if is_internal else 2 if place else 1
            spelt = self.tree.spell(name.text)
            yield Entry(spelt, symbol.kind, url, self._domain, priority=priority)

    def _is_usable(self, name: str) -> bool:
        return self.owns(name) and self.tree.can_import(name)

    def _on_its_page(self, scope: Symbol) -> list[Symbol]:
        """Return the members that follow a module or a class on its own page."""
        return self.shown_in(scope) if scope.scope or not self.tree.has_type_pages else []

    def _towards(self, scope: Symbol, path: str) -> list[Symbol]:
        """Return a scope's members, but of a module only the one that leads to a symbol in it.

        A member may take reading other files, and a module may have thousands.
        """
        if scope.scope or not path.startswith(f"{scope.path}."):
            return self._on_its_page(scope)
        return list(filter(None, [self._shown(scope, path[len(scope.path) + 1 :].split(".")[0])]))

    def _shown(self, scope: Symbol, name: str) -> Symbol | None:
        """Return the member that a page shows under a name."""
        return shown_definition(scope, name) or self._stand_ins(scope).get(name)

    def _outermost(self, page: str) -> list[Symbol]:
        """Return a page's module, or the one object of another package that the page is for."""
        name, slash, short = unquote(page).rpartition("/")
        module = self.resolver.module(name if slash else short)
        found = self._shown(module, short) if module and slash else module
        return [found] if found else []

    def _placed(self, symbol: Symbol, page: str) -> Placed:
        """Return a symbol on its page, with its members and the names of its bases."""
        members = [self._placed(each, page) for each in self._on_its_page(symbol)]
        placed = Placed(symbol, symbol.path, page, members)
        if not symbol.scope and self.tree.has_type_pages:
            placed.exports = [e.name for e in self.shown_in(symbol) if e.visibility == "public"]
        for base, found in self.resolver.bases(symbol):
            if found and self.tree.has_closed_types and self.tree.origin(found.module) != "own":
                # No listing need have it, so its heir must say what it gives.
                for each in self.resolver.lineage(found):
                    placed.added_names.update(each.members, each.other_names)
                    has_all_bases = all(above for _, above in self.resolver.bases(each))
                    placed.complete &= each.complete and has_all_bases
            else:
                unknown = f"{base.target.module}.{base.target.name}".lstrip(".")
                placed.bases.append(found.path if found else unknown)
        # Other modules may add to a class too, but only a whole listing reads them.
        top = symbol.module.partition(".")[0]
        patchers = [symbol.module, top] if self.owns(symbol.module) else [symbol.module]
        modules = filter(None, map(self.resolver.module, patchers if symbol.is_type else ()))
        added = {name for module in modules for name in module.patches.get(symbol.name, ())}
        placed.complete &= "*" not in added
        placed.added_names |= added - {"*"}
        return placed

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

    def _full_names(self, name: str) -> Iterator[_Guess]:
        """Yield what a name may be in full, the likeliest first."""
        (head, _, rest), roots = name.partition("."), self.tree.roots[:_ROOTS_TRIED]
        if self.owns(name):
            roots = []
            yield [name], None
        for root in roots:  # as after `from pandas import Series`
            yield [self._with_real_module(f"{root}.{name}")], {}
        yield list(self.tree.full_names(name)), None
        for kind in (f"{root}.{head.capitalize()}" for root in roots if rest):
            yield [f"{kind}.{rest}"], {f"{head}.": [self.tree.spell(kind)]}  # `client`: `Client`
        for root in roots if rest else ():  # as after `import pandas as pd`
            inner = () if is_import_alias(head, root) else self.tree.submodules(root)
            yield from (([f"{root}.{m}.{rest}"], {}) for m in inner if is_import_alias(head, m))
            yield [f"{root}.{rest}"], {}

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
        if not (all(map(_PART.fullmatch, parts)) and self._is_usable(name)):
            return None
        # From the innermost module, so that the packages above it need not be read
        starts = range(max(1, len(parts) - 1), 0, -1)
        walks = (resolver.walk(resolver.module(".".join(parts[:n])), parts[n:]) for n in starts)
        if found := next(filter(None, walks), None) or resolver.module(name):
            return found
        module = resolver.module(".".join(parts[:-1]))
        return module and self.member(module, parts[-1])

    def _entries_near(self, target: Symbol, name: str) -> Iterator[Entry]:
        """Yield the entry of a full name, and those of the other symbols in its outermost one."""
        holders = name.rpartition(".")[0], name.partition(".")[0]
        owners = [(text, found) for text in holders if (found := self._find(text))]
        names: dict[str, str] = {}  # by where it is defined
        waiting = self._outermost(self.url_of(target).partition("#")[0])[::-1]
        while waiting:
            checkpoint()
            symbol = waiting.pop()
            waiting += self._towards(symbol, target.path)[::-1]
            above, _, short = symbol.path.rpartition(".")
            offering = (t for t, owner in owners if self.resolver.member(owner, short) is symbol)
            owner = next(offering, None) or names.get(above, above)
            text = names[symbol.path] = f"{owner}.{short}".removeprefix(".")
            if self._is_usable(text) and text != name:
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
