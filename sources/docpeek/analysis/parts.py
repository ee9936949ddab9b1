"""The parts of one unit: its parameters, fields, options, table rows and examples.

Parameters come from its symbol. The rest is found in its text, so every format has parts.
"""

import itertools
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from docpeek.analysis.identifiers import fold_identifier, strip_decoration
from docpeek.analysis.part_structure import Part, is_of_examples, parts_of
from docpeek.analysis.signatures import spread_out
from docpeek.model import markdown
from docpeek.model.api import Symbol
from docpeek.model.memo import lazy, lazy_pattern
from docpeek.model.query import checkpoint
from docpeek.model.text import split_sentences

SIGNATURE = "signature"
SOURCE = "source"
EXAMPLES = "examples"
_UNLISTED = lazy_pattern(r"_|v?\d+\.\d+(\.\d+)?\b")  # private members, and the rows of a history
# `*name*`, `` `name` `` or `` `name=value` ``
_MENTION = lazy_pattern(r"\*(?:\\\*)*((?:\w|\\_)+)\*|`\**(\w+)(?:=[^`]*)?`")
_VERSION_NOTE = lazy_pattern(r"(New|Added|Changed|Deprecated) (in|since)\b|Availability")
_INTRODUCTION = lazy_pattern(
    r"(?:The|If the) [*`]+(\w+)[*`]+ (?:option|argument|parameter|keyword)"
)
_LEAD_IN_MAX = 400


class Piece(NamedTuple):
    """The text of one part, under the name that finds it."""

    name: str
    lines: list[str]  # none, of a parameter that only the signature has
    is_in_passing: bool = False  # whether they only mention it


class Parts:
    """Finds the parts in a unit's lines by their names."""

    def __init__(self, lines: Sequence[str], symbol: Symbol) -> None:
        self._lines, self._signature, self.parameters = lines, symbol.text, symbol.parameters
        self._has_source = bool(symbol.span)

    @lazy
    def marked(self) -> list[Part]:
        """The parts that have a heading, a label, an item or a row of their own."""
        return parts_of(self._lines)

    @lazy
    def _in_prose(self) -> dict[str, None]:
        """The names that running text may describe."""
        return dict.fromkeys([*self.parameters, *_introduced(self._lines)])

    def has_joined(self, words: Sequence[str]) -> bool:
        """Return quickly whether a name may be made of two of these words in a row."""
        text = "".join([self._signature, *self._lines]).replace("\\", "").replace("-", "_")
        return any(f"{one}_{other}" in text for one, other in itertools.pairwise(words))

    @lazy
    def terms(self) -> list[str]:
        """The names of its parameters, fields, options and rows, the outermost first."""
        found = [p for p in self.marked if p.kind != "division" and not self._is_of_member(p)]
        found = [p for p in found if not _UNLISTED.match(p.names[0]) or p.kind == "entry"]
        own = [part.name for part in found if not part.owner]
        taken = {name for part in found if not part.owner for name in part.names}
        declared = [name for name in self._in_prose if name.isidentifier() and name not in taken]
        return list(dict.fromkeys([*own, *declared, *(part.name for part in found)]))

    @lazy
    def names(self) -> list[str]:
        """The names of all its parts, but not those of its members' parts."""
        titles = [
            part.name
            for part in self.marked
            if part.kind == "division" and not part.owner and not is_of_examples(part.name)
        ]
        more = [EXAMPLES] * bool(self._examples()) + [SIGNATURE] * bool(self._signature)
        return list(dict.fromkeys([*self.terms, *titles, *more, *[SOURCE] * self._has_source]))

    def named(self, name: str) -> list[Piece]:
        """Return the part of that name, or else those of the members and entries that have one."""
        name = name.strip()
        if name.lower() in (EXAMPLES, "example") and name not in self.terms:
            return [Piece(EXAMPLES, lines)] if (lines := self._examples()) else []
        fitting = self._fitting(name)
        own = [part for part in fitting if not part.owner]
        declared = [
            each
            for each in self._in_prose
            if fold_identifier(each) == fold_identifier(name.lstrip("*"))
        ]
        if declared and not any(map(self._has_text, own)):
            parameter = name if name in declared else declared[0]
            about = _about_parameters(self._lines, self._in_prose)
            blocks, is_in_passing = about.get(parameter, ([], True))
            return [Piece(parameter, self._joined(blocks), is_in_passing)]
        if not fitting and name.lower() == SIGNATURE and self._signature:
            return [Piece(SIGNATURE, markdown.code_block("\n".join(spread_out(self._signature))))]
        # An entry of its own text, such as `options.flag`, goes before one of a member's.
        nearest = own or [part for part in fitting if not self._is_of_member(part)] or fitting
        by_owner: dict[str, list[Part]] = {}
        for part in list(filter(self._has_text, nearest)) or nearest:
            by_owner.setdefault(part.owner, []).append(part)
        return [Piece(each[0].name, self._text(each)) for each in by_owner.values()]

    def entry_at(self, line: int) -> str:
        """Return the name of the innermost entry or row that holds a line, if one does."""
        holding = (p for p in self.marked if p.start <= line < p.end and p.kind in ("entry", "row"))
        return ["", *(part.name for part in holding)][-1]

    def subject_of(self, paragraph: str) -> str:
        """Return the one parameter that running text opens with, unless that has an entry."""
        names = _opening_mentions(paragraph, self._in_prose)
        return names[0] if len(names) == 1 and not self._fitting(names[0]) else ""

    @lazy
    def _members(self) -> set[str]:
        return {part.name for part in self.marked if part.kind == "member"}

    def _is_of_member(self, part: Part) -> bool:
        return part.owner in self._members or part.owner.partition(".")[0] in self._members

    def _fitting(self, name: str) -> list[Part]:
        """Return the parts with a name. Case and dashes count only to tell `-c` from `-C`."""
        for form in (str, _loosely):
            wanted = form(name)
            found = [
                part
                for part in self.marked
                if any(wanted in (form(each), form(f"{part.owner}.{each}")) for each in part.names)
            ]
            if found:
                return found
        return []

    def _has_text(self, part: Part) -> bool:
        return any(line[:1] not in "#" for line in self._lines[part.start : part.end])

    def _examples(self) -> list[str]:
        """Return the text titled as examples, else all code. Its own goes before its members'."""
        titled = [p for p in self.marked if p.kind == "division" and is_of_examples(p.names[0])]
        first_member = next((p.start for p in self.marked if p.kind == "member"), len(self._lines))
        own_text = self._lines[:first_member]
        return (
            self._text([part for part in titled if not part.owner])
            or self._joined(_code_blocks(own_text, self._signature))
            or self._joined(_code_blocks(self._lines, self._signature))
        )

    def _text(self, parts: Sequence[Part]) -> list[str]:
        """Return the parts' lines. Namesakes under several titles come with those."""
        is_scattered = len({part.division for part in parts if part.kind != "division"}) > 1
        blocks: list[list[int]] = []
        for part, before in zip(parts, [None, *parts], strict=False):
            if before and part.end <= max(block[-1] + 1 for block in blocks[-2:]):
                continue  # it is inside the one before
            if before and part.context and part.context == before.context:
                blocks[-1].append(part.start)
                continue
            has_new_title = not before or before.division != part.division
            if is_scattered and has_new_title and part.division is not None:
                blocks.append([part.division])
            blocks.append([*part.context, *range(part.start, part.end)])
        return self._joined(blocks)

    def _joined(self, blocks: Iterable[Iterable[int]]) -> list[str]:
        texts = ("\n".join(self._lines[number] for number in block) for block in blocks)
        text = "\n\n".join(textwrap.dedent(text).strip("\n") for text in texts)
        return text.split("\n") if text else []


def _loosely(name: str) -> str:
    return fold_identifier(strip_decoration(name).lstrip("*"))


def _blocks_of(lines: Sequence[str]) -> list[range]:
    """Return the runs of lines between blank ones. A code block is one, whatever it holds."""
    fences = markdown.fences(lines)

    def key(number: int) -> object:
        return fence.start if (fence := fences[number]) else "text" * bool(lines[number].strip())

    runs = (list(run) for kind, run in itertools.groupby(range(len(lines)), key) if kind != "")
    return [range(run[0], run[-1] + 1) for run in runs]


class _About(NamedTuple):
    """The blocks of running text that are about one parameter."""

    blocks: list[range]
    is_in_passing: bool  # whether it opens none of them


def _introduced(lines: Sequence[str]) -> list[str]:
    """Return the names with which a sentence opens, as in "The `X` option"."""
    own = itertools.takewhile(lambda line: not _is_member(line), markdown.prose(lines))
    return [name for line in own for name in _INTRODUCTION.findall(line)]


def _is_member(line: str) -> bool:
    """Return whether a line is a member's heading, after which the text is about that member."""
    return line.startswith("#") and "`" in line


def _about_parameters(lines: Sequence[str], names: Collection[str]) -> dict[str, _About]:
    """Return for each parameter the paragraphs that open with it, with their lists and code.

    One that opens no paragraph gets those that mention it.
    """
    leading: dict[str, list[range]] = {}
    passing: dict[str, list[range]] = {}
    subjects: list[str] = []
    fences = markdown.fences(lines)
    for block in _blocks_of(lines):
        checkpoint()
        is_code = bool(fences[block.start])
        text = "" if is_code else " ".join(markdown.unlink(lines[number]) for number in block)
        if _is_member(text):
            break
        if not (is_code or text.startswith(("- ", ">", " ", "|"))):
            goes_on = text.startswith("Availability")
            subjects = _opening_mentions(text, names) or (subjects if goes_on else [])
        for name in subjects:
            leading.setdefault(name, []).append(block)
        for name in _mentioned(text, names):
            passing.setdefault(name, []).append(block)
    return {name: _About(blocks, True) for name, blocks in passing.items()} | {
        name: _About(blocks, False)
        for name, blocks in leading.items()
        if not all(_VERSION_NOTE.match(lines[block.start]) for block in blocks)
    }


def _opening_mentions(paragraph: str, names: Collection[str]) -> list[str]:
    """Return the names that a paragraph's first sentence has in italics or as code."""
    found = _mentioned(split_sentences(markdown.unlink(paragraph))[0], names)
    return found[:1] if _VERSION_NOTE.match(paragraph) else found


def _mentioned(text: str, names: Collection[str]) -> list[str]:
    found = ((match[1] or match[2]).replace("\\", "") for match in _MENTION.finditer(text))
    return [name for name in dict.fromkeys(found) if name in names]


def _code_blocks(lines: Sequence[str], signature: str) -> Iterator[range]:
    """Yield each block of code, after the paragraph that leads up to it. A declaration is none."""
    fences, declared = markdown.fences(lines), "".join(signature.split())
    for before, block in itertools.pairwise([range(0), *_blocks_of(lines)]):
        code = "".join("".join(lines[block.start + 1 : block.stop - 1]).split())
        if fences[block.start] and code not in declared:
            lead_in = " ".join(lines[number] for number in before if not fences[number])
            if lead_in.endswith(":") and len(markdown.unlink(lead_in)) < _LEAD_IN_MAX:
                yield before
            yield block
