"""Parsing one TypeScript file: what it declares, imports and exports.

tree-sitter passes over what it cannot parse, so a flaw costs only the declaration that it is in.
"""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tree_sitter import Node

from docpeek.plugin import checkpoint
from docpeek.plugin.apis import DEFAULT, ITSELF, Alias, Binding, Reference, Signature, Symbol
from docpeek.plugin.syntax import GarbledSource
from docpeek_processors.languages.typescript.declarations import (
    NAME,
    DeclarationReader,
    declare,
    reference_to,
)
from docpeek_processors.languages.typescript.layout import File
from docpeek_processors.languages.typescript.syntax import UNNAMED, Source
from docpeek_processors.toolkit.doc_tags import deprecation_in
from docpeek_processors.toolkit.npm_notation import import_name
from docpeek_processors.toolkit.syntax import child, may_hide_names, outermost, parts_of

GLOBAL = "global"  # the module that `declare global` adds to
_REFERENCE = r"""(?m)^///\s*<reference\s+path=["']([^"']+)"""


class ParsedFile(NamedTuple):
    """A file's symbol, and what it declares for other modules."""

    symbol: Symbol
    is_module: bool  # if not, what it declares is global
    blocks: list[tuple[str, Symbol]]  # each `declare module` block, after the module that it names
    included: list[str]  # the specifiers of files that may hold more such blocks


def parse_file(file: File, text: str, shown_path: str) -> ParsedFile:
    """Return a file's module. It is named by the file's path, and its spans have `shown_path`."""
    name = f"{file.package.folder}/{file.path}"
    try:
        source = Source(text, shown_path)
    except GarbledSource:
        return ParsedFile(Symbol(name, "module", is_unread=True), True, [], [])
    reader, scope = _FileReader(source, file), _Scope((name,), exports_all=".d." in file.path)
    reader.read_block(scope, source.root)
    is_unread = reader.is_garbled or source.root.is_error
    is_module = scope.is_module or (is_unread and not (scope.symbols or reader.blocks))
    module = Symbol(name, "module", span=source.span(source.root), doc=source.file_comment())
    referred = (f"./{path}" for path in re.findall(_REFERENCE, text))
    passed_on = (alias.target.module for alias in (*scope.stars, *scope.exports.values()))
    module = scope.finish(module, is_global=not is_module)
    return ParsedFile(
        replace(module, complete=not is_unread, is_unread=is_unread),
        is_module,
        reader.blocks,
        [*referred, *reader.included, *passed_on],
    )


def whole(specifier: str, scope: tuple[str, ...]) -> Alias:
    """Return the alias of a module as a value: what it assigns with `export =`, if it does."""
    return Alias(Reference(ITSELF, scope, specifier), Alias(Reference("", scope, specifier)))


def _imported(name: str, specifier: str, scope: tuple[str, ...]) -> Alias:
    """Return the alias of a module's export. Without a default export, that is the module."""
    is_default = specifier and name == DEFAULT
    return Alias(Reference(name, scope, specifier), whole(specifier, scope) if is_default else None)


@dataclass(eq=False)
class _Scope:
    """A file, a namespace or a `declare module` block while it is being read."""

    path: tuple[str, ...]  # the scope of its members
    exports_all: bool = True  # as declarations do, until a statement says which are exported
    is_module: bool = False
    symbols: dict[str, Symbol] = field(default_factory=dict)
    imports: dict[str, Binding] = field(default_factory=dict)  # its blocks too, which have no name
    exports: dict[str, Alias] = field(default_factory=dict)
    stars: list[Alias] = field(default_factory=list)  # what it exports everything of

    def finish(self, symbol: Symbol, *, is_global: bool = False) -> Symbol:
        """Return the symbol with this scope's names."""
        # A global stays a declaration, since other files may add to it.
        own = {name: s if is_global else _or_original(s) for name, s in self.symbols.items()}
        members: dict[str, Binding] = {
            name: own.pop(name) if name in own and self._is_plain(name, alias, own[name]) else alias
            for name, alias in self.exports.items()
        }
        for name in list(own) if self.exports_all or is_global else ():
            if name not in members and name != UNNAMED:
                members[name] = own.pop(name)
        imports = {name: each for name, each in self.imports.items() if name not in self.symbols}
        hidden, stars = imports | own, tuple(self.stars)
        return replace(
            symbol, members=members, locals=hidden, wildcard_imports=stars, complete=True
        )

    def _is_plain(self, name: str, export: Alias, own: Binding) -> bool:
        """Return whether an export gives all that the scope declares under the same name."""
        has_value = isinstance(own, Alias) or own.kind not in ("interface", "type")
        return export._replace(is_type_only=export.is_type_only and has_value) == self.local(name)

    def local(self, name: str) -> Alias:
        return Alias(reference_to(name, self.path))


def _or_original(symbol: Symbol) -> Binding:
    """Return `const a: typeof b` as an alias of `b`, unless it has a comment of its own."""
    is_bare = len(symbol.signatures) == 1 and not symbol.signatures[0].doc
    same = re.fullmatch(f"typeof ({NAME})", symbol.type.text) if symbol.type and is_bare else None
    if not same:
        return symbol
    target = reference_to(same[1], symbol.scope)
    if target.name:
        return Alias(target, symbol)
    return Alias(target._replace(name=ITSELF), Alias(target, symbol))


class _FileReader:
    """Reads the statements of a file and of the blocks in it."""

    def __init__(self, source: Source, file: File) -> None:
        self._source, self._file = source, file
        self.is_garbled = False  # whether syntax errors may hide some of its names
        self.blocks: list[tuple[str, Symbol]] = []
        self.included: list[str] = []

    def read_block(self, scope: _Scope, block: Node | None) -> None:
        for node, comment in self._source.commented(block):
            checkpoint()
            self.is_garbled |= may_hide_names(node)
            if node.type == "import_statement":
                self._read_import(scope, node)
            elif node.type == "export_statement":
                self._read_export(scope, node, comment)
            elif node.type == "ERROR":
                self.read_block(scope, node)
            else:
                self._declare(scope, node, comment)

    def _read_import(self, scope: _Scope, node: Node) -> None:
        scope.is_module = True
        specifier = self._source.text(next(outermost(node, ["string"]), None)).strip("\"'")
        kinds = ("import_specifier", "namespace_import", "import_require_clause", "identifier")
        if not (items := list(outermost(node, kinds))):
            self.included.append(specifier)
        for item in items:
            words = [self._source.text(word).strip("\"'") for word in parts_of(item) or [item]]
            if item.type == "import_specifier":
                scope.imports[words[-1]] = _imported(words[0], specifier, scope.path)
            elif item.type == "identifier":
                scope.imports[words[0]] = _imported(DEFAULT, specifier, scope.path)
            else:
                scope.imports[words[0]] = whole(specifier, scope.path)

    def _read_export(self, scope: _Scope, node: Node, comment: str) -> None:
        """Read any form of `export`, be it of a declaration, a list, a default or a module."""
        source, scope.is_module = self._source, True
        specifier, opening = source.field(node, "source"), source.text(node)[:300]
        is_default = bool(re.match(r"export\s+default\b", opening))
        if named := re.fullmatch(rf"export\s*(?:=|default\s)\s*({NAME})\s*;?", opening):
            scope.exports_all, scope.exports[DEFAULT] = False, scope.local(named[1])
            if not is_default:
                scope.exports[ITSELF] = scope.exports[DEFAULT]
                scope.stars.insert(0, scope.exports[DEFAULT])
        elif inner := child(node, "declaration") or child(node, "value"):
            for name in self._declare(scope, inner, comment):
                scope.exports[DEFAULT if is_default else name] = scope.local(name)
        elif star := re.match(r"export\s+(?:type\s+)?\*\s*(?:as\s+([\w$]+))?", opening):
            if star[1]:
                scope.exports[star[1]] = whole(specifier, scope.path)
            else:
                scope.stars.append(_imported("", specifier, scope.path))
        for clause in (part for part in parts_of(node) if part.type == "export_clause"):
            scope.exports_all = False
            for item, own in source.commented(clause):
                alias = _imported(name := source.field(item, "name"), specifier, scope.path)
                if (note := deprecation_in(own or comment)) is not None:
                    alias = alias._replace(doc=own or comment, deprecation=note)
                if any(each.type == "type" for each in (*node.children, *item.children)):
                    alias = alias._replace(is_type_only=True)
                scope.exports[source.field(item, "alias") or name] = alias

    def _declare(self, scope: _Scope, node: Node, comment: str) -> list[str]:
        """Read a statement that may be a declaration, and return the names that it declares."""
        source = self._source
        if node.type in ("ambient_declaration", "expression_statement"):
            return [name for part in parts_of(node) for name in self._declare(scope, part, comment)]
        if node.type == "import_alias":
            name, original = map(source.text, parts_of(node)[:2])
            scope.imports[name] = scope.local(original)
            return [name]
        name, body = source.field(node, "name"), child(node, "body")
        if node.type == "statement_block":
            self._read_module(scope, GLOBAL, node, "")
            return []
        if node.type in ("module", "internal_module"):
            if any(part.type == "string" for part in parts_of(node)):
                self._read_module(scope, name, body or node, comment)
                return []
            symbols = [self._namespace(scope.path, name.split("."), node, comment)]
        else:
            symbols = list(DeclarationReader(source, scope.path).symbols(node, comment))
        for symbol in symbols:
            declare(scope.symbols, symbol)
        return [symbol.name for symbol in symbols]

    def _read_module(self, outer: _Scope, specifier: str, body: Node, comment: str) -> None:
        """Read a block that declares a module, or adds to one."""
        name = f'"{specifier}"@{body.start_byte}'  # a file may have several for one module
        scope = _Scope((*outer.path, name))
        self.read_block(scope, body if body.type != "module" else None)
        own = (".", "#", f"{GLOBAL}/", f"{import_name(self._file.package.name)}/")
        if outer.is_module and not f"{specifier}/".startswith(own):  # the rest is another package's
            scope.symbols = {n: replace(s, complete=False) for n, s in scope.symbols.items()}
        block = Symbol(name, "module", outer.path, self._source.span(body), doc=comment)
        block = scope.finish(block, is_global=specifier == GLOBAL)
        # A declaration without a body allows anything.
        outer.imports[name] = block = replace(block, complete=body.type != "module")
        self.blocks.append((specifier, block))

    def _namespace(self, path: tuple[str, ...], names: list[str], node: Node, doc: str) -> Symbol:
        """Return a namespace. Its name may be dotted, and then stands for several in each other."""
        name, *rest = names
        scope = _Scope((*path, name), exports_all=".d." in self._file.path or bool(rest))
        if rest:
            declare(scope.symbols, self._namespace(scope.path, rest, node, doc))
        else:
            self.read_block(scope, child(node, "body"))
        head = Signature(f"namespace {name}", doc=doc)
        return scope.finish(
            DeclarationReader(self._source, path).symbol(name, "module", node, head)
        )
