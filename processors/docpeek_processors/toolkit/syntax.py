"""Walking a syntax tree of tree-sitter's, and cutting text out of it."""

import functools
import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from docpeek.plugin import lazy_pattern
from docpeek.plugin.apis import Span, TypeRef
from docpeek.plugin.syntax import text_of

Cut = tuple[int, int, str]  # a range of the source's bytes, and what stands in its place
_FILLERS = ("comment", "line_continuation")
_ENCLOSING = lazy_pattern("parameter|argument|body|block|object_type|literal_type")  # kinds of node
_NOISE = lazy_pattern(rb"/[/*]|@|#\[")  # the start of a comment, an annotation or an attribute

child = Node.child_by_field_name


def field(node: Node, name: str) -> str:
    """Return the code of a node's child by its field's name."""
    return text_of(child(node, name))


def parts_of(node: Node | None) -> list[Node]:
    """Return a node's children, without punctuation and comments."""
    return [each for each in node.named_children if each.type not in _FILLERS] if node else []


def span_of(node: Node, file: str) -> Span:
    """Return the lines of a node in its file."""
    return Span(file, node.start_point.row + 1, node.end_point.row + 1)


@functools.lru_cache(maxsize=4096)
def written_type(text: str) -> TypeRef | None:
    """Return a type in any notation. Its arguments are its whole text, and then the names in it."""
    names = [name.replace("::", ".") for name in re.findall(r"[^\W\d]\w*(?:(?:\.|::)\w+)*", text)]
    if names == [text]:
        return TypeRef(text, text)
    return TypeRef(text, "", (TypeRef(text), *(TypeRef(n, n) for n in names))) if text else None


def descendants(root: Node) -> Iterator[Node]:
    """Yield a node and all below it, in no fixed order."""
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.named_children


def outermost(node: Node, kinds: Collection[str]) -> Iterator[Node]:
    """Yield the nodes of these kinds at or below one, in order, without those inside them."""
    waiting = [node]
    while waiting:
        if (node := waiting.pop()).type in kinds:
            yield node
        else:
            waiting += reversed(node.named_children)


def may_hide_names(statement: Node) -> bool:
    """Return whether a syntax error may have cost a statement's own name, or those after it.

    It has not if it lies within one line of brackets or a body, as a grammar's own gaps do.
    """
    if not statement.has_error:
        return False
    waiting = [(statement, False)]
    while waiting:
        node, is_enclosed = waiting.pop()
        is_local = is_enclosed and node.start_point.row == node.end_point.row
        if node.is_missing or (node.is_error and not is_local):
            return True
        is_enclosed |= bool(_ENCLOSING.search(node.type))
        waiting += ((each, is_enclosed) for each in node.children if each.has_error)
    # A bracket that is left open swallows the next statement.
    swallowed = rb"\n[ \t]{0,%d}\w|; *export " % statement.start_point.column
    return bool(re.search(swallowed, statement.text or b""))


def excerpt(source: bytes, start: int, end: int, cuts: Collection[Cut] = ()) -> str:
    """Return a range of the source on one line, with each cut replaced."""
    if not cuts and b"\n" not in (code := source[start:end]):
        return code.decode(errors="replace").strip()
    pieces = []
    for cut_start, cut_end, replacement in sorted(cuts):
        if start <= cut_start and cut_end <= end:
            pieces += [source[start:cut_start].decode(errors="replace"), replacement]
            start = cut_end
    text = "".join([*pieces, source[start:end].decode(errors="replace")])
    # Only line ends are touched, since other spaces may be a string's.
    text = "\n".join(filter(None, map(str.strip, text.split("\n"))))
    return re.sub(r"(?<=[(\[<])\n|,?\n(?=[)\]>])", "", text).replace("\n", " ")


def code_without(noise: Collection[str], source: bytes, node: Node, until: Node | None) -> str:
    """Return a node's code on one line, as far as a child, without the nodes of some kinds."""
    start, end = node.start_byte, until.start_byte if until else node.end_byte
    parts = node.children if _NOISE.search(source, start, end) else ()
    found = (each for part in parts if part.start_byte < end for each in outermost(part, noise))
    return excerpt(source, start, end, [(each.start_byte, each.end_byte, "") for each in found])
