"""The changes that only an object's text shows."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from docpeek.analysis.parts.structure import parts_of
from docpeek.model import markdown
from docpeek.model.text import one_line, shorten
from docpeek.upgrades.signature_changes import Alteration

NOTE_WIDTH = 300
_PARAGRAPH = re.compile(r"Deprecated (since|in)\b|Only signatures? [\d, ]+ (is|are) deprecated")
_NOTE = re.compile(r"(?:^|: |\.\. )(deprecated(?: since| in|::|[:.]|$).*)", re.I | re.M)


class _Field(NamedTuple):
    """Of an HTTP API, as its line has it: "`limit`: integer, required. Default: `20`."."""

    type: str
    flags: Collection[str]
    default: str

    @property
    def is_required(self) -> bool:
        """Whether a caller has to send it."""
        return "required" in self.flags or "required only in requests" in self.flags

    @classmethod
    def from_text(cls, text: str) -> "_Field":
        kind, *flags = text.partition(": ")[2].partition(". ")[0].rstrip(".").split(", ")
        values, default = (
            re.search(rf"{label}: (.*?)\.(?: [A-Z]|$)", text) for label in ("One of", "Default")
        )
        return cls(
            f"{kind} ({values[1]})" if values else kind, flags, default[1] if default else ""
        )


def deprecations(had: list[str], has: list[str], known: Collection[str]) -> Iterator[Alteration]:
    """The new notes on one of the `known` parameters, on an overload, or on one way of use."""
    before = _notes_of_entries(had)
    for name, note in _notes_of_entries(has).items():
        if note and not before.get(name) and (name in before or name in known):
            yield Alteration("deprecated", name, new=note)
    old_notes = set(_notes(had))
    yield from (Alteration("deprecated", new=note) for note in _notes(has) if note not in old_notes)


def of_fields(had: list[str], has: list[str], routes: tuple[str, str]) -> Iterator[Alteration]:
    """An operation's parameters, and a schema's properties, are in no signature."""
    before, after = _fields(had), _fields(has)
    # The name of a variable in a path never goes over the wire.
    for old, new in zip(*(re.findall(r"\{(.*?)\}", route) for route in routes), strict=False):
        if old != new and old in before and new in after:
            before[new] = before.pop(old)
            yield Alteration("renamed", new, old, new)
    yield from (Alteration("removed", name) for name in before if name not in after)
    for name, field in after.items():
        was = before.get(name)
        if field.is_required and not (was and was.is_required):
            yield Alteration("required", name)
        elif not was:
            yield Alteration("added", name)
        if was and "deprecated" in field.flags and "deprecated" not in was.flags:
            yield Alteration("deprecated", name, new="Deprecated")
        if was and was.default != field.default:
            yield Alteration("default", name, was.default or None, field.default or None)
        if was and was.type != field.type and not name.isdigit():  # that is a response's text
            yield Alteration("type", name, was.type, field.type)


def _fields(lines: list[str]) -> dict[str, _Field]:
    texts = ((name, markdown.plain_line(own[0])) for name, own in _entries(lines))
    return {name: _Field.from_text(text) for name, text in reversed(list(texts))}


def _notes(lines: list[str]) -> list[str]:
    texts = map(markdown.plain_line, markdown.prose(markdown.unwrapped(lines)))
    return [shorten(one_line(text), NOTE_WIDTH) for text in texts if _PARAGRAPH.match(text)]


def _notes_of_entries(lines: list[str]) -> dict[str, str]:
    notes: dict[str, str] = {}
    for name, own in _entries(lines):
        note = _NOTE.search("\n".join(markdown.plain_line(line).strip() for line in own))
        notes[name] = shorten(one_line(note[1]), NOTE_WIDTH) if note else notes.get(name, "")
    return notes


def _entries(lines: list[str]) -> Iterator[tuple[str, Sequence[str]]]:
    for part in parts_of(lines):
        if part.kind == "entry":
            yield part.name, markdown.unwrapped(lines[part.start : part.end])
