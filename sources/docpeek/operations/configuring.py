"""The operations that change a settings file: feature flags, and aliases for locations."""

import os
import re
from pathlib import Path

from docpeek.model import urls
from docpeek.model.errors import InvalidRequest
from docpeek.packages.ecosystems import site_prefixes
from docpeek.settings.editing import store_setting
from docpeek.settings.reading import (
    GLOBAL_ONLY_FLAGS,
    PROJECT_FILE,
    SEMANTIC,
    Switch,
    global_file,
    load_settings,
    project_file,
    validate_flag,
    validate_flag_name,
)
from docpeek.sites.locations import NAME, is_path, is_url


def settings_file(*, in_project: bool) -> Path:
    """Return the file to change: the project's, even if it is yet to be made, or the global one."""
    return (project_file(Path.cwd()) or Path.cwd() / PROJECT_FILE) if in_project else global_file()


def set_flag(path: Path, name: str, value: str) -> None:
    """Store a feature flag in a settings file. The value "null" removes it."""
    validate_flag_name(name)
    chosen = None if value == "null" else validate_flag(name, value)
    if chosen and name in GLOBAL_ONLY_FLAGS and path != global_file():
        raise InvalidRequest(
            f"{name} is set for all projects at once: docpeek set-feature-flag {name} {value}"
        )
    if (name, chosen) == (SEMANTIC, Switch.ON):  # a query waits for the model only so long
        from docpeek.meaning.embedder import load_embedder

        load_embedder(load_settings(Path.cwd()).semantic_model, download=True)
    store_setting(path, "flags", name, chosen)


def add_alias(path: Path, name: str, location: str, inventory: str | None) -> None:
    """Store a name for a location, and for its separate inventory if it has one."""
    prefixes = "|".join(f"{prefix}:" for prefix in site_prefixes())
    # Such as `flask`, `crate:serde` or `@types/node`
    if not re.fullmatch(f"({prefixes}|@{NAME}/)?{NAME}", name):
        raise InvalidRequest(f"{name!r} cannot be a name. Use letters, digits, dots and hyphens.")
    fields = {"location": _location_to_store(location, path)}
    if inventory:
        fields["inventory"] = _location_to_store(inventory, path)
    store_setting(path, "sources", name, fields)


def remove_alias(path: Path, name: str) -> None:
    """Remove an alias from a settings file, or raise if the file does not have it."""
    if not store_setting(path, "sources", name, None):
        raise InvalidRequest(
            f"{path} has no source {name!r}. `docpeek source list` shows where each one is set."
        )


def _location_to_store(location: str, path: Path) -> str:
    """Return a URL or a path as the settings file should hold it, or raise if it may not."""
    if is_url(location):
        urls.canonical(location)
        plain = re.sub(r"^(git\+ssh://)[\w.-]+@", r"\1", location)  # that user's name is no login
        if urls.public(plain) != plain:
            raise InvalidRequest(
                "A source's URL cannot hold a login or a query. "
                "Name credentials under [hosts] in the global settings."
            )
        return location
    if not is_path(location):
        raise InvalidRequest(f"{location!r} is no URL or path. For a folder, write ./{location}.")
    target = Path(os.path.abspath(os.path.expanduser(location)))
    if not target.exists():
        raise InvalidRequest(f"{target} does not exist. Check the path.")
    # A project's file travels with its repository, so a path inside it is kept relative.
    if path.name == PROJECT_FILE and target.is_relative_to(path.parent):
        return f"./{target.relative_to(path.parent).as_posix()}"
    return str(target)
