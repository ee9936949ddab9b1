"""The values of JSX props. Literals are read, and anything else is left as its source."""

import contextlib
import functools
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from docpeek.plugin import checkpoint, limits
from docpeek_processors.toolkit.js_strings import unescaped
from docpeek_processors.toolkit.markdown.tags import Expression

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_WORDS = {"true": True, "false": False, "null": None, "undefined": None}


def value_of(prop: str | Expression | None) -> Any:
    """A string, a truth value, a list, a dictionary or None."""
    if not isinstance(prop, Expression):
        return prop
    if (source := prop.source.strip()).startswith(("[", "{")):
        from docpeek.plugin.syntax import GarbledSource, parse

        with contextlib.suppress(GarbledSource):
            return _value(parse(f"({source})".encode(errors="replace"), _language()), 0)
    return _plain(source)


def attributes_of(props: Mapping[str, str | Expression]) -> dict[str, str]:
    """As HTML would have them."""
    attributes = {}
    for name, prop in props.items():
        if name == "style" and isinstance(prop, Expression):
            declarations = re.sub(r"""[{}'"]""", "", prop.source).replace(",", ";")
            attributes[name] = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", declarations).strip()
        elif re.fullmatch(r"[A-Za-z][\w-]*", name) and (value := value_of(prop)) not in (
            False,
            None,
        ):
            attributes["class" if name == "className" else name] = (
                "true" if value is True else str(value)
            )
    return attributes


@functools.cache
def _language() -> "Language":
    import tree_sitter_typescript
    from tree_sitter import Language

    return Language(tree_sitter_typescript.language_tsx())


def _value(node: "Node", depth: int) -> Any:
    from docpeek.plugin.syntax import text_of
    from docpeek_processors.toolkit.syntax import field, parts_of

    checkpoint()
    limits.NESTING.check(depth, "A component's property")
    parts = parts_of(node)
    if node.type == "array":
        return [_value(part, depth + 1) for part in parts]
    if node.type == "object":
        pairs = ((part, part.child_by_field_name("value")) for part in parts)
        return {_plain(field(part, "key")): _value(v, depth + 1) for part, v in pairs if v}
    if node.type == "binary_expression" and field(node, "operator") == "+":
        return "".join(str(_value(part, depth + 1)) for part in parts)
    is_wrapper = node.type in ("program", "expression_statement", "parenthesized_expression")
    if parts and (is_wrapper or node.type in ("as_expression", "satisfies_expression")):
        return _value(parts[0], depth + 1)
    return _plain(text_of(node))


def _plain(source: str) -> Any:
    if source.startswith("<"):  # an element: its text, with code as code
        text = re.sub(r"</?(?:code|Code|InlineCode)>", "`", source).replace("{' '}", " ")
        return " ".join(re.sub(r"<[^<>]*>", "", text).split())
    if len(source) > 1 and source[0] == source[-1] and source[0] in "'\"`":
        return unescaped(source[1:-1])
    return _WORDS.get(source, source)
