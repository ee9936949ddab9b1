"""Which of a package's files declares what an import names."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.data import mapping

_CODE = r"(?:\.d)?\.([cm]?)[jt]sx?$"
# Other conditions, such as `require` or a browser's, count only if these give nothing.
_CONDITIONS = ("types", "typings", "import", "node", "module", "default")
# Without `exports` any file can be imported. Those in these folders are not meant to be.
_NOT_PUBLIC = r"(_|(dist|lib|src|build|types?|typings|esm?|cjs|umd|ts[\d.]+|tests?|examples?)/)"


@dataclass(frozen=True, eq=False)
class Layout:
    folder: Path
    manifest: Mapping[str, Any]
    paths: frozenset[str]  # of its TypeScript files

    @property
    def name(self) -> str:
        return str(self.manifest.get("name") or self.folder.name)

    @property
    def peers(self) -> Iterable[str]:
        return mapping(self.manifest.get("peerDependencies"))

    def file(self, path: str) -> "File | None":
        """A path may name the JavaScript that is declared, and may lack its ending."""
        path = posixpath.normpath(path)
        stem, kind = re.sub(_CODE, "", path), "".join(re.findall(_CODE, path))
        endings = (f".d.{kind}ts", f".{kind}ts", ".d.ts", ".ts", ".tsx", ".d.mts", ".d.cts")
        places = (start + end for start in (stem, f"{path}/index") for end in endings)
        found = (p for place in places if (p := place.removeprefix("./")) in self.paths)
        return next((File(self, each) for each in found), None)

    def entry(self, subpath: str) -> "File | None":
        """What `import "NAME/subpath"` leads to. The main entry's subpath is empty."""
        if self._exports:
            key = f"./{subpath}" if subpath else "."
            if (found := self._first(_mapped(self._exports, key))) or subpath:
                return found
        fields = () if subpath else ("types", "typings", "main", "module")
        named = (self.manifest.get(field) for field in fields)
        paths = [*(posixpath.normpath(p) for p in named if isinstance(p, str)), subpath or "index"]
        moved = (each for path in paths for each in (*_mapped(self._moves, path), path))
        return self._first(moved)

    def internal(self, specifier: str) -> "File | None":
        """What a specifier that starts with `#` leads to."""
        return self._first(_mapped(mapping(self.manifest.get("imports")), specifier))

    def entries(self) -> "dict[str, File]":
        """Without the subpaths that only spell out the main entry."""
        main = self.entry("")
        found = ((subpath, self.entry(subpath)) for subpath in ["", *sorted(self._subpaths())])
        return {subpath: file for subpath, file in found if file and not (subpath and file == main)}

    def _subpaths(self) -> Iterator[str]:
        for key, value in self._exports.items():
            if "*" not in key:
                yield key.removeprefix(".").removeprefix("/")
            for target in _targets(value) if "*" in key else ():
                start, _, end = re.sub(_CODE, "", posixpath.normpath(target)).partition("*")
                pattern = re.compile(f"{re.escape(start)}(.+?){re.escape(end)}{_CODE}")
                fits = filter(None, map(pattern.match, self.paths))
                yield from (key.removeprefix("./").replace("*", fit[1]) for fit in fits)
        for path in () if self._exports else self.paths:
            near = re.fullmatch(r"([\w-]+(?:/[\w-]+)??)(?:/index)?\.d\.ts", path)
            if near and near[1] != "index" and not re.match(_NOT_PUBLIC, path):
                yield near[1]

    @property
    def _exports(self) -> Mapping[str, Any]:
        exports = self.manifest.get("exports")
        has_subpaths = next(iter(mapping(exports)), "").startswith(".")
        return mapping(exports) if has_subpaths or not exports else {".": exports}

    @property
    def _moves(self) -> Mapping[str, Any]:
        """Where a current compiler looks instead."""
        versions = mapping(self.manifest.get("typesVersions"))
        return next((mapping(moves) for key, moves in versions.items() if "<" not in key), {})

    def _first(self, paths: Iterator[str]) -> "File | None":
        return next(filter(None, map(self.file, paths)), None)


class File(NamedTuple):
    package: Layout
    path: str


def _mapped(table: Mapping[str, Any], key: str) -> Iterator[str]:
    """By the key itself, or else by the pattern with the longest start."""
    checkpoint()
    if key in table:
        return _targets(table[key])
    for pattern in sorted((p for p in table if "*" in p), key=lambda p: -p.index("*")):
        start, _, end = pattern.partition("*")
        if key.startswith(start) and key.endswith(end):
            filling = key.removeprefix(start).removesuffix(end)
            return (target.replace("*", filling) for target in _targets(table[pattern]))
    return iter(())


def _targets(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    conditions = sorted(mapping(value), key=lambda condition: condition not in _CONDITIONS)
    for inner in value if isinstance(value, list) else map(mapping(value).get, conditions):
        yield from _targets(inner)
