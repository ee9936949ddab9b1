"""The parts of one unit's text: parameters, fields, options, table rows and examples.

They are found in its Markdown, so every format has them.
"""

import itertools
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from docpeek.analysis.identifiers import squash, undecorated
from docpeek.analysis.parts import prose
from docpeek.analysis.parts.structure import Part, is_of_examples, parts_of
from docpeek.analysis.signatures import Parameter, parameters_in, spread_out
from docpeek.model import markdown
from docpeek.model.memo import lazy

SIGNATURE = "signature"
_EXAMPLES = "examples"
_UNLISTED = re.compile(r"_|v?\d+\.\d+(\.\d+)?\b")  # private members, and the rows of a history


class Piece(NamedTuple):
    """The text of one part, under the name that finds it."""

    name: str
    lines: list[str]  # none, of a parameter that only the signature has
    is_in_passing: bool = False  # whether they only mention it


class Parts:
    def __init__(self, lines: Sequence[str], signature: str) -> None:
        self._lines, self._signature = lines, signature

    @lazy
    def marked(self) -> list[Part]:
        return parts_of(self._lines)

    @lazy
    def parameters(self) -> dict[str, Parameter]:
        return parameters_in(self._signature)

    @lazy
    def _in_prose(self) -> dict[str, None]:
        return dict.fromkeys([*self.parameters, *prose.introduced(self._lines)])

    def has_joined(self, words: Sequence[str]) -> bool:
        """Whether a name may be made of two of these that follow each other. It is quick."""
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
        """Of all that there are, but for those of its members."""
        titles = [
            part.name
            for part in self.marked
            if part.kind == "division" and not part.owner and not is_of_examples(part.name)
        ]
        more = [_EXAMPLES] * bool(self._examples()) + [SIGNATURE] * bool(self._signature)
        return list(dict.fromkeys([*self.terms, *titles, *more]))

    def named(self, name: str) -> list[Piece]:
        """Several, if it has no such part itself and several of its members or entries do."""
        name = name.strip()
        if name.lower() in (_EXAMPLES, "example") and name not in self.terms:
            return [Piece(_EXAMPLES, lines)] if (lines := self._examples()) else []
        fitting = self._fitting(name)
        own = [part for part in fitting if not part.owner]
        declared = [each for each in self._in_prose if squash(each) == squash(name.lstrip("*"))]
        if declared and not any(map(self._has_text, own)):
            parameter = name if name in declared else declared[0]
            about = prose.about_parameters(self._lines, self._in_prose)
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
        """The name of the innermost entry or row that holds a line, if one does."""
        holding = (p for p in self.marked if p.start <= line < p.end and p.kind in ("entry", "row"))
        return ["", *(part.name for part in holding)][-1]

    def subject_of(self, paragraph: str) -> str:
        """The one parameter that running text opens with, unless that has an entry."""
        names = prose.opening_mentions(paragraph, self._in_prose)
        return names[0] if len(names) == 1 and not self._fitting(names[0]) else ""

    @lazy
    def _members(self) -> set[str]:
        return {part.name for part in self.marked if part.kind == "member"}

    def _is_of_member(self, part: Part) -> bool:
        return part.owner in self._members or part.owner.partition(".")[0] in self._members

    def _fitting(self, name: str) -> list[Part]:
        """Case and dashes count only where they tell two parts apart, as with `-c` and `-C`."""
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
        """Those under such a title, else all of its code. Its own go before its members'."""
        titled = [p for p in self.marked if p.kind == "division" and is_of_examples(p.names[0])]
        first_member = next((p.start for p in self.marked if p.kind == "member"), len(self._lines))
        own_text = self._lines[:first_member]
        return (
            self._text([part for part in titled if not part.owner])
            or self._joined(prose.code_blocks(own_text, self._signature))
            or self._joined(prose.code_blocks(self._lines, self._signature))
        )

    def _text(self, parts: Sequence[Part]) -> list[str]:
        """Namesakes under several titles, as in a request and its response, come with those."""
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
    return squash(undecorated(name).lstrip("*"))
