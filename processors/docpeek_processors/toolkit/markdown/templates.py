"""Finding the tags of Hugo and Liquid that hold code or a comment. No template is run."""

import re
from typing import NamedTuple

from docpeek.plugin import checkpoint, lazy_pattern, markdown
from docpeek_processors.toolkit.html.code_blocks import LANGUAGES
from docpeek_processors.toolkit.markdown.tags import CODE_SPAN

_TAG_MAX = 500  # characters
# An opening or closing tag: `{{< highlight go >}}`, `{{% /tab %}}` or `{% endraw %}`.
_TAG = (
    r"(?P<opener>\{\{[<%]|\{%)-?\s*+(?P<end>/\s*+|end)?(?P<name>[a-z]\w*+(?:-\w++)*+)"
    rf"(?P<arguments>(?:(?!\{{%|\{{\{{[<%])[\s\S]){{0,{_TAG_MAX}}}?)-?(?:[>%]\}}\}}|%\}})"
)
_RAW_TAG = r"\{%-?\s*+(?:end)?raw\s*+-?%\}"
# Text between `{% raw %}` and `{% endraw %}`.
_RAW = rf"\{{%-?\s*+raw\s*+-?%\}}(?P<raw>(?:(?!{_RAW_TAG})[\s\S])*+)\{{%-?\s*+endraw\s*+-?%\}}"
# A tag, or else a code span or raw text whose tags do not count.
_IN_PROSE = lazy_pattern(rf"{CODE_SPAN}|(?=\{{%.{{0,{_TAG_MAX}}}?endraw){_RAW}|{_TAG}")
# A tag or a fence, or else raw text whose tags do not count.
_IN_CODE = lazy_pattern(rf"(?m){_RAW}|{_TAG}|(?P<fence>^ *+(?:```|~~~))")
# Raw text, or a shortcode that is only shown: `{{</* figure */>}}`.
_ESCAPED = lazy_pattern(
    rf"{_RAW}|\{{\{{(?P<left>[<%])/\*(?P<shown>(?:(?!\{{\{{[<%]/\*).)*?)\*/(?P<right>[>%])\}}\}}"
)
# One argument of a tag: `key="value"`, `key:value` or a bare word.
_OPTION = lazy_pattern(r"""([\w-]+)[=:](?:"([^"]*)"|'([^']*)'|([^\s"']+))|("[^"]*"|\S+)""")
_CODE_TAG_NAMES = lazy_pattern(
    r"highlight|prism|mermaid|(source)?code([-_]?(block|toggle|snippet))?"
)
_FENCE = lazy_pattern(rf"\s*(?:{_RAW_TAG}\s*)?(?:```|~~~)")
_LOOKS_LIKE_MARKDOWN = lazy_pattern(  # a sentence or a further tag, perhaps below headings
    rf"\s*+(?:#.*+\s*+)*+(?:(?:[-*>] |\d\. )?\**[A-Z][a-z]*+,?(?: [a-z`\[*]\S*+){{2}}"
    rf"|(?!{_RAW_TAG}){_TAG})"
)
_LINE_END = lazy_pattern(r"(?m)[ \t]*$")
_STATEMENTS = ("if", "unless", "case", "for", "capture", "block", "with")  # of templates themselves
_PANE_MAX = 50_000  # characters from the start of a group of tabs to its last one
_TITLES = ("title", "file", "filename", "header", "name")

RAW_LINE = lazy_pattern(rf"{_RAW_TAG}\s*")


class Element(NamedTuple):
    """A pair of tags that holds code or a comment, given by its positions in the text."""

    start: int
    body: int
    body_end: int
    end: int
    info: str | None  # the first line of its fence; None for a comment


def find_element(text: str, start: int, end: int) -> Element | None:
    """Return the first closed element that opens between two positions, outside code spans."""
    for tag in _IN_PROSE.finditer(text, start, end + _TAG_MAX):
        checkpoint()
        if tag.start() >= end:
            break
        is_comment = tag["name"] == "comment" and tag["opener"] == "{%" and tag.start() == start
        info = _fence_info(tag)
        if (is_comment or info is not None) and (closer := _closing_tag(tag)):
            element = Element(tag.start(), tag.end(), closer.start(), closer.end(), info)
            # Where a comment shares its lines, they may be sentences about its tags.
            if not is_comment or _LINE_END.match(text, closer.end()):
                return element
    return None


def unescape_code(code: str) -> str:
    """Return code as the site shows it, without `raw` tags or the marks in `{{</* x */>}}`."""

    def shown(found: re.Match[str]) -> str:
        return found.expand(r"{{\g<left>\g<shown>\g<right>}}" if found["left"] else r"\g<raw>")

    return _ESCAPED.sub(shown, code)


def with_code_spans(text: str) -> str:
    """Return a paragraph with each element as a code span, and without comments and `raw` tags."""
    if "{%" not in text and "{{" not in text:
        return text
    pieces, done = [], 0
    while element := find_element(text, done, len(text)):
        code = " ".join(unescape_code(text[element.body : element.body_end]).split())
        span = markdown.code_span(code) if code and element.info is not None else ""
        pieces += [text[done : element.start], span]
        done = element.end
    text = "".join([*pieces, text[done:]])
    return re.sub(rf"{CODE_SPAN}|{_RAW}", lambda m: m[0] if m["ticks"] else m["raw"], text)


def _fence_info(tag: re.Match[str]) -> str | None:
    """Return the language and title of the code that a tag opens, or None if it opens none."""
    name, text = tag["name"], tag.string
    if not name or tag["end"] or name in _STATEMENTS or tag["arguments"].rstrip().endswith("/"):
        return None
    content = text[tag.end() : tag.end() + _TAG_MAX]  # its start, which tells what it is
    pane = _pane_of(tag)
    options = _options(f"{tag['arguments']} {pane['arguments'] if pane else ''}")
    first = "mermaid" if name == "mermaid" else options.get("", "")
    title = next(filter(None, map(options.get, _TITLES)), first if name == "tab" else "")
    stated = next(filter(None, map(options.get, ("lang", "language", "codelang", "syntax"))), "")
    stated = stated or (title if options.get("langequalsheader") == "true" else "")
    language = (stated or first).lower()
    # Hugo passes what lies in `{{% %}}` on as Markdown, and so does a tab that says it holds text.
    may_be_code = tag["opener"] != "{{%" and options.get("text") != "true"
    if _CODE_TAG_NAMES.fullmatch(name) or (may_be_code and stated and name in ("tab", "card")):
        # GitBook's `code` only adds a title to a fence.
        is_code = name == "highlight" or not _FENCE.match(text, tag.end())
    elif name == "example" and content.lstrip().startswith("<"):
        is_code, language = True, language or "html"
    else:
        language = language if language in LANGUAGES else ""
        is_code = may_be_code and bool(language or pane) and not _LOOKS_LIKE_MARKDOWN.match(content)
    if not is_code:
        return None
    language = language if re.fullmatch(r"[\w+#-]+", language) else ""
    title = " ".join(re.sub('[`"]', "", title).split())
    return f'{language or "text"} title="{title}"' if title else language


def _options(arguments: str) -> dict[str, str]:
    """Return a tag's arguments by their names in lower case.

    The first without a name is under "".
    """
    found = reversed(_OPTION.findall(arguments))
    return {key.lower(): "".join(values).strip("\"'") for key, *values in found}


def _pane_of(tag: re.Match[str]) -> re.Match[str] | None:
    """Return the `tabpane` tag around a tab, or None.

    Its tabs inherit its options, and hold code by default.
    """
    text, start = tag.string, tag.start()
    at = text.rfind("tabpane", max(0, start - _PANE_MAX), start) if tag["name"] == "tab" else -1
    pane = _IN_CODE.search(text, max(0, at - len("{{< ")), at + _TAG_MAX) if at > 0 else None
    return pane if pane and pane["name"] == "tabpane" and not pane["end"] else None


def _closing_tag(opener: re.Match[str]) -> re.Match[str] | None:
    """Return the tag that closes another, or None if that is unclosed or only wraps other code."""
    name = opener["name"]
    may_hold_code = name == "comment" or _CODE_TAG_NAMES.fullmatch(name)
    for tag in _IN_CODE.finditer(opener.string, opener.end()):
        checkpoint()
        if tag["name"] == name and tag["opener"][:2] == opener["opener"][:2]:
            return tag if tag["end"] else None
        if not may_hold_code and (tag["fence"] or _fence_info(tag) is not None):
            break
    return None
