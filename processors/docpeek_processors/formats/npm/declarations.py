"""Reading the declaration of one function, class, type or variable."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from docpeek.plugin import checkpoint, limits
from docpeek_processors.formats.npm.symbols import (
    UNNAMED,
    Declaration,
    Reference,
    Scope,
    Symbol,
    declare,
)
from docpeek_processors.formats.npm.syntax import Source
from docpeek_processors.toolkit.syntax import parts_of

NAME = r"""(?:import\(["'][^"']*["']\)|[\w$]+)(?:\.[\w$]+)*"""
_VALUE_MAX = 120
_FUNCTIONS = ("function_type", "arrow_function", "function_expression")
_GROUPS = ("type_annotation", "parenthesized_type", "readonly_type", "intersection_type")
_HERITAGE = ("class_heritage", "extends_clause", "extends_type_clause")
# Generic types that have the members of their first argument
_WRAPPERS = r"\w*(Partial|Required|Readonly|NonNullable|Prettify|Simplify|Omit|Pick)\w*"


class DeclarationReader:
    def __init__(self, source: Source, scope: Scope) -> None:
        self._source, self._scope, self._depth = source, scope, 0

    def symbols(self, node: Node, comment: str) -> Iterator[Symbol]:
        name = self._source.field(node, "name")
        if node.type in ("lexical_declaration", "variable_declaration"):
            for declarator in parts_of(node):
                symbol = self._value(declarator, comment, "variable")
                keyword, first = self._source.text(node.children[0]), symbol.declarations[0]
                symbol.declarations[0] = first._replace(signature=f"{keyword} {first.signature}")
                yield symbol
        elif node.type == "type_alias_declaration":
            symbol = Symbol(name, "type", self._scope)
            bodies = self._read_type(symbol, node.child_by_field_name("value"))
            symbol.declarations = [self._source.declaration(node, comment, bodies=bodies)]
            yield symbol
        elif node.type == "object":  # as a default export may be
            head = [Declaration(f"const {UNNAMED} = {{ … }}", comment)]
            yield Symbol(UNNAMED, "variable", self._scope, head, is_whole=False)
        elif "function" in node.type:
            yield self._function(node, comment, "function")
        elif kind := re.search("class|interface|enum", node.type):
            symbol, body = Symbol(name, kind[0], self._scope), node.child_by_field_name("body")
            symbol.declarations = [self._source.declaration(node, comment, body)]
            for clause in (part for part in parts_of(node) if part.type in _HERITAGE):
                self._read_type(symbol, clause)
            self._read_members(symbol, body)
            yield symbol

    def _function(self, node: Node, comment: str, role: str) -> Symbol:
        symbol = Symbol(self._source.field(node, "name"), role, self._scope, is_whole=False)
        body = node.child_by_field_name("body")
        symbol.declarations = [self._source.declaration(node, comment, body)]
        symbol.results = self._results(node)
        return symbol

    def _value(self, node: Node, comment: str, role: str) -> Symbol:
        name = self._source.field(node, "name") or self._source.field(node, "pattern")
        symbol = Symbol(name or self._source.text(node), role, self._scope)
        annotation, value = node.child_by_field_name("type"), node.child_by_field_name("value")
        bodies = self._read_type(symbol, annotation)
        shape = next(iter(parts_of(annotation)), value)
        end = value if value and value.end_byte - value.start_byte > _VALUE_MAX else None
        if shape and shape.type in _FUNCTIONS:
            symbol.role = "method" if role == "property" else "function"
            symbol.results, end = self._results(shape), shape.child_by_field_name("body") or end
        elif same := re.fullmatch(rf": *typeof ({NAME})", self._source.text(annotation)):
            symbol.same_as = same[1]
        symbol.is_whole &= bool(annotation)
        symbol.declarations = [self._source.declaration(node, comment, end, bodies)]
        return symbol

    def _results(self, function: Node) -> list[Reference]:
        written = self._source.field(function, "return_type")
        found = re.match(rf"[:\s]*(?:Promise<)?({NAME})", written)
        return [Reference(self._scope, found[1])] if found else []

    def _read_type(self, symbol: Symbol, type_: Node | None) -> list[Node]:
        """Give the symbol the members and the bases of a type. Returns the nodes of the members."""
        waiting, bodies = [type_] if type_ else [], []
        while waiting:
            node = waiting.pop()
            if node.type in (*_GROUPS, *_HERITAGE, "union_type"):
                waiting += parts_of(node)[::-1]
            elif node.type == "object_type":
                count = len(symbol.members)
                self._read_members(symbol, node)
                if len(symbol.members) > count and symbol.is_whole:
                    bodies.append(node)
            elif node.type not in ("implements_clause", "type_arguments"):
                base = self._base(self._source.text(node)) if "literal" not in node.type else None
                symbol.bases += [base] if base else []
                symbol.is_whole &= bool(base) or self._source.text(node) in ("null", "undefined")
        return bodies

    def _base(self, written: str) -> Reference | None:
        found = re.fullmatch(rf"(?s)(?:typeof )?({NAME})(?:<(.*)>)?", written)
        if not found or "=>" in written.partition("<")[0]:
            return None
        if not (found[2] and re.fullmatch(_WRAPPERS, found[1])):
            return Reference(self._scope, found[1])
        inner = re.match(rf"\s*((?:{_WRAPPERS}<\s*)*)(?P<name>{NAME})", found[2])
        if not inner:
            return None
        keys = re.findall(r"""["']([^"']+)["']""", found[2][found[2].rfind(">,") + 1 :])
        is_pick = "Pick" in found[1] + inner[1]
        is_filtered = is_pick or "Omit" in found[1] + inner[1]
        return Reference(
            self._scope, inner["name"], frozenset(keys if is_filtered else ()), is_pick
        )

    def _read_members(self, owner: Symbol, body: Node | None) -> None:
        self._depth += 1
        limits.NESTING.check(self._depth, self._scope.file.path)
        owner.is_whole &= not (body and body.has_error)
        for node, comment in self._source.commented(body):
            checkpoint()
            text = self._source.text(node)
            if re.match(r"(static )?(private |#|\[Symbol\.)", text):
                continue
            if node.type in ("call_signature", "construct_signature"):
                owner.calls.append(self._source.declaration(node, comment))
                owner.results += self._results(node)
            elif node.type in ("index_signature", "ERROR"):
                owner.is_whole = False
            elif "method" in node.type:
                member = self._function(node, comment, "method")
                if re.match(r"(\w+ )*[gs]et [\w$]+\(", text):
                    member.role, member.bases, member.results = "property", member.results, []
                declare(owner.members, member)
                for parameter in parts_of(node.child_by_field_name("parameters")):
                    if re.match("public |readonly ", self._source.text(parameter)):
                        declare(owner.members, self._value(parameter, "", "property"))
            elif node.type != "class_static_block":
                declare(owner.members, self._value(node, comment, "property"))
        self._depth -= 1
