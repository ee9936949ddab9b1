"""What an expression may be, and what the name of a type says about its values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from docpeek.model.api import UNIONS, TypeRef
from docpeek.model.code import Call, Class, Expression, Module

# Types by their short names. Those of a language's own library are known without reading it.
_NULLS = ("None", "null", "undefined", "void", "never", "NoReturn", "Never")
_UNIONS = (*UNIONS, "&")
_QUALIFIERS = ("Annotated", "ClassVar", "InitVar", "Final", "Required", "NotRequired", "Readonly")
_PROMISES = ("Promise", "PromiseLike", "Awaitable", "Coroutine")
_MAPPINGS = ("dict", "Dict", "Mapping", "MutableMapping", "defaultdict", "DefaultDict")
_COLLECTIONS = """
    list List set Set frozenset FrozenSet deque Sequence MutableSequence Collection Array
    ReadonlyArray Iterable Iterator Generator AsyncIterable AsyncIterator AsyncGenerator
    ContextManager AsyncContextManager AbstractContextManager AbstractAsyncContextManager
    """.split()

Value = Any  # one of the classes here, a library's value, or a module, a class or the like as code
Values = Sequence[Value]
UNKNOWN = None  # among values, it stands for any that cannot be followed
ANYTHING: Values = (UNKNOWN,)


@dataclass(frozen=True, slots=True)
class LibraryValue:
    """One of a library's objects, or a value of one of its types."""


@dataclass(frozen=True, slots=True)
class Instance:
    """A value of one of the project's classes."""

    kind: Class


@dataclass(frozen=True, slots=True)
class Collection:
    """A list, a dictionary or the like, of which only the items are followed."""

    items: tuple[Value, ...]
    is_mapping: bool = False

    def member(self, name: str) -> Value:
        if name in ("__getitem__", "__enter__", "get", "pop", "setdefault"):
            return Callback(self.items)
        if name == "__aenter__":
            return Callback((Promise(self.items),))
        is_view = self.is_mapping and name == "values"
        return Callback((Collection(self.items),)) if is_view else UNKNOWN


@dataclass(frozen=True, slots=True)
class Promise:
    """What has to be awaited."""

    results: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Callback:
    """A function of which only the result is known."""

    results: tuple[Value, ...]


class Library(Protocol):
    """What the project's code can import. A method's `Any` is one of its own values."""

    outside: Value  # a module that is neither the library's nor the project's

    def module(self, module: Module) -> Value:
        """Return what an import gives, or `UNKNOWN` if it is none of the library's."""

    def builtin(self, name: str) -> Values:
        """Return what a name is that no code binds."""

    def member(self, owner: Any, name: str, receiver: Value = None) -> Sequence[Value | Expression]:
        """Return what `owner.name` may be, or nothing if the library does not show it.

        `receiver` is the value of the project's class that inherits it, if one does.
        """

    def instance(self, kind: Any) -> Values:
        """Return a value of a type, or of one of its heirs."""

    def result(self, callee: Any, call: Call) -> Sequence[Value | Expression]:
        """Return what a call may give."""


def values_of_type(
    kind: TypeRef, named: Callable[[TypeRef], Values], instance: Callable[[Value], Values]
) -> Values:
    """Return the values that have a type. Null is left out, since no use of it is meant.

    `named` gives what a type's name stands for, and `instance` a value of that.
    """

    def of(*kinds: TypeRef) -> tuple[Value, ...]:
        return tuple(v for each in kinds for v in values_of_type(each, named, instance))

    name, arguments = kind.target.rpartition(".")[2], kind.arguments
    if name in _NULLS:
        return ()
    if arguments:
        if name in _UNIONS:
            return of(*arguments)
        if name in _QUALIFIERS:
            return of(arguments[0])
        if name in _PROMISES:
            return [Promise(of(arguments[-1]))]
        if name in _MAPPINGS:
            return [Collection(of(arguments[-1]), is_mapping=True)]
        if name in _COLLECTIONS or (name.lower() == "tuple" and arguments[-1].text == "..."):
            return [Collection(of(arguments[0]))]
        if name == "Callable":
            return [Callback(of(arguments[-1]))]
    return [value for each in named(kind) for value in instance(each)] or [UNKNOWN]
