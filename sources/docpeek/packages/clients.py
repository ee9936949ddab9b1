"""Asking the user's own package client, so that their index, proxy and credentials hold.

It runs in an empty folder, where no project's configuration is found.
"""

import contextlib
import json
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from docpeek.model import limits
from docpeek.model.errors import SiteUnavailable
from docpeek.model.text import one_line, shorten
from docpeek.sites.context import Context


class Refusal(SiteUnavailable):
    """The client ran, and failed."""

    def __init__(self, client: str, subject: str, said: str) -> None:
        lines = re.findall(r"(?im)^(?!.*log of this run).*(?:error|retrying).*", said) or [said]
        cause = re.sub(r"(?<=//)[^/\s]*@|(?<=\w)\?\S+", "", one_line(" ".join(lines[:4])))
        super().__init__(
            f"{client} could not get {subject}: {shorten(cause, 400)} "
            f"Check that {client} reaches your package index from outside the project.",
            subject,
        )
        self.said = said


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
    variables: Mapping[str, str],
    folder: Path,
    subject: str,
    context: Context,
) -> str:
    """What it prints. It is stopped at the deadline, and when it has written too much."""
    import subprocess

    context.query.report(f"Asking {client} for {subject}")
    temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))
    environment = {**os.environ, "PATH": trusted_path(), **temporary, **variables}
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
    if process.returncode:
        raise Refusal(client, subject, errors.read_text(errors="replace"))
    return output.read_text(encoding="utf-8", errors="replace")


def trusted_path() -> str:
    """Without the folders in which a project could put a program of its own."""
    folders = (f for f in os.get_exec_path() if os.path.isabs(f) and "node_modules" not in f)
    return os.pathsep.join(folders)


def remembered(subject: str, topic: str, context: Context, ask: Callable[[], Any]) -> Any:
    """A client's answer, which stays fresh as long as a page does."""
    fetcher, key = context.fetcher, f"client {topic} {subject}"
    context.policy.check_fetching()
    if found := fetcher.cache.read(key):
        is_fresh = time.time() - found[0]["time"] < fetcher.fresh_seconds and not fetcher.refresh
        if is_fresh or fetcher.offline:
            return json.loads(found[1])
    answer = ask()
    header = {"url": subject, "root": subject, "time": time.time()}
    fetcher.cache.write(key, header, json.dumps(answer).encode())
    return answer


def _largest_in(folder: Path) -> int:
    largest = 0
    for above, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):  # the client has moved it meanwhile
                largest = max(largest, os.stat(os.path.join(above, name)).st_size)
    return largest
