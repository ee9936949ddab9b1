"""Telling a folder's own documents from a built site, and from copies of each other."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from docpeek.plugin import Download, Reader, checkpoint
from docpeek_processors.toolkit import file_kinds, plain_pages
from docpeek_processors.toolkit.documents.sections import Section

_STRAY = (
    r"(?i)(^|/)(readme|licen[cs]e|copying|notice|authors|change(s|log)|contributing|code.of.conduct"
    r"|humans|security)[^/]*$"
)
_BUILT = r"(?i)(^|/)_?(build|site)/|\.x?html?$"
_SHARE_OF_A_COPY = 0.75  # of its words, its source has this many
_NAMESAKES_MAX = 20


def documents_in(reader: Reader, folder: str | None = None) -> list[str]:
    return [
        path
        for path in reader.files(*file_kinds.READ, folder=folder)
        if _is_markdown(path) or (file_kinds.kind_of(path) and file_kinds.is_for_readers(path))
    ]


def is_html_site(paths: Sequence[str], front_page: Download | None) -> bool:
    """A built site may carry a README, some downloads, and the sources of its pages."""
    html = {path for path in paths if path.lower().endswith(file_kinds.HTML)}
    if not (others := set(paths) - html):
        return True
    own = [path for path in others if not re.search(_STRAY, path)]
    if not front_page:
        return not own and len(others) < len(html) / 4
    if len(html) == 1 or plain_pages.is_shell(front_page):
        return False
    built = set(map(file_kinds.stem, html))
    return sum(file_kinds.stem(path) not in built for path in own) < len(html) / 4


def without_copies(documents: Mapping[str, list[Section]]) -> dict[str, list[Section]]:
    """Without each built page that has the name of a source and adds little to its words."""
    sources = defaultdict(list)
    for path in documents:
        if not re.search(_BUILT, path):
            sources[_name(path)].append(path)

    def is_copy(path: str) -> bool:
        checkpoint()
        # guide/index.html is made from guide.md as often as from guide/index.md.
        names = {_name(path), _name(re.sub(r"/index\.html$", "", path))}
        namesakes = [source for name in names for source in sources.get(name, ())]
        if not namesakes:
            return False
        words, folders = _words(documents[path]), set(path.split("/"))
        nearest = sorted(namesakes, key=lambda one: (len(folders ^ set(one.split("/"))), one))
        return any(
            len(words & _words(documents[source])) >= _SHARE_OF_A_COPY * len(words)
            for source in nearest[:_NAMESAKES_MAX]
        )

    copies = {path for path in documents if re.search(_BUILT, path) and is_copy(path)}
    return {path: sections for path, sections in documents.items() if path not in copies}


def _is_markdown(path: str) -> bool:
    return path.lower().endswith(file_kinds.MARKDOWN)


def _name(path: str) -> str:
    name = file_kinds.stem(path).rpartition("/")[2].lower()
    return "index" if name == "readme" else name


def _words(sections: Sequence[Section]) -> set[str]:
    text = " ".join(f"{each.title if each.fragment else ''} {each.text}" for each in sections)
    return set(re.findall(r"[^\W\d_]+", text.lower()))
