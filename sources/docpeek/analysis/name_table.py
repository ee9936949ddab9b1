"""A site's catalogue as a table of tab-separated text, and the ways to look entries up in it.

Searching a string costs less than a millisecond and loading one costs nothing, while making
objects of all the entries would take longer than the rest of a warm query.
"""

import bisect
import dataclasses
import functools
import io
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from docpeek.analysis.categories import PROGRAMMING_LANGUAGES, translations_among
from docpeek.analysis.identifiers import lookup_key, normalize_separators
from docpeek.analysis.name_lines import NameLines, packed
from docpeek.model import limits, urls
from docpeek.model.entries import Catalogue, SiteEntry, precedence
from docpeek.model.memo import Memo, lazy
from docpeek.model.query import checked, checkpoint
from docpeek.model.roles import LISTING, PAGE, Language, Spelling
from docpeek.model.text import clean

# The columns of each line, which is one entry. The lines are sorted by page. The two keys start
# with "=", so that a search for one cannot match another column.
COLUMNS = (
    "page",
    "key",
    "title_key",
    "name",
    "role",
    "url",
    "domain",
    "title",
    "priority",
    "owns_name",
)
# What every search asks of the whole table, and is therefore cached with it
_SUMMARY = ("has_inventory", "guides", "listings", "written_in", "translations")


@dataclass(frozen=True, eq=False)
class NameTable:
    """A site's entries, ready for look-ups. The fields after `lines` are as in `Catalogue`."""

    lines: NameLines
    pages: Sequence[str]
    complete: bool
    members: bool
    project: str
    version: str
    language: Language
    lists_all: bool = False

    def as_data(self) -> dict[str, Any]:
        """Return the table as plain data for the cache."""
        summary = {name: getattr(self, name) for name in _SUMMARY}
        return self.description | {"lines": tuple(self.lines), "summary": summary}

    @property
    def description(self) -> dict[str, Any]:
        """The fields after `lines`, as plain data."""
        data = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)[1:]}
        separators, roles, aliases, spellings = vars(self.language).values()
        language = {"separators": separators, "roles": dict(roles), "aliases": dict(aliases)}
        return data | {"language": language | {"spellings": list(map(tuple, spellings))}}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        """Return the table that `as_data` gave. Earlier indexes lack aliases and spellings."""
        fields, stored = {**data, "lines": NameLines(*data["lines"])}, data["language"]
        spellings = list(map(Spelling._make, stored.get("spellings", ())))
        fields["language"] = Language(
            tuple(stored["separators"]), stored["roles"], stored.get("aliases", {}), spellings
        )
        summary = fields.pop("summary", {})
        vars(table := cls(**fields)).update(summary)
        return table

    def with_entries(self, entries: Iterable[SiteEntry]) -> Self:
        """Return the same site's table, with these entries in place of its own."""
        return dataclasses.replace(self, lines=packed(_lines_by_page(entries, self.language)))

    def with_lines(self, more: bytes) -> Self:
        """Return the table with more entries, as `lines_of` gives them."""
        if not more:
            return self
        by_page = defaultdict[bytes, list[bytes]](lambda: [b""])
        for line in (self.lines.text[:-1] + more).split(b"\n")[1:]:
            by_page[line.partition(b"\t")[0]].append(line)
        pages = (b"\n".join(by_page[page]) for page in sorted(by_page))
        return dataclasses.replace(self, lines=packed(pages))

    def __iter__(self) -> Iterator[SiteEntry]:
        return map(self._entry, self._lines())

    def mentioning(self, word: str) -> Iterator[SiteEntry]:
        """Yield the entries that have the word in their name or title, and perhaps some others.

        The word is as `fold_identifier` gives it.
        """
        needle = word.encode(errors="replace")
        for lines in self._batches():
            folded = b"".join(lines).lower().translate(None, b"_- ").split(b"\n")
            for line, text in zip(lines, folded, strict=False):
                if needle in text or not text.isascii():
                    yield self._entry(line)

    def with_key(self, key: str) -> list[SiteEntry]:
        """Return the entries whose name or title has this `lookup_key`."""
        return self._containing(f"\t={key}\t", key) if key else []

    def named(self, name: str) -> list[SiteEntry]:
        """Return the entries that have exactly this name."""
        key = lookup_key(normalize_separators(name, self.language))
        return [entry for entry in self._containing(f"\t{name}\t", key) if entry.name == name]

    def with_part(self, part: str) -> list[SiteEntry]:
        """Return the entries that have this text somewhere in their name."""
        return [entry for entry in self._containing(part) if part in entry.name]

    def below(self, owner: str) -> list[SiteEntry]:
        """Return the objects that are listed under a name, at any depth."""
        return [
            entry
            for prefix in self.language.member_prefixes(owner)
            for entry in self._containing(f"\t{prefix}")
            if entry.name.startswith(prefix) and entry.is_object
        ]

    def objects_named(self, name: str) -> list[SiteEntry]:
        """Return the objects, and not the headings, that have exactly this name."""
        return [entry for entry in self.named(name) if entry.is_object]

    def anchored_at(self, anchor: str) -> list[SiteEntry]:
        """Return the objects at this anchor on any page, without parameters."""
        entries = self._containing(f"#{anchor}\t")
        return [e for e in entries if e.anchor == anchor and e.is_object and not e.is_parameter]

    def objects_at(self, place: str) -> list[SiteEntry]:
        """Return the entries of the object at a URL below the root: one for each of its names."""
        page, anchor = urls.page_key(place), place.partition("#")[2]
        if anchor:
            return [entry for entry in self.anchored_at(anchor) if urls.page_key(entry.url) == page]
        return [e for e in self.on_page(place) if e.is_object and not (e.anchor or e.is_parameter)]

    def names_from(self, start: str) -> list[str]:
        """Return the names that have this prefix, in sorted order."""
        names = self._sorted_names
        return names[bisect.bisect_left(names, start) : bisect.bisect(names, f"{start}\U0010ffff")]

    def on_page(self, path: str) -> list[SiteEntry]:
        """Return the entries that point into a page."""
        return list(map(self._entry, self.lines.of_page(urls.page_key(path))))

    @lazy
    def has_inventory(self) -> bool:
        """Return whether the site lists names in an inventory, and not just titles."""
        # That is `owns_name`, which only an inventory's entries have.
        return any(b"\t1\n" in block for block in self.lines.each_block())

    @lazy
    def keys(self) -> list[str]:
        """Return the distinct lookup keys of all names and titles."""
        rows = (line.decode().split("\t", 3) for line in self._lines())
        return list(dict.fromkeys(key[1:] for row in rows for key in row[1:3] if key != "="))

    @lazy
    def guides(self) -> set[str]:
        """Return the keys of the pages that the catalogue marks as guides, and not reference."""
        entries = self._containing(f"\t{PAGE}\t")
        return {urls.page_key(e.path) for e in entries if e.role == PAGE and e.priority == 0}

    @lazy
    def listings(self) -> set[str]:
        """Return the keys of the pages that only list or repeat the others."""
        entries = self._containing(f"\t{LISTING}\t")
        return {urls.page_key(e.url) for e in entries if e.role == LISTING and not e.anchor}

    @lazy
    def written_in(self) -> str:
        """Return the domain of the programming language that most objects are in, or ""."""
        counts = dict.fromkeys(PROGRAMMING_LANGUAGES, 0)
        for block in self.lines.each_block():
            for each in counts:
                counts[each] += block.count(f"\t{each}\t".encode())
        domain = max(counts, key=counts.__getitem__)
        return domain if counts[domain] else ""

    @lazy
    def translations(self) -> dict[str, str]:
        """Map the key of each translated page to its language tag."""
        return translations_among(self.pages)

    @lazy
    def _sorted_names(self) -> list[str]:
        return sorted(line.split(b"\t", 4)[3].decode() for line in self._lines())

    def _entry(self, line: bytes) -> SiteEntry:
        _, _, _, name, role, url, domain, title, priority, owns_name = line.decode().split("\t")
        kind = self.language.kind(role)
        return SiteEntry(name, role, url, domain, title, int(priority), owns_name[0] == "1", kind)

    def _lines(self) -> Iterator[bytes]:
        return itertools.chain.from_iterable(self._batches())

    def _batches(self) -> Iterator[list[bytes]]:
        """Yield the table's lines in batches, with a checkpoint before each."""
        for lines in map(io.BytesIO, self.lines.each_block()):
            lines.seek(1)  # past the opening newline; a slice would copy the block
            while batch := lines.readlines(100_000):
                checkpoint()
                yield batch

    def _containing(self, text: str, key: str = "") -> list[SiteEntry]:
        """Return the entries of `NameLines.containing`.

        Scans are remembered: the names of one query share their owners, so texts come up again.
        """
        checkpoint()
        found = map(self._entry, self.lines.containing(text, key))
        known = self._scans.get_or_make((text, key), lambda: list(found), lambda f: 100 + len(f))
        return list(known)

    @lazy
    def _scans(self) -> Memo:
        return Memo(10_000)  # entries


def tabulate(catalogue: Catalogue, root: str) -> tuple[NameTable, int]:
    """Return a catalogue's table, and how many entries were left out for leading outside the root.

    This is where each entry gets the object of its content ID: the first of a name owns that name.
    """
    limits.ENTRIES.check(len(catalogue.entries), f"The catalogue of {root}")

    @functools.cache
    def inside(link: str) -> str | None:
        checkpoint()
        return urls.visible_below(root, link)

    placed: list[SiteEntry] = []
    objects: set[str] = set()
    outside = 0
    entries = sorted(catalogue.entries, key=precedence)
    kind_of = functools.cache(catalogue.language.kind)
    paths: dict[str | None, None] = {}
    for name, role, url, domain, title, priority in checked(dict.fromkeys(entries)):
        link, mark, anchor = url.partition("#")
        paths[path := inside(link)] = None
        if path is None:
            outside += 1
            continue
        url, kind = path + mark + anchor, kind_of(role)
        owns_name = bool(domain) and name not in objects and not name.startswith("./")
        entry = SiteEntry(name, role, url, domain, title, priority, owns_name, kind)
        # Two entries cannot share an ID. A parameter would only take its function's.
        if owns_name or not (entry.object in objects or entry.is_parameter):
            objects.add(entry.object)
            placed.append(entry)
    paths |= dict.fromkeys(map(inside, catalogue.pages))
    pages = {urls.page_key(path): path for path in paths if path is not None}
    names = NameTable(
        packed(_lines_by_page(placed, catalogue.language)),
        sorted(pages.values()),
        catalogue.complete,
        catalogue.members,
        clean(catalogue.project),
        clean(catalogue.version),
        catalogue.language,
        catalogue.lists_all,
    )
    return names, outside


def lines_of(entries: Iterable[SiteEntry], language: Language) -> bytes:
    """Return the entries as lines of `COLUMNS`."""
    return b"".join(_lines_by_page(entries, language))


def _lines_by_page(entries: Iterable[SiteEntry], language: Language) -> Iterator[bytes]:
    """Yield the lines of each page's entries, with the pages in sorted order."""
    by_page = defaultdict[str, list[SiteEntry]](list)
    for entry in checked(entries):
        by_page[urls.page_key(entry.url.partition("#")[0])].append(entry)
    for page in sorted(by_page):
        yield "".join([_line(page, entry, language) for entry in checked(by_page[page])]).encode()


def _line(page: str, entry: SiteEntry, language: Language) -> str:
    name, role, url, domain, title, priority, owns_name, _ = entry
    if not ((joined := f"{name}{role}{url}{domain}{title}").isascii() and joined.isprintable()):
        fields = (re.sub(r"[\t\n]", " ", clean(f)) for f in (name, role, url, domain, title))
        name, role, url, domain, title = fields
    key = lookup_key(normalize_separators(name, language))
    return (
        f"\n{page}\t={key}\t={title and lookup_key(title)}\t{name}"
        f"\t{role}\t{url}\t{domain}\t{title}\t{priority:d}\t{owns_name:d}"
    )
