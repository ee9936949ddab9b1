"""What a site's own links say about the units that they point at."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Sequence

from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.words import analyse
from docpeek.model import markdown, urls
from docpeek.model.layout import Layout
from docpeek.model.pages import Page
from docpeek.model.query import checkpoint

_REACH = 110  # characters to either side of a link, within its sentence
_CONTEXTS_MAX = 12

# By the path of a page: the anchor of each link to it, and the words around that link.
Links = dict[str, list[tuple[str, str]]]


def links_of(page: Page, root: str, *, with_words: bool) -> Links:
    """A page's links within the site.

    A sentence often says plainly what its link is good for, though not in release notes.
    """
    relative = functools.cache(functools.partial(urls.relative, root))
    analysed = functools.cache(analyse)  # the links of one sentence share it
    found: defaultdict[str, dict[tuple[str, str], None]] = defaultdict(dict)

    def add(url: str, context: str) -> None:
        checkpoint()
        address, _, anchor = url.partition("#")
        if url.startswith(root) and (path := relative(address)) is not None:
            links = found[path]
            if context:
                links[anchor, analysed(context)] = None

    for line in (line for line in page.lines if root in line):
        pieces = markdown.split_links(line)
        # A line in a table of contents only repeats its target's title.
        is_bare = len(pieces) == 4 and not (pieces[0] + pieces[3]).strip(" -*>")
        targets = pieces[2::3]
        del pieces[2::3]
        for number, url in enumerate(targets):
            add(url, "" if is_bare or not with_words else _sentence_around(pieces, 2 * number + 1))
    for label, url in page.navigation:
        add(url, label)
    return {path: list(links) for path, links in found.items()}


def _sentence_around(texts: list[str], at: int) -> str:
    before = "".join(texts[max(0, at - 9) : at])[-_REACH:].rpartition(". ")[2]
    return before + texts[at] + "".join(texts[at + 1 : at + 10])[:_REACH].partition(". ")[0]


def cite(
    units: Sequence[UnitFeatures], page: Layout, links: Iterable[Sequence[str]], citers: int
) -> list[UnitFeatures]:
    """The features of a page's units, with the links that point at each."""
    contexts: defaultdict[int | None, list[str]] = defaultdict(list)
    contexts_at = functools.cache(lambda anchor: contexts[page.opened_by(anchor)])
    for anchor, context in links:
        contexts_at(anchor).append(context)
    return [
        unit._replace(
            cited="|".join(list(dict.fromkeys(found))[:_CONTEXTS_MAX]),
            citations=len(found),
            page_citers=citers,
        )
        for unit in units
        for found in [contexts.get(unit.position, [])]
    ]
