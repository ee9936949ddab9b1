"""The settings and feature flags, and reading them from the global file and the project's."""

import functools
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from docpeek.model.errors import InvalidRequest, Problem, SettingsError
from docpeek.model.text import decode
from docpeek.settings.folders import config_folder

FORMAT = 1
PROJECT_FILE = ".docpeek.toml"
# A project's file may come from a stranger, so it holds nothing that touches trust or resources.
_PROJECT_KEYS = ("format", "flags", "sources")
# A host with an optional scheme and port: docs.example.org, http://[::1]:8000
_ORIGIN = r"(?i)(https?://)?([\w.-]+|\[[\da-f:]+\])(:\d{1,4}|:[1-6]\d{4})?/?"


class ContentFormat(StrEnum):
    """How several documents are joined into one text."""

    NONE = "none"
    PLAIN = "plain"
    MIME = "mime"


class Styling(StrEnum):
    """How much markup docpeek's own framing uses."""

    PLAIN = "plain"
    HEADINGS = "headings"
    FULL = "full"


class Switch(StrEnum):
    """The values of a flag that is either on or off."""

    ON = "on"
    OFF = "off"


CONTENT_FORMAT = "content-format-mime"
STYLING = "template-styling"
SEMANTIC = "semantic"
FLAG_DEFAULTS: dict[str, StrEnum] = {
    CONTENT_FORMAT: ContentFormat.NONE,
    STYLING: Styling.FULL,
    SEMANTIC: Switch.ON,
}
GLOBAL_ONLY_FLAGS = (SEMANTIC,)  # a project's file may not spend the machine's time


def validate_flag_name(name: str) -> None:
    """Raise `InvalidRequest` if there is no feature flag of this name."""
    if name not in FLAG_DEFAULTS:
        raise InvalidRequest(
            f"There is no flag {name!r}. The flags are: {', '.join(FLAG_DEFAULTS)}."
        )


def validate_flag(name: str, value: object) -> str:
    """Return the value if the feature flag can take it, and raise `InvalidRequest` if not."""
    validate_flag_name(name)
    valid = [member.value for member in type(FLAG_DEFAULTS[name])]
    if not isinstance(value, str) or value not in valid:
        raise InvalidRequest(f"{name} cannot be {value!r}. Use one of: {', '.join(valid)}.")
    return value


class Flag(NamedTuple):
    """A feature flag's value, and where it was set."""

    value: str
    origin: str  # "default", "global" or "project"


class Alias(NamedTuple):
    """A user's alias for a location."""

    location: str
    inventory: str
    origin: str  # "global" or "project"
    folder: Path  # what a relative location is relative to


class Host(NamedTuple):
    """The names of the environment variables that hold one origin's credentials."""

    token_variable: str
    header_variables: Mapping[str, str]


@dataclass(frozen=True)
class Settings:
    """The checked settings of one project: its own file's over the global file's."""

    flags: Mapping[str, Flag]
    aliases: Mapping[str, Alias]
    hosts: Mapping[str, Host]
    warnings: tuple[Problem, ...]
    # The global file's plain settings. It spells their names with hyphens.
    deadline_seconds: float = 30
    cache_fresh_seconds: float = 86_400
    loopback_fresh_seconds: float = 0
    cache_megabytes: float = 500
    package_index: str = ""
    crate_docs: str = "https://docs.rs"
    semantic_model: str = "Xenova/all-MiniLM-L6-v2"


_SCALARS = {f.name.replace("_", "-"): f for f in fields(Settings) if f.type in (float, str)}
_GLOBAL_KEYS = (*_PROJECT_KEYS, "hosts", *_SCALARS)


def global_file() -> Path:
    """Return the path of the user's settings file, which need not exist."""
    return config_folder() / "settings.toml"


def project_file(project: Path) -> Path | None:
    """Return the nearest settings file in the project's folder or above it, or None."""
    candidates = (folder / PROJECT_FILE for folder in (project, *project.parents))
    return next(filter(os.path.isfile, candidates), None)


def read_text(path: Path, *, allows_conflict: bool = False) -> str:
    """Return the text of a settings or project file, in whatever encoding it has.

    A file in the middle of a merge is refused, since it says two things.
    """
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise _unusable(path, error.strerror or str(error)) from error
    if not allows_conflict and (at := f"\n{text}".find("\n<<<<<<< ")) >= 0:
        line = text.count("\n", 0, at) + 1
        message = f"{path} cannot be used: it has a merge conflict at line {line}. Resolve that."
        raise SettingsError(message, str(path))
    return text


def read_toml(path: Path) -> dict[str, Any]:
    """Return a TOML file's tables, which must not be changed; none if it does not exist."""
    return _parse_toml(read_text(path), path) if os.path.isfile(path) else {}


@functools.lru_cache(maxsize=256)  # each of a project's dependencies is looked up in the same files
def _parse_toml(text: str, path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise _unusable(path, f"it is not valid TOML: {error}") from error


def check_format(path: Path, data: Mapping[str, Any]) -> None:
    """Raise `SettingsError` unless a settings file has the format that this docpeek reads."""
    if (found := data.get("format", FORMAT)) != FORMAT:
        if not isinstance(found, int):
            raise _unusable(path, f"format must be the number {FORMAT}")
        raise SettingsError(
            f"{path} has format {found!r}, and this docpeek reads format {FORMAT}. "
            "Upgrade docpeek.",
            str(path),
        )


def load_settings(project: Path) -> Settings:
    """Return the settings that apply in a project's folder.

    A bad value raises `SettingsError`. An unknown key gives only a warning.
    """
    chosen = {name: Flag(value.value, "default") for name, value in FLAG_DEFAULTS.items()}
    aliases: dict[str, Alias] = {}
    warnings: list[Problem] = []
    global_path = global_file()
    global_data = read_toml(global_path)
    layers = [("global", global_path, global_data, _GLOBAL_KEYS)]
    if path := project_file(project):
        layers.append(("project", path, read_toml(path), _PROJECT_KEYS))
    for origin, path, data, known in layers:
        check_format(path, data)
        warnings += [_ignored(path, key) for key in data if key not in known]
        for name, value in _table(path, data, "flags").items():
            if origin == "project" and name in GLOBAL_ONLY_FLAGS:
                warnings.append(_ignored(path, name))
                continue
            try:
                chosen[name] = Flag(validate_flag(name, value), origin)
            except InvalidRequest as error:
                raise SettingsError(f"In {path}: {error}", str(path)) from error
        for name, value in _table(path, data, "sources").items():
            aliases[name] = _parse_alias(path, name, value, origin)
    host_tables = _table(global_path, global_data, "hosts")
    hosts = {name: _parse_host(global_path, name, value) for name, value in host_tables.items()}
    return Settings(
        chosen, aliases, hosts, tuple(warnings), **_parse_scalars(global_path, global_data)
    )


def _parse_scalars(path: Path, data: Mapping[str, Any]) -> dict[str, Any]:
    """Return the numbers and strings of the global file, by their names in `Settings`."""
    values = {key: data[key] for key in _SCALARS if key in data}
    for key, value in values.items():
        if _SCALARS[key].type is str and not isinstance(value, str):
            raise _unusable(path, f"{key} must be a string")
        if _SCALARS[key].type is float and not (type(value) in (int, float) and 0 <= value < 1e12):
            raise _unusable(path, f"{key} must be a number, 0 or more")
    return {_SCALARS[key].name: value for key, value in values.items()}


def _table(path: Path, data: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    """Return the table under a key, which is empty if the key is missing."""
    table = data.get(key, {})
    if not isinstance(table, dict):
        raise _unusable(path, f"{key} must be a table")
    return table


def _parse_alias(path: Path, name: str, value: object, origin: str) -> Alias:
    """Return an entry of [sources], which is a location or a table that has one."""
    table = value if isinstance(value, dict) else {"location": value}
    location, inventory = table.get("location"), table.get("inventory", "")
    if not (location and isinstance(location, str) and isinstance(inventory, str)):
        raise _unusable(path, f"the source {name!r} needs a location, as a string")
    if origin == "project" and re.search("//[^/]*@", f"{location} {inventory}"):
        raise _unusable(path, f"the source {name!r} has a login, which a project's file may not")
    return Alias(location, inventory, origin, path.parent)


def _parse_host(path: Path, name: str, value: object) -> Host:
    """Return an entry of [hosts]."""
    if not re.fullmatch(_ORIGIN, name):
        raise _unusable(path, "each name under [hosts] must be an origin, with no path or login")
    if isinstance(value, dict) and value.keys() <= {"token-env", "headers-env"}:
        token, headers = value.get("token-env", ""), _table(path, value, "headers-env")
        are_headers = all(re.fullmatch(r"[\w-]+", header, re.ASCII) for header in headers)
        if are_headers and all(isinstance(each, str) for each in (token, *headers.values())):
            return Host(token, headers)
    raise _unusable(
        path, f"the host {name!r} takes token-env (a variable) and headers-env (header = variable)"
    )


def _ignored(path: Path, key: str) -> Problem:
    """Return the warning for a key that has no effect in its file."""
    is_global = key in (*_GLOBAL_KEYS, *GLOBAL_ONLY_FLAGS) and path != global_file()
    reason = "only the global settings may hold it" if is_global else "it is no setting"
    return Problem("ignored-setting", f"{key!r} in {path} is ignored: {reason}.", str(path))


def _unusable(path: Path, reason: str) -> SettingsError:
    return SettingsError(f"{path} cannot be used: {reason}. Mend or remove it.", str(path))
