"""Finding a page's content, and telling when it has none."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import ProcessorInavailability, urls
from docpeek_processors.toolkit.html.dialect import COMMON, Dialect
from docpeek_processors.toolkit.html.selecting import select
from docpeek_processors.toolkit.html.tree import (
    HEADINGS,
    ancestors,
    attribute,
    next_element,
    previous_element,
    words,
)

_SUBSTANCE = ", ".join([*HEADINGS, "pre", "dt[id]"])
_PARAGRAPHS = "p:not(header *, footer *, nav *, aside *), pre"
_LETTERS_OF_A_PAGE = 80
_NO_HOLDERS = ("a", "span", "dt", *HEADINGS)  # with the id "content", these are only a subject
PLACEHOLDER = re.compile(
    r"(?i)\W*(loading|please wait)([\w ]{0,30}(\.\.\.|…)|\W*)"
    r"|.{0,40}\b(please|need to|must) enable javascript\b.{0,60}"
)
_MOUNTS = "#root:empty, #app:empty, #__next:empty, #__nuxt:empty, app-root:empty"


def find_main(tree: LexborHTMLParser, tags: str, dialect: Dialect) -> LexborNode | None:
    """The first landmark, unless it holds only navigation and another has a heading."""
    if tree.root is None:
        return None
    found = (node for one in (*dialect.main, *COMMON.main) for node in select(tree.root, tags, one))
    found = (node for node in found if node.tag not in _NO_HOLDERS and not _is_one_part(node))
    first = next(found, None)
    if first is None or not is_navigation(first):
        return first
    return next((node for node in found if _has_content(node)), first)


def _has_content(node: LexborNode) -> bool:
    """A body may have a heading in its banner, so it needs some text as well."""
    is_slight = (
        node.tag == "body" and sum(map(_own_letters, node.css(_PARAGRAPHS))) < _LETTERS_OF_A_PAGE
    )
    return node.css_matches(_SUBSTANCE) and not is_slight


def _is_one_part(node: LexborNode) -> bool:
    """Whether it is an article among others, or a card in a longer text."""
    if node.tag != "article" or "role" in node.attrs or not (outer := node.parent):
        return False
    if any(
        n is not None and n.tag == "article" for n in (previous_element(node), next_element(node))
    ):
        return True
    whole = next((n for n in ancestors(node) if n.tag == "main"), outer)
    return not node.css_matches("h1") and _own_letters(node) * 2 < _own_letters(whole)


def is_navigation(node: LexborNode) -> bool:
    """Whether it is links to pages and next to nothing else. A list of contents has a title."""
    if node.css_matches(_SUBSTANCE):
        return False
    links = [link for link in node.css("a[href]") if _leads_to_page(attribute(link, "href"))]
    return len(links) > 1 and _own_letters(node) <= 0.15 * sum(map(_letters, links))


def awaits_script(main: LexborNode) -> bool:
    """Whether cleaned content is what a page shows until its scripts have run."""
    if main.css_matches("pre, dt[id], table") or len(main.text()) > 20_000:
        return False
    if main.css_matches(_MOUNTS):
        return _own_letters(main) < 80
    rest = words(main)
    for part in main.css(", ".join([*HEADINGS, "a[href]"])):
        rest = rest.replace(words(part), "", 1)
    return bool(PLACEHOLDER.fullmatch(rest.strip()))


def needs_browser(url: str) -> ProcessorInavailability:
    return ProcessorInavailability(
        f"{url} is an empty shell that JavaScript fills, so it needs a browser. "
        "Try the site's llms.txt, its Markdown sources, or a local build.",
        url,
        "needs-browser",
    )


def _leads_to_page(href: str) -> bool:
    return urls.is_page_link(href) and not href.startswith(("javascript:", "mailto:"))


def _letters(node: LexborNode) -> int:
    return len(re.findall(r"\w", node.text()))


def _own_letters(node: LexborNode) -> int:
    return _letters(node) - sum(map(_letters, node.css("a[href], script, style")))
