"""Reading and checking the settings files."""

import functools
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from docpeek.model.errors import InvalidRequest, SettingsError
from docpeek.model.problems import Problem
from docpeek.model.text import with_newlines
from docpeek.settings import flags
from docpeek.settings.folders import config_folder

FORMAT = 1
PROJECT_FILE = ".docpeek.toml"
# A project's file may come from a stranger, so it holds nothing that touches trust or resources.
_PROJECT_KEYS = ("format", "flags", "sources")
_NUMBERS = {
    "deadline-seconds": 30,
    "cache-fresh-seconds": 86_400,
    "loopback-fresh-seconds": 0,
    "cache-megabytes": 500,
}
_STRINGS = {
    "package-index": "",
    "crate-docs": "https://docs.rs",
    "semantic-model": "Xenova/all-MiniLM-L6-v2",
}
_GLOBAL_KEYS = (*_PROJECT_KEYS, "hosts", *_NUMBERS, *_STRINGS)


class Flag(NamedTuple):
    value: str
    origin: str  # "default", "global" or "project"


class Alias(NamedTuple):
    """A user's alias for a location."""

    location: str
    inventory: str
    origin: str
    folder: Path  # what a relative location is relative to


class Host(NamedTuple):
    """The names of the environment variables that hold one origin's credentials."""

    token_variable: str
    header_variables: Mapping[str, str]


@dataclass(frozen=True)
class Settings:
    flags: Mapping[str, Flag]
    aliases: Mapping[str, Alias]
    hosts: Mapping[str, Host]
    warnings: tuple[Problem, ...]
    deadline_seconds: float
    cache_fresh_seconds: float
    loopback_fresh_seconds: float
    cache_megabytes: float
    package_index: str
    crate_docs: str
    semantic_model: str


def global_file() -> Path:
    return config_folder() / "settings.toml"


def project_file(project: Path) -> Path | None:
    return next(filter(os.path.isfile, _places_above(project)), None)


@functools.lru_cache(maxsize=8)  # a server asks on every call, and making paths is slow
def _places_above(project: Path) -> list[Path]:
    return [folder / PROJECT_FILE for folder in (project, *project.parents)]


def is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a folder above the project may be closed to us
        return False


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise _unusable(path, error.strerror or str(error)) from error
    if data.isascii():  # warm queries read these too, and the decoder would double their time
        return with_newlines(data.decode())
    from docpeek.model.decoding import decode

    return decode(data)


def read_toml(path: Path) -> dict[str, Any]:
    """The file's tables; none if it does not exist."""
    if not is_file(path):
        return {}
    import tomllib

    try:
        return tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise _unusable(path, f"it is not valid TOML: {error}") from error


def check_format(path: Path, data: Mapping[str, Any]) -> None:
    if (found := data.get("format", FORMAT)) != FORMAT:
        if not isinstance(found, int):
            raise _unusable(path, f"format must be the number {FORMAT}")
        raise SettingsError(
            f"{path} has format {found!r}, and this docpeek reads format {FORMAT}. "
            "Upgrade docpeek.",
            str(path),
        )


def load_settings(project: Path) -> Settings:
    chosen = {name: Flag(value.value, "default") for name, value in flags.DEFAULTS.items()}
    aliases: dict[str, Alias] = {}
    warnings: list[Problem] = []
    own_path = global_file()
    own = read_toml(own_path)
    layers = [("global", own_path, own, _GLOBAL_KEYS)]
    if path := project_file(project):
        layers.append(("project", path, read_toml(path), _PROJECT_KEYS))
    for origin, path, data, known in layers:
        check_format(path, data)
        warnings += [_ignored(path, key) for key in data if key not in known]
        for name, value in _table(path, data, "flags").items():
            if origin == "project" and name in flags.GLOBAL_ONLY:
                warnings.append(_ignored(path, name))
                continue
            try:
                chosen[name] = Flag(flags.validate(name, value), origin)
            except InvalidRequest as error:
                raise SettingsError(f"In {path}: {error}", str(path)) from error
        for name, value in _table(path, data, "sources").items():
            aliases[name] = _alias(path, name, value, origin)
    hosts = {
        name: _host(own_path, name, value) for name, value in _table(own_path, own, "hosts").items()
    }
    return Settings(chosen, aliases, hosts, tuple(warnings), **_scalars(own_path, own))


def _scalars(path: Path, data: Mapping[str, Any]) -> dict[str, Any]:
    values = {key: data.get(key, default) for key, default in (_NUMBERS | _STRINGS).items()}
    for key, value in values.items():
        if key in _STRINGS and not isinstance(value, str):
            raise _unusable(path, f"{key} must be a string")
        if key in _NUMBERS and not (type(value) in (int, float) and 0 <= value < 1e12):
            raise _unusable(path, f"{key} must be a number, 0 or more")
    return {key.replace("-", "_"): value for key, value in values.items()}


def _table(path: Path, data: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    table = data.get(key, {})
    if not isinstance(table, dict):
        raise _unusable(path, f"{key} must be a table")
    return table


def _alias(path: Path, name: str, value: object, origin: str) -> Alias:
    fields = value if isinstance(value, dict) else {"location": value}
    location, inventory = fields.get("location"), fields.get("inventory", "")
    if not (location and isinstance(location, str) and isinstance(inventory, str)):
        raise _unusable(path, f"the source {name!r} needs a location, as a string")
    if origin == "project" and re.search("//[^/]*@", f"{location} {inventory}"):
        raise _unusable(path, f"the source {name!r} has a login, which a project's file may not")
    return Alias(location, inventory, origin, path.parent)


def _host(path: Path, name: str, value: object) -> Host:
    if not re.fullmatch(r"(?i)(https?://)?([\w.-]+|\[[\da-f:]+\])(:\d{1,4}|:[1-6]\d{4})?/?", name):
        raise _unusable(path, "each name under [hosts] must be an origin, with no path or login")
    if isinstance(value, dict) and value.keys() <= {"token-env", "headers-env"}:
        token, headers = value.get("token-env", ""), _table(path, value, "headers-env")
        are_headers = all(re.fullmatch(r"[\w-]+", header, re.ASCII) for header in headers)
        if are_headers and all(
            isinstance(variable, str) for variable in (token, *headers.values())
        ):
            return Host(token, headers)
    raise _unusable(
        path, f"the host {name!r} takes token-env (a variable) and headers-env (header = variable)"
    )


def _ignored(path: Path, key: str) -> Problem:
    is_global = key in (*_GLOBAL_KEYS, *flags.GLOBAL_ONLY) and path != global_file()
    reason = "only the global settings may hold it" if is_global else "it is no setting"
    return Problem("ignored-setting", f"{key!r} in {path} is ignored: {reason}.", str(path))


def _unusable(path: Path, reason: str) -> SettingsError:
    return SettingsError(f"{path} cannot be used: {reason}. Mend or remove it.", str(path))
