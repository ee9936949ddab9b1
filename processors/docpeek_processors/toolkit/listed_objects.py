"""Objects that a page defines in a table's row or a list's item."""

import dataclasses
import re
from collections.abc import Iterator, Sequence

from docpeek.plugin import Page, Unit, checkpoint, markdown
from docpeek_processors.toolkit import names
from docpeek_processors.toolkit.outline import slug

_ROW = re.compile(r"\| ((?:[^|\\]|\\.)+) \|(.*)")
_ITEM = re.compile(r"- (\**`[^`]+`\**|\*\*[^*]+\*\*)(?: [-–—]|:) (.+)")
_CODE = re.compile(r"\**`([^`]+)`")
_WORDS_OF_A_DEFINITION = 3


def with_listed_objects(page: Page) -> Page:
    """Those inside another object are only its parameters or values."""
    inside = bytearray(len(page.lines))
    for unit in page.units:
        if unit.signature:
            inside[unit.start : unit.end] = b"\1" * (unit.end - unit.start)
    anchors, found = dict(page.anchors), []
    at_line = {line: name for name, line in reversed(anchors.items())}
    for unit in _listed(page.lines):
        if not inside[unit.start]:
            anchor = at_line.get(unit.start) or _free(
                f"term-{slug(unit.name)}", unit.start, anchors
            )
            anchors[anchor] = unit.start
            found.append(unit._replace(anchor=anchor))
    return dataclasses.replace(page, units=[*page.units, *found], anchors=anchors)


def _listed(lines: Sequence[str]) -> Iterator[Unit]:
    is_body = False
    for number, (line, fence) in enumerate(zip(lines, markdown.fences(lines), strict=True)):
        is_body = line.startswith("| ---") or (is_body and line.startswith("|"))
        if fence or not (is_body or line.startswith(("- `", "- **"))):
            continue
        checkpoint()
        if not (parts := (_ROW if is_body else _ITEM).match(markdown.unlink(line))):
            continue
        term, marked = markdown.plain_line(parts[1]), _CODE.match(parts[1])
        called = names.names_in(term, marked[1] if marked and is_body else "")
        is_link = line.startswith(("| [", "- [", "- **["))  # to where it is defined
        if called and not is_link and len(re.findall(r"\w+", parts[2])) >= _WORDS_OF_A_DEFINITION:
            end = number + 1 if is_body else _item_end(lines, number)
            place = number, number, end
            role, aliases = names.role_of(called[0], term), " ".join(called[1:])
            yield Unit("", term, *place, role, term, called[0], aliases=aliases)


def _item_end(lines: Sequence[str], start: int) -> int:
    end = start + 1
    for number in range(end, len(lines)):
        if lines[number][:2].strip() or lines[number].lstrip().startswith("#"):
            break
        end = number + 1 if lines[number] else end
    return end


def _free(anchor: str, line: int, anchors: dict[str, int]) -> str:
    return f"{anchor}-{line}" if anchor in anchors else anchor
