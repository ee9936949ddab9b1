"""Running the user's pager, editor and browser. None goes through a shell."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

from docpeek import DocpeekError, facade

# How an editor is told the line, by its name. Any other takes `+LINE FILE`, as vi and Emacs do.
_AT_LINE = {
    **dict.fromkeys("code code-insiders codium cursor windsurf".split(), "--goto {file}:{line}"),
    **dict.fromkeys("subl zed hx helix".split(), "{file}:{line}"),
    **dict.fromkeys("idea pycharm goland webstorm kate mate".split(), "--line {line} {file}"),
    "notepad": "{file}",
}


def pager_command(*, is_windows: bool = os.name == "nt") -> list[str] | None:
    """Return the command that PAGER names; None if it cannot be run without a shell."""
    return _command(os.environ.get("PAGER", "less"), is_windows=is_windows)


def page(text: str, *, must_wait: bool = False) -> bool:
    """Show the text in the user's pager, or else print it. Return whether it surely waited.

    With `must_wait`, less stays open even for a text that fits the window.
    """
    if not (command := pager_command()):
        print(text, end="", flush=True)
        return False
    waits = must_wait and Path(command[0]).stem == "less"
    environment = os.environ | {"LESS": f"{os.environ.get('LESS', '' if waits else '-FX')} -R"}
    return _run(command + ["-+F", "-+E"] * waits, text, environment) == 0 and waits


def edit(source: facade.Source, copies: str) -> str:
    """Open a source in the user's editor, and return a line that says what was opened.

    What is no file of the user's is opened as a read-only copy, below the folder `copies`.
    """
    if not (setting := os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise DocpeekError("No editor is set. Set VISUAL or EDITOR.")
    if not (command := _command(setting)):
        raise DocpeekError(f"The editor {setting!r} is not on PATH, or needs a shell.")
    if not (file := source.path):
        name = re.sub(r"[^\w.-]", "_", Path(source.name).name)[-100:]
        file = Path(tempfile.mkdtemp(dir=copies), name)
        file.write_text(source.text, "utf-8", "replace")
        file.chmod(0o400)
    form = _AT_LINE.get(Path(command[0]).stem.lower(), "+{line} {file}")
    # The path is absolute, so it cannot be taken for an option.
    if status := _run(command + [w.format(file=file, line=source.line) for w in form.split()]):
        raise DocpeekError(f"The editor {setting!r} ended with status {status}.")
    return f"Opened {source.path or f'a read-only copy of {source.name}'} at line {source.line}."


def browse(url: str) -> str:
    """Open a page in the user's browser, and return a line that says so."""
    import webbrowser

    address, mark, anchor = url.partition("#")
    if (file := facade.users_file(address)) and file.suffix.lower() in (".html", ".htm"):
        url = file.as_uri() + mark + anchor
    elif not url.startswith(("http://", "https://")):
        raise DocpeekError("This is from a file, and has no web page. Press e to open the file.")
    # webbrowser would also take a program from the working folder, which an empty PATH means too.
    path = os.get_exec_path()
    os.environ["PATH"] = os.pathsep.join(facade.trusted_folders()) or os.devnull
    try:
        if not webbrowser.open(quote(url, safe="%/:?#&=@+,;~")):
            raise DocpeekError(f"No browser opened {url}. Set BROWSER.")
    finally:
        os.environ["PATH"] = os.pathsep.join(path)
    return f"Opened {url}"


def _command(setting: str, *, is_windows: bool = os.name == "nt") -> list[str] | None:
    """Return the command in a variable such as PAGER; None if it cannot be run without a shell."""
    try:
        words = shlex.split(setting, posix=not is_windows)
        name, *arguments = (word.strip('"') if is_windows else word for word in words)
    except ValueError:  # it is empty, or a quote is left open
        return None
    program = facade.find_program(name, is_windows=is_windows)
    return [str(program), *arguments] if program and not facade.is_batch_file(program) else None


def _run(command: list[str], text: str = "", environment: dict[str, str] | None = None) -> int:
    """Run a program on the terminal, with any text as its input, and return its status."""
    program = subprocess.Popen(command, stdin=subprocess.PIPE if text else None, env=environment)
    with contextlib.suppress(OSError, KeyboardInterrupt):
        program.communicate(text.encode())
    while program.poll() is None:  # Ctrl-C belongs to the program while it runs
        with contextlib.suppress(KeyboardInterrupt):
            program.wait()
    return program.returncode
