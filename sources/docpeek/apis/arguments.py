"""Whether a signature accepts a call's arguments, and if not, why."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from docpeek.model.api import Parameter, ParameterKind, Signature
from docpeek.model.code import Call, Expression

_BY_POSITION = (ParameterKind.POSITIONAL_ONLY, ParameterKind.POSITIONAL_OR_KEYWORD)
_BY_KEYWORD = (ParameterKind.KEYWORD_ONLY, ParameterKind.POSITIONAL_OR_KEYWORD)


class Mismatch(NamedTuple):
    """Why a call does not fit."""

    kind: Literal["keyword", "surplus", "repeated", "missing", "key", "missing key"]
    names: Sequence[str]  # that it is about. For a surplus, those that can be given by position
    known: Sequence[str] = ()  # the names that would have been accepted
    place: int | None = None  # of the first name, where the code has it


def passed(
    signature: Signature, call: Call, shift: int = 0
) -> Iterator[tuple[Parameter, Expression, int | None]]:
    """Yield each parameter that a call gives a value, with that and with the keyword's place."""
    parameters = signature.parameters or ()
    places = (each for each in parameters if each.kind in _BY_POSITION and shift >= 0)
    yield from ((each, v, None) for each, v in zip(places, call.arguments[shift:], strict=False))
    for each in parameters if call.keywords else ():
        if each.name in call.keywords and each.kind in _BY_KEYWORD:
            yield each, *call.keywords[each.name]


def mismatch_of(signature: Signature, call: Call, shift: int = 0) -> Mismatch | None:
    """Return why a signature rejects a call, or None if it does not.

    `shift` is how many of the call's arguments stand for the receiver, as in `Pool.fill(pool)`.
    """
    parameters = signature.parameters or ()
    kinds = {each.kind for each in parameters}
    places = [each for each in parameters if each.kind in _BY_POSITION]
    count = max(0, len(call.arguments) - shift)
    known = [each.name for each in parameters if each.kind in _BY_KEYWORD] if call.keywords else []
    unknown = [name for name in call.keywords if name not in known]
    if unknown and ParameterKind.VAR_KEYWORD not in kinds:
        return Mismatch("keyword", unknown, known, call.keywords[unknown[0]].place)
    if count > len(places) and ParameterKind.VAR_POSITIONAL not in kinds:
        return Mismatch("surplus", [each.name for each in places])
    given = [each.name for each in places[:count]]
    if repeated := [name for name in given if name in known and name in call.keywords]:
        return Mismatch("repeated", repeated, place=call.keywords[repeated[0]].place)
    missing = [
        each.name
        for each in parameters
        if each.required and each.name not in given and not each.is_variadic
        if not (each.kind in _BY_POSITION and call.has_more_arguments)
        if not (each.kind in _BY_KEYWORD and (call.has_more_keywords or each.name in call.keywords))
    ]
    return Mismatch("missing", missing) if missing else None
