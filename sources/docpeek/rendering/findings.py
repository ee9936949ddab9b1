"""The result of `check_code`, and how it is rendered: as `file:line: message`."""

from collections.abc import Mapping
from dataclasses import dataclass

from docpeek.model.errors import Problem
from docpeek.model.text import clean
from docpeek.rendering.documents import ContentDocument
from docpeek.rendering.reports import Part, Report, Result, closing_notes
from docpeek.rendering.style import Style


@dataclass(frozen=True)
class Finding:
    """One use of a library that will not work, is deprecated, or is in doubt."""

    severity: str  # "breaks", "deprecated" or "unsure"
    at: str  # the file and the line
    name: str
    message: str
    source: str  # that line
    signature: str | None = None
    content_id: str | None = None
    notes: tuple[ContentDocument, ...] = ()  # what the changelog or a guide says of the change


@dataclass(frozen=True)
class CheckResult(Result):
    """What a check found. `totals` counts the findings of each severity, listed or not."""

    findings: tuple[Finding, ...]
    totals: Mapping[str, int]
    files: int
    calls_checked: int
    calls_unchecked: int  # those of the project's own functions are neither
    against: tuple[str, ...]  # the packages that took the place of the project's
    warnings: tuple[Problem, ...]

    def _report(self, style: Style) -> Report:
        shown = set[ContentDocument]()
        lines = "\n".join(_lines_of(each, style, shown) for each in self.findings)
        parts = [Part("Findings", "docpeek:findings", style.block(clean(lines)))] if lines else []
        return Report(parts, closing_notes((), self.warnings, style, self._summary(style)))

    def _summary(self, style: Style) -> str:
        breaks, deprecated, unsure = (self.totals[e] for e in ("breaks", "deprecated", "unsure"))
        against = f" against {', '.join(self.against)}" * bool(self.against)
        said = [
            f"{_counted(breaks, 'break')}, {deprecated:,} deprecated and {unsure:,} unsure in "
            f"{_counted(self.files, 'file')}{against}.",
            f"{_counted(self.calls_checked, 'call')} checked; {self.calls_unchecked:,} could not "
            "be, as what they call is not known.",
        ]
        if len(self.findings) < breaks + deprecated:
            said.append(f"Only the first {len(self.findings):,} are listed.")
        elif unsure and len(self.findings) == breaks + deprecated:
            said.append(style.hints.unsure)
        return " ".join(said)


def _lines_of(finding: Finding, style: Style, shown: set[ContentDocument]) -> str:
    """Return a finding with its details, and with those of its notes that are not yet `shown`."""
    details = [finding.source]
    if style.verbosity != "compact":
        details += [f"signature: {finding.signature}"] * bool(finding.signature)
        details += [f"content ID: {finding.content_id}"] * bool(finding.content_id)
    for note in (each for each in finding.notes if each not in shown):
        shown.add(note)
        more = [f"more: {note.url}"] * (note.truncated and style.verbosity != "compact")
        details += [f"note, from {note.title}:"]
        details += (f"  {line}" for line in [*note.content.split("\n"), *more] if line.strip())
    return "\n    ".join([f"{finding.at}: {finding.severity}: {finding.message}", *details])


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
