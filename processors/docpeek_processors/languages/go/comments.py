"""Finding Go's doc comments, and writing them as Markdown."""

import functools
import itertools
import re
import textwrap
from collections.abc import Iterator, Sequence

from docpeek.plugin import lazy_pattern, markdown
from docpeek.plugin.apis import Doc, paragraphs

_DIRECTIVE = lazy_pattern(r"//(line |extern |export |[a-z0-9]+:[a-z0-9]| ?\+build )")
_MARKER = lazy_pattern(r"\s*([-*+•]|\d+[.)])\s+(.*)")  # of a list's item
_LINK_TARGET = lazy_pattern(r"(?m)^\[([^\]\n]+)\]: +(\w+://\S+)$")
# Code in backticks, a URL, or text in brackets that may be a link: `[io.Reader]`, `[*Server]`
_MARKED = lazy_pattern(r"(`[^`\n]+`|\bhttps?://[^\s<>]*[\w/]|(?<![\w\]])\[[^\[\]]+\](?![\w\[]))")
_SYMBOL = lazy_pattern(r"\*?([\w.-]+/)*(\w+\.)*[A-Z]\w*|([\w.-]+/)+\w+")


def comment_above(lines: Sequence[str], row: int) -> str:
    """Return the text of the comment that ends directly above a line, without its directives."""
    start = row
    while start and lines[start - 1].lstrip().startswith("//"):
        start -= 1
    marked = (line.lstrip() for line in lines[start:row])
    text = [line[2:].removeprefix(" ") for line in marked if not _DIRECTIVE.match(line)]
    if not text and start and lines[start - 1].rstrip().endswith("*/"):
        first = next((n for n in reversed(range(start)) if "/*" in lines[n][:80]), 0)
        first = next((n for n in range(first, -1, -1) if lines[n].lstrip()[:2] == "/*"), start)
        block = "\n".join(lines[first:start]).strip()[2:-2]
        opening, _, rest = block.partition("\n")
        text = [] if "*/" in block else [opening.strip(), textwrap.dedent(rest)]
    return "\n".join(text).strip("\n").rstrip()


def deprecation_in(comment: str) -> str | None:
    """Return the message of a comment's paragraph on deprecation, if it has one."""
    return read_comment(comment).deprecation if "Deprecated:" in comment else None


@functools.lru_cache(maxsize=1024)  # the members of a group share its comment
def read_comment(comment: str) -> Doc:
    """Return a comment as Markdown, and its deprecation."""
    targets = dict(_LINK_TARGET.findall(comment))
    blocks, deprecation = [], None
    for is_indented, lines in _blocks(_LINK_TARGET.sub("", comment)):
        text = " ".join(map(str.strip, lines))
        if is_indented and _MARKER.match(lines[0]):
            blocks.append(_list(lines, targets))
        elif is_indented:
            blocks.append(markdown.code_block(textwrap.dedent("\n".join(lines)), "go"))
        elif lines[0].startswith("Deprecated:"):
            deprecation = _prose(text.removeprefix("Deprecated:").strip(), targets)
        elif text.startswith("# ") and not lines[1:]:
            blocks.append([f"**{markdown.escape(text[2:])}**"])  # the headings are declarations
        else:
            blocks.append([_prose(text, targets)])
    return Doc(paragraphs(*blocks), deprecation)


def _blocks(comment: str) -> Iterator[tuple[bool, list[str]]]:
    """Yield each paragraph and each indented block, after whether it is indented."""
    for found in re.finditer(r"(?m)(^[ \t]+\S.*(?:\n\s*^[ \t]+\S.*)*)|^\S.*(?:\n\S.*)*", comment):
        yield bool(found[1]), found[0].split("\n")


def _list(lines: list[str], targets: dict[str, str]) -> list[str]:
    items: list[list[str]] = []
    for line in filter(str.strip, lines):
        if found := _MARKER.match(line):
            items.append([found[1] if found[1][0].isdigit() else "-", found[2]])
        else:
            items[-1].append(line.strip())
    return [f"{marker} {_prose(' '.join(words), targets)}" for marker, *words in items]


def _prose(text: str, targets: dict[str, str]) -> str:
    """Return plain text as Markdown, with its links."""

    def marked(piece: str) -> str:
        if piece[0] != "[":
            return piece
        if (inner := piece[1:-1]) in targets:
            return f"[{markdown.escape(inner)}]({targets[inner]})"
        return markdown.code_span(inner) if _SYMBOL.fullmatch(inner) else markdown.escape(piece)

    writers = itertools.cycle((markdown.escape, marked))
    return "".join(write(piece) for write, piece in zip(writers, _MARKED.split(text), strict=False))
