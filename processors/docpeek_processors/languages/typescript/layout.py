"""Which of a package's files declares what an import names."""

import functools
import json
import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from docpeek.plugin import DamagedData, Reader, checkpoint, urls
from docpeek_processors.toolkit.data import as_dict

_CODE = r"(?:\.d)?\.([cm]?)[jt]sx?$"
_BUILT = r"^((dist|lib|build|out|types?|typings|esm?|cjs|node|distribution)[\w-]*/)+"
_COMPILER = "7.1.2"  # the version of TypeScript whose choice of declarations is followed
_RANGE_MAX = 256  # characters; parsing a range takes quadratic time
# Other conditions, such as `require` or a browser's, count only if these give nothing.
_CONDITIONS = ("types", "typings", "import", "node", "module", "default")
_OF_REQUIRE = ("types", "typings", "require", "node", "default")
# Without `exports` any file can be imported. Those in these folders are not meant to be.
_NOT_PUBLIC = r"(_|(dist|lib|src|build|types?|typings|esm?|cjs|umd|ts[\d.]+|tests?|examples?)/)"


@dataclass(frozen=True, eq=False)
class Layout:
    """One package's folder: its package.json, and the files that declare its types."""

    folder: Path
    manifest: Mapping[str, Any]
    paths: frozenset[str]  # of its TypeScript files
    is_unbuilt: bool = False  # as in a repository, which has the source of what package.json names

    @property
    def name(self) -> str:
        return str(self.manifest.get("name") or self.folder.name)

    @property
    def peers(self) -> Iterable[str]:
        return as_dict(self.manifest.get("peerDependencies"))

    def file(self, path: str) -> "File | None":
        """Return the file that declares a path, which may name JavaScript or lack its ending."""
        path = posixpath.normpath(path)
        stem, kind = re.sub(_CODE, "", path), "".join(re.findall(_CODE, path))
        endings = (f".d.{kind}ts", f".{kind}ts", ".d.ts", ".ts", ".tsx", ".d.mts", ".d.cts")
        starts = [stem, f"{path}/index"]
        if self.is_unbuilt:
            starts += [
                each + re.sub(_BUILT, "", s) for s in starts for each in ("src/", "source/", "")
            ]
        places = (start + end for start in starts for end in endings)
        found = (p for place in places if (p := place.removeprefix("./")) in self.paths)
        return next((File(self, each) for each in found), None)

    def entry(self, subpath: str, *, is_required: bool = False) -> "File | None":
        """Return what `import "NAME/subpath"` leads to. The main entry's subpath is empty."""
        conditions = _OF_REQUIRE if is_required else _CONDITIONS
        targets = list(_mapped(self._exports, f"./{subpath}" if subpath else ".", conditions))
        if found := self._first(targets):
            return found
        if subpath:
            # `typesVersions` may hold the types of what `exports` offers, but offers nothing more.
            is_offered = targets or not self._exports
            moved = list(_mapped(self._moves, subpath))
            return self._first(moved or [subpath]) if is_offered else None
        named = (self.manifest.get(field) for field in ("typings", "types", "main", "module"))
        paths = [*(posixpath.normpath(p) for p in named if isinstance(p, str)), "index"]
        return self._first(each for path in paths for each in (*_mapped(self._moves, path), path))

    def withholds(self, subpath: str) -> bool:
        """Return whether the package lists what can be imported of it, and not this."""
        is_listed = any(_mapped(self._exports, f"./{subpath}".removesuffix("/")))
        return bool(self._exports) and not (is_listed or any(k[-1] == "/" for k in self._exports))

    def internal(self, specifier: str) -> "File | None":
        """Return what a specifier that starts with `#` leads to."""
        return self._first(_mapped(as_dict(self.manifest.get("imports")), specifier))

    def entries(self) -> "dict[str, File]":
        """Return the file of each subpath, without those that only spell out the main entry."""
        main = self.entry("")
        found = ((subpath, self.entry(subpath)) for subpath in ["", *sorted(self._subpaths())])
        return {subpath: file for subpath, file in found if file and not (subpath and file == main)}

    def for_browsers(self) -> list[str]:
        """Return the declarations that a browser's build gets in place of those that are read."""
        conditions = ("browser", *(each for each in _CONDITIONS if each != "node"))
        values = [value for key, value in self._exports.items() if "*" not in key]
        pairs = ((self._first(_targets(v, conditions)), self._first(_targets(v))) for v in values)
        return [other.path for other, read in pairs if other and other != read]

    def _subpaths(self) -> Iterator[str]:
        """Yield the subpaths that may lead to declarations."""
        for key in self._keys(self._exports):
            yield key.removeprefix(".").removeprefix("/")
        for key in self._keys(moves := self._moves):
            if key in moves:
                yield key
            elif not re.match(_NOT_PUBLIC, key):
                yield key.removesuffix("/index")
        copies = self._version_folders
        for path in () if self._exports else self.paths:
            near = re.fullmatch(r"([\w-]+(?:/[\w-]+)??)(?:/index)?\.d\.ts", path)
            is_public = not (re.match(_NOT_PUBLIC, path) or path.startswith(copies))
            if near and near[1] != "index" and is_public:
                yield near[1]

    def _keys(self, table: Mapping[str, Any]) -> Iterator[str]:
        """Yield a table's keys, with each `*` filled in from the files that fit its targets."""
        for key, value in table.items():
            if "*" not in key:
                yield key
            for target in (each for each in _targets(value) if "*" in key and "*" in each):
                checkpoint()
                start, _, end = re.sub(_CODE, "", posixpath.normpath(target)).partition("*")
                pattern = re.compile(f"{re.escape(start)}(.+?){re.escape(end)}{_CODE}")
                fits = filter(None, map(pattern.match, self.paths))
                yield from (key.replace("*", fit[1]) for fit in fits)

    @property
    def _exports(self) -> Mapping[str, Any]:
        exports = self.manifest.get("exports")
        has_subpaths = next(iter(as_dict(exports)), "").startswith(".")
        return as_dict(exports) if has_subpaths or not exports else {".": exports}

    @property
    def _moves(self) -> Mapping[str, Any]:
        """Where a current compiler looks instead: the first table of `typesVersions` for it."""
        versions = as_dict(self.manifest.get("typesVersions"))
        moves = next((as_dict(table) for key, table in versions.items() if _is_current(key)), {})
        return {key: targets for key, targets in moves.items() if not key.startswith(".")}

    @property
    def _version_folders(self) -> tuple[str, ...]:
        """The folders that hold a copy of the declarations for other compilers."""
        versions = as_dict(self.manifest.get("typesVersions"))
        others = (as_dict(table) for key, table in versions.items() if not _is_current(key))
        targets = (posixpath.normpath(each) for table in others for each in _targets(table))
        return tuple(target.partition("*")[0] for target in targets if "/*" in target)

    def _first(self, paths: Iterable[str]) -> "File | None":
        return next(filter(None, map(self.file, paths)), None)


class File(NamedTuple):
    """A TypeScript file, by its path within its package."""

    package: Layout
    path: str


def read_layout(folder: Path, reader: Reader, *, is_unbuilt: bool = False) -> Layout | None:
    """Return the package in a folder, or None if there is no package.json."""
    if not (file := reader.outside().get(urls.from_path(folder / "package.json"))):
        return None
    try:
        manifest = dict(json.loads(file.text))
    except (ValueError, TypeError) as error:
        raise DamagedData(file.url, f"it is no JSON object ({error})") from error
    folder = Path(os.path.realpath(folder))  # pnpm keeps a package's dependencies beside that
    paths = reader.files(".ts", ".mts", ".cts", ".tsx", folder=f"{urls.from_path(folder)}/")
    return Layout(folder, manifest, frozenset(map(unquote, paths)), is_unbuilt)


def _mapped(
    table: Mapping[str, Any], key: str, preferred: tuple[str, ...] = _CONDITIONS
) -> Iterator[str]:
    """Yield the paths that a table has for a key, or else for the pattern that fits it best."""
    checkpoint()
    if key in table:
        return _targets(table[key], preferred)
    for pattern in sorted((p for p in table if "*" in p), key=lambda p: -p.index("*")):
        start, _, end = pattern.partition("*")
        if key.startswith(start) and key.endswith(end):
            filling = key.removeprefix(start).removesuffix(end)
            return (target.replace("*", filling) for target in _targets(table[pattern], preferred))
    return iter(())


def _targets(value: object, preferred: tuple[str, ...] = _CONDITIONS) -> Iterator[str]:
    """Yield the paths that a table's value leads to, in the order in which they are tried."""
    if isinstance(value, str):
        yield value
    conditions = [
        condition
        for condition in as_dict(value)
        if not condition.startswith("types@") or _is_current(condition.removeprefix("types@"))
    ]
    conditions.sort(key=lambda condition: condition.partition("@")[0] not in preferred)
    for inner in value if isinstance(value, list) else map(as_dict(value).get, conditions):
        yield from _targets(inner, preferred)


@functools.lru_cache(maxsize=256)
def _is_current(versions: str) -> bool:
    """Return whether a range includes the compiler, which allows no space after an operator."""
    import nodesemver

    is_valid = len(versions) <= _RANGE_MAX and not re.search(r"[<>=~^]\s", versions)
    return is_valid and nodesemver.satisfies(_COMPILER, versions)
