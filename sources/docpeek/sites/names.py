"""A site's names as one table of text.

Searching a string costs less than a millisecond and loading one costs nothing, while making
objects of all the entries would take longer than the rest of a warm query.
"""

import functools
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from docpeek import limits
from docpeek.fetching import urls
from docpeek.search.identifiers import key_of
from docpeek.sites.processors import Catalogue, Entry
from docpeek.text import clean

_STANDARD_ROLES = {"term": 2, "label": 3, "doc": 4}


class Listing(NamedTuple):
    """An entry as the table keeps it."""

    name: str
    role: str
    url: str
    domain: str = ""
    title: str = ""
    priority: int = 1
    owner: bool = False  # whether the bare name, as a content ID's object, means this entry

    @property
    def object(self) -> str:
        return self.name if self.owner else f"./{self.url}"

    @property
    def path(self) -> str:
        return self.url.partition("#")[0]

    @property
    def anchor(self) -> str:
        return self.url.partition("#")[2]

    @property
    def is_heading(self) -> bool:
        """Whether it names a place in the text, and not a thing that the text defines."""
        return self.role in ("label", "doc", "section", "page")


def precedence(entry: Entry | Listing) -> int:
    """Who keeps a shared name, lowest first. Content IDs depend on this: it must never change."""
    if entry.domain == "std":
        return _STANDARD_ROLES.get(entry.role, 1)
    return 0 if entry.domain else 5


def tabulate(catalogue: Catalogue, root: str) -> tuple[dict[str, Any], int]:
    """The data of a `Names`, and how many entries were left out for leading outside the root."""
    limits.ENTRIES.check(len(catalogue.entries), f"The catalogue of {root}")

    @functools.cache
    def inside(link: str) -> str | None:
        path = urls.below(root, link)
        return None if path is None or urls.is_hidden(path) else path

    listings: list[Listing] = []
    objects: set[str] = set()
    outside = 0
    entries = sorted(catalogue.entries, key=precedence)
    for name, role, url, domain, title, priority in dict.fromkeys(entries):
        link, mark, anchor = url.partition("#")
        if (path := inside(link)) is None:
            outside += 1
            continue
        url = path + mark + anchor
        owner = bool(domain) and name not in objects and not name.startswith("./")
        # Two entries cannot share an ID. A parameter would only take its function's.
        if owner or not (f"./{url}" in objects or role.endswith("Param")):
            objects.add(name if owner else f"./{url}")
            listings.append(Listing(name, role, url, domain, title, priority, owner))
    paths = [
        *(inside(entry.url.partition("#")[0]) for entry in entries),
        *map(inside, catalogue.pages),
    ]
    pages = {urls.page_key(path): path for path in dict.fromkeys(paths) if path is not None}
    data = {
        "table": table_of(listings),
        "pages": sorted(pages.values()),
        "complete": catalogue.complete,
        "members": catalogue.members,
        "project": clean(catalogue.project),
        "version": clean(catalogue.version),
    }
    return data, outside


def table_of(listings: Iterable[Listing]) -> bytes:
    """One line an entry: page, `=key`, `=title key`, then the fields. A page's lines adjoin."""
    by_page: dict[str, list[bytes]] = {}
    page_key = functools.cache(urls.page_key)
    for name, role, url, domain, title, priority, owner in listings:
        page, fields = page_key(url.partition("#")[0]), [name, role, url, domain, title]
        if not "".join(fields).isprintable():
            fields = [re.sub(r"[\t\n]", " ", clean(field)) for field in fields]
        keys = f"={key_of(fields[0])}", f"={key_of(fields[4]) if title else ''}"
        line = "\t".join([f"\n{page}", *keys, *fields, f"{priority:d}", f"{owner:d}"])
        by_page.setdefault(page, []).append(line.encode())
    return b"".join([*(line for page in sorted(by_page) for line in by_page[page]), b"\n"])


def _listing(line: bytes) -> Listing:
    _, _, _, name, role, url, domain, title, priority, owner = line.decode().split("\t")
    return Listing(name, role, url, domain, title, int(priority), owner[0] == "1")


class Names:
    """A site's catalogue, ready to be asked."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        self._table: bytes = data["table"]
        self.pages: Sequence[str] = data["pages"]
        self.complete: bool = data["complete"]
        self.members: bool = data["members"]

    def __iter__(self) -> Iterator[Listing]:
        return map(_listing, self._lines())

    def mentioning(self, word: str) -> Iterator[Listing]:
        """At least the entries that have a squashed word in their name or title."""
        needle = word.encode(errors="replace")
        for line in self._lines():
            if not line.isascii() or needle in line.lower().translate(None, b"_- "):
                yield _listing(line)

    def with_key(self, key: str) -> list[Listing]:
        """The entries whose name or title has this key."""
        return self._containing(f"\t={key}\t") if key else []

    def named(self, name: str) -> list[Listing]:
        return [entry for entry in self._containing(f"\t{name}\t") if entry.name == name]

    def on_page(self, path: str) -> list[Listing]:
        prefix, result = f"\n{urls.page_key(path)}\t".encode(), []
        at = self._table.find(prefix)
        while at >= 0 and self._table.startswith(prefix, at):
            end = self._table.index(b"\n", at + 1)
            result.append(_listing(self._table[at + 1 : end]))
            at = end
        return result

    @property
    def has_inventory(self) -> bool:
        return b"\t1\n" in self._table  # only an inventory's entries own their names

    @functools.cached_property
    def keys(self) -> list[str]:
        rows = (line.decode().split("\t", 3) for line in self._lines())
        return list(dict.fromkeys(key[1:] for row in rows for key in row[1:3] if key != "="))

    def _lines(self) -> Iterator[bytes]:
        lines = io.BytesIO(self._table)
        lines.seek(1)  # past the opening newline; a slice would copy the table
        return lines

    def _containing(self, text: str) -> list[Listing]:
        table, needle, result = self._table, text.encode(errors="replace"), []
        at = -1 if "\n" in text else table.find(needle)
        while at >= 0:
            end = table.index(b"\n", at)
            result.append(_listing(table[table.rindex(b"\n", 0, at) + 1 : end]))
            at = table.find(needle, end)
        return result
