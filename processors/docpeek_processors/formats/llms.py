"""Sites that publish llms.txt or llms-full.txt."""

import re
from collections.abc import Iterator

from docpeek.plugin import (
    Catalogue,
    Detection,
    Download,
    Entry,
    Page,
    Passage,
    Processor,
    Reader,
    SearchIndex,
    Start,
    markdown,
    urls,
)
from docpeek_processors.toolkit import plain_pages
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.links import rebase
from docpeek_processors.toolkit.markdown.pages import passages_of, split_markdown

_LIST, _FULL = "llms.txt", "llms-full.txt"
_FOLDERS_MAX = 3


def _detect(start: Start, reader: Reader) -> Detection | None:
    if start.page and start.url.endswith((f"/{_LIST}", f"/{_FULL}")) and not start.page.is_html:
        return _detection(start.page)
    return None


def _probe(start: Start, reader: Reader) -> Detection | None:
    """The file that the page announces, else the nearest one that lists pages of this folder."""
    announced = signs.find(start, r"""href=["']?([^"'\s<>]{0,500}llms\.txt)""") or "".join(
        re.findall(r"<([^<>]*llms\.txt)>", start.page.links if start.page else "")[:1]
    )
    own, *above = urls.folders_above(start.url)
    above = (
        [] if urls.is_local(own) or not start.page else [*above[: _FOLDERS_MAX - 2], *above[-1:]]
    )
    folders = [own, *above]
    if announced and own.startswith(folder := urls.folder(urls.join(start.url, announced))):
        folders.insert(0, folder)
    for folder in list(dict.fromkeys(folders))[:_FOLDERS_MAX]:
        download = reader.index(folder + _LIST)
        if not download or download.url != folder + _LIST:
            continue
        paths = [urls.page_key(folder + passage.url) for passage in _listed(download, folder[:-1])]
        branch = own.removeprefix(folder).partition("/")[0]
        if any(path.startswith(folder + branch) for path in paths):
            return _detection(download)
    is_bare = not start.page or (start.page.is_html and plain_pages.is_shell(start.page))
    is_named = signs.find(start, r"(llms-full\.txt)")
    download = reader.index(own + _FULL) if is_bare or is_named else None
    return _detection(download) if download else None


def _detection(download: Download) -> Detection:
    title = re.search(r"(?m)^# +(.+)", download.text[:2000])
    name = download.url.rpartition("/")[2]
    return Detection(urls.folder(download.url), f"{name} is there", title[1] if title else "")


def _listed(download: Download, root: str) -> Iterator[Passage]:
    """The pages of this site that the list names, each with its note."""
    stated = re.search(
        r"(?im)^[ >*_-]{0,8}Base URL:[ *_`<]{0,8}(https?://[^\s`*>]+)", download.text
    )
    base = f"{stated[1].rstrip('/')}/" if stated else download.url
    links = [
        (markdown.plain_line(label), url, markdown.plain_line(line))
        for line in markdown.prose(download.text.split("\n"))
        for label, url in markdown.links(line)
    ]
    # A mirror or a folder still lists the addresses of the published site.
    paths = rebase([url for _, url, _ in links], base, root)
    for (label, _, note), path in zip(links, paths, strict=True):
        if path is not None and path not in (_LIST, _FULL):
            yield Passage(path, label, note)


def _passages(site: Detection, reader: Reader, *, with_text: bool) -> tuple[list[Passage], bool]:
    """The listed pages and the sections of the full text, and whether there is a full text."""
    links = reader.index(_LIST)
    passages = list(_listed(links, site.root)) if links else []
    full = reader.index(_FULL) if with_text or not passages else None
    if full:
        sections = list(passages_of(_FULL, split_markdown(full.text, full.url, site.root)))
        passages += _attribute(sections, passages) if passages else sections
    return passages, bool(full)


def _attribute(sections: list[Passage], listed: list[Passage]) -> Iterator[Passage]:
    """The full text's sections, credited to the listed page whose title they follow."""
    pages, page = {passage.title: passage.url for passage in listed}, None
    for section in sections:
        page = pages.pop(section.title, page)
        yield section._replace(url=page or section.url)


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    passages, _ = _passages(site, reader, with_text=False)
    entries = [
        Entry(title, "section" if "#" in url else "page", url)
        for url, title, _ in passages
        if title
    ]
    return Catalogue(entries, [passage.url for passage in passages])


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    passages, has_text = _passages(site, reader, with_text=True)
    return SearchIndex(passages, coverage="catalogue" if has_text else "partial")


def _download(site: Detection, path: str, reader: Reader) -> Download | None:
    """The page; where it is an empty shell or missing, its Markdown twin."""
    download = reader.page(path)
    if download and not (download.is_html and plain_pages.is_shell(download)):
        return download
    stem = path.removesuffix(".html").rstrip("/")
    twins = [f"{path}.md", f"{stem}.md", f"{stem}/index.md"] if path else [_LIST, _FULL]
    return next(filter(None, map(reader.index, dict.fromkeys(twins))), download)


def _split(site: Detection, download: Download) -> Page | None:
    is_own = download.url.endswith((f"/{_LIST}", f"/{_FULL}"))
    if not download.is_html and (
        is_own or (urls.is_remote(site.root) and download.media_type == "text/plain")
    ):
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
