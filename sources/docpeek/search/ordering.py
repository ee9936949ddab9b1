"""The third and fourth steps: one list for all sites, in the order in which it is shown."""

from collections.abc import Iterable

from docpeek.search.scoring import Hit


def merge_sites(sites: Iterable[Iterable[Hit]]) -> list[Hit]:
    """A score means the same on every site. Between equal ones, the site named first wins."""
    return sorted((hit for hits in sites for hit in hits), key=lambda hit: -hit.score)


def reorder(hits: Iterable[Hit]) -> list[Hit]:
    """What the term names goes before what it describes."""
    return sorted(hits, key=lambda hit: not hit.is_named)
