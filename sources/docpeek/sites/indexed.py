"""A site that is read from its index."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.name_table import NameTable
from docpeek.fetching import files, remote
from docpeek.fetching.derived import Derived
from docpeek.fetching.reader import Reader
from docpeek.fetching.stamps import Trace, known_stamp, listing_of
from docpeek.model import urls
from docpeek.model.errors import AccessDenied, ContentNotFound, DocpeekError, UnusableIndex
from docpeek.model.problems import Problem, Trait, has_trait
from docpeek.model.site_record import SiteRecord
from docpeek.sites.context import Context
from docpeek.sites.live import LiveSite
from docpeek.sites.site import Site
from docpeek.storage.paths import index_path, indexed_roots

if TYPE_CHECKING:
    from docpeek.storage.index_file import IndexFile

_OLD_SECONDS = 30 * 86_400
_VERIFIED_SECONDS = 86_400
_PAST_THE_INDEX = "Add --refresh to ask the source itself."


class IndexedSite(Site):
    """A page that the index lacks, or a local one that has changed, comes from the live site."""

    def __init__(self, context: Context, record: SiteRecord, index: "IndexFile") -> None:
        self.context, self.record, self.index = context, record, index
        made = index.facts.made
        for code, message in index.facts.warnings:
            context.query.warn(Problem(code, message, self.root))
        self._live = LiveSite(
            context, record, Derived(index.names, Trace({"index": str(made)}), made)
        )

    @property
    def names(self) -> NameTable:
        return self.index.names

    @property
    def coverage(self) -> str:
        return "partial" if self.index.facts.gap else "full"

    @property
    def gap(self) -> Problem | None:
        root, gap = self.root, self.index.facts.gap
        message = f"The index of {root} is incomplete. {gap} Run docpeek index again."
        return Problem("partial-index", message, root) if gap else None

    @property
    def has_unlisted_members(self) -> bool:
        return False

    def page(self, path: str) -> AnalysedPage:
        return self._stored(path) or self._live.page(path)

    def pages(self, paths: Sequence[str]) -> list[AnalysedPage | DocpeekError]:
        stored = {path: page for path in paths if (page := self._stored(path))}
        missing = [path for path in paths if path not in stored]
        live = dict(zip(missing, self._live.pages(missing), strict=True))
        return [stored.get(path) or live[path] for path in paths]

    def revalidate(self, *places: str | None) -> bool:
        return False  # only `docpeek index` renews it

    def narrowed(self, names: Sequence[str]) -> Site | None:
        return None if all(map(self.names.named, names)) else self._live.narrowed(names)

    def _stored(self, path: str) -> AnalysedPage | None:
        try:
            if not (found := self.index.page(path)):
                return None
        except UnusableIndex as error:
            self.context.query.warn(error.problem)
            return None
        page, provenance = found
        if provenance.get("kept"):
            message = (
                f"Some pages of {self.root} could not be read when it was last indexed, so this "
                "answer uses older copies of them. Run docpeek index again."
            )
            self.context.query.warn(Problem("stale-cache", message, self.root))
        url = provenance["url"]
        is_changed = urls.is_local(url) and files.stamp(url) != provenance["stamp"]
        return None if is_changed else page


class ImportedSite(IndexedSite):
    """Its names and links are a stranger's, so no processor follows them and no file is read."""

    def __init__(self, context: Context, record: SiteRecord, index: "IndexFile") -> None:
        super().__init__(context, record, index)
        context.policy.check(self.root, private=index.facts.was_private)

    def page(self, path: str) -> AnalysedPage:
        if page := self._stored(path):
            return page
        message = f"The imported index of {self.root} lacks {self.url(path)}. {_PAST_THE_INDEX}"
        raise ContentNotFound(message, self.url(path), "missing-page")

    def pages(self, paths: Sequence[str]) -> list[AnalysedPage | DocpeekError]:
        return self.context.query.each(self.page, paths, 1)

    def narrowed(self, names: Sequence[str]) -> Site | None:
        return None

    def reader(self) -> Reader:
        reader = super().reader()
        if not urls.is_remote(self.root) or (self.index.facts.was_private and not reader.private):
            raise AccessDenied(
                f"The index of {self.root} was imported, and may not lead to a local file or a "
                f"private address. {_PAST_THE_INDEX}",
                self.root,
            )
        return reader


def site_of(index: "IndexFile", context: Context, record: SiteRecord | None = None) -> IndexedSite:
    kind = ImportedSite if index.facts.is_imported else IndexedSite
    return kind(context, record or index.record, index)


def find_index(url: str, context: Context, processor: str | None) -> "tuple[IndexFile, str] | None":
    """The index that holds a URL, and the URL's page in it."""
    for root, page in () if context.fetcher.refresh else indexed_roots(url):
        index = _open_index(root, context)
        # Sites nest, so a URL below the root may still be another site's.
        if index and processor in (None, index.record.processor) and (not page or index.has(page)):
            place = root if page else url.rstrip("/")
            is_hidden = index.facts.is_imported and outranks_import(place, context)
            return None if is_hidden else (index, page)
    return None


def outranks_import(url: str, context: Context) -> bool:
    """Return whether a local address has documents of its own, and warn if so.

    Such a place is always read itself, so that no import can hide a real file.
    """
    if not urls.is_local(url):
        return False
    if not (os.path.isfile(urls.to_path(url)) or _holds_documents(url, context)):
        return False
    message = (
        f"{url} has documents of its own, which are read in place of the index that was imported "
        "there. Import that to another path, and remove it here with docpeek index --remove."
    )
    context.query.warn(Problem("outdated-index", message, url))
    return True


def _holds_documents(folder: str, context: Context) -> bool:
    if not listing_of(folder, context.fetcher).files:
        return False
    from docpeek.sites.detection import detect

    try:
        detect(f"{folder}/", None, context.reader())
    except DocpeekError as error:
        return not has_trait(error.code, Trait.NO_SITE)
    return True


def _is_personal(index: "IndexFile", context: Context) -> bool:
    """Return whether an index holds what only one person's login opens."""
    credentials, root = context.fetcher.credentials, index.record.detection.root
    # An earlier release did not note it, but used .netrc for any host that the settings lacked.
    is_in_netrc = not credentials.name_in_settings(root) and credentials.personal_login(root)
    return index.facts.used_login or bool(is_in_netrc and not index.facts.is_imported)


def _open_index(root: str, context: Context) -> "IndexFile | None":
    """The index, if it can be used. If not, the user is told and the live site serves instead."""
    path, warn = index_path(root), context.query.warn
    try:
        index = _verified(path, root, context)
    except UnusableIndex as error:
        warn(error.problem)
        return None
    if not context.policy.logins and _is_personal(index, context):
        return None
    facts = index.facts
    if any(known_stamp(key, context.fetcher) != stamp for key, stamp in index.watched.items()):
        message = (
            f"{root} has changed since it was indexed, so the index is not used. "
            "Run docpeek index again."
        )
        warn(Problem("outdated-index", message, root))
        return None
    if urls.is_remote(root) and time.time() - facts.made > _OLD_SECONDS:
        message = (
            f"The index of {root} is {remote.age(facts.made)} old. Run docpeek index to renew it."
        )
        warn(Problem("outdated-index", message, root))
    return index


def _verified(path: Path, root: str, context: Context) -> "IndexFile":
    """Verifying reads the whole file. That is done when it is written to, and once a day."""
    from docpeek.storage.index_file import IndexFile

    stamp = f"{files.stamp(urls.from_path(path))} {time.time() // _VERIFIED_SECONDS}"

    def load() -> IndexFile:
        cache, key = context.fetcher.cache, f"verified {path}"
        is_verified = (cache.header(key) or {}).get("stamp") == stamp
        index = IndexFile(path, root, verify=not is_verified)
        if not is_verified:
            cache.write(key, {"url": root, "root": root, "stamp": stamp}, b"")
        return index

    return context.indexes.recall((path, stamp), load, lambda index: index.memory)
