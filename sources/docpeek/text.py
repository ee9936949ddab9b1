"""Outside bytes as safe text."""

import codecs
import re

# Whole escape sequences first, then controls and the characters that hide or reorder text.
_UNSAFE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
    r"\U000e0000-\U000e007f]"
)
_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARATION = rb"""(?i)<(?:meta[^>]{0,200}?charset|\?xml[^>]{0,80}?encoding)\s*=\s*["']?([\w-]+)"""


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
    """Decode by byte order mark, else as UTF-8 or as declared; line ends become newlines."""
    text = _decode(data, charset)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _decode(data: bytes, charset: str) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if (zeros := data[:400].count(0)) > len(data[:400]) // 3 and zeros > 1:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", "replace")
    declared = re.search(_DECLARATION, data[:2048])
    # Text in another encoding is next to never valid UTF-8, while wrong labels are common.
    first = charset if charset.lower().startswith("iso-2022") else "utf-8"
    for encoding in filter(None, (first, charset, declared and declared[1].decode())):
        # As in browsers, Latin-1 means Windows-1252.
        latin = encoding.lower() in ("iso-8859-1", "latin-1", "latin1")
        try:
            return data.decode("cp1252" if latin else encoding)
        except (ValueError, LookupError):
            continue
    text = data.decode("utf-8", "replace")
    shows_utf8 = re.search(r"[^\x00-\x7f\ufffd]", text)
    return text if shows_utf8 else data.decode("cp1252", "replace")
