"""Which of the objects that both versions have are not what they were."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docpeek.analysis.parts import Parts
from docpeek.analysis.signatures import CONSTRUCTORS
from docpeek.model import markdown
from docpeek.model.text import one_line, shorten
from docpeek.sites.lookup import Found
from docpeek.upgrades.names import Pair
from docpeek.upgrades.signature_changes import KINDS, Alteration, alterations
from docpeek.upgrades.version import Version

_BATCH = 8  # pages
_SECONDS_TO_ANSWER = 2.0
_NOTE_WIDTH = 300
_BY_POSITION = ("js", "c", "cpp", "java", "rust")  # the domains whose calls name no argument
_OPERATION = re.compile(r"[A-Z]+ /")
_PARAGRAPH = re.compile(r"Deprecated (since|in)\b|Only signatures? [\d, ]+ (is|are) deprecated")
_NOTE = re.compile(r"(?:^|: |\.\. )(deprecated(?: since| in|::|[:.]|$).*)", re.I | re.M)


class Changed(NamedTuple):
    pair: Pair
    alterations: Sequence[Alteration]
    deprecation: str

    @property
    def rank(self) -> int:
        """Lower for what is likelier to need work."""
        ranks = [KINDS.index(each.kind) for each in self.alterations]
        return 0 if self.deprecation else min(ranks)

    @property
    def needs_work(self) -> bool:
        return self.rank <= KINDS.index("default")


class Changes(NamedTuple):
    changed: list[Changed]  # the gravest first
    unread: int  # the pairs whose pages there was no time or no budget for
    with_signatures: int  # the pairs of which both sides have one


def changes_of(pairs: Sequence[Pair], before: Version, after: Version) -> Changes:
    _read_pages(pairs, before, after)
    changed, unread, with_signatures = [], 0, 0
    for pair in pairs:
        is_read = before.pages.has(pair.old.path) and after.pages.has(pair.new.path)
        old, new = (before.found(pair.old), after.found(pair.new)) if is_read else (None, None)
        if not (old and new):
            unread += 1
            continue
        signatures = before.signature_of(pair.old), after.signature_of(pair.new)
        with_signatures += all(signatures)
        if change := _change(pair, old, new, signatures):
            changed.append(change)
    changed = _without_constructors(changed, after)
    changed.sort(key=lambda c: (c.rank, len(after.language.parts(c.pair.old.name)), c.pair))
    return Changes(changed, unread, with_signatures)


def _read_pages(pairs: Sequence[Pair], before: Version, after: Version) -> None:
    """Those with the most objects first, for as long as there is time."""
    counts = Counter((pair.old.path, pair.new.path) for pair in pairs)
    paths = [both for both, _ in counts.most_common()]
    for at in range(0, len(paths), _BATCH):
        if at and after.site.context.query.time_left < _SECONDS_TO_ANSWER:
            return
        before.pages.read([old for old, _ in paths[at : at + _BATCH]])
        after.pages.read([new for _, new in paths[at : at + _BATCH]])


def _change(pair: Pair, old: Found, new: Found, signatures: tuple[str, str]) -> Changed | None:
    had, has = old.text(own=True), new.text(own=True)
    whole = new.deprecation(has)
    note = (
        ""
        if not whole or old.deprecation(had)
        else shorten(whole.partition(" ```")[0], _NOTE_WIDTH)
    )
    found = alterations(*signatures, has_keywords=pair.old.domain not in _BY_POSITION)
    if old.site.record.processor != new.site.record.processor:  # each prints a class in its own way
        found = [each for each in found if each.kind != "signature"]
    if had != has and not whole and any("eprecated" in line for line in has):
        found += _deprecated_parts(had, has)
    if had != has and all(_OPERATION.match(signature) for signature in signatures):
        before, after = _entries(had), _entries(has)  # it has its parameters nowhere else
        found += (Alteration("removed", name) for name in before if name not in after)
        found += (Alteration("added", name) for name in after if name not in before)
    found.sort(key=lambda each: KINDS.index(each.kind))
    return Changed(pair, found, note) if found or note else None


def _deprecated_parts(had: list[str], has: list[str]) -> Iterator[Alteration]:
    """The parameters with a new note, and the new notes on an overload or one way of use."""
    before = _entries(had)
    for name, note in _entries(has).items():
        if note and before.get(name) == "":
            yield Alteration("deprecated", name, new=note)
    known = set(_notes(had))
    for note in _notes(has):
        if note not in known:
            yield Alteration("deprecated", new=note)


def _notes(lines: list[str]) -> list[str]:
    texts = map(markdown.plain_line, markdown.prose(markdown.unwrapped(lines)))
    return [shorten(one_line(text), _NOTE_WIDTH) for text in texts if _PARAGRAPH.match(text)]


def _entries(lines: list[str]) -> dict[str, str]:
    """Each entry's note of deprecation, if it has one."""
    notes = {}
    for part in (part for part in Parts(lines, "").marked if part.kind == "entry"):
        texts = map(markdown.plain_line, markdown.unwrapped(lines[part.start : part.end]))
        note = _NOTE.search("\n".join(text.strip() for text in texts))
        notes[part.name] = shorten(one_line(note[1]), _NOTE_WIDTH) if note else ""
    return notes


def _without_constructors(changed: list[Changed], after: Version) -> list[Changed]:
    """Where their class says the same."""
    by_name, language = {c.pair.old.name: c for c in changed}, after.language

    def is_repeat(change: Changed) -> bool:
        name = change.pair.old.name
        owner = by_name.get(language.owner_of(name))
        said = {*owner.alterations} if owner and language.parts(name)[-1] in CONSTRUCTORS else None
        own = {each for each in change.alterations if each.kind != "returns"}
        return said is not None and own <= said

    return [change for change in changed if not is_repeat(change)]
