"""How processors read a site. It notes what was read, so that results can be cached soundly."""

import dataclasses
import re
from html import unescape
from urllib.parse import quote

from docpeek import limits
from docpeek.errors import AccessDenied, DamagedData, DocpeekError, Problem, SiteUnavailable
from docpeek.fetching import files, remote, urls
from docpeek.fetching.cache import digest
from docpeek.fetching.download import GZIP_MAGIC, Download, inflate
from docpeek.session import Session

_REFRESH = (
    rb"""(?i)<meta(?=[^>]*http-equiv=["']?refresh)"""
    rb"""[^>]*content=["']\s*\d+\s*[;,]\s*url=\s*'?([^"'>]+)"""
)
_NO_DATA = rb"(?i)(\xef\xbb\xbf)?\s*(<(!doctype html|!--|html|head|body|h1|p>|div)|$)"
_LISTING = "listing "


class Reader:
    """Reads the files of one site. Processors use `get`, `index`, `files` and `warn`."""

    def __init__(self, session: Session, root: str | None, *, private: bool) -> None:
        self.session, self.root, self.private = session, root, private
        self.stamps: dict[str, str] = {}
        self.warnings: list[Problem] = []
        self.complete = True  # whether everything that was asked for gave a definite answer
        self.saw_private = False

    def fork(self) -> "Reader":
        return Reader(self.session, self.root, private=self.private)

    def outside(self) -> "Reader":
        """A reader that the root does not bind, for a file that the user named themselves."""
        reader = Reader(self.session, None, private=True)
        reader.stamps, reader.warnings = self.stamps, self.warnings
        return reader

    def get(self, url: str) -> Download | None:
        """The file at an absolute URL or a path below the root; None if there is none."""
        url = self.absolute(url)
        if self.root and urls.relative(self.root, url) is None:
            raise AccessDenied(
                f"{url} lies outside {self.root}. Give it as a location of its own.",
                url,
                "outside-root",
            )
        download = self.load(url)
        self.stamps[url] = download.stamp if download else ""
        self.saw_private |= bool(download and download.private)
        return download

    def load(self, url: str) -> Download | None:
        if urls.is_remote(url):
            return remote.read(url, self.session, private=self.private)
        self.session.check(url)
        return files.read(url, self.root)

    def index(self, url: str) -> Download | None:
        """As `get`, for a data file: a page or nothing in its place is None, gzip is unpacked."""
        try:
            download = self.get(url)
        except SiteUnavailable as error:
            if error.code != "refused":
                raise
            # Object stores answer 403 for a file that they lack, so the site may still be usable.
            self.warn(error.code, str(error))
            self.note_absent(url, refused=True)
            return None
        if download and download.body.startswith(GZIP_MAGIC):
            return dataclasses.replace(download, body=inflate(download.body, download.url))
        if download and re.match(_NO_DATA, download.body):
            self.note_absent(url)
            return None
        return download

    def page(self, url: str) -> Download | None:
        """As `get`, following redirect pages. A fragment that they name stays on the URL."""
        fragment = ""
        for _ in range(limits.REDIRECTS.most + 1):
            download = self.get(url)
            if not download or not (target := refresh_target(download)):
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
        found = list(files.walk(folder, suffixes, self.session.check))
        self.stamps[f"{_LISTING}{folder} {' '.join(suffixes)}"] = digest(repr(found))
        return [quote(path, errors="surrogateescape") for path, _ in found]

    def warn(self, code: str, message: str) -> None:
        """Tell the user of a flaw in the site, on every query that it affects."""
        self.warnings.append(Problem(code, message, self.root))

    def skip(self, error: DocpeekError) -> None:
        """Go on without a part that failed. The user is told, and the result is not cached."""
        self.warnings.append(error.problem)
        if isinstance(error, DamagedData):
            remote.take_back(self.stamps, error, self.session)
        self.complete = False

    def note_absent(self, url: str, *, refused: bool = False) -> None:
        if urls.is_remote(url := self.absolute(url)):
            remote.mark_absent(url, self.session, refused=refused)
            self.stamps[url] = ""

    def absolute(self, url: str) -> str:
        return urls.join(f"{self.root}/", url) if self.root else urls.canonical(url)

    def stamp(self, source: str, *, ask: bool) -> str | None:
        """Today's stamp of something in `stamps`. Without `ask`, None if that takes a request."""
        if source.startswith(_LISTING):
            folder, *suffixes = source.removeprefix(_LISTING).split(" ")
            self.files(*suffixes, folder=folder)
            return self.stamps[source]
        if urls.is_local(source):
            return files.stamp(source)
        stamp = remote.fresh_stamp(source, self.session)
        if stamp is None and ask:
            try:
                download = remote.read(source, self.session, private=self.private)
            except SiteUnavailable as error:
                if error.code == "refused":
                    return None
                raise
            return download.stamp if download else ""
        return stamp


def refresh_target(download: Download) -> str | None:
    """Where a redirect page leads. A full page that merely reloads itself is not one."""
    found = len(download.body) < 8192 and download.is_html and re.search(_REFRESH, download.body)
    if not found or b"<noscript" in download.body[max(0, found.start() - 30) : found.start()]:
        return None
    return unescape(found[1].decode(errors="replace")).strip()
