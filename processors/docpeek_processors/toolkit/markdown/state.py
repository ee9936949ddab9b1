"""The block parser's state, and its rule for paragraphs."""

import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, list_block
from markdown_it.token import Token

from docpeek_processors.toolkit.markdown.tags import Scanner

_UNDERLINE = re.compile(r"(=+|-+)\s*")


class Blocks(StateBlock):
    """The parser's state, and in the end its result."""

    def __init__(self, text: str, url: str, parser: MarkdownIt, env: dict[str, Any]) -> None:
        super().__init__(text, parser, env, [])
        self.url, self.is_mdx, self.scanner = url, url.lower().endswith(".mdx"), Scanner(text)
        self.below_a_tag: set[int] = set()  # lines with no empty one between a tag and them
        self.open_components = 0

    def is_code_block(self, line: int) -> bool:
        """Within tags, indentation only shows their nesting."""
        is_free = self.is_mdx or self.open_components or line in self.below_a_tag
        return not is_free and super().is_code_block(line)

    def text_at(self, line: int) -> str:
        return self.src[self.bMarks[line] + self.tShift[line] : self.eMarks[line]]

    def take(self, kind: str, start: int, end: int, **meta: Any) -> Token:
        """Make a token of some lines, and go on after them."""
        token = self.push(kind, "", 0)
        token.content = self.getLines(start, end, self.sCount[start], False)
        token.map, token.meta, self.line = [start, end], meta, end
        return token

    def add(self, kind: str, content: str, start: int, end: int) -> Token:
        """Make a token that stands for some lines, and has other content than theirs."""
        token = self.push(kind, "", 0)
        token.content, token.map = content, [start, end]
        return token

    def margin_of(self, start: int, end: int) -> int:
        """The least indentation of those of the lines that have text."""
        return min((self.sCount[n] for n in range(start, end) if not self.isEmpty(n)), default=0)


def paragraph(state: Blocks, start: int, end: int, silent: bool) -> bool:
    """CommonMark's, with underlined headings, but asking the state what is indented as code."""
    enders, outer = state.md.block.ruler.getRules("paragraph"), state.parentType
    state.parentType, line, underline = "paragraph", start + 1, None
    while line < state.lineMax and not state.isEmpty(line):
        text = state.text_at(line)
        if text.startswith(("{%", "{{<", "{{%")):  # it runs, however far it is indented
            state.below_a_tag.add(line)
        may_end = not text[0].isalpha() or "{" in text
        if may_end and state.sCount[line] >= 0 and not state.is_code_block(line):
            underline = (
                state.sCount[line] >= state.blkIndent and _UNDERLINE.fullmatch(text)
            ) or None
            if underline or any(ends(state, line, state.lineMax, True) for ends in enders):
                break
        line += 1
    state.parentType = outer
    token = state.take("underlined" if underline else "text", start, line)
    if underline:
        token.tag, state.line = "h1" if "=" in underline[0] else "h2", line + 1
    return True


def any_list(state: Blocks, start: int, end: int, silent: bool) -> bool:
    """CommonMark's, measured from the list's own margin where tags have indented it."""
    outer = state.blkIndent
    if not (silent or state.is_code_block(start)) and state.sCount[start] - outer > 3:
        state.blkIndent = state.sCount[start]
    is_list = list_block(state, start, end, silent)
    state.blkIndent = outer
    return is_list
