"""A folder of Markdown files, or a single one."""

from docpeek.plugin import (
    Catalogue,
    Detection,
    Download,
    Page,
    Processor,
    Reader,
    SearchIndex,
    Start,
    urls,
)
from docpeek_processors.toolkit.markdown.pages import split_markdown
from docpeek_processors.toolkit.markdown_folders import SUFFIXES, headings_of, sections_of
from docpeek_processors.toolkit.unread import warn_of_unread

_FRONT_PAGES = ("README.md", "index.md", "readme.md")


def _probe(start: Start, reader: Reader) -> Detection | None:
    if start.page and start.page.is_markdown:
        details = {} if urls.is_local(start.url) else {"file": start.url.rpartition("/")[2]}
        return Detection(urls.folder(start.url), "it is a Markdown file", details=details)
    files = [] if start.page else reader.files(*SUFFIXES, folder=start.url)
    # A built site may carry a stray README, and a repository some stray HTML.
    if files and len(files) >= len(reader.files(".html", folder=start.url)) / 4:
        return Detection(start.url, f"the folder holds {len(files)} Markdown files")
    return None


def _paths(site: Detection, reader: Reader) -> list[str]:
    return [site.details["file"]] if "file" in site.details else reader.files(*SUFFIXES)


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    entries = headings_of(sections_of(reader, paths := _paths(site, reader)))
    warn_of_unread(reader, paths)
    return Catalogue(entries, paths, complete="file" not in site.details)


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    coverage = "partial" if "file" in site.details else "full"
    return SearchIndex(sections_of(reader, _paths(site, reader)), coverage=coverage)


def _download(site: Detection, path: str, reader: Reader) -> Download | None:
    is_folder = not path or path.endswith("/")
    names = [path + name for name in _FRONT_PAGES] if is_folder else [path]
    return next(filter(None, map(reader.get, names)), None)


def _split(site: Detection, download: Download) -> Page | None:
    return split_markdown(download.text, download.url, site.root) if download.is_markdown else None


PROCESSOR = Processor(
    description="folders of Markdown files, split at headings",
    probe=_probe,
    catalogue=_catalogue,
    search_index=_search_index,
    download=_download,
    split=_split,
    order=70,
)
