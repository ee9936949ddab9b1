"""Building a page: collecting its lines, and working out where each of its units ends."""

import bisect
import contextlib
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from docpeek.plugin import Page, Unit, lazy_pattern

# Ranks 1 to 6 are those of headings. A unit ends at the next one of its own rank or a higher one.
OPENER = 7  # an anchor that starts a part without a heading, such as a module's
SIGNATURE = 8  # an object or a term
NOT_IN_SLUG = lazy_pattern(r"[^\w\- ]")


@dataclass
class OpenUnit:
    """A unit that is still being written, so its end is not known yet."""

    rank: int
    title: str
    anchor: str
    role: str = "section"
    signature: str = ""
    start: int = -1
    body: int = -1
    end: int = -1
    shares: "OpenUnit | None" = None  # the next object, when the two have one text
    declarations: list[str] = field(default_factory=list)  # code that adds to its signature
    names: Sequence[str] = ()
    deprecation: str = ""

    def closed(self) -> Unit:
        """Return the finished `Unit`."""
        own = "" if self.declarations and self.signature == self.title else self.signature
        signature = "\n".join([own, *self.declarations]).strip()
        name, *aliases = self.names or [""]
        place = self.start, self.body, self.end
        notes = self.deprecation, " ".join(aliases)
        return Unit(self.anchor, self.title, *place, self.role, signature, name, *notes)


@dataclass
class _Scope:
    """The units that are open inside one element of the page."""

    sealed: bool  # whether headings inside leave the units outside alone, as in a tab or a note
    open: list[OpenUnit] = field(default_factory=list)
    owner: OpenUnit | None = None  # the unit that the element as a whole stands for


def slug(title: str) -> str:
    """Return the anchor that GitHub would give a heading."""
    return NOT_IN_SLUG.sub("", title.lower()).strip().replace(" ", "-") or "section"


def unique_anchor(base: str, taken: Container[str], counts: Counter[str]) -> str:
    """Return the anchor, with a number after it if it is taken: `usage`, `usage-1`.

    `counts` keeps the last number of each, so that many repeats stay quick.
    """
    anchor = base
    while anchor in taken:
        counts[base] += 1
        anchor = f"{base}-{counts[base]}"
    return anchor


def with_labels(page: Page, labels: Mapping[str, str]) -> Page:
    """Return the page with each label as an anchor, and as an alias of the section that it lies in.

    `labels` gives the anchor at which each label stands.
    """
    if not labels:
        return page
    lines = {label: page.anchors[at] for label, at in labels.items() if at in page.anchors}
    starts, names = [unit.start for unit in page.units], defaultdict[int, list[str]](list)
    for label, line in lines.items():
        names[bisect.bisect(starts, line) - 1].append(label)
    units = []
    for position, unit in enumerate(page.units):
        aliases = [name for name in names.get(position, ()) if slug(name) != slug(unit.title)]
        has_aliases = aliases and not unit.signature
        units.append(unit._replace(aliases=" ".join(aliases)) if has_aliases else unit)
    return replace(page, units=units, anchors={**lines, **page.anchors})


class Outline:
    """A page under construction: its lines, its anchors and its units."""

    def __init__(self, document_prefix: str = "") -> None:
        self.lines: list[str] = []
        self.anchors: dict[str, int] = {}
        self.pending: list[str] = []  # anchors that belong to the next line written
        self._units: list[OpenUnit] = []
        self._waiting: OpenUnit | None = None  # an opener that has no line yet
        self._scopes = [_Scope(sealed=True)]
        # Where pages are merged into one, an anchor with this prefix starts each document.
        self._document_prefix, self._document = document_prefix, ""
        self._slugs = Counter[str]()

    @property
    def current(self) -> OpenUnit | None:
        """Return the innermost open unit, if there is one."""
        return next((scope.open[-1] for scope in reversed(self._scopes) if scope.open), None)

    def add(self, lines: Sequence[str]) -> None:
        """Append lines, and point the pending anchors at the first of them."""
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
        """Enclose an element, at whose end all the units that started inside it end.

        If it is `sealed`, its headings do not end the units outside it.
        """
        self._scopes.append(_Scope(sealed))
        yield
        for unit in self._scopes.pop().open:
            self._close(unit)

    def close(self, rank: int) -> int:
        """End the units that a new one of this rank ends, and return how many remain open."""
        for depth, scope in enumerate(reversed(self._scopes)):
            while scope.open and (last := scope.open[-1]).rank >= rank:
                if depth and (last is scope.owner or last.rank == OPENER > rank):
                    break
                self._close(scope.open.pop())
            if scope.sealed:
                break
        return sum(len(scope.open) for scope in self._scopes)

    def open(self, unit: OpenUnit) -> None:
        """Begin a unit. Unless its `start` is set, it starts at the next line that is written."""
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
        """End all open units, and return the finished page."""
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
        """Return an anchor for a unit that has none, or whose own leads to an earlier line."""
        if self.anchors.get(scoped := f"{self._document}#{unit.anchor}") == unit.start:
            return scoped
        anchor = unique_anchor(unit.anchor or slug(unit.title), self.anchors, self._slugs)
        self.anchors[anchor] = unit.start
        return anchor


class BlockOutput:
    """A writer of blocks to an outline, which indents them inside lists and quotations."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._margin = ""
        self._marker: str | None = None  # the margin of the next line, if it opens a list item
        self._gap = ""  # the margin of the blank line before the next block
        self._opened_item = False  # whether the last block was a list item of one line
        self._tight = False  # whether the next block follows without a blank line

    @contextlib.contextmanager
    def indent(self, first: str, rest: str, *, is_item: bool = False) -> Iterator[None]:
        """Indent the blocks written inside: the first line by `first`, and all others by `rest`."""
        margin, marker = self._margin, self._marker
        self._tight = is_item and (self._opened_item or self._tight)
        self._marker, self._margin = (margin if marker is None else marker) + first, margin + rest
        yield
        if self._marker is not None:  # nothing was written
            self._marker = marker
        self._margin, self._tight = margin, False
        self._gap = min(self._gap, margin, key=len)

    def block(self, lines: Sequence[str], *, adjoins: bool = False) -> int:
        """Write a block, and return the number of its first line.

        A blank line comes before it, unless it `adjoins` the last block.
        """
        outline, margin = self._outline, self._margin
        if outline.lines and not (adjoins or self._tight):
            outline.lines.append(self._gap.rstrip())
        start = len(outline.lines)
        if margin:
            rest = [margin + line if line else margin.rstrip() for line in lines[1:]]
            lines = [(self._marker or margin) + lines[0], *rest]
        outline.add(lines)
        self._opened_item = self._marker not in (None, margin) and len(lines) == 1
        self._marker, self._gap, self._tight = None, margin, False
        return start
