"""A tool's arguments: the schema that clients see, what else is accepted, and the errors."""

import json
import re
from typing import Any

from docpeek import InvalidRequest, facade

Schema = dict[str, Any]

_LIST_OF_STRINGS = r'(?s)\s*\[\s*".*"\s*\]\s*'  # such as ["a", "b"]
_TYPE_NAMES = {"string": "a string", "integer": "a whole number", "boolean": "true or false"}


def portable_schema(schema: Schema) -> Schema:
    """Return a schema with only the first type of each argument.

    Some bridges to Gemini reject `anyOf`.
    """
    properties = {
        name: _alternatives(argument)[0]
        | {key: value for key, value in argument.items() if key != "anyOf" and value is not None}
        for name, argument in schema["properties"].items()
    }
    return schema | {"properties": properties}


def normalize_arguments(tool: str, schema: Schema, arguments: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments for the SDK to validate, without those that are null.

    Raise `InvalidRequest` for an argument that the tool does not have.
    """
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


def argument_error(
    schema: Schema, arguments: dict[str, Any], wrong: set[str | int]
) -> InvalidRequest:
    """Return the error that says what each of the arguments in `wrong` must be."""

    def fault(name: str) -> str:
        kinds = " or ".join(map(_describe_type, _alternatives(schema["properties"][name])))
        if name not in arguments:
            return f"{name} must be {kinds}, and it is missing."
        shown = facade.shorten(json.dumps(arguments[name], ensure_ascii=False), 80)
        return f"{name} must be {kinds}, not {shown}."

    return InvalidRequest(" ".join(fault(name) for name in schema["properties"] if name in wrong))


def _alternatives(argument: Schema) -> list[Schema]:
    """Return the schemas of the types that an argument may have, except null."""
    return [each for each in argument.get("anyOf", [argument]) if each.get("type") != "null"]


def _describe_type(choice: Schema) -> str:
    """Return a type in words, such as "a list of strings"."""
    if "enum" in choice:
        return f"one of {', '.join(map(json.dumps, choice['enum']))}"
    if "items" in choice:
        return f"a list of {choice['items']['type']}s"
    return _TYPE_NAMES.get(choice["type"], f"a JSON {choice['type']}")


def _is_one_name(arguments: dict[str, Any]) -> bool:
    """Return whether the term is a single name, and not a JSON list of names in a string."""
    term = arguments.get("term")
    may_be_list = arguments.get("match_mode") != "pattern"
    return isinstance(term, str) and not (may_be_list and re.fullmatch(_LIST_OF_STRINGS, term))
