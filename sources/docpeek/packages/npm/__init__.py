"""JavaScript's and TypeScript's packages."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

from docpeek.model import urls
from docpeek.model.errors import UnresolvedName
from docpeek.model.site_record import Detection, SiteRecord
from docpeek.packages.ecosystem import CandidateSite, Pin
from docpeek.packages.links import consulted, sites_among
from docpeek.packages.npm import client
from docpeek.packages.npm.locks import Locked, locked_package
from docpeek.packages.npm.manifests import (
    MANIFEST,
    NAME,
    Project,
    declared_in,
    version_in,
)
from docpeek.packages.npm.registries import project_registry, registry_for, registry_source
from docpeek.packages.project_files import project_folders, read_json, shape_of, table_at
from docpeek.packages.sources import Source, SourceKind, decisive_source, direct_source
from docpeek.packages.versions import VersionRequest, usual_folders
from docpeek.settings.reading import is_file
from docpeek.sites.context import Context

_NODE = "@types/node"


class Npm:
    site_prefix: ClassVar[str] = ""
    installed_prefix: ClassVar[str] = ""
    source_prefix: ClassVar[str] = urls.NPM
    manifests: ClassVar[tuple[str, ...]] = (MANIFEST,)
    name_pattern: ClassVar[str] = NAME
    version_templates: ClassVar[Mapping[str, str]] = {}

    def __init__(self, context: Context) -> None:
        self._context = context
        # A shared server does not reveal its project.
        self._project = Project(list(project_folders(context.project)) * context.policy.installed)
        self._folder = functools.cache(self._project.installed_at)
        self._locked = functools.cache(self._read_lock)

    def expects(self, name: str) -> bool:
        return any(is_file(folder / MANIFEST) for folder in self._project.folders)

    def meaning_of(self, name: str) -> str:
        node = name not in self._project.declared and self._folder(_NODE)
        is_builtin = node and is_file(node / f"{name}.d.ts")
        return _NODE if is_builtin or (node and name == "node") else name

    def dependencies(self, folder: Path) -> list[str]:
        path = folder / MANIFEST
        names = declared_in(path, ("dependencies",)) or declared_in(path)
        if not names and is_file(path):
            return [f"{self.source_prefix}:{name}" for name in self._project.members_dependencies()]
        twins = set(map(client.twin_of, names))  # each is read with its package
        return [f"{self.source_prefix}:{name}" for name in names if name not in twins]

    def pin(self, name: str) -> Pin | None:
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

    def candidates(
        self, name: str, wanted: VersionRequest, steps: list[str]
    ) -> Iterable[CandidateSite]:
        def linked(manifest: Mapping[str, Any]) -> list[CandidateSite]:
            return sites_among([(key, str(manifest.get(key))) for key in ("llms", "homepage")])

        if folder := self._copy(name, wanted.version):
            return consulted(MANIFEST, lambda: linked(read_json(folder / MANIFEST)), steps)

        def published() -> list[CandidateSite]:
            registry = self.index_for(name, wanted)
            return linked(client.release_manifest(name, wanted.text, registry, self._context))

        return consulted("npm", published, steps)

    def version_folders(self, wanted: VersionRequest) -> list[str]:
        return usual_folders(wanted.public)

    def installed(self, name: str, version: str = "") -> SiteRecord:
        folder = self._copy(name, version)
        if not (folder or self.pin(name)):  # as for Node itself, or a browser's API
            folder = self._folder(name := client.twin_of(name))
        if not folder:
            raise UnresolvedName("it is not in the project's node_modules")
        return _record(name, version_in(folder), f"it is in {folder}", {"folder": str(folder)})

    def index_for(self, name: str, wanted: VersionRequest) -> str:
        return registry_for(name, decisive_source(self._sources(name), wanted))

    def published(self, name: str, wanted: VersionRequest) -> SiteRecord:
        def registry_of(other: str) -> str:
            return self.index_for(other, wanted if other == name else VersionRequest())

        top, version = client.package_tree(name, wanted.text, registry_of, self._context)
        details = {"folder": str(top / "node_modules" / name), "top": str(top)}
        return _record(name, version, "npm fetched it", details)

    def _sources(self, name: str) -> Iterator[Source | None]:
        """Yield what each of the project's files says about where a package comes from."""
        project, declared = self._project, self._project.dependency(name)
        if declared and declared.is_direct:
            yield direct_source(declared.range, declared.origin)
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

    def _copy(self, name: str, version: str) -> Path | None:
        folders = list(filter(None, map(self._folder, self._spellings(name))))
        wanted = VersionRequest(version, is_asked=True)
        return min(folders, key=lambda f: not wanted.admits(version_in(f)), default=None)


def _home_of(folder: Path) -> Path:
    return next((above for above in folder.parents if above.name == "node_modules"), folder)


def _record(name: str, version: str, evidence: str, details: dict[str, str]) -> SiteRecord:
    return SiteRecord(
        "npm", Detection(f"{urls.NPM}:{name}@{version}", evidence, name, version, details)
    )
