"""Reading the declarations in a class file, as chapter 4 of the JVM's specification lays it out."""

import io
import json
import re
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from docpeek.plugin import lazy_pattern
from docpeek_processors.languages.java.stubs import Stub

_PUBLIC, _PRIVATE, _PROTECTED, _STATIC, _FINAL = 0x1, 0x2, 0x4, 0x8, 0x10
_VARARGS, _INTERFACE, _ABSTRACT, _SYNTHETIC = 0x80, 0x200, 0x400, 0x1000
_ANNOTATION, _ENUM = 0x2000, 0x4000
_MODIFIERS = {
    _PUBLIC: "public",
    _PRIVATE: "private",
    _PROTECTED: "protected",
    _ABSTRACT: "abstract",
    _STATIC: "static",
    _FINAL: "final",
}
_TEXT, _CLASS, _STRING, _LONG, _DOUBLE = 1, 7, 8, 5, 6  # some tags of constants
_CONSTANTS = {3: "i", 4: "f", _LONG: "q", _DOUBLE: "d", 15: "3s"}  # how the others are packed
_CONSTANTS |= dict.fromkeys([9, 10, 11, 12, 17, 18], "I") | dict.fromkeys([7, 8, 16, 19, 20], "H")
_PRIMITIVES = dict(
    zip("BCDFIJSZV", "byte char double float int long short boolean void".split(), strict=True)
)
_IMPLIED = lazy_pattern(r"java\.lang\.(Object|Record|Enum<.*|annotation\.Annotation)")  # supertypes


class _Member(NamedTuple):
    flags: int
    name: str
    descriptor: str
    attributes: dict[str, bytes]


class _Bytes(io.BytesIO):
    def take(self, layout: str = "H") -> Any:
        """Return the next number, or the next few as a tuple."""
        values = struct.unpack(f">{layout}", self.read(struct.calcsize(f">{layout}")))
        return values if values[1:] else values[0]

    def rows(self, layout: str, count: str = "H") -> list[Any]:
        return [self.take(layout) for _ in range(self.take(count))]


class _Signature:
    """Reads a descriptor or a generic signature from left to right, and writes it as Java."""

    def __init__(self, text: str) -> None:
        self._rest = text

    def skips(self, pattern: str) -> str:
        found = re.match(pattern, self._rest)
        self._rest = self._rest[found.end() if found else 0 :]
        return found[0] if found else ""

    def type_parameters(self) -> str:
        parameters = []
        for name in iter(lambda: self.skips("[^:>]+"), "") if self.skips("<") else ():
            bounds = [self.type() for _ in iter(lambda: self.skips("::?"), "")]
            said = " & ".join(each for each in bounds if each != "java.lang.Object")
            parameters.append(f"{name} extends {said}" if said else name)
        return f"<{', '.join(parameters)}>" if self.skips(">") else ""

    def types(self) -> list[str]:
        """Return the types as far as a closing bracket, or the end."""
        found = []
        while self._rest and not self.skips("[)>]"):
            found.append(self.type())
        return found

    def type(self) -> str:
        sign = self.skips(r"\^?.").removeprefix("^")
        if sign in ("[", "+", "-"):
            return {"[": "{}[]", "+": "? extends {}", "-": "? super {}"}[sign].format(self.type())
        if sign not in ("L", "T"):
            return "?" if sign == "*" else _PRIMITIVES[sign]
        text = ""
        while not self.skips(";"):
            if self.skips("<"):
                text += f"<{', '.join(self.types())}>"
            elif not (name := self.skips("[^<;]+")):
                raise ValueError("a type's name does not end")
            else:
                text += re.sub(r"/|(?<=\w)\$(?=[A-Za-z])", ".", name)
        return text


def stub_of_class(data: bytes) -> Stub | None:
    """Return a class's declarations, or None if the compiler has made it up.

    Raise `ValueError` if the file is damaged.
    """
    try:
        return _ClassFile(data).stub()
    except (struct.error, LookupError, TypeError, RecursionError) as error:
        raise ValueError("it is no class file") from error


class _ClassFile:
    def __init__(self, data: bytes) -> None:
        file = _Bytes(data)
        if file.take("II")[0] != 0xCAFEBABE:
            raise ValueError("it is no class file")
        self._pool = _constants(file)
        self._flags, own, parent = file.take("HHH")
        self._name = self._pool[own]
        self._supertypes = [self._pool[each] for each in (parent, *file.rows("H")) if each]
        self._fields, self._methods = self._members(file), self._members(file)
        self._attributes = self._attributes_in(file)
        self._path: tuple[str, ...] = (self._name.rpartition("/")[2],)
        for inner, outer, name, flags in self._rows(self._attributes, "InnerClasses", "HHHH"):
            if self._pool[inner] == self._name:
                self._flags = flags if outer and name else _SYNTHETIC
                self._path = tuple(self._path[0].split("$"))

    def stub(self) -> Stub | None:
        if self._flags & _SYNTHETIC:
            return None
        fields, methods = (
            [m for m in each if m.flags & (_PUBLIC | _PROTECTED) and _is_written(m)]
            for each in (self._fields, self._methods)
        )
        members = [*map(self._field, fields), *map(self._method, methods)]
        return Stub(self._path, self._head(), members)

    def _members(self, file: _Bytes) -> list[_Member]:
        heads = (file.take("HHH") for _ in range(file.take()))
        return [
            _Member(f, self._pool[n], self._pool[d], self._attributes_in(file)) for f, n, d in heads
        ]

    def _attributes_in(self, file: _Bytes) -> dict[str, bytes]:
        return {self._pool[file.take()]: file.read(file.take("I")) for _ in range(file.take())}

    def _rows(self, attributes: dict[str, bytes], name: str, *layout: str) -> list[Any]:
        return _Bytes(attributes[name]).rows(*layout) if name in attributes else []

    def _constant(self, attributes: dict[str, bytes], name: str) -> Any:
        return self._pool[_Bytes(attributes[name]).take()] if name in attributes else None

    def _head(self) -> str:
        flags, plain = self._flags, "".join(f"L{each};" for each in self._supertypes)
        signature = _Signature(self._constant(self._attributes, "Signature") or plain)
        name, types = self._path[-1] + signature.type_parameters(), signature.types()
        parent, others = (
            [t for t in e if not _IMPLIED.fullmatch(t)] for e in (types[:1], types[1:])
        )
        kinds = {_ANNOTATION: "@interface", _INTERFACE: "interface", _ENUM: "enum"}
        kind = next((word for flag, word in kinds.items() if flags & flag), "class")
        lists = {"extends": parent, "implements": others}
        if "Record" in self._attributes:
            kind, name = "record", f"{name}({', '.join(self._components())})"
        elif flags & _INTERFACE:
            lists = {"extends": others}
        heirs = self._rows(self._attributes, "PermittedSubclasses", "H") * (kind != "enum")
        lists["permits"] = [_Signature(f"L{self._pool[each]};").type() for each in heirs]
        flags &= -1 if kind == "class" else _PUBLIC | _PRIVATE | _PROTECTED
        said = (f"{word} {', '.join(each)}" for word, each in lists.items() if each)
        words = _modifiers(flags, self._attributes) + ["sealed"] * bool(heirs)
        return " ".join([*words, kind, name, *said])

    def _components(self) -> Iterator[str]:
        file = _Bytes(self._attributes["Record"])
        for _ in range(file.take()):
            name, descriptor = (self._pool[each] for each in file.take("HH"))
            generic = self._constant(self._attributes_in(file), "Signature")
            yield f"{_Signature(generic or descriptor).type()} {name}"

    def _field(self, field: _Member) -> str:
        flags, name, descriptor, attributes = field
        kind = _Signature(self._constant(attributes, "Signature") or descriptor).type()
        value = self._constant(attributes, "ConstantValue")
        shown = json.dumps(bool(value) if descriptor == "Z" else value)
        said = [] if value is None or value != value or "Inf" in shown else ["=", shown]
        return " ".join([*_modifiers(flags, attributes), kind, name, *said]) + ";"

    def _method(self, method: _Member) -> str:
        flags, name, descriptor, attributes = method
        signature = _Signature(self._constant(attributes, "Signature") or descriptor)
        generics, _, types = signature.type_parameters(), signature.skips(r"\("), signature.types()
        result, *errors = signature.types()
        thrown = (f"L{self._pool[each]};" for each in self._rows(attributes, "Exceptions", "H"))
        errors = errors or _Signature("".join(thrown)).types()
        names = list(self._parameter_names(method, passed := _Signature(descriptor[1:]).types()))
        # An inner class's constructor is passed its outer instance, which no one writes.
        is_inner = name == "<init>" and self._path[1:] and not self._flags & _STATIC
        types = types[bool(is_inner and len(types) == len(passed)) :]
        if flags & _VARARGS and types:
            types[-1] = types[-1].removesuffix("[]") + "..."
        parameters = ", ".join(
            map(" ".join, zip(types, names[len(names) - len(types) :], strict=False))
        )
        words = _modifiers(flags & ~_ABSTRACT if self._flags & _INTERFACE else flags, attributes)
        words += ["default"] * bool(self._flags & _INTERFACE and not flags & (_ABSTRACT | _STATIC))
        called = self._path[-1] if name == "<init>" else f"{result} {name}"
        throws = f"throws {', '.join(errors)}" * bool(errors)
        head = " ".join(filter(None, [*words, generics, f"{called}({parameters})", throws]))
        return head + (" {}" if name == "<init>" else ";")

    def _parameter_names(self, method: _Member, types: list[str]) -> Iterator[str]:
        """Yield the parameters' names if the compiler has kept them, or else `arg0` and so on."""
        stated = [name for name, _ in self._rows(method.attributes, "MethodParameters", "HH", "B")]
        variables = {}
        if code := method.attributes.get("Code"):
            file = _Bytes(code)
            file.read(file.take("HHI")[2])
            file.rows("HHHH")
            rows = self._rows(self._attributes_in(file), "LocalVariableTable", "HHHHH")
            variables = {slot: name for start, _, name, _, slot in rows if not start}
        slot = 0 if method.flags & _STATIC else 1
        for place, kind in enumerate(types):
            name = self._pool[(stated[place : place + 1] or [variables.get(slot, 0)])[0]]
            yield name if name.isidentifier() and name not in _RESERVED else f"arg{place}"
            slot += 2 if kind in ("long", "double") else 1


_RESERVED = {*_PRIMITIVES.values(), *_MODIFIERS.values(), "default", "new", "this", "class"}


def _constants(file: _Bytes) -> list[Any]:
    """Return the constant pool, with a class or a string as its text."""
    count, tagged = file.take(), [(_TEXT, "")]
    while len(tagged) < count:
        tag = file.take("B")
        if tag == _TEXT:
            value = file.read(file.take()).decode(errors="replace")
        else:
            value = file.take(_CONSTANTS[tag])
        tagged += [(tag, value)] * (2 if tag in (_LONG, _DOUBLE) else 1)
    return [tagged[int(v)][1] if tag in (_CLASS, _STRING) else v for tag, v in tagged]


def _is_written(member: _Member) -> bool:
    """Return whether Java code can name a member."""
    is_name = member.name == "<init>" or member.name.replace("$", "_").isidentifier()
    return is_name and member.name not in _RESERVED and not member.flags & _SYNTHETIC


def _modifiers(flags: int, attributes: dict[str, bytes]) -> list[str]:
    words = [word for flag, word in _MODIFIERS.items() if flags & flag]
    return ["@Deprecated"] * ("Deprecated" in attributes) + words
