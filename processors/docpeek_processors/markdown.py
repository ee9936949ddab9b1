"""A folder of Markdown files, or a single one."""

from collections.abc import Iterator

from docpeek.errors import DocpeekError
from docpeek.fetching import urls
from docpeek.markdown import syntax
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
)
from docpeek_processors.markdown_pages import split_markdown

_SUFFIXES = (".md", ".markdown", ".mdx")
_FRONT_PAGES = ("README.md", "index.md", "readme.md")


def passages_of(path: str, page: Page) -> Iterator[Passage]:
    """Each section with the text up to the next heading, and any text before the first."""
    starts = [*(unit.start for unit in page.units), len(page.lines)]
    if starts[0]:
        yield Passage(path, "", syntax.unlink("\n".join(page.lines[: starts[0]])))
    for unit, end in zip(page.units, starts[1:], strict=True):
        text = " ".join(map(syntax.unlink, page.lines[unit.body : end]))
        yield Passage(f"{path}#{unit.anchor}", unit.title, text)


def _probe(start: Start, reader: Reader) -> Detection | None:
    if start.page and start.page.is_markdown:
        details = {} if urls.is_local(start.url) else {"file": start.url.rpartition("/")[2]}
        return Detection(urls.folder(start.url), "it is a Markdown file", details=details)
    files = [] if start.page else reader.files(*_SUFFIXES, folder=start.url)
    # A built site may carry a stray README, and a repository some stray HTML.
    if files and len(files) >= len(reader.files(".html", folder=start.url)) / 4:
        return Detection(start.url, f"the folder holds {len(files)} Markdown files")
    return None


def _paths(site: Detection, reader: Reader) -> list[str]:
    return [site.details["file"]] if "file" in site.details else reader.files(*_SUFFIXES)


def _passages(site: Detection, reader: Reader) -> Iterator[Passage]:
    for path in _paths(site, reader):
        try:
            if (download := reader.get(path)) and (page := _split(site, download)):
                yield from passages_of(path, page)
        except DocpeekError as error:
            if error.code == "timeout":
                raise
            reader.warn(error.code, str(error))


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    entries = [Entry(title, "section", url) for url, title, _ in _passages(site, reader) if title]
    return Catalogue(entries, _paths(site, reader), complete="file" not in site.details)


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    coverage = "partial" if "file" in site.details else "full"
    return SearchIndex(list(_passages(site, reader)), coverage=coverage)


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
