"""Outside bytes as safe text."""

import re

# Whole escape sequences first, then controls and the characters that hide or reorder text.
_UNSAFE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
    r"\U000e0000-\U000e007f]"
)
# UnicodeDammit is to pass these over, which leaves Windows-1252: browsers read Latin-1 so, and the
# others are what chardet takes a few Western accents for.
_LATIN_1 = {"iso-8859-1", "latin-1", "latin1"}
_UNLIKELY_GUESSES = set(
    """
    cp437 cp720 cp737 cp775 cp850 cp852 cp856 cp857 cp858 cp860 cp861 cp862 cp863 cp864 cp865 cp869
    cp1006 cp1125 hp-roman8 iso8859-3 iso8859-4 iso8859-10 iso8859-14 iso8859-16 maccyrillic
    macgreek maciceland maclatin2 macroman macturkish
    """.split()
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


def decode(data: bytes, charset: str = "") -> str:
    """By byte order mark, else as UTF-8, as labelled, or as guessed. Line ends become newlines."""
    import logging

    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").disabled = True  # it would complain of each empty file
    text = UnicodeDammit(
        data,
        # ISO-2022 is valid UTF-8. No other encoding is by chance, while wrong labels are common.
        known_definite_encodings=[charset] if charset.startswith("iso-2022") else [],
        user_encodings=["utf-8", charset or "utf-8"],
        exclude_encodings=_LATIN_1 | (_UNLIKELY_GUESSES - {charset}),
        is_html=True,
    ).unicode_markup
    return with_newlines(text or "")


def with_newlines(text: str) -> str:
    """With every kind of line end as a newline, and without the zeros of UTF-16."""
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
