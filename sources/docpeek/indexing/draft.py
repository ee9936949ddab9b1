"""The draft in which an index is built.

Queries use the old index until the draft replaces it, and a draft that was interrupted is where
the next run resumes.
"""

import contextlib
import os
import shutil
import sqlite3
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

from docpeek.model.errors import DocpeekError
from docpeek.storage import schema
from docpeek.storage.migrations import UPGRADES, migrate

_RESUME_SECONDS = 6 * 3600  # after that, what a draft has read is revalidated


def begin_run(database: sqlite3.Connection, facts: schema.Facts) -> int:
    """The run's number. A recent draft keeps its own, and so the pages that it has read."""
    run, started = facts.draft or (0, 0)
    if time.time() - started > _RESUME_SECONDS:
        run = database.execute("SELECT coalesce(max(run), 0) + 1 FROM pages").fetchone()[0]
        schema.write_facts(database, draft=[run, time.time()])
    return int(run)


@contextlib.contextmanager
def open_draft(path: Path, root: str) -> Iterator[sqlite3.Connection]:
    draft = path.with_suffix(".draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        # SQLite's lock is portable, and the system lifts it when its process dies.
        with contextlib.closing(sqlite3.connect(path.with_suffix(".lock"), timeout=0)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            if not _is_sound(draft, root):
                for leftover in path.parent.glob(f"{draft.name}*"):
                    leftover.unlink()
                if _is_sound(path, root):
                    shutil.copyfile(path, draft)
            with contextlib.closing(sqlite3.connect(draft)) as database:
                database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
                migrate(database, root)
                yield database
                database.commit()
                database.execute("PRAGMA journal_mode = DELETE")
            os.replace(draft, path)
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


def _is_sound(path: Path, root: str) -> bool:
    """Whether a file can be built upon. A newer docpeek's is never touched."""
    if not path.exists():
        return False
    with (
        contextlib.suppress(sqlite3.DatabaseError, ValueError, zlib.error),
        contextlib.closing(sqlite3.connect(path)) as database,
    ):
        if (found := schema.format_of(database, root)) not in UPGRADES:
            return False
        database.executescript(UPGRADES[found].views)
        for blobs in database.execute("SELECT content, features FROM pages"):
            for blob in blobs:
                zlib.decompress(blob)
        return bool(database.execute("PRAGMA quick_check").fetchone()[0] == "ok")
    return False
