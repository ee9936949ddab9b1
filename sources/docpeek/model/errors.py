"""Failures, sorted by what the caller can do next."""

from typing import Any, Self

from docpeek.model.problems import Problem


class DocpeekError(Exception):
    """The root of docpeek's errors. The message says what happened and what to try."""

    code = "failed"

    def __init__(self, message: str, location: str | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.location = location
        self.code = code or self.code

    @property
    def problem(self) -> Problem:
        return Problem(self.code, str(self), self.location)

    def reworded(self, message: str) -> Self:
        error = self.__new__(type(self), message)
        vars(error).update(vars(self))
        return error

    def __reduce__(self) -> tuple[Any, ...]:
        # By default the class would be called with the message, and subclasses take other things.
        return _unpickled, (type(self), self.args), vars(self)


def _unpickled(kind: type[DocpeekError], arguments: tuple[object, ...]) -> DocpeekError:
    return kind.__new__(kind, *arguments)


class InvalidRequest(DocpeekError, ValueError):
    """An argument is wrong: correct it."""

    code = "invalid-request"


class SettingsError(DocpeekError):
    """A settings or project file cannot be used: mend it."""

    code = "bad-settings"


class UnresolvedName(DocpeekError):
    """No documentation is known for a name: give its location."""

    code = "unresolved-name"


class SiteUnavailable(DocpeekError):
    """The site gave no usable answer: check the location, or try later."""

    code = "unreachable"


class AccessDenied(DocpeekError):
    """One of docpeek's own guards refused: trying again will not help."""

    code = "not-allowed"


class LimitExceeded(DocpeekError):
    """The input is beyond a stated limit."""

    code = "limit-exceeded"


class ProcessorInavailability(DocpeekError):
    """No processor can give what was asked for: try another location."""

    code = "not-documentation"


class ContentNotFound(ProcessorInavailability):
    """A content ID is malformed, belongs elsewhere or names nothing: browse again."""

    code = "unknown-object"


class DamagedData(ProcessorInavailability):
    """An index or a page of the site is cut short or unreadable."""

    code = "damaged-data"

    def __init__(
        self, url: str, reason: str, advice: str = "Try again later, or use a local copy"
    ) -> None:
        super().__init__(f"{url} is damaged: {reason}. {advice}.", url)


class UnusableIndex(DocpeekError):
    """An indexed site's file is damaged or too new. Queries go on without it."""

    code = "unusable-index"


class Cancelled(BaseException):
    """The caller stopped waiting. Like KeyboardInterrupt, it passes every error handler."""
