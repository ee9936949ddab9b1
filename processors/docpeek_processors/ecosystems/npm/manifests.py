"""What the project's package.json files say, and where its packages are installed."""

import functools
import re
from collections.abc import Iterator
from os.path import isfile
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from docpeek.plugin.packages import SettingsError, VersionRange, lazy
from docpeek_processors.toolkit.npm_notation import semver_range
from docpeek_processors.toolkit.project_files import (
    read_json,
    read_yaml,
    shape_of,
    table_at,
    workspace_members,
)

MANIFEST = "package.json"
PNPM_WORKSPACE = "pnpm-workspace.yaml"
GROUPS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
# A package's name: `zod` or `@types/node`
NAME = r"(?:@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*"
# A version, a range or a tag. npm would take anything else for a file, a repository or a URL.
RANGE = r"(?ai)(?!.*\.(tgz|tar|gz)$)[\w^~<>=*][\w^~<>=*|. +-]*"


class Dependency(NamedTuple):
    """A dependency as a package.json declares it."""

    name: str  # the package's own, where the project has an alias for it
    range: str
    written: str  # the entry as it stands, such as `npm:zod@^3`
    origin: Path

    @property
    def is_direct(self) -> bool:
        """Whether it names a folder, a repository or a URL in place of a range."""
        return not re.fullmatch(RANGE, self.range or "*")

    @property
    def allowed(self) -> VersionRange | None:
        """The versions that it allows, if it gives a range."""
        return semver_range(self.range) if self.range and not self.is_direct else None


def declared_in(path: Path, groups: tuple[str, ...] = GROUPS) -> dict[str, Dependency]:
    """Return a manifest's dependencies, by the name under which each is imported."""
    data, found = read_json(path), dict[str, Dependency]()
    with shape_of(path):
        for name, written in (pair for group in groups for pair in table_at(data, group).items()):
            if not name.startswith("//"):  # a comment, by custom
                found.setdefault(name, _dependency(name, written, path))
    return found


def _dependency(name: str, written: str, path: Path) -> Dependency:
    """Read an entry, which may be an alias (`npm:zod@^3`) or a patch (`patch:zod@^3#file`)."""
    if patched := re.match(rf"patch:{NAME}@([^#]+)", written):  # Yarn's, of another dependency
        written = unquote(patched[1])
    if alias := re.fullmatch(rf"npm:(?![\d^~])({NAME})(?:@(.*))?", written):
        return Dependency(alias[1], alias[2] or "", written, path)
    return Dependency(name, written.strip().removeprefix("npm:"), written, path)


def version_in(folder: Path) -> str:
    """Return a package's version. A workspace's own package need not have one."""
    version = str(read_json(folder / MANIFEST).get("version"))
    return version if re.fullmatch(r"\d[\w.+-]*", version) else "0.0.0"


class Project:
    """The manifests at and above a folder, and those of their workspaces' members."""

    def __init__(self, folders: list[Path]) -> None:
        self.folders = folders  # the nearest first
        self._json, self._yaml = functools.cache(read_json), functools.cache(read_yaml)

    @lazy
    def declared(self) -> dict[str, Dependency]:
        """The dependencies as they are written. The nearest manifest decides."""
        return _merged(self.folders)

    def dependency(self, name: str) -> Dependency | None:
        """Return the declaration that holds for a name, once overrides and catalogs are applied."""
        aliases = (each for each in self.declared.values() if each.name == name)
        found = self.declared.get(name) or next(aliases, None) or self._of_members.get(name)
        if override := self._override(name):
            found = override._replace(origin=found.origin) if found else override
        if found and found.range.startswith("catalog:"):
            return self._in_catalog(name, found)
        return found

    def installed_at(self, name: str) -> Path | None:
        """Return the package's folder as Node would find it, or else the workspace's own."""
        homes = ("node_modules", "node_modules/.pnpm/node_modules")
        places = (folder / home / name for home in homes for folder in self.folders)
        if found := next((place for place in places if isfile(place / MANIFEST)), None):
            return found
        member = next((f for f in self._members if self.name_in(f) == name), None)
        if not (member and (declared := self.dependency(name))):
            return member
        # A dependency may pass a member by, for a repository or for a version that it is not.
        if declared.is_direct:
            return member if declared.range.startswith(("workspace:", "file:", "link:")) else None
        is_meant = declared.name == name and semver_range(declared.range).contains(
            version_in(member)
        )
        return member if is_meant else None

    def members_dependencies(self) -> list[str]:
        """Return what the workspace's members require, besides one another."""
        own = set(map(self.name_in, self._members))
        manifests = (folder / MANIFEST for folder in self._members)
        return [
            n for path in manifests for n in declared_in(path, ("dependencies",)) if n not in own
        ]

    def name_in(self, folder: Path) -> object:
        """Return the name of the package in a folder."""
        return self._json(folder / MANIFEST).get("name")

    @lazy
    def _members(self) -> list[Path]:
        """The folders of the workspaces' members."""
        members = []
        for folder in self.folders:
            with shape_of(path := folder / MANIFEST):
                said = self._json(path).get("workspaces", [])
                patterns = said.get("packages", []) if isinstance(said, dict) else said
                members += workspace_members(folder, patterns, MANIFEST)
            with shape_of(path := folder / PNPM_WORKSPACE):
                members += workspace_members(folder, self._yaml(path).get("packages", []), MANIFEST)
        return members

    @lazy
    def _of_members(self) -> dict[str, Dependency]:
        """The dependencies of the workspaces' members."""
        return _merged(self._members)

    def _settings(self) -> list[tuple[Path, dict[str, Any]]]:
        """Return the tables in which npm, pnpm, Yarn and Bun keep overrides and catalogs."""
        tables = []
        for folder in self.folders:
            data = self._json(path := folder / MANIFEST)
            inner = (data.get(key) for key in ("pnpm", "workspaces"))
            tables += [(path, table) for table in (data, *inner) if isinstance(table, dict)]
            tables += [
                (p, self._yaml(p)) for p in (folder / PNPM_WORKSPACE, folder / ".yarnrc.yml")
            ]
        return tables

    def _override(self, name: str) -> Dependency | None:
        """Return what the project's overrides or resolutions put in a dependency's place."""
        for path, table in self._settings():
            with shape_of(path):
                said = table_at(table, "resolutions") | table_at(table, "overrides")
            for key, written in _flattened(said, ""):
                # `$name` repeats the dependency, and `-` drops it.
                if written.startswith(("$", "-")):
                    continue
                found = _dependency(name, written, path)
                # One that holds only below another package, as `parent>name@1` does, does not
                # set the project's version.
                last = re.search(rf"({NAME})(@[^@/]*)?$", key)
                is_partial = last and last[1] == name and name not in self.declared
                if key in (name, f"**/{name}") or (is_partial and found.is_direct):
                    return found
        return None

    def _in_catalog(self, name: str, declared: Dependency) -> Dependency:
        """Return the entry that `catalog:` or `catalog:NAME` stands for."""
        catalog = declared.range.removeprefix("catalog:") or "default"
        for path, table in self._settings():
            with shape_of(path):
                catalogs = {"default": table_at(table, "catalog")} | table_at(table, "catalogs")
                if written := table_at(catalogs, catalog).get(name):
                    return _dependency(name, written, declared.origin)
        raise SettingsError(
            f"{declared.origin} takes {name} from the {catalog} catalog, which does not have it. "
            f"Add it to the catalog in {PNPM_WORKSPACE}.",
            str(declared.origin),
        )


def _flattened(overrides: dict[str, Any], above: str) -> Iterator[tuple[str, str]]:
    """Yield npm's nested overrides as pnpm writes them, as in `parent>child`."""
    for key, said in overrides.items():
        path = above if key == "." else f"{above}>{key}".removeprefix(">")
        yield from _flattened(said, path) if isinstance(said, dict) else [(path, str(said))]


def _merged(folders: list[Path]) -> dict[str, Dependency]:
    """Return the dependencies of several folders. Of those with one name, the first counts."""
    return {n: d for f in reversed(folders) for n, d in declared_in(f / MANIFEST).items()}
