"""Extracts from each unit of a page the text fields and the facts that ranking goes by."""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from docpeek.analysis.categories import category_of, is_stock_heading, programming_language_of
from docpeek.analysis.identifiers import (
    is_private,
    lookup_key,
    normalize_separators,
    segments,
    strip_decoration,
    strip_section_number,
)
from docpeek.analysis.part_structure import parts_of
from docpeek.analysis.summaries import first_sentence, opening_text
from docpeek.analysis.words import stemmed_text, words_of
from docpeek.model import markdown, roles
from docpeek.model.api import CONSTRUCTORS
from docpeek.model.entries import SiteEntry
from docpeek.model.layout import Layout, unit_text
from docpeek.model.pages import Unit
from docpeek.model.query import checkpoint
from docpeek.model.version_notes import deprecation, may_be_deprecation

_OPENING_LINES = 24
_BREADCRUMB_CHARACTERS = 2000  # bounded, since every unit repeats the headings above it
_SHORT_PAGE_LINES = 100
_PARAMETER_CHARACTERS = 400
_CHARACTERS_PER_LINK = 40  # with less text than this for each link, a section is a list of links


class UnitFeatures(NamedTuple):
    """One unit as a searchable document: its text fields, and what holds whatever the query.

    `title`, `context`, `lead`, `body` and `cited` hold stems, as `words.stemmed_text` gives them.
    Indexes store these records by field name, so no field may be renamed.
    """

    path: str  # of its page
    position: int  # among the page's units
    name: str
    key: str  # the name's `lookup_key`
    role: str
    domain: str
    is_object: bool  # False for a section of prose
    title: str  # the heading, or the last part of the name
    context: str  # the rest of the name, and the headings above
    lead: str  # the opening sentences
    body: str  # the unit's own text, without members and subsections
    size: int  # words in the body
    extent: int  # characters, with members and subsections
    start: int  # its range of the page's lines
    end: int
    demoted: str = ""  # its category, if that is one for `categories.demoted_categories`
    cited: str = ""  # anchor text: the words around the links that point at it
    citations: int = 0  # the number of those links
    aliases: str = ""  # the other names that its page gives it, with spaces between
    opening: str = ""  # the opening sentences as they are written
    name_words: str = ""  # an object's own name as words
    # Its page's title, then a section's own heading. An object with a qualified name needs none.
    heading: str = ""
    language: str = ""  # the programming language of its page's objects
    has_example: bool = False
    page_citers: int = 0  # the number of other pages that link to its page
    # Of a package's symbol, a line for each parameter: its name, a tab, and its text
    parameters: str = ""
    part: str = ""  # the one of those that this record stands for; see `parameters_of`


def features_of(
    page: Layout,
    path: str,
    entries: Sequence[SiteEntry],
    language: roles.Language,
    symbols: Mapping[str, Mapping[str, Any]],
) -> list[UnitFeatures]:
    """Return the features of each unit that can be a result by itself.

    `entries` has one entry for each of the page's units, and `symbols` are the page's.
    """
    if roles.LISTING in (page.units[0].role, entries[0].role):
        return []
    text = []
    for line, fence in zip(page.lines, page.fences, strict=True):
        if not fence and "](" in line:
            checkpoint()
            line = markdown.unlink(line)
        text.append(line)
    offsets = [0, *itertools.accumulate(map(len, text))]
    owners = _text_owners(page)
    own_lines = _own_lines(page, owners, text)
    # The page of an object such as `createRelease` is no release note.
    page_category = "" if page.units[0].signature else category_of(path, page.units[0].title)
    written_in = programming_language_of(entry.domain for entry in entries)
    features, breadcrumbs = [], [""] * len(owners)
    for position, (unit, entry) in enumerate(zip(page.units, entries, strict=True)):
        checkpoint()
        above = breadcrumbs[page.parents[position]] if position else ""
        numbers = own_lines[position]
        own_name = entry.name if entry.is_object else unit.name
        name = own_name or unit.title
        dotted = normalize_separators(name, language)
        if symbols and own_name.endswith(f" {unit.title}"):  # an option, after its command
            dotted = dotted.replace(" ", ".")
        *qualifiers, short = segments(strip_decoration(dotted)) if own_name else [unit.title]
        breadcrumb = f"{above} {short if unit.signature else unit.title}"
        breadcrumbs[position] = breadcrumb[-_BREADCRUMB_CHARACTERS:]
        is_empty = unit.role == roles.PAGE and not (numbers or _has_own_title(page))
        symbol = symbols.get(unit.anchor, {})
        # Such a module has at most a list of its exports, which would match any question.
        is_empty |= unit.role == "module" and bool(symbol) and not symbol.get("doc")
        if owners[position] != position or is_empty or unit.role == roles.LISTING:
            continue
        lines = [text[number] for number in numbers]
        fences = [page.fences[number] for number in numbers]
        opening = opening_text(lines[:_OPENING_LINES], unit.signature, fences[:_OPENING_LINES])
        body = stemmed_text(" ".join([unit.signature, *lines]))
        title = short if unit.signature or short == unit.title else f"{short} {unit.title}"
        if position and not own_name and is_stock_heading(unit.title):
            title = f"{subject_of(page, position)} {title}"
        is_object = entry.is_object or _is_object(unit)
        demoted = page_category or _unit_category(page, unit, entry, lines, numbers)
        may_take = bool(symbol) and demoted != "private" and unit.role not in ("module", "property")
        labels = "" if is_object else unit.aliases  # an object's other names are in its text
        features.append(
            UnitFeatures(
                path,
                position,
                name,
                lookup_key(dotted),
                entry.role,
                entry.domain,
                is_object,
                title=stemmed_text(title),
                context=stemmed_text(" ".join([*qualifiers, above, labels])),
                lead=stemmed_text(opening),
                body=body,
                size=body.count(" ") - 1,
                extent=offsets[min(unit.end, len(text))] - offsets[min(unit.start, len(text))],
                start=unit.start,
                end=unit.end,
                demoted=demoted,
                aliases=_aliases(unit, name),
                opening=opening,
                name_words=" ".join(words_of(short)) if own_name and is_object else "",
                heading="" if is_object and qualifiers else _heading(page, position, is_object),
                language=written_in,
                has_example=any(fences),
                parameters=_parameters(symbol, page, unit) if may_take else "",
            )
        )
    return features


def parameters_of(unit: UnitFeatures, stems: Collection[str]) -> Iterator[UnitFeatures]:
    """Yield a record for each parameter whose name has one of some stems, or whose text has two."""
    needles = [f" {stem} " for stem in stems]
    may_fit = any(needle in unit.body for needle in needles)
    for line in unit.parameters.splitlines() if may_fit else ():
        name, _, written = line.partition("\t")
        title, text = stemmed_text(name), stemmed_text(written)
        if sum(2 * (needle in title) + (needle in text) for needle in needles) > 1:
            yield unit._replace(
                name=f"{unit.name}.{name}",
                key=lookup_key(name),
                title=title,
                context=unit.title + unit.context[1:],
                lead=text,
                body=title + text[1:],
                size=text.count(" "),
                aliases="",
                opening=written,
                name_words=" ".join(words_of(name)),
                has_example=False,
                part=name,
            )


def with_split_name(unit: UnitFeatures, splits: Mapping[str, str]) -> UnitFeatures:
    """Return the unit with the words of its name, if `words.split_names` found it a compound."""
    if not (words := splits.get(unit.name_words)):
        return unit
    return unit._replace(title=unit.title + stemmed_text(words)[1:], name_words=words)


def summary_of(unit: UnitFeatures) -> str:
    """Return the text that is embedded for a unit: its name as words, and its first sentence.

    An index of format 1 has only the stems of that sentence.
    """
    return f"{label_of(unit)}: {first_sentence(unit.opening or unit.lead.strip())}"


def label_of(unit: UnitFeatures) -> str:
    """Return a section's heading after its page's title, or an object's short name as words."""
    if not unit.is_object:
        return unit.heading or strip_section_number(unit.name)
    *owners, own = _last_segments(unit)
    words = " ".join(words_of(" ".join([*owners, own])))
    return words if owners else f"{unit.heading} {unit.name_words or words or own}".strip()


def short_name_of(unit: UnitFeatures) -> str:
    """Return a section's own heading, or the end of an object's name as it is written."""
    if unit.is_object:
        return ".".join(_last_segments(unit))
    return label_of(unit) if is_stock_heading(unit.name) else strip_section_number(unit.name)


def name_parts(unit: UnitFeatures) -> list[str]:
    """Return the parts of an object's name. A constructor goes by its class's."""
    return [each for each in segments(unit.name) if each not in CONSTRUCTORS]


def _last_segments(unit: UnitFeatures) -> list[str]:
    """Return an object's own name, after those of its class and its module."""
    return name_parts(unit)[-3:] or [unit.name]


def _parameters(symbol: Mapping[str, Any], page: Layout, unit: Unit) -> str:
    """Return the `parameters` of a unit's symbol, which is given as its page keeps it."""
    names = [p["name"] for each in symbol.get("signatures", ()) for p in each.get("parameters", ())]
    lines, texts = unit_text(page, unit, own=True), dict.fromkeys(names, "")
    for part in parts_of(lines) if len(lines) > 1 else ():
        # What a function takes as `**options` is listed only in its text.
        for name in part.names if part.kind == "entry" and not part.owner else ():
            texts.setdefault(name, "")
            head, *rest = lines[part.start : part.end] or [""]
            # The first line names it, and has its text too unless that is indented below.
            is_head = rest and not head.lstrip().startswith(("-", ":", "*")) and " : " in head
            text = " ".join(rest) if is_head else " ".join([head.partition(": ")[2], *rest])
            texts[name] += " ".join(text.split())[:_PARAMETER_CHARACTERS]
    return "\n".join(f"{name}\t{text}" for name, text in texts.items())


def subject_of(page: Layout, position: int) -> str:
    """Return the nearest title above a unit that says what it is about, as "Examples" does not."""
    while position > 0 and is_stock_heading(page.units[position := page.parents[position]].title):
        pass
    return _bare_title(page.units[max(position, 0)])


def _bare_title(unit: Unit) -> str:
    """Return a unit's title, without a section number or a site's name after a dash."""
    return strip_section_number(unit.title).partition(" — ")[0]


def _heading(page: Layout, position: int, is_object: bool) -> str:
    """Return "Page title, Heading", or for an object only the page's title, if that is another."""
    if is_object:
        return _bare_title(page.units[0]) if position else ""
    unit = page.units[position]
    subject = subject_of(page, position) if is_stock_heading(unit.title) else ""
    titles = _bare_title(page.units[0]), subject, _bare_title(unit)
    return ", ".join(filter(None, dict.fromkeys(titles)))


def _aliases(unit: Unit, name: str) -> str:
    """Return the names other than `name` that the page gives the unit, with spaces between."""
    own = unit.name or strip_section_number(unit.title)
    is_other = own != name and (unit.name or (own != unit.title and " " not in own))
    return f"{own if is_other else ''} {unit.aliases}".strip()


def _has_own_title(page: Layout) -> bool:
    """Return whether the page has headings, none of which repeats the page's title."""
    titles = [unit.title for unit in page.units[1:]]
    return bool(titles) and page.units[0].title not in titles


def _is_object(unit: Unit) -> bool:
    return bool(unit.signature or unit.name)


def _text_owners(page: Layout) -> list[int]:
    """Return, for each unit, the position of the unit that its text is indexed under.

    That is the unit itself, except for a heading inside an object, such as "Examples" or "Panics".
    """
    owners = list(range(len(page.units)))
    for position, parent in enumerate(page.parents):
        outer, unit = page.units[owners[parent]], page.units[position]
        # An object that fills a long page has chapters, and those are results by themselves.
        is_short = parent > 0 or outer.end < _SHORT_PAGE_LINES
        is_separate = _is_object(unit) or unit.role == roles.LISTING
        if position and outer.signature and is_short and not is_separate:
            owners[position] = owners[parent]
    return owners


def _own_lines(page: Layout, owners: Sequence[int], text: Sequence[str]) -> list[list[int]]:
    """Return, for each unit, the numbers of the non-empty lines that are indexed under it."""
    own: list[list[int]] = [[] for _ in owners]
    units, open_units, upcoming = page.units, [0], 1
    # Between two of these bounds, all lines have the same owner.
    bounds = {min(line, len(text)) for unit in units for line in (unit.start, unit.end)}
    for at, end in itertools.pairwise(sorted({0, len(text), *bounds})):
        while upcoming < len(owners) and units[upcoming].start <= at:
            open_units.append(upcoming)
            upcoming += 1
        while len(open_units) > 1 and units[open_units[-1]].end <= at:
            open_units.pop()
        owner = owners[open_units[-1]]
        own[owner] += filter(text.__getitem__, range(max(at, units[owner].body), end))
    return own


def _unit_category(
    page: Layout, unit: Unit, entry: SiteEntry, text: list[str], numbers: list[int]
) -> str:
    """Return "private", "deprecated", "links" or "", given the unit's lines and their numbers."""
    if entry.domain and (entry.is_internal or is_private(entry.name)):
        return "private"
    if unit.deprecation or (
        any(map(may_be_deprecation, text))
        and deprecation(unit_text(page, unit, own=True), entry.name)
    ):
        return "deprecated"
    links = 0 if entry.is_object else " ".join(map(page.lines.__getitem__, numbers)).count("](")
    return "links" if links * _CHARACTERS_PER_LINK > sum(map(len, text)) else ""
