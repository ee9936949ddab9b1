"""Finding the project's Python: its standard library, and an interpreter that may be started."""

import os
import platform
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from docpeek_processors.ecosystems.python import environment

# Programs, tests and jokes, which are no library
_NO_LIBRARY = {"antigravity", "idlelib", "lib2to3", "pydoc_data", "test", "this", "turtledemo"}


class Installation(NamedTuple):
    """One Python on this machine."""

    version: str
    library: str  # the folder of its standard library
    interpreter: str  # empty if none may be started

    @property
    def folders(self) -> list[str]:
        """The folders in which it looks for standard modules."""
        return [self.library, os.path.join(self.library, "lib-dynload")]

    @property
    def details(self) -> dict[str, str]:
        """What the processor needs to ask about compiled standard modules."""
        return {"library": self.library, "interpreter": self.interpreter}

    def has(self, module: str) -> bool:
        """Return whether a name is that of a standard module, in this Python or in docpeek's."""
        files = (Path(self.library, f"{module}{end}") for end in (".py", "/__init__.py"))
        return module in sys.stdlib_module_names or any(map(os.path.isfile, files))

    def modules(self) -> list[str]:
        """Return the public top modules. A bare name is looked for in the first, `builtins`."""
        stems = {file.partition(".")[0] for file in os.listdir(self.library)}
        names = (stems | sys.stdlib_module_names) - _NO_LIBRARY - {"builtins"}
        public = (name for name in names if name.isidentifier() and not name.startswith("_"))
        return ["builtins", *sorted(filter(self.has, public))]


def installation_of(venv: Path, project: Sequence[Path]) -> Installation | None:
    """Return the Python that an environment was made from, if its library can be found."""
    version, libraries = environment.python_version(venv) or "", environment.standard_library(venv)
    if not libraries:
        return own_installation(version, project)
    folder, series = environment.programs_folder(venv), Path(libraries[0]).name
    programs = [folder / name for name in (series, "python.exe", "../python.exe")]
    programs += _own_interpreter() if _is_own_series(version) else ()
    bounds = [*_bounds(project), *(each for each in project if each == venv.parent)]
    return Installation(version, libraries[0], _first_outside(programs, bounds))


def own_installation(wanted: str, project: Sequence[Path]) -> Installation | None:
    """Return the Python that runs docpeek, unless the project wants another series."""
    if not _is_own_series(wanted):
        return None
    interpreter = _first_outside(_own_interpreter(), _bounds(project))
    return Installation(platform.python_version(), sysconfig.get_path("stdlib"), interpreter)


def _is_own_series(version: str) -> bool:
    return all(
        a == str(b) for a, b in zip(version.split(".")[:2], sys.version_info, strict=False) if a
    )


def _own_interpreter() -> list[Path]:
    return [Path(getattr(sys, "_base_executable", sys.executable))]


def _bounds(project: Sequence[Path]) -> Iterator[Path]:
    """Yield the folders whose content the project may have brought with it.

    Those are the working folder, the one whose packages are meant, and each repository around
    them, since one may hold another.
    """
    for start in project[:2]:
        yield start
        yield from (folder for folder in start.parents if os.path.exists(folder / ".git"))


def _first_outside(programs: Iterable[Path], bounds: Iterable[Path]) -> str:
    """Return the first program that is a Python and lies outside the bounds, after any links."""
    inside = [os.path.realpath(folder) for folder in bounds]
    for program in (Path(os.path.realpath(each)) for each in programs):
        is_python = program.name.startswith(("python", "pypy")) and os.access(program, os.X_OK)
        if is_python and program.is_file() and not any(map(program.is_relative_to, inside)):
            return str(program)
    return ""
