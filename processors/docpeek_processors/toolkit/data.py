"""Reading the JSON that generators publish."""

import contextlib
import json
import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from docpeek.plugin import DamagedData, Reader, checkpoint

_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


@contextlib.contextmanager
def parsing(url: str, reader: Reader) -> Iterator[None]:
    """Report data that is cut short or misshapen as damaged."""
    try:
        yield
    except _MISSHAPEN as error:
        reason = "it is truncated, or not in the expected form"
        raise DamagedData(reader.absolute(url), reason) from error


def string(value: object) -> str:
    """For a field that is passed on as it is, and so would only fail after `parsing` has ended."""
    if not isinstance(value, str):
        raise TypeError(f"a string was expected, and not {type(value).__name__}")
    return value


def mapping(value: object) -> dict[str, Any]:
    """An empty one in place of any other kind of value."""
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def json_after(text: str, opening: str) -> Any:
    """The JSON value that follows some JavaScript, which is never run."""
    return json.JSONDecoder().raw_decode(text[text.index(opening) + len(opening) :].lstrip())[0]


def text_of(html: str) -> str:
    """The words of a snippet of HTML."""
    checkpoint()
    if "<" in html:
        html = re.sub(r"</?(?:p|li|pre|td|th|div|br|h\d)\b[^<>]*>", " ", html)
        html = re.sub(r"</?[a-zA-Z][^<>]*>", "", html)
    return " ".join(unescape(html).replace("¶", "").split())
