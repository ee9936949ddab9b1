"""Checking each use of a library in a project's files, unless the code expects it to fail."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from docpeek.apis.check.calls import Calls
from docpeek.apis.check.faults import Fault, Verdict, nearest_to, together
from docpeek.apis.check.library import Known, SourceLibrary
from docpeek.apis.check.members import Members
from docpeek.apis.environment import Environment
from docpeek.apis.language import SourceLanguage
from docpeek.apis.uses.following import Follower
from docpeek.apis.uses.project import Project
from docpeek.apis.uses.values import Instance, Value, Values
from docpeek.model.api import Symbol
from docpeek.model.code import (
    Call,
    Class,
    Constant,
    Derived,
    Either,
    Expression,
    Failure,
    File,
    Function,
    Guard,
    Member,
    Mention,
    Module,
    Name,
    Operation,
)
from docpeek.model.memo import lazy, lazy_pattern
from docpeek.model.query import checkpoint

_UNDECLARED = "only the declarations lack it"
_IGNORED = lazy_pattern(r"docpeek: *ignore\b")
_KNOWN_TO_BE_UNDECLARED = lazy_pattern(r"type: *ignore\[[^\]]*(attr-defined|call-arg)")
_EXPECTED_BELOW = lazy_pattern(r"@ts-(expect-error|ignore)\b|^\W*docpeek: *ignore\b")

_PROBE = lazy_pattern(
    r"(?<![a-z])(version|platform)|Version|Platform|VERSION|PLATFORM|argspec|^TYPE_CHECKING$"
    r"|^(hasattr|signature|find_spec|dir|get\w*version)$|^_?(IS_)?PY\d"
    r"|(?i:^_?((is|on)_?)?(win(32|dows)?|pypy|mac(os)?|linux|darwin)$)"
)
_STEPS_MAX = 200  # of expressions that one condition is followed through


class Located(NamedTuple):
    """A fault at its line."""

    fault: Fault
    line: int
    source: str


class Checker:
    """Checks a project's files against one environment."""

    def __init__(
        self,
        project: Project,
        language: SourceLanguage,
        environment: Environment,
        installed: Callable[[], Environment] | None = None,
    ) -> None:
        """`installed` opens the environment as it is, if the other one has substitutes."""
        self._project, self._installed = project, installed
        self.library = SourceLibrary(environment, project)
        self._follower = Follower(project, self.library)
        self._members = Members(self.library, self._follower, project)
        self._calls = Calls(self.library, self._members, language)
        self.counts = Counter[str]()  # of calls: "checked", "unchecked", or the project's "own"
        self.unresolved: dict[str, None] = {}  # the imports that led nowhere

    def faults_in(self, file: File) -> list[Located]:
        found: dict[tuple[object, ...], Located] = {}
        for mention in file.mentions:
            if type(mention.expression) is Name or mention.way == "override":
                continue
            checkpoint()
            verdict = self._verdict(mention, file)
            if isinstance(verdict, Fault) and (located := self._located(verdict, mention, file)):
                found.setdefault((located.line, *located.fault[1:4]), located)
        self._follower.forget()
        return sorted(found.values(), key=lambda each: each.line)

    def _verdict(self, mention: Mention, file: File) -> Verdict:
        match mention.expression:
            case Member() as member if member.name:  # garbled code may lack it
                return self._of_member(member, file)
            case Call() as call:
                return self._of_call(call, file)
            case Module() as module if module.specifier:
                return self._of_import(module, mention, file)
        return False

    def _of_member(self, member: Member, file: File) -> Verdict:
        owners, name = self._follower.values(member.owner), member.name
        # Code often takes a member of a value that is only sometimes of the type that is known.
        having = [each for each in owners if self._members.is_defined(each, name)]
        if having or name in file.probed or not all(owners):
            return together([self._members.verdict(each, name) for each in having])
        verdict = together([self._members.verdict(each, name) for each in owners])
        is_missing = not verdict or (isinstance(verdict, Fault) and verdict.severity == "unsure")
        if is_missing and self._installed and self._was_there(member):
            verdict = together([self._members.verdict(e, name, was_there=True) for e in owners])
        if not isinstance(verdict, Fault) or file.is_compiled or verdict.severity != "breaks":
            return verdict
        if self.library.environment.is_undeclared(verdict.symbol, name):
            return verdict.in_doubt(_UNDECLARED)
        is_object = verdict.symbol.kind != "module" or self.library.environment.has_static_scope
        if is_object and self._project.passes_key(name):
            return verdict.in_doubt("it is made of a key that the project passes")
        return verdict

    def _was_there(self, member: Member) -> bool:
        """Return whether the source of the installed versions defines a member."""
        follower, members = self._as_installed
        return any(members.is_defined(each, member.name) for each in follower.values(member.owner))

    @lazy
    def _as_installed(self) -> tuple[Follower, Members]:
        assert self._installed
        library = SourceLibrary(self._installed(), self._project)
        follower = Follower(self._project, library)
        return follower, Members(library, follower, self._project)

    def _of_call(self, call: Call, file: File) -> Verdict:
        callees = [
            each for value in self._follower.values(call.callee) for each in self._called(value)
        ]
        verdicts = [isinstance(e, Known) and self._calls.verdict(e, call) for e in callees]
        verdict = together(verdicts)
        is_own = callees and all(isinstance(each, Function | Class | Instance) for each in callees)
        self.counts["checked" if verdict else "own" if is_own else "unchecked"] += 1
        # A variable's deprecation is told where it is imported, and again where it is called.
        if verdict is True and isinstance(call.callee, Name):
            return together([self._of_deprecated(each) for each in callees])
        if isinstance(verdict, Fault) and all(map(self._may_be_overridden, callees)):
            verdict = verdict.in_doubt("the value is of one of the project's classes")
        if isinstance(verdict, Fault) and self._is_tolerated(verdict, file):
            verdict = verdict.in_doubt(_UNDECLARED)
        if isinstance(verdict, Fault) and isinstance(call.callee, Member):  # as the code names it
            owner, *others = self._follower.values(call.callee.owner) or [None]
            if isinstance(owner, Known) and not others:
                name = call.callee.name
                return verdict._replace(symbol=owner.symbol, member=name, shown=verdict.symbol)
        return verdict

    def _may_be_overridden(self, callee: Value) -> bool:
        receiver = callee.receiver if isinstance(callee, Known) else None
        if not isinstance(receiver, Known) or receiver.is_exact:
            return False
        return self._members.has_own_heir(receiver.symbol, callee.symbol.name)

    def _is_tolerated(self, fault: Fault, file: File) -> bool:
        """Return whether code that no compiler sees may pass more than the declarations allow."""
        environment, mismatch = self.library.environment, fault.mismatch
        if not (mismatch and environment.ignores_surplus) or file.is_compiled:
            return False
        if mismatch.kind != "key":
            return mismatch.kind == "surplus"
        return all(  # the package may read the key, or pass it on to the project's own code
            environment.is_undeclared(fault.symbol, key)
            or any(re.search(rf"\.{re.escape(key)}\b", text) for _, text in self._project.texts())
            for key in mismatch.names
        )

    def _called(self, callee: Value) -> Values:
        """Return what a call runs, which for a class of the project's may be a library's base."""
        bases = self._follower.constructing(callee) if isinstance(callee, Class) else ()
        return bases if bases and not self._follower.is_dynamic(callee) else [callee]

    def _of_deprecated(self, callee: Value) -> Verdict:
        note = isinstance(callee, Known) and self._members.deprecation(callee.symbol)
        if not note:
            return True
        return Fault("deprecated", callee.symbol, "is deprecated", "", callee.symbol.text, note)

    def _of_import(self, module: Module, mention: Mention, file: File) -> Verdict:
        if any(self._follower.values(module)) or self.library.is_own(module):
            return True
        environment, specifier = self.library.environment, module.specifier
        separator = "." if self._project.syntax.has_submodules else "/"
        above, _, short = specifier.rpartition(separator)
        while above and not self.library.module(Module(above, module.importer)):
            above, _, start = above.rpartition(separator)
            short = start + separator + short
        package = self.library.module(Module(above, module.importer)) if above else None
        if not environment.lacks_module(specifier, str(self._project.top / file.path)):
            if not (package or _failure_under(mention.guard, file, self._follower)):
                self.unresolved[specifier] = None
            return False
        owner = package.symbol if package else Symbol("", "module")
        advice = nearest_to(short, environment.submodules(owner.path)) if package else ""
        return Fault("breaks", owner, "does not exist", advice=advice, name=specifier)

    def _located(self, fault: Fault, mention: Mention, file: File) -> Located | None:
        """Return a fault at its line, unless the code expects it."""
        failure = _failure_under(mention.guard, file, self._follower)
        line = file.line_at(mention.place if fault.place is None else fault.place)
        is_marked = any(
            _IGNORED.search(file.line(n)) or (n > 1 and _EXPECTED_BELOW.search(file.line(n - 1)))
            for n in (line, file.line_at(mention.place))
        )
        if is_marked or failure == "expected" or (failure and mention.way == "import"):
            return None
        fault = fault.in_doubt("the error is meant to be passed over") if failure else fault
        if _KNOWN_TO_BE_UNDECLARED.search(file.line(line)):
            fault = fault.in_doubt(_UNDECLARED)
        return Located(fault, line, file.line(line))


def _failure_under(guard: Guard | None, file: File, follower: Follower) -> Failure:
    """Return whether code is meant to fail with some versions, or would only fail unnoticed."""
    guards = list(_chain(guard))
    if any(each.failure == "expected" or _is_probe(each.test, file, follower) for each in guards):
        return "expected"
    return "caught" if any(each.failure for each in guards) else ""


def _chain(guard: Guard | None) -> Iterator[Guard]:
    while guard:
        yield guard
        guard = guard.outer


def _is_probe(test: Expression, file: File, follower: Follower) -> bool:
    """Return whether a condition rests on a version, the system, or what a library has."""
    waiting = [test]
    for expression in waiting:
        parts: list[Expression] = []
        match expression:
            case Name(name) | Member(_, name) if _PROBE.search(name):
                return True
            case Member(Name("os"), "name") | Call(Name("getattr"), [_, _, _]):
                return True
            case Name() | Member():
                if isinstance(expression, Member):
                    if _is_librarys_probe(expression, file, follower):
                        return True
                    parts.append(expression.owner)
                for value, _, _, guard in follower.bindings(expression):
                    parts.append(value)
                    # As in `try: import a; HAS_A = True`
                    for each in _chain(guard) if isinstance(value, Constant) and value.type else ():
                        if each.failure:
                            return True
                        parts.append(each.test)
            case Call(callee, arguments):
                parts = [callee, *arguments]
            case Operation(inner) | Either(inner) | Function(inner) | Constant(_, inner):
                parts = list(inner)
            case Derived(_, origin):
                parts = [origin]
        waiting += (e for e in parts if e and e not in waiting and len(waiting) < _STEPS_MAX)
    return False


def _is_librarys_probe(member: Member, file: File, follower: Follower) -> bool:
    """Return whether a member is a library's own test, or a name that is tested for being there."""
    owners = (each for each in follower.values(member.owner) if isinstance(each, Known))
    if member.name in file.probed and any(not each.is_instance for each in owners):
        return True
    flags = (each.symbol.value for each in follower.values(member) if isinstance(each, Known))
    return any(_PROBE.search(word) for code in flags for word in re.findall(r"\w+", code))
