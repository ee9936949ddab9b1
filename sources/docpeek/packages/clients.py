"""Running one of the user's own programs, such as pip or git, within a query's limits."""

import contextlib
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from docpeek.model import limits
from docpeek.model.programs import trusted_folders
from docpeek.model.text import one_line, shorten

# A line in which a client reports an error, unless it is indented or only points to a log file
_ERROR_LINE = r"(?im)^(?!.*log of this run| ).*(?:error|fatal|retrying|^ssh:|denied).*"
# The login and the query of a URL, as in `https://me:secret@host/path?token=secret`
_SECRETS = r"(?<=//)[^/\s]*@|(?<=\w)\?\S+"
_POLL_SECONDS = 0.03


def run_client(
    command: Sequence[str],
    environment: Mapping[str, str],
    scratch: Path,
    subject: str,
    check_waiting: Callable[[], None],
    given: bytes = b"",
) -> tuple[bool, bytes, str]:
    """Run a program in an empty folder, and return whether it failed, its output and its errors.

    It is stopped, with all that it has started, when `check_waiting` raises or when it has written
    too large a file. It has no terminal, so it can ask nothing. `given` is its input.
    """
    import signal
    import subprocess

    temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch))
    environment = {**environment, **temporary, "PATH": os.pathsep.join(trusted_folders())}
    source, output, errors = (scratch / name for name in (".input", ".output", ".errors"))
    source.write_bytes(given)
    with source.open("rb") as stdin, output.open("wb") as stdout, errors.open("wb") as stderr:
        process = subprocess.Popen(
            command,
            cwd=scratch,
            env=environment,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
    try:
        while process.returncode is None:
            check_waiting()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
            limits.PACKAGE.check(_largest_file_size(scratch), subject)
    finally:
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
            process.wait()
    return bool(process.returncode), output.read_bytes(), errors.read_text("utf-8", "replace")


def cause_in(printed: str) -> str:
    """Return in one line why a client failed, without any login that it printed."""
    lines = re.findall(_ERROR_LINE, printed) or [printed]
    return shorten(re.sub(_SECRETS, "", one_line(" ".join(lines[:4]))), 400).rstrip(".")


def _largest_file_size(folder: Path) -> int:
    largest = 0
    for above, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):  # the client has moved it meanwhile
                largest = max(largest, os.stat(os.path.join(above, name)).st_size)
    return largest
