"""Judging a call: whether a signature accepts its arguments and options, and what is deprecated."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docpeek.apis.arguments import Mismatch, mismatch_of, passed
from docpeek.apis.check.faults import Fault, Verdict, nearest_to, together
from docpeek.apis.check.library import Known, SourceLibrary
from docpeek.apis.check.members import Members
from docpeek.apis.definitions import deprecation_note
from docpeek.apis.fields import Keys, generated_constructors, keys_of
from docpeek.apis.language import SourceLanguage
from docpeek.apis.uses.values import Collection, Value
from docpeek.model.api import CONSTRUCTORS, UNIONS, Parameter, Reference, Signature, Symbol, TypeRef
from docpeek.model.code import Call, Constant, Expression, Record
from docpeek.model.memo import lazy_pattern
from docpeek.model.text import one_line

_NEW = "__new__"
# A decorator that retires a keyword, as in `@rename_parameter("3.8", "old", "new")`
_RETIRING = (
    r"""(?is)[\w.]*(?:deprecat|rename|delete)\w*\((?:[^"']*["'][\d.]+["'])?[^"']*["'](\w+)["']"""
)
_UNPACKING = lazy_pattern(r"\*\*\w+: (\w+\.)?Unpack\[")
_NOTE = lazy_pattern(r"(?s)\.\. deprecated:: *(\S+)(.*?)(\n\n|$)")

_DEPTH_MAX = 5  # of options within options
_NO_OBJECT = lazy_pattern(
    r"""(?:[ |]|"[^"]*"|'[^']*'|-?\d+|string|number|boolean|bigint|symbol|true|false|null"""
    r"|undefined|str|int|bool|None)++"
)


class _Way(NamedTuple):
    """One way to call something."""

    symbol: Symbol  # that declares it
    signature: Signature
    is_shown: bool = True  # False for the code behind overloads


class Calls:
    """Judges a project's calls of one environment's functions and classes."""

    def __init__(self, library: SourceLibrary, members: Members, language: SourceLanguage) -> None:
        self._library, self._members, self._language = library, members, language
        self._resolver, self._environment = library.resolver, library.environment
        self._options = _Options(library, members)
        self._ways = functools.cache(self._find_ways)
        self._notes = functools.cache(self._find_notes)

    def verdict(self, callee: Known, call: Call) -> Verdict:
        """Return the verdict on a call of one of a library's values."""
        symbol = callee.symbol
        if not (ways := self._ways(symbol, callee.is_instance)):
            return False
        shifts = self._shifts(callee)
        tried = [(way, self._mismatch(way, call, shift)) for way in ways for shift in shifts]
        if fitting := [way for way, mismatch in tried if not mismatch]:
            # The code behind overloads says nothing of which one is meant.
            shown = [way for way in fitting if way.is_shown]
            verdicts = [self._deprecation(symbol, way, call, shifts[0]) for way in shown]
            return not ways[0].is_shown or together(verdicts)
        if retired := self._retired_by_decorator(symbol, ways, call):
            return retired
        way, mismatch = min(((w, m) for w, m in tried if m), key=_distance)
        return self._with_doubts(_fault(symbol, way, mismatch), callee, ways, call)

    def _find_ways(self, callee: Symbol, is_instance: bool) -> list[_Way]:
        """Return the ways to call a symbol, or a value of it. There are none if any is unknown."""
        if callee.kind == "class" and not is_instance:
            return list(self._constructors(callee))
        declared = [_Way(*each) for each in self._library.signatures(callee, is_instance)]
        symbols = dict.fromkeys(each.symbol for each in declared)
        behind = [_Way(s, each, False) for s in symbols for each in s.other_calls]
        # An overload's `**options: Unpack[...]` stands for keywords that the code spells out.
        return [
            e for e in declared if not (behind and _UNPACKING.search(e.signature.text))
        ] + behind

    def _constructors(self, kind: Symbol) -> Iterator[_Way]:
        resolver = self._resolver
        if not self._environment.makes_itself(kind, resolver):
            return
        if generated := generated_constructors(kind, resolver):
            yield _Way(kind, generated[0])
            return
        for holder in resolver.lineage(kind):
            name = next((each for each in (*CONSTRUCTORS, _NEW) if each in holder.members), "")
            start = resolver.member(holder, name) if name else None
            if start and start.is_function:
                yield from (_Way(start, each) for each in start.calls)
                yield from (_Way(start, each, False) for each in start.other_calls)
                return
            if not holder.span:  # it is compiled
                yield from (_Way(holder, each) for each in holder.calls if holder is kind)
                return
            is_generated = self._environment.fields(holder, resolver) is not None
            if name or is_generated or not all(found for _, found in resolver.bases(holder)):
                return
            if holder.decorators or not holder.complete or holder.kind != "class":
                return
        yield _Way(kind, Signature(f"{kind.name}()", ()))

    def _shifts(self, callee: Known) -> Sequence[int]:
        """Return how many of a call's arguments may stand for the receiver."""
        if (symbol := callee.symbol).name == _NEW:
            return [1]
        if not (self._environment.has_descriptors and symbol.is_function) or symbol.is_static:
            return [0]
        if symbol.is_member != bool(callee.receiver):  # it was assigned from a class, or into one
            return [0, 1] if symbol.is_member else [0, -1]
        return [int(symbol.is_member and not callee.is_bound)]

    def _mismatch(self, way: _Way, call: Call, shift: int) -> Mismatch | None:
        parameters = way.signature.parameters or ()
        if found := mismatch_of(way.signature, call, shift):
            missing = (each for each in parameters if each.name in found.names)
            if found.kind != "missing" or not all(map(self._environment.is_optional, missing)):
                return found
        given = passed(way.signature, call, shift)
        found_in = (self._options.mismatch(value, p, way.symbol) for p, value, _ in given)
        return next(filter(None, found_in), None)

    def _with_doubts(
        self, fault: Fault, callee: Known, ways: Sequence[_Way], call: Call
    ) -> Verdict:
        """Return a rejected call's fault, as certain only if nothing can make the call work."""
        symbol, receiver, resolver = callee.symbol, callee.receiver, self._resolver
        declaring = dict.fromkeys(each.symbol for each in ways)
        if symbol.kind == "class" and not callee.is_instance:
            declaring |= dict.fromkeys(resolver.lineage(symbol))
            if (new := resolver.member(symbol, _NEW)) and new.span and new not in declaring:
                return fault.in_doubt(f"`{_NEW}` makes another class")
        if not all(self._environment.keeps_signatures(each, resolver) for each in declaring):
            return fault.in_doubt("a decorator changes that")
        if self._members.is_set_by_project(
            symbol.name, resolver.owner(symbol) or symbol, surely=True
        ):
            return fault.in_doubt("the project replaces it")
        if isinstance(receiver, Known) and not receiver.is_exact:
            for heir in self._members.heirs_with(receiver.symbol, symbol.name):
                own = resolver.member(heir, symbol.name)
                others = self._ways(own, False) if own and own.is_function else ()
                if not others or not all(self._mismatch(each, call, 0) for each in others):
                    return fault.in_doubt(f"the value is a `{heir.name}`")
        return fault

    def _deprecation(self, callee: Symbol, way: _Way, call: Call, shift: int) -> Verdict:
        """Return the fault of a call that fits, if its overload, a parameter or a key is old."""
        signature, read_doc = way.signature, self._environment.read_doc
        tag = read_doc(signature.doc).deprecation if "@deprecated" in signature.doc else None
        if tag is not None and not self._members.deprecation(callee):
            complaint = "is deprecated with these arguments"
            return Fault("deprecated", callee, complaint, "", signature.text, deprecation_note(tag))
        notes = self._notes(way)
        for parameter, value, place in passed(signature, call, shift):
            name, note = parameter.name, notes.get(parameter.name, "")
            if not note and (key := self._options.deprecated_key(value, parameter, way.symbol)):
                name, note, place = key
            if note and not (isinstance(value, Constant) and not value.type):  # null is no value
                return _deprecation(callee, name, signature.text, note, place)
        return True

    def _find_notes(self, way: _Way) -> dict[str, str]:
        """Return the deprecation note of each parameter that has one."""
        notes = {}
        for name, text in way.signature.notes:
            tag = self._environment.read_doc(text).deprecation
            said = re.search(r"(?m)^Deprecated\b.*", text)
            notes[name] = deprecation_note(tag) if tag is not None else said[0] if said else ""
        is_constructor = way.symbol.name in CONSTRUCTORS
        doc = (self._resolver.owner(way.symbol) or way.symbol) if is_constructor else way.symbol
        docs = self._language.parameter_docs(doc.doc) if "deprecated::" in doc.doc else {}
        for name, text in docs.items():
            # A note that quotes a value is about that value.
            if (note := _NOTE.search(text)) and not re.search(r"""["'=]|(?i:passing)""", note[2]):
                since = f"Deprecated since version {note[1]}"
                notes[name] = f"{since}: {one_line(note[2])}".rstrip(": ")
        return notes

    def _retired_by_decorator(
        self, callee: Symbol, ways: Sequence[_Way], call: Call
    ) -> Fault | None:
        """Return the fault of passing a keyword that only a decorator still takes."""
        for code in (each for way in ways for each in way.symbol.decorators):
            if (found := re.match(_RETIRING, code)) and (name := found[1]) in call.keywords:
                text = ways[0].signature.text
                advice = f"See `@{one_line(code)}`."
                place = call.keywords[name].place
                return _deprecation(callee, name, text, advice, place)
        return None


def _deprecation(callee: Symbol, name: str, text: str, note: str, place: int | None) -> Fault:
    return Fault(
        "deprecated", callee, f"deprecates `{name}`", "", text, note, place, keywords=[name]
    )


def _distance(tried: tuple[_Way, Mismatch]) -> tuple[bool, bool, int]:
    """Return how far a call is from fitting. The overload that comes nearest is explained."""
    way, mismatch = tried
    return "key" not in mismatch.kind.split(), not way.is_shown, len(mismatch.names)


def _fault(callee: Symbol, way: _Way, mismatch: Mismatch) -> Fault:
    kind, names, known, place = mismatch
    listed, s = ", ".join(f"`{name}`" for name in names), "s" * (len(names) != 1)
    complaints = {
        "keyword": f"has no keyword{s} {listed}",
        "surplus": f"takes {f'at most {len(names)}' if names else 'no'} positional argument{s}",
        "repeated": f"gets {listed} both by position and by keyword",
        "missing": f"needs the argument{s} {listed}",
        "key": f"has no option{s} {listed}",
        "missing key": f"needs the option{s} {listed}",
    }
    advice = nearest_to(names[0], known) if known else ""
    text = way.signature.text
    fault = Fault("breaks", callee, complaints[kind], "", text, advice, place, mismatch=mismatch)
    return fault if kind == "surplus" else fault._replace(keywords=names)


class _Options:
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
    ) -> tuple[str, str, int] | None:
        """Return the name, the note and the place of a literal's first deprecated key."""
        for record, shapes in self._records(value, parameter.type, user):
            for name, (_, place) in record.keys.items():
                declared = [each.members[name] for each in shapes if name in each.members]
                if (notes := list(map(self._members.deprecation, declared))) and all(notes):
                    return name, notes[0], place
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
