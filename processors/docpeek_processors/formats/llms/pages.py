"""A page's text: from the site, or from the full text where the site no longer shows it."""

import contextlib
import re

from docpeek.plugin import Detection, DocpeekError, Download, Reader, markdown, urls
from docpeek_processors.formats.llms.full_text import Part, read_parts
from docpeek_processors.formats.llms.lists import (
    FULL,
    LIST,
    is_gone,
    is_own_file,
    page_key,
    read_lists,
)
from docpeek_processors.toolkit.documents.copies import adds_little, words_in
from docpeek_processors.toolkit.plain import twins

_NOTICE = re.compile(r"(?i)\W*(page not found|not found|404)\b")
_EMPTY_PANEL = re.compile(rb"""role=["']?tabpanel[^<>]*></""")


def download(site: Detection, path: str, reader: Reader) -> Download | None:
    """The full text can be large, so it is read only if something is amiss with the page."""
    if is_own_file(path) and f"{urls.PARTS}/" in path:
        return _piece(site, path, reader)
    try:
        page = twins.best_form(site, path, reader, has_twins=True)
    except DocpeekError as error:
        if error.code in ("refused", "outside-root") and (copy := _copy(site, path, reader)):
            return _used(copy, site, reader)
        raise
    if page and not is_gone(site, path, page):
        copy = _better_copy(site, path, page, reader)
        return _used(copy, site, reader) if copy else page
    if copy := _copy(site, path, reader):
        return _used(copy, site, reader)
    return page if path else reader.index(LIST) or reader.index(FULL) or page


def _piece(site: Detection, path: str, reader: Reader) -> Download | None:
    """The page that a piece of the full text was guessed to be, if it has all of its words.

    Otherwise the piece itself, which is credited to no page.
    """
    if not (piece := _copy(site, path, reader)):
        return None
    guess = _texts(site, reader)[path][1]
    with contextlib.suppress(DocpeekError):  # the piece can answer without it
        page = twins.best_form(site, guess, reader, has_twins=True)
        if page and not is_gone(site, guess, page):
            words = words_in("\n".join(map(markdown.unlink, piece.text.splitlines())))
            if words <= words_in(page.text):
                return page
    return piece


def _better_copy(site: Detection, path: str, page: Download, reader: Reader) -> Download | None:
    """If another page stands in for it, or its tabs are left for scripts to fill."""
    place = urls.relative(site.root, page.url) or ""
    is_other = page_key(place) != page_key(path) or _NOTICE.match(page.text[:100])
    if not (is_other or _EMPTY_PANEL.search(page.body)) or not (copy := _copy(site, path, reader)):
        return None
    if is_other:
        return None if adds_little(words_in(copy.text), words_in(page.text)) else copy
    return None if twins.is_richer(site, page, copy) else copy


def _texts(site: Detection, reader: Reader) -> dict[str, tuple[str, str]]:
    """By a page's key, what the full text has of it; with a piece, the page that it may be."""

    def read(reader: Reader) -> dict[str, tuple[str, str]]:
        found: dict[str, list[Part]] = {}
        for part in read_parts(site.root, read_lists(site.root, reader), reader)[0]:
            found.setdefault(page_key(part.path), []).append(part)
        return {
            key: ("\n\n".join(dict.fromkeys(part.text for part in parts)), parts[0].guess)
            for key, parts in found.items()
        }

    return reader.remember("full text", read)


def _copy(site: Detection, path: str, reader: Reader) -> Download | None:
    if not (found := _texts(site, reader).get(page_key(path))):
        return None
    return Download(f"{site.root}/{path}", found[0].encode(), "text/markdown", "utf-8")


def _used(copy: Download, site: Detection, reader: Reader) -> Download:
    reader.warn(
        "full-text-copy",
        f"Some pages of {site.root} are gone or need a browser, so their text is from {FULL}.",
    )
    return copy
