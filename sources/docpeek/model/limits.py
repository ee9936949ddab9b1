"""Upper bounds on outside input, set well above what real sites need.

docs/limits-and-security.md lists them.
"""

from typing import NamedTuple

from docpeek.model.errors import LimitExceeded


class Limit(NamedTuple):
    """An upper bound, with the name and the unit that its error message shows."""

    name: str
    most: int
    unit: str

    def check(self, amount: int, subject: str) -> None:
        """Raise `LimitExceeded` if the amount is over the limit. `subject` is what was measured."""
        if amount > self.most:
            raise self.error(subject)

    def error(self, subject: str) -> LimitExceeded:
        return LimitExceeded(
            f"{subject} is over the {self.name} limit of {self.most:,} {self.unit}. "
            "Use a smaller one; the manual's page on limits lists them all."
        )


DOWNLOAD = Limit("download size", 64 * 2**20, "bytes")
UNPACKED = Limit("unpacked size", 128 * 2**20, "bytes")
PAGE = Limit("page size", 24 * 2**20, "bytes")
PACKAGE = Limit("package size", 128 * 2**20, "bytes")
PACKAGE_UNPACKED = Limit("unpacked package size", 2**30, "bytes")
EXPORT = Limit("export size", 2**32, "bytes")
EXPORT_RATIO = Limit("export compression", 100, "times")
EXPORT_RECORD = Limit("export record size", 64 * 2**20, "bytes")
EXPORT_VALUES = Limit("export record length", 4_000_000, "values")
ENTRIES = Limit("entry count", 1_000_000, "entries")
FILES = Limit("file count", 200_000, "files")
REFERRED = Limit("referred file count", 10_000, "files")
NESTING = Limit("nesting", 200, "levels")
ALIASES = Limit("alias expansion", 10_000_000, "characters")
TABLE = Limit("table size", 1_000_000, "cells")
REDIRECTS = Limit("redirect", 10, "hops")
TERM = Limit("term length", 2_000, "characters")
PASTED_ERROR = Limit("pasted error length", 100_000, "characters")
CONTENT_ID = Limit("content ID length", 8_000, "characters")
LOCATION = Limit("location length", 4_000, "characters")
SITES = Limit("site count", 100, "sites")
DEPENDENCIES = Limit("dependency count", 500, "dependencies")
NAMES = Limit("name count", 200, "names")
PATTERN_REPEATS = Limit("pattern repetition", 10_000, "repeats")
PATTERN_TIME = Limit("pattern cost", 2, "seconds")
