"""A folder of documents in any mix of formats, or a single one."""

from docpeek.plugin import (
    Catalogue,
    Detection,
    Download,
    Entry,
    Processor,
    Reader,
    SearchIndex,
    Start,
    urls,
)
from docpeek_processors.toolkit import file_kinds, plain_pages
from docpeek_processors.toolkit.documents import folders, pages
from docpeek_processors.toolkit.documents.sections import Section, sections_of
from docpeek_processors.toolkit.unread import warn_of_unread

_FRONT_PAGES = """
    README.md index.md readme.md README.rst index.rst index.mdx README.txt index.txt README
    index.ipynb
    """.split()


def _probe(start: Start, reader: Reader) -> Detection | None:
    is_local = urls.is_local(start.url)
    if start.page and (kind := pages.kind_of(start.page)) not in (None, "html"):
        details = {} if is_local else {"file": start.url.rpartition("/")[2]}
        return Detection(urls.folder(start.url), f"it is {pages.NAMES[kind]}", details=details)
    if not (is_local and start.url.endswith("/")):
        return None
    paths = folders.documents_in(reader, start.url)
    if folders.is_html_site(paths, start.page):
        return None
    is_markdown = all(path.lower().endswith(file_kinds.MARKDOWN) for path in paths)
    kind = "Markdown files" if is_markdown else "documents"
    return Detection(start.url, f"the folder holds {len(paths)} {kind}")


def _documents(site: Detection, reader: Reader) -> dict[str, list[Section]]:
    paths = [site.details["file"]] if "file" in site.details else folders.documents_in(reader)
    return folders.without_copies(sections_of(reader, paths))


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    documents = _documents(site, reader)
    entries = [
        Entry(section.title, section.role, path + section.fragment)
        for path, sections in documents.items()
        for section in sections
        if section.title
    ]
    warn_of_unread(reader, reader.files(*file_kinds.READ))
    return Catalogue(entries, list(documents), complete="file" not in site.details)


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    documents = _documents(site, reader)
    passages = [section.passage(path) for path in documents for section in documents[path]]
    return SearchIndex(passages, coverage="partial" if "file" in site.details else "full")


def _download(site: Detection, path: str, reader: Reader) -> Download | None:
    is_folder = not path or path.endswith("/")
    file = _front_page(path, reader) if is_folder else reader.page(path)
    return file and pages.with_includes(file, reader)


def _front_page(folder: str, reader: Reader) -> Download | None:
    index = reader.page(folder) if urls.is_local(reader.absolute(folder)) else None
    if index and not plain_pages.is_shell(index):
        return index
    return next(filter(None, (reader.get(folder + name) for name in _FRONT_PAGES)), None)


PROCESSOR = Processor(
    description="folders of Markdown, reStructuredText, notebooks, plain text and HTML",
    probe=_probe,
    catalogue=_catalogue,
    search_index=_search_index,
    download=_download,
    split=pages.split,
    order=70,
)
