"""Walking a syntax tree of tree-sitter's, and cutting text out of it."""

import re
from collections.abc import Collection, Iterable, Iterator

from tree_sitter import Node

from docpeek.plugin.syntax import text_of

Cut = tuple[int, int, str]  # a range of the source's bytes, and what stands in its place


def field(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))


def parts_of(node: Node | None) -> list[Node]:
    """Its children, without punctuation and comments."""
    return [child for child in node.named_children if child.type != "comment"] if node else []


def outermost(node: Node, kinds: Collection[str]) -> Iterator[Node]:
    """The nodes of these kinds at or below one, in order, without those inside them."""
    waiting = [node]
    while waiting:
        if (node := waiting.pop()).type in kinds:
            yield node
        else:
            waiting += reversed(node.named_children)


def excerpt(source: bytes, start: int, end: int, cuts: Iterable[Cut] = ()) -> str:
    """A range of the source on one line."""
    pieces = []
    for cut_start, cut_end, replacement in sorted(cuts):
        if start <= cut_start and cut_end <= end:
            pieces += [source[start:cut_start].decode(errors="replace"), replacement]
            start = cut_end
    text = "".join([*pieces, source[start:end].decode(errors="replace")])
    # Only line ends are touched, since other spaces may be a string's.
    text = "\n".join(filter(None, map(str.strip, text.split("\n"))))
    return re.sub(r"(?<=[(\[<])\n|,?\n(?=[)\]>])", "", text).replace("\n", " ")
