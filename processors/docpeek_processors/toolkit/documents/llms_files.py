"""What llms.txt and its kin add to the documents of their folder, which they list or repeat.

The additions of such a file are a page of their own, and only that page is searched. The file
itself stays whole, since content IDs name its sections.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence

from docpeek.plugin import Download, Reader, checkpoint
from docpeek_processors.toolkit import file_kinds
from docpeek_processors.toolkit.documents.copies import adds_little, words_of
from docpeek_processors.toolkit.documents.pages import with_includes
from docpeek_processors.toolkit.documents.sections import (
    Documents,
    Section,
    sections_of,
    without_contents,
)
from docpeek_processors.toolkit.markdown.pages import split_markdown

_ADDITIONS = "/additions"  # after the file's path, where no real file can be


def is_additions(path: str) -> bool:
    return path.endswith(_ADDITIONS) and file_kinds.is_for_models(path.removesuffix(_ADDITIONS))


def paths_in(reader: Reader, folder: str | None = None) -> list[str]:
    return list(filter(file_kinds.is_for_models, reader.files(*file_kinds.READ, folder=folder)))


def additions_to(documents: Documents, reader: Reader) -> Documents:
    """The sections that say more than those of the same title elsewhere."""
    if not (paths := paths_in(reader)):
        return {}
    files = sections_of(reader, paths)
    titles = {section.title.lower() for sections in files.values() for section in sections}
    known: dict[str, set[str]] = defaultdict(set)

    def learn(sections: Iterable[Section]) -> None:
        for section in sections:
            checkpoint()
            if (title := section.title.lower()) in titles:
                known[title] |= words_of([section])

    def is_new(section: Section) -> bool:
        checkpoint()
        return not adds_little(words_of([section]), known[section.title.lower()])

    learn(itertools.chain.from_iterable(documents.values()))
    additions = {}
    for path in sorted(files):  # llms-full.txt goes first
        if sections := [one for one in files[path] if one.text.strip() and is_new(one)]:
            additions[path + _ADDITIONS] = sections
            learn(sections)
    return additions


def page_of(path: str, sections: Sequence[Section], reader: Reader) -> Download | None:
    """These sections of a file as Markdown, under the anchors that they have there."""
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
