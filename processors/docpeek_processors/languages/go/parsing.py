"""Parsing one Go file into the symbols that it declares."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, repeat
from typing import Any, NamedTuple

import tree_sitter_go
from tree_sitter import Language, Node

from docpeek.plugin import checkpoint, lazy_pattern
from docpeek.plugin.apis import Base, Parameter, ParameterKind, Reference, Signature, Symbol
from docpeek.plugin.syntax import GarbledSource, parse, text_of
from docpeek_processors.languages.go.comments import comment_above, deprecation_in
from docpeek_processors.toolkit.go_modules import usual_name
from docpeek_processors.toolkit.syntax import (
    child,
    code_without,
    field,
    may_hide_names,
    outermost,
    parts_of,
    span_of,
    written_type,
)

_GRAMMAR = Language(tree_sitter_go.language())
_NAMED_TYPE = lazy_pattern(r"[*&(]*(?:(\w+)\.)?(\w+)(?:\[.*\])?\)?")  # `*pkg.Name[T]`
_VALUE_MAX, _SHARED_MAX = 120, 300  # characters
_FUNCTIONS = ("function_declaration", "method_declaration")
_SPECS = ("type_spec", "type_alias", "const_spec", "var_spec")


class GoFile(NamedTuple):
    """What one file declares. A method has its receiver's type in its scope."""

    package: Symbol  # with its declared name and its comment, and without members
    symbols: list[Symbol]
    imports: dict[str, str]  # the paths, by the names that the file gives them


def parse_file(module: str, file: str, text: str) -> GoFile:
    """Return the declarations of a file in a module. `file` is the path that spans show."""
    try:
        return _Parser(module, file, text).read()
    except GarbledSource:
        return GoFile(Symbol("", "module", is_unread=True), [], {})


def is_exported(name: str) -> bool:
    return name[:1].isupper()


def named_type(text: str) -> str:
    """Return the name in a type such as `*pkg.Name[T]`, or "" for any other kind of type."""
    found = _NAMED_TYPE.fullmatch(text)
    return ".".join(filter(None, found.groups())) if found else ""


def _names_in(node: Node) -> list[str]:
    return [text_of(each) for each in node.children_by_field_name("name") if each.is_named]


class _Parser:
    """Reads the declarations of one file."""

    def __init__(self, module: str, file: str, text: str) -> None:
        self._module, self._file = module, file
        self._source, self._lines = text.encode(errors="replace"), text.split("\n")
        self._imports: dict[str, str] = {}

    def read(self) -> GoFile:
        root = parse(self._source, _GRAMMAR)
        package, symbols = Symbol("", "module"), list[Symbol]()
        for node in parts_of(root):
            checkpoint()
            if node.type == "package_clause":
                name = text_of(parts_of(node)[0])
                package = self._symbol(node, name, "module", f"package {name}", ())
            elif node.type == "import_declaration":
                for spec in outermost(node, ("import_spec",)):
                    path = field(spec, "path")[1:-1]
                    self._imports[field(spec, "name") or usual_name(path)] = path
            elif node.type in _FUNCTIONS:
                symbols.append(self._function(node))
            elif node.type.endswith("_declaration"):
                symbols += self._group(node)
        is_unread = root.is_error or not package.name or any(map(may_hide_names, root.children))
        return GoFile(replace(package, is_unread=is_unread), symbols, self._imports)

    def _symbol(
        self,
        node: Node,
        name: str,
        kind: str,
        head: str | Signature,
        owner: tuple[str, ...],
        shared: str = "",
        **more: Any,
    ) -> Symbol:
        """Return a node's symbol. `shared` is the comment of the group that it is in."""
        row, column = node.end_point
        after = self._lines[row].encode()[column:].decode(errors="replace").strip()
        own = comment_above(self._lines, node.start_point.row)
        own = own or (after[2:].strip() if after.startswith("//") and kind != "module" else "")
        doc = "\n\n".join(dict.fromkeys(filter(None, [own, shared])))
        return Symbol(
            name,
            kind,
            (self._module, *owner),
            span_of(node, self._file),
            "public" if is_exported(name) else "private",
            (Signature(head) if isinstance(head, str) else head,),
            doc,
            deprecation=deprecation_in(doc),
            **more,
        )

    def _code(self, node: Node, until: Node | None = None) -> str:
        """Return a node's code on one line and without comments, as far as one of its children."""
        return re.sub(r"[ \t]{2,}|\t", " ", code_without(("comment",), self._source, node, until))

    def _function(self, node: Node, interface: str = "") -> Symbol:
        """Return a function or a method, which may be that of an interface."""
        receiver = parts_of(child(node, "receiver"))
        owner = named_type(field(receiver[0], "type")) if receiver else interface
        result = child(node, "result")
        head = Signature(
            self._code(node, child(node, "body")),
            tuple(self._parameters(child(node, "parameters"))),
            written_type(self._result(result)) if result else written_type("()"),
        )
        kind, scope = ("method", (owner,)) if owner else ("function", ())
        return self._symbol(node, field(node, "name"), kind, head, scope)

    def _parameters(self, node: Node | None) -> Iterator[Parameter]:
        for place, each in enumerate(parts_of(node), 1):
            written = self._code(child(each, "type") or each)
            is_variadic = each.type == "variadic_parameter_declaration"
            shown = "..." * is_variadic + written
            kind = ParameterKind.VAR_POSITIONAL if is_variadic else ParameterKind.POSITIONAL_ONLY
            for name in _names_in(each) or [""]:
                text, known_as = f"{name} {shown}".strip(), name.strip("_") or f"#{place}"
                yield Parameter(known_as, text, kind, not is_variadic, written_type(written))

    def _result(self, node: Node) -> str:
        """Return a function's results without their names, which no caller sees."""
        if node.type != "parameter_list":
            return self._code(node)
        types = [each.type.text for each in self._parameters(node) if each.type]
        return f"({', '.join(types)})" if types[1:] else "".join(types)

    def _group(self, node: Node) -> Iterator[Symbol]:
        """Yield the types, constants or variables of one declaration."""
        shared, implied = comment_above(self._lines, node.start_point.row), ""
        for spec in outermost(node, _SPECS):
            if spec.type.startswith("type"):
                yield self._type(spec, shared)
                continue
            values = parts_of(child(spec, "value"))
            stated = child(spec, "type")
            # A constant without a value repeats the one before it.
            implied = self._code(stated) if stated else "" if values else implied
            for name, value in zip(_names_in(spec), chain(values, repeat(None)), strict=False):
                yield self._value(spec, name, implied, value, shared)
                # A long comment is shown once, or each of the group would match all its words.
                opening, _, rest = shared.partition("\n\n")
                if len(rest) > _SHARED_MAX and is_exported(name) and "Deprecated:" not in rest:
                    shared = f"{opening}\n\nMore is said at [{name}]."

    def _value(self, spec: Node, name: str, kind: str, value: Node | None, shared: str) -> Symbol:
        keyword = spec.type.removesuffix("_spec")
        is_short = value and value.end_byte - value.start_byte <= _VALUE_MAX
        code = self._code(value) if value and is_short else ""
        literal = re.match(rb"(&?[\w.]+)\{", (value and value.text) or b"")
        made = literal[1].decode() if literal else ""
        shown = code or (f"{made}{{…}}" if made else "…" if value and not kind else "")
        return self._symbol(
            spec,
            name,
            "constant" if keyword == "const" else "variable",
            f"{keyword} {name} {kind}".strip() + f" = {shown}" * bool(shown),
            (),
            shared,
            type=written_type(kind),
            value=code,
            made_by=tuple(filter(None, [named_type(kind or made)])),
        )

    def _type(self, spec: Node, shared: str) -> Symbol:
        """Return a type with its fields, or with the methods of an interface."""
        name, body = field(spec, "name"), child(spec, "type") or spec
        kind = {"struct_type": "struct", "interface_type": "interface"}.get(body.type, "type")
        head = f"type {self._code(spec, body)} {self._code(body) if kind == 'type' else kind}"
        members, embedded = list[Symbol](), list[str]()
        if kind == "struct":
            for each in parts_of(parts_of(body)[0]):
                written = self._code(child(each, "type") or each)
                embedded += [written] * (not child(each, "name"))
                members += self._fields(each, name, written)
        elif kind == "interface":
            members += (self._function(e, name) for e in parts_of(body) if e.type == "method_elem")
            embedded = [self._code(each) for each in parts_of(body) if each.type == "type_elem"]
            head += f" {{ {'; '.join([*embedded, *'…' * bool(members)])} }}" * bool(embedded)
        bases, other = [each for each in map(named_type, embedded) if each], ""
        if kind == "type":
            other = named_type(self._code(body))
            bases = [other] * bool(other and spec.type == "type_alias")
        return self._symbol(
            spec,
            name,
            kind,
            head,
            (),
            shared,
            members={each.name: each for each in members if each.visibility == "public"},
            locals={each.name: each for each in members if each.visibility != "public"},
            bases=tuple(Base(self._reference(each)) for each in bases),
            value="" if bases else other,  # whose fields it has, though not its methods
            complete=not may_hide_names(spec),
        )

    def _fields(self, node: Node, owner: str, written: str) -> Iterator[Symbol]:
        """Yield the fields of one line of a struct. An embedded type is one too."""
        names, kind = _names_in(node), named_type(written)
        for name in names or [kind.rpartition(".")[2]]:
            head = f"{name} {written} {field(node, 'tag')}".strip() if names else self._code(node)
            made_by = (kind,) * bool(kind)
            yield self._symbol(
                node, name, "field", head, (owner,), type=written_type(written), made_by=made_by
            )

    def _reference(self, name: str) -> Reference:
        package, _, short = name.rpartition(".")
        return Reference(short, (self._module,), package and self._imports.get(package, package))
