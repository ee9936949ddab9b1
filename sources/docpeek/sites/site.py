"""What a query can ask of a site, whether it is read live or from an index."""

from collections.abc import Sequence
from typing import Protocol

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.name_table import NameTable
from docpeek.fetching.reader import Reader
from docpeek.model import urls
from docpeek.model.errors import DocpeekError
from docpeek.model.problems import Problem
from docpeek.model.site_record import SiteRecord
from docpeek.sites.context import Context


class Site(Protocol):
    """One site, opened for one query."""

    context: Context
    record: SiteRecord

    @property
    def names(self) -> NameTable: ...

    @property
    def coverage(self) -> str:
        """How much of the site a search of its names covers."""

    @property
    def gap(self) -> Problem | None:
        """What is known to be missing from every search of it."""

    @property
    def has_unlisted_members(self) -> bool:
        """Whether some names are known only by reading the page of their owner."""

    def page(self, path: str) -> AnalysedPage: ...

    def pages(self, paths: Sequence[str]) -> list[AnalysedPage | DocpeekError]:
        """A page that fails gives its error in its place."""

    def revalidate(self, *places: str | None) -> bool:
        """Ask the site about its catalogue and these URLs, if only the cache has spoken for them.

        Returns whether any has changed, so that what was missing is worth another look.
        No URL is asked about twice in a query.
        """

    def narrowed(self, names: Sequence[str]) -> "Site | None":
        """The site with only the names near these, if its processor finds them all directly."""

    def for_term(self, term: str) -> "Site":
        """The site with as much of its catalogue as a search for this term needs."""
        return self

    def skimmed(self) -> "Site":
        """The site with no more of its catalogue than finding and reading its pages needs."""
        return self

    @property
    def root(self) -> str:
        return self.record.detection.root

    @property
    def project(self) -> str:
        detection = self.record.detection
        return detection.project if detection.is_named else self.names.project or detection.project

    @property
    def version(self) -> str:
        """The version that the site states. An inventory's is often cut short, or a placeholder."""
        if self.record.detection.is_named or urls.is_package(self.root):  # names may be costly
            return self.record.detection.version
        shown, listed = self.record.detection.version, self.names.version
        listed = listed if listed.strip("0.") else ""
        return shown if shown.startswith(listed.rstrip(".x")) else listed

    def url(self, path: str) -> str:
        return f"{self.root}/{path}"

    def reader(self) -> Reader:
        return Reader(
            self.context.fetcher, self.root, private=self.record.private, site_key=self.record.key
        )
