"""Parsing TypeScript, and cutting signatures and their comments out of it."""

import re
from collections.abc import Iterable, Iterator

import tree_sitter_typescript
from tree_sitter import Language, Node

from docpeek.plugin.syntax import parse
from docpeek_processors.formats.npm.symbols import UNNAMED, Declaration
from docpeek_processors.toolkit.syntax import Cut, excerpt, outermost

_TYPESCRIPT = Language(tree_sitter_typescript.language_typescript())
_TSX = Language(tree_sitter_typescript.language_tsx())
_ABOUT_THE_FILE = re.compile(
    r"(?m)^[ \t/*]*@(license|module|packageDocumentation|file(overview)?)\b"
)


class Source:
    def __init__(self, text: str, path: str) -> None:
        # The grammar wants a name for a function without a body.
        named = re.sub(r"(?m)^(export default function) ?(?=[(<])", rf"\1 {UNNAMED}", text)
        self.bytes = named.encode()
        language = _TSX if path.endswith(".tsx") else _TYPESCRIPT
        self.root = parse(_within_the_grammar(self.bytes), language)

    def text(self, node: Node | None) -> str:
        return self.bytes[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def field(self, node: Node, name: str) -> str:
        """Without quotes, if it is a string."""
        return self.text(node.child_by_field_name(name)).strip("\"'")

    def commented(self, block: Node | None) -> Iterator[tuple[Node, str]]:
        """A block's parts, each with the JSDoc comment before it."""
        comment = ""
        for node in block.named_children if block else ():
            if node.type not in ("comment", "decorator"):
                yield node, comment
                comment = ""
            elif (text := self.text(node)).startswith("/**"):
                is_opening = node.start_byte == self.root.start_byte
                comment = "" if is_opening and _ABOUT_THE_FILE.search(text) else text
            # The grammar may count the next declaration's comment as the end of this one.
            if node.type != "comment" and self.bytes[node.end_byte - 2 : node.end_byte] == b"*/":
                text = self.text(node)
                comment = text[text.rfind("/**") :] if "/**" in text else ""

    def file_comment(self) -> str:
        comments = (self.text(node) for node in self.root.children[:3] if node.type == "comment")
        return next((c for c in comments if re.search("@module|@packageDocumentation", c)), "")

    def declaration(
        self, node: Node, comment: str, end: Node | None = None, bodies: Iterable[Node] = ()
    ) -> Declaration:
        """Up to `end`. `bodies` hold members, which are shown by themselves."""
        stop = end.start_byte if end else node.end_byte
        cuts: list[Cut] = [(body.start_byte, body.end_byte, "{ … }") for body in bodies]
        parameters = []
        has_comments = re.search(rb"/[*/]", self.bytes[node.start_byte : stop])
        for inner in outermost(node, ["comment"]) if has_comments else ():
            if inner.end_byte <= stop and not any(a <= inner.start_byte < b for a, b, _ in cuts):
                cuts.append((inner.start_byte, inner.end_byte, ""))
                name = re.match(r"(?:readonly |\.\.\.)?([\w$]+)", self.text(inner.next_sibling))
                if name and (text := self.text(inner)).startswith("/**"):
                    parameters.append((name[1], text))
        signature = excerpt(self.bytes, node.start_byte, stop, cuts).rstrip(";,= ")
        return Declaration(signature, comment, tuple(parameters))


def _within_the_grammar(source: bytes) -> bytes:
    """Without the syntax that tree-sitter's grammar lacks. Every offset stays as it was."""

    def blank(found: re.Match[bytes]) -> bytes:
        return b" " * len(found[0])

    source = re.sub(rb"""\bimport\(["'][^"'\n]*["']\)(?=\.)""", lambda m: b"_" * len(m[0]), source)
    source = re.sub(
        rb"(?<=[<,/\s])(?:in out|in|out) (?=[A-Z_]\w*(?: extends| =|[,>]))", blank, source
    )
    source = re.sub(rb"(?<=\s\s)global(?= \{)", blank, source)
    return source.replace(b"export type * ", b"export      * ")
