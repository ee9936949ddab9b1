"""How an operation or a schema of an HTTP API differs for a client, read from its two texts."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from docpeek.analysis.part_structure import parts_of
from docpeek.apis.diff.signatures import SignatureChange
from docpeek.model import markdown

_SECURITY = "**Security**"
_OPEN = "no authentication"
_OWN_TYPE = "Type: "  # starts the line on which a schema describes itself


class _Field(NamedTuple):
    """A field, from a line like "`limit`: integer, required. Default: `20`"."""

    type: str
    flags: Collection[str]
    default: str
    places: frozenset[str] = frozenset()  # of a parameter, such as "query"

    @property
    def is_required(self) -> bool:
        """Whether a caller has to send it."""
        return "required" in self.flags or "required only in requests" in self.flags

    @classmethod
    def from_line(cls, line: str) -> "_Field":
        text = markdown.plain_line(line)
        kind, *flags = text.partition(": ")[2].partition(". ")[0].rstrip(".").split(", ")
        values, default = (
            re.search(rf"(?:{label}): (.*?)\.(?: [A-Z]|$)", text)
            for label in (r"One of|Told apart by \S+", "Default")
        )
        kind = f"{kind} ({', '.join(sorted(values[1].split(', ')))})" if values else kind
        return cls(kind, flags, default[1] if default else "")


def http_changes(
    had: list[str], has: list[str], routes: tuple[str, str]
) -> Iterator[SignatureChange]:
    """Yield the changes of an operation's parameters and security, or of a schema."""
    before, after = _fields(had), _fields(has)
    # The name of a variable in a path never goes over the wire.
    for old, new in zip(*(re.findall(r"\{(.*?)\}", route) for route in routes), strict=False):
        if old != new and old in before and new in after:
            before[new] = before.pop(old)
            yield SignatureChange("renamed", new, old, new)
    yield from (SignatureChange("removed", name) for name in before if name and name not in after)
    for name, field in after.items():
        was = before.get(name)
        if field.is_required and not (was and was.is_required):
            yield SignatureChange("required", name)
        elif name and not was:
            yield SignatureChange("added", name)
        yield from _of_field(name or None, was, field) if was else ()
    old_ways, new_ways = _ways_in(had), _ways_in(has)
    if not all(any(_needs(new) <= _needs(old) for new in new_ways) for old in old_ways):
        texts = (markdown.plain_line(" or ".join(ways)) for ways in (old_ways, new_ways))
        yield SignatureChange("security", None, *texts)


def _of_field(name: str | None, old: _Field, new: _Field) -> Iterator[SignatureChange]:
    if old.places - new.places and new.places:
        yield SignatureChange("place", name, *(", ".join(sorted(e.places)) for e in (old, new)))
    if name and "deprecated" in new.flags and "deprecated" not in old.flags:
        yield SignatureChange("deprecated", name, new="Deprecated")
    if old.default != new.default:
        yield SignatureChange("default", name, old.default or None, new.default or None)
    if old.type != new.type and not (name or "").isdigit():  # that is a response's text
        yield SignatureChange("type", name, old.type, new.type)


def _fields(lines: list[str]) -> dict[str, _Field]:
    """Return the fields by name. A schema's own type has the empty name."""
    own = next((line for line in lines if line.startswith(_OWN_TYPE)), None)
    fields = {"": _Field.from_line(own)} if own else {}
    for part in parts_of(lines):
        title = "" if part.division is None else lines[part.division]
        if part.kind == "entry" and title != _SECURITY:
            places = re.findall(r"(\w+) parameters", title.lower())
            line = markdown.unwrapped(lines[part.start : part.end])[0]
            first = fields.get(part.name) or _Field.from_line(line)
            fields[part.name] = first._replace(places=first.places.union(places))
    return fields


def _ways_in(lines: list[str]) -> list[str]:
    """Return each way to authenticate."""
    below = lines[lines.index(_SECURITY) + 2 :] if _SECURITY in lines else []
    items = below[: below.index("")] if "" in below else below
    return [line.removeprefix("- ").removeprefix("Or ") for line in items] or [_OPEN]


def _needs(way: str) -> set[str]:
    """Return the mechanisms and the scopes of one way. A scheme's name is never sent."""
    return set(re.findall(r"\(.*?\)|`[^`]*`", re.sub(r"`[^`]*` (?=\()", "", way)))
