"""Walking a page's blocks, and writing each as Markdown."""

import itertools
import re
from collections.abc import Callable

from selectolax.lexbor import LexborNode

from docpeek.plugin import Page, checkpoint
from docpeek.plugin.markdown import code_block, code_span, plain_line
from docpeek_processors.toolkit.html import code, tables
from docpeek_processors.toolkit.html.dialect import NAME, ROLE, Dialect
from docpeek_processors.toolkit.html.inline import INLINE_TAGS, Inliner
from docpeek_processors.toolkit.html.output import Output, broken_lines
from docpeek_processors.toolkit.html.tree import (
    HEADINGS,
    PERMALINK_SIGNS,
    attribute,
    classes,
    definitions_in,
    elements,
    next_element,
    words,
)
from docpeek_processors.toolkit.outline import OPENER, SIGNATURE, OpenUnit, Outline

_ALARMS = re.compile(r"warning|caution|danger")
_PLAIN_LISTS = {
    "simple",
    "docutils",
    "glossary",
    "field-list",
    "option-list",
    "citation",
    "footnote",
}


class Writer:
    def __init__(
        self,
        inliner: Inliner,
        marks: dict[int, str],
        permalinks: set[str],
        dialect: Dialect,
        outline: Outline,
    ) -> None:
        self._inliner, self._marks, self._permalinks = inliner, marks, permalinks
        self._dialect, self._outline = dialect, outline
        self._outline.pending = inliner.passed
        self._output = Output(self._outline)
        self._open_ended: OpenUnit | None = None  # the last object whose text follows its list
        self._handlers: dict[str, Callable[[LexborNode], None]] = {
            **dict.fromkeys((*HEADINGS, "object_headings"), self._heading),
            **dict.fromkeys(("labels", "summary", "caption"), self._label),
            **dict.fromkeys(("ul", "ol"), self._list),
            **dict.fromkeys(("blockquote", "notes"), self._quotation),
            **dict.fromkeys(("boxes", "details"), self._box),
            "sections": self._section,
            "openers": self._opener,
            "summaries": self._summary,
            "deprecations": self._deprecation,
            "signatures": self._signature,
            "declarations": self._declaration,
            "formulas": self._formula,
            "pre": self._code,
            "dl": self._definitions,
            "table": self._table,
            "hr": lambda _: None,
        }

    def write(self, main: LexborNode) -> Page:
        outer: LexborNode | None = main
        while outer is not None and outer.is_element_node:  # a link to a wrapper means the page
            self._inliner.passed += filter(None, [outer.id])
            outer = outer.parent
        self._flow(main)
        return self._outline.page(self._inliner.url)

    def _flow(self, node: LexborNode) -> None:
        """An element's content: each run of inline nodes is a paragraph."""
        self._inliner.descend(1)
        run: list[LexborNode] = []
        for child in node.iter(include_text=True):
            if (text := child.text_content) is not None:
                if run or (text and not text.isspace()):
                    run.append(child)
                continue
            tag = child.tag or "-"
            if tag[0] == "-" or (tag in INLINE_TAGS and child.mem_id not in self._marks):
                run.append(child)
                continue
            if run:
                self._output.paragraph(self._inliner.run(run))
                run = []
            self._block(child, tag)
        if run:
            self._output.paragraph(self._inliner.run(run))
        self._inliner.descend(-1)

    def _block(self, node: LexborNode, tag: str) -> None:
        checkpoint()
        if self._note_anchor(node) and (label := self._inliner.footnotes.get(node.id or "")):
            self._footnote(node, label)
        else:
            self._handlers.get(self._marks.get(node.mem_id, tag), self._flow)(node)

    def _note_anchor(self, node: LexborNode) -> bool:
        names = self._inliner.anchors.get(node.mem_id, ())
        self._inliner.passed += names
        return bool(names)

    def _section(self, node: LexborNode) -> None:
        with self._outline.scope(sealed=False):
            self._flow(node)

    def _box(self, node: LexborNode) -> None:
        checkpoint()
        with self._outline.scope(sealed=True):
            self._flow(node)

    def _quotation(self, node: LexborNode) -> None:
        with self._output.indent("> ", "> "):
            self._box(node)

    def _summary(self, node: LexborNode) -> None:
        with self._outline.scope(sealed=True):
            self._outline.open(OpenUnit(0, "Summary", node.id or "", "listing"))
            self._handlers.get(node.tag or "", self._flow)(node)

    def _deprecation(self, node: LexborNode) -> None:
        unit, start = self._outline.current, len(self._outline.lines)
        self._quotation(node)
        if unit:
            lines = (plain_line(line.lstrip("> ")) for line in self._outline.lines[start:])
            note = " ".join(filter(None, lines))
            unit.deprecation = re.sub(r"^Deprecated (?=[A-Z])", "Deprecated: ", note)

    def _footnote(self, node: LexborNode, label: str) -> None:
        with self._output.indent(f"[^{label}]: ", "    "):
            self._box(node)

    def _label(self, node: LexborNode) -> None:
        if node.tag == "summary" and node.css_first(", ".join(HEADINGS)) is not None:
            self._flow(node)
        elif text := " ".join(self._inliner.children(node, "**").split()):
            # A note with a title of its own shows that it is a warning only by its colour.
            alarm = (
                node.parent is not None
                and self._marks.get(node.parent.mem_id) == "notes"
                and _ALARMS.search(attribute(node.parent, "class"))
            )
            kind = f"{alarm[0].title()}: " if alarm and not _ALARMS.search(text.lower()) else ""
            text = re.sub(r"^\*\*(.+)\*\*$", r"\1", text)  # as Markdown in a tag may be
            self._output.block([f"**{kind}{text}**"])

    def _code(self, node: LexborNode) -> None:
        self._inliner.note_anchors(node)
        for listing in code.listings_in(node):
            if text := code.code_text(listing):
                self._output.block(code_block(text, code.language(listing)))

    def _formula(self, node: LexborNode) -> None:
        if lines := [line for line in node.text().split("\n") if line.strip()]:
            self._output.block(["$$", *lines, "$$"])

    def _declaration(self, node: LexborNode) -> None:
        if text := code.code_text(node).replace("\xa0", " "):
            self._output.block(code_block(text, self._dialect.language))
            if unit := self._outline.current:
                unit.declarations.append(text)

    def _list(self, node: LexborNode) -> None:
        start = attribute(node, "start")
        number = int(start) if re.fullmatch(r"[0-9]{1,8}", start) else 1
        for item in elements(node):
            if item.tag != "li" or item.id in self._inliner.footnotes:
                self._block(item, item.tag or "")
                continue
            marker = f"{number}. " if node.tag == "ol" else "- "
            number += 1
            self._note_anchor(item)
            with self._output.indent(marker, " " * len(marker), is_item=True):
                self._box(item)

    def _table(self, node: LexborNode) -> None:
        for caption in elements(node, "caption"):
            self._label(caption)
        if node.css_first("pre, td table, td h1, td h2, td h3") is None:
            for number, row in enumerate(tables.grid(node, self._inliner)):
                self._inliner.passed += row.anchors
                self._output.block([row.line], adjoins=bool(number))
            return
        # A Markdown cell holds one line. These rows become list items, so that code stays code.
        rows = tables.rows_of(node)
        is_column = all(len(elements(row)) < 2 for row in rows)
        is_layout = len(rows) == 1 or is_column or node.css_first("h1, h2") is not None
        for cells in rows:
            if is_layout:
                self._flow(cells)
                continue
            with self._output.indent("- ", "  ", is_item=True):
                self._block(cells, "tr")

    def _heading(self, node: LexborNode) -> None:
        for link in node.css("a"):
            if link.text().strip() in PERMALINK_SIGNS:
                self._note_anchor(link)
                link.decompose(recursive=False)
        text = " ".join(self._inliner.children(node, "link").split())
        if text:
            rank = int(node.tag[1]) if node.tag in HEADINGS else 6
            unit = OpenUnit(rank, self._title(node), node.id or "")
            if self._marks.get(node.mem_id) == "object_headings":
                unit.signature = "\n".join(broken_lines(node.text()))
            self._begin(_as_defined(unit, [node]), [text])

    def _title(self, node: LexborNode) -> str:
        return words(node)

    def _opener(self, node: LexborNode) -> None:
        self._outline.close(OPENER)
        self._outline.open(OpenUnit(OPENER, (node.id or "").removeprefix("module-"), node.id or ""))
        self._flow(node)

    def _signature(self, node: LexborNode) -> None:
        self._begin_object([node])

    def _begin_object(self, heads: list[LexborNode]) -> OpenUnit | None:
        for head in heads:
            self._inliner.note_anchors(head)
        # A value that is shown further down leaves its equals sign behind.
        lines = [line.removesuffix(" =") for head in heads for line in broken_lines(head.text())]
        if not lines:
            return None
        unit = OpenUnit(SIGNATURE, lines[0], _first_id(heads), "object", "\n".join(lines))
        self._begin(_as_defined(unit, heads), [code_span(line) for line in lines])
        return unit

    def _begin(self, unit: OpenUnit, headings: list[str]) -> None:
        """Write a unit's heading. Its level follows the nesting, whatever the page's tags say."""
        outline = self._outline
        marks = "#" * min(6, outline.close(unit.rank) + 1)
        permalink = next((name for name in outline.pending if name in self._permalinks), "")
        unit.anchor = permalink or unit.anchor or "".join(outline.pending[-1:])
        unit.start = self._output.block([f"{marks} {heading}" for heading in headings])
        unit.body = len(outline.lines)
        outline.open(unit)

    def _definitions(self, node: LexborNode) -> None:
        kinds = set(classes(node))
        defines_objects = self._dialect.object_lists and bool(kinds) and not kinds & _PLAIN_LISTS
        for terms, bodies in definitions_in(node):
            checkpoint()
            first = _first_id(terms)
            if label := self._inliner.footnotes.get(first):
                self._inliner.passed.append(first)
                for body in bodies:
                    self._footnote(body, label)
            elif any(NAME in term.attrs for term in terms):
                with self._outline.scope(sealed=False):
                    self._begin_object(terms)
                    self._bodies(bodies)
            elif defines_objects:
                self._object(node, terms, bodies, is_linkable=bool(first))
            elif first and "citation" not in kinds:
                with self._outline.scope(sealed=False):
                    headings = [" ".join(self._term(term, "link").split()) for term in terms]
                    self._begin(OpenUnit(SIGNATURE, words(terms[0]), first, "term"), headings)
                    self._bodies(bodies)
            elif "field-list" in kinds:
                for term in terms:
                    self._label(term)
                self._bodies(bodies)
            else:
                with self._output.indent("- ", "  ", is_item=True):
                    self._output.paragraph(", ".join(self._term(term).strip() for term in terms))
                    self._bodies(bodies)

    def _term(self, term: LexborNode, within: str = "") -> str:
        self._note_anchor(term)
        return self._inliner.children(term, within)

    def _bodies(self, bodies: list[LexborNode]) -> None:
        for body in bodies:
            self._note_anchor(body)
            self._box(body)

    def _object(
        self, node: LexborNode, terms: list[LexborNode], bodies: list[LexborNode], is_linkable: bool
    ) -> None:
        is_empty = not any(body.text().strip() for body in bodies)
        if not is_linkable:  # no URL leads here, so it stays a part of the unit around it
            if not is_empty:
                self._outline.close(SIGNATURE)
            lines = [code_span(line) for term in terms for line in broken_lines(term.text())]
            self._output.paragraph("\u2028".join(lines))
            self._bodies(bodies)
        elif is_empty or _text_follows(node, bodies):
            # Django and the Linux kernel put the text after the list, so the unit stays open.
            previous, written = self._open_ended, len(self._outline.lines)
            self._open_ended = self._begin_object(terms)
            if previous and previous.body == written and is_empty:
                previous.shares = self._open_ended
            self._bodies(bodies)
        else:
            with self._outline.scope(sealed=False):
                self._begin_object(terms)
                self._bodies(bodies)


def _as_defined(unit: OpenUnit, heads: list[LexborNode]) -> OpenUnit:
    """With the names and the role that a step has found for it."""
    names = (name for head in heads for name in attribute(head, NAME).split("\n") if name)
    unit.names = list(dict.fromkeys(names))
    unit.role = next(filter(None, (attribute(head, ROLE) for head in heads)), unit.role)
    return unit


def _first_id(nodes: list[LexborNode]) -> str:
    if nodes and (own := nodes[0].id):
        return own
    inner = (node.css_first("[id], a[name]") for node in nodes)
    names = (
        attribute(node, "id") or attribute(node, "name") for node in itertools.chain(nodes, inner)
    )
    return next(filter(None, names), "")


def _text_follows(node: LexborNode, bodies: list[LexborNode]) -> bool:
    """Whether a C object has only its summary in the list, and bold-titled parts after it."""
    if not {"c", "cpp"} & set(classes(node)) or len(elements(bodies[0])) > 1:
        return False
    after = next_element(node)
    bold = after.css_first("p > strong") if after is not None else None
    return bold is not None and words(bold) == words(bold.parent)
