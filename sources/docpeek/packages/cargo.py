"""Rust's crates."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from packaging.utils import canonicalize_name

from docpeek.model.errors import UnresolvedName
from docpeek.packages.ecosystem import CandidateSite, InstalledPackage, Pin
from docpeek.packages.project_files import (
    files_in,
    locked_packages,
    locked_versions,
    project_folders,
    shape_of,
)
from docpeek.packages.versions import version_order
from docpeek.settings.reading import read_toml
from docpeek.sites.context import Context


class Cargo:
    site_prefix: ClassVar[str] = "crate"
    installed_prefix: ClassVar[str] = ""
    manifests: ClassVar[tuple[str, ...]] = ("Cargo.toml",)
    version_templates: ClassVar[Mapping[str, str]] = {}

    def __init__(self, context: Context) -> None:
        self._context = context

    def is_in_use(self) -> bool:
        return False  # many a crate shares its name with a package, so only a locked one counts

    def dependencies(self, folder: Path) -> list[str]:
        data = read_toml(path := folder / "Cargo.toml")
        with shape_of(path):
            declared = data.get("dependencies") or data.get("workspace", {}).get("dependencies", {})
            details = {name: d if isinstance(d, dict) else {} for name, d in declared.items()}
            crates = (d.get("package", name) for name, d in details.items() if "path" not in d)
            return [f"{self.site_prefix}:{crate}" for crate in crates]

    def pin(self, name: str) -> Pin | None:
        folders = project_folders(self._context.project)
        locks = (path for folder in folders for path in files_in(folder, ("Cargo.lock",)))
        return next(filter(None, (_locked(canonicalize_name(name), path) for path in locks)), None)

    def candidates(self, name: str, version: str, steps: list[str]) -> list[CandidateSite]:
        # The host redirects to the library's own folder, whose name may differ from the package's.
        url = f"{self._context.settings.crate_docs.rstrip('/')}/{name}/latest/"
        steps.append(f"Crate documentation: {url}")
        return [CandidateSite(url)]

    def installed(self, name: str) -> InstalledPackage:
        raise UnresolvedName("a crate's source is not read")


def _locked(name: str, path: Path) -> Pin | None:
    packages = locked_packages(path)
    versions = locked_versions(name, (package for package in packages if "source" in package))
    # Where several versions are locked, the workspace's own crates say which one they use.
    with shape_of(path):
        own = (package for package in packages if "source" not in package)
        used = [line.split() for package in own for line in package.get("dependencies", ())]
        direct = [
            parts[1] for parts in used if len(parts) > 1 and canonicalize_name(parts[0]) == name
        ]
    return Pin(max(direct or versions, key=version_order), path) if versions else None
