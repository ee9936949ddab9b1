"""Data that a component would show as a table or as cards, as nested lists."""

import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.markdown.tags import CODE_SPAN

_NAMES = ("name", "prop", "property", "key", "field", "param", "option")
_TITLES = ("title", "label", "heading", "question")
_TEXTS = ("description", "desc", "summary", "text", "content", "answer", "details")
_LINKS = ("href", "link", "url", "to")
_FLAGS = ("required", "optional", "deprecated")
LOOKS = frozenset(
    """
    ... align class className color cols height icon id image img logo size src style sx variant
    width
    """.split()
)


def as_list(data: Any) -> str:
    """HTML whose text is Markdown."""
    if isinstance(data, dict):
        is_record = any(isinstance(data.get(key), str) for key in (*_NAMES, *_TITLES, "type"))
        data = [data] if is_record else [_named(name, value) for name, value in data.items()]
    items = [item for each in data if (item := _item(each))]
    return f"<ul><li>{'</li><li>'.join(items)}</li></ul>" if items else ""


def as_lines(data: list[Any]) -> str:
    """Code that is given line by line."""
    lines = (first_text(each, _TEXTS) if isinstance(each, dict) else str(each) for each in data)
    return f"<pre>{escape(chr(10).join(lines))}</pre>"


def as_sentence(text: str) -> str:
    """A string is shown as it is, so what looks like a tag in it is none."""
    return escape(re.sub(rf"({CODE_SPAN})|<(?=[A-Za-z/!])", lambda m: m[1] or "\\<", text))


def head_of(record: Mapping[str, Any]) -> str:
    """Its name, and in brackets its type, its default and its flags."""
    name, title, link = (first_text(record, keys) for keys in (_NAMES, _TITLES, _LINKS))
    kind = first_text(record, ["type"])
    head = _code(name) if name else f"<b>{escape(title)}</b>" if title else _code(kind)
    head = f'<a href="{escape(link)}">{head or escape(link)}</a>' if link else head
    default = next((record[key] for key in ("default", "defaultValue") if key in record), None)
    facts = [
        _code(kind) if name or title else "",
        *(flag for flag in _FLAGS if _is_set(record, flag)),
        "" if default in (None, "") else f"default {_code(_spelt(default))}",
    ]
    return f"{head} ({', '.join(filter(None, facts))})" if any(facts) else head


def first_text(record: Mapping[str, Any], keys: Iterable[str]) -> str:
    return next((value for key in keys if isinstance(value := record.get(key), str) and value), "")


def _named(name: str, value: Any) -> dict[str, Any]:
    return value | {"name": name} if isinstance(value, dict) else {"name": name, "text": value}


def _item(data: Any) -> str:
    checkpoint()
    if isinstance(data, list):
        return " • ".join(map(_item, data))
    if not isinstance(data, dict):
        return "" if data is None else as_sentence(_spelt(data))
    known = {*_NAMES, *_TITLES, *_LINKS, *_FLAGS, "type", "default", "defaultValue"}
    rest = {key: value for key, value in data.items() if key not in LOOKS}
    texts = [
        as_sentence(value if key in _TEXTS else f"({key}: {value})")
        for key, value in rest.items()
        if isinstance(value, str) and value and key not in known
    ]
    nested = (as_list(value) for value in rest.values() if isinstance(value, list | dict))
    return ": ".join(filter(None, [head_of(data), " ".join(texts)])) + "".join(nested)


def _is_set(record: Mapping[str, Any], flag: str) -> bool:
    """In a tag, a flag is set by its name alone."""
    return any(record.get(key) in (True, "", "true") for key in (flag, f"is{flag.title()}"))


def _spelt(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _code(text: str) -> str:
    return f"<code>{escape(text)}</code>" if text else ""
