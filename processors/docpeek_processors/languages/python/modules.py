"""Finding Python modules in an environment's folders, as an import would."""

import functools
import importlib.util
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from docpeek.plugin import (
    Detection,
    ProcessorInavailability,
    Reader,
    checkpoint,
    lazy_pattern,
    limits,
    some_of,
    urls,
)
from docpeek.plugin.apis import (
    Contents,
    Doc,
    Docstring,
    Lookup,
    Origin,
    Parameter,
    SourceTree,
    Symbol,
)
from docpeek_processors.languages.python.attached import AttachedDocs
from docpeek_processors.languages.python.docstrings import as_markdown
from docpeek_processors.languages.python.fields import Fields
from docpeek_processors.languages.python.interpreter import Interpreter, with_description
from docpeek_processors.languages.python.parsing import (
    ParsedModule,
    Statement,
    parse_lazily,
    parse_module,
)
from docpeek_processors.languages.python.scopes import is_standard
from docpeek_processors.toolkit.source_files import ParsedFiles

_SOURCES = (".py", ".pyi")
_EXPORTS = lazy_pattern(r"""\n__all__ = \[[\w\s"',]*\]$""", re.MULTILINE)
_WILDCARD = lazy_pattern(r"import[\s\\]*\*")
_COMPILED = (".pyc", ".so", ".pyd")
# A part that is private, or that holds a copy for programs written for an older version
_INTERNAL = lazy_pattern(r"(^|\.)(_(?!_\w*__($|\.))|(v\d+|compat|deprecated|legacy|vendor(ed)?)\.)")


class Place(NamedTuple):
    """Where a module is, as URLs."""

    stem: str  # of its files
    suffixes: Sequence[str]  # those that it has a file for
    folders: Sequence[str]  # of its submodules


class Modules(SourceTree):
    """The modules of one distribution and of those beside it. Each goes by its dotted name."""

    def __init__(self, site: Detection, reader: Reader) -> None:
        self.roots = site.details["modules"].split()
        paths = filter(None, site.details.get("folders", "").split("\n"))
        self._folders = [urls.from_path(Path(path)) for path in paths]
        # A package that is given as a folder is not looked for.
        self._homes = {self.roots[0]: site.root} if urls.is_local(site.root) else {}
        self._site, self._reader = site, reader
        self._names_in = functools.cache(lambda folder: set(reader.names_in(folder)))
        self._place = functools.cache(self._locate)
        self._parsed = functools.cache(self._read)
        self._text_of = functools.lru_cache(maxsize=64)(self._text)
        self._words_of = functools.cache(self._words)
        self._has_binaries = functools.cache(self._find_binaries)
        self._all = functools.cache(self._list)
        self._attached = functools.cache(lambda lookup: AttachedDocs(lookup, self._statements))
        self._fields = functools.cache(Fields)
        self._interpreter = Interpreter(site.details.get("interpreter", ""), reader)
        self._starts = tuple(f"{root}." for root in self.roots)
        self._sources = ParsedFiles(parse_module, self._parser_call, reader)
        self._postponed: set[str] = set()  # the modules that a listing had no time for
        self._linked: dict[Path, str] = {}  # by folder, the first package that is a link to it

    def modules(self) -> dict[str, str]:
        return {module.name: module.name for module in self._all()}

    def read_module(self, module: str) -> Symbol | None:
        parsed = self._parsed(module)
        return parsed.symbol if parsed else None

    def resolve_import(self, specifier: str, importer: str) -> str:
        return specifier  # the parser has made it absolute

    def read_doc(self, text: str) -> Doc:
        return Doc(as_markdown(text))

    def docstring(self, symbol: Symbol, lookup: Lookup) -> Docstring:
        return self._attached(lookup).docstring(symbol)

    def fields(self, kind: Symbol, lookup: Lookup) -> Sequence[Parameter] | None:
        return self._fields(lookup).of(kind)

    def is_compiled(self, symbol: Symbol) -> bool:
        is_in_stub = symbol.span and symbol.span.file.endswith(".pyi")
        is_object = symbol.scope and symbol.visibility == "public" and not symbol.value
        return bool(is_in_stub and is_object) and self._has_binaries(symbol.module.split(".")[0])

    def files(self) -> Iterator[str]:
        for name in (name for root in self.roots for name in self._below(root)):
            place = self._place(name)
            stem = name.replace(".", "/") + "/__init__" * bool(place and place.folders)
            yield from (stem + end for end in _SOURCES if place and end in place.suffixes)

    def text(self, file: str) -> str | None:
        return self._text_of(_module_name(file), os.path.splitext(file)[1])

    def module_in(self, file: str) -> Symbol | None:
        return self.read_module(_module_name(file))

    def origin(self, module: str) -> Origin:
        if f"{module}.".startswith(self._starts):
            return "own"
        return "standard" if is_standard(module) else "dependency"

    def is_internal(self, name: str) -> bool:
        return bool(_INTERNAL.search(name))

    def is_taken_by_wildcard(self, name: str) -> bool:
        return not name.startswith("_")

    def surely_lacks(self, specifier: str, name: str) -> bool:
        words = self._words_of(specifier)
        return words is not None and name not in words

    def submodules(self, module: str) -> list[str]:
        files = (file for folder in self.folders_of(module) for file in self._names_in(folder))
        stems = {file.rstrip("/").partition(".")[0] for file in files}
        return sorted(s for s in stems if s.isidentifier() and self._place(f"{module}.{s}"))

    def report(self, contents: Contents) -> None:
        root, unread = self._site.root, [each.name for each in self._all() if each.is_unread]
        details = self._site.details
        if "metadata" not in details and "library" in details and not self._all():
            raise ProcessorInavailability(
                f"{root} is not in this Python, or is compiled into an interpreter that lies "
                "inside the project and is never started. Try the location python.",
                root,
            )
        if all(module.is_unread and not module.members for module in self._all()):
            cause = f" These modules are compiled, or do not parse: {some_of(unread)}."
            raise ProcessorInavailability(
                f"{root} has no Python source or stubs to read.{cause * bool(unread)} "
                "Give its documentation's URL.",
                root,
            )
        if unread:
            self._reader.warn(
                "unread-files",
                f"These modules of {root} are compiled, or have parts that do not parse, and "
                f"were not searched whole: {some_of(unread)}. Try the package's site.",
            )

    def folders_of(self, name: str) -> Sequence[str]:
        """Return the folders that hold a package's submodules."""
        return place.folders if (place := self._place(name)) else ()

    def _list(self) -> list[Symbol]:
        """Return the package's modules, without folders of mere data."""
        names = [name for root in self.roots for name in self._below(root)]
        self._interpreter.prepare(list(filter(self._is_standard, names)))
        # The outer modules go first, since the deadline may leave the rest to the next query.
        self._postponed = self._sources.parse_ahead(sorted(names, key=lambda name: name.count(".")))
        names = [name for name in names if name not in self._postponed]
        modules = list(filter(None, map(self.read_module, names)))
        real = {each.name for each in modules if each.span or each.is_unread or each.members}
        above = {name[: dot.start()] for name in real for dot in re.finditer(r"\.", name)}
        return [each for each in modules if each.name in real or each.name in above]

    def _below(self, name: str) -> Iterator[str]:
        """Yield a module's name and those of all below it, without tests."""
        yield name
        for short in self.submodules(name):
            inner = f"{name}.{short}"
            if not (short[:2] == "__" or self._holds_tests(name, short) or self._is_repeat(inner)):
                yield from self._below(inner)

    def _find_binaries(self, package: str) -> bool:
        folders = self.folders_of(package)
        return any(self._reader.files(*_COMPILED[1:], folder=folder) for folder in folders)

    def _statements(self, module: str) -> Sequence[Statement]:
        parsed = self._parsed(module)
        return parsed.statements if parsed else ()

    def _is_standard(self, name: str) -> bool:
        """Return whether the interpreter may be asked about a module: no package has its name."""
        place, library = self._place(name), self._site.details.get("library")
        if not (library and place):
            return bool(library) and "." not in name and is_standard(name)
        path = urls.to_path(place.stem or place.folders[0])
        return path.is_relative_to(library) and "site-packages" not in path.parts

    def _is_repeat(self, name: str) -> bool:
        """Return whether a package is a link to a folder above it, or to one met before."""
        for link in filter(os.path.islink, map(urls.to_path, self.folders_of(name))):
            target = link.resolve()
            if link.parent.resolve().is_relative_to(target):
                return True
            if self._linked.setdefault(target, name) != name:
                return True
        return False

    def _holds_tests(self, above: str, short: str) -> bool:
        """Return whether a submodule is its package's tests. `django.test` is for its users'."""
        if short != "test" or not (module := self.read_module(f"{above}.{short}")):
            return short in ("tests", "conftest")
        return module.is_package and not module.exports

    def _locate(self, name: str) -> Place | None:
        """Return where a module is. A package goes before a file, as in an import."""
        checkpoint()
        above, _, short = name.rpartition(".")
        if not short.isidentifier():
            return None
        if name in self._homes:
            return self._package(self._homes[name])
        portions: list[str] = []  # a package without __init__.py may lie in several folders
        for folder in self.folders_of(above) if above else self._folders:
            path = f"{folder}/{quote(short)}"
            if f"{short}/" in self._names_in(folder):
                if (package := self._package(path)).suffixes:
                    return package
                portions.append(path)
            if suffixes := self._suffixes(folder, short):
                return Place(path, suffixes, ())
        return Place("", (), portions) if portions else None

    def _package(self, folder: str) -> Place:
        return Place(f"{folder}/__init__", self._suffixes(folder, "__init__"), [folder])

    def _suffixes(self, folder: str, stem: str) -> list[str]:
        names = self._names_in(folder)
        compiled = (".so" for n in names if n.endswith(_COMPILED) and n.startswith(f"{stem}."))
        return [suffix for suffix in _SOURCES if stem + suffix in names] or list(compiled)

    def _parser_call(self, name: str) -> tuple[str, str | None, str | None, bool] | None:
        """Return the arguments of `parse_module` for a module, or None if it has no source."""
        code, stub = (self._text_of(name, suffix) for suffix in _SOURCES)
        if (place := self._place(name)) and (code is not None or stub is not None):
            return name, code, stub, bool(place.folders)
        return None

    def _words(self, name: str) -> set[str] | None:
        """Return words of a module among which are all the names that it offers, or else None."""
        if not (place := self._place(name)) or place.folders or self._is_standard(name):
            return None
        texts = [
            listed[0] if text.count("__all__") == 1 and (listed := _EXPORTS.search(text)) else text
            for text in filter(None, (self._text_of(name, suffix) for suffix in _SOURCES))
        ]
        is_plain = texts and not any(map(_WILDCARD.search, texts))
        return set(re.findall(r"\w+", " ".join(texts))) if is_plain else None

    def _read(self, name: str) -> ParsedModule | None:
        if name in self._postponed:
            return ParsedModule(Symbol(name, "module", is_unread=True))
        place, parsed = self._place(name), self._parse(name)
        if place and not parsed:
            is_unread = bool(place.suffixes)
            module = Symbol(name, "module", complete=not is_unread, is_unread=is_unread)
            parsed = ParsedModule(module)
        is_asked = self._is_standard(name) and self._is_described(name)
        if is_asked and (found := self._interpreter.describe(name)):
            symbol, statements = parsed or (Symbol(name, "module"), ())
            return ParsedModule(with_description(symbol, found), statements)
        return parsed

    def _parse(self, name: str) -> ParsedModule | None:
        # Of another package's module, only a base class or a type is wanted.
        return self._sources.get(name) if self.origin(name) == "own" else self._parse_lazily(name)

    def _parse_lazily(self, name: str) -> ParsedModule | None:
        return parse_lazily(*call) if (call := self._parser_call(name)) else None

    def _is_described(self, name: str) -> bool:
        """Return whether a standard module's source is not enough, as it is for one merely used."""
        return self.origin(name) == "own" or self._text_of(name, ".py") is None

    def _text(self, module: str, suffix: str) -> str | None:
        """Return the code of a module's file, or None if Python could not decode it either."""
        if not (place := self._place(module)):
            return None
        # An installer may link each file to its cache, but a folder that is a root binds as ever.
        is_own = any(place.stem.startswith(f"{home}/") for home in self._homes.values())
        reader = self._reader if is_own else self._reader.outside()
        if not (file := suffix in place.suffixes and reader.get(place.stem + suffix)):
            return None
        limits.PAGE.check(len(file.body), file.url)
        try:
            return importlib.util.decode_source(file.body)
        except (SyntaxError, ValueError, LookupError):
            return None


def _module_name(file: str) -> str:
    return os.path.splitext(file)[0].removesuffix("/__init__").replace("/", ".")
