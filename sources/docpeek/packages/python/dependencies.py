"""What a Python project depends on, and at which versions, from its lock and requirements files."""

import contextlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from packaging.markers import Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from docpeek.packages.ecosystem import Pin
from docpeek.packages.project_files import (
    files_in,
    locked_packages,
    project_folders,
    read_json,
    shape_of,
)
from docpeek.packages.python.environment import find_environment, is_ambient, python_version
from docpeek.packages.versions import version_order
from docpeek.settings.reading import is_file, read_text, read_toml

_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pylock.toml", "pylock.*.toml")
_REQUIREMENTS = (
    "requirements.txt",
    "requirements*.txt",
    "*-requirements.txt",
    "requirements/*.txt",
    "constraints.txt",
)


class _Locked(NamedTuple):
    version: str
    markers: list[str]  # under any of which it holds
    is_local: bool = False


def pinned_package(name: str, project: Path) -> Pin | None:
    name = canonicalize_name(name)
    for folder in project_folders(project):
        for path in files_in(folder, _LOCKS + _REQUIREMENTS):
            with shape_of(path):
                pins = list(_pins(name, path))
                # A file may pin one version for each Python or platform.
                fitting = [pin for pin in pins if _applies(pin.markers, project)]
            if pins:
                best = max(fitting or pins, key=lambda pin: version_order(pin.version))
                return Pin(best.version, path, is_local=best.is_local)
    return None


def _pins(name: str, path: Path) -> Iterator[_Locked]:
    if path.suffix == ".txt":
        for needed in _requirements(path, set()):
            for clause in needed.specifier if canonicalize_name(needed.name) == name else ():
                if clause.operator in ("==", "==="):
                    yield _Locked(clause.version.removesuffix(".*"), _markers(needed))
        return
    for package in _pipenv_packages(path) if path.name == "Pipfile.lock" else locked_packages(path):
        marker = package.get("marker") or package.get("markers")
        said = package.get("resolution-markers") or [marker]
        source = package.get("source") or {}
        origins = {*package, *source, source.get("type")}
        is_local = bool(origins & {"editable", "virtual", "directory", "path", "git", "vcs"})
        if canonicalize_name(str(package.get("name"))) == name:
            version = str(package.get("version", "")).lstrip("=")
            yield _Locked(version, [m for m in said if isinstance(m, str)], is_local)


def _markers(requirement: Requirement) -> list[str]:
    return [str(requirement.marker)] if requirement.marker else []


def _pipenv_packages(path: Path) -> list[dict[str, Any]]:
    groups = (group for key, group in read_json(path).items() if key != "_meta")
    return [{**facts, "name": name} for group in groups for name, facts in group.items()]


def project_python(project: Path) -> str:
    """The version of Python that the project has, or asks for; none if it leaves that open."""
    environment = find_environment(project)
    if environment and not is_ambient(environment) and (version := python_version(environment)):
        return version
    files = (file for f in project_folders(project) for file in files_in(f, (".python-version",)))
    found = (re.search(r"(?m)^[^#\n]*?(\d+(?:\.\d+){1,2})", read_text(file)) for file in files)
    return next((version[1] for version in found if version), "")


def _allowed_python(project: Path) -> str:
    """The running version, or the nearest to it that the project allows."""
    tables = (read_toml(f / "pyproject.toml").get("project", {}) for f in project_folders(project))
    allowed = SpecifierSet(next(filter(None, (t.get("requires-python") for t in tables)), ""))
    minors = sorted(range(30), key=lambda minor: abs(minor - sys.version_info.minor))
    return next((f"3.{minor}.99" for minor in minors if f"3.{minor}.99" in allowed), "3")


def _applies(markers: list[str], project: Path) -> bool:
    with contextlib.suppress(ValueError, KeyError):  # a marker that only its installer understands
        if markers:
            python = project_python(project) or _allowed_python(project)
            series = ".".join(python.split(".")[:2])
            facts = {"python_full_version": python, "python_version": series}
            return any(Marker(marker).evaluate(facts) for marker in markers)
    return True


def declared_packages(folder: Path) -> list[str]:
    data = read_toml(path := folder / "pyproject.toml")
    with shape_of(path):
        declared = list(_parsed(data.get("project", {}).get("dependencies", [])))
        poetry = data.get("tool", {}).get("poetry", {})
        keys = [name for name in poetry.get("dependencies", {}) if name != "python"]
    with shape_of(path := folder / "Pipfile"):
        keys += read_toml(path).get("packages", {})
    if not (declared or keys):  # the .in file, where there is one, has only the direct ones
        files = files_in(folder, ("requirements.in", "requirements.txt"))
        declared = list(_requirements(files[0], set())) if files else []
    needed = [r.name for r in declared if _applies(_markers(r), folder)]
    return [canonicalize_name(name) for name in [*needed, *keys]]


def _requirements(path: Path, seen: set[Path]) -> Iterator[Requirement]:
    seen.add(path.resolve())
    for line in read_text(path).replace("\\\n", " ").split("\n"):
        line = re.split(r"(?:^|\s)#|\s--hash", line.replace("\xa0", " "))[0].strip()
        if not (included := re.fullmatch(r"(?:-r|--requirement)[ =]*(\S+)", line)):
            yield from _parsed([line])
        elif is_file(other := path.parent / included[1]) and other.resolve() not in seen:
            yield from _requirements(other, seen)


def _parsed(lines: list[str]) -> Iterator[Requirement]:
    for line in lines:
        with contextlib.suppress(InvalidRequirement):  # options, paths and URLs name no package
            yield Requirement(line)
