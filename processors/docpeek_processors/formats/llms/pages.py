"""A page's text: from the site, or from the full text where the site no longer shows it."""

import re

from docpeek.plugin import Detection, DocpeekError, Download, Reader, urls
from docpeek_processors.formats.llms.full_text import page_key, read_parts
from docpeek_processors.formats.llms.lists import FULL, LIST, read_lists
from docpeek_processors.toolkit.documents.copies import adds_little, words_in
from docpeek_processors.toolkit.plain import twins

_NOTICE = re.compile(r"(?i)\W*(page not found|not found|404)\b")
_EMPTY_PANEL = re.compile(rb"""role=["']?tabpanel[^<>]*></""")


def download(site: Detection, path: str, reader: Reader) -> Download | None:
    """The full text can be large, so it is read only if something is amiss with the page."""
    try:
        page = twins.best_form(site, path, reader, has_twins=True)
    except DocpeekError as error:
        if error.code in ("refused", "outside-root") and (copy := _copy(site, path, reader)):
            return _used(copy, site, reader)
        raise
    if page and not _is_gone(site, path, page):
        copy = _better_copy(site, path, page, reader)
        return _used(copy, site, reader) if copy else page
    if copy := _copy(site, path, reader):
        return _used(copy, site, reader)
    return page if path else reader.index(LIST) or reader.index(FULL) or page


def _is_gone(site: Detection, path: str, page: Download) -> bool:
    """Hosts also answer for a missing page with their front page, or by leading away."""
    place = urls.relative(site.root, page.url)
    is_led_away = place is None or (bool(page_key(path)) and not page_key(place))
    is_stand_in = page.is_html and path.endswith((".md", ".mdx")) and place == path
    return is_led_away or is_stand_in or twins.shows_nothing(site, page)


def _better_copy(site: Detection, path: str, page: Download, reader: Reader) -> Download | None:
    """If another page stands in for it, or its tabs are left for scripts to fill."""
    place = urls.relative(site.root, page.url) or ""
    is_other = page_key(place) != page_key(path) or _NOTICE.match(page.text[:100])
    if not (is_other or _EMPTY_PANEL.search(page.body)) or not (copy := _copy(site, path, reader)):
        return None
    if is_other:
        return None if adds_little(words_in(copy.text), words_in(page.text)) else copy
    return None if twins.is_richer(site, page, copy) else copy


def _copy(site: Detection, path: str, reader: Reader) -> Download | None:
    def texts(reader: Reader) -> dict[str, str]:
        found: dict[str, list[str]] = {}
        for page, text in read_parts(site.root, read_lists(site.root, reader), reader)[0]:
            found.setdefault(page_key(page), []).append(text)
        return {key: "\n\n".join(parts) for key, parts in found.items()}

    if not (text := reader.remember("full text", texts).get(page_key(path))):
        return None
    return Download(f"{site.root}/{path}", text.encode(), "text/markdown", "utf-8")


def _used(copy: Download, site: Detection, reader: Reader) -> Download:
    reader.warn(
        "full-text-copy",
        f"Some pages of {site.root} are gone or need a browser, so their text is from {FULL}.",
    )
    return copy
