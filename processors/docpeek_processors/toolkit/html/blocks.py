"""Writing a page's blocks as Markdown, and starting a unit at each heading and object."""

import itertools
import re
from collections.abc import Callable

from selectolax.lexbor import LexborNode

from docpeek.plugin import Page, checkpoint, lazy_pattern
from docpeek.plugin.markdown import code_block, code_span, plain_line
from docpeek_processors.toolkit.html import code_blocks, tables
from docpeek_processors.toolkit.html.dialect import NAME, ROLE, Dialect
from docpeek_processors.toolkit.html.inline import INLINE_TAGS, InlineWriter
from docpeek_processors.toolkit.html.tree import (
    HEADINGS,
    PERMALINK_SIGNS,
    attribute,
    classes,
    definitions_in,
    elements,
    next_element,
    rows_of,
    split_lines,
    words,
)
from docpeek_processors.toolkit.outline import OPENER, SIGNATURE, BlockOutput, OpenUnit, Outline

_WARNING_WORDS = lazy_pattern(r"warning|caution|danger")
# The classes of docutils' definition lists that define no objects.
_PLAIN_LISTS = set("simple docutils glossary field-list option-list citation footnote".split())
# What would turn a line of text into a heading, a list, a quotation, a rule or a table.
_BLOCK_START = lazy_pattern(r"\d{1,9}(?=[.)](?: |$))|(?=#+(?: |$)|[-+](?: |$)|>|\||[-=][-= ]*$)")


class BlockWriter:
    """A writer that walks a page's cleaned content and produces its Markdown and its units."""

    def __init__(
        self,
        inline: InlineWriter,
        kinds: dict[int, str],
        permalinks: set[str],
        dialect: Dialect,
        outline: Outline,
    ) -> None:
        """Prepare to write one page.

        `kinds` comes from `cleaning.block_kinds`. `permalinks` are the anchors that headings link
        to themselves by, which a unit prefers to its others.
        """
        self._inline, self._kinds, self._permalinks = inline, kinds, permalinks
        self._dialect, self._outline = dialect, outline
        self._outline.pending = inline.pending_anchors
        self._output = BlockOutput(outline)
        self._open_ended: OpenUnit | None = None  # the last object whose text follows its list
        # By an element's kind, or else by its tag. Any other element only holds more blocks.
        self._handlers: dict[str, Callable[[LexborNode], object]] = {
            **dict.fromkeys((*HEADINGS, "object_headings"), self._heading),
            **dict.fromkeys(("labels", "summary", "caption"), self._label),
            **dict.fromkeys(("ul", "ol"), self._list),
            **dict.fromkeys(("blockquote", "notes"), self._quotation),
            **dict.fromkeys(("boxes", "details"), self._box),
            "sections": self._section,
            "openers": self._opener,
            "summaries": self._summary,
            "deprecations": self._deprecation,
            "signatures": lambda node: self._begin_object([node]),
            "declarations": self._declaration,
            "formulas": self._formula,
            "pre": self._code,
            "dl": self._definitions,
            "table": self._table,
            "hr": lambda _: None,
        }

    def write(self, main: LexborNode) -> Page:
        """Return the page that the content makes."""
        outer: LexborNode | None = main
        while outer is not None and outer.is_element_node:  # a wrapper's ID means the page
            self._inline.pending_anchors += filter(None, [outer.id])
            outer = outer.parent
        self._contents(main)
        self._handlers.clear()  # their cycle would keep the page's tree until garbage is collected
        return self._outline.page(self._inline.url)

    def _contents(self, node: LexborNode) -> None:
        """Write an element's children. Each run of inline nodes is a paragraph."""
        self._inline.descend(1)
        run: list[LexborNode] = []
        for child in node.iter(include_text=True):
            if (text := child.text_content) is not None:
                if run or (text and not text.isspace()):
                    run.append(child)
                continue
            tag = child.tag or "-"
            if tag[0] == "-" or (tag in INLINE_TAGS and child.mem_id not in self._kinds):
                run.append(child)
                continue
            if run:
                self._paragraph(self._inline.run(run))
                run = []
            self._block(child, tag)
        if run:
            self._paragraph(self._inline.run(run))
        self._inline.descend(-1)

    def _block(self, node: LexborNode, tag: str) -> None:
        """Write one block element, with the handler for its kind or its tag."""
        checkpoint()
        if self._collect_anchor(node) and (label := self._inline.footnotes.get(node.id or "")):
            self._footnote(node, label)
        else:
            self._handlers.get(self._kinds.get(node.mem_id, tag), self._contents)(node)

    def _collect_anchor(self, node: LexborNode) -> bool:
        """Give an element's own anchors to the next line, and return whether it has any."""
        names = self._inline.anchors.get(node.mem_id, ())
        self._inline.pending_anchors += names
        return bool(names)

    def _paragraph(self, text: str) -> None:
        if lines := split_lines(text):
            self._output.block("  \n".join(map(_escape_block_start, lines)).split("\n"))

    def _section(self, node: LexborNode) -> None:
        """Write a wrapper at whose end the units that start inside it end."""
        with self._outline.scope(sealed=False):
            self._contents(node)

    def _box(self, node: LexborNode) -> None:
        """Write a wrapper whose headings do not end the units around it."""
        checkpoint()
        with self._outline.scope(sealed=True):
            self._contents(node)

    def _quotation(self, node: LexborNode) -> None:
        with self._output.indent("> ", "> "):
            self._box(node)

    def _summary(self, node: LexborNode) -> None:
        """Write a list of what is documented elsewhere, as a unit that is never searched."""
        with self._outline.scope(sealed=True):
            self._outline.open(OpenUnit(0, "Summary", node.id or "", "listing"))
            self._handlers.get(node.tag or "", self._contents)(node)

    def _deprecation(self, node: LexborNode) -> None:
        """Write a deprecation note, and record its text on the unit around it."""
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
        """Write a caption or a title in bold. It starts no section."""
        if node.tag == "summary" and node.css_first(", ".join(HEADINGS)) is not None:
            self._contents(node)
        elif text := " ".join(self._inline.children(node, "**").split()):
            # A note with a title of its own shows that it is a warning only by its colour.
            warning = (
                node.parent is not None
                and self._kinds.get(node.parent.mem_id) == "notes"
                and _WARNING_WORDS.search(attribute(node.parent, "class"))
            )
            is_named = _WARNING_WORDS.search(text.lower())
            kind = f"{warning[0].title()}: " if warning and not is_named else ""
            text = re.sub(r"^\*\*(.+)\*\*$", r"\1", text)  # as Markdown in a tag may be
            self._output.block([f"**{kind}{text}**"])

    def _code(self, node: LexborNode) -> None:
        self._inline.collect_anchors(node)
        for block in code_blocks.blocks_in(node):
            if text := code_blocks.code_text(block):
                self._output.block(code_block(text, code_blocks.language(block)))

    def _formula(self, node: LexborNode) -> None:
        if lines := [line for line in node.text().split("\n") if line.strip()]:
            self._output.block(["$$", *lines, "$$"])

    def _declaration(self, node: LexborNode) -> None:
        """Write a code block that is the signature of the current unit."""
        if text := code_blocks.code_text(node).replace("\xa0", " "):
            self._output.block(code_block(text, self._dialect.language))
            if unit := self._outline.current:
                unit.declarations.append(text)

    def _list(self, node: LexborNode) -> None:
        start = attribute(node, "start")
        number = int(start) if re.fullmatch(r"[0-9]{1,8}", start) else 1
        for item in elements(node):
            if item.tag != "li" or item.id in self._inline.footnotes:
                self._block(item, item.tag or "")
                continue
            marker = f"{number}. " if node.tag == "ol" else "- "
            number += 1
            self._collect_anchor(item)
            with self._output.indent(marker, " " * len(marker), is_item=True):
                self._box(item)

    def _table(self, node: LexborNode) -> None:
        """Write a table as a Markdown table, or as blocks if its cells hold blocks."""
        for caption in elements(node, "caption"):
            self._label(caption)
        if node.css_first("pre, td table, td h1, td h2, td h3") is None:
            for number, row in enumerate(tables.markdown_rows(node, self._inline)):
                self._inline.pending_anchors += row.anchors
                self._output.block([row.line], adjoins=bool(number))
            return
        # A Markdown cell holds one line. These rows become list items, so that code stays code.
        rows = rows_of(node)
        is_column = all(len(elements(row)) < 2 for row in rows)
        is_layout = len(rows) == 1 or is_column or node.css_first("h1, h2") is not None
        for cells in rows:
            if is_layout:
                self._contents(cells)
                continue
            with self._output.indent("- ", "  ", is_item=True):
                self._block(cells, "tr")

    def _heading(self, node: LexborNode) -> None:
        """Write a heading without its permalink, and start its unit."""
        for link in node.css("a") if elements(node) else ():
            if link.text().strip() in PERMALINK_SIGNS:
                self._collect_anchor(link)
                link.decompose(recursive=False)
        text = " ".join(self._inline.children(node, "link").split())
        if text:
            rank = int(node.tag[1]) if node.tag in HEADINGS else 6
            unit = OpenUnit(rank, self._title(node), node.id or "")
            if self._kinds.get(node.mem_id) == "object_headings":
                unit.signature = "\n".join(split_lines(node.text()))
            self._begin(_with_defined_names(unit, [node]), [text])

    def _title(self, node: LexborNode) -> str:
        """Return the plain text of a heading."""
        return words(node)

    def _opener(self, node: LexborNode) -> None:
        """Start a unit that has an anchor but no heading, such as a module's."""
        self._outline.close(OPENER)
        self._outline.open(OpenUnit(OPENER, (node.id or "").removeprefix("module-"), node.id or ""))
        self._contents(node)

    def _begin_object(self, heads: list[LexborNode]) -> OpenUnit | None:
        """Start an object with these signatures as its headings, and return its unit, if any."""
        for head in heads:
            self._inline.collect_anchors(head)
        # A value that is shown further down leaves its equals sign behind.
        lines = [line.removesuffix(" =") for head in heads for line in split_lines(head.text())]
        if not lines:
            return None
        unit = OpenUnit(SIGNATURE, lines[0], _first_id(heads), "object", "\n".join(lines))
        self._begin(_with_defined_names(unit, heads), [code_span(line) for line in lines])
        return unit

    def _begin(self, unit: OpenUnit, headings: list[str]) -> None:
        """Write a unit's headings and open it.

        The level follows the nesting, whatever the page's tags say.
        """
        outline = self._outline
        hashes = "#" * min(6, outline.close(unit.rank) + 1)
        permalink = next((name for name in outline.pending if name in self._permalinks), "")
        unit.anchor = permalink or unit.anchor or "".join(outline.pending[-1:])
        unit.start = self._output.block([f"{hashes} {heading}" for heading in headings])
        unit.body = len(outline.lines)
        outline.open(unit)

    def _definitions(self, node: LexborNode) -> None:
        """Write a definition list as footnotes, objects, terms, fields or plain items."""
        list_classes = set(classes(node))
        is_special = bool(list_classes) and not list_classes & _PLAIN_LISTS
        defines_objects = self._dialect.object_lists and is_special
        for terms, bodies in definitions_in(node):
            checkpoint()
            first = _first_id(terms)
            if label := self._inline.footnotes.get(first):
                self._inline.pending_anchors.append(first)
                for body in bodies:
                    self._footnote(body, label)
            elif any(NAME in term.attrs for term in terms):
                with self._outline.scope(sealed=False):
                    self._begin_object(terms)
                    self._bodies(bodies)
            elif defines_objects:
                self._object(node, terms, bodies, is_linkable=bool(first))
            elif first and "citation" not in list_classes:
                with self._outline.scope(sealed=False):
                    headings = [" ".join(self._term(term, "link").split()) for term in terms]
                    self._begin(OpenUnit(SIGNATURE, words(terms[0]), first, "term"), headings)
                    self._bodies(bodies)
            elif "field-list" in list_classes:
                for term in terms:
                    self._label(term)
                self._bodies(bodies)
            else:
                with self._output.indent("- ", "  ", is_item=True):
                    self._paragraph(", ".join(self._term(term).strip() for term in terms))
                    self._bodies(bodies)

    def _term(self, term: LexborNode, within: str = "") -> str:
        """Return the Markdown of a term, and collect its anchors."""
        self._collect_anchor(term)
        return self._inline.children(term, within)

    def _bodies(self, bodies: list[LexborNode]) -> None:
        for body in bodies:
            self._collect_anchor(body)
            self._box(body)

    def _object(
        self, node: LexborNode, terms: list[LexborNode], bodies: list[LexborNode], is_linkable: bool
    ) -> None:
        """Write one object of a definition list, with its signatures and its text."""
        is_empty = not any(body.text().strip() for body in bodies)
        if not is_linkable:  # no URL leads here, so it stays a part of the unit around it
            if not is_empty:
                self._outline.close(SIGNATURE)
            lines = [code_span(line) for term in terms for line in split_lines(term.text())]
            self._paragraph("\u2028".join(lines))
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


def _with_defined_names(unit: OpenUnit, heads: list[LexborNode]) -> OpenUnit:
    """Give a unit the names and the role that a step recorded on its headings, and return it."""
    if not (heads := [head for head in heads if NAME in head.attrs or ROLE in head.attrs]):
        return unit
    names = (name for head in heads for name in attribute(head, NAME).split("\n") if name)
    unit.names = list(dict.fromkeys(names))
    unit.role = next(filter(None, (attribute(head, ROLE) for head in heads)), unit.role)
    return unit


def _first_id(nodes: list[LexborNode]) -> str:
    """Return the first anchor on any of the nodes, or else inside them, or ""."""
    if nodes and (own := nodes[0].id):
        return own
    inner = (node.css_first("[id], a[name]") for node in nodes)
    names = (
        attribute(node, "id") or attribute(node, "name") for node in itertools.chain(nodes, inner)
    )
    return next(filter(None, names), "")


def _text_follows(node: LexborNode, bodies: list[LexborNode]) -> bool:
    """Return whether a C object has only its summary in the list, and the rest after it.

    The rest then starts with a paragraph in bold, such as "Parameters".
    """
    if not {"c", "cpp"} & set(classes(node)) or len(elements(bodies[0])) > 1:
        return False
    after = next_element(node)
    bold = after.css_first("p > strong") if after is not None else None
    return bold is not None and words(bold) == words(bold.parent)


def _escape_block_start(line: str) -> str:
    """Return a line of text with a backslash where it would otherwise start a block."""
    start = _BLOCK_START.match(line)
    return f"{start[0]}\\{line[start.end() :]}" if start else line
