"""A page's blocks as HTML whose text is still Markdown."""

import re
import textwrap
from html import escape
from typing import NamedTuple

from markdown_it.token import Token

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.markdown import anchors, pairing
from docpeek_processors.toolkit.markdown.markup import MarkupWriter
from docpeek_processors.toolkit.markdown.pairing import Pieces
from docpeek_processors.toolkit.markdown.state import Blocks
from docpeek_processors.toolkit.markdown.tags import Scanner
from docpeek_processors.toolkit.markdown.targets import Targets

LINES = "data-lines"  # marks an element whose text is whole lines of Markdown, to keep as they are
_GAP = "<div></div>"
_TABLE_RULE = re.compile(r"(?m)^(?=.*\|)\|? *:?-+:? *(?:\| *:?-+:? *)*+\|? *$")
_CELL_END = re.compile(r"(?<!\\)\|")


class _Run(NamedTuple):
    pieces: Pieces
    is_in_line: bool = False


class Renderer:
    """Tags are paired across the whole page, so all text is scanned before any is written."""

    def __init__(self, blocks: Blocks, targets: Targets) -> None:
        self._blocks, self._targets = blocks, targets
        self._scanned: list[Pieces] = []
        self._parts: list[str | _Run] = []
        self._anchors: list[str] = []
        self._text_ends = -1  # the line after the last text that was left open
        self.headings: list[anchors.Heading] = []

    @property
    def has_markup(self) -> bool:
        return any(len(pieces) > 1 for pieces in self._scanned)

    def add_text(self, text: str) -> None:
        self._parts.append(_lines(text))

    def add_heading(self, tag: str, source: str, *, is_commonmark: bool = True) -> None:
        source = " ".join(source.split())
        pieces = self._scan(anchors.without_anchor(source)[0])
        name = anchors.placeholder(len(self.headings))
        self.headings.append(anchors.Heading(source, is_commonmark, self._anchors))
        self._anchors = []
        self._parts += [f'<{tag} id="{name}">', _Run(pieces, True), f"</{tag}>"]

    def add_blocks(self) -> None:
        tokens = self._blocks.tokens
        for position, token in enumerate(tokens):
            checkpoint()
            if token.type in ("text", "markup"):
                self._text(token)
            elif token.type in ("heading_open", "underlined"):
                line = token.map[0] if token.map else 0
                is_free = self._blocks.sCount[line] > 3 or line in self._blocks.below_a_tag
                source = (tokens[position + 1] if token.nesting else token).content
                self.add_heading(token.tag, source, is_commonmark=not (token.level or is_free))
            elif token.type == "box":
                self._scanned.append(pieces := ["", token.meta["tag"], ""])
                self._parts += [_GAP, _Run(pieces)]
            elif token.type == "fence":
                self._parts.append(_fence(token))
            elif token.type == "code_block":
                self.add_text(textwrap.indent(token.content.rstrip(), "    "))
            elif token.type == "verbatim":
                self.add_text(token.content)
            elif token.tag in ("ul", "ol", "li", "blockquote"):
                start = f' start="{token.attrs["start"]}"' if "start" in token.attrs else ""
                self._parts.append(f"<{'/' * (token.nesting < 0)}{token.tag}{start}>")

    def html(self) -> str:
        pairing.pair(self._scanned)
        writer = MarkupWriter(self._blocks.url, is_mdx=self._blocks.is_mdx)
        return "".join(
            part if isinstance(part, str) else writer.write(part.pieces, is_in_line=part.is_in_line)
            for part in self._parts
        )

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
        text = self._targets.relink(text, self._blocks.references)
        if "<" not in text and "{" not in text:
            return [text]
        self._scanned.append(pieces := list(Scanner(text).pieces()))
        self._anchors += anchors.anchors_in(text)
        return pieces


def _lines(text: str) -> str:
    return f"<div {LINES}>{escape(text, quote=False)}</div>"


def _fence(token: Token) -> str:
    """With all that its first line says, which may name the code's file."""
    code = token.content.removesuffix("\n")
    lines = [token.markup + token.info.strip(), *([code] if token.content else []), token.markup]
    return f"<pre {LINES}>{escape(chr(10).join(lines), quote=False)}</pre>"
