"""The stated limits that only a processor is in a position to check."""

from docpeek.model.limits import ENTRIES, NESTING, PAGE, TABLE

__all__ = ["ENTRIES", "NESTING", "PAGE", "TABLE"]
