"""Manages the draft: the file in which an index is built before it replaces the old one.

Queries use the old index meanwhile, and the next run resumes a draft that was interrupted.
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
from docpeek.storage import schema
from docpeek.storage.integrity import DAMAGE_ERRORS, seal, verify, verify_pages
from docpeek.storage.migrations import UPGRADES, migrate

# The suffixes of the files beside an index: a run's draft, an import's draft, and their lock
_DRAFT, _INCOMING, _LOCK = ".draft", ".incoming", ".lock"


class DraftRejected(DocpeekError):
    """Raised when a draft must not become the index, and is no use for resuming either."""

    code = "index-failed"


@contextlib.contextmanager
def open_draft(path: Path, root: str) -> Iterator[sqlite3.Connection]:
    """Open the draft of the index at `path`, and let it replace the index if the block succeeds.

    It starts as the interrupted draft if there is one, or else as a copy of the index.
    """
    draft = path.with_suffix(_DRAFT)
    with _write_lock(path, root):
        if not _is_usable(draft, root):
            _discard(draft)
            if _is_usable(path, root):
                shutil.copyfile(path, draft)
        try:
            with _connection(draft, root) as database:
                yield database
        except DraftRejected:
            _discard(draft)
            raise
        os.replace(draft, path)


@contextlib.contextmanager
def open_replacement(
    path: Path, root: str, check: Callable[[], None]
) -> Iterator[sqlite3.Connection]:
    """Open an empty draft for an import, and let it replace the index if the block succeeds.

    A failure leaves nothing behind. `check` is called last, under the lock, and may still refuse.
    """
    draft = path.with_suffix(_INCOMING)
    with _write_lock(path, root):
        try:
            _discard(draft)
            with _connection(draft, root) as database:
                yield database
            check()
            _discard(path.with_suffix(_DRAFT))
            os.replace(draft, path)
        finally:
            _discard(draft)


@contextlib.contextmanager
def _write_lock(path: Path, root: str) -> Iterator[None]:
    """Keep other processes from writing this index, and explain a failure to write it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        _remove_abandoned_imports(path.parent)
        with locked(path.with_suffix(_LOCK), 1):  # another's clean-up may hold it for a moment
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


def _remove_abandoned_imports(folder: Path) -> None:
    """Remove the drafts of imports that were killed.

    A draft whose lock is free is abandoned, since the system lifts a lock when its process dies.
    """
    for lock in folder.glob(f"*{_LOCK}"):
        with contextlib.suppress(OSError), locked(lock, 0):
            _discard(lock.with_suffix(_INCOMING))
    for earlier in folder.glob("tmp*"):  # an older docpeek kept an import's draft in these
        with contextlib.suppress(OSError):
            if earlier.stat().st_mtime < time.time() - 86_400:
                shutil.rmtree(earlier)


@contextlib.contextmanager
def _connection(draft: Path, root: str) -> Iterator[sqlite3.Connection]:
    """Open a draft in the current format. If the block succeeds, commit it and add its checksum."""
    with contextlib.closing(sqlite3.connect(draft)) as database:
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        migrate(database, root)
        _forget_imported_vectors(database)
        yield database
        database.commit()
        database.execute("PRAGMA journal_mode = DELETE")
    seal(draft)


def _forget_imported_vectors(draft: sqlite3.Connection) -> None:
    """Delete the vectors of an imported index that is about to be renewed.

    They are untrusted, and must not stand for a text that is read on this machine.
    """
    if schema.read_facts(draft).is_imported:
        with draft:
            draft.execute("DELETE FROM vectors")
            schema.write_facts(draft, is_imported=False)


def _discard(draft: Path) -> None:
    """Delete a draft, with SQLite's journal files beside it."""
    for leftover in draft.parent.glob(f"{draft.name}*"):
        leftover.unlink()


def _is_usable(path: Path, root: str) -> bool:
    """Return whether an index or a draft exists and is undamaged.

    Raise if a newer docpeek wrote it, so that it is never overwritten.
    """
    if not path.exists():
        return False
    with (
        contextlib.suppress(*DAMAGE_ERRORS),
        contextlib.closing(sqlite3.connect(path)) as database,
    ):
        found = schema.format_of(database, root)
        database.executescript(UPGRADES[found].views)
        if path.suffix == _DRAFT:  # it is sealed only when it is finished
            verify_pages(database)
        else:
            verify(path, database, found)
        return True
    return False
