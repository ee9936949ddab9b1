"""What the operations on inventories, sites and processors return."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from docpeek.model.problems import Problem
from docpeek.rendering.results import Result, SiteInfo
from docpeek.upgrades.signature_changes import Alteration


@dataclass(frozen=True)
class InventoryObject:
    content_id: str
    name: str
    role: str
    url: str
    site: str | None = None  # its site's location, when several were searched
    used_at: tuple[str, ...] = ()  # in a comparison with `used_in`, each as "file:line"


@dataclass(frozen=True)
class NameCheck:
    """Whether a name exists, or None if that cannot be told; and the nearest that do."""

    name: str
    exists: bool | None
    nearest: tuple[str, ...] = ()
    reason: str | None = None  # why it cannot be told
    listed_as: str | None = None  # the entry that documents it, if that has another name


@dataclass(frozen=True)
class InventoryQueryResult(Result):
    location: str
    term: str
    objects: tuple[InventoryObject, ...]
    objects_total: int
    sites: tuple[SiteInfo, ...]
    warnings: tuple[Problem, ...]
    checks: tuple[NameCheck, ...] = ()
    summary: Mapping[str, Mapping[str, int]] | None = None  # counts by domain, then by role


@dataclass(frozen=True)
class Move:
    """An object that has another page, or another module, in the new version."""

    old: InventoryObject
    new: InventoryObject
    used_at: tuple[str, ...] = ()


@dataclass(frozen=True)
class Change:
    """An object whose signature differs, or that became deprecated."""

    old: InventoryObject
    new: InventoryObject
    changes: tuple[Alteration, ...] = ()
    deprecated: str | None = None  # the new version's note, with its advice
    used_at: tuple[str, ...] = ()


@dataclass(frozen=True)
class Difference:
    """One object in both versions. Each diff is in unified form, and empty if nothing changed."""

    old: InventoryObject
    new: InventoryObject
    signature_diff: str
    text_diff: str
    truncated: bool


@dataclass(frozen=True)
class ComparisonResult(Result):
    old: str
    new: str
    term: str
    added: tuple[InventoryObject, ...]
    removed: tuple[InventoryObject, ...]
    moved: tuple[Move, ...]
    totals: Mapping[str, int]
    sites: tuple[SiteInfo, ...]
    warnings: tuple[Problem, ...]
    difference: Difference | None = None
    changed: tuple[Change, ...] = field(default_factory=tuple)  # so that JSON always has it
    unlisted: tuple[InventoryObject, ...] = field(default_factory=tuple)


@dataclass(frozen=True)
class DetectionResult(Result):
    location: str
    processor: str
    root: str
    evidence: str
    warnings: tuple[Problem, ...]
    project: str | None = None
    version: str | None = None


@dataclass(frozen=True)
class ProcessorInfo:
    name: str
    description: str
    filters: tuple[str, ...]
    source: str


@dataclass(frozen=True)
class ProcessorSurvey(Result):
    processors: tuple[ProcessorInfo, ...]
    warnings: tuple[Problem, ...]


@dataclass(frozen=True)
class Resolution(Result):
    name: str
    steps: tuple[str, ...]
    site: SiteInfo
    warnings: tuple[Problem, ...]
