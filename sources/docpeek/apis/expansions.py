"""Spelling out the types that parameters use, one level deep, so that a call can be written."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence

from docpeek.analysis.summaries import first_sentence, opening_text
from docpeek.apis.definitions import list_item
from docpeek.apis.fields import generated_constructors, keys_of
from docpeek.apis.lookup import Resolver
from docpeek.model import markdown
from docpeek.model.api import CONSTRUCTORS, Alias, Expansion, Reference, Signature, Symbol, TypeRef
from docpeek.model.text import shorten

Locator = Callable[[Symbol], tuple[str, str]]  # gives the usual name, and a content ID's object

_NEAR = ("own", "dependency")  # the origins of the bases whose keys are read
_KEYS_MAX = 60
_DEFINITION_WIDTH = 600
_KEY_WIDTH = 200  # of its declaration, and of its sentence


class Expander:
    """Finds the expansions of one package's signatures."""

    def __init__(self, resolver: Resolver, locate: Locator) -> None:
        self._resolver, self._tree, self._locate = resolver, resolver.tree, locate
        self._named = functools.cache(self._expand)
        self._lines = functools.cache(self._spell_out)
        self._keys_of = functools.cache(lambda kind: keys_of(kind, resolver, _NEAR))

    def expansions(self, symbol: Symbol, signatures: Sequence[Signature]) -> tuple[Expansion, ...]:
        """Return an expansion for each alias, options object and enumeration in the types."""
        users: dict[str, dict[str, None]] = {name: {} for name in _names_in(symbol.type)}
        for each in (p for signature in signatures for p in signature.parameters or ()):
            for name in _names_in(each.type):
                users.setdefault(name, {})[each.name] = None
        heads = " ".join(each.text.partition("(")[0] for each in signatures if each.parameters)
        for name in re.findall(r"[<\[,] *(\w+)(?= *[>\],=:]| extends)", heads):  # type parameters
            users.pop(name, None)
        scope = (*symbol.scope, symbol.name) if symbol.is_type else symbol.scope
        found = ((self._named(name, scope), names) for name, names in users.items())
        return tuple(each._replace(parameters=tuple(names)) for each, names in found if each)

    def required_keys(self, kind: Symbol) -> tuple[str, ...]:
        """Return the keys that a literal must have, of a type that is mostly data."""
        is_literal = kind.kind in ("interface", "type") and self._keys(kind)
        return tuple(self._keys_of(kind).required) if is_literal else ()

    def _expand(self, name: str, scope: tuple[str, ...]) -> Expansion | None:
        kind = self._resolver.find(Reference(name, scope)) if self._is_near(name, scope) else None
        lines = self._lines(kind) if kind else ()
        return Expansion(name, self._locate(kind)[1], lines, ()) if kind and lines else None

    def _is_near(self, name: str, scope: tuple[str, ...]) -> bool:
        """Return whether a type is worth looking up. Another library's whole module is not.

        `np.ndarray` would cost the reading of NumPy, and its users know it.
        """
        module, head = self._tree.read_module(scope[0]), name.partition(".")[0]
        binding = module and module.binding(head)
        target = binding.target if isinstance(binding, Alias) else None
        found = target and target.module and self._tree.resolve_import(target.module, scope[0])
        if not (target and found):
            return True
        origin = self._tree.origin(found)
        return origin == "own" or (origin == "dependency" and head == name)

    def _spell_out(self, kind: Symbol) -> tuple[str, ...]:
        """Return a type's definition and its keys; nothing if its name says all that is needed."""
        is_variable = bool(kind.made_by)  # a call makes a type variable
        if is_variable or self._tree.origin(kind.module) in ("standard", "peer"):
            return ()
        keys = self._keys(kind)
        if not (keys or kind.kind == "type" or (kind.is_value and kind.value)):
            return ()
        items = [line for key in keys[:_KEYS_MAX] for line in self._item(*key)]
        items += [f"- … and {len(keys) - _KEYS_MAX} more"] * (len(keys) > _KEYS_MAX)
        head = kind.signatures[0].text if kind.signatures else kind.name
        return (markdown.code_span(shorten(head, _DEFINITION_WIDTH)), *[""] * bool(items), *items)

    def _keys(self, kind: Symbol) -> list[tuple[str, Symbol | None]]:
        """Return the declarations of a type that is mostly data, each with its member."""
        if not kind.is_type or not kind.members.keys().isdisjoint(CONSTRUCTORS):
            return []
        if made := generated_constructors(kind, self._resolver):
            fields = made[0].parameters or ()
            return [(each.text, self._resolver.member(kind, each.name)) for each in fields]
        members = self._keys_of(kind).members
        shown = [member for member in members.values() if member.visibility == "public"]
        shown = [member for member in shown if not member.name.startswith("__")]
        is_literal = kind.kind != "class"  # whoever writes one supplies its methods too
        least = len(shown) * (0.5 if is_literal else 0.75)
        if sum(m.is_value for m in shown) < least or not members.keys().isdisjoint(CONSTRUCTORS):
            return []
        return [(m.signatures[0].text, m) for m in shown if m.is_value or is_literal]

    def _item(self, declaration: str, member: Symbol | None) -> list[str]:
        """Return a list's item with a key's declaration and the first sentence of its text."""
        lines, deprecation = self._tree.read_doc(self._resolver.lent(member).text)
        is_deprecated = deprecation is not None or (member and member.deprecation is not None)
        sentence = shorten(first_sentence(opening_text(lines, "")), _KEY_WIDTH)
        said = " ".join(filter(None, ["(Deprecated)" * bool(is_deprecated), sentence]))
        return list_item(shorten(declaration, _KEY_WIDTH), [said] if said else [])


def _names_in(kind: TypeRef | None) -> Iterator[str]:
    """Yield the names that a type is written with. The values of a `Literal` are none."""
    if kind and kind.target[-1:].isalnum() and not kind.target.islower():
        yield kind.target
    for each in kind.arguments if kind and not kind.target.endswith("Literal") else ():
        yield from _names_in(each)
