"""Validates and normalises the arguments that callers pass to the operations."""

from collections.abc import Sequence

from docpeek.model import limits
from docpeek.model.errors import InvalidRequest
from docpeek.model.text import clean, normalize_newlines, one_line

_NUMBER_MAX = 10**9


def check_number(name: str, value: int | None, least: int) -> None:
    """Raise `InvalidRequest` unless the value is None or an integer of at least `least`."""
    if value is not None and (type(value) is not int or not least <= value <= _NUMBER_MAX):
        raise InvalidRequest(
            f"{name} must be a whole number, from {least} to {_NUMBER_MAX:,}; it was {value!r}."
        )


def checked_term(term: str, what: str = "The term") -> str:
    """Return a term as one clean line, or raise if it is no string or too long.

    `what` names the argument in the error.
    """
    if not isinstance(term, str):
        raise InvalidRequest(f"{what} must be a string; it was {type(term).__name__}.")
    limits.TERM.check(len(term), what)
    return one_line(term)


def searched_term(term: str) -> str:
    """Return a checked search term. Of a pasted error, only its code and message are kept."""
    if isinstance(term, str) and ":" in term:
        from docpeek.analysis.pasted_errors import condense_error

        limits.PASTED_ERROR.check(len(term), "The term")
        term = condense_error(clean(normalize_newlines(term))) or term
    return checked_term(term)


def as_list(value: str | Sequence[str]) -> list[str]:
    """Return an argument that may be one string or several as a list."""
    return [value] if isinstance(value, str) else list(value)
