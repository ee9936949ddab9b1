"""objects.inv, which Sphinx, mkdocstrings and pydoctor all write."""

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
    limits,
)

FILE = "objects.inv"
# One inventory may hold several languages. Those of C and C++ list parameters too.
LANGUAGE = Language(("::", "."), {"functionParam": "parameter", "templateParam": "parameter"})
_LINE_MAX = 2000
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*# Sphinx inventory version (\d+)")
# A line is `name domain:role priority URL title`. A name may hold spaces, and even "at 10:30 5".
_AFTER_NAME = re.compile(r"\s(?<=\S\s)\s*+([^\W\d_][^\s:]*+):(\S++)\s++(-?\d{1,8})\s(\S*+)")
_MISSING_PAGES = {"genindex", "modindex", "py-modindex", "search"}


def is_inventory(download: Download | None) -> bool:
    return bool(download and _HEADER.match(download.body))


def read_inventory(site: Detection, reader: Reader) -> Catalogue | None:
    """The site's inventory, from where the user said if they did; None if it has none."""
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
    """The inventory, and the number of lines that could not be read."""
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
    entries = list(_first_version(lines) if version[1] == b"1" else _second_version(lines))
    fields = dict(
        re.findall(r"(?m)^# (Project|Version): *(.*?)\s*$", header.decode(errors="replace"))
    )
    kept = [e for e in _mend_spaces(entries) if e.role != "label" or e.name not in _MISSING_PAGES]
    catalogue = Catalogue(
        kept,
        project=fields.get("Project", ""),
        version=fields.get("Version", ""),
        language=LANGUAGE,
    )
    return catalogue, len(lines) - len(entries)


def _first_version(lines: list[str]) -> Iterator[Entry]:
    for name, kind, page in (parts for line in lines if len(parts := line.split()) == 3):
        if kind == "mod":
            yield Entry(name, "module", f"{page}#module-{name}", "py", priority=0)
        else:
            yield Entry(name, kind, f"{page}#{name}", "py")


def _second_version(lines: list[str]) -> Iterator[Entry]:
    for line in lines:
        checkpoint()
        if len(line) > _LINE_MAX or line[0].isspace():
            continue
        if fields := _AFTER_NAME.search(line):
            name, (domain, role, priority, uri) = line[: fields.start()], fields.groups("")
            title = line[fields.end() :].strip()
            uri = uri[:-1] + name if uri.endswith("$") else uri
            yield Entry(name, role, uri, domain, "" if title == "-" else title, int(priority))


def _mend_spaces(entries: list[Entry]) -> list[Entry]:
    """Move back into the URL the words that a raw space pushed into the title."""
    pages = {entry.name for entry in entries if entry.role == "doc" and " " in entry.name}
    first_words = {page.partition(" ")[0] for page in pages}
    lengths = sorted(set(map(len, pages)), reverse=True)

    def mend(entry: Entry) -> Entry:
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
        mend(entry) if entry.title and (pages or " " in entry.name) else entry for entry in entries
    ]
