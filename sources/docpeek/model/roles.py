"""What a role means: the table that all sites share, and what a processor adds to it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal[
    "heading",  # a place in the text, and not a thing that the text defines
    "passage",  # the text at an anchor that opens no unit
    "term",  # a word in a glossary
    "module",  # holds objects that are listed by themselves
    "member",  # known only together with its owner
    "parameter",  # listed under its function's anchor
    "object",  # anything else
]

PAGE, SECTION, PASSAGE = "page", "section", "passage"
LISTING = "listing"  # what only lists or repeats other units: it can be extracted, but is no answer
ROUGH = "rough"  # a title that was only skimmed: its page tells its true name, role and anchor
_KINDS: dict[str, Kind] = {
    PAGE: "heading",
    SECTION: "heading",
    LISTING: "heading",
    ROUGH: "heading",
    "doc": "heading",
    "label": "heading",
    PASSAGE: "passage",
    "term": "term",
    "module": "module",
    "method": "member",
    "attribute": "member",
    "property": "member",
}
CALLED = ("function", "method", "macro", "command")  # how the roles of what is called end
PROSE: tuple[Kind, ...] = ("heading", "passage", "term")  # these go by a title, not by a name


class Spelling(NamedTuple):
    """Other ways to write the name of the object at a URL.

    A match in which one of the pattern's groups takes part is only a guess. Of several patterns
    that match, those with the fewest groups count.
    """

    url: str  # as its entry has it
    pattern: str  # a regular expression for the whole term
    words: Sequence[str] = ()  # what every match holds, which spares compiling most patterns


@dataclass(frozen=True)
class Language:
    """How a site spells the names of members, and what its own roles mean."""

    separators: tuple[str, ...] = ("::", ".")
    roles: Mapping[str, Kind] = field(default_factory=dict)
    # By what code calls a thing, the listed names that it may stand for; "" is the top level.
    # A key that ends in the separator, as a variable's does, holds only before a member.
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    spellings: Sequence[Spelling] = ()

    @property
    def separator(self) -> str:
        """The one to write names with."""
        return self.separators[0] if self.separators else "."

    def kind(self, role: str) -> Kind:
        return self.roles.get(role) or _KINDS.get(role, "object")

    def owner_of(self, name: str) -> str:
        owners = (name.rpartition(separator)[0] for separator in self.separators)
        return max(owners, key=len, default="")

    def parts(self, name: str) -> list[str]:
        """A name's parts, outermost first."""
        pattern = "|".join(map(re.escape, sorted(self.separators, key=len, reverse=True)))
        return re.split(pattern, name) if pattern else [name]

    def member_prefixes(self, name: str) -> tuple[str, ...]:
        return tuple(name + separator for separator in self.separators)

    def expansions(self, name: str) -> list[str]:
        """The name with each thing in place of its start that this may stand for."""
        start, meanings = name, self.aliases.get(name, ())
        while not meanings and (start := self.owner_of(start)):
            meanings = [*self.aliases.get(start + self.separator, ()), *self.aliases.get(start, ())]
        rest = name.removeprefix(start)
        return [(meaning + rest).removeprefix(self.separator) for meaning in meanings]
