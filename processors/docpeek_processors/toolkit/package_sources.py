"""Where a project takes a package from. The same name from another place is another package."""

import os
import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from docpeek.plugin import some_of
from docpeek.plugin.packages import (
    PackageContext,
    Repository,
    UnresolvedName,
    VersionRequest,
    parse_repository,
    public_url,
)

# Stands for an ecosystem's public index, or for the mirror that the user has put in its place.
PUBLIC = ""
_GIT_ADDRESS = r"git[+@]|(git|ssh|github|gitlab|bitbucket):|https://codeload\.|\S+\.git(#|$)"


class SourceKind(Enum):
    """The kinds of place that a package may come from."""

    INDEX = auto()  # the first of these indexes that has it
    FILE = auto()  # the index that serves this archive
    DIRECT = auto()  # a folder, a repository or a URL, which no index has
    OWN = auto()  # it is the project itself


class Source(NamedTuple):
    """A statement in one of a project's files about where a package comes from."""

    kind: SourceKind
    addresses: tuple[str, ...]
    stated_in: Path
    repository: Repository | None = None  # if it is git's

    @property
    def is_direct(self) -> bool:
        """Whether no index has the package."""
        return self.kind in (SourceKind.DIRECT, SourceKind.OWN)

    @property
    def may_be_public(self) -> bool:
        """Whether the public index is among the package's."""
        return not self.is_direct and PUBLIC in self.addresses


def direct_source(address: object, stated_in: Path, git: str = "") -> Source:
    """Return the source for a folder, a repository or a URL.

    `git` is the repository with its commit, where the address alone does not show that.
    """
    git = git or str(address) * bool(re.match(_GIT_ADDRESS, str(address)))
    return Source(SourceKind.DIRECT, (str(address),), stated_in, parse_repository(git))


def repository_among_sources(sources: Iterable[Source | None]) -> Repository | None:
    """Return the repository that the first direct source names, at the commit that any locks."""
    direct = [source.repository for source in sources if source and source.is_direct]
    named = [each for each in direct if each] if direct and direct[0] else []
    return min(named, key=lambda each: not re.fullmatch("[0-9a-f]{7,}", each.ref), default=None)


def decisive_source(sources: Iterable[Source | None], wanted: VersionRequest) -> Source | None:
    """Return the first source, unless any is direct: a lock file may be older than its manifest.

    Whoever asks for a version of the project itself means one that it has published, on
    whichever index it uses.
    """
    stated = [source for source in sources if source]
    if wanted.is_asked and any(source.kind is SourceKind.OWN for source in stated):
        stated = [source for source in stated if not source.is_direct]
    return min(stated, key=lambda source: not source.is_direct, default=None)


def plain_address(address: str) -> str:
    """Return an index's address without a login, in the spelling in which two are compared."""
    address = unquote(public_url(address.strip())).rstrip("/")
    scheme, separator, rest = address.partition("://")
    if not separator or scheme == "file":
        return rest or address
    host, slash, path = rest.partition("/")
    host = host.lower().removesuffix(":443" if scheme == "https" else ":80")
    return f"{scheme}://{host}{slash}{path}"


def expanded(text: str) -> str:
    """Return the text with each `${NAME}` or `${NAME:-default}` filled in, as clients do."""
    return re.sub(
        r"\$\{(\w+)\??(?::?-([^}]*))?\}",
        lambda found: os.environ.get(found[1]) or found[2] or found[0],
        text,
    )


def direct_refusal(name: str, source: Source) -> UnresolvedName:
    """Return the error for a package that no index has, and that is not installed."""
    return UnresolvedName(
        f"According to {source.stated_in}, {name} comes from {public_url(source.addresses[0])} "
        "and from no index, so an index's package of that name would be a stranger's. "
        "Install the project's dependencies, or give the package's folder as the location.",
        name,
    )


def index_refusal(name: str, source: Source, address: str, advice: str) -> UnresolvedName:
    """Return the error for a package from an index that only the project names."""
    verb = "may come" if source.addresses[1:] else "comes"
    return UnresolvedName(
        f"According to {source.stated_in}, {name} {verb} from {public_url(address)}. Your own "
        "configuration does not name that index, and another one's package of that name may be "
        f"a stranger's. Install the project's dependencies, or {advice}.",
        name,
    )


def first_meaning(name: str, prefix: str, meanings: Sequence[str], context: PackageContext) -> str:
    """Return the first of the packages that a short name may mean, and warn of any others."""
    first, *others = meanings or [name]
    if listed := some_of([f"{prefix}:{each}" for each in others]):
        message = f"{name} is taken to mean {prefix}:{first}. For another, write {listed}."
        context.warn("ambiguous-name", message)
    return first


def missing_client(client: str, product: str, subject: str) -> UnresolvedName:
    """Return the error for a package that would have to be fetched by a program that is missing."""
    fact = f"{subject} is not on this machine, and there is no {client} on the PATH"
    return UnresolvedName(f"{fact} to fetch it with. Install {product}.", subject)


def status_in(pattern: str, printed: str) -> int:
    """Return the HTTP status that a pattern's group finds in a client's message, or else 0."""
    return int(found[1]) if (found := re.search(pattern, printed)) else 0
