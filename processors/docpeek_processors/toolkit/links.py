"""Making a page's links absolute."""

import functools
import os
import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote, urljoin

from docpeek.plugin import urls

_UNSAFE = re.compile(r"[\s()<>\\\"`|]")


def absolute(href: str, base: str, root: str) -> str | None:
    """A link's URL, fit to stand in Markdown; None for a script, inline data or the like."""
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
    """The site was built to be served from its root, perhaps below a prefix such as /docs/."""
    first, slash, rest = path.partition("/")
    return rest if slash and not os.path.exists(urls.to_path(f"{root}/{first}")) else path


@functools.lru_cache(maxsize=16_384)
def _resolve(address: str, folder: str, is_local: bool) -> str | None:
    if urls.is_package(folder) and ":" not in address and not address.startswith("//"):
        return urls.join(folder, address)
    try:
        url = urljoin(folder, address)
    except ValueError:
        return None
    schemes = ("http:", "https:", "mailto:", "ftp:", *(["file:"] if is_local else []))
    return url if url.lower().startswith(schemes) else None


def rebase(links: Sequence[str], base: str, root: str) -> list[str | None]:
    """Each link's path below the root. If none lies there, they name where it was published."""
    targets = [_joined(base, link) for link in links]
    paths = [urls.relative(root, target) for target in targets]
    web = [target for target in targets if urls.is_remote(target)]
    if not web or any(path is not None for path in paths):
        return paths
    home = Counter(map(urls.origin, web)).most_common(1)[0][0]
    if home == urls.origin(root):
        return paths
    at_home = [target for target in web if urls.origin(target) == home]
    # The site's own address may be among them, without its last slash.
    deepest = f"{at_home[0]}/" if len(set(at_home)) > 1 else at_home[0]
    holders = (
        f for f in urls.folders_above(deepest) if all(f"{t}/".startswith(f) for t in at_home)
    )
    published = next(holders, f"{home}/")
    return [
        target[len(published) :] if f"{target}/".startswith(published) else None
        for target in targets
    ]


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:
        return ""
