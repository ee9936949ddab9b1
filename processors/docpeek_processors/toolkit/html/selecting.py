"""Each selector costs a walk of the tree, so those that the page's text rules out are left out."""

import functools
import re

from selectolax.lexbor import LexborNode


def select(main: LexborNode, html: bytes, *selectors: str) -> list[LexborNode]:
    wanted = ", ".join(one for one, word in _alternatives(", ".join(selectors)) if word in html)
    return main.css(wanted) if wanted else []


@functools.cache
def _alternatives(selector: str) -> list[tuple[str, bytes]]:
    """The parts of a selector list, each with a word that a matching page must have."""
    parts = [part.strip() for part in re.findall(r"(?:[^,(\[]|\([^)]*\)+|\[[^\]]*\])+", selector)]
    words = (
        re.match(r"(?:\w*(?:[.#]|\[[\w-]+[*^]?='?)|\[(?=data-))([\w-]+)", part) for part in parts
    )
    return [
        (part, word[1].encode() if word else b"")
        for part, word in zip(parts, words, strict=True)
        if part
    ]
