"""The three content formats: ways to join the parts of an answer into one text."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple
from urllib.parse import quote

from docpeek.fetching.cache import digest
from docpeek.model.invisible import as_seen
from docpeek.model.text import one_line
from docpeek.settings.flags import ContentFormat


class Part(NamedTuple):
    name: str
    url: str
    body: str
    media_type: str = ""  # set for a file
    disposition: str = "inline"
    base64: str = ""  # a binary file's data; `body` then describes it


class Report(NamedTuple):
    parts: Sequence[Part]
    notes: str  # about the answer as a whole: versions, warnings, what to do next
    media_type: str = "text/markdown"


def _as_stream(report: Report) -> str:
    return "\n\n".join(filter(None, [*map(_text, report.parts), report.notes]))


def _with_separators(report: Report) -> str:
    def section(name: str, text: str) -> str:
        return "\n".join([f"--- {one_line(name)} ---", *map(_unmistakable, text.split("\n"))])

    notes = [section("notes", report.notes)] if report.notes else []
    return "\n".join([*(section(part.name, _text(part)) for part in report.parts), *notes])


def _unmistakable(line: str) -> str:
    """A line of the site's that looks like a separator must not pass for one."""
    return f"\\{line}" if re.fullmatch(r"---\s.*\s---\s*", as_seen(line)) else line


def _as_mime(report: Report) -> str:
    """multipart/mixed with one part a document. The notes are its epilogue."""
    # No text can hold its own hash, so no page can forge the boundary.
    boundary = f"docpeek-{digest(repr(report))}"
    pieces = [f'MIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary="{boundary}"\r\n']
    for part in report.parts:
        media_type = part.media_type or report.media_type
        body = _wrapped(part.base64, "\r\n") if part.base64 else part.body
        headers = {
            "Content-Type": media_type if part.base64 else f"{media_type}; charset=utf-8",
            "Content-Transfer-Encoding": "base64" if part.base64 else "binary",
            "Content-Disposition": part.disposition,
            "Content-Location": quote(part.url, safe="%/:#?&=@+,;~!$'()*[]"),
            "Content-Length": len(body.encode()),
        }
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        pieces.append(f"--{boundary}\r\n{head}\r\n{body}")
    return "\r\n".join([*pieces, f"--{boundary}--", report.notes])


FORMATTERS: dict[ContentFormat, Callable[[Report], str]] = {
    ContentFormat.NONE: _as_stream,
    ContentFormat.PLAIN: _with_separators,
    ContentFormat.MIME: _as_mime,
}


def _text(part: Part) -> str:
    return f"{part.body}\n\n{_wrapped(part.base64, chr(10))}" if part.base64 else part.body


def _wrapped(data: str, line_end: str) -> str:
    return line_end.join(data[at : at + 76] for at in range(0, len(data), 76))
