"""Unpacking a package's archive. Only the files' bytes are taken: no link, mode or owner."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from docpeek.model import limits
from docpeek.model.errors import DamagedData
from docpeek.model.memo import lazy_pattern
from docpeek.model.query import checkpoint

# A path that could leave its folder: absolute, with `..`, or with a Windows drive or separator
UNSAFE_PATH = lazy_pattern(r"^/|(^|/)\.\.(/|$)|[\\:\x00]")


def unpack(archive: Path, target: Path, wanted: str, subject: str, *, empty: str = "(?!)") -> None:
    """Unpack the files whose path matches `wanted`, from a zip file or a gzipped tarball.

    Those that match `empty` are created without content, so that a reader sees that they exist.
    A tarball's top folder is dropped. `subject` names the package in errors.
    """
    import tarfile
    import zipfile

    size, of_formats = 0, (zipfile.BadZipFile, tarfile.TarError, zlib.error)
    try:
        for count, (path, file) in enumerate(_members(archive, subject)):
            checkpoint()
            limits.FILES.check(count, subject)
            if UNSAFE_PATH.search(path):
                raise DamagedData(subject, f"its file {path!r} would lie outside its folder")
            if (is_wanted := re.search(wanted, path)) or re.search(empty, path):
                body = file.read(limits.UNPACKED.most - size + 1) if is_wanted else b""
                limits.UNPACKED.check(size := size + len(body), subject)
                (target / path).parent.mkdir(parents=True, exist_ok=True)
                (target / path).write_bytes(body)
    except (*of_formats, EOFError, RuntimeError, OSError) as error:
        raise DamagedData(subject, f"it cannot be unpacked ({error})") from error


def _members(archive: Path, subject: str) -> Iterator[tuple[str, IO[bytes]]]:
    """Yield the path and the content of each regular file in an archive."""
    import tarfile
    import zipfile

    if archive.suffix in (".zip", ".whl", ".jar"):
        with zipfile.ZipFile(archive) as zipped:
            yield from ((i.filename, zipped.open(i)) for i in zipped.infolist() if not i.is_dir())
        return
    with tarfile.open(archive, "r|gz") as tarball:
        for member in tarball:
            # Passing over a file takes unpacking it too.
            limits.PACKAGE_UNPACKED.check(member.offset_data + member.size, subject)
            if member.isfile() and (file := tarball.extractfile(member)):
                yield member.name.removeprefix("./").partition("/")[2], file  # all share one folder
