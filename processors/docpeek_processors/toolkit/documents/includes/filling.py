"""Putting each included file in its place, within the root and within bounds."""

import re
import textwrap
from collections.abc import Iterator
from urllib.parse import quote

from docpeek.plugin import DocpeekError, Download, Reader, checkpoint, markdown, urls
from docpeek_processors.toolkit.documents.includes import quoting, syntaxes
from docpeek_processors.toolkit.documents.includes.parts import part_of
from docpeek_processors.toolkit.documents.includes.syntaxes import Include
from docpeek_processors.toolkit.file_kinds import is_binary

# Of one page
_DEPTH_MAX, _COUNT_MAX, _SIZE_MAX = 10, 1000, 4 * 2**20
_SHELVES = ("snippets/", "_snippets/", "_includes/")  # where tools keep what is included
_CAUSES = {
    "outside-root": "it is hidden, or outside the folder",
    "refused": "it may not be read",
    "limit-exceeded": "it is too large",
}


class _LeftOut(Exception):
    """Says why."""


def fill(file: Download, reader: Reader, *, is_rst: bool) -> str | None:
    """None if the text depends on no other file, not even on one that is missing."""
    filler = _Filler(file.url, reader, is_rst)
    text = filler.fill(file.text, [(file.url, {})])
    return text if filler.count or text != file.text else None


class _Filler:
    def __init__(self, page: str, reader: Reader, is_rst: bool) -> None:
        self._page, self._reader, self._is_rst = page, reader, is_rst
        self.count = self._size = 0

    def fill(self, text: str, chain: list[tuple[str, object]]) -> str:
        """`chain` has the URL and the part of each file that led to this text."""
        table = syntaxes.RST if self._is_rst else [*syntaxes.MARKDOWN, *syntaxes.partials(text)]
        found = [
            (m, one) for one in table if one.sign in text for m in re.finditer(one.pattern, text)
        ]
        if not found:
            return text
        code = (quoting.rst_code if self._is_rst else quoting.markdown_code)(text.split("\n"))
        pieces, done, seen, number = [], 0, 0, 0
        for match, syntax in sorted(found, key=lambda each: each[0].start()):
            checkpoint()
            start = match.start()
            number, seen = number + text.count("\n", seen, start), start
            if start < done or (code[number] and not syntax.works_in_code):
                continue
            if not (self._is_rst or code[number]) and quoting.is_in_span(text, start):
                continue
            line = text[text.rfind("\n", 0, start) + 1 : match.end()]
            margin = line[: len(line) - len(line.lstrip(" \t>"))]
            parts = [self._part(one, chain, margin, code[number]) for one in syntax.read(match)]
            if None not in parts:
                new = ("\n" if code[number] else "\n\n").join(filter(None, parts))
                new = f"\n{new}\n" if self._is_rst else new
                lead = margin if match[0].startswith(margin) else ""
                pieces += [text[done:start], lead, new.replace("\n", f"\n{margin}")]
                done = match.end()
        return "".join([*pieces, text[done:]])

    def _part(
        self, include: Include, chain: list[tuple[str, object]], margin: str, is_in_code: bool
    ) -> str | None:
        """The text, or a note. None in code, where what cannot be had may be an example."""
        try:
            text = self._text(include, chain, margin, include.is_code or is_in_code)
        except _LeftOut as cause:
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
        self.count += 1
        if len(chain) > _DEPTH_MAX or self.count > _COUNT_MAX or self._size > _SIZE_MAX:
            raise _LeftOut("the page includes too much")
        file = self._file(include.path, chain[-1][0])
        link = file.url, {name: value for name, value in include.options.items() if value}
        if link in chain and not is_code:
            raise _LeftOut("it includes itself")
        if len(file.body) > _SIZE_MAX or is_binary(file):
            raise _LeftOut("it is too large, or binary")
        if (text := part_of(file.text, include.options, is_code=is_code)) is None:
            raise _LeftOut("it has no such part")
        self._size += len(text) + text.count("\n") * len(margin)
        if self._size > _SIZE_MAX:
            raise _LeftOut("the page includes too much")
        if is_code:
            return text
        text = self.fill(text, [*chain, link])
        self._size += text.count("\n") * len(margin)
        return text

    def _file(self, path: str, holder: str) -> Download:
        cause = "it was not found"
        for number, url in enumerate(self._places(path, holder)):
            below = urls.relative(self._reader.root or "", url)
            if below is None or "/." in f"/{below}":
                cause = cause if number else _CAUSES["outside-root"]
                continue
            try:
                file = self._reader.get(url)
            except DocpeekError as error:
                if error.code not in _CAUSES:
                    raise
                raise _LeftOut(_CAUSES[error.code]) from error
            # For a folder, or a file that they lack, servers may give a page.
            if file and ("html" not in file.media_type or ".htm" in path):
                return file
        raise _LeftOut(cause)

    def _places(self, path: str, holder: str) -> Iterator[str]:
        """Tools start from the file, the page, or a folder that only their settings name."""
        if "://" in path:
            raise _LeftOut(_CAUSES["outside-root"])
        root = f"{self._reader.root}/"
        rest = quote(re.sub(r"^(@\w*/|~/|@)?/*", "", path), errors="replace")
        above = [folder for folder in urls.folders_above(self._page) if folder.startswith(root)]
        is_absolute = path.startswith(("/", "@", "~/"))
        folders = above[::-1] if is_absolute else [urls.folder(holder), *above[:1]]
        if not (self._is_rst or path.startswith("./")):
            folders += [*above, *(root + name for name in _SHELVES), urls.folder(root[:-1])]
        return iter(
            dict.fromkeys(urls.join(folder, rest) for folder in folders if folder[-2:] != "//")
        )
