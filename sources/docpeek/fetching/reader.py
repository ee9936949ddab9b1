"""How processors read a site. It notes what was read, so that results can be cached soundly."""

import dataclasses
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from docpeek.fetching import files, hosts, remote
from docpeek.fetching.derived import Derivation
from docpeek.fetching.download import GZIP_MAGIC, Download, inflate
from docpeek.fetching.fetcher import Fetcher
from docpeek.fetching.many_files import parse_files
from docpeek.fetching.redirect_pages import redirect_target
from docpeek.fetching.stamps import (
    Trace,
    folder_key,
    list_folder,
    list_names,
    listing_of,
    names_key,
)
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

_NO_DATA = rb"(?i)(\xef\xbb\xbf)?\s*(<(!doctype html|!--|html|head|body|h1|p>|div)|$)"
_NO_TEXT = rb"(?i)(\xef\xbb\xbf)?\s*(<(!doctype html|html|head>|body)|$)"


def _is_no_data(download: Download) -> bool:
    """Markdown may well start with a comment or a tag, which other data never does."""
    is_prose = download.url.endswith((".md", ".mdx", ".txt")) and not download.is_html
    return bool(re.match(_NO_TEXT if is_prose else _NO_DATA, download.body))


class Reader:
    """Reads the files of one site. docs/adding-a-processor.md lists the methods that are public."""

    def __init__(
        self,
        fetcher: Fetcher,
        root: str | None,
        *,
        private: bool,
        site_key: str = "",
        trace: Trace | None = None,
    ) -> None:
        """Values are kept under `site_key`. Before a site is known, none are."""
        self.fetcher, self.root, self.private, self._site_key = fetcher, root, private, site_key
        self.trace = trace or Trace()
        self.saw_private = False

    def outside(self) -> "Reader":
        """A reader that the root does not bind, for a file that the user named themselves."""
        return Reader(self.fetcher, None, private=True, site_key=self._site_key, trace=self.trace)

    def within(self, folder: str) -> "Reader":
        """A reader that a local folder binds, for a site whose files lie outside its root."""
        root = folder.removesuffix("/")
        return Reader(self.fetcher, root, private=True, site_key=self._site_key, trace=self.trace)

    def on_host(self) -> "Reader":
        """A reader that the root's origin binds, with a trace of its own."""
        return Reader(self.fetcher, urls.origin(self.root or ""), private=self.private)

    def get(self, url: str) -> Download | None:
        """The file at an absolute URL or a path below the root; None if there is none."""
        return self._get(url, "")

    def _get(self, url: str, form: str) -> Download | None:
        url = self.absolute(url)
        if self.root and urls.relative(self.root, url) is None:
            raise AccessDenied(
                f"{url} lies outside {self.root}. Give it as a location of its own.",
                url,
                "outside-root",
            )
        key = url + form if urls.is_remote(url) else url
        download = self.load(key)
        self.trace.stamps[key] = download.stamp if download else ""
        self.saw_private |= bool(download and download.private)
        return download

    def load(self, url: str) -> Download | None:
        if urls.is_remote(url):
            return remote.read(url, self.fetcher, private=self.private)
        return files.read(url, self.root)

    def index(self, url: str) -> Download | None:
        """As `get`, for a data file: a page or nothing in its place is None, gzip is unpacked."""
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
        if download and _is_no_data(download):
            self.note_absent(url)
            return None
        return download

    def index_each(self, places: Sequence[str]) -> list[Download | None]:
        """As `index`, side by side. One that fails is skipped."""
        found = self.fetcher.query.each(self.index, places, hosts.CONNECTIONS_MAX)
        for error in (each for each in found if isinstance(each, DocpeekError)):
            self.skip(error)
        return [None if isinstance(each, DocpeekError) else each for each in found]

    def page(self, url: str, *, as_markdown: bool = False) -> Download | None:
        """As `get`, following redirect pages. A fragment that they name stays on the URL.

        `as_markdown` asks a host for Markdown, which it is free to ignore.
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
        """The URL paths of a local folder's visible files with these suffixes."""
        folder = folder or self.root or ""
        if not urls.is_local(folder):
            return []
        key = folder_key(folder, suffixes)
        paths, self.trace.stamps[key] = list_folder(key, self.fetcher)
        if folder == self.root:
            unwalked = listing_of(folder, self.fetcher).unwalked
            if closed := [path for path in unwalked if files.may_hold(folder, path, suffixes)]:
                self.warn(
                    "unread-files",
                    f"These folders of {folder} are closed, or links that lead outside it, and "
                    f"were not searched: {some_of(closed)}. Give each as a location of its own.",
                )
        return list(paths)

    def names_in(self, folder: str) -> list[str]:
        """What lies directly in a local folder. The names of folders end in a slash."""
        names, self.trace.stamps[names_key(folder)] = list_names(folder)
        return names

    def remember(self, name: str, build: Callable[["Reader"], Value]) -> Value:
        """What `build` makes of the files that it reads, kept until one of them changes.

        That is how one file gives many pages. The value must be plain data, and stay unchanged.
        """
        key = f"value {self._site_key} {name}"

        def make() -> tuple[Value, Trace]:
            found = self.derivation(key, self.root or name, build, lambda data: data).get()
            return found.value, found.trace

        return self._once(key, make) if self._site_key else build(self)

    def parse_each(
        self, name: str, paths: Iterable[str], parse: Callable[[Download], Value]
    ) -> dict[str, Value]:
        """By path, the plain data that `parse` makes of each file, kept until that file changes.

        Files that fail, or that the deadline leaves to the next query, are left out with a warning.
        """
        if not self._site_key:
            return {path: parse(download) for path in paths if (download := self.get(path))}
        paths, key = list(paths), f"files {self._site_key} {name}"
        reader = Reader(self.fetcher, self.root, private=self.private)

        def parse_url(url: str) -> tuple[str, Value | None]:
            download = reader.get(url)
            return (download.stamp, parse(download)) if download else ("", None)

        def make() -> tuple[dict[str, Value], Trace]:
            places = {path: self.absolute(path) for path in paths}
            found, trace = parse_files(self.fetcher, key, self.root or name, places, parse_url)
            return {path: value for path, value in found.items() if value is not None}, trace

        return self._once((key, *paths), make)

    def _once(self, key: Hashable, make: Callable[[], tuple[Value, Trace]]) -> Value:
        """Made once for the whole query, however many pages ask."""
        if key not in self.fetcher.remembered:
            self.fetcher.remembered[key] = make()
        value: Value
        value, trace = self.fetcher.remembered[key]
        self.trace.include(trace)
        return value

    def derivation(
        self, key: str, url: str, build: Callable[["Reader"], Any], load: Callable[[Any], Value]
    ) -> Derivation[Value]:
        """A cached value of this site, whose `build` gets a reader of its own."""
        fetcher, root, private, site_key = self.fetcher, self.root, self.private, self._site_key
        return Derivation(
            fetcher=fetcher,
            key=key,
            url=url,
            root=root,
            private=private,
            build=lambda trace: build(
                Reader(fetcher, root, private=private, site_key=site_key, trace=trace)
            ),
            load=load,
        )

    def warn(self, code: str, message: str) -> None:
        """Tell the user of a flaw in the site, on every query that it affects."""
        self.trace.warnings.append(Problem(code, message, self.root))

    def skip(self, error: DocpeekError) -> None:
        """Go on without a part that failed. The user is told, and the result is not cached."""
        self.trace.failures.append(error.problem)
        if isinstance(error, DamagedData):
            remote.take_back(self.trace.stamps, error, self.fetcher)

    def note_absent(self, url: str, *, refused: bool = False) -> None:
        if urls.is_remote(url := self.absolute(url)):
            remote.mark_absent(url, self.fetcher, refused=refused)
            self.trace.stamps[url] = ""

    def absolute(self, url: str) -> str:
        """The canonical URL of a path below the root."""
        checkpoint()
        return urls.join(f"{self.root}/", url) if self.root else urls.canonical(url)
