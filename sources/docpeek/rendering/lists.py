"""The results that are rendered as lists: a site's names, its detection, and the processors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from docpeek.model import urls
from docpeek.model.errors import Problem
from docpeek.rendering.reports import (
    Part,
    Report,
    Result,
    SiteInfo,
    as_shown,
    closing_notes,
    describe_site,
)
from docpeek.rendering.style import Style


@dataclass(frozen=True)
class InventoryObject:
    """A name that a site publishes, with the content ID that extracts it."""

    content_id: str
    name: str
    role: str
    url: str
    site: str | None = None  # its site's location, when several were searched
    used_at: tuple[str, ...] = ()  # in a comparison with `used_in`, each as "file:line"


@dataclass(frozen=True)
class NameCheck:
    """The answer to whether one name exists, with the nearest names that do."""

    name: str
    exists: bool | None  # None if that cannot be told
    nearest: tuple[str, ...] = ()
    reason: str | None = None  # why it cannot be told
    listed_as: str | None = None  # the entry that documents it, if that has another name


@dataclass(frozen=True)
class InventoryQueryResult(Result):
    """The names that match a term, with any checks of exact names and counts by role."""

    location: str
    term: str
    objects: tuple[InventoryObject, ...]
    objects_total: int
    sites: tuple[SiteInfo, ...]
    warnings: tuple[Problem, ...]
    checks: tuple[NameCheck, ...] = ()
    summary: Mapping[str, Mapping[str, int]] | None = None  # counts by domain, then by role

    def _report(self, style: Style) -> Report:
        lists = {
            "Names": [_check_line(check, style) for check in self.checks],
            f"Entries ({self.objects_total:,})": [
                style.field(domain, ", ".join(f"{role} {count:,}" for role, count in roles.items()))
                for domain, roles in (self.summary or {}).items()
            ],
            with_count("Objects", len(self.objects), self.objects_total): [
                object_line(item, style) for item in self.objects
            ],
        }
        parts = [
            list_part(title, self.location, lines, style) for title, lines in lists.items() if lines
        ]
        hint = style.hints.extract if self.objects and style.verbosity != "compact" else ""
        return Report(parts, closing_notes(self.sites, self.warnings, style, hint))


@dataclass(frozen=True)
class DetectionResult(Result):
    """The processor that fits a location, the site's root, and the evidence for them."""

    location: str
    processor: str
    root: str
    evidence: str
    warnings: tuple[Problem, ...]
    project: str | None = None
    version: str | None = None

    def _report(self, style: Style) -> Report:
        fields = {
            "Processor": self.processor,
            "Root": as_shown(self.root),
            "Project": self.project,
            "Version": self.version,
            "Evidence": self.evidence,
        }
        lines = [style.field(label, value) for label, value in fields.items() if value]
        part = list_part("Detected", self.root, lines, style)
        return Report([part], closing_notes((), self.warnings, style))


@dataclass(frozen=True)
class ProcessorInfo:
    """An installed processor, the filters that it supports, and the package that provides it."""

    name: str
    description: str
    filters: tuple[str, ...]
    source: str


@dataclass(frozen=True)
class ProcessorSurvey(Result):
    """The installed processors."""

    processors: tuple[ProcessorInfo, ...]
    warnings: tuple[Problem, ...]

    def _report(self, style: Style) -> Report:
        lines = [
            f"{style.code(each.name)}: {each.description}. Filters: {', '.join(each.filters)}. "
            f"From {each.source}."
            for each in self.processors
        ]
        part = list_part("Processors", "docpeek:processors", lines, style)
        return Report([part], closing_notes((), self.warnings, style))


@dataclass(frozen=True)
class Resolution(Result):
    """The steps that led from a name, such as `django@4.2`, to its site."""

    name: str
    steps: tuple[str, ...]
    site: SiteInfo
    warnings: tuple[Problem, ...]

    def _report(self, style: Style) -> Report:
        lines = [*map(as_shown, self.steps), describe_site(self.site, style)]
        part = list_part(f"Resolving {self.name}", self.site.location, lines, style)
        return Report([part], closing_notes((), self.warnings, style))


def list_part(title: str, url: str, lines: Sequence[str], style: Style) -> Part:
    """Lay out a heading with a bulleted list below it."""
    return Part(title, url, "\n".join([style.heading(title), "", *(f"- {line}" for line in lines)]))


def object_line(item: InventoryObject, style: Style) -> str:
    """Return an object's name and role, as a link or else with its URL and content ID."""
    if style.has_links:
        name = style.code(item.name)
        return f"{name if urls.is_package(item.url) else f'[{name}](<{item.url}>)'} ({item.role})"
    where = "" if style.verbosity == "compact" else f" {item.url}"
    return f"{style.code(item.name)} ({item.role}){where} {style.field('ID', item.content_id)}"


def with_count(title: str, shown: int, total: int) -> str:
    """Return a list's title with its length, such as "Added (the first 20 of 35)"."""
    return f"{title} ({total:,})" if shown == total else f"{title} (the first {shown} of {total:,})"


def _check_line(check: NameCheck, style: Style) -> str:
    """Return a sentence that says whether a name exists."""
    if check.exists:
        verdict = f"exists: see {style.code(check.listed_as)}" if check.listed_as else "exists"
    elif check.exists is None:
        verdict = style.strong("may exist")
    else:
        verdict = style.strong("is not found" if check.reason else "does not exist")
    reason = f" {style.literal(as_shown(check.reason))}" if check.reason else ""
    nearest = f" Nearest: {', '.join(map(style.code, check.nearest))}." if check.nearest else ""
    return f"{style.code(check.name)} {verdict}.{reason}{nearest}"
