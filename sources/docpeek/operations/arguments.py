"""Checking what callers pass."""

from collections.abc import Sequence

from docpeek.model import limits
from docpeek.model.errors import InvalidRequest
from docpeek.model.text import clean, one_line, with_newlines

_NUMBER_MAX = 10**9


def check_number(name: str, value: int | None, least: int) -> None:
    if value is not None and (type(value) is not int or not least <= value <= _NUMBER_MAX):
        raise InvalidRequest(
            f"{name} must be a whole number, from {least} to {_NUMBER_MAX:,}; it was {value!r}."
        )


def checked_term(term: str, what: str = "The term") -> str:
    if not isinstance(term, str):
        raise InvalidRequest(f"{what} must be a string; it was {type(term).__name__}.")
    limits.TERM.check(len(term), what)
    return one_line(term)


def checked_part(part: str | None) -> str:
    return "" if part is None else checked_term(part, "The part")


def searched_term(term: str) -> str:
    """As `checked_term`, but of a pasted error only its code and its message are kept."""
    if isinstance(term, str) and ":" in term:
        from docpeek.analysis.pasted_errors import essence_of

        limits.PASTED_ERROR.check(len(term), "The term")
        term = essence_of(clean(with_newlines(term))) or term
    return checked_term(term)


def as_list(value: str | Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)
