"""Telling whether code runs only with some versions, or on some systems."""

import re
from collections.abc import Iterator

from docpeek.apis.check.library import Known
from docpeek.apis.uses.following import Follower
from docpeek.model.code import (
    Call,
    Constant,
    Derived,
    Either,
    Expression,
    Failure,
    File,
    Function,
    Guard,
    Member,
    Name,
    Operation,
)

_PROBE = re.compile(
    r"(?<![a-z])(version|platform)|Version|Platform|VERSION|PLATFORM|argspec|^TYPE_CHECKING$"
    r"|^(hasattr|signature|find_spec|dir|get\w*version)$|^_?(IS_)?PY\d"
    r"|(?i:^_?((is|on)_?)?(win(32|dows)?|pypy|mac(os)?|linux|darwin)$)"
)
_STEPS_MAX = 200  # of expressions that one condition is followed through


def failure_under(guard: Guard | None, file: File, follower: Follower) -> Failure:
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
