"""Judging the keys of an options object that a call writes out."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docpeek.apis.arguments import Mismatch
from docpeek.apis.check.library import Known, SourceLibrary
from docpeek.apis.check.members import Members
from docpeek.apis.constructors import generated_constructors
from docpeek.apis.keys import Keys, keys_of
from docpeek.apis.uses.values import Collection, Value
from docpeek.model.api import UNIONS, Parameter, Reference, Symbol, TypeRef
from docpeek.model.code import Constant, Expression, Record

_DEPTH_MAX = 5  # of options within options
_NO_OBJECT = re.compile(
    r"""(?:[ |]|"[^"]*"|'[^']*'|-?\d+|string|number|boolean|bigint|symbol|true|false|null"""
    r"|undefined|str|int|bool|None)++"
)


class DeprecatedKey(NamedTuple):
    name: str
    note: str
    place: int


class Options:
    """Finds what a literal may and must have, from the type that a parameter declares."""

    def __init__(self, library: SourceLibrary, members: Members) -> None:
        self._library, self._members = library, members
        self._resolver, self._environment = library.resolver, library.environment
        self._keys = functools.cache(self._find_keys)

    def mismatch(self, value: Expression, parameter: Parameter, user: Symbol) -> Mismatch | None:
        """Return why a literal is none of the parameter's type, or None if it may be one."""
        for record, shapes in self._records(value, parameter.type, user):
            known = list(dict.fromkeys(name for each in shapes for name in each.members))
            holders = [holder for each in shapes for holder in each.holders]
            unknown = [
                name
                for name in record.keys
                if name not in known
                and not any(self._environment.may_have(e, name) for e in holders)
            ]
            if unknown and all(each.complete and each.members for each in shapes):
                return Mismatch("key", unknown, known, record.keys[unknown[0]].place)
            missing = ([n for n in each.required if n not in record.keys] for each in shapes)
            if not record.has_more_keys and (fewest := min(missing, key=len)):
                return Mismatch("missing key", fewest)
        return None

    def deprecated_key(
        self, value: Expression, parameter: Parameter, user: Symbol
    ) -> DeprecatedKey | None:
        for record, shapes in self._records(value, parameter.type, user):
            for name, (_, place) in record.keys.items():
                declared = [each.members[name] for each in shapes if name in each.members]
                if (notes := list(map(self._members.deprecation, declared))) and all(notes):
                    return DeprecatedKey(name, notes[0], place)
        return None

    def _records(
        self, value: Expression, kind: TypeRef | None, user: Symbol, depth: int = 0
    ) -> Iterator[tuple[Record, Sequence[Keys]]]:
        """Yield each literal in a value, with the keys of every type that it may be meant as."""
        is_literal = isinstance(value, Record) or (isinstance(value, Constant) and value.items)
        if not (is_literal and kind) or depth > _DEPTH_MAX:
            return
        values = [
            v
            for each in self._alternatives(kind, user)
            for v in self._library.typed(each, user, None)
        ]
        values = list(dict.fromkeys(values))
        if isinstance(value, Constant):
            if len(values) != 1 or not isinstance(values[0], Collection) or values[0].is_mapping:
                return
            records, values = value.items, list(values[0].items)
        else:
            records, values = [value], [v for v in values if not _is_list(v)]
        shapes = [self._keys(each) for each in values]
        if not (shapes and all(shapes)):
            return
        known = [each for each in shapes if each]
        for record in (each for each in records if isinstance(each, Record)):
            yield record, known
            for name, (inner, _) in record.keys.items() if len(known) == 1 else ():
                if (member := known[0].members.get(name)) and name not in known[0].repeated:
                    yield from self._records(inner, member.type, member, depth + 1)

    def _alternatives(self, kind: TypeRef, user: Symbol) -> Iterator[TypeRef]:
        """Yield the types in a union, without those that no literal object can have."""
        if kind.target.rpartition(".")[2] in UNIONS:
            yield from (
                inner for each in kind.arguments for inner in self._alternatives(each, user)
            )
            return
        named = self._resolver.find(Reference(kind.target, user.scope)) if kind.target else None
        meaning = named.text.partition(" = ")[2] if named and named.kind == "type" else kind.text
        # In Python, a string is a type's name.
        if not _NO_OBJECT.fullmatch(meaning) or (named and kind.text[0] in "'\""):
            yield kind

    def _find_keys(self, value: Value) -> Keys | None:
        """Return the keys of a value's type, if a literal can be such a value."""
        resolver = self._resolver
        if not (isinstance(value, Known) and self._environment.is_record(value.symbol, resolver)):
            return None
        if made := generated_constructors(value.symbol, resolver):
            fields = made[0].parameters or ()
            members = {e.name: m for e in fields if (m := resolver.member(value.symbol, e.name))}
            return Keys(members, [each.name for each in fields if each.required], True, ())
        return keys_of(value.symbol, resolver)


def _is_list(value: Value) -> bool:
    return isinstance(value, Collection) and not value.is_mapping
