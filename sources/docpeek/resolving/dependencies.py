"""What a project depends on, and at which versions, from its lock and requirements files."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from docpeek.errors import InvalidRequest, SettingsError
from docpeek.resolving.environment import project_folders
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
        for path in _files(folder, _LOCKS):
            if versions := _locked(name, _packages(path)):
                return Pin(max(versions, key=version_order), path)
        for path in _files(folder, _REQUIREMENTS):
            for requirement in _requirements(path):
                pins = [s.version for s in requirement.specifier if s.operator in ("==", "===")]
                if pins and canonicalize_name(requirement.name) == name:
                    return Pin(pins[0].removesuffix(".*"), path)
    return None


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
        declared = list(_requirements(files[0])) if files else []
    return [canonicalize_name(name) for name in [*(r.name for r in declared), *poetry]]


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


def _requirements(path: Path, depth: int = 0) -> Iterator[Requirement]:
    for line in read_text(path).replace("\\\n", " ").split("\n"):
        line = re.split(r"(?:^|\s)#|\s--hash", line.replace("\xa0", " "))[0].strip()
        if included := re.fullmatch(r"(?:-r|--requirement)[ =]*(\S+)", line):
            if depth < 5 and is_file(path.parent / included[1]):
                yield from _requirements(path.parent / included[1], depth + 1)
        else:
            yield from _parsed([line])


def _parsed(lines: list[str]) -> Iterator[Requirement]:
    """The requirements that apply on this machine. Options, paths and URLs name no version."""
    for line in lines:
        with contextlib.suppress(InvalidRequirement):
            requirement = Requirement(line)
            if (
                not requirement.marker
                or "python" in str(requirement.marker)
                or requirement.marker.evaluate()
            ):
                yield requirement


@contextlib.contextmanager
def _shape_of(path: Path) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError, AttributeError) as error:
        raise SettingsError(
            f"{path} is not laid out as such files are. Mend it.", str(path)
        ) from error
