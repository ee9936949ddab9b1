"""Anchor text: collects the words around a site's own links, and credits them to their targets."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Sequence

from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.words import stemmed_text
from docpeek.model import markdown, urls
from docpeek.model.layout import Layout
from docpeek.model.pages import Page
from docpeek.model.query import checkpoint

_CONTEXT_CHARACTERS = 110  # to either side of a link, within its sentence
CONTEXTS_MAX = 12  # that one unit keeps

# Maps the path of a linked page to its links, each as an anchor and the stems around the link.
Links = dict[str, list[tuple[str, str]]]


def links_of(page: Page, root: str, *, with_words: bool) -> Links:
    """Return the page's links to pages of its own site.

    A sentence often says plainly what its link is good for. In release notes it does not, so their
    callers turn `with_words` off, and the links in the text then only name their pages.
    """
    if not ((lines := [line for line in page.lines if root in line]) or page.navigation):
        return {}
    relative = functools.cache(functools.partial(urls.relative, root))
    stemmed = functools.cache(stemmed_text)  # the links of one sentence share it
    by_path: defaultdict[str, dict[tuple[str, str], None]] = defaultdict(dict)

    def add(url: str, context: str) -> None:
        checkpoint()
        address, _, anchor = url.partition("#")
        if url.startswith(root) and (path := relative(address)) is not None:
            links = by_path[path]
            if context:
                links[anchor, stemmed(context)] = None

    for line in lines:
        pieces = markdown.split_links(line)  # text, label, URL, text, label, URL, ..., text
        # A line in a table of contents only repeats its target's title.
        is_bare = len(pieces) == 4 and not (pieces[0] + pieces[3]).strip(" -*>")
        targets = pieces[2::3]
        del pieces[2::3]
        for number, url in enumerate(targets):
            add(url, "" if is_bare or not with_words else _sentence_around(pieces, 2 * number + 1))
    for label, url in page.navigation:
        add(url, label)
    return {path: list(links) for path, links in by_path.items()}


def _sentence_around(texts: list[str], at: int) -> str:
    """Return the label `texts[at]` with the nearest words of its sentence on either side."""
    before = "".join(texts[max(0, at - 9) : at])[-_CONTEXT_CHARACTERS:].rpartition(". ")[2]
    after = "".join(texts[at + 1 : at + 10])[:_CONTEXT_CHARACTERS].partition(". ")[0]
    return before + texts[at] + after


def with_inbound_links(
    units: Sequence[UnitFeatures], page: Layout, links: Iterable[Sequence[str]]
) -> list[UnitFeatures]:
    """Return a page's units with the anchor text and the number of the links that point at each.

    `links` are those to the page, as in `Links`.
    """
    by_position: defaultdict[int | None, list[str]] = defaultdict(list)
    contexts_at = functools.cache(lambda anchor: by_position[page.opened_by(anchor)])
    for anchor, context in links:
        contexts_at(anchor).append(context)
    return [
        unit._replace(cited=anchor_text(contexts), citations=len(contexts))
        if (contexts := by_position.get(unit.position))
        else unit
        for unit in units
    ]


def anchor_text(contexts: Iterable[str]) -> str:
    """Return the words around the first few different links to a unit, as its `cited`."""
    return "|".join(list(dict.fromkeys(contexts))[:CONTEXTS_MAX])
