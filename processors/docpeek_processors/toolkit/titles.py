"""Entries for the pages and sections that a site lists only by their titles."""

from collections.abc import Iterable

from docpeek.plugin import Entry, Passage


def entry_for(title: str, url: str, priority: int = 1) -> Entry:
    """Return the entry for a page, or for a section if the URL has an anchor."""
    return Entry(title, "section" if "#" in url else "page", url, priority=priority)


def entries_of(passages: Iterable[Passage]) -> list[Entry]:
    """Return an entry for each passage that has a title."""
    return [entry_for(title, url) for url, title, _ in passages if title]
