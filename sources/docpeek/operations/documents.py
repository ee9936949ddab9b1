"""What a unit's preview and its extract have in common."""

from typing import NamedTuple

from docpeek.model import ids, roles, version_notes
from docpeek.rendering.results import ContentDocument
from docpeek.sites.lookup import Found

LINE_WIDTH = 300
SIGNATURE_WIDTH = 110


class Size(NamedTuple):
    """The most of each document that the caller wants."""

    lines: int | None
    characters: int | None


def document_of(found: Found, own: list[str], lines_total: int) -> ContentDocument:
    """As yet without content. `own` is the unit's text without the units inside it."""
    entry, unit = found.entry, found.unit
    title = (unit.role == roles.PASSAGE and entry.title) or unit.title
    return ContentDocument(
        ids.encode(found.site.root, entry.object),
        entry.name,
        entry.role,
        found.site.url(entry.url),
        content="",
        lines_total=lines_total,
        truncated=False,
        signature=unit.signature or None,
        title=None if unit.signature else title or None,
        added_in=version_notes.added_in(own),
        deprecated=found.deprecation(own),
        unstable=version_notes.instability(own),
        _is_prose=entry.kind in roles.PROSE,
    )
