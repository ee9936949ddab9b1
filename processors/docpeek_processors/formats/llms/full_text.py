"""Taking llms-full.txt apart into the pages that it was made of. It has no fixed structure."""

import hashlib
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from docpeek.plugin import Download, Passage, Reader, checkpoint, markdown, urls
from docpeek_processors.formats.llms.lists import FULL, LIST, Listing, is_own_file, page_key
from docpeek_processors.toolkit.links import rebase

_ADDRESS = r"(?P<url>(?:https?://|\.?/)[^\s<>()\[\]\"'`*]*)"
_SOURCE_LINE = re.compile(
    rf"(?i)(?:<!--|[>*_\s-])*+(?:source|url|source.url|page.url|canonical(?:.url)?)[*_]*:"
    rf"[*_\s]*(?:\[[^\]]*\]\(|[<`])?{_ADDRESS}[)>`*_\s-]*"
)
_IN_TITLE = re.compile(rf"(?P<title>#+ .*?) \({_ADDRESS}\)\s*")
_IN_FRONT_MATTER = re.compile(rf"""(?i)\s*(?:url|source|source.url|html): *["']?{_ADDRESS}""")
_WRAPPER = re.compile(r"</?(?:page|doc)(?: [^<>]*)?>\s*")
_IN_WRAPPER = re.compile(rf"""\b(?:url|src|source)=["']{_ADDRESS}""")
_HEADING = re.compile(r"(#{1,6}) ++(.*\S)")
_RULE = re.compile(r"-{3,}\s*")
# A line that leads to more of the same text
_ONWARD = re.compile(
    r"(?m)^[ *_>]*+\[[^\]\n]*+\]\((?=[^\s()]*llms[-_]full\.txt[/?])(?P<url>[^\s()]++)\)[^\w\n]*$"
)
_TEXTS_MAX = 16
_FILES_MAX = 200  # of one text
_FRONT_MATTER_LINES = 40
_GAP_LINES = 4  # between a title and its source


class Part(NamedTuple):
    path: str  # of its page; of the file itself, or of a piece of it, if that is not known
    text: str
    # Of a piece: the page that it is likely to be, which only that page can confirm
    guess: str = ""


class _Start(NamedTuple):
    line: int
    source: str = ""


class _Cut(NamedTuple):
    """A stretch of a full text that may be one page."""

    file: str
    text: str
    page: str | None = None  # the one that it states as its source
    title: str = ""  # if it states none
    follows: str = ""  # the page that it may be the rest of


def read_parts(root: str, listing: Listing, reader: Reader) -> tuple[list[Part], bool]:
    """Of the root's full text, else of its lists'; and whether they are all there is."""
    paths = [FULL]
    if not any(downloads := reader.index_each(paths)):
        pages = [page.url for page in listing.pages if is_own_file(page.url)]
        beside = [path.removesuffix(LIST) + FULL for path in listing.lists if path.endswith(LIST)]
        paths = [p for p in dict.fromkeys([*(listing.texts or beside), *pages]) if p != FULL]
        downloads = reader.index_each(paths[:_TEXTS_MAX])
    texts: dict[str, str] = {}
    for path, full in zip(paths, downloads, strict=False):
        if full and path not in texts:
            texts |= _with_later_files(path, full, root, reader)
    cuts = [cut for path in texts for cut in _cuts(path, texts[path], listing.pages, root)]
    parts = list(_credited([cut for cut in cuts if cut.text], listing.pages))
    return parts, bool(parts) and len(paths) <= _TEXTS_MAX and all(downloads)


def _with_later_files(first: str, full: Download, root: str, reader: Reader) -> dict[str, str]:
    """By path, a full text and the files that it goes on in, as GitBook's does after 100 pages."""
    texts, path = dict[str, str](), first
    while True:
        if not (links := list(_ONWARD.finditer(full.text))):
            return texts | {path: full.text}
        onward = links[-1]
        texts[path] = full.text[: onward.start()] + full.text[onward.end() :]
        # By its number alone, since a mirror links to the published site.
        number = re.search(r"\.txt(/\d+)$", onward["url"])
        path = re.sub(r"/\d+$", "", first) + number[1] if number else ""
        if path in texts:
            return texts
        if not (path and len(texts) < _FILES_MAX and (later := reader.index_each([path])[0])):
            reader.warn(
                "unread-files",
                f"{root}/{first} goes on in {path or 'a further file'}, which was not read. "
                "Run docpeek index to search the pages themselves.",
            )
            return texts
        full = later


def _cuts(file: str, text: str, listed: Sequence[Passage], root: str) -> Iterator[_Cut]:
    """At the sources that it states; if it states none, at the titles that are listed."""
    lines = text.splitlines()
    prose = _prose(lines)

    def between(start: int, end: int) -> str:
        return re.sub(r"(\n{2,5}-{3,}){1,2}$", "", "\n".join(lines[start:end]).strip())

    if not (starts := list(_stated_starts(prose, lines))):
        titles = dict(_titles(prose, {page.title for page in listed if "#" not in page.url}))
        for start, end in itertools.pairwise([0, *titles, len(lines)]):
            yield _Cut(file, between(start, end), title=titles.get(start, ""))
        return
    spellings = {page_key(page.url): page.url.partition("#")[0] for page in listed}
    sources = rebase([start.source for start in starts], f"{root}/{file}", root)
    bounds = [*(start.line for start in starts), len(lines)]
    yield _Cut(file, between(0, bounds[0]))
    for source, (start, end) in zip(sources, itertools.pairwise(bounds), strict=True):
        page = file if source is None else spellings.get(page_key(source), source)
        # A further title may start a page that states no source.
        further = [at for at in range(start, end) if prose[at].startswith("# ")][1:]
        yield _Cut(file, between(start, next(iter(further), end)), page=page)
        for at, until in itertools.pairwise([*further, end]):
            title = markdown.plain_line(prose[at][2:].strip())
            yield _Cut(file, between(at, until), title=title, follows=page)


def _credited(cuts: Sequence[_Cut], listed: Sequence[Passage]) -> Iterator[Part]:
    """A text is a page's if it says so, or if no other text and no other page has its title."""
    stated = {cut.page for cut in cuts}
    pages: defaultdict[str, list[str]] = defaultdict(list)
    for url, title in dict.fromkeys((page.url, page.title) for page in listed):
        if title and "#" not in url and url not in stated:
            pages[title].append(url)
    counts, seen = Counter(cut.title for cut in cuts), Counter[str]()
    for cut in cuts:
        namesakes, place = pages[cut.title], seen[cut.title]
        seen[cut.title] += 1
        guess = namesakes[place] if place < len(namesakes) else cut.follows
        if cut.page is not None:
            yield Part(cut.page, cut.text)
        elif len(namesakes) == counts[cut.title] == 1 and not cut.follows:
            yield Part(guess, cut.text)
        elif guess and guess != cut.file:
            digest = hashlib.sha256(cut.text.encode(errors="replace")).hexdigest()[:12]
            yield Part(f"{cut.file}{urls.PARTS}/{digest}", cut.text, guess)
        else:
            yield Part(cut.file, cut.text)


def _prose(lines: list[str]) -> list[str]:
    """Code is left blank. A fence that one page leaves open does not reach over the next one."""
    starts = [
        number
        for number, (title, below) in enumerate(itertools.pairwise(lines))
        if title.startswith("# ") and _SOURCE_LINE.fullmatch(below)
    ]
    pages = itertools.pairwise([0, *starts, len(lines)])
    fences = [fence for start, end in pages for fence in markdown.fences(lines[start:end])]
    return ["" if fence else line for line, fence in zip(lines, fences, strict=True)]


def passages_in(part: Part) -> Iterator[Passage]:
    """Good enough to choose pages by, and much quicker than converting them."""
    title, texts = "", list[str]()
    lines = part.text.split("\n")
    for line, fence in zip([*lines, "# ."], [*markdown.fences(lines), None], strict=True):
        checkpoint()
        if not fence and (heading := _HEADING.match(line)):
            if title or texts:
                yield Passage(part.path, title, " ".join(texts))
            title, texts = markdown.plain_line(heading[2]), []
        elif line:
            texts.append(markdown.unlink(line))


def _stated_starts(prose: Sequence[str], lines: list[str]) -> Iterator[_Start]:
    """The marks themselves are taken out of the lines, unless they are front matter."""
    last = _Start(-1, "?")
    for number, line in enumerate(prose):
        checkpoint()
        start = None
        if _RULE.fullmatch(line):
            start = _front_matter(prose, number, lines)
        elif line.startswith("<") and _WRAPPER.fullmatch(line):
            lines[number] = ""
            named = _IN_WRAPPER.search(line)
            start = named and _Start(number, named["url"])
        elif line.startswith("# ") and (found := _IN_TITLE.fullmatch(line)):
            lines[number], start = found["title"], _Start(number, found["url"])
        elif found := _SOURCE_LINE.fullmatch(line):
            first = _titled_at(prose, number)
            if first is not None:
                lines[number], start = "", _Start(first, found["url"])
        # A page may state its source twice, as in its front matter and below its title.
        if start and start.line > last.line and page_key(start.source) != page_key(last.source):
            yield (last := start)


def _front_matter(prose: Sequence[str], first: int, lines: list[str]) -> _Start | None:
    """Longer rules around it become the usual ones."""
    below = prose[first + 1 : first + _FRONT_MATTER_LINES]
    data = list(itertools.takewhile(lambda line: not _RULE.fullmatch(line), below))
    if not data or data == below or not re.match(r"[\w-]+:", data[0]):
        return None
    if found := next(filter(None, map(_IN_FRONT_MATTER.match, data)), None):
        lines[first] = lines[first + len(data) + 1] = "---"
    return found and _Start(first, found["url"])


def _titled_at(prose: Sequence[str], source: int) -> int | None:
    """Where the page of a source line starts. Away from a title, such a line is a citation."""
    before = [at for at in range(max(0, source - _GAP_LINES), source) if prose[at].strip()]
    after = [line for line in prose[source + 1 : source + 1 + _GAP_LINES] if line.strip()]
    if before and prose[before[-1]].startswith(("# ", "## ")):
        return before[-1]
    if after and after[0].startswith("# "):
        return source
    # A summary may stand between the title and its source.
    return before[-2] if before[1:] and prose[before[-2]].startswith("# ") else None


def _titles(prose: Sequence[str], listed: Container[str]) -> Iterator[tuple[int, str]]:
    """The lines at which pages start, with their titles: those of the level of most listed ones."""
    headings = [
        (number, len(found[1]), markdown.plain_line(found[2]))
        for number, line in enumerate(prose)
        if line.startswith("#") and (found := _HEADING.match(line))
    ]
    # Each title counts once, since "Overview" may also be a section of every page.
    levels = Counter(level for level, title in {h[1:] for h in headings} if title in listed)
    top = min(levels, key=lambda level: (-levels[level], level), default=0)
    for number, level, title in headings:
        if level <= top:
            yield number, title if level == top else ""
