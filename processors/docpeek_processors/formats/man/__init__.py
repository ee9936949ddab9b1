"""The processor for manual pages: on the manual path, in a folder, or as one file.

A name is found by a search of the roff, without the whole catalogue.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatch
from typing import Any
from urllib.parse import quote

from docpeek.plugin import (
    Catalogue,
    Detection,
    DocpeekError,
    Download,
    Entry,
    Language,
    Page,
    Processor,
    Reader,
    Spelling,
    Start,
    lazy_pattern,
    markdown,
    urls,
)
from docpeek.plugin.apis import Span
from docpeek_processors.formats.man.manual import MANY_PAGES, Manual
from docpeek_processors.formats.man.pages import Roff, page_of, role_of, units_of
from docpeek_processors.toolkit.manual_files import (
    PREFIX,
    PageFile,
    as_words,
    is_page,
    page_file,
    version_of,
)

_NAMESAKES_MAX = 40  # pages that are parsed for a name that many define
# The lines that may be tags: that of a request, or the few after one that starts a paragraph
_TAGS = lazy_pattern(
    r"\n\.(?:(?:IP|It|SS) .*|(?:T[PQ]|[PLH]?P|sp|br)\b.*(?=((?:\n.{0,250}){1,3})))"
)
# Whether a term is a tag's name: as it is, in another case, or with the placeholders filled in
_FITS: tuple[Callable[[str, str], bool], ...] = (
    str.__eq__,
    lambda term, name: term.lower() == name.lower(),
    lambda term, name: "." in name and fnmatch(term.lower(), re.sub("<.*?>", "?*", name.lower())),
)

_Term = tuple[str, str, str, str]  # a unit's name, role, anchor and aliases


def _detect(start: Start, reader: Reader) -> Detection | None:
    """Recognise a page's file. A compressed one is taken at its name, so that damage is told."""
    page = page_file(urls.to_path(start.url).name) if urls.is_local(start.url) else None
    if not (page and start.page):
        return None
    is_packed = not start.url.endswith(page.section) and urls.to_path(start.url).exists()
    if not (is_packed or is_page(start.page.text)):
        return None
    site = Detection(urls.folder(start.url).rstrip("/"), "", details={"page": page.path})
    found = Manual(site, reader.within(site.root)).read(page)
    version = version_of(found[1].text) if found else ""
    return Detection(site.root, "it is a manual page", page.name, version, site.details)


def _probe(start: Start, reader: Reader) -> Detection | None:
    """Recognise a folder of pages, or of folders such as `man1`."""
    if start.page or not urls.is_local(start.url):
        return None
    site = Detection(start.url.rstrip("/"), "it holds manual pages")
    manual = Manual(site, reader.within(site.root))
    return site if next(manual.read_each(manual.pages(), warns=False), None) else None


def _download(site: Detection, path: str, reader: Reader) -> Download | None:
    manual = Manual(site, reader)
    if not ((page := manual.page_at(path)) and (found := manual.read(page))):
        return None
    page, roff = found
    cited = {f"{e.name}.{e.section}": f"{site.root}/{_url_of(e)}" for e in manual.cited(roff)}
    body = json.dumps(roff._replace(references=cited)).encode()
    return Download(f"{site.root}/{_url_of(page)}", body, "application/json")


def _split(site: Detection, download: Download) -> Page:
    return page_of(Roff(*json.loads(download.body)), download.url)


def _source(site: Detection, span: Span, reader: Reader) -> list[str]:
    lines = (
        Manual(site, reader).text_of(span.file).split("\n")[span.first_line - 1 : span.last_line]
    )
    return markdown.code_block("\n".join(lines), "roff") if any(lines) else []


def _url_of(page: PageFile) -> str:
    return quote(page.path, safe="/+", errors="surrogateescape")


def _page_list(site: Detection, reader: Reader) -> Catalogue:
    return _catalogue_of(_page_entries(Manual(site, reader).pages()))


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    manual = Manual(site, reader)
    if len(pages := manual.pages()) > MANY_PAGES:  # their options are left to the shortcut
        return _catalogue_of(_page_entries(pages))
    terms = _terms_by_page(dict(manual.read_each(pages)), manual, reader)
    return _catalogue_of([*_page_entries(pages), *_term_entries(terms)], lists_all=True)


def _shortcut(site: Detection, name: str, reader: Reader) -> Catalogue | None:
    """Return the names of the pages that define a name, with its spelling for each definition."""
    manual = Manual(site, reader)
    pages = manual.pages()
    own, words = _command_in(name.split(), pages, site.project)
    if own and not words:
        entries = _page_entries([page for page in pages if page.name == own[0].name])
        return _catalogue_of(entries, [Spelling(_url_of(page), re.escape(name)) for page in own])
    if not words or (words[1:] and not own):
        return None
    term = words[-1].partition("=")[0]
    sources = dict(filter(None, map(manual.read, own))) or _defining(term, pages, manual)
    terms = _terms_by_page(sources, manual, reader)
    for fits in _FITS[: 1 if term.startswith("-") else None]:  # -c is not -C
        found = [
            Spelling(f"{_url_of(page)}#{anchor}", re.escape(name))
            for page, units in terms.items()
            for _, _, anchor, aliases in units
            if any(fits(term, alias) for alias in aliases.split())
        ]
        if found:
            defining = {page.name for page in terms}
            namesakes = [page for page in pages if page.name in defining]
            return _catalogue_of([*_page_entries(namesakes), *_term_entries(terms)], found)
    return None


def _doubt(site: Detection, name: str, reader: Reader) -> str:
    """Return why a name that no tag defines may exist all the same, or "" if nothing says so."""
    last = "".join(name.split()[-1:]).partition("=")[0]
    if re.fullmatch(r"-([^-].+|\d)", last) or re.search(r"(^| )-\S* [^-]", name):
        return "It may be several options, or one with its value. Ask for each option alone."
    mention = re.compile(_pattern_of(last))

    def read_all(own: Reader) -> dict[str, str]:
        manual = Manual(site, own)
        return {p.path: as_words(_whole(roff)) for p, roff in manual.read_each(manual.pages())}

    with reader.shared("words", read_all) as texts:
        path = next((path for path, text in texts.items() if mention.search(text)), None)
    return f"No entry defines it, but the text of {path} may mean it. Search that." if path else ""


def _catalogue_of(
    entries: list[Entry], spellings: Sequence[Spelling] = (), *, lists_all: bool = False
) -> Catalogue:
    language = Language((), spellings=spellings)
    return Catalogue(entries, language=language, lists_all=lists_all)


def _page_entries(pages: Sequence[PageFile]) -> list[Entry]:
    """Return an entry for each page, and a minor one such as `git add` for a subcommand's."""
    entries = [Entry(page.name, role_of(page.section), _url_of(page), PREFIX) for page in pages]
    commands = {each.name for each in entries if each.role == "command"}
    return entries + [
        each._replace(name=each.name.replace("-", " ", 1), priority=2)
        for each in entries
        if "-" in each.name and each.name.partition("-")[0] in commands
    ]


def _term_entries(terms: dict[PageFile, list[_Term]]) -> Iterable[Entry]:
    for page, units in terms.items():
        for name, role, anchor, aliases in units:
            command, url = name.rpartition(" ")[0], f"{_url_of(page)}#{anchor}"
            for number, alias in enumerate(aliases.split()):
                yield Entry(f"{command} {alias}", role, url, PREFIX, priority=2 if number else 1)


def _terms_by_page(
    sources: dict[PageFile, Roff], manual: Manual, reader: Reader
) -> dict[PageFile, list[_Term]]:
    results = reader.compute_each(_terms_of, list(map(tuple, sources.values())))
    manual.warn_of([each for each in results if isinstance(each, str)])
    pairs = zip(sources, results, strict=False)
    return {page: terms for page, terms in pairs if not isinstance(terms, str)}


def _terms_of(*roff: Any) -> list[_Term] | str:
    """Return a page's terms, or else the message of the limit that it is over."""
    try:
        units = units_of(Roff(*roff))
    except DocpeekError as error:
        if error.code != "limit-exceeded":
            raise
        return str(error)
    return [(unit.name, unit.role, unit.anchor, unit.aliases) for unit in units if unit.aliases]


def _command_in(
    words: list[str], pages: Sequence[PageFile], project: str
) -> tuple[list[PageFile], list[str]]:
    """Return the pages that the first words name, as `git add` or `printf.3` do, and the rest."""
    by_name: dict[str, list[PageFile]] = {}
    for page in pages:
        by_name.setdefault(page.name, []).append(page)
        by_name[f"{page.name}.{page.section}"] = [page]
    for count in range(len(words), 0, -1):
        names = ["-".join(words[:count]), "_".join(words[:count])]
        names += [f"{project}-{names[0]}"] * (count < len(words))
        if found := next(filter(None, map(by_name.get, names)), None):
            return found, words[count:]
    return [], words


def _defining(term: str, pages: Sequence[PageFile], manual: Manual) -> dict[PageFile, Roff]:
    """Return the first pages that seem to have a term in a tag."""
    head = re.sub("^--no-", "", term).lstrip(".").partition(".")[0].lower()
    longest = max(re.findall(r"[^\W_]+", head) or [""], key=len)
    tag = re.compile(rf"(?<![^\W_])(?<!\w-){_pattern_of(term)}(?![\w-])")
    found: dict[PageFile, Roff] = {}
    for page, roff in manual.read_each(manual.skimmed(pages, longest)):
        if longest in (text := _whole(roff)).lower():
            lines = (each[1] or each[0] for each in _TAGS.finditer(text))
            near = "\n".join(each for each in lines if longest in each.lower())
            if tag.search(as_words(near.replace("\\fI", " "))):
                found[page] = roff
        if len(found) == _NAMESAKES_MAX:
            break
    return found


def _pattern_of(term: str) -> str:
    """Return a pattern for the ways in which a page may write a term, or a longer option."""
    if term.startswith("--"):  # it may be negated, and mdoc writes a dash as `Fl`
        return rf"(?:--(?:\[no-\])?|\]|no-|Fl -?){re.escape(re.sub('^--(no-)?', '', term))}"
    if term.startswith("-"):
        return rf"(?:(?<![\w-])-|Fl ){re.escape(term[1:])}(?![^\W_])"
    first, *others = map(re.escape, term.split("."))
    if first and others:  # its other parts may be placeholders, as in `branch.<name>.remote`
        return rf"(?i:{first}\.\S{{0,80}}(?:{others[-1]}|[>*]))"
    return f"(?i:{re.escape(term)})"


def _whole(roff: Roff) -> str:
    return "\n".join([roff.text, *roff.includes.values()])


PROCESSOR = Processor(
    description="Unix manual pages, in the man or mdoc macros",
    detect=_detect,
    probe=_probe,
    catalogue=_catalogue,
    page_list=_page_list,
    shortcut=_shortcut,
    doubt=_doubt,
    download=_download,
    split=_split,
    source=_source,
    order=80,
)
