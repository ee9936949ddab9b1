"""Finding the names that were kept, moved, removed or added between two versions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from docpeek.analysis.identifiers import fold_identifier, normalize_separators, segments
from docpeek.apis.diff.versions import Version, read_both
from docpeek.model import urls
from docpeek.model.entries import RoleFilter, SiteEntry
from docpeek.model.query import checkpoint

OPENAPI = "openapi"  # the domain of operations and schemas, whose URLs no browser opens


class Pair(NamedTuple):
    """One object's entries in the two versions."""

    old: SiteEntry
    new: SiteEntry


class NameChanges(NamedTuple):
    """The names of two versions, sorted by what became of them."""

    kept: list[Pair]
    moved: list[Pair]
    removed: list[SiteEntry]
    added: list[SiteEntry]
    unlisted: list[SiteEntry]  # the new version does not list them, but may have them


def name_changes(before: Version, after: Version, only: RoleFilter) -> NameChanges:
    """Return what became of all public names. An object with several names counts once."""
    kept, removed, unseen = [], [], []
    for old in before.public(only):
        checkpoint()
        if new := _counterpart(old, after):
            kept.append(Pair(old, new))
        elif after.may_have(old.name, before):
            unseen.append(old)
        else:
            removed.append(old)
    added = [new for new in after.public(only) if not _counterpart(new, before)]
    added = _once([new for new in added if not before.may_have(new.name, after)], after)
    # An object may lose one of its names and keep a better one.
    staying = {p.old.url: p.new for p in kept if not p.old.is_minor}
    losses = [
        Pair(old, staying[old.url])
        for old in removed
        if old.is_minor and old.url in staying and is_in_module(old, before)
    ]
    lost = {pair.old for pair in losses}
    removed = _once([old for old in removed if old not in lost], before)
    renamed = _renamed(removed, added, after)
    paired = {entry for pair in renamed for entry in pair}
    missing = [old for old in removed if old not in paired]
    gone = set(filter(after.lacks, missing))
    return NameChanges(
        kept,
        [*renamed, *losses, *_on_other_pages(kept, before, after)],
        _owners_first([old for old in missing if old in gone], before),
        _owners_first([new for new in added if new not in paired], after),
        _owners_first(
            [*_once(unseen, before), *(old for old in missing if old not in gone)], before
        ),
    )


def list_members(term: str, before: Version, after: Version) -> None:
    """List the members that only their types' pages have, as far as both sides can be read."""
    if not (before.site.names.members and after.site.names.members):
        return
    types = (old for old in before.public(RoleFilter()) if not old.anchor and old.kind != "module")
    pairs = [Pair(old, new) for old in types if (new := after.twin_of(old))]
    words = set(map(fold_identifier, segments(term)))
    pairs = [p for p in pairs if fold_identifier(segments(p.old.name)[-1]) in words] or pairs
    read_both([(old.path, new.path) for old, new in pairs], before, after)
    for old, new in pairs:
        if before.pages.get(old.path) and after.pages.get(new.path):
            before.list_members(old)
            after.list_members(new)


def _counterpart(entry: SiteEntry, other: Version) -> SiteEntry | None:
    """Return the entry's object in the other version, where it may have moved to a base class.

    A remote site is not asked about each name that it does not list.
    """
    may_look = entry.is_object and not (other.is_remote or other.listed.get(entry.name))
    return other.twin_of(entry) or (other.object_named(entry.name) if may_look else None)


def is_in_module(entry: SiteEntry, version: Version) -> bool:
    """Return whether a name lies directly in a module, and is no member of a type."""
    owners = version.listed.get(version.language.owner_of(entry.name), ())
    return all(owner.kind == "module" for owner in owners)


def _once(entries: Sequence[SiteEntry], version: Version) -> list[SiteEntry]:
    """Return the entries without second names whose first name or owner is among them."""
    places = {entry.url for entry in entries if not entry.is_minor}
    names, owner_of = {entry.name for entry in entries}, version.language.owner_of
    return [
        entry
        for entry in entries
        if not entry.is_minor or not (entry.url in places or owner_of(entry.name) in names)
    ]


def once_each(pairs: Iterable[Pair]) -> list[Pair]:
    """Return each pair of objects under its best name."""
    best_last = sorted(pairs, key=lambda pair: pair.old.is_minor, reverse=True)
    return sorted({(pair.old.url, pair.new.url): pair for pair in best_last}.values())


def _owners_first(entries: list[SiteEntry], version: Version) -> list[SiteEntry]:
    """Return the entries with classes before their members, so that a short list has them."""
    names, language = {entry.name for entry in entries}, version.language

    def order(entry: SiteEntry) -> tuple[bool, int]:
        is_minor = language.owner_of(entry.name) in names or entry.name.endswith("__")
        return is_minor, len(language.parts(entry.name))

    return sorted(entries, key=order)


def _renamed(removed: list[SiteEntry], added: list[SiteEntry], after: Version) -> list[Pair]:
    """Return the pairs that differ only in their module, where nothing else could be meant."""

    def identity(entry: SiteEntry) -> tuple[str, ...]:
        parts = segments(normalize_separators(entry.name, after.language))
        return entry.role, *parts[-2 if entry.kind == "member" else -1 :]

    counts = Counter(map(identity, removed + added))
    arrivals = {identity(entry): entry for entry in added}
    keyed = ((identity(entry), entry) for entry in removed)
    return [Pair(e, arrivals[key]) for key, e in keyed if key in arrivals and counts[key] == 2]


def _on_other_pages(kept: list[Pair], before: Version, after: Version) -> list[Pair]:
    """Return the objects that moved to another page of a site.

    Different generators lay pages out differently, and a package has no pages to link to.
    """
    if before.site.record.processor != after.site.record.processor or after.is_source:
        return []
    same = (pair for pair in kept if pair.old.name == pair.new.name and pair.old.domain != OPENAPI)
    return [pair for pair in same if urls.page_key(pair.old.url) != urls.page_key(pair.new.url)]
