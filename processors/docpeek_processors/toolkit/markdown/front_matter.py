"""The data at the top of a Markdown file."""

import contextlib
import re
import tomllib
from typing import Any, NamedTuple

from docpeek.plugin import DamagedData
from docpeek_processors.toolkit.yaml_data import load_yaml

_BLOCK = re.compile(r"\s*(---|\+\+\+)[ \t]*\n((?:.*\n){0,2000}?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_KEY = re.compile(r"""(?m)^["']?([\w-]+)["']? *[:=](?: +(.*))?$""")
_KEYWORDS = ("keywords", "keyword", "tags")


class FrontMatter(NamedTuple):
    title: str = ""
    description: str = ""
    keywords: str = ""  # with commas between them


def split_front_matter(text: str, url: str) -> tuple[FrontMatter, str]:
    """The data, and the rest of the text. Prose between two rules is no data."""
    if not (block := _BLOCK.match(text)) or (data := _load(block[1], block[2], url)) is None:
        return FrontMatter(), text
    data = {str(key).lower(): value for key, value in data.items()}  # as Hugo reads them
    keywords = (_text(word) for key in _KEYWORDS for word in _as_list(data.get(key)))
    front = FrontMatter(
        _text(data.get("title")),
        _text(data.get("description")),
        ", ".join(dict.fromkeys(filter(None, keywords))),
    )
    return front, text[block.end() :]


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [*_text(value).strip("[]").split(",")]


def _text(value: object) -> str:
    return "" if value is None or isinstance(value, list | dict) else " ".join(str(value).split())


def _load(mark: str, source: str, url: str) -> dict[str, Any] | None:
    with contextlib.suppress(DamagedData, tomllib.TOMLDecodeError, RecursionError):
        data = tomllib.loads(source) if mark == "+++" else load_yaml(source, url)
        return data if isinstance(data, dict) else None if source.strip() else {}
    # People write `title: Setup: part one`, which is no YAML, and still mean it as a title.
    if not _KEY.match(source.lstrip()):
        return None
    return {key: value.strip(" \"'") for key, value in _KEY.findall(source)}
