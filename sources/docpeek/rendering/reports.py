"""Any result as Markdown or text, in the chosen content format."""

from docpeek.model.text import clean
from docpeek.rendering.documents import content_report
from docpeek.rendering.formatters import FORMATTERS, Part, Report
from docpeek.rendering.results import ContentQueryResult, Result
from docpeek.rendering.style import Style


def render(result: Result, style: Style) -> str:
    if isinstance(result, ContentQueryResult):
        parts, notes, _ = content_report(result, style)
    else:
        parts, notes, _ = _other_report(result, style)
    notes = clean(notes)  # warnings quote terms and servers
    if not parts:
        parts, notes = [Part("No results", "docpeek:notes", notes or "No results.")], ""
    media_type = "text/markdown" if style.is_markdown else "text/plain"
    return FORMATTERS[style.content_format](Report(parts, notes, media_type))


def _other_report(result: Result, style: Style) -> Report:
    """Each query loads only its own framing."""
    from docpeek.rendering.catalogue_results import ComparisonResult
    from docpeek.rendering.lists import list_report

    if isinstance(result, ComparisonResult):
        from docpeek.rendering.comparisons import comparison_report

        return comparison_report(result, style)
    return list_report(result, style)
