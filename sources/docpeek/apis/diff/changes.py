"""Finding the objects that both versions have, and whose signature or notes have changed."""

import dataclasses
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from docpeek.analysis.part_structure import parts_of
from docpeek.apis.diff.names import OPENAPI, Pair, once_each
from docpeek.apis.diff.signatures import KINDS, SELDOM_BREAKING, SignatureChange, signature_changes
from docpeek.apis.diff.versions import Version, read_both
from docpeek.model import markdown
from docpeek.model.api import CONSTRUCTORS, Symbol
from docpeek.model.memo import lazy_pattern
from docpeek.model.text import one_line, shorten
from docpeek.sites.site import LocatedSection

_NOTE_WIDTH = 300
# A paragraph that deprecates one way of use, and such a note in a parameter's text
_PARAGRAPH = lazy_pattern(r"Deprecated (since|in)\b|(Only s|S)ignatures? [\d, ]+ (is|are) depr")
_NOTE = lazy_pattern(r"(?:^|: |\.\. )(deprecated(?: since| in|::|[:.]|$).*)", re.I | re.M)

_SECURITY = "**Security**"
_OPEN = "no authentication"
_OWN_TYPE = "Type: "  # starts the line on which a schema describes itself


class Changed(NamedTuple):
    """One object that has changed, and how."""

    pair: Pair
    changes: Sequence[SignatureChange]
    deprecation: str  # the note, if it is new

    @property
    def rank(self) -> int:
        """Its place in a list: lower for what is likelier to need work."""
        # A variable's new value, such as a version number, seldom needs any.
        graver = (each for each in self.changes if each.parameter or each.kind != "default")
        ranks = [KINDS.index(each.kind) for each in graver]
        return 0 if self.deprecation else min(ranks, default=len(KINDS))

    @property
    def needs_work(self) -> bool:
        return self.rank <= KINDS.index("default")

    @property
    def is_harmless(self) -> bool:
        """Whether it has only gained parameters, or has other types or names for them."""
        kinds = {each.kind for each in self.changes}
        return not self.deprecation and kinds <= {"added", *SELDOM_BREAKING}


class Changes(NamedTuple):
    """The changed objects, and how many of the pairs could be compared."""

    changed: list[Changed]  # the gravest first
    read: int  # of the pairs
    unread: int  # for want of time or budget
    with_signatures: int  # on both sides


def changes_of(pairs: Sequence[Pair], before: Version, after: Version) -> Changes:
    """Return the changes among these objects, as far as there is time to read their pages."""
    pairs = once_each(pairs)
    counts = Counter((pair.old.path, pair.new.path) for pair in pairs)
    read_both([paths for paths, _ in counts.most_common()], before, after)
    read = [p for p in pairs if p.old.path in before.pages and p.new.path in after.pages]
    changed, with_signatures = list[Changed](), 0
    for pair in read:
        if (old := before.located(pair.old)) and (new := after.located(pair.new)):
            symbols = before.symbol_of(pair.old), after.symbol_of(pair.new)
            if bool(symbols[0].calls) != bool(symbols[1].calls):  # a constructor may have moved
                symbols = before.as_called(pair.old), after.as_called(pair.new)
            with_signatures += all(each.text for each in symbols)
            if change := _change(old, new, *symbols, before.has_keywords(pair.old)):
                changed.append(change)
    changed = _without_constructors(changed, after)
    changed.sort(key=lambda c: (c.rank, len(after.language.parts(c.pair.old.name)), c.pair))
    return Changes(changed, len(read), len(pairs) - len(read), with_signatures)


def _change(
    old: LocatedSection, new: LocatedSection, was: Symbol, now: Symbol, has_keywords: bool
) -> Changed | None:
    """Return how one object's signature and notes have changed, or None if they have not."""
    had, has, domain = old.text(own=True), new.text(own=True), old.entry.domain
    # Each processor prints a class in its own way, and so does an index without symbols.
    is_alike = len({(e.site.record.processor, bool(e.page.symbols)) for e in (old, new)}) == 1
    now = now if is_alike else dataclasses.replace(now, required_keys=())
    found = signature_changes(was, now, has_keywords=has_keywords)
    found = [each for each in found if is_alike or each.kind not in ("signature", "usage")]
    whole = new.deprecation(has) or ""
    if had != has and domain == OPENAPI:
        found += _http_changes(had, has, (was.text, now.text))
    elif had != has and not whole and any("eprecated" in line for line in has):
        found += _deprecations(had, has, was.parameters)
    found.sort(key=lambda each: KINDS.index(each.kind))
    note = "" if old.deprecation(had) else whole.partition(" ```")[0]  # without its example
    if not (found or note):
        return None
    return Changed(Pair(old.entry, new.entry), found, shorten(note, _NOTE_WIDTH))


def _without_constructors(changed: list[Changed], after: Version) -> list[Changed]:
    """Return the changes without those of a constructor whose class shows the same."""
    by_name, language = {c.pair.old.name: c for c in changed}, after.language

    def is_repeat(change: Changed) -> bool:
        name = change.pair.old.name
        owner = by_name.get(language.owner_of(name))
        if not owner or language.parts(name)[-1] not in CONSTRUCTORS:
            return False
        return all(each in owner.changes or each.kind == "returns" for each in change.changes)

    return [change for change in changed if not is_repeat(change)]


def _deprecations(
    had: list[str], has: list[str], known: Collection[str]
) -> Iterator[SignatureChange]:
    """Yield the new notes on a `known` parameter, on an overload, or on one way of use."""
    before = _notes_of_entries(had)
    for name, note in _notes_of_entries(has).items():
        if note and not before.get(name) and (name in before or name in known):
            yield SignatureChange("deprecated", name, new=note)
    old_notes = set(_notes(had))
    yield from (
        SignatureChange("deprecated", new=note) for note in _notes(has) if note not in old_notes
    )


def _notes(lines: list[str]) -> list[str]:
    texts = map(markdown.plain_line, markdown.prose(markdown.unwrapped(lines)))
    return [shorten(one_line(text), _NOTE_WIDTH) for text in texts if _PARAGRAPH.match(text)]


def _notes_of_entries(lines: list[str]) -> dict[str, str]:
    """Return each entry's deprecation note, which is empty if it has none."""
    notes: dict[str, str] = {}
    for name, own in _entries(lines):
        note = _NOTE.search("\n".join(markdown.plain_line(line).strip() for line in own))
        notes[name] = shorten(one_line(note[1]), _NOTE_WIDTH) if note else notes.get(name, "")
    return notes


def _entries(lines: list[str]) -> Iterator[tuple[str, Sequence[str]]]:
    """Yield the name and the lines of each parameter or field that a text lists."""
    for part in parts_of(lines):
        if part.kind == "entry":
            yield part.name, markdown.unwrapped(lines[part.start : part.end])


class _Field(NamedTuple):
    """A field of an HTTP API, from a line like "`limit`: integer, required. Default: `20`"."""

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


def _http_changes(
    had: list[str], has: list[str], routes: tuple[str, str]
) -> Iterator[SignatureChange]:
    """Yield the changes of an operation's parameters and security, or of a schema, by its text."""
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
