"""What a page must not take along to another machine, or bring from one."""

import base64
import contextlib
import re
from collections.abc import Mapping
from typing import Any

from docpeek.fetching.credentials import Credentials
from docpeek.model import markdown, urls
from docpeek.model.errors import SettingsError

REMOVED = "REMOVED"  # it can stand in a path or an anchor too
_SECRET_LEAST = 8  # characters; a shorter one would be found in the site's own words
_NEVER_LINKED = ("file:", "javascript:", "data:")
_SUSPECT = re.compile(r"(?i)[?@]|file:|javascript:|data:")


def safe_url(url: str, root: str) -> str | None:
    """Without a login, or a query for the site itself, where a token may be. None for a file."""
    if url.lstrip().lower().startswith(_NEVER_LINKED):
        if not (urls.is_local(root) and urls.relative(root, url) is not None):
            return None
    elif not re.match(r"(?i)(https?|ftp)://", url):
        return url
    url = re.sub(r"^(\w+://)[^/?#]*@", r"\1", url)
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


def secrets_for(root: str, credentials: Credentials) -> list[str]:
    """What this user sends to the site, which its pages may repeat. The longest come first."""
    found = set()
    with contextlib.suppress(SettingsError):  # a variable that is unset now
        headers = credentials.headers_for(root, use_netrc=True) if urls.is_remote(root) else {}
        for value in headers.values():
            scheme, _, secret = value.rpartition(" ")
            found.add(secret)
            if scheme == "Basic":
                with contextlib.suppress(ValueError):
                    found.add(base64.b64decode(secret).decode().partition(":")[2])
    usable = (each for each in found if len(each) >= _SECRET_LEAST and each not in root)
    forms = {form for each in usable for form in (each, markdown.escape(each))}
    return sorted(forms, key=len, reverse=True)


def replaced(data: Any, replacements: Mapping[str, str]) -> Any:
    """Plain data, with these replaced in each of its strings."""
    if isinstance(data, str):
        for old, new in replacements.items():
            data = data.replace(old, new)
    elif isinstance(data, dict):
        return {name: replaced(value, replacements) for name, value in data.items()}
    elif isinstance(data, list | tuple):
        return [replaced(item, replacements) for item in data]
    return data
