"""An inverted index of one page, from which `search.shortlist` picks the units worth ranking."""

from collections.abc import Sequence
from typing import NamedTuple

from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.lexicon import WordTable, WrittenWords
from docpeek.analysis.links import Links
from docpeek.analysis.postings import Postings
from docpeek.model import urls
from docpeek.model.query import checkpoint


class PageWords(NamedTuple):
    """Says where each stem is on a page. The first three fields are tables of `Postings`."""

    heads: bytes  # indices in the page's features, by the stems of a name, heading or opening
    texts: bytes  # the same, by the units' other stems
    links: bytes  # indices in `targets`, by the stems around the links to each
    targets: Sequence[tuple[str, str]]  # what the page links to, as a page's key and an anchor
    written: WordTable  # the page's unstemmed words, for a `Lexicon`


NO_WORDS = PageWords(b"\n", b"\n", b"\n", (), WrittenWords().table())


def words_on(features: Sequence[UnitFeatures], links: Links, text: str) -> PageWords:
    """Return the index of a page, given its units' features, its links and its whole text."""
    heads, texts, around_links = Postings(), Postings(), Postings()
    for number, unit in enumerate(features):
        checkpoint()
        heads.add(head := set(f"{unit.title}{unit.context}{unit.lead}".split()), number)
        texts.add(set(unit.body.split()) - head, number)
    by_target: dict[tuple[str, str], list[str]] = {}
    for path, page_links in links.items():
        for anchor, context in page_links:
            by_target.setdefault((urls.page_key(path), anchor), []).append(context)
    for number, contexts in enumerate(by_target.values()):
        checkpoint()
        around_links.add(set("".join(contexts).split()), number)
    tables = heads.table(), texts.table(), around_links.table()
    return PageWords(*tables, list(by_target), WrittenWords([text]).table())
