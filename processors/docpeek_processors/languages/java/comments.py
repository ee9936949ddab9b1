"""Writing Javadoc comments, which are HTML with tags, as Markdown."""

import functools
import html
import re

from docpeek.plugin import Download, markdown
from docpeek.plugin.apis import Doc
from docpeek_processors.toolkit import doc_tags

INHERIT = re.compile(r"\{@inheritDoc[^{}]*\}")
_MARGIN = re.compile(r"(?m)^[ \t]*(\*(?!/)|///) ?")
_INLINE = re.compile(r"\{@(\w+)\b ?")
_UNSAID = re.compile(r"(?m)^[ \t]*@(author|version|serial\w*)\b.*(\n(?![ \t]*@).*)*")
_PLAIN = re.compile(r"(?:[^<&]|<code>[^<`]*</code>|&(?:lt|gt|amp|#\d+);)*")  # needs no parser


@functools.lru_cache(maxsize=1024)  # overloads often repeat their comment
def read_comment(comment: str) -> Doc:
    """Return a comment as Markdown, and its deprecation. One in `///` lines is Markdown already."""
    text = _UNSAID.sub("", without_marks(comment))
    if comment.startswith("///"):
        return doc_tags.read_tags(text)
    text = re.sub(r"(?m)^([ \t]*@see)\s+([\w#.$]+(?:\([^)]*\))?)", r"\1 {@link \2}", text)
    text = re.sub(r"(?m)^([ \t]*@(?:throws|exception))\s+([\w.]+)", r"\1 {@code \2}", text)
    return doc_tags.read_tags(_without_inline_tags(text), _as_markdown)


def without_marks(comment: str) -> str:
    """Return a comment's text, without the signs that start it, end it and start its lines."""
    return _MARGIN.sub("", re.sub(r"^/\*\*+|\*+/$", "", comment)).strip()


def _without_inline_tags(text: str) -> str:
    """Return the text with each tag in braces, which may nest, as HTML."""
    pieces, at = [], 0
    while tag := _INLINE.search(text, at):
        depth, end = 1, len(text)
        for brace in re.compile("[{}]").finditer(text, tag.end()):
            if not (depth := depth + (1 if brace[0] == "{" else -1)):
                end = brace.start()
                break
        pieces += [text[at : tag.start()], _inline(tag[1], text[tag.end() : end])]
        at = end + 1
    return "".join([*pieces, text[at:]])


def _inline(tag: str, text: str) -> str:
    escaped = html.escape(text, quote=False).replace("@", "&#64;").replace("*", "&#42;")
    if tag in ("link", "linkplain", "value"):
        target, label = re.findall(r"(?s)\s*([^\s(]*(?:\([^)]*\))?)\s*(.*)", text)[0]
        name = html.escape(" ".join(target.lstrip("#").replace("#", ".").split()), quote=False)
        return _without_inline_tags(label) or f"<code>{name}</code>" * bool(name)
    if tag == "snippet":
        return "<pre>{}</pre>".format(escaped.partition("\n")[2])
    if tag == "return":
        return f"Returns {_without_inline_tags(text)}."
    if tag in ("code", "systemProperty"):
        return f"<code>{escaped}</code>"
    return escaped if tag == "literal" else _without_inline_tags(text)


def _as_markdown(text: str) -> list[str]:
    if _PLAIN.fullmatch(text):  # as most are, and the converter takes far longer
        pieces = (
            html.unescape(" ".join(f"a{p}a".split())[1:-1]) for p in re.split("</?code>", text)
        )
        writers = markdown.escape, markdown.code_span
        line = "".join(writers[n % 2](piece) for n, piece in enumerate(pieces) if piece).strip()
        return [line] if line else []
    from docpeek_processors.toolkit.html.convert import split_html
    from docpeek_processors.toolkit.html.dialect import Dialect

    # Only links to other sites lead anywhere, and the page's headings are its declarations.
    text = re.sub(r"(?i)<a\s(?![^>]*href=.?https?:)[^>]*>", "<a>", text)
    text = re.sub(r"(?is)<h[1-6]\b[^>]*>(.*?)</h[1-6]>", r"<p><b>\1</b></p>", text)
    text = re.sub(r"(?i)<pre>\s*<code>\n?", "<pre><code>", text)
    file = Download("", f"<main><span></span>{text}</main>".encode(), "text/html; charset=utf-8")
    page = split_html(file, "", Dialect(main=("main",), language="java"))
    return list(page.lines) if page else []
