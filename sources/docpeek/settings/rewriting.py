"""Safely rewriting a file that belongs to the user: settings, a host's file, a skill, an export."""

import codecs
import contextlib
import difflib
import errno
import os
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock

from docpeek.model.errors import DocpeekError, InvalidRequest
from docpeek.model.memo import lazy_pattern

_ATTEMPTS = 5
_LOCK_SECONDS = 60
# UTF-32 goes first, since one of its marks starts with one of UTF-16's.
_BYTE_ORDER_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
# The errors after which a file is overwritten in place: its folder is read-only, a new file cannot
# get its owner, or it is a mount point.
_CANNOT_REPLACE = errno.EACCES, errno.EPERM, errno.EINVAL, errno.EROFS, errno.EBUSY
_LINE_END = lazy_pattern(r"\r\n|\r|\n")


def rewrite(path: Path, change: Callable[[bytes], bytes]) -> bool:
    """Replace a file's bytes by `change(bytes)`, and return whether they differ.

    A missing file counts as empty. If another program saves the file meanwhile, `change` is called
    again with what that wrote. The file keeps its permissions, its owner and its links.
    """
    _check_is_file(path)
    target = Path(os.path.realpath(path))
    if not os.path.exists(target) and not change(b""):
        return False
    try:
        with _locked_draft(target) as draft:
            for _ in range(_ATTEMPTS):
                if (new := change(old := _read(path))) == old:
                    return False
                check_writable(path)
                if _save(target, draft, old, new):
                    return True
        reason = "another program keeps changing it. Close that program and try again"
    except filelock.Timeout:
        reason = "another docpeek is writing there. Try again when that has finished"
    except OSError as error:
        reason = f"{error.strerror}. Check the space and permissions there"
    raise _write_error(path, reason)


def rewrite_text(path: Path, change: Callable[[str], str]) -> bool:
    """Rewrite a text file as UTF-8, and return whether it changed.

    `change` sees every line end as a newline, and the file keeps its own line ends.
    """

    def change_bytes(data: bytes) -> bytes:
        original = _decode(path, data)
        old = _LINE_END.sub("\n", original)
        new = change(old)
        return data if new == old else _with_line_ends_of(original, new).encode()

    return rewrite(path, change_bytes)


def exact_text(path: Path) -> str:
    """Return the text that `rewrite_text` would start from."""
    return _LINE_END.sub("\n", _decode(path, _read(path)))


def check_writable(path: Path) -> None:
    """Raise if a path is not a file or is read-only. This holds for the superuser too."""
    _check_is_file(path)
    if os.path.exists(path) and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise _write_error(path, "it is read-only. Make it writable and try again")


def is_stream(path: Path) -> bool:
    """Return whether a path is a device, a pipe, or an open descriptor such as /dev/stdout."""
    if not os.path.isfile(path):
        return os.path.exists(path) and not os.path.isdir(path)
    if re.fullmatch(r"/(dev|proc/.+)/fd", os.path.realpath(path.parent)):
        return True
    return path.is_symlink() and is_stream(path.parent / path.readlink())


def _check_is_file(path: Path) -> None:
    if os.path.isdir(path) or is_stream(path):
        message = f"{path} is a folder or a device, not a file. Move it, or choose another place."
        raise InvalidRequest(message, str(path))


@contextlib.contextmanager
def locked(path: Path, seconds: float) -> Iterator[None]:
    """Hold a lock file, and remove it afterwards. Raise `filelock.Timeout` after `seconds`."""
    with filelock.FileLock(path, timeout=seconds):
        try:
            yield
        finally:
            # Safe while it is held: filelock does not accept a lock on a file that has no name.
            with contextlib.suppress(OSError):
                path.unlink()


@contextlib.contextmanager
def _locked_draft(target: Path) -> Iterator[Path]:
    """Lock a file, and yield the path for its new version.

    That draft is removed afterwards, even if it is one that a killed process left.
    """
    draft, lock = (target.with_name(f".{target.name[:50]}.docpeek-{n}") for n in ("new", "lock"))
    target.parent.mkdir(parents=True, exist_ok=True)
    is_folder_open = os.access(target.parent, os.W_OK)
    with locked(lock, _LOCK_SECONDS) if is_folder_open else contextlib.nullcontext():
        try:
            yield draft
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()


def _read(path: Path) -> bytes:
    """Return a file's bytes. A missing file counts as empty."""
    _check_is_file(path)
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise _write_error(
            path, f"it cannot be read ({error.strerror}). Mend that first"
        ) from error


def _decode(path: Path, data: bytes) -> str:
    """Return a file's text by its byte order mark, or else as UTF-8.

    The encoding is never guessed, since a wrong guess would be saved.
    """
    marked = (name for name, marks in _BYTE_ORDER_MARKS.items() if data.startswith(marks))
    encoding = next(marked, "utf-8")
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        reason = f"line {line} is not valid {encoding.upper()}. Save the file as UTF-8"
        raise _write_error(path, reason) from error
    if "\0" in text:
        raise _write_error(path, "it holds zero bytes, as UTF-16 does. Save the file as UTF-8")
    return text


def _with_line_ends_of(original: str, text: str) -> str:
    """Return the text with each unchanged line's old ending, and the usual one on new lines."""
    ends = _LINE_END.findall(original)
    usual = max(("\n", "\r\n", "\r"), key=ends.count)
    *lines, last = text.split("\n")
    new_ends = [usual] * len(lines)
    if len(set(ends)) > 1:
        matcher = difflib.SequenceMatcher(None, _LINE_END.split(original)[:-1], lines)
        for old, new, size in matcher.get_matching_blocks():
            new_ends[new : new + size] = ends[old : old + size]
    return "".join(line + end for line, end in zip(lines, new_ends, strict=True)) + last


def _save(target: Path, draft: Path, old: bytes, new: bytes) -> bool:
    """Put `new` in the file if it still holds `old`, and return whether it did."""
    if os.path.exists(target) and target.stat().st_nlink > 1:  # replacing it would break a link
        return _overwrite(target, old, new)
    try:
        _write_draft(draft, target, new)
        if is_same := _read(target) == old:
            os.replace(draft, target)
        return is_same
    except OSError as error:
        if error.errno in _CANNOT_REPLACE and os.path.exists(target):
            return _overwrite(target, old, new)
        raise


def _write_draft(draft: Path, target: Path, data: bytes) -> None:
    """Write the data to the draft, which gets the target's owner and permissions."""
    draft.unlink(missing_ok=True)
    status = target.stat() if os.path.exists(target) else None
    mode = 0o600 if status else 0o666
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        if status:
            if os.name == "posix":
                os.fchown(file.fileno(), status.st_uid, status.st_gid)
            shutil.copystat(target, draft)  # with its extended attributes, such as an access list
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _overwrite(target: Path, old: bytes, new: bytes) -> bool:
    """Write `new` into the file itself if it still holds `old`, and return whether it did.

    The file is truncated only at the end, so after a failure there is always room to restore `old`.
    """

    def fill(data: bytes) -> None:
        with target.open("r+b") as file:
            file.write(data)
            file.truncate()
            os.fsync(file.fileno())

    if _read(target) != old:
        return False
    try:
        fill(new)
    except BaseException:
        fill(old)
        raise
    return True


def _write_error(path: Path, reason: str) -> DocpeekError:
    return DocpeekError(f"{path} could not be written, and is unchanged: {reason}.", str(path))
