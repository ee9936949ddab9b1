"""Reads YAML as the data that its author meant, within stated limits.

Values are built from the parser's events. PyYAML's own builder recurses, in C without a bound, and
follows YAML 1.1, where `no` is false and `12:30` is 750. No tag ever constructs an object.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from docpeek.plugin import DamagedData, checkpoint, lazy_pattern, limits

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
# A number as JSON spells it
_NUMBER = lazy_pattern(r"-?(?:0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_TYPED = tuple(f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float"))
_UNPRINTABLE = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"  # refused by PyYAML


@dataclass(slots=True)
class _Node:
    """A value that is being built, with the measures that the limits apply to."""

    value: Any
    text: str | None = None  # of a scalar
    anchor: str | None = None
    size: int = 1  # in characters, with its aliases written out
    height: int = 0  # levels of nesting within it
    key: str | None = None  # of a mapping, the one that waits for its value


def load_yaml(text: str, url: str, parse_float: Callable[[str], Any]) -> Any:
    """Return the data of one YAML document. Raise `DamagedData` if it is not valid.

    Keys are strings, and so is any scalar that JSON would not read as a number, a boolean or null.
    `parse_float` is given each float as it is written, since `1.10` may be a version.
    """
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        return _build(yaml.parse(re.sub(_UNPRINTABLE, "", text), loader), url, parse_float)
    except yaml.MarkedYAMLError as error:
        raise _damaged(url, error.problem_mark, f"{error.problem} {error.context or ''}") from error


def _build(events: Iterable[Any], url: str, parse_float: Callable[[str], Any]) -> Any:
    """Return the value that the parser's events describe."""
    stack, repeated = [_Node([])], 0
    anchors: dict[str, _Node] = {}
    for event in events:
        kind = type(event).__name__
        if kind == "ScalarEvent":
            value = _scalar(event, parse_float)
            node = _Node(value, event.value, event.anchor, len(event.value) + 1)
        elif kind in ("MappingStartEvent", "SequenceStartEvent"):
            limits.NESTING.check(len(stack), url)
            stack.append(_Node({} if kind == "MappingStartEvent" else [], None, event.anchor))
            continue
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            node = stack.pop()
            node.height += 1
            if isinstance(node.value, dict) and "<<" in node.value:
                node.value = _merged(node.value)
        elif kind == "AliasEvent":
            if event.anchor not in anchors:
                cause = f"the alias *{event.anchor} is not defined before it, or holds itself"
                raise _damaged(url, event.start_mark, cause)
            node = anchors[event.anchor]
            limits.ALIASES.check(repeated := repeated + node.size, url)
            limits.NESTING.check(len(stack) - 1 + node.height, url)
        else:
            continue
        checkpoint()
        if node.anchor:
            anchors[node.anchor] = node
        if problem := _add(stack[-1], node):
            raise _damaged(url, event.start_mark, problem)
        if len(stack) == 1 and len(stack[0].value) > 1 and node.value is not None:
            raise _damaged(url, event.start_mark, "a second document ends here")
    return stack[0].value[0] if stack[0].value else None


def _scalar(event: Any, parse_float: Callable[[str], Any]) -> Any:
    """Return a scalar's value. One that is quoted, or has a tag of its own, is a string."""
    text = event.value
    if event.tag not in _TYPED and (event.style or event.tag):
        return text
    if number := _NUMBER.fullmatch(text):
        return parse_float(text) if number.lastindex else int(text)
    return _WORDS.get(text, text)


def _add(parent: _Node, node: _Node) -> str | None:
    """Add a node to a list or a mapping. Return why that is not possible, or None if it is done."""
    parent.size += node.size
    parent.height = max(parent.height, node.height)
    if isinstance(parent.value, list):
        parent.value.append(node.value)
    elif parent.key is not None:
        parent.value[parent.key], parent.key = node.value, None
    elif node.text is None:
        return "a list or a mapping stands where a key should"
    elif node.text in parent.value:
        return f"the key {node.text[:80]!r} is there twice"
    else:
        parent.key = node.text
    return None


def _merged(table: dict[str, Any]) -> dict[str, Any]:
    """Return a mapping with the keys that `<<` brings in.

    Its own keys win, and then those of earlier sources.
    """
    sources = table["<<"] if isinstance(table["<<"], list) else [table["<<"]]
    if not all(isinstance(source, dict) for source in sources):
        return table
    del table["<<"]
    return {key: value for each in [*sources[::-1], table] for key, value in each.items()}


def _damaged(url: str, mark: Any, cause: str) -> DamagedData:
    reason = f"line {mark.line + 1} is not valid YAML: {cause.strip()}"
    return DamagedData(url, reason, "Correct the file")
