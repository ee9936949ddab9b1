"""A description's values, taken as the kind that is expected, whatever stands there."""

import json
from typing import Any

from docpeek.plugin import markdown

Node = dict[str, Any]
_SHOWN_CHARACTERS = 200


def text(value: Any) -> str:
    """A scalar as it was written. Bytes are the spelling of a float."""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, bool):
        return json.dumps(value)
    return "" if value is None or isinstance(value, dict | list) else str(value)


def line(value: Any) -> str:
    return " ".join(text(value).split())


def is_set(value: Any) -> bool:
    """Where a boolean is expected, YAML 1.1's words for one mean it too."""
    return text(value).lower() in ("true", "yes", "on")


def as_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, default=float)


def code(value: Any) -> str:
    """Any value as a code span. A string is quoted only where it would be misread without."""
    is_plain = text(value) and text(value) == line(value) and value != "null"
    shown = text(value) if is_plain else as_json(value)
    return markdown.code_span(shown[:_SHOWN_CHARACTERS] + "…" * (len(shown) > _SHOWN_CHARACTERS))


def codes(values: Any) -> str:
    return ", ".join(map(code, values))
