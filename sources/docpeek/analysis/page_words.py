"""Where each word is on one page, so that a question need not read all of it."""

from collections.abc import Sequence
from typing import NamedTuple

from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.lexicon import WordTable, WrittenWords
from docpeek.analysis.links import Links
from docpeek.analysis.sorted_lines import Postings
from docpeek.model import urls
from docpeek.model.query import checkpoint


class PageWords(NamedTuple):
    """The tables are of `Postings`."""

    heads: bytes  # by a word of their name, headings or opening: places among the page's features
    texts: bytes  # the same for their other words
    links: bytes  # by a word around a link: places in `targets`
    targets: Sequence[tuple[str, str]]  # a page's key and an anchor
    written: WordTable


NO_WORDS = PageWords(b"\n", b"\n", b"\n", (), WrittenWords().table())


def words_on(features: Sequence[UnitFeatures], links: Links, text: str) -> PageWords:
    heads, texts, around_links = Postings(), Postings(), Postings()
    for number, unit in enumerate(features):
        checkpoint()
        heads.add(head := set(f"{unit.title}{unit.context}{unit.lead}".split()), number)
        texts.add(set(unit.body.split()) - head, number)
    contexts: dict[tuple[str, str], list[str]] = {}
    for path, found in links.items():
        for anchor, context in found:
            contexts.setdefault((urls.page_key(path), anchor), []).append(context)
    for number, some in enumerate(contexts.values()):
        checkpoint()
        around_links.add(set("".join(some).split()), number)
    tables = heads.table(), texts.table(), around_links.table()
    return PageWords(*tables, list(contexts), WrittenWords([text]).table())
