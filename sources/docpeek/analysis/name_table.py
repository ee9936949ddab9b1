"""A site's names as one table of text.

Searching a string costs less than a millisecond and loading one costs nothing, while making
objects of all the entries would take longer than the rest of a warm query.
"""

import bisect
import dataclasses
import functools
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from docpeek.analysis.identifiers import key_of, respelt
from docpeek.analysis.sorted_lines import first_line_with
from docpeek.analysis.topics import LANGUAGES
from docpeek.analysis.translations import translations_among
from docpeek.model import limits, urls
from docpeek.model.entries import Catalogue, SiteEntry, precedence
from docpeek.model.memo import Memo, lazy
from docpeek.model.query import checkpoint
from docpeek.model.roles import LISTING, PAGE, ROUGH, Language, Spelling
from docpeek.model.text import clean

Item = TypeVar("Item")

# Of each line. The keys start with "=", and the lines are in the order of their pages.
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


@dataclass(frozen=True, eq=False)
class NameTable:
    """A site's catalogue, ready to be asked."""

    table: bytes
    pages: Sequence[str]
    complete: bool
    members: bool
    project: str
    version: str
    language: Language
    lists_all: bool = False

    def as_data(self) -> dict[str, Any]:
        data = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        separators, roles, aliases, spellings = vars(self.language).values()
        language = {"separators": separators, "roles": dict(roles), "aliases": dict(aliases)}
        return data | {"language": language | {"spellings": list(map(tuple, spellings))}}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        said = data["language"]
        spellings = list(map(Spelling._make, said.get("spellings", ())))
        language = Language(
            tuple(said["separators"]), said["roles"], said.get("aliases", {}), spellings
        )
        return cls(**{**data, "language": language})

    def with_entries(self, entries: Iterable[SiteEntry]) -> Self:
        """The same site's table, with these entries in place of its own."""
        return dataclasses.replace(self, table=_table_of(entries, self.language))

    def __iter__(self) -> Iterator[SiteEntry]:
        return map(self._entry, self._lines())

    def mentioning(self, word: str) -> Iterator[SiteEntry]:
        """At least the entries that have a squashed word in their name or title."""
        needle = word.encode(errors="replace")
        for lines in self._batches():
            squashed = b"".join(lines).lower().translate(None, b"_- ").split(b"\n")
            for line, text in zip(lines, squashed, strict=False):
                if needle in text or not text.isascii():
                    yield self._entry(line)

    def with_key(self, key: str) -> list[SiteEntry]:
        """The entries whose name or title has this key."""
        return self._containing(f"\t={key}\t") if key else []

    def named(self, name: str) -> list[SiteEntry]:
        return [entry for entry in self._containing(f"\t{name}\t") if entry.name == name]

    def with_part(self, part: str) -> list[SiteEntry]:
        """The entries that have this somewhere in their name."""
        return [entry for entry in self._containing(part) if part in entry.name]

    def below(self, owner: str) -> list[SiteEntry]:
        """The objects that are listed under a name, at any depth."""
        return [
            entry
            for prefix in self.language.member_prefixes(owner)
            for entry in self._containing(f"\t{prefix}")
            if entry.name.startswith(prefix) and entry.is_object
        ]

    def objects_named(self, name: str) -> list[SiteEntry]:
        return [entry for entry in self.named(name) if entry.is_object]

    def anchored_at(self, anchor: str) -> list[SiteEntry]:
        found = self._containing(f"#{anchor}\t")
        return [e for e in found if e.anchor == anchor and e.is_object and not e.is_parameter]

    def objects_at(self, place: str) -> list[SiteEntry]:
        """The names of the object at a URL."""
        page, anchor = urls.page_key(place), place.partition("#")[2]
        return [
            entry
            for entry in (self._containing(f"#{anchor}\t") if anchor else self.on_page(place))
            if entry.is_object and not entry.is_parameter
            if entry.anchor == anchor and urls.page_key(entry.url) == page
        ]

    def names_from(self, start: str) -> list[str]:
        """The names that start so."""
        names = self._sorted_names
        return names[bisect.bisect_left(names, start) : bisect.bisect(names, f"{start}\U0010ffff")]

    def on_page(self, path: str) -> list[SiteEntry]:
        """Without the rough ones, which point at nothing there."""
        table, prefix, result = self.table, f"\n{urls.page_key(path)}\t".encode(), []
        at = first_line_with(table, prefix)
        while table.startswith(prefix, at):
            end = table.index(b"\n", at + 1)
            result.append(self._entry(table[at + 1 : end]))
            at = end
        return [entry for entry in result if entry.role != ROUGH]

    @property
    def has_inventory(self) -> bool:
        return b"\t1\n" in self.table  # only an inventory's entries own their names

    @lazy
    def keys(self) -> list[str]:
        rows = (line.decode().split("\t", 3) for line in self._lines())
        return list(dict.fromkeys(key[1:] for row in rows for key in row[1:3] if key != "="))

    @lazy
    def guides(self) -> set[str]:
        """The keys of the pages of prose that the catalogue sets apart from those of reference."""
        entries = self._containing(f"\t{PAGE}\t")
        return {urls.page_key(e.path) for e in entries if e.role == PAGE and e.priority == 0}

    @lazy
    def listings(self) -> set[str]:
        """The keys of the pages that only list or repeat the others."""
        entries = self._containing(f"\t{LISTING}\t")
        return {urls.page_key(e.url) for e in entries if e.role == LISTING and not e.anchor}

    @lazy
    def skimmed_pages(self) -> set[str]:
        """The keys of the pages that have rough entries."""
        entries = self._containing(f"\t{ROUGH}\t")
        return {urls.page_key(entry.url) for entry in entries if entry.role == ROUGH}

    @lazy
    def written_in(self) -> str:
        """The domain of the programming language that most of its objects are in, if any."""
        counts = {domain: self.table.count(f"\t{domain}\t".encode()) for domain in LANGUAGES}
        domain = max(counts, key=counts.__getitem__)
        return domain if counts[domain] else ""

    @lazy
    def translations(self) -> dict[str, str]:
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
        lines = io.BytesIO(self.table)
        lines.seek(1)  # past the opening newline; a slice would copy the table
        while some := lines.readlines(100_000):
            checkpoint()
            yield some

    def _containing(self, text: str) -> list[SiteEntry]:
        """The names of one query share their owners, so the same text is sought many times."""
        checkpoint()
        return list(self._found.recall(text, lambda: self._scan(text), lambda f: 100 + len(f)))

    @lazy
    def _found(self) -> Memo:
        return Memo(10_000)  # entries

    def _scan(self, text: str) -> list[SiteEntry]:
        table, needle, result = self.table, text.encode(errors="replace"), []
        at = -1 if "\n" in text else table.find(needle)
        while at >= 0:
            end = table.index(b"\n", at)
            result.append(self._entry(table[table.rindex(b"\n", 0, at) + 1 : end]))
            at = table.find(needle, end)
        return result


def tabulate(catalogue: Catalogue, root: str) -> tuple[NameTable, int]:
    """The table, and how many entries were left out for leading outside the root."""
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
    for name, role, url, domain, title, priority in _checked(dict.fromkeys(entries)):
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
        _table_of(placed, catalogue.language),
        sorted(pages.values()),
        catalogue.complete,
        catalogue.members,
        clean(catalogue.project),
        clean(catalogue.version),
        catalogue.language,
        catalogue.lists_all,
    )
    return names, outside


def _table_of(entries: Iterable[SiteEntry], language: Language) -> bytes:
    by_page: dict[str, list[str]] = {}
    lines_of = functools.cache(
        lambda path: (page := urls.page_key(path), by_page.setdefault(page, []))
    )
    for name, role, url, domain, title, priority, owns_name, _ in _checked(entries):
        page, lines = lines_of(url.partition("#")[0])
        if not ((joined := f"{name}{role}{url}{domain}{title}").isascii() and joined.isprintable()):
            fields = (re.sub(r"[\t\n]", " ", clean(f)) for f in (name, role, url, domain, title))
            name, role, url, domain, title = fields
        lines.append(
            f"\n{page}\t={key_of(respelt(name, language))}\t={title and key_of(title)}\t{name}"
            f"\t{role}\t{url}\t{domain}\t{title}\t{priority:d}\t{owns_name:d}"
        )
    return b"".join([*("".join(by_page[page]).encode() for page in sorted(by_page)), b"\n"])


def _checked(entries: Iterable[Item]) -> Iterator[Item]:
    """A checkpoint for each of so many would take a tenth of the time."""
    remaining = iter(entries)
    while some := list(itertools.islice(remaining, 200)):
        checkpoint()
        yield from some
