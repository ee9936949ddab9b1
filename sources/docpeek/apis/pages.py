"""Rendering symbols as the definitions on a page. Nothing parses a signature back from there."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import quote, unquote

from docpeek.apis.definitions import (
    UNLISTED,
    Definition,
    deprecation_note,
    list_item,
    paragraphs,
    titled,
)
from docpeek.apis.expansions import Expander, Locator
from docpeek.apis.fields import generated_constructors
from docpeek.apis.lookup import Resolver
from docpeek.apis.source_tree import SourceTree
from docpeek.model import markdown
from docpeek.model.api import CALL, DEFAULT, ITSELF, NAMED_EXPORT, Signature, Symbol, definitions_in
from docpeek.model.pages import Ancestry

_CALLS_MAX = 2000  # characters of a value's type's signatures; the rest is read where the type is


@dataclass(eq=False)
class Placed:
    """A symbol in its place on a page, with what only the listing of its package knows of it."""

    symbol: Symbol
    name: str  # in full; it is the anchor too
    page: str
    members: "list[Placed]" = field(default_factory=list)
    bases: list[str] = field(default_factory=list)  # by the names that their members go under
    complete: bool = True  # False if it inherits or is given members that cannot be named
    added_names: set[str] = field(default_factory=set)  # members that other code gives it
    exports: list[str] = field(default_factory=list)  # of a module whose members are elsewhere
    exported_as: set[str] = field(default_factory=set)

    @property
    def url(self) -> str:
        return f"{self.page}#{self.name}"


def page_of_its_own(symbol: Symbol) -> str:
    """Return the place of a symbol that no listing has, such as a private function."""
    names = ".".join((*symbol.scope, symbol.name)[1:]) or ITSELF
    return quote(f"{UNLISTED}{symbol.span.file}/{names}", safe="/=") if symbol.span else ""


def on_page_of_its_own(path: str, tree: SourceTree, locate: Locator) -> list[Placed]:
    """Return the symbol of a path that `page_of_its_own` gave, or nothing."""
    # A name in quotes, as a `declare module` block has, may hold slashes and dots.
    found = re.fullmatch(r'([^"]*)/((?:"[^"]*"|[^/"])*)', unquote(path).removeprefix(UNLISTED))
    file, names = found.groups() if found else ("", "")
    symbol = tree.module_in(file) if path.startswith(UNLISTED) else None
    for name in () if names == ITSELF else re.findall(r'(?:"[^"]*"|[^."])+', names):
        symbol = symbol and definitions_in(symbol).get(name)
    return [Placed(symbol, locate(symbol)[0] or file, path, complete=False)] if symbol else []


class Renderer:
    """Makes the definitions of one package's symbols."""

    def __init__(self, resolver: Resolver, locate: Locator) -> None:
        self._resolver, self._tree, self._locate = resolver, resolver.tree, locate
        self._expander = Expander(resolver, locate)

    def definitions(self, placed: Placed, depth: int = 1) -> Iterator[Definition]:
        """Yield a symbol's definition, and then those of its members."""
        symbol = placed.symbol
        text, origin, comments = self._resolver.docstring(symbol)
        own = [*_renamed(placed), *generated_constructors(symbol, self._resolver)]
        own[: len(comments)] = (s._replace(doc=c) for s, c in zip(own, comments, strict=False))
        if (call := symbol.members.get(CALL)) and isinstance(call, Symbol) and call.kind == "call":
            own += call.signatures
        of_type = _calls_of_type(symbol, self._resolver)
        starts = itertools.accumulate((len(each.text) for each in of_type), initial=0)
        shown = [each for each, start in zip(of_type, starts, strict=False) if start < _CALLS_MAX]
        is_documented = any(each.doc for each in own)
        lender = self._locate(origin)[0] if isinstance(origin, Symbol) else str(origin or "")
        share = "Some of the" if symbol.doc or any(s.doc for s in symbol.signatures) else "The"
        signatures = own + [each._replace(doc="") if is_documented else each for each in shown]
        note = "" if symbol.deprecation is None else deprecation_note(symbol.deprecation)
        exports = ", ".join(map(markdown.code_span, placed.exports))
        lines = paragraphs(
            self._tree.read_doc(text).lines if text else [],
            [note] if note and not is_documented else [],
            *self._texts(signatures, is_deprecated=bool(note)),
            [f"Its type has {len(of_type)} signatures in all."] if of_type[len(shown) :] else [],
            [note] if note and is_documented else [],
            [f"{share} text is from {markdown.code_span(lender)}."] if lender else [],
            _errors(symbol),
            titled("Exports", [exports] if exports else []),
        )
        distinct = {each.text: each._replace(doc="", notes=()) for each in signatures}
        kept = replace(
            symbol,
            doc=text,
            doc_from=lender,
            expansions=self._expander.expansions(symbol, signatures),
            is_unread=not text and self._tree.is_compiled(symbol),
            required_keys=self._expander.required_keys(symbol),
            exported_as=()
            if placed.exported_as == {NAMED_EXPORT}
            else tuple(sorted(placed.exported_as)),
        ).as_data(distinct.values())
        heading, ancestry = "\n".join(distinct), self._ancestry(placed)
        yield Definition(placed.name, symbol.kind, depth, heading, lines, note, ancestry, kept)
        for member in placed.members:
            yield from self.definitions(member, depth + 1)

    def outline(self, placed: Placed, depth: int = 1) -> Iterator[Definition]:
        """Yield the definitions as far as a search goes by them, at a third of the cost.

        They have no text that a member inherits, since that is found where it is written.
        """
        symbol = placed.symbol
        is_public = symbol.visibility == "public"
        text = self._tree.docstring(symbol, self._resolver).text if is_public else symbol.doc
        note = "" if symbol.deprecation is None else deprecation_note(symbol.deprecation)
        lines = paragraphs(
            self._tree.read_doc(text).lines if text else [],
            [note] if note else [],
            *self._texts(list(symbol.signatures), is_deprecated=bool(note)),
            _errors(symbol),
        )
        heading = "\n".join(dict.fromkeys(each.text for each in symbol.signatures))
        parameters = [{"name": name} for name in symbol.parameters]
        kept = {"name": symbol.name, "doc": bool(text), "signatures": [{"parameters": parameters}]}
        yield Definition(placed.name, symbol.kind, depth, heading, lines, note, None, kept)
        for member in placed.members:
            yield from self.outline(member, depth + 1)

    def _ancestry(self, placed: Placed) -> Ancestry | None:
        """Return what decides whether a name under this one can be denied."""
        symbol = placed.symbol
        is_scope = symbol.kind in ("module", "class") or symbol.members.keys() - {CALL}
        is_closed = self._tree.has_closed_types and symbol.complete
        if not (is_scope or is_closed or placed.bases or placed.members):
            return None
        names = {*self._tree.inherent_members, *placed.added_names}
        names.update(() if symbol.scope else self._tree.submodules(symbol.path))
        complete = placed.complete
        for scope in [symbol, *self._resolver.wildcard_sources(symbol)]:
            names.update([*scope.members, *scope.other_names] if scope else ())
            complete &= bool(scope and scope.complete and (scope is symbol or not scope.bases))
        return Ancestry(placed.bases, complete, sorted(n for n in names if n[:1] not in "_="))

    def _texts(self, signatures: list[Signature], *, is_deprecated: bool) -> Iterator[list[str]]:
        """Yield the comments of the signatures. Where they differ, each says whose it is."""
        numbers: dict[tuple[str, tuple[tuple[str, str], ...]], list[int]] = {}
        for number, each in enumerate(signatures, 1):
            if each.doc or each.notes:
                numbers.setdefault((each.doc, each.notes), []).append(number)
        notices = (self._tree.read_doc(text).deprecation for text, _ in numbers)
        has_several = sum(each is not None for each in notices) > 1
        for place, ((text, notes), which) in enumerate(numbers.items()):
            noun, verb = ("signatures", "are") if which[1:] else ("signature", "is")
            doc, label = self._tree.read_doc(text), f"{noun} {', '.join(map(str, which))}"
            if place:
                yield [f"**Of {label}**"]
            yield doc.lines if text else []
            if doc.deprecation is not None and not is_deprecated:
                subject = label.capitalize() if has_several else f"Only {label}"
                yield [f"{subject} {verb} deprecated. {doc.deprecation}".strip()]
            items = (list_item(name, self._note(inner)) for name, inner in notes)
            yield titled(self._tree.notes_title, [line for item in items for line in item])

    def _note(self, text: str) -> list[str]:
        lines, deprecation = self._tree.read_doc(text)
        return lines if deprecation is None else paragraphs(lines, [deprecation_note(deprecation)])


def _errors(symbol: Symbol) -> list[str]:
    """Return the list of the messages that a symbol raises, if it has any."""
    items = (list_item(kind, [markdown.escape(message)]) for kind, message in symbol.errors)
    return titled("Error messages", [line for item in items for line in item])


def _renamed(placed: Placed) -> Sequence[Signature]:
    """Return the signatures with the name that it is exported by, where its file has another."""
    symbol, short = placed.symbol, placed.name.rpartition(".")[2]
    if short in (symbol.name, DEFAULT):
        return symbol.signatures
    declared = re.compile(rf"^((?:\w+ )+){re.escape(symbol.name)}(?![\w$])")
    return [
        each._replace(text=declared.sub(lambda found: found[1] + short, each.text))
        for each in symbol.signatures
    ]


def _calls_of_type(value: Symbol, resolver: Resolver) -> list[Signature]:
    """Return the ways to call a value, which for `get: Handler` are declared by its type."""
    if value.kind == "data" and not value.doc:  # as `polars.col`, whose only text is its type's
        method = resolver.member(value, CALL)
        return [each._replace(doc=method.doc) for each in method.signatures] if method else []
    kinds = resolver.lineage(value)[1:] if value.is_value and len(value.bases) == 1 else []
    callees = (kind if kind.is_function else kind.members.get(CALL) for kind in kinds)
    return [each for callee in callees if isinstance(callee, Symbol) for each in callee.signatures]
