"""OpenAPI 3 and Swagger 2 descriptions as pages: one by itself, or those of a folder.

The pages of `api.yaml` lie below `api.yaml/~part/`. `api_pages.split` splits each of them.
"""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from docpeek.plugin import (
    Catalogue,
    DocpeekError,
    Download,
    Entry,
    Language,
    Passage,
    Reader,
    Spelling,
    checkpoint,
    urls,
)
from docpeek_processors.toolkit import api_pages
from docpeek_processors.toolkit.markdown import pages as markdown_pages
from docpeek_processors.toolkit.markdown_folders import headings_of
from docpeek_processors.toolkit.openapi.bundle import SUFFIXES
from docpeek_processors.toolkit.openapi.description import Description, load
from docpeek_processors.toolkit.openapi.pages import OVERVIEW, definition_of, overview
from docpeek_processors.toolkit.openapi.parsing import is_description
from docpeek_processors.toolkit.openapi.routes import spellings_of
from docpeek_processors.toolkit.openapi.values import line

__all__ = ["SUFFIXES", "catalogue_of", "descriptions_among", "download_in_folder", "passages_of"]
_DOMAIN = "openapi"


def descriptions_among(reader: Reader, paths: Iterable[str]) -> list[Description]:
    """Of these files below the reader's root. One that cannot be read costs a warning."""
    found = []
    for path, is_one in reader.parse_each("openapi signs", paths, is_description).items():
        try:
            found += [load(reader.absolute(path), reader)] if is_one else []
        except DocpeekError as error:
            if error.code not in ("damaged-data", "limit-exceeded"):
                reader.skip(error)
            else:  # it holds until the file changes, so the result may be kept
                reader.warn("unread-declarations", str(error))
    return found


def catalogue_of(descriptions: Sequence[Description], root: str) -> Catalogue:
    """Its language has the other spellings of operations, such as `POST /pets`."""
    entries: list[Entry] = []
    spellings: list[Spelling] = []
    for description in descriptions:
        for each in description.pages.values():
            checkpoint()
            path = _path(description, each.page, root)
            title = "" if each.signature == each.name else each.signature
            entries.append(Entry(each.name, each.role, path, _DOMAIN, title))
            spellings += spellings_of(each, path, description) if each.method else ()
        entries += headings_of(_overview_sections(description, root))
    info = (
        descriptions[0].bundle.follow(descriptions[0].bundle.top.get("info"))
        if descriptions
        else {}
    )
    title, version = (line(info.get(key)) * (not descriptions[1:]) for key in ("title", "version"))
    return Catalogue(entries, (), title, version, language=Language((".",), spellings=spellings))


def passages_of(descriptions: Sequence[Description], root: str) -> list[Passage]:
    passages: list[Passage] = []
    for description in descriptions:
        skimmed = dataclasses.replace(description, is_skimmed=True)
        for each in description.pages.values():
            checkpoint()
            text = " ".join([each.signature, *definition_of(each, skimmed).lines])
            passages.append(Passage(_path(description, each.page, root), each.name, text))
        passages += _overview_sections(description, root)
    return passages


def download_in_folder(reader: Reader, path: str) -> Download | None:
    """The page at a path below a local folder; None if it is no page of a description."""
    if not (file := urls.file_of(path)) or not file.lower().endswith(SUFFIXES):
        return None
    found = descriptions_among(reader, reader.files(*SUFFIXES))
    description = next((each for each in found if each.bundle.url == reader.absolute(file)), None)
    page = path.removeprefix(file + urls.PARTS)[1:]
    return download_of(description, page) if description else None


def download_of(description: Description, page: str) -> Download | None:
    if page in ("", OVERVIEW):
        text = overview(description).encode(errors="replace")
        return Download(description.url_of(OVERVIEW), text, "text/markdown", "utf-8")
    if not (each := description.pages.get(page)):
        return None
    return api_pages.as_download(description.url_of(page), [definition_of(each, description)])


def _overview_sections(description: Description, root: str) -> Iterator[Passage]:
    text = overview(dataclasses.replace(description, is_skimmed=True))
    page = markdown_pages.split_markdown(text, description.url_of(OVERVIEW), root)
    return markdown_pages.passages_of(_path(description, OVERVIEW, root), page)


def _path(description: Description, page: str, root: str) -> str:
    return description.url_of(page).removeprefix(f"{root}/")
