"""The `Ecosystem` protocol, and finding the installed ecosystem that a name belongs to."""

import fnmatch
import itertools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from docpeek.model import urls
from docpeek.model.entries import Detection, SiteRecord
from docpeek.model.errors import (
    DocpeekError,
    InvalidRequest,
    Problem,
    ProcessorInavailability,
    SettingsError,
    UnresolvedName,
)
from docpeek.packages.context import CandidateSite, PackageContext
from docpeek.packages.repository_addresses import Repository, repository_among
from docpeek.packages.versions import VersionRange, VersionRequest, usual_folders
from docpeek.sites.context import Context
from docpeek.sites.registry import Plugin, blame, plugins_in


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
    has_page_list: ClassVar[bool] = False  # the same for a `page_list`
    # Whether its packages have sites. If not, a bare name means the package's files.
    has_sites: ClassVar[bool] = True
    # The files that declare dependencies.
    manifests: ClassVar[tuple[str, ...]] = ()
    # The suffixes of a project's own code, in which `import_aliases` looks.
    code_suffixes: ClassVar[tuple[str, ...]] = ()
    # For reading a repository: the files that define a package, and the pattern of its code's paths
    package_manifests: ClassVar[tuple[str, ...]] = ()
    package_files: ClassVar[str] = ""
    # The environment variables that it or its client reads, with spaces between, since some MCP
    # hosts pass on only those that are named. `KIT_*` stands for any such that is set.
    variables: ClassVar[str] = ""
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

    @property
    def is_in_use(self) -> bool:
        """Whether the project has one of its manifests."""
        return any(
            os.path.isfile(f / each) for f in self.context.folders for each in self.manifests
        )

    def expects(self, name: str) -> bool:
        """Return whether a bare name that the project lacks is likely to be this ecosystem's."""
        return False

    def has_command(self, name: str) -> bool:
        """Return whether it documents a command of this machine, which no project declares."""
        return False

    def package_for(self, name: str) -> str:
        """Return the package that a bare name stands for, such as a standard module's."""
        return name

    def dependencies(self, folder: Path) -> list[str]:
        """Return the locations of the direct dependencies that a folder's manifests declare."""
        return []

    def optional_dependencies(self, folder: Path) -> list[str]:
        """Return the locations of those that it declares for an extra, or only for development."""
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

    def links(self, files: PackageFiles) -> list[tuple[str, str]]:
        """Return the label and the address of each link in a package's own metadata."""
        return []

    def repository(self, files: PackageFiles) -> Repository | None:
        """Return the repository that a package's metadata names, with any commit and folder."""
        return repository_among(self.links(files))

    def git_dependency(self, name: str) -> Repository | None:
        """Return the repository from which the project takes a package, at its locked commit."""
        return None

    def package_in(self, folder: Path) -> PackageFiles | None:
        """Return the package that a folder of a repository defines. Without code it has no details.

        The folder has only those of its files that `package_manifests` and `package_files` name.
        """
        return None

    def version_folders(self, wanted: VersionRequest) -> list[str]:
        """Return the names that a site may give a version's folder, the closest first."""
        return usual_folders(wanted.public)

    def installed(self, name: str, wanted: VersionRequest) -> PackageFiles:
        """Return the project's copy, of any version; of several, one that is wanted.

        If there is none, raise `UnresolvedName` with a clause that says why.
        """
        raise UnresolvedName("it is not installed")

    def standard(self, name: str) -> PackageFiles | None:
        """Return the part of the project's standard library that has this name, if one has."""
        return None

    def environment(self) -> PackageFiles | None:
        """Return all that the project can import, if its language can check code against that."""
        return None

    def required_by(self, files: PackageFiles, imported: str) -> tuple[str, VersionRequest] | None:
        """Return the imported package's name and versions, if a release needs another copy."""
        return None

    def related(self, files: PackageFiles, terms: Sequence[str]) -> list[str]:
        """Return the locations that are searched beside a package, since a term asks for them."""
        return []

    def import_names(self, files: PackageFiles) -> list[str]:
        """Return what code calls a package when it imports it."""
        return [files.name]

    def import_aliases(self, code: str) -> Iterable[tuple[str, str]]:
        """Return each name that some code gives a package or its module, with what that is."""
        return ()

    def packages_in_trace(self, text: str) -> list[str]:
        """Return the packages that a pasted stack trace passes through, the innermost first."""
        return []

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


def record_of(ecosystem: Ecosystem, files: PackageFiles, root: str) -> SiteRecord:
    """Return the record with which an ecosystem's processor reads a package's files."""
    return SiteRecord(
        ecosystem.processor,
        Detection(root, files.evidence, files.name, files.version, files.details),
        has_shortcut=ecosystem.has_shortcut,
        has_page_list=ecosystem.has_page_list,
    )


def files_of(record: SiteRecord) -> PackageFiles:
    """Return the package's files that a record describes."""
    found = record.detection
    return PackageFiles(found.project, found.version, found.evidence, found.details)


def _not_fetched(name: str) -> UnresolvedName:
    return UnresolvedName(f"{name} is not installed, and cannot be fetched. Install it.", name)


def ecosystem_types(context: Context) -> list[type[Ecosystem]]:
    """Load all ecosystems, and return them in the order in which they may claim a bare name.

    One that fails to load is left out, with a warning.
    """
    for problem in problems():
        context.query.warn(problem)
    return _working()


def problems() -> list[Problem]:
    """Load all ecosystems, and return the warning for each that fails to load."""
    return [plugin.problem for plugin in _plugins() if plugin.problem]


def ecosystem_with_prefix(prefix: str) -> type[Ecosystem] | None:
    """Return the ecosystem that has a prefix. For an entry point's name, no other is loaded."""
    if named := next((plugin for plugin in _plugins() if plugin.name == prefix), None):
        return named.load()
    return next((kind for kind in _working() if kind.site_prefix == prefix), None)


def _plugins() -> list[Plugin[type[Ecosystem]]]:
    return plugins_in(urls.ECOSYSTEM_GROUP, Ecosystem)


def _working() -> list[type[Ecosystem]]:
    """Load all ecosystems, and return those that work, by their `order`."""
    kinds = dict.fromkeys(plugin.value for plugin in _plugins() if plugin.value)
    return sorted(kinds, key=lambda kind: (kind.order, kind.__name__))


def site_prefixes() -> list[str]:
    """Return the prefixes that mean a package's site, and so may start an alias's name."""
    return [kind.site_prefix for kind in _working() if kind.site_prefix]


def ecosystem_variables() -> list[str]:
    """Return the names of the environment variables that ecosystems and their clients read."""
    names = [name for kind in _working() for name in kind.variables.split()]
    patterns = [name for name in names if "*" in name]
    in_use = (n for n in os.environ if any(fnmatch.fnmatchcase(n.upper(), p) for p in patterns))
    return list(dict.fromkeys([*(name for name in names if "*" not in name), *sorted(in_use)]))


def normalized(package: str) -> str:
    """Return `PREFIX:NAME` in the spelling that its ecosystem compares names in."""
    prefix, _, name = package.partition(":")
    kind = ecosystem_with_prefix(prefix) if urls.is_package(package) else None
    return f"{prefix}:{kind.normalize(name)}" if kind else package


def choose_ecosystem(
    name: str, version: str, kinds: list[type[Ecosystem]], context: Context, steps: list[str]
) -> Ecosystem:
    """Return the one among these ecosystems to which a name belongs in this project.

    That is the one with a direct dependency of that name, declared nearest to the working
    folder; else one that expects the name; else one that has it indirectly; else one with a
    command of that name, unless a version is asked for; else one whose manifest the project has;
    else the first.
    """
    lent = PackageContext(context, steps)
    ecosystems = [kind(lent) for kind in kinds if re.fullmatch(kind.name_pattern, name)]
    if not ecosystems:
        raise InvalidRequest(f"{name!r} cannot be a package's name there. Check its spelling.")
    if len(ecosystems) == 1 or not context.policy.installed:
        return ecosystems[0]
    pins, errors = _pins(name, ecosystems)
    having = [each for each, pin in pins.items() if not pin.is_indirect]
    having.sort(key=lambda each: -len(pins[each].origin.parts))
    expecting = (each for each in ecosystems if each.expects(name))
    in_use = (each for each in ecosystems if each.is_in_use)
    commands = (each for each in ecosystems if not version and each.has_command(name))
    chosen = next(itertools.chain(having, expecting, pins, errors, commands, in_use, ecosystems))
    if chosen in errors:
        raise errors[chosen]
    for error in errors.values():
        code = "ignored-setting" if isinstance(error, SettingsError) else "broken-plugin"
        context.query.warn(Problem(code, str(error), error.location))
    fact = f"The project has several packages called {name}"
    if not pins and chosen.has_command(name):  # it may as well be a package that is not added yet
        fact, having = f"{name} is a command, and no package of the project", [chosen, *in_use]
    if having[1:]:
        first, *others = (f"{e.prefix if e.processor else e.site_prefix}:{name}" for e in having)
        message = (
            f"{fact}. It is taken to mean {first}. "
            f"To choose, write {first} or {' or '.join(others)}."
        )
        steps.append(f"Name: {message}")
        context.query.warn(Problem("ambiguous-name", message))
    return chosen


def with_prefix(name: str, context: Context) -> str | None:
    """Return the location of a package of the project's whose name has slashes or colons."""
    lent, whole = PackageContext(context, []), name.partition("@")[0]
    fitting = (kind(lent) for kind in _working() if re.fullmatch(kind.name_pattern, whole))
    pins, _ = _pins(whole, list(fitting) if lent.folders else [])
    return next((f"{ecosystem.prefix}:{name}" for ecosystem in pins), None)


def _pins(
    name: str, ecosystems: list[Ecosystem]
) -> tuple[dict[Ecosystem, Pin], dict[Ecosystem, DocpeekError]]:
    """Return each ecosystem's pin or error: one's failure must not hide another's package."""
    pins, errors = {}, dict[Ecosystem, DocpeekError]()
    for ecosystem in ecosystems:
        try:
            with blame(ecosystem.prefix, name, "ecosystem"):
                if pin := ecosystem.pin(name):
                    pins[ecosystem] = pin
        except (SettingsError, ProcessorInavailability) as error:
            errors[ecosystem] = error
    return pins, errors
