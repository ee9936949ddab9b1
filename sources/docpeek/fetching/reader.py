"""The `Reader`, through which processors read a site."""

import contextlib
import dataclasses
import re
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from docpeek.fetching import files, hosts, remote
from docpeek.fetching.derived import (
    Derivation,
    Provenance,
    folder_key,
    list_folder,
    listing_of,
    names_key,
)
from docpeek.fetching.download import GZIP_MAGIC, Download, inflate, redirect_target
from docpeek.fetching.fetcher import Fetcher
from docpeek.fetching.resuming import parse_files, unfinished_warning
from docpeek.model import limits, urls
from docpeek.model.errors import (
    AccessDenied,
    DamagedData,
    DocpeekError,
    Problem,
    ProblemFlag,
    SiteUnavailable,
    has_flag,
)
from docpeek.model.query import checkpoint
from docpeek.model.text import some_of

Value = TypeVar("Value")

# The start of an empty file or of HTML. The second pattern takes only a whole page for HTML.
_HTML_OR_EMPTY = rb"(?i)(\xef\xbb\xbf)?\s*(<(!doctype html|!--|html|head|body|h1|p>|div)|$)"
_HTML_PAGE_OR_EMPTY = rb"(?i)(\xef\xbb\xbf)?\s*(<(!doctype html|html|head>|body)|$)"


def _is_placeholder(download: Download) -> bool:
    """Return whether a site sent a web page, or nothing, in place of a data file.

    Markdown may well start with a comment or a tag, which other data never does.
    """
    is_prose = download.url.endswith((".md", ".mdx", ".txt")) and not download.is_html
    return bool(re.match(_HTML_PAGE_OR_EMPTY if is_prose else _HTML_OR_EMPTY, download.body))


class Reader:
    """Reads the files of one site, and refuses those outside its root.

    It records what was read in its provenance, so that a result is cached only while those files
    stay the same. docs/adding-a-processor.md lists the methods that are public.
    """

    def __init__(
        self, fetcher: Fetcher, root: str | None, *, private: bool, site_key: str = ""
    ) -> None:
        """`private` allows private addresses. Without a `site_key`, no values are cached."""
        self.fetcher, self.root, self.private, self._site_key = fetcher, root, private, site_key
        self.provenance = Provenance()
        self.saw_private = False  # whether any file came from a private address

    def outside(self) -> "Reader":
        """Return a reader with no root, for a file that the user named themselves."""
        return self._sibling(None, self.provenance, private=True)

    def within(self, folder: str) -> "Reader":
        """Return a reader with another folder as its root, for a site whose files lie there.

        It reaches private addresses only if this one does.
        """
        return self._sibling(folder.removesuffix("/"), self.provenance, private=self.private)

    def _sibling(self, root: str | None, provenance: Provenance, *, private: bool) -> "Reader":
        """Return another reader of the same site, which records into `provenance`."""
        reader = Reader(self.fetcher, root, private=private, site_key=self._site_key)
        reader.provenance = provenance
        return reader

    def on_host(self) -> "Reader":
        """Return a reader with the site's origin as its root, for guessing at the host's files.

        Its warnings are dropped, since a host may refuse what it lacks, and that says nothing of
        the site.
        """
        reader = Reader(self.fetcher, urls.origin(self.root or ""), private=self.private)
        reader.provenance = dataclasses.replace(self.provenance, warnings=[])
        return reader

    def get(self, url: str) -> Download | None:
        """Return the file at an absolute URL or at a path below the root, or None if missing."""
        return self._get(url, "")

    def _get(self, url: str, suffix: str) -> Download | None:
        """Return a file as `get` does. `suffix` is `remote.AS_MARKDOWN`, or empty."""
        url = self.absolute(url)
        if self.root and urls.relative(self.root, url) is None:
            raise AccessDenied(
                f"{url} lies outside {self.root}. Give it as a location of its own.",
                url,
                "outside-root",
            )
        key = url + suffix if urls.is_remote(url) else url
        download = self.load(key)
        self.provenance.fingerprints[key] = download.fingerprint if download else ""
        self.saw_private |= bool(download and download.private)
        return download

    def load(self, url: str) -> Download | None:
        """Return a file as `get` does, without recording that the result depends on it."""
        if urls.is_remote(url):
            return remote.read(url, self.fetcher, private=self.private)
        return files.read(url, self.root)

    def index(self, url: str) -> Download | None:
        """Return a data file, such as a search index, with gzip unpacked.

        Return None if it is missing or refused, or if a web page or an empty body comes in its
        place.
        """
        try:
            download = self.get(url)
        except SiteUnavailable as error:
            if not has_flag(error.code, ProblemFlag.MAYBE_ABSENT):
                raise
            self.warn(error.code, str(error))
            self.note_absent(url, refused=True)
            return None
        if download and download.body.startswith(GZIP_MAGIC):
            return dataclasses.replace(download, body=inflate(download.body, download.url))
        if download and _is_placeholder(download):
            self.note_absent(url)
            return None
        return download

    def index_each(self, places: Sequence[str]) -> list[Download | None]:
        """Return several data files, read in parallel. One that fails is skipped, and is None."""
        found = self.fetcher.query.parallel_map(self.index, places, hosts.CONNECTIONS_MAX)
        for error in (each for each in found if isinstance(each, DocpeekError)):
            self.skip(error)
        return [None if isinstance(each, DocpeekError) else each for each in found]

    def page(self, url: str, *, as_markdown: bool = False) -> Download | None:
        """Return a page as `get` does, following pages that only redirect.

        A fragment that they name stays on the URL. `as_markdown` asks the host for Markdown, which
        it is free to ignore.
        """
        fragment = ""
        for _ in range(limits.REDIRECTS.most + 1):
            download = self._get(url, remote.AS_MARKDOWN if as_markdown else "")
            if not download or not (target := redirect_target(download)):
                return download and dataclasses.replace(download, url=download.url + fragment)
            fragment = target[target.find("#") :] if "#" in target else fragment
            url = urls.join(download.url, target)
            if urls.is_local(url) and not urls.is_local(download.url):
                raise AccessDenied(
                    f"{download.url} redirects to a file, so it is not followed.",
                    download.url,
                    "bad-redirect",
                )
            if urls.is_remote(download.url):
                self.private = download.private
        raise limits.REDIRECTS.error(url)

    def files(self, *suffixes: str, folder: str | None = None) -> list[str]:
        """Return the URL paths of a local folder's visible files with these suffixes."""
        folder = folder or self.root or ""
        if not urls.is_local(folder):
            return []
        key = folder_key(folder, suffixes)
        paths, self.provenance.fingerprints[key] = list_folder(key, self.fetcher)
        if folder == self.root:
            unwalked = listing_of(folder, self.fetcher).unwalked
            if closed := [path for path in unwalked if files.may_contain(folder, path, suffixes)]:
                self.warn(
                    "unread-files",
                    f"These folders of {folder} are closed, or links that lead outside it, and "
                    f"were not searched: {some_of(closed)}. Give each as a location of its own.",
                )
        return list(paths)

    def names_in(self, folder: str) -> list[str]:
        """Return the names directly in a local folder. Those of folders end in a slash."""
        names, _, self.provenance.fingerprints[names_key(folder)] = files.folder_at(folder)
        return list(names)

    def remember(self, name: str, build: Callable[["Reader"], Value]) -> Value:
        """Return what `build` makes of the files that it reads, cached until one of them changes.

        That is how one file gives many pages. The value must be plain data, and must not be
        modified.
        """
        key = f"value {self._site_key} {name}"

        def make() -> tuple[Value, Provenance]:
            found = self.derivation(key, self.root or name, build, lambda data: data).get()
            return found.value, found.provenance

        return self._once_per_query(key, make) if self._site_key else build(self)

    def parse_each(
        self, name: str, paths: Iterable[str], parse: Callable[[Download], Value]
    ) -> dict[str, Value]:
        """Return by path the plain data that `parse` makes of each file, cached until it changes.

        Files that fail, or that the deadline leaves to the next query, are left out with a warning.
        """
        if not self._site_key:
            return {path: parse(download) for path in paths if (download := self.get(path))}
        paths, key = list(paths), f"files {self._site_key} {name}"
        reader = Reader(self.fetcher, self.root, private=self.private)

        def parse_url(url: str) -> tuple[str, Value | None]:
            download = reader.get(url)
            return (download.fingerprint, parse(download)) if download else ("", None)

        def make() -> tuple[dict[str, Value], Provenance]:
            places = {path: self.absolute(path) for path in paths}
            found, provenance = parse_files(self.fetcher, key, self.root or name, places, parse_url)
            return {path: value for path, value in found.items() if value is not None}, provenance

        return self._once_per_query((key, *paths), make)

    def compute(self, function: Callable[..., Value], *arguments: object) -> Value:
        """Return what a pure function makes of plain data. `compute_each` may have cached that."""
        from docpeek.fetching.computing import computed

        return computed(self.fetcher, function, arguments)

    def compute_each(
        self, function: Callable[..., Value], calls: Iterable[tuple[object, ...]]
    ) -> list[Value]:
        """Return what a module's pure function makes of each file, on all cores and cached.

        The calls that the deadline leaves to the next query are missing at the end, with a warning.
        """
        from docpeek.fetching.computing import computed_in_time

        root = self.root or ""
        values, total = computed_in_time(self.fetcher, root, function, calls)
        if left := total - len(values):
            fact = f"{left:,} of the {total:,} files of {root} were not read in time."
            self.provenance.cut_short(unfinished_warning(fact, root, self.fetcher))
        return values

    @contextlib.contextmanager
    def shared(self, name: str, build: Callable[["Reader"], Value]) -> Iterator[Value]:
        """Yield an object that reads files as it is used, and that the whole query shares.

        What is made in the block depends on all that the object has read by its end.
        """
        key, remembered = ("shared", self._site_key, name), self.fetcher.remembered
        if not (found := remembered.get(key)):
            own = self._sibling(self.root, Provenance(), private=self.private)
            found = remembered[key] = (build(own), threading.RLock()), own.provenance
        (value, lock), provenance = found
        with lock:
            yield value
            self.provenance.include(provenance)

    def _once_per_query(self, key: Hashable, make: Callable[[], tuple[Value, Provenance]]) -> Value:
        """Return a value that is made once for the whole query, however many pages ask for it."""
        if not (found := self.fetcher.remembered.get(key)):
            found = self.fetcher.remembered[key] = make()
        value: Value
        value, provenance = found
        self.provenance.include(provenance)
        return value

    def derivation(
        self, key: str, url: str, build: Callable[["Reader"], Any], load: Callable[[Any], Value]
    ) -> Derivation[Value]:
        """Return the recipe for a cached value of this site, whose `build` gets its own reader."""
        private = self.private
        return Derivation(
            fetcher=self.fetcher,
            key=key,
            url=url,
            root=self.root,
            private=private,
            build=lambda provenance: build(self._sibling(self.root, provenance, private=private)),
            load=load,
        )

    def warn(self, code: str, message: str) -> None:
        """Tell the user of a flaw in the site, on every query that it affects."""
        self.provenance.warnings.append(Problem(code, message, self.root))

    def warnings(self) -> list[str]:
        """Return the message of each warning so far, such as that a host refused a data file."""
        return [warning.message for warning in self.provenance.warnings]

    def skip(self, error: DocpeekError) -> None:
        """Go on without a part that failed. The user is told, and the result is not cached."""
        self.provenance.failures.append(error.problem)
        if isinstance(error, DamagedData):
            remote.discard(self.provenance.fingerprints, error, self.fetcher)

    def note_absent(self, url: str, *, refused: bool = False) -> None:
        """Cache a remote file as missing, and record that the result depends on that."""
        if urls.is_remote(url := self.absolute(url)):
            remote.mark_absent(url, self.fetcher, refused=refused)
            self.provenance.fingerprints[url] = ""

    def absolute(self, url: str) -> str:
        """Return the canonical URL of a path below the root."""
        checkpoint()
        return urls.join(f"{self.root}/", url) if self.root else urls.canonical(url)
