"""A fetched file, and what can be told from it: its type, its text, and where it redirects."""

import functools
import re
import zlib
from dataclasses import dataclass

from docpeek.model import limits
from docpeek.model.errors import DamagedData
from docpeek.model.memo import lazy, lazy_pattern
from docpeek.model.text import decode

# By suffix. These are fixed here because Python's own table varies between versions.
_MEDIA_TYPES = {
    **dict.fromkeys(("html", "htm", "xhtml"), "text/html"),
    **dict.fromkeys(("md", "markdown", "mdx"), "text/markdown"),
    **dict.fromkeys(("txt", "rst", "toml", "yaml", "yml", "ini", "cfg", "rs"), "text/plain"),
    "csv": "text/csv",
    "py": "text/x-python",
    "js": "text/javascript",
    "xml": "application/xml",
    "ipynb": "application/x-ipynb+json",
    "webp": "image/webp",
    "gz": "application/gzip",
}
# Files that are not pages, although they may have no media type.
_BINARY_SUFFIXES = tuple(".whl .tgz .bz2 .xz .zst .7z .exe .bin .so .inv .dat".split())
UNKNOWN_TYPE = "application/octet-stream"
GZIP_MAGIC = b"\x1f\x8b"

_REDIRECT_BYTES_MAX = 8192
_REDIRECT_WORDS_MAX = 30
# <meta http-equiv="refresh" content="0; url=new.html">
_META_REFRESH = lazy_pattern(
    r"""(?i)<meta(?=[^>]*http-equiv=["']?refresh)"""
    r"""[^>]*content=["']?\s*[\d.]+\s*[;,]\s*(?:url\s*=\s*)?'?([^"'>]+)"""
)
_NOSCRIPT = lazy_pattern(r"(?is)<noscript.*?</noscript>")
# A script that does nothing but leave: <script>location.replace("new.html")</script>
_SCRIPT_REDIRECT = lazy_pattern(
    r"""(?i)<script[^>]*>\s*(?:\w+\.)?location(?:\.(?:replace|assign)\(|(?:\.href)?\s*=)"""
    r"""\s*["']([^"'<>]+)["'](?:\s*\+\s*(?:\w+\.)?location\.(?:search|hash))*[\s);]*</script>"""
)


@dataclass(frozen=True)
class Download:
    """One file of a site."""

    url: str  # after redirects
    body: bytes
    media_type: str = UNKNOWN_TYPE
    charset: str = ""
    links: str = ""  # the Link header
    fingerprint: str = ""  # changes when the content does
    private: bool = False  # whether it came from a private address

    @lazy
    def text(self) -> str:
        """The body, decoded, with every line end as a newline."""
        return decode(self.body, self.charset)

    @property
    def is_html(self) -> bool:
        """Whether its media type or its first bytes say that it is HTML."""
        if "html" in self.media_type:
            return True
        return self.body[:200].lstrip().lower().startswith((b"<!doctype html", b"<html"))

    @property
    def is_markdown(self) -> bool:
        """Whether its media type or its name says that it is Markdown."""
        types = (self.media_type, media_type_of(self.url))
        return "text/markdown" in types and "html" not in self.media_type


def media_type_of(url: str) -> str:
    """Return the media type that a file's name suggests."""
    _, dot, suffix = url.partition("#")[0].rpartition("/")[2].lower().rpartition(".")
    if not dot:
        return UNKNOWN_TYPE
    return _MEDIA_TYPES.get(suffix) or _built_in_types().get(f".{suffix}", UNKNOWN_TYPE)


def is_page_link(url: str) -> bool:
    """Return whether a link leads to a page and not to some other file, going by its name."""
    may_be_page = media_type_of(url) in ("text/html", "text/markdown", UNKNOWN_TYPE)
    return may_be_page and not url.lower().endswith(_BINARY_SUFFIXES)


@functools.cache
def _built_in_types() -> dict[str, str]:
    import mimetypes

    return mimetypes.MimeTypes().types_map[True]


def inflate(data: bytes, url: str) -> bytes:
    """Return zlib or gzip data unpacked. Raise if it is damaged, truncated or too large."""
    stream = zlib.decompressobj(wbits=zlib.MAX_WBITS | 32)
    try:
        unpacked = stream.decompress(data, limits.UNPACKED.most + 1)
    except zlib.error as error:
        raise DamagedData(url, "its compressed data cannot be unpacked") from error
    limits.UNPACKED.check(len(unpacked), url)
    if not stream.eof:
        raise DamagedData(url, "it is truncated")
    return unpacked


def redirect_target(download: Download) -> str | None:
    """Return the target of a page that only sends browsers elsewhere, or None for any other file.

    A full page that merely reloads itself is not such a page.
    """
    if len(download.body) >= _REDIRECT_BYTES_MAX or not download.is_html:
        return None
    html = download.body.decode(errors="replace")
    visible = _NOSCRIPT.sub("", html)
    found = _META_REFRESH.search(visible)
    if not found and "location" in visible and _has_few_words(visible):
        found = _SCRIPT_REDIRECT.search(visible)
        # A refresh inside <noscript> counts only if a script names the same target.
        if (fallback := _META_REFRESH.search(html)) and fallback[1].strip() in visible:
            found = fallback
    if not found:
        return None
    from html import unescape

    return unescape(found[1]).strip()


def _has_few_words(html: str) -> bool:
    text = re.sub(r"(?is)<(script|style).*?</\1>|<[^<>]*>", " ", html)
    return len(text.split()) < _REDIRECT_WORDS_MAX
