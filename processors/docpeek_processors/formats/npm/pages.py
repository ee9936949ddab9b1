"""A listed symbol as text."""

import itertools
import re
from collections.abc import Iterator

from docpeek.plugin import Ancestry, markdown
from docpeek_processors.formats.npm.jsdoc import read_comment
from docpeek_processors.formats.npm.listing import Listed
from docpeek_processors.formats.npm.namespace import Namespace
from docpeek_processors.formats.npm.symbols import DEFAULT, Declaration, Symbol
from docpeek_processors.toolkit.api_pages import (
    Definition,
    deprecation_note,
    list_item,
    paragraphs,
    titled,
)

_CALLS_MAX = 2000  # characters of a value's type's signatures; the rest is read where the type is
_OF_EVERY_OBJECT = """
    constructor toString valueOf hasOwnProperty prototype name length call apply bind
    """.split()


def definitions_of(listed: Listed, namespace: Namespace) -> Iterator[Definition]:
    """Its own, and then its members'."""
    symbol = listed.symbol
    calls = _calls_of_type(symbol, namespace)
    starts = itertools.accumulate((len(call.signature) for call in calls), initial=0)
    shown = [call for call, start in zip(calls, starts, strict=False) if start < _CALLS_MAX]
    declarations = _declarations(symbol, shown)
    note = _deprecation(symbol)
    exports = ", ".join(map(markdown.code_span, listed.exports))
    lines = paragraphs(
        *_texts(declarations, is_deprecated=bool(note)),
        *(read_comment(scope.comment).lines for scope in symbol.inner),
        [f"Its type has {len(calls)} signatures in all."] if len(calls) > len(shown) else [],
        [note] if note else [],
        titled("Exports", [exports] if exports else []),
    )
    signature = "\n".join(dict.fromkeys(_renamed(each.signature, listed) for each in declarations))
    ancestry = Ancestry(listed.bases, listed.is_whole, _OF_EVERY_OBJECT)
    has_members = listed.bases or listed.members or symbol.inner
    yield Definition(
        listed.name,
        listed.role,
        listed.depth,
        signature,
        lines,
        note,
        ancestry if has_members else None,
    )
    for member in listed.members:
        yield from definitions_of(member, namespace)


def _renamed(signature: str, listed: Listed) -> str:
    """With the name that it is exported by, where its file has another for it."""
    own, short = listed.symbol.name, listed.name.rpartition(".")[2]
    if listed.depth > 1 or short in (own, DEFAULT):
        return signature
    declared = rf"\b(class|interface|type|enum|function|namespace|const|let|var) {re.escape(own)}"
    return re.sub(rf"{declared}(?![\w$])", lambda found: f"{found[1]} {short}", signature, count=1)


def _declarations(symbol: Symbol, calls: list[Declaration]) -> list[Declaration]:
    """With the ways to call it, which for `get: Handler` are declared by its type."""
    constructor = symbol.members.get("constructor")
    own = [*symbol.declarations, *symbol.calls]
    own += (
        each._replace(comment="", parameters=())
        for each in (constructor.declarations if constructor else ())
    )
    is_commented = any(each.comment for each in own)
    return own + [each._replace(comment="") if is_commented else each for each in calls]


def _calls_of_type(symbol: Symbol, namespace: Namespace) -> list[Declaration]:
    kinds = namespace.lineage(symbol)[1:] if symbol.is_value and len(symbol.bases) == 1 else []
    return [
        call
        for kind in kinds
        for call in (kind.declarations if kind.role in ("function", "method") else kind.calls)
    ]


def _deprecation(symbol: Symbol) -> str:
    """It counts only if it holds for every overload."""
    own = symbol.declarations
    if symbol.role not in ("function", "method"):
        own = [each for each in own if each.comment][:1]
    own = [each for each in own if not each.signature.startswith("namespace ")] or own
    messages = [read_comment(each.comment).deprecation for each in own]
    return deprecation_note(messages[0] or "") if messages and None not in messages else ""


def _texts(declarations: list[Declaration], *, is_deprecated: bool) -> Iterator[list[str]]:
    """Where overloads have different comments, each says which one it is about."""
    numbers: dict[tuple[str, tuple[tuple[str, str], ...]], list[int]] = {}
    for number, each in enumerate(declarations, 1):
        if each.comment or each.parameters:
            numbers.setdefault((each.comment, each.parameters), []).append(number)
    for place, ((text, parameters), which) in enumerate(numbers.items()):
        noun, verb = ("signatures", "are") if which[1:] else ("signature", "is")
        comment, label = read_comment(text), f"{noun} {', '.join(map(str, which))}"
        if place:
            yield [f"**Of {label}**"]
        yield comment.lines
        if comment.deprecation is not None and not is_deprecated:
            yield [f"Only {label} {verb} deprecated. {comment.deprecation}".strip()]
        items = (list_item(name, _with_note(inner)) for name, inner in parameters)
        yield titled("Options", [line for item in items for line in item])


def _with_note(text: str) -> list[str]:
    lines, deprecation = read_comment(text)
    return lines if deprecation is None else paragraphs(lines, [deprecation_note(deprecation)])
