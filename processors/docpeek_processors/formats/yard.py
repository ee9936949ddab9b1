"""The processor for YARD, which documents Ruby."""

import re
from collections.abc import Iterator
from html import unescape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import (
    Ancestry,
    Catalogue,
    Detection,
    Entry,
    Language,
    Page,
    Processor,
    Reader,
    Start,
    checkpoint,
    lazy_pattern,
    urls,
)
from docpeek_processors.toolkit import reference_pages
from docpeek_processors.toolkit.data import text_of
from docpeek_processors.toolkit.html import signs, tree
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.html.steps import define, label_fields, promote_bold_lines

_DOMAIN = "rb"
_LANGUAGE = Language(("::", "#", "."))
# The URL and the title of a link in a list, where a title is like `Array#place (method)`
_LISTED = lazy_pattern(r"""class=["']object_link["']><a href="([^"]*)" title="([^"]*)">""")
_TITLE = lazy_pattern(r"(Class|Module|Exception): (\S+)")
# The pages that only list others
_LISTING = r"(^|/)(_index|\w+_list|frames)\.html$"


def _prepare(page: LexborHTMLParser) -> None:
    """Mark the class, constants and methods that a page defines, and put the class's own text
    first.
    """
    tree.remove(
        page, "#content > h1 > .note, .fullTree, .inheritanceTree, p.tag_title:has(+ ul.overload)"
    )
    heading = page.css_first("#content > h1")
    owner = _TITLE.match(tree.words(heading))
    if heading is not None and owner:
        define(heading, [owner[2]], "module" if owner[1] == "Module" else "class")
    for constant in page.css("dl.constants > dt"):
        checkpoint()
        short, value = (constant.id or "").rpartition("-")[0], tree.next_element(constant)
        line = tree.new_element(
            constant, "p", f"{short} = {tree.words(value)}", id=constant.id or ""
        )
        define(line, [f"{owner[2]}::{short}" if owner else short], "constant")
        text = "".join(part.html or "" for part in tree.elements(constant))
        tree.rewrite(constant, f'<div class="method_details">{line.html}{text}</div>')
    for head in page.css("h3.signature"):
        checkpoint()
        for overload in head.css(".overload"):
            overload.insert_after(tree.LINE_BREAK)
        for mark in head.css("sup"):
            mark.unwrap()
        aliases = [tree.words(alias) for alias in head.css(".aliases .names > span")]
        if note := head.css_first(".aliases"):
            head.insert_after(tree.new_element(head, "p", tree.words(note)))
            note.decompose(recursive=False)
        name = tree.words(head.css_first("strong"))
        if name.startswith("@"):  # in a guide
            define(head, [name], "tag")
        elif owner and head.parent:
            _define_method(head, owner[2], [name, *aliases])
    for since in page.css("p.tag_title:has(+ ul.since)"):
        if versions := tree.next_element(since):
            since.replace_with(tree.new_element(since, "p", f"Since: {tree.words(versions)}"))
            versions.decompose(recursive=False)
    # What a class inherits and includes would stand before its own words.
    box, tags = page.css_first(".box_info"), page.css_first("#content > .docstring + .tags")
    if box is not None and tags is not None:
        tags.insert_after(box)
        box.decompose(recursive=False)
    label_fields(page, ".box_info > dl")


def _define_method(head: LexborNode, owner: str, defined: list[str]) -> None:
    """Mark a signature as defining a method under all of its names.

    An attribute's writer is among them. It has only an anchor, before its reader.
    """
    holder = head.parent or head
    before = tree.previous_element(holder)
    writers = [before, before and tree.previous_element(before)]
    defined += [
        name
        for node in writers
        if (name := tree.attribute(node, "id").partition("-")[0]).endswith("=")
    ]
    prefix = owner + ("." if tree.words(head).startswith(".") else "#")
    define(head, [prefix + name for name in defined], "method")
    for overload in holder.css(".overload_item > .signature"):
        define(overload, [prefix + defined[0]], "method")


_DIALECT = Dialect(
    main=("#content",),
    drop=(
        "table.source_code, ul.summary, p.inherited, h3.inherited, "
        "#content > h2, .method_details_list > h2, .attr_details > h2, dl.constants > dd, #toc"
    ),
    sections=".method_details, dl.constants, ul.overload, li.overload_item",
    boxes=".docstring, .tags",
    notes="div.note, p.note",
    labels=".tag_title, .example_title, .tags h4, .tags h5",
    signatures="h3.signature",
    deprecations=".note.deprecated",
    summaries="#subclasses, p.children",
    language="ruby",
    steps=(_prepare, promote_bold_lines),
)


def _detect(start: Start, reader: Reader) -> Detection | None:
    top_link = signs.find(start, r"""\brelpath = '([./]*)'""")
    if top_link is None and signs.find(start, r'(id="full_list_nav"|href="css/full_list\.css")'):
        top_link = ""
    if top_link is None or signs.find(start, r"(class_list\.html|yardoc\.org)") is None:
        return None
    return Detection(
        signs.root(start, top_link),
        "the page has YARD's variables",
        *signs.project_and_version(start),
        is_named=True,
    )


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    objects_listed = [*_listed("class", site, reader), *_listed("method", site, reader)]
    entries = [
        Entry(found[1], found[2], url, _DOMAIN)
        for url, title in objects_listed
        if (found := re.fullmatch(r"(\S+) \((class|module|method)\)", title))
    ]
    guides = [Entry(title, "page", url, priority=0) for url, title in _listed("file", site, reader)]
    # Constants are only on their owner's page, and Ruby makes many a method at run time.
    return Catalogue([*entries, *guides], [""], members=True, language=_LANGUAGE)


def _listed(kind: str, site: Detection, reader: Reader) -> Iterator[tuple[str, str]]:
    """Yield the URL and the title of each link in the list of classes, methods or files."""
    if not (download := reader.get(file := f"{kind}_list.html")) and kind != "file":
        reader.warn("missing-inventory", f"{site.root} has no {file}, so few names are known.")
    for url, title in _LISTED.findall(text_of(download)):
        yield unescape(url), unescape(title)


def _refine(page: Page, site: Detection, html: str) -> Page:
    """Note the signature, the bases and the mixins of the class that a page is about."""
    owner, *rest = page.units
    if owner.name:
        owner = owner._replace(signature=f"{owner.role} {owner.name}")
    stated = "".join(re.findall(r"(?s)<dt>(?:Inherits|Includes):</dt>(.*?)(?:<ul|</dd>)", html))
    bases = [urls.join(page.url, link) for link in re.findall(r'href="([^"#]+)"', stated)]
    return reference_pages.with_owner(page, owner, rest, Ancestry(bases))


PROCESSOR = Processor(
    description="YARD, through its lists of classes, methods and files",
    detect=_detect,
    catalogue=_catalogue,
    split=reference_pages.splitter(_DIALECT, _refine, listings=_LISTING),
    order=55,
)
