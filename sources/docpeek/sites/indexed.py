"""Sites that are read from an index, and finding the stored index that serves a URL."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.name_table import NameTable
from docpeek.fetching import files, remote
from docpeek.fetching.derived import Derived, Provenance, known_fingerprint
from docpeek.fetching.reader import Reader
from docpeek.model import urls
from docpeek.model.entries import SiteRecord
from docpeek.model.errors import (
    AccessDenied,
    ContentNotFound,
    DocpeekError,
    Problem,
    ProblemFlag,
    UnusableIndex,
    has_flag,
)
from docpeek.model.memo import lazy
from docpeek.sites.context import Context
from docpeek.sites.detection import detect
from docpeek.sites.live import LiveSite
from docpeek.sites.site import Site
from docpeek.storage.paths import index_path, indexed_roots

if TYPE_CHECKING:
    from docpeek.storage.cached_index import CachedIndex
    from docpeek.storage.index_file import IndexFile

_OUTDATED_SECONDS = 30 * 86_400  # the age at which a remote site's index earns a warning
_VERIFY_EVERY_SECONDS = 86_400
_REFRESH_ADVICE = "Add --refresh to ask the source itself."


class AutomaticSite(Site):
    """A folder or a package, read from the index that docpeek keeps of it in the cache.

    That index has just been brought up to date. `gap` says what there was no time for.
    """

    def __init__(self, live: LiveSite, index: "CachedIndex", gap: Problem | None) -> None:
        self.context, self.record, self.index = live.context, live.record, index
        self.live, self._gap = live, gap

    @property
    def names(self) -> NameTable:
        return self._names

    @lazy
    def _names(self) -> NameTable:
        return NameTable.from_data(data) if (data := self.index.fact("names")) else self.live.names

    @property
    def coverage(self) -> str:
        return "partial" if self._gap else "full"

    @property
    def gap(self) -> Problem | None:
        return self._gap

    def page(self, path: str) -> AnalysedPage:
        page, is_outline = self.index.page(urls.page_key(path)) or (None, False)
        return page if page and not is_outline else self.live.page(path)

    def outline(self, path: str) -> AnalysedPage | None:
        page, is_outline = self.index.page(urls.page_key(path)) or (None, False)
        return page if is_outline else None

    def revalidate(self, *places: str | None) -> bool:
        return False

    def narrowed(self, names: Sequence[str]) -> Site | None:
        return None if self.record.has_page_list else self.live.narrowed(names)


class IndexedSite(Site):
    """A site that is read from the index that `docpeek index` stored.

    A page that the index lacks, or a local one that has changed, comes from the live site.
    """

    def __init__(self, context: Context, record: SiteRecord, index: "IndexFile") -> None:
        self.context, self.record, self.index = context, record, index
        made = index.facts.made
        for code, message in index.facts.warnings:
            context.query.warn(Problem(code, message, self.root))
        self._live = LiveSite(
            context, record, Derived(index.names, Provenance({"index": str(made)}), made)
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

    def page(self, path: str) -> AnalysedPage:
        return self._stored(path) or self._live.page(path)

    def revalidate(self, *places: str | None) -> bool:
        return False  # only `docpeek index` renews it

    def narrowed(self, names: Sequence[str]) -> Site | None:
        """Return None if the index has all these names, and otherwise the live site's shortcut."""
        return None if all(map(self.names.named, names)) else self._live.narrowed(names)

    def _stored(self, path: str) -> AnalysedPage | None:
        """Return the index's copy of a page; None if that is missing, damaged or out of date."""
        try:
            if not (found := self.index.page(path)):
                return None
        except UnusableIndex as error:
            self.context.query.warn(error.problem)
            return None
        page, source = found  # `source` has the URL and the fingerprint of the page's file
        if source.get("kept"):  # the last run of `docpeek index` failed to read it
            message = (
                f"Some pages of {self.root} could not be read when it was last indexed, so this "
                "answer uses older copies of them. Run docpeek index again."
            )
            self.context.query.warn(Problem("stale-cache", message, self.root))
        url = source["url"]
        is_changed = urls.is_local(url) and files.fingerprint(url) != source["stamp"]
        return None if is_changed else page


class ImportedSite(IndexedSite):
    """A site that is read from an index that somebody else exported.

    Its names and links are untrusted, so no processor follows them and no local file is read.
    """

    def __init__(self, context: Context, record: SiteRecord, index: "IndexFile") -> None:
        super().__init__(context, record, index)
        context.policy.check(self.root, private=index.facts.was_private)

    def page(self, path: str) -> AnalysedPage:
        if page := self._stored(path):
            return page
        message = f"The imported index of {self.root} lacks {self.url(path)}. {_REFRESH_ADVICE}"
        raise ContentNotFound(message, self.url(path), "missing-page")

    def narrowed(self, names: Sequence[str]) -> Site | None:
        return None

    def reader(self) -> Reader:
        """Return a reader for assets, or raise if it would reach a local or private place."""
        reader = super().reader()
        if not urls.is_remote(self.root) or (self.index.facts.was_private and not reader.private):
            raise AccessDenied(
                f"The index of {self.root} was imported, and may not lead to a local file or a "
                f"private address. {_REFRESH_ADVICE}",
                self.root,
            )
        return reader


def site_of(index: "IndexFile", context: Context, record: SiteRecord | None = None) -> IndexedSite:
    """Return the site that an index holds. `record` replaces the one that is stored with it."""
    kind = ImportedSite if index.facts.is_imported else IndexedSite
    return kind(context, record or index.record, index)


def find_index(url: str, context: Context, processor: str | None) -> "tuple[IndexFile, str] | None":
    """Return the index that holds a URL, and the URL's page in it. `--refresh` uses no index."""
    for root, page in () if context.fetcher.refresh else indexed_roots(url):
        index = _open_index(root, context)
        # Sites nest, so a URL below the root may still be another site's.
        if index and processor in (None, index.record.processor) and (not page or index.has(page)):
            place = root if page else url.rstrip("/")
            is_hidden = index.facts.is_imported and overrides_import(place, context)
            return None if is_hidden else (index, page)
    return None


def overrides_import(url: str, context: Context) -> bool:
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
    """Return whether a processor recognises a folder.

    Finding out loads every processor, so the answer is cached until one of the files changes.
    """

    def build(reader: Reader) -> bool:
        if not reader.files("", folder=folder):
            return False
        probe = context.reader()  # its warnings are about a site that may never be read
        try:
            detect(f"{folder}/", None, probe)
        except DocpeekError as error:
            if has_flag(error.code, ProblemFlag.NO_SITE):
                return False
            raise
        finally:
            reader.provenance.fingerprints |= probe.provenance.fingerprints
        return True

    try:
        return context.reader().derivation(f"is site {folder}", folder, build, bool).get().value
    except DocpeekError:  # reading the folder will say what is wrong with it
        return True


def _is_personal(index: "IndexFile", context: Context) -> bool:
    """Return whether an index holds what only one person's login opens."""
    credentials, root = context.fetcher.credentials, index.record.detection.root
    # Neither an import nor an older index has `used_login`, so those go by their address.
    is_in_netrc = not credentials.name_in_settings(root) and credentials.personal_login(root)
    return index.facts.used_login or urls.is_repository(root) or bool(is_in_netrc)


def _open_index(root: str, context: Context) -> "IndexFile | None":
    """Return a root's index, or None if the live site must serve instead.

    An index that is damaged or out of date costs a warning. One that this caller may not see is
    passed over in silence.
    """
    path, warn = index_path(root), context.query.warn
    try:
        index = _load_verified(path, root, context)
    except UnusableIndex as error:
        warn(error.problem)
        return None
    if not context.policy.logins and _is_personal(index, context):
        return None
    facts = index.facts
    if any(
        known_fingerprint(key, context.fetcher) != old
        for key, old in index.local_fingerprints.items()
    ):
        message = (
            f"{root} has changed since it was indexed, so the index is not used. "
            "Run docpeek index again."
        )
        warn(Problem("outdated-index", message, root))
        return None
    if urls.is_remote(root) and time.time() - facts.made > _OUTDATED_SECONDS:
        message = (
            f"The index of {root} is {remote.age(facts.made)} old. Run docpeek index to renew it."
        )
        warn(Problem("outdated-index", message, root))
    return index


def _load_verified(path: Path, root: str, context: Context) -> "IndexFile":
    """Return an open index file, or raise `UnusableIndex` if it is damaged.

    Verifying reads the whole file, so it is done only after a change to the file, and once a day.
    """
    from docpeek.storage.index_file import IndexFile

    fingerprint = (
        f"{files.fingerprint(urls.from_path(path))} {time.time() // _VERIFY_EVERY_SECONDS}"
    )

    def load() -> IndexFile:
        cache, key = context.fetcher.cache, f"verified {path}"
        is_verified = (cache.header(key) or {}).get("stamp") == fingerprint
        index = IndexFile(path, root, verify=not is_verified)
        if not is_verified:
            cache.write(key, {"url": root, "root": root, "stamp": fingerprint}, b"")
        return index

    return context.indexes.get_or_make((path, fingerprint), load, lambda index: index.memory)
