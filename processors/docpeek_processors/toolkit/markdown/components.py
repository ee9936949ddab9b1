"""What a component shows, told from its name and its props, as HTML whose text is Markdown."""

import re
from html import escape
from typing import Any, NamedTuple

from docpeek_processors.toolkit.html.steps import not_shown
from docpeek_processors.toolkit.markdown import records
from docpeek_processors.toolkit.markdown.props import attributes_of, value_of
from docpeek_processors.toolkit.markdown.records import first_text
from docpeek_processors.toolkit.markdown.tags import Tag

_KINDS = "Note|Tip|Hint|Info|Important|Warning|Caution|Danger|Error|Success|Pitfall|Deprecated"
_NOTE = re.compile(
    rf"(?P<kind>{_KINDS})(Box|Block)?|\w*(Callout|Admonition|Alert|Aside|Notice)|:::"
)
_LAYOUT_BOXES = re.compile(r"(code-)?group|tabs|tab-?set|steps|grid|raw|v-pre|div|container")
_TAB = re.compile(r"(\w*Tab(s?Item|Panel|Pane|sContent)?|Tabs\.(Tab|Item))")
_FIELD = re.compile(r"\w*(Field|Param|Parameter|Prop|Property|Option|Argument)")
_CODE = re.compile(r"Code|Snippet|Terminal|Command|Install")
_PICTURE = re.compile(r"Image|Img|Picture|Figure|Logo|Video")
_UNSEEN = re.compile(r"Meta|Spacer|Divider|Br|Hr|Toc|TOC\w*|\w*Icon\w*|")
_LABELS = ("title", "label", "header", "heading", "summary", "caption", "question", "filename")
_PLACES = ("name", "path", "query", "body", "header")
_HIDING = ("hidden", "aria-hidden", "style", "class", "id")


class Shown(NamedTuple):
    """What stands before a component's children, and after them."""

    before: str
    after: str = ""
    labels: tuple[str, ...] = ()  # of the tabs inside it, in order


def show(tag: Tag, *, is_in_text: bool, given_label: str = "") -> Shown:
    """`given_label` is what the component around this one calls it."""
    props = {key: value_of(prop) for key, prop in tag.props.items() if key not in records.LOOKS}
    props |= {key: tag.props[key] for key in ("src", "variant", "icon") if key in tag.props}
    inner = _content(tag, props, is_in_text, given_label)
    outer = attributes_of({k: v for k, v in tag.props.items() if k in (*_HIDING, "className")})
    if not outer or _TAB.fullmatch(tag.name):
        return inner
    return Shown(opening("span", outer) + inner.before, inner.after + "</span>", inner.labels)


def is_tab(tag: Tag) -> bool:
    return bool(_TAB.fullmatch(tag.name))


def opening(name: str, attributes: dict[str, str]) -> str:
    return f"""<{name}{"".join(f' {key}="{escape(v)}"' for key, v in attributes.items())}>"""


def _content(tag: Tag, props: dict[str, Any], is_in_text: bool, given_label: str) -> Shown:
    name, label = tag.name, first_text(props, _LABELS)
    kind = first_text(props, ("type", "kind", "variant", "severity"))
    if name in ("Script", "Head", "Style"):
        return Shown("<span hidden>", "</span>")
    if name == "^":
        return Shown(opening("div", {"data-footnote": label}), "</div>")
    if is_tab(tag) or (name == ":::" and kind in ("tab", "tab-item")):
        label = label or given_label or first_text(props, ("name", "value", "key"))
        return Shown(_label(label) + '<div role="tabpanel">', "</div>")
    if name.endswith("Tabs"):
        return Shown("<div>", "</div>", _tab_labels(props))
    if name == ":::" and _LAYOUT_BOXES.fullmatch(kind):
        return Shown("<div>", "</div>")
    if (note := _NOTE.fullmatch(name)) and (tag.kind == "open" or not is_in_text):
        kind = (kind if kind not in ("", "default", "details") else note["kind"] or "").capitalize()
        title = ": ".join(dict.fromkeys(filter(None, [kind, label]))) or "Note"
        return Shown(f'<div class="admonition">{_label(title)}{_data(props)}', "</div>")
    if audience := re.fullmatch(r"(\w+)Only", name):
        is_for_readers = audience[1] not in ("Browser", "Client")
        return Shown(
            opening("span", {"data-only": audience[1]} if is_for_readers else {}), "</span>"
        )
    if _FIELD.fullmatch(name) and (field := first_text(props, _PLACES)):
        head = records.head_of(props | {"name": field})
        return Shown(f"<ul><li><div>{head}</div>{_data(props)}", "</li></ul>")
    if _CODE.search(name) and (code := first_text(props, ("code", "text", "command", "packages"))):
        language = first_text(props, ("language", "lang"))
        if is_in_text:
            return Shown(f"<code>{escape(code)}</code>")
        return Shown(
            f"{_label(label)}{opening('pre', {'data-lang': language})}{escape(code)}</pre>"
        )
    source = next((v for k, v in props.items() if k.startswith("src") and isinstance(v, str)), "")
    if _PICTURE.search(name) and source:
        alt = first_text(props, ("alt", *_LABELS))
        if "Video" in name:
            return Shown(opening("video", {"src": source, "title": alt}) + "</video>")
        return Shown(opening("img", {"src": source, "alt": alt}))
    return _any_other(tag, props, label, is_in_text)


def _any_other(tag: Tag, props: dict[str, Any], label: str, is_in_text: bool) -> Shown:
    link = first_text(props, ("href", "to", "link", "url"))
    anchor = opening("a", {"href": link}) if link else "<span>"
    close = "</a>" if link else "</span>"
    if tag.kind == "open" and (is_in_text or (link and not label)):
        return Shown(anchor, close)
    if is_in_text:
        text = label or first_text(props, ("text", "children", "name", "icon"))
        return Shown(f"{anchor}{escape(text or link or f'<{tag.name} />')}{close}")
    head = f"<p data-label>{anchor}{escape(label or link)}{close}</p>" if label or link else ""
    if (shown := head + _data(props)) or tag.kind == "open" or _UNSEEN.fullmatch(tag.name):
        language = first_text(props, ("language", "lang"))  # of code that is its child
        return Shown(opening("span", {"data-lang": language}) + shown, "</span>")
    return Shown(f"<div>{escape(not_shown(f'the component {tag.name}'))}</div>")


def _data(props: dict[str, Any]) -> str:
    """The props that hold sentences, and those that hold tables."""
    return "".join(_datum(key, value) for key, value in props.items())


def _datum(key: str, value: Any) -> str:
    if isinstance(value, list) and re.fullmatch("snippets?|code|lines|commands", key):
        return records.as_lines(value)
    if isinstance(value, list | dict):
        return records.as_list(value)
    is_text = isinstance(value, str) and key not in _LABELS and _is_text(key, value)
    return f"<div>{records.as_sentence(value)}</div>" if is_text else ""


def _is_text(key: str, value: str) -> bool:
    return key in ("text", "description", "content") or bool(re.match(r"[A-Z][a-z]* \w+ \w", value))


def _tab_labels(props: dict[str, Any]) -> tuple[str, ...]:
    listed = next((value for value in props.values() if isinstance(value, list)), [])
    return tuple(
        first_text(each, (*_LABELS, "name", "value")) if isinstance(each, dict) else str(each)
        for each in listed
    )


def _label(text: str) -> str:
    return f"<p data-label>{escape(text)}</p>" if text else ""
