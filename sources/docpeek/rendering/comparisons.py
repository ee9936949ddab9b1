"""The framing of a comparison. What needs work comes first."""

from collections.abc import Sequence

from docpeek.model.text import some_of
from docpeek.rendering.catalogue_results import (
    Change,
    ComparisonResult,
    Difference,
    InventoryObject,
    Move,
)
from docpeek.rendering.formatters import Part, Report
from docpeek.rendering.lists import counted, list_part, object_line
from docpeek.rendering.notes import notes
from docpeek.rendering.style import Style
from docpeek.upgrades.signature_changes import Alteration

_PLACES_MAX = 10
_TITLES = {"unlisted": "No longer listed"}
_NAMES = "\0"  # stands for the parameters in a wording; no text that was read has it
_SELDOM_BREAKING = ("type", "returns", "renamed")


def comparison_report(result: ComparisonResult, style: Style) -> Report:
    groups = {
        "removed": [_listed(item, style) for item in result.removed],
        "changed": [_change(change, style) for change in result.changed],
        "unlisted": [_listed(item, style) for item in result.unlisted],
        "moved": [_move(move, style) for move in result.moved],
        "added": [_listed(item, style) for item in result.added],
    }
    parts = [_difference(result.difference, style)] if result.difference else []
    parts += [
        list_part(
            counted(_TITLES.get(name, name.title()), len(lines), result.totals[name]),
            result.new,
            lines,
            style,
        )
        for name, lines in groups.items()
        if lines
    ]
    verdict = "" if parts else "No object was seen to be added, removed, moved or changed."
    return Report(parts, notes(result.sites, result.warnings, style, verdict))


def _listed(item: InventoryObject, style: Style) -> str:
    return _with_details(object_line(item, style), [], item.used_at)


def _move(move: Move, style: Style) -> str:
    head = f"{object_line(move.old, style)} → {object_line(move.new, style)}"
    return _with_details(head, [], move.used_at)


def _change(change: Change, style: Style) -> str:
    """Beside graver changes, those that seldom break a call are only counted. JSON has them all."""
    grave = [each for each in change.changes if each.kind not in _SELDOM_BREAKING]
    is_brief = (grave or change.deprecated) and style.verbosity != "verbose"
    shown = grave if is_brief else change.changes
    details = [_note(change.deprecated, style)] if change.deprecated else []
    details += _alterations(shown, style)
    if more := len(change.changes) - len(shown):
        details.append(f"{more} more, of types or names")
    return _with_details(object_line(change.old, style), details, change.used_at)


def _alterations(changes: Sequence[Alteration], style: Style) -> list[str]:
    """The parameters that changed in the same way share a line."""
    names: dict[str, list[str]] = {}
    for change in changes:
        names.setdefault(_wording(change, style), []).append(style.code(change.parameter or ""))
    return [wording.replace(_NAMES, ", ".join(each)) for wording, each in names.items()]


def _wording(change: Alteration, style: Style) -> str:
    old, new = (style.code(text) if text else "none" for text in (change.old, change.new))
    of = f" of {_NAMES}" if change.parameter else ""
    wordings = {
        "removed": f"removed {_NAMES}",
        "added": f"added {_NAMES}",
        "required": f"now requires {_NAMES}",
        "keyword-only": f"now takes only by keyword: {_NAMES}",
        "renamed": f"renamed {old} to {new}",
        "positional-only": f"now takes only by position: {_NAMES}",
        "position": f"{_NAMES} moved from place {change.old} to {change.new}",
        "deprecated": f"{_NAMES}: " * bool(of) + _note(change.new or "", style),
    }
    return wordings.get(change.kind, f"{change.kind}{of}: {old} → {new}")


def _note(text: str, style: Style) -> str:
    """A package's note may have code spans."""
    pieces = text.split("`")
    return "`".join(piece if n % 2 else style.literal(piece) for n, piece in enumerate(pieces))


def _with_details(head: str, details: Sequence[str], used_at: Sequence[str]) -> str:
    places = [f"used at {some_of(used_at, _PLACES_MAX)}"] if used_at else []
    return "\n  - ".join([head, *details, *places])


def _difference(difference: Difference, style: Style) -> Part:
    sides = [
        style.field("Old", object_line(difference.old, style)),
        style.field("New", object_line(difference.new, style)),
    ]
    blocks = [
        style.heading(style.code(difference.new.name)),
        "\n".join(f"- {side}" for side in sides),
    ]
    for title, diff in (("Signature", difference.signature_diff), ("Text", difference.text_diff)):
        blocks.append(style.heading(title, 2))
        if diff:
            blocks.append(style.block(diff, "diff"))
        elif not (title == "Text" and difference.truncated):
            blocks.append("Unchanged.")
    if difference.truncated:
        blocks.append("The difference goes on; allow more lines to see it all.")
    return Part(difference.new.name, difference.new.url, "\n\n".join(blocks))
