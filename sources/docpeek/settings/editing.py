"""Changing a settings file, keeping everything else in it as the user wrote it."""

from collections.abc import MutableMapping
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from docpeek.model.errors import SettingsError
from docpeek.settings.folders import write_atomically
from docpeek.settings.reading import FORMAT, check_format, read_text, read_toml


def store(path: Path, table: str, key: str, value: str | dict[str, str] | None) -> bool:
    """Set one key, or remove it with None. Returns whether it was there before."""
    check_format(path, read_toml(path))
    path = path.resolve()  # a settings file is often a link into a folder of dotfiles
    exists = path.exists()
    try:
        document = tomlkit.parse(read_text(path) if exists else "")
    except TOMLKitError as error:
        raise SettingsError(f"{path} cannot be edited: {error}. Mend it.", str(path)) from error
    if not isinstance(document.get(table, {}), MutableMapping):
        raise SettingsError(f"In {path}, {table} must be a table. Mend it.", str(path))
    was_there = key in document.get(table, {})
    if value is None and not was_there:
        return False
    document.setdefault("format", FORMAT)
    entries = document.setdefault(table, tomlkit.table())
    if value is None:
        del entries[key]
    elif isinstance(value, dict):
        inline = tomlkit.inline_table()
        inline.update(value)
        entries[key] = inline
    else:
        entries[key] = value
    text = tomlkit.dumps(document)
    try:
        if exists and b"\r\n" in path.read_bytes():
            text = text.replace("\n", "\r\n")
        write_atomically(path, text.encode(), mode=path.stat().st_mode if exists else 0o666)
    except OSError as error:
        raise SettingsError(
            f"{path} could not be written: {error.strerror}. It is unchanged.", str(path)
        ) from error
    return was_there
