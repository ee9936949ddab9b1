"""Reads the data that generators publish, and makes passages and entries of its records.

The data is JSON, or lies within a script. No script is ever run.
"""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator
from html import unescape
from typing import Any

from docpeek.plugin import DamagedData, Download, Entry, Passage, Reader, checkpoint, lazy_pattern

# What code raises when data lacks the form that it expects
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)

# `\u00e9`, `\xe9`, or a backslash and any other character
_JS_ESCAPE = lazy_pattern(r"(?s)\\(?:u([\dA-Fa-f]{4})|x([\dA-Fa-f]{2})|(.))")
# A string literal in single quotes, double quotes or backticks
_JS_STRING = lazy_pattern(r"""(?s)'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)"|`((?:[^`\\]|\\.)*+)`""")


@contextlib.contextmanager
def parsing(url: str, reader: Reader) -> Iterator[None]:
    """Raise `DamagedData` for the file at `url` if the block fails on the form of its data."""
    try:
        yield
    except _MALFORMED as error:
        reason = "it is truncated, or not in the expected form"
        raise DamagedData(reader.absolute(url), reason) from error


def require_string(value: object) -> str:
    """Return a value that must be a string, and raise `TypeError` if it is not.

    Use it within `parsing` for a field that is passed on as it is, and so would only fail later.
    """
    if not isinstance(value, str):
        raise TypeError(f"a string was expected, and not {type(value).__name__}")
    return value


def as_dict(value: object) -> dict[str, Any]:
    """Return the value if it is a dictionary, else an empty one."""
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    """Return the value if it is a list, else an empty one."""
    return value if isinstance(value, list) else []


def text_of(download: Download | None) -> str:
    """Return a file's text, or "" if the file is missing."""
    return download.text if download else ""


def read_json(file: str, reader: Reader) -> Any:
    """Return the data of one of a site's JSON files, or None if it is missing."""
    download = reader.index(file)
    with parsing(file, reader):
        return json.loads(download.text) if download else None


def json_after(text: str, opening: str) -> Any:
    """Return the JSON value that follows the first `opening` in a script."""
    return json.JSONDecoder().raw_decode(text[text.index(opening) + len(opening) :].lstrip())[0]


def html_to_text(html: str) -> str:
    """Return the words of a snippet of HTML, on one line."""
    checkpoint()
    if "<" in html:
        html = re.sub(r"</?(?:p|li|pre|td|th|div|br|h\d)\b[^<>]*>", " ", html)
        html = re.sub(r"</?[a-zA-Z][^<>]*>", "", html)
    return " ".join(unescape(html).replace("¶", "").split())


def html_passage(url: str, title: str, text: str) -> Passage:
    """Return the passage for a record of a search index whose title and text are HTML."""
    return Passage(url.strip(), html_to_text(title), html_to_text(text))


def entry_for(title: str, url: str, priority: int = 1) -> Entry:
    """Return the entry for a page, or for a section if the URL has an anchor."""
    return Entry(title, "section" if "#" in url else "page", url, priority=priority)


def entries_of(passages: Iterable[Passage]) -> list[Entry]:
    """Return an entry for each passage that has a title."""
    return [entry_for(title, url) for url, title, _ in passages if title]


def unescape_js(source: str) -> str:
    """Return the text of a JavaScript string, given what stands between its quotation marks."""
    return _JS_ESCAPE.sub(_escaped_character, source)


def first_js_string(script: str) -> str:
    """Return the text of a script's first string literal, or "" if it has none."""
    found = _JS_STRING.search(script)
    return unescape_js("".join(found.groups(""))) if found else ""


def _escaped_character(escape: re.Match[str]) -> str:
    if digits := escape[1] or escape[2]:
        return chr(int(digits, 16)).encode(errors="replace").decode()
    return {"n": "\n", "t": "\t", "\n": ""}.get(escape[3], escape[3])
