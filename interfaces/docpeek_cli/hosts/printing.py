"""What to run or paste, for a user who makes the change by hand."""

import os
import re
import shlex

from docpeek_cli.hosts.catalogue import NAME, Entry, Host
from docpeek_cli.hosts.files import with_values


def instructions(host: Host, scope: str, entry: Entry) -> tuple[str, str]:
    """A heading, and the text itself."""
    place = host.places[scope]
    if host.prints_command and place.adding:
        return "Run this, or let --write do it:", command_line(place.adding(entry))
    text = with_values(place.file(), "", (host.table, NAME), entry)
    return f"Add this to {place.file()}, or let --write do it:", text.strip()


def command_line(words: list[str], system: str = os.name) -> str:
    return " ".join(map(_for_cmd, words)) if system == "nt" else shlex.join(words)


def _for_cmd(word: str) -> str:
    """cmd.exe knows only double quotes, and expands %NAME% even inside them."""
    if re.fullmatch(r"[\w.:\\/-]+", word):
        return word
    # A backslash before a quote would escape it.
    parts = (re.sub(r"(\\+)$", r"\1\1", part) for part in word.split("%"))
    return "^%".join(f'"{part}"' for part in parts)
