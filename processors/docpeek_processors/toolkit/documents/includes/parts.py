"""The part of a file that an include asks for."""

import re
import textwrap
from collections.abc import Mapping

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.outline import slug

# As VitePress, mdBook and PyMdown mark a region.
_OPENS = r"(?:#region\b ?|ANCHOR: *|8<-+ \[start: *)"
_CLOSES = r"(?:#endregion\b ?|ANCHOR_END: *|8<-+ \[end: *)"
_FRONT_MATTER = r"\A(---|\+\+\+)[ \t]*\n(?=[\w\"'#-].*[:=])(?:.*\n){0,200}?\1[ \t]*(?:\n|\Z)"


def part_of(text: str, options: Mapping[str, str], *, is_code: bool) -> str | None:
    """None if the file has no such part."""
    if not (is_code or options.get("lines") or "start-line" in options or "end-line" in options):
        text = re.sub(_FRONT_MATTER, "", text)
    lines = text.removesuffix("\n").split("\n")
    lines = lines[_number(options.get("start-line")) : _number(options.get("end-line"))]
    if name := options.get("region"):
        lines = _region(lines, name) or _section(lines, name)
    if name := options.get("pyobject"):
        lines = _definition(lines, name)
    lines = _between(lines, options)
    if ranges := options.get("lines"):
        lines = _numbered(lines, ranges)
    if not lines:
        return None
    marker = rf"^\W*(?:{_OPENS}|{_CLOSES})[\w-]*\W*$"
    text = "\n".join(line for line in lines if not re.search(marker, line)).strip("\n")
    return textwrap.dedent(text) if is_code else text


def _number(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,9}", text) else None


def _find(lines: list[str], pattern: str, start: int = 0) -> int:
    """The first line that matches, or the number of lines."""
    checkpoint()
    search = re.compile(pattern).search
    return next((n for n in range(start, len(lines)) if search(lines[n])), len(lines))


def _region(lines: list[str], name: str) -> list[str]:
    name = rf"{re.escape(name)}(?![\w-])"
    start = _find(lines, _OPENS + name) + 1
    end = _find(lines, _CLOSES + name, start)
    return lines[start : end if end < len(lines) else _find(lines, _CLOSES + r"\W*$", start)]


def _section(lines: list[str], anchor: str) -> list[str]:
    for start, line in enumerate(lines):
        heading = re.match(r"(#{1,6}) (.+)", line)
        if heading and (slug(heading[2]) == anchor or f"{{#{anchor}}}" in line):
            return lines[start : _find(lines, rf"^#{{1,{len(heading[1])}}} ", start + 1)]
    return []


def _definition(lines: list[str], name: str) -> list[str]:
    """A Python class or function with its decorators, going by indentation."""
    for word in name.split("."):
        opening = rf"(?:async +)?(?:def|class) +{re.escape(word)}\b"
        start = _find(lines, f"^{opening}")
        if start == len(lines):
            start = _find(lines, rf"^\s+{opening}")
        if start == len(lines):
            return []
        end = _find(lines, rf"^\s{{0,{indent_of(lines[start])}}}[^\s)]", start + 1)
        while start and lines[start - 1].lstrip().startswith("@"):
            start -= 1
        lines = lines[start:end]
    return lines


def _between(lines: list[str], options: Mapping[str, str]) -> list[str]:
    if mark := options.get("start-at") or options.get("start-after"):
        lines = lines[_find(lines, re.escape(mark)) + ("start-at" not in options) :]
    if mark := options.get("end-at") or options.get("end-before"):
        lines = lines[: _find(lines, re.escape(mark)) + ("end-at" in options)]
    return lines


def _numbered(lines: list[str], ranges: str) -> list[str]:
    """Ranges such as `1,3-5,9-`, counted from one. No line is taken twice."""
    numbers: dict[int, None] = {}
    for span in ranges.replace(" ", "").split(","):
        checkpoint()
        first, dash, last = span.partition("-")
        wanted = slice(max((_number(first) or 1) - 1, 0), _number(last if dash else first))
        numbers |= dict.fromkeys(range(len(lines))[wanted] if span else ())
    return [lines[number] for number in numbers]


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
