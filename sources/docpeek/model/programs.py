"""Finding the other software that is installed: programs on the PATH, and plug-ins.

A program that a project brought with it is never found.
"""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

_WINDOWS_SUFFIXES = ".COM;.EXE;.BAT;.CMD"


def trusted_folders() -> list[str]:
    """Return the PATH's folders, without those in which a project could put a program."""
    here = os.path.realpath(os.curdir)
    return [
        folder
        for folder in os.get_exec_path()
        if os.path.isabs(folder)
        and "node_modules" not in Path(folder).parts
        and os.path.realpath(folder) != here
    ]


def find_program(name: str, *, is_windows: bool = os.name == "nt") -> Path | None:
    """Return the program's file in the first trusted folder that has it.

    `shutil.which` will not do: on Windows it tries the working folder first, whatever the PATH.
    """
    suffixes = os.environ.get("PATHEXT", _WINDOWS_SUFFIXES).lower().split(";")
    needs_suffix = is_windows and not name.lower().endswith(tuple(suffixes))
    names = [name + suffix for suffix in suffixes] if needs_suffix else [name]
    files = (Path(folder, each) for folder in trusted_folders() for each in names)
    return next((file for file in files if os.path.isfile(file) and os.access(file, os.X_OK)), None)


def is_batch_file(program: Path) -> bool:
    """Return whether Windows runs the program through its shell, which acts on its arguments."""
    return program.suffix.lower() in (".bat", ".cmd")


def entry_points_in(group: str) -> "EntryPoints":
    """Return the entry points that the installed distributions have in a group."""
    return _select_entry_points()(group=group)


@functools.cache
def _select_entry_points() -> Callable[..., "EntryPoints"]:
    """Read the entry points of all groups at once, since that looks into every distribution."""
    from importlib.metadata import entry_points

    return entry_points().select
