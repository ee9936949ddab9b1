"""The `compare` operation: what changed between two versions, and what could not be seen."""

import dataclasses
import difflib
import functools
import os
from collections.abc import Iterator, Sequence
from typing import Any

from docpeek.analysis.identifiers import QUALIFIED, fold_identifier
from docpeek.apis.diff.changes import Changes, changes_of
from docpeek.apis.diff.names import NameChanges, Pair, list_members, name_changes
from docpeek.apis.diff.signatures import SELDOM_BREAKING
from docpeek.apis.diff.versions import Version
from docpeek.model import markdown
from docpeek.model.entries import RoleFilter, SiteEntry
from docpeek.model.errors import ContentNotFound, DocpeekError, InvalidRequest, Problem
from docpeek.model.text import some_of
from docpeek.operations.advice import advice_on, nearest_advice
from docpeek.operations.arguments import check_number, checked_term
from docpeek.operations.inventory import inventory_object
from docpeek.operations.runtime import new_query
from docpeek.operations.targets import open_location, site_info
from docpeek.rendering.comparisons import Change, ComparisonResult, Difference, Move
from docpeek.rendering.documents import ContentDocument
from docpeek.rendering.lists import InventoryObject
from docpeek.search import matching
from docpeek.sites.locations import ResolvedLocation
from docpeek.sites.site import Site, locate_entry

_READABLE_LINES_MAX = 500


def compare(
    old: str,
    new: str,
    term: str = "",
    *,
    used_in: str | None = None,
    results_max: int = 20,
    lines_max: int | None = None,
    role: str | None = None,
    domain: str | None = None,
    processor: str | None = None,
    refresh: bool = False,
    offline: bool = False,
) -> ComparisonResult:
    """List the public objects that were added, removed, moved or changed, with release notes.

    Args:
        term: Only names that contain this. If it names one object that both sides have, the
            difference in its signature and text is shown too.
        used_in: Only what the Python or TypeScript code at this path uses, with file and line.
            Without a term, additions and changes of type alone are only counted.
        results_max: The most objects in each list.
        lines_max: The most lines of the difference in text.

    The other arguments are those of `query_content`.
    """
    term = checked_term(term)
    check_number("results_max", results_max, 1)
    check_number("lines_max", lines_max, 0)
    with new_query(processor=processor, refresh=refresh, offline=offline) as context:
        sides: list[ResolvedLocation] = []
        open_side = functools.partial(open_location, context=context, for_names=True)
        for side in context.query.parallel_map(open_side, [old, new]):
            if isinstance(side, DocpeekError):
                raise side
            sides.append(side)
        path = None if used_in is None else os.fspath(used_in)
        return _compared(sides, term, path, RoleFilter(role, domain), results_max, lines_max)


def _compared(
    sides: list[ResolvedLocation],
    term: str,
    used_in: str | None,
    only: RoleFilter,
    most: int,
    lines_max: int | None,
) -> ComparisonResult:
    """Return the comparison of two opened locations, with at most `most` objects in each list."""
    before, after = Version(sides[0].site), Version(sides[1].site)
    query = after.site.context.query
    _check_comparable(before, after, only)
    if used_in is None:
        list_members(term, before, after)
    everything = name_changes(before, after, only)
    difference = _difference_of(before.site, after.site, term, only, lines_max) if term else None
    if term and not (difference or any(_concerning(term, everything, RoleFilter()))):
        raise _unknown_term(term, before, after)
    usage, is_brief = None, used_in is not None and not term
    if used_in is not None:
        from docpeek.apis.uses.usage import blind_spots, usage_in

        usage = usage_in(used_in, everything, before, after)
    names = _concerning(term, usage.names if usage else everything, only)
    changes = changes_of([*names.kept, *names.moved], before, after)
    for warning in [
        *([blind_spots(usage, everything, before, after)] if usage else []),
        *_caveats_of_sides(everything, before, after),
        *_caveats_of_changes(changes, before, after),
        *_caveats_of_unlisted(names.unlisted, after),
    ]:
        query.warn(warning)
    query.skip(*(error.problem for error in (*before.failures, *after.failures)))

    def used_at(used: SiteEntry | Pair, *, is_gone: bool = True) -> tuple[str, ...]:
        return usage.lines_of(used, with_imports=is_gone) if usage else ()

    def listed(side: Version, entry: SiteEntry) -> InventoryObject:
        return dataclasses.replace(inventory_object(side.site, entry), used_at=used_at(entry))

    def both(pair: Pair) -> tuple[InventoryObject, InventoryObject]:
        return inventory_object(before.site, pair.old), inventory_object(after.site, pair.new)

    changed = [
        (each, usage.broken_by(each, before, after) if usage else ())
        for each in changes.changed
        if not (is_brief and each.is_harmless)
    ]
    changed.sort(key=lambda pair: not pair[1])
    notes, note_count = _notes(sides, names, changes, term, used_in is not None, most)
    totals = {
        "added": len(names.added),
        "removed": len(names.removed),
        "unlisted": len(names.unlisted),
        "moved": len(names.moved),
        "changed": len(changed),
        **({"harmless": len(changes.changed) - len(changed)} if is_brief else {}),
        **({"notes": note_count} if note_count else {}),
    }
    return ComparisonResult(
        before.site.root,
        after.site.root,
        term,
        tuple(listed(after, entry) for entry in names.added[: 0 if is_brief else most]),
        tuple(listed(before, entry) for entry in names.removed[:most]),
        tuple(Move(*both(pair), used_at(pair)) for pair in names.moved[:most]),
        totals,
        tuple(site_info(side) for side in sides),
        query.warnings,
        difference,
        tuple(
            Change(*both(pair), tuple(found), note or None, used_at(pair, is_gone=False), breaks_at)
            for (pair, found, note), breaks_at in changed[:most]
        ),
        tuple(listed(before, entry) for entry in names.unlisted[:most]),
        tuple(notes),
    )


def _notes(
    sides: list[ResolvedLocation],
    names: NameChanges,
    changes: Changes,
    term: str,
    is_used: bool,
    most: int,
) -> tuple[list[ContentDocument], int]:
    """Return the release notes and their number. With `is_used`, the project uses the names."""
    from docpeek.apis.mentions import Subject
    from docpeek.operations.notes import Interests, notes_between

    gone = [*names.removed, *names.unlisted, *(pair.old for pair in names.moved)]
    changed = {Subject(entry.name) for entry in gone}
    for each in (each for each in changes.changed if not each.is_harmless):
        keywords = {c.parameter for c in each.changes if c.kind not in SELDOM_BREAKING}
        changed |= {Subject(each.pair.old.name, keyword or "") for keyword in {"", *keywords}}
    others = [*(pair.old for pair in names.kept), *names.added] if is_used or term else []
    kept = {Subject(entry.name) for entry in others if entry.role != "module"}
    used = changed | kept if is_used or term else ()
    return notes_between(sides[0], sides[1], Interests(used, changed, bool(term)), most)


def _check_comparable(before: Version, after: Version, only: RoleFilter) -> None:
    """Raise an error if a side was read only in part, or if neither has any names."""
    query, root = after.site.context.query, after.site.root
    if before.site.root == root:
        message = f"Both locations lead to {root}, so no difference can show."
        query.warn(Problem("same-site", message, root))
    if gaps := query.gaps:  # half a list would show as objects removed or added
        reasons = " ".join(gap.message for gap in gaps)
        raise DocpeekError(f"The two cannot be compared. {reasons}", code=gaps[0].code)
    if not (any(before.admitted(only)) or any(after.admitted(only))):
        raise InvalidRequest(advice_on(only, [after.site], "Neither site lists any names."))


def _concerning(term: str, names: NameChanges, only: RoleFilter) -> NameChanges:
    """Return the names that contain the term and pass the filter."""

    def concerns(*entries: SiteEntry) -> bool:
        return any(
            fold_identifier(term) in fold_identifier(e.name) and only.admits(e.role, e.domain)
            for e in entries
        )

    return NameChanges(
        [pair for pair in names.kept if concerns(*pair)],
        [pair for pair in names.moved if concerns(*pair)],
        *(list(filter(concerns, each)) for each in (names.removed, names.added, names.unlisted)),
    )


def _unknown_term(term: str, before: Version, after: Version) -> ContentNotFound:
    advice = nearest_advice(after.site, term, "Check the name.")
    roots = before.site.root, after.site.root
    return ContentNotFound(f"Neither {roots[0]} nor {roots[1]} has {term!r}. {advice}", roots[1])


def _caveats_of_changes(changes: Changes, before: Version, after: Version) -> Iterator[Problem]:
    if changes.unread:
        advice = (
            "Narrow it with a term or used_in, or run docpeek index on both sites."
            if before.is_remote or after.is_remote
            else "Run it again to go on from there, or narrow it with a term or used_in."
        )
        total = changes.read + changes.unread
        message = f"Only {changes.read:,} of the {total:,} objects that both have were checked"
        yield Problem("partial-comparison", f"{message} for changes. {advice}")
    if changes.read and not (changes.with_signatures or (before.is_source and after.is_source)):
        yield Problem(
            "no-signatures",
            "No object has a signature on both sides, so no change of parameters could be seen. "
            "For a package, compare pypi:NAME@VERSION or npm:NAME@VERSION.",
        )


def _caveats_of_sides(
    everything: NameChanges, before: Version, after: Version
) -> Iterator[Problem]:
    if before.is_source != after.is_source:
        yield Problem(
            "partial-comparison",
            "A site and a package's source list different names, so one that is added or removed "
            "here may exist in both versions. Compare two of a kind to be sure.",
        )
    elif before.is_source and not everything.kept:
        yield Problem(
            "partial-comparison",
            f"{before.site.project} and {after.site.project} have no name in common. A folder's "
            "name starts all of its names, so give the package's own folder on each side.",
        )


def _caveats_of_unlisted(unlisted: Sequence[SiteEntry], after: Version) -> Iterator[Problem]:
    if unlisted:
        root, names = after.site.root, some_of([entry.name for entry in unlisted])
        reason = (
            "It may inherit them, import them or make them at run time."
            if after.is_source
            else "It may only have left them out. Compare the packages themselves to be sure."
        )
        message = f"{root} does not show whether it has {names}, so they are not called removed."
        yield Problem("incomplete-inventory", f"{message} {reason}", root)


def _difference_of(
    before: Site, after: Site, term: str, only: RoleFilter, lines_max: int | None
) -> Difference | None:
    """Return how the signature and the text differ of the one object that a term names."""
    had, has = (matching.match_names(site, term, only) for site in (before, after))
    if not all(matches and matches[0].similarity >= QUALIFIED for matches in (had, has)):
        return None
    new = has[0].entry
    old = next((match.entry for match in had if match.entry.name == new.name), had[0].entry)
    sides = locate_entry(before, old), locate_entry(after, new)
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
    """Matches two texts' lines. difflib's way reads best, but takes quadratic time on long ones."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__(None, old, new)
        self._old, self._new = old, new

    def get_opcodes(self) -> list[Any]:
        if min(len(self._old), len(self._new)) <= _READABLE_LINES_MAX:
            return super().get_opcodes()
        from rapidfuzz.distance import Levenshtein

        return Levenshtein.opcodes(self._old, self._new).as_list()


def _unified(old: list[str], new: list[str]) -> Iterator[str]:
    """Yield the lines of a unified diff, with one line of context."""
    for hunk in _Matcher(old, new).get_grouped_opcodes(1):
        yield f"@@ -{_span(hunk[0][1], hunk[-1][2])} +{_span(hunk[0][3], hunk[-1][4])} @@"
        for tag, old_start, old_end, new_start, new_end in hunk:
            mark = " " if tag == "equal" else "-"
            yield from (mark + line for line in old[old_start:old_end])
            yield from (f"+{line}" for line in new[new_start:new_end] if tag != "equal")


def _span(start: int, end: int) -> str:
    return str(start + 1) if end - start == 1 else f"{start + (end > start)},{end - start}"
