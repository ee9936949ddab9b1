"""What a comparison could not see, as warnings."""

from collections.abc import Iterator, Sequence

from docpeek.model.entries import SiteEntry
from docpeek.model.problems import Problem
from docpeek.model.text import some_of
from docpeek.upgrades.changes import Changes
from docpeek.upgrades.names import Fates
from docpeek.upgrades.version import Version


def of_changes(changes: Changes, before: Version, after: Version) -> Iterator[Problem]:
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


def of_sides(everything: Fates, before: Version, after: Version) -> Iterator[Problem]:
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


def of_unlisted(unlisted: Sequence[SiteEntry], after: Version) -> Iterator[Problem]:
    if unlisted:
        root, names = after.site.root, some_of([entry.name for entry in unlisted])
        reason = (
            "It may inherit them, import them or make them at run time."
            if after.is_source
            else "It may only have left them out. Compare the packages themselves to be sure."
        )
        message = f"{root} does not show whether it has {names}, so they are not called removed."
        yield Problem("incomplete-inventory", f"{message} {reason}", root)
