"""Resolves the links of a page or a list, also on a site that has moved since it was built."""

import functools
import os
import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote, urljoin

from docpeek.plugin import lazy_pattern, urls

# Characters that would end or break a link in Markdown
_UNSAFE = lazy_pattern(r"[\s()<>\\\"`|]")


def absolute(href: str, base: str, root: str) -> str | None:
    """Return a link's absolute URL, escaped for Markdown.

    Return None for a script, inline data or the like. `base` is the page's URL, and `root` the
    site's.
    """
    address, mark, fragment = href.strip().partition("#")
    folder, is_local = urls.folder(base), urls.is_local(root)
    if is_local and address.startswith("/") and not address.startswith("//"):
        folder, address = f"{root}/", _below_root(address[1:], root) or "./"
    url = _resolve(address, folder, is_local) if address else base
    if url is None:
        return None
    url += mark + fragment if fragment else ""
    return _UNSAFE.sub(lambda match: quote(match[0], safe=""), url)


def _below_root(path: str, root: str) -> str:
    """Return the path below a local root for a link that starts with a slash.

    The site may have been built for a prefix such as /docs/, which is dropped if there is no such
    folder.
    """
    first, slash, rest = path.partition("/")
    return rest if slash and not os.path.exists(urls.to_path(f"{root}/{first}")) else path


@functools.lru_cache(maxsize=16_384)  # without it, converting Python's manual takes a fifth longer
def _resolve(address: str, folder: str, is_local: bool) -> str | None:
    """Return an address resolved against a folder, or None if its scheme is not one to link to."""
    if urls.is_package(folder):
        address = re.sub(f"^{re.escape(urls.origin(folder))}(?=/)", "", address)
        if ":" not in address and not address.startswith("//"):
            return urls.join(folder, address)
    try:
        url = urljoin(folder, address)
    except ValueError:
        return None
    schemes = ("http:", "https:", "mailto:", "ftp:", *(["file:"] if is_local else []))
    return url if url.lower().startswith(schemes) else None


def rebase(links: Sequence[str], base: str, root: str) -> list[str | None]:
    """Return each link's path below the root, or None for a link that leads elsewhere.

    If none of them lies below the root, the site is taken for a copy, and the folder that the links
    have in common on their commonest host stands for the root.
    """
    targets = [_joined(base, link) for link in links]
    paths = [urls.relative(root, target) for target in targets]
    web = [target for target in targets if urls.is_remote(target)]
    if not web or any(path is not None for path in paths):
        return paths
    origin = Counter(map(urls.origin, web)).most_common(1)[0][0]
    if origin == urls.origin(root):
        return paths
    on_origin = [target for target in web if urls.origin(target) == origin]
    # The site's own address may be among them, without its last slash.
    deepest = f"{on_origin[0]}/" if len(set(on_origin)) > 1 else on_origin[0]
    common = (
        f for f in urls.folders_above(deepest) if all(f"{t}/".startswith(f) for t in on_origin)
    )
    published = next(common, f"{origin}/")
    return [
        target[len(published) :] if f"{target}/".startswith(published) else None
        for target in targets
    ]


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:
        return ""
