"""What changed between two versions."""

import dataclasses
import os

from docpeek.analysis.identifiers import squash
from docpeek.model.entries import RoleFilter, SiteEntry
from docpeek.model.errors import ContentNotFound, DocpeekError, InvalidRequest
from docpeek.model.problems import Problem
from docpeek.operations.advice import advice_on, nearest_advice
from docpeek.operations.arguments import check_number, checked_term
from docpeek.operations.differences import difference_of
from docpeek.operations.inventory import inventory_object
from docpeek.operations.runtime import new_query
from docpeek.operations.targets import open_location, site_info
from docpeek.rendering.catalogue_results import Change, ComparisonResult, InventoryObject, Move
from docpeek.sites.opening import Opened
from docpeek.upgrades import caveats
from docpeek.upgrades.changes import changes_of
from docpeek.upgrades.names import Fates, Pair, fates_of, list_members
from docpeek.upgrades.version import Version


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
    """List the public objects that were added, removed, moved or changed.

    Args:
        term: Only names that contain this. If it names one object that both sides have, the
            difference in its signature and text is shown too.
        used_in: Only what the Python or TypeScript code at this path uses, with file and line.
        results_max: The most objects in each list.
        lines_max: The most lines of the difference in text.

    The other arguments are those of `query_content`.
    """
    term = checked_term(term)
    check_number("results_max", results_max, 1)
    check_number("lines_max", lines_max, 0)
    with new_query(refresh=refresh, offline=offline) as context:
        sides: list[Opened] = []
        for side in context.query.each(
            lambda at: open_location(at, context, processor), [old, new]
        ):
            if isinstance(side, DocpeekError):
                raise side
            sides.append(side)
        path = None if used_in is None else os.fspath(used_in)
        return _compared(sides, term, path, RoleFilter(role, domain), results_max, lines_max)


def _compared(
    sides: list[Opened],
    term: str,
    used_in: str | None,
    only: RoleFilter,
    most: int,
    lines_max: int | None,
) -> ComparisonResult:
    before, after = Version(sides[0].site), Version(sides[1].site)
    query = after.site.context.query
    _check_comparable(before, after, only)
    if used_in is None:
        list_members(term, before, after)
    everything = fates_of(before, after, only)
    difference = difference_of(before.site, after.site, term, only, lines_max) if term else None
    if term and not (difference or any(_concerning(term, everything, RoleFilter()))):
        raise _unknown_term(term, before, after)
    usage = None
    if used_in is not None:
        from docpeek.upgrades.usage import blind_spots, usage_in  # it loads the parsers

        usage = usage_in(used_in, everything, before, after)
    fates = _concerning(term, usage.fates if usage else everything, only)
    changes = changes_of([*fates.kept, *fates.moved], before, after)
    for warning in [
        *([blind_spots(usage, everything, before, after)] if usage else []),
        *caveats.of_sides(everything, before, after),
        *caveats.of_changes(changes, before, after),
        *caveats.of_unlisted(fates.unlisted, after),
    ]:
        query.warn(warning)
    query.skip(*(error.problem for error in (*before.failures, *after.failures)))

    def used_at(used: SiteEntry | Pair, *, is_gone: bool = True) -> tuple[str, ...]:
        return usage.lines_of(used, with_imports=is_gone) if usage else ()

    def listed(side: Version, entry: SiteEntry) -> InventoryObject:
        return dataclasses.replace(inventory_object(side.site, entry), used_at=used_at(entry))

    def both(pair: Pair) -> tuple[InventoryObject, InventoryObject]:
        return inventory_object(before.site, pair.old), inventory_object(after.site, pair.new)

    totals = {
        "added": len(fates.added),
        "removed": len(fates.removed),
        "unlisted": len(fates.unlisted),
        "moved": len(fates.moved),
        "changed": len(changes.changed),
    }
    return ComparisonResult(
        before.site.root,
        after.site.root,
        term,
        tuple(listed(after, entry) for entry in fates.added[:most]),
        tuple(listed(before, entry) for entry in fates.removed[:most]),
        tuple(Move(*both(pair), used_at(pair)) for pair in fates.moved[:most]),
        totals,
        tuple(site_info(side) for side in sides),
        query.warnings,
        difference,
        tuple(
            Change(*both(pair), tuple(alterations), note or None, used_at(pair, is_gone=False))
            for pair, alterations, note in changes.changed[:most]
        ),
        tuple(listed(before, entry) for entry in fates.unlisted[:most]),
    )


def _check_comparable(before: Version, after: Version, only: RoleFilter) -> None:
    query, root = after.site.context.query, after.site.root
    if before.site.root == root:
        message = f"Both locations lead to {root}, so no difference can show."
        query.warn(Problem("same-site", message, root))
    if gaps := query.gaps:  # half a list would show as objects removed or added
        reasons = " ".join(gap.message for gap in gaps)
        raise DocpeekError(f"The two cannot be compared. {reasons}", code=gaps[0].code)
    if not (any(before.admitted(only)) or any(after.admitted(only))):
        raise InvalidRequest(advice_on(only, [after.site], "Neither site lists any names."))


def _concerning(term: str, fates: Fates, only: RoleFilter) -> Fates:
    def concerns(*entries: SiteEntry) -> bool:
        return any(
            squash(term) in squash(e.name) and only.admits(e.role, e.domain) for e in entries
        )

    return Fates(
        [pair for pair in fates.kept if concerns(*pair)],
        [pair for pair in fates.moved if concerns(*pair)],
        *(list(filter(concerns, each)) for each in (fates.removed, fates.added, fates.unlisted)),
    )


def _unknown_term(term: str, before: Version, after: Version) -> ContentNotFound:
    advice = nearest_advice(after.site, term, "Check the name.")
    roots = before.site.root, after.site.root
    return ContentNotFound(f"Neither {roots[0]} nor {roots[1]} has {term!r}. {advice}", roots[1])
