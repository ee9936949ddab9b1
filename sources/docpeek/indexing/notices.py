"""Telling a page's new text from a notice that stands in for it with status 200.

A notice has lost most of the page's words. Besides, it is reached by a temporary redirect, or it
defines no object and says what it is or stands on other pages too. That last shows only when all
have been read, so suspects wait until then.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from docpeek.indexing.crawl import Visit
from docpeek.model import markdown, urls
from docpeek.model.problems import Problem
from docpeek.storage import codec

_PACKED_BYTES_MAX = 8000  # about 20,000 characters
_TELLING_CHARACTERS = 300
_TELLING = re.compile(
    r"(?i)maintenance|unavailable|temporarily|back (soon|shortly)|right back|just a moment"
    r"|not found|server error|bad gateway|access denied|\b(sign|log)[ -]?in\b"
)


class _Text(NamedTuple):
    path: str  # after redirects
    whole: str
    body: str  # without the headings, which a notice may keep, and any time or request number
    has_objects: bool

    @property
    def is_telling(self) -> bool:
        return bool(_TELLING.search(self.whole[:_TELLING_CHARACTERS]))


class _Suspect(NamedTuple):
    visit: Visit
    new: _Text
    old: _Text | None


class Notices:
    def __init__(self, root: str) -> None:
        self._root = root
        self._suspects: list[_Suspect] = []

    def holds_back(self, visit: Visit, stored: bytes | None) -> bool:
        if not visit.page or (len(visit.page.page) > _PACKED_BYTES_MAX and not _is_detour(visit)):
            return False
        new = _text_of(visit.page.page)
        if new.has_objects and not _is_detour(visit):
            return False
        old = _text_of(stored) if stored else None
        is_suspect = _is_mostly_lost(old, new) if old else new.is_telling
        if is_suspect:
            self._suspects.append(_Suspect(visit, new, old))
        return is_suspect

    def release(self) -> Iterator[Visit]:
        """The visits that were held back, each with its page or with a problem in its place."""
        suspects, self._suspects = self._suspects, []
        # Pages that were merged into one are one page.
        places = {(new.body, new.path) for _, new, _ in suspects}
        repeats = Counter(body for body, _ in places)
        for visit, new, old in suspects:
            is_notice = repeats[new.body] > 1
            if old:
                is_notice |= new.is_telling and not old.is_telling
                is_notice |= _is_detour(visit) and new.path != old.path
            yield self._refused(visit) if is_notice else visit

    def _refused(self, visit: Visit) -> Visit:
        url = f"{self._root}/{visit.path}"
        message = f"{url} shows what seems to be a maintenance, login or error page."
        return Visit(visit.path, problem=Problem("wrong-page", message, url))


def _text_of(packed: bytes) -> _Text:
    page = codec.decode_page(codec.unpack(packed))
    lines = [markdown.unlink(line) for line in page.lines if line]
    whole = " ".join(lines)
    body = " ".join(line for line in lines if not markdown.HEADING.match(line)) or whole
    body = re.sub(r"\d+:\d+|\w*\d{4}\w*", "", body)
    return _Text(urls.page_key(page.path), whole, body, any(u.signature for u in page.units))


def _is_mostly_lost(old: _Text, new: _Text) -> bool:
    had, has = (set(re.findall(r"\w+", text.whole)) for text in (old, new))
    return len(had & has) <= len(had) / 2 and old.body != new.body


def _is_detour(visit: Visit) -> bool:
    return bool(visit.provenance and visit.provenance.get("detour"))
