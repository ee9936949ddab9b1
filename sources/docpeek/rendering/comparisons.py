"""The result of `compare`, and how it is rendered. What may break a caller's code comes first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from docpeek.apis.diff.signatures import SELDOM_BREAKING, SignatureChange
from docpeek.model import markdown
from docpeek.model.errors import Problem
from docpeek.model.text import some_of
from docpeek.rendering.documents import ContentDocument
from docpeek.rendering.lists import InventoryObject, list_part, object_line, with_count
from docpeek.rendering.reports import Part, Report, Result, SiteInfo, closing_notes
from docpeek.rendering.style import Style

_PLACES_MAX = 10  # of the places at which one object is used
_TITLES = {"unlisted": "No longer listed"}
_NAMES = "\0"  # the placeholder for parameters' names in a wording; no text that was read has it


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
    changes: tuple[SignatureChange, ...] = ()
    deprecated: str | None = None  # the new version's note, with its advice
    used_at: tuple[str, ...] = ()
    breaks_at: tuple[str, ...] = ()  # those of the uses whose arguments no longer fit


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
    """What differs between two versions. `totals` counts each list before it was cut short."""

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
    notes: tuple[ContentDocument, ...] = field(default_factory=tuple)  # from the changelog

    def _report(self, style: Style) -> Report:
        groups = {
            "removed": [_object_item(item, style) for item in self.removed],
            "changed": [_change_item(change, style) for change in self.changed],
            "unlisted": [_object_item(item, style) for item in self.unlisted],
            "moved": [_move_item(move, style) for move in self.moved],
            "added": [_object_item(item, style) for item in self.added],
        }
        parts = [_difference_part(self.difference, style)] if self.difference else []
        for name, lines in groups.items():
            if lines:
                title = with_count(_TITLES.get(name, name.title()), len(lines), self.totals[name])
                parts.append(list_part(title, self.new, lines, style))
        verdict = "" if parts else "No object was seen to be added, removed, moved or changed."
        parts += [_notes_part(self, style)] if self.notes else []
        counted = self.totals.get("harmless", 0) + self.totals["added"] * (not self.added)
        if counted:
            verdict = (
                f"Not listed: {counted:,} that {'was' if counted == 1 else 'were'} added, or only "
                "gained parameters or changed types. Give a name to see one."
            )
        if (
            parts
            and not (self.notes or self.term)
            and self.sites[0].version != self.sites[1].version
        ):
            verdict += " No release notes were found for these versions."
        return Report(parts, closing_notes(self.sites, self.warnings, style, verdict.strip()))


def _notes_part(result: ComparisonResult, style: Style) -> Part:
    """Lay out the release notes. One that is cut short has the location of the whole."""
    title = with_count("Release notes", len(result.notes), result.totals["notes"])
    blocks = [style.heading(title)]
    for note in result.notes:
        text = note.content if style.is_markdown else markdown.plain(note.content)
        blocks += [style.heading(style.literal(note.title or note.name), 2), text]
        blocks += [style.field("More", note.url)] * note.truncated
    return Part(title, result.new, "\n\n".join(blocks))


def _object_item(item: InventoryObject, style: Style) -> str:
    """Return the list item of an object that is in only one version."""
    return _with_details(object_line(item, style), [], item.used_at)


def _move_item(move: Move, style: Style) -> str:
    """Return the list item of a moved object, with its old and its new place."""
    head = f"{object_line(move.old, style)} → {object_line(move.new, style)}"
    return _with_details(head, [], move.used_at)


def _change_item(change: Change, style: Style) -> str:
    """Return the list item of a changed object, with a line for each kind of change.

    Beside graver changes, those that seldom break a call are only counted. JSON has them all.
    """
    grave = [each for each in change.changes if each.kind not in SELDOM_BREAKING]
    is_brief = (grave or change.deprecated) and style.verbosity != "verbose"
    shown = grave if is_brief else change.changes
    details = [_note(change.deprecated, style)] if change.deprecated else []
    details += _change_lines(shown, style)
    if more := len(change.changes) - len(shown):
        details.append(f"{more} more, of types or names")
    if change.breaks_at:
        details.append(f"breaks at {some_of(change.breaks_at, _PLACES_MAX)}")
    others = [each for each in change.used_at if each not in change.breaks_at]
    return _with_details(object_line(change.old, style), details, others)


def _change_lines(changes: Sequence[SignatureChange], style: Style) -> list[str]:
    """Describe a signature's changes. The parameters that changed in the same way share a line."""
    names: dict[str, list[str]] = {}
    for change in changes:
        names.setdefault(_wording(change, style), []).append(style.code(change.parameter or ""))
    return [wording.replace(_NAMES, ", ".join(each)) for wording, each in names.items()]


def _wording(change: SignatureChange, style: Style) -> str:
    """Describe one change, with `_NAMES` in place of its parameter."""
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
    """Escape a deprecation note, except inside its code spans."""
    pieces = text.split("`")
    return "`".join(piece if n % 2 else style.literal(piece) for n, piece in enumerate(pieces))


def _with_details(head: str, details: Sequence[str], used_at: Sequence[str]) -> str:
    """Return a list item with its details, and the places that use it, nested below."""
    places = [f"used at {some_of(used_at, _PLACES_MAX)}"] if used_at else []
    return "\n  - ".join([head, *details, *places])


def _difference_part(difference: Difference, style: Style) -> Part:
    """Lay out the diffs of one object's signature and text."""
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
