"""Parsing the files of one outermost Java type into its symbol."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import tree_sitter_java
from tree_sitter import Language, Node

from docpeek.plugin import Download, checkpoint
from docpeek.plugin.apis import (
    Alias,
    Base,
    Binding,
    Parameter,
    ParameterKind,
    Reference,
    Signature,
    Symbol,
    definitions_in,
    overloaded,
)
from docpeek.plugin.syntax import GarbledSource, parse, text_of
from docpeek_processors.languages.java.class_files import stub_of_class
from docpeek_processors.languages.java.comments import read_comment
from docpeek_processors.languages.java.stubs import as_source
from docpeek_processors.toolkit.syntax import (
    child,
    code_without,
    field,
    may_hide_names,
    outermost,
    span_of,
    written_type,
)

_GRAMMAR = Language(tree_sitter_java.language())
_KINDS = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "record_declaration": "record",
    "annotation_type_declaration": "annotation",
}
_IMPLIED_BASES = {
    "enum": "Enum",
    "record": "Record",
    "annotation": "java.lang.annotation.Annotation",
}
_HERITAGE = ("superclass", "super_interfaces", "extends_interfaces")
_NAMES = ("generic_type", "scoped_type_identifier", "type_identifier")  # of types
_CALLS = ("method_declaration", "constructor_declaration", "annotation_type_element_declaration")
_CONSTANTS = ("constant_declaration", "enum_constant")
_HIDDEN = ("", "private")  # the kinds of access that users lack
_NOISE = ("line_comment", "block_comment", "marker_annotation", "annotation")
_VALUE_MAX = 120  # characters


class JavaFile(NamedTuple):
    """What one file declares."""

    types: dict[str, Symbol]
    doc: str = ""  # of its package
    is_garbled: bool = False


def decoded(body: bytes) -> str:
    return Download("", body, "text/plain").text


def parse_type(package: str, shown: str, files: Sequence[tuple[str, bytes]]) -> JavaFile:
    """Return what a source file declares, or a type's pages or class files. Spans show `shown`."""
    name, body = files[0]
    try:
        if name.endswith(".java"):
            return _Parser(package, shown, decoded(body)).read()
        if name.endswith(".class"):
            stubs = filter(None, (stub_of_class(each) for _, each in files))
            return _Parser(package, "", as_source(stubs)).read()
        from docpeek_processors.languages.java.javadoc_pages import package_comment, stub_of_page

        if re.search(r"/package[^/]*$", name):
            return JavaFile({}, package_comment(name, decoded(body)))
        pages = [stub_of_page(path, decoded(each)) for path, each in files]
        imports = (each for _, linked in pages for each in linked)
        return _Parser(package, "", as_source((stub for stub, _ in pages), imports)).read()
    except (GarbledSource, ValueError, RecursionError):
        return JavaFile({}, is_garbled=True)


def _reference(name: str, scope: tuple[str, ...]) -> Reference:
    """Return the reference to a type. Its package is what comes before the first capital."""
    package, short = re.findall(r"^((?:[a-z_]\w*\.)*)(.*)", name)[0]
    return Reference(short, scope, package[:-1])


class _Parser:
    """Reads the declarations of one file. Without the file's name, they get no spans."""

    def __init__(self, package: str, file: str, text: str) -> None:
        self._package, self._file, self._text = package, file, text
        # The grammar does not know an annotation before the dots of variable arguments.
        self._source = re.sub(r"(?: @[\w.]+)+ ?(?=\.\.\.)", "", text).encode(errors="replace")
        self._is_garbled = False

    def read(self) -> JavaFile:
        root, scope = parse(self._source, _GRAMMAR), (self._package,)
        nodes = root.named_children
        declared = (self._type(each, scope, is_open=False) for each in nodes if each.type in _KINDS)
        types = {each.name: each for each in declared}
        imports = self._imports([text_of(e) for e in nodes if e.type == "import_declaration"])
        self._is_garbled |= root.is_error or any(each.is_error for each in nodes)
        # Lombok adds members while it compiles, which no other processor of annotations can.
        is_whole = not (self._is_garbled or re.search(r"import +lombok\.", self._text))
        for name, kind in types.items():
            visible = {n: e for n, e in imports.items() if n not in kind.members and n not in types}
            known = kind if is_whole else _incomplete(kind)
            types[name] = replace(known, locals=visible | dict(kind.locals))
        clause = next((each for each in nodes if each.type == "package_declaration"), None)
        return JavaFile(types, self._comment(clause) if clause else "", self._is_garbled)

    def _imports(self, statements: list[str]) -> dict[str, Binding]:
        """Return what the file's short names of types stand for."""
        paths = [re.sub(r"^import\s+(static\s)?|[\s;]", "", each) for each in statements]
        scope, found = (self._package,), dict[str, Binding]()
        if wildcards := [each[:-1] for each in paths if each.endswith("*")]:
            for name in set(re.findall(r"\b[A-Z]\w*[a-z]\w*", self._text)):
                for start in reversed([f"{self._package}.", *wildcards, "java.lang."]):
                    found[name] = Alias(_reference(start + name, scope), found.get(name))
        named = (each for each in paths if each.rpartition(".")[2][:1].isupper())
        return found | {each.rpartition(".")[2]: Alias(_reference(each, scope)) for each in named}

    def _comment(self, node: Node) -> str:
        """Return the documentation comment before a declaration."""
        lines, before = list[str](), node.prev_sibling
        while before and before.type in _NOISE[:2]:
            if (text := text_of(before)).startswith("/**") and text != "/**/":
                return text
            lines += [text] * text.startswith("///")
            before = before.prev_sibling
        return "\n".join(reversed(lines)) if any(each.strip("/ ") for each in lines) else ""

    def _code(self, node: Node, until: Node | None = None) -> str:
        """Return a node's code on one line, without comments and annotations."""
        code = code_without(_NOISE, self._source, node, until)
        code = re.sub(r"(?<=[ (<]) +|\t", "", code).rstrip(" ;=")
        return re.sub(r"(?:(?<=\()|(?<=, ))final ", "", code)  # which no caller sees

    def _symbol(
        self, node: Node, name: str, kind: str, scope: tuple[str, ...], head: Signature, **more: Any
    ) -> Symbol:
        doc, first = self._comment(node), node.children[0]
        said = text_of(first) if first.type == "modifiers" else ""
        if re.search(r"@(java\.lang\.)?Deprecated\b", said) and "@deprecated" not in doc:
            block = f"{doc[:-2] or '/**'}\n@deprecated */"
            doc = f"{doc}\n/// @deprecated" if doc.startswith("///") else block
        is_function = head.parameters is not None
        return Symbol(
            name,
            kind,
            scope,
            span_of(node, self._file) if self._file else None,
            signatures=(head._replace(doc=doc * is_function),),
            doc=doc * (not is_function),
            deprecation=read_comment(doc).deprecation if "@deprecated" in doc else None,
            is_static=node.type in _CONSTANTS
            or (kind not in _KINDS.values() and "static" in said.split()),
            **more,
        )

    def _type(self, node: Node, scope: tuple[str, ...], *, is_open: bool) -> Symbol:
        """Return a type. It `is_open` if it is a member of an interface, and so is public."""
        name, kind, body = field(node, "name"), _KINDS[node.type], child(node, "body")
        inner, named = (*scope, name), defaultdict[str, list[Symbol]](list)
        nodes = [*node.children, *(body.children if body else ())]
        nodes += (
            each for n in nodes[-2:] if n.type == "enum_body_declarations" for each in n.children
        )
        is_interface = kind in ("interface", "annotation")
        for each in (s for n in nodes for s in self._members(n, inner, is_open=is_interface)):
            named[each.name].append(each)
        members = {n: overloaded(sorted(e, key=lambda s: s.is_value)) for n, e in named.items()}
        members = {each.name: each for each in self._implied(node, inner, nodes)} | members
        parts = (each for each in nodes if each != body and each.type not in _KINDS)
        self._is_garbled |= any(each.is_missing or may_hide_names(each) for each in parts)
        written = (t for e in node.children if e.type in _HERITAGE for t in outermost(e, _NAMES))
        bases = [_IMPLIED_BASES.get(kind), *(re.sub("<.*", "", self._code(t)) for t in written)]
        head, access = self._code(node, body), _access(node, is_open=is_open)
        return self._symbol(
            node,
            name,
            kind,
            scope,
            Signature(head),
            visibility={"": "internal", "private": "private"}.get(access, "public"),
            members={n: each for n, each in members.items() if each.visibility != "private"},
            locals={n: each for n, each in members.items() if each.visibility == "private"},
            bases=tuple(Base(_reference(each, inner)) for each in bases if each),
            type_parameters=_type_parameters(node),
            complete=True,
        )

    def _members(self, node: Node, scope: tuple[str, ...], *, is_open: bool) -> Iterator[Symbol]:
        """Yield what a declaration in a type defines. Of what users cannot see, only types."""
        checkpoint()
        if node.type in _KINDS:
            yield self._type(node, scope, is_open=is_open)
        elif node.type == "enum_constant":
            head = Signature(f"public static final {scope[-1]} {field(node, 'name')}")
            yield self._symbol(node, field(node, "name"), "field", scope, head)
        elif not node.type.endswith("_declaration") or _access(node, is_open=is_open) in _HIDDEN:
            return
        elif node.type in _CALLS:
            result = child(node, "type")
            head = Signature(
                self._code(node, child(node, "body")),
                self._parameters(node),
                written_type(self._code(result)) if result else None,
            )
            kind, generics = "method" if result else "constructor", _type_parameters(node)
            yield self._symbol(
                node, field(node, "name"), kind, scope, head, type_parameters=generics
            )
        elif declarators := node.children_by_field_name("declarator"):
            start, kind = self._code(node, declarators[0]), field(node, "type")
            kind *= kind.rpartition(".")[2] != scope[-1]  # or a constant would list its fellows
            for each in declarators:
                is_long = each.end_byte - each.start_byte > _VALUE_MAX
                code = self._code(each, child(each, "value") if is_long else None)
                head = Signature(f"{start} {code}")
                yield self._symbol(
                    node, field(each, "name"), "field", scope, head, type=written_type(kind)
                )

    def _parameters(self, node: Node) -> tuple[Parameter, ...]:
        found, listed = list[Parameter](), child(node, "parameters")
        for each in outermost(listed, ("formal_parameter", "spread_parameter")) if listed else ():
            text = self._code(each).removeprefix("final ")
            start, name, after = re.findall(r"(.*?) ?([\w$]*)([ \[\]]*)$", text)[0]
            is_variadic = each.type == "spread_parameter"
            kind = ParameterKind.VAR_POSITIONAL if is_variadic else ParameterKind.POSITIONAL_ONLY
            name = f"#{len(found) + 1}" if re.fullmatch(r"arg\d+", name) else name  # none was kept
            found.append(Parameter(name, text, kind, not is_variadic, written_type(start + after)))
        return tuple(found)

    def _implied(self, node: Node, scope: tuple[str, ...], parts: list[Node]) -> Iterator[Symbol]:
        """Yield the members that the compiler gives a type."""
        kind, name, components = _KINDS[node.type], scope[-1], self._parameters(node)
        heads = [f"public {each.type and each.type.text} {each.name}()" for each in components]
        if kind == "enum":
            heads.append(f"public static {name}[] values()")
            heads.append(f"public static {name} valueOf(String name)")
        has_own = any(each.type == "constructor_declaration" for each in parts)
        if kind == "record" or (kind == "class" and self._file and not has_own):
            heads.append(f"public {name}({', '.join(each.text for each in components)})")
        code = "".join(f"{each} {{}}" for each in heads)
        if code:
            made = _Parser(self._package, "", f"class {name} {{{code}}}").read().types[name]
            span = span_of(node, self._file) if self._file else None
            yield from (replace(e, scope=scope, span=span) for e in definitions_in(made).values())


def _access(node: Node, *, is_open: bool) -> str:
    """Return a declaration's word of access, which is "" for its package alone."""
    first = node.children[0]
    words = (each.type for each in (first.children if first.type == "modifiers" else ()))
    return next((w for w in words if w in ("public", "protected", "private")), "public" * is_open)


def _type_parameters(node: Node) -> frozenset[str]:
    listed = child(node, "type_parameters")
    names = (e for one in (listed.named_children if listed else ()) for e in one.named_children)
    return frozenset(text_of(each) for each in names if each.type == "type_identifier")


def _incomplete(kind: Symbol) -> Symbol:
    members = {
        n: _incomplete(e) if isinstance(e, Symbol) and e.complete else e
        for n, e in kind.members.items()
    }
    return replace(kind, members=members, complete=False)
