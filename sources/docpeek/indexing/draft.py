"""The draft in which an index is built.

Queries use the old index until the draft replaces it, and a draft that was interrupted is where
the next run resumes.
"""

import contextlib
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from docpeek.model.errors import DocpeekError
from docpeek.storage import checksum, schema, verifying
from docpeek.storage.migrations import UPGRADES, migrate

_DRAFT = ".draft"


class Refusal(DocpeekError):
    """The draft must not become the index, and is no use for resuming."""

    code = "index-failed"


@contextlib.contextmanager
def open_draft(path: Path, root: str) -> Iterator[sqlite3.Connection]:
    draft = path.with_suffix(_DRAFT)
    with _in_folder_of(path, root), _locked(path):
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
    with _in_folder_of(path, root), tempfile.TemporaryDirectory(dir=path.parent) as folder:
        yield from _writing(draft := Path(folder, path.name), root)
        with _locked(path):
            check()
            _discard(path.with_suffix(_DRAFT))
            os.replace(draft, path)


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    # SQLite's lock is portable, and the system lifts it when its process dies.
    with contextlib.closing(sqlite3.connect(path.with_suffix(".lock"), timeout=0)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        yield


@contextlib.contextmanager
def _in_folder_of(path: Path, root: str) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        yield
    except (sqlite3.Error, OSError) as error:
        is_busy = "locked" in str(error)
        advice = (
            "Another process is indexing it; wait for that one"
            if is_busy
            else f"Check the space and permissions in {path.parent}"
        )
        raise DocpeekError(
            f"The index of {root} could not be written ({error}). {advice}.", root, "index-failed"
        ) from error


def _writing(draft: Path, root: str) -> Iterator[sqlite3.Connection]:
    with contextlib.closing(sqlite3.connect(draft)) as database:
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        migrate(database, root)
        _forget_import(database)
        yield database
        database.commit()
        database.execute("PRAGMA journal_mode = DELETE")
    checksum.seal(draft)


def _forget_import(draft: sqlite3.Connection) -> None:
    """A stranger's page is no old copy to confirm or to keep."""
    if schema.read_facts(draft).is_imported:
        with draft:
            for table in ("pages", "links", "vectors"):
                draft.execute(f"DELETE FROM {table}")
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
