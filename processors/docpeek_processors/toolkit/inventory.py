"""Reads objects.inv, the list of a site's names that Sphinx, mkdocstrings and pydoctor write."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from docpeek.plugin import (
    Catalogue,
    DamagedData,
    Detection,
    Download,
    Entry,
    Language,
    Reader,
    checkpoint,
    inflate,
    lazy_pattern,
    limits,
)

FILE = "objects.inv"
# One inventory may hold several languages. Those of C and C++ list parameters too.
LANGUAGE = Language(("::", "."), {"functionParam": "parameter", "templateParam": "parameter"})
_LINE_MAX = 2000
# The first line, perhaps after a byte order mark
_HEADER = lazy_pattern(rb"(?:\xef\xbb\xbf)?\s*# Sphinx inventory version (\d+)")
_LONG_GAP = lazy_pattern(r"\s{17,}")
# A domain, such as `py`, starts with a letter.
_DOMAIN_START = lazy_pattern(r"[^\W\d_]")
_PRIORITY_DIGITS_MAX = 8
_FALSE_MATCHES_MAX = 8  # in one line
# Labels that Sphinx lists whether or not it has built their pages
_MISSING_PAGES = {"genindex", "modindex", "py-modindex", "search"}


def is_inventory(download: Download | None) -> bool:
    """Return whether a file starts as an inventory does."""
    return bool(download and _HEADER.match(download.body))


def read_inventory(site: Detection, reader: Reader) -> Catalogue | None:
    """Return the site's inventory, or None if it has none. The user may have said where it is."""
    elsewhere = site.details.get("inventory")
    download = (reader.outside() if elsewhere else reader).index(elsewhere or FILE)
    if elsewhere and not is_inventory(download):
        reader.warn("missing-inventory", f"There is no inventory at {elsewhere}.")
    if not download or not is_inventory(download):
        return None
    catalogue, skipped = parse_inventory(download.body, download.url)
    if skipped:
        reader.warn(
            "skipped-entries", f"{skipped} lines of {download.url} are malformed and left out."
        )
    return catalogue


def parse_inventory(data: bytes, url: str) -> tuple[Catalogue, int]:
    """Return an inventory's catalogue, and the number of lines that could not be read."""
    version = _HEADER.match(data)
    if not version or version[1] not in (b"1", b"2"):
        raise DamagedData(url, "it is no inventory of version 1 or 2")
    if version[1] == b"1":
        header, body = data[:1000], data
    elif marker := re.search(rb"(?m)^#[^\n]*zlib[^\n]*\n(?:\r?\n)*", data[:2000]):
        header, body = data[: marker.start()], inflate(data[marker.end() :], url)
    else:
        raise DamagedData(url, "its header is incomplete")
    limits.ENTRIES.check(body.count(b"\n"), url)
    lines = [
        line for line in body.decode(errors="replace").lstrip("\ufeff").split("\n") if line.strip()
    ]
    if version[1] == b"1":
        lines = [line for line in lines if not line.startswith("#")]
    entries = list(_parse_version_1(lines) if version[1] == b"1" else _parse_version_2(lines))
    fields = dict(
        re.findall(r"(?m)^# (Project|Version): *(.*?)\s*$", header.decode(errors="replace"))
    )
    kept = [e for e in _repair_spaces(entries) if e.role != "label" or e.name not in _MISSING_PAGES]
    catalogue = Catalogue(
        kept,
        project=fields.get("Project", ""),
        version=fields.get("Version", ""),
        language=LANGUAGE,
    )
    return catalogue, len(lines) - len(entries)


def _parse_version_1(lines: list[str]) -> Iterator[Entry]:
    """Yield an entry for each well-formed line `name kind page`."""
    for name, kind, page in (parts for line in lines if len(parts := line.split()) == 3):
        if kind == "mod":
            yield Entry(name, "module", f"{page}#module-{name}", "py", priority=0)
        else:
            yield Entry(name, kind, f"{page}#{name}", "py")


def _parse_version_2(lines: list[str]) -> Iterator[Entry]:
    """Yield an entry for each well-formed line `name domain:role priority URL title`."""
    from sphobjinv import p_data  # type: ignore[import-untyped]  # slow to import

    for line in lines:
        checkpoint()
        if len(line) <= _LINE_MAX and not line[0].isspace() and (entry := _entry(line, p_data)):
            yield entry


def _entry(line: str, pattern: re.Pattern[str]) -> Entry | None:
    """Return the entry on a line, given sphobjinv's pattern for one; None if it is malformed.

    A name may hold spaces, and so the pattern takes the `10:30 5` in `at 10:30 5 things` for a
    domain, a role and a priority. Such a false match is passed over.

    The pattern takes quadratic time on a run of spaces, so long runs are shortened. Each false
    match reads the rest of the line again, so their number is limited.
    """
    line, start = _LONG_GAP.sub("  ", line), 0
    for _ in range(_FALSE_MATCHES_MAX + 1):
        rest = line[start:]
        fields = pattern.match(f"{rest}   ")  # the pattern requires a title, and we do not
        if not fields or fields.start("uri") > len(rest):
            break
        _, domain, role, priority, uri, title = fields.groups()
        if _DOMAIN_START.match(domain) and len(priority.lstrip("-")) <= _PRIORITY_DIGITS_MAX:
            name, title = line[: start + fields.end("name")], title.strip()
            uri = uri[:-1] + name if uri.endswith("$") else uri
            return Entry(name, role, uri, domain, "" if title == "-" else title, int(priority))
        start += fields.start("domain")
    return None


def _repair_spaces(entries: list[Entry]) -> list[Entry]:
    """Return the entries with the URLs that hold spaces made whole again.

    Sphinx does not escape a space in a page's name or a label, so the rest of such a URL has been
    read as the start of the title.
    """
    pages = {entry.name for entry in entries if entry.role == "doc" and " " in entry.name}
    first_words = {page.partition(" ")[0] for page in pages}
    lengths = sorted(set(map(len, pages)), reverse=True)

    def repair(entry: Entry) -> Entry:
        checkpoint()
        line = f"{entry.url} {entry.title}"
        prefix = "".join(re.findall(r"^[^#]*#document-", entry.url))
        for length in lengths if entry.url.removeprefix(prefix) in first_words else ():
            if (page := line[len(prefix) : len(prefix) + length]) in pages:
                rest, _, title = line[len(prefix + page) :].partition(" ")
                rest = rest[:-1] + entry.name if rest.endswith("$") else rest
                url = prefix + (page if prefix else quote(page)) + rest
                return entry._replace(url=url, title="" if title == "-" else title)
        first, _, rest = entry.name.partition(" ")
        if (
            entry.role == "label"
            and rest
            and entry.url.endswith(first)
            and f"{entry.title} ".startswith(f"{rest} ")
        ):
            return entry._replace(
                url=f"{entry.url} {rest}".replace(" ", "-"), title=entry.title[len(rest) :].strip()
            )
        return entry

    return [
        repair(entry) if entry.title and (pages or " " in entry.name) else entry
        for entry in entries
    ]
