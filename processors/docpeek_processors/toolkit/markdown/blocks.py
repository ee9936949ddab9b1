"""Parsing Markdown into blocks: CommonMark's, MDX's, and those that site generators add.

The rules have markdown-it's signature. Each is given a range of lines, and returns whether it
matched the first. If `silent`, it adds no token and only says whether that line ends the block
before it.
"""

import bisect
import functools
import re
from collections.abc import Callable
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, list_block
from markdown_it.token import Token

from docpeek.plugin import checkpoint, lazy_pattern, limits, markdown
from docpeek_processors.toolkit.markdown import anchors, templates
from docpeek_processors.toolkit.markdown.tags import BLOCK_ELEMENTS, RawHtml, Tag, TagScanner

# What follows `import`, as in `{ Tabs } from "./tabs"`.
_FROM = r"""(?:[\w$*{},\s]{1,2000}?\bfrom\s*)?["'][^"'\n]+["']"""
_IMPORT_OR_EXPORT = lazy_pattern(
    rf"import\s+{_FROM}|export\s+(?:default|const|let|var|function|async|\{{)"
)
# A file that is not called MDX may still be, or may only show code without a fence. There, only the
# import or export of a component or of metadata counts.
_SURELY_MDX = lazy_pattern(
    rf"import\s+(?=\{{?\s*[A-Z]){_FROM}|export\s+(?:const|function)\s+(?:[A-Z][a-z]|meta)"
)
# `:::`, `::: tip Title`, `:::tip[Title]` or `:::{note}`.
_COLON_BOX = lazy_pattern(
    r":{3,} *\{?(?P<kind>[\w-]*)\}?(?: *\[(?P<label>.*)\]|\{.*\}| +(?P<rest>.*))?\s*"
)
# `!!! note "Title"`, `??? tip` or `=== "Tab"`.
_INDENTED_BOX = lazy_pattern(
    r"""(?:!!!|\?\?\?\+?) +(?P<kind>[\w-]+)[^"]*(?:"(?P<label>.*)")?\s*"""
    r"""|===[!+]? +"(?P<tab>.*)"\s*"""
)
_FOOTNOTE = lazy_pattern(r"\[\^([^\]\s]+)\]:\s*")
_CODE_BOX = lazy_pattern(r"(:{3,}) *\{(?:code|code-block|code-cell|sourcecode|mermaid)\}.*")
_YAML_OPTIONS = lazy_pattern(r"(?m) *+--- *\n(?:.++\n){1,50}? *+--- *$")
# The class of a note in an attribute list, as in `{: .warning}`.
_CALLOUT = lazy_pattern(r"(?<![\w-])\.(note|tip|important|warning|caution|danger)\b")

_HASHES = lazy_pattern(r"#{1,6}(?=[ \t]|$)")
_UNDERLINE = lazy_pattern(r"(=+|-+)\s*")


class BlockState(StateBlock):
    """The block parser's state, which holds its result in `tokens`."""

    def __init__(self, text: str, url: str, parser: MarkdownIt, env: dict[str, Any]) -> None:
        super().__init__(text, parser, env, [])
        self.url, self.is_mdx, self.scanner = url, url.lower().endswith(".mdx"), TagScanner(text)
        self.under_a_tag: set[int] = set()  # lines with no empty one between a tag and them
        self.open_components = 0

    def is_code_block(self, line: int) -> bool:
        """Return whether a line is indented as code. Within tags, indentation is only nesting."""
        is_inside_tags = self.is_mdx or self.open_components or line in self.under_a_tag
        return not is_inside_tags and super().is_code_block(line)

    def text_at(self, line: int) -> str:
        """Return a line without its indentation and the marks of the blocks around it."""
        return self.src[self.bMarks[line] + self.tShift[line] : self.eMarks[line]]

    def take(self, kind: str, start: int, end: int, **meta: Any) -> Token:
        """Add and return a token that holds some lines, and continue after them."""
        token = self.push(kind, "", 0)
        token.content = self.getLines(start, end, self.sCount[start], False)
        token.map, token.meta, self.line = [start, end], meta, end
        return token

    def add(self, kind: str, content: str, start: int, end: int) -> Token:
        """Add and return a token that stands for some lines, but has other content."""
        token = self.push(kind, "", 0)
        token.content, token.map = content, [start, end]
        return token

    def margin_of(self, start: int, end: int) -> int:
        """Return the least indentation of the non-empty lines in a range."""
        return min((self.sCount[n] for n in range(start, end) if not self.isEmpty(n)), default=0)


def parse_blocks(text: str, url: str, env: dict[str, Any]) -> BlockState:
    """Parse a text into blocks. `env` gathers the link definitions that a page's parts share."""
    blocks = BlockState(re.sub(r"\r\n?", "\n", text).replace("\0", "\ufffd"), url, _parser(), env)
    blocks.md.block.tokenize(blocks, 0, blocks.lineMax)
    return blocks


@functools.cache
def _parser() -> MarkdownIt:
    """Return the CommonMark parser, with our own rules."""
    parser = MarkdownIt("commonmark", {"maxNesting": 10_000})
    parser.disable(["html_block", "heading", "lheading"])
    ruler: Any = parser.block.ruler  # its rules are typed for the plain state
    ends_others = {"alt": ["paragraph", "reference", "blockquote"]}
    ruler.before("code", "extension", _extension, ends_others)
    ruler.at("list", _list, ends_others)
    ruler.before("paragraph", "template", _template, ends_others)
    ruler.at("paragraph", _paragraph)
    ruler.getRules("")  # it prepares its rules on first use, which threads must not race for
    return parser


def _paragraph(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Parse a paragraph or an underlined heading, asking the state what is indented as code."""
    enders, outer = state.md.block.ruler.getRules("paragraph"), state.parentType
    state.parentType, line, underline = "paragraph", start + 1, None
    while line < state.lineMax and not state.isEmpty(line):
        text = state.text_at(line)
        if text.startswith(("{%", "{{<", "{{%")):  # a template tag, at any indentation
            state.under_a_tag.add(line)
        may_end = not text[0].isalpha() or "{" in text
        if may_end and state.sCount[line] >= 0 and not state.is_code_block(line):
            if state.sCount[line] >= state.blkIndent:
                underline = _UNDERLINE.fullmatch(text)
            if underline or any(ends(state, line, state.lineMax, True) for ends in enders):
                break
        line += 1
    state.parentType = outer
    token = state.take("heading" if underline else "text", start, line)
    if underline:
        token.tag, state.line = "h1" if "=" in underline[0] else "h2", line + 1
    return True


def _heading(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Parse a heading after `#` as one token, as an underlined one is. The parser's gives three."""
    if not (marks := _HASHES.match(text := state.text_at(start))):
        return False
    if not silent:
        title = text[marks.end() :].rstrip(" \t")
        title = bare if (bare := title.rstrip("#")).endswith((" ", "\t")) else title
        state.add("heading", title.strip(), start, start + 1).tag = f"h{marks.end()}"
        state.line = start + 1
    return True


def _list(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Parse a list, measured from its own margin where tags have indented it."""
    outer = state.blkIndent
    if not (silent or state.is_code_block(start)) and state.sCount[start] - outer > 3:
        state.blkIndent = state.sCount[start]
    is_list = list_block(state, start, end, silent)
    state.blkIndent = outer
    return is_list


def _extension(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Try the rules that can start with the line's first character, before the parser's others."""
    checkpoint()
    limits.NESTING.check(state.level, state.url)
    if state.is_code_block(start):
        return False
    text = state.text_at(start)
    for rule in _RULES.get(text[:1], ()):
        if rule(state, start, end, silent):
            return True
    is_prose = not silent and text[:1].isalpha() and "{" not in text  # as most blocks are
    return is_prose and _paragraph(state, start, end, silent)


def _template(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Parse a Hugo or Liquid code block or comment, which may reach past a list item's margin."""
    at, line_end = state.bMarks[start] + state.tShift[start], state.eMarks[start]
    if state.src.find("{", at, line_end) < 0:
        return False
    if not (element := templates.find_element(state.src, at, line_end)):
        return False
    first, last = (bisect.bisect_left(state.eMarks, n) for n in (element.body, element.body_end))
    before, after = state.src[at : element.start], state.src[element.end : state.eMarks[last]]
    head = state.src[element.body : min(state.eMarks[first], element.body_end)]
    is_among_words = before.rstrip()[-1:].isalnum() or after.lstrip()[:1].isalnum()
    is_in_sentence = (before or after.strip()) if first == last else head.strip() and is_among_words
    if is_in_sentence or last >= end or element.end > state.eMarks[last]:
        return False
    if silent:
        return True
    if before and not templates.RAW_LINE.fullmatch(before):
        state.add("text", before, start, start)
    if element.info is not None:
        margin = min(state.sCount[start], state.margin_of(first + 1, last))
        lines = state.getLines(first + 1, last + 1, margin, False)
        lines = lines[: max(0, len(lines) - (state.eMarks[last] - element.body_end))]
        code = templates.unescape_code(f"{head.strip()}\n{lines}")
        _add_code(state, code, element.info, start, last)
    state.line = last + 1
    if after.strip():  # it is read as a line of its own
        state.bMarks[last] = state.eMarks[last] - len(after.lstrip())
        state.tShift[last], state.sCount[last], state.line = 0, state.blkIndent, last
    return True


def _add_code(state: BlockState, code: str, info: str, start: int, last: int) -> None:
    """Add a fenced block for some code, unless it is empty."""
    if code := re.sub(r"\A\s*\n", "", code).rstrip():
        fence = state.add("fence", code, start, last + 1)
        fence.markup, fence.info = markdown.code_block(code)[0], info


def _raw_line(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Skip a line that is one of Liquid's `raw` tags. What lies between them is Markdown."""
    is_raw = bool(templates.RAW_LINE.fullmatch(state.text_at(start)))
    if is_raw and not silent:
        state.line = start + 1
    return is_raw


def _tag_lines(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Parse tags that have their lines to themselves. A tag may hold empty lines."""
    at, line, found = state.bMarks[start] + state.tShift[start], start, []
    while at < state.eMarks[line] and (markup := state.scanner.markup_at(at)):
        found.append(markup)
        at += len(markup.source)
        line += markup.source.count("\n")
        if line >= end:
            return False
        while at < state.eMarks[line] and state.src[at] in " \t":
            at += 1
    is_quoted = line > start and state.bMarks[start + 1] != state.eMarks[start] + 1
    if not found or (is_quoted and not all(each.source.startswith("<!--") for each in found)):
        return False  # in a quotation, each line's mark would be taken for the tag's end
    first, is_alone = found[0], at >= state.eMarks[line]
    if silent:
        if isinstance(first, Tag) and first.is_html:
            return first.name in BLOCK_ELEMENTS
        return is_alone
    for below in range(line + 1, end) if not isinstance(first, RawHtml) else ():
        if state.isEmpty(below) or below in state.under_a_tag:
            break
        state.under_a_tag.add(below)
    if not (is_alone or line > start):
        return False
    for tag in (each for each in found if isinstance(each, Tag) and each.name[:1].isupper()):
        change = {"open": 1, "close": -1, "whole": 0}[tag.kind]
        state.open_components = max(0, state.open_components + change)
    state.take("markup", start, line + 1)
    return True


def _import_or_export(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Skip an MDX import or export, which ends at an empty line outside its brackets."""
    pattern = _IMPORT_OR_EXPORT if state.is_mdx else _SURELY_MDX
    if silent or state.level or not pattern.match(state.src, state.bMarks[start]):
        return False
    line, depth = start, 0
    while line < end and not (state.isEmpty(line) and depth <= 0):
        text = state.text_at(line)
        if line > start and text and not state.sCount[line]:
            is_apart = state.isEmpty(line - 1) and text[0] not in "}])"
            if is_apart or re.match(r"#+ |```", text):
                break
        depth += sum(map(text.count, "{[(")) - sum(map(text.count, "}])"))
        line += 1
    state.line = line
    return True


def _formula(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Keep the lines of a `$$` formula as they are."""
    if not state.text_at(start).startswith("$$") or state.text_at(start).count("$$") > 1:
        return False
    for line in range(start + 1, min(end, start + 200)):
        if state.isEmpty(line):
            break
        if "$$" in state.text_at(line):
            return silent or bool(state.take("verbatim", start, line + 1))
    return False


def _code_box(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Parse a MyST directive for code that is fenced with colons."""
    if not (box := _CODE_BOX.fullmatch(state.text_at(start))):
        return False
    if not silent:
        closers = (n for n in range(start + 1, end) if state.text_at(n).startswith(box[1]))
        last = next(closers, end)
        code = state.getLines(start + 1, last, state.sCount[start], False)
        _add_code(state, code, box[0].lstrip(": "), start, last)
        state.line = min(last + 1, end)
    return True


def _colon_box(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Parse `::: tip Title` or `:::` as the opening or closing tag of a component."""
    box = _COLON_BOX.fullmatch(text := state.text_at(start))
    if box and not silent:
        props = {"type": box["kind"], "title": box["label"] or box["rest"] or ""}
        tag = Tag(":::", "open" if box["kind"] else "close", text, props)
        state.take("box", start, start + 1, tag=tag)
    return bool(box)


def _indented_box(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Parse one of MkDocs' notes or tabs, with its indented content."""
    box = _INDENTED_BOX.fullmatch(state.text_at(start))
    if box and not silent:
        name = ":::" if box["kind"] else "Tab"
        props = {"type": box["kind"] or "", "title": box["label"] or box["tab"] or ""}
        state.take("box", start, start + 1, tag=Tag(name, "open", "", props))
        _read_indented(state, start, end, name)
    return bool(box)


def _footnote(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Parse a footnote's text, `[^name]: ...`, with its indented content."""
    note = _FOOTNOTE.match(state.text_at(start))
    if note and not silent:
        state.take("box", start, start, tag=Tag("^", "open", "", {"label": note[1]}))
        _paragraph(state, start, end, False)
        state.tokens[-1].content = state.tokens[-1].content[note.end() :]
        _read_indented(state, start, end, "^")
    return bool(note)


def _read_indented(state: BlockState, head: int, end: int, name: str) -> None:
    """Parse the blocks that are indented below the line `head`, and close their box."""
    first, outer = state.skipEmptyLines(state.line), state.blkIndent
    if first < end and state.sCount[first] > state.sCount[head]:
        state.blkIndent = min(state.sCount[first], state.sCount[head] + 4)
        state.level += 1
        state.md.block.tokenize(state, first, end)
        state.blkIndent, state.level = outer, state.level - 1
    state.push("box", "", 0).meta = {"tag": Tag(name, "close", "")}


def _label(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Parse MyST's `(name)=`, or the `:name:` of a directive that is fenced with colons."""
    label = anchors.LABEL.match(state.text_at(start))
    if label and not silent:
        state.take("label", start, start + 1).content = anchors.label_anchor(label)
    return bool(label)


def _options(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Parse the YAML options between two rules at the top of a colon-fenced directive."""
    if silent or not (start and re.match(r":{3,} *\{", state.text_at(start - 1))):
        return False
    if not (options := _YAML_OPTIONS.match(state.src, state.bMarks[start])):
        return False
    if label := anchors.LABEL.match(state.src, state.bMarks[start - 1]):
        state.add("label", anchors.label_anchor(label), start, start)
    last = min(start + options[0].count("\n"), end - 1)
    state.take("verbatim", start + 1, last)
    state.line = last + 1
    return True


def _attributes(state: BlockState, start: int, end: int, silent: bool) -> bool:
    """Parse a block's `{: #name .class}`: below or above it in kramdown, and above it in MyST."""
    line = start
    while line < end and anchors.ATTRIBUTES.fullmatch(state.text_at(line).rstrip()):
        line += 1
    if silent or line == start:
        return line > start
    text = " ".join(map(state.text_at, range(start, line)))
    is_above = not text.startswith("{:") and line < end and not state.isEmpty(line)
    at = len(state.tokens) if is_above or state.isEmpty(start - 1) else _last_block(state)
    made = [Token("label", "", 0, content=name) for name in anchors.ids_in(text)]
    if callout := _CALLOUT.search(text):  # only its colour would tell a warning from other text
        made.append(Token("verbatim", "", 0, content=f"**{callout[1].title()}**"))
    state.tokens[at:at], state.line = made, line
    return True


def _last_block(state: BlockState) -> int:
    """Return the index of the first token of the block that has just ended, or else of the next."""
    tokens, at = state.tokens, len(state.tokens) - 1
    if at < 0 or tokens[at].nesting > 0 or tokens[at].type == "box":
        return len(tokens)
    if tokens[at].nesting < 0:
        return next(n for n in range(at - 1, -1, -1) if tokens[n].level == tokens[at].level)
    return at


# Our own rules, by the first character of the line that they match.
_RULES: dict[str, list[Callable[[BlockState, int, int, bool], bool]]] = {
    **{sign: [_import_or_export] for sign in "ie"},
    **{sign: [_indented_box] for sign in "!?="},
    "#": [_heading],
    "<": [_tag_lines],
    "{": [_raw_line, _attributes, _tag_lines],
    "$": [_formula],
    ":": [_code_box, _colon_box, _label],
    "[": [_footnote],
    "(": [_label],
    "-": [_options],
}
