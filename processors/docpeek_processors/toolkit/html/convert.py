"""Converting an HTML page: find its content, clean it, and write it as Markdown."""

import dataclasses
import functools
import re
from collections import defaultdict
from html import escape, unescape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import Download, Page, ProcessorInavailability, checkpoint, lazy_pattern, urls
from docpeek_processors.toolkit.data import html_to_text
from docpeek_processors.toolkit.html import cleaning, formulas, steps
from docpeek_processors.toolkit.html.blocks import BlockWriter
from docpeek_processors.toolkit.html.dialect import COMMON, Dialect
from docpeek_processors.toolkit.html.inline import InlineWriter
from docpeek_processors.toolkit.html.tree import (
    HEADINGS,
    ancestors,
    attribute,
    next_element,
    parse,
    previous_element,
    words,
)
from docpeek_processors.toolkit.links import absolute
from docpeek_processors.toolkit.outline import Outline, slug


def split_html(download: Download, root: str, dialect: Dialect) -> Page | None:
    """Return an HTML page as Markdown with its units, or None if the file is not HTML.

    Raise `ProcessorInavailability` if the page is empty until its scripts have run.
    """
    if not download.is_html:
        return None
    tree, url = parse(download), download.url.partition("#")[0]
    html = download.text
    stated = attribute(tree.css_first("base[href]"), "href")
    resolve = functools.partial(absolute, base=absolute(stated, url, root) or url, root=root)
    for step in dialect.steps:
        step(tree)
    if "checkbox" in html:
        cleaning.show_checkboxes(tree)
    if "tablist" in html:
        steps.label_tabs(tree, ":has(> [role=tablist])", "[role=tab]", "[role=tabpanel]")
    if (main := _find_main(tree, dialect)) is None:
        return Page(url, [], [], {})  # a set of frames
    has_script = tree.css_first("script") is not None
    permalinks = {attribute(a, "href").partition("#")[2] for a in main.css("a.headerlink")}
    cleaning.clean(main, dialect)
    formulas.mark_delimited(main, html)
    kinds = cleaning.block_kinds(main, dialect)
    inline, outline = InlineWriter(main, url, resolve), Outline(document_prefix="document-")
    page = BlockWriter(inline, kinds, permalinks, dialect, outline).write(main)
    if has_script and (not page.lines or _awaits_script(main)):
        raise needs_browser(url)
    return Page(url, [], [], {}) if _is_navigation(main) else page


# Finding the content, and telling when there is none


_CONTENT_ELEMENTS = ", ".join([*HEADINGS, "pre", "dt[id]"])
_PARAGRAPHS = "p:not(header *, footer *, nav *, aside *), pre"
_CONTENT_LETTERS_MIN = 80
# With the ID "content", one of these is an anchor for that subject, and not the page's content.
_NEVER_MAIN = ("a", "span", "dt", *HEADINGS)
# What a page shows until its scripts have run: "Loading…", "Please enable JavaScript".
PLACEHOLDER = lazy_pattern(
    r"(?i)\W*(loading|please wait)([\w ]{0,30}(\.\.\.|…)|\W*)"
    r"|.{0,40}\b(please|need to|must) enable javascript\b.{0,60}"
)
# The elements that JavaScript frameworks fill.
_EMPTY_APP_ROOTS = "#root:empty, #app:empty, #__next:empty, #__nuxt:empty, app-root:empty"


def _find_main(tree: LexborHTMLParser, dialect: Dialect) -> LexborNode | None:
    """Return the element that holds the page's content.

    That is the first match of a `main` selector, unless it holds only navigation and a later match
    has content.
    """
    selectors = (*dialect.main, *COMMON.main)
    found = (node for one in filter(None, selectors) for node in tree.css(one))
    found = (
        node for node in found if node.tag not in _NEVER_MAIN and not _is_partial_article(node)
    )
    first = next(found, None)
    if first is None or not _is_navigation(first):
        return first
    return next((node for node in found if _has_content(node)), first)


def _has_content(node: LexborNode) -> bool:
    """Return whether an element has a heading, code or a definition.

    A body may have a heading in its banner, so it needs some text as well.
    """
    is_too_short = (
        node.tag == "body"
        and sum(map(_prose_letters, node.css(_PARAGRAPHS))) < _CONTENT_LETTERS_MIN
    )
    return node.css_matches(_CONTENT_ELEMENTS) and not is_too_short


def _is_partial_article(node: LexborNode) -> bool:
    """Return whether an element is one article among others, or a card in a longer text."""
    if node.tag != "article" or "role" in node.attrs or not (outer := node.parent):
        return False
    if any(
        n is not None and n.tag == "article" for n in (previous_element(node), next_element(node))
    ):
        return True
    whole = next((n for n in ancestors(node) if n.tag == "main"), outer)
    return not node.css_matches("h1") and _prose_letters(node) * 2 < _prose_letters(whole)


def _is_navigation(node: LexborNode) -> bool:
    """Return whether an element holds links to pages and next to nothing else.

    A table of contents does not count, since it has a title.
    """
    if node.css_matches(_CONTENT_ELEMENTS):
        return False
    links = [link for link in node.css("a[href]") if _leads_to_page(attribute(link, "href"))]
    return len(links) > 1 and _prose_letters(node) <= 0.15 * sum(map(_letters, links))


def _awaits_script(main: LexborNode) -> bool:
    """Return whether cleaned content is only what a page shows until its scripts have run."""
    if main.css_matches("pre, dt[id], table") or len(main.text()) > 20_000:
        return False
    if main.css_matches(_EMPTY_APP_ROOTS):
        return _prose_letters(main) < _CONTENT_LETTERS_MIN
    rest = words(main)
    for part in main.css(", ".join([*HEADINGS, "a[href]"])):
        rest = rest.replace(words(part), "", 1)
    return bool(PLACEHOLDER.fullmatch(rest.strip()))


def needs_browser(url: str) -> ProcessorInavailability:
    """Return the error for a page that is empty without JavaScript."""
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


def _prose_letters(node: LexborNode) -> int:
    """Return the number of letters in an element, outside its links, scripts and styles."""
    return _letters(node) - sum(map(_letters, node.css("a[href], script, style")))


# Anchors that conversion loses


_ANCHOR = r"""(?is)\s(?:id|name)=(?:"([^"]+)|'([^']+)|([^\s"'>]+))"""
# A heading's content is only looked ahead at, so that the anchors in it are found too.
_ANCHOR_OR_HEADING = lazy_pattern(
    _ANCHOR + r"|<h(?P<rank>[1-6])\b(?=(?P<attributes>[^<>]*)>(?P<content>.{0,2000}?)</h[1-6]>)"
)
# An anchor that only tags follow.
_LAST_ANCHOR = lazy_pattern(r"(?is)\s(id|name)=[^<>]*>(\s|<[^<>]*>)*$")


def with_lost_anchors(page: Page, html: str) -> Page:
    """Return the page with the anchors of its HTML that conversion dropped.

    A site's own lists name some of these, such as Node's permalinks and Javadoc's anchors inside
    code. Each leads to the unit that it lay in, or that its heading stood under.
    """
    headed = sorted((u for u in page.units if u.start < u.body), key=lambda unit: unit.start)
    unit_start = {line: unit.start for unit in headed for line in range(unit.start, unit.end)}
    starts_by_title = defaultdict(list)
    for unit in reversed(page.units):
        starts_by_title[slug(unit.title)].append(unit.start)
    anchors, line = dict(page.anchors), 0
    outer = {0: 0}  # by rank, the lines of the headings that the search is under
    for found in _ANCHOR_OR_HEADING.finditer(html, max(0, html.find("<body"))):
        checkpoint()
        if not found["rank"]:
            name = unescape("".join(found.groups("")))
            line = page.anchors.get(name, line)
            anchors.setdefault(name, unit_start.get(line, 0))
            continue
        rank, starts = int(found["rank"]), starts_by_title[slug(html_to_text(found["content"]))]
        outer = {higher: at for higher, at in outer.items() if higher < rank}
        kept = (page.anchors[name] for name in _anchors_of(found) if name in page.anchors)
        line = outer[rank] = starts.pop() if starts else next(kept, outer[max(outer)])
    return dataclasses.replace(page, anchors=anchors)


def anchors_comment(html: str) -> str:
    """Return a comment to leave in place of some HTML, so that its anchors are still found."""
    return "<!--" + "".join(f' id="{escape(name)}"' for name in _anchors_in(html)) + " -->"


def _anchors_of(heading: re.Match[str]) -> list[str]:
    """Return the anchors on a heading, inside it and directly before it."""
    start = heading.start()
    before = _LAST_ANCHOR.search(heading.string, max(0, start - 200), start)
    return _anchors_in(heading["attributes"] + heading["content"] + (before[0] if before else ""))


def _anchors_in(html: str) -> list[str]:
    return [unescape("".join(groups)) for groups in re.findall(_ANCHOR, html)]
