"""Reading what a start page says about its site: generator, title, version and links.

Detection looks at many pages, so this uses regular expressions and does not parse them.
"""

import re
from html import unescape

from docpeek.plugin import Start, urls

# A version such as `3.12.1`, `v2.x` or `1.0rc1`. The group leaves out the `v`.
_VERSION = r"(?<![\w.])v?(\d+(?:\.(?:\d+|x))+(?:[-.]?(?:a|b|rc|dev|post)\d*)*)(?!\w)"


def find(start: Start, pattern: str) -> str | None:
    """Return the first non-empty group of the pattern's match in the start page's HTML.

    Entities are decoded. The result is None if the page has no match or is not HTML.
    """
    match = start.page and start.page.is_html and re.search(pattern, start.page.text)
    return unescape(next(filter(None, match.groups()), "")) if match else None


def value(name: str) -> str:
    """Return a pattern that matches an attribute and captures its value, quoted or not."""
    return rf"""\b{name}=(?:"([^"]*)"|'([^']*)'|([^\s>]*))"""


def generators(start: Start) -> str:
    """Return the contents of the page's `<meta name="generator">` tags, joined with commas."""
    tags = re.findall(r"(?i)<meta\b[^<>]*>", start.page.text[:50_000]) if start.page else []
    contents = (
        re.search(value("content"), tag) for tag in tags if re.search(r"(?i)name=\W?generator", tag)
    )
    return ", ".join("".join(found.groups("")) for found in contents if found)


def title(start: Start) -> str:
    """Return the text of the page's `<title>`, or ""."""
    return " ".join((find(start, r"(?i)<title[^<>]*>([^<]{0,500})</title>") or "").split())


def project_and_version(start: Start) -> tuple[str, str]:
    """Return the project and version in a title such as "pathlib — Python 3.12.1 documentation"."""
    site = re.split(r" [—|·–-] ", title(start))[-1]
    site = re.sub(r"(?i)\s+(documentation|docs|manual)$", "", site)
    version = re.search(_VERSION + "$", site)
    return (site[: version.start()].strip(), version[1]) if version else (site, "")


def root(start: Start, link: str) -> str:
    """Return the URL of the folder that a link from the start page leads to."""
    return urls.join(start.url, f"{link.rstrip('/')}/" if link else "./")


def linked(start: Start, relation: str, media_type: str = "") -> str | None:
    """Return the target of the first `<link>` or `Link` header with this relation, or None."""
    if not start.page:
        return None
    head = start.page.text.partition("</head>")[0] if start.page.is_html else ""
    headers = re.findall(r"<([^<>]*)>([^<]*)", start.page.links)
    tags = [*re.findall(r"(?i)<link\b[^<>]*>", head), *(f'href="{u}"{rest}' for u, rest in headers)]
    for tag in tags:
        is_related = re.search(rf"""(?i)\brel=["']?[\w ]*\b{relation}\b""", tag)
        if is_related and media_type in tag and (href := re.search(value("href"), tag)):
            return unescape("".join(href.groups("")))
    return None
