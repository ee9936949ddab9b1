"""URLs in one canonical spelling, and whether one lies inside a root.

Besides http, https and file, a URL may be that of a package's own files: `PREFIX:NAME@VERSION` is
its root, and its pages lie below that. The prefixes are the names of the ecosystems' entry points.
A commit of a repository counts as a package, with the origin `git+URL@COMMIT`.
"""

import functools
import os
import re
from pathlib import Path
from urllib.parse import quote, unquote, unquote_to_bytes, urljoin, urlsplit

from docpeek.model.errors import InvalidRequest
from docpeek.model.memo import lazy_pattern
from docpeek.model.programs import entry_points_in

ECOSYSTEM_GROUP = "docpeek.ecosystems"
# The prefix that means only a project's own copy of a package
INSTALLED = "installed"
# A package's root. The name may have slashes and colons, so only the version marks its end:
# `kit:@sea/tide@1.2`, `kit:example.org/sea/tide@v1.2` or `kit:org.sea:tide@1.2`. Either may be
# empty, as in `man:@`.
PACKAGE_ROOT = r"(?a:\w+:(?:@?\w[\w.~+-]*(?:(?:/|::?)\w[\w.~+-]*)*)?@[\w.+!-]*)"
COMMIT = r"[0-9a-f]{40}(?:[0-9a-f]{24})?"
REPOSITORY_ORIGIN = rf"git\+\w+://[^/]*/[^:]*?@{COMMIT}"
# After a file's URL, the folder of the pages that a processor makes of it. It is never requested.
PARTS = "/~part"
# Schemes that pages link to. Looking for an ecosystem with such a prefix would slow a warm query.
_WEB_SCHEMES = ("http", "https", "file", "ftp", "mailto", "data", "javascript", "tel")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_SAFE = "~!$&'()*+,;=@"  # no colon: in a content ID it ends the root
# A URL that is canonical as it is. Most are, and seeing that is twenty times quicker than parsing.
_PLAIN = lazy_pattern(
    r"(?a)(?:file://|https?://[a-z\d.-]++(?::[1-9]\d{3}|:[1-5]\d{4})?)/"
    r"(?:(?!\.\.?(?:/|\Z))[\w.-]++(?:/|\Z))*+"
)


def is_local(url: str) -> bool:
    return url.startswith("file:")


def is_remote(url: str) -> bool:
    return url.startswith(("http:", "https:"))


def is_repository(url: str) -> bool:
    return url.startswith("git+") and "://" in url


def is_package(url: str) -> bool:
    """Return whether a URL or a location is a repository's or has an ecosystem's prefix."""
    scheme, colon, _ = url.partition(":")
    is_possible = bool(colon) and scheme not in _WEB_SCHEMES and scheme.isalnum()
    return scheme in _package_prefixes() if is_possible else is_repository(url)


@functools.cache
def _package_prefixes() -> set[str]:
    return entry_points_in(ECOSYSTEM_GROUP).names


def origin(url: str) -> str:
    """Return the scheme, host and port of a canonical URL, or the root of a package's."""
    if is_repository(url):
        root = re.match(REPOSITORY_ORIGIN, url)
        return root[0] if root else url
    if is_package(url):
        root = re.match(f"{PACKAGE_ROOT}[^/]*", url)
        return root[0] if root else url.partition("/")[0]
    return "/".join(url.split("/", 3)[:3])


def canonical(url: str) -> str:
    """Return the URL without credentials, default port, dot segments, query or fragment."""
    return url if _PLAIN.fullmatch(url) else _normalized(url)


@functools.lru_cache(maxsize=4096)
def _normalized(url: str) -> str:
    """Return the canonical form of a URL that needs parsing, or raise if it is none of ours."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
        host = host if host.isascii() else host.encode("idna").decode()
        path = _normal_path(parts.path)
    except ValueError:
        # The URL is not quoted, since a password with a slash in it ends up here.
        raise InvalidRequest(
            "The URL's host or port is malformed. Check them, and percent-encode any login."
        ) from None
    whole = re.split("[?#]", url)[0] if is_repository(url) else f"{parts.scheme}:{parts.path}"
    if is_package(whole):
        root = origin(whole)
        return root + _normal_path(whole.removeprefix(root))
    if parts.scheme == "file":
        return f"file://{'' if host == 'localhost' else host}{path or '/'}"
    if parts.scheme not in _DEFAULT_PORTS or not re.fullmatch(r"[\w.:-]+", host):
        raise InvalidRequest(
            f"{public(url)!r} is not a location that docpeek reads. "
            "Give an http, https or file URL, a path, or a package name."
        )
    host = f"[{host}]" if ":" in host else host
    suffix = f":{port}" if port not in (None, _DEFAULT_PORTS[parts.scheme]) else ""
    return f"{parts.scheme}://{host}{suffix}{path or '/'}"


def _normal_path(path: str) -> str:
    """Return a path without dot segments, in one percent-encoding."""
    kept: list[str] = []
    segments = [quote(unquote_to_bytes(segment), _SAFE) for segment in path.split("/")]
    for segment in segments:
        if segment == ".." and len(kept) > 1:
            kept.pop()
        elif segment not in (".", ".."):
            kept.append(segment)
    return "/".join(kept) + ("/" if segments[-1] in (".", "..") else "")


def public(url: str) -> str:
    """Return the URL without its login and its query, either of which may hold a secret."""
    return re.sub(r"(?<=//)[^/]*@", "", url).partition("?")[0]


def join(base: str, link: str) -> str:
    """Return the canonical URL that a link leads to."""
    if _PLAIN.fullmatch(link):
        return link
    if base.endswith("/") and _PLAIN.fullmatch(base) and _PLAIN.fullmatch(base + link):
        return base + link
    if is_package(base) and ":" not in link and not link.startswith("//"):
        root = origin(base)
        return root + join(f"file://{base.removeprefix(root) or '/'}", link).removeprefix("file://")
    try:
        return canonical(urljoin(base, link))
    except ValueError as error:
        raise InvalidRequest(f"{public(link)!r} is not a valid link.") from error


def folder(url: str) -> str:
    """Return the URL as far as its last slash."""
    return url[: url.rfind("/") + 1]


def folders_above(url: str) -> list[str]:
    """Return the URL's own folder, then each one above it."""
    start = len(origin(url))
    return [url[: at + 1] for at in range(len(url) - 1, start - 1, -1) if url[at] == "/"]


def relative(root: str, url: str) -> str | None:
    """Return the path of a URL below a root, with its fragment; None if it lies elsewhere."""
    address, mark, fragment = url.partition("#")
    try:
        address = canonical(address)
    except InvalidRequest:
        return None
    # Some servers decode these to separators, and so would climb out of the root.
    if not f"{address}/".startswith(f"{root}/") or re.search("%2F|%5C|%00", address[len(root) :]):
        return None
    return address[len(root) + 1 :] + mark + fragment


def overlap(one: str, other: str) -> bool:
    """Return whether either of two URLs lies at or below the other."""
    shorter, longer = sorted((f"{one.rstrip('/')}/", f"{other.rstrip('/')}/"), key=len)
    return longer.startswith(shorter)


def below(root: str, link: str) -> str | None:
    """Return the path to which a link from the root leads; None if it leads outside the root."""
    address, mark, fragment = link.partition("#")
    try:
        return relative(root, join(f"{root}/", address) + mark + fragment)
    except InvalidRequest:
        return None


def visible_below(root: str, link: str) -> str | None:
    """Return the path to which a link from the root leads; None if outside it, or hidden."""
    path = below(root, link)
    return None if path is None or is_hidden(path) else path


@functools.lru_cache(maxsize=8192)
def page_key(path: str) -> str:
    """Return what the spellings of a page's path share: `a`, for `a/` and `a/index.html#b`."""
    path = path.partition("#")[0]
    return (path[:-10] if f"/{path}".endswith("/index.html") else path).rstrip("/")


def file_of(url: str) -> str | None:
    """Return the file that a page is a part of; None if it is no such page."""
    file, mark, _ = f"{url}/".partition(f"{PARTS}/")
    return file if mark else None


def is_hidden(path: str) -> bool:
    """Return whether any name in a path starts with a dot."""
    return "/." in f"/{path}".partition("#")[0]


def from_path(path: Path) -> str:
    """Return the canonical file URL of an absolute path."""
    return canonical(path.as_uri())


def to_path(url: str) -> Path:
    """Return the path of a file URL."""
    parts = urlsplit(url)
    path = unquote(parts.path, errors="surrogateescape")
    if os.name == "nt":
        return Path(f"//{parts.netloc}{path}" if parts.netloc else path.lstrip("/"))
    return Path(path)


def to_file_name(url: str) -> str:
    """Return `to_path` as a string, quickly enough for each file of a large site in each query."""
    is_plain = os.name != "nt" and url.startswith("file:///") and url[-1] != "/"
    is_plain = is_plain and not ("%" in url or "#" in url or "?" in url)
    return url.removeprefix("file://") if is_plain else str(to_path(url))
