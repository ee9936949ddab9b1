"""The format of an exported index: its records, their validation, and the file that holds them.

The file is lines of JSON in gzip, whose checksum covers them all. After a line with the version
come the site, its entries in batches, and then each page.

An export may come from a stranger, so every field is checked. None is a path to read, a header, a
validator, or a sentence for docpeek to say as its own. The records are defined apart from the
model, so that a change there cannot change the format.
"""

import binascii
import contextlib
import functools
import gzip
import io
import math
import re
import struct
import zlib
from collections.abc import Iterable, Iterator
from typing import Annotated, BinaryIO, Self, TypeVar

import regex
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from docpeek.model import limits, urls
from docpeek.model.errors import DocpeekError
from docpeek.model.roles import Kind
from docpeek.model.text import clean, one_line, shorten

# Unknown fields are refused, so any change to the records needs a new version.
VERSION = 1
_FIRST_LINE_START = b'{"format":"docpeek index","version":'
_ADVICE = "Copy it again, or have it made again with docpeek index LOCATION --export FILE."
_FREE_BYTES = 32 * 2**20  # exempt from the ratio: a small site may be all repetition
# A local folder is exported as this and its name, without its path. The importer says where it is.
EXPORTED_FOLDER = "file:///~exported/"
_VECTOR_LENGTH_MAX = 1.01  # 1, with the rounding of 16-bit floats


def _require(is_met: object, flaw: str) -> None:
    """Fail the validation of a field, with this message, unless the condition is met."""
    if not is_met:
        raise ValueError(flaw)


def _one_line(text: str) -> str:
    return clean(text).replace("\n", " ")


@functools.lru_cache(maxsize=4096)
def _path(path: str) -> str:
    """Return a page's path, which must stay below the root."""
    root = "https://host/root"  # what stays below one root stays below any
    _require("#" not in path and urls.relative(root, f"{root}/{path}") == path, "leaves the root")
    return path


def _path_and_anchor(place: str) -> str:
    path, mark, anchor = place.partition("#")
    return _path(path) + mark + _one_line(anchor)


def is_address(url: str) -> bool:
    """Return whether an export may name a URL: a canonical web address, a package or a folder."""
    if urls.is_repository(url):
        return bool(re.match(urls.REPOSITORY_ORIGIN, url)) and urls.canonical(url) == url
    if urls.is_package(url):
        return bool(re.fullmatch(urls.PACKAGE_ROOT, url))
    is_possible = urls.is_remote(url) or url.startswith(EXPORTED_FOLDER)
    return is_possible and urls.canonical(url) in (url, f"{url}/")


def _address(url: str) -> str:
    _require(is_address(url), "is no plain web address or package")
    return url


def _root(url: str) -> str:
    is_whole = not (url.endswith("/") or (urls.is_package(url) and url.endswith("@")))
    _require(is_whole, "is no root")
    return _address(url)


def is_plain_pattern(pattern: str) -> bool:
    """Return whether a regular expression is free of counted repeats and of recursion.

    Those can fill the memory before any time limit is reached.
    """
    return not re.search(r"\{[\d,]|\(\?(?![:=!>]|<[=!]|i:)", re.sub(r"(?s)\\.", "x", pattern))


def _pattern(pattern: str) -> str:
    _require(is_plain_pattern(pattern), "is too costly a pattern")
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, LookupError, OverflowError):
        raise ValueError("is no pattern") from None
    return pattern


def _vector(text: str) -> str:
    """Return an embedding, which must be a unit vector of 16-bit floats in base64."""
    data = binascii.a2b_base64(text, strict_mode=True)
    _require(data and len(data) % 2 == 0, "is no row of 16-bit floats")
    length = math.hypot(*struct.unpack(f"<{len(data) // 2}e", data))
    _require(length <= _VECTOR_LENGTH_MAX, "is no unit vector")  # nor is one with a NaN
    return text


Item = TypeVar("Item")
Many = Annotated[list[Item], Field(fail_fast=True)]
Text = Annotated[str, AfterValidator(clean)]
Line = Annotated[str, AfterValidator(_one_line)]
Word = Annotated[str, Field(pattern=r"^[A-Za-z0-9_./-]{1,200}$")]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Short = Annotated[str, Field(max_length=limits.LOCATION.most)]
PagePath = Annotated[Short, AfterValidator(_path)]


class Record(BaseModel):
    """A part of an export. Unknown fields are refused, and values are never converted."""

    model_config = ConfigDict(strict=True, frozen=True, extra="forbid", allow_inf_nan=False)


class Entry(Record):
    """The exported form of a `SiteEntry`."""

    name: Line
    role: Line
    url: Annotated[str, AfterValidator(_path_and_anchor)]
    domain: Line = ""
    title: Line = ""
    priority: Annotated[int, Field(gt=-(2**31), lt=2**31)] = 1
    owns_name: bool = False


class Entries(Record):
    """One line's batch of the site's entries."""

    entries: Many[Entry]


class Spelling(Record):
    """The exported form of `roles.Spelling`."""

    url: Annotated[str, AfterValidator(_path_and_anchor)]
    pattern: Annotated[Short, AfterValidator(_pattern)]
    words: Many[Line]


class Language(Record):
    """The exported form of `roles.Language`."""

    separators: Annotated[list[Annotated[str, Field(pattern=r"^[ -~]{1,8}$")]], Field(max_length=8)]
    roles: Many[tuple[Line, Kind]]
    aliases: Many[tuple[Line, Many[Line]]]
    spellings: Many[Spelling]


class Catalogue(Record):
    """The exported form of a catalogue, without its entries."""

    pages: Many[PagePath]
    project: Line
    version: Line
    complete: bool
    members: bool
    lists_all: bool
    language: Language


class Site(Record):
    """The first record, which describes the site and says how many entries and pages follow."""

    root: Annotated[Short, AfterValidator(_root)]
    locations: Annotated[list[Annotated[Short, AfterValidator(_address)]], Field(max_length=20)]
    processor: Word
    project: Line
    version: Line
    is_named: bool
    is_private: bool  # whether it is at a private address, or was read with a personal login
    is_partial: bool
    flaws: Annotated[list[Word], Field(max_length=100)]  # the codes of warnings
    made: Annotated[float, Field(ge=0)]
    model: Word | None  # the hub's name for what made the vectors; none if that was a folder
    vector_bytes: Annotated[int, Field(ge=0, le=2**15)]
    entry_count: Annotated[int, Field(ge=0, le=limits.ENTRIES.most)]
    page_count: Annotated[int, Field(ge=1, le=limits.FILES.most)]
    catalogue: Catalogue


class Unit(Record):
    """The exported form of `pages.Unit`, with its entry and its embeddings."""

    anchor: Line
    title: Line
    start: Count
    body: Count
    end: Count
    role: Line
    signature: Text = ""
    name: Line = ""
    deprecation: Text = ""
    aliases: Line = ""
    entry: Entry
    vectors: Annotated[list[Annotated[str, AfterValidator(_vector)]], Field(max_length=3)] = []


class Ancestry(Record):
    """The exported form of `pages.Ancestry`."""

    bases: Many[Line]
    is_whole: bool
    undocumented: Many[Line]
    is_exact: bool


class Page(Record):
    """One page, with its text, its units and its links."""

    key: PagePath  # the path that it is asked for by
    path: PagePath  # the path that this leads to
    fragment: Line = ""
    is_kept: bool = False  # whether it was kept from an earlier run that could still read it
    text: Text
    anchors: Many[tuple[Line, Count]]
    units: Annotated[Many[Unit], Field(min_length=1)]
    ancestries: Many[tuple[Line, Ancestry]] = []
    # By the page that they lead to: each link's anchor, and the stems around it
    links: Many[tuple[PagePath, Many[tuple[Line, Line]]]] = []

    @model_validator(mode="after")
    def _check_ranges(self) -> Self:
        """Require that the units and anchors lie within the text, and are in order."""
        units, lines = self.units, self.text.count("\n") + bool(self.text)
        starts = [unit.start for unit in units]
        _require(starts == sorted(starts) and not starts[0], "has units out of order")
        _require(all(u.start <= u.body <= u.end <= lines for u in units), "has units off its text")
        _require(all(line <= lines for _, line in self.anchors), "has anchors off its text")
        spans = sum(unit.end - unit.start for unit in units)
        _require(spans <= limits.NESTING.most * lines, "has units nested too deeply")
        return self


RecordType = TypeVar("RecordType", bound=Record)


class BadExport(DocpeekError):
    """A file is not an exported index, or is damaged or too new."""

    code = "bad-export"


def damaged(name: str, flaw: str) -> BadExport:
    """Return the error for the export of this name, which has this flaw."""
    return BadExport(f"{name} is damaged: {flaw}. {_ADVICE}", name)


def pack(records: Iterable[Record]) -> io.BytesIO:
    """Return the content of the export file for these records."""
    with gzip.GzipFile(fileobj=(packed := io.BytesIO()), mode="wb", compresslevel=6, mtime=0) as to:
        to.write(b"%s%d}\n" % (_FIRST_LINE_START, VERSION))
        for record in records:
            to.write(record.model_dump_json(exclude_defaults=True).encode() + b"\n")
    return packed


def check_file(file: BinaryIO, name: str) -> None:
    """Raise unless a file is an export, intact and within the limits. No record is parsed."""
    size, total = file.seek(0, io.SEEK_END), 0
    for line in record_lines(file, name):
        total += len(line)
        limits.EXPORT.check(total, name)
        limits.EXPORT_RATIO.check((total - _FREE_BYTES) // size, name)
        # Parsed, a value takes many times the room of its text.
        limits.EXPORT_VALUES.check(line.count(b",") + line.count(b"["), f"A record of {name}")


def record_lines(file: BinaryIO, name: str) -> Iterator[bytes]:
    """Yield the line of each record, after checking the file's version."""
    file.seek(0)
    if not file.read(2).startswith(b"\x1f\x8b"):
        raise _not_an_export(name)
    file.seek(0)
    try:
        with gzip.GzipFile(fileobj=file, mode="rb") as lines:
            _check_version(lines.readline(100), name)
            while line := lines.readline(limits.EXPORT_RECORD.most + 1):
                limits.EXPORT_RECORD.check(len(line), f"A record of {name}")
                yield line
    except EOFError as error:
        raise damaged(name, "it is cut short") from error
    except (gzip.BadGzipFile, zlib.error) as error:
        raise damaged(name, "its bytes do not match their checksum") from error


def parse(kind: type[RecordType], line: bytes, name: str) -> RecordType:
    """Return the record on a line, validated. An empty line means that the file ended early."""
    if not line:
        raise damaged(name, "it has fewer records than it says")
    with reporting_damage(name):
        return kind.model_validate_json(line)


@contextlib.contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    """Turn a validation error into a `BadExport` that names the field, but never its value."""
    try:
        yield
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        field = shorten(one_line(".".join(map(str, [error.title.lower(), *first["loc"]]))), 80)
        flaw = shorten(one_line(first["msg"].removeprefix("Value error, ")), 120)
        raise damaged(name, f"{field} ({flaw})") from error


def _check_version(line: bytes, name: str) -> None:
    """Raise unless this is the first line of an export whose version can be read."""
    if not (found := re.fullmatch(re.escape(_FIRST_LINE_START) + rb"([1-9]\d*)}\n", line)):
        raise _not_an_export(name)
    if (version := int(found[1])) > VERSION:
        raise BadExport(
            f"{name} has version {version} of the export format, and this docpeek reads up to "
            f"{VERSION}. Upgrade docpeek.",
            name,
        )


def _not_an_export(name: str) -> BadExport:
    return BadExport(
        f"{name} is not an exported index. Give a file that was made with "
        "docpeek index LOCATION --export FILE.",
        name,
    )
