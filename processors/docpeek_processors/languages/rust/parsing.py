"""Parsing Rust code into its items. What macros make, and where paths lead, is found later."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_rust
from tree_sitter import Language, Node

from docpeek.plugin import checkpoint, shorten
from docpeek.plugin.apis import Parameter, ParameterKind, Signature, Span
from docpeek.plugin.syntax import GarbledSource, parse, text_of
from docpeek_processors.languages.rust import attributes
from docpeek_processors.languages.rust.macros import Code
from docpeek_processors.toolkit.syntax import (
    child,
    code_without,
    field,
    outermost,
    written_type,
)

GLOB = "*"
_GRAMMAR = Language(tree_sitter_rust.language())
_COMMENTS = ("line_comment", "block_comment")
_VALUE_MAX, _RULES_MAX = 120, 12  # the characters of a value; the rules of a macro that are shown
_KINDS = {
    "function_item": "function",
    "function_signature_item": "function",
    "struct_item": "struct",
    "union_item": "union",
    "enum_item": "enum",
    "trait_item": "trait",
    "type_item": "type",
    "associated_type": "type",
    "const_item": "constant",
    "static_item": "variable",
    "mod_item": "module",
    "field_declaration": "field",
    "enum_variant": "variant",
    "macro_definition": "macro",
    "impl_item": "impl",
    "macro_invocation": "call",
    "use_declaration": "use",
    "extern_crate_declaration": "use",
    "foreign_mod_item": "extern",
}


class Item(NamedTuple):
    """One declaration, or a whole file. Besides the kinds of symbol, it may be `use`, `impl`, a
    macro's `call`, an `extern` block, or an `error` that the parser could not read."""

    kind: str
    span: Span
    name: str = ""
    is_public: bool = False
    doc: str = ""
    attributes: tuple[str, ...] = ()  # what is inside each `#[...]`
    heads: tuple[Signature, ...] = ()
    children: "tuple[Item, ...] | None" = None  # None if it has no braces
    path: tuple[str, ...] = ()  # what it imports, calls or renames; of an `impl`, the type
    traits: tuple[tuple[str, ...], ...] = ()  # the one that it implements, or those that it extends
    bounds: frozenset[str] | None = None  # of an `impl` for any type with these traits
    arguments: Code | None = None  # of a call

    @property
    def conditions(self) -> tuple[str, ...]:
        return attributes.conditions_in(self.attributes)

    @property
    def is_active(self) -> bool:
        """Whether a build for this machine, with all features, has it."""
        return all(map(attributes.holds, self.conditions))

    @property
    def is_hidden(self) -> bool:
        return "hidden" in attributes.named(self.attributes, "doc")


def parse_file(file: str, text: str) -> Item:
    """Return a file as a module. `file` is the path that spans show."""
    return parse_code(Code.of_file(file, text))


def parse_code(code: Code) -> Item:
    """Return some code, which a macro may have made, as a module."""
    whole = Item("module", code.span(0, len(code.origins) - 1))
    try:
        return _Parser(code).filled(whole)
    except (GarbledSource, RecursionError):
        return whole._replace(children=(Item("error", whole.span),))


def path_in(text: str) -> tuple[str, ...]:
    """Return the path of a type such as `&mut a::B<T>`, or none for any other kind of type."""
    found = re.match(r"(?:&|'\w+|(?:mut|dyn)\b|\s)*((?:::)?\w+(?:::\w+)*)\s*(<|\+|$)", text)
    return tuple(found[1].split("::")) if found else ()


def _name(text: str) -> str:
    return text.strip().removeprefix("r#")


def _imports(node: Node, above: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each name that a `use` binds, with its path."""

    def path_of(text: str) -> tuple[str, ...]:
        own = tuple(map(_name, text.split("::"))) if text else ()
        return above + (() if above and own == ("self",) else own)

    if node.type == "use_list":
        inner = (each for each in node.named_children if each.type not in _COMMENTS)
        yield from (found for each in inner for found in _imports(each, above))
    elif node.type == "scoped_use_list":
        yield from _imports(node.named_children[-1], path_of(field(node, "path")))
    elif node.type == "use_wildcard":
        yield GLOB, path_of(text_of(node).rstrip("*: "))
    elif path := path_of(field(node, "path") if node.type == "use_as_clause" else text_of(node)):
        yield _name(field(node, "alias")) or path[-1], path


class _Parser:
    """Reads the items of one piece of code."""

    def __init__(self, code: Code) -> None:
        self._code, self._source = code, code.text.encode(errors="replace")

    def filled(self, item: Item, body: Node | None = None) -> Item:
        """Return an item with what is in its braces, inner comments and attributes included."""
        body = body or parse(self._source, _GRAMMAR)
        children, inner, outer = list[Item](), list[Node](), list[Node]()
        for node in body.named_children:
            checkpoint()
            node = node.named_children[0] if node.type == "expression_statement" else node
            if node.type == "inner_attribute_item" or child(node, "inner"):
                inner.append(node)
            elif node.type == "attribute_item" or child(node, "outer"):
                outer.append(node)
            elif node.type in _KINDS and (node.type == "macro_invocation" or not node.is_missing):
                children += self._items(node, outer)
                outer = []
            elif node.type not in (*_COMMENTS, "empty_statement", "shebang"):
                children.append(Item("error", self._span(node)))
        doc, own = self._annotations(inner)
        doc = "\n\n".join(filter(None, [item.doc, doc]))
        return item._replace(doc=doc, attributes=item.attributes + own, children=tuple(children))

    def _span(self, node: Node) -> Span:
        return self._code.span(node.start_point.row, node.end_point.row)

    def _annotations(self, nodes: list[Node]) -> tuple[str, tuple[str, ...]]:
        """Return the text and the other attributes that some comments and attributes give."""
        lines, others = list[str](), list[str]()
        for node in nodes:
            if node.type in _COMMENTS:
                text = field(node, "doc").removesuffix("\n")
                lines.append(re.sub(r"(?m)^[ \t]*\*( |$)", " ", text) if "\n" in text else text)
                continue
            for each in attributes.in_force(text_of(node).partition("[")[2][:-1].strip()):
                is_text = re.match(r"doc\s*=", each)
                lines.append(attributes.text_in(each)) if is_text else others.append(each)
        text = re.sub(r"(?m)^(?=\S)", " ", "\n".join(lines))  # only comments start with a space
        return textwrap.dedent(text).strip("\n"), tuple(others)

    def _head(self, node: Node, until: Node | None = None) -> str:
        """Return a node's code on one line, without comments and attributes."""
        code = code_without((*_COMMENTS, "attribute_item"), self._source, node, until)
        return re.sub(r"[ \t]{2,}", " ", code).rstrip(" ,;=")

    def _items(self, node: Node, annotations: list[Node]) -> Iterator[Item]:
        kind, body = _KINDS[node.type], child(node, "body")
        first, name = node.children[0], _name(field(node, "name"))
        is_public = kind == "variant" or first.text == b"pub"
        item = Item(kind, self._span(node), name, is_public, *self._annotations(annotations))
        if attributes.is_for_tests(item.conditions):
            return
        if kind == "use":
            yield from self._uses(item, node)
        elif kind == "call":
            yield self._call(item, node)
        elif kind == "macro":
            yield self._macro(item, node)
        elif kind == "function":
            yield self._function(item, node)
        elif name == "_" and (block := child(node, "value")):  # which holds impls
            inner = self.filled(item, block).children or ()
            yield item._replace(kind="extern", children=tuple(e for e in inner if e.kind == "impl"))
        elif kind in ("constant", "variable", "field", "type"):
            yield self._value(item, node)
        elif body and body.type != "ordered_field_declaration_list":
            head = self._head(node, None if kind == "variant" else body)
            yield self._with_traits(
                self.filled(item._replace(heads=(Signature(head),)), body), node
            )
        else:
            yield item._replace(heads=(Signature(self._tuple(node, body)),))
        # A bracket that is left open swallows the items that follow.
        parts = [*node.children, *(body.children[-1:] if body else ())] if node.has_error else ()
        if any(each.is_missing or each.is_error for each in parts):
            yield Item("error", item.span)

    def _uses(self, item: Item, node: Node) -> Iterator[Item]:
        if not (tree := child(node, "argument")):  # `extern crate`
            path = ("crate",) if item.name == "self" else ("", item.name)
            yield item._replace(name=field(node, "alias") or item.name, path=path)
            return
        yield from (item._replace(name=n, path=p) for n, p in _imports(tree, ()) if n != "_")

    def _call(self, item: Item, node: Node) -> Item:
        tree = node.named_children[-1]
        origins = self._code.origins[tree.start_point.row : tree.end_point.row + 1]
        arguments = Code(text_of(tree)[1:-1], origins, item.span)
        return item._replace(path=tuple(field(node, "macro").split("::")), arguments=arguments)

    def _macro(self, item: Item, node: Node) -> Item:
        """Return a macro with the patterns of its rules, except those that only it uses."""
        sides = (child(each, "left") for each in node.named_children)
        patterns = (self._head(each)[1:-1].strip() for each in sides if each)
        rules = [f"{item.name}!({shorten(p, 2 * _VALUE_MAX)})" for p in patterns if p[:1] != "@"]
        heads = [f"macro_rules! {item.name}", *(rules if len(rules) <= _RULES_MAX else ())]
        is_public = any(each.startswith("macro_export") for each in item.attributes)
        return item._replace(
            name=f"{item.name}!", is_public=is_public, heads=tuple(map(Signature, heads))
        )

    def _function(self, item: Item, node: Node) -> Item:
        if made := next((each for each in item.attributes if each.startswith("proc_macro")), ""):
            name = next(iter(attributes.arguments_of(made)), item.name)
            forms = {"proc_macro": f"{name}!(…)", "proc_macro_attribute": f"#[{name}]"}
            head = Signature(forms.get(made, f"#[derive({name})]"))
            return item._replace(
                kind="macro", name=name + "!" * (made == "proc_macro"), heads=(head,)
            )
        parameters = list[Parameter]()
        for each in outermost(child(node, "parameters") or node, ("parameter",)):
            name, written = field(each, "pattern"), self._head(each.named_children[-1])
            name = name if name.strip("_").isidentifier() else f"#{len(parameters) + 1}"
            if name != "self":
                kind, text = ParameterKind.POSITIONAL_ONLY, self._head(each)
                parameters.append(Parameter(name, text, kind, True, written_type(written)))
        result = child(node, "return_type")
        text = self._head(node, child(node, "body"))
        returns = written_type(self._head(result) if result else "()")
        is_async = bool(re.match(r"[^(<]*\basync\b", text))
        return item._replace(heads=(Signature(text, tuple(parameters), returns, is_async),))

    def _value(self, item: Item, node: Node) -> Item:
        """Return a constant, a field or a type alias. Its signature returns its type."""
        value, kind = child(node, "value"), child(node, "type")
        is_long = value and value.end_byte - value.start_byte > _VALUE_MAX
        written = self._head(kind) if kind else ""
        head = Signature(
            self._head(node, value if is_long else None), returns=written_type(written)
        )
        return item._replace(heads=(head,), path=path_in(written))

    def _tuple(self, node: Node, fields: Node | None) -> str:
        """Return a declaration without braces. A struct's private fields are shown as `_`."""
        head = self._head(node)
        is_struct = fields and node.type == "struct_item"
        for each in fields.children_by_field_name("type") if fields and is_struct else ():
            if text_of(each.prev_named_sibling) != "pub":
                private = rf"(?<=[(,])( ?)(pub\([^)]*\) )?{re.escape(self._head(each))}(?=[,)])"
                head = re.sub(private, r"\1_", head, count=1)
        return head

    def _with_traits(self, item: Item, node: Node) -> Item:
        """Return a trait with those that it extends, and an `impl` with its type and its trait."""
        if item.kind != "impl":
            bounds = child(node, "bounds")
            paths = (path_in(text_of(each)) for each in (bounds.named_children if bounds else ()))
            return item._replace(traits=tuple(filter(None, paths)))
        is_negative = any(each.type == "!" for each in node.children)
        traits = tuple(filter(None, [() if is_negative else path_in(field(node, "trait"))]))
        item = item._replace(path=path_in(field(node, "type")), traits=traits)
        own = {field(each, "name") for each in outermost(node.children[1], ("type_parameter",))}
        if own.isdisjoint(item.path[:1]):
            return item
        limits = (e for e in node.children if e.type in ("type_parameters", "where_clause"))
        stated = (each for one in limits for each in one.named_children if each.named_children)
        lists = (child(e, "bounds") for e in stated if text_of(e.children[0]) == item.path[0])
        paths = (path_in(text_of(each)) for one in lists if one for each in one.named_children)
        return item._replace(bounds=frozenset(path[-1] for path in paths if path))
