"""The `query_inventory` operation, which lists a site's names or checks that some exist."""

import contextlib
import math
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from docpeek.analysis.identifiers import PLAUSIBLE, fold_identifier, strip_decoration
from docpeek.model import ids, limits, roles, urls
from docpeek.model.entries import RoleFilter, SiteEntry
from docpeek.model.errors import DocpeekError, InvalidRequest, Problem
from docpeek.operations.advice import advice_on, no_matches
from docpeek.operations.arguments import as_list, check_number, checked_term
from docpeek.operations.runtime import new_query
from docpeek.operations.targets import locations_of, on_each_site, open_sites, site_info
from docpeek.rendering.lists import InventoryObject, InventoryQueryResult, NameCheck
from docpeek.search.existence import Verdict, judge
from docpeek.search.matching import Match, match_names, match_typos, members_for, nearest_names
from docpeek.search.retrievers import PAGES_MAX
from docpeek.sites.locations import PROJECT, ResolvedLocation
from docpeek.sites.site import Site, members_of

if TYPE_CHECKING:
    import regex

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
    select, only = _selector(terms, match_mode), RoleFilter(role, domain)
    with new_query(processor=processor, refresh=refresh, offline=offline) as context:
        locations = locations_of(location, also, context)
        names = terms if match_mode == "exact" else []
        opened = open_sites(locations, context, names, only, is_exact=bool(names))
        answers = on_each_site(opened, context, lambda target: select(target.site, only))
        targets = [target for target, _ in answers]
        sites, text = [target.site for target in targets], ", ".join(terms)
        shown = PROJECT if location == PROJECT else sites[0].root
        found = [(target.site, match) for target, selected in answers for match in selected.matches]
        found.sort(key=lambda pair: (-pair[1].similarity, _is_translated(pair[0], pair[1].entry)))
        verdicts_by_name = zip(*(selected.verdicts for _, selected in answers), strict=True)
        checks = tuple(
            _check_name(name, verdicts, targets, only)
            for name, verdicts in zip(names, verdicts_by_name, strict=True)
        )
        if any(check.exists is None for check in checks) or not (found or checks):
            for site in sites:
                _warn_if_incomplete(site)
        has_failed = bool(context.query.gaps)
        for gap in filter(None, (site.gap for site in sites)):
            context.query.warn(gap)
        if not (found or checks or has_failed):
            suggestions = _nearest(sites, text) if match_mode == "similar" and text else ()
            advice = advice_on(only, sites, "Only names were searched. Try a search of the text.")
            context.query.warn(no_matches(text, shown, suggestions, advice))
        is_mixed = max(len(locations), len(answers)) > 1
        listed = [] if summarize else found[: max(results_max, len(checks))]
        return InventoryQueryResult(
            shown,
            text,
            tuple(inventory_object(s, m.entry, with_site=is_mixed) for s, m in listed),
            len(found),
            tuple(map(site_info, targets)),
            context.query.warnings,
            checks,
            _count_by_role([match.entry for _, match in found]) if summarize else None,
        )


def inventory_object(site: Site, entry: SiteEntry, *, with_site: bool = False) -> InventoryObject:
    """Return an entry as results list it. `with_site` names its site too."""
    content_id = ids.encode(site.root, entry.object)
    return InventoryObject(
        content_id, entry.name, entry.role, site.url(entry.url), site.root if with_site else None
    )


def _is_translated(site: Site, entry: SiteEntry) -> bool:
    """Return whether an entry is on a translation of another page. Those are listed last."""
    translations = site.names.translations
    return bool(translations) and urls.page_key(entry.path) in translations


def _warn_if_incomplete(site: Site) -> None:
    """Warn if the site does not list all its names, since a name's absence then proves nothing."""
    if site.has_unlisted_members:
        example = f"Type{site.names.language.separator}member"
        fact = f"does not list the members of its types. Write {example}, or run docpeek index"
    elif urls.is_package(site.root) and site.names.has_inventory:
        fact = "is read without running it, so names that it does not spell out are missing"
    elif not site.names.has_inventory:
        fact = "lists only titles, so a name may exist all the same. Search its text"
    elif not site.names.lists_all:
        fact = "does not list all of its names, so one may exist all the same. Search its text"
    else:
        return
    site.context.query.warn(Problem("incomplete-inventory", f"{site.root} {fact}.", site.root))


def _count_by_role(entries: Sequence[SiteEntry]) -> dict[str, dict[str, int]]:
    """Return how many entries there are, by domain and then by role, the most common first."""
    summary: dict[str, dict[str, int]] = {}
    counts = Counter((entry.domain or "text", entry.role) for entry in entries)
    for (domain, role), count in counts.most_common():
        summary.setdefault(domain, {})[role] = count
    return summary


class _Selection(NamedTuple):
    """The entries of one site that a query selects."""

    matches: list[Match]
    verdicts: Sequence[Verdict] = ()  # in exact mode, one for each name


def _selector(terms: list[str], mode: str) -> Callable[[Site, RoleFilter], _Selection]:
    """Check the terms against the match mode, and return the function that selects in a site."""
    if mode not in get_args(MatchMode):
        raise InvalidRequest(f"The match mode cannot be {mode!r}. Use similar, exact or pattern.")
    limits.NAMES.check(len(terms), "The query")
    if mode == "exact" and not terms:
        raise InvalidRequest("Exact mode needs at least one name to check.")
    if mode != "exact" and len(terms) > 1:
        raise InvalidRequest("Only exact mode takes several names. Quote a term that has spaces.")
    pattern = _compile_pattern("".join(terms)) if mode == "pattern" else None

    def select(site: Site, only: RoleFilter) -> _Selection:
        if mode == "similar" and terms:
            return _Selection(_similar_matches(site, terms[0], only))
        if mode == "exact":
            verdicts = judge(site, terms)
            entries = list(dict.fromkeys(e for verdict in verdicts for e in verdict.entries))
            return _Selection(_admitted(entries, only), verdicts)
        entries = [*site.names, *_unlisted_entries(site)]
        entries = _matching_pattern(pattern, entries) if pattern else entries
        return _Selection(_admitted(entries, only))

    return select


def _admitted(entries: list[SiteEntry], only: RoleFilter) -> list[Match]:
    """Return the entries that pass the filter, each as a perfect match."""
    return [Match(1.0, entry) for entry in entries if only.admits(entry.role, entry.domain)]


def _unlisted_entries(site: Site) -> list[SiteEntry]:
    """Return the names that only the site's pages have, if the pages are few enough to read."""
    names = site.names
    if len(names.pages) > PAGES_MAX or (not names.members and any(e.anchor for e in names)):
        return []
    found: list[SiteEntry] = []
    for page in site.pages(names.pages):
        if isinstance(page, DocpeekError):
            site.context.query.skip(page.problem)
        else:
            found += [entry for entry in page.entries[1:] if entry.domain or not names.members]
    listed = {entry.object for entry in names}
    return [e for e in dict.fromkeys(found) if e.object not in listed and e.role != roles.LISTING]


def _similar_matches(site: Site, term: str, only: RoleFilter) -> list[Match]:
    """Return what the term names, then names that contain its words, then likely typos."""
    matches = match_names(site, term, only)
    words = [fold_identifier(word) for word in strip_decoration(term).split()]
    for entry in [
        *site.names.mentioning(max(words, key=len, default="")),
        *_unlisted_entries(site),
        *(members_of(site, matches[0].entry.name) if matches and site.has_unlisted_members else ()),
        *(members_for(site, term) if site.names.members else ()),
    ]:
        text = fold_identifier(f"{entry.name} {entry.title}")
        if all(word in text for word in words) and only.admits(entry.role, entry.domain):
            # These rank below real name matches: by how much of the name they fill, headings last.
            share = sum(map(len, words)) / len(text)
            matches.append(Match(0.2 + 0.2 * share - 0.1 * entry.is_heading, entry))
    if not matches or matches[0].similarity < PLAUSIBLE:
        matches += match_typos(site, term, only)
    best = {match.entry: match for match in sorted(matches, key=lambda match: match.similarity)}
    return list(best.values())


def _compile_pattern(pattern: str) -> "regex.Pattern[str]":
    """Compile a caller's regular expression, or raise if it is invalid or too costly."""
    import regex

    # Counted repeats such as `{500}` are unrolled when compiling, and nested ones multiply.
    bare = re.sub(r"\s|\(\?#[^)]*\)", "", pattern)  # without spaces and `(?#comments)`
    counts = [int(count) or 1 for count in re.findall(r"\{(\d+)", bare)]
    limits.PATTERN_REPEATS.check(math.prod(counts), "The pattern")
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, ValueError, KeyError, OverflowError) as error:
        raise InvalidRequest(
            f"{pattern!r} is not a regular expression: {error}. For a wildcard, "
            "write .* and not *.",
            code="bad-pattern",
        ) from error


def _matching_pattern(pattern: "regex.Pattern[str]", entries: list[SiteEntry]) -> list[SiteEntry]:
    """Return the entries whose names match, or raise if matching them all takes too long."""
    give_up = time.thread_time() + limits.PATTERN_TIME.most

    def matches(entry: SiteEntry) -> bool:
        with contextlib.suppress(TimeoutError, MemoryError):
            if (left := give_up - time.thread_time()) > 0:
                return bool(pattern.search(entry.name, timeout=left, concurrent=True))
        raise limits.PATTERN_TIME.error("The pattern")

    return list(filter(matches, entries))


def _check_name(
    name: str, verdicts: Sequence[Verdict], targets: Sequence[ResolvedLocation], only: RoleFilter
) -> NameCheck:
    """Return whether a name exists, given each site's verdict on it.

    One site is enough to confirm it. It is denied only if every site that it could belong to denies
    it, and everything could be read.
    """
    sites = [target.site for target in targets]
    verdicts = list(_deferring_to_packages(verdicts, targets))
    entries = [entry for verdict in verdicts for entry in verdict.entries]
    if first := next((entry for entry in entries if only.admits(entry.role, entry.domain)), None):
        is_own_name = any(entry.name == name for entry in entries)
        listed_as = (first.is_heading and first.title) or first.name
        return NameCheck(name, True, listed_as=None if is_own_name else listed_as)
    suggestions = _nearest(sites, name)
    if entries:
        reason = f"It is listed as {entries[0].role}, which does not pass the filter."
        is_certain = all(
            site.names.lists_all
            for site, verdict in zip(sites, verdicts, strict=True)
            if verdict.entries
        )
        return NameCheck(name, False if is_certain else None, suggestions, reason)
    concerned = [verdict for verdict in verdicts if not verdict.is_foreign] or verdicts
    reasons = [verdict.reason for verdict in concerned if verdict.exists is None]
    for doubt in sites[0].context.query.doubts:
        reasons.append(f"Not everything could be read: see the warning {doubt.code}.")
    if reasons:
        return NameCheck(name, None, suggestions, reasons[0])
    return NameCheck(name, False, suggestions)


def _deferring_to_packages(
    verdicts: Sequence[Verdict], targets: Sequence[ResolvedLocation]
) -> Iterator[Verdict]:
    """Yield each verdict, or its package's where that knows better than the site.

    A site that merely omits a name leaves the answer to its package. One of another version cannot
    confirm what the package denies.
    """
    by_root = {target.site.root: verdict for verdict, target in zip(verdicts, targets, strict=True)}
    for verdict, target in zip(verdicts, targets, strict=True):
        package = by_root.get(target.package_root)
        if package and verdict.is_silent and not package.is_foreign:
            yield package
        elif package and package.exists is False and verdict.exists and target.is_other_version:
            fact = f"It is documented for version {target.version_found}"
            yield Verdict(None, f"{fact}, but the source of {target.version_wanted} lacks it.")
        else:
            yield verdict


def _nearest(sites: Sequence[Site], name: str) -> tuple[str, ...]:
    """Return the five names to suggest in place of one that was not found."""
    return tuple(entry.name for site in sites for entry in nearest_names(site, name))[:5]
