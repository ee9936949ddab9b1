"""Writing text and the tags in it as HTML."""

import re
from html import escape, unescape

from docpeek.plugin import checkpoint, limits
from docpeek_processors.toolkit.markdown import components, pairing
from docpeek_processors.toolkit.markdown.pairing import Pieces
from docpeek_processors.toolkit.markdown.props import attributes_of, value_of
from docpeek_processors.toolkit.markdown.tags import VOID_ELEMENTS, Quoted, Raw, Tag, with_strings


class MarkupWriter:
    """For one page, since a component may open in one block and close in another."""

    def __init__(self, url: str, *, is_mdx: bool) -> None:
        self._url, self._is_mdx, self._in_code = url, is_mdx, False
        self._closers: list[tuple[str, str, list[str]]] = []  # name, HTML, the labels of its tabs

    def write(self, pieces: Pieces, *, is_in_line: bool) -> str:
        """`is_in_line` means a heading or a cell, which can hold no block."""
        checkpoint()
        has_words = any(isinstance(piece, str) and piece.strip() for piece in pieces)
        is_wrapped = pairing.starts_with_markup(pieces) and pairing.ends_with_markup(pieces)
        parts = []
        for piece in pieces:
            if isinstance(piece, str):
                text = escape(unescape(piece) if self._in_code else piece, quote=False)
                parts.append(re.sub(r"(?:  |\\)\n", "<br>", text) if "\n" in text else text)
            elif isinstance(piece, Raw):
                parts.append(self._raw(piece.source))
            elif isinstance(piece, Quoted):
                parts.append(self._quoted(piece))
            elif not pairing.is_markup(piece, pieces, is_in_line=is_in_line):
                parts.append(escape(piece.source))
            elif piece.is_html:
                parts.append(self._element(piece))
            else:
                is_in_text = has_words and not (is_wrapped and piece.kind == "open")
                parts.append(self._component(piece, is_in_line or is_in_text))
        return "".join(parts)

    def _raw(self, source: str) -> str:
        if self._is_mdx and source.startswith("<pre"):
            source = with_strings(source, lambda string: escape(str(value_of(string))))
            return source.replace(" className=", " class=")
        return source if source.startswith("<") else ""

    def _quoted(self, quoted: Quoted) -> str:
        text = str(value_of(quoted.expression))
        if not (self._is_mdx or self._closers or text.isspace()):
            return escape(quoted.source)
        is_listing = self._closers and self._closers[-1][0].endswith("CodeBlock")
        return f"<pre>{escape(text)}</pre>" if is_listing or "\n" in text.strip() else escape(text)

    def _element(self, tag: Tag) -> str:
        if tag.name in ("code", "kbd", "samp", "tt"):
            self._in_code = tag.kind == "open" and tag.is_paired
        if tag.kind == "close":
            return f"</{tag.name}>"
        is_lone = tag.kind == "whole" or (not tag.is_paired and tag.name in pairing.ENGULFING)
        closer = f"</{tag.name}>" if is_lone and tag.name not in VOID_ELEMENTS else ""
        return components.opening(tag.name, attributes_of(tag.props)) + closer

    def _component(self, tag: Tag, is_in_text: bool) -> str:
        if tag.kind == "close":
            names = [name for name, _, _ in self._closers]
            at = len(names) - 1 - names[::-1].index(tag.name) if tag.name in names else len(names)
            closed, self._closers[at:] = self._closers[at:], []
            return "".join(closer for _, closer, _ in reversed(closed))
        labels = self._closers[-1][2] if self._closers and components.is_tab(tag) else []
        label = labels.pop(0) if labels else ""
        shown = components.show(tag, is_in_text=is_in_text, given_label=label)
        if tag.kind == "whole":
            return shown.before + shown.after
        self._closers.append((tag.name, shown.after, list(shown.labels)))
        limits.NESTING.check(len(self._closers), self._url)
        return shown.before
