"""Leaving out the links of an extract that would only drown its text."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from docpeek.model import markdown

_SHARE = 0.1  # of the text's characters, that any links may add to it
_FEW = 300  # characters of targets, which drown nothing
_NAME = re.compile(r"[^\w\s]*+(?:[\w$-]++(?:\.|::|#))*([\w$-]++)(?:\(.*\))?[^\w\s]*")


def thinned(lines: Sequence[str], own_url: str) -> list[str]:
    """No link leads to the text itself, or to where an earlier one does. Images always stay.

    Once links have had their share, those go whose label is a name, since that finds the same.
    """
    seen = {own_url}
    room = max(_FEW, _SHARE * sum(len(markdown.unlink(line)) for line in lines))

    def is_kept(label: str, url: str, line: str) -> bool:
        nonlocal room
        is_spare = url in seen or (len(url) > room and _is_name_of(label, url))
        if is_spare and not _is_all_of(label, line):
            return False
        seen.add(url)
        room -= len(url)
        return True

    pairs = zip(lines, markdown.fences(lines), strict=True)
    return [line if fence else markdown.with_links(line, is_kept) for line, fence in pairs]


def _is_name_of(label: str, url: str) -> bool:
    if not (name := _NAME.fullmatch(label)):
        return False
    place = unquote(url).rstrip("/").rpartition("/")[2].lower().replace("_", "-")
    return "`" in label or name[1].lower().replace("_", "-") in place


def _is_all_of(label: str, line: str) -> bool:
    """As in a table of contents, where the link is what the line is for."""
    if "`" in label or len(line) > 1000:
        return False
    marks = "-*> .0123456789"
    return markdown.unlink(line).strip(marks) == label.strip(marks)
