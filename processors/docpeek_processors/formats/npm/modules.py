"""From what an import names to its declarations, in this package or in those beside it."""

import functools
import json
import os
import posixpath
import re
from pathlib import Path
from urllib.parse import quote, unquote

from docpeek.plugin import DamagedData, Reader, limits, urls
from docpeek_processors.formats.npm.layout import File, Layout
from docpeek_processors.formats.npm.symbols import Scope

_SPECIFIER = re.compile(r"((?:@[\w.-]+/)?\.?\w[\w.-]*)(?:/(.*))?")
_NODE = "@types/node"


def twin_of(name: str) -> str:
    return "@types/" + name.removeprefix("@").replace("/", "__")


def import_name(name: str) -> str:
    """That of the package that a twin declares; any other's own."""
    declared = name.removeprefix("@types/")
    return "@" + declared.replace("__", "/") if declared != name and "__" in name else declared


def read_layout(folder: Path, reader: Reader) -> Layout | None:
    if not (file := reader.outside().get(urls.from_path(folder / "package.json"))):
        return None
    try:
        manifest = dict(json.loads(file.text))
    except (ValueError, TypeError) as error:
        raise DamagedData(file.url, f"it is no JSON object ({error})") from error
    folder = Path(os.path.realpath(folder))  # pnpm keeps a package's dependencies beside that
    paths = reader.files(".ts", ".mts", ".cts", ".tsx", folder=f"{urls.from_path(folder)}/")
    return Layout(folder, manifest, frozenset(map(unquote, paths)))


class Modules:
    """Each file is read when an import first leads to it."""

    def __init__(self, reader: Reader, top: Path | None) -> None:
        """No package is looked for above `top`."""
        self._reader, self._top = reader, top
        self._layout_at = functools.cache(lambda folder: read_layout(folder, reader))
        self._layouts: dict[Path, Layout] = {}
        self.garbled: list[str] = []  # the files that were read and do not parse
        self.read = functools.cache(self._read)
        self.package = functools.cache(self._package)
        self.imported = functools.cache(self._imported)

    def layout(self, folder: Path) -> Layout | None:
        """One for each package, however many links lead to it."""
        found = self._layout_at(folder)
        return found and self._layouts.setdefault(found.folder, found)

    def _package(self, name: str, start: Path) -> Layout | None:
        above = (f for f in (start, *start.parents) if not self._top or f.is_relative_to(self._top))
        places = (f / "node_modules" / name for f in above if f.name != "node_modules")
        return next(filter(None, map(self.layout, places)), None)

    def _imported(self, specifier: str, importer: File) -> Scope | None:
        home = importer.package
        if re.match(r"\.\.?(/|$)", specifier):
            file = home.file(posixpath.join(posixpath.dirname(importer.path), specifier))
        elif specifier.startswith("#"):
            file = home.internal(specifier)
        elif parts := _SPECIFIER.fullmatch(specifier):
            names = (parts[1], twin_of(parts[1]))
            found = (home if n == home.name else self.package(n, home.folder) for n in names)
            file = next(filter(None, (p.entry(parts[2] or "") for p in found if p)), None)
        else:
            file = None
        scope = self.read(file) if file else self._of_node(specifier, home)
        if not scope or scope.is_module:
            return scope
        return next((block for name, block in scope.blocks if name == specifier), None)

    def _of_node(self, specifier: str, importer: Layout) -> Scope | None:
        """The file that declares one of Node's own modules."""
        node = importer if importer.name == _NODE else self.package(_NODE, importer.folder)
        file = node and specifier[:1].isalpha() and node.file(specifier.removeprefix("node:"))
        return self.read(file) if file else None

    def _read(self, file: File) -> Scope:
        from docpeek_processors.formats.npm.statements import read_file

        # The listing of the package's files already stands for each of them.
        folder = urls.from_path(file.package.folder)
        found = self._reader.within(folder).load(f"{folder}/{quote(file.path)}")
        limits.PAGE.check(len(found.body) if found else 0, f"{folder}/{file.path}")
        scope = read_file(file, found.text if found else "")
        if scope.is_garbled:
            self.garbled.append(f"{file.package.name}/{file.path}")
        return scope


def is_of_node(scope: Scope) -> bool:
    return scope.file.package.name == _NODE
