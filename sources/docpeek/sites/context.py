"""Everything that one query works with."""

from pathlib import Path
from typing import NamedTuple

from docpeek.fetching.fetcher import Fetcher
from docpeek.fetching.policy import Policy
from docpeek.fetching.reader import Reader
from docpeek.model.memo import Memo
from docpeek.model.query import Query
from docpeek.settings.reading import Settings


class Context(NamedTuple):
    project: Path
    settings: Settings
    fetcher: Fetcher
    # Lent by the runtime, and shared with other queries
    indexes: Memo
    embeddings: Memo

    @property
    def query(self) -> Query:
        return self.fetcher.query

    @property
    def policy(self) -> Policy:
        return self.fetcher.policy

    def reader(self) -> Reader:
        """One that no root binds, for an address that the user gave."""
        return Reader(self.fetcher, None, private=True)
