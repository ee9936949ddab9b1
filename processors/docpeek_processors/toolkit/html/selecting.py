"""Each selector costs a walk of the tree, so those that the page's tags rule out are left out."""

import functools
import re

from selectolax.lexbor import LexborNode

_OPENING_TAG = re.compile(r"""<[a-zA-Z][^>"']*+(?:(?:"[^"]*+"|'[^']*+')[^>"']*+)*+""")
_UNIQUE_PART = re.compile(r' (?:href|title)="[^"]*+"')
_SIMPLE_SELECTOR = re.compile(r"(?:[^,(\[]|\([^)]*\)+|\[[^\]]*\])+")
# A class, an id, an attribute's value or a bare attribute. Steps add `p[data-label]` and the like.
_NEEDED = re.compile(r"(?![\w]*\[(?:href|title))(?:\w*(?:[.#]|\[[\w-]+[*^$]?='?)|\[)([\w-]+)")
_IMPLIED_TAGS = ("html", "head", "body", "tbody", "tr", "p")


def tags_of(html: str) -> str:
    """Each kind of opening tag once, in lower case. That is far less text to search."""
    tags = _UNIQUE_PART.sub("", "".join(set(_OPENING_TAG.findall(html))))
    return "<".join(["", *set(tags.split("<"))]).lower()


def select(main: LexborNode, tags: str, *selectors: str) -> list[LexborNode]:
    wanted = ", ".join(one for one, word in _alternatives(", ".join(selectors)) if word in tags)
    return main.css(wanted) if wanted else []


@functools.cache
def _alternatives(selector: str) -> list[tuple[str, str]]:
    """The parts of a selector list, each with a word that the tags of a matching page have."""
    parts = filter(None, map(str.strip, _SIMPLE_SELECTOR.findall(selector)))
    return [(part, _needed_by(part).lower()) for part in parts]


def _needed_by(selector: str) -> str:
    if word := _NEEDED.match(selector):
        return word[1]
    tag = re.match(r"[\w-]+(?=$|[ >])", selector)
    return f"<{tag[0]}" if tag and tag[0] not in _IMPLIED_TAGS else ""
