"""Narrowing a comparison to what a project's code uses."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from docpeek.apis.arguments import mismatch_of
from docpeek.apis.diff.changes import Changed, changes_of
from docpeek.apis.diff.names import NameChanges, Pair, is_in_module, once_each
from docpeek.apis.diff.versions import Version
from docpeek.apis.language import languages
from docpeek.apis.uses.places import Place, Uses, uses_of
from docpeek.apis.uses.project import Project, code_path, folder_for
from docpeek.model.api import CONSTRUCTORS, Symbol
from docpeek.model.code import Call, CodeSyntax, Record
from docpeek.model.entries import SiteEntry
from docpeek.model.errors import InvalidRequest, Problem
from docpeek.model.text import some_of
from docpeek.sites.context import Context

_PLACES_SHOWN = 3


class Usage(NamedTuple):
    """The names of a comparison that a project uses, and where."""

    names: NameChanges
    places: Mapping[SiteEntry | Pair, set[Place]]
    project: Project
    uses: Uses

    def lines_of(self, used: SiteEntry | Pair, *, with_imports: bool) -> tuple[str, ...]:
        """Return the lines that use an object.

        An import needs no work when only a signature changes, unless it is the only use.
        """
        places = self.places[used]
        return _lines([p for p in places if with_imports or not p.is_import] or places)

    def broken_by(self, change: Changed, before: Version, after: Version) -> tuple[str, ...]:
        """Return the lines whose arguments fit an object's old signatures, and not its new ones."""
        old, new = before.as_called(change.pair.old), after.as_called(change.pair.new)
        starts = before.constructors_of(change.pair.old.name).values()
        own = {each.url for each in (change.pair.old, *starts)}
        return _lines(
            place
            for place in self.places.get(change.pair, ())
            for name, given in self.uses.passed.get(place, ())
            if (entry := before.object_named(name)) and entry.url in own
            if _accepts(old, given) and not _accepts(new, given)
        )


def _accepts(symbol: Symbol, given: Call | Record) -> bool:
    if isinstance(given, Record):
        return given.has_more_keys or all(key in given.keys for key in symbol.required_keys)
    return not symbol.calls or not all(mismatch_of(each, given) for each in symbol.calls)


def usage_in(path: str, everything: NameChanges, before: Version, after: Version) -> Usage:
    """Return what became of the names that the code at a path uses."""
    project = _project_at(path, _syntax_for(before), before.site.context)
    uses = uses_of(project, before)
    moves = {old.url: new for old, new in everything.moved if old.name != new.name}
    best = {(pair.old.url, pair.new.url): pair for pair in once_each(everything.kept)}
    pairs = {pair.old.name: best[pair.old.url, pair.new.url] for pair in everything.kept}
    kept, moved, removed, added, unlisted = lists = [
        defaultdict[Any, set[Place]](set) for _ in range(5)
    ]
    for name, at in sorted(uses.names.items()):
        if not (old := before.object_named(name)):
            continue
        if new := after.object_named(name):
            pair = best.setdefault((old.url, new.url), Pair(old, new))
            kept[pair] |= at
            # A constructor's changes are listed under its class.
            owner, _, short = pair.old.name.rpartition(".")
            if short in CONSTRUCTORS and owner in pairs:
                kept[pairs[owner]] |= at
        elif (new := moves.get(old.url)) and (new.kind == "member" or is_in_module(old, before)):
            moved[Pair(old, new)] |= at
        else:
            # A private type that a value was inferred to have may only have been replaced.
            is_inferred = old.kind == "member" and old.is_internal
            is_gone = not (is_inferred or after.may_have(name, before)) and after.lacks(old, name)
            (removed if is_gone else unlisted)[old] |= at
    arrivals = {entry.url: entry for entry in everything.added}
    for name, at in sorted(uses_of(project, after).names.items()):
        new = after.object_named(name)
        if new and new.url in arrivals and not before.object_named(name):
            added[arrivals[new.url]] |= at
    places = {used: at for each in lists for used, at in each.items()}
    return Usage(NameChanges(*map(list, lists)), places, project, uses)


def blind_spots(usage: Usage, everything: NameChanges, before: Version, after: Version) -> Problem:
    """Return the warning that says what reading the code without running it could not tell."""
    project, count = usage.project, len(usage.project.chosen)
    said = [f"{count:,} {project.syntax.name} file{'s' * (count != 1)} read."]
    if not usage.uses.names:
        said.append(f"Nothing there imports from {before.site.root}.")
    said.append(
        "Not seen: methods on values of unknown type, names that are looked up at run time, "
        "and changes in behaviour."
    )
    if suspects := _suspects(usage, everything, before, after):
        said.append(f"Check these, whose owner's type is unknown: {some_of(suspects, 10)}.")
    if unlisted := [f"{name} ({_some(at)})" for name, at in sorted(usage.uses.unlisted.items())]:
        said.append(
            f"Not checked, as {before.site.root} does not show it: {some_of(unlisted, 10)}."
        )
    garbled = (project.shown(path) for path in project.chosen if project.file(path).has_errors)
    if flawed := [*project.unread, *garbled]:
        said.append(f"These could not be read or parsed whole: {some_of(flawed)}.")
    return Problem("unseen-uses", " ".join(said))


def _suspects(usage: Usage, everything: NameChanges, before: Version, after: Version) -> list[str]:
    """Return the members of unknown values that have the name of one that needs work."""

    def short(entry: SiteEntry) -> str:
        return before.language.parts(entry.name)[-1]

    def is_suspect(entry: SiteEntry) -> bool:
        is_member = entry.kind == "member" and entry.name != short(entry)
        return is_member and short(entry) in usage.uses.unfollowed

    if not usage.uses.names:
        return []
    kept = [pair for pair in everything.kept if is_suspect(pair.old)]
    changed = (c.pair.old for c in changes_of(kept, before, after).changed if c.needs_work)
    entries = [*changed, *filter(is_suspect, [*everything.removed, *everything.unlisted])]
    by_name = {short(entry): entry for entry in reversed(entries)}
    return [
        f".{name} at {_some(usage.uses.unfollowed[name])} (as in {entry.name})"
        for name, entry in reversed(by_name.items())
    ]


def _some(places: Iterable[Place]) -> str:
    return some_of(_lines(places), _PLACES_SHOWN)


def _lines(places: Iterable[Place]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, sorted(places))))


def _project_at(given: str, syntax: CodeSyntax, context: Context) -> Project:
    project = Project(folder_for(path := code_path(given, context), syntax), syntax, context)
    project.choose(path)
    if not project.chosen:
        closed = f" These could not be read: {some_of(project.unread)}." * bool(project.unread)
        raise InvalidRequest(
            f"{path} holds no {syntax.name} file, so nothing there can use this library."
            f"{closed} Give a file or a folder of your code."
        )
    return project


def _syntax_for(version: Version) -> CodeSyntax:
    """Return the syntax of the language that most of a library's names are in."""
    loaded = filter(None, (plugin.value for plugin in languages()))
    readable = {language.domain: language.code for language in loaded if language.code}
    counts = Counter(entry.domain for entry in version.site.names if entry.domain in readable)
    if not counts:
        names = " or ".join(syntax().name for syntax in readable.values())
        raise InvalidRequest(
            f"{version.site.root} lists no names of {names}, and no other code can "
            "be read. Compare without used_in."
        )
    return readable[counts.most_common(1)[0][0]]()
