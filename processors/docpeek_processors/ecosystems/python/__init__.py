"""The ecosystem of Python: virtual environments, conda, pip, uv, Poetry, PDM, Pipenv and pixi.

A query about an installed package needs only `environment`, so the rest is imported when needed.
"""

import functools
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from docpeek.plugin import DamagedData, lazy_pattern
from docpeek.plugin.packages import (
    CandidateSite,
    Ecosystem,
    PackageContext,
    PackageFiles,
    PackageRef,
    Pin,
    Repository,
    UnresolvedName,
    VersionRange,
    VersionRequest,
    lazy,
    sites_among,
)
from docpeek_processors.ecosystems.python import environment
from docpeek_processors.ecosystems.python.environment import (
    InstalledDistribution,
    canonical_name,
    find_installed,
)
from docpeek_processors.ecosystems.python.installation import (
    Installation,
    installation_of,
    own_installation,
)
from docpeek_processors.toolkit.package_sources import (
    Source,
    decisive_source,
    direct_source,
    repository_among_sources,
)

if TYPE_CHECKING:
    from docpeek_processors.ecosystems.python.dependencies import Project
    from docpeek_processors.ecosystems.python.pip import PipRequest

_PYTHON = "python"  # the name that stands for the language and its standard library
# `import numpy as np`, `import matplotlib.pyplot as plt`, `from matplotlib import pyplot as plt`
_ALIAS = lazy_pattern(r"(?m)^[ \t]*(?:from|import) +(\w[\w.]*)(?: +import +(\w+))? +as +(\w+)")
# A frame in an installed or a standard module, by Python, IPython or pytest
_FRAME = lazy_pattern(
    r"(?i)[/\\](?:(?:site|dist)-packages|python3[\d.t]*|lib)[/\\](?!(?:site|dist)-packages|python3)"
    r"(\w+)(?:[/\\][\w/\\]+)?\.pyx?(?:\", line |:)\d"
)


class Python(Ecosystem):
    """The distributions in a project's environment, and the wheels that pip can fetch."""

    prefix = "pypi"
    installed_prefix = "installed"
    processor = "installed"
    has_shortcut = True
    manifests = ("pyproject.toml", "Pipfile", "requirements.txt")
    code_suffixes = (".py",)
    package_manifests = ("pyproject.toml", "setup.cfg", "setup.py")
    package_files = r"(?!(tests?|docs?\w*|examples?|benchmarks?)/).*\.pyi?"
    variables = """
        VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV UV_PROJECT_ENVIRONMENT WORKON_HOME
        POETRY_CACHE_DIR POETRY_CONFIG_DIR POETRY_VIRTUALENVS_PATH UV_CONFIG_FILE UV_NO_CONFIG
        UV_DEFAULT_INDEX UV_INDEX UV_INDEX_URL PIP_CONFIG_FILE PIP_INDEX_URL PIP_EXTRA_INDEX_URL
        PIP_TRUSTED_HOST PIP_CERT XDG_CONFIG_DIRS PIP_* UV_*
        """
    order = 10
    version_templates: ClassVar[Mapping[str, str]] = {
        "https://pandas.pydata.org/docs/": "https://pandas.pydata.org/pandas-docs/version/{}/",
        "https://docs.scipy.org/doc/scipy/": "https://docs.scipy.org/doc/scipy-{}/",
    }

    def __init__(self, context: PackageContext) -> None:
        super().__init__(context)
        self._find = functools.cache(lambda name: find_installed(name, self._folders))
        self._requirements = functools.cache(self._read_requirements)
        self._request = functools.cache(self._make_request)

    @lazy
    def _venv(self) -> Path | None:
        context = self.context
        return environment.find_environment(context.folders) if context.may_read_project else None

    @lazy
    def _folders(self) -> list[str]:
        """The folders in which the environment has its distributions."""
        return environment.package_folders(self._venv) if self._venv else []

    @lazy
    def _installation(self) -> Installation | None:
        """The Python behind the environment, or else docpeek's own if the project allows that."""
        if self._venv:
            return installation_of(self._venv, [self.context.project, *self.context.folders])
        folders = self.context.folders  # there are none where the project may not be read
        within = [self.context.project, *folders]
        return own_installation(self._project.python or "", within) if folders else None

    @lazy
    def _project(self) -> "Project":
        from docpeek_processors.ecosystems.python.dependencies import Project

        return Project(self.context, self._venv)

    @staticmethod
    def normalize(name: str) -> str:
        return canonical_name(name)

    def expects(self, name: str) -> bool:
        """Return whether the project has any sign of Python, or the name has a known site."""
        from docpeek_processors.ecosystems.python.sites import registered_site

        is_own = bool(self._venv and not environment.is_ambient(self._venv))
        is_used = is_own or any(map(self.dependencies, self.context.folders))
        return is_used or bool(registered_site([name]))

    def package_for(self, name: str) -> str:
        """Return `python` for a standard module, unless a distribution has taken its name."""
        is_standard = name.partition(".")[0] in sys.stdlib_module_names
        return _PYTHON if is_standard and not self._find(name) else name

    def dependencies(self, folder: Path) -> list[str]:
        return self._project.direct_dependencies(folder)

    def optional_dependencies(self, folder: Path) -> list[str]:
        return self._project.optional_dependencies(folder)

    def pin(self, name: str) -> Pin | None:
        """Return the version in the project's environment, else its files', else conda's base's."""
        venv, found = self._venv, self._find(name)
        pin = Pin(found.version, venv) if venv and found else None
        if venv and pin and not environment.is_ambient(venv):
            return pin
        if name == _PYTHON and self._project.python:
            return Pin(self._project.python, venv or self.context.project / ".python-version")
        declared = self._project.pin(name)
        if pin and not (declared and (declared.version or declared.range)):
            return pin._replace(is_indirect=not declared)
        return declared

    def doc_sites(self, name: str, wanted: VersionRequest) -> Iterable[CandidateSite]:
        from docpeek_processors.ecosystems.python.sites import package_sites, registered_site

        if name == _PYTHON:  # no package of that name is the language
            return self.context.consult("intersphinx-registry", lambda: registered_site([name]))
        return package_sites(
            name,
            self._find(name),
            lambda: not (source := self._source(name, wanted)) or source.may_be_public,
            lambda: self._request(name, wanted),
            self.context,
        )

    def links(self, files: PackageFiles) -> list[tuple[str, str]]:
        found = find_installed(files.name, list(filter(None, files.details["folders"].split("\n"))))
        return found.links if found else []

    def git_dependency(self, name: str) -> Repository | None:
        """Return the repository of the installed copy, or else the one in the project's files."""
        *stated, installed = self._sources(name)
        return repository_among_sources([installed, *stated])

    def package_in(self, folder: Path) -> PackageFiles | None:
        from docpeek_processors.ecosystems.python.manifests import project_field, project_name

        home, modules = environment.modules_below(folder, name := project_name(folder))
        modules = [each for each in modules if each.isidentifier()]
        details = {"folders": str(home), "modules": " ".join(modules)} if modules else {}
        return PackageFiles(name, project_field(folder, "version"), "", details)

    def installed(self, name: str, wanted: VersionRequest) -> PackageFiles:
        if not self._venv:
            raise UnresolvedName(
                f"no virtual environment was found at or above {self.context.project}. "
                f"Create or activate one, or write {self.prefix}:{name}"
            )
        if not (found := self._find(name)):
            raise UnresolvedName(
                "it is not in the project's virtual environment. "
                f"Install it there, or write {self.prefix}:{name}"
            )
        python = self._installation
        folders = [*found.folders, *self._folders, *(python.folders if python else ())]
        files = _files(found, folders, f"it is installed in {folders[0]}")
        return files._replace(details={**files.details, **(python.details if python else {})})

    def standard(self, name: str) -> PackageFiles | None:
        """Return a standard module, or all of them for `python`. A distribution goes first."""
        python, top = self._installation, name.partition(".")[0]
        if not (python and (name == _PYTHON or python.has(top))) or self._find(name):
            return None
        modules = " ".join(python.modules() if name == _PYTHON else [top])
        details = {"folders": "\n".join(python.folders), "modules": modules, **python.details}
        details["site"] = "https://docs.python.org/3/"
        return PackageFiles(top, python.version, f"it is in {python.library}", details)

    def environment(self) -> PackageFiles:
        python = self._installation
        folders = [*self._folders, *environment.editable_folders(self._folders)]
        folders = [*(python.folders if python else ()), *folders]
        details = {"folders": "\n".join(folders), "modules": ""}
        details |= python.details if python else {}
        return PackageFiles("", "", f"it is {self._venv or 'the standard library alone'}", details)

    def required_by(self, files: PackageFiles, imported: str) -> tuple[str, VersionRequest] | None:
        for name, allowed in self._requirements(files.details.get("metadata", "")):
            found = self._find(name)
            if imported in (found.modules if found else [name.replace("-", "_")]):
                if found and allowed.contains(found.version):
                    return None
                return name, VersionRequest(range=allowed if allowed.text else None)
        return None

    def related(self, files: PackageFiles, terms: Sequence[str]) -> list[str]:
        """Return the services of AWS that the terms name, if the package is made from those."""
        if files.name not in ("boto3", "botocore"):
            return []
        from docpeek_processors.ecosystems.python.aws import services_asked_for

        return services_asked_for(files, terms, self.context)

    def import_names(self, files: PackageFiles) -> list[str]:
        return files.details["modules"].split()

    def import_aliases(self, code: str) -> Iterable[tuple[str, str]]:
        return ((alias, ".".join(filter(None, path))) for *path, alias in _ALIAS.findall(code))

    def packages_in_trace(self, text: str) -> list[str]:
        # Of chained exceptions, the last is the one that is searched for.
        return list(dict.fromkeys(reversed(_FRAME.findall(text.rpartition("Traceback (")[2]))))

    def index_for(self, name: str, wanted: VersionRequest) -> str:
        return self._request(name, wanted).release.source

    def fetch(self, name: str, wanted: VersionRequest) -> PackageFiles:
        from docpeek_processors.ecosystems.python.pip import wheel_folder

        request = self._request(name, wanted)
        folder, name = str(wheel_folder(request)), request.package.name
        if not (found := find_installed(name, [folder])):
            raise DamagedData(f"{self.prefix}:{name}", "its wheel has no metadata")
        return _files(found, [folder], "pip fetched its wheel")

    def _read_requirements(self, metadata: str) -> list[tuple[str, VersionRange]]:
        from docpeek_processors.ecosystems.python.dependencies import requirements_in

        return requirements_in(Path(metadata), self._project.target_python) if metadata else []

    def _make_request(self, name: str, wanted: VersionRequest) -> "PipRequest":
        """Return what pip is to be asked, and where. Raise `UnresolvedName` if nowhere will do."""
        from docpeek_processors.ecosystems.python.indexes import lookups_for
        from docpeek_processors.ecosystems.python.pip import PipRequest

        if name == _PYTHON:
            raise UnresolvedName("Python itself is no package. Leave any prefix out.", name)
        name = found.name if (found := self._find(name)) else name
        lookups = lookups_for(name, self._source(name, wanted), self.context)
        package, pin = PackageRef(self.prefix, self.normalize(name), wanted.text), self.pin(name)
        is_required = bool(wanted.version and pin and pin.version == wanted.version)
        python = self._project.target_python
        return PipRequest(package, wanted, lookups, python, is_required, self.context)

    def _source(self, name: str, wanted: VersionRequest) -> Source | None:
        """Return where the project takes a package from, if its files or its environment say."""
        return decisive_source(self._sources(name), wanted)

    def _sources(self, name: str) -> list[Source | None]:
        """Return what each of the project's files says of that, and last the installed copy."""
        if not (found := self._find(name)):
            return [*self._project.sources(name, is_installed=False), None]
        own = direct_source(found.url, Path(found.metadata), found.git) if found.url else None
        return [*self._project.sources(found.name, is_installed=True), own]


def _files(found: InstalledDistribution, folders: list[str], evidence: str) -> PackageFiles:
    """Describe a distribution for the processor. Its imports are followed into `folders`."""
    details = {
        "folders": "\n".join(dict.fromkeys(folders)),
        "modules": " ".join(found.modules),
        "metadata": found.metadata,
        "site": next((site.location for site in sites_among(found.links)), ""),
    }
    return PackageFiles(found.name, found.version, evidence, details)
