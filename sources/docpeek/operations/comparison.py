"""What changed between two versions."""

from collections import Counter

from docpeek.analysis.identifiers import respelt, segments, squash
from docpeek.model import urls
from docpeek.model.entries import RoleFilter, SiteEntry
from docpeek.model.errors import ContentNotFound, DocpeekError, InvalidRequest
from docpeek.model.problems import Problem
from docpeek.model.roles import Language
from docpeek.operations.advice import advice_on
from docpeek.operations.arguments import check_number, checked_term
from docpeek.operations.differences import difference_of
from docpeek.operations.inventory import inventory_object
from docpeek.operations.runtime import new_query
from docpeek.operations.targets import open_location, site_info
from docpeek.rendering.catalogue_results import ComparisonResult, Move
from docpeek.search import matching
from docpeek.sites.opening import Opened
from docpeek.sites.site import Site


def compare(
    old: str,
    new: str,
    term: str = "",
    *,
    results_max: int = 20,
    lines_max: int | None = None,
    role: str | None = None,
    domain: str | None = None,
    processor: str | None = None,
    refresh: bool = False,
    offline: bool = False,
) -> ComparisonResult:
    """List the objects added, removed and moved between two locations.

    Args:
        term: Only names that contain this. If it names one object that both sides have, the
            difference in its signature and text is shown too.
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
        return _compared(sides, term, RoleFilter(role, domain), results_max, lines_max)


def _compared(
    sides: list[Opened], term: str, only: RoleFilter, results_max: int, lines_max: int | None
) -> ComparisonResult:
    before, after = sides[0].site, sides[1].site
    query = after.context.query
    if before.root == after.root:
        message = f"Both locations lead to {after.root}, so no difference can show."
        query.warn(Problem("same-site", message, after.root))
    had, has = _objects(before, only), _objects(after, only)
    if gaps := query.gaps:  # half a list would show as objects removed or added
        reasons = " ".join(gap.message for gap in gaps)
        raise DocpeekError(f"The two cannot be compared. {reasons}", code=gaps[0].code)
    if not (had or has):
        raise InvalidRequest(advice_on(only, [after], "Neither site lists any names."))
    removed = [entry for name, entry in had.items() if name not in has]
    added = [entry for name, entry in has.items() if name not in had]
    moves = _renamed(removed, added, after.names.language)
    paired = {entry for move in moves for entry in move}
    if (
        before.record.processor == after.record.processor
    ):  # different generators lay pages out differently
        moves += [
            (had[n], e)
            for n, e in has.items()
            if n in had and urls.page_key(had[n].url) != urls.page_key(e.url)
        ]

    def concerns(*entries: SiteEntry) -> bool:
        return any(squash(term) in squash(entry.name) for entry in entries)

    added = [entry for entry in added if entry not in paired and concerns(entry)]
    removed = [entry for entry in removed if entry not in paired and concerns(entry)]
    moves = [move for move in moves if concerns(*move)]
    difference = difference_of(before, after, term, only, lines_max) if term else None
    if term and not (difference or any(map(concerns, [*had.values(), *has.values()]))):
        nearest = ", ".join(entry.name for entry in matching.nearest_names(after, term))
        advice = f"The nearest names are: {nearest}." if nearest else "Check the name."
        raise ContentNotFound(
            f"Neither {before.root} nor {after.root} has {term!r}. {advice}", after.root
        )
    return ComparisonResult(
        before.root,
        after.root,
        term,
        tuple(inventory_object(after, entry) for entry in added[:results_max]),
        tuple(inventory_object(before, entry) for entry in removed[:results_max]),
        tuple(
            Move(inventory_object(before, a), inventory_object(after, b))
            for a, b in moves[:results_max]
        ),
        {"added": len(added), "removed": len(removed), "moved": len(moves)},
        tuple(site_info(side) for side in sides),
        query.warnings,
        difference,
    )


def _objects(site: Site, only: RoleFilter) -> dict[tuple[str, str], SiteEntry]:
    """The objects by name and domain. Headings and internals count only where nothing else is."""
    entries = [e for e in site.names if only.admits(e.role, e.domain) and not e.is_parameter]
    objects = [e for e in entries if not (e.is_heading or e.is_internal)] or entries
    objects.sort(key=lambda entry: (entry.name, entry.owns_name))
    return {(entry.name, entry.domain): entry for entry in objects}


def _renamed(
    removed: list[SiteEntry], added: list[SiteEntry], language: Language
) -> list[tuple[SiteEntry, SiteEntry]]:
    """Pairs that differ only in their module, where nothing else could be meant."""

    def identity(entry: SiteEntry) -> tuple[str, ...]:
        parts = segments(respelt(entry.name, language))
        return entry.role, *parts[-2 if entry.kind == "member" else -1 :]

    counts = Counter(map(identity, removed + added))
    arrivals = {identity(entry): entry for entry in added}
    return [
        (e, arrivals[key]) for e in removed if (key := identity(e)) in arrivals and counts[key] == 2
    ]
