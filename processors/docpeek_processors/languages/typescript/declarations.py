"""Reading the TypeScript declaration of one function, class, type or variable."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from tree_sitter import Node

from docpeek.plugin import checkpoint, lazy_pattern, limits
from docpeek.plugin.apis import CALL, Base, Reference, Signature, Symbol, merged
from docpeek_processors.languages.typescript.syntax import UNNAMED, Source
from docpeek_processors.toolkit.doc_tags import deprecation_in
from docpeek_processors.toolkit.syntax import child, parts_of

NAME = r"""(?:import\(["'][^"']*["']\)|[\w$]+)(?:\.[\w$]+)*"""  # as `import("a").B.C` is
_VALUE_MAX = 120  # characters of a variable's value that its signature shows
_FUNCTIONS = ("function_type", "arrow_function", "function_expression")
_GROUPS = ("type_annotation", "parenthesized_type", "readonly_type", "intersection_type")
_HERITAGE = ("class_heritage", "extends_clause", "extends_type_clause")
# Generic types that have the members of their first argument
_WRAPPERS = (
    r"\w*(Partial|Required|Readonly(?!Array|Map|Set)|NonNullable|Prettify|Simplify|Omit|Pick)\w*"
)
_KEYS = r"""\|?\s*(["'])[^"']*\1"""
_WRAPS_MORE = lazy_pattern(
    rf"(?s){_WRAPPERS}<.*([&|{{]|\b(keyof|extends)\b).*"
)  # than one named type
_UNNAMED_TYPES = ("literal_type", "template_literal_type", "conditional_type")
# Built-in types, which a package's function of the same name does not hide
_KEYWORDS = "any bigint boolean never number object string symbol undefined unknown void".split()
_INHERITS = lazy_pattern(r"(?i)@inheritdoc\b(?:\s+([\w$.#]+)\s*\})?")
_INTERNAL = lazy_pattern(r"@(internal|private|hidden|ignore)\b")


def declare(symbols: dict[str, Symbol], symbol: Symbol) -> None:
    """Add a symbol to those of its scope, merged with any earlier one of its name."""
    earlier = symbols.get(symbol.name)
    symbols[symbol.name] = merged(earlier, symbol) if earlier else symbol


def reference_to(name: str, scope: tuple[str, ...]) -> Reference:
    """Return the reference that a `NAME` is."""
    imported = re.fullmatch(r"""import\(["']([^"']*)["']\)\.?(.*)""", name)
    return Reference(imported[2], scope, imported[1]) if imported else Reference(name, scope)


@dataclass
class _Shape:
    """What a type gives the symbol that has it."""

    members: dict[str, Symbol] = field(default_factory=dict)
    bases: list[Base] = field(default_factory=list)
    implements: list[Reference] = field(default_factory=list)
    complete: bool = True
    bodies: list[Node] = field(default_factory=list)  # whose members are shown by themselves

    def as_fields(self) -> dict[str, Any]:
        above = {"bases": tuple(self.bases), "implements": tuple(self.implements)}
        return {"members": self.members, "complete": self.complete, **above}


class DeclarationReader:
    """Reads the declarations of one scope."""

    def __init__(self, source: Source, scope: tuple[str, ...], depth: int = 0) -> None:
        """`depth` counts the innermost parts of the scope that are types, and not namespaces."""
        limits.NESTING.check(depth, source.path)
        self._source, self._scope, self._depth = source, scope, depth

    def symbols(self, node: Node, comment: str) -> Iterator[Symbol]:
        """Yield what a statement declares."""
        source, shape = self._source, _Shape()
        name = source.field(node, "name") or UNNAMED
        if node.type in ("lexical_declaration", "variable_declaration"):
            keyword = source.text(node.children[0])
            yield from (self._value(each, comment, keyword) for each in parts_of(node))
        elif node.type == "type_alias_declaration":
            self._read_type(shape, name, value := child(node, "value"))
            head = source.signature(node, comment, bodies=shape.bodies, function=value)
            own = self._type_parameters(value)
            yield self.symbol(name, "type", node, head, type_parameters=own, **shape.as_fields())
        elif node.type == "object":  # as a default export may be
            head = Signature(f"const {UNNAMED} = {{ … }}", doc=comment)
            yield self.symbol(UNNAMED, "variable", node, head)
        elif "function" in node.type:
            yield self._function(node, comment, "function")
        elif kind := re.search("class|interface|enum", node.type):
            body = child(node, "body")
            for clause in (part for part in parts_of(node) if part.type in _HERITAGE):
                self._read_type(shape, name, clause)
            self._read_members(shape, name, body)
            start = shape.members.get("constructor")
            calls = (each._replace(doc="", notes=()) for each in (start.calls if start else ()))
            heads = source.signature(node, comment, body), *calls
            yield self.symbol(name, kind[0], node, *heads, **shape.as_fields())

    def symbol(self, name: str, kind: str, node: Node, *heads: Signature, **more: Any) -> Symbol:
        """Return the symbol that a node declares. `more` has its further fields."""
        comment, span = heads[0].doc, self._source.span(node)
        visibility: Any = "internal" if _INTERNAL.search(comment) else "public"
        note = deprecation_in(comment)
        if asked := _INHERITS.search(comment):
            more["inherits_doc"] = self._reference((asked[1] or "").replace("#", "."))
        more["type_parameters"] = self._type_parameters(node).union(more.get("type_parameters", ()))
        if self._depth:
            marks = {each.type for each in node.children}
            more |= {"is_static": "static" in marks, "is_required": "?" not in marks}
        return Symbol(name, kind, self._scope, span, visibility, heads, deprecation=note, **more)

    def _type_parameters(self, node: Node | None) -> frozenset[str]:
        declared = parts_of(node and child(node, "type_parameters"))
        return frozenset(self._source.field(each, "name") for each in declared)

    def _function(self, node: Node, comment: str, kind: str) -> Symbol:
        """Return a function, a method or a call signature. An accessor is a property."""
        head = self._source.signature(node, comment, child(node, "body"), function=node)
        name = CALL if kind == "call" else self._source.field(node, "name") or UNNAMED
        if not re.match(r"(\w+ )*[gs]et [\w$]+\(", head.text):
            return self.symbol(name, kind, node, head)
        declared = head.returns or next((each.type for each in head.parameters or ()), None)
        named = head.returns and re.match(rf"(?:Promise<)?({NAME})", head.returns.text)
        bases = (Base(self._reference(named[1])),) if named and named[1] not in _KEYWORDS else ()
        head = head._replace(parameters=None, returns=None)
        return self.symbol(name, "property", node, head, type=declared, bases=bases)

    def _value(self, node: Node, comment: str, keyword: str = "") -> Symbol:
        """Return a property, or the variable that a keyword such as `const` declares."""
        source, shape = self._source, _Shape()
        name = source.field(node, "name") or source.field(node, "pattern") or source.text(node)
        annotation, value = child(node, "type"), child(node, "value")
        self._read_type(shape, name, annotation)
        shape.complete &= bool(annotation)
        kind, form = "variable" if keyword else "property", next(iter(parts_of(annotation)), value)
        end = value if value and value.end_byte - value.start_byte > _VALUE_MAX else None
        if form and form.type in _FUNCTIONS:
            kind, end = "function" if keyword else "method", child(form, "body") or end
        head = source.signature(node, comment, end, shape.bodies, function=form)
        return self.symbol(
            name,
            kind,
            node,
            head._replace(text=f"{keyword} {head.text}".lstrip()),
            type=source.type_of(annotation, shape.bodies),
            value="" if end else source.code(value),
            type_parameters=self._type_parameters(form),
            **shape.as_fields(),
        )

    def _read_type(self, shape: _Shape, owner: str, type_: Node | None) -> None:
        """Add the members and the bases of a type to a shape."""
        waiting, is_union = [type_] if type_ else [], False
        while waiting:
            node = waiting.pop()
            is_union |= node.type == "union_type"
            if node.type in (*_GROUPS, *_HERITAGE, "union_type"):
                waiting += parts_of(node)[::-1]
            elif node.type == "object_type":
                count = len(shape.members.keys() - {CALL})
                self._read_members(shape, owner, node)
                if len(shape.members.keys() - {CALL}) > count and shape.complete:
                    shape.bodies.append(node)
            elif node.type == "implements_clause":
                names = (self._source.text(each).partition("<")[0] for each in parts_of(node))
                shape.implements += map(self._reference, names)
            elif node.type != "type_arguments":
                written = self._source.text(node)
                base = self._base(written) if node.type not in _UNNAMED_TYPES else None
                shape.bases += [base] if base else []
                shape.complete &= bool(base) or written in ("null", "undefined")
                shape.complete &= not _WRAPS_MORE.fullmatch(re.sub(_KEYS, "", written))
        if is_union:
            shape.bases = [each._replace(is_optional=True) for each in shape.bases]
            shape.members = {n: replace(m, is_required=False) for n, m in shape.members.items()}

    def _base(self, written: str) -> Base | None:
        """Return the named type whose members a type has, if it is that simple."""
        found = re.fullmatch(rf"(?s)(?:typeof )?({NAME})(?:<(.*)>)?", written)
        if not found or written in _KEYWORDS or "=>" in written.partition("<")[0]:
            return None
        if not (found[2] and re.fullmatch(_WRAPPERS, found[1])):
            return Base(self._reference(found[1]))
        if not (inner := re.match(rf"\s*((?:{_WRAPPERS}<\s*)*)(?P<name>{NAME})", found[2])):
            return None
        keys = frozenset(re.findall(r"""["']([^"']+)["']""", found[2][found[2].rfind(">,") + 1 :]))
        base, wrappers = Base(self._reference(inner["name"]), is_optional=True), found[1] + inner[1]
        if "Pick" in wrappers and keys:
            return base._replace(only=keys)
        return base._replace(without=keys) if "Omit" in wrappers else base

    def _reference(self, name: str) -> Reference:
        return reference_to(name, self._scope[: len(self._scope) - self._depth])

    def _read_members(self, shape: _Shape, owner: str, body: Node | None) -> None:
        """Add the public members in a class's, an interface's or an object type's body."""
        inner = DeclarationReader(self._source, (*self._scope, owner), self._depth + 1)
        shape.complete &= not (body and body.has_error)
        for node, comment in self._source.commented(body):
            checkpoint()
            if re.match(r"(static )?(private |#|\[Symbol\.)", self._source.text(node)):
                continue
            if node.type in ("call_signature", "construct_signature"):
                declare(shape.members, inner._function(node, comment, "call"))
            elif node.type in ("index_signature", "ERROR"):
                shape.complete = False
            elif "method" in node.type:
                declare(shape.members, inner._function(node, comment, "method"))
                for parameter in parts_of(child(node, "parameters")):
                    if re.match("public |readonly ", self._source.text(parameter)):
                        declare(shape.members, inner._value(parameter, ""))
            elif node.type != "class_static_block":
                declare(shape.members, inner._value(node, comment))
