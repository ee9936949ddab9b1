"""What a role, such as "method" or "label", means: by default, and in a processor's language."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

# What a role means to docpeek, whatever a site calls it.
Kind = Literal[
    "heading",  # a place in the text, and not a thing that the text defines
    "passage",  # the text at an anchor that opens no unit
    "term",  # a word in a glossary
    "module",  # holds objects that are listed by themselves
    "member",  # belongs to a class or the like, and is named with it
    "parameter",  # listed under its function's anchor
    "object",  # anything else
]

PAGE, SECTION, PASSAGE = "page", "section", "passage"
LISTING = "listing"  # only lists or repeats other units, so it is extracted but never ranked
_KINDS: dict[str, Kind] = {
    PAGE: "heading",
    SECTION: "heading",
    LISTING: "heading",
    "doc": "heading",
    "label": "heading",
    PASSAGE: "passage",
    "term": "term",
    "module": "module",
    "method": "member",
    "attribute": "member",
    "property": "member",
}
# A role that ends in one of these, as "classmethod" does, belongs to something callable.
CALLABLE_ROLES = ("function", "method", "macro", "command")
# The kinds that have a title in place of a name.
PROSE_KINDS: tuple[Kind, ...] = ("heading", "passage", "term")


class Spelling(NamedTuple):
    """A pattern for other ways to write the name of the object at a URL.

    A match in which one of the pattern's groups takes part is only a guess. Of several patterns
    that match, those with the fewest groups count.
    """

    url: str  # as its entry has it
    pattern: str  # a regular expression for the whole term
    words: Sequence[str] = ()  # words in every match, so that most patterns are never compiled


@dataclass(frozen=True)
class Language:
    """The naming rules of a site: how members are spelt, and what its own roles mean."""

    separators: tuple[str, ...] = ("::", ".")
    roles: Mapping[str, Kind] = field(default_factory=dict)
    # Maps a name that code uses, such as `np`, to the listed names that it may stand for; "" is the
    # top level. A key that ends in the separator, as a variable's does, applies only before a
    # member.
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    spellings: Sequence[Spelling] = ()

    @property
    def separator(self) -> str:
        """The separator to write names with."""
        return self.separators[0] if self.separators else "."

    def kind(self, role: str) -> Kind:
        """Return what a role means in this language."""
        return self.roles.get(role) or _KINDS.get(role, "object")

    def owner_of(self, name: str) -> str:
        """Return a name without its last part, or "" if it has only one."""
        owners = (name.rpartition(separator)[0] for separator in self.separators)
        return max(owners, key=len, default="")

    def parts(self, name: str) -> list[str]:
        """Return a name's parts, outermost first."""
        pattern = "|".join(map(re.escape, sorted(self.separators, key=len, reverse=True)))
        return re.split(pattern, name) if pattern else [name]

    def member_prefixes(self, name: str) -> tuple[str, ...]:
        """Return the strings that the name of a member of `name` may start with."""
        return tuple(name + separator for separator in self.separators)

    def expansions(self, name: str) -> list[str]:
        """Return the names that result from expanding the longest alias that a name starts with.

        With `np` as an alias of `numpy`, `np.sum` gives `numpy.sum`.
        """
        start, meanings = name, self.aliases.get(name, ())
        while not meanings and (start := self.owner_of(start)):
            meanings = [*self.aliases.get(start + self.separator, ()), *self.aliases.get(start, ())]
        rest = name.removeprefix(start)
        return [(meaning + rest).removeprefix(self.separator) for meaning in meanings]
