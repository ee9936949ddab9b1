"""Telling a page's new text from a notice that stands in for it with status 200.

A notice is short, has other headings than the page had, and either says what it is or is the same
on pages that used to differ. That shows only when all have been read, so suspects wait until then.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from docpeek.indexing.crawl import Visit
from docpeek.model import roles
from docpeek.model.problems import Problem
from docpeek.storage import codec

_PACKED_BYTES_MAX = 8000  # about 20,000 characters
_TELLING = re.compile(
    r"(?i)maintenance|unavailable|back (soon|shortly)|right back|not found|\b(404|50[0234])\b"
    r"|\b(sign|log)[ -]?(in|on)\b|access denied|just a moment"
)

Gist = tuple[str, ...]


class _Suspect(NamedTuple):
    visit: Visit
    final: str
    was: Gist | None


class Notices:
    def __init__(self, root: str) -> None:
        self._root = root
        self._suspects: defaultdict[Gist, list[_Suspect]] = defaultdict(list)

    def holds_back(self, visit: Visit, stored: bytes | None) -> bool:
        if not visit.page or len(visit.page.page) > _PACKED_BYTES_MAX:
            return False
        gist, was = _gist(visit.page.page), _gist(stored) if stored else None
        if gist == was or not (was or _is_telling(gist)):
            return False
        self._suspects[gist].append(_Suspect(visit, visit.page.path, was))
        return True

    def release(self) -> Iterator[Visit]:
        """The visits that were held back, each with its page or with a problem in its place."""
        while self._suspects:
            gist, suspects = self._suspects.popitem()
            # Two pages that redirect to one may well have been merged.
            is_repeated = len({suspect.final for suspect in suspects}) > 1 or len(suspects) > 2
            had_differed = len({suspect.was for suspect in suspects}) > 1
            for visit, _, was in suspects:
                says_so = _is_telling(gist) and (not _is_telling(was) if was else is_repeated)
                yield self._refused(visit) if says_so or (is_repeated and had_differed) else visit

    def _refused(self, visit: Visit) -> Visit:
        url = f"{self._root}/{visit.path}"
        message = (
            f"{url} shows what seems to be a maintenance, login or error page. Try again later."
        )
        return Visit(visit.path, problem=Problem("wrong-page", message, url))


def _gist(packed: bytes) -> Gist:
    """A page's headings, else its text. A notice's text may hold a time or a request's number."""
    page = codec.decode_page(codec.unpack(packed))
    headings = tuple(unit.title for unit in page.units if unit.role != roles.PAGE)
    return headings or (re.sub(r"\d{4,}|\d+:\d+", "", " ".join(page.lines)),)


def _is_telling(gist: Gist) -> bool:
    return len(gist) < 4 and any(_TELLING.search(text[:200]) for text in gist)
