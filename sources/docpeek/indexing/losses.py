"""What a run could not read: when that keeps the old index, and what later queries are told."""

from collections.abc import Sequence

from docpeek.fetching.download import is_page_link
from docpeek.indexing.refreshing import PATIENCE_DAYS, Failure
from docpeek.model import urls
from docpeek.model.problems import Trait, has_trait
from docpeek.model.text import some_of
from docpeek.sites.live import LiveSite, PageListing
from docpeek.sites.registry import plugins
from docpeek.storage.index_file import IndexFile

_AFRESH = "Try again later. If the site has changed for good, remove the index first."


def unsound_survey(site: LiveSite, survey: PageListing, old: IndexFile) -> str:
    """Why the site's list of its pages cannot be trusted to replace the index's, if it cannot."""
    stamps, was, now = survey.trace.stamps, old.record.processor, site.record.processor
    trial_order = [plugin.name for plugin in plugins() if plugin.name in (was, now)]
    failed = [p for p in survey.trace.failures if p.location and not is_page_link(p.location)]
    if gone := [url for url in old.facts.sources if stamps.get(url) == ""]:
        reason = f"{gone[0]} is missing now"
    elif lost := [problem for problem in failed if problem.location in old.facts.sources]:
        reason = f"{lost[0].location} cannot be read now ({lost[0].code})"
    elif was != now and trial_order[:1] == [was]:  # a new processor may take a site over
        reason = f"{site.root} no longer shows the signs of {was}"
    elif old.names.has_inventory and not site.names.has_inventory:
        reason = f"{site.root} has no inventory now"
    else:
        return ""
    return f"{reason}, so the index is kept as it was. {_AFRESH}"


def unsound_draft(site: LiveSite, pages: int, had: int, failures: Sequence[Failure]) -> str:
    """Why the draft is not fit to become the index, if it is not."""
    is_listed_so = site.names.complete and len(site.names.pages) < had / 2
    if pages < had / 2 and not is_listed_so:
        return (
            f"{site.root} gave {pages} pages, where the index has {had}, so it is kept. {_AFRESH}"
        )
    causes = [*(each.problem for each in failures), *site.context.query.left_out_of(site.root)]
    reason = causes[0].message if causes else "It lists no pages."
    return "" if pages else f"No page of {site.root} could be indexed. {reason}"


def gap_of(site: LiveSite, failures: Sequence[Failure], *, is_mixed: bool) -> str:
    """Which pages the index lacks or has only from an earlier time, and why."""
    gaps = [failure for failure in failures if _is_gap(site, failure)]
    parts = [
        f"{verb} {len(paths):,} page{'s' * (len(paths) > 1)}: {some_of(sorted(paths), 3)}."
        for verb, is_kept in (("It lacks", False), ("It has older copies of", True))
        if (paths := [gap.path or "the front page" for gap in gaps if gap.is_kept == is_kept])
    ]
    parts += [gap.problem.message for gap in gaps[:1]]
    if any(gap.is_kept for gap in gaps):
        parts.append(f"A run gives up on a page that has been gone for {PATIENCE_DAYS} days.")
    if is_mixed:
        parts.append("The site kept changing while it was read.")
    return " ".join(parts)


def flaws_of(site: LiveSite) -> list[tuple[str, str]]:
    """The warnings about the site's own lists, which hold for the index that is made from them."""
    query = site.context.query
    flaws = dict.fromkeys([*query.doubts, *query.left_out_of(site.root)])
    return [(flaw.code, flaw.message) for flaw in flaws]


def _is_gap(site: LiveSite, failure: Failure) -> bool:
    code = failure.problem.code
    if code in ("missing-page", "wrong-page") and not failure.is_kept:
        # A dead link is no page, and neither is a file that a folder does not have.
        return failure.is_listed and not (code == "missing-page" and urls.is_local(site.root))
    return failure.is_kept or not has_trait(code, Trait.NO_PAGE)
