"""The parts that a text does not mark: what it says of a parameter in passing, and its code."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from docpeek.model import markdown
from docpeek.model.query import checkpoint
from docpeek.model.text import sentences_of

_MENTION = re.compile(r"\*(?:\\\*)*((?:\w|\\_)+)\*|`\**(\w+)(?:=[^`]*)?`")
_VERSION_NOTE = re.compile(r"(New|Added|Changed|Deprecated) (in|since)\b|Availability")
_INTRODUCTION = re.compile(r"(?:The|If the) [*`]+(\w+)[*`]+ (?:option|argument|parameter|keyword)")
_LEAD_IN_MAX = 400


def _blocks_of(lines: Sequence[str]) -> list[range]:
    """The runs of lines between blank ones. A code block is one, whatever it holds."""
    fences = markdown.fences(lines)

    def key(number: int) -> object:
        return fence.start if (fence := fences[number]) else "text" * bool(lines[number].strip())

    runs = (list(run) for kind, run in itertools.groupby(range(len(lines)), key) if kind != "")
    return [range(run[0], run[-1] + 1) for run in runs]


class About(NamedTuple):
    blocks: list[range]
    is_in_passing: bool  # whether it opens none of them


def introduced(lines: Sequence[str]) -> list[str]:
    """The names with which a sentence opens, as in "The `X` option"."""
    own = itertools.takewhile(lambda line: not _is_member(line), markdown.prose(lines))
    return [name for line in own for name in _INTRODUCTION.findall(line)]


def _is_member(line: str) -> bool:
    """Its parameters are its own."""
    return line.startswith("#") and "`" in line


def about_parameters(lines: Sequence[str], names: Collection[str]) -> dict[str, About]:
    """For each parameter, the paragraphs that open with it and the lists and code that follow them.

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
            subjects = opening_mentions(text, names) or (subjects if goes_on else [])
        for name in subjects:
            leading.setdefault(name, []).append(block)
        for name in _mentioned(text, names):
            passing.setdefault(name, []).append(block)
    return {name: About(blocks, True) for name, blocks in passing.items()} | {
        name: About(blocks, False)
        for name, blocks in leading.items()
        if not all(_VERSION_NOTE.match(lines[block.start]) for block in blocks)
    }


def opening_mentions(paragraph: str, names: Collection[str]) -> list[str]:
    found = _mentioned(sentences_of(markdown.unlink(paragraph))[0], names)
    return found[:1] if _VERSION_NOTE.match(paragraph) else found


def _mentioned(text: str, names: Collection[str]) -> list[str]:
    found = ((match[1] or match[2]).replace("\\", "") for match in _MENTION.finditer(text))
    return [name for name in dict.fromkeys(found) if name in names]


def code_blocks(lines: Sequence[str], signature: str) -> Iterator[range]:
    """Each with the paragraph that leads up to it. A mere declaration is left out."""
    fences, declared = markdown.fences(lines), "".join(signature.split())
    for before, block in itertools.pairwise([range(0), *_blocks_of(lines)]):
        code = "".join("".join(lines[block.start + 1 : block.stop - 1]).split())
        if fences[block.start] and code not in declared:
            lead_in = " ".join(lines[number] for number in before if not fences[number])
            if lead_in.endswith(":") and len(markdown.unlink(lead_in)) < _LEAD_IN_MAX:
                yield before
            yield block
