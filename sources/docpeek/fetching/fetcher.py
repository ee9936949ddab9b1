"""What one query fetches with."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from docpeek.fetching.cache import Cache
from docpeek.fetching.copies import Copies, Copy
from docpeek.fetching.credentials import Credentials
from docpeek.fetching.files import Listing
from docpeek.fetching.locks import Locks
from docpeek.fetching.policy import Policy
from docpeek.model.errors import DocpeekError
from docpeek.model.memo import Memo
from docpeek.model.query import Query

if TYPE_CHECKING:
    from docpeek.fetching.network import Network


@dataclass(frozen=True, kw_only=True)
class Fetcher:
    # The terms of this query
    query: Query
    policy: Policy
    credentials: Credentials
    fresh_seconds: float
    loopback_fresh_seconds: float
    refresh: bool
    offline: bool
    # In a crawl, each request has this long, and one that fails says nothing of the next.
    crawl_patience: float | None = None

    # Lent by the runtime, and shared with other queries
    network: Callable[[], "Network"]  # a warm query never starts it
    cache: Cache
    derived: Memo
    locks: Locks

    # What this query has found out
    copies: Copies
    outages: dict[str, DocpeekError] = field(default_factory=dict)  # by origin
    doubted: set[str] = field(default_factory=set)  # what `loopback` could not confirm
    replaced: dict[str, Copy] = field(default_factory=dict)  # by URL: the old copy
    listings: dict[str, Listing] = field(default_factory=dict)  # by a folder's URL
    folders: dict[str, tuple[list[str], str]] = field(default_factory=dict)  # files, and a stamp
    walked: dict[str, str] = field(default_factory=dict)  # by URL: the stamps of those files
    remembered: dict[Hashable, Any] = field(default_factory=dict)  # what need not be made twice
