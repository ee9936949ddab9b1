"""The framing of inventories and the other short answers."""

from collections.abc import Sequence

from docpeek.model import urls
from docpeek.rendering.catalogue_results import (
    DetectionResult,
    InventoryObject,
    InventoryQueryResult,
    NameCheck,
    ProcessorSurvey,
    Resolution,
)
from docpeek.rendering.formatters import Part, Report
from docpeek.rendering.notes import describe_site, notes
from docpeek.rendering.results import Result
from docpeek.rendering.style import Style


def list_report(result: Result, style: Style) -> Report:
    match result:
        case InventoryQueryResult():
            return _inventory(result, style)
        case DetectionResult():
            fields = {
                "Processor": result.processor,
                "Root": result.root,
                "Project": result.project,
                "Version": result.version,
                "Evidence": result.evidence,
            }
            lines = [style.field(label, value) for label, value in fields.items() if value]
            part = list_part("Detected", result.root, lines, style)
        case ProcessorSurvey():
            lines = [
                f"{style.code(p.name)}: {p.description}. Filters: {', '.join(p.filters)}. "
                f"From {p.source}."
                for p in result.processors
            ]
            part = list_part("Processors", "docpeek:processors", lines, style)
        case Resolution():
            lines = [*result.steps, describe_site(result.site, style)]
            part = list_part(f"Resolving {result.name}", result.site.location, lines, style)
        case _:
            raise TypeError(f"{type(result).__name__} has no text form")
    return Report([part], notes((), result.warnings, style))


def list_part(title: str, url: str, lines: Sequence[str], style: Style) -> Part:
    return Part(title, url, "\n".join([style.heading(title), "", *(f"- {line}" for line in lines)]))


def object_line(item: InventoryObject, style: Style) -> str:
    if style.has_links:
        name = style.code(item.name)
        return f"{name if urls.is_package(item.url) else f'[{name}](<{item.url}>)'} ({item.role})"
    where = "" if style.verbosity == "compact" else f" {item.url}"
    return f"{style.code(item.name)} ({item.role}){where} {style.field('ID', item.content_id)}"


def counted(title: str, shown: int, total: int) -> str:
    return f"{title} ({total:,})" if shown == total else f"{title} (the first {shown} of {total:,})"


def _check(check: NameCheck, style: Style) -> str:
    if check.exists:
        verdict = f"exists: see {style.code(check.listed_as)}" if check.listed_as else "exists"
    elif check.exists is None:
        verdict = style.strong("may exist")
    else:
        verdict = style.strong("is not found" if check.reason else "does not exist")
    reason = f" {style.literal(check.reason)}" if check.reason else ""
    nearest = f" Nearest: {', '.join(map(style.code, check.nearest))}." if check.nearest else ""
    return f"{style.code(check.name)} {verdict}.{reason}{nearest}"


def _inventory(result: InventoryQueryResult, style: Style) -> Report:
    parts = []
    if result.checks:
        lines = [_check(check, style) for check in result.checks]
        parts.append(list_part("Names", result.location, lines, style))
    if result.summary:
        lines = [
            style.field(domain, ", ".join(f"{role} {count:,}" for role, count in roles.items()))
            for domain, roles in result.summary.items()
        ]
        title = f"Entries ({result.objects_total:,})"
        parts.append(list_part(title, result.location, lines, style))
    if result.objects:
        title = counted("Objects", len(result.objects), result.objects_total)
        lines = [object_line(item, style) for item in result.objects]
        parts.append(list_part(title, result.location, lines, style))
    hint = style.hints.extract if result.objects and style.verbosity != "compact" else ""
    return Report(parts, notes(result.sites, result.warnings, style, hint))
