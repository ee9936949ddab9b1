"""Changing a settings file, keeping everything else in it as the user wrote it."""

import contextlib
import os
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
    document = parse_toml(path, current_text(path))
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
    save(path, tomlkit.dumps(document))
    return was_there


def current_text(path: Path) -> str:
    """Empty if there is no such file."""
    return read_text(path) if os.path.exists(path) else ""


def parse_toml(path: Path, text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise uneditable(path, f"it is not valid TOML: {error}") from error


def uneditable(path: Path, reason: str) -> SettingsError:
    return SettingsError(f"{path} cannot be edited: {reason}. Mend it.", str(path))


def save(path: Path, text: str) -> None:
    """Write it as UTF-8, all at once. The file keeps its line ends and its permissions."""
    target = Path(os.path.realpath(path))  # it is often a link into a folder of dotfiles
    try:
        if not os.path.lexists(target):
            write_atomically(target, text.encode(), mode=0o666)
            return
        if b"\r\n" in target.read_bytes().replace(b"\0", b""):  # UTF-16 has zeros between them
            text = text.replace("\n", "\r\n")
        mode = target.stat().st_mode
        write_atomically(target, text.encode(), mode=mode)
    except OSError as error:
        raise SettingsError(
            f"{path} could not be written: {error.strerror}. It is unchanged.", str(path)
        ) from error
    restore_mode(target, mode)  # the umask has narrowed it


def restore_mode(path: Path, mode: int) -> None:
    with contextlib.suppress(OSError):  # some file systems have no permissions
        path.chmod(mode)
