"""The version and the source that a Python project gives each package, from all of its files."""

import contextlib
import email
import re
import sys
from collections.abc import Iterator
from os.path import isfile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from docpeek.plugin import some_of
from docpeek.plugin.packages import (
    PackageContext,
    Pin,
    VersionRange,
    lazy,
    read_text,
    version_order,
)
from docpeek_processors.ecosystems.python.environment import (
    canonical_name,
    is_ambient,
    python_version,
)
from docpeek_processors.ecosystems.python.indexes import pip_file_settings, public_index
from docpeek_processors.ecosystems.python.manifests import (
    PYPROJECT,
    Dependency,
    Manifest,
    direct_source_in,
    index_source,
    manifests_in,
    project_name,
    read_manifest,
    specifier_of,
)
from docpeek_processors.toolkit.package_sources import PUBLIC, Source, SourceKind, direct_source
from docpeek_processors.toolkit.project_files import (
    files_in,
    locked_packages,
    read_json,
    read_toml,
    shape_of,
    table_at,
)

_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pylock.toml", "pylock.*.toml")
# The version in a line of .python-version, such as `pypy@3.11`, and not that in `miniconda3-23.1`
_PYTHON_VERSION = r"(?m)^[^#\n]*?(?<![\d.])([23]\.\d+(?:\.\d+)?)"


class Project:
    """A Python project's files in the working folder and those above it. The nearest go first."""

    def __init__(self, context: PackageContext, environment: Path | None) -> None:
        self._context, self._folders, self._environment = context, context.folders, environment

    @lazy
    def python(self) -> str:
        """The version of Python that the project has or names; empty if it leaves that open."""
        own = self._environment and not is_ambient(self._environment) and self._environment
        if own and (version := python_version(own)):
            return version
        files = (file for f in self._folders for file in files_in(f, (".python-version",)))
        found = (re.search(_PYTHON_VERSION, read_text(file)) for file in files)
        return next((version[1] for version in found if version), "")

    @lazy
    def target_python(self) -> str:
        """The full version of Python to fetch for: the project's, else the allowed one nearest.

        Nearest means to docpeek's own. It is empty if the project says nothing of Python.
        """
        if self.python:
            return self.python + ".99" * (self.python.count(".") == 1)
        for path in (folder / PYPROJECT for folder in self._folders):
            with shape_of(path):
                data = read_toml(path)
                poetry = table_at(data, "tool", "poetry", "dependencies").get("python", "")
                if said := table_at(data, "project").get("requires-python", poetry):
                    allowed = SpecifierSet(specifier_of(said))
                    minors = sorted(range(30), key=lambda n: abs(n - sys.version_info.minor))
                    full = (f"3.{minor}.{patch}" for minor in minors for patch in (99, 0))
                    return next(filter(allowed.contains, full), "")
        return ""

    def pin(self, name: str) -> Pin | None:
        """Return the locked version, else a pinned one, else the declared range."""
        name = canonical_name(name)
        groups, limits = self._declared(name), self._limits(name)
        if locked := self._locked(name):
            best = max(locked, key=lambda entry: version_order(entry.specifier))
            # A folder with a manifest of its own may lie within another project.
            depth = self._distance(best.stated_in)
            nearer = [
                e for group in groups[:1] for e in group if self._distance(e.stated_in) < depth
            ]
            if all(_range(entry.specifier).contains(best.specifier) for entry in nearer):
                return Pin(best.specifier, best.stated_in)
        for entries in (*groups, limits):
            pins = [(v, e.stated_in) for e in entries for v in _pinned_versions(e.specifier)]
            if pins:
                version, origin = max(pins, key=lambda pin: version_order(pin[0]))
                return Pin(version, origin, is_indirect=not groups)
        if not (entries := min(groups, key=_is_unbounded, default=[]) + limits):
            return None
        text = ",".join(entry.specifier for entry in entries if entry.specifier)
        with shape_of(entries[0].stated_in):
            allowed = _range(text) if text else None
        return Pin("", entries[0].stated_in, range=allowed, is_indirect=not groups)

    def sources(self, name: str, *, is_installed: bool) -> list[Source | None]:
        """Return what each file says about where the package comes from, the surest first."""
        name = canonical_name(name)
        locked, groups = self._locked(name), self._declared(name)
        required = self._fitting(
            [d for m in self._manifests for d in m.overrides + m.required], name
        )
        # A group may try a package from elsewhere, such as its nightly build.
        optional = [] if locked or required else [entry for group in groups for entry in group]
        entries = [*locked, *self._limits(name), *required, *optional]
        own = None if required else self._own(name, as_module=not (entries or is_installed))
        declaring = {entry.stated_in for entry in entries}
        sources = [self._with_urls(entry.source) for entry in entries if entry.source]
        sources += [s for m in self._manifests if m.path in declaring and (s := m.default_source)]
        sources.sort(key=lambda source: self._distance(source.stated_in))
        if entries or is_installed or own:
            return [own, *sources, *(m.default_source for m in self._manifests), self._pip_source()]
        return []

    def _own(self, name: str, *, as_module: bool) -> Source | None:
        """Return the folder of the project, or of a member, that has this package or module."""
        members = (folder for manifest in self._manifests for folder in manifest.members)
        module = name.replace("-", "_")
        files = (f"{module}/__init__.py", f"src/{module}/__init__.py", f"src/{module}.py")
        for folder in (*self._folders, *members):
            if not (own_name := project_name(folder)):
                continue
            source = direct_source(folder, files_in(folder, (PYPROJECT, "setup.*"))[0])
            if own_name == name and folder in self._folders:
                return source._replace(kind=SourceKind.OWN)
            if own_name == name or (as_module and any(isfile(folder / f) for f in files)):
                return source
        return None

    def _with_urls(self, source: Source) -> Source:
        """Return the source with the URL of each index that only the workspace defines."""
        named = {name: url for m in reversed(self._manifests) for name, url in m.named.items()}
        if source.kind is not SourceKind.INDEX or not named:
            return source
        return index_source(
            [a and named.get(a.lower(), a) for a in source.addresses], source.stated_in
        )

    def _pip_source(self) -> Source | None:
        """Return the indexes that the environment's own pip is set to use."""
        paths = files_in(self._environment, ("pip.conf", "pip.ini")) if self._environment else []
        said = pip_file_settings(paths[:1])
        indexes = [*said.get("extra-index-url", "").split(), said.get("index-url", PUBLIC)]
        return index_source(indexes, paths[0]) if any(indexes) else None

    def _distance(self, path: Path) -> int:
        """Return how many of the project's folders lie between the working one and a file."""
        return sum(not path.is_relative_to(folder) for folder in self._folders)

    def _limits(self, name: str) -> list[Dependency]:
        """Return the constraints on a package, which hold without requiring it."""
        return self._fitting([entry for m in self._manifests for entry in m.constraints], name)

    def direct_dependencies(self, folder: Path) -> list[str]:
        """Return the names that a folder's manifests require, or else the optional ones."""
        files = files_in(folder, (PYPROJECT, "Pipfile", "pixi.toml"))
        if not (required := [d for path in files for d in self._read(path).required]):
            # The .in file, where there is one, has only the direct ones.
            files = files_in(folder, ("requirements.in", "requirements.txt"))[:1]
            required = [d for path in files for d in self._read(path).required]
        has_project = bool(files_in(folder, (PYPROJECT,)))
        return self._names(required, folder) or self.optional_dependencies(folder) * has_project

    def optional_dependencies(self, folder: Path) -> list[str]:
        """Return the names in a folder's extras, groups and further requirements files."""
        manifests = map(self._read, manifests_in(folder))
        groups = (group for each in manifests for group in (each.required, *each.optional))
        return self._names([entry for group in groups for entry in group], folder)

    def _names(self, entries: list[Dependency], folder: Path) -> list[str]:
        own = project_name(folder)
        return [d.name for d in entries if d.name not in (own, "", "-") and self._applies(d)]

    @lazy
    def _manifests(self) -> list[Manifest]:
        """The manifests of the project's folders, then those of its workspaces' members."""
        own = [self._read(path) for folder in self._folders for path in manifests_in(folder)]
        members = [folder for manifest in own for folder in manifest.members]
        return own + [self._read(f / PYPROJECT) for f in members if f not in self._folders]

    def _read(self, path: Path) -> Manifest:
        """Read a manifest, and warn of the entries that cannot be used."""
        manifest = read_manifest(path)
        if unread := some_of(manifest.unread):
            message = f"Of {path}, this is left out, so a dependency or its version may be missed: "
            self._context.warn("ignored-setting", f"{message}{unread}. Mend it.", str(path))
        return manifest

    def _locked(self, name: str) -> list[Dependency]:
        """Return the entries of the nearest lock file that has any. Each specifier is a version."""
        paths = (path for folder in self._folders for path in files_in(folder, _LOCKS))
        entries = next(filter(None, (_lock_entries(path, name) for path in paths)), [])
        return self._fitting(entries, name)

    def _declared(self, name: str) -> list[list[Dependency]]:
        """Return a package's entries in each group that has any, the most binding group first."""
        groups = (group for manifest in self._manifests for group in manifest.groups)
        return [entries for group in groups if (entries := self._fitting(group, name))]

    def _fitting(self, entries: list[Dependency], name: str) -> list[Dependency]:
        """Return the entries for a name; of several, those for this Python and platform."""
        named = [entry for entry in entries if entry.name == name]
        return list(filter(self._applies, named)) or named

    def _applies(self, entry: Dependency) -> bool:
        """Return whether an entry's markers hold for the project's Python on this platform."""
        with contextlib.suppress(ValueError, KeyError):  # a marker that only its tool understands
            if entry.markers:
                python = self.target_python
                series = python.rpartition(".")[0]
                facts = {"python_full_version": python, "python_version": series} if python else {}
                return any(Marker(marker).evaluate(facts) for marker in entry.markers)
        return True


def requirements_in(metadata: Path, python: str) -> list[tuple[str, VersionRange]]:
    """Return what a release requires without any extra, each with the versions that it allows."""
    facts = {"extra": ""} | ({"python_version": python.rpartition(".")[0]} if python else {})
    found = []
    text = read_text(metadata, allows_conflict=True)  # its README may show one
    for line in email.message_from_string(text).get_all("Requires-Dist", []):
        with contextlib.suppress(ValueError):
            each = Requirement(line)
            if not each.marker or each.marker.evaluate(facts):
                found.append((canonical_name(each.name), _range(str(each.specifier))))
    return found


def _range(specifier: str) -> VersionRange:
    """Return the range of a PEP 440 specifier, with the prereleases in it."""
    allowed = SpecifierSet(specifier)
    return VersionRange(specifier, lambda version: allowed.contains(version_order(version), True))


def _pinned_versions(specifier: str) -> list[str]:
    """Return the versions that a specifier fixes with `==` or `===`, without a wildcard."""
    return re.findall(r"(?:^|,)===?([^,*=]+)(?=,|$)", specifier)


def _is_unbounded(entries: list[Dependency]) -> bool:
    return not any(entry.specifier for entry in entries)


def _lock_entries(path: Path, name: str) -> list[Dependency]:
    """Return a package's entries in a lock file. Each has its version as the specifier."""
    with shape_of(path):
        packages = _pipenv_packages(path) if path.name == "Pipfile.lock" else locked_packages(path)
        named = [p for p in packages if canonical_name(str(p.get("name"))) == name]
        return [
            Dependency(
                name,
                path,
                str(package.get("version", "")).lstrip("="),
                tuple(_markers(package)),
                _locked_source(package, path),
            )
            for package in named
        ]


def _pipenv_packages(path: Path) -> Iterator[dict[str, Any]]:
    """Yield the packages in Pipfile.lock, laid out as those of the other lock files are."""
    data = read_json(path)
    indexes = {each["name"]: each["url"] for each in data.pop("_meta", {}).get("sources", [])}
    for name, facts in (pair for group in data.values() for pair in group.items()):
        index = indexes.get(facts.get("index"), next(iter(indexes.values()), None))
        yield {**facts, "name": name, "index": index}


def _markers(package: dict[str, Any]) -> list[str]:
    """Return the markers under any of which a locked package is used."""
    said = package.get("resolution-markers") or package.get("marker") or package.get("markers")
    if isinstance(said, dict):  # Poetry's, by group. A group without one needs it everywhere.
        return list(said.values()) if said.keys() >= set(package.get("groups", ())) else []
    return [said] if isinstance(said, str) else said or []


def _locked_source(package: dict[str, Any], path: Path) -> Source | None:
    """Return where a locked package comes from, in whichever way its tool records that."""
    source = table_at(package, "source")
    if path.name == "poetry.lock" and source.get("type", "legacy") == "legacy":
        return index_source([source.get("url", PUBLIC)], path)
    if direct := direct_source_in(package | source, path):
        return direct
    if index := source.get("registry") or package.get("index"):
        return index_source([index], path)
    # Some tools record only the addresses of its files.
    files = [*package.get("wheels", []), *package.get("files", []), table_at(package, "sdist")]
    if not (address := next((f.get("url") or f.get("path") for f in files), None)):
        return None
    if urlsplit(address).hostname == public_index().file_storage_domain:
        return index_source([PUBLIC], path)
    return Source(SourceKind.FILE, (address,), path)
