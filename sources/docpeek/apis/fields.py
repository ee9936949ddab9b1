"""What makes a value of a type: the constructor that its fields generate, or a literal's keys."""

from collections.abc import Container, Sequence
from typing import NamedTuple, get_args

from docpeek.analysis.signatures import write_call
from docpeek.apis.lookup import Resolver
from docpeek.apis.source_tree import Origin
from docpeek.model.api import (
    CALL,
    CONSTRUCTORS,
    Base,
    Parameter,
    ParameterKind,
    Signature,
    Symbol,
    definition_in,
)

_CONSTRUCTORS = {*CONSTRUCTORS, "__new__"}

_DEPTH_MAX = 6  # of bases of bases
_TYPES_MAX = 200


def generated_constructors(kind: Symbol, resolver: Resolver) -> list[Signature]:
    """Return the constructor that a class generates or inherits from one that does, if any.

    None is given where anything about it is in doubt: a wrong one would show as a breaking change.
    """
    maker = _maker(kind, resolver) if kind.is_type else None
    if not maker or (fields := _fields(maker, resolver)) is None:
        return []
    fields.sort(key=lambda each: each.kind == ParameterKind.KEYWORD_ONLY)
    return [write_call(kind.name, fields)]


def _maker(kind: Symbol, resolver: Resolver) -> Symbol | None:
    """Return the class whose fields make the constructor: this one, or a base by a single line."""
    current: Symbol | None = kind
    seen = set()
    while current and current not in seen:
        if _CONSTRUCTORS & {*current.members, *current.other_names}:
            return None
        if resolver.tree.fields(current, resolver) is not None:
            return current
        seen.add(current)
        is_plain_heir = current.complete and len(current.bases) == 1
        current = resolver.find(current.bases[0].target) if is_plain_heir else None
    return None


def _fields(maker: Symbol, resolver: Resolver) -> list[Parameter] | None:
    """Return a class's fields after those of its ancestors, or None if not all are known."""
    origin, fields, defaults = resolver.tree.origin, dict[str, Parameter](), set[str]()
    for holder in reversed(resolver.lineage(maker)):
        declared = resolver.tree.fields(holder, resolver)
        unknown = (base.target.module for base, found in resolver.bases(holder) if not found)
        if any(origin(module) != "standard" for module in unknown):
            return None
        if declared is None:
            if not holder.complete and origin(holder.module) != "standard":
                return None  # a decorator or a metaclass may have given it fields
            members = filter(None, map(definition_in, holder.members.values()))
            defaults |= {each.name for each in members if each.value or not each.type}
            continue
        own = {each.name: each for each in declared}
        for name, member in holder.members.items():
            if isinstance(member, Symbol) and member.type and name not in own:
                fields.pop(name, None)  # it is declared again as something that is not passed
        for name, field in own.items():
            variable, inherited = definition_in(holder.members.get(name)), fields.get(name)
            is_bare = variable and field.required and not variable.value
            if field.is_variadic or (is_bare and name in defaults):
                return None
            # Declared again without a value, a field keeps its default. It loses a factory.
            if is_bare and inherited and inherited.default[:1] not in ("", "<"):
                text = f"{field.text} = {inherited.default}"
                field = field._replace(text=text, required=False, default=inherited.default)
            fields[name] = field
    return list(fields.values())


class Keys(NamedTuple):
    """A type's members, and then those that it has of its bases."""

    members: dict[str, Symbol]
    required: list[str]
    complete: bool
    holders: Sequence[Symbol]  # the type and its bases
    repeated: Container[str] = ()  # those that are declared in several ways


def keys_of(kind: Symbol, resolver: Resolver, origins: Container[str] = get_args(Origin)) -> Keys:
    """Return a type's keys. Only the bases with these origins are read."""
    members, optional, repeated, complete = dict[str, Symbol](), set[str](), set[str](), True
    holders, waiting = list[Symbol](), [(kind, tuple[Base, ...]())]
    for _ in range(_TYPES_MAX):
        if not waiting:
            break
        holder, path = waiting.pop()
        holders.append(holder)
        complete &= holder.complete
        for member in filter(None, map(definition_in, holder.members.values())):
            if member.is_member and all(base.admits(member.name) for base in path):
                if members.setdefault(member.name, member) is not member or member.signatures[1:]:
                    repeated.add(member.name)
                if not member.is_required or any(base.is_optional for base in path):
                    optional.add(member.name)
        for base, found in reversed(resolver.bases(holder)):
            may_follow = len(path) < _DEPTH_MAX and base.target.name not in holder.type_parameters
            if found and may_follow and resolver.tree.origin(found.module) in origins:
                waiting.append((found, (*path, base)))
            else:
                complete = False
    required = [name for name in members if name not in optional and name != CALL]
    return Keys(members, required, complete and not waiting, holders, repeated)
