"""Putting docpeek's entry into a host's file."""

import os
import subprocess
from pathlib import Path

from docpeek.model.errors import DocpeekError, SettingsError
from docpeek.model.programs import find_program, is_batch_file
from docpeek.model.text import one_line, shorten
from docpeek.settings.editing import uneditable
from docpeek.settings.rewriting import exact_text, rewrite_text
from docpeek_cli.hosts import entries
from docpeek_cli.hosts.catalogue import NAME, Entry, Host
from docpeek_cli.hosts.files import table_at, with_values

_COMMAND_SECONDS = 60
_BY_HAND = "run this without --write, which prints the change to make"


def join(host: Host, scope: str, entry: Entry) -> str:
    """Put the entry into the host's file, and return a sentence on what was done.

    A host's own command only ever creates the file. Given one that exists, it may drop the user's
    keys, comments, permissions or links.
    """
    place, keys = host.places[scope], (host.table, NAME)
    path = place.file()
    before = _present(path, exact_text(path), keys)
    if place.adding and not os.path.lexists(path):
        _run(place.adding(entry), path)
    changes: Entry = {}

    def change(text: str) -> str:
        nonlocal changes
        changes = entries.changes(_present(path, text, keys) or {}, entry)
        return with_values(path, text, keys, changes) if changes else text

    rewrite_text(path, change)
    if before is None:
        return f"Added {NAME} to {path}."
    if not changes:
        return f"{NAME} is already in {path}. Nothing was changed."
    report = f"Updated {NAME} in {path}: {', '.join(changes)}."
    if "command" in changes and "command" in before:
        former = " ".join(map(str, [before["command"], *before.get("args", [])]))
        return f"{report} Its command was: {former}"
    return report


def _present(path: Path, text: str, keys: tuple[str, ...]) -> Entry | None:
    entry = table_at(path, text, keys)
    if entry is None:
        return None
    if entry.keys() & {"url", "httpUrl"}:
        raise SettingsError(
            f"In {path}, {NAME} is a remote server, and it is unchanged. "
            "Rename or remove that entry first.",
            str(path),
        )
    for key, kind in (("args", list), ("env_vars", list), ("env", dict)):
        if not isinstance(entry.get(key, kind()), kind):
            shape = "be a list" if kind is list else "map names to values"
            raise uneditable(path, f"{'.'.join(keys)}.{key} must {shape}")
    return entry


def _run(command: list[str], path: Path) -> None:
    name, *arguments = command
    if not (program := find_program(name)):
        raise DocpeekError(
            f"The program {name} is not on PATH, so {path} is unchanged. "
            f"Install it or add its folder to PATH, or {_BY_HAND}."
        )
    if is_batch_file(program):  # Windows would hand its arguments to a shell
        return
    try:
        done = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=_COMMAND_SECONDS,
        )
    except OSError as error:
        raise _failure(name, f"could not be started: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise _failure(name, f"did not finish in {_COMMAND_SECONDS} seconds") from error
    if done.returncode:
        said = shorten(one_line(done.stdout), 600).rstrip(".") or "it gave no reason"
        raise _failure(name, f"failed with status {done.returncode}: {said}")


def _failure(name: str, what: str) -> DocpeekError:
    return DocpeekError(f"The program {name} {what}. Mend that and try again, or {_BY_HAND}.")
