"""Writing comments with tags such as `@param`, as JSDoc and Javadoc have, as Markdown."""

import functools
import itertools
import re
import textwrap
from collections.abc import Callable, Iterator

from docpeek.plugin import Download, checkpoint, lazy_pattern, markdown
from docpeek.plugin.apis import Doc, list_item, paragraphs, titled, with_fences_closed

Prose = Callable[[str], list[str]]  # writes the text of one tag as lines of Markdown

_PROSE = ("", "summary", "description", "desc", "remarks", "classdesc", "packagedocumentation")
_LISTS = {
    "param": "Parameters",
    "arg": "Parameters",
    "argument": "Parameters",
    "property": "Properties",
    "prop": "Properties",
    "template": "Type parameters",
    "typeparam": "Type parameters",
}
_LABELS = {"return": "Returns", "defaultvalue": "Default", "exception": "Throws"}
_LABELS |= {"apinote": "API note", "implnote": "Implementation note", "implspec": "Implementation"}
# These repeat the signature, or are meant for a tool.
_UNSAID = frozenset(
    """
    name category group function func method class constructor type typedef memberof static public
    export async readonly override inheritdoc api access kind interface implements extends
    """.split()
)
# A tag inside a sentence, as in `{@link target | label}` or `[label]{@link target}`
_INLINE = lazy_pattern(
    r"(?:\[([^\[\]]*)\])?\{@(?:link\w*|code|see)\s+([^\s|{}]++)[\s|]*+([^{}]*)\}"
)
# An optional type in braces, which may nest three deep
_TYPE = r"(?:\{(?!@)(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}\s*)?"


def deprecation_in(comment: str) -> str | None:
    """Return the message of a comment's `@deprecated` tag, if it has one."""
    return read_comment(comment).deprecation if "@deprecated" in comment else None


@functools.lru_cache(maxsize=1024)  # overloads often repeat their comment
def read_comment(comment: str) -> Doc:
    """Return a JSDoc comment as Markdown, and its deprecation."""
    body = comment.removeprefix("/**").removesuffix("*/").strip("* \t")
    if "\n" not in body:
        body = re.sub(r" (?=@(deprecated|default\w*|since|see|internal)\b)", "\n", body)
    return read_tags(re.sub(r"(?m)^[^\S\n]*\*(?!\*\S) ?", "", body))


def read_tags(body: str, prose: Prose | None = None) -> Doc:
    """Return the text of a comment as Markdown, which it is taken to be unless `prose` is given."""
    prose = prose or _prose
    blocks: list[list[str]] = []
    lists: dict[str, list[str]] = {}
    deprecation = None
    for tag, text in _tags(body):
        if tag == "deprecated":
            deprecation = " ".join(prose(text))
        elif tag in _LISTS:
            if (title := _LISTS[tag]) not in lists:
                lists[title] = [f"**{title}**", ""]
                blocks.append(lists[title])
            lists[title] += _item(text, prose)
        elif tag not in _UNSAID and (block := _block(tag, text, prose)):
            # A summary is often the first lines of the description too.
            if blocks and tag in _PROSE and block[: len(blocks[-1])] == blocks[-1]:
                blocks.pop()
            blocks.append(block)
    return Doc(paragraphs(*blocks), deprecation)


def html_as_markdown(text: str, base: str = "", language: str = "") -> list[str]:
    """Return a piece of HTML as Markdown. Its links start from `base`."""
    from docpeek_processors.toolkit.html.convert import split_html
    from docpeek_processors.toolkit.html.dialect import Dialect

    file = Download(base, f"<main><span></span>{text}</main>".encode(), "text/html; charset=utf-8")
    page = split_html(file, "", Dialect(main=("main",), language=language))
    return list(page.lines) if page else []


def _tags(body: str) -> Iterator[tuple[str, str]]:
    """Yield each tag with its text, after the text that has none."""
    body = re.sub(r"(?i)\{@inheritdoc\b[^{}]*\}", "", body)  # the text is put in its place
    tag, text, is_code = "", list[str](), False
    for line in map(str.rstrip, body.split("\n")):
        checkpoint()
        if not is_code and (found := re.match(r"\s*@([a-z][A-Za-z]*)(?::?\s+|:?$)", line)):
            yield tag, _joined(text)
            tag, text, line = found[1].lower(), [], line[found.end() :]
        is_code ^= line.count("```") % 2 == 1
        text.append(line)
    yield tag, _joined(text)


def _joined(lines: list[str]) -> str:
    first, *rest = lines or [""]
    return f"{first}\n{textwrap.dedent(chr(10).join(rest))}".rstrip()


def _block(tag: str, text: str, prose: Prose) -> list[str]:
    if tag == "example":
        return titled("Example", _example(text))
    if tag in _PROSE or tag == "module":
        return prose(text)
    if tag == "since" and (version := re.fullmatch(r"v?(\d[\w.]*?)\.?", text)):
        return [f"Added in version {version[1]}."]
    label = _LABELS.get(tag, tag.capitalize())
    lines = prose(re.sub(rf"^{_TYPE}(- )?", "", text) if label == "Returns" else text)
    if not lines:
        return [] if label == "Returns" else [f"**{label}**"]
    is_fenced = markdown.fences(lines)[0]
    return titled(label, lines) if is_fenced else [f"**{label}:** {lines[0]}", *lines[1:]]


def _item(text: str, prose: Prose) -> list[str]:
    """Return a list's item for `{type} [name=default] - description`."""
    found = re.match(rf"(?s){_TYPE}(\[[^\s=\]]+=.*?\](?=\s|$)|\S*)\s*(?:[-–—:]\s+)?(.*)", text)
    name, rest = found.groups() if found else ("", "")
    return list_item(re.sub(r"^\[(.*)\]$", r"\1", name), prose(rest)) if name else []


def _example(text: str) -> list[str]:
    if "```" in text or "~~~" in text:
        return _prose(text)
    caption = re.match(r"\s*<caption>(.*?)</caption>", text)
    code = text[caption.end() if caption else 0 :].strip("\n")
    return paragraphs(
        [caption[1]] if caption else [], markdown.code_block(code, "ts") if code else []
    )


def _prose(text: str) -> list[str]:
    lines = text.strip("\n").split("\n") if text.strip() else []
    result: list[str] = []
    pairs = zip(lines, markdown.fences(lines), strict=True)
    for is_code, run in itertools.groupby(pairs, lambda pair: bool(pair[1])):
        part = "\n".join(line for line, _ in run)
        if not is_code:
            # The page's headings are its declarations.
            part = re.sub(r"(?m)^#{1,6} +(.+)", r"**\1**", _INLINE.sub(_link, part))
        result += part.split("\n")
    return with_fences_closed(result)


def _link(found: re.Match[str]) -> str:
    target, label = found[2], " ".join((found[1] or found[3]).split())
    if re.match("https?://", target):
        return f"[{label}]({target})" if label else f"<{target}>"
    return label or markdown.code_span(target)
