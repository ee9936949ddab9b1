"""Making a page's links absolute."""

import functools
import os
import re
from urllib.parse import quote, urljoin

from docpeek.fetching import urls

_UNSAFE = re.compile(r"[\s()<>\\\"`|]")


def absolute(href: str, base: str, root: str) -> str | None:
    """A link's URL, fit to stand in Markdown; None for a script, inline data or the like."""
    address, mark, fragment = href.strip().partition("#")
    url = _resolve(address, urls.folder(base), root) if address else base
    if url is None:
        return None
    url += mark + fragment if fragment else ""
    return _UNSAFE.sub(lambda match: quote(match[0], safe=""), url)


@functools.lru_cache(maxsize=16_384)
def _resolve(address: str, folder: str, root: str) -> str | None:
    is_local = urls.is_local(root)
    if is_local and address.startswith("/") and not address.startswith("//"):
        # The site was built to be served from its root, perhaps below a prefix such as /docs/.
        first, _, rest = address[1:].partition("/")
        is_prefix = "/" in address[1:] and not os.path.exists(urls.to_path(f"{root}/{first}"))
        folder, address = f"{root}/", rest if is_prefix else address[1:]
    try:
        url = urljoin(folder, address)
    except ValueError:
        return None
    schemes = ("http:", "https:", "mailto:", "ftp:", *(["file:"] if is_local else []))
    return url if url.lower().startswith(schemes) else None
