"""A page's blocks as HTML whose text is still Markdown."""

import re
import textwrap
from html import escape
from typing import NamedTuple

from markdown_it.token import Token

from docpeek.plugin import checkpoint, markdown
from docpeek_processors.toolkit.html.tree import balanced
from docpeek_processors.toolkit.markdown import anchors, pairing, templates
from docpeek_processors.toolkit.markdown.markup import MarkupWriter
from docpeek_processors.toolkit.markdown.pairing import Pieces
from docpeek_processors.toolkit.markdown.state import Blocks
from docpeek_processors.toolkit.markdown.tags import Scanner
from docpeek_processors.toolkit.markdown.targets import References, Targets

LINES = "data-lines"  # marks an element whose text is whole lines of Markdown, to keep as they are
_GAP = "<div></div>"
_TABLE_RULE = re.compile(r"(?m)^(?=.*\|)\|? *:?-+:? *(?:\| *:?-+:? *)*+\|? *$")
_PRE = re.compile(r"(?s)(<pre\b(?:(?!</?pre\b).)*+</pre>)")  # in which `a[0](b)` is no link
_CELL_END = re.compile(r"(?<!\\)\|")


class _Run(NamedTuple):
    pieces: Pieces
    is_in_line: bool = False


class Renderer:
    """Writes a page's parts, such as a notebook's cells. No element outlasts its part."""

    def __init__(self, url: str, targets: Targets, references: References, keywords: str) -> None:
        self._url, self._targets, self._references = url, targets, references
        self._keywords = keywords  # until they are written
        self._scanned: list[Pieces] = []
        self._parts: list[str | _Run] = []
        self._anchors: list[str] = []
        self._text_ends = -1  # the line after the last text that was left open
        self.headings: list[anchors.Heading] = []
        self.labels: list[str] = []
        self.has_markup = False

    def add_text(self, text: str) -> None:
        self._parts.append(_lines(text))

    def add_heading(self, tag: str, source: str, *, is_commonmark: bool = True) -> None:
        source = " ".join(source.split())
        text, stated = anchors.without_anchor(source)
        pieces = self._scan(text)
        self.labels += filter(None, [stated])
        name = anchors.placeholder(len(self.headings))
        self.headings.append(anchors.Heading(source, is_commonmark, self._anchors))
        self._anchors = []
        self._parts += [f'<{tag} id="{name}">', _Run(pieces, True), f"</{tag}>"]

    def html_of(self, blocks: Blocks, *, is_last: bool) -> str:
        """One part, after what was added before it. Tags are paired across all of the part."""
        self._add_blocks(blocks)
        pairing.pair(self._scanned)
        writer = MarkupWriter(self._url, is_mdx=blocks.is_mdx)
        html = "".join(
            part if isinstance(part, str) else writer.write(part.pieces, is_in_line=part.is_in_line)
            for part in self._parts
        )
        html = html.encode(errors="replace").decode()
        has_markup = any(len(pieces) > 1 for pieces in self._scanned)
        self.has_markup |= has_markup
        self._scanned, self._parts, self._text_ends = [], [], -1
        return balanced(html, self._url) if has_markup and not is_last else html

    def _add_blocks(self, blocks: Blocks) -> None:
        tokens = blocks.tokens
        for position, token in enumerate(tokens):
            checkpoint()
            is_directive = token.type == "fence" and token.info[:1] == "{"
            if is_directive or (token.type in ("text", "verbatim") and "$$" in token.content):
                for label in anchors.LABEL.finditer(f"{token.markup}{token.info}\n{token.content}"):
                    self._add_label(anchors.name_of(label))
            if token.type in ("text", "markup"):
                self._text(token)
            elif token.type in ("heading_open", "underlined"):
                line = token.map[0] if token.map else 0
                is_free = blocks.sCount[line] > 3 or line in blocks.below_a_tag
                if self.headings and not token.level:
                    self._add_keywords()
                source = (tokens[position + 1] if token.nesting else token).content
                self.add_heading(token.tag, source, is_commonmark=not (token.level or is_free))
            elif token.type == "box":
                self._scanned.append(pieces := ["", token.meta["tag"], ""])
                self._parts += [_GAP, _Run(pieces)]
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
        """They end the page's first section, where they do not take the place of its preview."""
        if self._keywords:
            self.add_text(f"Keywords: {markdown.escape(self._keywords)}")
            self._keywords = ""

    def _add_label(self, name: str) -> None:
        self._parts.append(f'{_GAP}<a id="{escape(name)}"></a>')
        self._anchors.append(name)
        self.labels.append(name)

    def _text(self, token: Token) -> None:
        start, end = token.map or (0, 0)
        text, rows = token.content, []
        if token.type == "text":
            text = re.sub(r"\n[ \t]+", "\n", text)
            if "|" in text and (rule := _TABLE_RULE.search(text)) and rule.start():
                text, _, head = text[: rule.start() - 1].rpartition("\n")
                rows = [head, *token.content.split("\n")[text.count("\n") + bool(text) + 2 :]]
        pieces, adjoins = self._scan(text), start == self._text_ends
        if len(pieces) > 1 or adjoins:
            self._parts += ["\n" if adjoins else _GAP, _Run(pieces)]
            self._text_ends = end
        elif text:
            self.add_text(str(pieces[0]).strip())
        if rows:
            self._table(rows)

    def _table(self, rows: list[str]) -> None:
        self._parts.append("<table><thead>")
        for number, row in enumerate(rows):
            cells = _CELL_END.split(re.sub(r"^\||(?<!\\)\|$", "", row.strip()))
            self._parts.append("<tbody>" * (number == 1) + "<tr>")
            for cell in cells:
                self._parts += ["<td>", _Run(self._scan(cell.strip().replace("\\|", "|")), True)]
        self._parts.append("</table>")

    def _scan(self, text: str) -> Pieces:
        parts = _PRE.split(text) if "<pre" in text else [text]
        parts[::2] = map(self._prose, parts[::2])
        text = "".join(parts)
        if "<" not in text and "{" not in text:
            return [text]
        self._scanned.append(pieces := list(Scanner(text).pieces()))
        self._anchors += anchors.anchors_in(text)
        return pieces

    def _prose(self, text: str) -> str:
        text = anchors.with_span_anchors(templates.with_code_spans(text))
        return self._targets.relink(text, self._references)


def _lines(text: str) -> str:
    return f"<div {LINES}>{escape(text, quote=False)}</div>"


def _fence(token: Token) -> str:
    """With all that its first line says, which may name the code's file."""
    code = token.content.removesuffix("\n")
    lines = [token.markup + token.info.strip(), *([code] if token.content else []), token.markup]
    return f"<pre {LINES}>{escape(chr(10).join(lines), quote=False)}</pre>"
