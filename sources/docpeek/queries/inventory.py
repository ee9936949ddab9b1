"""Names only."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal, get_args

from docpeek import ids, limits
from docpeek.catalogue_results import InventoryObject, InventoryQueryResult, NameCheck
from docpeek.errors import DocpeekError, InvalidRequest, Problem
from docpeek.queries.arguments import as_list, check_number, checked_term
from docpeek.queries.filters import advice_on
from docpeek.queries.targets import locations_of, no_matches, on_each_site, site_info
from docpeek.search import matching
from docpeek.search.choosing import PAGES_MAX
from docpeek.search.identifiers import squash, undecorated
from docpeek.search.matching import Filter, Match
from docpeek.session import Session
from docpeek.sites.locations import PROJECT
from docpeek.sites.names import Listing
from docpeek.sites.site import Site

MatchMode = Literal["similar", "exact", "pattern"]


def query_inventory(
    location: str,
    term: str | Sequence[str] = "",
    *,
    match_mode: MatchMode = "similar",
    results_max: int = 20,
    summarize: bool = False,
    role: str | None = None,
    domain: str | None = None,
    also: Sequence[str] = (),
    processor: str | None = None,
    refresh: bool = False,
    offline: bool = False,
) -> InventoryQueryResult:
    """List the names that a site has, or check that some exist.

    Args:
        term: A name or a part of one; nothing lists them all. In exact mode, several names.
        match_mode: "similar" forgives case and typos, "exact" checks each name as it is written,
            and "pattern" searches with a regular expression.
        summarize: Count the matches by domain and role, in place of listing them.

    The other arguments are those of `query_content`.
    """
    terms = list(filter(None, map(checked_term, as_list(term))))
    check_number("results_max", results_max, 1)
    select = _selector(terms, match_mode)
    wanted, session = Filter(role, domain), Session(refresh=refresh, offline=offline)
    locations = locations_of(location, also, session)
    answers = on_each_site(
        locations, session, processor, lambda opened: select(opened.site, wanted)
    )
    found = [(opened.site, match) for opened, matches in answers for match in matches]
    found.sort(key=lambda pair: -pair[1].closeness)
    sites, text = [opened.site for opened, _ in answers], ", ".join(terms)
    shown = PROJECT if location == PROJECT else sites[0].root

    def nearest(name: str) -> tuple[str, ...]:
        return tuple(entry.name for site in sites for entry in matching.nearest_names(site, name))[
            :5
        ]

    existing = {match.entry.name for _, match in found}
    # Absence proves nothing if a source failed, or if a site lists only its titles.
    has_gaps = session.has_gaps
    verdict = None if has_gaps or not all(site.names.has_inventory for site in sites) else False
    checks = [
        NameCheck(name, True) if name in existing else NameCheck(name, verdict, nearest(name))
        for name in terms
        if match_mode == "exact"
    ]
    if not (found and all(check.exists for check in checks)):
        for site in sites:
            _warn_if_incomplete(site)
    if not (found or checks or has_gaps):
        offers = nearest(text) if match_mode == "similar" and text else ()
        session.warn(
            no_matches(text, shown, offers, advice_on(wanted, sites, "Try a search of the text."))
        )
    listed = [] if summarize else found[: max(results_max, len(checks))]
    return InventoryQueryResult(
        shown,
        text,
        tuple(
            inventory_object(site, match.entry, with_site=len(locations) > 1)
            for site, match in listed
        ),
        len(found),
        tuple(site_info(opened) for opened, _ in answers),
        session.warnings,
        tuple(checks),
        _summary([match.entry for _, match in found]) if summarize else None,
    )


def inventory_object(site: Site, entry: Listing, *, with_site: bool = False) -> InventoryObject:
    content_id = ids.encode(site.root, entry.object)
    return InventoryObject(
        content_id, entry.name, entry.role, site.url(entry.url), site.root if with_site else None
    )


def _selector(terms: list[str], mode: str) -> Callable[[Site, Filter], list[Match]]:
    if mode not in get_args(MatchMode):
        raise InvalidRequest(f"The match mode cannot be {mode!r}. Use similar, exact or pattern.")
    limits.NAMES.check(len(terms), "The query")
    if mode == "exact" and not terms:
        raise InvalidRequest("Exact mode needs at least one name to check.")
    if mode != "exact" and len(terms) > 1:
        raise InvalidRequest("Only exact mode takes several names. Quote a term that has spaces.")
    if mode == "pattern":
        from docpeek.queries.patterns import name_pattern

        start_pass = name_pattern("".join(terms))

    def select(site: Site, wanted: Filter) -> list[Match]:
        if mode == "similar" and terms:
            return _similar(site, terms[0], wanted)
        if mode == "exact":
            entries = [
                e
                for name in terms
                for e in site.names.named(name) or filter(None, [site.owner(name)])
            ]
        else:
            entries = [*site.names, *_unlisted(site)]
        if mode == "pattern":
            matches = start_pass()
            entries = [entry for entry in entries if matches(entry.name)]
        return [Match(1.0, entry) for entry in entries if wanted.admits(entry.role, entry.domain)]

    return select


def _unlisted(site: Site) -> list[Listing]:
    """The names that a catalogue leaves to the pages, if those are few enough to read."""
    names = site.names
    if len(names.pages) > PAGES_MAX or (not names.members and any(e.anchor for e in names)):
        return []
    found: list[Listing] = []
    for sheet in site.sheets(names.pages):
        if isinstance(sheet, DocpeekError):
            site.session.warn(sheet.problem)
        else:
            found += [entry for entry in sheet.entries[1:] if entry.domain or not names.members]
    listed = {entry.object for entry in names}
    return [entry for entry in dict.fromkeys(found) if entry.object not in listed]


def _warn_if_incomplete(site: Site) -> None:
    """Absence from the list proves nothing where the site does not list all its names."""
    if site.names.members and not site.index:
        fact = "does not list the members of its types. Write Type::member, or run docpeek index"
    elif site.root.startswith("installed:"):
        fact = "is read from source, so names that are compiled or made at run time are missing"
    elif not site.names.has_inventory:
        fact = "lists only titles, so a name may exist all the same. Search its text"
    else:
        return
    site.session.warn(Problem("incomplete-inventory", f"{site.root} {fact}.", site.root))


def _similar(site: Site, term: str, wanted: Filter) -> list[Match]:
    """What the term names, then names that contain its words, then what a typo would explain."""
    matches = matching.match_names(site, term, wanted)
    words = [squash(word) for word in undecorated(term).split()]
    members = site.members(matches[0].entry.name) if matches and not site.index else []
    for entry in [
        *site.names.mentioning(max(words, key=len, default="")),
        *_unlisted(site),
        *members,
        *(matching.members_for(site, term) if site.names.members else ()),
    ]:
        text = squash(f"{entry.name} {entry.title}")
        if all(word in text for word in words) and wanted.admits(entry.role, entry.domain):
            share = sum(map(len, words)) / len(text)
            matches.append(Match(0.2 + 0.2 * share - 0.1 * entry.is_heading, entry))
    if not matches or matches[0].closeness < matching.PLAUSIBLE:
        matches += matching.match_typos(site, term, wanted)
    best = {match.entry: match for match in sorted(matches, key=lambda match: match.closeness)}
    return list(best.values())


def _summary(entries: Sequence[Listing]) -> dict[str, dict[str, int]]:
    summary: dict[str, dict[str, int]] = {}
    for (domain, role), count in Counter(
        (e.domain or "text", e.role) for e in entries
    ).most_common():
        summary.setdefault(domain, {})[role] = count
    return summary
