"""A page's blocks: CommonMark's, MDX's, and the boxes that site generators add."""

import functools
import re
from typing import Any

from markdown_it import MarkdownIt

from docpeek.plugin import checkpoint, limits
from docpeek_processors.toolkit.markdown.state import Blocks, any_list, paragraph
from docpeek_processors.toolkit.markdown.tags import BLOCK_ELEMENTS, Raw, Tag

_FROM = r"""(?:[\w$*{},\s]{1,2000}?\bfrom\s*)?["'][^"'\n]+["']"""
_MODULE_CODE = re.compile(
    rf"import\s+{_FROM}|export\s+(?:default|const|let|var|function|async|\{{)"
)
# A file that is not called MDX may still be, or may only show code without a fence.
_SURELY_MODULE_CODE = re.compile(
    rf"import\s+(?=\{{?\s*[A-Z]){_FROM}|export\s+(?:const|function)\s+(?:[A-Z][a-z]|meta)"
)
_COLON_BOX = re.compile(
    r":{3,} *\{?(?P<kind>[\w-]*)\}?(?: *\[(?P<label>.*)\]|\{.*\}| +(?P<rest>.*))?\s*"
)
_INDENTED_BOX = re.compile(
    r"""(?:!!!|\?\?\?\+?) +(?P<kind>[\w-]+)[^"]*(?:"(?P<label>.*)")?\s*"""
    r"""|===[!+]? +"(?P<tab>.*)"\s*"""
)
_FOOTNOTE = re.compile(r"\[\^([^\]\s]+)\]:\s*")
_TARGET = re.compile(r"\(([\w.:-]+)\)=\s*")


def parse_blocks(text: str, url: str) -> Blocks:
    blocks = Blocks(re.sub(r"\r\n?", "\n", text).replace("\0", "\ufffd"), url, _parser())
    blocks.md.block.tokenize(blocks, 0, blocks.lineMax)
    return blocks


@functools.cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 10_000}).disable(["html_block", "lheading"])
    ruler: Any = parser.block.ruler  # its rules are typed for the plain state
    ends_others = {"alt": ["paragraph", "reference", "blockquote"]}
    ruler.before("code", "extension", _extension, ends_others)
    ruler.at("list", any_list, ends_others)
    ruler.at("paragraph", paragraph)
    ruler.getRules("")  # it prepares its rules on first use, which threads must not race for
    return parser


def _extension(state: Blocks, start: int, end: int, silent: bool) -> bool:
    """When `silent`, a rule only says whether the line ends the block before it."""
    checkpoint()
    limits.NESTING.check(state.level, state.url)
    rule = _RULES.get(state.text_at(start)[:1])
    return bool(rule and not state.is_code_block(start) and rule(state, start, end, silent))


def _markup(state: Blocks, start: int, end: int, silent: bool) -> bool:
    """Tags that have their lines to themselves. One may hold empty lines, as a paragraph cannot."""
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
        return (
            first.name in BLOCK_ELEMENTS if isinstance(first, Tag) and first.is_html else is_alone
        )
    below = line
    while not isinstance(first, Raw) and (below := below + 1) < end and not state.isEmpty(below):
        if below in state.below_a_tag:
            break
        state.below_a_tag.add(below)
    if not (is_alone or line > start):
        return False
    for tag in (each for each in found if isinstance(each, Tag) and each.name[:1].isupper()):
        change = {"open": 1, "close": -1, "whole": 0}[tag.kind]
        state.open_components = max(0, state.open_components + change)
    state.take("markup", start, line + 1)
    return True


def _module_code(state: Blocks, start: int, end: int, silent: bool) -> bool:
    """An import or an export reaches to an empty line, unless it goes on inside its brackets."""
    pattern = _MODULE_CODE if state.is_mdx else _SURELY_MODULE_CODE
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


def _formula(state: Blocks, start: int, end: int, silent: bool) -> bool:
    if not state.text_at(start).startswith("$$") or state.text_at(start).count("$$") > 1:
        return False
    for line in range(start + 1, min(end, start + 200)):
        if state.isEmpty(line):
            break
        if "$$" in state.text_at(line):
            return silent or bool(state.take("verbatim", start, line + 1))
    return False


def _colon_box(state: Blocks, start: int, end: int, silent: bool) -> bool:
    """`::: tip Title` and `:::` are the tags of a component."""
    box = _COLON_BOX.fullmatch(text := state.text_at(start))
    if box and not silent:
        props = {"type": box["kind"], "title": box["label"] or box["rest"] or ""}
        state.take(
            "box", start, start + 1, tag=Tag(":::", "open" if box["kind"] else "close", text, props)
        )
    return bool(box)


def _indented_box(state: Blocks, start: int, end: int, silent: bool) -> bool:
    """MkDocs' notes and tabs."""
    box = _INDENTED_BOX.fullmatch(state.text_at(start))
    if box and not silent:
        name = ":::" if box["kind"] else "Tab"
        props = {"type": box["kind"] or "", "title": box["label"] or box["tab"] or ""}
        state.take("box", start, start + 1, tag=Tag(name, "open", "", props))
        _read_indented(state, start, end, name)
    return bool(box)


def _footnote(state: Blocks, start: int, end: int, silent: bool) -> bool:
    note = _FOOTNOTE.match(state.text_at(start))
    if note and not silent:
        state.take("box", start, start, tag=Tag("^", "open", "", {"label": note[1]}))
        paragraph(state, start, end, False)
        state.tokens[-1].content = state.tokens[-1].content[note.end() :]
        _read_indented(state, start, end, "^")
    return bool(note)


def _read_indented(state: Blocks, head: int, end: int, name: str) -> None:
    first, outer = state.skipEmptyLines(state.line), state.blkIndent
    if first < end and state.sCount[first] > state.sCount[head]:
        state.blkIndent = min(state.sCount[first], state.sCount[head] + 4)
        state.level += 1
        state.md.block.tokenize(state, first, end)
        state.blkIndent, state.level = outer, state.level - 1
    state.push("box", "", 0).meta = {"tag": Tag(name, "close", "")}


def _target(state: Blocks, start: int, end: int, silent: bool) -> bool:
    """MyST's `(name)=`."""
    target = _TARGET.fullmatch(state.text_at(start))
    if target and not silent:
        state.take("markup", start, start + 1).content = f'<a id="{target[1]}"></a>'
    return bool(target)


# By a line's first character
_RULES = {
    **dict.fromkeys("<{", _markup),
    **dict.fromkeys("ie", _module_code),
    **dict.fromkeys("!?=", _indented_box),
    "$": _formula,
    ":": _colon_box,
    "[": _footnote,
    "(": _target,
}
