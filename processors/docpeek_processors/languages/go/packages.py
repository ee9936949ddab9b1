"""Finding Go packages by their import paths, and the files that a build takes for each."""

import functools
import os
import platform
import posixpath
import re
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from docpeek.plugin import Detection, ProcessorInavailability, Reader, lazy_pattern
from docpeek.plugin.apis import (
    Contents,
    Doc,
    Example,
    Origin,
    SourceTree,
    Span,
    Symbol,
    definitions_in,
)
from docpeek_processors.languages.go.assembly import BUILT_IN, assemble
from docpeek_processors.languages.go.comments import read_comment
from docpeek_processors.languages.go.parsing import is_exported, parse_file
from docpeek_processors.toolkit import go_modules
from docpeek_processors.toolkit.go_modules import MANIFEST, STANDARD, module_of, usual_name
from docpeek_processors.toolkit.source_files import (
    ParsedFiles,
    SourceFolder,
    read_places,
    warn_of_garbled,
)

_CLAUSE = lazy_pattern(r"(?m)^package\s+(\w+)")
_BLOCK_COMMENT = lazy_pattern(r"(?ms)^/\*.*?\*/")
_DECLARED = lazy_pattern(r"(?:\n\t|\n(?:func|type|var|const) |\nfunc \(\w* ?\*?|\) )([A-Z]\w*)")
_EXAMPLE = r"(?ms)^func (Example{}(?:_[a-z]\w*)?)\(\) \{{\n(.*?)^\}}"
_UNIX = "aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris".split()
_SYSTEMS = [*_UNIX, *"js nacl plan9 wasip1 windows zos".split()]
_PROCESSORS = """
    386 amd64 amd64p32 arm arm64 loong64 mips mipsle mips64 mips64le ppc ppc64 ppc64le riscv riscv64
    s390 s390x sparc sparc64 wasm
    """.split()
_SUFFIX = lazy_pattern(rf".*?(?:_({'|'.join(_SYSTEMS)}))?(?:_({'|'.join(_PROCESSORS)}))?\.go")
_GO_NAMES = {"win": "windows", "x86_64": "amd64", "aarch64": "arm64", "i686": "386"}


class Place(NamedTuple):
    """Where a package is."""

    path: str  # its import path
    home: SourceFolder
    folder: str  # below the home: empty, or with a final slash


class Packages(SourceTree):
    """A package, those below it in its module, and those that they import.

    One of its own goes by the first one's name and its folders, with dots: `gin.binding`. Any
    other goes by its import path in quotes.
    """

    builtins = f'"{BUILT_IN}"'
    has_closed_types = promotes_nearest = True

    def __init__(self, site: Detection, reader: Reader) -> None:
        self._site, self._reader = site, reader
        self._home = SourceFolder(site.details["folder"], reader)
        self._path = "" if site.project == STANDARD else site.project
        self._others = read_places(site)  # the folders of modules, by their paths
        self._folder = functools.cache(lambda path: SourceFolder(path, reader))
        self._place = functools.cache(self._locate)
        self._files_of = functools.cache(self._list_files)
        self._module = functools.cache(self._assemble)
        self._parsed = ParsedFiles(parse_file, self._parser_call, reader)
        self._garbled: set[str] = set()
        if self._path:
            names = self._package_names(Place(self._path, self._home, ""))
            self._top = next((each for each in names if each != "main"), usual_name(self._path))
            self.roots = [self._top]
        else:
            self._top = ""
            self.roots = [name for name in self._subfolders("") if self.can_import(name)]

    def modules(self) -> dict[str, str]:
        names = sorted(self._own_packages(), key=lambda name: name.count("."))
        self._parsed.parse_ahead((name, file) for name in names for file in self._parsed_in(name))
        return {name: name for name in names if self._files_of(name) or name == self._top}

    def read_module(self, module: str) -> Symbol | None:
        return self._module(module)

    def resolve_import(self, specifier: str, importer: str) -> str:
        is_below = f"{specifier}/".startswith(f"{self._path}/" if self._path else "")
        name = self._name_of(specifier.removeprefix(self._path))
        return name if is_below and self._place(name) else f'"{specifier}"'

    def read_doc(self, text: str) -> Doc:
        return read_comment(text)

    def files(self) -> Iterator[str]:
        for name in self._own_packages():
            yield from self._files_of(name)

    def text(self, file: str) -> str | None:
        path, mark, name = file.rpartition("//")
        place = self._place(f'"{path}"') if mark else Place("", self._home, "")
        return place.home.text(place.folder + name) if place and name.endswith(".go") else None

    def module_in(self, file: str) -> Symbol | None:
        path, mark, _ = file.rpartition("//")
        return self._module(f'"{path}"' if mark else self._name_of(posixpath.dirname(file)))

    def origin(self, module: str) -> Origin:
        if not module.startswith('"'):
            return "own"
        return "standard" if go_modules.is_standard(module.split('"')[1]) else "dependency"

    def can_import(self, name: str) -> bool:
        module, members = self._split(name)
        place = self._place(module)
        is_hidden = not place or go_modules.is_internal(place.folder)
        is_tool = not self._path and name.partition(".")[0] in ("cmd", BUILT_IN)
        return not (is_hidden or is_tool) and all(map(is_exported, members))

    def spell(self, name: str) -> str:
        module, members = self._split(name)
        if name.startswith('"') or not (place := self._place(module)):
            return name.replace('"', "")
        return ".".join([f"{self._top}/{place.folder}".strip("/"), *members])

    def full_names(self, name: str) -> Iterator[str]:
        """Yield what a name means after an import path, a package's name or a receiver's."""
        name = re.sub(r"[^\w.]", "_", name)
        whole = re.sub(r"[^\w.]", "_", self._path.replace("/", "."))
        if whole and f"{name}.".startswith(f"{whole}."):
            yield self._top + name.removeprefix(whole)
            return
        head, dot, rest = name.partition(".")
        packages = [n for n in self._own_packages() if usual_name(self.spell(n)) == head]
        yield from (package + dot + rest for package in packages)
        top = self._module(self._top) if rest and not packages else None
        for short, kind in definitions_in(top).items() if top else ():
            method = definitions_in(kind).get(rest)
            if method and method.text.startswith(f"func ({head} "):
                yield f"{self._top}.{short}.{rest}"

    def examples(self, name: str) -> Iterator[Example]:
        """Yield the bodies of the functions such as `ExampleType_Method` in the package's tests."""
        module, members = self._split(name)
        if not (place := self._place(module)):
            return
        pattern = re.compile(_EXAMPLE.format(re.escape("_".join(members))))
        for file in (n for n in place.home.names_in(place.folder) if n.endswith("_test.go")):
            for found in pattern.finditer(text := place.home.text(place.folder + file) or ""):
                line = text.count("\n", 0, found.start()) + 1
                span = Span(self._shown(module, place, file), line, line + found[0].count("\n"))
                yield Example(span, textwrap.dedent(found[2]).strip("\n"), "go")

    def submodules(self, module: str) -> list[str]:
        place = None if module.startswith('"') else self._place(module)
        names = self._subfolders(place.folder) if place else ()
        return [name for name in names if self.can_import(f"{module}.{name}")]

    def report(self, contents: Contents) -> None:
        if not any(map(self._files_of, self._own_packages())):
            raise ProcessorInavailability(
                f"{self._site.root} has no Go package that can be imported. Check its path.",
                self._site.root,
            )
        warn_of_garbled(self._garbled, self._site, self._reader)

    def _own_packages(self) -> Iterator[str]:
        """Yield the name of each folder that may hold a package for users."""
        waiting = list(reversed(self.roots))
        while waiting:
            yield (name := waiting.pop())
            waiting += (f"{name}.{short}" for short in reversed(self.submodules(name)))

    def _name_of(self, folder: str) -> str:
        parts = (re.sub(r"\W", "_", part) for part in folder.split("/"))
        return ".".join(filter(None, [self._top, *parts]))

    def _split(self, name: str) -> tuple[str, list[str]]:
        """Return the package that a full name starts with, and the names that follow it."""
        module, *rest = re.findall(r'"[^"]*"|[^.]+', name) or [""]
        while rest and self._place(f"{module}.{rest[0]}"):
            module += f".{rest.pop(0)}"
        return module, rest

    def _subfolders(self, folder: str) -> dict[str, str]:
        """Return the folders in one of its own, by the names that they have in a dotted name."""
        names = (name for name in self._home.names_in(folder) if name.endswith("/"))
        return {re.sub(r"\W", "_", name[:-1]): name for name in names}

    def _locate(self, module: str) -> Place | None:
        if module.startswith('"'):
            return self._foreign(module[1:-1]) if module.endswith('"') else None
        if module == self._top:
            return Place(self._path, self._home, "")
        above, _, short = module.rpartition(".")
        outer = self._place(above) if above or not self._top else None
        if not (outer and (name := self._subfolders(outer.folder).get(short))):
            return None
        path, folder = f"{outer.path}/{name}".strip("/"), outer.folder + name
        is_other_module = path in self._others or MANIFEST in self._home.names_in(folder)
        is_circle = folder.count(f"/{name}") > 2  # as a link to a folder above makes
        return None if is_other_module or is_circle else Place(path, self._home, folder)

    def _foreign(self, path: str) -> Place | None:
        """Return where another module's package is, or one of the standard library."""
        modules = {name: home for name, home in self._others.items() if name != STANDARD}
        if go_modules.is_standard(path):
            modules[""] = self._others.get(STANDARD, "")
        home = modules.get(module := module_of(path, modules) or "")
        if not home or re.search(r"(^|/)\.", path):
            return None
        return Place(path, self._folder(home), f"{path.removeprefix(module)}/".lstrip("/"))

    def _sources(self, place: Place) -> Iterator[tuple[str, str, str]]:
        """Yield the name, the declared package and the constraint of each file that is no test."""
        for name in place.home.names_in(place.folder):
            if name.endswith(".go") and not (name.endswith("_test.go") or name.startswith("_")):
                text = place.home.text(place.folder + name) or ""
                clause = _CLAUSE.search(_BLOCK_COMMENT.sub("", text) if "\n*/" in text else text)
                constraint = _constraint_of(name, text)
                if not re.search(r"(?<![\w!])ignore\b", constraint):
                    yield name, clause[1] if clause else "", constraint

    def _package_names(self, place: Place) -> list[str]:
        """Return the packages that a folder's files declare, the commonest first."""
        counts = Counter(package for _, package, _ in self._sources(place) if package)
        return sorted(counts, key=lambda name: (name == "main", -counts[name]))

    def _list_files(self, module: str) -> dict[str, str]:
        """Return a package's files, each with its constraint if this machine does not meet that.

        Those for this machine go first. A program has none, since it cannot be imported.
        """
        if not (place := self._place(module)):
            return {}
        own = next(iter(self._package_names(place)), "")
        files = {
            self._shown(module, place, name): "" if _holds(constraint) else constraint
            for name, package, constraint in self._sources(place)
            if package in (own, "") and own != "main"
        }
        return dict(sorted(files.items(), key=lambda each: bool(each[1])))

    def _shown(self, module: str, place: Place, name: str) -> str:
        """Return a file's path for spans. Another module's follows its package and two slashes."""
        return f"{place.path}//{name}" if module.startswith('"') else place.folder + name

    def _parser_call(self, key: tuple[str, str]) -> tuple[str, str, str]:
        return *key, self.text(key[1]) or ""

    def _parsed_in(self, module: str) -> list[str]:
        """Return a package's files without those for other processors, which may be hundreds."""
        return [file for file in self._files_of(module) if not _is_for_other_processor(file)]

    def _assemble(self, module: str) -> Symbol | None:
        place, constraints = self._place(module), self._files_of(module)
        if not place or not module or (module.startswith('"') and not constraints):
            return None
        parsed = {file: self._parsed.get((module, file)) for file in self._parsed_in(module)}
        self._garbled.update(f for f, each in parsed.items() if each and each.package.is_unread)
        others = "\n".join(self.text(file) or "" for file in constraints if file not in parsed)
        files = [(each, constraints[file]) for file, each in parsed.items()]
        return assemble(module, place.path, files, frozenset(_DECLARED.findall(others)))


def _constraint_of(name: str, text: str) -> str:
    """Return the condition that a file's name and its header set, or "" if there is none."""
    header = re.split(r"(?m)^package\b", text, maxsplit=1)[0]
    stated = re.findall(r"(?m)^//go:build +(.*\S)", header) or [
        " || ".join(line.split()).replace(",", " && ")
        for line in re.findall(r"(?m)^// ?\+build +(.*\S)", header)
    ]
    found = _SUFFIX.fullmatch(name)
    implied = [tag for tag in (found.groups() if found else ()) if tag and tag not in stated]
    clauses = [*implied, *stated]
    return " && ".join(f"({c})" if "||" in c and clauses[1:] else c for c in clauses)


def _holds(constraint: str) -> bool:
    """Return whether a plain build on this machine, with a recent Go, meets a condition."""
    system, processor = _this_machine()
    tags = {system, processor, "gc", "cgo", *["unix"] * (system in _UNIX)}

    def value(tag: re.Match[str]) -> str:
        return "01"[tag[0] in tags or tag[0].startswith("go1.")]

    text, count = f"({re.sub(r'[0-9A-Za-z_.]+', value, constraint) or '1'})".replace(" ", ""), 1
    while count:
        text, count = re.subn(r"\(([^()]*)\)", lambda group: "01"[_is_true(group[1])], text)
    return text == "1"


def _is_for_other_processor(file: str) -> bool:
    """Return whether a file's name ends with a processor that this machine does not have."""
    found = _SUFFIX.fullmatch(file)
    return bool(found and found[2] not in (None, _this_machine()[1]))


def _this_machine() -> tuple[str, str]:
    """Return its system and its processor, unless the user builds for others."""
    own = sys.platform.rstrip("0123456789"), platform.machine().lower()
    system, processor = (_GO_NAMES.get(each, each) for each in own)
    return os.environ.get("GOOS") or system, os.environ.get("GOARCH") or processor


def _is_true(flat: str) -> bool:
    """Return the value of an expression without parentheses, such as `1&&!0||0`."""
    clauses = (each.split("&&") for each in flat.replace("!!", "").split("||"))
    return any(all(term in ("1", "!0") for term in terms) for terms in clauses)
