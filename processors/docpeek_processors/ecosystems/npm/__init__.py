"""The ecosystem of JavaScript and TypeScript: npm, pnpm, Yarn and Bun."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from os.path import isfile
from pathlib import Path
from typing import Any

from docpeek.plugin import lazy_pattern
from docpeek.plugin.packages import (
    CandidateSite,
    Ecosystem,
    PackageContext,
    PackageFiles,
    Pin,
    Repository,
    UnresolvedName,
    VersionRange,
    VersionRequest,
    plain_folder,
    sites_among,
)
from docpeek_processors.ecosystems.npm import client
from docpeek_processors.ecosystems.npm.locks import Locked, locked_package, npm_source
from docpeek_processors.ecosystems.npm.manifests import (
    MANIFEST,
    NAME,
    Project,
    declared_in,
    version_in,
)
from docpeek_processors.ecosystems.npm.registries import (
    project_registry,
    registry_for,
    registry_source,
)
from docpeek_processors.toolkit.data import as_dict
from docpeek_processors.toolkit.npm_notation import semver_range, twin_of, with_forge
from docpeek_processors.toolkit.package_sources import (
    Source,
    SourceKind,
    decisive_source,
    direct_source,
    repository_among_sources,
)
from docpeek_processors.toolkit.project_files import read_json, shape_of, table_at

_NODE = "@types/node"
# `import _ from "lodash"`, `import * as z from "zod"`, `const _ = require("lodash")`
_ALIAS = lazy_pattern(
    rf"""\b(?:import|const|let|var) +(?:\* +as +)?([\w$]+) *(?:from|= *require\() *["']({NAME})"""
)
_FRAME = lazy_pattern(rf"node_modules/({NAME})/(?:(?!node_modules/)[^\s:])+:\d+")


class Npm(Ecosystem):
    """The packages in a project's node_modules, and those that npm can fetch."""

    prefix = client.PREFIX
    processor = "npm"
    manifests = (MANIFEST,)
    code_suffixes = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs")
    package_manifests = (MANIFEST,)
    package_files = r"(?!(.*/)?(__)?(tests?|docs?|examples?|node_modules)(__)?/).*\.([cm]?ts|tsx)"
    variables = """
        NPM_CONFIG_USERCONFIG NPM_CONFIG_REGISTRY npm_config_registry PREFIX
        NPM_TOKEN NODE_AUTH_TOKEN NODE_EXTRA_CA_CERTS NPM_CONFIG_*
        """
    name_pattern = NAME
    order = 20

    def __init__(self, context: PackageContext) -> None:
        super().__init__(context)
        self._project = Project(context.folders)
        self._folder = functools.cache(self._project.installed_at)
        self._locked = functools.cache(self._read_lock)

    def expects(self, name: str) -> bool:
        """Return whether the project has a package.json."""
        return self.is_in_use

    def package_for(self, name: str) -> str:
        """Return `@types/node` for one of Node's own modules, if that is installed."""
        node = name not in self._project.declared and self._folder(_NODE)
        return _NODE if node and (name == "node" or isfile(node / f"{name}.d.ts")) else name

    def dependencies(self, folder: Path) -> list[str]:
        """Return the runtime dependencies, else all, else those of the workspace's members."""
        path = folder / MANIFEST
        names = declared_in(path, ("dependencies",)) or declared_in(path)
        if not names and isfile(path):
            return [f"{self.prefix}:{name}" for name in self._project.members_dependencies()]
        twins = set(map(twin_of, names))  # each is read with its package
        return [f"{self.prefix}:{name}" for name in names if name not in twins]

    def optional_dependencies(self, folder: Path) -> list[str]:
        return [f"{self.prefix}:{name}" for name in declared_in(folder / MANIFEST)]

    def pin(self, name: str) -> Pin | None:
        """Return the installed version, else the locked one, else the declared range."""
        folder = self._folder(name)
        declared = self._project.declared.get(name) if folder else self._project.dependency(name)
        allowed = declared.allowed if declared else None
        locked = None if folder else self._locked(name)
        if folder:
            pin = Pin(version_in(folder), _home_of(folder))
        # The lock file may be that of another project, within which this one lies.
        elif locked and not (allowed and locked.version and not allowed.contains(locked.version)):
            pin = Pin(locked.version, locked.path)
        elif declared:
            pin = Pin("", declared.origin, range=allowed)
        else:
            return None
        is_indirect = name not in self._project.declared
        return pin._replace(name=declared.name if declared else name, is_indirect=is_indirect)

    def parse_range(self, text: str) -> VersionRange:
        return semver_range(text)

    def doc_sites(self, name: str, wanted: VersionRequest) -> list[CandidateSite]:
        """Return the links in the installed copy's manifest, or else in the release's."""
        if folder := self._copy(name, wanted):
            return self.context.consult(MANIFEST, lambda: _sites_in(read_json(folder / MANIFEST)))

        def published() -> list[CandidateSite]:
            registry = self.index_for(name, wanted)
            return _sites_in(client.release_manifest(name, wanted.text, registry, self.context))

        return self.context.consult("npm", published)

    def links(self, files: PackageFiles) -> list[tuple[str, str]]:
        manifest = read_json(Path(files.details["folder"], MANIFEST))
        said = {key: manifest.get(key) for key in ("repository", "homepage", "bugs")}
        found = {k: v.get("url") if isinstance(v, dict) else v for k, v in said.items()}
        return [(key, with_forge(url)) for key, url in found.items() if isinstance(url, str)]

    def repository(self, files: PackageFiles) -> Repository | None:
        """Return the repository in package.json, with the commit that some clients add to that."""
        if not (found := super().repository(files)):
            return None
        manifest = read_json(Path(files.details["folder"], MANIFEST))
        folder = as_dict(manifest.get("repository")).get("directory") or found.folder
        return Repository(found.url, str(manifest.get("gitHead") or ""), plain_folder(str(folder)))

    def git_dependency(self, name: str) -> Repository | None:
        return repository_among_sources(self._sources(name))

    def package_in(self, folder: Path) -> PackageFiles | None:
        """Return a folder's package. One that is private and offers no code only holds others."""
        said = read_json(folder / MANIFEST)
        if not said or (said.get("private") and not said.keys() & {"exports", "main", "types"}):
            return None
        has_code = any(folder.rglob("*.*ts"))
        details = {"folder": str(folder), "top": str(folder)} if has_code else {}
        return PackageFiles(str(said.get("name", "")), str(said.get("version", "")), "", details)

    def installed(self, name: str, wanted: VersionRequest) -> PackageFiles:
        folder = self._copy(name, wanted)
        if not (folder or self.pin(name)):  # as for Node itself, or a browser's API
            folder = self._folder(name := twin_of(name))
        if not folder:
            raise UnresolvedName("it is not in the project's node_modules")
        return PackageFiles(name, version_in(folder), f"it is in {folder}", {"folder": str(folder)})

    def environment(self) -> PackageFiles:
        return PackageFiles("", "", "each file has its own", {"folder": str(self.context.project)})

    def import_aliases(self, code: str) -> Iterable[tuple[str, str]]:
        return ((found[1], found[2]) for found in _ALIAS.finditer(code))

    def packages_in_trace(self, text: str) -> list[str]:
        return list(dict.fromkeys(found[1] for found in _FRAME.finditer(text.replace("\\", "/"))))

    def index_for(self, name: str, wanted: VersionRequest) -> str:
        return registry_for(name, decisive_source(self._sources(name), wanted))

    def fetch(self, name: str, wanted: VersionRequest) -> PackageFiles:
        def registry_of(other: str) -> str:
            return self.index_for(other, wanted if other == name else VersionRequest())

        top, version = client.package_tree(name, wanted.text, registry_of, self.context)
        details = {"folder": str(top / "node_modules" / name), "top": str(top)}
        return PackageFiles(name, version, "npm fetched it", details)

    def _sources(self, name: str) -> Iterator[Source | None]:
        """Yield what each of the project's files says about where a package comes from."""
        project, declared = self._project, self._project.dependency(name)
        if declared and declared.is_direct:
            yield npm_source(declared.range, declared.origin)
        own = [] if declared else [f for f in project.folders if project.name_in(f) == name]
        for path in (folder / MANIFEST for folder in own):
            with shape_of(path):
                said = read_json(path)
                kind = SourceKind.DIRECT if said.get("private") else SourceKind.OWN
                registry = table_at(said, "publishConfig").get("registry")
            yield Source(kind, (str(path.parent),), path)
            yield registry_source(SourceKind.INDEX, registry, path) if registry else None
        if (copy := self._folder(name)) and "node_modules" not in copy.resolve().parts:
            yield direct_source(copy.resolve(), copy / MANIFEST)
        locked = next(filter(None, map(self._locked, self._spellings(name))), None)
        yield locked.source if locked else None
        yield project_registry(
            name, project.folders, is_used=bool(declared or copy or locked or own)
        )

    def _read_lock(self, name: str) -> Locked | None:
        return locked_package(name, self._project.dependency(name), self._project.folders)

    def _spellings(self, name: str) -> list[str]:
        """Return the name, then the aliases under which the project has other versions."""
        declared = self._project.declared.items()
        return [name, *(alias for alias, each in declared if each.name == name != alias)]

    def _copy(self, name: str, wanted: VersionRequest) -> Path | None:
        """Return the folder of an installed copy, best one of the wanted version."""
        folders = filter(None, map(self._folder, self._spellings(name)))
        return min(folders, key=lambda f: not wanted.admits(version_in(f)), default=None)


def _home_of(folder: Path) -> Path:
    """Return the node_modules that holds a package, or the folder of a workspace's own."""
    return next((above for above in folder.parents if above.name == "node_modules"), folder)


def _sites_in(manifest: Mapping[str, Any]) -> list[CandidateSite]:
    return sites_among([(key, str(manifest.get(key))) for key in ("llms", "homepage")])
