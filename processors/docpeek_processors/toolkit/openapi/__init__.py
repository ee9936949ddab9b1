"""OpenAPI 3 and Swagger 2 descriptions as pages: one by itself, or those of a folder.

The pages of `api.yaml` lie below `api.yaml/~part/`. `api_pages.split` splits each of them.
"""

import contextlib
import dataclasses
import os
import re
from collections.abc import Iterator, Sequence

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
from docpeek_processors.toolkit.openapi.bundle import SUFFIXES
from docpeek_processors.toolkit.openapi.description import Description, load
from docpeek_processors.toolkit.openapi.pages import OVERVIEW, definition_of, overview
from docpeek_processors.toolkit.openapi.parsing import is_description
from docpeek_processors.toolkit.openapi.routes import spellings_of
from docpeek_processors.toolkit.openapi.values import line
from docpeek_processors.toolkit.titles import entries_of

_DOMAIN = "openapi"
_NAME_OF_ONE = r"(?i)api|swagger|spec"
_UNNAMED_BYTES_MAX = 8 * 2**20  # a larger file with no such name is somebody's data


def holds_description(reader: Reader, folder: str) -> bool:
    for path in _candidates(reader, folder):
        checkpoint()
        with contextlib.suppress(DocpeekError):
            if (file := reader.get(folder + path)) and is_description(file):
                return True
    return False


def descriptions_in(reader: Reader) -> list[Description]:
    """Of the local folder that is the reader's root. One that cannot be read costs a warning."""
    found = []
    for path in _description_paths(reader):
        try:
            found.append(load(reader.absolute(path), reader))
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
        entries += entries_of(_overview_sections(description, root))
    info = descriptions[0].info if len(descriptions) == 1 else {}
    title, version = line(info.get("title")), line(info.get("version"))
    language = Language((".",), spellings=spellings)
    return Catalogue(entries, (), title, version, language=language, lists_all=True)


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
    file, page = file_and_page(path)
    if not file.lower().endswith(SUFFIXES) or file not in _description_paths(reader):
        return None
    return download_of(load(reader.absolute(file), reader), page)


def file_and_page(url: str) -> tuple[str, str]:
    file, _, page = url.partition(f"{urls.PARTS}/")
    return file, page


def download_of(description: Description, page: str) -> Download | None:
    if page in ("", OVERVIEW):
        text = overview(description).encode(errors="replace")
        return Download(description.url_of(OVERVIEW), text, "text/markdown", "utf-8")
    if not (each := description.pages.get(page)):
        return None
    return api_pages.as_download(description.url_of(page), [definition_of(each, description)])


def _description_paths(reader: Reader) -> list[str]:
    paths = _candidates(reader, f"{reader.root}/")
    signs = reader.parse_each("openapi signs", paths, is_description)
    return [path for path, is_one in signs.items() if is_one]


def _candidates(reader: Reader, folder: str) -> list[str]:
    def is_small(path: str) -> bool:
        file = urls.to_path(folder + path)
        return os.path.isfile(file) and os.path.getsize(file) <= _UNNAMED_BYTES_MAX

    paths = reader.files(*SUFFIXES, folder=folder)
    return [path for path in paths if re.search(_NAME_OF_ONE, path) or is_small(path)]


def _overview_sections(description: Description, root: str) -> Iterator[Passage]:
    text = overview(dataclasses.replace(description, is_skimmed=True))
    page = markdown_pages.split_markdown(text, description.url_of(OVERVIEW), root)
    return markdown_pages.passages_of(_path(description, OVERVIEW, root), page)


def _path(description: Description, page: str, root: str) -> str:
    return description.url_of(page).removeprefix(f"{root}/")
