"""The three ways to select names from a site's inventory."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, get_args

from docpeek.analysis.closeness import PLAUSIBLE
from docpeek.analysis.identifiers import squash, undecorated
from docpeek.model import limits, roles
from docpeek.model.entries import RoleFilter, SiteEntry
from docpeek.model.errors import DocpeekError, InvalidRequest
from docpeek.search import matching
from docpeek.search.existence import Verdict, judge
from docpeek.search.live import PAGES_MAX
from docpeek.search.matching import Match
from docpeek.sites.lookup import members_of
from docpeek.sites.site import Site

MatchMode = Literal["similar", "exact", "pattern"]


class Selection(NamedTuple):
    matches: list[Match]
    verdicts: Sequence[Verdict] = ()  # in exact mode, one for each name


def selector(terms: list[str], mode: str) -> Callable[[Site, RoleFilter], Selection]:
    if mode not in get_args(MatchMode):
        raise InvalidRequest(f"The match mode cannot be {mode!r}. Use similar, exact or pattern.")
    limits.NAMES.check(len(terms), "The query")
    if mode == "exact" and not terms:
        raise InvalidRequest("Exact mode needs at least one name to check.")
    if mode != "exact" and len(terms) > 1:
        raise InvalidRequest("Only exact mode takes several names. Quote a term that has spaces.")
    if mode == "pattern":
        from docpeek.operations.patterns import name_pattern

        start_pass = name_pattern("".join(terms))

    def select(site: Site, only: RoleFilter) -> Selection:
        if mode == "similar" and terms:
            return Selection(_similar(site, terms[0], only))
        if mode == "exact":
            verdicts = judge(site, terms)
            entries = list(dict.fromkeys(e for verdict in verdicts for e in verdict.entries))
            return Selection(_admitted(entries, only), verdicts)
        entries = [*site.names, *_unlisted(site)]
        if mode == "pattern":
            matches = start_pass()
            entries = [entry for entry in entries if matches(entry.name)]
        return Selection(_admitted(entries, only))

    return select


def _admitted(entries: list[SiteEntry], only: RoleFilter) -> list[Match]:
    return [Match(1.0, entry) for entry in entries if only.admits(entry.role, entry.domain)]


def _unlisted(site: Site) -> list[SiteEntry]:
    """The names that a catalogue leaves to the pages, if those are few enough to read."""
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


def _similar(site: Site, term: str, only: RoleFilter) -> list[Match]:
    """What the term names, then names that contain its words, then what a typo would explain."""
    matches = matching.match_names(site, term, only)
    words = [squash(word) for word in undecorated(term).split()]
    members = (
        members_of(site, matches[0].entry.name) if matches and site.has_unlisted_members else []
    )
    for entry in [
        *site.names.mentioning(max(words, key=len, default="")),
        *_unlisted(site),
        *members,
        *(matching.members_for(site, term) if site.names.members else ()),
    ]:
        text = squash(f"{entry.name} {entry.title}")
        if all(word in text for word in words) and only.admits(entry.role, entry.domain):
            share = sum(map(len, words)) / len(text)
            matches.append(Match(0.2 + 0.2 * share - 0.1 * entry.is_heading, entry))
    if not matches or matches[0].closeness < PLAUSIBLE:
        matches += matching.match_typos(site, term, only)
    best = {match.entry: match for match in sorted(matches, key=lambda match: match.closeness)}
    return list(best.values())
