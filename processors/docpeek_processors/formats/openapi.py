"""An OpenAPI or Swagger description: a file, the page that shows one, or a folder of them."""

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
from docpeek_processors.toolkit.openapi.description import Description, load
from docpeek_processors.toolkit.openapi.finding import find_description
from docpeek_processors.toolkit.unread import warn_of_unread


def _detect(start: Start, reader: Reader) -> Detection | None:
    if not (found := start.page and find_description(start.page, reader)):
        return None
    url, evidence = found
    # The root is the file, so that an ID leads straight to it. Where its URL could be taken for
    # a folder's, and so be asked for with a slash, the root says that it is not.
    is_plain = urls.is_local(url) or url.lower().endswith((*openapi.SUFFIXES, ".html", "/"))
    return Detection(url if is_plain else url + urls.PARTS, evidence, details={"file": url})


def _probe(start: Start, reader: Reader) -> Detection | None:
    paths = [] if start.page else reader.files(*openapi.SUFFIXES, folder=start.url)
    files = (reader.get(start.url + path) for path in paths)
    if any(map(openapi.is_description, filter(None, files))):
        return Detection(start.url, "the folder holds an OpenAPI description")
    return None


def _descriptions(site: Detection, reader: Reader) -> list[Description]:
    if not (url := site.details.get("file")):
        return openapi.descriptions_in(reader)
    beside = reader.within(urls.folder(url))
    beside.private = reader.private  # a public description must not lead to a private address
    return [load(url, beside)]


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    if "file" not in site.details:
        warn_of_unread(reader, ())
    return openapi.catalogue_of(_descriptions(site, reader), site.root)


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    return SearchIndex(openapi.passages_of(_descriptions(site, reader), site.root), coverage="full")


def _download(site: Detection, path: str, reader: Reader) -> Download | None:
    if path and "file" not in site.details:
        return openapi.download_in_folder(reader, path)
    # Any path that is no part is the location's own, as that of a viewer below the description.
    page = openapi.file_and_page(f"{site.root}/{path}")[1]
    return next((openapi.download_of(each, page) for each in _descriptions(site, reader)), None)


PROCESSOR = Processor(
    description="OpenAPI 3 and Swagger 2, as a file or behind Swagger UI, Redoc and the like",
    detect=_detect,
    probe=_probe,
    catalogue=_catalogue,
    search_index=_search_index,
    download=_download,
    split=api_pages.split,
    filters=("role", "domain"),
    order=95,
)
