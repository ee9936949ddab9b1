"""Splitting a page that is Markdown already."""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from docpeek.plugin import Page, Passage, checkpoint, markdown
from docpeek_processors.toolkit.links import absolute
from docpeek_processors.toolkit.outline import OpenUnit, Outline

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FRONT_MATTER = r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w\"'#-].*[:=])((?:.*\n){0,200}?)\1[ \t]*(?:\n|\Z)"
_OWN_ANCHOR = r" ?\{:? *#([^\s{}]++)[^{}]*+\}$"
_HTML_ANCHOR = r"""<a\s+(?:id|name)=["']([^"']+)["'][^<>]*>(?:</a>)?"""
_CODE = r"(?<!`)(?P<ticks>`++)[^\n]{1,2000}?(?<!`)(?P=ticks)"
_HIDDEN = (
    rf"(?is)(?P<code>{_CODE})|<!--.*?(?:-->|\Z)"
    r"|<(?P<tag>script|style|template|\w++(?=[^<>]*(?:\shidden[\s>=]|display:\s*none)))\b"
    r".*?(?:</(?P=tag)>|\Z)"
)
_REFERENCE = (
    rf"{_CODE}|(?<!\\)\[(?P<label>(?:[^\[\]\\]|\\.)++)\](?:\[(?P<name>[^\[\]]*)\])?(?![(:])"
)


def split_markdown(text: str, url: str, root: str) -> Page:
    """Split at headings. The text is kept as written, but for its links and what is hidden."""
    if front := re.match(_FRONT_MATTER, text):
        title = re.search(r"(?m)^title *+[:=] *+(.+)", front[2])
        text = text[front.end() :]
        if title and not re.search(r"(?m)^(# |=+ *$)", text[:1000]):
            text = "# " + title[1].strip(" \"'") + f"\n\n{text}"
    tokens, found = _blocks(text)
    lines = _without_hidden(text.split("\n"), tokens)
    if (shown := "\n".join(lines)) != text:
        tokens, found = _blocks(shown)
    references = {
        label: reference
        for label, reference in found.get("references", {}).items()
        if label[0] != "^"
    }
    definitions = {n for reference in references.values() for n in range(*reference["map"])}
    code = _code_lines(tokens)
    headings = {
        token.map[0]: (int(token.tag[1]), token.map[1], tokens[position + 1].content)
        for position, token in enumerate(tokens)
        if token.type == "heading_open" and token.map and token.level == 0
    }
    outline, resume = Outline(), 0
    for number, line in enumerate(lines):
        checkpoint()
        if number < resume or number in definitions:
            continue
        if number in code:
            outline.add([line])
            continue
        outline.pending += re.findall(_HTML_ANCHOR, line)
        if number in headings:
            rank, resume, words = headings[number]
            _add_heading(outline, rank, _link(" ".join(words.split()), references, url, root))
        elif (line := _link(line, references, url, root)).strip():
            outline.add([line])
        elif outline.lines and outline.lines[-1]:
            outline.lines.append("")
    while outline.lines and not outline.lines[-1].strip():
        outline.lines.pop()
    return outline.page(url)


def passages_of(path: str, page: Page) -> Iterator[Passage]:
    """Each section with the text up to the next heading, and any text before the first."""
    starts = [*(unit.start for unit in page.units), len(page.lines)]
    if starts[0]:
        yield Passage(path, "", markdown.unlink("\n".join(page.lines[: starts[0]])))
    for unit, end in zip(page.units, starts[1:], strict=True):
        checkpoint()
        text = " ".join(map(markdown.unlink, page.lines[unit.body : end]))
        yield Passage(f"{path}#{unit.anchor}", unit.title, text)


def _blocks(text: str) -> tuple[list["Token"], dict[str, Any]]:
    """The tokens, and what else the parser found."""
    found: dict[str, Any] = {}
    return _parser().parse(text, found), found


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    def interrupt(*_: object) -> bool:
        checkpoint()
        return False

    parser = MarkdownIt("commonmark").disable("inline")
    parser.block.ruler.before("code", "interrupt", interrupt, {"alt": ["paragraph", "blockquote"]})
    parser.parse("text")  # it prepares its rules on first use, which threads must not race for
    return parser


def _add_heading(outline: Outline, rank: int, words: str) -> None:
    if own := re.search(_OWN_ANCHOR, words):
        words = words[: own.start()]
        outline.pending.append(own[1])
    outline.close(rank)
    start = len(outline.lines)
    outline.add([f"{'#' * rank} {words}"])
    title = markdown.plain_line(words)
    outline.open(OpenUnit(rank, title, own[1] if own else "", start=start, body=start + 1))


def _code_lines(tokens: Sequence["Token"]) -> set[int]:
    blocks = (token.map for token in tokens if token.type in ("fence", "code_block"))
    return {number for span in blocks if span for number in range(*span)}


def _without_hidden(lines: list[str], tokens: Sequence["Token"]) -> list[str]:
    """The lines without the comments and elements that no reader of the rendered page sees."""
    shown: list[str] = []
    done = 0
    for token in tokens:
        if token.type in ("html_block", "inline") and token.map and "<" in token.content:
            start, end = token.map
            checkpoint()
            block = re.sub(_HIDDEN, lambda m: m["code"] or "", "\n".join(lines[start:end]))
            shown += [*lines[done:start], *block.split("\n")]
            done = end
    return shown + lines[done:]


def _link(line: str, references: Mapping[str, Mapping[str, Any]], url: str, root: str) -> str:
    """The line with each link inline and absolute, since a section travels without its page."""

    def inline(match: re.Match[str]) -> str:
        reference = references.get(
            " ".join((match["name"] or match["label"] or "").upper().split())
        )
        return f"[{match['label']}](<{reference['href']}>)" if reference else match[0]

    line = re.sub(_HTML_ANCHOR, "", line) if "<a" in line else line
    if "[" not in line:
        return line
    line = re.sub(_REFERENCE, inline, line) if references else line
    return markdown.relink(line, lambda link: absolute(link, url, root))
