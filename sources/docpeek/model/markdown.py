"""Recognising code, links and markup in lines of Markdown."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

_FENCE = re.compile(r"((?:[>\s]|[-*+] |\d+[.)] )*+)(`{3,}+(?!.*`)|~{3,})(.*)")
_CODE = r"(?<![\\`])(?P<ticks>`++)(?P<code>.{1,2000}?)(?<!`)(?P=ticks)(?!`)"
_LABEL = r"(?:[^\[\]\\]|\\.|\[[^\[\]]*+\](?:\([^()\s]*+\))?)*+"
_TARGET = r"(?P<url><[^<>]*+>|(?:[^()\s]|\([^()\s]*+\))*+)(?: +(?:\"[^\"]*+\"|'[^']*+'))?"
# Code spans come first, so that what looks like a link inside one is passed over.
_LINK = re.compile(rf"{_CODE}|(?<!\\)(?P<image>!?)\[(?P<label>{_LABEL})\]\({_TARGET}\)")
_SIMPLE_LINK = re.compile(r"\[([^\[\]]*)\]\(([^()\s<]*)\)")
# Each branch starts with its sign and then looks back, so that a search can skip to the signs.
_INLINE = re.compile(
    r"`(?<![\\`]`)(?P<more>`*+)(?P<code>.{1,2000}?)(?<!`)`(?P=more)(?!`)"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|\*(?<![\w*]\*)\*{0,2}(?=\S)|\*(?<=\S\*)\*{0,2}(?![\w*])"
)
_BLOCK_MARK = re.compile(r"(\s*)(?:> ?)*(?:#{1,6} )?")
# A block's marker, or a docstring's field: `:param x:`, `x : int`, `    x (int): ...`.
_OPENER = re.compile(
    r"[> ]*+([-*+] |\d+[.)] |#{1,6} |\||:\w|\.\. |[\w*, ]{1,60} : )"
    r"| ++[\w*]++( \(.{0,200}\))?:( |$)"
)
_CLOSED = re.compile(r"[> ]*+(#{1,6} .*|\|.*|[\w*, ]{1,60} : .*|.*(  |\\))")
HEADING = re.compile(r"[> ]*#{1,6} ")
TABLE_ROW = re.compile(r"[> ]*\|")
TABLE_RULE = re.compile(r"[> ]*\|(?: *:?-+:? *\|)+$")

LinkTest = Callable[[str, str, str], bool]  # of a label, its URL and its line


class Fence(NamedTuple):
    """A code block's lines, from its opening fence to just past its closing one."""

    start: int
    end: int
    opener: str
    closer: str

    @property
    def margin(self) -> str:
        return self.closer.rstrip("`~")


def fences(lines: Sequence[str]) -> list[Fence | None]:
    """For each line, the code block that it belongs to."""
    result: list[Fence | None] = [None] * len(lines)
    start, opened = 0, None

    def close(opened: re.Match[str], end: int) -> None:
        margin = re.sub(r"[^>\s]", " ", opened[1])
        fence = Fence(start, end, margin + opened[2] + opened[3], margin + opened[2])
        result[start:end] = [fence] * (end - start)

    for number, line in enumerate(lines):
        if "```" not in line and "~~~" not in line:
            continue
        if not opened:
            start, opened = number, _FENCE.match(line)
        elif re.fullmatch(rf"[>\s]*{opened[2]}+\s*", line):
            close(opened, number + 1)
            opened = None
    if opened:
        close(opened, len(lines))
    return result


def prose(lines: Sequence[str]) -> Iterator[str]:
    return (line for line, fence in zip(lines, fences(lines), strict=True) if not fence)


def paragraph_starts(lines: Sequence[str]) -> list[int]:
    """The numbers of the lines that do not merely go on with a wrapped paragraph."""
    starts, is_open = [], False
    for number, (line, fence) in enumerate(zip(lines, fences(lines), strict=True)):
        is_apart = fence or is_blank(line)
        if not is_open or is_apart or _OPENER.match(line):
            starts.append(number)
        # The pattern is slow, and only matters if another line follows directly.
        is_open = (
            not is_apart and any(lines[number + 1 : number + 2]) and not _CLOSED.fullmatch(line)
        )
    return starts


def unwrapped(lines: Sequence[str]) -> list[str]:
    """With each paragraph on one line."""
    starts = paragraph_starts(lines)
    return [
        " ".join([lines[start], *(line.lstrip("> ") for line in lines[start + 1 : end])])
        for start, end in itertools.pairwise([*starts, len(lines)])
    ]


def is_blank(line: str) -> bool:
    return not line.strip("> \t")


def margin_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip("> "))]


def footnote_opened_by(line: str) -> str:
    """The mark of the footnote whose text starts on this line, if one does."""
    return line.partition(": ")[0] if line.startswith("[^") and ": " in line else ""


def split_links(line: str) -> list[str]:
    """Text, label, URL, text, label, URL, …, text. Images count as links."""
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
    """(label, URL) of each link and image."""
    pieces = split_links(line)
    for label, url in zip(pieces[1::3], pieces[2::3], strict=True):
        yield from links(label)
        yield label, url


def relink(line: str, target: Callable[[str], str | None]) -> str:
    """The line with a new URL for each link and image. One that gets none leaves its label."""

    def replace(match: re.Match[str]) -> str:
        if match["ticks"]:
            return match[0]
        label, url = relink(match["label"], target), target(match["url"].strip("<>"))
        return f"{match['image']}[{label}]({url})" if url else label

    return _LINK.sub(replace, line) if "](" in line else line


def with_links(line: str, is_kept: LinkTest) -> str:
    """The line with its images, and only those links that pass the test."""

    def replace(match: re.Match[str]) -> str:
        is_link = not (match["ticks"] or match["image"] or "![" in match["label"])
        is_dropped = is_link and not is_kept(match["label"], match["url"].strip("<>"), line)
        return match["label"] if is_dropped else match[0]

    return _LINK.sub(replace, line) if "](" in line else line


def unlink(line: str) -> str:
    """The line with each link reduced to its label."""
    if "](" not in line:
        return line
    pieces = split_links(line)
    del pieces[2::3]
    if "](" in (text := "".join(pieces)):
        pieces[1::2] = map(unlink, pieces[1::2])
        return "".join(pieces)
    return text


def plain_line(line: str) -> str:
    """A line of prose without its markup."""
    if marks := _BLOCK_MARK.match(line := unlink(line)):
        line = marks[1] + line[marks.end() :]
    return _INLINE.sub(lambda match: (match["code"] or match["escaped"] or "").strip(), line)


def plain(markdown: str) -> str:
    """Text without markup. Code is indented, and a link's URL follows its label."""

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
    if "`" not in text:
        return f"`{text}`"
    return f"{(ticks := _ticks(text, 1))} {text} {ticks}"


def code_block(code: str, language: str = "") -> list[str]:
    ticks = _ticks(code, 3)
    return [ticks + language, *code.split("\n"), ticks]


def _ticks(text: str, least: int) -> str:
    """A run of backticks that is longer than any in the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


_SPECIAL = re.compile(
    r"`|\*|\\(?=[!-/:-@\[-`{-~]|$)|_(?<![^\W_]_)|_(?![^\W_])|<(?=[A-Za-z/!?]|$)|&(?=#?\w+;)"
    r"|\((?<=\]\()|:(?<=\]:)|~(?=~)|\[(?=\^)"
)
_MAYBE_SPECIAL = re.compile(r"[`*\\_<&\]~]")


def escape(text: str) -> str:
    """Text that Markdown will show as it is, with as few backslashes as that takes."""
    return _SPECIAL.sub(lambda sign: f"\\{sign[0]}", text) if _MAYBE_SPECIAL.search(text) else text
