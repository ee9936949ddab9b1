"""Laying out docstrings for a person. A page has them nearly as written, which is no Markdown.

Sections and their entries become titles and lists, in the markup that Markdown and reStructuredText
share. docutils then reads only the texts that have markup of its own.
"""

import itertools
import os
import re
from collections.abc import Callable

from docpeek.plugin import lazy_pattern, markdown
from docpeek_processors.languages.python.docstrings import indent_of, indented, lines_from

# With a number, it stands for a block that must stay as it is. No docstring can hold it.
_HELD = f"HELD{os.urandom(8).hex()}X"
_RST = lazy_pattern(r"(?m):[\w-]+:`|[`\]]__?(?!\w)|^ *(\.\. |:\w[^:`\n]*:(\s|$))")
_LISTS = (
    r"(?i:(keyword |other |optional )?(arg|argument|param|parameter|attribute|method)s"
    r"|raises|warns|returns|yields|receives|see also)"
)
_SECTION = lazy_pattern(rf"({_LISTS}|Notes?|Warnings?|Todo):")
_NAMES = r"(?P<names>[\\*]*[\w.]+(?:, ?[\\*]*[\w.]+)*)"
_NUMPY_ENTRY = lazy_pattern(rf"{_NAMES}(?P<rest> :(?: .*)?)")
_PLAIN_ENTRY = lazy_pattern(rf"{_NAMES}(?P<rest> +-- .*)")
_GOOGLE_ENTRY = lazy_pattern(rf"{_NAMES}(?P<rest>(?: ?\(.*?\))?:(?: .*)?)")
# The start of a list's item, a directive, a footnote, a link's target or a field
_MARKED = lazy_pattern(r"[-*+] |\d+[.)] |\.\. (\S+ ?::|[\[_|])|:\w[^:`]*:(\s|$)")
_COLUMNS = lazy_pattern(r"[^\s.:] {3,}\S|^[-=+]{3,}[ +]+[-=]")
# A code span, or else what either markup would swallow: `<file>`, `__init__`, `coef_`, `\n`, `(c)`
_SWALLOWED = lazy_pattern(
    r"(?s)((?<!`)(`++).{1,500}?(?<!`)\2(?!`)_*|\]_|\.\. _|\\\W|https?://\S+)"
    r"|<(?!http)|\\|(?<![^\W_])_|_(?![^\W_])|\((?=c\))"
)


def readable(text: str) -> str:
    """Return a symbol's text, or any stretch of it, as Markdown that reads well when rendered."""
    held: list[list[str]] = []

    def hold(block: list[str]) -> str:
        held.append(block)
        return f"{_HELD}{len(held) - 1}"

    def restore(found: re.Match[str]) -> str:
        margin = re.sub("[^>]", " ", found[1])
        return found[1] + f"\n{margin}".join(held[int(found[2])])

    # A heading starts the text of a member, which may be in another style.
    pieces = re.split(r"(?m)^(#{1,6} .*)", _without_code(text.expandtabs().split("\n"), hold))
    pieces[::2] = (_as_markdown(piece, hold) for piece in pieces[::2])
    return re.sub(rf"(?m)^(.*?){_HELD}(\d+)", restore, "\n\n".join(pieces))


def _without_code(lines: list[str], hold: Callable[[list[str]], str]) -> str:
    """Return the text with its code blocks held, and without the markup that announced them."""
    kept: list[str] = []
    for number, (line, fence) in enumerate(zip(lines, markdown.fences(lines), strict=True)):
        if not fence:
            kept.append(line)
        elif number == fence.start:
            # A page has its examples at the margin, even those in the middle of an entry.
            margin = " " * indent_of(next(filter(str.strip, lines_from(lines, fence.end)), ""))
            block = _dedented(lines[number : fence.end])
            kept += ["", margin + hold(block), ""]
    text = re.sub(rf"(?m)^ *(\.\. (source)?code.*|::)$(?=\s+{_HELD})", "", "\n".join(kept))
    return re.sub(r"(?m)^(?! *\.\. )(.*?) ?::$", r"\1:", text)


def _as_markdown(docstring: str, hold: Callable[[list[str]], str]) -> str:
    """Return one docstring as Markdown. Its code blocks are held already."""
    first, *rest = docstring.split("\n")
    if _NUMPY_ENTRY.fullmatch(first) and not re.search("(?m)^ ", docstring):
        rest = [f"  {line}" for line in rest]  # a preview of one entry has lost its indentation
    text = "\n".join(_laid_out([first, *rest], hold))
    text = _SWALLOWED.sub(lambda found: found[1] or f"\\{found[0]}", text)
    if not _RST.search(text):
        return text
    from docpeek_processors.toolkit.documents.rst import split_rst

    page = split_rst(f".. default-role:: code\n\n{text}", "file:///docstring", "file://")
    text = "\n".join(page.lines) if page else text
    return text.removeprefix("**Parameters**\n\n") if first.startswith(":") else text


def _laid_out(lines: list[str], hold: Callable[[list[str]], str], title: str = "") -> list[str]:
    """Return the lines with entries as lists, and with code and columns held as they are written.

    `title` is that of the section which they are in.
    """
    lines = _dedented(lines)
    result: list[str] = []
    at = 0
    while at < len(lines):
        line = lines[at]
        is_head = bool(line[:1].strip())
        below = indented(lines_from(lines, at + is_head), 0)
        body = _dedented(below)
        title = line.strip("*:") if re.fullmatch(r"\*\*[\w :]+\*\*", line) else title
        is_list = re.fullmatch(_LISTS, title)
        if not is_head:
            text = "\n".join(body).strip("\n")
            is_code = text and not (_is_prose(text) or _HELD in text)
            inner = [hold(markdown.code_block(text))] if is_code else text and _laid_out(body, hold)
            result += ["", *inner, ""]
        elif _MARKED.match(line):
            result += ["", line, *below]
        elif _SECTION.fullmatch(line) and any(body):
            result += ["", f"**{line[:-1]}**", "", *_laid_out(body, hold, line[:-1]), ""]
        elif entry := _NUMPY_ENTRY.fullmatch(line):
            result += _item([_head(entry), "", *_laid_out(body, hold)])
        elif entry := _PLAIN_ENTRY.fullmatch(line) or (is_list and _GOOGLE_ENTRY.fullmatch(line)):
            result += _item([_head(entry), *_laid_out(body, hold)])
        elif is_list and any(body[:1]) and not "".join(result[-1:]):  # a type or a name alone
            result += _item([line, "", *_laid_out(body, hold)])
        elif _COLUMNS.search(line) and not line.startswith("|"):
            below = list(itertools.takewhile(str.strip, lines_from(lines, at + 1)))
            result += ["", hold(markdown.code_block("\n".join([line, *below]))), ""]
        else:
            below = []
            result.append(line.removeprefix(".. "))  # a comment is mostly a mistyped directive
        at += is_head + len(below)
    return result


def _dedented(lines: list[str]) -> list[str]:
    """Return the lines without their margin. `textwrap.dedent` keeps one of mixed spaces."""
    margin = min((indent_of(line) for line in lines if line.strip()), default=0)
    return [line[margin:] if line.strip() else "" for line in lines]


def _is_prose(text: str) -> bool:
    """Return whether an indented text has markup, and so is no code or drawing."""
    starts = _MARKED, _SECTION, _NUMPY_ENTRY, _PLAIN_ENTRY
    return "`" in text or any(each.match(text.lstrip()) for each in starts)


def _head(entry: re.Match[str]) -> str:
    """Return an entry's first line with its names as code."""
    return "``{}``{}".format(entry["names"].replace("\\", ""), re.sub(r"^\(", " (", entry["rest"]))


def _item(lines: list[str]) -> list[str]:
    return ["", f"- {lines[0]}", *(line and f"  {line}" for line in lines[1:]), ""]
