"""A Java library as a tree of symbols, with the libraries and the JDK that it inherits from.

No jar is unpacked to disk.
"""

import contextlib
import functools
import io
import os
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from docpeek.plugin import (
    DamagedData,
    Detection,
    ProcessorInavailability,
    Reader,
    lazy_pattern,
    limits,
    urls,
)
from docpeek.plugin.apis import (
    Binding,
    Contents,
    Doc,
    Docstring,
    LazyMapping,
    Lookup,
    Origin,
    Signature,
    SourceTree,
    Span,
    Symbol,
)
from docpeek.plugin.packages import lazy
from docpeek_processors.languages.java.comments import inherited_comments, read_comment
from docpeek_processors.languages.java.parsing import JavaFile, decoded, parse_type
from docpeek_processors.toolkit.source_files import (
    ParsedFiles,
    SourceFolder,
    read_places,
    warn_of_garbled,
)

_JDK = "jdk"  # among the dependencies
_STANDARD = ("java.", "javax.", "jdk.", "org.w3c.dom", "org.xml.sax")
PACKAGE_INFO = "package-info"  # in place of a type's name, for what is said of the package
# Any folder for a JDK module or for main code, then the package, the outermost type and the rest
_FILE = lazy_pattern(
    r"(?:\w+\.[\w.]+/|classes/|(?:src/)?main/(?:java/)?)?((?:\w+/)+)"
    r"(\w+|package-info|package-summary)((?:[$.][A-Za-z]\w*)*)\.(java|class|html)"
)
_PREFERRED = ("java", "html", "class")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)


class Jar:
    """An archive of sources, of Javadoc's pages or of class files; or a folder of sources."""

    def __init__(self, path: str, reader: Reader, *, is_watched: bool) -> None:
        """If it `is_watched`, what is made of it is cached only until it changes."""
        self._path = Path(os.path.realpath(path))
        self._reader, self._is_watched = reader, is_watched
        self._folder = SourceFolder(path, reader) if os.path.isdir(path) else None

    @lazy
    def names(self) -> list[str]:
        if self._folder:
            return self._folder.files(".java")
        sizes = {each.filename: each.file_size for each in self._archive.infolist()}
        limits.FILES.check(len(sizes), str(self._path))
        limits.PACKAGE_UNPACKED.check(sum(sizes.values()), str(self._path))
        return list(sizes)

    def read(self, name: str) -> bytes | None:
        """Return a file's bytes, or None if it is too large or may not be read."""
        if self._folder:
            return None if (text := self._folder.text(name)) is None else text.encode()
        with self._as_damage(), self._archive.open(name) as file:
            body = file.read(limits.PAGE.most + 1)
        return body if len(body) <= limits.PAGE.most else None

    @lazy
    def _archive(self) -> zipfile.ZipFile:
        beside = self._reader.within(urls.from_path(self._path.parent))
        file = beside.get(quote(self._path.name)) if self._is_watched else None
        with self._as_damage():
            return zipfile.ZipFile(io.BytesIO(file.body if file else self._path.read_bytes()))

    @contextlib.contextmanager
    def _as_damage(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            advice = "Delete it, and let Maven or Gradle download it again"
            raise DamagedData(str(self._path), f"it is no archive ({error})", advice) from error


# By outermost type: the jar that says the most about it, and its files there
Package = dict[str, tuple[Jar, list[str]]]
Types = dict[str, Package]


def _types_in(paths: Sequence[str], reader: Reader, *, is_watched: bool) -> Types:
    """Return the types of one library. If it has class files, those say which types there are."""
    found = defaultdict[tuple[str, str], dict[str, tuple[Jar, list[str]]]](dict)
    for jar in (Jar(path, reader, is_watched=is_watched) for path in paths):
        for parts in filter(None, map(_FILE.fullmatch, jar.names)):
            folder, name, _, kind = parts.groups()
            name = PACKAGE_INFO if name.startswith("package") and kind != "class" else name
            if name != PACKAGE_INFO or kind != "class":
                found[folder, name].setdefault(kind, (jar, []))[1].append(parts[0])
    compiled = {folder for (folder, _), kinds in found.items() if "class" in kinds}
    types: Types = {}
    for (folder, name), kinds in sorted(found.items()):
        if not compiled or "class" in kinds or (name == PACKAGE_INFO and folder in compiled):
            jar, files = next(kinds[each] for each in _PREFERRED if each in kinds)
            types.setdefault(folder[:-1].replace("/", "."), {})[name] = jar, sorted(files, key=len)
    return types


class Library(SourceTree):
    """One library's packages, each by its name. A type's file is parsed when it is first wanted."""

    builtins = "java.lang"
    has_type_pages = has_closed_types = True
    inherent_members = """
        class clone equals finalize getClass hashCode notify notifyAll toString wait
        """.split()

    def __init__(self, site: Detection, reader: Reader) -> None:
        self._site, self._reader, self._places = site, reader, read_places(site)
        self._own = _types_in(site.details["jars"].split("\n"), reader, is_watched=True)
        self._types_at = functools.cache(self._read_place)
        self._types_of = functools.cache(self._find_package)
        self._module = functools.cache(self._package)
        self._parsed = ParsedFiles[tuple[str, str], JavaFile](parse_type, self._parser_call, reader)
        self._garbled: set[str] = set()
        self.roots = [p for p in self._own if not any(p.startswith(f"{e}.") for e in self._own)]
        if not self.roots:
            raise ProcessorInavailability(
                f"{site.root} has no classes: it may only gather other libraries. Name one.",
                site.root,
            )
        if all(files[0].endswith(".class") for e in self._own.values() for _, files in e.values()):
            reader.warn("no-comments", site.details["lack"])

    def modules(self) -> dict[str, str]:
        self._parsed.parse_ahead(
            (package, name) for package, each in self._own.items() for name in each
        )
        return {package: package for package in self._own}

    def read_module(self, module: str) -> Symbol | None:
        return self._module(module)

    def read_doc(self, text: str) -> Doc:
        return read_comment(text)

    def docstring(self, symbol: Symbol, lookup: Lookup) -> Docstring:
        return inherited_comments(symbol, lookup) if symbol.is_function else Docstring(symbol.doc)

    def files(self) -> Iterator[str]:
        for package, types in self._own.items():
            yield from (_path(package, n) for n, (_, f) in types.items() if f[0].endswith(".java"))

    def text(self, file: str) -> str | None:
        folder, _, name = file.removesuffix(".java").rpartition("/")
        jar, files = self._types_of(folder.replace("/", ".")).get(name, (None, [""]))
        body = jar.read(files[0]) if jar and files[0].endswith(".java") else None
        return None if body is None else decoded(body)

    def module_in(self, file: str) -> Symbol | None:
        return self._module(file.rpartition("/")[0].replace("/", "."))

    def origin(self, module: str) -> Origin:
        if module in self._own:
            return "own"
        return "standard" if self._types_of(module) is self._jdk_types(module) else "dependency"

    def is_internal(self, name: str) -> bool:
        return ".internal." in f"{name}."

    def can_import(self, name: str) -> bool:
        """Return whether a name is outside all types that only their own package can use."""
        package = max((e for e in self._own if name.startswith(f"{e}.")), key=len, default="")
        found: Binding | None = self._module(package) if package else None
        for part in name[len(package) + 1 :].split("."):
            found = found.members.get(part) if isinstance(found, Symbol) else None
            if isinstance(found, Symbol) and found.visibility != "public":
                return False
        return True

    def full_names(self, name: str) -> list[str]:
        head = name.partition(".")[0]
        return [f"{package}.{name}" for package, types in self._own.items() if head in types]

    def submodules(self, module: str) -> list[str]:
        below = (
            each.removeprefix(f"{module}.") for each in self._own if each.startswith(f"{module}.")
        )
        return list(dict.fromkeys(each.partition(".")[0] for each in below))

    def report(self, contents: Contents) -> None:
        warn_of_garbled(self._garbled, self._site, self._reader)

    def _read_place(self, paths: str) -> Types:
        """Return another library's types. If it is damaged, its heirs are not complete."""
        with contextlib.suppress(DamagedData):
            return _types_in(paths.split(os.pathsep), self._reader, is_watched=False)
        return {}

    def _jdk_types(self, package: str) -> Package | None:
        places = self._places.get(_JDK, "") if package.startswith(_STANDARD) else ""
        return self._first_with(package, filter(None, places.split(os.pathsep)))

    def _first_with(self, package: str, places: Iterable[str]) -> Package | None:
        return next(filter(None, (self._types_at(each).get(package) for each in places)), None)

    def _find_package(self, package: str) -> Package:
        """Return a package's types, from the first library that has any."""
        if package in self._own or not package.islower():
            return self._own.get(package, {})
        others = (paths for name, paths in self._places.items() if name != _JDK)
        return self._jdk_types(package) or self._first_with(package, others) or {}

    def _parser_call(self, key: tuple[str, str]) -> tuple[str, str, list[tuple[str, bytes]]]:
        jar, files = self._types_of(key[0])[key[1]]
        return key[0], _path(*key), [(file, jar.read(file) or b"?") for file in files]

    def _package(self, package: str) -> Symbol | None:
        if not (types := self._types_of(package)):
            return None
        info = self._parsed.get((package, PACKAGE_INFO)) if PACKAGE_INFO in types else None
        has_file = info and types[PACKAGE_INFO][1][0].endswith("package-info.java")
        names = (name for name in types if name != PACKAGE_INFO)
        return Symbol(
            package,
            "module",
            span=Span(_path(package, PACKAGE_INFO), 1, 1000) if has_file else None,
            signatures=(Signature(f"package {package}"),),
            doc=info.doc if info else "",
            members=LazyMapping(names, functools.partial(self._type, package)),
            complete=True,
            is_package=True,
        )

    def _type(self, package: str, name: str) -> Symbol:
        """Return an outermost type, or a stand-in if its file does not declare it."""
        file = self._parsed.get((package, name))
        if file and file.is_garbled and package in self._own:
            self._garbled.add(self._own[package][name][1][0])
        found = file.types.get(name) if file else None
        return found or Symbol(name, "class", (package,), None, "internal", (Signature(name),))


def _path(package: str, name: str) -> str:
    return f"{package.replace('.', '/')}/{name}.java"
