"""The fields from which a class gets its constructor.

That is so for a dataclass, a named tuple, a `TypedDict`, and a class of any library that declares
as much with `dataclass_transform` (PEP 681).
"""

import functools
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from docpeek.plugin import lazy_pattern
from docpeek.plugin.apis import (
    CONSTRUCTORS,
    Alias,
    Lookup,
    Parameter,
    ParameterKind,
    Reference,
    Symbol,
    definitions_in,
    read_type,
)
from docpeek.plugin.syntax import text_of
from docpeek_processors.languages.python.expressions import (
    DOTTED,
    arguments_of,
    code_of,
    expression_of,
    name_of,
    parse_statement,
    statements,
    string_of,
    undecorated,
)
from docpeek_processors.languages.python.scopes import METACLASS, is_standard
from docpeek_processors.toolkit.syntax import child, field, parts_of

_UNKNOWN = Parameter("", "", ParameterKind.VAR_KEYWORD)
_SPECIFIERS = ("field", "Field")
_IN_DOUBT = lazy_pattern(r"alias_generator|Field\(.*\b(default\w*|\w*alias) *=")
_DEPTH_MAX = 5  # of imports on the way to a decorator


class _Rules(NamedTuple):
    """How a class's variables become fields."""

    maker: str  # "dataclass", "TypedDict", or "decorator" or "base" for a transform by one
    options: Mapping[str, str] = {}  # their code


class Fields:
    """Finds the fields of one package's classes."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup, self._tree = lookup, lookup.tree
        self.of = functools.cache(self._fields)

    def _fields(self, kind: Symbol) -> list[Parameter] | None:
        """Return the fields that a class declares, or None if they make no constructor."""
        if not (rules := self._rules(kind)):
            return None
        source = "\n".join(self._tree.source(kind.span))
        node = undecorated(parse_statement(source))
        if node.type != "class_definition" or "alias_generator" in source:
            return [_UNKNOWN]
        if rules.maker == "base" and not kind.members.keys().isdisjoint(CONSTRUCTORS):
            is_top = not any(map(self._rules, self._lookup.lineage(kind)[1:]))
            return [] if is_top else [_UNKNOWN]  # it may take anything else too
        keywords = parts_of(child(node, "superclasses"))
        options = {**rules.options, **{field(k, "name"): field(k, "value") for k in keywords}}
        if "**" in options:
            return [_UNKNOWN]
        body = child(node, "body")
        return list(self._declared(kind, source.encode(), body, rules._replace(options=options)))

    def _rules(self, kind: Symbol) -> _Rules | None:
        """Return how a class gets fields: by its own decorator, or by a base or a metaclass."""
        for code in kind.decorators:
            name = "".join(re.findall(f"^{DOTTED}", code))
            if self._original(kind, name) == "dataclass":
                return _Rules("dataclass", _options(code))
            if (given := self._transform(Reference(name, kind.scope))) is not None:
                return _Rules("decorator", given | _options(code))
        # A built-in base has no transform, and only the interpreter could describe it.
        is_plain = all(base.target.module == "builtins" for base in kind.bases)
        for holder in [kind] if is_plain else self._lookup.lineage(kind):
            bases = {self._original(holder, base.target.name) for base in holder.bases}
            if "TypedDict" in bases:
                return _Rules("TypedDict", {"kw_only": "True"})
            if "NamedTuple" in bases:
                return _Rules("dataclass") if holder is kind else None
            meta = holder.locals.get(METACLASS)
            given = self._transform(meta.target) if isinstance(meta, Alias) else None
            given = _transform_of(holder) if given is None else given
            if given is not None:
                return _Rules("base", given)
        return None

    def _transform(self, reference: Reference) -> dict[str, str] | None:
        """Return the options with which a decorator or a metaclass is a `dataclass_transform`."""
        found = self._find(reference)
        holders = [*self._lookup.lineage(found), *self._declarations(reference)] if found else []
        return next((each for each in map(_transform_of, holders) if each is not None), None)

    def _find(self, reference: Reference) -> Symbol | None:
        """Return what a name means, unless it is from the standard library."""
        module = self._tree.read_module(reference.scope[0])
        binding = module and module.members.get(reference.name.partition(".")[0])
        is_skipped = isinstance(binding, Alias) and is_standard(binding.target.module)
        return None if is_skipped else self._lookup.find(reference)

    def _declarations(self, reference: Reference, depth: int = 0) -> Iterator[Symbol]:
        """Yield every definition on the way to a name. A stub's may stand beside an import."""
        above, _, name = reference.name.rpartition(".")
        is_local = not (above or reference.module)
        home = reference._replace(name=above)
        module = self._lookup.module(reference.scope[0]) if is_local else self._lookup.find(home)
        binding = module.members.get(name) if module and depth < _DEPTH_MAX else None
        while isinstance(binding, Alias):
            yield from self._declarations(binding.target, depth + 1)
            binding = binding.fallback
        if binding:
            yield binding
            yield from self._declarations(Reference(binding.value, binding.scope), depth + 1)

    def _is_set_elsewhere(self, kind: Symbol, code: str) -> bool:
        """Return whether a type or a value is a name for something that may change a field."""
        found = self._find(Reference(code, kind.scope)) if re.fullmatch(DOTTED, code) else None
        source = self._tree.source(found.span) if found and found.is_value else ()
        return bool(_IN_DOUBT.search(" ".join(source)))

    def _original(self, kind: Symbol, name: str) -> str:
        """Return the last part of a name in a class's module, as it is called where it is from."""
        module = self._tree.read_module(kind.module)
        binding = module and module.binding(name)
        return (binding.target.name if isinstance(binding, Alias) else name).rpartition(".")[2]

    def _declared(
        self, kind: Symbol, source: bytes, body: Node | None, rules: _Rules
    ) -> Iterator[Parameter]:
        """Yield the parameter that each annotated variable of a class gives its constructor."""
        own, seen = {node.id for node in parts_of(body)}, set()
        by_keyword = rules.options.get("kw_only", rules.options.get("kw_only_default", "False"))
        ancestors = self._lookup.lineage(kind)[1:]
        inherited = {n for a in ancestors for n, each in definitions_in(a).items() if each.value}
        for statement in statements(body):
            node = expression_of(statement)
            if not node or node.type != "assignment":
                continue
            name, annotation = field(node, "left"), child(node, "type")
            value = child(node, "right")
            declared = read_type(code_of(source, annotation) if annotation else "")
            marker = self._original(kind, declared.target)
            options = self._options_of(kind, source, value, rules)
            if rules.maker == "TypedDict" and not _is_required(declared.text, rules):
                options["default"] = "..."
            if rules.maker == "base":
                if any(self._is_set_elsewhere(kind, c) for c in (text_of(value), declared.text)):
                    yield _UNKNOWN
                marker = "ClassVar" if name[0] == "_" or (marker == "Final" and value) else marker
            if marker == "ClassVar":
                continue
            if rules.maker in ("base", "decorator") and not value and name in inherited:
                yield _UNKNOWN  # libraries differ on whether it keeps its default
            is_untyped = rules.maker == "decorator" and value and value.type == "call"
            if name in seen or (statement.id not in own if annotation else is_untyped):
                yield _UNKNOWN  # it is assigned again, or only under a condition, or may be a field
            if not annotation:
                continue
            seen.add(name)
            by_keyword = "True" if marker == "KW_ONLY" else by_keyword
            is_keyword, is_passed = options.get("kw_only", by_keyword), options.get("init", "True")
            if alias := options.get("validation_alias") or options.get("alias"):
                name = string_of(parse_statement(alias)) or ""
            elif rules.maker == "decorator":
                name = name.lstrip("_")
            is_plain = name.isidentifier() and not _IN_DOUBT.search(declared.text)
            if "**" in options or not (is_plain and {is_keyword, is_passed} <= {"True", "False"}):
                yield _UNKNOWN
            elif is_passed == "True" and marker != "KW_ONLY":
                # A factory is shown as Python prints it.
                has_factory = "default_factory" in options or "factory" in options
                default = "<factory>" if has_factory else options.get("default", "")
                text = f"{name}: {declared.text}" + f" = {default}" * bool(default)
                way = "KEYWORD_ONLY" if is_keyword == "True" else "POSITIONAL_OR_KEYWORD"
                yield Parameter(name, text, ParameterKind[way], not default, declared, default)

    def _options_of(
        self, kind: Symbol, source: bytes, value: Node | None, rules: _Rules
    ) -> dict[str, str]:
        """Return what a variable's value says of its field: a specifier's options, or a default."""
        if not value or (value.type == "ellipsis" and rules.maker == "base"):
            return {}
        known = (*_SPECIFIERS, *re.findall(r"\w+", rules.options.get("field_specifiers", "")))
        called = name_of(value) if value.type == "call" else ""
        found = self._find(Reference(called, kind.scope))
        if self._original(kind, called) in known or (found and found.name in known):
            return _options(code_of(source, value))
        return {"default": code_of(source, value)}


def _transform_of(symbol: Symbol) -> dict[str, str] | None:
    """Return the options of a symbol's `dataclass_transform`, if it has one."""
    marks = (code for code in symbol.decorators if re.match(r"[\w.]*dataclass_transform", code))
    return next(map(_options, marks), None)


def _options(call: str) -> dict[str, str]:
    """Return the code of a call's arguments by keyword. One without a keyword is the `default`."""
    plain, named = arguments_of(parse_statement(call))
    given = dict(zip(["default"], plain, strict=False)) | named
    # `...` says that there is no default.
    return {name: text_of(node) for name, node in given.items() if node.type != "ellipsis"}


def _is_required(annotation: str, rules: _Rules) -> bool:
    """Return whether a `TypedDict` must have a key."""
    marked = re.search(r"\b(Not)?Required\[", annotation)
    return not marked[1] if marked else rules.options.get("total") != "False"
