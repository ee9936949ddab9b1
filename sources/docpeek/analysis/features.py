"""What ranking knows of a unit."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from docpeek.analysis.identifiers import (
    is_private,
    key_of,
    respelt,
    segments,
    undecorated,
    unnumbered,
)
from docpeek.analysis.summaries import opening_text
from docpeek.analysis.topics import language_of, topic_of
from docpeek.analysis.words import analyse, words_of
from docpeek.model import markdown, roles
from docpeek.model.entries import SiteEntry
from docpeek.model.layout import Layout
from docpeek.model.pages import Unit
from docpeek.model.query import checkpoint
from docpeek.model.unit_text import text_of
from docpeek.model.version_notes import deprecation, may_be_deprecation

_OPENING_LINES = 24
_TRAIL_CHARACTERS = 2000  # every unit repeats the headings above it
_BRIEF_LINES = 100
_CHARACTERS_A_LINK = 40  # with less text than this for each link, a section is a list of links


class UnitFeatures(NamedTuple):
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
    demoted: str = ""  # why it is seldom wanted: a reason that `subjects.unasked` knows
    cited: str = ""  # the words around the links that point at it
    citations: int = 0
    aliases: str = ""  # the other names that its page gives it, with spaces between
    opening: str = ""  # the opening sentences as they are written
    name_words: str = ""  # an object's own name as words
    heading: str = ""  # a section's, as it is written, after its page's
    language: str = ""  # the programming language of its page's objects
    has_example: bool = False
    page_citers: int = 0  # the other pages that link to its page


def features_of(
    page: Layout, path: str, entries: Sequence[SiteEntry], language: roles.Language
) -> list[UnitFeatures]:
    """Of each unit that can be an answer by itself."""
    if roles.LISTING in (page.units[0].role, entries[0].role):
        return []
    text = []
    for line, fence in zip(page.lines, page.fences, strict=True):
        if not fence and "](" in line:
            checkpoint()
            line = markdown.unlink(line)
        text.append(line)
    offsets = [0, *itertools.accumulate(map(len, text))]
    holders = _holders(page)
    own = _own_lines(page, holders, text)
    # The page of an object such as `createRelease` is no release note.
    topic = "" if page.units[0].signature else topic_of(path, page.units[0].title)
    written_in = language_of(entry.domain for entry in entries)
    result, trails = [], [""] * len(holders)
    for position, (unit, entry) in enumerate(zip(page.units, entries, strict=True)):
        checkpoint()
        trail = trails[page.parents[position]] if position else ""
        own_name = entry.name if entry.is_object else unit.name
        name = own_name or unit.title
        spelt = respelt(name, language)
        *qualifiers, short = segments(undecorated(spelt)) if own_name else [unit.title]
        trails[position] = f"{trail} {short if unit.signature else unit.title}"[-_TRAIL_CHARACTERS:]
        is_empty = unit.role == roles.PAGE and not (own[position] or _has_own_title(page))
        if holders[position] != position or is_empty or unit.role == roles.LISTING:
            continue
        lines = [text[number] for number in own[position]]
        opening = opening_text(lines[:_OPENING_LINES], unit.signature)
        body = analyse(" ".join([unit.signature, *lines]))
        title = short if unit.signature or short == unit.title else f"{short} {unit.title}"
        is_object = entry.is_object or _is_object(unit)
        labels = "" if is_object else unit.aliases  # an object's other names are in its text
        result.append(
            UnitFeatures(
                path,
                position,
                name,
                key_of(spelt),
                entry.role,
                entry.domain,
                is_object,
                title=analyse(title),
                context=analyse(" ".join([*qualifiers, trail, labels])),
                lead=analyse(opening),
                body=body,
                size=body.count(" ") - 1,
                extent=offsets[min(unit.end, len(text))] - offsets[min(unit.start, len(text))],
                start=unit.start,
                end=unit.end,
                demoted=topic or _demotion(page, unit, entry, lines, own[position]),
                aliases=_aliases(unit, name),
                opening=opening,
                name_words=" ".join(words_of(short)) if own_name and is_object else "",
                heading="" if is_object else _heading(page, unit),
                language=written_in,
                has_example=any(page.fences[number] for number in own[position]),
            )
        )
    return result


def _heading(page: Layout, unit: Unit) -> str:
    titles = (unnumbered(each.title).partition(" — ")[0] for each in (page.units[0], unit))
    return ", ".join(filter(None, dict.fromkeys(titles)))


def _aliases(unit: Unit, name: str) -> str:
    own = unit.name or unnumbered(unit.title)
    is_other = own != name and (unit.name or (own != unit.title and " " not in own))
    return f"{own if is_other else ''} {unit.aliases}".strip()


def _has_own_title(page: Layout) -> bool:
    return bool(page.units[1:]) and all(
        unit.title != page.units[0].title for unit in page.units[1:]
    )


def _is_object(unit: Unit) -> bool:
    return bool(unit.signature or unit.name)


def _holders(page: Layout) -> list[int]:
    """A heading inside an object ("Examples", "Panics") is a part of it, and no answer itself."""
    holders = list(range(len(page.units)))
    for position, parent in enumerate(page.parents):
        outer = page.units[holders[parent]]
        is_brief = parent > 0 or outer.end < _BRIEF_LINES  # a long page-wide object has chapters
        unit = page.units[position]
        is_apart = _is_object(unit) or unit.role == roles.LISTING
        if position and outer.signature and is_brief and not is_apart:
            holders[position] = holders[parent]
    return holders


def _own_lines(page: Layout, holders: Sequence[int], text: Sequence[str]) -> list[list[int]]:
    """For each unit, the numbers of the lines with text that are no inner answer's."""
    own: list[list[int]] = [[] for _ in holders]
    begun, following = [0], 1
    for number, line in enumerate(text):
        while following < len(holders) and page.units[following].start <= number:
            begun.append(following)
            following += 1
        while len(begun) > 1 and page.units[begun[-1]].end <= number:
            begun.pop()
        holder = holders[begun[-1]]
        if line and number >= page.units[holder].body:
            own[holder].append(number)
    return own


def _demotion(
    page: Layout, unit: Unit, entry: SiteEntry, text: list[str], numbers: list[int]
) -> str:
    if entry.domain and (entry.is_internal or is_private(entry.name)):
        return "private"
    if unit.deprecation or (
        any(map(may_be_deprecation, text))
        and deprecation(text_of(page, unit, own=True), entry.name)
    ):
        return "deprecated"
    links = 0 if entry.is_object else sum(page.lines[number].count("](") for number in numbers)
    return "links" if links * _CHARACTERS_A_LINK > sum(map(len, text)) else ""
