"""What docpeek needs to know of a language's packages."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol

from docpeek.model.site_record import SiteRecord
from docpeek.sites.context import Context


class Pin(NamedTuple):
    version: str
    origin: Path  # the file or environment that says so


class CandidateSite(NamedTuple):
    """A place where a package's documentation may be."""

    location: str
    inventory: str = ""
    folder: Path | None = None  # what a relative location is relative to


class InstalledPackage(NamedTuple):
    record: SiteRecord  # the package's own files, as a site
    environment: Path


class Ecosystem(Protocol):
    """Made for one query, and so for one project."""

    site_prefix: ClassVar[str]  # PREFIX:NAME means the package's site; "" if there is none
    installed_prefix: ClassVar[str]  # and this one the package itself
    manifests: ClassVar[tuple[str, ...]]  # the files that declare dependencies
    # By a site's address, that of its versions with `{}`, where one does not follow from the other
    version_templates: ClassVar[Mapping[str, str]]

    def __init__(self, context: Context) -> None: ...

    def is_in_use(self) -> bool:
        """Whether a bare name means one of its packages, pinned or not."""

    def dependencies(self, folder: Path) -> list[str]:
        """The locations of what a folder's manifests declare."""

    def pin(self, name: str) -> Pin | None:
        """The version that the project uses."""

    def candidates(self, name: str, version: str, steps: list[str]) -> Iterable[CandidateSite]:
        """In the order of trust. `steps` collects what was consulted. No host is ever guessed."""

    def installed(self, name: str) -> InstalledPackage:
        """Raises `UnresolvedName`, with the reason, if the project has no copy to read."""
