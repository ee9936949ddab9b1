"""What a project depends on, and at which versions, from its lock and requirements files."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from packaging.markers import Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from docpeek.errors import InvalidRequest, SettingsError
from docpeek.resolving.environment import find_environment, project_folders, python_version
from docpeek.resolving.versions import version_order
from docpeek.settings.reading import is_file, read_text, read_toml

_LOCKS = ("uv.lock", "poetry.lock", "pylock.toml", "pylock.*.toml")
_REQUIREMENTS = (
    "requirements.txt",
    "requirements*.txt",
    "*-requirements.txt",
    "requirements/*.txt",
    "constraints.txt",
)


class Pin(NamedTuple):
    version: str
    source: Path


def pinned_package(name: str, project: Path) -> Pin | None:
    name = canonicalize_name(name)
    for folder in project_folders(project):
        for path in _files(folder, _LOCKS + _REQUIREMENTS):
            with _shape_of(path):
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
        for package in _packages(path):
            markers = package.get("resolution-markers") or [
                package.get("marker") or package.get("markers")
            ]
            yield from (
                (v, [m for m in markers if isinstance(m, str)]) for v in _locked(name, [package])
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


def has_python_dependencies(project: Path) -> bool:
    return any(map(_python_dependencies, project_folders(project)))


def pinned_crate(name: str, project: Path) -> Pin | None:
    name = canonicalize_name(name)
    for path in (
        path for folder in project_folders(project) for path in _files(folder, ("Cargo.lock",))
    ):
        packages = _packages(path)
        versions = _locked(name, [package for package in packages if "source" in package])
        # Where several versions are locked, the workspace's own crates say which one they use.
        with _shape_of(path):
            used = [
                d.split() for p in packages if "source" not in p for d in p.get("dependencies", ())
            ]
            direct = [
                parts[1] for parts in used if len(parts) > 1 and canonicalize_name(parts[0]) == name
            ]
        if versions:
            return Pin(max(direct or versions, key=version_order), path)
    return None


def direct_dependencies(project: Path) -> list[str]:
    """The locations of what the nearest project declares."""
    for folder in project_folders(project):
        if names := [*_python_dependencies(folder), *_crate_dependencies(folder / "Cargo.toml")]:
            return list(dict.fromkeys(names))
    raise InvalidRequest(
        f"No dependencies are declared in a pyproject.toml, requirements.txt or Cargo.toml at or "
        f"above {project}. Run docpeek inside the project, or name the sites."
    )


def _python_dependencies(folder: Path) -> list[str]:
    data = read_toml(path := folder / "pyproject.toml")
    with _shape_of(path):
        declared = list(_parsed(data.get("project", {}).get("dependencies", [])))
        poetry = [
            name
            for name in data.get("tool", {}).get("poetry", {}).get("dependencies", {})
            if name != "python"
        ]
    if not (declared or poetry):  # the .in file, where there is one, has only the direct ones
        files = _files(folder, ("requirements.in", "requirements.txt"))
        declared = list(_requirements(files[0], set())) if files else []
    needed = [r.name for r in declared if _applies([str(r.marker)] * bool(r.marker), folder)]
    return [canonicalize_name(name) for name in [*needed, *poetry]]


def _crate_dependencies(path: Path) -> list[str]:
    data = read_toml(path)
    with _shape_of(path):
        declared = data.get("dependencies") or data.get("workspace", {}).get("dependencies", {})
        details = {
            name: value if isinstance(value, dict) else {} for name, value in declared.items()
        }
        return [f"crate:{d.get('package', name)}" for name, d in details.items() if "path" not in d]


def _files(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return list(
        dict.fromkeys(p for pattern in patterns for p in sorted(folder.glob(pattern)) if is_file(p))
    )


def _packages(path: Path) -> list[dict[str, Any]]:
    data = read_toml(path)
    with _shape_of(path):
        return [dict(package) for package in data.get("package", data.get("packages", []))]


def _locked(name: str, packages: list[dict[str, Any]]) -> list[str]:
    return [
        str(p["version"])
        for p in packages
        if canonicalize_name(str(p.get("name"))) == name and "version" in p
    ]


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


@contextlib.contextmanager
def _shape_of(path: Path) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError, AttributeError) as error:
        raise SettingsError(
            f"{path} is not laid out as such files are. Mend it.", str(path)
        ) from error
