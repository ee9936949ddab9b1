"""Which of a function's arguments end up in a `__doc__`, going by its code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from docpeek.plugin import lazy_pattern
from docpeek.plugin.apis import Lookup, ParameterKind, Reference, Symbol
from docpeek.plugin.syntax import parse, text_of
from docpeek_processors.languages.python.expressions import (
    PYTHON,
    arguments_of,
    name_of,
    short_name_of,
)
from docpeek_processors.toolkit.syntax import child, descendants, field, outermost

Arguments = list[tuple[str, Node]]  # each after its keyword, if it has one

_DEPTH_MAX = 3  # of calls within calls
_LINES_MAX = 400  # of a function or a class whose code is followed
# What Python's own functions take a text from: by the argument's place, and by its keyword
_STANDARD = {
    "wraps": (0, "wrapped"),
    "update_wrapper": (1, "wrapped"),
    "property": (0, "fget"),
    **dict.fromkeys(
        "partial partialmethod cached_property cache staticmethod classmethod".split(), (0, "func")
    ),
}
_WITHOUT_DOC = r"(?s)[(\[](?!.*__doc__).*"  # a list of what `wraps` is to copy
_READS_DOC = lazy_pattern(r"__doc__|getdoc\(|wraps\(|update_wrapper\(")
_NAMESAKE = lazy_pattern(r"getattr\(\s*([\w.]+),\s*(\w+)(\.__name__)?\s*[,)]")


class Flow(NamedTuple):
    """What a function or a class does to docstrings."""

    parameters: frozenset[str] = frozenset()  # those whose value or whose docstring goes into one
    reads_docs: bool = False  # whether it reads any docstring, so that a function can lend its own
    # The class or the module in which it looks up what lends a text, by a name that it is given
    # or else by that of the decorated function
    namesakes_in: str = ""


class Flows:
    """Follows the code of one package's decorators and factories."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._flows: dict[Symbol, Flow] = {}
        self._depth = 0

    def arguments(self, call: Node, scope: tuple[str, ...]) -> tuple[Arguments, Flow]:
        """Return a call's arguments that go into a docstring, and what the callee does."""
        (plain, named), short = arguments_of(call), short_name_of(call)
        is_partial = short == "partial" and plain
        if is_partial and (found := self._bound(plain[0], plain[1:], named, scope))[0]:
            return found
        if short in _STANDARD and not re.fullmatch(_WITHOUT_DOC, text_of(named.get("assigned"))):
            place, keyword = _STANDARD[short]
            given = [named.get("doc"), *plain[3:4]] if short == "property" else []
            given += [named.get(keyword), *plain[place : place + 1]]
            return [("", each) for each in given if each][:1], Flow(reads_docs=True)
        return self._bound(call, plain, named, scope)

    def of(self, callee: Symbol | None) -> Flow:
        """Return what a function or a class does to docstrings."""
        if callee and callee not in self._flows and self._depth < _DEPTH_MAX:
            self._flows[callee] = Flow()  # which ends a circle of calls
            self._depth += 1
            try:
                self._flows[callee] = self._follow(callee)
            finally:
                self._depth -= 1
        return self._flows.get(callee, Flow()) if callee else Flow()

    def _bound(
        self, function: Node, plain: list[Node], named: dict[str, Node], scope: tuple[str, ...]
    ) -> tuple[Arguments, Flow]:
        callee = self._lookup.find(Reference(name_of(function), scope))
        flow = self.of(callee)
        if not (callee and (flow.parameters or flow.namesakes_in)):
            return [], flow
        taken = self._parameters(callee)
        rest = {kind: name for name, kind in taken.items()}
        places = [name for name, kind in taken.items() if kind.startswith("positional")]
        places += [rest.get(ParameterKind.VAR_POSITIONAL, "")] * len(plain)
        pairs = zip(places, plain, strict=False)
        found = [("", node) for name, node in pairs if name in flow.parameters]
        for name, node in named.items():
            if (name if name in taken else rest.get(ParameterKind.VAR_KEYWORD)) in flow.parameters:
                found.append((name, node))
        return found, flow

    def _parameters(self, callee: Symbol) -> dict[str, ParameterKind]:
        start = self._lookup.walk(callee, ["__init__"]) if callee.is_type else callee
        return {name: each.kind for name, each in start.parameters.items()} if start else {}

    def _follow(self, callee: Symbol) -> Flow:
        """Work back from each assignment to `__doc__`, through variables, to the parameters."""
        tree = self._lookup.tree
        holders = [h for h in self._lookup.lineage(callee) if tree.origin(h.module) != "standard"]
        holders = holders or ([] if callee.is_type else [callee])
        sources: dict[str, set[str]] = {}  # by a variable, those that its value is made of
        reads_docs, lookups = False, []
        for holder in holders:
            if not holder.span or holder.span.last_line - holder.span.first_line > _LINES_MAX:
                continue
            code = "\n".join(tree.source(holder.span))
            reads_docs |= bool(_READS_DOC.search(code))
            lookups += _NAMESAKE.findall(code)
            is_standard = tree.origin(holder.module) == "standard"
            for node in descendants(parse(code.encode(), PYTHON)):
                if node.type == "call" and _is_worth_following(node, is_standard):
                    arguments, inner = self.arguments(node, (holder.module,))
                    reads_docs |= bool(arguments) and inner.reads_docs
                    sources.setdefault("__doc__", set()).update(*(_names(n) for _, n in arguments))
                for target, value in _assignments(node):
                    sources.setdefault(target, set()).update(_names(value))
        names, waiting = set[str](), ["__doc__"]
        while waiting:
            waiting += (new := sources.get(waiting.pop(), set()) - names)
            names |= new
        parameters = frozenset(names.intersection(self._parameters(callee)))
        homes = (
            home
            for home, name, is_own in lookups
            if home.partition(".")[0] in names and (is_own or name in parameters)
        )
        return Flow(parameters, reads_docs, next(homes, ""))


def _is_worth_following(call: Node, is_standard: bool) -> bool:
    """Return whether a call may pass a text on. To follow each would read the whole package."""
    if is_standard:
        return short_name_of(call) in _STANDARD
    outer = call.parent
    outer = outer.parent if outer and outer.type == "call" else outer  # as in `copy(a)(b)`
    is_result = bool(outer and outer.type in ("return_statement", "decorator"))
    name = name_of(call)
    return is_result or "doc" in name.lower() or "wrap" in name


def _assignments(node: Node) -> Iterator[tuple[str, Node | None]]:
    """Yield the variables that a node gives a value, each with that. `self.a` counts as `a`."""
    if node.type in ("assignment", "augmented_assignment", "for_statement", "for_in_clause"):
        for name in re.findall(r"(\w+)(?![\w.])", field(node, "left")):
            yield name, child(node, "right")
    elif node.type == "call":
        if grown := re.search(r"(\w+)\.(append|extend|update)$", field(node, "function")):
            yield grown[1], child(node, "arguments")
        elif name_of(node) == "setattr" and "__doc__" in text_of(node):
            yield "__doc__", arguments_of(node)[0][-1]


def _names(node: Node | None) -> set[str]:
    return set(map(text_of, outermost(node, ["identifier"]))) - {"__doc__"} if node else set()
