"""The stated limits that only a processor is in a position to check."""

from docpeek.model.limits import (
    ALIASES,
    ENTRIES,
    FILES,
    NESTING,
    PACKAGE_UNPACKED,
    PAGE,
    REFERRED,
    TABLE,
)

__all__ = [
    "ALIASES",
    "ENTRIES",
    "FILES",
    "NESTING",
    "PACKAGE_UNPACKED",
    "PAGE",
    "REFERRED",
    "TABLE",
]
