"""The places at which a project uses the names of one version of a library."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from docpeek.apis.arguments import passed
from docpeek.apis.diff.versions import Version
from docpeek.apis.uses.following import Follower
from docpeek.apis.uses.library import Listed, ListedLibrary
from docpeek.apis.uses.project import Project
from docpeek.model.code import Call, Class, Expression, File, Member, Record
from docpeek.model.query import checkpoint


class Place(NamedTuple):
    """A line of the project's code."""

    path: str
    line: int
    is_import: bool

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Uses(NamedTuple):
    """The places where a project uses names."""

    names: dict[str, set[Place]]  # of the library, as code reaches them
    unlisted: dict[str, set[Place]]  # taken from one of its modules, which does not show them
    unfollowed: dict[str, set[Place]]  # the members that are taken of values of unknown type
    passed: dict[Place, list[tuple[str, Call | Record]]]  # what is called or written out there


def uses_of(project: Project, version: Version) -> Uses:
    """Return where a project uses the names of one version of a library."""
    finder = _Finder(project, version)
    for file in map(project.file, project.chosen):
        finder.read(file, project.shown(file.path))
    return finder.uses


class _Finder:
    """Collects the uses, a file at a time."""

    def __init__(self, project: Project, version: Version) -> None:
        self._version, self._library = version, ListedLibrary(version, project.syntax)
        self._follower = Follower(project, self._library)
        self.uses = Uses(defaultdict(set), defaultdict(set), defaultdict(set), defaultdict(list))

    def read(self, file: File, path: str) -> None:
        follower, uses = self._follower, self.uses
        for expression, start, _, way in file.mentions:
            checkpoint()
            place = Place(path, file.line_at(start), way == "import")
            if isinstance(expression, Call):
                self._read_call(expression, place, file)
                continue
            # What `require` gives stands for the default export only where it is called.
            objects = list(self._objects(expression))
            for value in list(filter(self._library.is_module, objects)) or objects:
                uses.names[value.name].add(place)
            if not isinstance(expression, Member) or any(follower.values(expression)):
                continue
            if not any(owners := follower.values(expression.owner)):
                uses.unfollowed[expression.name].add(place)
            for owner in owners:
                if isinstance(owner, Listed) and self._library.is_module(owner):
                    uses.unlisted[f"{owner.name}.{expression.name}"].add(place)

    def _objects(self, expression: Expression) -> Iterator[Listed]:
        values = self._follower.values(expression)
        return (e for e in values if isinstance(e, Listed) and e.name and not e.is_instance)

    def _read_call(self, call: Call, place: Place, file: File) -> None:
        """Note the constructors that a call runs, and the options that it is given."""
        callees, uses = list(self._objects(call.callee)), self.uses
        for callee in callees:
            if any(map(self._library.is_module, callees)):
                uses.names[callee.name].add(place)
            uses.passed[place].append((callee.name, call))
            for kind, record in self._options(callee, call):
                uses.names[kind.name].add(place)
                uses.passed[place].append((kind.name, record))
                for name, (_, start) in record.keys.items():
                    for key in self._library.member(kind, name):
                        uses.names[key.name].add(place._replace(line=file.line_at(start)))
        own = (each for each in self._follower.values(call.callee) if isinstance(each, Class))
        bases = (base for each in own for base in self._follower.lineage(each))
        # A constructor may be a base's, and then that base is what lists its parameters.
        for kind in (*callees, *(each for each in bases if isinstance(each, Listed))):
            for name in self._library.constructors(kind):
                uses.names[name].add(place)
                uses.passed[place] += [(name, call)] * (kind in callees)

    def _options(self, callee: Listed, call: Call) -> Iterator[tuple[Listed, Record]]:
        """Yield each object that a call writes out, after the type that it is meant as."""
        entry = self._library.entry(callee) if call.records else None
        for signature in self._version.symbol_of(entry).calls if entry else ():
            for parameter, value, _ in passed(signature, call):
                if entry and isinstance(value, Record):
                    kinds = self._library.values_of(parameter.type, entry)
                    yield from ((each, value) for each in kinds if isinstance(each, Listed))
