"""What the cache keeps of an index's packages: releases, and a client's answers about them."""

import contextlib
import dataclasses
import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from docpeek.fetching import unpacked
from docpeek.model.errors import SiteUnavailable, UnresolvedName
from docpeek.packages.clients import scratch_folder
from docpeek.sites.context import Context

# Given an empty folder to work in and one to unpack into, it returns the version that it got.
_Fetch = Callable[[Path, Path], str]


class Release(NamedTuple):
    """A release as an index is asked for it."""

    package: str  # with its prefix, as in `pypi:httpx`
    versions: str  # one version, a range, or none
    source: str  # what identifies the index
    runtime: str = ""  # the version of the language that it must support

    @property
    def subject(self) -> str:
        return f"{self.package}@{self.versions}".removesuffix("@")


def release_folder(release: Release, fetch: _Fetch, context: Context) -> tuple[Path, str]:
    """Return the folder of the unpacked release, and its version. It is fetched if need be."""
    context.policy.check_fetching()
    fetcher = context.fetcher
    cache, is_forced = fetcher.cache, fetcher.refresh and not fetcher.offline

    def kept(version: str) -> tuple[Path, str] | None:
        folder = unpacked.find_package(cache, f"{release.package}@{version}", release.source)
        return (folder, version) if folder else None

    def recalled() -> tuple[Path, str] | None:
        if not is_forced and (found := kept(release.versions)):
            return found
        version = _recall(release, "version", context)
        return kept(version) if version else None

    if found := recalled():
        return found
    with scratch_folder(release.subject, context) as scratch, _alone(release, context):
        if found := recalled():
            return found
        with unpacked.draft_folder(cache) as draft:
            version = fetch(scratch, draft)
            root = f"{release.package}@{version}"
            folder = unpacked.keep_package(cache, root, release.source, draft, replaces=is_forced)
        _keep(release, "version", version, context)
    return folder, version


def remembered(release: Release, topic: str, ask: Callable[[Path], Any], context: Context) -> Any:
    """Return a client's answer about a release. `ask` gets an empty folder to work in."""
    context.policy.check_fetching()
    if (answer := _recall(release, topic, context)) is not None:
        return answer
    with scratch_folder(release.subject, context) as scratch, _alone(release, context):
        if (answer := _recall(release, topic, context)) is None:
            _keep(release, topic, answer := ask(scratch), context)
    return answer


@contextlib.contextmanager
def _alone(release: Release, context: Context) -> Iterator[None]:
    """Let one thread of one process ask for a package, while the others that want it wait."""
    from docpeek.fetching.commons import Commons
    from docpeek.fetching.sharing import SharedLocks

    locks = SharedLocks(Commons(context.fetcher.cache.folder / "commons"))
    with locks.hold(f"{release.source} {release.package}", release.subject, context.query):
        # Those who waited share its failure too, and later callers try again.
        if failed := _recall(release, "failure", context, since=context.query.started):
            kind = UnresolvedName if failed["code"] == UnresolvedName.code else SiteUnavailable
            raise kind(**failed)
        try:
            yield
        except (UnresolvedName, SiteUnavailable) as error:
            if error.code != "timeout":  # the others may have more time
                _keep(release, "failure", dataclasses.asdict(error.problem), context)
            raise


def _key(release: Release, topic: str) -> str:
    return f"client {topic} {release.subject} {release.runtime} {release.source}"


def _recall(release: Release, topic: str, context: Context, since: float = 0) -> Any:
    """Return a kept answer, or None. It stays fresh as long as a page does."""
    fetcher = context.fetcher
    if not (found := fetcher.cache.read(_key(release, topic))):
        return None
    oldest = context.query.started - (0 if fetcher.refresh else fetcher.fresh_seconds)
    oldest = max(oldest, since)
    return json.loads(found[1]) if fetcher.offline or found[0]["time"] > oldest else None


def _keep(release: Release, topic: str, answer: Any, context: Context) -> None:
    header = {"url": release.subject, "root": release.subject, "time": time.time()}
    context.fetcher.cache.write(_key(release, topic), header, json.dumps(answer).encode())
