"""Writes a manual page as Markdown, with a unit for each section, option and other tagged term."""

import collections
import itertools
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from docpeek.plugin import Page, Unit, checkpoint, lazy_pattern, markdown
from docpeek.plugin.apis import Signature, Span, Symbol, indented, paragraphs
from docpeek_processors.formats.man.blocks import OPTION_START, Block, blocks_of
from docpeek_processors.formats.man.mdoc import as_man
from docpeek_processors.formats.man.roff import as_markdown, interpret, one_line, plain, runs

_OPTION = lazy_pattern(r"(?:^\[?|[\s,|/(])(--?(?:\[[\w-]+\])?[\w?#@:][\w.+-]*|\+[a-zA-Z][\w-]*)")
# A setting, a variable, a file or a subcommand, and then only what it takes
_TERM = lazy_pattern(r"([$%~/.]*[A-Za-z_][\w.<>*/+-]*)(?::?$|[=\[(]| +[^a-z ])")
_MARKER = lazy_pattern(r"[^\w\s]|o|\(?(\d{1,3})[.)]")
_REFERENCE = lazy_pattern(r"[\w.-]+ ?\(\d\w*\)")
_DEPRECATION = lazy_pattern(
    r"(?i)(?:^\W*(?:\([\w ]+\) )?(?:an? |this is an? )?(?:deprecated|obsolete)\b"
    r"|(?:^|(?<=[.:)] ))(?:note that )?this (?:\w+ ){0,2}(?:is|has been) (?:now |\w+ly )?"
    r"(?:deprecated|obsolete)\b|\((?:deprecated|obsolete)\)).*?(?:\.(?= |$)|$)"
)
# `git-add`(1), `--depth=1` or --depth. Any other code is matched too, so that it is passed over.
_MENTION = lazy_pattern(
    r"(?<!\\)(?P<mark>[`*])(?P<name>[^`*=]+)[^`*]*(?P=mark)(?:\((?P<section>\d\w*)\))?"
    r"|(?<!\S)(?P<option>--\w[\w-]+)"
)
_FORMS_MAX = 12
_USAGE = ("SYNOPSIS", "SYNTAX")
_OWN_SECTIONS = (*_USAGE, "DESCRIPTION")  # which are searched as the page's own text


class Roff(NamedTuple):
    """All that a page is made from."""

    name: str
    section: str
    file: str
    text: str
    includes: Mapping[str, str]
    references: Mapping[str, str] = {}  # the URLs of the site's pages that it cites, by `git.1`


class _Node(NamedTuple):
    """A block, any more tags that share its text, and what it holds."""

    heads: list[Block]
    children: list["_Node"]
    last_line: int


def role_of(section: str) -> str:
    """Return the role of a page in a section of the manual."""
    return "command" if section[0] in "168" else "function" if section in ("2", "3") else "manual"


def page_of(roff: Roff, url: str) -> Page:
    """Return a page. An option's unit is named as it is typed, with its command."""
    writer = _Writer(roff, with_text=True)
    anchors = {unit.anchor: unit.start for unit in writer.units}
    lines = _linked(writer.lines, writer.units, url, roff.references)
    return Page(url, lines, writer.units, anchors, symbols=writer.symbols)


def units_of(roff: Roff) -> list[Unit]:
    """Return a page's units with their names and anchors, in half the time that its text takes."""
    return _Writer(roff, with_text=False).units


def _linked(
    lines: list[str], units: list[Unit], url: str, references: Mapping[str, str]
) -> list[str]:
    """Return the lines with links to the options and pages that they mention.

    A search credits the sentence around a link to its target.
    """
    places = {n: f"{url}#{u.anchor}" for u in reversed(units) for n in u.aliases.split()}
    places = {name: place for name, place in places.items() if not re.search(r"[()<>]", place)}

    def link(found: re.Match[str]) -> str:
        name, section = found["name"] or found["option"], found["section"]
        place = references.get(f"{name}.{section}") if section else places.get(name)
        return f"[{found[0]}]({place})" if place else found[0]

    return [
        line if fence or line.startswith(("#", "- `")) else _MENTION.sub(link, line)
        for line, fence in zip(lines, markdown.fences(lines), strict=True)
    ]


def _nested(blocks: Sequence[Block], last_line: int) -> list[_Node]:
    """Return the blocks as a tree, in which a heading or a tag holds what is indented below it."""
    nodes, heads, at = [], [], 0
    while at < len(blocks):
        block, end = blocks[at], at + 1
        holds = block.kind in ("heading", "tag")
        while holds and end < len(blocks) and blocks[end].level > block.level:
            end += 1
        heads.append(block)
        after = blocks[end] if end < len(blocks) else None
        is_bare = block.kind == "tag" and end == at + 1
        if not (is_bare and after and after.kind == "tag" and _are_alike(block, after)):
            last = max(block.number, after.number - 1 if after and after.number else last_line)
            nodes.append(_Node(heads, _nested(blocks[at + 1 : end], last), last))
            heads = []
        at = end
    return nodes


def _title_of(node: _Node) -> str:
    return one_line(node.heads[0].text).upper()


def _are_alike(one: Block, other: Block) -> bool:
    return len({bool(OPTION_START.match(one_line(each.text))) for each in (one, other)}) == 1


def _names_in(tag: str) -> list[str]:
    """Return the names that a tag defines, such as `-o` and `--output`."""
    text = one_line(tag)
    # What an option takes is in italics, and may follow it without a space.
    pieces = (f"<{p}>" if font == "I" and n > 1 else p for n, (font, p) in enumerate(runs(tag)))
    marked = " ".join(re.sub(r"<(\s*--?\w.*?)>", r"\1", "".join(pieces)).split())
    if OPTION_START.match(text):
        options = (each.rstrip(".") for each in _OPTION.findall(marked) or _OPTION.findall(text))
        return [re.sub(r"\[(.*)\]", form, each) for each in options for form in ("", r"\1")]
    terms = [_TERM.match(each) for each in re.split(r", | or | \| ", marked)]
    return [each[1].rstrip(".") for each in terms if each] if terms[0] else []


class _Writer:
    """Gathers the lines, the units and the symbols of one page."""

    def __init__(self, roff: Roff, *, with_text: bool) -> None:
        lines = as_man(interpret(roff.text, roff.includes, roff.file))
        last_line = roff.text.removesuffix("\n").count("\n") + 1
        nodes = _nested(blocks_of(lines, roff.file), last_line)
        self.lines: list[str] = []
        self.units: list[Unit] = []
        self.symbols: dict[str, Mapping[str, object]] = {}
        self._roff, self._with_text, self._anchors = roff, with_text, collections.Counter[str]()
        blocks = list(_blocks_in([node for node in nodes if _title_of(node) in _USAGE]))
        forms = (_code(each) if each.kind == "code" else one_line(each.text) for each in blocks)
        self._synopsis = "\n".join(forms)
        # The page git-add is of the command `git add`, which only its synopsis tells.
        spelt = re.search("[-_ ]".join(map(re.escape, re.split("[-_]", roff.name))), self._synopsis)
        self._command = spelt[0] if spelt else roff.name
        for block in blocks:
            if block.kind == "text" and (form := one_line(block.text)).startswith(self._command):
                block.kind, block.lines = "code", [form.replace("\\", r"\e")]
        self._write_page(nodes, last_line)

    def _write_page(self, nodes: list[_Node], last_line: int) -> None:
        roff = self._roff
        if nodes and _title_of(nodes[0]) == "NAME":  # the page's own summary
            nodes = [*nodes[0].children, *nodes[1:]]
        title, role = f"{roff.name}({roff.section})", role_of(roff.section)
        unit = Unit("", title, 0, 0, 0, role, "\n".join(self._forms()), roff.name)
        self._write_unit(unit, [markdown.escape(title)], _Node([], nodes, last_line), 1)

    def _forms(self) -> list[str]:
        """Return the ways to call the page's command or function, each on a line."""
        name = re.escape(self._command)
        call = rf"^.*\b{name}\((?:[^;()]|\([^;()]*\))*\);"
        forms = re.findall(rf"(?m){call}|^ *{name}(?: .*)?$(?:\n +[\[(<{{-].*)*", self._synopsis)
        return list(dict.fromkeys(" ".join(each.split()) for each in forms))[:_FORMS_MAX]

    def _write(self, nodes: Sequence[_Node], depth: int, *, is_in_term: bool) -> None:
        """Write some blocks. Inside a term only an option is a unit, and other tags are items."""
        for node in nodes:
            checkpoint()
            if (first := node.heads[0]).kind not in ("heading", "tag"):
                self.lines += ["", *_markdown(node)] if self._with_text else []
                continue
            heads = [one_line(each.text) for each in node.heads]
            is_option = bool(OPTION_START.match(heads[0]))
            is_term = first.kind == "tag" and node.children and not is_in_term
            is_term = is_term and not (_MARKER.fullmatch(heads[0]) or _REFERENCE.match(heads[0]))
            tags = node.heads if is_term or is_option else ()
            names = [name for each in tags for name in _names_in(each.text)]
            if names:
                best = min(names, key=lambda name: not name.startswith("--"))
                role, aliases = "option" if is_option else "keyword", dict.fromkeys([best, *names])
                unit = Unit(best, best, 0, 0, 0, role, "\n".join(heads), f"{self._command} {best}")
                unit = unit._replace(aliases=" ".join(aliases))
                self._write_unit(unit, list(map(markdown.code_span, heads)), node, depth)
            elif first.kind == "heading" and depth == 2 and heads[0].upper() in _OWN_SECTIONS:
                self.lines += ["", f"## {heads[0]}"]
                self._write(node.children, depth + 1, is_in_term=False)
            elif first.kind == "heading" or (is_term and re.search(r"[^\W\d]{2}", heads[0])):
                title = ", ".join(heads)
                unit = Unit("-".join(re.findall(r"\w+", title.lower())) or "-", title, 0, 0, 0)
                self._write_unit(unit, [markdown.escape(title)], node, depth)
            elif first.kind == "tag" and _has_options(node) and not _MARKER.fullmatch(heads[0]):
                self.lines += ["", ", ".join(map(markdown.code_span, heads))]
                self._write(node.children, depth, is_in_term=True)
            elif self._with_text:
                self.lines += ["", *_markdown(node)]

    def _write_unit(self, unit: Unit, heads: list[str], node: _Node, depth: int) -> None:
        self._anchors[unit.anchor] += 1
        count, place = self._anchors[unit.anchor], len(self.units)
        anchor = unit.anchor if count == 1 else f"{unit.anchor}~{count}"
        self.lines += [""] * bool(self.lines)
        start = len(self.lines)
        self.lines += (f"{'#' * min(depth, 6)} {head}" for head in heads)
        self.units.append(unit)
        is_term = bool(node.heads) and node.heads[0].kind == "tag"
        self._write(node.children, depth + 1, is_in_term=is_term)
        self.units[place] = unit._replace(
            anchor=anchor,
            start=start,
            body=start + len(heads),
            end=len(self.lines),
            deprecation=_deprecation(node) if unit.name else "",
        )
        span = Span(self._roff.file, node.heads[0].number if node.heads else 1, node.last_line)
        signatures = tuple(map(Signature, unit.signature.splitlines()))
        self.symbols[anchor] = Symbol(unit.title, unit.role, span=span).as_data(signatures)


def _has_options(node: _Node) -> bool:
    tags = (each.heads[0] for each in node.children if each.heads[0].kind == "tag")
    return any(OPTION_START.match(one_line(tag.text)) for tag in tags)


def _deprecation(node: _Node) -> str:
    """Return the sentence of a term's own text that calls it deprecated or obsolete, or ""."""
    texts = (each.heads[0].text for each in node.children if each.heads[0].kind == "text")
    for number, text in enumerate(texts):
        if re.search("(?i)deprecated|obsolete", text):
            words = one_line(text)
            # After the opening, a paragraph's subject is as often one of the term's values.
            if (found := _DEPRECATION.search(words)) and not (number and found.start()):
                return words[: found.end()] if found[0][0] == "(" else found[0]
    return ""


def _blocks_in(nodes: Sequence[_Node]) -> Iterator[Block]:
    for node in nodes:
        yield from (*node.heads, *_blocks_in(node.children))


def _code(block: Block) -> str:
    lines = re.sub(r"(?<!\\)\\c\n", "", "\n".join(block.lines)).split("\n")
    return textwrap.dedent("\n".join(plain(line).rstrip() for line in lines)).strip("\n")


def _markdown(node: _Node) -> list[str]:
    """Return the lines of a paragraph, some code, a table, or a list's item with what it holds."""
    block = node.heads[0]
    if block.kind == "code":
        return markdown.code_block(_code(block))
    if block.kind == "table":
        rows = [[as_markdown(cell) for cell in row.split("\t")] for row in block.lines]
        columns = itertools.zip_longest(*rows, fillvalue="")
        head, *body = ([c.replace("|", r"\|") for c in row] for row in zip(*columns, strict=True))
        return [f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body)]
    if block.kind == "text":
        return [as_markdown(block.text)]
    inside = paragraphs(*map(_markdown, node.children))
    has_text = bool(inside) and node.children[0].heads[0].kind == "text"
    if (marker := _MARKER.fullmatch(one_line(block.text))) and has_text:
        bullet = f"{marker[1]}. " if marker[1] else "- "
        return [bullet + inside[0], *(line and " " * len(bullet) + line for line in inside[1:])]
    label = ", ".join(markdown.code_span(one_line(each.text)) for each in node.heads)
    if has_text:
        return [f"- {label}: {inside[0]}", *indented(inside[1:])]
    return [f"- {label}", *indented(inside)]
