"""Reading what a page says about its site. Regular expressions do, and spare a parse."""

import re
from html import unescape

from docpeek.plugin import Start, urls

_VERSION = r"(?<![\w.])v?(\d+(?:\.(?:\d+|x))+(?:[-.]?(?:a|b|rc|dev|post)\d*)*)(?!\w)"


def find(start: Start, pattern: str) -> str | None:
    """The first group that matches in the start page's HTML, with entities decoded."""
    match = start.page and start.page.is_html and re.search(pattern, start.page.text)
    return unescape(next(filter(None, match.groups()), "")) if match else None


def value(name: str) -> str:
    """A pattern for an attribute, quoted or not."""
    return rf"""\b{name}=(?:"([^"]*)"|'([^']*)'|([^\s>]*))"""


def generators(start: Start) -> str:
    tags = re.findall(r"(?i)<meta\b[^<>]*>", start.page.text[:50_000]) if start.page else []
    contents = (
        re.search(value("content"), tag) for tag in tags if re.search(r"(?i)name=\W?generator", tag)
    )
    return ", ".join("".join(filter(None, found.groups())) for found in contents if found)


def title(start: Start) -> str:
    return " ".join((find(start, r"(?i)<title[^<>]*>([^<]{0,500})</title>") or "").split())


def project_and_version(start: Start) -> tuple[str, str]:
    """From a title such as "pathlib — Python 3.12.1 documentation"."""
    site = re.split(r" [—|·–-] ", title(start))[-1]
    site = re.sub(r"(?i)\s+(documentation|docs|manual)$", "", site)
    version = re.search(_VERSION + "$", site)
    return (site[: version.start()].strip(), version[1]) if version else (site, "")


def root(start: Start, link: str) -> str:
    """The folder that a link from the start page leads to."""
    return urls.join(start.url, f"{link.rstrip('/')}/" if link else "./")


def linked(start: Start, relation: str, media_type: str = "") -> str | None:
    """Where the page's first `<link>` of this relation leads, or that of its `Link` header."""
    if not start.page:
        return None
    head = start.page.text.partition("</head>")[0] if start.page.is_html else ""
    headers = re.findall(r"<([^<>]*)>([^<]*)", start.page.links)
    tags = [*re.findall(r"(?i)<link\b[^<>]*>", head), *(f'href="{u}"{rest}' for u, rest in headers)]
    for tag in tags:
        is_related = re.search(rf"""(?i)\brel=["']?[\w ]*\b{relation}\b""", tag)
        if is_related and media_type in tag and (href := re.search(value("href"), tag)):
            return unescape("".join(filter(None, href.groups())))
    return None
