"""Filling in the files that a document includes, from within its root and within limits."""

import re
import textwrap
from collections.abc import Mapping
from urllib.parse import quote

from docpeek.plugin import DocpeekError, Download, Reader, checkpoint, markdown, urls
from docpeek_processors.toolkit.documents.includes import syntaxes
from docpeek_processors.toolkit.documents.includes.syntaxes import Include, indent_of
from docpeek_processors.toolkit.file_kinds import is_binary
from docpeek_processors.toolkit.outline import slug

# The limits for one page: how deeply includes nest, how many there are, and their characters.
_DEPTH_MAX, _COUNT_MAX, _SIZE_MAX = 10, 1000, 4 * 2**20
_SNIPPET_FOLDERS = ("snippets/", "_snippets/", "_includes/")  # where tools keep what is included
# What the note says for each error code that only costs the include, and not the page.
_CAUSES = {
    "outside-root": "it is hidden, or outside the folder",
    "refused": "it may not be read",
    "limit-exceeded": "it is too large",
}


class _NotIncluded(Exception):
    """An include cannot be filled in. The message says why."""


def fill(file: Download, reader: Reader, *, is_rst: bool) -> str | None:
    """Return a document's text with its includes filled in.

    The result is None if the text depends on no other file, not even on one that is missing.
    """
    expander = _Expander(file.url, reader, is_rst)
    text = expander.fill(file.text, [(file.url, {})])
    return text if expander.count or text != file.text else None


class _Expander:
    """An expander of one page's includes, which counts them against the page's limits."""

    def __init__(self, page: str, reader: Reader, is_rst: bool) -> None:
        self._page, self._reader, self._is_rst = page, reader, is_rst
        self.count = self._size = 0

    def fill(self, text: str, chain: list[tuple[str, object]]) -> str:
        """Return a text with each include replaced, and indented as the include was.

        `chain` has the URL and the options of each include that led to this text.
        """
        table = syntaxes.RST if self._is_rst else [*syntaxes.MARKDOWN, *syntaxes.partials(text)]
        found = [
            (m, one) for one in table if one.hint in text for m in re.finditer(one.pattern, text)
        ]
        if not found:
            return text
        code_lines = syntaxes.rst_code_lines if self._is_rst else syntaxes.markdown_code_lines
        code = code_lines(text.split("\n"))
        pieces, done, seen, number = [], 0, 0, 0
        for match, syntax in sorted(found, key=lambda each: each[0].start()):
            checkpoint()
            start = match.start()
            number, seen = number + text.count("\n", seen, start), start
            if start < done or (code[number] and not syntax.works_in_code):
                continue
            if not (self._is_rst or code[number]) and syntaxes.is_quoted(text, start):
                continue
            line = text[text.rfind("\n", 0, start) + 1 : match.end()]
            margin = line[: len(line) - len(line.lstrip(" \t>"))]
            parts = [self._expand(one, chain, margin, code[number]) for one in syntax.read(match)]
            if None not in parts:
                new = ("\n" if code[number] else "\n\n").join(filter(None, parts))
                new = f"\n{new}\n" if self._is_rst else new
                lead = margin if match[0].startswith(margin) else ""
                pieces += [text[done:start], lead, new.replace("\n", f"\n{margin}")]
                done = match.end()
        return "".join([*pieces, text[done:]])

    def _expand(
        self, include: Include, chain: list[tuple[str, object]], margin: str, is_in_code: bool
    ) -> str | None:
        """Return what replaces an include: its text, or a note that says why it is missing.

        Inside code, a failure gives None, since the include may be only an example.
        """
        try:
            text = self._text(include, chain, margin, include.is_code or is_in_code)
        except _NotIncluded as cause:
            path = include.path[:200]
            name = f"``{path}``" if self._is_rst else markdown.code_span(path)
            return None if is_in_code else f"[Not included: {name}, as {cause}.]"
        if not include.is_code:
            return text
        name = include.options.get("language") or "".join(re.findall(r"\.(\w+)$", include.path))
        if self._is_rst:
            return f".. code-block:: {name}\n\n{textwrap.indent(text, '   ')}\n\n..\n"
        return "\n".join(markdown.code_block(text, name))

    def _text(
        self, include: Include, chain: list[tuple[str, object]], margin: str, is_code: bool
    ) -> str:
        """Return the text that an include names, with its own includes.

        Raise `_NotIncluded` if none.
        """
        self.count += 1
        if len(chain) > _DEPTH_MAX or self.count > _COUNT_MAX or self._size > _SIZE_MAX:
            raise _NotIncluded("the page includes too much")
        file = self._file(include.path, chain[-1][0])
        link = file.url, {name: value for name, value in include.options.items() if value}
        if link in chain and not is_code:
            raise _NotIncluded("it includes itself")
        if len(file.body) > _SIZE_MAX or is_binary(file):
            raise _NotIncluded("it is too large, or binary")
        if (text := _select_part(file.text, include.options, is_code=is_code)) is None:
            raise _NotIncluded("it has no such part")
        self._size += len(text) + text.count("\n") * len(margin)
        if self._size > _SIZE_MAX:
            raise _NotIncluded("the page includes too much")
        if is_code:
            return text
        text = self.fill(text, [*chain, link])
        self._size += text.count("\n") * len(margin)
        return text

    def _file(self, path: str, includer: str) -> Download:
        """Return the file that a path in the document `includer` names.

        Raise `_NotIncluded` if none.
        """
        cause = "it was not found"
        for number, url in enumerate(self._candidate_urls(path, includer)):
            below = urls.relative(self._reader.root or "", url)
            if below is None or "/." in f"/{below}":
                cause = cause if number else _CAUSES["outside-root"]
                continue
            try:
                file = self._reader.get(url)
            except DocpeekError as error:
                if error.code not in _CAUSES:
                    raise
                raise _NotIncluded(_CAUSES[error.code]) from error
            # For a folder, or a file that they lack, servers may give a page.
            if file and ("html" not in file.media_type or ".htm" in path):
                return file
        raise _NotIncluded(cause)

    def _candidate_urls(self, path: str, includer: str) -> list[str]:
        """Return the URLs that an include's path may mean, likeliest first.

        Tools start from the including file, the page, or a folder that only their settings name.
        """
        if "://" in path:
            raise _NotIncluded(_CAUSES["outside-root"])
        root = f"{self._reader.root}/"
        rest = quote(re.sub(r"^(@\w*/|~/|@)?/*", "", path), errors="replace")
        above = [folder for folder in urls.folders_above(self._page) if folder.startswith(root)]
        is_absolute = path.startswith(("/", "@", "~/"))
        folders = above[::-1] if is_absolute else [urls.folder(includer), *above[:1]]
        if not (self._is_rst or path.startswith("./")):
            folders += [*above, *(root + name for name in _SNIPPET_FOLDERS), urls.folder(root[:-1])]
        return [*dict.fromkeys(urls.join(each, rest) for each in folders if each[-2:] != "//")]


# The part of a file that an include asks for


# How VitePress, mdBook and PyMdown mark a region.
_REGION_START = r"(?:#region\b ?|ANCHOR: *|8<-+ \[start: *)"
_REGION_END = r"(?:#endregion\b ?|ANCHOR_END: *|8<-+ \[end: *)"
_FRONT_MATTER = r"\A(---|\+\+\+)[ \t]*\n(?=[\w\"'#-].*[:=])(?:.*\n){0,200}?\1[ \t]*(?:\n|\Z)"


def _select_part(text: str, options: Mapping[str, str], *, is_code: bool) -> str | None:
    """Return the part of a file's text that the options select, or None if it has no such part."""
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
    marker = rf"^\W*(?:{_REGION_START}|{_REGION_END})[\w-]*\W*$"
    text = "\n".join(line for line in lines if not re.search(marker, line)).strip("\n")
    return textwrap.dedent(text) if is_code else text


def _number(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,9}", text) else None


def _find(lines: list[str], pattern: str, start: int = 0) -> int:
    """Return the index of the first line that matches, or else the number of lines."""
    checkpoint()
    search = re.compile(pattern).search
    return next((n for n in range(start, len(lines)) if search(lines[n])), len(lines))


def _region(lines: list[str], name: str) -> list[str]:
    """Return the lines between the markers of a named region."""
    name = rf"{re.escape(name)}(?![\w-])"
    start = _find(lines, _REGION_START + name) + 1
    end = _find(lines, _REGION_END + name, start)
    return lines[start : end if end < len(lines) else _find(lines, _REGION_END + r"\W*$", start)]


def _section(lines: list[str], anchor: str) -> list[str]:
    """Return the lines of the Markdown section with this anchor."""
    for start, line in enumerate(lines):
        heading = re.match(r"(#{1,6}) (.+)", line)
        if heading and (slug(heading[2]) == anchor or f"{{#{anchor}}}" in line):
            return lines[start : _find(lines, rf"^#{{1,{len(heading[1])}}} ", start + 1)]
    return []


def _definition(lines: list[str], name: str) -> list[str]:
    """Return the lines of a Python class or function with its decorators, going by indentation."""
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
    """Return the lines between the texts that `start-after`, `end-before` and the like name."""
    if mark := options.get("start-at") or options.get("start-after"):
        lines = lines[_find(lines, re.escape(mark)) + ("start-at" not in options) :]
    if mark := options.get("end-at") or options.get("end-before"):
        lines = lines[: _find(lines, re.escape(mark)) + ("end-at" in options)]
    return lines


def _numbered(lines: list[str], ranges: str) -> list[str]:
    """Return the lines in ranges such as `1,3-5,9-`, counted from one. No line is taken twice."""
    numbers: dict[int, None] = {}
    for span in ranges.replace(" ", "").split(","):
        checkpoint()
        first, dash, last = span.partition("-")
        wanted = slice(max((_number(first) or 1) - 1, 0), _number(last if dash else first))
        numbers |= dict.fromkeys(range(len(lines))[wanted] if span else ())
    return [lines[number] for number in numbers]
