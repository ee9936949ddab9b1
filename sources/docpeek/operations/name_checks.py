"""One answer for each name, from what all of a query's sites say of it."""

from collections.abc import Iterator, Sequence

from docpeek.model.entries import RoleFilter, SiteEntry
from docpeek.operations.companions import is_other_version
from docpeek.rendering.catalogue_results import NameCheck
from docpeek.search.existence import Verdict
from docpeek.search.matching import nearest_names
from docpeek.sites.opening import Opened
from docpeek.sites.site import Site


def check_name(
    name: str, verdicts: Sequence[Verdict], asked: Sequence[Opened], only: RoleFilter
) -> NameCheck:
    sites = [opened.site for opened in asked]
    verdicts = list(_with_packages(verdicts, asked))
    entries = [entry for verdict in verdicts for entry in verdict.entries]
    if admitted := [_shown(entry) for entry in entries if only.admits(entry.role, entry.domain)]:
        is_own_name = any(entry.name == name for entry in entries)
        return NameCheck(name, True, listed_as=None if is_own_name else admitted[0])
    offers = nearest(sites, name)
    if entries:
        reason = f"It is listed as {entries[0].role}, which does not pass the filter."
        is_certain = all(
            site.names.lists_all for site, said in zip(sites, verdicts, strict=True) if said.entries
        )
        return NameCheck(name, False if is_certain else None, offers, reason)
    concerned = [verdict for verdict in verdicts if not verdict.is_foreign] or verdicts
    reasons = [verdict.reason for verdict in concerned if verdict.exists is None]
    for doubt in sites[0].context.query.doubts:
        reasons.append(f"Not everything could be read: see the warning {doubt.code}.")
    return NameCheck(name, None, offers, reasons[0]) if reasons else NameCheck(name, False, offers)


def _with_packages(verdicts: Sequence[Verdict], asked: Sequence[Opened]) -> Iterator[Verdict]:
    """Yield each verdict, or its package's where that knows better than the site.

    A site that merely omits a name leaves the answer to its package. One of another version cannot
    confirm what the package denies.
    """
    by_root = {opened.site.root: verdict for verdict, opened in zip(verdicts, asked, strict=True)}
    for verdict, opened in zip(verdicts, asked, strict=True):
        package = by_root.get(opened.companion)
        if package and verdict.is_silent and not package.is_foreign:
            yield package
        elif package and package.exists is False and verdict.exists and is_other_version(opened):
            fact = f"It is documented for version {opened.version_found}"
            yield Verdict(None, f"{fact}, but the source of {opened.version_wanted} lacks it.")
        else:
            yield verdict


def _shown(entry: SiteEntry) -> str:
    return (entry.is_heading and entry.title) or entry.name


def nearest(sites: Sequence[Site], name: str) -> tuple[str, ...]:
    return tuple(entry.name for site in sites for entry in nearest_names(site, name))[:5]
