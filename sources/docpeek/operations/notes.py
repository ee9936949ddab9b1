"""Finds the release notes for a comparison or a finding, and presents them as documents.

Notes are an addition. They have a deadline of their own, and failing to read them costs a warning.
"""

import contextlib
import dataclasses
import functools
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from docpeek.analysis.categories import is_history
from docpeek.apis import mentions
from docpeek.apis.changelogs import UNRELEASED, Note, Versions, is_migration, notes_in
from docpeek.apis.mentions import Subject
from docpeek.model import markdown, truncation, urls
from docpeek.model.errors import DocpeekError, Problem, ProcessorInavailability, UnresolvedName
from docpeek.model.memo import lazy_pattern
from docpeek.operations.documents import document_of
from docpeek.operations.targets import open_location
from docpeek.packages.commits import commit_at
from docpeek.packages.context import PackageContext, PackageRef, sites_among
from docpeek.packages.ecosystems import Ecosystem, PackageFiles, ecosystem_types, files_of
from docpeek.packages.git import PATIENCE_SECONDS, Remote
from docpeek.packages.releases import find_release, package_at
from docpeek.packages.repositories import open_documents, open_repository
from docpeek.packages.repository_addresses import FORGES
from docpeek.packages.resolver import alias_of
from docpeek.packages.versions import is_same_version, version_key
from docpeek.rendering.documents import ContentDocument
from docpeek.sites.context import Context
from docpeek.sites.indexed import ImportedSite, IndexedSite, site_of
from docpeek.sites.live import LiveSite
from docpeek.sites.locations import ResolvedLocation, address_of, open_address
from docpeek.sites.site import Site

_TIME_SHARE = 0.5  # of the deadline
_WHOLE_SECTION = 2  # the merit of a heading's mention, over that of a paragraph's
# In characters
_NAMING_SIZE = 1500  # of the entries that name something
_OTHERS_SIZE = 400  # of a note's other entries
_SHARE_SIZE = 250  # of all notes that name nothing, for each result that is allowed
# The sections that are about the project itself, and not about using it
_CHORES = lazy_pattern(
    r"(?i)^\W*(\w+ )?(chores?|contributors|authors|thanks|credits|tests?|ci|docs|documentation)\b"
)


class Interests(NamedTuple):
    """The names that make an entry come first."""

    used: Collection[Subject]  # by the project
    changed: Collection[Subject]  # in a way that may break a caller
    is_exclusive: bool  # whether only the entries about those are wanted


def notes_between(
    old: ResolvedLocation, new: ResolvedLocation, interests: Interests, most: int
) -> tuple[list[ContentDocument], int]:
    """Return at most so many notes on the versions between two, and how many there are."""
    keys = [version_key(_version_of(side)) for side in (old, new)]
    if all(key[0] for key in keys) and keys[0] > keys[1]:
        old, new = new, old
    is_ahead = urls.is_repository(new.site.root) and not new.version_found  # as a branch may be
    notes, failures = list[Note](), list[str]()
    with _aside(new.site.context, failures) as context:
        since = _version_of(old) or _newest_in(_reopened(old.site, context))
        versions = Versions(since, "" if is_ahead else _version_of(new))
        site = _reopened(new.site, context)
        is_same = site.root == old.site.root or is_same_version(since, versions.new)
        is_change = since and not is_same
        for found in _by_source(site, versions, failures) if is_change else ():
            known = {version_key(note.version) for note in notes if not note.is_guide}
            notes += (
                note
                for note in found
                if (versions.holds(note.version) or not note.version)
                and (note.is_guide or version_key(note.version) not in known)
            )
            if any(
                not versions.new or is_same_version(note.version, versions.new) for note in notes
            ):
                failures.clear()
                break
    _warn_of(failures, new.site.root, new.site.context)
    return _ranked(notes, interests, most)


def notes_about(
    subjects: Collection[Subject], location: str, since: str, context: Context
) -> Mapping[Subject, list[ContentDocument]]:
    """Return for some of a package's names the entry and the guide's section about their change.

    If `since` is the version that the project has, an entry after that goes first. An earlier
    deprecation is added where nothing else says what to write instead.
    """
    found: dict[Subject, list[_Mention]] = {}
    with _aside(context, failures := list[str]()) as aside:
        site = open_location(location, aside).site
        recent = Versions(since, site.version)
        for notes in _by_source(site, recent, failures):
            for mention in (m for note in notes for m in _mentions(subjects, note, recent)):
                found.setdefault(mention.subject, []).append(mention)
            if found.keys() >= set(subjects):
                failures.clear()
                break
    _warn_of(failures, location, context)
    return {subject: list(_best_of(some)) for subject, some in found.items()}


class _Mention(NamedTuple):
    """Some entries that tell of a subject's change."""

    subject: Subject
    note: Note
    entries: Sequence[str]
    merit: int
    is_past: bool  # whether the project has been through that version

    @property
    def gives_advice(self) -> bool:
        return self.note.is_guide or any(map(mentions.gives_advice, self.entries))


def _best_of(found: list[_Mention]) -> Iterator[ContentDocument]:
    """Yield the best of a subject's mentions in a changelog and in a guide."""
    found.sort(key=lambda each: (each.merit, version_key(each.note.version)), reverse=True)
    recent = [each for each in found if not each.is_past]
    entries = [each for each in recent if not each.note.is_guide]
    sections = [each for each in recent if each.note.is_guide]
    best = entries[:1] + sections[:1]
    if not any(each.gives_advice for each in best):
        best += [each for each in found if each.is_past and (each.gives_advice or not best)][:1]
    documents = (_document(each.note, each.entries, _NAMING_SIZE) for each in best)
    yield from {document.content: document for document in documents}.values()


def _mentions(subjects: Iterable[Subject], note: Note, recent: Versions) -> Iterator[_Mention]:
    """Yield what a note says of the removal, the deprecation or the like of each subject."""
    if recent.is_beyond(note.version):
        return
    heading, text = note.heading, "\n".join([note.heading, *note.entries])
    is_dated = bool(recent.old and note.version)
    age: mentions.Age = "recent" if recent.holds(note.version) else "past"
    age = age if is_dated else "unknown"
    for subject in (each for each in subjects if any(word in text for word in each.words)):
        # A guide's section with the name in its heading is about it as a whole.
        if note.is_guide and (merit := mentions.merit(subject, heading, heading, age)):
            yield _Mention(subject, note, note.entries, merit + _WHOLE_SECTION, age == "past")
        is_named = functools.partial(mentions.sureness, subject, context="")
        for entry in (mentions.narrowed(each, is_named) for each in note.entries):
            if merit := mentions.merit(subject, entry, heading, age):
                yield _Mention(subject, note, [entry], merit, age == "past")


def _ranked(
    notes: list[Note], interests: Interests, most: int
) -> tuple[list[ContentDocument], int]:
    """Return the notes that name a used or changed object, then any of breaks, then the newest."""
    ranked = []
    for note in notes:
        headings = " ".join(note.headings)
        weights = {entry: _weight(entry, headings, interests) for entry in note.entries}
        of_all = _weight(note.heading, headings, interests) if note.is_guide else 0
        naming = sorted((e for e in weights if weights[e] > 1), key=lambda entry: -weights[entry])
        naming = list(note.entries) if of_all > 1 else naming
        is_chore = note.headings[1:] and _CHORES.search(note.headings[-1])
        if naming or (note.version and not (interests.is_exclusive or is_chore)):
            others = [] if interests.is_exclusive else [e for e in weights if e not in naming]
            if not note.is_guide:  # a guide's paragraphs follow from one another
                others.sort(key=lambda entry: -weights[entry])
            naming = [
                mentions.narrowed(e, lambda part: _weight(part, "", interests) > 1) for e in naming
            ]
            size = min(sum(len(entry) + 1 for entry in naming), _NAMING_SIZE) + _OTHERS_SIZE
            weight = max(of_all, *weights.values(), mentions.tells_of_change(headings))
            ranked.append((weight, version_key(note.version), note, [*naming, *others], size))
    ranked.sort(key=lambda each: each[:2], reverse=True)
    documents, room = [], most * _SHARE_SIZE
    for weight, _, note, entries, size in ranked[:most]:
        if weight > 1 or room > 0:
            documents.append(_document(note, entries, size))
            room -= len(documents[-1].content)
    return documents, len(ranked)


def _weight(entry: str, headings: str, interests: Interests) -> int:
    """Return how much an entry matters: over 1 if it names something, and more if that is used."""
    is_told = mentions.tells_of_change(entry)
    for weight, subjects in (4, interests.used), (2, interests.changed):
        if any(mentions.sureness(each, entry, headings) >= mentions.CODE for each in subjects):
            return weight + (is_told or mentions.tells_of_change(headings))
    return int(is_told)


def _document(note: Note, entries: Sequence[str], size: int) -> ContentDocument:
    """Return some of a note's entries, in about so many characters. Links go, but to a guide."""
    lines: list[str] = []
    for before, entry in zip(["", *entries], entries, strict=False):
        is_list = all(each.startswith(("- ", "* ", "+ ")) for each in (before, entry))
        lines += [""] * bool(before and not is_list) + entry.split("\n")
    lines = [
        line if fence else markdown.filter_links(line, lambda *link: is_migration(link[1]))
        for line, fence in zip(lines, markdown.fences(lines), strict=True)
    ]
    content, end = truncation.cut(lines, 0, None, size)
    section, headings = note.section, list(note.headings)
    is_numbered = not note.is_guide and note.version != UNRELEASED
    if is_numbered and note.version not in " ".join(headings):
        headings.insert(0, note.version)
    return dataclasses.replace(
        document_of(section, [], len(section.text())),
        content=content,
        truncated=end < len(lines) or set(entries) != set(note.entries),
        title=" › ".join(headings[:1] + headings[1:][-2:]) or section.unit.title,
        deprecated=None,
        _is_prose=True,
    )


def _by_source(site: Site, versions: Versions, failures: list[str]) -> Iterator[list[Note]]:
    """Yield the notes of each place in turn, without those that repeat others."""
    seen: set[tuple[str, ...]] = set()
    for source in _sources_of(site, failures):
        notes = []
        try:
            for note in notes_in(source.site, versions, source.page):
                words = note.version, *map(markdown.plain, itertools.islice(note.entries, 3))
                notes += [note] * (words not in seen)
                seen.add(words)
        except DocpeekError as error:
            failures.append(str(error))
        unread = (
            each.message for each in site.context.query.warnings if each.code == "unread-files"
        )
        failures += filter(is_history, unread)
        yield notes


@contextlib.contextmanager
def _aside(context: Context, failures: list[str]) -> Iterator[Context]:
    """Yield a context whose deadline and warnings are not the query's. An error ends the block."""
    query = context.query.aside(context.settings.deadline_seconds * _TIME_SHARE)
    fetcher = dataclasses.replace(context.fetcher, query=query, refresh=False, remembered={})
    try:
        with query.computing(None, 1):
            yield context._replace(fetcher=fetcher, processor=None)
    except DocpeekError as error:
        failures.append(str(error))


def _reopened(site: Site, context: Context) -> Site:
    if isinstance(site, IndexedSite):
        return site_of(site.index, context, site.record)
    return LiveSite(context, site.record)


def _version_of(side: ResolvedLocation) -> str:
    version = side.version_found or side.site.version
    return version if version_key(version)[0] not in ((), (0,)) else ""


def _newest_in(site: Site) -> str:
    """Return the last version in a site's own changelog, which tells that of a folder."""
    stated = (note.version for note in notes_in(site, Versions("", "")) if not note.is_guide)
    return max(set(stated) - {UNRELEASED}, key=version_key, default="")


def _warn_of(failures: Sequence[str], location: str, context: Context) -> None:
    if reasons := " ".join(dict.fromkeys(failures)):
        message = f"Not all release notes of {location} were read. {reasons}"
        context.query.warn(Problem("unread-notes", message, location))


class _Source(NamedTuple):
    """A site that may have notes, and the page that is known to, if one is."""

    site: Site
    page: str = ""


def _sources_of(site: Site, failures: list[str]) -> Iterator[_Source]:
    """Yield a site, and for a package then its repository and its site, each opened when due.

    `failures` gets the reason for each place that could not be read.
    """
    yield _Source(site)
    context = site.context
    if isinstance(site, ImportedSite):  # whose details are another machine's
        return
    kinds = (each for each in ecosystem_types(context) if each.processor == site.record.processor)
    if not (kind := next(kinds, None)):
        return
    ecosystem, files = kind(PackageContext(context, [])), files_of(site.record)
    for places in (_in_repository, _on_site):
        try:
            yield from places(site, ecosystem, files, context)
        except UnresolvedName:
            continue
        except DocpeekError as error:
            failures.append(str(error))


def _in_repository(
    site: Site, ecosystem: Ecosystem, files: PackageFiles, context: Context
) -> Iterator[_Source]:
    if urls.is_repository(site.root):
        yield _Source(open_repository(site.root.rpartition("/~")[0], context, []).site)
        return
    if not (repository := ecosystem.repository(files)):
        return
    remote = Remote(repository.url, context, PATIENCE_SECONDS)
    package = PackageRef(ecosystem.prefix, files.name, files.version)
    try:
        found = find_release(ecosystem, package, remote, repository, [])
    except UnresolvedName:  # without a tag, the newest changelog has the older entries too
        found = package_at(ecosystem, files.name, commit_at(remote, "")[0], repository.folder)
    has_own = any(is_history(path) for path in found.commit.below(found.folder) if "/" not in path)
    is_shared = any(is_history(path) for path in found.commit.files if "/" not in path)
    others = [""] if is_shared and not has_own else [found.guides] if found.guides else []
    for folder in dict.fromkeys([found.folder, *(others if found.folder else ())]):
        with contextlib.suppress(ProcessorInavailability):  # the next folder may have documents
            yield _Source(open_documents(found.commit, folder))


def _on_site(
    site: Site, ecosystem: Ecosystem, files: PackageFiles, context: Context
) -> Iterator[_Source]:
    links, alias = ecosystem.links(files), alias_of(ecosystem, files.name, context)
    logs = [url for label, url in links if is_history(label) and urls.is_remote(url)]
    readable = [url for url in logs if not re.match(rf"https?://{FORGES}/", url)]
    places = [alias.location] if alias else readable or [e.location for e in sites_among(links)]
    for place in places[:1]:
        if address := address_of(place, context, alias and alias.folder):
            resolved = open_address(address, context)
            yield _Source(resolved.site, resolved.place.partition("#")[0] * (place in logs))
    if elsewhere := [url for url in logs if "/releases" in url and url not in readable]:
        raise DocpeekError(f"More are at {urls.public(elsewhere[0])}, which is not read.")
