"""Which shape a result is sent in. docs/mcp.md has the table."""

from enum import Enum, auto


class Shape(Enum):
    ERROR = auto()
    BINARY = auto()
    TEXT = auto()
    JSON_TEXT = auto()
    STRUCTURED = auto()
    STRUCTURED_WITH_NOTICE = auto()
    STRUCTURED_AND_JSON_TEXT = auto()


def choose_shape(
    *,
    is_error: bool,
    is_binary: bool,
    form: str | None,
    has_structure: bool,
    content_format: str,
    compat: bool,
) -> Shape:
    """`has_structure` is whether the client's revision knows structured content."""
    if is_error:
        return Shape.ERROR
    if is_binary:
        return Shape.BINARY
    if form in ("markdown", "text"):
        return Shape.TEXT
    if form == "json" and not has_structure:
        return Shape.JSON_TEXT
    if form == "json":
        return Shape.STRUCTURED_AND_JSON_TEXT if compat else Shape.STRUCTURED
    if content_format != "none" or not has_structure:
        return Shape.TEXT
    return Shape.STRUCTURED_AND_JSON_TEXT if compat else Shape.STRUCTURED_WITH_NOTICE
