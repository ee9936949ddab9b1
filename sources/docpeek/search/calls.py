"""Finding the form of a command that a call means, as `file(GLOB_RECURSE)` does."""

import re
from collections import defaultdict

from docpeek.model import markdown
from docpeek.model.memo import lazy_pattern
from docpeek.model.pages import Unit
from docpeek.model.query import checkpoint
from docpeek.sites.site import LocatedSection

# A command, and the keywords in capitals with which its arguments begin
_CALL = lazy_pattern(r"`?([\w.]+) ?\(\s*([A-Z][A-Z\d_]+(?: [A-Z][A-Z\d_]+)*)(?![\w.(])")


def form_called(term: str, command: LocatedSection) -> LocatedSection | None:
    """Return the part of a command's text that defines it with the call's leading keywords."""
    if not (call := _CALL.match(term)):
        return None
    page, keywords = command.page, call[2].split()
    opening = re.compile(rf"[>#\s`*-]*{re.escape(call[1])} ?\(\s*(.*)")
    forms: defaultdict[Unit, list[tuple[int, bool]]] = defaultdict(list)
    for number in range(command.unit.start, min(command.unit.end, len(page.lines))):
        checkpoint()
        if call[1] in page.lines[number] and (
            form := opening.match(markdown.unlink(page.lines[number]))
        ):
            inner = next(unit for unit in reversed(page.units) if unit.start <= number < unit.end)
            forms[inner].append((_shared(keywords, form[1]), bool(re.search(r"[<\[]", form[1]))))

    def worth(unit: Unit) -> tuple[int, bool, float]:
        """Rank a unit's forms. An example lacks placeholders, and a synopsis says little."""
        return *max(forms[unit]), (unit.end - unit.start) / len(forms[unit])

    best = max(forms, key=worth, default=None)
    if not best or best == command.unit or not max(forms[best])[0]:
        return None
    return command._replace(unit=best, entry=page.entry_of(best))


def _shared(keywords: list[str], arguments: str) -> int:
    """Return how many of the keywords the arguments begin with."""
    written = re.findall(r"\w+", arguments)
    pairs = enumerate(zip(keywords, written, strict=False))
    return next(
        (at for at, (one, other) in pairs if one != other), min(len(keywords), len(written))
    )
