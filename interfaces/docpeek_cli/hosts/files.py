"""Reading and setting one table of a host's file, be it TOML or JSON."""

from pathlib import Path
from typing import Any

from docpeek.model.errors import SettingsError
from docpeek.settings.editing import parse_toml, uneditable
from docpeek_cli.hosts import json_text, toml_text


def table_at(path: Path, text: str, keys: tuple[str, ...]) -> dict[str, Any] | None:
    table = _data(path, text)
    for depth, key in enumerate(keys, 1):
        if key not in table:
            return None
        table = table[key]
        if not isinstance(table, dict):
            kind = "a table" if path.suffix == ".toml" else "an object"
            raise uneditable(path, f"{'.'.join(keys[:depth])} must be {kind}")
    return table


def with_values(path: Path, text: str, keys: tuple[str, ...], values: dict[str, Any]) -> str:
    """The text with `values` set in the table at `keys`, and all else as it was."""
    expected = table = _data(path, text)
    for key in keys:
        table = table.setdefault(key, {})
    table.update(values)
    if path.suffix == ".toml":
        edited = toml_text.with_values(parse_toml(path, text), keys, values)
    else:
        edited = json_text.with_values(text, keys, values)
    # The file is another program's, so nothing is saved that does not read back as intended.
    try:
        is_right = _data(path, edited) == expected
    except SettingsError:
        is_right = False
    if not is_right:
        raise SettingsError(
            f"{path} is laid out in a way that docpeek cannot edit safely. "
            "Run this without --write, which prints the change to make.",
            str(path),
        )
    return edited


def _data(path: Path, text: str) -> dict[str, Any]:
    if path.suffix == ".toml":
        return parse_toml(path, text).unwrap()
    try:
        data = json_text.parse(text)
    except (ValueError, RecursionError) as error:
        raise uneditable(path, f"it is not valid JSON: {error}") from error
    if not isinstance(data, dict):
        raise uneditable(path, "it must hold one JSON object")
    return data
