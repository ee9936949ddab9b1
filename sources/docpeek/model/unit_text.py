"""A unit's text, made fit to stand without its page."""

import re

from docpeek.model import markdown, roles
from docpeek.model.layout import Layout
from docpeek.model.pages import Unit

_FOOTNOTES_MAX = 300


def text_of(page: Layout, unit: Unit, *, own: bool = False) -> list[str]:
    """The lines below its heading. `own` leaves out the units inside."""
    lines: list[str] = []
    at = unit.body
    for position in page.children(unit) if own else ():
        lines += page.lines[at : page.units[position].start]
        at = page.units[position].end
    lines += page.lines[at : unit.end]
    if all(map(markdown.is_blank, lines)):  # a bare signature is all that some objects have
        return [] if own else [line.lstrip("> #") for line in page.lines[unit.start : unit.body]]
    is_part = unit.role == roles.PASSAGE or (unit.name and unit.start == unit.body)
    if is_part and markdown.TABLE_ROW.match(lines[0]):
        lines = [*page.table_head(unit.start), *lines]
    # A unit inside a quotation or a list item sheds that container's margin.
    head = page.lines[unit.start]
    margin = len(markdown.margin_of(head)) if unit.start == unit.body else head.find("#")
    if margin > 0 and all(markdown.is_blank(line[:margin]) for line in lines):
        lines = [line[margin:] for line in lines]
    if not own and (marks := re.match(r"#(#{1,5}) ", head)):
        lines = _promoted(lines, len(marks[1]))
    filled = [number for number, line in enumerate(lines) if not markdown.is_blank(line)]
    lines = lines[filled[0] : filled[-1] + 1]
    return lines if own else lines + _footnotes(page, lines)


def _promoted(lines: list[str], levels: int) -> list[str]:
    """The lines with their headings raised, as if the unit's own were the first of a page."""
    return [
        line
        if fence or not line.startswith("##")
        else re.sub(rf"^#{{1,{levels}}}(?=##+ )", "", line)
        for line, fence in zip(lines, markdown.fences(lines), strict=True)
    ]


def _footnotes(page: Layout, lines: list[str]) -> list[str]:
    """The footnotes that the lines cite and do not hold."""
    prose = list(markdown.prose(lines)) if any("[^" in line for line in lines) else []
    cited = dict.fromkeys(re.findall(r"(?<!\\)\[\^[^\]\s]{1,100}\]", "\n".join(prose)))
    held = set(map(markdown.footnote_opened_by, prose))
    result: list[str] = []
    for mark in list(cited)[:_FOOTNOTES_MAX]:
        if mark not in held and (start := page.footnotes.get(mark)) is not None:
            end = start + 1
            while end < len(page.lines) and page.lines[end][:2] in ("", "  "):
                end += 1
            result += ["", *"\n".join(page.lines[start:end]).rstrip().split("\n")]
    return result
