"""Finding and reading a project's manifests and lock files, for the ecosystems."""

import contextlib
import fnmatch
import json
import os
import re
from collections.abc import Iterable, Iterator
from os.path import isfile
from pathlib import Path
from typing import Any

from docpeek.plugin import checkpoint, lazy_pattern
from docpeek.plugin.packages import SettingsError, read_text
from docpeek.plugin.packages import read_toml as read_toml

# The errors that come of reading data which has another shape than it should
MISSHAPEN = (TypeError, ValueError, AttributeError, LookupError, RecursionError)
# A string to pass over, or a comment
_COMMENT = lazy_pattern(r"""("(?:\\.|[^"\\\n])*+"|'[^'\n]*')|//.*|/\*(?s:.*?)(?:\*/|\Z)""")


def files_in(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    """Return a folder's files that match these glob patterns, in the patterns' order."""
    found = (path for pattern in patterns for path in sorted(folder.glob(pattern)))
    return list(dict.fromkeys(filter(isfile, found)))


def workspace_members(root: Path, patterns: Iterable[str], manifest: str) -> list[Path]:
    """Return the folders that match a workspace's patterns and hold a manifest.

    A pattern that starts with `!` leaves folders out, and `**` stands for any depth.
    """
    members: dict[Path, None] = {}
    excluded: set[Path] = set()
    for pattern in (each for written in patterns for each in _without_braces(written)):
        found = _matching(root, [part for part in pattern.lstrip("!").split("/") if part])
        excluded.update(found) if pattern.startswith("!") else members.update(dict.fromkeys(found))
    return [folder for folder in members if folder not in excluded and isfile(folder / manifest)]


def _without_braces(pattern: str) -> Iterator[str]:
    """Yield what a pattern stands for, as `{a,b}/*` does for `a/*` and `b/*`."""
    checkpoint()
    if not (found := re.search(r"\{([^{}]*)\}", pattern)):
        yield pattern
        return
    for choice in found[1].split(","):
        yield from _without_braces(pattern.replace(found[0], choice, 1))


def _matching(folder: Path, parts: list[str]) -> Iterator[Path]:
    """Yield the folders that match the parts of a glob pattern.

    `Path.glob` would search all of node_modules, and follow links.
    """
    checkpoint()
    if not parts:
        yield folder
        return
    part, *rest = parts
    if not re.search(r"[*?\[]", part):
        yield from _matching(folder / part, rest)
        return
    if part == "**":
        yield from _matching(folder, rest)
    for name in sorted(next(os.walk(folder), ("", [], []))[1]):
        if name.startswith(".") or name == "node_modules" or not fnmatch.fnmatch(name, part):
            continue
        is_deep = part == "**" and not os.path.islink(folder / name)
        yield from _matching(folder / name, parts if is_deep else rest)


def locked_packages(path: Path) -> list[dict[str, Any]]:
    """Return each package's table from a lock file in TOML."""
    data = read_toml(path)
    with shape_of(path):
        return [dict(package) for package in data.get("package", data.get("packages", []))]


def read_json(path: Path) -> dict[str, Any]:
    """Return the file's object; an empty one if it does not exist. Bun writes trailing commas."""
    text = read_text(path) if isfile(path) else "{}"
    if path.name == "bun.lock":
        text = re.sub(r",(?=\s*[}\]])", "", text)
    with shape_of(path):
        try:
            return dict(json.loads(text))
        except json.JSONDecodeError as error:
            raise invalid(path, "JSON", error) from error


def read_yaml(path: Path) -> dict[str, Any]:
    """Return the file's last document. Every scalar is a string, since `1.10` is no number."""
    if not isfile(path):
        return {}
    import yaml

    with shape_of(path):
        try:
            loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
            return dict([{}, *yaml.load_all(read_text(path), loader)][-1] or {})
        except yaml.YAMLError as error:
            raise invalid(path, "YAML", _line_in(error)) from error


def read_ini(path: Path) -> dict[str, dict[str, str]]:
    """Return the file's sections, with `-` for `_` in their keys; none if it does not exist."""
    if not isfile(path):
        return {}
    import configparser

    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(read_text(path))
    except configparser.Error as error:
        raise invalid(path, "INI", _line_in(error)) from error
    return {name: {k.replace("_", "-"): v for k, v in parser[name].items()} for name in parser}


def _line_in(error: Exception) -> str:
    """Return where a parser stopped. Its own message quotes that line, which may hold a login."""
    return "see line " + ["1", *re.findall(r"[,\[] ?line:? +(\d+)", str(error))][-1]


def invalid(path: Path, notation: str, cause: object) -> SettingsError:
    """Return the error for a file that its parser rejects."""
    message = f"{path} cannot be used: it is not valid {notation}: {cause}. Mend or remove it."
    return SettingsError(message, str(path))


def without_comments(code: str) -> str:
    """Return a script or a tsconfig.json without its `//` and `/* */` comments."""
    return _COMMENT.sub(r"\1", code)


def table_at(data: dict[str, Any], *keys: str) -> dict[str, Any]:
    """Return a nested table; an empty one if it is missing."""
    for key in keys:
        data = data.get(key) or {}
    return dict(data)


@contextlib.contextmanager
def shape_of(path: Path) -> Iterator[None]:
    """Turn the errors of reading a misshapen file into one that names the file."""
    try:
        yield
    except MISSHAPEN as error:
        message = f"{path} is not laid out as such files are. Mend it."
        raise SettingsError(message, str(path)) from error
