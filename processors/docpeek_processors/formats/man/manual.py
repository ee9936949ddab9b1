"""The pages of one site: listing them, reading them, and searching their roff for a name."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from docpeek.plugin import Detection, DocpeekError, Reader, checkpoint, lazy_pattern, some_of, urls
from docpeek_processors.formats.man.pages import Roff
from docpeek_processors.toolkit.manual_files import (
    INCLUDE,
    PageFile,
    Source,
    as_words,
    file_of,
    included,
    is_of_family,
    is_stray_link,
    page_file,
    pages_in,
    read_directly,
    read_file,
    read_page,
)

MANY_PAGES = 1000

_REFERENCE = lazy_pattern(r'(?<![\w.:+-])(\w[\w.:+-]*+)(?:"? "?\(?|\()(\d\w*)')


class Manual:
    """Some pages on the manual path, those of a folder, or one file."""

    def __init__(self, site: Detection, reader: Reader) -> None:
        self._site, self._details, self._reader = site, site.details, reader
        self._is_installed = urls.is_package(site.root)
        if self._is_installed:
            self._folders = list(map(Path, site.details["folder"].split(os.pathsep)))
        else:
            self._folders = [urls.to_path(site.root)]

    def pages(self) -> list[PageFile]:
        """Return the pages, with commands before their namesakes."""

        def listed(reader: Reader) -> list[PageFile]:
            start = self._details.get("name", "")
            pages = pages_in(self._folders, lambda f: reader.names_in(urls.from_path(f)), start)
            return list(filter(self._has, pages))

        with self._reader.shared(f"pages {self._details}", listed) as pages:
            return pages

    def page_at(self, link: str) -> PageFile | None:
        """Return the page at a URL below the root. With no path, that is the first."""
        if not (path := unquote(link.partition("#")[0], errors="surrogateescape")):
            is_all = self._is_installed and not self._details["name"]
            return None if is_all else next(iter(self.pages()), None)
        return page if (page := page_file(path)) and self._has(page) else None

    def read(self, page: PageFile) -> tuple[PageFile, Roff] | None:
        """Return a page's roff, after the page that it is a link to if the site has that too."""
        if self._is_installed:  # a page that an earlier folder gains will hide this one
            for folder in itertools.takewhile(lambda f: not file_of(f, page.path), self._folders):
                self._reader.outside().get(urls.from_path(folder / page.path))
        if not (source := read_page(page.path, self._folders, self._bytes)):
            return None
        target = self._target_of(source)
        page = target if target and self._has(target) else page
        names = INCLUDE.findall(source.text) if "\n.so" in source.text else ()
        found = {name: included(name, source, self._folders, self._bytes) for name in names}
        if missing := [name for name, each in found.items() if not each]:
            message = f"{page.path} includes {some_of(missing)}, which is no page of its manual"
            self._reader.warn("unread-declarations", f"{message} and was not read.")
        includes = {name: each.text for name, each in found.items() if each}
        return page, Roff(page.name, page.section, source.path, source.text, includes)

    def read_each(
        self, pages: Iterable[PageFile], *, warns: bool = True
    ) -> Iterator[tuple[PageFile, Roff]]:
        """Yield what `read` returns for each page, and warn of those that cannot be read."""
        failures = []
        for page in pages:
            checkpoint()
            try:
                yield from filter(None, [self.read(page)])
            except DocpeekError as error:
                if error.code == "timeout":
                    raise
                failures.append(str(error))
        self.warn_of(failures if warns else [])

    def skimmed(self, pages: Sequence[PageFile], word: str) -> Iterator[PageFile]:
        """Yield the pages that may have a word in lower case, or all unless they are many.

        The reader's care for each file would take most of the time, so it only notes the folders.
        """
        if len(pages) <= MANY_PAGES or not self._is_installed:
            yield from pages
            return
        for folder in self._folders:
            self._reader.files("", folder=urls.from_path(folder))
        for page in pages:
            checkpoint()
            with contextlib.suppress(DocpeekError):  # reading it in earnest gives the warning
                source = read_file(page.path, self._folders, read_directly)
                if not (source and word in source.text.lower()):
                    continue
            yield page

    def warn_of(self, failures: list[str]) -> None:
        """Warn of the pages that were left out, given the message of each one's error."""
        if causes := some_of([re.sub(r"\. [A-Z].*", "", each) for each in failures]):
            message = f"These pages of {self._site.root} were not searched: {causes}."
            self._reader.warn("unread-declarations", f"{message} Install them again.")

    def cited(self, roff: Roff) -> Iterator[PageFile]:
        """Yield the site's pages that a page refers to, as in git-add(1)."""
        ends = re.finditer(r"\(\d\w*\)|\n\.Xr .*", roff.text)  # far quicker to find than names
        near = "\n".join(roff.text[max(0, each.start() - 80) : each.end()] for each in ends)
        for name, section in dict.fromkeys(_REFERENCE.findall(as_words(near))):
            page = page_file(f"man{section[0]}/{name}.{section}")
            if page and self._has(page) and any(file_of(f, page.path) for f in self._folders):
                yield page

    def text_of(self, file: str) -> str:
        """Return the roff in a file below the folders, or "" if it is gone."""
        source = (page := page_file(file)) and read_file(page.path, self._folders, self._bytes)
        return source.text if source else ""

    def _has(self, page: PageFile) -> bool:
        if only := self._details.get("page"):
            return page.path == only
        is_cited = page.section[0] in "57" and page.name in self._details.get("cited", "").split()
        return is_cited or is_of_family(page.name, self._details.get("name", ""))

    def _target_of(self, source: Source) -> PageFile | None:
        """Return the page that a source is, after any symbolic link within the folders."""
        real = source.file.resolve() if source.file.is_symlink() else None
        inside = (real.relative_to(f) for f in self._folders if real and real.is_relative_to(f))
        return page_file(next((each.as_posix() for each in inside), source.path))

    def _bytes(self, file: Path) -> bytes | None:
        if is_stray_link(file):
            return None
        reader = self._reader.outside() if self._is_installed else self._reader
        download = reader.get(urls.from_path(file))
        return download.body if download else None
