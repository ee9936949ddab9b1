"""The keys that a literal of a type may have, and those that it must."""

from collections.abc import Container, Sequence
from typing import NamedTuple, get_args

from docpeek.apis.lookup import Resolver
from docpeek.apis.source_tree import Origin
from docpeek.model.api import CALL, Base, Symbol, definition_in

_DEPTH_MAX = 6  # of bases of bases
_TYPES_MAX = 200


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
            is_known = found and base.target.name not in holder.type_parameters
            is_near = (
                found and len(path) < _DEPTH_MAX and resolver.tree.origin(found.module) in origins
            )
            if found and is_known and is_near:
                waiting.append((found, (*path, base)))
            else:
                complete = False
    required = [name for name in members if name not in optional and name != CALL]
    return Keys(members, required, complete and not waiting, holders, repeated)
