"""Sites that publish llms.txt or llms-full.txt."""

import re
from collections.abc import Iterator

from docpeek.plugin import (
    Catalogue,
    Detection,
    Download,
    Page,
    Passage,
    Processor,
    Reader,
    SearchIndex,
    Start,
    urls,
)
from docpeek_processors.formats.llms import full_text, pages
from docpeek_processors.formats.llms.full_text import read_parts
from docpeek_processors.formats.llms.lists import (
    FULL,
    LIST,
    is_own_file,
    links_in,
    page_key,
    paths_of,
    read_lists,
    warn_of_unread,
)
from docpeek_processors.toolkit import titles
from docpeek_processors.toolkit.documents import folders
from docpeek_processors.toolkit.file_kinds import checked_text
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.markdown.pages import passages_of, split_markdown
from docpeek_processors.toolkit.plain import hubs, plain_pages

_PAGES_OF_A_SELECTION = 16  # so short a list may leave out pages that the front page links to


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
        listed = paths_of(links_in(download, folder[:-1]), folder[:-1])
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
    """The full text can be large, so it is read here only if no page is listed."""
    listing = read_lists(site.root, reader)
    warn_of_unread(listing, site.root, reader)
    passages = listing.pages
    parts = [] if passages else read_parts(site.root, listing, reader)[0]
    if named := [part for part in parts if not is_own_file(part.path)]:
        passages = [next(full_text.passages_in(part)) for part in named]
    elif parts:
        for path in dict.fromkeys(part.path for part in parts):
            if full := reader.index(path):
                passages += passages_of(path, split_markdown(full.text, full.url, site.root))
    elif 0 < len(passages) <= _PAGES_OF_A_SELECTION:
        known = {"", *(page_key(passage.url) for passage in passages)}
        linked = (Passage(link.url, link.label) for link in hubs.hub_links(site, reader))
        passages = [*passages, *(each for each in linked if page_key(each.url) not in known)]
    paths = [passage.url for passage in passages]
    return Catalogue(titles.entries_of(passages), paths, complete=listing.is_whole)


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    listing = read_lists(site.root, reader)
    parts, is_whole = read_parts(site.root, listing, reader)
    if len(parts) > 1 and _is_preface(parts[0]):
        del parts[0]
    sections = [passage for part in parts for passage in full_text.passages_in(part)]
    return SearchIndex([*listing.pages, *sections], coverage="catalogue" if is_whole else "partial")


def _is_preface(part: full_text.Part) -> bool:
    """A title and a summary before the first page only present the file."""
    return is_own_file(part.path) and len(part.text) < 500 and not re.search(r"(?m)^\w", part.text)


def _split(site: Detection, download: Download) -> Page | None:
    is_text = urls.is_remote(site.root) and download.media_type == "text/plain"
    if not download.is_html and (is_text or is_own_file(download.url)):
        return split_markdown(checked_text(download), download.url, site.root)
    return plain_pages.split(site, download)


PROCESSOR = Processor(
    description="sites that publish llms.txt or llms-full.txt",
    detect=_detect,
    probe=_probe,
    catalogue=_catalogue,
    search_index=_search_index,
    download=pages.download,
    split=_split,
    order=60,
)
