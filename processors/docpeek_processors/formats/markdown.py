"""The processor for a folder of documents in any mix of formats, or for a single document."""

import re

from docpeek.plugin import (
    Catalogue,
    Detection,
    Download,
    Entry,
    Page,
    Processor,
    Reader,
    SearchIndex,
    Start,
    urls,
)
from docpeek_processors.toolkit import file_kinds, openapi
from docpeek_processors.toolkit.documents import copies, cross_references, folders, pages
from docpeek_processors.toolkit.documents.sections import Documents, sections_of
from docpeek_processors.toolkit.plain import plain_pages

_FRONT_PAGES = """
    README.md index.md readme.md README.rst index.rst index.mdx README.txt index.txt README
    index.ipynb llms.txt llms-full.txt
    """.split()
# In a folder with more HTML pages, an API description is only one of a site's downloads.
_PAGES_BESIDE_A_DESCRIPTION = 4
# A line that may be a title or a declaration: after `#`, `<h2>`, `title:` or `..`, or underlined
_TITLE = r"""(?im)^(?:[ \t>"]*+(?:#|<h\d|title\b|\.\. ).*{0}|(?=.*+\n *[^\w\s]{{3}}).*{0})"""


def _probe(start: Start, reader: Reader) -> Detection | None:
    """Return the site for a document that is not HTML, or a local folder that is no HTML site."""
    is_local = urls.is_local(start.url)
    if start.page and (kind := pages.kind_of(start.page)) not in (None, "html"):
        details = {} if is_local else {"file": start.url.rpartition("/")[2]}
        return Detection(urls.folder(start.url), f"it is {pages.NAMES[kind]}", details=details)
    if not (is_local and start.url.endswith("/")):
        return None
    paths = folders.documents_in(reader, start.url)
    # A site with llms files may have text that only they, or its pages' twins, hold.
    is_listed = paths and copies.llms_paths(reader, start.url)
    if not is_listed and folders.is_html_site(paths, start.page):
        is_small = len(paths) <= _PAGES_BESIDE_A_DESCRIPTION
        if is_small and openapi.holds_description(reader, start.url):
            return Detection(start.url, "the folder holds an OpenAPI description")
        return None
    is_markdown = all(path.lower().endswith(file_kinds.MARKDOWN) for path in paths)
    kind = "Markdown files" if is_markdown else "documents"
    return Detection(start.url, f"the folder holds {len(paths)} {kind}")


def _paths(site: Detection, reader: Reader) -> list[str]:
    """Return the paths of the site's documents, without those that copy another."""
    if "file" in site.details:
        return [site.details["file"]]
    return copies.without_copies(folders.documents_in(reader), reader)


def _documents(site: Detection, reader: Reader) -> Documents:
    """Return the sections of each of the site's documents."""
    documents = sections_of(reader, _paths(site, reader))
    return documents | copies.llms_additions(documents, reader)


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    documents = _documents(site, reader)
    return _catalogue_of(site, list(documents), documents, reader)


def _page_list(site: Detection, reader: Reader) -> Catalogue:
    # It takes the titles of all the other documents to tell what an llms file adds.
    paths = list(_documents(site, reader)) if copies.llms_paths(reader) else _paths(site, reader)
    return _catalogue_of(site, paths, {}, reader)


def _shortcut(site: Detection, name: str, reader: Reader) -> Catalogue | None:
    """Return the catalogue with the titles of only those documents that may have a name as one."""
    if not (words := re.findall(r"\w+", name.lower())) or copies.llms_paths(reader):
        return None
    title, paths = re.compile(_TITLE.format(words[-1])), _paths(site, reader)
    texts = ((path, pages.source_text(path, reader)) for path in paths)
    likely = [path for path, text in texts if words[-1] in text.lower() and title.search(text)]
    return _catalogue_of(site, paths, sections_of(reader, likely, "named documents"), reader)


def _catalogue_of(
    site: Detection, paths: list[str], titled: Documents, reader: Reader
) -> Catalogue:
    """Return a catalogue of some pages, with some documents' titles and any API's operations."""
    entries = [
        Entry(section.title, section.role, path + section.fragment)
        for path, sections in titled.items()
        for section in sections
        if section.title
    ]
    file_kinds.warn_of_unread(reader, reader.files(*file_kinds.READ))
    descriptions = openapi.descriptions_in(reader)
    apis = openapi.catalogue_of(descriptions, site.root) if descriptions else Catalogue(())
    return Catalogue(
        [*entries, *apis.entries],
        paths,
        complete="file" not in site.details,
        language=apis.language,
    )


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    """Return the sections of a document on a server. A folder is searched through its index."""
    documents = _documents(site, reader)
    passages = [section.passage(path) for path in documents for section in documents[path]]
    return SearchIndex(passages, coverage="partial")


def _download(site: Detection, path: str, reader: Reader) -> Download | None:
    """Return a document with its includes and cross-references resolved, or a page made of one.

    For a folder, that is its README or the like.
    """
    if copies.is_additions(path):
        return copies.additions_page(path, _documents(site, reader).get(path, ()), reader)
    if part := openapi.download_in_folder(reader, path):
        return part
    is_local, is_folder = urls.is_local(site.root), not path or path.endswith("/")
    # For a folder, a server would give a list of its files.
    file = reader.page(path) if is_local or not is_folder else None
    if not file or (pages.kind_of(file) == "html" and plain_pages.is_shell(file)):
        fronts = [path + name for name in _FRONT_PAGES] if is_folder else []
        twins = file_kinds.twins_of(path) if is_local and path else []
        file = next(filter(None, map(reader.get, [*fronts, *twins])), file)
    return file and cross_references.with_links(pages.with_includes(file, reader), reader)


def _split(site: Detection, download: Download) -> Page | None:
    is_part = f"{urls.PARTS}/" in download.url
    return (openapi.split if is_part else pages.split)(site, download)


PROCESSOR = Processor(
    description="folders of Markdown, reStructuredText, notebooks, text, HTML and OpenAPI",
    probe=_probe,
    catalogue=_catalogue,
    page_list=_page_list,
    shortcut=_shortcut,
    search_index=_search_index,
    download=_download,
    split=_split,
    order=70,
)
