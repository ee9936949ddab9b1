"""Long output, in the user's pager."""

import contextlib
import os
import shlex
import subprocess
import sys

from docpeek.model.programs import find_program, is_batch_file


def pager_command(*, is_windows: bool = os.name == "nt") -> list[str] | None:
    """Return the command that PAGER names; None if it cannot be run without a shell."""
    try:
        words = shlex.split(os.environ.get("PAGER", "less"), posix=not is_windows)
        name, *arguments = (word.strip('"') if is_windows else word for word in words)
    except ValueError:  # it is empty, or a quote is left open
        return None
    program = find_program(name, is_windows=is_windows)
    return [str(program), *arguments] if program and not is_batch_file(program) else None


def page(text: str) -> bool:
    """Show the text in the user's pager; False if there is none."""
    if not (sys.stdin.isatty() and (command := pager_command())):
        return False
    environment = os.environ | {"LESS": f"{os.environ.get('LESS', '-FX')} -R"}
    pager = subprocess.Popen(command, stdin=subprocess.PIPE, env=environment)
    with contextlib.suppress(OSError, KeyboardInterrupt):
        pager.communicate(text.encode())
    while pager.poll() is None:  # Ctrl-C belongs to the pager while it runs
        with contextlib.suppress(KeyboardInterrupt):
            pager.wait()
    return True
