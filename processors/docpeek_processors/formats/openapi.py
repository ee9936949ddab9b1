"""An OpenAPI or Swagger description: a file, or the page that shows one."""

from docpeek.plugin import (
    Catalogue,
    Detection,
    Download,
    Processor,
    Reader,
    SearchIndex,
    Start,
    urls,
)
from docpeek_processors.toolkit import api_pages, openapi
from docpeek_processors.toolkit.documents import folders
from docpeek_processors.toolkit.file_kinds import HTML
from docpeek_processors.toolkit.openapi.bundle import SUFFIXES
from docpeek_processors.toolkit.openapi.description import Description, load
from docpeek_processors.toolkit.openapi.finding import find_description


def _detect(start: Start, reader: Reader) -> Detection | None:
    if not (found := start.page and find_description(start.page, reader)):
        return None
    url, evidence = found
    if not start.is_forced and _is_one_of_many(start, url, reader):
        return None
    # The root is the file, so that an ID leads straight to it. Where its URL could be taken for
    # a folder's, and so be asked for with a slash, the root says that it is not.
    is_plain = urls.is_local(url) or url.lower().endswith((*SUFFIXES, ".html", "/"))
    return Detection(url if is_plain else url + urls.PARTS, evidence, details={"file": url})


def _is_one_of_many(start: Start, url: str, reader: Reader) -> bool:
    """Whether the viewer is only the front page of a local folder with other documents."""
    if not (start.url.endswith("/") and url.lower().endswith(SUFFIXES)):
        return False
    paths = folders.documents_in(reader, start.url)
    return url.startswith(start.url) and not all(p.lower().endswith(HTML) for p in paths)


def _description(site: Detection, reader: Reader) -> Description:
    url = site.details["file"]
    beside = reader.within(urls.folder(url))
    beside.private = reader.private  # a public description must not lead to a private address
    return load(url, beside)


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    return openapi.catalogue_of([_description(site, reader)], site.root)


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    passages = openapi.passages_of([_description(site, reader)], site.root)
    return SearchIndex(passages, coverage="full")


def _download(site: Detection, path: str, reader: Reader) -> Download | None:
    # Any path that is no part is the location's own, as that of a viewer below the description.
    page = openapi.file_and_page(f"{site.root}/{path}")[1]
    return openapi.download_of(_description(site, reader), page)


PROCESSOR = Processor(
    description="OpenAPI 3 and Swagger 2, as a file or behind Swagger UI, Redoc and the like",
    detect=_detect,
    catalogue=_catalogue,
    search_index=_search_index,
    download=_download,
    split=api_pages.split,
    filters=("role", "domain"),
    order=95,
)
