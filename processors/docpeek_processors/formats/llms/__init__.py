"""Sites that publish llms.txt or llms-full.txt."""

import re
from collections.abc import Iterator

from docpeek.plugin import (
    Catalogue,
    Detection,
    DocpeekError,
    Download,
    Entry,
    Page,
    Processor,
    Reader,
    SearchIndex,
    Start,
    urls,
)
from docpeek_processors.formats.llms import full_text
from docpeek_processors.formats.llms.full_text import Part, page_key
from docpeek_processors.formats.llms.lists import (
    FULL,
    LIST,
    Listing,
    is_own_file,
    links_in,
    read_lists,
)
from docpeek_processors.toolkit import plain_pages, twins
from docpeek_processors.toolkit.documents import folders
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.markdown.pages import passages_of, split_markdown

_TEXTS_MAX = 16


def _detect(start: Start, reader: Reader) -> Detection | None:
    if start.page and start.url.endswith((f"/{LIST}", f"/{FULL}")) and not start.page.is_html:
        return _detection(start.page)
    return None


def _probe(start: Start, reader: Reader) -> Detection | None:
    """The nearest list that is about this part of the site, else a full text."""
    own = urls.folder(start.url)
    if not start.is_forced and start.url == own and folders.documents_in(reader, own):
        return None  # on disk, every file can be read, whatever a list says
    for folder in dict.fromkeys(_folders(start)):
        if not (download := _text_at(folder + LIST, reader)):
            continue
        paths = [link.url for link in links_in(download, folder[:-1])]
        branch = "" if folder == start.redirected_from else own.removeprefix(folder).split("/")[0]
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
    """Some hosts give one answer, or lead to one place, whatever they are asked for."""
    download = reader.index(url)
    if not download or download.url != url:
        return None
    return download if re.search(r"^text/|octet-stream$|^$", download.media_type) else None


def _folders(start: Start) -> Iterator[str]:
    """Where the list may be. What the user gave is the site, whichever section it leads to."""
    own, *above = urls.folders_above(start.url)
    if start.redirected_from:
        yield start.redirected_from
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


def _parts(site: Detection, listing: Listing, reader: Reader) -> tuple[list[Part], bool]:
    """Of the root's full text, else of those that are listed; and whether they are all there is."""
    paths = [FULL]
    if not any(downloads := reader.index_each(paths)):
        pages = [page.url for page in listing.pages if is_own_file(page.url)]
        paths = [path for path in dict.fromkeys([*listing.texts, *pages]) if path != FULL]
        downloads = reader.index_each(paths[:_TEXTS_MAX])
    parts = [
        part
        for path, full in zip(paths, downloads, strict=False)
        if full
        for part in full_text.parts_of(full, path, listing.pages, site.root)
    ]
    return parts, bool(parts) and len(paths) <= _TEXTS_MAX and all(downloads)


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    """The full text can be large, so it is read here only if no page is listed."""
    listing = read_lists(site.root, reader)
    passages = listing.pages
    parts = [] if passages else _parts(site, listing, reader)[0]
    if named := [part for part in parts if not is_own_file(part.path)]:
        passages = [next(full_text.passages_in(part)) for part in named]
    elif parts:
        for path in dict.fromkeys(part.path for part in parts):
            if full := reader.index(path):
                passages += passages_of(path, split_markdown(full.text, full.url, site.root))
    entries = [
        Entry(title, "section" if "#" in url else "page", url)
        for url, title, _ in passages
        if title
    ]
    return Catalogue(entries, [passage.url for passage in passages], complete=listing.is_whole)


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    listing = read_lists(site.root, reader)
    parts, is_whole = _parts(site, listing, reader)
    # What stands before the first page only presents the file.
    is_preface = len(parts) > 1 and is_own_file(parts[0].path) and len(parts[0].text) < 500
    sections = [passage for part in parts[is_preface:] for passage in full_text.passages_in(part)]
    return SearchIndex([*listing.pages, *sections], coverage="catalogue" if is_whole else "partial")


def _download(site: Detection, path: str, reader: Reader) -> Download | None:
    """The page or its twin. If the site no longer has it, its part of the full text."""
    try:
        page = twins.best_form(site, path, reader, has_twins=True)
    except DocpeekError as error:
        if error.code in ("refused", "outside-root") and (copy := _copy(site, path, reader)):
            return copy
        raise
    if page and not _is_gone(site, path, page):
        return page
    if copy := _copy(site, path, reader):
        return copy
    return page if path else reader.index(LIST) or reader.index(FULL) or page


def _is_gone(site: Detection, path: str, page: Download) -> bool:
    """Hosts also answer for a missing page with their front page, or by leading away."""
    place = urls.relative(site.root, page.url)
    is_led_away = place is None or (bool(page_key(path)) and not page_key(place))
    is_stand_in = page.is_html and path.endswith((".md", ".mdx")) and place == path
    return is_led_away or is_stand_in or twins.shows_nothing(site, page)


def _copy(site: Detection, path: str, reader: Reader) -> Download | None:
    def texts(reader: Reader) -> dict[str, str]:
        found: dict[str, list[str]] = {}
        for page, text in _parts(site, read_lists(site.root, reader), reader)[0]:
            found.setdefault(page_key(page), []).append(text)
        return {key: "\n\n".join(parts) for key, parts in found.items()}

    if not (text := reader.remember("full text", texts).get(page_key(path))):
        return None
    reader.warn(
        "full-text-copy",
        f"Some pages of {site.root} are gone or need a browser, so their text is from {FULL}.",
    )
    return Download(f"{site.root}/{path}", text.encode(), "text/markdown", "utf-8")


def _split(site: Detection, download: Download) -> Page | None:
    is_text = urls.is_remote(site.root) and download.media_type == "text/plain"
    if not download.is_html and (is_text or is_own_file(download.url)):
        return split_markdown(download.text, download.url, site.root)
    return plain_pages.split(site, download)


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
