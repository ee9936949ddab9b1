"""Python's packages."""

import functools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar

from docpeek.model import urls
from docpeek.model.errors import UnresolvedName
from docpeek.model.memo import lazy
from docpeek.model.site_record import Detection, SiteRecord
from docpeek.packages.ecosystem import CandidateSite, InstalledPackage, Pin
from docpeek.packages.project_files import project_folders
from docpeek.packages.python import environment
from docpeek.packages.python.candidates import site_candidates
from docpeek.packages.python.dependencies import declared_packages, pinned_package
from docpeek.sites.context import Context


class Python:
    site_prefix: ClassVar[str] = ""
    installed_prefix: ClassVar[str] = urls.INSTALLED
    manifests: ClassVar[tuple[str, ...]] = ("pyproject.toml", "requirements.txt")
    version_templates: ClassVar[Mapping[str, str]] = {
        "https://pandas.pydata.org/docs/": "https://pandas.pydata.org/pandas-docs/version/{}/",
        "https://docs.scipy.org/doc/scipy/": "https://docs.scipy.org/doc/scipy-{}/",
    }

    def __init__(self, context: Context) -> None:
        self._context = context
        self._find = functools.cache(lambda name: environment.find_installed(name, self._venv))

    @lazy
    def _venv(self) -> Path | None:
        may_look = self._context.policy.installed  # a shared server does not reveal its project
        return environment.find_environment(self._context.project) if may_look else None

    def is_in_use(self) -> bool:
        folders = project_folders(self._context.project)
        return bool(self._venv) or any(map(declared_packages, folders))

    def dependencies(self, folder: Path) -> list[str]:
        return declared_packages(folder)

    def pin(self, name: str) -> Pin | None:
        venv = self._venv
        if venv and (distribution := self._find(name)):
            return Pin(distribution.version, venv)
        if venv and name == "python" and (version := environment.python_version(venv)):
            return Pin(version, venv)
        return pinned_package(name, self._context.project)

    def candidates(self, name: str, version: str, steps: list[str]) -> Iterable[CandidateSite]:
        return site_candidates(name, version, self._find(name), self._context, steps)

    def installed(self, name: str) -> InstalledPackage:
        if not self._venv:
            raise UnresolvedName(
                f"no virtual environment was found at or above {self._context.project}. "
                "Create or activate one"
            )
        if not (found := self._find(name)):
            raise UnresolvedName("it is not in the project's virtual environment. Install it there")
        detection = Detection(
            f"{self.installed_prefix}:{found.name}@{found.version}",
            f"it is installed in {found.folders[0]}",
            found.name,
            found.version,
            {"folders": "\n".join(found.folders), "modules": " ".join(found.modules)},
        )
        return InstalledPackage(SiteRecord("installed", detection), self._venv)
