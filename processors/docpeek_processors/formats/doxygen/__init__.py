"""The processor for Doxygen's HTML.

Doxygen lays out signatures and summaries as tables, so most of this module rewrites its markup.
`lists` reads its names.
"""

import re
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import (
    Ancestry,
    Detection,
    Page,
    Processor,
    Reader,
    Start,
    Unit,
    checkpoint,
    lazy_pattern,
    urls,
)
from docpeek_processors.formats.doxygen import lists
from docpeek_processors.toolkit import reference_pages
from docpeek_processors.toolkit.html import signs, tree
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.html.steps import as_object, define, label_fields

_NOTES = "dl:is(.note, .warning, .attention, .important, .remark, .pre, .post, .bug, .todo)"
_FIELDS = ":is(.params, .tparams, .retval, .exception)"
_NAME_CELL = ":is(.memItemRight, .memTemplItemRight)"
# The name at the end of a declaration: `ns::Widget::size` in `int ns::Widget::size[3]`
_NAME = lazy_pattern(r"(?<![~\w])((?:[~\w]++(?:::|\.))*(?:operator\b.*|[~\w]++))(?:\[.*\])?$")
# By a pattern for a group's heading, the role of the members below it
_ROLES = {
    "constructor": "constructor",
    "member function": "method",
    "function": "function",
    "typedef": "type",
    "enum": "enum",
    "macro": "macro",
    "propert": "property",
    "member data|field|attribute": "field",
    "variable": "variable",
}

# Doxygen's version, in the generator tag or in a comment
_VERSION = r"""(?:content="|<!-- [\w ]{0,30})Doxygen (\d+\.\d+(?:\.\d+)?)"""
# The `../../` before one of Doxygen's own files
_ROOT = r"""(?:src|href)="((?:\.\./)*)(?:doxygen\.css|tabs\.css|dynsections\.js|jquery\.js)\""""
# The pages that only list others, or show source code
_LISTING = (
    r"(_source|-members)\.html$|(^|/)(dir_\w+|annotated|classes|hierarchy|inherits|files|modules"
    r"|topics|pages|namespaces|(functions|globals|namespacemembers)(_\w+)?|deprecated|todo"
    r"|doxygen_crawl|graph_legend)\.html$"
)
# The link in a heading such as "Public Member Functions inherited from Base"
_BASE = r'class="inherit_header.{0,500}?<a class="el" href="([^"#]+)"'


def _prepare(page: LexborHTMLParser) -> None:
    """Rewrite a page's tables and headings as the objects, lists and signatures that they stand
    for.
    """
    if (contents := page.css_first("div.contents")) is None or contents.first_child is None:
        return
    tree.remove(page, ".ingroups, .headertitle .mlabels, .ttc, span.lineno, h2.memtitle")
    if title := tree.words(page.css_first(".headertitle .title")):
        contents.first_child.insert_before(tree.new_element(contents, "h1", title))
    _put_description_first(contents)
    _define_enumerators(contents)
    for table in contents.css("table.memberdecls"):
        _replace_summary(table, contents)
    for head in contents.css(".compoundTemplParams, .textblock > h3:first-child:has(br)"):
        head.inner_html = escape(_compact(head.text()))
        head.attrs["class"] = "compoundTemplParams"
    role = ""
    for node in contents.css("h2.groupheader, div.memproto"):
        if node.tag == "h2":
            role = _role_under(node)
        else:
            _write_signature(node, role)
    for link in contents.css("a[href*='_source.html'], a[href^='deprecated.html']"):
        link.unwrap()
    label_fields(page, f"dl.section:not({_NOTES}), dl{_FIELDS}")
    for table in contents.css(f"table{_FIELDS}"):
        tree.rewrite(table, f"<ul>{''.join(map(_as_item, table.css('tr')))}</ul>")


def _as_item(row: LexborNode) -> str:
    """Return a row of a table of parameters as a list's item."""
    *names, text = [html for cell in tree.elements(row) if (html := cell.inner_html)] or [""]
    return f"<li><code>{' '.join(names)}</code>: {text}" if names else f"<li>{text}"


def _put_description_first(contents: LexborNode) -> None:
    """Remove the brief text that the description repeats, and the list of source files."""
    if (text := contents.css_first("div.contents > .textblock:is(h2 + *)")) is not None:
        for brief in tree.elements(contents, "p"):
            tree.remove(brief, "a[href$='#details']")
            if tree.words(brief).startswith("#include"):
                text.insert_child(brief)
            if tree.words(brief) in tree.words(text):
                brief.decompose(recursive=False)
    rule = next(reversed(tree.elements(contents, "hr")), None)
    files = rule and tree.next_element(rule)
    if rule and rule.next and files and files.tag == "ul" and not tree.next_element(files):
        for node in (rule.next, files):
            node.decompose(recursive=False)


def _define_enumerators(contents: LexborNode) -> None:
    """Turn each table of enumerators into objects. Their values are only in the summary."""
    summaries = " ".join(cell.text() for cell in contents.css(".memItemRight:has(br)"))
    values = dict(re.findall(r"(\w+) (= [^,}]*[^,}\s])", " ".join(summaries.split())))
    for table in contents.css("table.fieldtable:not(:has(td.fieldtype))"):
        rows = []
        for cell in table.css("td.fieldname"):
            checkpoint()
            name, text = tree.words(cell), tree.next_element(cell)
            anchor = tree.attribute(cell.css_first("[id]"), "id")
            signature = f"{name} {values.get(name, '')}"
            rows.append(as_object(name, "enumerator", signature, anchor, tree.inner(text)))
        tree.rewrite(table, "".join(rows))


def _replace_summary(table: LexborNode, contents: LexborNode) -> None:
    """Replace a table that sums up members by what is nowhere else on the page.

    That is its links to other pages, and the members that have no text but their row's.
    """
    role, items, members = _role_under(table.css_first("tr.heading")), [], []
    rows = table.css("tr[class^=memitem]:not(.inherit)")
    for row in (row for row in rows if row.css_matches(_NAME_CELL)):
        checkpoint()
        after, anchor = tree.next_element(row), tree.classes(row)[0].partition(":")[2]
        summary = after.css_first(".mdescRight") if after is not None else None
        if summary is not None:
            tree.remove(summary, "a[href*='#']:not(.el)")  # "More..."
        text = tree.inner(summary)
        link = row.css_first(f"{_NAME_CELL} > a[href]")
        if anchor and any(node.id == anchor for node in _anchors_beside(row)):
            name = tree.words(row.css_first(f"{_NAME_CELL} > :is(a, b)"))
            members.append(as_object(name, role, _compact(row.text()), anchor, text))
        elif link is not None and "#" not in tree.attribute(link, "href"):
            items.append(f"<li>{link.html}{': ' * bool(text.strip())}{text}")
    table.decompose(recursive=False)
    holder = tree.new_element(contents, "div")
    links = f'<ul class="compounds">{"".join(items)}</ul>' if items else ""
    holder.inner_html = "".join(members) + links
    contents.insert_child(holder)


def _anchors_beside(row: LexborNode) -> list[LexborNode]:
    """Return the anchors of a summary's row. A template's are in a row of their own, above."""
    above = tree.previous_element(row)
    return [*row.css("[id]"), *(above.css(".memTemplParams [id]") if above is not None else ())]


def _role_under(heading: LexborNode | None) -> str:
    """Return the role of the members that a heading introduces."""
    title = tree.words(heading).lower()
    return next((role for words, role in _ROLES.items() if re.search(words, title)), "member")


def _write_signature(prototype: LexborNode, role: str) -> None:
    """Replace the table of a member's prototype by a signature that defines the member."""
    checkpoint()
    head = lists.strip_templates(tree.words(prototype.css_first("td.memname")))
    head = re.sub(r"^(#define|using) (\S+).*", r"\2", head).partition(" = ")[0]
    pointer = re.search(r"\([\w ]*\* ?([\w:]+) ?\)", head)  # a type of function
    name = pointer or _NAME.search(head.strip())
    labels = ", ".join(map(tree.words, prototype.css(".mlabel")))
    parts = (_compact(node.text()) for node in prototype.css(".memtemplate, table.memname"))
    signature = tree.LINE_BREAK.join(parts) + f" [{labels}]" * bool(labels)
    line = tree.new_element(prototype, "p", signature)
    define(line, [name[1]] if name else [], role)
    prototype.replace_with(line)


def _compact(signature: str) -> str:
    """Return a signature without the spaces that only the table's layout put there."""
    return re.sub(
        r"(?<=[(<]) (?!\()|(?<!operator) (?=[,)>])|(?<=\w) (?=\((?!\*))",
        "",
        " ".join(signature.split()),
    )


_DIALECT = Dialect(
    main=("div.contents",),
    drop="h2.groupheader, .dynheader, .dyncontent, div.toc, p.definition, p.reference, .levels",
    sections="div.memitem, section",
    boxes="div.textblock, div.memdoc",
    notes=_NOTES,
    labels=f":is({_NOTES}, dl.deprecated) > dt",
    declarations=".compoundTemplParams",
    deprecations="dl.deprecated",
    summaries="ul.compounds",
    language="cpp",
    steps=(_prepare,),
)


def _detect(start: Start, reader: Reader) -> Detection | None:
    if not (version := signs.find(start, _VERSION)):
        return None
    is_recent = [int(part) for part in version.split(".")] >= [1, 9, 8]
    return Detection(
        signs.root(start, signs.find(start, _ROOT) or ""),
        f"the page says that Doxygen {version} generated it",
        (signs.find(start, r'id="projectname">(?:<a [^<>]*>)?([^<]*)') or "").strip(),
        (signs.find(start, r'id="projectnumber">([^<]*)') or "").strip(),
        {lists.GROUPS: "topics.html" if is_recent else "modules.html"},
        is_named=True,
    )


def _refine(page: Page, site: Detection, html: str) -> Page:
    """Name the class or namespace that a page is about, its members and its bases."""
    owner, *rest = page.units
    owner = owner._replace(anchor="")  # its ID is the same whichever list names the page
    is_guide = "<!-- PageDoc -->" in html  # whose file may well be called `structure.html`
    if (role := lists.role_at(page.url)) in lists.COMPOUNDS and not is_guide:
        name = lists.strip_templates(owner.title).partition(" ")[0]
        owner = owner._replace(name=name, role=role, signature=owner.signature or f"{role} {name}")
        rest = [_as_member(name, unit) if unit.name else unit for unit in rest]
    bases = [urls.join(page.url, link) for link in dict.fromkeys(re.findall(_BASE, html))]
    return reference_pages.with_owner(page, owner, rest, Ancestry(bases))


def _as_member(owner: str, unit: Unit) -> Unit:
    """Return a unit named as a member of `owner`. Its signature may have no scope, or a base's."""
    short = re.sub(r"^(\w+(::|\.))+", "", unit.name)
    return unit._replace(name=f"{owner}{'.' if '.' in owner else '::'}{short}")


PROCESSOR = Processor(
    description="Doxygen, through its lists of classes and pages and its search index",
    detect=_detect,
    catalogue=lists.catalogue,
    catalogue_for=lists.catalogue_for,
    search_index=lists.search_index,
    split=reference_pages.splitter(_DIALECT, _refine, listings=_LISTING),
    order=52,
)
