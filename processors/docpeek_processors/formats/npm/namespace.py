"""Following names through imports, exports and namespaces."""

import dataclasses
import re
from collections.abc import Iterable, Iterator

from docpeek.plugin import checkpoint
from docpeek_processors.formats.npm.modules import Modules
from docpeek_processors.formats.npm.symbols import (
    DEFAULT,
    EVERYTHING,
    Link,
    Reference,
    Scope,
    Symbol,
)

_IMPORTED = re.compile(r"""import\(["']([^"']*)["']\)\.?(.*)""")


class Namespace:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self.globals: dict[str, Symbol] = {}
        self.ambient: dict[str, list[Scope]] = {}  # the blocks that declare a module, by its name
        self.missing: dict[str, None] = {}  # the modules that were needed, and not found
        self._exported: dict[tuple[Scope, str], Symbol | None] = {}
        self._names: dict[Scope, list[str]] = {}
        self._wholes: dict[tuple[Scope, ...], Symbol] = {}

    def exports(self, scopes: Iterable[Scope]) -> dict[str, Symbol]:
        found = ((name, self.exported(s, name)) for s in scopes for name in self._names_of(s))
        return {name: symbol for name, symbol in found if symbol}

    def exported(self, scope: Scope, name: str) -> Symbol | None:
        if (key := (scope, name)) not in self._exported:
            checkpoint()
            self._exported[key] = None  # which ends a circle of exports
            self._exported[key] = self._export(scope, name)
        return self._exported[key]

    def find(self, reference: Reference) -> Symbol | None:
        """What a dotted name means where it is written."""
        if imported := _IMPORTED.fullmatch(reference.name):
            symbol = self._followed(reference.scope, Link(imported[1], EVERYTHING))
            parts = list(filter(None, imported[2].split(".")))
        else:
            head, *parts = reference.name.split(".")
            symbol = self._visible(reference.scope, head)
        for part in parts:
            symbol = symbol and self._inside(symbol, part)
        return symbol

    def lineage(self, heir: Symbol) -> list[Symbol]:
        found = [heir]
        for symbol in found:
            found += (
                base for base in filter(None, map(self.find, symbol.bases)) if base not in found
            )
        return found

    def scopes_of(self, specifier: str, importer: Scope) -> list[Scope]:
        found = self._modules.imported(specifier, importer.file)
        blocks = self.ambient.get(specifier, [])
        return [found] if found and found not in blocks else blocks

    def assigned(self, scope: Scope) -> Symbol | None:
        return self.find(Reference(scope, scope.assigned)) if scope.assigned else None

    def _names_of(self, scope: Scope) -> list[str]:
        if scope not in self._names:
            self._names[scope] = []
            own = [*scope.exports, *(scope.symbols if scope.exports_all else ())]
            if whole := self.assigned(scope):
                own += [DEFAULT, *(name for inner in whole.inner for name in self._names_of(inner))]
            starred = (n for s in self._starred(scope) for n in self._names_of(s) if n != DEFAULT)
            self._names[scope] = list(dict.fromkeys([*own, *starred]))
        return self._names[scope]

    def _starred(self, scope: Scope) -> Iterator[Scope]:
        for specifier in scope.stars:
            yield from self._needed(specifier, scope)

    def _needed(self, specifier: str, importer: Scope) -> list[Scope]:
        if not (scopes := self.scopes_of(specifier, importer)):
            self.missing[specifier] = None
        return scopes

    def _export(self, scope: Scope, name: str) -> Symbol | None:
        if link := scope.exports.get(name):
            found = self._followed(scope, link)
            if found and "@deprecated" in link.comment:  # that name is, and not the thing itself
                first = [each._replace(comment=link.comment) for each in found.declarations]
                return dataclasses.replace(found, name=name, declarations=first)
            return found
        if scope.exports_all and name in scope.symbols:
            return self._original(scope.symbols[name])
        if whole := self.assigned(scope):
            return whole if name == DEFAULT else self._inside(whole, name)
        offering = (
            s for s in self._starred(scope) if name != DEFAULT and name in self._names_of(s)
        )
        return next(filter(None, (self.exported(other, name) for other in offering)), None)

    def _followed(self, scope: Scope, link: Link) -> Symbol | None:
        if not link.specifier:
            return self.find(Reference(scope, link.name))
        if not (scopes := self._needed(link.specifier, scope)):
            return None
        whole = next(filter(None, map(self.assigned, scopes)), None) or self._wholes.setdefault(
            tuple(scopes), Symbol("", "namespace", scopes[0], inner=scopes)
        )
        if link.name == EVERYTHING:
            return whole
        found = next(filter(None, (self.exported(each, link.name) for each in scopes)), None)
        return found or (whole if link.name == DEFAULT else None)

    def _visible(self, start: Scope, name: str) -> Symbol | None:
        scope: Scope | None = start
        while scope:
            if symbol := scope.symbols.get(name) or self._from_kin(scope, name):
                return self._original(symbol)
            if link := scope.imports.get(name):
                del scope.imports[name]  # `import a = a.b` must not find itself
                try:
                    return self._followed(scope, link)
                finally:
                    scope.imports[name] = link
            scope = scope.parent
        return self.globals.get(name)

    def _from_kin(self, scope: Scope, name: str) -> Symbol | None:
        return next((kin.symbols[name] for kin in scope.kin if name in kin.symbols), None)

    def _inside(self, owner: Symbol, name: str) -> Symbol | None:
        exported = (self.exported(inner, name) for inner in owner.inner)
        if found := next(filter(None, exported), None) or owner.members.get(name):
            return found
        types = filter(None, map(self.find, owner.bases if owner.is_value else ()))
        return next((kind.members[name] for kind in types if name in kind.members), None)

    def _original(self, symbol: Symbol) -> Symbol:
        """What `const a: typeof b` stands for, unless it has a comment of its own."""
        same_as, symbol.same_as = symbol.same_as, ""
        if not same_as or symbol.declarations[0].comment:
            return symbol
        found = self.find(Reference(symbol.scope, same_as))
        symbol.same_as = same_as
        return found or symbol
