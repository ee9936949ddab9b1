"""Takes llms-full.txt apart into the pages that it was made of.

The file has no fixed structure. A page may state its source in several ways, or be known only by
its title. A *piece* is a stretch of text whose page can only be guessed.
"""

import hashlib
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from docpeek.plugin import Download, Passage, Reader, checkpoint, lazy_pattern, markdown, urls
from docpeek_processors.formats.llms.lists import FULL, LIST, Listing, is_llms_file, page_key
from docpeek_processors.toolkit.links import rebase

_ADDRESS = r"(?P<url>(?:https?://|\.?/)[^\s<>()\[\]\"'`*]*)"
# A line such as `Source: https://example.org/guide`, with any emphasis, or in a comment
_SOURCE_LINE = lazy_pattern(
    rf"(?i)(?:<!--|[>*_\s-])*+(?:source|url|source.url|page.url|canonical(?:.url)?)[*_]*:"
    rf"[*_\s]*(?:\[[^\]]*\]\(|[<`])?{_ADDRESS}[)>`*_\s-]*"
)
# `# Guide (/docs/guide)`
_IN_TITLE = lazy_pattern(rf"(?P<title>#+ .*?) \({_ADDRESS}\)\s*")
# `url: /docs/guide`
_IN_FRONT_MATTER = lazy_pattern(rf"""(?i)\s*(?:url|source|source.url|html): *["']?{_ADDRESS}""")
# A tag around a page, such as `<doc url="/docs/guide">` or `</page>`
_WRAPPER = lazy_pattern(r"</?(?:page|doc)(?: [^<>]*)?>\s*")
_IN_WRAPPER = lazy_pattern(rf"""\b(?:url|src|source)=["']{_ADDRESS}""")
_HEADING = lazy_pattern(r"(#{1,6}) ++(.*\S)")
_RULE = lazy_pattern(r"-{3,}\s*")
# A line that links to more of the same text, such as `[Next Page](/llms-full.txt/1)`
_CONTINUATION = lazy_pattern(
    r"(?m)^[ *_>]*+\[[^\]\n]*+\]\((?=[^\s()]*llms[-_]full\.txt[/?])(?P<url>[^\s()]++)\)[^\w\n]*$"
)
_TEXTS_MAX = 16
_FILES_MAX = 200  # of one text
_FRONT_MATTER_LINES = 40
_GAP_LINES = 4  # between a title and its source


class Part(NamedTuple):
    """Some of a full text, with the path that it is credited to."""

    path: str  # of its page; of the file itself, or of a piece of it, if that is not known
    text: str
    # Of a piece: the page that it is likely to be, which only that page can confirm
    guess: str = ""


class _PageStart(NamedTuple):
    """The line at which a page starts, and the URL that it states as its source."""

    line: int
    source: str = ""


class _Segment(NamedTuple):
    """A stretch of a full text that may be one page."""

    file: str
    text: str
    page: str | None = None  # the one that it states as its source
    title: str = ""  # if it states none
    follows: str = ""  # the page that it may be the rest of


def read_parts(root: str, listing: Listing, reader: Reader) -> tuple[list[Part], bool]:
    """Return the parts of the site's full texts, and whether all of those were read.

    The root's own llms-full.txt is used if there is one, else those that its lists lead to.
    """
    paths = [FULL]
    if not any(downloads := reader.index_each(paths)):
        pages = [page.url for page in listing.pages if is_llms_file(page.url)]
        beside = [path.removesuffix(LIST) + FULL for path in listing.lists if path.endswith(LIST)]
        paths = [p for p in dict.fromkeys([*(listing.texts or beside), *pages]) if p != FULL]
        downloads = reader.index_each(paths[:_TEXTS_MAX])
    texts: dict[str, str] = {}
    for path, full in zip(paths, downloads, strict=False):
        if full and path not in texts:
            texts |= _with_later_files(path, full, root, reader)
    segments = [
        s for path, text in texts.items() for s in _segments(path, text, listing.pages, root)
    ]
    parts = list(_attribute([segment for segment in segments if segment.text], listing.pages))
    return parts, bool(parts) and len(paths) <= _TEXTS_MAX and all(downloads)


def _with_later_files(first: str, full: Download, root: str, reader: Reader) -> dict[str, str]:
    """Return the texts, by path, of a full text and of the files that continue it.

    GitBook starts a new file after 100 pages.
    """
    texts, path = dict[str, str](), first
    while True:
        if not (links := list(_CONTINUATION.finditer(full.text))):
            return texts | {path: full.text}
        continuation = links[-1]
        texts[path] = full.text[: continuation.start()] + full.text[continuation.end() :]
        # By its number alone, since a mirror links to the published site.
        number = re.search(r"\.txt(/\d+)$", continuation["url"])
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


def _segments(file: str, text: str, listed: Sequence[Passage], root: str) -> Iterator[_Segment]:
    """Cut a full text at the sources that it states, or if it states none, at the listed titles."""
    lines = text.splitlines()
    prose = _prose(lines)

    def between(start: int, end: int) -> str:
        return re.sub(r"(\n{2,5}-{3,}){1,2}$", "", "\n".join(lines[start:end]).strip())

    if not (starts := list(_stated_starts(prose, lines))):
        titles = dict(_titles(prose, {page.title for page in listed if "#" not in page.url}))
        for start, end in itertools.pairwise([0, *titles, len(lines)]):
            yield _Segment(file, between(start, end), title=titles.get(start, ""))
        return
    spellings = {page_key(page.url): page.url.partition("#")[0] for page in listed}
    sources = rebase([start.source for start in starts], f"{root}/{file}", root)
    bounds = [*(start.line for start in starts), len(lines)]
    yield _Segment(file, between(0, bounds[0]))
    for source, (start, end) in zip(sources, itertools.pairwise(bounds), strict=True):
        page = file if source is None else spellings.get(page_key(source), source)
        # A further title may start a page that states no source.
        further = [at for at in range(start, end) if prose[at].startswith("# ")][1:]
        yield _Segment(file, between(start, next(iter(further), end)), page=page)
        for at, until in itertools.pairwise([*further, end]):
            title = markdown.plain_line(prose[at][2:].strip())
            yield _Segment(file, between(at, until), title=title, follows=page)


def _attribute(segments: Sequence[_Segment], listed: Sequence[Passage]) -> Iterator[Part]:
    """Yield each segment as a part, credited to its page where that is certain.

    It is certain if the segment states it, or if no other segment and no other page has its title.
    """
    stated = {segment.page for segment in segments}
    pages: defaultdict[str, list[str]] = defaultdict(list)
    for url, title in dict.fromkeys((page.url, page.title) for page in listed):
        if title and "#" not in url and url not in stated:
            pages[title].append(url)
    counts, seen = Counter(segment.title for segment in segments), Counter[str]()
    for segment in segments:
        namesakes, place = pages[segment.title], seen[segment.title]
        seen[segment.title] += 1
        guess = namesakes[place] if place < len(namesakes) else segment.follows
        if segment.page is not None:
            yield Part(segment.page, segment.text)
        elif len(namesakes) == counts[segment.title] == 1 and not segment.follows:
            yield Part(guess, segment.text)
        elif guess and guess != segment.file:
            digest = hashlib.sha256(segment.text.encode(errors="replace")).hexdigest()[:12]
            yield Part(f"{segment.file}{urls.PARTS}/{digest}", segment.text, guess)
        else:
            yield Part(segment.file, segment.text)


def _prose(lines: list[str]) -> list[str]:
    """Return the lines with those of code blocks left blank.

    A fence that one page leaves open does not reach over the next page.
    """
    starts = [
        number
        for number, (title, below) in enumerate(itertools.pairwise(lines))
        if title.startswith("# ") and _SOURCE_LINE.fullmatch(below)
    ]
    pages = itertools.pairwise([0, *starts, len(lines)])
    fences = [fence for start, end in pages for fence in markdown.fences(lines[start:end])]
    return ["" if fence else line for line, fence in zip(lines, fences, strict=True)]


def passages_in(part: Part) -> Iterator[Passage]:
    """Yield a part's sections, roughly. That is enough to choose pages, and quicker than
    converting.
    """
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


def _stated_starts(prose: Sequence[str], lines: list[str]) -> Iterator[_PageStart]:
    """Yield the start of each page that states its source.

    The statements themselves are taken out of `lines`, unless they are front matter.
    """
    last = _PageStart(-1, "?")
    for number, line in enumerate(prose):
        checkpoint()
        start = None
        if _RULE.fullmatch(line):
            start = _front_matter(prose, number, lines)
        elif line.startswith("<") and _WRAPPER.fullmatch(line):
            lines[number] = ""
            named = _IN_WRAPPER.search(line)
            start = named and _PageStart(number, named["url"])
        elif line.startswith("# ") and (found := _IN_TITLE.fullmatch(line)):
            lines[number], start = found["title"], _PageStart(number, found["url"])
        elif found := _SOURCE_LINE.fullmatch(line):
            first = _page_start_for(prose, number)
            if first is not None:
                lines[number], start = "", _PageStart(first, found["url"])
        # A page may state its source twice, as in its front matter and below its title.
        if start and start.line > last.line and page_key(start.source) != page_key(last.source):
            yield (last := start)


def _front_matter(prose: Sequence[str], first: int, lines: list[str]) -> _PageStart | None:
    """Return the start of a page if front matter with a source begins at this line.

    Longer rules around it are changed to `---` in `lines`.
    """
    below = prose[first + 1 : first + _FRONT_MATTER_LINES]
    data = list(itertools.takewhile(lambda line: not _RULE.fullmatch(line), below))
    if not data or data == below or not re.match(r"[\w-]+:", data[0]):
        return None
    if found := next(filter(None, map(_IN_FRONT_MATTER.match, data)), None):
        lines[first] = lines[first + len(data) + 1] = "---"
    return found and _PageStart(first, found["url"])


def _page_start_for(prose: Sequence[str], source: int) -> int | None:
    """Return the line at which the page of a `Source:` line starts.

    Return None if no title is near, since the line is then a citation.
    """
    before = [at for at in range(max(0, source - _GAP_LINES), source) if prose[at].strip()]
    after = [line for line in prose[source + 1 : source + 1 + _GAP_LINES] if line.strip()]
    if before and prose[before[-1]].startswith(("# ", "## ")):
        return before[-1]
    if after and after[0].startswith("# "):
        return source
    # A summary may stand between the title and its source.
    return before[-2] if before[1:] and prose[before[-2]].startswith("# ") else None


def _titles(prose: Sequence[str], listed: Container[str]) -> Iterator[tuple[int, str]]:
    """Yield the line and the title of each heading that starts a page.

    Pages start at the level of heading that most listed titles have.
    """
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
