"""What an extract offers besides its text: the units inside and beside it, and its parts."""

from collections.abc import Sequence

from docpeek.analysis.parts import Parts
from docpeek.model import ids
from docpeek.model.entries import SiteEntry
from docpeek.model.problems import Problem
from docpeek.operations.documents import Size
from docpeek.rendering.results import OutlineItem
from docpeek.sites.lookup import Found

PARTS = "parts"  # the part that lists them all
PARTS_MARK = f"?{PARTS}"  # after an object, it makes the content ID of that list
_ITEMS_MAX = 50
_NAMES_MAX = 100
_ROOM_MIN = 900  # characters. In less, an outline would show too little to choose from


def outline_of(
    found: Found, text: Sequence[str], size: Size, *, is_cut: bool
) -> tuple[OutlineItem, ...]:
    """Units come with their IDs while there is room. Parts need only their names."""
    page, root = found.page, found.site.root
    inside = [page.entries[position] for position in page.layout.children(found.unit) if is_cut]
    entries = [*inside, *members_beside(found)]
    items = [OutlineItem(ids.encode(root, e.object), e.title or e.name) for e in entries]
    if size == (None, None):
        return tuple(items)
    room = size.characters and max(size.characters // 3, min(size.characters, _ROOM_MIN))
    offer = _offer(found, text, entries, room and room - _weight(items[:1])) if is_cut else []
    shown = items[:_ITEMS_MAX]
    while room and shown[1:] and _weight([*shown, *offer]) > room:
        shown.pop()
    if len(shown) < len(items):
        message = (
            f"The outline has the first {len(shown)} of {len(items)} members and sections. "
            f"The part {PARTS!r} lists them all."
        )
        found.site.context.query.warn(Problem("outline-cut", message, root))
    return (*shown, *offer)


def weight_of(outline: Sequence[OutlineItem], size: Size) -> int:
    """What the text gives up for the names in the outline."""
    names = _weight(outline) - sum(len(item.content_id) for item in outline)
    return min(names, (size.characters or 0) // 3)


def members_beside(found: Found) -> list[SiteEntry]:
    """An object's members, where they follow it and so are no part of its text."""
    prefixes = found.site.names.language.member_prefixes(found.entry.name)
    return [
        entry
        for unit, entry in zip(found.page.units, found.page.entries, strict=True)
        if found.unit.signature and unit.start >= found.unit.end and entry.name.startswith(prefixes)
    ]


def parts_beside(found: Found) -> list[str]:
    return _short_names(found, members_beside(found))


def _short_names(found: Found, entries: Sequence[SiteEntry]) -> list[str]:
    return list(dict.fromkeys(found.site.names.language.parts(e.name)[-1] for e in entries))


def _offer(
    found: Found, text: Sequence[str], listed: Sequence[SiteEntry], room: int | None
) -> list[OutlineItem]:
    """One item for all the parts that have no item of their own."""
    parts = Parts(text, found.unit.signature)
    taken = {*_short_names(found, listed), *(entry.title or entry.name for entry in listed)}
    rows = {part.name for part in parts.marked if part.kind == "row" and part.division is not None}
    if listed and (taken | rows).issuperset(parts.terms):  # its sections lead to all of them
        return []
    names = [name for name in parts.names if name not in taken]
    content_id = ids.encode(found.site.root, found.entry.object + PARTS_MARK)
    shown = names[:_NAMES_MAX]
    while room and shown[1:] and len(content_id) + sum(len(name) + 2 for name in shown) > room:
        shown.pop()
    title = PARTS if shown == names else f"{PARTS}, the first {len(shown)} of {len(names)}"
    return [OutlineItem(content_id, title, tuple(shown))] if shown else []


def _weight(items: Sequence[OutlineItem]) -> int:
    return sum(
        len(text) + 2 for item in items for text in (item.content_id, item.name, *item.parts)
    )
