"""JavaScript's and TypeScript's packages."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar

from docpeek.model import urls
from docpeek.model.errors import UnresolvedName
from docpeek.model.memo import lazy
from docpeek.model.site_record import Detection, SiteRecord
from docpeek.packages.ecosystem import CandidateSite, Pin
from docpeek.packages.links import consulted, sites_among
from docpeek.packages.npm import client
from docpeek.packages.npm.locks import locked_package
from docpeek.packages.npm.manifests import (
    MANIFEST,
    NAME,
    Dependency,
    declared_in,
    dependencies_of,
    installed_at,
)
from docpeek.packages.project_files import project_folders, read_json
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

    @lazy
    def _declared(self) -> dict[str, Dependency]:
        return dependencies_of(self._context.project) if self._context.policy.installed else {}

    def _folder(self, name: str) -> Path | None:
        return installed_at(name, self._context.project) if self._context.policy.installed else None

    def expects(self, name: str) -> bool:
        return any(is_file(folder / MANIFEST) for folder in project_folders(self._context.project))

    def meaning_of(self, name: str) -> str:
        node = name not in self._declared and self._folder(_NODE)
        is_builtin = node and is_file(node / f"{name}.d.ts")
        return _NODE if is_builtin or (node and name == "node") else name

    def dependencies(self, folder: Path) -> list[str]:
        path = folder / MANIFEST
        names = declared_in(path, ("dependencies",)) or declared_in(path)
        twins = set(map(client.twin_of, names))  # each is read with its package
        return [f"{self.source_prefix}:{name}" for name in names if name not in twins]

    def pin(self, name: str) -> Pin | None:
        declared = self._declared.get(name)
        own, is_local = (declared.name, declared.is_local) if declared else (name, False)
        if folder := self._folder(name):
            pin: Pin | None = Pin(_version_in(folder), _home_of(folder))
        else:
            pin = locked_package(name, declared, self._context.project)
        if not (pin := pin or (declared and Pin("", declared.origin))):
            return None
        return pin._replace(name=own, is_local=is_local or pin.is_local, is_indirect=not declared)

    def candidates(
        self, name: str, wanted: VersionRequest, steps: list[str]
    ) -> Iterable[CandidateSite]:
        def linked(manifest: Mapping[str, Any]) -> list[CandidateSite]:
            return sites_among([(key, str(manifest.get(key))) for key in ("llms", "homepage")])

        if folder := self._copy(name, wanted.version):
            return consulted(MANIFEST, lambda: linked(read_json(folder / MANIFEST)), steps)
        if wanted.is_local:
            return []
        versions = self._range(name, wanted)
        return consulted(
            "npm", lambda: linked(client.release_manifest(name, versions, self._context)), steps
        )

    def version_folders(self, wanted: VersionRequest) -> list[str]:
        return usual_folders(wanted.public)

    def installed(self, name: str, version: str = "") -> SiteRecord:
        folder = self._copy(name, version)
        if not (folder or self.pin(name)):  # as for Node itself, or a browser's API
            folder = self._folder(name := client.twin_of(name))
        if not folder:
            raise UnresolvedName("it is not in the project's node_modules")
        return _record(name, _version_in(folder), f"it is in {folder}", {"folder": str(folder)})

    def published(self, name: str, wanted: VersionRequest) -> SiteRecord:
        top, version = client.package_tree(name, self._range(name, wanted), self._context)
        details = {"folder": str(top / "node_modules" / name), "top": str(top)}
        return _record(name, version, "npm fetched it", details)

    def _copy(self, name: str, version: str) -> Path | None:
        """A project may have other versions under aliases."""
        aliases = (alias for alias, d in self._declared.items() if d.name == name != alias)
        folders = list(filter(None, map(self._folder, [name, *aliases])))
        wanted = VersionRequest(version, is_series=True)
        return min(folders, key=lambda f: not wanted.admits(_version_in(f)), default=None)

    def _range(self, name: str, wanted: VersionRequest) -> str:
        ranges = (d.range for d in self._declared.values() if d.name == name and ":" not in d.range)
        return wanted.public or next(ranges, "")


def _version_in(folder: Path) -> str:
    """A workspace's own package need not have one."""
    version = str(read_json(folder / MANIFEST).get("version"))
    return version if re.fullmatch(r"\d[\w.+-]*", version) else "0.0.0"


def _home_of(folder: Path) -> Path:
    return next((above for above in folder.parents if above.name == "node_modules"), folder)


def _record(name: str, version: str, evidence: str, details: dict[str, str]) -> SiteRecord:
    return SiteRecord(
        "npm", Detection(f"{urls.NPM}:{name}@{version}", evidence, name, version, details)
    )
