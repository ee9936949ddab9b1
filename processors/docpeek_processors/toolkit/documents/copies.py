"""Leaving out what only repeats a folder's documents: built pages, and most of llms.txt."""

import contextlib
import itertools
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

from docpeek.plugin import DocpeekError, Download, Reader, checkpoint
from docpeek_processors.toolkit import file_kinds
from docpeek_processors.toolkit.documents.pages import source_text, with_includes
from docpeek_processors.toolkit.documents.sections import (
    Documents,
    Section,
    sections_of,
    without_contents,
)
from docpeek_processors.toolkit.markdown import split_markdown
from docpeek_processors.toolkit.plain import plain_pages

# A path that may be a built page.
_BUILT = r"(?i)(^|/)_?(build|site)/|\.x?html?$"
# A path in a folder that generators write to.
_OUTPUT = r"(?i)(^|/)_?(build|site|html|public|dist|out|book)/"
# A text is a copy if its source has this share of its words.
_SHARE_OF_A_COPY = 0.75
_NAMESAKES_MAX = 20


def without_copies(paths: Sequence[str], reader: Reader) -> list[str]:
    """Return the documents without the built pages that add little to a source of their name."""
    present, sources = set(paths), defaultdict(list)
    paths = [path for path in paths if not _only_displays_others(path, present, reader)]
    for path in paths:
        if not re.search(_BUILT, path):
            sources[_base_name(path)].append(path)

    def namesakes(path: str) -> list[str]:
        # guide/index.html is made from guide.md as often as from guide/index.md.
        names = {_base_name(path), _base_name(re.sub(r"/index\.html$", "", path))}
        return [source for name in names for source in sources.get(name, ())]

    def is_copy(path: str) -> bool:
        checkpoint()
        words, folders = _words_of(built[path]), set(path.split("/"))
        nearest = sorted(namesakes(path), key=lambda one: (len(folders ^ set(one.split("/"))), one))
        for source in nearest[:_NAMESAKES_MAX]:
            known = words_in(source_text(source, reader))
            # A generator adds words of its own.
            if adds_little(words, known) if _is_made_from(path, source) else words <= known:
                return True
        return False

    suspects = [path for path in paths if re.search(_BUILT, path) and namesakes(path)]
    built = sections_of(reader, suspects, "built pages") if suspects else {}
    # One that could not be read has had its warning.
    dropped = {path for path in suspects if path not in built or is_copy(path)}
    return [path for path in paths if path not in dropped]


def _only_displays_others(path: str, paths: Container[str], reader: Reader) -> bool:
    """Return whether a page needs a browser, and only displays documents that are read anyway.

    A front page displays the other documents, and any page its Markdown version.
    """
    if not path.lower().endswith(file_kinds.HTML):
        return False
    if "/index.htm" in f"/{path}" or any(twin in paths for twin in file_kinds.twins_of(path)):
        with contextlib.suppress(DocpeekError):  # converting it will say why
            return bool((file := reader.get(path)) and plain_pages.is_shell(file))
    return False


def _is_made_from(path: str, source: str) -> bool:
    """Return whether a page lies where a generator would write it, given its source's path."""
    folder = path.rpartition("/")[0]
    is_beside = folder in (source.rpartition("/")[0], file_kinds.stem(source))
    return path.lower().endswith(file_kinds.HTML) and bool(is_beside or re.search(_OUTPUT, path))


def adds_little(words: set[str], known: set[str]) -> bool:
    """Return whether so many of the words are known that their text counts as a copy."""
    return len(words & known) >= _SHARE_OF_A_COPY * len(words)


def _base_name(path: str) -> str:
    """Return a file's name without its suffixes, in lower case. A README counts as an index."""
    name = file_kinds.stem(path).rpartition("/")[2].lower()
    return "index" if name == "readme" else name


def _words_of(sections: Sequence[Section]) -> set[str]:
    text = " ".join(f"{each.title if each.fragment else ''} {each.text}" for each in sections)
    return words_in(text)


def words_in(text: str) -> set[str]:
    """Return the distinct words of a text, in lower case."""
    return set(re.findall(r"[^\W_]+", text.lower()))


# What llms.txt and its variants add to the documents that they list or repeat.
# The additions of such a file are a page of their own, and only that page is searched. The file
# itself stays whole, since content IDs name its sections.


_ADDITIONS = "/additions"  # after the file's path, where no real file can be


def is_additions(path: str) -> bool:
    """Return whether a path is that of the page of an llms file's additions."""
    return path.endswith(_ADDITIONS) and file_kinds.is_llms_file(path.removesuffix(_ADDITIONS))


def llms_paths(reader: Reader, folder: str | None = None) -> list[str]:
    """Return the paths of the llms files in a local folder."""
    return list(filter(file_kinds.is_llms_file, reader.files(*file_kinds.READ, folder=folder)))


def llms_additions(documents: Documents, reader: Reader) -> Documents:
    """Return the sections of llms files that say more than those of the same title elsewhere."""
    if not (paths := llms_paths(reader)):
        return {}
    files = sections_of(reader, paths)
    titles = {section.title.lower() for sections in files.values() for section in sections}
    known: dict[str, set[str]] = defaultdict(set)

    def learn(sections: Iterable[Section]) -> None:
        for section in sections:
            checkpoint()
            if (title := section.title.lower()) in titles:
                known[title] |= _words_of([section])

    def is_new(section: Section) -> bool:
        checkpoint()
        return not adds_little(_words_of([section]), known[section.title.lower()])

    learn(itertools.chain.from_iterable(documents.values()))
    additions = {}
    for path in sorted(files):  # llms-full.txt goes first
        if sections := [one for one in files[path] if one.text.strip() and is_new(one)]:
            additions[path + _ADDITIONS] = sections
            learn(sections)
    return additions


def additions_page(path: str, sections: Sequence[Section], reader: Reader) -> Download | None:
    """Return some sections of an llms file as Markdown, under the anchors that they have there."""
    if not (sections and (file := reader.get(path.removesuffix(_ADDITIONS)))):
        return None
    text = with_includes(file, reader).text
    page = without_contents(split_markdown(text, file.url, reader.root or ""))
    wanted = {section.fragment for section in sections}
    starts = [*(unit.start for unit in page.units), len(page.lines)]
    lines = list(page.lines[: starts[0]] if "" in wanted else ())
    for unit, end in zip(page.units, starts[1:], strict=True):
        if f"#{unit.anchor}" in wanted:
            heading, *rest = page.lines[unit.start : end]
            lines += ["", f"{heading} {{#{unit.anchor}}}", *rest]
    body = "\n".join(lines).encode(errors="replace")
    return Download(file.url + _ADDITIONS, body, "text/markdown")
