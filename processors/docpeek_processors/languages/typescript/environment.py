"""All the declarations that a TypeScript or JavaScript project can import."""

import functools
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from docpeek.plugin import Detection, Reader, lazy_pattern, urls
from docpeek.plugin.apis import Binding, Lookup, Parameter, Symbol, TypeRef
from docpeek.plugin.code import Environment, Home, ProjectCode
from docpeek_processors.languages.typescript.declarations import DeclarationReader
from docpeek_processors.languages.typescript.layout import File, Layout
from docpeek_processors.languages.typescript.modules import NODE, SPECIFIER, Modules
from docpeek_processors.languages.typescript.parsing import GLOBAL
from docpeek_processors.languages.typescript.references import SYNTAX
from docpeek_processors.languages.typescript.syntax import Source
from docpeek_processors.toolkit.npm_notation import import_name
from docpeek_processors.toolkit.project_files import without_comments
from docpeek_processors.toolkit.syntax import parts_of

_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_SETTINGS = lazy_pattern(r"[jt]sconfig.*\.json")
_EXTENDS = r'"extends"\s*:\s*("[^"]*"|\[[^\]]*)'
_OF_A_MOCK = lazy_pattern(r"mock([A-Z]\w*)?")
_WRITTEN_OUT = lazy_pattern(r"\{|\w*(Partial|Required|Omit|Pick|Prettify|Simplify)\w*<")
_AUGMENTATION = lazy_pattern(r"""(?s)declare module ["']((?:@[\w.-]+/)?[\w.:-]+)(.*?)(?:\n\}|$)""")
_REOPENED = lazy_pattern(r"interface (\w+)[^{]*(?:\bextends\b[^{]*\{|\{\s*\[)")  # to any member


class ProjectModules(Modules, Environment):
    """The modules of a project's packages. Those that it imports may add to each other.

    Globals are not followed. Any file may declare them again, and so do the compiler's own.
    """

    has_static_scope = ignores_surplus = True

    def __init__(self, site: Detection, reader: Reader, project: ProjectCode) -> None:
        self._project = project
        self._is_commonjs = functools.cache(self._has_no_module_type)
        self._outside = functools.cache(lambda folder: Layout(folder, {"name": "."}, frozenset()))
        self._redirected = functools.cache(self._find_redirected)
        self._unnamed = functools.cache(self._read_type)
        self._additions = functools.cache(self._find_additions)
        self._texts = functools.cache(self._read_texts)
        super().__init__(site, reader)
        found = self._imported_by(project.imports.items())
        self._entries = {f"{each.package.folder}/{each.path}": each for each in found}

    def resolve_import(self, specifier: str, importer: str) -> str | None:
        file = self._files.get(importer) or self._importer(importer)
        return self._imported(specifier, file) or self._ambient.get(specifier)

    def extensions(self) -> list[tuple[Binding, Symbol]]:
        return [each for each in super().extensions() if each[0] is not self._symbols[GLOBAL]]

    def home_of(self, symbol: Symbol) -> Home:
        if not (file := self._files.get(self._symbols.get(symbol.module, symbol).module)):
            return Home("")
        block = re.match(r'"([^."][^"]*)"', (*symbol.scope, symbol.name, "")[1])
        name, folder = import_name(file.package.name), str(file.package.folder)
        return Home(name, folder, file.path, block[1] if block else "")

    def is_redirected(self, specifier: str, importer: str) -> bool:
        return any(fnmatchcase(specifier, e) for e in self._redirected(Path(importer).parent))

    def lacks_module(self, specifier: str, importer: str) -> bool:
        parts = SPECIFIER.fullmatch(specifier)
        package = self._package(parts[1], Path(importer).parent) if parts else None
        return bool(parts and package and package.withholds(parts[2] or ""))

    def may_have(self, scope: Symbol, name: str) -> bool:
        """Return whether a member is every object's, private or a mock's, or may be added."""
        if name in self.inherent_members or name[:1] in "_#" or _OF_A_MOCK.fullmatch(name):
            return True
        home = self.home_of(scope)
        added = self._additions().get((home.module or home.package).removeprefix("node:"), "")
        is_named = re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", added)
        return bool(is_named) or scope.name in _REOPENED.findall(added)

    def is_undeclared(self, scope: Symbol, name: str) -> bool:
        home = self.home_of(scope)
        if home.package == import_name(NODE):  # it keeps old constants, and has no code to read
            return name.isupper()
        package = self._package(home.package, Path(home.folder)) if home.folder else None
        defining = re.compile(rf"""\b{re.escape(name)}["']?(\s*[:=][^=]|\([^()]*\)\s*\{{|["'],)""")
        texts = self._texts(package.folder, (".js", ".cjs", ".mjs")) if package else ()
        return any(name in text and defining.search(text) for text in texts)

    def modules_extending(self, kind: Symbol, name: str) -> list[Symbol]:
        return list(self._symbols.values())

    def is_record(self, kind: Symbol, lookup: Lookup) -> bool:
        return kind.kind in ("interface", "type", "property")

    def is_optional(self, parameter: Parameter) -> bool:
        """Return whether a parameter's type may be `void`, as a type parameter's may."""
        words = re.findall(r"[\w$]+", parameter.type.text if parameter.type else "")
        return "void" in words[-1:] or bool(words and re.fullmatch(r"T([A-Z]\w*)?|[A-Z]", words[0]))

    def unnamed(self, kind: TypeRef, user: Symbol) -> Symbol | None:
        if user.members and (user.type is kind or "{ … }" in kind.text):
            return user
        is_written_out = kind.target == "&" or _WRITTEN_OUT.match(kind.text)
        return self._unnamed(kind.text, user) if is_written_out else None

    def _importer(self, path: str) -> File:
        """Return what stands for one of the project's files, and for others that import alike."""
        folder, suffix = Path(path).parent, Path(path).suffix
        is_commonjs = suffix[:2] == ".c" or (suffix[:2] != ".m" and self._is_commonjs(folder))
        return File(self._outside(folder), ".cjs" * is_commonjs)

    def _has_no_module_type(self, folder: Path) -> bool:
        if manifest := self._reader.outside().load(urls.from_path(folder / "package.json")):
            return not re.search(r'"type"\s*:\s*"module"', manifest.text)
        return folder.parent != folder and self._is_commonjs(folder.parent)

    def _find_redirected(self, folder: Path) -> list[str]:
        """Return the patterns of the imports that `paths` or `baseUrl` map, here or above."""
        is_top = folder.parent == folder or (folder / ".git").exists()
        found, reader = [] if is_top else list(self._redirected(folder.parent)), self._reader
        names = reader.names_in(urls.from_path(folder))
        for path in (files := [folder / name for name in filter(_SETTINGS.fullmatch, names)]):
            file = reader.outside().load(urls.from_path(path))
            text = without_comments(file.text if file else "")
            files += (each for each in _extended(path, text) if each not in files)
            for paths in re.findall(r'"paths"\s*:\s*\{([^}]*)', text):
                found += (key for key in re.findall(r'"([^"]+)"\s*:', paths) if key != "*")
            for base in re.findall(r'"baseUrl"\s*:\s*"([^"]*)"', text):
                inside = reader.names_in(urls.from_path(Path(os.path.normpath(path.parent / base))))
                stems = (re.sub(r"/$|(\.d)?\.[jt]sx?$", "", each) for each in inside)
                found += (each for stem in stems for each in (stem, f"{stem}/*"))
        return found

    def _imported_by(self, files: Iterable[tuple[str, Sequence[str]]]) -> Iterator[File]:
        wanted = {(s, self._importer(path)): None for path, each in files for s in each}
        return filter(None, (self._file_for(*each) for each in wanted))

    def _find_additions(self) -> dict[str, str]:
        """Return by a package's name the text of the blocks by which other files add to it."""
        own = list(self._project.texts())
        entries = self._imported_by((path, SYNTAX.imports_in(text)) for path, text in own)
        others = {each.package for each in entries if each.package.name != NODE}
        found = defaultdict[str, str](str)
        for home, text in itertools.chain(
            own, ((p.name, text) for p in others for text in self._texts(p.folder, _DECLARATIONS))
        ):
            for name, block in _AUGMENTATION.findall(text):
                found[name.removeprefix("node:")] += block * (name != import_name(home))
        return found

    def _read_texts(self, folder: Path, suffixes: tuple[str, ...]) -> list[str]:
        url = urls.from_path(folder)
        paths = self._reader.files(*suffixes, folder=f"{url}/")
        loaded = (self._reader.within(url).load(f"{url}/{path}") for path in paths)
        return [each.text for each in loaded if each]

    def _read_type(self, text: str, user: Symbol) -> Symbol | None:
        source = Source(f"type _<{', '.join(user.type_parameters) or '_'}> = {text}", "")
        if source.root.has_error:
            return None
        symbols = DeclarationReader(source, user.scope).symbols(parts_of(source.root)[0], "")
        return next(symbols, None)

    def _own_package(self, name: str, folder: Path) -> Layout | None:
        return None

    def _is_extended(self, package: Layout) -> bool:
        return True

    def _find_package(self, name: str, start: Path) -> Layout | None:
        if (copies := self._project.substitutes(name)) is None:
            return super()._find_package(name, start)
        return next((each._own for each in copies if isinstance(each, Modules)), None)


def _extended(settings: Path, text: str) -> Iterator[Path]:
    """Yield the files that a tsconfig.json extends: its project's own, or a package's."""
    packages = [folder / "node_modules" for folder in settings.parents]
    for name in re.findall(r'"([^"]+)"', "".join(re.findall(_EXTENDS, text))):
        homes = [settings.parent] if name[0] == "." else packages
        ends = (".json", "/tsconfig.json")
        files = (f"{home}/{name.removesuffix('.json')}{end}" for home in homes for end in ends)
        yield from (Path(os.path.realpath(file)) for file in files if os.path.isfile(file))
