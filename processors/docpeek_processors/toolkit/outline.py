"""Collecting a page's lines, and working out where each section and object ends."""

import bisect
import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from docpeek.plugin import Page, Unit

# Ranks 1 to 6 are those of headings. A unit ends at the next one of its own rank or a higher one.
OPENER = 7  # an anchor that starts a part without a heading, such as a module's
SIGNATURE = 8


@dataclass
class OpenUnit:
    """A unit whose end is not known yet."""

    rank: int
    title: str
    anchor: str
    role: str = "section"
    signature: str = ""
    start: int = -1
    body: int = -1
    end: int = -1
    shares: "OpenUnit | None" = None  # the next object, when the two have one text
    declarations: list[str] = field(
        default_factory=list
    )  # the code blocks that add to its signature
    names: Sequence[str] = ()
    deprecation: str = ""

    def closed(self) -> Unit:
        own = "" if self.declarations and self.signature == self.title else self.signature
        signature = "\n".join([own, *self.declarations]).strip()
        name, *aliases = self.names or [""]
        place = self.start, self.body, self.end
        notes = self.deprecation, " ".join(aliases)
        return Unit(self.anchor, self.title, *place, self.role, signature, name, *notes)


@dataclass
class _Scope:
    sealed: bool  # whether headings inside leave the units outside alone, as in a tab or a note
    open: list[OpenUnit] = field(default_factory=list)
    owner: OpenUnit | None = None  # the unit that the element as a whole stands for


def slug(title: str) -> str:
    """The anchor that GitHub would give a heading."""
    return re.sub(r"[^\w\- ]", "", title.lower()).strip().replace(" ", "-") or "section"


def unused(base: str, taken: Container[str], counts: Counter[str]) -> str:
    """The anchor, numbered if it is taken. `counts` spares each repeat the earlier numbers."""
    anchor = base
    while anchor in taken:
        counts[base] += 1
        anchor = f"{base}-{counts[base]}"
    return anchor


def with_labels(page: Page, labels: Mapping[str, str]) -> Page:
    """The page with each label as an anchor, and as another name of the section that it lies in.

    `labels` gives the anchor at which each label stands.
    """
    lines = {label: page.anchors[at] for label, at in labels.items() if at in page.anchors}
    starts, names = [unit.start for unit in page.units], defaultdict[int, list[str]](list)
    for label, line in lines.items():
        names[bisect.bisect(starts, line) - 1].append(label)
    units = [
        unit._replace(aliases=" ".join(own))
        if not unit.signature
        and (own := [name for name in names.get(at, ()) if slug(name) != slug(unit.title)])
        else unit
        for at, unit in enumerate(page.units)
    ]
    return replace(page, units=units, anchors={**lines, **page.anchors})


class Outline:
    def __init__(self, document_prefix: str = "") -> None:
        self.lines: list[str] = []
        self.anchors: dict[str, int] = {}
        self.pending: list[str] = []  # anchors that belong to the next line written
        self._units: list[OpenUnit] = []
        self._waiting: OpenUnit | None = None  # an opener that has no line yet
        self._scopes = [_Scope(sealed=True)]
        self._document_prefix, self._document = document_prefix, ""
        self._slugs = Counter[str]()

    @property
    def current(self) -> OpenUnit | None:
        return next((scope.open[-1] for scope in reversed(self._scopes) if scope.open), None)

    def add(self, lines: Sequence[str]) -> None:
        if self._waiting:
            self._waiting.start = self._waiting.body = len(self.lines)
            self._waiting = None
        for anchor in self.pending:
            self.anchors.setdefault(anchor, len(self.lines))
            # Where pages are merged into one, ids repeat and are told apart by their document.
            if self._document_prefix and anchor.startswith(self._document_prefix):
                self._document = anchor.partition("#")[0]
            elif self._document:
                self.anchors.setdefault(f"{self._document}#{anchor}", len(self.lines))
        self.pending.clear()
        self.lines += lines

    @contextlib.contextmanager
    def scope(self, *, sealed: bool) -> Iterator[None]:
        """The span of an element that the units starting inside it cannot outlast."""
        self._scopes.append(_Scope(sealed))
        yield
        for unit in self._scopes.pop().open:
            self._close(unit)

    def close(self, rank: int) -> int:
        """End the units that one of this rank follows. Returns how many remain open."""
        for depth, scope in enumerate(reversed(self._scopes)):
            while scope.open and (last := scope.open[-1]).rank >= rank:
                if depth and (last is scope.owner or last.rank == OPENER > rank):
                    break
                self._close(scope.open.pop())
            if scope.sealed:
                break
        return sum(len(scope.open) for scope in self._scopes)

    def open(self, unit: OpenUnit) -> None:
        """Begin a unit. Its `start` is set already, or is the next line to be written."""
        scope = self._scopes[-1]
        if not (scope.sealed or scope.owner):
            scope.owner = unit
        scope.open.append(unit)
        self._units.append(unit)
        if unit.start < 0:
            self._waiting = unit
        elif self.anchors.get(unit.anchor) != unit.start:
            unit.anchor = self._new_anchor(unit)

    def page(self, url: str) -> Page:
        for unit in self._scopes[0].open:
            self._close(unit)
        self.add([])
        for unit in reversed(self._units):
            unit.end = unit.shares.end if unit.shares else unit.end
        headed = {unit.start for unit in self._units if unit.rank < OPENER}
        units = [
            u.closed()
            for u in self._units
            if 0 <= u.start < u.end and not (u.rank == OPENER and u.start in headed)
        ]
        return Page(url, self.lines, units, self.anchors)

    def _close(self, unit: OpenUnit) -> None:
        unit.end = len(self.lines)
        if unit is self._waiting:
            self._waiting = None

    def _new_anchor(self, unit: OpenUnit) -> str:
        if self.anchors.get(scoped := f"{self._document}#{unit.anchor}") == unit.start:
            return scoped
        anchor = unused(unit.anchor or slug(unit.title), self.anchors, self._slugs)
        self.anchors[anchor] = unit.start
        return anchor
