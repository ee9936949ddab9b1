"""Names only."""

from collections import Counter
from collections.abc import Sequence

from docpeek.model import ids, urls
from docpeek.model.entries import RoleFilter, SiteEntry
from docpeek.model.problems import Problem
from docpeek.operations.advice import advice_on, no_matches
from docpeek.operations.arguments import as_list, check_number, checked_term
from docpeek.operations.match_modes import MatchMode, selector
from docpeek.operations.name_checks import check_name, nearest
from docpeek.operations.runtime import new_query
from docpeek.operations.targets import locations_of, on_each_site, site_info
from docpeek.rendering.catalogue_results import InventoryObject, InventoryQueryResult
from docpeek.sites.locations import PROJECT
from docpeek.sites.site import Site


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
    select, only = selector(terms, match_mode), RoleFilter(role, domain)
    with new_query(refresh=refresh, offline=offline) as context:
        locations = locations_of(location, also, context)
        names = terms if match_mode == "exact" else []
        answers = on_each_site(
            locations,
            context,
            processor,
            lambda opened: select(opened.site, only),
            names,
            only,
            is_exact=bool(names),
        )
        found = [(opened.site, match) for opened, chosen in answers for match in chosen.matches]
        found.sort(key=lambda pair: (-pair[1].closeness, _is_translated(pair[0], pair[1].entry)))
        entries = [match.entry for _, match in found]
        asked = [opened for opened, _ in answers]
        sites, text = [opened.site for opened in asked], ", ".join(terms)
        shown = PROJECT if location == PROJECT else sites[0].root
        verdicts = zip(*(chosen.verdicts for _, chosen in answers), strict=True)
        checks = tuple(
            check_name(name, said, asked, only) for name, said in zip(terms, verdicts, strict=False)
        )
        if any(check.exists is None for check in checks) or not (found or checks):
            for site in sites:
                _warn_if_incomplete(site)
        has_failed = bool(context.query.gaps)
        for gap in filter(None, (site.gap for site in sites)):
            context.query.warn(gap)
        if not (found or checks or has_failed):
            offers = nearest(sites, text) if match_mode == "similar" and text else ()
            advice = advice_on(only, sites, "Only names were searched. Try a search of the text.")
            context.query.warn(no_matches(text, shown, offers, advice))
        is_mixed = max(len(locations), len(answers)) > 1
        listed = [] if summarize else found[: max(results_max, len(checks))]
        return InventoryQueryResult(
            shown,
            text,
            tuple(inventory_object(s, m.entry, with_site=is_mixed) for s, m in listed),
            len(found),
            tuple(map(site_info, asked)),
            context.query.warnings,
            checks,
            _summary(entries) if summarize else None,
        )


def inventory_object(site: Site, entry: SiteEntry, *, with_site: bool = False) -> InventoryObject:
    content_id = ids.encode(site.root, entry.object)
    return InventoryObject(
        content_id, entry.name, entry.role, site.url(entry.url), site.root if with_site else None
    )


def _is_translated(site: Site, entry: SiteEntry) -> bool:
    translations = site.names.translations
    return bool(translations) and urls.page_key(entry.path) in translations


def _warn_if_incomplete(site: Site) -> None:
    """Absence from the list proves nothing where the site does not list all its names."""
    if site.has_unlisted_members:
        example = f"Type{site.names.language.separator}member"
        fact = f"does not list the members of its types. Write {example}, or run docpeek index"
    elif urls.is_package(site.root):
        fact = "is read without running it, so names that it does not spell out are missing"
    elif not site.names.has_inventory:
        fact = "lists only titles, so a name may exist all the same. Search its text"
    elif not site.names.lists_all:
        fact = "does not list all of its names, so one may exist all the same. Search its text"
    else:
        return
    site.context.query.warn(Problem("incomplete-inventory", f"{site.root} {fact}.", site.root))


def _summary(entries: Sequence[SiteEntry]) -> dict[str, dict[str, int]]:
    summary: dict[str, dict[str, int]] = {}
    counts = Counter((entry.domain or "text", entry.role) for entry in entries)
    for (domain, role), count in counts.most_common():
        summary.setdefault(domain, {})[role] = count
    return summary
