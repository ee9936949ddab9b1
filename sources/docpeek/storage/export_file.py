"""The file of an exported index: lines of JSON, packed by gzip, whose checksum covers them all.

After the line with its version come the site, its entries in batches, and then each page.
"""

import contextlib
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import BinaryIO, TypeVar

from pydantic import ValidationError

from docpeek.model import limits
from docpeek.model.errors import DocpeekError
from docpeek.model.text import one_line, shorten
from docpeek.storage.export_records import Record

# Unknown fields are refused, so any change to the records needs a new version.
VERSION = 1
_OPENING = b'{"format":"docpeek index","version":'
_AGAIN = "Copy it again, or have it made again with docpeek index LOCATION --export FILE."
_FREE_BYTES = 32 * 2**20  # a small site may be all repetition

Wanted = TypeVar("Wanted", bound=Record)


class BadExport(DocpeekError):
    code = "bad-export"


def damaged(name: str, flaw: str) -> BadExport:
    return BadExport(f"{name} is damaged: {flaw}. {_AGAIN}", name)


def pack(records: Iterable[Record]) -> io.BytesIO:
    with gzip.GzipFile(fileobj=(packed := io.BytesIO()), mode="wb", compresslevel=6, mtime=0) as to:
        to.write(b"%s%d}\n" % (_OPENING, VERSION))
        for record in records:
            to.write(record.model_dump_json(exclude_defaults=True).encode() + b"\n")
    return packed


def check_whole(file: BinaryIO, name: str) -> None:
    """Its kind, its checksum and its size, before any record is looked at."""
    size, total = file.seek(0, io.SEEK_END), 0
    for line in lines_of(file, name):
        total += len(line)
        limits.EXPORT.check(total, name)
        limits.EXPORT_RATIO.check((total - _FREE_BYTES) // size, name)
        # Parsed, a value takes many times the room of its text.
        limits.EXPORT_VALUES.check(line.count(b",") + line.count(b"["), f"A record of {name}")


def lines_of(file: BinaryIO, name: str) -> Iterator[bytes]:
    """One for each record."""
    file.seek(0)
    if not file.read(2).startswith(b"\x1f\x8b"):
        raise _no_export(name)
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


def parse(kind: type[Wanted], line: bytes, name: str) -> Wanted:
    if not line:
        raise damaged(name, "it has fewer records than it says")
    with explaining(name):
        return kind.model_validate_json(line)


@contextlib.contextmanager
def explaining(name: str) -> Iterator[None]:
    """Name the first field that is wrong, and never quote its value."""
    try:
        yield
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        field = shorten(one_line(".".join(map(str, [error.title.lower(), *first["loc"]]))), 80)
        flaw = shorten(one_line(first["msg"].removeprefix("Value error, ")), 120)
        raise damaged(name, f"{field} ({flaw})") from error


def _check_version(line: bytes, name: str) -> None:
    if not (found := re.fullmatch(re.escape(_OPENING) + rb"([1-9]\d*)}\n", line)):
        raise _no_export(name)
    if (version := int(found[1])) > VERSION:
        raise BadExport(
            f"{name} has version {version} of the export format, and this docpeek reads up to "
            f"{VERSION}. Upgrade docpeek.",
            name,
        )


def _no_export(name: str) -> BadExport:
    return BadExport(
        f"{name} is not an exported index. Give a file that was made with "
        "docpeek index LOCATION --export FILE.",
        name,
    )
