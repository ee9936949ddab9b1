"""Rust's crates."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar

from docpeek.model import urls
from docpeek.model.errors import UnresolvedName
from docpeek.model.site_record import SiteRecord
from docpeek.packages.cargo.built_docs import built_docs
from docpeek.packages.cargo.manifests import MANIFEST, declared_in, project_crate
from docpeek.packages.ecosystem import CandidateSite, Pin
from docpeek.packages.sources import decisive_source
from docpeek.packages.versions import VersionRequest
from docpeek.sites.context import Context

_UNREAD = "A crate's source is not read. For one of your own, run cargo doc."


class Cargo:
    site_prefix: ClassVar[str] = "crate"
    installed_prefix: ClassVar[str] = ""
    source_prefix: ClassVar[str] = ""
    manifests: ClassVar[tuple[str, ...]] = (MANIFEST,)
    name_pattern: ClassVar[str] = r"\w[\w.-]*"
    version_templates: ClassVar[Mapping[str, str]] = {}

    def __init__(self, context: Context) -> None:
        self._context = context

    def expects(self, name: str) -> bool:
        return False  # many a crate shares its name with a package

    def meaning_of(self, name: str) -> str:
        return name

    def dependencies(self, folder: Path) -> list[str]:
        declared = declared_in(folder, ("dependencies",))
        return [
            f"{self.site_prefix}:{name}" for name, crate in declared.items() if not crate.source
        ]

    def pin(self, name: str) -> Pin | None:
        crate = project_crate(name, self._context.project)
        return crate.pin if crate else None

    def candidates(
        self, name: str, wanted: VersionRequest, steps: list[str]
    ) -> Iterator[CandidateSite]:
        project, policy = self._context.project, self._context.policy
        crate = project_crate(name, project) if policy.installed else None
        source = decisive_source([crate.source if crate else None], wanted)
        # The version of a crate that is being worked on may have changed since it was built.
        built = VersionRequest() if source and source.is_direct and not wanted.is_asked else wanted
        if folder := policy.installed and policy.paths and built_docs(name, built, project):
            steps.append(f"Built documentation: {folder}")
            yield CandidateSite(str(folder))
        host = self._context.settings.crate_docs.rstrip("/")
        # The host documents the public registry, or else one of its own.
        if source and (source.is_direct or urls.origin(source.addresses[0]) != urls.origin(host)):
            place = urls.public(source.addresses[0])
            steps.append(f"Crate documentation: the project's crate comes from {place}")
            return
        # The host redirects to the library's own folder, whose name may differ from the package's.
        steps.append(f"Crate documentation: {host}/{name}/latest/")
        yield CandidateSite(f"{host}/{name}/latest/", dead_end=f"{host}/crate/")

    def version_folders(self, wanted: VersionRequest) -> list[str]:
        """docs.rs takes a range, and would read a plain `1.28` as any 1.x from there on."""
        series = re.match(r"\d+(\.\d+)?", wanted.version)
        exact = [] if series and series[0] == wanted.version else [wanted.version]
        return [*exact, *([f"~{series[0]}"] if series else [])]

    def installed(self, name: str, version: str = "") -> SiteRecord:
        raise UnresolvedName(_UNREAD)

    def index_for(self, name: str, wanted: VersionRequest) -> str:
        raise UnresolvedName(_UNREAD)

    def published(self, name: str, wanted: VersionRequest) -> SiteRecord:
        raise UnresolvedName(_UNREAD)
