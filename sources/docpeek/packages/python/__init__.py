"""Python's packages."""

import functools
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar

from packaging.utils import canonicalize_name

from docpeek.model import urls
from docpeek.model.errors import DamagedData, UnresolvedName
from docpeek.model.memo import lazy
from docpeek.model.site_record import Detection, SiteRecord
from docpeek.packages.ecosystem import CandidateSite, Pin
from docpeek.packages.links import consulted
from docpeek.packages.project_files import project_folders
from docpeek.packages.python import environment
from docpeek.packages.python.environment import InstalledDistribution
from docpeek.packages.python.registry import registered_site
from docpeek.packages.versions import VersionRequest, usual_folders
from docpeek.sites.context import Context

_PYTHON = "python"


class Python:
    site_prefix: ClassVar[str] = ""
    installed_prefix: ClassVar[str] = urls.INSTALLED
    source_prefix: ClassVar[str] = urls.PYPI
    manifests: ClassVar[tuple[str, ...]] = ("pyproject.toml", "requirements.txt")
    name_pattern: ClassVar[str] = r"\w[\w.-]*"
    version_templates: ClassVar[Mapping[str, str]] = {
        "https://pandas.pydata.org/docs/": "https://pandas.pydata.org/pandas-docs/version/{}/",
        "https://docs.scipy.org/doc/scipy/": "https://docs.scipy.org/doc/scipy-{}/",
    }

    def __init__(self, context: Context) -> None:
        self._context = context
        self._find = functools.cache(lambda name: environment.find_installed(name, self._folders))

    @lazy
    def _venv(self) -> Path | None:
        may_look = self._context.policy.installed  # a shared server does not reveal its project
        return environment.find_environment(self._context.project) if may_look else None

    @lazy
    def _folders(self) -> list[str]:
        return environment.package_folders(self._venv) if self._venv else []

    def expects(self, name: str) -> bool:
        is_own = bool(self._venv and not environment.is_ambient(self._venv))
        folders = project_folders(self._context.project)
        return is_own or any(map(self.dependencies, folders)) or bool(registered_site([name]))

    def meaning_of(self, name: str) -> str:
        is_standard = name.partition(".")[0] in sys.stdlib_module_names
        return _PYTHON if is_standard and not self._find(name) else name

    def dependencies(self, folder: Path) -> list[str]:
        from docpeek.packages.python.dependencies import declared_packages

        return declared_packages(folder)

    def pin(self, name: str) -> Pin | None:
        venv, project = self._venv, self._context.project
        found = self._find(name)
        pin = venv and found and Pin(found.version, venv, is_local=found.is_local)
        if venv and pin and not environment.is_ambient(venv):
            return pin
        from docpeek.packages.python.dependencies import pinned_package, project_python

        if name == _PYTHON and (version := project_python(project)):
            return Pin(version, venv or project / ".python-version")
        if locked := pinned_package(name, project):
            return locked
        if pin:
            return pin._replace(is_indirect=True)
        folders = (
            f for f in project_folders(project) if canonicalize_name(name) in self.dependencies(f)
        )
        return next((Pin("", folder / self.manifests[0]) for folder in folders), None)

    def candidates(
        self, name: str, wanted: VersionRequest, steps: list[str]
    ) -> Iterable[CandidateSite]:
        from docpeek.packages.python.candidates import site_candidates

        if name == _PYTHON:  # no package of that name is the language
            return consulted("intersphinx-registry", lambda: registered_site([name]), steps)
        return site_candidates(name, wanted, self._find(name), self._context, steps)

    def version_folders(self, wanted: VersionRequest) -> list[str]:
        return usual_folders(wanted.public)

    def installed(self, name: str, version: str = "") -> SiteRecord:
        if not self._venv:
            raise UnresolvedName(
                f"no virtual environment was found at or above {self._context.project}. "
                f"Create or activate one, or write {self.source_prefix}:{name}"
            )
        if not (found := self._find(name)):
            raise UnresolvedName(
                "it is not in the project's virtual environment. "
                f"Install it there, or write {self.source_prefix}:{name}"
            )
        folders = [*found.folders, *self._folders, *environment.standard_library(self._venv)]
        return _record(self.installed_prefix, found, folders, f"it is installed in {folders[0]}")

    def published(self, name: str, wanted: VersionRequest) -> SiteRecord:
        from docpeek.packages.python import pip
        from docpeek.packages.python.dependencies import project_python

        if name == _PYTHON:
            raise UnresolvedName("Python itself is no package. Leave any prefix out.", name)
        name = found.name if (found := self._find(name)) else name
        python = project_python(self._context.project) if self._context.policy.installed else ""
        folder = str(pip.wheel_folder(name, wanted, python, self._context))
        if not (found := environment.find_installed(name, [folder])):
            raise DamagedData(f"{self.source_prefix}:{name}", "its wheel has no metadata")
        return _record(self.source_prefix, found, [folder], "pip fetched its wheel")


def _record(
    prefix: str, found: InstalledDistribution, folders: list[str], evidence: str
) -> SiteRecord:
    details = {
        "folders": "\n".join(dict.fromkeys(folders)),
        "modules": " ".join(found.modules),
        "metadata": found.metadata,
    }
    root = f"{prefix}:{found.name}@{found.version}"
    detection = Detection(root, evidence, found.name, found.version, details)
    return SiteRecord("installed", detection, has_shortcut=True)
