"""Rendering parsed Markdown as HTML whose text is still Markdown."""

import re
import textwrap
from html import escape, unescape
from typing import NamedTuple

from markdown_it.token import Token

from docpeek.plugin import checked, checkpoint, lazy_pattern, limits, markdown
from docpeek_processors.toolkit.data import unescape_js
from docpeek_processors.toolkit.html.tree import balance_tags
from docpeek_processors.toolkit.markdown import anchors, components, templates
from docpeek_processors.toolkit.markdown.blocks import BlockState
from docpeek_processors.toolkit.markdown.links import LinkResolver, References
from docpeek_processors.toolkit.markdown.tags import (
    JSX_STRING,
    OPAQUE_ELEMENTS,
    VOID_ELEMENTS,
    JsxString,
    Pieces,
    RawHtml,
    Tag,
    TagScanner,
    ends_with_markup,
    is_markup,
    pair_tags,
    starts_with_markup,
)

# The attribute of an element whose text is whole lines of Markdown, to be kept as they are.
LINES = "data-lines"
# An empty block, which ends the paragraph before it.
_GAP = "<div></div>"
# The line below a table's header, such as `| --- | :-: |`.
_TABLE_RULE = lazy_pattern(r"(?m)^(?=.*\|)\|? *:?-+:? *(?:\| *:?-+:? *)*+\|? *$")
# A `pre` element, in which `a[0](b)` is no link.
_PRE = lazy_pattern(r"(?s)(<pre\b(?:(?!</?pre\b).)*+</pre>)")
_CELL_END = lazy_pattern(r"(?<!\\)\|")


class _TextRun(NamedTuple):
    """Some text with tags in it, which is written once all tags have been paired."""

    pieces: Pieces
    is_one_line: bool = False


class HtmlRenderer:
    """A renderer of one page's parts, such as a notebook's cells, as HTML.

    No element outlasts its part. It collects the page's headings and labels as it goes.
    """

    def __init__(
        self, url: str, links: LinkResolver, references: References, keywords: str
    ) -> None:
        self._url, self._links, self._references = url, links, references
        self._keywords = keywords  # of the front matter; empty once they are written
        self._scanned: list[Pieces] = []  # the runs whose tags are still to be paired
        self._parts: list[str | _TextRun] = []
        self._anchors: list[str] = []  # those set since the last heading
        self._text_ends = -1  # the line after the last text that was left open
        self.headings: list[anchors.Heading] = []
        self.labels: list[str] = []
        self.has_markup = False  # whether the page has any tags, and so needs cleaning

    def add_text(self, text: str) -> None:
        """Add lines of Markdown that are to be kept as they are."""
        self._parts.append(_verbatim(text))

    def add_heading(self, tag: str, source: str, *, is_commonmark: bool = True) -> None:
        """Add a heading, with a placeholder for its anchor."""
        source = " ".join(source.split())
        text, stated = anchors.split_anchor(source)
        pieces = self._scan(text)
        self.labels += filter(None, [stated])
        name = anchors.placeholder(len(self.headings))
        slug = anchors.source_slug(source, self._references)
        self.headings.append(anchors.Heading(stated, slug, is_commonmark, self._anchors))
        self._anchors = []
        self._parts += [f'<{tag} id="{name}">', _TextRun(pieces, True), f"</{tag}>"]

    def html_of(self, blocks: BlockState, *, is_last: bool) -> str:
        """Return the HTML of one part, after whatever was added since the last one.

        Tags are paired across all of the part.
        """
        self._add_blocks(blocks)
        pair_tags(self._scanned)
        writer = _TagWriter(self._url, is_mdx=blocks.is_mdx)
        html = "".join(
            part
            if isinstance(part, str)
            else writer.write(part.pieces, is_one_line=part.is_one_line)
            for part in self._parts
        )
        html = html.encode(errors="replace").decode()
        has_markup = any(len(pieces) > 1 for pieces in self._scanned)
        self.has_markup |= has_markup
        self._scanned, self._parts, self._text_ends = [], [], -1
        return balance_tags(html, self._url) if has_markup and not is_last else html

    def _add_blocks(self, blocks: BlockState) -> None:
        """Add the HTML for each token of a parsed part."""
        for token in checked(blocks.tokens):
            is_directive = token.type == "fence" and token.info[:1] == "{"
            if is_directive or (token.type in ("text", "verbatim") and "$$" in token.content):
                for label in anchors.LABEL.finditer(f"{token.markup}{token.info}\n{token.content}"):
                    self._add_label(anchors.label_anchor(label))
            if token.type in ("text", "markup"):
                self._text(token)
            elif token.type == "heading":
                line = token.map[0] if token.map else 0
                is_inside_tag = blocks.sCount[line] > 3 or line in blocks.under_a_tag
                if self.headings and not token.level:
                    self._add_keywords()
                is_commonmark = not (token.level or is_inside_tag)
                self.add_heading(token.tag, token.content, is_commonmark=is_commonmark)
            elif token.type == "box":
                self._scanned.append(pieces := ["", token.meta["tag"], ""])
                self._parts += [_GAP, _TextRun(pieces)]
            elif token.type == "label":
                self._add_label(token.content)
            elif token.type == "fence":
                self._parts.append(_fence(token))
            elif token.type == "code_block":
                self.add_text(textwrap.indent(token.content.rstrip(), "    "))
            elif token.type == "verbatim":
                self.add_text(token.content)
            elif token.tag in ("ul", "ol", "li", "blockquote"):
                start = f' start="{token.attrs["start"]}"' if "start" in token.attrs else ""
                self._parts.append(f"<{'/' * (token.nesting < 0)}{token.tag}{start}>")
        self._add_keywords()

    def _add_keywords(self) -> None:
        """Add the front matter's keywords, once.

        They end the page's first section, so that they do not take the place of its preview.
        """
        if self._keywords:
            self.add_text(f"Keywords: {markdown.escape(self._keywords)}")
            self._keywords = ""

    def _add_label(self, name: str) -> None:
        self._parts.append(f'{_GAP}<a id="{escape(name)}"></a>')
        self._anchors.append(name)
        self.labels.append(name)

    def _text(self, token: Token) -> None:
        """Add a paragraph or some lines of tags, and the table that a paragraph may end with."""
        start, end = token.map or (0, 0)
        text, rows = token.content, []
        if token.type == "text":
            text = re.sub(r"\n[ \t]+", "\n", text)
            if "|" in text and (rule := _TABLE_RULE.search(text)) and rule.start():
                text, _, head = text[: rule.start() - 1].rpartition("\n")
                rows = [head, *token.content.split("\n")[text.count("\n") + bool(text) + 2 :]]
        pieces, adjoins = self._scan(text), start == self._text_ends
        if len(pieces) > 1 or adjoins:
            self._parts += ["\n" if adjoins else _GAP, _TextRun(pieces)]
            self._text_ends = end
        elif text:
            self.add_text(str(pieces[0]).strip())
        if rows:
            self._table(rows)

    def _table(self, rows: list[str]) -> None:
        """Add a table, given its header and its other rows without the rule between them."""
        self._parts.append("<table><thead>")
        for number, row in enumerate(rows):
            cells = _CELL_END.split(re.sub(r"^\||(?<!\\)\|$", "", row.strip()))
            self._parts.append("<tbody>" * (number == 1) + "<tr>")
            for cell in cells:
                pieces = self._scan(cell.strip().replace("\\|", "|"))
                self._parts += ["<td>", _TextRun(pieces, is_one_line=True)]
        self._parts.append("</table>")

    def _scan(self, text: str) -> Pieces:
        """Return a text as its pieces of prose and markup, with its links resolved."""
        parts = _PRE.split(text) if "<pre" in text else [text]
        parts[::2] = map(self._prose, parts[::2])
        text = "".join(parts)
        if "<" not in text and "{" not in text:
            return [text]
        self._scanned.append(pieces := list(TagScanner(text).pieces()))
        self._anchors += anchors.anchors_in(text)
        return pieces

    def _prose(self, text: str) -> str:
        """Return prose with its template tags, attribute lists and links rewritten."""
        text = anchors.replace_attribute_ids(templates.with_code_spans(text))
        return self._links.relink(text, self._references) if "[" in text else text


def _verbatim(text: str) -> str:
    """Return the HTML for lines of Markdown that are to be kept as they are."""
    return f"<div {LINES}>{escape(text, quote=False)}</div>"


def _fence(token: Token) -> str:
    """Return the HTML for a fenced block.

    All of its first line is kept, since that may name the code's file.
    """
    code = token.content.removesuffix("\n")
    lines = [token.markup + token.info.strip(), *([code] if token.content else []), token.markup]
    return f"<pre {LINES}>{escape(chr(10).join(lines), quote=False)}</pre>"


# Text with tags in it


class _TagWriter:
    """A writer of text and the tags in it as HTML.

    One serves a whole part, since a component may open in one block and close in another.
    """

    def __init__(self, url: str, *, is_mdx: bool) -> None:
        self._url, self._is_mdx, self._in_code = url, is_mdx, False
        # For each open component: its name, its closing HTML, and the labels of its further tabs.
        self._closers: list[tuple[str, str, list[str]]] = []

    def write(self, pieces: Pieces, *, is_one_line: bool) -> str:
        """Return the HTML of a run of pieces.

        `is_one_line` says that it is a heading or a cell, which can hold no block.
        """
        checkpoint()
        has_words = any(isinstance(piece, str) and piece.strip() for piece in pieces)
        is_wrapped = starts_with_markup(pieces) and ends_with_markup(pieces)
        parts = []
        for piece in pieces:
            if isinstance(piece, str):
                text = escape(unescape(piece) if self._in_code else piece, quote=False)
                parts.append(re.sub(r"(?:  |\\)\n", "<br>", text) if "\n" in text else text)
            elif isinstance(piece, RawHtml):
                parts.append(self._raw_html(piece.source))
            elif isinstance(piece, JsxString):
                parts.append(self._jsx_string(piece))
            elif not is_markup(piece, pieces, is_one_line=is_one_line):
                parts.append(escape(piece.source))
            elif piece.is_html:
                parts.append(self._element(piece))
            else:
                is_in_text = has_words and not (is_wrapped and piece.kind == "open")
                parts.append(self._component(piece, is_one_line or is_in_text))
        return "".join(parts)

    def _raw_html(self, source: str) -> str:
        """Return raw HTML as it is, a JSX `pre` as plain HTML, and a JSX comment as nothing."""
        if self._is_mdx and source.startswith("<pre"):
            source = JSX_STRING.sub(lambda found: escape(unescape_js(found[1][1:-1])), source)
            return source.replace(" className=", " class=")
        return source if source.startswith("<") else ""

    def _jsx_string(self, quoted: JsxString) -> str:
        """Return the HTML for a string in braces.

        Outside MDX and components, it stays as written.
        """
        text = unescape_js(quoted.literal[1:-1])
        if not (self._is_mdx or self._closers or text.isspace()):
            return escape(quoted.source)
        is_in_code_block = self._closers and self._closers[-1][0].endswith("CodeBlock")
        return (
            f"<pre>{escape(text)}</pre>"
            if is_in_code_block or "\n" in text.strip()
            else escape(text)
        )

    def _element(self, tag: Tag) -> str:
        """Return an HTML element's tag.

        One that would swallow the rest of the page is closed at once.
        """
        if tag.name in ("code", "kbd", "samp", "tt"):
            self._in_code = tag.kind == "open" and tag.is_paired
        if tag.kind == "close":
            return f"</{tag.name}>"
        is_lone = tag.kind == "whole" or (not tag.is_paired and tag.name in OPAQUE_ELEMENTS)
        closer = f"</{tag.name}>" if is_lone and tag.name not in VOID_ELEMENTS else ""
        return components.opening_tag(tag.name, components.attributes_of(tag.props)) + closer

    def _component(self, tag: Tag, is_in_text: bool) -> str:
        """Return the HTML that opens or closes a component.

        Closing one also closes those left open inside it.
        """
        if tag.kind == "close":
            names = [name for name, _, _ in self._closers]
            at = len(names) - 1 - names[::-1].index(tag.name) if tag.name in names else len(names)
            closed, self._closers[at:] = self._closers[at:], []
            return "".join(closer for _, closer, _ in reversed(closed))
        labels = self._closers[-1][2] if self._closers and components.is_tab(tag) else []
        label = labels.pop(0) if labels else ""
        shown = components.render(tag, is_in_text=is_in_text, given_label=label)
        if tag.kind == "whole":
            return shown.before + shown.after
        self._closers.append((tag.name, shown.after, list(shown.labels)))
        limits.NESTING.check(len(self._closers), self._url)
        return shown.before
