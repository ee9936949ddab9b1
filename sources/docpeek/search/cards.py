"""What ranking knows of a unit."""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from docpeek.markdown import syntax
from docpeek.search.identifiers import key_of, segments, undecorated
from docpeek.search.words import analyse, stem
from docpeek.sites import pages
from docpeek.sites.names import Listing
from docpeek.sites.pages import Page, Unit

_HISTORY = (
    r"(?i)(^|[/_-])(whats-?new|what-?s_?new|change-?logs?|changes|history|news|release-?s?"
    r"|release[-_]?notes|announcements?)([/._-]|$)|\bwhat.s new\b|\brelease "
    r"(notes|history)\b|\bchangelog\b"
)
_PROJECT = r"(?i)\b(contribut\w+|code.of.conduct|licen[sc]e|authors|credits|funding|sponsors?)\b"
_DEPRECATED = r"[>*\s]*(👎 ?)?Deprecated\b"
_LEAD_CHARACTERS = 300
_BRIEF_LINES = 100
_CHARACTERS_A_LINK = 40  # with less text than this for each link, a section is a list of links


class Card(NamedTuple):
    """The word fields hold what `words.analyse` makes."""

    path: str
    position: int  # among the page's units
    name: str
    key: str
    role: str
    domain: str
    is_object: bool
    title: str  # the heading, or the last part of the name
    context: str  # the rest of the name, and the headings above
    lead: str  # the opening sentences
    body: str  # the unit's own text, without members and subsections
    size: int  # words in the body
    extent: int  # characters, with members and subsections
    start: int
    end: int
    demoted: str = ""  # why it is seldom wanted: a key of `tuning.DEMOTED`
    cited: str = ""  # the words around the links that point at it
    citations: int = 0


class CardVocabulary:
    """The words of some pages, for a site that publishes none."""

    def __init__(self, pages: Sequence[Sequence[Card]]) -> None:
        self._texts = ["".join(card.title + card.body for card in cards) for cards in pages]
        self.page_count = len(pages)

    def pages_with(self, word: str) -> int:
        needle = f" {stem(word)} "
        return sum(needle in text for text in self._texts)

    def spellings(self, word: str) -> list[str]:
        return sorted(
            {other for text in self._texts for other in text.split() if other[0] == word[0]}
        )


def make_cards(page: Page, path: str, entries: Sequence[Listing]) -> list[Card]:
    code = syntax.fences(page.lines)
    text = [
        line if fence else syntax.unlink(line) for line, fence in zip(page.lines, code, strict=True)
    ]
    parents = pages.parents(page.units)
    # A heading inside an object ("Examples", "Panics") is a part of it, not an answer of its own.
    holder = list(range(len(parents)))
    for position, parent in enumerate(parents):
        outer = page.units[holder[parent]]
        # A long page-wide object has real chapters.
        is_brief = parent > 0 or outer.end < _BRIEF_LINES
        if position and outer.signature and is_brief and not _is_object(page.units[position]):
            holder[position] = holder[parent]
    line_holder = [0] * len(text)
    for position, unit in enumerate(page.units):
        end = min(unit.end, len(text))
        line_holder[unit.start : end] = [holder[position]] * (end - unit.start)
    own: list[list[int]] = [[] for _ in parents]
    for number, position in enumerate(line_holder):
        if number >= page.units[position].body and text[number]:
            own[position].append(number)
    about = path, page.units[0].title
    topic = (
        "history"
        if any(map(is_history, about))
        else "project"
        if any(map(is_about_project, about))
        else ""
    )

    cards, trails = [], [""] * len(parents)
    for position, (unit, entry) in enumerate(zip(page.units, entries, strict=True)):
        trail = trails[parents[position]] if position else ""
        is_object = bool(entry.domain) and not entry.is_heading
        *qualifiers, short = segments(undecorated(entry.name)) if is_object else [unit.title]
        trails[position] = f"{trail} {short if unit.signature else unit.title}"
        if holder[position] != position or not (own[position] or unit.role != "page"):
            continue
        lines = [text[number] for number in own[position]]
        prose = " ".join(text[number] for number in own[position][:8] if not code[number])
        body = analyse(" ".join([unit.signature, *lines]))
        name = entry.name if is_object else unit.title
        cards.append(
            Card(
                path,
                position,
                name,
                key_of(name),
                entry.role,
                entry.domain,
                is_object or _is_object(unit),
                title=analyse(
                    short if unit.signature or short == unit.title else f"{short} {unit.title}"
                ),
                context=analyse(" ".join([*qualifiers, trail])),
                lead=analyse(prose[:_LEAD_CHARACTERS]),
                body=body,
                size=body.count(" ") - 1,
                extent=sum(map(len, text[unit.start : unit.end])),
                start=unit.start,
                end=unit.end,
                demoted=topic or _demotion(entry, lines, [page.lines[n] for n in own[position]]),
            )
        )
    return cards


@functools.lru_cache(maxsize=8192)
def is_history(text: str) -> bool:
    """Whether a path, a title or a term is about release notes."""
    return bool(re.search(_HISTORY, text))


def is_about_project(text: str) -> bool:
    """Whether it is about working on the project, and not about using it."""
    return bool(re.search(_PROJECT, text))


def _is_object(unit: Unit) -> bool:
    return bool(unit.signature or unit.name)


def _demotion(entry: Listing, text: list[str], markdown: list[str]) -> str:
    is_object = entry.domain and not entry.is_heading
    if entry.domain and re.search(r"(^|\.)_[^_]", entry.name):
        return "private"
    if any("Deprecated" in line and re.match(_DEPRECATED, line) for line in text[:3]):
        return "deprecated"
    links = sum(line.count("](") for line in markdown)
    return "links" if not is_object and links * _CHARACTERS_A_LINK > sum(map(len, text)) else ""
