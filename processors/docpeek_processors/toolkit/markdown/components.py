"""Rendering MDX components as HTML whose text is Markdown.

No component is run. What one shows is guessed from its name and its props.
"""

import contextlib
import functools
import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

from docpeek.plugin import checkpoint, lazy_pattern, limits
from docpeek_processors.toolkit.data import unescape_js
from docpeek_processors.toolkit.html.tree import omission_note
from docpeek_processors.toolkit.markdown.tags import CODE_SPAN, Expression, Tag

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_NOTE_KINDS = "Note|Tip|Hint|Info|Important|Warning|Caution|Danger|Error|Success|Pitfall|Deprecated"
# The names of each kind of component. `:::` is the name that a box fenced with colons gets.
_NOTE = lazy_pattern(
    rf"(?P<kind>{_NOTE_KINDS})(Box|Block)?|\w*(Callout|Admonition|Alert|Aside|Notice)|:::"
)
_LAYOUT_BOXES = lazy_pattern(r"(code-)?group|tabs|tab-?set|steps|grid|raw|v-pre|div|container")
_TAB = lazy_pattern(r"(\w*Tab(s?Item|Panel|Pane|sContent)?|Tabs\.(Tab|Item))")
_FIELD = lazy_pattern(r"\w*(Field|Param|Parameter|Prop|Property|Option|Argument)")
_CODE = lazy_pattern(r"Code|Snippet|Terminal|Command|Install")
_PICTURE = lazy_pattern(r"Image|Img|Picture|Figure|Logo|Video")
_DECORATIVE = lazy_pattern(r"Meta|Spacer|Divider|Br|Hr|Toc|TOC\w*|\w*Icon\w*|")
# The props that may hold a title, in order of preference.
_LABELS = ("title", "label", "header", "heading", "summary", "caption", "question", "filename")
_FIELD_NAMES = ("name", "path", "query", "body", "header")
# The props that may hide a component or give it an anchor.
_WRAPPER_PROPS = ("hidden", "aria-hidden", "style", "class", "className", "id")


class Rendered(NamedTuple):
    """The HTML that stands before a component's children, and after them."""

    before: str
    after: str = ""
    labels: tuple[str, ...] = ()  # of the tabs inside it, in order


def render(tag: Tag, *, is_in_text: bool, given_label: str = "") -> Rendered:
    """Return the HTML for a component.

    `is_in_text` says that it stands within a line of text. `given_label` is the label that the
    group of tabs around it has for it.
    """
    props = {key: value_of(prop) for key, prop in tag.props.items() if key not in _STYLE_PROPS}
    props |= {key: tag.props[key] for key in ("src", "variant", "icon") if key in tag.props}
    inner = _render_content(tag, props, is_in_text, given_label)
    outer = attributes_of({k: v for k, v in tag.props.items() if k in _WRAPPER_PROPS})
    if not outer or is_tab(tag):
        return inner
    before = opening_tag("span", outer) + inner.before
    return Rendered(before, inner.after + "</span>", inner.labels)


def is_tab(tag: Tag) -> bool:
    return bool(_TAB.fullmatch(tag.name))


def opening_tag(name: str, attributes: dict[str, str]) -> str:
    return f"""<{name}{"".join(f' {key}="{escape(v)}"' for key, v in attributes.items())}>"""


def _render_content(
    tag: Tag, props: dict[str, Any], is_in_text: bool, given_label: str
) -> Rendered:
    """Return the HTML for a component by its kind: a tab, a note, a field, code or a picture."""
    name, label = tag.name, _first_text(props, _LABELS)
    kind = _first_text(props, ("type", "kind", "variant", "severity"))
    if name in ("Script", "Head", "Style"):
        return Rendered("<span hidden>", "</span>")
    if name == "^":  # a footnote's text
        return Rendered(opening_tag("div", {"data-footnote": label}), "</div>")
    if is_tab(tag) or (name == ":::" and kind in ("tab", "tab-item")):
        label = label or given_label or _first_text(props, ("name", "value", "key"))
        return Rendered(_label(label) + '<div role="tabpanel">', "</div>")
    if name.endswith("Tabs"):
        return Rendered("<div>", "</div>", _tab_labels(props))
    if name == ":::" and _LAYOUT_BOXES.fullmatch(kind):
        return Rendered("<div>", "</div>")
    if (note := _NOTE.fullmatch(name)) and (tag.kind == "open" or not is_in_text):
        kind = (kind if kind not in ("", "default", "details") else note["kind"] or "").capitalize()
        title = ": ".join(dict.fromkeys(filter(None, [kind, label]))) or "Note"
        return Rendered(f'<div class="admonition">{_label(title)}{_data_props(props)}', "</div>")
    if audience := re.fullmatch(r"(\w+)Only", name):
        is_for_readers = audience[1] not in ("Browser", "Client")
        attributes = {"data-only": audience[1]} if is_for_readers else {}
        return Rendered(opening_tag("span", attributes), "</span>")
    if _FIELD.fullmatch(name) and (field := _first_text(props, _FIELD_NAMES)):
        head = _record_head(props | {"name": field})
        return Rendered(f"<ul><li><div>{head}</div>{_data_props(props)}", "</li></ul>")
    if _CODE.search(name) and (code := _first_text(props, ("code", "text", "command", "packages"))):
        language = _first_text(props, ("language", "lang"))
        if is_in_text:
            return Rendered(f"<code>{escape(code)}</code>")
        pre = opening_tag("pre", {"data-lang": language})
        return Rendered(f"{_label(label)}{pre}{escape(code)}</pre>")
    source = next((v for k, v in props.items() if k.startswith("src") and isinstance(v, str)), "")
    if _PICTURE.search(name) and source:
        alt = _first_text(props, ("alt", *_LABELS))
        if "Video" in name:
            return Rendered(opening_tag("video", {"src": source, "title": alt}) + "</video>")
        return Rendered(opening_tag("img", {"src": source, "alt": alt}))
    return _unknown_component(tag, props, label, is_in_text)


def _unknown_component(tag: Tag, props: dict[str, Any], label: str, is_in_text: bool) -> Rendered:
    """Return the HTML for a component of no known kind: its link, its label and its data.

    One that shows nothing of these is replaced with a note.
    """
    link = _first_text(props, ("href", "to", "link", "url"))
    anchor = opening_tag("a", {"href": link}) if link else "<span>"
    close = "</a>" if link else "</span>"
    if tag.kind == "open" and (is_in_text or (link and not label)):
        return Rendered(anchor, close)
    if is_in_text:
        text = label or _first_text(props, ("text", "children", "name", "icon"))
        return Rendered(f"{anchor}{escape(text or link or f'<{tag.name} />')}{close}")
    head = f"<p data-label>{anchor}{escape(label or link)}{close}</p>" if label or link else ""
    if (
        (shown := head + _data_props(props))
        or tag.kind == "open"
        or _DECORATIVE.fullmatch(tag.name)
    ):
        language = _first_text(props, ("language", "lang"))  # of code that is its child
        return Rendered(opening_tag("span", {"data-lang": language}) + shown, "</span>")
    return Rendered(f"<div>{escape(omission_note(f'the component {tag.name}'))}</div>")


def _data_props(props: dict[str, Any]) -> str:
    """Return the HTML for the props that hold sentences, code or tables."""
    return "".join(_data_prop(key, value) for key, value in props.items())


def _data_prop(key: str, value: Any) -> str:
    if isinstance(value, list) and re.fullmatch("snippets?|code|lines|commands", key):
        return _as_lines(value)
    if isinstance(value, list | dict):
        return _as_list(value)
    is_text = isinstance(value, str) and key not in _LABELS and _is_prose(key, value)
    return f"<div>{_as_sentence(value)}</div>" if is_text else ""


def _is_prose(key: str, value: str) -> bool:
    """Return whether a prop holds text for the reader, going by its name or its first words."""
    return key in ("text", "description", "content") or bool(re.match(r"[A-Z][a-z]* \w+ \w", value))


def _tab_labels(props: dict[str, Any]) -> tuple[str, ...]:
    """Return the labels that a group of tabs lists in a prop, as in `items={["npm", "yarn"]}`."""
    listed = next((value for value in props.values() if isinstance(value, list)), [])
    return tuple(
        _first_text(each, (*_LABELS, "name", "value")) if isinstance(each, dict) else str(each)
        for each in listed
    )


def _label(text: str) -> str:
    return f"<p data-label>{escape(text)}</p>" if text else ""


# Data that a component would show as a table or as cards


# The keys under which a record may have each of its parts.
_NAMES = ("name", "prop", "property", "key", "field", "param", "option")
_TITLES = ("title", "label", "heading", "question")
_TEXTS = ("description", "desc", "summary", "text", "content", "answer", "details")
_LINKS = ("href", "link", "url", "to")
_FLAGS = ("required", "optional", "deprecated")
_STYLE_PROPS = frozenset(
    """
    ... align class className color cols height icon id image img logo size src style sx variant
    width
    """.split()
)


def _as_list(data: Any) -> str:
    """Return a list or a dictionary as a nested HTML list."""
    if isinstance(data, dict):
        is_record = any(isinstance(data.get(key), str) for key in (*_NAMES, *_TITLES, "type"))
        data = [data] if is_record else [_named(name, value) for name, value in data.items()]
    items = [item for each in data if (item := _item(each))]
    return f"<ul><li>{'</li><li>'.join(items)}</li></ul>" if items else ""


def _as_lines(data: list[Any]) -> str:
    """Return code that is given line by line as a `pre`."""
    lines = (_first_text(each, _TEXTS) if isinstance(each, dict) else str(each) for each in data)
    return f"<pre>{escape(chr(10).join(lines))}</pre>"


def _as_sentence(text: str) -> str:
    """Return a string as HTML. It is shown as it is, so whatever looks like a tag is escaped."""
    return escape(re.sub(rf"({CODE_SPAN})|<(?=[A-Za-z/!])", lambda m: m[1] or "\\<", text))


def _record_head(record: Mapping[str, Any]) -> str:
    """Return the HTML of a record's name, with its type, flags and default in brackets."""
    name, title, link = (_first_text(record, keys) for keys in (_NAMES, _TITLES, _LINKS))
    kind = _first_text(record, ["type"])
    head = _code(name) if name else f"<b>{escape(title)}</b>" if title else _code(kind)
    head = f'<a href="{escape(link)}">{head or escape(link)}</a>' if link else head
    default = next((record[key] for key in ("default", "defaultValue") if key in record), None)
    facts = [
        _code(kind) if name or title else "",
        *(flag for flag in _FLAGS if _is_set(record, flag)),
        "" if default in (None, "") else f"default {_code(_scalar_text(default))}",
    ]
    return f"{head} ({', '.join(filter(None, facts))})" if any(facts) else head


def _first_text(record: Mapping[str, Any], keys: Iterable[str]) -> str:
    """Return the first non-empty string that a record has under any of the keys, or ""."""
    return next((value for key in keys if isinstance(value := record.get(key), str) and value), "")


def _named(name: str, value: Any) -> dict[str, Any]:
    """Return a dictionary's key and value as one record."""
    return value | {"name": name} if isinstance(value, dict) else {"name": name, "text": value}


def _item(data: Any) -> str:
    """Return the HTML of one item of a list: a scalar, a row or a record."""
    checkpoint()
    if isinstance(data, list):
        return " • ".join(map(_item, data))
    if not isinstance(data, dict):
        return "" if data is None else _as_sentence(_scalar_text(data))
    known = {*_NAMES, *_TITLES, *_LINKS, *_FLAGS, "type", "default", "defaultValue"}
    rest = {key: value for key, value in data.items() if key not in _STYLE_PROPS}
    texts = [
        _as_sentence(value if key in _TEXTS else f"({key}: {value})")
        for key, value in rest.items()
        if isinstance(value, str) and value and key not in known
    ]
    nested = (_as_list(value) for value in rest.values() if isinstance(value, list | dict))
    return ": ".join(filter(None, [_record_head(data), " ".join(texts)])) + "".join(nested)


def _is_set(record: Mapping[str, Any], flag: str) -> bool:
    """Return whether a record has a flag such as `required`. In a tag, its name alone sets it."""
    return any(record.get(key) in (True, "", "true") for key in (flag, f"is{flag.title()}"))


def _scalar_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _code(text: str) -> str:
    return f"<code>{escape(text)}</code>" if text else ""


# The values of props


_KEYWORDS = {"true": True, "false": False, "null": None, "undefined": None}


def value_of(prop: str | Expression | None) -> Any:
    """Return a prop's value: a string, a truth value, a list, a dictionary or None.

    Literals are read, and any other expression is left as its source.
    """
    if not isinstance(prop, Expression):
        return prop
    if (source := prop.source.strip()).startswith(("[", "{")):
        from docpeek.plugin.syntax import GarbledSource, parse

        with contextlib.suppress(GarbledSource):
            return _node_value(parse(f"({source})".encode(errors="replace"), _language()), 0)
    return _simple_value(source)


def attributes_of(props: Mapping[str, str | Expression]) -> dict[str, str]:
    """Return JSX props as HTML attributes."""
    attributes = {}
    for name, prop in props.items():
        if name == "style" and isinstance(prop, Expression):
            declarations = re.sub(r"""[{}'"]""", "", prop.source).replace(",", ";")
            attributes[name] = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", declarations).strip()
        elif re.fullmatch(r"[A-Za-z][\w-]*", name):
            value, key = value_of(prop), "class" if name == "className" else name
            if value not in (False, None):
                attributes[key] = "true" if value is True else str(value)
    return attributes


@functools.cache
def _language() -> "Language":
    import tree_sitter_typescript
    from tree_sitter import Language

    return Language(tree_sitter_typescript.language_tsx())


def _node_value(node: "Node", depth: int) -> Any:
    """Return the value of a parsed JavaScript expression."""
    from docpeek.plugin.syntax import text_of
    from docpeek_processors.toolkit.syntax import field, parts_of

    checkpoint()
    limits.NESTING.check(depth, "A component's property")
    parts = parts_of(node)
    if node.type == "array":
        return [_node_value(part, depth + 1) for part in parts]
    if node.type == "object":
        pairs = ((part, part.child_by_field_name("value")) for part in parts)
        return {
            _simple_value(field(part, "key")): _node_value(v, depth + 1) for part, v in pairs if v
        }
    if node.type == "binary_expression" and field(node, "operator") == "+":
        return "".join(str(_node_value(part, depth + 1)) for part in parts)
    is_wrapper = node.type in ("program", "expression_statement", "parenthesized_expression")
    if parts and (is_wrapper or node.type in ("as_expression", "satisfies_expression")):
        return _node_value(parts[0], depth + 1)
    return _simple_value(text_of(node))


def _simple_value(source: str) -> Any:
    """Return the value of a string, a keyword or a JSX element, or else the source itself."""
    if source.startswith("<"):  # an element: its text, with code as code
        text = re.sub(r"</?(?:code|Code|InlineCode)>", "`", source).replace("{' '}", " ")
        return " ".join(re.sub(r"<[^<>]*>", "", text).split())
    if len(source) > 1 and source[0] == source[-1] and source[0] in "'\"`":
        return unescape_js(source[1:-1])
    return _KEYWORDS.get(source, source)
