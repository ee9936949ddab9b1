"""The draft in which an index is built.

Queries use the old index until the draft replaces it, and a draft that was interrupted is where
the next run resumes.
"""

import contextlib
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock

from docpeek.model.errors import DocpeekError
from docpeek.settings.rewriting import locked
from docpeek.storage import checksum, schema, verifying
from docpeek.storage.migrations import UPGRADES, migrate

_DRAFT, _INCOMING, _LOCK = ".draft", ".incoming", ".lock"


class Refusal(DocpeekError):
    """The draft must not become the index, and is no use for resuming."""

    code = "index-failed"


@contextlib.contextmanager
def open_draft(path: Path, root: str) -> Iterator[sqlite3.Connection]:
    draft = path.with_suffix(_DRAFT)
    with _holding(path, root):
        if not _is_sound(draft, root):
            _discard(draft)
            if _is_sound(path, root):
                shutil.copyfile(path, draft)
        try:
            yield from _writing(draft, root)
        except Refusal:
            _discard(draft)
            raise
        os.replace(draft, path)


@contextlib.contextmanager
def open_replacement(
    path: Path, root: str, check: Callable[[], None]
) -> Iterator[sqlite3.Connection]:
    """An empty draft, of which a failure leaves nothing. `check` has the last word."""
    draft = path.with_suffix(_INCOMING)
    with _holding(path, root):
        try:
            _discard(draft)
            yield from _writing(draft, root)
            check()
            _discard(path.with_suffix(_DRAFT))
            os.replace(draft, path)
        finally:
            _discard(draft)


@contextlib.contextmanager
def _holding(path: Path, root: str) -> Iterator[None]:
    """Keep other processes from writing this index, and explain a failure to write it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        _sweep(path.parent)
        with locked(path.with_suffix(_LOCK), 1):  # another's sweep may hold it for a moment
            yield
    except filelock.Timeout as error:
        message = f"Another process is writing the index of {root}. Wait for that one."
        raise DocpeekError(message, root, "index-failed") from error
    except (sqlite3.Error, OSError) as error:
        raise DocpeekError(
            f"The index of {root} could not be written ({error}). "
            f"Check the space and permissions in {path.parent}.",
            root,
            "index-failed",
        ) from error


def _sweep(folder: Path) -> None:
    """Remove what killed imports left. The system lifts a lock when its process dies."""
    for lock in folder.glob(f"*{_LOCK}"):
        with contextlib.suppress(OSError), locked(lock, 0):
            _discard(lock.with_suffix(_INCOMING))
    for earlier in folder.glob("tmp*"):  # where the first release kept an import's draft
        with contextlib.suppress(OSError):
            if earlier.stat().st_mtime < time.time() - 86_400:
                shutil.rmtree(earlier)


def _writing(draft: Path, root: str) -> Iterator[sqlite3.Connection]:
    with contextlib.closing(sqlite3.connect(draft)) as database:
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        migrate(database, root)
        _forget_imported_vectors(database)
        yield database
        database.commit()
        database.execute("PRAGMA journal_mode = DELETE")
    checksum.seal(draft)


def _forget_imported_vectors(draft: sqlite3.Connection) -> None:
    """A stranger's vector must not stand for a text that is read here."""
    if schema.read_facts(draft).is_imported:
        with draft:
            draft.execute("DELETE FROM vectors")
            schema.write_facts(draft, is_imported=False)


def _discard(draft: Path) -> None:
    for leftover in draft.parent.glob(f"{draft.name}*"):
        leftover.unlink()


def _is_sound(path: Path, root: str) -> bool:
    """Whether a file can be built upon. A newer docpeek's is never touched."""
    if not path.exists():
        return False
    with (
        contextlib.suppress(*verifying.DAMAGE),
        contextlib.closing(sqlite3.connect(path)) as database,
    ):
        found = schema.format_of(database, root)
        database.executescript(UPGRADES[found].views)
        if path.suffix == _DRAFT:  # it is sealed only when it is finished
            verifying.verify_pages(database)
        else:
            verifying.verify(path, database, found)
        return True
    return False
