"""Long output, in the user's pager."""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys


def page(text: str) -> bool:
    """Show the text in the user's pager; False if there is none."""
    command = shlex.split(os.environ.get("PAGER", "less"), posix=os.name != "nt")
    if not (command and sys.stdin.isatty() and shutil.which(command[0])):
        return False
    environment = os.environ | {"LESS": f"{os.environ.get('LESS', '-FX')} -R"}
    pager = subprocess.Popen(command, stdin=subprocess.PIPE, env=environment)
    with contextlib.suppress(OSError, KeyboardInterrupt):
        pager.communicate(text.encode())
    while pager.poll() is None:  # Ctrl-C belongs to the pager while it runs
        with contextlib.suppress(KeyboardInterrupt):
            pager.wait()
    return True
