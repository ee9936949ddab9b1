"""The modules that a package offers its users."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from docpeek.plugin import Detection, Reader, some_of
from docpeek_processors.formats.npm.layout import Layout
from docpeek_processors.formats.npm.modules import Modules, import_name, twin_of
from docpeek_processors.formats.npm.namespace import Namespace
from docpeek_processors.formats.npm.symbols import GLOBAL, Link, Scope, Symbol, declare


def _major(version: str) -> int:
    major = version.partition(".")[0]
    return int(major) if major.isdecimal() else 0


class Package:
    def __init__(self, site: Detection, reader: Reader) -> None:
        folder, top = Path(site.details["folder"]), site.details.get("top")
        self.name = import_name(site.project)
        self._modules = modules = Modules(reader, Path(top) if top else None)
        self.namespace, self.garbled = Namespace(modules), modules.garbled
        self.layout: Layout | None = modules.layout(folder)
        if not (self.layout and self.layout.entry("")):
            self.layout = modules.package(twin_of(self.name), folder) or self.layout
        entries = self.layout.entries() if self.layout else {}
        scopes = {subpath: modules.read(file) for subpath, file in entries.items()}
        for scope in self._with_included(scopes.values()):
            self._take_blocks(scope)
        # By what an import names
        self.modules = {
            f"{self.name}/{subpath}".rstrip("/"): [scope]
            for subpath, scope in scopes.items()
            if scope.is_module
        }
        for specifier, blocks in self.namespace.ambient.items():
            if "*" not in specifier:
                self.modules.setdefault(specifier, blocks)

    def gap(self, version: str) -> str:
        """Return why the package of that version may have names that these declarations lack."""
        if not self.layout:
            return ""
        described = str(self.layout.manifest.get("version", version))
        if self.layout.name == twin_of(self.name) and _major(described) < _major(version):
            return f"is described by {self.layout.name} {described}, so newer names are missing"
        others = some_of(self.layout.for_browsers())
        return others and f"has other declarations for browsers, which were not read: {others}"

    def depends_on(self, specifier: str) -> bool:
        """Not on Node, nor on a peer such as React, which users install and read by itself."""
        peers = self.layout.peers if self.layout else ()
        return not f"{specifier}/".startswith(("node:", *(f"{peer}/" for peer in peers)))

    def _with_included(self, entries: Iterable[Scope]) -> list[Scope]:
        found = list(dict.fromkeys(entries))
        seen = set(found)
        for scope in found:
            exported = (link.specifier for link in scope.exports.values() if link.specifier)
            for specifier in dict.fromkeys([*scope.included, *scope.stars, *exported]):
                folder = scope.file.path.rpartition("/")[0] or "."
                file = specifier[:1] == "." and scope.file.package.file(f"{folder}/{specifier}")
                if file and (other := self._modules.read(file)) not in seen:
                    seen.add(other)
                    found.append(other)
        return found

    def _take_blocks(self, file: Scope) -> None:
        """Add what a file declares outside itself: globals, and modules or parts of them."""
        namespace = self.namespace
        for symbol in self._globals_in(file):
            declare(namespace.globals, symbol)
        for specifier, block in (each for each in file.blocks if each[0] != GLOBAL):
            target = file.is_module and self._modules.imported(specifier, file.file)
            if target and target.file.package is self.layout:
                self._add_to(target, block)
            elif specifier[:1] != ".":
                for symbol in block.symbols.values():
                    symbol.is_whole &= not file.is_module  # the rest is another package's
                block.kin = namespace.ambient.setdefault(specifier, [])
                block.kin.append(block)

    def _globals_in(self, file: Scope) -> Iterator[Symbol]:
        blocks = [block for name, block in file.blocks if name == GLOBAL]
        for scope in blocks if file.is_module else [file, *blocks]:
            yield from scope.symbols.values()

    def _add_to(self, module: Scope, block: Scope) -> None:
        whole = self.namespace.assigned(module)
        target = whole.inner[0] if whole and whole.inner else module
        block.kin = [target]
        for name, symbol in list(block.symbols.items()):
            if earlier := target.symbols.get(name) or self._reexported(target, name):
                earlier.merge(symbol)
                block.symbols[name] = earlier
            else:
                target.symbols[name] = symbol
                target.exports[name] = Link("", name)

    def _reexported(self, module: Scope, name: str) -> Symbol | None:
        # In a namespace of its own, since what is remembered now may be outdated by the next block.
        is_possible = name in module.exports or module.stars
        return Namespace(self._modules).exported(module, name) if is_possible else None
