"""What the library lends an ecosystem: the project, the user's package client, and the cache.

Packages come through the user's own client, so that their index, proxy and logins hold. It runs
in an empty folder, where it finds no project's configuration.
"""

import contextlib
import dataclasses
import json
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from docpeek.fetching import files
from docpeek.fetching.cache import find_package, package_draft, store_package
from docpeek.fetching.reader import Reader
from docpeek.model import urls
from docpeek.model.errors import DocpeekError, Problem, SiteUnavailable, UnresolvedName
from docpeek.model.text import normalize_newlines
from docpeek.packages.archives import unpack
from docpeek.packages.clients import cause_in, run_client
from docpeek.packages.repository_addresses import FORGES
from docpeek.sites.context import Context
from docpeek.sites.locations import address_of

# The labels of the links that may lead to documentation, the likeliest first
_LINK_LABELS = ("llms$", "documentation|docs", r"home[- _]?page$")


class PackageRef(NamedTuple):
    """A package's ecosystem, name and version. As a string it is a location: `kit:tide@1.2`."""

    ecosystem: str  # its prefix
    name: str
    version: str = ""  # in a request, also a range

    def __str__(self) -> str:
        return f"{self.ecosystem}:{self.name}@{self.version}".removesuffix("@")


class Release(NamedTuple):
    """A release as an index is asked for it. The cache keeps each one apart."""

    package: PackageRef
    source: str  # the index, as `Ecosystem.index_for` gives it
    runtime: str = ""  # the version of the language that it must support


class CandidateSite(NamedTuple):
    """A place where a package's documentation may be."""

    location: str
    inventory: str = ""  # the URL of its objects.inv, if that is kept elsewhere
    folder: Path | None = None  # what a relative location is relative to
    is_own: bool = False  # whether the package itself names it
    dead_end: str = ""  # a redirect to below this URL means that there is no documentation


class ClientOutput(NamedTuple):
    """What a package client printed, and whether it exited with an error."""

    has_failed: bool
    printed: str
    errors: str


def project_folders(folder: Path) -> Iterator[Path]:
    """Yield the folder and those above it, as far as the top of its repository."""
    for each in (folder, *folder.parents):
        yield each
        if os.path.exists(each / ".git"):
            return


def sites_among(links: Sequence[tuple[str, str]]) -> list[CandidateSite]:
    """Return the documentation sites among a package's links, each a label and a URL."""
    found = (url for label in _LINK_LABELS for name, url in links if re.match(label, name.lower()))
    return [
        CandidateSite(url, is_own=True)
        for url in dict.fromkeys(found)
        # A repository's page is no documentation site, whatever its label says.
        if urls.is_remote(url) and not re.match(rf"https?://{FORGES}/", url)
    ]


def client_failure(client: str, subject: str, printed: str, status: int = 0) -> SiteUnavailable:
    """Return the error for a client that failed, from what it printed and any HTTP status."""
    if status in (401, 403):
        code, advice = "refused", f"Check the login that {client} has for that index"
    elif status == 429 or status >= 500:
        code, advice = "rate-limited" if status == 429 else "server-error", "Try again later"
    else:
        code = "unreachable"
        advice = f"Check that {client} reaches your package index from outside the project"
    message = f"{client} could not get {subject}: {cause_in(printed)}. {advice}."
    return SiteUnavailable(message, subject, code)


class PackageContext:
    """An ecosystem's view of one query. Its methods keep to the query's deadline and policy."""

    def __init__(self, context: Context, steps: list[str], start: Path | None = None) -> None:
        """`start` is a folder below the working one whose packages are meant."""
        self._context, self._fetcher, self._query = context, context.fetcher, context.query
        self.settings = context.settings
        self.steps = steps  # the lines that `docpeek resolve` shows
        # A shared server does not reveal its project or its files, nor lend one person's logins.
        self.may_read_project = context.policy.installed
        self.may_read_paths = context.policy.paths
        self.may_use_logins = context.policy.logins
        self.project = context.project  # the working folder
        # That folder, then the project's others above it
        self.folders = (
            list(project_folders(start or context.project)) if self.may_read_project else []
        )

    def consult(
        self, place: str, ask: Callable[[], Iterable[CandidateSite]]
    ) -> list[CandidateSite]:
        """Return the sites that a place names, and note them as a step.

        A failure is only noted, since the next place may know.
        """
        try:
            sites = list(ask())
        except DocpeekError as error:
            self.steps.append(f"{place}: {error}")
            return []
        found = ", ".join(urls.public(site.location) for site in sites)
        self.steps.append(f"{place}: {found or 'names no documentation'}")
        return sites

    def warn(self, code: str, message: str, location: str | None = None) -> None:
        """Add a warning to the query's result."""
        self._query.warn(Problem(code, message, location))

    def reader_for(self, address: str) -> tuple[str, Reader]:
        """Return the canonical URL of an address that the user configured, and a reader for it.

        A login in the address is used for its host. The URL is empty if the address is none.
        """
        found = address_of(address, self._context)
        return found.url if found else "", self._context.reader()

    def run(
        self,
        client: str,
        command: Sequence[str],
        environment: Mapping[str, str],
        scratch: Path,
        subject: str,
    ) -> ClientOutput:
        """Run a package client in the empty folder that `release_folder` or `remember` gave.

        It is stopped at the deadline, and when it has written too large a file.
        """
        self._query.report_progress(f"Asking {client} for {subject}")
        has_failed, printed, errors = run_client(
            command, environment, scratch, subject, lambda: self._query.check_waiting(subject)
        )
        return ClientOutput(
            has_failed, normalize_newlines(printed.decode(errors="replace")), errors
        )

    def release_folder(
        self, release: Release, download: Callable[[Path, Path], str]
    ) -> tuple[Path, str]:
        """Return the cache's folder with the unpacked release, and its version.

        If the cache lacks it, `download` is given an empty folder to work in and one to unpack
        into. It returns the version that it got.
        """
        cache, source = self._fetcher.cache, release.source
        is_forced = self._fetcher.refresh and not self._fetcher.offline

        def root_of(version: str) -> str:
            return str(release.package._replace(version=version))

        def cached() -> tuple[Path, str] | None:
            asked = None if is_forced else release.package.version
            for version in filter(None, (asked, self._recall(release, "version"))):
                if folder := find_package(cache, root_of(version), source):
                    return folder, version
            return None

        def download_and_keep(scratch: Path) -> tuple[Path, str]:
            with package_draft(cache) as draft:
                root = root_of(version := download(scratch, draft))
                folder = store_package(cache, root, source, draft, replaces=is_forced)
            self._keep(release, "version", version)
            return folder, version

        found: tuple[Path, str] = self._cached_or_asked(release, cached, download_and_keep)
        return found

    def unpacked(self, archive: Path, package: PackageRef, wanted: str) -> Path:
        """Return the cache's folder with those files of a local archive that match a pattern."""
        cache, root = self._fetcher.cache, str(package)
        source = f"{archive} {files.fingerprint(urls.from_path(archive))}"
        if folder := find_package(cache, root, source):
            return folder
        with package_draft(cache) as draft:
            unpack(archive, draft, wanted, str(archive))
            return store_package(cache, root, source, draft, replaces=False)

    def remember(self, release: Release, topic: str, ask: Callable[[Path], Any]) -> Any:
        """Return a client's answer about a release, which is cached as JSON.

        If the cache lacks it, `ask` is given an empty folder to work in.
        """

        def ask_and_keep(scratch: Path) -> Any:
            self._keep(release, topic, answer := ask(scratch))
            return answer

        return self._cached_or_asked(release, lambda: self._recall(release, topic), ask_and_keep)

    def _cached_or_asked(
        self, release: Release, cached: Callable[[], Any], ask: Callable[[Path], Any]
    ) -> Any:
        """Return what the cache has, or else ask. Every use of a client passes these guards."""
        self._context.policy.check_fetching()
        if (found := cached()) is not None:
            return found
        if self._fetcher.offline:
            raise SiteUnavailable(
                f"{release.package} is neither installed nor in the cache, and this query is "
                "offline. Ask once without --offline.",
                str(release.package),
                "offline",
            )
        import tempfile

        with self._exclusive(release):
            if (found := cached()) is not None:  # another caller asked while this one waited
                return found
            with tempfile.TemporaryDirectory(prefix="docpeek-", ignore_cleanup_errors=True) as path:
                return ask(Path(path))

    @contextlib.contextmanager
    def _exclusive(self, release: Release) -> Iterator[None]:
        """Let one thread of one process ask for a package, while the others that want it wait."""
        from docpeek.fetching.locks import locks_beside

        locks = locks_beside(self._fetcher.cache)
        key = f"{release.source} {release.package._replace(version='')}"
        with locks.hold(key, str(release.package), self._query):
            # Those who waited share its failure too, and later callers try again.
            if failed := self._recall(release, "failure", since=self._query.started):
                kind = UnresolvedName if failed["code"] == UnresolvedName.code else SiteUnavailable
                raise kind(**failed)
            try:
                yield
            except (UnresolvedName, SiteUnavailable) as error:
                if error.code != "timeout":  # the others may have more time
                    self._keep(release, "failure", dataclasses.asdict(error.problem))
                raise

    def _recall(self, release: Release, topic: str, since: float = 0) -> Any:
        """Return a cached answer, or None. It stays fresh as long as a page does."""
        fetcher = self._fetcher
        if not (found := fetcher.cache.read(_cache_key(release, topic))):
            return None
        oldest = max(since, self._query.started - (0 if fetcher.refresh else fetcher.fresh_seconds))
        return json.loads(found[1]) if fetcher.offline or found[0]["time"] > oldest else None

    def _keep(self, release: Release, topic: str, answer: Any) -> None:
        """Cache an answer, with the time by which `_recall` judges it."""
        header = {"url": str(release.package), "root": str(release.package), "time": time.time()}
        self._fetcher.cache.write(_cache_key(release, topic), header, json.dumps(answer).encode())


def _cache_key(release: Release, topic: str) -> str:
    return f"client {topic} {release.package} {release.runtime} {release.source}"
