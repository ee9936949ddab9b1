"""Leaving out what a site would show twice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from docpeek.analysis.identifiers import respelt, segments, unnumbered
from docpeek.model import markdown
from docpeek.model.query import checkpoint
from docpeek.search.scoring import Hit
from docpeek.sites.lookup import Found

_OPENING = 60  # characters
_VERY_NAME = 1.0  # a name this close is shown even if its text is a copy


def without_repeats(hits: Iterable[Hit]) -> Iterator[tuple[Hit, Found]]:
    """Repeats are one unit under two names, one text on two pages, and a heading over a hit.

    So is an overload that starts with the words of another, unless the term names it.
    """
    by_site: defaultdict[str, set[object]] = defaultdict(set)
    for hit in hits:
        checkpoint()
        if not (found := hit.load()):
            continue
        site, page, unit, entry = found
        seen = by_site[site.root]
        lines = page.lines[unit.body : min(unit.end, unit.body + 12)]
        words = " ".join(unnumbered(markdown.unlink(line).lstrip("# ")) for line in lines)
        place, end = (page.path, unit.start, unit.end), (page.path, unit.end)
        # Two classes may inherit one method, and whoever names it wants to see both.
        parts = segments(respelt(unnumbered(entry.name), site.names.language))
        name = parts[-2 if hit.is_named else -1 :]
        is_very_name = hit.is_named and hit.score >= _VERY_NAME
        is_copy = len(words) > 80 and (*name, words) in seen and not is_very_name
        opening = page.path, entry.name, words[:_OPENING]
        is_copy |= not hit.is_named and bool(unit.signature) and opening in seen
        if not (place in seen or is_copy or (end in seen and not found.text(own=True))):
            yield hit, found
        seen |= {place, end, (*name, words), (name[-1], words), opening}
