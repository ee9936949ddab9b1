"""Reading a site's changelog, release notes and migration guides as the entries of each version."""

import itertools
import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple
from urllib.parse import unquote

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.categories import is_history, translations_among
from docpeek.apis.language import language_of
from docpeek.model import markdown, roles, urls
from docpeek.model.errors import DocpeekError, ProblemFlag, has_flag
from docpeek.model.memo import lazy_pattern
from docpeek.model.query import checkpoint
from docpeek.packages.versions import version_key
from docpeek.sites.live import LiveSite
from docpeek.sites.site import LocatedSection, Site

# "Migrations" are a database's.
_MIGRATION = r"(?i)(?<![a-z])(migrat(e|ing|ion)|upgrad(e|ing)|porting|deprecations)(?![a-z])"
_NUMBER = r"\d+(?:\.\d+)+(?:[-.]?(?:a|b|rc|alpha|beta|dev|pre|post|next|m)[.-]?\d*)?(?![\w%])"
# A version among other words: `2.1`, `v3` or `4.x`
_VERSION = lazy_pattern(
    rf"(?i)(?<![\w.])(?:v?({_NUMBER})|(?:v|version )(\d+)\b(?!\.\d)|(\d[\d.]*)\.x\b)"
)
# What may follow a version that opens its entries, unlike that in "1.5 times faster"
_AFTER = r"(?![*_\]]* (?!released|on |and )(?-i:[a-z]))"
# A line of plain text that opens a version's entries, in a changelog without headings
_VERSION_LINE = lazy_pattern(
    rf"(?i)[*_=\[ ]*(?:(?:version|release) )?v?({_NUMBER}){_AFTER}[*_\]:]*(?:\W[^.]{{0,40}})?"
)
_DATE = lazy_pattern(r"\b(\d\d?\.\d\d?\.\d{4}|\d{4}\.\d\d\.\d\d(?=.*\d\.\d))\b")
_NOT_YET = lazy_pattern(r"(?i)\W*(unreleased|upcoming|next release|main|master|in development)\b")
UNRELEASED = "99999"  # the version of what is not released, which follows all others
_NO_ENTRY = lazy_pattern(
    r"(?i)#+ .*|\W*|(- )?\W*(un)?released?\b\W*(on |date\W*)?(\w+ )?[\d ,./-]*\W*"
)
_ITEM = lazy_pattern(r"(\\?[-*+]|\d+[.)]) ")
_OWN_LOG = lazy_pattern(r"(?i)(^|/)(change.?log|changes|history|news|releases?)[^/]*$")
_PAGES_MAX = 40


class Versions(NamedTuple):
    """The versions after `old`, up to and with `new`. An empty one sets no bound."""

    old: str
    new: str

    def holds(self, version: str) -> bool:
        return self.follows_old(version) and not self.is_beyond(version)

    def follows_old(self, version: str) -> bool:
        return version_key(version) > version_key(self.old)

    def is_beyond(self, version: str) -> bool:
        """Return whether a version follows `new`. One in development has its release's entries."""
        release, stage, _ = key = version_key(self.new)
        if stage == version_key("0.dev")[1]:
            return version != UNRELEASED and version_key(version)[0] > release
        return bool(self.new) and version_key(version) > key

    def may_hold_series(self, version: str) -> bool:
        """Return whether a page about a version may have entries for these, as 2.1's has 2.1.3."""
        return self.holds(version) or f"{self.old}.".removeprefix("v").startswith(f"{version}.")


class Note(NamedTuple):
    """What one section says of one version."""

    section: LocatedSection
    version: str  # empty for a guide that names none
    headings: Sequence[str]  # from the one that names the version, down to its own
    entries: Sequence[str]  # its list items and paragraphs, each with its code
    is_guide: bool

    @property
    def heading(self) -> str:
        """Its own heading, as Markdown."""
        unit = self.section.unit
        return markdown.unlink(" ".join(self.section.page.lines[unit.start : unit.body]))


def is_migration(text: str) -> bool:
    """Return whether a path, a title or a link is that of a guide to moving between versions."""
    return bool(re.search(_MIGRATION, text))


def notes_in(site: Site, versions: Versions, start: str = "") -> Iterator[Note]:
    """Yield a site's notes from the pages that may have some versions', the newest first.

    `start` is a page that is known to be a changelog.
    """
    site, finished = _documents_of(site), set[str]()
    read = 0
    for path in _pages_of(site, versions, start):
        # Pages such as `changes_14` and `changes_13` are a series, of which the newer will do.
        if (series := re.sub(r"\d+", "0", path)) in finished:
            continue
        if (read := read + 1) > _PAGES_MAX:
            raise DocpeekError(f"Only the newest {_PAGES_MAX} pages of {site.root} were.")
        try:
            page = site.page(path)
        except DocpeekError as error:
            if has_flag(error.code, ProblemFlag.NO_PAGE) or error.code == "missing-page":
                continue
            raise
        yield from (notes := list(_notes_on(site, page, is_log=path == start)))
        is_new = [versions.follows_old(note.version) for note in notes if note.version]
        # A guide may speak of an older version in passing.
        if is_new and not (any if is_migration(path) else all)(is_new):
            finished.add(series)


def _documents_of(site: Site) -> Site:
    """Return a site whose catalogue is quick to make: for a package, that of its documents."""
    language = language_of(site.record.processor) if isinstance(site, LiveSite) else None
    if isinstance(site, LiveSite) and language and (manual := language.manual):
        return site.listed_by(lambda _: manual.catalogue)
    return site.for_term("").without_titles()


def _pages_of(site: Site, versions: Versions, start: str) -> list[str]:
    """Return the pages that are about changes, by their paths or their titles."""
    titles = {e.path: e.title or e.name for e in site.names if e.is_heading and not e.anchor}
    paths = [path for path in site.names.pages if not urls.is_hidden(path)]
    translated, found = translations_among(paths), []
    for path in paths:
        said = unquote(path), titles.get(path, "")
        version = _version_among(said[1]) or _version_among(_stem(path))
        is_about = any(is_history(text) or is_migration(text) for text in said)
        is_original = urls.page_key(path) not in translated
        if is_about and is_original and (not version or versions.may_hold_series(version)):
            found.append(path)
    # Further down, a changelog is that of an example or of another package.
    depth = min((path.count("/") for path in found if _OWN_LOG.search(path)), default=0)
    found = [p for p in found if p.count("/") <= depth or "doc" in p or not _OWN_LOG.search(p)]
    numbers = {path: [-int(n[:20]) for n in re.findall(r"\d+", path)] for path in found}
    found.sort(key=lambda path: (numbers[path], not is_migration(path), path.count("/"), path))
    readmes = [path for path in paths if re.fullmatch(r"(?i)readme(\.\w+)?", path)]
    return list(dict.fromkeys([*filter(None, [start]), *found, *readmes]))


class _Place(NamedTuple):
    """Where a section lies."""

    version: str
    headings: Sequence[str]
    is_log: bool
    is_guide: bool
    is_by_sibling: bool = False  # whether its version is that of a section before it


def _notes_on(site: Site, page: AnalysedPage, *, is_log: bool) -> Iterator[Note]:
    stated = ""
    for unit, place in zip(page.units, _places_on(site, page, is_log), strict=True):
        if not (place.is_guide or place.is_log):
            continue
        section = LocatedSection(site, page, unit, page.entry_of(unit))
        stated = stated if unit.anchor.startswith("line-") else ""  # a long text comes in pieces
        for line, entries in _entries_in(section.text(own=True), is_log=not place.is_guide):
            stated = line or stated
            if entries and (stated or place.version or place.is_guide):
                headings = [stated] if stated else place.headings
                yield Note(section, stated or place.version, headings, entries, place.is_guide)


def _places_on(site: Site, page: AnalysedPage, is_log: bool) -> Iterator[_Place]:
    """Yield the place of each unit. It has the version of the nearest heading that names one."""
    name, path = re.escape(site.record.detection.project or "\0"), unquote(page.path)
    words = rf"(?:(?:version|release|changes|changelog|what.s|new|in|for|{name})\W+)*"
    leading = re.compile(rf"(?i)\W*{words}v?({_NUMBER}){_AFTER}")
    top = _Place(_version_among(_stem(path)), [], is_log or is_history(path), is_migration(path))
    inside = {-1: top}  # by a unit's position, the place that its next child starts from
    for position, (unit, parent) in enumerate(zip(page.units, page.layout.parents, strict=True)):
        checkpoint()
        above = inside[parent]
        title = "" if unit.role == roles.PAGE and not unit.body else unit.title
        is_log, is_guide = above.is_log or is_history(title), above.is_guide or is_migration(title)
        own = found[1] if (found := leading.match(_DATE.sub("", title))) else ""
        # Below a version, "Drop Python 3.8" names no other.
        if not own and (above.is_by_sibling or not above.version):
            own = _version_among(title, is_guide=is_guide)
            own = own or UNRELEASED * bool(is_log and _NOT_YET.match(title))
        headings = [*(() if own else above.headings), *filter(None, [title])]
        inside[position] = place = _Place(own or above.version, headings, is_log, is_guide)
        # Some tools write "Bug Fixes" at the level of the version that it belongs to.
        if own and above.is_log and not is_guide and position:
            inside[parent] = place._replace(is_by_sibling=True)
        yield place


def _entries_in(lines: Sequence[str], *, is_log: bool) -> Iterator[tuple[str, list[str]]]:
    """Yield a section's entries, and then each version that a line of it names with its own."""
    lines, version, entries = _as_prose(lines) if is_log else lines, "", list[list[str]]()
    for number, (line, fence) in enumerate(zip(lines, markdown.fences(lines), strict=True)):
        before = next((each for each in reversed(lines[max(number - 2, 0) : number]) if each), "")
        is_paragraph = line[:1].strip() and not lines[number - 1] and not before.endswith(":")
        if not fence and is_log and (stated := _VERSION_LINE.fullmatch(line.replace("\\", ""))):
            yield version, _joined(entries)
            version, entries = stated[1], []
        elif not entries or (not fence and (_ITEM.match(line) or is_paragraph)):
            entries.append([line])
        else:
            entries[-1].append(line)
    yield version, _joined(entries)


def _as_prose(lines: Sequence[str]) -> list[str]:
    """Return lines without quotes' marks, and without the fences around a plain text's lists."""
    found, lines = [], [re.sub(r"^(> ?)+", "", line) for line in lines]
    for fence, run in itertools.groupby(
        zip(lines, markdown.fences(lines), strict=True), itemgetter(1)
    ):
        block = [line for line, _ in run]
        if fence and block[0] == "```" and any(_ITEM.match(each.lstrip()) for each in block):
            block = [re.sub(r"^\s+(?=[-*+] )", "", line) for line in block if line != "```"]
        found += block
    return found


def _joined(entries: list[list[str]]) -> list[str]:
    texts = (re.sub(r"(?<=\w)\\(?=_)|^\\(?=[-*+] )", "", "\n".join(e).strip()) for e in entries)
    return [text for text in texts if not _NO_ENTRY.fullmatch(text)]


def _version_among(words: str, *, is_guide: bool = True) -> str:
    """Return the first version in a title or a path, or the one that a guide leads to."""
    words = _DATE.sub("", words)
    if not (found := list(_VERSION.finditer(words))):
        return ""
    chosen = found[-1 if is_guide else 0]
    version = "".join(chosen.groups(""))
    if not re.search(r"(?i)from\W+(\w+\W+)?$", words[: chosen.start()]):
        return version
    *same, last = (version_key(version)[0] or (0,))[:2]  # it leads to the next series at least
    return ".".join(map(str, [*same, last + 1]))


def _stem(path: str) -> str:
    return re.sub(r"\.[a-z]{2,8}$", "", unquote(path)).replace("_", " ")
