"""Javadoc's markup. Up to Java 14, class names are in camel case and sections are lists."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek_processors.toolkit.html import objects, tree
from docpeek_processors.toolkit.html.dialect import Dialect

_MEMBER_HEADINGS = (
    "section.details > ul > li > section > h2, section.detail > h3, section.details section > h2, "
    "div.details li.blockList > :is(h3, h4)"
)


def _tidy(page: LexborHTMLParser) -> None:
    title = page.css_first("div.header > .title")
    if page.css_first(".type-signature, div.description, .class-description") is not None:
        # The members follow in full.
        tree.remove(page, "section.summary, div.summary, .inheritance")
    tree.remove(page, _MEMBER_HEADINGS)
    if title is not None and title.tag != "h1":
        tree.rewrite(title, f"<h1>{title.inner_html}</h1>")
    # What a type implements, and what extends it, would stand before its own words.
    for relatives in page.css(":is(.class-description, div.description li) > dl:has(~ hr)"):
        if holder := relatives.parent:
            holder.insert_child(relatives)
            relatives.decompose(recursive=False)
    for table in page.css(".summary-table"):
        _as_list(table)
    objects.label_fields(
        page, "dl.notes, :is(li.blockList, section.detail, section.description) > dl"
    )


def _as_list(grid: LexborNode) -> None:
    items: list[str] = []
    for cell in (cell for cell in tree.elements(grid) if "table-header" not in tree.classes(cell)):
        is_first = "col-first" in tree.classes(cell) or not items
        items += ["<li>" * is_first + f"{cell.inner_html} "]
    tree.rewrite(grid, f"<ul>{''.join(items)}</ul>")


DIALECT = Dialect(
    main=("main", "body"),
    drop=(
        ".topNav, .bottomNav, .subNav, .legalCopy, .sub-title, .subTitle, .table-tabs, .tabEnd, "
        ".header > .docSummary, .header > .docSummary + p, a.anchor-link"
    ),
    sections=(
        "section, ul.blockList, ul.blockListLast, li.blockList, ul.details-list, ul.member-list, "
        "ul.summary-list, :is(ul.details-list, ul.member-list, ul.summary-list) > li"
    ),
    boxes=".block",
    notes=".preview-block, .restricted-block",
    labels=".caption",
    signatures=".member-signature, .memberSignature, div.details li.blockList > pre",
    declarations=(
        ".type-signature, .package-signature, .module-signature, "
        "div.description li.blockList > pre, section.description > pre"
    ),
    deprecations=".deprecation-block, .deprecationBlock, .block:has(> .deprecatedLabel)",
    summaries="section.summary, table.typeSummary, .overviewSummary, #all-packages-table",
    language="java",
    steps=(_tidy,),
)
