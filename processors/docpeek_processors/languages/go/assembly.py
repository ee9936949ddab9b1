"""Putting the files of a Go package together: each type gets its methods, wherever they are."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from docpeek.plugin import some_of
from docpeek.plugin.apis import Alias, Base, Binding, Reference, Signature, Symbol, definitions_in
from docpeek_processors.languages.go.parsing import GoFile, is_exported, named_type

BUILT_IN = "builtin"  # the standard package that declares `error` and the like
_TYPES = ("struct", "interface", "type")
_RELATED_MAX = 30  # names in one list


def assemble(
    module: str, path: str, files: Sequence[tuple[GoFile | None, str]], unread: frozenset[str]
) -> Symbol:
    """Return a package. Each file comes with its constraint, if this machine does not meet that.

    `unread` has the names that its other files seem to declare.
    """
    parsed = [(file, constraint) for file, constraint in files if file]
    is_whole = all(file and not file.package.is_unread for file, _ in files)
    declared: defaultdict[str, dict[str, Symbol]] = defaultdict(dict)  # by receiver, then by name
    for file, constraint in parsed:
        for each in file.symbols:
            scope = declared["".join(each.scope[1:])]
            if not (first := scope.get(each.name)):
                scope[each.name] = _noted(each, constraint)
            elif more := each.members.keys() - first.members.keys():  # fields on another system
                added = {
                    n: _noted(s, constraint) for n, s in definitions_in(each).items() if n in more
                }
                scope[each.name] = replace(first, members={**first.members, **added})
    top, related = declared[""], _related(declared[""])
    symbols = top | {
        name: replace(
            _whole(each, declared[name], top.get(each.value), related[name], is_whole),
            other_names=unread if name in unread else frozenset(),
        )
        for name, each in top.items()
        if each.kind in _TYPES
    }
    shown = set(symbols) if path == BUILT_IN else _shown_names(symbols)
    imports: dict[str, Binding] = {
        name: Alias(Reference("", (module,), imported))
        for file, _ in parsed
        for name, imported in file.imports.items()
    }
    front = min(
        (file.package for file, _ in parsed), key=_unlikeliness, default=Symbol("", "module")
    )
    return replace(
        front,
        name=module,
        scope=(),
        visibility="public",
        signatures=(Signature(f'{front.text or "package"} // import "{path}"'),),
        members={name: each for name, each in symbols.items() if name in shown},
        locals=imports | {name: each for name, each in symbols.items() if name not in shown},
        other_names=unread,
        complete=is_whole,
        is_package=True,
        is_unread=not is_whole,
    )


def _noted(symbol: Symbol, constraint: str) -> Symbol:
    doc = f"{symbol.doc}\n\nOnly in builds for `{constraint}`.".lstrip("\n")
    return replace(symbol, doc=doc) if constraint else symbol


def _unlikeliness(clause: Symbol) -> tuple[bool, bool, int]:
    """Return how unlikely a file's first comment is to be about the package. Many are licences."""
    return not clause.doc.startswith("Package "), "opyright" in clause.doc[:80], -len(clause.doc)


def _related(symbols: Mapping[str, Symbol]) -> defaultdict[str, dict[str, list[str]]]:
    """Return by each type its constants and the functions that return it, as go doc lists them."""
    related: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
    for name, each in symbols.items():
        if each.kind == "constant" and each.made_by and is_exported(name):
            related[each.made_by[0]].setdefault("Constants", []).append(name)
        elif each.calls and is_exported(name) and (result := each.calls[0].returns):
            kind = named_type(result.text.removeprefix("(").partition(",")[0])
            related[kind].setdefault("Returned by", []).append(name)
    return related


def _whole(
    kind: Symbol,
    methods: Mapping[str, Symbol],
    underlying: Symbol | None,
    related: Mapping[str, list[str]],
    is_whole: bool,
) -> Symbol:
    """Return a type with its methods. After `type A B`, it has what the braces of `B` hold too."""
    members = definitions_in(underlying or kind)
    if underlying:
        members = {n: replace(each, scope=(*kind.scope, kind.name)) for n, each in members.items()}
    members |= methods
    notes = [
        f"{title}: {some_of([f'[{name}]' for name in names], _RELATED_MAX)}"
        for title, names in related.items()
    ]
    is_built_in = kind.value.islower() and "." not in kind.value
    is_known = not underlying.value if underlying else not kind.value or is_built_in
    error = (Base(Reference("error", kind.scope)),) * (kind.value == "error")
    return replace(
        kind,
        doc="\n\n".join(filter(None, [kind.doc, *notes])),
        members={name: each for name, each in members.items() if is_exported(name)},
        locals={name: each for name, each in members.items() if not is_exported(name)},
        bases=(underlying or kind).bases or error,
        complete=kind.complete and is_whole and is_known,
        value="",
    )


def _shown_names(symbols: Mapping[str, Symbol]) -> set[str]:
    """Return the exported names, and those of the other types whose members users can reach."""
    shown = set(filter(is_exported, symbols))
    waiting = [symbols[name] for name in shown]
    while waiting:
        each = waiting.pop()
        results = (call.returns.text for call in each.calls if call.returns)
        used = [*(base.target.name for base in each.bases if not base.target.module), *each.made_by]
        for name in {*used, *re.findall(r"\w+", " ".join(results))} - shown:
            if (kind := symbols.get(name)) and kind.is_type:
                shown.add(name)
                waiting.append(kind)
        waiting += (member for member in each.members.values() if isinstance(member, Symbol))
    return shown
