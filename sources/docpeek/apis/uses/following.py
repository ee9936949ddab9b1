"""Following a project's expressions to the objects of a library."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from docpeek.apis.uses.project import Project
from docpeek.apis.uses.values import (
    ANYTHING,
    UNKNOWN,
    Callback,
    Collection,
    Instance,
    Library,
    LibraryValue,
    Promise,
    Value,
    Values,
    values_of_type,
)
from docpeek.model.api import CONSTRUCTORS, DEFAULT, GETTER, TypeRef
from docpeek.model.code import (
    ANY_NAME,
    EXPORTED,
    Binding,
    Call,
    Class,
    Constant,
    Derived,
    Either,
    Expression,
    Function,
    Given,
    Member,
    Module,
    Name,
    Record,
    Scope,
    Super,
    TypeAlias,
    Typed,
)
from docpeek.model.query import checkpoint

_DEPTH_MAX = 40  # of expressions within expressions
_BASES_MAX = 100
_VALUES_MAX = 8
_FEW_STARS = 8  # a scope with more, such as an index file, has them looked up by name


class _Starred(NamedTuple):
    """A name as a scope gets it from the modules that it takes everything from."""

    scope: Scope
    name: str


class Inheritance(NamedTuple):
    """Where a value of one of the project's classes may get a member from."""

    values: Values  # that the project's own code gives it, or that an unknown base may
    bases: Values  # the library's that are asked too


class Follower:
    """Works out all the values that the project's expressions may have."""

    def __init__(self, project: Project, library: Library) -> None:
        self._project, self._library = project, library
        self._values: dict[object, Values] = {}
        self._lineages: dict[Class, list[Value]] = {}
        self._inheritances: dict[tuple[Value, str], Inheritance] = {}
        self._stars_by_name: dict[Scope, defaultdict[str, list[Module]]] = {}
        self._depth = 0

    def values(self, expression: Expression | _Starred) -> Values:
        """Return what an expression may be. Each is worked out once."""
        if (found := self._values.get(expression)) is not None:
            return found
        if expression is None or self._depth >= _DEPTH_MAX:
            return ANYTHING
        self._values[expression] = ANYTHING  # which ends a circle
        self._depth += 1
        found = self._values[expression] = _distinct(self._evaluate(expression))
        self._depth -= 1
        return found

    def forget(self) -> None:
        """Drop the values of expressions, so that memory does not grow with each file."""
        self._values.clear()

    def lineage(self, kind: Class) -> list[Value]:
        """Return a class and its ancestors, as far as the library's. A shared one comes last."""
        if kind not in self._lineages:
            self._lineages[kind] = [kind, UNKNOWN]  # which ends a circle
            met, waiting = list[Value](), [kind]
            while waiting and len(met) < _BASES_MAX:
                met.append(current := waiting.pop())
                if isinstance(current, Class):
                    waiting += self._each(current.bases)[::-1]
            met += [UNKNOWN] * bool(waiting)
            self._lineages[kind] = list(dict.fromkeys(reversed(met)))[::-1]
        return self._lineages[kind]

    def inheritance(self, owner: Class | Instance | Super, name: str) -> Inheritance:
        """Return where a class, its instance or `super()` may get a member from."""
        key = (owner, name)
        if key not in self._inheritances:
            self._inheritances[key] = Inheritance(ANYTHING, ())  # which ends a circle
            self._inheritances[key] = self._inheritance(owner, name)
        return self._inheritances[key]

    def is_dynamic(self, kind: Class) -> bool:
        """Return whether one of the project's classes may get members that no code names."""
        return any(isinstance(each, Class) and each.is_dynamic for each in self.lineage(kind))

    def constructing(self, kind: Class) -> Values:
        """Return the library's classes whose constructor a class of the project's inherits."""
        has_own = any(self.inheritance(kind, name).values for name in (*CONSTRUCTORS, "__new__"))
        return () if has_own else self.inheritance(kind, CONSTRUCTORS[0]).bases

    def bindings(self, expression: Name | Member) -> list[Binding]:
        """Return the project's bindings of a variable, or of a member of one of its modules."""
        if isinstance(expression, Name):
            return expression.bindings()[0]
        modules = (each for each in self.values(expression.owner) if isinstance(each, Module))
        return [each for module in modules for each in self._exported(module, expression.name)]

    def _each(self, expressions: Iterable[Expression]) -> list[Value]:
        return [value for each in expressions for value in self.values(each)]

    def _settled(self, found: Sequence[Value | Expression]) -> list[Value]:
        """Return a library's answer, with the values of the calls in it."""
        return [v for each in found for v in (self.values(each) if type(each) is Call else [each])]

    def _evaluate(self, expression: Expression | _Starred) -> Values:
        """Return the values of an expression, by the rule for its kind."""
        match expression:
            case Name():
                return self._variable(expression)
            case Member(owner, name):
                return [v for e in self.values(owner) for v in self._member(e, name) or ANYTHING]
            case Call(callee):
                return [v for e in self.values(callee) for v in self._result(e, expression)]
            case Typed(kind, scope, place):
                return values_of_type(kind, lambda t: self._named(t, scope, place), self._instance)
            case Either(options):
                return self._each(options)
            case Derived():
                return self._derived(expression)
            case Module():
                return [self._module(expression)]
            case Constant(type=""):
                return ()
            case Constant(type=kind) | Record(type=kind) if kind:
                return self.values(Call(Name(kind, Scope(), 0)))
            case _Starred(scope, name):
                return list(self._starred(scope, name))
            case Given(value):
                return [value]
            case Class() | Function() | Record() | Super() | TypeAlias():
                return [expression]
        return ANYTHING

    def _module(self, module: Module) -> Value:
        if found := self._library.module(module):
            return found
        is_own = self._project.has(module) or module.specifier.startswith(".")
        return module if is_own and module.importer else self._library.outside

    def _variable(self, name: Name) -> Values:
        bindings, starring = name.bindings()
        if bindings:
            return self._each(each.value for each in bindings)
        found = self.values(_Starred(starring, name.name)) if starring else ()
        return found or self._settled(self._library.builtin(name.name))

    def _named(self, kind: TypeRef, scope: Scope, place: int) -> Values:
        """Return what the name of a type stands for in the project's code."""
        first, *rest = kind.target.split(".")
        if not first or kind.text.startswith("import("):
            return ANYTHING
        found = self._variable(Name(first, scope, place))
        for name in rest:
            found = [value for each in found for value in self._member(each, name) or ANYTHING]
        return found

    def _derived(self, expression: Derived) -> Values:
        how, origin = expression.how, expression.origin
        if how == "item" and isinstance(origin, Constant) and origin.items:
            return self._each(origin.items)  # only here, where nothing can have been added to it
        if how == "promise":
            return [Promise(tuple(self.values(origin)))]
        found: list[Value] = []
        for each in self.values(origin):
            if how == "instance":
                found += self._instance(each)
            elif how == "item":
                is_listed = isinstance(each, Collection) and not each.is_mapping
                found += each.items if is_listed else ANYTHING
            else:
                found += each.results if isinstance(each, Promise) else ANYTHING
        return found

    def _instance(self, kind: Value) -> Values:
        if isinstance(kind, LibraryValue):
            return self._library.instance(kind)
        if isinstance(kind, TypeAlias):
            return self.values(kind.value)
        return [Instance(kind)] if isinstance(kind, Class) else ANYTHING

    def _member(self, owner: Value, name: str) -> Values:
        """Return what `owner.name` may be, or nothing if that is known to give it nothing."""
        match owner:
            case LibraryValue():
                return self._settled(self._library.member(owner, name))
            case Instance() | Class() | Super():
                own, bases = self.inheritance(owner, name)
                receiver = Instance(owner.kind) if isinstance(owner, Super) else owner
                found = (self._library.member(base, name, receiver) for base in bases)
                return [*own, *(value for each in found for value in self._settled(each))]
            case Module():
                return self._export(owner, name)
            case Collection():
                return [owner.member(name)]
            case Record(keys) if name in keys:
                return self._each([keys[name].value, *self._assigned(name, [owner])])
        return ANYTHING

    def _inheritance(self, owner: Class | Instance | Super, name: str) -> Inheritance:
        kind = owner if isinstance(owner, Class) else owner.kind
        lineage = self.lineage(kind)[isinstance(owner, Super) :]
        classes = [each for each in lineage if isinstance(each, Class)]
        own = [value for each in classes for value in each.attributes.get(name, ())]
        bases: list[Value] = []
        for holder in lineage:
            if isinstance(holder, LibraryValue):
                found = self._library.instance(holder)
                bases += [holder] if isinstance(owner, Class) and all(found) else found
            elif not isinstance(holder, Class):
                own.append(None)
            elif bound := holder.scope.bindings.get(name):
                own += (each.value for each in bound)
                break
        declared = [each for each in own if isinstance(each, Typed)]
        if declared or not all(bases):
            values = self._each(declared or [*own, None])
            return Inheritance(_distinct(list(map(self._unless_descriptor, values))), ())
        if own and not isinstance(owner, Super) and name[:2] != "__":
            own += self._assigned(name, [*classes, *map(Instance, classes)])
        # One that is only ever seen to be null gets its value elsewhere.
        return Inheritance(_distinct(self._each(own) or ANYTHING) if own else (), bases)

    def _unless_descriptor(self, value: Value) -> Value:
        is_typed = isinstance(value, LibraryValue | Instance) and value is not self._library.outside
        return UNKNOWN if is_typed and any(self._member(value, GETTER)) else value

    def _assigned(self, name: str, owners: Values) -> Iterator[Expression]:
        """Yield what code may give a member of these owners from outside."""
        for target, value in self._project.assignments(name, in_all=False):
            if any(each in owners for each in self.values(target)):
                yield value
            elif not all(self.values(target)) and self.values(value):  # null adds nothing
                yield None

    def _result(self, callee: Value, call: Call) -> Values:
        match callee:
            case LibraryValue():
                return self._settled(self._library.result(callee, call)) or ANYTHING
            case Function(results, is_async):
                found = _distinct(self._each(results)) or ANYTHING
                return [Promise(tuple(found))] if is_async else found
            case Class() if not callee.scope.bindings.get("__new__"):
                return [Instance(callee)]
            case Callback(results):
                return results or ANYTHING
        return ANYTHING

    def _exported(self, module: Module, name: str) -> list[Binding]:
        file = self._project.file_of(module)
        names = (EXPORTED + name, name)
        found = (file.scope.bindings_at(each, math.inf) for each in names) if file else ()
        return next(filter(None, found), [])

    def _export(self, module: Module, name: str) -> Values:
        """Return what one of the project's modules offers under a name."""
        if bindings := self._exported(module, name):
            return self._each(each.value for each in bindings) or ANYTHING
        file, syntax = self._project.file_of(module), self._project.syntax
        dot = "." * (not module.specifier.endswith("."))
        inner = Module(f"{module.specifier}{dot}{name}", module.importer)
        if syntax.has_submodules and self._project.has(inner):
            return [inner]
        if name == DEFAULT and not syntax.has_submodules:
            return [module]
        return self.values(_Starred(file.scope, name)) if file else ANYTHING

    def _starred(self, scope: Scope, name: str) -> Iterator[Value]:
        """Yield what a scope's wildcards give, without recursion, since a chain may be long."""
        seen, waiting = {scope}, [scope]
        for module in (v for each in waiting for v in self._each(self._stars_with(each, name))):
            file = self._project.file_of(module) if isinstance(module, Module) else None
            if file and file.scope.stars and not self._exported(module, name):
                waiting += {file.scope} - seen
                seen.add(file.scope)
            else:
                found = self._member(module, name)
                yield from (e for e in found if e is not self._library.outside or not e)

    def _stars_with(self, scope: Scope, name: str) -> list[Module]:
        """Return the modules that a scope takes everything from, and that may have the name."""
        if len(scope.stars) <= _FEW_STARS:
            return scope.stars
        if scope not in self._stars_by_name:
            by_name = defaultdict[str, list[Module]](list)
            for star in scope.stars:
                for offered in self._names_behind(star):
                    by_name[offered].append(star)
            self._stars_by_name[scope] = by_name
        return [*self._stars_by_name[scope][name], *self._stars_by_name[scope][ANY_NAME]]

    def _names_behind(self, star: Module) -> Iterator[str]:
        """Yield the names in a module, and in the modules that it takes everything from."""
        seen, waiting = set(), [star]
        for module in waiting:
            checkpoint()
            if not isinstance(self._module(module), Module):
                yield ANY_NAME
            elif (file := self._project.file_of(module)) and file not in seen:
                seen.add(file)
                yield from (name.removeprefix(EXPORTED) for name in file.scope.bindings)
                waiting += file.scope.stars


def _distinct(values: Values) -> Values:
    """Return the values without repeats. Those past the first few become unknown."""
    if len(values) < 2:
        return values
    distinct = list(dict.fromkeys(values))
    return [*distinct[:_VALUES_MAX], UNKNOWN] if distinct[_VALUES_MAX:] else distinct
