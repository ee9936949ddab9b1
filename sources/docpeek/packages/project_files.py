"""Finding and reading the files that say what a project depends on."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docpeek.model.errors import SettingsError
from docpeek.settings.reading import is_file, read_text, read_toml

# What comes of reading data that has another shape than it should
MISSHAPEN = (TypeError, ValueError, AttributeError, LookupError, RecursionError)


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


def read_json(path: Path) -> dict[str, Any]:
    """The file's object; an empty one if it does not exist. Bun writes trailing commas."""
    text = read_text(path) if is_file(path) else "{}"
    if path.name == "bun.lock":
        text = re.sub(r",(?=\s*[}\]])", "", text)
    with shape_of(path):
        return dict(json.loads(text))


@contextlib.contextmanager
def shape_of(path: Path) -> Iterator[None]:
    try:
        yield
    except MISSHAPEN as error:
        raise SettingsError(
            f"{path} is not laid out as such files are. Mend it.", str(path)
        ) from error
