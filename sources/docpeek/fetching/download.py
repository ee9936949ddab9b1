"""A fetched file, and bounded decompression."""

import functools
import zlib
from dataclasses import dataclass

from docpeek.model import limits
from docpeek.model.errors import DamagedData
from docpeek.model.memo import lazy

# Fixed here, because the system's table varies and may lack them.
_TYPES = {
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
_UNTYPED_FILES = (
    ".whl",
    ".tgz",
    ".bz2",
    ".xz",
    ".zst",
    ".7z",
    ".exe",
    ".bin",
    ".so",
    ".inv",
    ".dat",
)
UNKNOWN_TYPE = "application/octet-stream"
GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True)
class Download:
    """One file of a site."""

    url: str  # after redirects
    body: bytes
    media_type: str = UNKNOWN_TYPE
    charset: str = ""
    links: str = ""  # the Link header
    stamp: str = ""  # changes when the content does
    private: bool = False  # whether it came from a private address

    @lazy
    def text(self) -> str:
        from docpeek.model.text import decode

        return decode(self.body, self.charset)

    @property
    def is_html(self) -> bool:
        if "html" in self.media_type:
            return True
        return self.body[:200].lstrip().lower().startswith((b"<!doctype html", b"<html"))

    @property
    def is_markdown(self) -> bool:
        types = (self.media_type, media_type_of(self.url))
        return "text/markdown" in types and "html" not in self.media_type


def media_type_of(url: str) -> str:
    """The media type that a file's name suggests."""
    _, dot, suffix = url.partition("#")[0].rpartition("/")[2].lower().rpartition(".")
    if not dot or suffix in _TYPES:
        return _TYPES[suffix] if dot else UNKNOWN_TYPE
    return _built_in_types().get(f".{suffix}", UNKNOWN_TYPE)


def is_page_link(url: str) -> bool:
    """Whether a link leads to a page and not to a file, going by its name."""
    return media_type_of(url) in ("text/html", "text/markdown", UNKNOWN_TYPE) and not (
        url.lower().endswith(_UNTYPED_FILES)
    )


@functools.cache
def _built_in_types() -> dict[str, str]:
    import mimetypes

    return mimetypes.MimeTypes().types_map[True]


def inflate(data: bytes, url: str) -> bytes:
    """Unpack zlib or gzip data, which must be complete and of bounded size."""
    stream = zlib.decompressobj(wbits=zlib.MAX_WBITS | 32)
    try:
        unpacked = stream.decompress(data, limits.UNPACKED.most + 1)
    except zlib.error as error:
        raise DamagedData(url, "its compressed data cannot be unpacked") from error
    limits.UNPACKED.check(len(unpacked), url)
    if not stream.eof:
        raise DamagedData(url, "it is truncated")
    return unpacked
