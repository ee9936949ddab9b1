"""The context that is passed to every step of a query."""

from pathlib import Path
from typing import NamedTuple

from docpeek.fetching.fetcher import Fetcher
from docpeek.fetching.policy import Policy
from docpeek.fetching.reader import Reader
from docpeek.model.memo import Memo
from docpeek.model.query import Query
from docpeek.settings.reading import Settings


class Context(NamedTuple):
    """Everything that one query works with: its project, its settings and its way to fetch."""

    project: Path  # the folder against which relative paths and package names are resolved
    settings: Settings
    fetcher: Fetcher
    processor: str | None  # the one that the caller chose, in place of the detected one
    # Open index files, and embedding models with their vectors. All queries share these two.
    indexes: Memo
    embeddings: Memo

    @property
    def query(self) -> Query:
        return self.fetcher.query

    @property
    def policy(self) -> Policy:
        return self.fetcher.policy

    def reader(self) -> Reader:
        """Return a reader that is not confined to a site, for an address that the user gave."""
        return Reader(self.fetcher, None, private=True)
