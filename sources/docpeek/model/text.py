"""Outside text, made safe."""

import re
from collections.abc import Sequence

from docpeek.model.invisible import without_invisible

# Whole escape sequences first, then single controls.
_CONTROLS = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"
)


def clean(text: str) -> str:
    """Remove what could drive a terminal or hide from a reader. Tabs and newlines stay."""
    if text.isascii() and text.isprintable():
        return text
    text = without_controls(text)
    return text if text.isascii() else without_invisible(text)


def without_controls(text: str) -> str:
    is_safe = text.replace("\n", "").replace("\t", "").replace("\xa0", "").isprintable()
    return text if is_safe else _CONTROLS.sub("", text)


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def sentences_of(paragraph: str) -> list[str]:
    """Each starts with a capital, code or emphasis, so that "e.g. this" ends none."""
    return re.split(r"(?<=[.!?])\s(?=[A-Z`*])", paragraph)


def shorten(text: str, most: int) -> str:
    """At most `most` characters, cut between words where that loses little."""
    if len(text) <= most:
        return text
    space = text.rfind(" ", most * 2 // 3, most)
    return text[: space if space > 0 else most - 1].rstrip() + "…"


def some_of(names: Sequence[str], most: int = 5) -> str:
    """The first few, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return one_line(", ".join(names[:most])) + more


def with_newlines(text: str) -> str:
    """With every kind of line end as a newline, and without the zeros of UTF-16."""
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
