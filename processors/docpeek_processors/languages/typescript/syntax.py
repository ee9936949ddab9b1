"""Parsing TypeScript, and cutting signatures and their comments out of it."""

import functools
import re
from collections.abc import Iterator, Sequence

import tree_sitter_typescript
from tree_sitter import Language, Node

from docpeek.plugin import lazy_pattern
from docpeek.plugin.apis import Parameter, ParameterKind, Signature, Span, TypeRef, read_type
from docpeek.plugin.syntax import parse
from docpeek_processors.toolkit.syntax import Cut, child, excerpt, outermost, parts_of, span_of

UNNAMED = "_default"  # stands for the name that a default export lacks, as in tsc's output
TYPESCRIPT = Language(tree_sitter_typescript.language_typescript())
TSX = Language(tree_sitter_typescript.language_tsx())
_ABOUT_THE_FILE = lazy_pattern(
    r"(?m)^[ \t/*]*@(license|module|packageDocumentation|file(overview)?)\b"
)
_COMMENT = lazy_pattern(rb"/[*/]")
_DECLARED = lazy_pattern(r"(?:readonly |\.\.\.)?([\w$]+)")  # a parameter's or a key's name


class Source:
    """One file's code and its syntax tree."""

    def __init__(self, text: str, path: str) -> None:
        # The grammar wants a name for a function without a body.
        named = re.sub(r"(?m)^(export default function) ?(?=[(<])", rf"\1 {UNNAMED}", text)
        self.path, self.bytes = path, named.encode()
        language = TSX if path.endswith(".tsx") else TYPESCRIPT
        self.root = parse(_within_the_grammar(self.bytes), language)

    def text(self, node: Node | None) -> str:
        return self.bytes[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def field(self, node: Node, name: str) -> str:
        """Return the text of a node's field, without quotes if it is a string."""
        return self.text(child(node, name)).strip("\"'")

    def commented(self, block: Node | None) -> Iterator[tuple[Node, str]]:
        """Yield a block's parts, each with the JSDoc comment before it."""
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
        """Return the comment at the file's start that is about the whole module."""
        comments = (self.text(node) for node in self.root.children[:3] if node.type == "comment")
        return next((c for c in comments if re.search("@module|@packageDocumentation", c)), "")

    def span(self, node: Node) -> Span:
        return span_of(node, self.path)

    def signature(
        self,
        node: Node,
        comment: str,
        end: Node | None = None,
        bodies: Sequence[Node] = (),
        function: Node | None = None,
    ) -> Signature:
        """Return a declaration up to `end`, without the `bodies` that hold its members.

        It is a way to call its symbol if the node `function` has parameters.
        """
        stop = end.start_byte if end else node.end_byte
        comments = self._comments(node, stop, bodies)
        text = self._excerpt(node, stop, comments, bodies).rstrip(";,= ")
        names = (_DECLARED.match(self.text(each.next_sibling)) for each in comments)
        pairs = zip(names, map(self.text, comments), strict=True)
        notes = tuple((name[1], said) for name, said in pairs if name and said.startswith("/**"))
        if not (function and (listed := _parameters_of(function))):
            return Signature(text, doc=comment, notes=notes)
        nodes = parts_of(listed) if listed.type == "formal_parameters" else [listed]
        parameters = tuple(each for each in map(self._parameter, nodes) if each.name != "this")
        if listed.has_error:
            parameters = tuple(each._replace(required=False) for each in parameters)
        returns = self.type_of(child(function, "return_type"))
        is_async = any(each.type == "async" for each in function.children)
        return Signature(text, parameters, returns, is_async, comment, notes)

    def code(self, node: Node | None, bodies: Sequence[Node] = ()) -> str:
        """Return a node's code on one line, without comments."""
        if not node:
            return ""
        comments = self._comments(node, node.end_byte, bodies)
        return self._excerpt(node, node.end_byte, comments, bodies)

    def type_of(self, annotation: Node | None, bodies: Sequence[Node] = ()) -> TypeRef | None:
        return type_in(self.code(annotation, bodies).lstrip(": ")) if annotation else None

    def _parameter(self, node: Node) -> Parameter:
        pattern, value = child(node, "pattern"), child(node, "value")
        is_rest = bool(pattern and pattern.type == "rest_pattern")
        return Parameter(
            self.code(pattern or node).removeprefix("..."),
            self.code(node),
            ParameterKind.VAR_POSITIONAL if is_rest else ParameterKind.POSITIONAL_ONLY,
            not (is_rest or value or node.type == "optional_parameter"),
            self.type_of(child(node, "type")),
            self.code(value),
        )

    def _comments(self, node: Node, stop: int, bodies: Sequence[Node]) -> list[Node]:
        """Return the comments in a node that lie before `stop` and outside the bodies."""
        if not _COMMENT.search(self.bytes, node.start_byte, stop):
            return []
        return [
            each
            for each in outermost(node, ["comment"])
            if each.end_byte <= stop
            if not any(body.start_byte <= each.start_byte < body.end_byte for body in bodies)
        ]

    def _excerpt(self, node: Node, stop: int, comments: list[Node], bodies: Sequence[Node]) -> str:
        cuts: list[Cut] = [(body.start_byte, body.end_byte, "{ … }") for body in bodies]
        cuts += ((each.start_byte, each.end_byte, "") for each in comments)
        return excerpt(self.bytes, node.start_byte, stop, cuts)


@functools.lru_cache(maxsize=4096)
def type_in(text: str) -> TypeRef:
    """Return the type that a text writes. `A["b"]` is the type of a member, and no kind of `A`."""

    def mended(kind: TypeRef) -> TypeRef:
        arguments = tuple(map(mended, kind.arguments))
        if arguments and re.match(rf"\W*{re.escape(kind.target)}\[[^\]]", kind.text):
            return TypeRef(kind.text, "[.]", (read_type(kind.target), *arguments))
        return kind._replace(arguments=arguments)

    return mended(read_type(text)) if "[" in text else read_type(text)


def _parameters_of(function: Node) -> Node | None:
    """Return a function's list of parameters, or the bare one of an arrow function."""
    return child(function, "parameters") or child(function, "parameter")


def _within_the_grammar(source: bytes) -> bytes:
    """Return the code without the syntax that the grammar lacks. Every offset stays as it was."""

    def blank(found: re.Match[bytes]) -> bytes:
        return b" " * len(found[0])

    source = re.sub(rb"""\bimport\(["'][^"'\n]*["']\)(?=\.)""", lambda m: b"_" * len(m[0]), source)
    source = re.sub(
        rb"(?<=[<,/\s])(?:in out|in|out) (?=[A-Z_]\w*(?: extends| =|[,>]))", blank, source
    )
    source = re.sub(rb"(?<=\s\s)global(?= \{)", blank, source)
    return source.replace(b"export type * ", b"export      * ")
