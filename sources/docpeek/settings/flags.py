"""The feature flags and their values."""

from enum import StrEnum

from docpeek.model.errors import InvalidRequest


class ContentFormat(StrEnum):
    """How several documents are joined into one text."""

    NONE = "none"
    PLAIN = "plain"
    MIME = "mime"


class Styling(StrEnum):
    """How much markup docpeek's own framing uses."""

    PLAIN = "plain"
    HEADINGS = "headings"
    FULL = "full"


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


CONTENT_FORMAT = "content-format-mime"
STYLING = "template-styling"
SEMANTIC = "semantic"
DEFAULTS: dict[str, StrEnum] = {
    CONTENT_FORMAT: ContentFormat.NONE,
    STYLING: Styling.FULL,
    SEMANTIC: Switch.OFF,
}
GLOBAL_ONLY = (SEMANTIC,)  # it spends the machine's time, which is not for a project's file to do


def validate_name(name: str) -> None:
    if name not in DEFAULTS:
        raise InvalidRequest(f"There is no flag {name!r}. The flags are: {', '.join(DEFAULTS)}.")


def validate(name: str, value: object) -> str:
    """The value, if the flag can take it."""
    validate_name(name)
    valid = [member.value for member in type(DEFAULTS[name])]
    if not isinstance(value, str) or value not in valid:
        raise InvalidRequest(f"{name} cannot be {value!r}. Use one of: {', '.join(valid)}.")
    return value
