"""Outside text, made safe."""

import re

# Whole escape sequences first, then controls and the characters that hide or reorder text.
_UNSAFE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
    r"\U000e0000-\U000e007f]"
)


def clean(text: str) -> str:
    """Remove what could drive a terminal or hide from a reader. Tabs and newlines stay."""
    is_safe = text.replace("\n", "").replace("\t", "").replace("\xa0", "").isprintable()
    return text if is_safe else _UNSAFE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def shorten(text: str, most: int) -> str:
    """At most `most` characters, cut between words where that loses little."""
    if len(text) <= most:
        return text
    space = text.rfind(" ", most * 2 // 3, most)
    return text[: space if space > 0 else most - 1].rstrip() + "…"


def with_newlines(text: str) -> str:
    """With every kind of line end as a newline, and without the zeros of UTF-16."""
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
