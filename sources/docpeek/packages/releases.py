"""A release of a package in the cache, fetched if it is not there."""

from collections.abc import Callable
from pathlib import Path

from docpeek.fetching import unpacked
from docpeek.packages.clients import remembered, scratch_folder
from docpeek.sites.context import Context

# Given an empty folder to work in and one to unpack into, it returns the version that it got.
_Fetch = Callable[[Path, Path], str]


def release_folder(package: str, version: str, fetch: _Fetch, context: Context) -> tuple[Path, str]:
    """The folder and the version. `package` has its prefix; `version` may be a range or none."""
    cache = context.fetcher.cache
    is_forced = context.fetcher.refresh and not context.fetcher.offline
    subject = f"{package}@{version}".removesuffix("@")
    context.policy.check_fetching()
    if not is_forced and (folder := unpacked.find_package(cache, subject)):
        return folder, version
    folders: dict[str, Path] = {}

    def download() -> str:
        with scratch_folder(subject, context) as scratch, unpacked.draft_folder(cache) as draft:
            found = fetch(scratch, draft)
            root = f"{package}@{found}"
            folders[found] = unpacked.keep_package(cache, root, draft, replaces=is_forced)
        return found

    found = remembered(subject, "version", context, download)
    if not (folder := folders.get(found) or unpacked.find_package(cache, f"{package}@{found}")):
        found = download()  # the answer outlived its folder
        folder = folders[found]
    return folder, found
