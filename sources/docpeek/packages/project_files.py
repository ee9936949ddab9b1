"""Finding and reading the files that say what a project depends on."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from docpeek.model.errors import SettingsError
from docpeek.settings.reading import is_file, read_toml


def project_folders(project: Path) -> Iterator[Path]:
    """The folder and those above it, as far as the top of its repository."""
    for folder in (project, *project.parents):
        yield folder
        if os.path.exists(folder / ".git"):
            return


def files_in(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    found = (path for pattern in patterns for path in sorted(folder.glob(pattern)))
    return list(dict.fromkeys(filter(is_file, found)))


def locked_packages(path: Path) -> list[dict[str, Any]]:
    """The tables of a lock file in TOML."""
    data = read_toml(path)
    with shape_of(path):
        return [dict(package) for package in data.get("package", data.get("packages", []))]


def locked_versions(name: str, packages: Iterable[dict[str, Any]]) -> list[str]:
    return [
        str(package["version"])
        for package in packages
        if canonicalize_name(str(package.get("name"))) == name and "version" in package
    ]


@contextlib.contextmanager
def shape_of(path: Path) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError, AttributeError) as error:
        raise SettingsError(
            f"{path} is not laid out as such files are. Mend it.", str(path)
        ) from error
