"""Search indexes that are plain lists of texts, and differ in little but their keys."""

import json
import re
from collections.abc import Iterator
from typing import Any

from docpeek.plugin import Passage, Reader
from docpeek_processors.toolkit.data import json_after, parsing, text_of


def search_local(file: str, edition: str, reader: Reader) -> Iterator[Passage]:
    """Docusaurus's: titles, headings, descriptions, keywords and texts. A version has its own."""
    titles, headings, *texts = _data(edition + file, reader) or [{}, {}]
    for each in [*titles.get("documents", ()), *headings.get("documents", ())]:
        yield _passage(each["u"] + each.get("h", ""), each["t"])
    for each in (document for group in texts for document in group["documents"]):
        yield _passage(each["u"] + each.get("h", ""), each.get("s"), each["t"])


def lunr_search(file: str, _: str, reader: Reader) -> Iterator[Passage]:
    data = _data(file, reader) or []
    for each in data["searchDocs"] if isinstance(data, dict) else data:
        yield _passage(each["url"], each["title"], each.get("content"))


def docsy(file: str, _: str, reader: Reader) -> Iterator[Passage]:
    for each in _data(file, reader) or ():
        yield _passage(each["ref"], each["title"], each.get("description"), each.get("body"))


def hextra(script: str, _: str, reader: Reader) -> Iterator[Passage]:
    """Its script names the file. Hugo Book does the same, with one record a page."""
    source = reader.index(script)
    file = re.search(r"[\w-]+\.search-data[\w.]*\.json", source.text if source else "")
    data = _data(file[0], reader) if file else None
    for each in data if isinstance(data, list) else ():
        yield _passage(each["href"], each["title"], each.get("content"))
    for path, page in data.items() if isinstance(data, dict) else ():
        yield _passage(path, page["title"])
        for key, text in page["data"].items():
            anchor, _, heading = key.partition("#")
            yield _passage(f"{path}#{anchor}", heading or page["title"], text)


def just_the_docs(file: str, _: str, reader: Reader) -> Iterator[Passage]:
    for each in (_data(file, reader) or {}).values():
        yield _passage(each["url"], each["title"], each.get("content"))


def pkgdown(file: str, _: str, reader: Reader) -> Iterator[Passage]:
    for each in _data(file, reader) or ():
        if isinstance(path := each.get("path"), str):  # an empty record has lists for its values
            anchor = each["id"] if isinstance(each.get("id"), str) else ""
            title = each.get("what") if anchor else each.get("title")
            yield _passage(f"{path}#{anchor}", title, each.get("text"), each.get("code"))


def documenter(file: str, _: str, reader: Reader) -> Iterator[Passage]:
    script = reader.index(file)
    for each in json_after(script.text, "=")["docs"] if script else ():
        yield _passage(each["location"], each["title"], each["text"])


def _data(file: str, reader: Reader) -> Any:
    download = reader.index(file)
    with parsing(file, reader):
        return json.loads(download.text) if download else None


def _passage(url: str, title: object, *texts: object) -> Passage:
    words = " ".join(text for text in texts if isinstance(text, str))
    return Passage(url.removesuffix("#"), text_of(title) if isinstance(title, str) else "", words)
