"""Finding the files of each Java type in jars and folders. No jar is unpacked to disk."""

import contextlib
import io
import os
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from docpeek.plugin import DamagedData, Reader, limits, urls
from docpeek.plugin.packages import lazy
from docpeek_processors.toolkit.source_files import SourceFolder

PACKAGE_INFO = "package-info"  # in place of a type's name, for what is said of the package
# Any folder for a JDK module or for main code, then the package, the outermost type and the rest
_FILE = re.compile(
    r"(?:\w+\.[\w.]+/|classes/|(?:src/)?main/(?:java/)?)?((?:\w+/)+)"
    r"(\w+|package-info|package-summary)((?:[$.][A-Za-z]\w*)*)\.(java|class|html)"
)
_PREFERRED = ("java", "html", "class")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)


class Jar:
    """An archive of sources, of Javadoc's pages or of class files; or a folder of sources."""

    def __init__(self, path: str, reader: Reader, *, is_watched: bool) -> None:
        """If it `is_watched`, what is made of it is cached only until it changes."""
        self._path, self._reader, self._is_watched = (
            Path(os.path.realpath(path)),
            reader,
            is_watched,
        )
        self._folder = SourceFolder(path, reader) if os.path.isdir(path) else None

    @lazy
    def names(self) -> list[str]:
        if self._folder:
            return self._folder.files(".java")
        sizes = {each.filename: each.file_size for each in self._archive.infolist()}
        limits.FILES.check(len(sizes), str(self._path))
        limits.PACKAGE_UNPACKED.check(sum(sizes.values()), str(self._path))
        return list(sizes)

    def read(self, name: str) -> bytes | None:
        """Return a file's bytes, or None if it is too large or may not be read."""
        if self._folder:
            return None if (text := self._folder.text(name)) is None else text.encode()
        with self._as_damage(), self._archive.open(name) as file:
            body = file.read(limits.PAGE.most + 1)
        return body if len(body) <= limits.PAGE.most else None

    @lazy
    def _archive(self) -> zipfile.ZipFile:
        beside = self._reader.within(urls.from_path(self._path.parent))
        file = beside.get(quote(self._path.name)) if self._is_watched else None
        with self._as_damage():
            return zipfile.ZipFile(io.BytesIO(file.body if file else self._path.read_bytes()))

    @contextlib.contextmanager
    def _as_damage(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            advice = "Delete it, and let Maven or Gradle download it again"
            raise DamagedData(str(self._path), f"it is no archive ({error})", advice) from error


# By package and by outermost type: the jar that says the most about it, and its files there
Types = dict[str, dict[str, tuple[Jar, list[str]]]]


def types_in(jars: Sequence[Jar]) -> Types:
    """Return the types of one library. If it has class files, those say which types there are."""
    found = defaultdict[tuple[str, str], dict[str, tuple[Jar, list[str]]]](dict)
    for jar in jars:
        for parts in filter(None, map(_FILE.fullmatch, jar.names)):
            folder, name, _, kind = parts.groups()
            name = PACKAGE_INFO if name.startswith("package") and kind != "class" else name
            if name != PACKAGE_INFO or kind != "class":
                found[folder, name].setdefault(kind, (jar, []))[1].append(parts[0])
    compiled = {folder for (folder, _), kinds in found.items() if "class" in kinds}
    types: Types = {}
    for (folder, name), kinds in sorted(found.items()):
        if not compiled or "class" in kinds or (name == PACKAGE_INFO and folder in compiled):
            jar, files = next(kinds[each] for each in _PREFERRED if each in kinds)
            types.setdefault(folder[:-1].replace("/", "."), {})[name] = jar, sorted(files, key=len)
    return types
