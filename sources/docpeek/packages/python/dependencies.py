"""What a Python project depends on, and at which versions, from its lock and requirements files."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from packaging.markers import Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from docpeek.packages.ecosystem import Pin
from docpeek.packages.project_files import (
    files_in,
    locked_packages,
    locked_versions,
    project_folders,
    shape_of,
)
from docpeek.packages.python.environment import find_environment, python_version
from docpeek.packages.versions import version_order
from docpeek.settings.reading import is_file, read_text, read_toml

_LOCKS = ("uv.lock", "poetry.lock", "pylock.toml", "pylock.*.toml")
_REQUIREMENTS = (
    "requirements.txt",
    "requirements*.txt",
    "*-requirements.txt",
    "requirements/*.txt",
    "constraints.txt",
)


def pinned_package(name: str, project: Path) -> Pin | None:
    name = canonicalize_name(name)
    for folder in project_folders(project):
        for path in files_in(folder, _LOCKS + _REQUIREMENTS):
            with shape_of(path):
                pins = list(_pins(name, path))
                # A file may pin one version for each Python or platform.
                fitting = [version for version, markers in pins if _applies(markers, project)]
            if pins:
                return Pin(
                    max(fitting or (version for version, _ in pins), key=version_order), path
                )
    return None


def _pins(name: str, path: Path) -> Iterator[tuple[str, list[str]]]:
    """Each pinned version, with the markers under any of which it holds."""
    if path.suffix != ".txt":
        for package in locked_packages(path):
            markers = package.get("resolution-markers") or [
                package.get("marker") or package.get("markers")
            ]
            yield from (
                (v, [m for m in markers if isinstance(m, str)])
                for v in locked_versions(name, [package])
            )
        return
    for requirement in _requirements(path, set()):
        for clause in requirement.specifier if canonicalize_name(requirement.name) == name else ():
            if clause.operator in ("==", "==="):
                yield (
                    clause.version.removesuffix(".*"),
                    [str(requirement.marker)] * bool(requirement.marker),
                )


def _applies(markers: list[str], project: Path) -> bool:
    if not markers:
        return True
    environment = find_environment(project)
    python = environment and python_version(environment)
    facts = (
        {"python_full_version": python, "python_version": ".".join(python.split(".")[:2])}
        if python
        else {}
    )
    with contextlib.suppress(ValueError, KeyError):  # a marker that only its installer understands
        return any(Marker(marker).evaluate(facts) for marker in markers)
    return True


def declared_packages(folder: Path) -> list[str]:
    data = read_toml(path := folder / "pyproject.toml")
    with shape_of(path):
        declared = list(_parsed(data.get("project", {}).get("dependencies", [])))
        poetry = [
            name
            for name in data.get("tool", {}).get("poetry", {}).get("dependencies", {})
            if name != "python"
        ]
    if not (declared or poetry):  # the .in file, where there is one, has only the direct ones
        files = files_in(folder, ("requirements.in", "requirements.txt"))
        declared = list(_requirements(files[0], set())) if files else []
    needed = [r.name for r in declared if _applies([str(r.marker)] * bool(r.marker), folder)]
    return [canonicalize_name(name) for name in [*needed, *poetry]]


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
