"""The tags of Hugo and Liquid that hold code, or that a reader never sees. No template is run."""

import re
from typing import NamedTuple

from docpeek.plugin import checkpoint, markdown
from docpeek_processors.toolkit.markdown.tags import CODE_SPAN

_TAG_MAX = 500  # characters
_TAG = (
    r"(?P<opener>\{\{[<%]|\{%)-?\s*+(?P<end>/\s*+|end)?(?P<name>[a-z]\w*+(?:-\w++)*+)"
    rf"(?P<arguments>(?:(?!\{{%|\{{\{{[<%])[\s\S]){{0,{_TAG_MAX}}}?)-?(?:[>%]\}}\}}|%\}})"
)
_RAW_TAG = r"\{%-?\s*+(?:end)?raw\s*+-?%\}"
_RAW = rf"\{{%-?\s*+raw\s*+-?%\}}(?P<raw>(?:(?!{_RAW_TAG})[\s\S])*+)\{{%-?\s*+endraw\s*+-?%\}}"
_IN_PROSE = re.compile(rf"{CODE_SPAN}|(?=\{{%.{{0,{_TAG_MAX}}}?endraw){_RAW}|{_TAG}")
_IN_CODE = re.compile(rf"{_RAW}|{_TAG}")
_ESCAPED = re.compile(rf"{_RAW}|\{{\{{(?P<left>[<%])/\*(?P<shown>.*?)\*/(?P<right>[>%])\}}\}}")
_OPTION = re.compile(r"""([\w-]+)[=:](?:"([^"]*)"|'([^']*)'|([^\s"']+))|("[^"]*"|\S+)""")
_CODE_NAMES = re.compile(r"highlight|prism|mermaid|(source)?code([-_]?(block|toggle|snippet))?")
_FENCE = re.compile(rf"\s*(?:{_RAW_TAG}\s*)?(?:```|~~~)")
_TITLES = ("title", "file", "filename", "header", "name")

RAW_LINE = re.compile(rf"{_RAW_TAG}\s*")


class Element(NamedTuple):
    """A pair of tags that holds code or a comment, by its positions in the text."""

    start: int
    body: int
    body_end: int
    end: int
    info: str | None  # the first line of its fence; None for a comment


def element_in(text: str, start: int, end: int) -> Element | None:
    """The first element that opens between two positions, outside code spans, and is closed."""
    for tag in _IN_PROSE.finditer(text, start, end + _TAG_MAX):
        checkpoint()
        if tag.start() >= end:
            break
        if not tag["name"] or tag["end"] or tag["arguments"].rstrip().endswith("/"):
            continue
        is_comment = tag["name"] == "comment" and tag["opener"] == "{%"
        info = None if is_comment else _info(tag)
        # GitBook's `code` only adds a title to a fence.
        is_wrapper = tag["name"] != "highlight" and _FENCE.match(text, tag.end())
        if (is_comment or (info is not None and not is_wrapper)) and (closer := _closer(tag)):
            return Element(tag.start(), tag.end(), closer.start(), closer.end(), info)
    return None


def unescaped(code: str) -> str:
    """Code as the site shows it, without Liquid's `raw` tags or the marks in `{{</* x */>}}`."""

    def shown(found: re.Match[str]) -> str:
        return found.expand(r"{{\g<left>\g<shown>\g<right>}}" if found["left"] else r"\g<raw>")

    return _ESCAPED.sub(shown, code)


def with_code_spans(text: str) -> str:
    """A paragraph with each element as a code span, and without comments and `raw` tags."""
    if "{%" not in text and "{{" not in text:
        return text
    pieces, done = [], 0
    while element := element_in(text, done, len(text)):
        code = " ".join(unescaped(text[element.body : element.body_end]).split())
        span = markdown.code_span(code) if code and element.info is not None else ""
        pieces += [text[done : element.start], span]
        done = element.end
    text = "".join([*pieces, text[done:]])
    return re.sub(rf"{CODE_SPAN}|{_RAW}", lambda m: m[0] if m["ticks"] else m["raw"], text)


def _info(tag: re.Match[str]) -> str | None:
    """The language and the title of the code that a tag opens. None if it opens none."""
    found = _OPTION.findall(tag["arguments"])
    options = {key.lower(): "".join(values) for key, *values, _ in found if key}
    language = options.get("lang") or options.get("language") or options.get("codelang", "")
    # A theme's tab holds code if it names a language, and its content is not passed as Markdown.
    is_code_tab = tag["name"] in ("tab", "card") and tag["opener"] == "{{<" and language
    if not (_CODE_NAMES.fullmatch(tag["name"]) or (is_code_tab and options.get("text") != "true")):
        return None
    first = "mermaid" if tag["name"] == "mermaid" else "".join(each[-1] for each in found[:1])
    language = (language or first).strip("\"'").lower()
    language = language if re.fullmatch(r"[\w+#-]+", language) else ""
    title = next(filter(None, map(options.get, _TITLES)), "")
    title = " ".join(re.sub('[`"]', "", title).split())
    return f'{language or "text"} title="{title}"' if title else language


def _closer(opener: re.Match[str]) -> re.Match[str] | None:
    """The tag that closes another. If the same tag opens again first, it was left unclosed."""
    for tag in _IN_CODE.finditer(opener.string, opener.end()):
        checkpoint()
        if tag["name"] == opener["name"] and tag["opener"][:2] == opener["opener"][:2]:
            return tag if tag["end"] else None
    return None
