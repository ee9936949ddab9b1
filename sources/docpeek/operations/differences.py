"""How one object differs between two versions."""

import difflib
from collections.abc import Iterator
from typing import Any

from docpeek.analysis.closeness import QUALIFIED
from docpeek.model import markdown
from docpeek.model.entries import RoleFilter
from docpeek.operations.inventory import inventory_object
from docpeek.rendering.catalogue_results import Difference
from docpeek.search import matching
from docpeek.sites.lookup import at_entry
from docpeek.sites.site import Site

_READABLE_LINES_MAX = 500


def difference_of(
    before: Site, after: Site, term: str, only: RoleFilter, lines_max: int | None
) -> Difference | None:
    had, has = (matching.match_names(site, term, only) for site in (before, after))
    if not all(matches and matches[0].closeness >= QUALIFIED for matches in (had, has)):
        return None
    new = has[0].entry
    old = next((match.entry for match in had if match.entry.name == new.name), had[0].entry)
    sides = at_entry(before, old), at_entry(after, new)
    signatures = [side.unit.signature.splitlines() for side in sides]
    # Link targets hold the version, and so would all differ.
    texts = [[markdown.unlink(line) for line in side.text()] for side in sides]
    text = list(_unified(*texts))
    return Difference(
        inventory_object(before, old),
        inventory_object(after, new),
        "\n".join(_unified(*signatures)),
        "\n".join(text[:lines_max]),
        truncated=lines_max is not None and len(text) > lines_max,
    )


class _Matcher(difflib.SequenceMatcher[str]):
    """difflib's own matching reads best, but its time grows with the square of the lines."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__(None, old, new)
        self._old, self._new = old, new

    def get_opcodes(self) -> list[Any]:
        if min(len(self._old), len(self._new)) <= _READABLE_LINES_MAX:
            return super().get_opcodes()
        from rapidfuzz.distance import Levenshtein

        return Levenshtein.opcodes(self._old, self._new).as_list()


def _unified(old: list[str], new: list[str]) -> Iterator[str]:
    for hunk in _Matcher(old, new).get_grouped_opcodes(1):
        yield f"@@ -{_span(hunk[0][1], hunk[-1][2])} +{_span(hunk[0][3], hunk[-1][4])} @@"
        for tag, old_start, old_end, new_start, new_end in hunk:
            mark = " " if tag == "equal" else "-"
            yield from (mark + line for line in old[old_start:old_end])
            yield from (f"+{line}" for line in new[new_start:new_end] if tag != "equal")


def _span(start: int, end: int) -> str:
    return str(start + 1) if end - start == 1 else f"{start + (end > start)},{end - start}"
