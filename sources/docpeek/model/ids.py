"""Encoding and decoding content IDs, each of which is base64 of `root:object`."""

import binascii
import re
from collections.abc import Iterable

from docpeek.model import limits, urls
from docpeek.model.errors import ContentNotFound
from docpeek.model.text import shorten, without_controls

# A root writes the colons of its path as %3A, so it ends at the first colon after host and port,
# or after a package's version: `https://host:8000/docs:name`, `kit:org.sea:tide@1.2:name`.
_SITE_ROOT = r"https?://(?:\[[^\]]*\]|[^/:]+)(?::\d+(?=[/:]))?(?:/[^:]*)?|file://[^:]*"
_PACKAGE_ROOT = rf"(?:{urls.REPOSITORY_ORIGIN}|{urls.PACKAGE_ROOT})[^:]*|\w+:[^:]+"


def encode(root: str, name: str) -> str:
    """Return the content ID of an object in the site with this root."""
    return binascii.b2a_base64(f"{root}:{name}".encode(), newline=False).decode()


def text_of(content_id: str) -> str:
    """Return the text in an ID; empty if it is none. Either alphabet will do, padded or not."""
    limits.CONTENT_ID.check(len(content_id), "The content ID")
    bare = "".join(content_id.split()).rstrip("=").replace("-", "+").replace("_", "/")
    try:
        text = binascii.a2b_base64(bare + "=" * (-len(bare) % 4), strict_mode=True).decode()
    except ValueError:
        return ""
    return text if text.strip() and without_controls(text) == text and "\n" not in text else ""


def decode(content_id: str) -> str:
    """Return the text in a content ID, or raise the `bad-id` error."""
    if not (text := text_of(content_id)):
        raise ContentNotFound(
            f"{shorten(content_id, 60)!r} is not a content ID that names its site. "
            "Copy one from a result, or give a location beside a name.",
            code="bad-id",
        )
    return text


def split(text: str, roots: Iterable[str] = ()) -> tuple[str | None, str]:
    """Return a decoded ID's root, if it has one, and its object. `roots` are tried first."""
    for root in roots:
        rest = text.removeprefix(root).removeprefix("/")
        # After a bare host, ":8000/docs:name" is another site's port and not an object.
        if text.startswith(root) and rest[:1] == ":" and not re.match(r":\d+(/.*)?:", rest):
            return root, rest[1:]
    rooted = re.fullmatch(f"({_PACKAGE_ROOT if urls.is_package(text) else _SITE_ROOT}):(.+)", text)
    return (rooted[1].rstrip("/"), rooted[2]) if rooted else (None, text)
