"""Reading one file: what it declares, imports and exports.

tree-sitter passes over what it cannot parse, so a flaw costs only the declaration that it is in.
"""

import re

from tree_sitter import Node

from docpeek.plugin import checkpoint
from docpeek.plugin.syntax import GarbledSource
from docpeek_processors.formats.npm.declarations import NAME, DeclarationReader
from docpeek_processors.formats.npm.layout import File
from docpeek_processors.formats.npm.symbols import (
    DEFAULT,
    EVERYTHING,
    GLOBAL,
    Declaration,
    Link,
    Scope,
    Symbol,
    declare,
)
from docpeek_processors.formats.npm.syntax import Source
from docpeek_processors.toolkit.syntax import may_hide_names, outermost, parts_of

_REFERENCE = r"""(?m)^///\s*<reference\s+path=["']([^"']+)"""


def read_file(file: File, text: str) -> Scope:
    try:
        source = Source(text, file.path)
    except GarbledSource:
        return Scope(file, is_module=True, is_garbled=True)
    scope = Scope(file, comment=source.file_comment(), exports_all=".d." in file.path)
    scope.included = [f"./{path}" for path in re.findall(_REFERENCE, text)]
    _FileReader(source, scope).read_block(scope, source.root)
    scope.is_garbled |= source.root.is_error
    scope.is_module |= scope.is_garbled and not (scope.symbols or scope.blocks)
    return scope


class _FileReader:
    def __init__(self, source: Source, file: Scope) -> None:
        self._source, self._file = source, file

    def read_block(self, scope: Scope, block: Node | None) -> Scope:
        for node, comment in self._source.commented(block):
            checkpoint()
            self._file.is_garbled |= may_hide_names(node)
            if node.type == "import_statement":
                self._read_import(scope, node)
            elif node.type == "export_statement":
                self._read_export(scope, node, comment)
            elif node.type == "ERROR":
                self.read_block(scope, node)
            else:
                self._declare(scope, node, comment)
        return scope

    def _read_import(self, scope: Scope, node: Node) -> None:
        scope.is_module = True
        specifier = self._source.text(next(outermost(node, ["string"]), None)).strip("\"'")
        kinds = ("import_specifier", "namespace_import", "import_require_clause", "identifier")
        if not (items := list(outermost(node, kinds))):
            self._file.included.append(specifier)
        for item in items:
            words = [self._source.text(word).strip("\"'") for word in parts_of(item) or [item]]
            if item.type == "import_specifier":
                scope.imports[words[-1]] = Link(specifier, words[0])
            else:
                name = DEFAULT if item.type == "identifier" else EVERYTHING
                scope.imports[words[0]] = Link(specifier, name)

    def _read_export(self, scope: Scope, node: Node, comment: str) -> None:
        source, scope.is_module = self._source, True
        specifier, opening = source.field(node, "source"), source.text(node)[:300]
        is_default = bool(re.match(r"export\s+default\b", opening))
        if named := re.fullmatch(rf"export\s*(?:=|default\s)\s*({NAME})\s*;?", opening):
            scope.exports_all = False
            if is_default:
                scope.exports[DEFAULT] = Link("", named[1])
            else:
                scope.assigned = named[1]
        elif inner := node.child_by_field_name("declaration") or node.child_by_field_name("value"):
            for name in self._declare(scope, inner, comment):
                scope.exports[DEFAULT if is_default else name] = Link("", name)
        elif star := re.match(r"export\s+(?:type\s+)?\*\s*(?:as\s+([\w$]+))?", opening):
            if star[1]:
                scope.exports[star[1]] = Link(specifier, EVERYTHING)
            else:
                scope.stars.append(specifier)
        for clause in (part for part in parts_of(node) if part.type == "export_clause"):
            scope.exports_all = False
            for item, own in source.commented(clause):
                name, note = source.field(item, "name"), own or comment
                scope.exports[source.field(item, "alias") or name] = Link(specifier, name, note)

    def _declare(self, scope: Scope, node: Node, comment: str) -> list[str]:
        """Returns the names that it declares."""
        source = self._source
        if node.type in ("ambient_declaration", "expression_statement"):
            return [name for part in parts_of(node) for name in self._declare(scope, part, comment)]
        if node.type == "import_alias":
            name, original = map(source.text, parts_of(node)[:2])
            scope.imports[name] = Link("", original)
            return [name]
        if node.type == "statement_block":
            self._file.blocks.append((GLOBAL, self.read_block(Scope(scope.file, scope), node)))
            return []
        if node.type in ("module", "internal_module"):
            return self._read_namespace(scope, node, comment)
        symbols = list(DeclarationReader(source, scope).symbols(node, comment))
        for symbol in symbols:
            declare(scope.symbols, symbol)
        return [symbol.name for symbol in symbols]

    def _read_namespace(self, scope: Scope, node: Node, comment: str) -> list[str]:
        name, body = self._source.field(node, "name"), node.child_by_field_name("body")
        if any(part.type == "string" for part in parts_of(node)):
            block = self.read_block(Scope(scope.file, scope, comment), body)
            self._file.blocks.append((name, block))
            return []
        for part in name.split("."):
            inner = Scope(scope.file, scope, exports_all=".d." in scope.file.path)
            head = [Declaration(f"namespace {part}", comment)]
            declare(scope.symbols, Symbol(part, "namespace", scope, head, inner=[inner]))
            scope = inner
        self.read_block(scope, body)
        return name.split(".")[:1]
