"""The processor for Node.js's own API documentation, whose `all.html` has all of its text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from docpeek.plugin import (
    Catalogue,
    Detection,
    Entry,
    Language,
    Processor,
    Reader,
    SearchIndex,
    Start,
    checkpoint,
    lazy_pattern,
    urls,
)
from docpeek_processors.toolkit import names, reference_pages
from docpeek_processors.toolkit.data import html_passage, html_to_text, text_of
from docpeek_processors.toolkit.html import signs, tree
from docpeek_processors.toolkit.html.dialect import NAME, Dialect
from docpeek_processors.toolkit.html.steps import define
from docpeek_processors.toolkit.plain import catalogues

_ALL = "all.html"
# A heading in all.html: its level, its title, its anchor, and the rest of its markup
_HEADING = lazy_pattern(
    r'<h([1-6])>(.*?)<span><a class="mark" href="#[^"]*" id="([^"]*)">(.*?)</h\1>'
)
# A heading that defines something, such as `Class: <code>net.Server</code>`
_DEFINES = lazy_pattern(
    r"(Class: |Event: |Static method: |Class method: )?(<code>.*</code>)( \(.*\))?"
)
_DOMAIN = "js"
_LANGUAGE = Language((".",), {"event": "member", "constructor": "member"})


class _Section(NamedTuple):
    """A heading in all.html and the HTML below it, with its URL on its own page."""

    url: str
    level: int
    title: str  # as HTML
    text: str


def _prepare(page: LexborHTMLParser) -> None:
    """Mark a page's objects and deprecations, and move each object's history after its text.

    The version that added or deprecated the object stays at its start.
    """
    for heading in page.css("#apicontent :is(h2, h3, h4, h5, h6)"):
        checkpoint()
        found, role = _defined_by(tree.inner(heading).partition("<span>")[0])
        if found:
            define(heading, found, role)
        notes = tree.next_element(heading)
        if notes is None or "api_metadata" not in tree.classes(notes):
            continue
        last = notes
        while (after := tree.next_element(last)) and after.tag not in ("section", *tree.HEADINGS):
            last = after
        for fact in notes.css("span"):
            notes.insert_before(tree.new_element(notes, "p", tree.words(fact)))
        if (history := notes.css_first("details")) is not None:
            last.insert_after(history)
        notes.decompose(recursive=False)
    for note in page.css("#apicontent blockquote, .api_stability"):
        if re.match(r"Stability: 0\b", tree.words(note)):
            note.attrs["class"] = "api_stability_0"


_DIALECT = Dialect(
    main=("#apicontent",),
    drop="a.mark, .srclink, .js-flavor-selector, .js-flavor-toggle",
    notes=".api_stability",
    object_headings=f"[{NAME}]",
    deprecations=".api_stability_0",
    steps=(_prepare,),
)


def _detect(start: Start, reader: Reader) -> Detection | None:
    version = re.search(r"Node\.js v(\d[\w.-]*) (?:Manual & )?Documentation", signs.title(start))
    if not version or signs.find(start, r'(id="apicontent")') is None:
        return None
    evidence = "it is Node.js's API documentation"
    return Detection(urls.folder(start.url), evidence, "Node.js", version[1], is_named=True)


def _sections(reader: Reader) -> Iterator[_Section]:
    """Yield the sections of all.html. Each anchor there starts with the name of its own page."""
    menu, _, html = text_of(reader.get(_ALL)).partition('id="apicontent"')
    pages = sorted(set(re.findall(r'href="([\w-]+)\.html"', menu)), key=len, reverse=True)
    parts = _HEADING.split(html)
    for level, title, anchor, rest, text in zip(*(parts[n::5] for n in range(1, 6)), strict=True):
        checkpoint()
        is_prefixed = anchor.startswith("all_")
        legacy = re.search(r'class="legacy" id="([^"]*)"', rest)
        key = anchor.removeprefix("all_") if is_prefixed or not legacy else legacy[1]
        if page := next((page for page in pages if key.startswith(f"{page}_")), None):
            own = key.removeprefix(f"{page}_") if is_prefixed else key
            yield _Section(f"{page}.html#{own}", int(level), title, text)


def _defined_by(heading: str) -> tuple[list[str], str]:
    """Return the names that a heading introduces, and their role."""
    if numbered := re.match(r"([A-Z]+\d+): ", heading):  # as deprecations are
        return [numbered[1]], "definition"
    if not (parts := _DEFINES.fullmatch(heading.strip())):
        return [], ""
    code = html_to_text(parts[2])
    if code.startswith("-"):
        return names.names_in(code), "option"
    if parts[1] == "Event: ":
        return re.findall(r"[\w:.-]+", code)[:1], "event"
    if not (name := re.match(r"(new )?([A-Za-z_$][\w$.]*(?:\[[\w.@]+\])?)($|[(=\[])", code)):
        return [], ""
    if parts[1] == "Class: " or name[1]:
        return [name[2]], "constructor" if name[1] else "class"
    if "." in name[2]:
        return [name[2]], "method" if name[3] == "(" else "property"
    return [name[2]], "function" if name[3] == "(" else "definition"


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    """Return the pages, modules, objects and sections that the headings of all.html name."""
    entries: list[Entry] = []
    owners: list[tuple[int, str]] = []  # the module and the class around, with their levels
    for url, level, title, text in _sections(reader):
        module = url.partition(".")[0]
        owners = [(r, name) for r, name in owners if r < level]
        found, role = _defined_by(title)
        owner = owners[-1][1] if owners else module
        if not entries or not entries[-1].url.startswith(f"{module}."):
            entries.append(Entry(html_to_text(title), "page", url.partition("#")[0]))
            if re.search(rf"(node:|require\('){module}\b", html_to_text(text)):
                entries.append(Entry(module, "module", url.partition("#")[0], _DOMAIN))
        elif role == "event":
            entries += [Entry(f"{owner}:{name}", role, url, _DOMAIN, priority=2) for name in found]
        elif found:
            entries += [Entry(name, role, url, _DOMAIN, html_to_text(title)) for name in found]
            variable, _, member = found[0].partition(".")
            # A class's members are written after a variable: `server.listen` for `net.Server`.
            if owners and role in ("method", "property") and variable not in (module, owner):
                entries.append(Entry(f"{owner}.{member}", role, url, _DOMAIN, priority=2))
            if role == "class":
                owners.append((level, found[0]))
        else:
            entries.append(Entry(html_to_text(title), "section", url))
    if not entries:
        return catalogues.fallback_catalogue(_ALL, site, reader)
    whole = Entry("View on single page", "listing", _ALL)
    return Catalogue([*entries, whole], language=_LANGUAGE)


def _search_index(site: Detection, reader: Reader) -> SearchIndex | None:
    passages = [html_passage(url, title, text) for url, _, title, text in _sections(reader)]
    return SearchIndex(passages) if passages else None


PROCESSOR = Processor(
    description="Node.js's API documentation, through all.html",
    detect=_detect,
    catalogue=_catalogue,
    search_index=_search_index,
    split=reference_pages.splitter(_DIALECT),
    order=54,
)
