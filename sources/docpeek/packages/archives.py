"""Unpacking the files that docpeek reads. Only their bytes are taken: no link, mode or owner."""

import contextlib
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from docpeek.model import limits
from docpeek.model.errors import DamagedData
from docpeek.model.query import checkpoint

_UNSAFE = re.compile(r"^/|(^|/)\.\.(/|$)|[\\:\x00]")


def unpack(archive: Path, target: Path, wanted: str, subject: str, *, named: str = "(?!)") -> None:
    """The files whose path has `wanted`. Those whose path has `named` are left empty."""
    import tarfile
    import zipfile

    size = 0
    try:
        for count, (path, file) in enumerate(_members(archive, subject)):
            checkpoint()
            limits.FILES.check(count, subject)
            if _UNSAFE.search(path):
                raise DamagedData(subject, f"its file {path!r} would lie outside its folder")
            if (is_wanted := re.search(wanted, path)) or re.search(named, path):
                body = file.read(limits.UNPACKED.most - size + 1) if is_wanted else b""
                limits.UNPACKED.check(size := size + len(body), subject)
                (target / path).parent.mkdir(parents=True, exist_ok=True)
                (target / path).write_bytes(body)
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        EOFError,
        RuntimeError,
        OSError,
    ) as error:
        raise DamagedData(subject, f"it cannot be unpacked ({error})") from error


def _members(archive: Path, subject: str) -> Iterator[tuple[str, IO[bytes]]]:
    import tarfile
    import zipfile

    with contextlib.ExitStack() as stack:
        if archive.suffix == ".whl":
            wheel = stack.enter_context(zipfile.ZipFile(archive))
            yield from ((i.filename, wheel.open(i)) for i in wheel.infolist() if not i.is_dir())
            return
        tarball = stack.enter_context(tarfile.open(archive, "r|gz"))
        for member in tarball:
            # Passing over a file takes unpacking it too.
            limits.PACKAGE_UNPACKED.check(member.offset_data + member.size, subject)
            if member.isfile() and (file := tarball.extractfile(member)):
                yield member.name.removeprefix("./").partition("/")[2], file  # all share one folder
