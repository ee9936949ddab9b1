"""Telling a document from a copy of another."""

import re
from collections import defaultdict
from collections.abc import Sequence

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit import file_kinds
from docpeek_processors.toolkit.documents.sections import Documents, Section

_BUILT = r"(?i)(^|/)_?(build|site)/|\.x?html?$"
_OUTPUT = r"(?i)(^|/)_?(build|site|html|public|dist|out|book)/"
_SHARE_OF_A_COPY = 0.75  # of its words, its source has this many
_NAMESAKES_MAX = 20


def without_copies(documents: Documents) -> Documents:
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
        words, folders = words_of(documents[path]), set(path.split("/"))
        nearest = sorted(namesakes, key=lambda one: (len(folders ^ set(one.split("/"))), one))
        return any(
            _repeats(words, words_of(documents[one]), may_add=_is_made_from(path, one))
            for one in nearest[:_NAMESAKES_MAX]
        )

    copies = {path for path in documents if re.search(_BUILT, path) and is_copy(path)}
    return {path: sections for path, sections in documents.items() if path not in copies}


def _repeats(words: set[str], source: set[str], *, may_add: bool) -> bool:
    return adds_little(words, source) if may_add else words <= source


def _is_made_from(path: str, source: str) -> bool:
    """Whether it lies where a generator would write it. A generator adds words of its own."""
    folder = path.rpartition("/")[0]
    is_beside = folder in (source.rpartition("/")[0], file_kinds.stem(source))
    return path.lower().endswith(file_kinds.HTML) and bool(is_beside or re.search(_OUTPUT, path))


def adds_little(words: set[str], known: set[str]) -> bool:
    return len(words & known) >= _SHARE_OF_A_COPY * len(words)


def _name(path: str) -> str:
    name = file_kinds.stem(path).rpartition("/")[2].lower()
    return "index" if name == "readme" else name


def words_of(sections: Sequence[Section]) -> set[str]:
    text = " ".join(f"{each.title if each.fragment else ''} {each.text}" for each in sections)
    return words_in(text)


def words_in(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))
