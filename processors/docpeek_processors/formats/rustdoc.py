"""The processor for rustdoc. A site is one crate, and its root is the crate's folder."""

import dataclasses
import re
from collections.abc import Iterator
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import (
    Ancestry,
    Catalogue,
    Detection,
    Entry,
    Language,
    Page,
    Processor,
    ProcessorInavailability,
    Reader,
    Start,
    Unit,
    checkpoint,
    urls,
)
from docpeek_processors.toolkit import reference_pages
from docpeek_processors.toolkit.data import json_after, parsing
from docpeek_processors.toolkit.html import signs, tree
from docpeek_processors.toolkit.html.dialect import Dialect

# The roles that differ from rustdoc's own word for a kind of item
_ROLES = {
    "fn": "function",
    "tymethod": "method",
    "structfield": "field",
    "associatedtype": "type",
    "associatedconstant": "constant",
    "attr": "attribute",
}
# The crate's version in the sidebar
_VERSION = r'class="(?:block )?version">(?:<div[^<>]*></div>)?(?:<p>)?(?:Version )?([^<\s]+)'
_CRATES = r'href="(crates\.js)"'
# An item's page, such as `collections/struct.HashMap.html`: its modules, kind and name
_ITEM_FILE = r"(?:(.*)/)?([a-z]+)\.([^./]+)\.html"
# A member's anchor, such as `method.len-1` or `variant.Move.field.x`: its variant, kind and name
_MEMBER = (
    r"(?:variant\.(\w+)\.)?(method|tymethod|structfield|field|variant|associated\w+)\.(\w+)"
    r"(?:-\d+)?"
)
# A name on a module's page. all.html has no trace of a module that holds only re-exports.
_REEXPORT_OR_MODULE = r'(?:id="reexport\.|class="mod" href=")(\w+)'


def _prepare(page: LexborHTMLParser) -> None:
    """Put `where` clauses and attributes on lines of their own, and spell out stability badges."""
    for clause in page.css(".code-header .where, .code-header .code-attribute"):
        if "where" in tree.classes(clause):
            clause.insert_before(tree.LINE_BREAK)
        else:
            clause.insert_after(tree.LINE_BREAK)
    for clause in page.css("pre .where"):
        clause.insert_before("\n")
    # The version is a bare number in the margin; its tooltip says what it means.
    declaration = page.css_first("pre.item-decl")
    for badge in page.css(".since"):
        checkpoint()
        holder = badge.parent if "rightside" not in tree.classes(badge) else badge
        is_item = holder is not None and "sub-heading" in tree.classes(holder)
        place = declaration if is_item else _header_after(holder)
        if place is not None and (title := tree.attribute(badge, "title")).startswith("Stable"):
            place.insert_after(title.partition(",")[0] + ".")
    for badge in page.css(".stab"):
        badge.insert_before(" ")


def _header_after(margin: LexborNode | None) -> LexborNode | None:
    """Return the header of the member that a margin belongs to. A link or two may stand between."""
    for _ in range(4):
        margin = tree.next_element(margin) if margin is not None else None
        if "code-header" in tree.classes(margin):
            return margin
    return None


_DIALECT = Dialect(
    main=("#main-content",),
    drop=(
        "a.src, a.anchor, a.doc-anchor, a.tooltip, summary.hideme, rustdoc-toolbar, .rightside, "
        ".sub-heading, .out-of-band, .rustdoc-breadcrumbs, .emoji, .test-arrow, "
        ".scraped-example-list, "
        "#synthetic-implementations, #synthetic-implementations-list, "
        "#blanket-implementations, #blanket-implementations-list"
    ),
    sections="details.toggle:not(.top-doc)",
    boxes=".docblock, .impl-items, .sub-variant",
    notes=".warning, .item-info .stab",
    labels=".sub-variant > h4",
    signatures=".code-header, span.section-header",
    declarations="pre.item-decl",
    language="rust",
    steps=(_prepare,),
)


def _detect(start: Start, reader: Reader) -> Detection | None:
    crate = signs.find(start, r'(?:name|id)="rustdoc-vars"[^<>]*data-current-crate="([^"]+)"')
    if not crate:
        return None
    return Detection(
        signs.root(start, f"{signs.find(start, signs.value('data-root-path')) or ''}{crate}"),
        f"the page has rustdoc's variables, for the crate {crate}",
        crate,
        signs.find(start, _VERSION) or "",
        {"suffix": signs.find(start, signs.value("data-resource-suffix")) or ""},
    )


def _probe(start: Start, reader: Reader) -> Detection | None:
    """Return the site for a folder of `cargo doc`, which has no front page but lists its crates.

    Raise `ProcessorInavailability` unless it holds exactly one.
    """
    is_likely = start.url.endswith("/") and (not start.page or signs.find(start, _CRATES))
    if not (download := is_likely and reader.index(f"{start.url}crates.js")):
        return None
    with parsing(download.url, reader):
        crates = [str(crate) for crate in json_after(download.text, "=")]
    if len(crates) != 1:
        raise ProcessorInavailability(
            f"{start.url} holds {len(crates)} crates ({', '.join(crates[:20])}). "
            "Add the name of one to the location.",
            start.url,
            "several-sites",
        )
    page = reader.page(f"{start.url}{crates[0]}/index.html")
    return _detect(Start(page.url, page), reader) if page else None


def _item(crate: str, path: str) -> tuple[str, str] | None:
    """Return the name and role of the item that the page at a path documents, if any."""
    path = unquote(path)
    if urls.page_key(path) != path or not path:
        return "::".join([crate, *filter(None, urls.page_key(path).split("/"))]), "module"
    if not (file := re.fullmatch(_ITEM_FILE, path)):
        return None
    modules = file[1].split("/") if file[1] else []
    return "::".join([crate, *modules, file[3]]), _ROLES.get(file[2], file[2])


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    """Return the crate's modules and items. Members are only on their owners' pages."""
    all_items = reader.page("all.html")
    if not all_items:
        reader.warn("missing-inventory", f"{site.root} has no all.html, so few items are known.")
    links = tree.parse(all_items).css("ul.all-items a, ul.docblock a") if all_items else []
    paths = [tree.attribute(link, "href") for link in links] + list(_sidebar(site, reader))
    folders = {path[: at + 1] for path in paths for at, mark in enumerate(path) if mark == "/"}
    paths = [f"{folder}index.html" for folder in sorted({"", *folders})] + paths
    items = ((_item(site.project, path), path) for path in dict.fromkeys(paths))
    entries = [Entry(*item, path, "rust") for item, path in items if item]
    return Catalogue(entries, members=True, language=Language(("::",)), lists_all=bool(all_items))


def _sidebar(site: Detection, reader: Reader) -> Iterator[str]:
    """Yield the paths in the crate's sidebar, which alone has keywords and empty modules."""
    file = f"sidebar-items{site.details['suffix']}.js"
    if (download := reader.index(file)) and "SIDEBAR_ITEMS" in download.text:
        with parsing(file, reader):
            for kind, names in json_after(download.text, "=").items():
                for name in (name if isinstance(name, str) else name[0] for name in names):
                    yield f"{name}/index.html" if kind == "mod" else f"{kind}.{name}.html"


def _refine(page: Page, site: Detection, html: str) -> Page:
    """Name the item that a page is about, and that item's members."""
    if not (item := _item(site.project, urls.relative(site.root, page.url) or "")):
        return page
    name, role = item
    owner, *rest = page.units
    # An item is its declaration and description. What follows are its members, each a unit.
    first = next((unit.start for unit in rest if unit.signature), owner.end)
    end = next((unit.start for unit in rest if unit.start <= first < unit.end), owner.end)
    owner = owner._replace(anchor="", name=name, role=role, end=end)
    ancestries = {"": _ancestry(owner, html)}
    return dataclasses.replace(page, units=[owner, *_members(name, rest)], ancestries=ancestries)


def _ancestry(item: Unit, html: str) -> Ancestry:
    """Return the names that an item has besides its units, and whether that is all of them.

    A page has an anchor for each name, also for those of re-exports and of blanket impls.
    """
    if item.role == "module":
        has_glob = bool(re.search(r"<code>pub use (?:(?!</code>).){0,2000}::\*;", html))
        return Ancestry((), not has_glob, re.findall(_REEXPORT_OR_MODULE, html))
    blanket = html.partition('id="blanket-implementations"')[2]
    shown = dict.fromkeys(re.findall(r'id="(?:method|associated\w+)\.(\w+)', blanket))
    hides_a_target = 'id="impl-Deref-' in html and 'id="deref-methods' not in html
    has_supertraits = item.role == "trait" and not re.match(r"[^{:]*\{", item.signature)
    is_alias = item.role == "type"
    return Ancestry((), not (hides_a_target or has_supertraits or is_alias), list(shown))


def _members(owner: str, units: list[Unit]) -> Iterator[Unit]:
    """Yield the units, with each member named after its owner, and with its trait's impl."""
    impl = None
    for unit in units:
        impl = unit if unit.anchor.startswith("impl-") else impl
        if not (unit.signature and (anchor := re.fullmatch(_MEMBER, unit.anchor))):
            yield unit
            continue
        name = "::".join(filter(None, [owner, anchor[1], anchor[3]]))
        if impl and unit.start < impl.end and " for " in (header := impl.title):
            # A page also shows other types' impls that mention it: `From<This> for That`.
            target = re.match(r"(?:&|'\w+ |mut |dyn )*(\w*)", header.rpartition(" for ")[2])
            if target and target[1] not in ("", owner.rpartition("::")[2]):
                name = ""
            unit = unit._replace(signature=f"{unit.signature}\n// in {header}")
        yield unit._replace(name=name, role=_ROLES.get(anchor[2], anchor[2]))


PROCESSOR = Processor(
    description="rustdoc's pages for one crate, docs.rs included, through all.html",
    detect=_detect,
    probe=_probe,
    catalogue=_catalogue,
    split=reference_pages.splitter(_DIALECT, _refine, finds_objects=False),
    order=10,
)
