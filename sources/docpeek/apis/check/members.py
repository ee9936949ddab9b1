"""Judging the use of a member: whether it certainly does not exist, or is deprecated."""

import functools
import re
from collections.abc import Iterator, Sequence

from docpeek.apis.check.faults import Fault, Verdict, nearest_to, together
from docpeek.apis.check.library import Known, SourceLibrary
from docpeek.apis.definitions import deprecation_note
from docpeek.apis.uses.following import Follower
from docpeek.apis.uses.project import Project
from docpeek.apis.uses.values import Instance, Value
from docpeek.model import version_notes
from docpeek.model.api import DEFAULT, Symbol, definitions_in
from docpeek.model.code import ANY_NAME, Class, Super
from docpeek.model.memo import lazy_pattern

_FORWARDING = ("__getattr__", "__getattribute__")
_DETAILS = lazy_pattern(r"(?m)^(:param|Args:|\w+\n-{3})")  # a note below these is about a part
_CONDITIONS = ("when", "if", "return", "passing", "Passing")
_RECEIVERS = ("self", "cls")


class Members:
    """Judges the members that a project takes of one environment's objects."""

    def __init__(self, library: SourceLibrary, follower: Follower, project: Project) -> None:
        self._library, self._follower, self._project = library, follower, project
        self._resolver, self._environment = library.resolver, library.environment
        self.deprecation = functools.cache(self._deprecation)
        self.heirs_with = functools.cache(self._heirs_with)
        self._targets = functools.cache(self._find_targets)
        self._absence = functools.cache(self._judge_absence)

    def verdict(self, owner: Value, name: str, *, was_there: bool = False) -> Verdict:
        """Return the verdict on `owner.name`. `was_there` says that the old version has it."""
        if isinstance(owner, Known):
            return self._of_library(owner, name, was_there)
        if not isinstance(owner, Instance | Class | Super):
            return False
        own, bases = self._follower.inheritance(owner, name)
        if own or not bases:
            return bool(own)
        if having := [base for base in bases if self.is_defined(base, name)]:
            return self._of_library(having[0], name, was_there)
        kind = owner if isinstance(owner, Class) else owner.kind
        # A mixin's code may use what only its heirs have.
        if self._follower.is_dynamic(kind) or any(self._project.classes_with(name)):
            return False
        verdicts = [self._of_library(base, name, was_there, is_base=True) for base in bases]
        return False if False in verdicts else together(verdicts)

    def is_defined(self, owner: Value, name: str) -> bool:
        """Return whether the project's source or a library's defines `owner.name`."""
        if isinstance(owner, Known):
            return any(self._library.definitions(owner.symbol, name, owner.is_instance))
        if not isinstance(owner, Instance | Class | Super):
            return False
        own, bases = self._follower.inheritance(owner, name)
        return bool(own) or any(self.is_defined(each, name) for each in bases)

    def is_set_by_project(self, name: str, owner: Symbol, *, surely: bool = False) -> bool:
        """Return whether the project's code may set a member of a library's object.

        Unless it must be `surely` so, that includes setting it on a value of unknown type.
        """
        if not surely and owner.kind != "module" and self._project.is_assigned(name):
            return True
        targets = self._targets(name)
        if not (surely or all(targets)):
            return True
        known = (e.symbol for e in (*targets, *self._targets(ANY_NAME)) if isinstance(e, Known))
        return any(owner in self._resolver.lineage(each) for each in known)

    def _find_targets(self, name: str) -> set[Value]:
        """Return the values on which the project sets a member."""
        found = self._project.assignments(name, in_all=True)
        return {value for target, _ in found for value in self._follower.values(target)}

    def _of_library(
        self, owner: Known, name: str, was_there: bool, is_base: bool = False
    ) -> Verdict:
        symbol = owner.symbol
        if not (found := self._library.definitions(symbol, name, owner.is_instance)):
            return self._absence(symbol, name, owner.is_exact or is_base, was_there) or False
        if not (member := found[0]) or not all(found):
            return False
        notes = [self.deprecation(each) for each in found if each]
        if not all(notes):
            return True
        return Fault(
            "deprecated", symbol, "is deprecated", name, member.text, notes[0], shown=member
        )

    def _deprecation(self, symbol: Symbol) -> str:
        """Return the note that deprecates a symbol as a whole, if it has one."""
        if symbol.deprecation is not None:
            return deprecation_note(symbol.deprecation)
        opening = _DETAILS.split(symbol.doc, maxsplit=1)[0] if "eprecated" in symbol.doc else ""
        lines = self._environment.read_doc(opening).lines if "eprecated" in opening else []
        note = version_notes.deprecation(lines, symbol.name) or ""
        # Authors mark one parameter or one behaviour in the same way as the whole.
        words = set(re.findall(r"\w+", note.partition(": ")[2].partition(". ")[0]))
        return "" if words & {*_CONDITIONS, *symbol.parameters} else note

    def _judge_absence(
        self, owner: Symbol, name: str, is_exact: bool, was_there: bool
    ) -> Fault | None:
        """Return the fault of using a member that no source shows, if that is likely to be one."""
        if owner.is_function or (owner.is_value and not owner.members):
            return None
        if name == DEFAULT and owner.kind == "module" and not was_there:
            return None
        environment, scopes = self._environment, list(self._scopes(owner))
        known = [each for each in scopes if each]
        if any(name in each.other_names or environment.may_have(each, name) for each in known):
            return None
        other = None  # the member on the class's other side: static, or not
        if any(name in each.members for each in known) and not (
            other := self._resolver.member(owner, name)
        ):
            return None  # it is imported from somewhere unknown
        is_closed = all(each and environment.is_closed(each, self._resolver) for each in scopes)
        # Unless the old version shows otherwise, such a type is meant to have any member.
        may_forward = any(not e or (e.is_type and e.members.keys() & _FORWARDING) for e in scopes)
        may_forward |= owner.is_type and not owner.span  # nothing is known of a compiled one
        if not (is_closed or was_there) and (may_forward or self._is_open_by_design(owner)):
            return None
        is_spelt = not is_closed and any(environment.spells(each, name) for each in known)
        if (is_spelt and not was_there) or self.is_set_by_project(name, owner):
            return None
        if not is_exact and (self.heirs_with(owner, name) or self.has_own_heir(owner, name)):
            return None
        fault = _missing(owner, name, known, other)
        if not (is_closed or (was_there and all(scopes) and not is_spelt)):
            return fault.in_doubt("it is made at run time")
        if self._is_patched(known, name):
            return None
        # What a value is declared to be says little about its private side, or if it is a proxy.
        if not is_exact and (name[0] == "_" or self.heirs_with(owner, _FORWARDING[0])):
            return fault.in_doubt("the value is of another type")
        return fault

    def _is_open_by_design(self, owner: Symbol) -> bool:
        """Return whether a type says that it has other members, as by an index signature."""
        return self._environment.has_static_scope and owner.kind != "module"

    def _scopes(self, owner: Symbol) -> Iterator[Symbol | None]:
        """Yield a scope and all that give it members. None stands for one that is not found."""
        resolver = self._resolver
        for source in (owner, *resolver.wildcard_sources(owner)):
            if source and source is not owner and not source.is_open:
                yield Symbol(
                    "", "module", other_names=frozenset(source.exports or ()), complete=True
                )
                continue
            for holder in resolver.lineage(source) if source else [None]:
                yield holder
                for base, found in resolver.bases(holder) if holder else ():
                    if not found or (holder and base.target.name in holder.type_parameters):
                        yield None

    def _is_patched(self, scopes: Sequence[Symbol], name: str) -> bool:
        """Return whether a package's code may set a member on one of these from outside."""
        owner, shorts = scopes[0], {each.name.rpartition(".")[2] for each in scopes}
        homes = {home for each in scopes for home in (each.module, each.module.partition(".")[0])}
        for module in filter(None, map(self._resolver.module, homes)):
            # A variable is often called after its class, as `_parser` is after `ConfigParser`.
            targets = (t for t, names in module.patches.items() if ANY_NAME in names)
            ends = tuple(t.lstrip("_").title() for t in targets if t not in _RECEIVERS and t[3:])
            if any(ANY_NAME in module.patches.get(s, ()) or s.endswith(ends) for s in shorts):
                return True
        return any(
            name in names and (target in shorts if not owner.scope else target not in _RECEIVERS)
            for module in self._environment.modules_setting(name, owner)
            for target, names in module.patches.items()
        )

    def _heirs_with(self, kind: Symbol, name: str) -> list[Symbol]:
        """Return the packages' heirs of a type that may have a member in their own way."""
        types = (
            each
            for module in self._environment.modules_extending(kind, name)
            for each in definitions_in(module).values()
            if each.is_type and (name in each.members or name in each.other_names)
        )
        return [each for each in types if kind in self._resolver.lineage(each)[1:]]

    def has_own_heir(self, kind: Symbol, name: str) -> bool:
        """Return whether one of the project's heirs of a type has a member."""
        bases = (
            base
            for each in self._project.classes_with(name)
            for base in self._follower.lineage(each)
        )
        return any(isinstance(b, Known) and kind in self._resolver.lineage(b.symbol) for b in bases)


def _missing(owner: Symbol, name: str, scopes: Sequence[Symbol], other: Symbol | None) -> Fault:
    """Return the fault of using a name that is not there, or is only on a class's `other` side."""
    if other:
        side = "static" if other.is_static else "not static"
        return Fault("breaks", owner, f"is {side}", name, other.text, shown=other)
    names = (short for each in scopes for short in each.members)
    return Fault("breaks", owner, "does not exist", name, advice=nearest_to(name, names))
