"""Recognising and rewriting code, links and markup in lines of Markdown."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from docpeek.model.memo import lazy_pattern

# A code block's opening line: its quote or list margin, its fence, and its language.
_FENCE = lazy_pattern(r"((?:[>\s]|[-*+] |\d+[.)] )*+)(`{3,}+(?!.*`)|~{3,})(.*)")
# A code span, such as `x` or ``a`b``.
_CODE = r"(?<![\\`])(?P<ticks>`++)(?P<code>.{1,2000}?)(?<!`)(?P=ticks)(?!`)"
# A link's label, which may hold one more level of brackets, as an image in a link does.
_LABEL = r"(?:[^\[\]\\]|\\.|\[[^\[\]]*+\](?:\([^()\s]*+\))?)*+"
# A link's URL, bare or in angle brackets, and its optional title.
_TARGET = r"(?P<url><[^<>]*+>|(?:[^()\s]|\([^()\s]*+\))*+)(?: +(?:\"[^\"]*+\"|'[^']*+'))?"
# A code span, a link or an image. Code comes first, so that a link inside it is passed over.
_LINK = lazy_pattern(rf"{_CODE}|(?<!\\)(?P<image>!?)\[(?P<label>{_LABEL})\]\({_TARGET}\)")
# A link with no nested brackets and no title.
_SIMPLE_LINK = lazy_pattern(r"\[([^\[\]]*)\]\(([^()\s<]*)\)")
# A code span, a backslash escape, or the stars of emphasis. Each branch starts with its character
# and then looks back, so that a search can skip ahead to those characters.
_INLINE = lazy_pattern(
    r"`(?<![\\`]`)(?P<more>`*+)(?P<code>.{1,2000}?)(?<!`)`(?P=more)(?!`)"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|\*(?<![\w*]\*)\*{0,2}(?=\S)|\*(?<=\S\*)\*{0,2}(?![\w*])"
)
# A line's indentation, quote marks and heading marks.
_BLOCK_MARK = lazy_pattern(r"(\s*)(?:> ?)*(?:#{1,6} )?")
# The start of a list item, a heading, a table row, a directive, or a docstring's field: `:param
# x:`, `x : int`, ` x (int): ...`.
_BLOCK_START = lazy_pattern(
    r"[> ]*+([-*+] |\d+[.)] |#{1,6} |\||:\w|\.\. |[\w*, ]{1,60} : )"
    r"| ++[\w*]++( \(.{0,200}\))?:( |$)"
)
# A line that the next cannot continue: a heading, a table row, `x : int`, or one with a hard break.
_BLOCK_END = lazy_pattern(r"[> ]*+(#{1,6} .*|\|.*|[\w*, ]{1,60} : .*|.*(  |\\))")
# A character that would be read as markup where it stands. The _ in `a_b` would not.
_SPECIAL = lazy_pattern(
    r"`|\*|\\(?=[!-/:-@\[-`{-~]|$)|_(?<![^\W_]_)|_(?![^\W_])|<(?=[A-Za-z/!?]|$)|&(?=#?\w+;)"
    r"|\((?<=\]\()|:(?<=\]:)|~(?=~)|\[(?=\^)"
)
# A quick test for text in which `_SPECIAL` may match.
_MAYBE_SPECIAL = lazy_pattern(r"[`*\\_<&\]~]")
HEADING = lazy_pattern(r"[> ]*#{1,6} ")
TABLE_ROW = lazy_pattern(r"[> ]*\|")
# The line below a table's header: | --- | :-: |
TABLE_RULE = lazy_pattern(r"[> ]*\|(?: *:?-+:? *\|)+$")


class Fence(NamedTuple):
    """A fenced code block: the range of its lines, and the lines that open and close it.

    `end` is just past the closing line.
    """

    start: int
    end: int
    opener: str
    closer: str

    @property
    def margin(self) -> str:
        """The indentation and quote marks before each of its lines."""
        return self.closer.rstrip("`~")


def fences(lines: Sequence[str]) -> list[Fence | None]:
    """Return, for each line, the code block that it belongs to, or None."""
    result: list[Fence | None] = [None] * len(lines)
    start, opened = 0, None

    def close(opened: re.Match[str], end: int) -> None:
        margin = opened[1] and re.sub(r"[^>\s]", " ", opened[1])
        fence = Fence(start, end, margin + opened[2] + opened[3], margin + opened[2])
        result[start:end] = [fence] * (end - start)

    for number, line in enumerate(lines):
        if "```" not in line and "~~~" not in line:
            continue
        if not opened:
            start, opened = number, _FENCE.match(line)
        elif line == opened[2] or re.fullmatch(rf"[>\s]*{opened[2]}+\s*", line):
            close(opened, number + 1)
            opened = None
    if opened:
        close(opened, len(lines))
    return result


def prose(lines: Sequence[str]) -> Iterator[str]:
    """Yield the lines that are outside code blocks."""
    return (line for line, fence in zip(lines, fences(lines), strict=True) if not fence)


def paragraph_starts(lines: Sequence[str]) -> list[int]:
    """Return the numbers of all lines except those that continue a wrapped paragraph."""
    starts, is_open = [], False
    for number, (line, fence) in enumerate(zip(lines, fences(lines), strict=True)):
        is_apart = fence or is_blank(line)
        if not is_open or is_apart or _BLOCK_START.match(line):
            starts.append(number)
        # The pattern is slow, and only matters if another line follows directly.
        is_open = (
            not is_apart and any(lines[number + 1 : number + 2]) and not _BLOCK_END.fullmatch(line)
        )
    return starts


def unwrapped(lines: Sequence[str]) -> list[str]:
    """Return the lines with each wrapped paragraph joined into one."""
    starts = paragraph_starts(lines)
    return [
        " ".join([lines[start], *(line.lstrip("> ") for line in lines[start + 1 : end])])
        for start, end in itertools.pairwise([*starts, len(lines)])
    ]


def is_blank(line: str) -> bool:
    """Return whether a line holds nothing but whitespace and quote marks."""
    return not line.strip("> \t")


def margin_of(line: str) -> str:
    """Return the spaces and quote marks that a line starts with."""
    return line[: len(line) - len(line.lstrip("> "))]


def footnote_opened_by(line: str) -> str:
    """Return the mark, such as `[^1]`, of the footnote that starts on this line, or else ""."""
    return line.partition(": ")[0] if line.startswith("[^") and ": " in line else ""


def split_links(line: str) -> list[str]:
    """Split a line into text, label, URL, text, label, URL, ..., text. Images count as links."""
    if "](" not in line:
        return [line]
    # Nearly all links are simple, and the full pattern is ten times slower.
    pieces = _SIMPLE_LINK.split(line)
    is_tricky = "``" in line or "![" in line or "\\[" in line or line.count("](") * 3 > len(pieces)
    if not (is_tricky or any(text.count("`") % 2 for text in pieces[::3] if "`" in text)):
        return pieces
    pieces, at = [], 0
    for match in _LINK.finditer(line):
        if not match["ticks"]:
            pieces += [line[at : match.start()], match["label"], match["url"].strip("<>")]
            at = match.end()
    return [*pieces, line[at:]]


def links(line: str) -> Iterator[tuple[str, str]]:
    """Yield the label and the URL of each link and image in a line."""
    pieces = split_links(line)
    for label, url in zip(pieces[1::3], pieces[2::3], strict=True):
        yield from links(label)
        yield label, url


def relink(line: str, target: Callable[[str], str | None]) -> str:
    """Return the line with the URL of each link and image replaced by `target(url)`.

    If that returns no URL, only the label is left.
    """

    def replace(match: re.Match[str]) -> str:
        if match["ticks"]:
            return match[0]
        label, url = relink(match["label"], target), target(match["url"].strip("<>"))
        return f"{match['image']}[{label}]({url})" if url else label

    return _LINK.sub(replace, line) if "](" in line else line


def filter_links(line: str, is_kept: Callable[[str, str, str], bool]) -> str:
    """Return the line with each link that fails `is_kept(label, url, line)` reduced to its label.

    Images always stay.
    """

    def replace(match: re.Match[str]) -> str:
        is_link = not (match["ticks"] or match["image"] or "![" in match["label"])
        is_dropped = is_link and not is_kept(match["label"], match["url"].strip("<>"), line)
        return match["label"] if is_dropped else match[0]

    return _LINK.sub(replace, line) if "](" in line else line


def unlink(line: str) -> str:
    """Return the line with each link reduced to its label."""
    if "](" not in line:
        return line
    pieces = split_links(line)
    del pieces[2::3]
    if "](" in (text := "".join(pieces)):
        pieces[1::2] = map(unlink, pieces[1::2])
        return "".join(pieces)
    return text


def plain_line(line: str) -> str:
    """Return a line of prose without its markup."""
    if not (line := unlink(line))[:1].isalpha() and (marks := _BLOCK_MARK.match(line)):
        line = marks[1] + line[marks.end() :]
    return _INLINE.sub(_unmarked, line) if "`" in line or "*" in line or "\\" in line else line


def _unmarked(inline: re.Match[str]) -> str:
    return (inline["code"] or inline["escaped"] or "").strip()


def plain(markdown: str) -> str:
    """Return Markdown as plain text. Code is indented, and a link's URL follows its label."""

    def spell_out(match: re.Match[str]) -> str:
        label, url = unlink(match["label"] or ""), match["url"]
        return match[0] if match["ticks"] else f"{label} <{url}>" if label != url else url

    lines, result = markdown.split("\n"), []
    for number, (line, fence) in enumerate(zip(lines, fences(lines), strict=True)):
        if not fence and not TABLE_RULE.match(line):
            line = line.replace("\\|", "|") if TABLE_ROW.match(line) else line
            result.append(plain_line(_LINK.sub(spell_out, line)))
        elif fence and number != fence.start and line.rstrip() != fence.closer:
            result.append(f"    {line[len(fence.margin) :]}".rstrip())
    return "\n".join(result)


def code_span(text: str) -> str:
    """Return the text as inline code, whatever backticks it holds."""
    if "`" not in text:
        return f"`{text}`"
    return f"{(ticks := _backticks(text, 1))} {text} {ticks}"


def code_block(code: str, language: str = "") -> list[str]:
    """Return the lines of a fenced code block, whatever backticks the code holds."""
    ticks = _backticks(code, 3)
    return [ticks + language, *code.split("\n"), ticks]


def _backticks(text: str, least: int) -> str:
    """Return a run of at least `least` backticks that is longer than any in the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def escape(text: str) -> str:
    """Return the text escaped so that Markdown shows it as it is, with the fewest backslashes."""
    return _SPECIAL.sub(lambda sign: f"\\{sign[0]}", text) if _MAYBE_SPECIAL.search(text) else text
