"""Taking llms-full.txt apart into the pages that it was made of. It has no fixed structure."""

import itertools
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docpeek.plugin import Download, Passage, Reader, checkpoint, markdown, urls
from docpeek_processors.formats.llms.lists import FULL, LIST, Listing, is_own_file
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
_TEXTS_MAX = 16
_FRONT_MATTER_LINES = 40
_GAP_LINES = 4  # between a title and its source


class Part(NamedTuple):
    path: str  # of its page, or of the file itself if that is not known
    text: str


class _Start(NamedTuple):
    line: int
    source: str = ""


def page_key(path: str) -> str:
    """What a page and its Markdown twin have in common."""
    return re.sub(r"(^|/)index$", "", re.sub(r"(\.html?|\.mdx?)+$", "", urls.page_key(path)))


def read_parts(root: str, listing: Listing, reader: Reader) -> tuple[list[Part], bool]:
    """Of the root's full text, else of its lists'; and whether they are all there is."""
    paths = [FULL]
    if not any(downloads := reader.index_each(paths)):
        pages = [page.url for page in listing.pages if is_own_file(page.url)]
        beside = [path.removesuffix(LIST) + FULL for path in listing.lists if path.endswith(LIST)]
        paths = [p for p in dict.fromkeys([*(listing.texts or beside), *pages]) if p != FULL]
        downloads = reader.index_each(paths[:_TEXTS_MAX])
    parts = [
        part
        for path, full in zip(paths, downloads, strict=False)
        if full
        for part in _parts_of(full, path, listing.pages, root)
    ]
    return parts, bool(parts) and len(paths) <= _TEXTS_MAX and all(downloads)


def _parts_of(full: Download, path: str, listed: Sequence[Passage], root: str) -> list[Part]:
    """By the sources that it states; if it states none, by the titles that are listed."""
    lines = full.text.splitlines()
    prose = _prose(lines)
    if starts := list(_stated_starts(prose, lines)):
        spellings = {page_key(page.url): page.url.partition("#")[0] for page in listed}
        sources = rebase([start.source for start in starts], full.url, root)
        paths = [
            spellings.get(page_key(source), source) if source is not None and start.source else path
            for start, source in zip(starts, sources, strict=True)
        ]
    else:
        starts = list(_titled_starts(prose, listed))
        paths = [start.source or path for start in starts]
    bounds = [0, *(start.line for start in starts), len(lines)]
    parts = zip([path, *paths], bounds, bounds[1:], strict=False)
    texts = ((page, "\n".join(lines[start:end]).strip()) for page, start, end in parts)
    return [Part(page, re.sub(r"\n\n-{3,}$", "", text)) for page, text in texts if text]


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


def _titled_starts(prose: Sequence[str], listed: Sequence[Passage]) -> Iterator[_Start]:
    """Pages of one title come in the list's order. Any other title of that level is unlisted."""
    pages: defaultdict[str, deque[str]] = defaultdict(deque)
    for url, title in dict.fromkeys((page.url, page.title) for page in listed):
        if "#" not in url:
            pages[title].append(url)
    headings = [
        (number, len(found[1]), markdown.plain_line(found[2]))
        for number, line in enumerate(prose)
        if line.startswith("#") and (found := _HEADING.match(line))
    ]
    # Each title counts once, since "Overview" may also be a section of every page.
    levels = Counter(level for level, title in {h[1:] for h in headings} if title in pages)
    top = min(levels, key=lambda level: (-levels[level], level), default=0)
    for number, level, title in headings:
        if level <= top:
            yield _Start(number, pages[title].popleft() if level == top and pages[title] else "")
