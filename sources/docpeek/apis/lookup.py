"""Following names and texts through imports, wildcards, bases and types, a module at a time."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence

from docpeek.apis.merging import merged
from docpeek.apis.source_tree import Docstring, SourceTree
from docpeek.model.api import GETTER, ITSELF, Alias, Base, Binding, Reference, Symbol, definition_in
from docpeek.model.query import checkpoint

_ANCESTORS_MAX = 100
_DEPTH_MAX = 40  # of look-ups within look-ups
_ASSIGNED = ("data", "attribute")  # the kinds of variable that may only rename something
_QUALIFIERS = ("Annotated", "ClassVar", "Final")  # they leave a value's type as it is


class _TooDeep(Exception):
    """Raised with a member that is too many imports away to be looked up by recursion."""


class Resolver:
    """Finds the symbols that names stand for. A module is read when a name first leads to it."""

    def __init__(self, tree: SourceTree) -> None:
        self.tree = tree
        self.unresolved: dict[str, None] = {}  # the specifiers of imports that led nowhere
        self._members: dict[tuple[Symbol, str], Symbol | None] = {}
        self._exported: dict[Symbol, dict[str, None]] = {}
        self._givers: dict[Symbol, dict[str, dict[Symbol, None]]] = {}  # see `index_wildcards`
        self._following: set[Alias] = set()
        self._depth = 0  # of members whose look-up has begun
        self._merged: dict[Symbol, Symbol] = {}  # what has taken the place of an extended symbol
        self._docstrings: dict[Symbol, Docstring] = {}
        self._lenders = 0  # of symbols whose text is being looked for
        self._lineages = functools.cache(self._lineage)
        self._wildcard = functools.cache(self.follow)
        for target, addition in tree.extensions():
            self._extend(target, addition)

    def module(self, name: str) -> Symbol | None:
        return self._latest(self.tree.read_module(name))

    def member(self, owner: Symbol, name: str) -> Symbol | None:
        """Return what `owner.name` stands for, be it defined, imported or inherited."""
        if (key := (owner, name)) in self._members:
            return self._members[key]
        if self._depth:
            return self._look_up(key)
        # The far end of a long chain of imports is looked up first, so that the stack stays small.
        waiting = [key]
        while waiting:
            try:
                self._look_up(waiting[-1])
                waiting.pop()
            except _TooDeep as stop:
                self._members[waiting[-1]] = None  # until its turn comes again
                waiting.append(stop.args[0])
        return self._members[key]

    def walk(self, symbol: Symbol | None, names: Sequence[str]) -> Symbol | None:
        """Return the member of a member, and so on."""
        for name in names:
            symbol = symbol and self.member(symbol, name)
        return symbol

    def find(self, reference: Reference) -> Symbol | None:
        """Return what a name means where it is written."""
        names = reference.name.split(".") if reference.name else []
        if not reference.module:
            return self.walk(self._visible(names[0], reference.scope), names[1:]) if names else None
        found = self.tree.resolve_import(reference.module, reference.scope[0])
        if not (module := self.module(found) if found else None):
            self.unresolved[reference.module] = None
            return None
        # While a package imports its own submodule, it is still being asked for that name.
        return self.walk(module, names) or self.module(".".join([module.path, *names]))

    def follow(self, binding: Binding | None) -> Symbol | None:
        """Return the symbol behind a binding: that of the first alias that leads anywhere."""
        while isinstance(binding, Alias):
            if found := self._target_of(binding):
                return found
            binding = binding.fallback
        return self._latest(binding)

    def bases(self, heir: Symbol) -> list[tuple[Base, Symbol | None]]:
        """Return each base with its symbol, if that can be found."""
        return [(base, self.find(base.target)) for base in heir.bases]

    def lineage(self, heir: Symbol) -> list[Symbol]:
        """Return a symbol and its ancestors. A base that two heirs share comes after both."""
        return self._lineages(heir)

    def type_of(self, value: Symbol) -> Symbol | None:
        """Return the class of a variable's or a property's value."""
        declared = [value.type.without(_QUALIFIERS).target] if value.type else []
        found = (self.find(Reference(name, value.scope)) for name in value.made_by or declared)
        if not (kind := next(found, None)) or not kind.is_type:
            return None
        if value.kind == "attribute" and self.member(kind, GETTER):
            # A descriptor gives something else. An accessor's gives the class passed to it.
            return next((each for each in found if each and each.is_type), None)
        return kind

    def docstring(self, symbol: Symbol) -> Docstring:
        """Return a symbol's own text, or that which it copies or inherits."""
        if symbol not in self._docstrings and self._lenders < _DEPTH_MAX:
            self._docstrings[symbol] = Docstring(symbol.doc)  # which ends a circle of copies
            self._lenders += 1
            try:
                found = self.tree.docstring(symbol, self)
                is_settled = found.text or found.comments
                copies = [found] if is_settled else map(self.lent, self._lenders_to(symbol))
                self._docstrings[symbol] = next((each for each in copies if each.text), found)
            finally:
                self._lenders -= 1
        return self._docstrings.get(symbol) or Docstring(symbol.doc)

    def lent(self, lender: Symbol | None) -> Docstring:
        """Return the text that another symbol gets from this one."""
        if not lender:
            return Docstring()
        text, origin, _ = self.docstring(lender)
        comments = (each.doc for each in lender.signatures if each.doc and not lender.inherits_doc)
        return Docstring(text or next(comments, ""), origin or lender)

    def owner(self, symbol: Symbol) -> Symbol | None:
        """Return the module or the type in which a symbol is defined."""
        return self._latest(self._scopes(symbol.scope)[-1]) if symbol.scope else None

    def exports(self, scope: Symbol) -> dict[str, Symbol]:
        """Return what a module or a namespace offers, by name. A type's members are left out."""
        found = ((name, self.member(scope, name)) for name in self._exported_names(scope))
        return {name: symbol for name, symbol in found if symbol}

    def aliases_to(self, scope: Symbol | None, name: str) -> Iterator[Alias]:
        """Yield the imports and re-exports through which a scope has a name."""
        for _ in range(_DEPTH_MAX):
            holders = filter(None, (scope, *self._wildcards_for(scope, name)) if scope else ())
            alias = next((each.members[name] for each in holders if name in each.members), None)
            if not isinstance(alias, Alias):
                return
            yield alias
            scope, name = self.find(alias.target._replace(name="")), alias.target.name

    def wildcard_sources(self, scope: Symbol) -> Iterator[Symbol | None]:
        """Yield what a scope imports everything from, at any remove; None for a missing module."""
        seen, waiting = {scope}, list(self._wildcards(scope))[::-1]
        while waiting:
            if not (source := waiting.pop()) or source not in seen:
                yield source
                seen.add(source or scope)
                waiting += list(self._wildcards(source))[::-1] if source else ()

    def index_wildcards(self, scope: Symbol) -> None:
        """Note which of a scope's wildcards lead to each name, before many names are looked up.

        This reads every module that they lead to, which one look-up would not.
        """
        givers = self._givers[scope] = {}
        for giver in filter(None, self._wildcards(scope)):
            for source in filter(None, (giver, *self.wildcard_sources(giver))):
                for name in source.members:
                    givers.setdefault(name, {})[giver] = None

    def _lenders_to(self, symbol: Symbol) -> Iterator[Symbol | None]:
        """Yield what a symbol without a text may take one from: what it names, or overrides."""
        asked = symbol.inherits_doc
        if asked and asked.name:  # a member may name another of its owner's by itself
            yield self.find(asked) or self.walk(self.owner(symbol), [asked.name.lstrip(".")])
        elif asked and symbol.is_type:
            yield from self._supertypes(symbol)
        elif symbol.is_member and (asked or not any(each.doc for each in symbol.signatures)):
            owner = self.owner(symbol)
            for above in self._supertypes(owner) if owner else ():
                # What the language says of a special method is the same for every class.
                is_trite = symbol.name[:2] == "__" and self.tree.origin(above.module) == "standard"
                if symbol.name in above.members and not is_trite:
                    yield self._bound(above, symbol.name)

    def _supertypes(self, kind: Symbol) -> list[Symbol]:
        """Return a type's ancestors, and then the interfaces that it or they implement."""
        lineage = self.lineage(kind)
        interfaces = (self.find(each) for holder in lineage for each in holder.implements)
        return [*lineage[1:], *(each for one in interfaces if one for each in self.lineage(one))]

    def _look_up(self, key: tuple[Symbol, str]) -> Symbol | None:
        checkpoint()
        if self._depth >= _DEPTH_MAX:
            raise _TooDeep(key)
        self._members[key] = None  # which ends a circle of imports
        self._depth += 1
        try:
            found = self._own_member(*key) or self._inherited(*key)
        finally:
            self._depth -= 1
            del self._members[key]
        return self._members.setdefault(key, found)

    def _own_member(self, owner: Symbol, name: str) -> Symbol | None:
        """Return a member that is bound in the owner, given by a wildcard, or a submodule."""
        if found := self._bound(owner, name):
            return found
        sources = self._wildcards_for(owner, name)
        offering = (each for each in sources if each and self._offers(each, name))
        found = next(filter(None, (self.member(each, name) for each in offering)), None)
        return found or (None if owner.scope else self.module(f"{owner.path}.{name}"))

    def _inherited(self, owner: Symbol, name: str) -> Symbol | None:
        """Return a member of one of the owner's ancestors, or of a value's class."""
        kind = (owner.is_value and not owner.bases and self.type_of(owner)) or owner
        holders = (each for each in self.lineage(kind) if each is not owner)
        holder = next((each for each in holders if name in each.members), None)
        return holder and self._bound(holder, name)

    def _bound(self, scope: Symbol, name: str) -> Symbol | None:
        """Return what a scope binds a name to.

        After `new = old`, where `old` is a function, a class or a module, that is what `new` is
        too, unless it has a text of its own.
        """
        binding = scope.members.get(name)
        symbol = self.follow(binding)
        if not symbol or symbol is not definition_in(binding):  # an import's scope has seen to it
            return symbol
        is_name = symbol.value.replace(".", "_").isidentifier()
        if symbol.kind not in _ASSIGNED or symbol.doc or not is_name:
            return symbol
        if scope.is_type and symbol.value in scope.members:
            old = self.member(scope, symbol.value)
        else:
            old = self.find(Reference(symbol.value, (symbol.module,)))
        return old if old and old.kind not in _ASSIGNED else symbol

    def _target_of(self, alias: Alias) -> Symbol | None:
        """Return what an alias leads to. A deprecated one gets a deprecated copy."""
        if alias in self._following:  # as `import a = a.b` would find itself
            return None
        self._following.add(alias)
        try:
            found = self.find(alias.target)
        finally:
            self._following.remove(alias)
        if not found or alias.deprecation is None:
            return found
        signatures = tuple(each._replace(doc=alias.doc) for each in found.signatures)
        return dataclasses.replace(found, signatures=signatures, deprecation=alias.deprecation)

    def _visible(self, name: str, path: tuple[str, ...]) -> Symbol | None:
        """Return what a bare name means in a scope, in those around it, or everywhere."""
        for scope in filter(None, reversed(self._scopes(path))):
            if name in scope.locals and scope.locals[name] not in self._following:
                return self.follow(scope.locals[name])
            if found := self._seen_inside(self._latest(scope) or scope, name):
                return found
        builtins = self.module(self.tree.builtins)
        return builtins and self.member(builtins, name)

    def _scopes(self, path: tuple[str, ...]) -> list[Symbol | None]:
        """Return the symbol of each part of a scope's path, the module's first."""
        scopes = [self.tree.read_module(path[0])]
        for inner in path[1:]:
            outer = scopes[-1]
            scopes.append(outer and definition_in(outer.binding(inner)))
        return scopes

    def _seen_inside(self, scope: Symbol, name: str) -> Symbol | None:
        """Return the member that the scope's own code reaches by a bare name."""
        if self.tree.sees_reexports and not scope.scope:
            return self.member(scope, name)
        own = definition_in(scope.members.get(name))
        return self.member(scope, name) if own and not own.is_member else None

    def _wildcards(self, scope: Symbol) -> Iterator[Symbol | None]:
        return map(self._wildcard, scope.wildcard_imports)

    def _wildcards_for(self, scope: Symbol, name: str) -> Iterator[Symbol | None]:
        """Yield those of a scope's wildcards that may give a name. It can have thousands."""
        yield from self._givers.get(scope, {}).get(name, ())
        for alias in scope.wildcard_imports:
            if scope in self._givers or not self.tree.surely_lacks(alias.target.module, name):
                yield self._wildcard(alias)

    def _offers(self, scope: Symbol, name: str) -> bool:
        """Return whether importing everything from a scope may give the name."""
        may_lead_on = scope.wildcard_imports or scope.bases or scope.is_package
        if not (name in scope.members or may_lead_on):
            return False
        is_implied = scope.is_open and self.tree.is_taken_by_wildcard(name)
        return is_implied or name in (scope.exports or ())

    def _exported_names(self, scope: Symbol) -> dict[str, None]:
        """Return the names that a scope binds or takes from its wildcards, in order."""
        if scope not in self._exported:
            self._exported[scope] = {}  # which ends a circle of wildcards
            own = (
                name
                for name, binding in scope.members.items()
                if name != ITSELF and (isinstance(binding, Alias) or not binding.is_member)
            )
            taken = (
                name
                for source in filter(None, self._wildcards(scope))
                for name in self._exported_names(source)
                if self._offers(source, name)
            )
            self._exported[scope] = dict.fromkeys([*own, *taken])
        return self._exported[scope]

    def _lineage(self, heir: Symbol) -> list[Symbol]:
        met, waiting = list[Symbol](), [(heir, frozenset([heir]))]
        depths: dict[Symbol, int] = {}
        while waiting and len(met) < _ANCESTORS_MAX:
            current, heirs = waiting.pop()
            met.append(current)
            depths[current] = min(len(heirs), depths.get(current, _ANCESTORS_MAX))
            bases = (base for _, base in reversed(self.bases(current)) if base)
            waiting += ((base, heirs | {base}) for base in bases if base not in heirs)
        if self.tree.promotes_nearest:
            return sorted(depths, key=depths.__getitem__)
        return list(dict.fromkeys(reversed(met)))[::-1]

    def _extend(self, target: Binding, addition: Symbol) -> None:
        """Merge a declaration into the symbol that it extends, and into what that re-exports."""
        if (extended := self.follow(target)) and extended is not self._latest(addition):
            for name, binding in addition.members.items():
                is_reexport = not definition_in(extended.members.get(name))
                new = is_reexport and self._latest(definition_in(binding))
                if new and (old := self._own_member(extended, name)) and old is not new:
                    self._merge(old, new)
            self._merge(extended, addition)
        # What was found so far may have been replaced.
        self._members.clear()
        self.unresolved.clear()
        self._lineages.cache_clear()
        self._wildcard.cache_clear()

    def _merge(self, one: Symbol, other: Symbol) -> Symbol:
        one, other = self._latest(one) or one, self._latest(other) or other
        if one is not other:
            self._merged[one] = self._merged[other] = merged(one, other, self._merge)
        return self._merged.get(one, one)

    def _latest(self, symbol: Symbol | None) -> Symbol | None:
        """Return a symbol with all that has been merged into it."""
        while symbol in self._merged:
            symbol = self._merged[symbol]
        return symbol
