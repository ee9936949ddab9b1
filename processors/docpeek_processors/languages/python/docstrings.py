"""Reading docstrings. Only their examples, titles, boxes and version notes are rewritten."""

import itertools
import re
import textwrap
from collections.abc import Iterable, Iterator

from docpeek.plugin import checkpoint, lazy_pattern, markdown
from docpeek.plugin.apis import with_fences_closed

_BEFORE_CODE = lazy_pattern(r"^(?!\s*\.\. ).*::$|\.\. (source)?code")
_UNDERLINE = lazy_pattern(r"\s*(-{3,}|={3,}|~{3,})")
_NOTES = {"deprecated": "Deprecated since version", "versionadded": "Added in version"}


def parameter_docs(docstring: str) -> dict[str, str]:
    """Return what a docstring in Google's, NumPy's or Sphinx's style says of each parameter."""
    import griffe

    # Its detection wants a line break before a title and after a field.
    style, _ = griffe.infer_docstring_style(griffe.Docstring(f".\n{docstring}\n."))
    sections = griffe.parse(griffe.Docstring(f"\n{docstring}"), style, warnings=False)
    kinds = griffe.DocstringSectionParameters, griffe.DocstringSectionOtherParameters
    return {
        # In Sphinx's style the last field runs on into whatever follows the list.
        parameter.name.lstrip("*\\"): re.split(r"\n\n(?=\.\. )", parameter.description)[0]
        for section in sections
        if isinstance(section, kinds)
        for parameter in section.value
    }


def as_markdown(docstring: str) -> list[str]:
    """Return a docstring's lines as Markdown."""
    lines = docstring.split("\n")
    fences = markdown.fences(lines)
    result: list[str] = []
    at = 0
    while at < len(lines):
        checkpoint()
        line, after = lines[at], "".join(lines[at + 1 : at + 2])
        if fence := fences[at]:
            block = lines[at : fence.end]
            result += with_fences_closed(block)
        elif line.lstrip()[:1].isalpha() and not _UNDERLINE.fullmatch(after):  # most lines
            block = [line]
            result.append(line)
        elif line.lstrip().startswith(">>>"):
            block = list(itertools.takewhile(str.strip, lines_from(lines, at)))
            result += _code(block, "pycon")
        elif at and not line.strip() and _BEFORE_CODE.search(lines[at - 1]):
            block = indented(lines_from(lines, at), indent_of(lines[at - 1]))
            result += ["", *_code(block, ""), ""] if "".join(block).strip() else block
        elif line.strip() and _UNDERLINE.fullmatch(after):
            block = [line, after]
            result += [f"**{line.strip()}**", ""]
        elif note := re.fullmatch(r"\.\. (deprecated|versionadded):: *(\S+) *(.*)", line):
            block = "\n".join([line, *indented(lines_from(lines, at + 1), 0)]).rstrip().split("\n")
            reason = " ".join(" ".join([note[3], *block[1:]]).split())
            result.append(f"{_NOTES[note[1]]} {note[2]}{': ' + reason if reason else '.'}")
        elif box := re.fullmatch(r'(?:!!!|\?\?\?\+?) +(\w+)[^"]*(?:"(.*)")? *', line):
            block = [line, *indented(lines_from(lines, at + 1), 0)]
            inner = as_markdown(textwrap.dedent("\n".join(block[1:])).strip("\n"))
            result += [f"**{box[2] or box[1].capitalize()}**", "", *inner, ""]
        else:
            block = [line]
            result.append(line)
        at += len(block)
    return result


def lines_from(lines: list[str], start: int) -> Iterator[str]:
    """Yield the lines from one on. A slice would copy the rest of the text for each line."""
    return (lines[number] for number in range(start, len(lines)))


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def indented(lines: Iterable[str], depth: int) -> list[str]:
    """Return the first lines, as far as they are blank or indented by more than `depth`."""
    return list(itertools.takewhile(lambda s: not s.strip() or indent_of(s) > depth, lines))


def _code(lines: list[str], language: str) -> list[str]:
    return markdown.code_block(textwrap.dedent("\n".join(lines)).strip("\n"), language)
