"""Collecting a page's lines, and working out where each section and object ends."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from docpeek.plugin import Page, Unit

# Ranks 1 to 6 are those of headings. A unit ends at the next one of its own rank or a higher one.
OPENER = 7  # an anchor that starts a part without a heading, such as a module's
SIGNATURE = 8


@dataclass
class Draft:
    """A unit whose end is not known yet."""

    rank: int
    title: str
    anchor: str
    role: str = "section"
    signature: str = ""
    start: int = -1
    body: int = -1
    end: int = -1
    shares: "Draft | None" = None  # the next object, when the two have one text


@dataclass
class _Scope:
    sealed: bool  # whether headings inside leave the units outside alone, as in a tab or a note
    open: list[Draft] = field(default_factory=list)
    owner: Draft | None = None  # the unit that the element as a whole stands for


def slug(title: str) -> str:
    """The anchor that GitHub would give a heading."""
    return re.sub(r"[^\w\- ]", "", title.lower()).strip().replace(" ", "-") or "section"


class Outline:
    def __init__(self, document_prefix: str = "") -> None:
        self.lines: list[str] = []
        self.anchors: dict[str, int] = {}
        self.pending: list[str] = []  # anchors that belong to the next line written
        self._drafts: list[Draft] = []
        self._waiting: Draft | None = None  # an opener that has no line yet
        self._scopes = [_Scope(sealed=True)]
        self._document_prefix, self._document = document_prefix, ""
        self._slugs: dict[str, int] = {}

    @property
    def current(self) -> Draft | None:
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
        for draft in self._scopes.pop().open:
            self._close(draft)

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

    def open(self, draft: Draft) -> None:
        """Begin a unit. Its `start` is set already, or is the next line to be written."""
        scope = self._scopes[-1]
        if not (scope.sealed or scope.owner):
            scope.owner = draft
        scope.open.append(draft)
        self._drafts.append(draft)
        if draft.start < 0:
            self._waiting = draft
        elif self.anchors.get(draft.anchor) != draft.start:
            draft.anchor = self._new_anchor(draft)

    def page(self, url: str) -> Page:
        for draft in self._scopes[0].open:
            self._close(draft)
        self.add([])
        for draft in reversed(self._drafts):
            draft.end = draft.shares.end if draft.shares else draft.end
        units = [
            Unit(d.anchor, d.title, d.start, d.body, d.end, d.role, d.signature)
            for d in self._drafts
            if 0 <= d.start < d.end and (d.rank != OPENER or not self._is_heading_of(d))
        ]
        return Page(url, self.lines, units, self.anchors)

    def _is_heading_of(self, opener: Draft) -> bool:
        return any(d.start == opener.start and d.rank < OPENER for d in self._drafts)

    def _close(self, draft: Draft) -> None:
        draft.end = len(self.lines)
        if draft is self._waiting:
            self._waiting = None

    def _new_anchor(self, draft: Draft) -> str:
        if self.anchors.get(scoped := f"{self._document}#{draft.anchor}") == draft.start:
            return scoped
        anchor = base = draft.anchor or slug(draft.title)
        while anchor in self.anchors:
            self._slugs[base] = self._slugs.get(base, 0) + 1
            anchor = f"{base}-{self._slugs[base]}"
        self.anchors[anchor] = draft.start
        return anchor
