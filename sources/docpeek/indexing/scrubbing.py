"""What a page must not take along to another machine, or bring from one."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from docpeek.indexing.secrets import (
    LONG_WORD,
    REMOVED,
    pattern_of,
    secrets_in_urls,
    without_url_secrets,
)
from docpeek.model import markdown, urls

# These hold docpeek's own words and numbers, which a secret could match only by chance.
_OWN_FIELDS = {"processor", "model", "flaws", "vectors", "separators", "roles", "role"}
_START = 16  # characters, by which a random word is known
_NEVER_LINKED = ("file:", "javascript:", "data:")
_SUSPECT = re.compile(r"(?i)[?@=]|file:|javascript:|data:")


def safe_url(url: str, root: str) -> str | None:
    """Return a link without its login and tokens, and the site's own without any query.

    None for a link to a file outside the root.
    """
    is_inside = urls.is_local(root) and urls.is_local(url) and urls.relative(root, url) is not None
    if url.lstrip().lower().startswith(_NEVER_LINKED) and not is_inside:
        return None
    url = without_url_secrets(url, is_link=True)
    address, mark, anchor = url.partition("#")
    plain = address.partition("?")[0]
    is_own = urls.is_local(url) or urls.relative(urls.origin(root), plain) is not None
    return plain + mark + anchor if is_own else url


def with_safe_links(text: str, root: str) -> str:
    def safe(line: str) -> str:
        if "](" not in line or not _SUSPECT.search(line):
            return line
        if all(safe_url(url, root) == url for _, url in markdown.links(line)):
            return line
        # A bare URL is its own label.
        for label, url in markdown.links(line):
            if url in (label, markdown.plain_line(label)) and safe_url(url, root) != url:
                line = line.replace(f"[{label}]", f"[{safe_url(url, root) or REMOVED}]")
        return markdown.relink(line, lambda url: safe_url(url, root))

    if "](" not in text:
        return text
    lines = text.split("\n")
    fenced = zip(lines, markdown.fences(lines), strict=True)
    return "\n".join(line if fence else safe(line) for line, fence in fenced)


class Scrubber:
    """Takes credentials out of plain data: the user's own, and any that a URL in it carries."""

    def __init__(self, secrets: Iterable[str], everything: Iterable[Any]) -> None:
        """`everything` is all the data, since a token in one page's link may recur on another."""
        self._pattern = pattern_of(secrets)
        words = {word for text in strings_in(everything) for word in secrets_in_urls(text)}
        # Numbered, so that pages whose paths differ only in such a word stay apart.
        self._words = {word[:_START]: f"{REMOVED}{at}" for at, word in enumerate(sorted(words), 1)}

    def scrubbed(self, data: Any) -> Any:
        if isinstance(data, str):
            return self._scrubbed_text(data)
        if isinstance(data, dict):
            return {k: v if k in _OWN_FIELDS else self.scrubbed(v) for k, v in data.items()}
        if isinstance(data, list):
            return list(map(self.scrubbed, data))
        return data

    def _scrubbed_text(self, text: str) -> str:
        if self._pattern:  # units are ranges of lines, so the lines stay
            text = self._pattern.sub(lambda found: REMOVED + "\n" * found[0].count("\n"), text)
        text = without_url_secrets(text)
        if self._words:
            text = LONG_WORD.sub(self._scrubbed_word, text)
        return text

    def _scrubbed_word(self, found: re.Match[str]) -> str:
        """A heading's anchor runs a token together with the words around it."""
        word = found[0].lower()
        pieces = (word[at : at + _START] for at in range(len(word) - _START + 1))
        return next(filter(None, map(self._words.get, pieces)), found[0])


def repeated_secrets(secrets: Iterable[str], data: Iterable[Any]) -> list[str]:
    """Return the secrets that plain data holds, spelt as they are there."""
    if not (pattern := pattern_of(secrets)):
        return []
    return sorted({found for text in strings_in(data) for found in pattern.findall(text)})


def strings_in(items: Iterable[Any]) -> Iterator[str]:
    for item in items:
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict):
            yield from strings_in(v for k, v in item.items() if k not in _OWN_FIELDS)
        elif isinstance(item, list | tuple):
            yield from strings_in(item)
