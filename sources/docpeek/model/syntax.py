"""Making a syntax tree with tree-sitter, within a query's deadline."""

from tree_sitter import Language, Node, Parser

from docpeek.model.query import checkpoint

_CHUNK = 256  # bytes


def parse(source: bytes, language: Language) -> Node:
    """Recovering from errors can take minutes, and only while it reads can a parser be stopped."""
    parser, stops = Parser(language), []

    def read(offset: int, _: object) -> bytes:
        try:
            checkpoint()
        except BaseException as stop:  # noqa: BLE001 - tree-sitter would make a SystemError of it
            stops.append(stop)
        return b"" if stops else source[offset : offset + _CHUNK]

    tree = parser.parse(read)
    if stops:
        raise stops[0]
    # Parsing again reuses the nodes, which can then cut their text without calling `read`.
    return parser.parse(source, tree).root_node


def text_of(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""
