"""From what an import names to its declarations, in a package or in those beside it."""

import functools
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from docpeek.plugin import Detection, Reader, lazy_pattern, limits, some_of, urls
from docpeek.plugin.apis import DEFAULT, ITSELF, Binding, Contents, Doc, Origin, SourceTree, Symbol
from docpeek_processors.languages.typescript.layout import File, Layout, read_layout
from docpeek_processors.languages.typescript.parsing import GLOBAL, ParsedFile, parse_file, whole
from docpeek_processors.toolkit.doc_tags import read_comment
from docpeek_processors.toolkit.npm_notation import import_name, twin_of

SPECIFIER = lazy_pattern(r"((?:@[\w.-]+/)?\.?\w[\w.-]*)(?:/(.*))?")  # a package, then a subpath
_INTERNAL = lazy_pattern(r"/(_|(dist|esm|cjs|index(\.js)?|internals?|compat|legacy|v\d+)(/|$))")
_OF_EVERY_OBJECT = """
    constructor toString valueOf hasOwnProperty prototype name length call apply bind
    """
_CODE = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
_NO_CODE = lazy_pattern(r"(^|/)(node_modules|(__)?tests?(__)?)/|\.(min|test|spec)\.")
_BUILDS = ("dist/", "build/", "umd/")
NODE = "@types/node"


class Modules(SourceTree):
    """The modules of one package and of those that it imports.

    A file goes by its path, and a `declare module` block by its file's path and its own name.
    """

    builtins = GLOBAL
    sees_reexports = False
    inherent_members = _OF_EVERY_OBJECT.split()
    notes_title = "Options"

    def __init__(self, site: Detection, reader: Reader) -> None:
        folder, top = Path(site.details["folder"]), site.details.get("top")
        self.roots = [name := import_name(site.project)]
        self._site, self._reader, self._folder = site, reader, Path(os.path.realpath(folder))
        self._top = Path(top) if top else None  # no package is looked for above it
        self._symbols = {GLOBAL: Symbol(GLOBAL, "module")}
        self._files: dict[str, File] = {}
        self._layouts: dict[Path, Layout] = {}
        self._layout_at = functools.cache(
            functools.partial(read_layout, reader=reader, is_unbuilt="checkout" in site.details)
        )
        self._parsed = functools.cache(self._parse)
        self._package = functools.cache(self._find_package)
        self._imported = functools.cache(self._find_import)
        self._own = self._own_package(name, folder)
        self._entries = self._own.entries() if self._own else {}
        self._ambient: dict[str, str] = {}  # by a module's name, the first block that declares it
        self._extensions = functools.cache(lambda: list(self._find_extensions()))
        self._code = functools.cache(self._list_code)

    def modules(self) -> dict[str, str]:
        files = {
            f"{self.roots[0]}/{subpath}".rstrip("/"): parsed.symbol.path
            for subpath, file in self._entries.items()
            if (parsed := self._parsed(file)).is_module
        }
        blocks = self._ambient.items()
        return files | {
            name: block for name, block in blocks if "*" not in name and name not in files
        }

    def read_module(self, module: str) -> Symbol | None:
        return self._symbols.get(module)  # an import has led to it, so it is parsed

    def resolve_import(self, specifier: str, importer: str) -> str | None:
        return self._imported(specifier, self._files[importer]) or self._ambient.get(specifier)

    def read_doc(self, text: str) -> Doc:
        return read_comment(text)

    def files(self) -> Iterable[str]:
        return self._code()

    def text(self, file: str) -> str | None:
        # A span may lie in another package, where an import has led.
        url = urls.from_path(Path(os.path.normpath(self._folder / file)))
        inside = self._reader.within(urls.from_path(self._folder))
        reader = self._reader.outside() if file.startswith("../") else inside
        found = reader.get(url) if file.endswith(_CODE) else None
        return found.text if found else None

    def module_in(self, file: str) -> Symbol | None:
        package = self._layout(self._folder) if file in self._code() else None
        return self._parsed(File(package, file)).symbol if package else None

    def origin(self, module: str) -> Origin:
        package = self._files[self._symbols[module].module].package
        if package.name == NODE:
            return "standard"
        if self._is_of_peer(import_name(package.name)):
            return "peer"
        return "own" if package is self._own else "dependency"

    def is_internal(self, name: str) -> bool:
        return bool(_INTERNAL.search(name.removeprefix(self.roots[0])))

    def is_taken_by_wildcard(self, name: str) -> bool:
        return name not in (DEFAULT, ITSELF)

    def extensions(self) -> list[tuple[Binding, Symbol]]:
        return self._extensions()

    def report(self, contents: Contents) -> None:
        for flaw in self._flaws(contents):
            self._reader.warn("unread-declarations", flaw)

    def _own_package(self, name: str, folder: Path) -> Layout | None:
        """Return the package that has the declarations, which may be one for types alone."""
        own = self._layout(folder)
        return own if own and own.entry("") else self._package(twin_of(name), folder) or own

    def _is_extended(self, package: Layout) -> bool:
        """Return whether what `declare module` adds to a package is merged into it."""
        return package is self._own

    def _flaws(self, contents: Contents) -> Iterator[str]:
        """Yield each reason why the package may have names that were not listed."""
        root, twin, own = self._site.root, twin_of(self.roots[0]), self._own
        garbled = (f for f in self._files.values() if self._parsed(f).symbol.is_unread)
        if names := some_of([f"{file.package.name}/{file.path}" for file in garbled]):
            yield (
                f"These declarations of {root} do not parse, and were not searched whole: "
                f"{names}. Install the package again, or try its site."
            )
        missing = [
            specifier
            for specifier in contents.unresolved
            if not (specifier.startswith("node:") or self._is_of_peer(specifier))
        ]
        if not contents.entries:
            yield (
                f"{root} has no type declarations, so only its Markdown was searched. "
                f"If there is a package {twin}, install it."
            )
        elif missing:
            yield (
                f"{root} takes names from modules whose declarations were not found: "
                f"{some_of(missing)}. Install the package with its dependencies."
            )
        described = str(own.manifest.get("version", self._site.version)) if own else ""
        if own and own.name == twin and _major(described) < _major(self._site.version):
            yield f"{root} is described by {twin} {described}, so newer names are missing."
        elif own and (others := some_of(own.for_browsers())):
            yield f"{root} has other declarations for browsers, which were not read: {others}."

    def _list_code(self) -> dict[str, None]:
        """Return the paths of the package's code, with its builds last."""
        paths = map(unquote, self._reader.files(*_CODE, folder=f"{urls.from_path(self._folder)}/"))
        code = (path for path in paths if not _NO_CODE.search(path))
        return dict.fromkeys(sorted(code, key=lambda path: (path.startswith(_BUILDS), path)))

    def _is_of_peer(self, specifier: str) -> bool:
        peers = self._own.peers if self._own else ()
        return f"{specifier}/".startswith(tuple(f"{peer}/" for peer in peers))

    def _find_extensions(self) -> Iterator[tuple[Binding, Symbol]]:
        """Yield what the package's files declare outside themselves: globals, and modules."""
        for file in self._with_included(self._entries.values()):
            parsed = self._parsed(file)
            if not parsed.is_module:
                yield self._symbols[GLOBAL], parsed.symbol
            for specifier, block in parsed.blocks:
                target = self._imported(specifier, file) if parsed.is_module else None
                if specifier == GLOBAL:
                    yield self._symbols[GLOBAL], block
                elif target and self._is_extended(
                    self._files[self._symbols[target].module].package
                ):
                    yield whole(specifier, block.scope), block
                elif not specifier.startswith("."):
                    yield self._symbols[self._ambient.setdefault(specifier, block.path)], block

    def _with_included(self, entries: Iterable[File]) -> list[File]:
        """Return the files, and those of their package that they include or export from."""
        found = list(dict.fromkeys(entries))
        seen = set(found)
        for file in found:
            for specifier in self._parsed(file).included:
                if (other := _relative(specifier, file)) and other not in seen:
                    seen.add(other)
                    found.append(other)
        return found

    def _layout(self, folder: Path) -> Layout | None:
        """Return a folder's package: the same object, however many links lead to it."""
        found = self._layout_at(folder)
        return found and self._layouts.setdefault(found.folder, found)

    def _find_package(self, name: str, start: Path) -> Layout | None:
        above = (f for f in (start, *start.parents) if not self._top or f.is_relative_to(self._top))
        places = (f / "node_modules" / name for f in above if f.name != "node_modules")
        return next(filter(None, map(self._layout, places)), None)

    def _find_import(self, specifier: str, importer: File) -> str | None:
        """Return the file that an import leads to, or the block in it that declares the module."""
        if not (file := self._file_for(specifier, importer)):
            return None
        if (parsed := self._parsed(file)).is_module:
            return parsed.symbol.path
        return next((block.path for name, block in parsed.blocks if name == specifier), None)

    def _file_for(self, specifier: str, importer: File) -> File | None:
        home, file = importer.package, _relative(specifier, importer)
        if specifier.startswith("#"):
            file = home.internal(specifier)
        elif not file and (parts := SPECIFIER.fullmatch(specifier)):
            names = (parts[1], twin_of(parts[1]))
            found = (home if n == home.name else self._package(n, home.folder) for n in names)
            is_required = importer.path.endswith((".cts", ".cjs"))
            entries = (p.entry(parts[2] or "", is_required=is_required) for p in found if p)
            file = next(filter(None, entries), None)
        if not file and specifier[:1].isalpha():  # it may be one of Node's own modules
            node = home if home.name == NODE else self._package(NODE, home.folder)
            file = node.file(specifier.removeprefix("node:")) if node else None
        return file

    def _parse(self, file: File) -> ParsedFile:
        # The listing of the package's files already stands for each of them.
        folder = urls.from_path(file.package.folder)
        found = self._reader.within(folder).load(f"{folder}/{quote(file.path)}")
        limits.PAGE.check(len(found.body) if found else 0, f"{folder}/{file.path}")
        shown = Path(os.path.relpath(file.package.folder / file.path, self._folder)).as_posix()
        parsed = parse_file(file, found.text if found else "", shown)
        self._files[parsed.symbol.path] = file
        for module in (parsed.symbol, *(block for _, block in parsed.blocks)):
            self._symbols[module.path] = module
        return parsed


def _relative(specifier: str, importer: File) -> File | None:
    """Return the file that a specifier such as `./a.js` leads to."""
    path = posixpath.join(posixpath.dirname(importer.path), specifier)
    return importer.package.file(path) if re.match(r"\.\.?(/|$)", specifier) else None


def _major(version: str) -> int:
    major = version.partition(".")[0]
    return int(major) if major.isdecimal() else 0
