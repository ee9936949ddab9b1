"""Leaving out the links of an extract that would only drown its text."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from docpeek.model import markdown

_SHARE = 0.1  # of the text's characters, that any links may add to it
_SHARE_MAX = 0.25  # that links within the site may add
_FEW = 300  # characters of targets, which drown nothing
_NAME = re.compile(r"[^\w\s]*+(?:[\w$-]++(?:\.|::|#))*([\w$-]++)(?:\(.*\))?[^\w\s]*")


def thinned(lines: Sequence[str], own_url: str, root: str) -> list[str]:
    """No link leads to the text itself, or to where an earlier one does. Images always stay.

    Once links have had their share, those go whose label is a name, since that finds the same.
    Far past that share, so do the others that stay within the site.
    """
    seen, used = {own_url}, 0
    size = sum(len(markdown.unlink(line)) for line in lines)
    share, most = (max(_FEW, part * size) for part in (_SHARE, _SHARE_MAX))

    def is_kept(label: str, url: str, line: str) -> bool:
        nonlocal used
        is_spare = (
            url in seen
            or (used + len(url) > share and _is_name_of(label, url))
            or (used > most and url.startswith(root))
        )
        if is_spare and not _is_all_of(label, line):
            return False
        seen.add(url)
        used += len(url)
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
