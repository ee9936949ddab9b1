"""The records of an exported index, and all that is asked of each. Their author is a stranger.

They are defined apart from the model, so that a change there cannot change the format. Nothing in
them is a path to read, a header, a validator, or a sentence for docpeek to say as its own.
"""

import binascii
import functools
import math
import re
import struct
from typing import Annotated, Self, TypeVar

import regex
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from docpeek.model import limits, urls
from docpeek.model.roles import Kind
from docpeek.model.text import clean

# A folder's path stays at home. This stands before its name, and the importer says where it is.
FOLDER = "file:///~exported/"
_PACKAGE = r"(?a)\w+:(@\w[\w.-]*/)?\w[\w.-]*@[\w.+!-]*"
_UNIT_LENGTH = 1.01  # with the rounding of 16-bit floats


def _require(is_met: object, flaw: str) -> None:
    if not is_met:
        raise ValueError(flaw)


def _one_line(text: str) -> str:
    return clean(text).replace("\n", " ")


@functools.lru_cache(maxsize=4096)
def _path(path: str) -> str:
    root = "https://host/root"  # what stays below one root stays below any
    _require("#" not in path and urls.relative(root, f"{root}/{path}") == path, "leaves the root")
    return path


def _place(place: str) -> str:
    path, mark, anchor = place.partition("#")
    return _path(path) + mark + _one_line(anchor)


def is_address(url: str) -> bool:
    if urls.is_package(url):
        return bool(re.fullmatch(_PACKAGE, url))
    is_possible = urls.is_remote(url) or url.startswith(FOLDER)
    return is_possible and urls.canonical(url) in (url, f"{url}/")


def _address(url: str) -> str:
    _require(is_address(url), "is no plain web address or package")
    return url


def _root(url: str) -> str:
    is_whole = not (url.endswith("/") or (urls.is_package(url) and url.endswith("@")))
    _require(is_whole, "is no root")
    return _address(url)


def is_plain_pattern(pattern: str) -> bool:
    """Counted repeats and recursion can fill the memory before any time limit is reached."""
    return not re.search(r"\{[\d,]|\(\?(?![:=!>]|<[=!]|i:)", re.sub(r"(?s)\\.", "x", pattern))


def _pattern(pattern: str) -> str:
    _require(is_plain_pattern(pattern), "is too costly a pattern")
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, LookupError, OverflowError):
        raise ValueError("is no pattern") from None
    return pattern


def _vector(text: str) -> str:
    data = binascii.a2b_base64(text, strict_mode=True)
    _require(data and len(data) % 2 == 0, "is no row of 16-bit floats")
    length = math.hypot(*struct.unpack(f"<{len(data) // 2}e", data))
    _require(length <= _UNIT_LENGTH, "is no unit vector")  # nor is one with a NaN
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
    model_config = ConfigDict(strict=True, frozen=True, extra="forbid", allow_inf_nan=False)


class Entry(Record):
    name: Line
    role: Line
    url: Annotated[str, AfterValidator(_place)]
    domain: Line = ""
    title: Line = ""
    priority: Annotated[int, Field(gt=-(2**31), lt=2**31)] = 1
    owns_name: bool = False


class Entries(Record):
    entries: Many[Entry]


class Spelling(Record):
    url: Annotated[str, AfterValidator(_place)]
    pattern: Annotated[Short, AfterValidator(_pattern)]
    words: Many[Line]


class Language(Record):
    separators: Annotated[list[Annotated[str, Field(pattern=r"^[ -~]{1,8}$")]], Field(max_length=8)]
    roles: Many[tuple[Line, Kind]]
    aliases: Many[tuple[Line, Many[Line]]]
    spellings: Many[Spelling]


class Catalogue(Record):
    pages: Many[PagePath]
    project: Line
    version: Line
    complete: bool
    members: bool
    lists_all: bool
    language: Language


class Site(Record):
    root: Annotated[Short, AfterValidator(_root)]
    locations: Annotated[list[Annotated[Short, AfterValidator(_address)]], Field(max_length=20)]
    processor: Word
    project: Line
    version: Line
    is_named: bool
    is_private: bool
    is_partial: bool
    flaws: Annotated[list[Word], Field(max_length=100)]  # the codes of warnings
    made: Annotated[float, Field(ge=0)]
    model: Word | None  # the hub's name for what made the vectors; none if that was a folder
    vector_bytes: Annotated[int, Field(ge=0, le=2**15)]
    entry_count: Annotated[int, Field(ge=0, le=limits.ENTRIES.most)]
    page_count: Annotated[int, Field(ge=1, le=limits.FILES.most)]
    catalogue: Catalogue


class Unit(Record):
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
    bases: Many[Line]
    is_whole: bool
    undocumented: Many[Line]
    is_exact: bool


class Page(Record):
    key: PagePath  # as it is asked for
    path: PagePath  # where that leads
    fragment: Line = ""
    is_kept: bool = False  # whether it is older than the rest
    text: Text
    anchors: Many[tuple[Line, Count]]
    units: Annotated[Many[Unit], Field(min_length=1)]
    ancestries: Many[tuple[Line, Ancestry]] = []
    # By the page that they lead to: each link's anchor, and the stems around it
    links: Many[tuple[PagePath, Many[tuple[Line, Line]]]] = []

    @model_validator(mode="after")
    def _check_ranges(self) -> Self:
        units, lines = self.units, self.text.count("\n") + bool(self.text)
        starts = [unit.start for unit in units]
        _require(starts == sorted(starts) and not starts[0], "has units out of order")
        _require(all(u.start <= u.body <= u.end <= lines for u in units), "has units off its text")
        _require(all(line <= lines for _, line in self.anchors), "has anchors off its text")
        spans = sum(unit.end - unit.start for unit in units)
        _require(spans <= limits.NESTING.most * lines, "has units nested too deeply")
        return self
