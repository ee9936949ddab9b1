"""Editing a settings file, while keeping its comments and layout as the user wrote them."""

from collections.abc import MutableMapping
from pathlib import Path

import tomlkit
from packaging.utils import canonicalize_name
from tomlkit.exceptions import TOMLKitError

from docpeek.model.errors import SettingsError
from docpeek.settings.reading import FORMAT, check_format
from docpeek.settings.rewriting import rewrite_text


def store_setting(path: Path, table: str, name: str, value: str | dict[str, str] | None) -> bool:
    """Set one key of a table, or remove it if `value` is None. Return whether the file changed."""

    def change(text: str) -> str:
        document = parse_toml(path, text)
        check_format(path, document.unwrap())
        if not isinstance(present := document.get(table, {}), MutableMapping):
            raise SettingsError(f"In {path}, {table} must be a table. Mend it.", str(path))
        # My_Lib and my-lib are one name.
        key = next((k for k in present if canonicalize_name(k) == canonicalize_name(name)), name)
        if value is None and key not in present:
            return text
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
        return tomlkit.dumps(document)

    return rewrite_text(path, change)


def parse_toml(path: Path, text: str) -> tomlkit.TOMLDocument:
    """Return a file's text as a TOML document that keeps its layout when it is edited."""
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise uneditable(path, f"it is not valid TOML: {error}") from error


def uneditable(path: Path, reason: str) -> SettingsError:
    """Return the error for a file whose content keeps docpeek from editing it."""
    return SettingsError(f"{path} cannot be edited: {reason}. Mend it.", str(path))
