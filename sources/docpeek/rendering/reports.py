"""The base of all results, and the steps from a result to its JSON or its text.

A result lays itself out as a `Report`: some parts, such as one for each document, and notes about
the whole answer. `render` joins those in the content format that the user chose.
"""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from docpeek.model import urls
from docpeek.model.errors import Problem
from docpeek.model.memo import lazy_pattern
from docpeek.model.text import clean, one_line, strip_invisible
from docpeek.rendering.style import Style
from docpeek.settings.reading import ContentFormat

_COVERAGE = {
    "full": "every page was searched",
    "catalogue": "pages were chosen through the site's own index",
    "partial": "only part of the site was searched",
}
_SEPARATOR = lazy_pattern(r"---\s.*\s---\s*")  # a line such as "--- pathlib.Path ---"
# A package's root without a version, such as `man:tar@`, as a word of a sentence
_UNVERSIONED = lazy_pattern(rf"(?<![^\s(]){urls.PACKAGE_ROOT}(?<=@)(?=[.,:;)]?(?!\S))")
_SITES_MAX = 8  # that get a line of their own
_BASE64_WIDTH = 76  # characters a line, as MIME asks


class Part(NamedTuple):
    """One document or list in a text answer."""

    name: str
    url: str
    body: str
    media_type: str = ""  # set for a file
    disposition: str = "inline"
    base64: str = ""  # a binary file's data; `body` then describes it


class Report(NamedTuple):
    """A text answer before its parts are joined."""

    parts: Sequence[Part]
    notes: str  # about the answer as a whole: versions, warnings, what to do next
    media_type: str = "text/markdown"


class Result:
    """What an operation returns: a dataclass that renders as JSON or as Markdown."""

    def render_as_json(self) -> dict[str, Any]:
        """Return the result as JSON data. A field that holds its default is left out."""
        return dict(as_data(self))

    def render_as_markdown(self) -> str:
        """Return the result as Markdown, in the default style."""
        return render(self, Style())

    def _report(self, style: Style) -> Report:
        """Lay the result out as text."""
        raise NotImplementedError


@dataclasses.dataclass(frozen=True)
class SiteInfo:
    """A site that was asked, and how much of it was searched."""

    location: str
    processor: str
    coverage: str  # "full", "catalogue" or "partial"
    version: str | None = None
    version_wanted: str | None = None
    version_match: str | None = None  # "exact", "nearest" or "unknown"


def as_data(value: Any) -> Any:
    """Convert a value to JSON data, without the fields that are private or hold their default."""
    if isinstance(value, tuple):
        return [as_data(item) for item in value]
    if isinstance(value, Mapping):
        return {key: as_data(item) for key, item in value.items()}
    if not dataclasses.is_dataclass(value):
        return value
    return {
        field.name: as_data(item)
        for field in dataclasses.fields(value)
        if field.repr and (item := getattr(value, field.name)) != field.default
    }


def render(result: Result, style: Style) -> str:
    """Return a result as Markdown or plain text, in the style's content format."""
    parts, notes, _ = result._report(style)
    if not parts:
        parts, notes = [Part("No results", "docpeek:notes", notes or "No results.")], ""
    report = Report(parts, notes, "text/markdown" if style.is_markdown else "text/plain")
    match style.content_format:
        case ContentFormat.NONE:
            return "\n\n".join(filter(None, [*map(_text, parts), notes]))
        case ContentFormat.PLAIN:
            return _with_separators(report)
        case ContentFormat.MIME:
            return _as_mime(report)


def closing_notes(
    sites: Sequence[SiteInfo],
    warnings: Sequence[Problem],
    style: Style,
    hint: str = "",
    *,
    names_root: bool = False,
) -> str:
    """Return the end of an answer: the sites worth a mention, the warnings, and what to do next."""
    names_root &= style.verbosity != "compact"
    lines = [describe_site(s, style) for s in sites if names_root or _is_notable(s, style)]
    if len(lines) > _SITES_MAX + 1 and style.verbosity != "verbose":
        lines[_SITES_MAX:] = [f"And {len(lines) - _SITES_MAX} more sites."]
    lines += [style.field(f"Warning ({warning.code})", warning.message) for warning in warnings]
    return as_shown("\n\n".join([*lines, hint] if hint else lines))


def as_shown(text: str) -> str:
    """Return a location or a message as people read it, with `man:tar` for the root `man:tar@`.

    It is cleaned too, since messages quote terms and servers.
    """
    return _UNVERSIONED.sub(
        lambda root: root[0][:-1] if urls.is_package(root[0]) else root[0], clean(text)
    )


def describe_site(site: SiteInfo, style: Style) -> str:
    """Return a line with a site's location, version and, where it matters, coverage."""
    facts = []
    if site.version_wanted:
        wanted = f"wanted {site.version_wanted}: {site.version_match}"
        facts.append(f"version {site.version or 'not stated'} ({wanted})")
    elif site.version:
        facts.append(f"version {site.version}")
    if style.verbosity == "verbose":
        facts.append(f"read by the {site.processor} processor")
    if style.verbosity == "verbose" or site.coverage == "partial":
        facts.append(_COVERAGE[site.coverage])
    return style.field("Site", ", ".join([as_shown(site.location), *facts]))


def _is_notable(site: SiteInfo, style: Style) -> bool:
    """Return whether a site gets a line in the notes at this verbosity."""
    is_surprising = bool(site.version_wanted) or site.coverage == "partial"
    return (
        is_surprising
        or style.verbosity == "verbose"
        or (style.verbosity == "standard" and bool(site.version))
    )


def _with_separators(report: Report) -> str:
    """Join the parts, each under a line such as `--- name ---`."""

    def section(name: str, text: str) -> str:
        # A line of the site's that looks like a separator must not pass for one.
        lines = (
            f"\\{line}" if _SEPARATOR.fullmatch(strip_invisible(line)) else line
            for line in text.split("\n")
        )
        return "\n".join([f"--- {one_line(name)} ---", *lines])

    notes = [section("notes", report.notes)] if report.notes else []
    return "\n".join([*(section(part.name, _text(part)) for part in report.parts), *notes])


def _as_mime(report: Report) -> str:
    """Join the parts as a multipart/mixed message, with the notes as its epilogue."""
    from docpeek.fetching.cache import digest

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


def _text(part: Part) -> str:
    """Return a part's body, followed by a binary file's data."""
    return "\n\n".join([part.body, _wrapped(part.base64, "\n")]) if part.base64 else part.body


def _wrapped(data: str, line_end: str) -> str:
    """Break base64 data into lines."""
    return line_end.join(data[at : at + _BASE64_WIDTH] for at in range(0, len(data), _BASE64_WIDTH))
