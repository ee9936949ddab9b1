"""Asking the user's own package client, so that their index, proxy and credentials hold.

It runs in an empty folder, where no project's configuration is found.
"""

import contextlib
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from docpeek.model import limits
from docpeek.model.errors import SiteUnavailable
from docpeek.model.programs import trusted_folders
from docpeek.model.text import one_line, shorten
from docpeek.sites.context import Context


class Output(NamedTuple):
    has_failed: bool
    printed: str
    errors: str


def failure(client: str, subject: str, said: str, status: int = 0) -> SiteUnavailable:
    """Return the error for what a client printed when it failed, with any HTTP status."""
    lines = re.findall(r"(?im)^(?!.*log of this run| ).*(?:error|retrying).*", said) or [said]
    cause = re.sub(r"(?<=//)[^/\s]*@|(?<=\w)\?\S+", "", one_line(" ".join(lines[:4])))
    if status in (401, 403):
        code, advice = "refused", f"Check the login that {client} has for that index"
    elif status == 429 or status >= 500:
        code, advice = "rate-limited" if status == 429 else "server-error", "Try again later"
    else:
        code = "unreachable"
        advice = f"Check that {client} reaches your package index from outside the project"
    message = f"{client} could not get {subject}: {shorten(cause, 400).rstrip('.')}. {advice}."
    return SiteUnavailable(message, subject, code)


@contextlib.contextmanager
def scratch_folder(subject: str, context: Context) -> Iterator[Path]:
    """For one use of a client. Every use passes these guards."""
    import tempfile

    context.policy.check_fetching()
    if context.fetcher.offline:
        raise SiteUnavailable(
            f"{subject} is neither installed nor in the cache, and this query is offline. "
            "Ask once without --offline.",
            subject,
            "offline",
        )
    with tempfile.TemporaryDirectory(prefix="docpeek-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def run(
    client: str,
    command: Sequence[str],
    environment: Mapping[str, str],
    folder: Path,
    subject: str,
    context: Context,
) -> Output:
    """Run a client. It is stopped at the deadline, and when it has written too much."""
    import subprocess

    context.query.report(f"Asking {client} for {subject}")
    temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))
    environment = {**environment, **temporary, "PATH": os.pathsep.join(trusted_folders())}
    output, errors = folder / ".output", folder / ".errors"
    with output.open("wb") as stdout, errors.open("wb") as stderr:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
        )
    try:
        while process.poll() is None:
            context.query.check(subject)
            limits.PACKAGE.check(_largest_in(folder), subject)
            time.sleep(0.03)
    finally:
        process.kill()
        process.wait()
    limits.PACKAGE.check(_largest_in(folder), subject)
    printed, said = (file.read_text("utf-8", "replace") for file in (output, errors))
    return Output(bool(process.returncode), printed, said)


def _largest_in(folder: Path) -> int:
    largest = 0
    for above, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):  # the client has moved it meanwhile
                largest = max(largest, os.stat(os.path.join(above, name)).st_size)
    return largest
