"""Python's packages."""

import functools
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from docpeek.model import urls
from docpeek.model.errors import DamagedData, UnresolvedName
from docpeek.model.memo import lazy
from docpeek.model.site_record import Detection, SiteRecord
from docpeek.packages.ecosystem import CandidateSite, Pin
from docpeek.packages.links import consulted
from docpeek.packages.project_files import project_folders
from docpeek.packages.python import environment
from docpeek.packages.python.distributions import InstalledDistribution, find_installed
from docpeek.packages.python.registry import registered_site
from docpeek.packages.sources import Source, decisive_source, direct_source
from docpeek.packages.versions import VersionRequest, usual_folders
from docpeek.sites.context import Context

if TYPE_CHECKING:
    from docpeek.packages.python.dependencies import Project
    from docpeek.packages.python.pip import PipRequest

_PYTHON = "python"


class Python:
    site_prefix: ClassVar[str] = ""
    installed_prefix: ClassVar[str] = urls.INSTALLED
    source_prefix: ClassVar[str] = urls.PYPI
    manifests: ClassVar[tuple[str, ...]] = ("pyproject.toml", "Pipfile", "requirements.txt")
    name_pattern: ClassVar[str] = r"\w[\w.-]*"
    version_templates: ClassVar[Mapping[str, str]] = {
        "https://pandas.pydata.org/docs/": "https://pandas.pydata.org/pandas-docs/version/{}/",
        "https://docs.scipy.org/doc/scipy/": "https://docs.scipy.org/doc/scipy-{}/",
    }

    def __init__(self, context: Context) -> None:
        self._context = context
        self._find = functools.cache(lambda name: find_installed(name, self._folders))
        self._request = functools.cache(self._make_request)

    @lazy
    def _venv(self) -> Path | None:
        may_look = self._context.policy.installed  # a shared server does not reveal its project
        return environment.find_environment(self._context.project) if may_look else None

    @lazy
    def _folders(self) -> list[str]:
        return environment.package_folders(self._venv) if self._venv else []

    @lazy
    def _project(self) -> "Project":
        from docpeek.packages.python.dependencies import Project

        return Project(self._context.project, self._venv)

    def expects(self, name: str) -> bool:
        is_own = bool(self._venv and not environment.is_ambient(self._venv))
        folders = project_folders(self._context.project)
        return is_own or any(map(self.dependencies, folders)) or bool(registered_site([name]))

    def meaning_of(self, name: str) -> str:
        is_standard = name.partition(".")[0] in sys.stdlib_module_names
        return _PYTHON if is_standard and not self._find(name) else name

    def dependencies(self, folder: Path) -> list[str]:
        return self._project.direct_dependencies(folder)

    def pin(self, name: str) -> Pin | None:
        venv, found = self._venv, self._find(name)
        pin = Pin(found.version, venv) if venv and found else None
        if venv and pin and not environment.is_ambient(venv):
            return pin
        if name == _PYTHON and self._project.python:
            return Pin(self._project.python, venv or self._context.project / ".python-version")
        declared = self._project.pin(name)
        if pin and not (declared and (declared.version or declared.range)):
            return pin._replace(is_indirect=not declared)
        return declared

    def candidates(
        self, name: str, wanted: VersionRequest, steps: list[str]
    ) -> Iterable[CandidateSite]:
        from docpeek.packages.python.candidates import site_candidates

        if name == _PYTHON:  # no package of that name is the language
            return consulted("intersphinx-registry", lambda: registered_site([name]), steps)
        return site_candidates(
            name,
            self._find(name),
            lambda: not (source := self._source(name, wanted)) or source.may_be_public,
            lambda: self._request(name, wanted),
            steps,
        )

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

    def index_for(self, name: str, wanted: VersionRequest) -> str:
        return self._request(name, wanted).release.source

    def published(self, name: str, wanted: VersionRequest) -> SiteRecord:
        from docpeek.packages.python.pip import wheel_folder

        request = self._request(name, wanted)
        folder = str(wheel_folder(request))
        if not (found := find_installed(request.name, [folder])):
            raise DamagedData(request.release.package, "its wheel has no metadata")
        return _record(self.source_prefix, found, [folder], "pip fetched its wheel")

    def _make_request(self, name: str, wanted: VersionRequest) -> "PipRequest":
        from docpeek.packages.python.indexes import lookups_for
        from docpeek.packages.python.pip import PipRequest

        if name == _PYTHON:
            raise UnresolvedName("Python itself is no package. Leave any prefix out.", name)
        name = found.name if (found := self._find(name)) else name
        lookups = lookups_for(name, self._source(name, wanted), self._context)
        python, pin = "", None
        if self._context.policy.installed:
            python, pin = self._project.target_python, self.pin(name)
        is_required = bool(wanted.version and pin and pin.version == wanted.version)
        return PipRequest(name, wanted, lookups, python, is_required, self._context)

    def _source(self, name: str, wanted: VersionRequest) -> Source | None:
        if not self._context.policy.installed:
            return None
        found = self._find(name)
        installed = direct_source(found.url, Path(found.metadata)) if found and found.url else None
        stated = self._project.sources(found.name if found else name, is_installed=bool(found))
        return decisive_source([*stated, installed], wanted)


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
