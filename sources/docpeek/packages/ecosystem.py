"""The `Ecosystem` protocol, and the values that pass between an ecosystem and the library."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar, NamedTuple

from docpeek.model.errors import UnresolvedName
from docpeek.packages.context import CandidateSite, PackageContext
from docpeek.packages.versions import VersionRange, VersionRequest, usual_folders


class Pin(NamedTuple):
    """The version of a package that a project has, or the range that it allows."""

    version: str  # empty if the package is only declared
    origin: Path  # the file or environment that says so
    name: str = ""  # the package's own, if the project calls it otherwise
    range: VersionRange | None = None  # what is declared, if there is no version
    is_indirect: bool = False  # if so, it has no claim to a bare name in a mixed project


class PackageFiles(NamedTuple):
    """One copy of a package on this machine, described for the processor that reads it."""

    name: str
    version: str
    evidence: str  # how it was found, as in "it is in /work/vendor/kit"
    details: Mapping[str, str]  # for the processor; `folder` usually says where the files are


class Ecosystem:
    """A package manager's way to find a package's version, its files and its site.

    It never reads the package's code: a processor does. A subclass overrides what applies to it,
    and is registered in the entry-point group `docpeek.ecosystems`, under its `prefix`. An
    instance serves one location of one query, so it may keep what it has read.
    """

    # `PREFIX:NAME` means the package's own files, whether or not it is installed.
    prefix: ClassVar[str]
    # Another entry point's name, which means only the project's copy.
    installed_prefix: ClassVar[str] = ""
    # A prefix that means the package's site, as a bare name does.
    site_prefix: ClassVar[str] = ""
    # The processor that reads a package's files. Without one, only sites are read.
    processor: ClassVar[str] = ""
    # Whether that processor has a `shortcut`. It is said here because a warm query loads none.
    has_shortcut: ClassVar[bool] = False
    # The files that declare dependencies, for messages.
    manifests: ClassVar[tuple[str, ...]] = ()
    # A package's name. It may have slashes and colons, and an `@` only at its start.
    name_pattern: ClassVar[str] = r"\w[\w.-]*"
    # Of ecosystems with an equal claim to a bare name, the lowest gets it.
    order: ClassVar[int] = 100
    # Sites whose versions are not below their address: by that, the versions' address with `{}`.
    version_templates: ClassVar[Mapping[str, str]] = {}

    def __init__(self, context: PackageContext) -> None:
        self.context = context

    @staticmethod
    def normalize(name: str) -> str:
        """Return the one spelling that all spellings of a package's name share."""
        return name

    def expects(self, name: str) -> bool:
        """Return whether a bare name that the project lacks is likely to be this ecosystem's."""
        return False

    def package_for(self, name: str) -> str:
        """Return the package that a bare name stands for, such as a standard module's."""
        return name

    def dependencies(self, folder: Path) -> list[str]:
        """Return the locations of the direct dependencies that a folder's manifests declare."""
        return []

    def pin(self, name: str) -> Pin | None:
        """Return the project's version or range of a package; None if it does not use it."""
        return None

    def parse_range(self, text: str) -> VersionRange | None:
        """Return the range that a location asks for with `@^...` or `@~...`, if that is one."""
        return None

    def doc_sites(self, name: str, wanted: VersionRequest) -> Iterable[CandidateSite]:
        """Return the package's sites, the most trusted first. No host may be guessed."""
        return ()

    def version_folders(self, wanted: VersionRequest) -> list[str]:
        """Return the names that a site may give a version's folder, the closest first."""
        return usual_folders(wanted.public)

    def installed(self, name: str, wanted: VersionRequest) -> PackageFiles:
        """Return the project's copy, of any version; of several, one that is wanted.

        If there is none, raise `UnresolvedName` with a clause that says why.
        """
        raise UnresolvedName("it is not installed")

    def index_for(self, name: str, wanted: VersionRequest) -> str:
        """Return what identifies the index from which the project takes a package.

        This is asked before any release is read, even a stored one, and a release is kept
        together with the answer. Raise `UnresolvedName` if the project takes the package from
        a place that the user has not configured: another place's namesake is a stranger's.
        """
        raise _not_fetched(name)

    def fetch(self, name: str, wanted: VersionRequest) -> PackageFiles:
        """Return a release from that index, by way of `PackageContext.release_folder`."""
        raise _not_fetched(name)


def _not_fetched(name: str) -> UnresolvedName:
    return UnresolvedName(f"{name} is not installed, and cannot be fetched. Install it.", name)
