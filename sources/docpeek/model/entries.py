"""What is known about a site: how it was detected, its entries, and its search index."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from docpeek.model.roles import Kind, Language


@dataclass(frozen=True)
class Detection:
    """A site that a processor has recognised."""

    root: str
    evidence: str  # what the processor recognised it by
    project: str = ""
    version: str = ""
    details: Mapping[str, str] = field(default_factory=dict)  # for the processor's own later use
    is_named: bool = False  # True if its catalogue would add nothing to the project and version


@dataclass(frozen=True)
class SiteRecord:
    """A detected site and its processor: all that is needed to open the site again."""

    processor: str
    detection: Detection
    private: bool = False  # whether the site is at a private address
    start: str = ""  # the page that the location led to, relative to the root
    # Which optional functions the processor has, so that a warm query need not import it.
    has_shortcut: bool = False
    has_catalogue_for: bool = False
    has_pages_for: bool = False
    has_page_list: bool = False
    language: str = ""  # the language tag of its start page

    @property
    def key(self) -> str:
        """A string that tells sites apart, even those that share a root."""
        return f"{self.processor} {self.detection.root} {sorted(self.detection.details.items())}"

    def as_data(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{**data, "detection": Detection(**data["detection"])})


class Entry(NamedTuple):
    """One name that a site publishes, with its role and URL.

    An entry with a domain comes from an inventory, and its content ID holds its name. One without
    is only a title, and its content ID holds its URL.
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
    """One record of a site's search index: a heading, an index entry or a section."""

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
    """An `Entry` that has been checked against its site, and so has a content ID.

    Its URL is known to lie below the root.
    """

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
        """The part of its content ID that names it: its name, or else "./" and its URL."""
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
        """Whether its site gives it a low priority, as it does an alias."""
        return self.priority in (-1, 2)

    @property
    def is_internal(self) -> bool:
        """Whether it is internal to its package, or a copy kept for backward compatibility."""
        return self.priority == 3

    @property
    def is_object(self) -> bool:
        """Whether an inventory lists it as something that the text defines, such as a class."""
        return bool(self.domain) and not self.is_heading


def precedence(entry: Entry | SiteEntry) -> int:
    """Return an entry's rank among those that share its name. The lowest owns the name.

    Content IDs depend on this, so it must never change.
    """
    if entry.domain == "std":
        return {"term": 2, "label": 3, "doc": 4}.get(entry.role, 1)
    return 0 if entry.domain else 5


class RoleFilter(NamedTuple):
    """The role and the domain that a query is restricted to. None stands for any."""

    role: str | None = None
    domain: str | None = None

    @property
    def is_set(self) -> bool:
        return self != (None, None)

    def admits(self, role: str, domain: str) -> bool:
        """Return whether an entry passes. The filter's role may be qualified: `py:class`."""
        return self.role in (None, role, f"{domain}:{role}") and self.domain in (None, domain)
