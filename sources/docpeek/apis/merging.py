"""Making one symbol of several declarations of a name."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Mapping, Sequence

from docpeek.model.api import Alias, Binding, Span, Symbol

# When declarations of several kinds share a name, the first of these says what the symbol is.
_KINDS = "class function method interface enum type variable property module".split()


def merged(
    one: Symbol, other: Symbol, merge_members: Callable[[Symbol, Symbol], Symbol] | None = None
) -> Symbol:
    """Return the symbol that two declarations of one name make together.

    They may be overloads, two parts of an interface, or a class and a namespace. Members that
    both define are merged in turn, by `merge_members` if it is given.
    """

    def bindings(first: Mapping[str, Binding], second: Mapping[str, Binding]) -> dict[str, Binding]:
        both = dict(first)
        for name, later in second.items():
            earlier = both.setdefault(name, later)
            if earlier is later or isinstance(earlier, Alias) or isinstance(later, Alias):
                continue
            if earlier.is_member == later.is_member:
                both[name] = (merge_members or merged)(earlier, later)
            elif earlier.is_member:  # what a namespace exports is the better known
                both[name] = later
        return both

    kinds = sorted((one.kind, other.kind), key=[*_KINDS, one.kind, other.kind].index)
    return dataclasses.replace(
        one,
        kind=kinds[0],
        visibility=one.visibility if other.visibility != "public" else "public",
        signatures=one.signatures + other.signatures,
        span=spanning(one.span, other.span) if other.is_function else one.span,
        doc=one.doc or other.doc,
        deprecation=_shared_deprecation(one, other),
        members=bindings(one.members, other.members),
        locals=bindings(one.locals, other.locals),
        bases=one.bases + other.bases,
        implements=one.implements + other.implements,
        wildcard_imports=one.wildcard_imports + other.wildcard_imports,
        # A function beside an interface of its name gives that no members.
        complete=all(e.complete or (e.is_function and "interface" in kinds) for e in (one, other)),
        type_parameters=one.type_parameters | other.type_parameters,
        is_static=one.is_static if one.is_static == other.is_static else None,
        is_required=one.is_required and other.is_required,
    )


def overloaded(symbols: Sequence[Symbol]) -> Symbol:
    """Return the symbol that overloads make, which need not stand together in their file."""
    whole = functools.reduce(merged, symbols)
    spans = sorted(
        e.span for e in symbols if e.span and whole.span and e.span.file == whole.span.file
    )
    if not spans[1:]:
        return whole
    between = ((a.last_line + 1, b.first_line - 1) for a, b in itertools.pairwise(spans))
    gaps = tuple((first, last) for first, last in between if first <= last)
    return dataclasses.replace(
        whole, span=spans[0]._replace(last_line=spans[-1].last_line, gaps=gaps)
    )


def spanning(one: Span | None, later: Span | None) -> Span | None:
    """Return the span from one overload to a later one in the same file, or else the first's."""
    if one and later and one.file == later.file and one.last_line <= later.last_line:
        return one._replace(last_line=later.last_line)
    return one


def _shared_deprecation(one: Symbol, other: Symbol) -> str | None:
    """Return the note that holds for both: a function's only if every overload has one.

    For anything else, the first declaration with a comment decides.
    """
    if one.is_function and other.is_function:
        return None if other.deprecation is None else one.deprecation
    if one.deprecation == other.deprecation:
        return one.deprecation
    is_commented = any(each.doc for each in one.signatures)
    decides = one.is_function or (is_commented and not other.is_function)
    return (one if decides else other).deprecation
