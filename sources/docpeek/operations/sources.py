"""Finds the file in which a result is written, for a person to open in an editor."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from docpeek.apis.code import code_of
from docpeek.model import markdown, urls
from docpeek.model.entries import RoleFilter
from docpeek.model.errors import ContentNotFound
from docpeek.model.text import clean, decode
from docpeek.operations import content_ids
from docpeek.operations.runtime import new_query
from docpeek.search.matching import narrowed_to
from docpeek.settings.folders import cache_folder
from docpeek.sites.site import LocatedSection


class Source(NamedTuple):
    """A file and a line in it. Only a file of the user's own has a path."""

    name: str
    text: str
    line: int
    path: Path | None


def find_source(
    content_id: str, locations: list[str], processor: str | None, *, offline: bool
) -> Source:
    """Return the file behind a content ID. For a page that is not on disk, that is its Markdown."""
    with new_query(processor=processor, offline=offline) as context:
        resolved, name = content_ids.open_id(content_id, locations, context)
        site = narrowed_to(resolved.site, [name], RoleFilter()).for_term(name)
        section = content_ids.look_up(site, name)
        if (symbol := section.declared) and symbol.span and (code := code_of(site)):
            text, url = code.file(symbol.span.file)
            if not text:
                raise ContentNotFound(f"{symbol.span.file} cannot be read here.", site.root)
            return Source(symbol.span.file, clean(text), symbol.span.first_line, users_file(url))
        if path := users_file(section.page.url):
            text = decode(path.read_bytes())
            return Source(path.name, text, _line_of(section, text), path)
        name = f"{Path(section.page.path).stem or 'index'}.md"
        return Source(name, "\n".join(section.page.lines), section.unit.start + 1, None)


def users_file(url: str) -> Path | None:
    """Return the file of a URL, unless it is remote, made by docpeek, or kept in its cache."""
    if not urls.is_local(url):
        return None
    path = urls.to_path(urls.file_of(url) or url)
    path = path / "index.html" if os.path.isdir(path) else path
    is_cached = path.resolve().is_relative_to(cache_folder().resolve())
    return path if os.path.isfile(path) and not is_cached else None


def _line_of(section: LocatedSection, text: str) -> int:
    """Return the line of a file that has a unit's anchor, or else its title; 1 if none does."""

    def words(line: str) -> list[str]:
        return re.findall(r"[^\W_]+", markdown.unlink(line))

    unit, lines = section.unit, list(enumerate(text.split("\n"), 1))
    anchor = re.compile(rf"""(\b(id|name)=["']?|\{{ ?#){re.escape(unit.anchor)}["' >}}]""")
    title = words(unit.signature or unit.title)
    # A list of contents has the title too, and so may earlier sections.
    titled = [n for n, line in lines if words(line) == title and not re.match(r" *[-*] ", line)]
    earlier = sum(u.title == unit.title and u.start < unit.start for u in section.page.units[1:])
    anchored = [n for n, line in lines if unit.anchor and anchor.search(line)]
    mentions = [n for n, line in lines if (unit.signature or unit.title) in line]
    return (anchored or titled[earlier:] or titled or mentions or [1])[0]
