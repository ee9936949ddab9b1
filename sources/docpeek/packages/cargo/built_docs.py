"""Rust's documentation on this machine. No program is run to find it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from docpeek.model.programs import find_program
from docpeek.packages.project_files import files_in, project_folders, shape_of
from docpeek.packages.versions import VersionRequest
from docpeek.settings.reading import is_file, read_text, read_toml

_STANDARD_CRATES = ("std", "core", "alloc", "proc_macro", "test")


def built_docs(name: str, wanted: VersionRequest, project: Path) -> Path | None:
    """The crate's folder, if it has the wanted version."""
    if name in _STANDARD_CRATES:
        homes = [toolchain / "share/doc/rust/html" for toolchain in _toolchains(project)]
    else:
        target = os.environ.get("CARGO_TARGET_DIR", "target")
        homes = [folder / target / "doc" for folder in project_folders(project)]
    for folder in (home / name.replace("-", "_") for home in homes):
        if is_file(page := folder / "index.html"):
            stated = re.search(r'class="version">(?:Version )?([^<\s]+)', read_text(page))
            if wanted.admits(stated[1] if stated else ""):
                return folder
    return None


def _toolchains(project: Path) -> Iterator[Path]:
    home = Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")
    default = read_toml(home / "settings.toml").get("default_toolchain")
    chosen = os.environ.get("RUSTUP_TOOLCHAIN") or next(_channels(project), default)
    installed = sorted(home.glob("toolchains/*"))
    yield from (path for path in installed if f"{path.name}-".startswith(f"{chosen}-"))
    if compiler := find_program("rustc"):  # one that a system's packages installed
        yield compiler.resolve().parent.parent


def _channels(project: Path) -> Iterator[str]:
    for folder in project_folders(project):
        for path in files_in(folder, ("rust-toolchain", "rust-toolchain.toml")):
            with shape_of(path):
                text = read_text(path).strip()
                yield read_toml(path)["toolchain"].get("channel", "") if "[" in text else text
