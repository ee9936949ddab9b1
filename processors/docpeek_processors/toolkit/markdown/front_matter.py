"""The data at the top of a Markdown file."""

import contextlib
import re
import tomllib
from typing import Any, NamedTuple

from docpeek.plugin import DamagedData
from docpeek_processors.toolkit.yaml_data import load_yaml

_BLOCK = re.compile(r"\s*(---|\+\+\+)[ \t]*\n((?:.*\n){0,2000}?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_KEY = re.compile(r"""(?m)^["']?([\w-]+)["']? *[:=](?: +(.*))?$""")


class FrontMatter(NamedTuple):
    title: str = ""
    description: str = ""


def split_front_matter(text: str, url: str) -> tuple[FrontMatter, str]:
    """The data, and the rest of the text. Prose between two rules is no data."""
    if not (block := _BLOCK.match(text)) or (data := _load(block[1], block[2], url)) is None:
        return FrontMatter(), text
    values = (data.get(name) for name in FrontMatter._fields)
    texts = ("" if v is None or isinstance(v, list | dict) else str(v) for v in values)
    return FrontMatter(*(" ".join(each.split()) for each in texts)), text[block.end() :]


def _load(mark: str, source: str, url: str) -> dict[str, Any] | None:
    with contextlib.suppress(DamagedData, tomllib.TOMLDecodeError, RecursionError):
        data = tomllib.loads(source) if mark == "+++" else load_yaml(source, url)
        return data if isinstance(data, dict) else None if source.strip() else {}
    # People write `title: Setup: part one`, which is no YAML, and still mean it as a title.
    if not _KEY.match(source.lstrip()):
        return None
    return {key: value.strip(" \"'") for key, value in _KEY.findall(source)}
