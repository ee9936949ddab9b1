"""Turns OpenAPI 3 and Swagger 2 descriptions into catalogues, search indexes and pages.

Two processors use it: `openapi` for one description, and `markdown` for those in a folder. The
pages of `api.yaml` lie below `api.yaml/~part/`, and `split` splits each of them.
"""

import contextlib
import dataclasses
import os
import re
from collections.abc import Iterator, Sequence

from docpeek.plugin import (
    Catalogue,
    Detection,
    DocpeekError,
    Download,
    Entry,
    Language,
    Page,
    Passage,
    Reader,
    Spelling,
    checkpoint,
    urls,
)
from docpeek.plugin.apis import as_download, split_definitions
from docpeek_processors.toolkit import markdown as markdown_pages
from docpeek_processors.toolkit.data import as_dict, entries_of
from docpeek_processors.toolkit.openapi import pages
from docpeek_processors.toolkit.openapi.bundle import SUFFIXES
from docpeek_processors.toolkit.openapi.description import OPERATION, ApiObject, Description, load
from docpeek_processors.toolkit.openapi.parsing import HINT, Node, is_description, one_line

_DOMAIN = "openapi"
# In the path of a file that is examined whatever its size
_LIKELY_NAME = r"(?i)api|swagger|spec"
# A larger file is somebody's data, unless it has such a name or starts as a description does.
_UNNAMED_BYTES_MAX, _START_BYTES = 8 * 2**20, 2**18

# What may stand for a path parameter: a placeholder in any style (`{id}`, `<id>`, `:id`, `$ID`) or
# a value with a digit. A plain word may be a path that does not exist.
_VALUE = r"(?=[{<:$]|[^/?]*\d)[^/?]+"
_HOST = r"(?:https?:)?//[^/]*"


def holds_description(reader: Reader, folder: str) -> bool:
    """Return whether a local folder holds an API description."""
    for path in _candidates(reader, folder):
        checkpoint()
        with contextlib.suppress(DocpeekError):
            if (file := reader.get(folder + path)) and is_description(file):
                return True
    return False


def descriptions_in(reader: Reader) -> list[Description]:
    """Return the descriptions in the local folder that is the reader's root.

    One that cannot be read is left out, with a warning.
    """
    found = []
    for path in _description_paths(reader):
        try:
            found.append(load(reader.absolute(path), reader))
        except DocpeekError as error:
            if error.code not in ("damaged-data", "limit-exceeded"):
                reader.skip(error)
            else:  # the error lasts until the file changes, so the result may be cached
                reader.warn("unread-declarations", str(error))
    return found


def catalogue_of(descriptions: Sequence[Description], root: str) -> Catalogue:
    """Return the catalogue of the descriptions' operations, schemas and overview sections.

    Its language has the other spellings of operations, such as `POST /pets`.
    """
    entries: list[Entry] = []
    spellings: list[Spelling] = []
    for description in descriptions:
        for obj in description.pages.values():
            checkpoint()
            path = _path(description, obj.page, root)
            title = "" if obj.signature == obj.name else obj.signature
            entries.append(Entry(obj.name, obj.role, path, _DOMAIN, title))
            spellings += _spellings(obj, path, description) if obj.method else ()
        entries += entries_of(_overview_sections(description, root))
    info = descriptions[0].info if len(descriptions) == 1 else {}
    title, version = one_line(info.get("title")), one_line(info.get("version"))
    language = Language((".",), spellings=spellings)
    return Catalogue(entries, (), title, version, language=language, lists_all=True)


def passages_of(descriptions: Sequence[Description], root: str) -> list[Passage]:
    """Return the searchable text of every page of the descriptions."""
    passages: list[Passage] = []
    for description in descriptions:
        brief = dataclasses.replace(description, words_only=True)
        for obj in description.pages.values():
            checkpoint()
            text = " ".join([obj.signature, *pages.definition_of(obj, brief).lines])
            passages.append(Passage(_path(description, obj.page, root), obj.name, text))
        passages += _overview_sections(description, root)
    return passages


def download_in_folder(reader: Reader, path: str) -> Download | None:
    """Return the page at a path below a local folder, or None if it belongs to no description."""
    file, _, page = path.partition(f"{urls.PARTS}/")
    if not file.lower().endswith(SUFFIXES) or file not in _description_paths(reader):
        return None
    return download_of(load(reader.absolute(file), reader), page)


def download_of(description: Description, page: str) -> Download | None:
    """Return one of a description's pages, such as `schemas/Pet`, or None if there is none."""
    if page in ("", pages.OVERVIEW):
        text = pages.overview(description).encode(errors="replace")
        return Download(description.url_of(pages.OVERVIEW), text, "text/markdown", "utf-8")
    if not (obj := description.pages.get(page)):
        return None
    return as_download(description.url_of(page), [pages.definition_of(obj, description)])


def split(site: Detection, download: Download) -> Page:
    """Return a file that `download_of` made as a page. Only the overview is Markdown."""
    if download.is_markdown:
        return markdown_pages.split_markdown(download.text, download.url, site.root)
    return split_definitions(site, download)


def _description_paths(reader: Reader) -> list[str]:
    """Return the paths of the descriptions below the reader's root."""
    paths = _candidates(reader, f"{reader.root}/")
    verdicts = reader.parse_each("openapi signs", paths, is_description)
    return [path for path, is_one in verdicts.items() if is_one]


def _candidates(reader: Reader, folder: str) -> list[str]:
    """Return the paths of the JSON and YAML files in a folder that are worth examining."""

    def may_be_one(path: str) -> bool:
        if not os.path.isfile(file := urls.to_path(folder + path)):
            return False
        if os.path.getsize(file) > _UNNAMED_BYTES_MAX:
            with contextlib.suppress(OSError), file.open("rb") as data:  # the reader will say why
                return bool(re.search(HINT, data.read(_START_BYTES).replace(b"\0", b"")))
        return True

    paths = reader.files(*SUFFIXES, folder=folder)
    return [path for path in paths if re.search(_LIKELY_NAME, path) or may_be_one(path)]


def _overview_sections(description: Description, root: str) -> Iterator[Passage]:
    text = pages.overview(dataclasses.replace(description, words_only=True))
    page = markdown_pages.split_markdown(text, description.url_of(pages.OVERVIEW), root)
    return markdown_pages.passages_of(_path(description, pages.OVERVIEW, root), page)


def _path(description: Description, page: str, root: str) -> str:
    """Return the path of a description's page below the site's root."""
    return description.url_of(page).removeprefix(f"{root}/")


def _spellings(obj: ApiObject, url: str, description: Description) -> Iterator[Spelling]:
    """Yield patterns for the ways in which people write an operation.

    Examples are `post /pets`, `/v1/pets/:id` and `GET /pets/42`.
    """
    item, operation = pages.operation_at(obj, description)
    # An `operationId` that several operations share is the name of none, but finds them all.
    if (identifier := one_line(operation.get("operationId"))) not in ("", obj.name):
        yield Spelling(url, re.escape(identifier), [identifier])
    method, key = rf"(?:(?i:{re.escape(obj.method)})\s+)?", one_line(obj.key)
    if obj.role != OPERATION:
        yield Spelling(url, method + re.escape(key), [key])
        return
    servers = pages.servers_of(description.bundle.top, item, operation)
    bases = "|".join(dict.fromkeys(re.escape(base) for base in map(_base_path, servers) if base))
    segments = key.strip("/").split("/")
    path = "/".join(map(_segment_pattern, segments))
    # Only after a method may the first slash be left out: a bare word is no path.
    start = rf"{method}(?:{_HOST})?(?:{bases})?(?:/|(?<=\s))"
    yield Spelling(url, rf"{start}{path}/?(?:\?.*)?", [s for s in segments if "{" not in s])


def _base_path(server: Node) -> str:
    """Return the path of a server's URL, with its variables at their defaults."""
    url = one_line(server.get("url"))
    for name, variable in as_dict(server.get("variables")).items():
        url = url.replace(f"{{{name}}}", one_line(as_dict(variable).get("default")), 1)
    return re.sub(f"^{_HOST}", "", url).rstrip("/")


def _segment_pattern(segment: str) -> str:
    """Return a pattern for one segment of an operation's path, such as `pets` or `{id}.json`."""
    if "{" not in segment:
        return re.escape(segment)
    before, after = segment.partition("{")[0], segment.rpartition("}")[2]
    # Atomic, or a path of many placeholders would be tried in every combination.
    return rf"{re.escape(before)}(?>(?:{_VALUE}|([^/?]+)){re.escape(after)}(?![^/?]))"
