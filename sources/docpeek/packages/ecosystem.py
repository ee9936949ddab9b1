"""What docpeek needs to know of a language's packages."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol

from docpeek.model.site_record import SiteRecord
from docpeek.packages.versions import VersionRange, VersionRequest
from docpeek.sites.context import Context


class Pin(NamedTuple):
    """What a project says of a package."""

    version: str  # none if the package is only declared
    origin: Path  # the file or environment that says so
    name: str = ""  # the package's own, if the project calls it otherwise
    range: VersionRange | None = None  # what is declared, if there is no version
    is_indirect: bool = False  # if so, it has no claim to a bare name in a mixed project


class CandidateSite(NamedTuple):
    """A place where a package's documentation may be."""

    location: str
    inventory: str = ""
    folder: Path | None = None  # what a relative location is relative to
    is_own: bool = False  # whether the package itself names it
    dead_end: str = ""  # below this URL, its host has no documentation


class Ecosystem(Protocol):
    """Made for one query, and so for one project."""

    # What PREFIX:NAME means; "" where there is no such prefix
    site_prefix: ClassVar[str]  # the package's site
    installed_prefix: ClassVar[str]  # the project's copy of the package
    source_prefix: ClassVar[str]  # the package, installed or not

    manifests: ClassVar[tuple[str, ...]]  # the files that declare dependencies
    name_pattern: ClassVar[str]
    # By a site's address, that of its versions with `{}`, where one does not follow from the other
    version_templates: ClassVar[Mapping[str, str]]

    def __init__(self, context: Context) -> None: ...

    def expects(self, name: str) -> bool:
        """Whether a bare name that the project does not have is likely to be one of its own."""

    def meaning_of(self, name: str) -> str:
        """The package that a name stands for, as one of the language's own modules does."""

    def dependencies(self, folder: Path) -> list[str]:
        """The locations of what a folder's manifests declare."""

    def pin(self, name: str) -> Pin | None: ...

    def candidates(
        self, name: str, wanted: VersionRequest, steps: list[str]
    ) -> Iterable[CandidateSite]:
        """In the order of trust. `steps` collects what was consulted. No host is ever guessed."""

    def version_folders(self, wanted: VersionRequest) -> list[str]:
        """The names that a site may give a version's folder, the closest first."""

    def installed(self, name: str, version: str = "") -> SiteRecord:
        """The project's copy; of several, that of the version. Else `UnresolvedName`, with why."""

    def index_for(self, name: str, wanted: VersionRequest) -> str:
        """What identifies the index that has the project's package of that name.

        Raises `UnresolvedName` if none that the user has configured does.
        """

    def published(self, name: str, wanted: VersionRequest) -> SiteRecord:
        """A release from that index, which is fetched unless the cache has it."""
