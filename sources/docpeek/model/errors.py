"""Errors and warnings: the exception classes, and what each problem code means.

The exceptions are divided by what the caller can do next.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, Self

_PLACES_SHOWN = 5


@dataclass(frozen=True)
class Problem:
    """An error or a warning as data. `code` is a stable word such as "rate-limited"."""

    code: str
    message: str
    location: str | None = None


def grouped(problems: Sequence[Problem]) -> list[Problem]:
    """Return the problems, with those of one code at three or more places made into one."""
    result = []
    for problem in problems:
        places = list(dict.fromkeys(p.location or "" for p in problems if p.code == problem.code))
        if len(places) < 3:
            result.append(problem)
        elif all(earlier.code != problem.code for earlier in result):
            others = [place for place in places[1:] if place]
            shown = ", ".join(others[:_PLACES_SHOWN]) + ", …" * (len(others) > _PLACES_SHOWN)
            message = f"{problem.message} The same goes for {len(places) - 1} more: {shown}"
            result.append(Problem(problem.code, message, problem.location))
    return result


class DocpeekError(Exception):
    """The root of docpeek's errors. The message says what happened and what to try."""

    code = "failed"

    def __init__(self, message: str, location: str | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.location = location
        self.code = code or self.code

    @property
    def problem(self) -> Problem:
        """The error as data."""
        return Problem(self.code, str(self), self.location)

    def reworded(self, message: str) -> Self:
        """Return a copy of the error with another message."""
        error = self.__new__(type(self), message)
        vars(error).update(vars(self))
        return error

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickling must bypass `__init__`, since subclasses take other arguments than the message.
        return _unpickled, (type(self), self.args), vars(self)


def _unpickled(kind: type[DocpeekError], arguments: tuple[object, ...]) -> DocpeekError:
    return kind.__new__(kind, *arguments)


class InvalidRequest(DocpeekError, ValueError):
    """An argument is wrong, and the caller should correct it."""

    code = "invalid-request"


class SettingsError(DocpeekError):
    """A settings or project file cannot be used until the user mends it."""

    code = "bad-settings"


class UnresolvedName(DocpeekError):
    """No documentation is known for a name. The caller can give its location instead."""

    code = "unresolved-name"


class SiteUnavailable(DocpeekError):
    """The site gave no usable answer. The caller can check the location, or try later."""

    code = "unreachable"


class AccessDenied(DocpeekError):
    """One of docpeek's own guards refused. Trying again will not help."""

    code = "not-allowed"


class LimitExceeded(DocpeekError):
    """The input is larger than one of the documented limits allows."""

    code = "limit-exceeded"


class ProcessorInavailability(DocpeekError):
    """No processor can give what was asked for. The caller can try another location."""

    code = "not-documentation"


class ContentNotFound(ProcessorInavailability):
    """A content ID is malformed, is another site's or names nothing. Browsing gives a new one."""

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
    """The caller stopped waiting. Like KeyboardInterrupt, it is not caught as an `Exception`."""


class ProblemFlag(Flag):
    """A property of a problem code, which tells the library how to react to it."""

    NONE = 0
    HARMLESS = auto()  # nothing that the answer needs has failed
    LEAVES_OUT = auto()  # though harmless, some documents were skipped or are out of date
    LACKS_NAMES = auto()  # though harmless, the catalogue lacks names that the site lists
    RETRIED = auto()  # the request is retried, since it may succeed in a moment
    OUTAGE = auto()  # the origin is down, so the query sends it no more requests
    LASTING = auto()  # the page will fail again until it changes
    NO_PAGE = auto()  # the URL is not one of the site's pages, so an index lacks nothing
    NO_SITE = auto()  # the location answered, but has no documentation
    MAYBE_ABSENT = auto()  # the file may just be missing: object stores refuse what they lack


# Every code that docpeek itself reports, with its flags.
CODES = {
    # Arguments, settings and locations
    "failed": ProblemFlag.NONE,
    "invalid-request": ProblemFlag.NONE,
    "bad-pattern": ProblemFlag.NONE,
    "bad-id": ProblemFlag.NONE,
    "bad-settings": ProblemFlag.NONE,
    "missing-credential": ProblemFlag.NONE,
    "ignored-setting": ProblemFlag.HARMLESS,
    "unresolved-name": ProblemFlag.NONE,
    "other-version": ProblemFlag.HARMLESS,
    "installed-fallback": ProblemFlag.HARMLESS,
    "site-only": ProblemFlag.HARMLESS,
    "ambiguous-name": ProblemFlag.HARMLESS,
    "not-installed": ProblemFlag.HARMLESS,
    "other-services": ProblemFlag.HARMLESS,
    # Requests
    "not-found": ProblemFlag.NO_SITE,
    "refused": ProblemFlag.MAYBE_ABSENT,
    "rate-limited": ProblemFlag.RETRIED | ProblemFlag.OUTAGE,
    "server-error": ProblemFlag.RETRIED,
    "connection-lost": ProblemFlag.RETRIED,
    "timeout": ProblemFlag.OUTAGE,
    "unreachable": ProblemFlag.OUTAGE,
    "bad-certificate": ProblemFlag.OUTAGE,
    "bot-challenge": ProblemFlag.OUTAGE,
    "redirect-loop": ProblemFlag.NONE,
    "offline": ProblemFlag.NONE,
    "stale-cache": ProblemFlag.HARMLESS | ProblemFlag.LEAVES_OUT,
    # Guards
    "not-allowed": ProblemFlag.NONE,
    "private-address": ProblemFlag.NONE,
    "bad-redirect": ProblemFlag.NONE,
    "outside-root": ProblemFlag.LASTING | ProblemFlag.NO_PAGE,
    "robots": ProblemFlag.LASTING,
    "limit-exceeded": ProblemFlag.LASTING,
    # Sites and their pages
    "not-documentation": ProblemFlag.NO_SITE,
    "several-sites": ProblemFlag.NONE,
    "needs-browser": ProblemFlag.LASTING,
    "processor-failed": ProblemFlag.LASTING,
    "broken-plugin": ProblemFlag.HARMLESS,
    "damaged-data": ProblemFlag.NONE,
    "missing-inventory": ProblemFlag.NONE,
    "skipped-entries": ProblemFlag.HARMLESS | ProblemFlag.LACKS_NAMES,
    "unread-files": ProblemFlag.HARMLESS | ProblemFlag.LEAVES_OUT,
    "unread-declarations": ProblemFlag.HARMLESS | ProblemFlag.LEAVES_OUT | ProblemFlag.LACKS_NAMES,
    "unread-index": ProblemFlag.HARMLESS,
    "unknown-object": ProblemFlag.NONE,
    "unknown-part": ProblemFlag.NONE,
    "missing-page": ProblemFlag.LASTING,
    "missing-anchor": ProblemFlag.NONE,
    "wrong-page": ProblemFlag.NONE,
    "no-content": ProblemFlag.LASTING,
    "full-text-copy": ProblemFlag.HARMLESS,
    "not-a-page": ProblemFlag.LASTING | ProblemFlag.NO_PAGE,
    # Indexes
    "index-failed": ProblemFlag.NONE,
    "bad-export": ProblemFlag.NONE,
    "already-exists": ProblemFlag.NONE,
    "removed-credential": ProblemFlag.HARMLESS,
    "partial-index": ProblemFlag.NONE,
    "outdated-index": ProblemFlag.HARMLESS,
    "unusable-index": ProblemFlag.HARMLESS,
    "semantic-unavailable": ProblemFlag.HARMLESS,
    "model-fetched": ProblemFlag.HARMLESS,
    # Remarks on an answer
    "no-matches": ProblemFlag.HARMLESS,
    "no-exact-match": ProblemFlag.HARMLESS,
    "weak-match": ProblemFlag.HARMLESS,
    "unknown-words": ProblemFlag.HARMLESS,
    "outline-cut": ProblemFlag.HARMLESS,
    "signature-cut": ProblemFlag.HARMLESS,
    "line-cut": ProblemFlag.HARMLESS,
    "undescribed-part": ProblemFlag.HARMLESS,
    "compiled-object": ProblemFlag.HARMLESS,
    "no-comments": ProblemFlag.HARMLESS,
    "same-site": ProblemFlag.HARMLESS,
    "partial-comparison": ProblemFlag.HARMLESS,
    "no-signatures": ProblemFlag.HARMLESS,
    "unread-notes": ProblemFlag.HARMLESS,
    "unseen-uses": ProblemFlag.HARMLESS,
    "unchecked-code": ProblemFlag.HARMLESS,
    "incomplete-inventory": ProblemFlag.HARMLESS,
}


def has_flag(code: str, flag: ProblemFlag) -> bool:
    """Return whether a problem code has the flag. Codes defined by plug-ins have no flags."""
    return flag in CODES.get(code, ProblemFlag.NONE)
