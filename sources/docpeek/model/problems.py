"""Errors and warnings as data, and the one table of what their codes mean."""

from dataclasses import dataclass
from enum import Flag, auto


@dataclass(frozen=True)
class Problem:
    """An error or a warning as data. `code` is a stable word such as "rate-limited"."""

    code: str
    message: str
    location: str | None = None


class Trait(Flag):
    NONE = 0
    HARMLESS = auto()  # nothing failed that the answer needs
    LEAVES_OUT = auto()  # even so, some documents were not searched as they are now
    LACKS_NAMES = auto()  # even so, the catalogue has lost names that the site lists
    RETRIED = auto()  # the same request may succeed in a moment
    OUTAGE = auto()  # no other request to that origin is worth waiting for
    LASTING = auto()  # the page will fail again until it changes
    NO_PAGE = auto()  # the address is not one of the site's pages, so an index lacks nothing
    NO_SITE = auto()  # the location answered, but has no documentation
    MAYBE_ABSENT = auto()  # object stores answer so for a file that they lack


CODES = {
    # The caller's side
    "failed": Trait.NONE,
    "invalid-request": Trait.NONE,
    "bad-pattern": Trait.NONE,
    "bad-id": Trait.NONE,
    "bad-settings": Trait.NONE,
    "missing-credential": Trait.NONE,
    "ignored-setting": Trait.HARMLESS,
    "unresolved-name": Trait.NONE,
    "other-version": Trait.HARMLESS,
    "installed-fallback": Trait.HARMLESS,
    "site-only": Trait.HARMLESS,
    "ambiguous-name": Trait.HARMLESS,
    # Requests
    "not-found": Trait.NO_SITE,
    "refused": Trait.MAYBE_ABSENT,
    "rate-limited": Trait.RETRIED | Trait.OUTAGE,
    "server-error": Trait.RETRIED,
    "connection-lost": Trait.RETRIED,
    "timeout": Trait.OUTAGE,
    "unreachable": Trait.OUTAGE,
    "bad-certificate": Trait.OUTAGE,
    "bot-challenge": Trait.OUTAGE,
    "redirect-loop": Trait.NONE,
    "offline": Trait.NONE,
    "stale-cache": Trait.HARMLESS | Trait.LEAVES_OUT,
    # Guards
    "not-allowed": Trait.NONE,
    "private-address": Trait.NONE,
    "bad-redirect": Trait.NONE,
    "outside-root": Trait.LASTING | Trait.NO_PAGE,
    "robots": Trait.LASTING,
    "limit-exceeded": Trait.LASTING,
    # Sites and their pages
    "not-documentation": Trait.NO_SITE,
    "several-sites": Trait.NONE,
    "needs-browser": Trait.LASTING,
    "processor-failed": Trait.LASTING,
    "broken-plugin": Trait.HARMLESS,
    "damaged-data": Trait.NONE,
    "missing-inventory": Trait.NONE,
    "skipped-entries": Trait.HARMLESS | Trait.LACKS_NAMES,
    "unread-files": Trait.HARMLESS | Trait.LEAVES_OUT,
    "unread-declarations": Trait.HARMLESS | Trait.LEAVES_OUT | Trait.LACKS_NAMES,
    "unread-index": Trait.HARMLESS,
    "unknown-object": Trait.NONE,
    "unknown-part": Trait.NONE,
    "missing-page": Trait.LASTING,
    "missing-anchor": Trait.NONE,
    "wrong-page": Trait.NONE,
    "no-content": Trait.LASTING,
    "full-text-copy": Trait.HARMLESS,
    "not-a-page": Trait.LASTING | Trait.NO_PAGE,
    # Indexes
    "index-failed": Trait.NONE,
    "bad-export": Trait.NONE,
    "already-exists": Trait.NONE,
    "removed-credential": Trait.HARMLESS,
    "partial-index": Trait.NONE,
    "outdated-index": Trait.HARMLESS,
    "unusable-index": Trait.HARMLESS,
    "semantic-unavailable": Trait.HARMLESS,
    # Remarks on an answer
    "no-matches": Trait.HARMLESS,
    "no-exact-match": Trait.HARMLESS,
    "weak-match": Trait.HARMLESS,
    "unknown-words": Trait.HARMLESS,
    "outline-cut": Trait.HARMLESS,
    "signature-cut": Trait.HARMLESS,
    "line-cut": Trait.HARMLESS,
    "undescribed-part": Trait.HARMLESS,
    "same-site": Trait.HARMLESS,
    "partial-comparison": Trait.HARMLESS,
    "no-signatures": Trait.HARMLESS,
    "unseen-uses": Trait.HARMLESS,
    "incomplete-inventory": Trait.HARMLESS,
}


def has_trait(code: str, trait: Trait) -> bool:
    """A plug-in's own code has none."""
    return trait in CODES.get(code, Trait.NONE)


def leaves_gap(code: str) -> bool:
    """Whether a warning with this code is known to mean that something could not be read."""
    return code in CODES and not has_trait(code, Trait.HARMLESS)
