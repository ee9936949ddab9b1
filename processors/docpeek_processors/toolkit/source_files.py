"""Reading and parsing the source files of a package that lies in a folder."""

import functools
import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar
from urllib.parse import quote, unquote

from docpeek.plugin import Detection, DocpeekError, Reader, Start, limits, some_of, urls
from docpeek_processors.toolkit.file_kinds import MARKDOWN
from docpeek_processors.toolkit.shipped_manual import ManualFolder, manual_folders

Key = TypeVar("Key", bound=Hashable)
Parsed = TypeVar("Parsed")


class SourceFolder:
    """The files below one folder, each by its path from there. No link leads out of it."""

    def __init__(self, path: str, reader: Reader) -> None:
        self._url = urls.from_path(Path(os.path.realpath(path)))
        self._reader = reader.within(self._url)
        self.text = functools.cache(self._read)
        self.names_in = functools.cache(lambda path: reader.names_in(f"{self._url}/{quote(path)}"))

    def files(self, suffix: str) -> list[str]:
        """Return the paths of all visible files with a suffix."""
        return list(map(unquote, self._reader.files(suffix, folder=f"{self._url}/")))

    def _read(self, path: str) -> str | None:
        """Return a file's text, or None if it is missing or may not be read."""
        try:
            file = self._reader.get(quote(path, errors="surrogateescape"))
            limits.PAGE.check(len(file.body) if file else 0, path)
        except DocpeekError as error:
            if error.code not in ("outside-root", "limit-exceeded", "refused"):
                raise
            return None
        return file.text if file else None


class ParsedFiles(Generic[Key, Parsed]):
    """What a pure function makes of each file: on demand, or beforehand on all cores."""

    def __init__(
        self,
        parse: Callable[..., Parsed],
        arguments_of: Callable[[Key], tuple[Any, ...] | None],
        reader: Reader,
    ) -> None:
        self._parse, self._arguments_of, self._reader = parse, arguments_of, reader
        self._parsed: dict[Key, Parsed | None] = {}

    def get(self, key: Key) -> Parsed | None:
        """Return a file's result, or None if it is unreadable or is left to the next query."""
        if key not in self._parsed:
            call = self._arguments_of(key)
            self._parsed[key] = self._reader.compute(self._parse, *call) if call else None
        return self._parsed[key]

    def parse_ahead(self, keys: Iterable[Key]) -> set[Key]:
        """Parse files in this order. Return those that the deadline leaves to the next query."""
        new = [key for key in dict.fromkeys(keys) if key not in self._parsed]
        lacking: set[Key] = set()

        def arguments_of(key: Key) -> tuple[Any, ...] | None:
            if not (call := self._arguments_of(key)):
                lacking.add(key)
            return call

        # Each file is read as its turn comes, since all of them may take hundreds of megabytes.
        done = self._reader.compute_each(self._parse, filter(None, map(arguments_of, new)))
        present = [key for key in new if key not in lacking]
        self._parsed |= dict.fromkeys(present) | dict(zip(present, done, strict=False))
        return set(present[len(done) :])


def write_places(places: Mapping[str, object]) -> str:
    """Return where a package's dependencies are, by their names, as one of its `details`."""
    return "\n".join(f"{name}\t{place}" for name, place in sorted(places.items()))


def read_places(site: Detection) -> dict[str, str]:
    """Return what `write_places` has put in the detail `dependencies`."""
    lines = (line.partition("\t") for line in site.details.get("dependencies", "").split("\n"))
    return {name: place for name, _, place in lines if place}


def own_manual_folders(site: Detection, reader: Reader) -> list[ManualFolder]:
    """Return where a package whose detail `folder` holds its files may have Markdown."""
    return manual_folders(urls.from_path(Path(os.path.realpath(site.details["folder"]))))


def code_folder(start: Start, reader: Reader, manifest: str, suffix: str) -> Path | None:
    """Return a location's folder if it has a manifest, more code than Markdown, and no site."""
    if start.page or not urls.is_local(start.url) or manifest not in reader.names_in(start.url):
        return None
    kinds = [suffix], MARKDOWN, [".rst", ".html"]
    code, markdown, others = (len(reader.files(*each, folder=start.url)) for each in kinds)
    return urls.to_path(start.url) if start.is_forced or (code > markdown and not others) else None


def warn_of_garbled(files: Iterable[str], site: Detection, reader: Reader) -> None:
    """Warn of the files that could not be read or parsed whole, if there are any."""
    if names := some_of(sorted(files)):
        reader.warn(
            "unread-files",
            f"These files of {site.root} cannot be read, or have parts that do not parse, and "
            f"were not searched whole: {names}. If they are damaged, fetch the package again.",
        )
