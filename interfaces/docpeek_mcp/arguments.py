"""A tool's arguments: the schema that clients are shown, and what is accepted beyond it."""

import json
import re
from typing import Any

from docpeek.model.errors import InvalidRequest
from docpeek.model.text import shorten

Schema = dict[str, Any]

_LIST_OF_STRINGS = r'(?s)\s*\[\s*".*"\s*\]\s*'
_KINDS = {"string": "a string", "integer": "a whole number", "boolean": "true or false"}


def portable(schema: Schema) -> Schema:
    """With one type for each argument, its first: some bridges to Gemini reject `anyOf`."""
    properties = {
        name: _choices(argument)[0]
        | {key: value for key, value in argument.items() if key != "anyOf" and value is not None}
        for name, argument in schema["properties"].items()
    }
    return schema | {"properties": properties}


def accepted(tool: str, schema: Schema, arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments for the SDK to check. Null means that one is left out."""
    known = schema["properties"]
    # The SDK drops an unknown argument, and `query` for `term` would then get a wrong answer.
    if unknown := [name for name in arguments if name not in known]:
        raise InvalidRequest(
            f"{tool} has no argument {unknown[0]!r}. It takes: {', '.join(known)}."
        )
    given = {name: value for name, value in arguments.items() if value is not None}
    if tool == "query_inventory" and _is_one_name(given):
        # The SDK would read such a string as JSON, and `null` is a name like any other.
        given["term"] = [given["term"]]
    return given


def refusal(schema: Schema, arguments: dict[str, Any], wrong: set[str | int]) -> InvalidRequest:
    """The error for the arguments whose names are in `wrong`."""

    def fault(name: str) -> str:
        kinds = " or ".join(map(_kind, _choices(schema["properties"][name])))
        if name not in arguments:
            return f"{name} must be {kinds}, and it is missing."
        shown = shorten(json.dumps(arguments[name], ensure_ascii=False), 80)
        return f"{name} must be {kinds}, not {shown}."

    return InvalidRequest(" ".join(fault(name) for name in schema["properties"] if name in wrong))


def _choices(argument: Schema) -> list[Schema]:
    return [each for each in argument.get("anyOf", [argument]) if each.get("type") != "null"]


def _kind(choice: Schema) -> str:
    if "enum" in choice:
        return f"one of {', '.join(map(json.dumps, choice['enum']))}"
    if "items" in choice:
        return f"a list of {choice['items']['type']}s"
    return _KINDS.get(choice["type"], f"a JSON {choice['type']}")


def _is_one_name(arguments: dict[str, Any]) -> bool:
    """A list of names may come as JSON in a string."""
    term = arguments.get("term")
    may_be_list = arguments.get("match_mode") != "pattern"
    return isinstance(term, str) and not (may_be_list and re.fullmatch(_LIST_OF_STRINGS, term))
