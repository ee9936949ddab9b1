"""Lays out the man macros and tbl's tables as a list of blocks, each with its indentation."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from docpeek.plugin import lazy_pattern, limits
from docpeek_processors.formats.man.roff import Line, one_line, plain

Kind = Literal["heading", "tag", "text", "code", "table"]
OPTION_START = lazy_pattern(r"\[?(--?|\+)[\w\[?#@:<]")

_FONTS = {"B": "B", "I": "I", "SB": "B", "SM": "R"}
_ALTERNATING = ("BR", "BI", "IB", "IR", "RB", "RI")
_PARAGRAPHS = ("PP", "P", "LP", "HP", "SY", "YS")
_TAG_LENGTH_MAX = 200
_LEVEL_MAX = 20


@dataclass
class Block:
    """A heading, a list's tag, a paragraph, some lines of code or a table, as roff text."""

    kind: Kind
    level: int  # a block holds those of a higher level that follow it; a heading's is negative
    number: int  # of its first line in the file
    lines: list[str] = field(default_factory=list)  # a table's have tabs between their cells
    opener: str = ""  # the request before it

    @property
    def text(self) -> str:
        text = " ".join(self.lines)
        return re.sub(r"(?<!\\)\\c ", "", text) if "\\c" in text else text


def blocks_of(lines: Iterable[Line], file: str) -> list[Block]:
    """Return a page's blocks. A paragraph that serves as a tag is one."""
    layout, remaining = _Layout(), iter(lines)
    for line in remaining:
        if line.request == "TS":
            layout.start("table", line).lines += _rows(remaining, file)
            layout.current = None
        else:
            layout.add(line)
    blocks = [each for each in layout.blocks if any(map(str.strip, map(plain, each.lines)))]
    for block, after in reversed(list(itertools.pairwise(blocks))):
        if block.kind == "text" and _is_tag(block, after):
            block.kind = "tag"
    return blocks


def _is_tag(block: Block, after: Block) -> bool:
    """Return whether a paragraph names what is indented below it, as DocBook's terms do."""
    is_stacked = after.kind == "tag" and after.level == block.level and after.opener == "br"
    if not (after.level > block.level or is_stacked):
        return False
    text = one_line(block.text)
    if len(text) > _TAG_LENGTH_MAX or re.search(r"\w[:.]$", text):
        return False
    is_term = after.opener == "RS" and after.kind != "code" and not re.search(r"( [a-z]+){4}", text)
    return bool(OPTION_START.match(text)) or is_stacked or is_term


class _Layout:
    """The state of the man macros."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.current: Block | None = None
        self._margin = 0  # how many `.RS` are open
        self._is_hanging = False  # whether text is indented below a tag
        self._is_filled = True
        self._opener: Line | None = None  # the first request since the last text that broke it
        self._font = self._address = ""  # for the next line; of the open link

    def start(self, kind: Kind, line: Line, level: int | None = None) -> Block:
        level = min(self._margin + self._is_hanging, _LEVEL_MAX) if level is None else level
        opener = line if kind in ("heading", "tag") else self._opener or line
        self.current, self._opener = Block(kind, level, opener.number, [], opener.request), None
        self.blocks.append(self.current)
        return self.current

    def add(self, line: Line) -> None:
        request = line.request
        if not request and not line.text.strip():
            self._space(line)
        elif (text := inline(line)) is not None:
            self._write(line, text)
        elif request in _FONTS or request == "ft":
            self._font = rf"\f[{_FONTS.get(request, line.text.strip())}]"
        elif request in ("UR", "MT"):
            self._address = "".join(line.arguments[:1])
        elif request in ("UE", "ME"):
            self._write(line, f"⟨{self._address}⟩{''.join(line.arguments)}")
        elif request in ("SH", "SS"):
            self._margin, self._is_hanging, self._is_filled = 0, False, True
            self.start("heading", line, -2 if request == "SH" else -1)
            self._write(line, " ".join(line.arguments))
        elif request in ("TP", "TQ", "IP"):
            self._is_hanging = True
            self._break(line)
            if tag := request != "IP" or "".join(line.arguments[:1]):
                self.start("tag", line, min(self._margin, _LEVEL_MAX))
                self._write(line, "" if tag is True else tag)
        elif request in _PARAGRAPHS:
            self._is_hanging = False
            self._break(line)
            self._write(line, " ".join(line.arguments) if request == "SY" else "")
        elif request in ("RS", "RE"):
            self._margin = max(0, self._margin + (1 if request == "RS" else -1))
            self._is_hanging, self._opener = False, None
            self._break(line)
        elif request in ("nf", "EX", "fi", "EE"):
            self._is_filled = request in ("fi", "EE")
            self._break(line)
        elif request == "sp" or (request in ("br", "ti", "in") and self._is_filled):
            self._space(line)

    def _break(self, line: Line) -> None:
        if self.current and not self.current.lines and line.request in ("nf", "fi", "br", "in"):
            return  # a tag is still to come
        self.current = None
        if not self._opener or self._opener.request == "RE":
            self._opener = line

    def _space(self, line: Line) -> None:
        if self.current and self.current.kind == "code":
            self.current.lines.append("")
        else:
            self._break(line)

    def _write(self, line: Line, text: str) -> None:
        if not text:
            return
        block = self.current
        # An indented line starts anew. Below an option, it is how converted Markdown describes it.
        is_second = block and block.kind == "text" and len(block.lines) == 1 and text[0] in " \t"
        if block and is_second and OPTION_START.match(one_line(block.text)):
            self._is_hanging, block = True, None
        block = block or self.start("text" if self._is_filled else "code", line)
        if self._font and not line.request:
            text = rf"{self._font}{text}\fR"
        block.lines.append(text)
        self._font = ""
        if block.kind in ("heading", "tag") and not re.search(r"\\c(\\f.)?$", text):
            self.current = None


def inline(line: Line) -> str | None:
    """Return the text of a line, or of a macro that only sets its arguments in some fonts."""
    if not line.request:
        return line.text
    if line.request in _FONTS and line.text:
        text = rf"\f{_FONTS[line.request]}{' '.join(line.arguments)}\fR"
    elif line.request in _ALTERNATING:
        pairs = zip(itertools.cycle(line.request), line.arguments)
        text = "".join(rf"\f{font}{word}" for font, word in pairs) + r"\fR"
    elif line.request in ("OP", "MR", "URL", "MTO"):
        first, second, after, *_ = *line.arguments, "", "", ""
        forms = {"OP": f"[{first} {second}".rstrip() + "]", "MR": rf"\fB{first}\fR({second})"}
        text = forms.get(line.request, f"{second} ⟨{first}⟩") + after
    else:
        return None
    return text.replace(r"\c\fR", r"\fR\c")


def _rows(lines: Iterator[Line], file: str) -> list[str]:
    """Read a table as far as its end, and return its rows."""
    rows: list[str] = []
    tab, is_format, is_open = "\t", True, False
    for line in itertools.takewhile(lambda each: each.request != "TE", lines):
        if (text := inline(line)) is None:
            is_format |= line.request == "T&"
            continue
        text = text.rstrip(" ")
        if is_format:
            tab = found[1] if (found := re.search(r"tab ?\((.)\)", text)) else tab
            is_format = not text.rstrip().endswith(".")
        elif is_open and not text.startswith("T}"):
            rows[-1] += " " + text.replace("\t", " ")
        elif text.strip() not in ("_", "=", ""):
            row = text.removeprefix("T}").removesuffix("T{").replace(tab, "\t")
            rows.append(rows.pop() + row if is_open else row)
            is_open = text.endswith("T{")
    limits.TABLE.check(len(rows) * max((row.count("\t") for row in rows), default=0), file)
    return rows
