"""Telling apart the versions and languages of one site, each of which has a folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from docpeek.plugin import checkpoint, urls

_VERSION = r"next|v\d+|(?:v|version-)?\d+(?:\.(?:\d+|x))+(?:-[\w.]+)?"
_MAYBE_EDITION = re.compile(rf"(?i){_VERSION}|latest|stable|dev|\d+|[a-z]{{2}}(?:[-_]\w{{2,4}})?")
_DEPTH = 3  # folders below the site's top


def edition_of(path: str, language: str, version: str = "") -> str:
    """The start of a page's path that names its language and version, as the page states them."""
    spoken = language.lower().replace("_", "-")
    own = {spoken, spoken.partition("-")[0], version.lower()} - {""}
    folders, depth = path.split("/")[:-1][:_DEPTH], 0
    for number, folder in enumerate(folders, 1):
        if folder.lower() in own or re.fullmatch(_VERSION, folder):
            depth = number
    return "".join(f"{folder}/" for folder in folders[:depth])


def other_editions(paths: Sequence[str], presented: Sequence[str]) -> Callable[[str], bool]:
    """A test for a path. An edition is a folder most of whose pages the site also has elsewhere.

    The site's own is the one without a folder, else the one that its front page presents.
    """
    keys = set(map(urls.page_key, paths))
    pages: defaultdict[tuple[str, str], set[str]] = defaultdict(set)  # by the way to it, and name
    for key in keys:
        checkpoint()
        parts = key.split("/")
        for depth, folder in enumerate(parts[:-1][:_DEPTH]):
            if _MAYBE_EDITION.fullmatch(folder):
                above = "".join(f"{part}/" for part in parts[:depth])
                pages[above, folder].add("/".join(parts[depth + 1 :]))
    shown = Counter(p for link in presented for p in pages if link.startswith(f"{p[0]}{p[1]}/"))
    chosen = {above: folder for (above, folder), _ in reversed(shown.most_common())}
    others = []
    for (above, folder), own in pages.items():
        presented_one = chosen.get(above, "")
        rival = pages.get((above, presented_one), ()) if presented_one != folder else ()
        twins = sum(above + page in keys or page in rival for page in own)
        if twins > len(own) / 2:
            others.append(f"{above}{folder}/")
    return lambda path: f"{urls.page_key(path)}/".startswith(tuple(others))
