"""What changed between two versions."""

import difflib
from collections import Counter

from docpeek.catalogue_results import ComparisonResult, Difference, Move
from docpeek.errors import ContentNotFound, DocpeekError, InvalidRequest, Problem
from docpeek.fetching import urls
from docpeek.markdown import syntax
from docpeek.queries.arguments import check_number, checked_term
from docpeek.queries.filters import advice_on
from docpeek.queries.inventory import inventory_object
from docpeek.queries.lookup import at_entry
from docpeek.queries.targets import site_info
from docpeek.search import matching
from docpeek.search.identifiers import segments, squash
from docpeek.search.matching import Filter
from docpeek.session import Session
from docpeek.sites import pages
from docpeek.sites.names import Listing
from docpeek.sites.opening import Opened, open_location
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
    session, wanted = Session(refresh=refresh, offline=offline), Filter(role, domain)
    sides: list[Opened] = []
    for side in session.each(
        lambda location: open_location(location, session, processor), [old, new]
    ):
        if isinstance(side, DocpeekError):
            raise side
        sides.append(side)
    before, after = sides[0].site, sides[1].site
    if before.root == after.root:
        message = f"Both locations lead to {after.root}, so no difference can show."
        session.warn(Problem("same-site", message, after.root))
    had, has = _objects(before, wanted), _objects(after, wanted)
    if session.has_gaps:  # half a list would show as objects removed or added
        reasons = " ".join(warning.message for warning in session.warnings)
        raise DocpeekError(f"The two cannot be compared. {reasons}", code=session.warnings[0].code)
    if not (had or has):
        raise InvalidRequest(advice_on(wanted, [after], "Neither site lists any names."))
    removed = [entry for name, entry in had.items() if name not in has]
    added = [entry for name, entry in has.items() if name not in had]
    moves = _renamed(removed, added)
    paired = {entry for move in moves for entry in move}
    if before.processor == after.processor:  # different generators lay pages out differently
        moves += [
            (had[n], e)
            for n, e in has.items()
            if n in had and urls.page_key(had[n].url) != urls.page_key(e.url)
        ]

    def concerns(*entries: Listing) -> bool:
        return any(squash(term) in squash(entry.name) for entry in entries)

    added = [entry for entry in added if entry not in paired and concerns(entry)]
    removed = [entry for entry in removed if entry not in paired and concerns(entry)]
    moves = [move for move in moves if concerns(*move)]
    difference = _difference(before, after, term, wanted, lines_max) if term else None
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
        session.warnings,
        difference,
    )


def _objects(site: Site, wanted: Filter) -> dict[tuple[str, str], Listing]:
    """The objects by name and domain. Headings count only where there is nothing else."""
    entries = [
        e for e in site.names if wanted.admits(e.role, e.domain) and not e.role.endswith("Param")
    ]
    objects = [entry for entry in entries if not entry.is_heading] or entries
    objects.sort(key=lambda entry: (entry.name, entry.owner))
    return {(entry.name, entry.domain): entry for entry in objects}


def _renamed(removed: list[Listing], added: list[Listing]) -> list[tuple[Listing, Listing]]:
    """Pairs that differ only in their module, where nothing else could be meant."""

    def identity(entry: Listing) -> tuple[str, ...]:
        is_member = entry.role in ("method", "attribute", "property")
        return entry.role, *segments(entry.name)[-2 if is_member else -1 :]

    counts = Counter(map(identity, removed + added))
    arrivals = {identity(entry): entry for entry in added}
    return [
        (e, arrivals[key]) for e in removed if (key := identity(e)) in arrivals and counts[key] == 2
    ]


def _difference(
    before: Site, after: Site, term: str, wanted: Filter, lines_max: int | None
) -> Difference | None:
    found = [matching.match_names(site, term, wanted) for site in (before, after)]
    if not all(matches and matches[0].closeness >= matching.QUALIFIED for matches in found):
        return None
    new = found[1][0].entry
    old = next(
        (match.entry for match in found[0] if match.entry.name == new.name), found[0][0].entry
    )
    hits = at_entry(before, old), at_entry(after, new)
    signatures = [hit.unit.signature.splitlines() for hit in hits]
    # Link targets hold the version, and so would all differ.
    texts = [[syntax.unlink(line) for line in pages.body(hit.sheet.page, hit.unit)] for hit in hits]
    text = _diff(*texts)
    return Difference(
        inventory_object(before, old),
        inventory_object(after, new),
        "\n".join(_diff(*signatures)),
        "\n".join(text[:lines_max]),
        truncated=lines_max is not None and len(text) > lines_max,
    )


def _diff(old: list[str], new: list[str]) -> list[str]:
    return list(difflib.unified_diff(old, new, lineterm="", n=1))[2:]
