"""Resolving MyST's references to labels. They name no file, so a label may be on any page."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote, unquote

from docpeek.plugin import Download, Reader, checkpoint, lazy_pattern, markdown
from docpeek_processors.toolkit import file_kinds
from docpeek_processors.toolkit.documents import folders, pages
from docpeek_processors.toolkit.documents.includes.syntaxes import markdown_code_lines
from docpeek_processors.toolkit.markdown import anchors
from docpeek_processors.toolkit.markdown.tags import CODE_SPAN
from docpeek_processors.toolkit.outline import slug

_NAME = r"[^\s()<>#/`]++"
# A code span to skip, or a reference: {ref}`title <name>`, `<project:#name>` or `[text](#name)`.
_REFERENCE = lazy_pattern(
    r"\{(?:std:)?(?:num)?ref\}`(?:(?P<title>[^`<]++)<(?=[^`<>]++>`))?(?P<role>[^`<>]++)>?`"
    rf"|{CODE_SPAN}|<project:#(?P<bare>{_NAME})>"
    rf"|(?<![!\\])\[(?P<text>[^\[\]]*+)\]\((?P<mark>(?:project:)?#)?(?P<link>{_NAME})\)"
)
# The quick tests for whether a text may have any reference. As one pattern, they would be slow.
_SIGNS = [lazy_pattern(sign) for sign in (r"ref\}`", "project:#", rf"\]\(#?{_NAME}\)")]
# `## Title`, or a title above a line such as `=====`.
_HEADING = lazy_pattern(r"(?m)^ {0,3}#{1,6} ([^{\n]*)|^(.++)\n(?:={3,}+|-{3,}+) *+$")
# `.. _name:`
_RST_LABEL = lazy_pattern(r"\.\. _([^\s`][^`]*): *")
_LINES_TO_TITLE = 10
# The heading below a label, after any further labels.
_TITLE = lazy_pattern(
    r"(?:\s|\(.+\)=|\.\. _.+:)*+(?:#+ +(.+)|(?:[^\w\s]{3,}\n *)?(.+)\n[^\w\s`]{3,}+ *$)", re.M
)

# For each label's name in lower case: that name as written, and the title of its section.
_Labels = Mapping[str, Sequence[str]]


def with_links(file: Download, reader: Reader) -> Download:
    """Return a Markdown file with each reference to a known label as an ordinary link.

    The file's own labels and anchors take precedence over those of other files.
    """
    if pages.kind_of(file) != "markdown" or not any(sign.search(file.text) for sign in _SIGNS):
        return file
    text, own = file.text, _labels_in(file)
    prose = "\n".join(run for is_code, run in _runs(text) if not is_code)
    local = {slug(markdown.plain_line("".join(title))) for title in _HEADING.findall(prose)}
    local |= set(re.findall(r"""(?:\{[:. \w-]*#|\b(?:id|name)=["'])([\w:.-]+)""", text))

    def link(found: re.Match[str]) -> str:
        checkpoint()
        name = found["role"] or found["bare"] or unquote(found["link"] or "")
        key, words = "-".join(name.lower().split()), (found["title"] or found["text"] or "").strip()
        if key in own:
            url, (anchor, title) = "", own[key]
        elif not key or (found["mark"] == "#" and name in local) or file_kinds.kind_of(name):
            return found[0]
        elif place := reader.remember("labels", _labels_of_folder).get(key):
            path, anchor, title = place
            url = reader.absolute(path)
            if found.string[found.string.rfind("\n", 0, found.start()) + 1] == "#":
                title = ""  # a heading's name and anchor must not depend on another file
        else:
            return found[0]
        words = words or re.sub(r"[\[\]]", "", title) or name
        return f"[{words}]({url}#{quote(anchor, safe=':')})"

    linked = "\n".join(
        run if is_code else _REFERENCE.sub(link, run) for is_code, run in _runs(text)
    )
    body = linked.encode(errors="replace")
    return file if linked == text else Download(file.url, body, "text/markdown")


def _runs(text: str) -> list[tuple[bool, str]]:
    """Return Markdown as runs of lines, each after whether it is code."""
    lines = text.split("\n")
    marked = zip(markdown_code_lines(lines), lines, strict=True)
    runs = itertools.groupby(marked, lambda pair: pair[0])
    return [(is_code, "\n".join(line for _, line in run)) for is_code, run in runs]


def _labels_of_folder(reader: Reader) -> _Labels:
    """Return the labels of all of a folder's documents, each with its document's path first."""
    paths = [
        p for p in folders.documents_in(reader) if file_kinds.kind_of(p) in ("markdown", "rst")
    ]
    by_path = reader.parse_each(f"labels in {reader.root}", paths, _labels_in)
    return {
        key: [path, *label]
        for path, labels in reversed(by_path.items())
        for key, label in labels.items()
    }


def _labels_in(file: Download) -> _Labels:
    """Return the labels that one Markdown or reStructuredText file sets."""
    lines, is_rst = file.text.split("\n"), file_kinds.kind_of(file.url) == "rst"
    labels: dict[str, list[str]] = {}
    for number, name in _rst_labels(lines) if is_rst else _myst_labels(lines):
        checkpoint()
        below = _TITLE.match("\n".join(lines[number + 1 : number + _LINES_TO_TITLE]))
        title = anchors.split_anchor("".join(below.groups("")).strip())[0] if below else ""
        labels.setdefault(name.lower(), [name, markdown.unlink(title)])
    return labels


def _rst_labels(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yield the line number and the name of each reStructuredText label."""
    for number, line in enumerate(lines):
        if label := _RST_LABEL.fullmatch(line):
            yield number, anchors.label_anchor(label).lower()


def _myst_labels(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yield the line number and the name of each MyST label.

    In a fence, only a directive sets one.
    """
    for number, (line, fence) in enumerate(zip(lines, markdown.fences(lines), strict=True)):
        if fence and not fence.opener.lstrip(" `~").startswith("{"):
            continue
        if label := anchors.LABEL.match(line):
            yield number, anchors.label_anchor(label)
        elif "{" in line and (label := anchors.LABEL.match("\n".join(lines[number : number + 50]))):
            yield len(lines), anchors.label_anchor(label)  # in YAML options, which are no title
        elif not fence and line.startswith("{#"):
            yield from ((number, name) for name in anchors.ids_in(line))
