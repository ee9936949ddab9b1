"""The processor for sites that publish llms.txt, a list of pages, or llms-full.txt, their text.

A page is read from the site itself. Its copy in the full text is used where the site no longer
shows it, or does so only in a browser.
"""

import contextlib
import re
from collections.abc import Iterator

from docpeek.plugin import (
    Catalogue,
    Detection,
    DocpeekError,
    Download,
    Page,
    Passage,
    Processor,
    Reader,
    SearchIndex,
    Start,
    lazy_pattern,
    markdown,
    urls,
)
from docpeek_processors.formats.llms import lists
from docpeek_processors.formats.llms.full_text import Part, passages_in, read_parts
from docpeek_processors.formats.llms.lists import FULL, LIST, is_gone, is_llms_file, page_key
from docpeek_processors.toolkit.data import entries_of
from docpeek_processors.toolkit.documents import folders
from docpeek_processors.toolkit.documents.copies import adds_little, words_in
from docpeek_processors.toolkit.file_kinds import checked_text
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.markdown import passages_of, split_markdown
from docpeek_processors.toolkit.plain import hubs, plain_pages

_SHORT_LIST_MAX = 20  # so short a list may leave out pages that the front page links to

# The start of a page that only says that it is missing
_NOTICE = lazy_pattern(r"(?i)\W*(page not found|not found|404)\b")
# A tab that a script has yet to fill
_EMPTY_PANEL = lazy_pattern(rb"""role=["']?tabpanel[^<>]*></""")


def _detect(start: Start, reader: Reader) -> Detection | None:
    if start.page and start.url.endswith((f"/{LIST}", f"/{FULL}")) and not start.page.is_html:
        return _detection(start.page)
    return None


def _probe(start: Start, reader: Reader) -> Detection | None:
    """Return the site of the nearest llms.txt that covers the start page, else of a full text."""
    own = urls.folder(start.url)
    if not start.is_forced and start.url == own and folders.documents_in(reader, own):
        return None  # on disk, every file can be read, whatever a list says
    for folder in dict.fromkeys(_folders(start)):
        if not (download := _text_at(folder + LIST, reader)):
            continue
        listed = lists.paths_of(lists.links_in(download, folder[:-1]), folder[:-1])
        paths = [path for path in listed if path is not None and path != LIST]
        is_above = own.startswith(folder) and folder != start.redirected_from
        branch = own.removeprefix(folder).split("/")[0] if is_above else ""
        if any(path.startswith(branch) or path == FULL for path in paths):
            return _detection(download)
    is_front = start.redirected_from or start.url.endswith(("/", "/index.html"))
    is_bare = not start.page or (start.page.is_html and plain_pages.is_shell(start.page))
    if is_front or is_bare or signs.find(start, r"(llms-full\.txt)"):
        url = (start.redirected_from or own) + FULL
        if download := _text_at(url, reader):
            return _detection(download)
    return None


def _text_at(url: str, reader: Reader) -> Download | None:
    """Return the text file at exactly this URL, if there is one.

    Some hosts give one answer, or redirect to one place, whatever they are asked for.
    """
    download = reader.index(url)
    if not download or download.url != url:
        return None
    return download if re.search(r"^text/|octet-stream$|^$", download.media_type) else None


def _folders(start: Start) -> Iterator[str]:
    """Yield the folders in which llms.txt may be, the likeliest first.

    The folder that the user gave is the site, whichever section it redirects to.
    """
    own, *above = urls.folders_above(start.url)
    if start.redirected_from:
        yield start.redirected_from
    elif urls.is_remote(own) and re.search(r"/[^/.]+$", start.url):
        yield f"{start.url}/"  # some hosts drop a folder's slash
    announced = signs.find(start, r"""href=["']?([^"'\s<>]{0,500}llms\.txt)""") or "".join(
        re.findall(r"<([^<>]*llms\.txt)>", start.page.links if start.page else "")[:1]
    )
    if announced and own.startswith(folder := urls.folder(urls.join(start.url, announced))):
        yield folder
    yield own
    if start.page and urls.is_remote(own):
        yield from [*above[:1], *above[-2:]]


def _detection(download: Download) -> Detection:
    title = re.search(r"(?m)^# +(.+)", download.text[:2000])
    name = download.url.rpartition("/")[2]
    return Detection(urls.folder(download.url), f"{name} is there", title[1] if title else "")


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    """Return the listed pages. The full text can be large, so it is read only if none is listed."""
    listing = lists.read_lists(site.root, reader)
    lists.warn_of_unread(listing, site.root, reader)
    passages = listing.pages
    parts = [] if passages else read_parts(site.root, listing, reader)[0]
    if named := [part for part in parts if not is_llms_file(part.path)]:
        passages = [next(passages_in(part)) for part in named]
    elif parts:
        for path in dict.fromkeys(part.path for part in parts):
            if full := reader.index(path):
                passages += passages_of(path, split_markdown(full.text, full.url, site.root))
    elif 0 < len(passages) <= _SHORT_LIST_MAX:
        known = {"", *(page_key(passage.url) for passage in passages)}
        linked = (Passage(link.url, link.label) for link in hubs.hub_links(site, reader))
        passages = [*passages, *(each for each in linked if page_key(each.url) not in known)]
    paths = [passage.url for passage in passages]
    return Catalogue(entries_of(passages), paths, complete=listing.complete)


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    """Return the notes in the lists, and the sections of the full text."""
    listing = lists.read_lists(site.root, reader)
    parts, complete = read_parts(site.root, listing, reader)
    if len(parts) > 1 and _is_preface(parts[0]):
        del parts[0]
    sections = [passage for part in parts for passage in passages_in(part)]
    return SearchIndex([*listing.pages, *sections], coverage="catalogue" if complete else "partial")


def _is_preface(part: Part) -> bool:
    """Return whether a part is only the title and summary with which a full text begins."""
    return is_llms_file(part.path) and len(part.text) < 500 and not re.search(r"(?m)^\w", part.text)


def _split(site: Detection, download: Download) -> Page | None:
    is_text = urls.is_remote(site.root) and download.media_type == "text/plain"
    if not download.is_html and (is_text or is_llms_file(download.url)):
        return split_markdown(checked_text(download), download.url, site.root)
    return plain_pages.split(site, download)


def _download(site: Detection, path: str, reader: Reader) -> Download | None:
    """Return a page from the site, or its copy from the full text if something is amiss with it."""
    if is_llms_file(path) and f"{urls.PARTS}/" in path:
        return _piece(site, path, reader)
    try:
        page = plain_pages.fetch_page(site, path, reader, may_be_markdown=True)
    except DocpeekError as error:
        if error.code not in lists.REFUSALS or not _full_text_copy(site, path, reader):
            raise
        page = None
    if page and not is_gone(site, path, page):
        if not (copy := _better_copy(site, path, page, reader)):
            return page
    elif not (copy := _full_text_copy(site, path, reader)):
        return page if path else reader.index(LIST) or reader.index(FULL) or page
    reader.warn(
        "full-text-copy",
        f"Some pages of {site.root} are gone or need a browser, so their text is from {FULL}.",
    )
    return copy


def _piece(site: Detection, path: str, reader: Reader) -> Download | None:
    """Return the page that a piece of the full text was guessed to be, if it has all of its words.

    Otherwise return the piece itself, which is credited to no page.
    """
    if not (piece := _full_text_copy(site, path, reader)):
        return None
    guess = _full_texts(site, reader)[path][1]
    with contextlib.suppress(DocpeekError):  # the piece can answer without it
        page = plain_pages.fetch_page(site, guess, reader, may_be_markdown=True)
        if page and not is_gone(site, guess, page):
            words = words_in("\n".join(map(markdown.unlink, piece.text.splitlines())))
            if words <= words_in(page.text):
                return page
    return piece


def _better_copy(site: Detection, path: str, page: Download, reader: Reader) -> Download | None:
    """Return a page's copy if the site gave another page for it, or left its tabs to scripts."""
    actual = urls.relative(site.root, page.url) or ""
    is_other = page_key(actual) != page_key(path) or _NOTICE.match(page.text[:100])
    if not (is_other or _EMPTY_PANEL.search(page.body)) or not (
        copy := _full_text_copy(site, path, reader)
    ):
        return None
    if is_other:
        return None if adds_little(words_in(copy.text), words_in(page.text)) else copy
    return None if plain_pages.is_richer(site, page, copy) else copy


def _full_texts(site: Detection, reader: Reader) -> dict[str, tuple[str, str]]:
    """Return the full text's copy of each page by its key, with a piece's guessed page."""

    def read(reader: Reader) -> dict[str, tuple[str, str]]:
        found: dict[str, list[Part]] = {}
        for part in read_parts(site.root, lists.read_lists(site.root, reader), reader)[0]:
            found.setdefault(page_key(part.path), []).append(part)
        return {
            key: ("\n\n".join(dict.fromkeys(part.text for part in parts)), parts[0].guess)
            for key, parts in found.items()
        }

    return reader.remember("full text", read)


def _full_text_copy(site: Detection, path: str, reader: Reader) -> Download | None:
    """Return what the full text has of the page at a path, if anything."""
    if not (found := _full_texts(site, reader).get(page_key(path))):
        return None
    return Download(f"{site.root}/{path}", found[0].encode(), "text/markdown", "utf-8")


PROCESSOR = Processor(
    description="sites that publish llms.txt or llms-full.txt",
    detect=_detect,
    probe=_probe,
    catalogue=_catalogue,
    search_index=_search_index,
    download=_download,
    split=_split,
    order=60,
)
