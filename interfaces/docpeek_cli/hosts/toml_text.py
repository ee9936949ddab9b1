"""Setting values in TOML, with its comments and layout kept."""

import json
import textwrap
from typing import Any

import tomlkit
from tomlkit.items import InlineTable


def with_values(document: Any, keys: tuple[str, ...], values: dict[str, Any]) -> str:
    group, name = keys
    if name in document.get(group, {}):
        _update(document[group][name], values)
    elif isinstance(document.get(group), InlineTable):
        document[group][name] = _update(tomlkit.inline_table(), values)
    else:  # at the end, since tomlkit would put it among dotted keys and capture those after it
        table = _update(tomlkit.table(), values).as_string()
        return f"{tomlkit.dumps(document).rstrip()}\n\n[{group}.{name}]\n{table}".lstrip("\n")
    return tomlkit.dumps(document)


def _update(table: Any, values: dict[str, Any]) -> Any:
    for key, value in values.items():
        if not isinstance(value, list):
            table[key] = value
        elif key in table:
            _refill(table[key], value)
        else:
            table[key] = _array(value)
    return table


def _refill(array: list[Any], items: list[Any]) -> None:
    """Item by item, so that the comments between them stay."""
    for index, item in enumerate(items):
        if index == len(array):
            array.append(item)
        elif array[index] != item:
            array[index] = item
    while len(array) > len(items):
        array.pop()


def _array(words: list[str]) -> Any:
    """A long list of names is filled into lines."""
    if len(words) < 10:
        return words
    lines = textwrap.fill(
        ", ".join(map(json.dumps, words)),
        96,
        initial_indent="  ",
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return tomlkit.array(f"[\n{lines},\n]")
