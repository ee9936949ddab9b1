"""The names and words that a site publishes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from docpeek.model.roles import Kind, Language

_STANDARD_ROLES = {"term": 2, "label": 3, "doc": 4}


class Entry(NamedTuple):
    """One name of a site.

    An entry with a domain is an inventory's: its name is its content ID's object. One without
    is a mere title, and its URL serves instead.
    """

    name: str
    role: str
    url: str  # relative to the root, with its anchor
    domain: str = ""
    title: str = ""
    # 0 important, 1 normal, 2 minor, 3 internal, -1 left out of the site's own search
    priority: int = 1


@dataclass(frozen=True)
class Catalogue:
    """The names and pages that a site publishes."""

    entries: Sequence[Entry]
    pages: Sequence[str] = ()  # those that no entry points at
    project: str = ""
    version: str = ""
    complete: bool = True  # False if more pages may be found by following links
    members: bool = False  # True if a type's page defines members that are not listed here
    language: Language = field(default_factory=Language)
    lists_all: bool = False  # True if no public name is left out, so that one can be denied


class Passage(NamedTuple):
    """A heading, an index entry or a section, as a site's search index has it."""

    url: str
    title: str
    text: str = ""


@dataclass(frozen=True)
class SearchIndex:
    """What a site publishes about the words on its pages. It is read only for questions."""

    passages: Sequence[Passage] = ()
    pages: Sequence[str] = ()
    words: Mapping[str, Sequence[int]] = field(default_factory=dict)  # stem: positions in `pages`
    coverage: str = "catalogue"  # "full" if the processor read every page; "partial" if titles only


class SiteEntry(NamedTuple):
    """An entry that has its place in a site: a URL below the root, and a content ID."""

    name: str
    role: str
    url: str
    domain: str = ""
    title: str = ""
    priority: int = 1
    owns_name: bool = False  # whether the bare name, in a content ID, means this entry
    kind: Kind = "object"  # what the role means in the site's language

    @property
    def object(self) -> str:
        return self.name if self.owns_name else f"./{self.url}"

    @property
    def path(self) -> str:
        return self.url.partition("#")[0]

    @property
    def anchor(self) -> str:
        return self.url.partition("#")[2]

    @property
    def is_heading(self) -> bool:
        return self.kind == "heading"

    @property
    def is_parameter(self) -> bool:
        return self.kind == "parameter"

    @property
    def is_minor(self) -> bool:
        """Whether its site plays it down, as it does an alias."""
        return self.priority in (-1, 2)

    @property
    def is_internal(self) -> bool:
        """Whether it is a package's own affair, or a copy that is kept for old programs."""
        return self.priority == 3

    @property
    def is_object(self) -> bool:
        """Whether an inventory lists it as a thing that the text defines."""
        return bool(self.domain) and not self.is_heading


def precedence(entry: Entry | SiteEntry) -> int:
    """Who keeps a shared name, lowest first. Content IDs depend on this: it must never change."""
    if entry.domain == "std":
        return _STANDARD_ROLES.get(entry.role, 1)
    return 0 if entry.domain else 5


class RoleFilter(NamedTuple):
    role: str | None = None
    domain: str | None = None

    @property
    def is_set(self) -> bool:
        return self != (None, None)

    def admits(self, role: str, domain: str) -> bool:
        return self.role in (None, role, f"{domain}:{role}") and self.domain in (None, domain)
