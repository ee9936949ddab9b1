"""Javadoc comments: what each overload inherits, and their HTML and tags as Markdown."""

import functools
import html
import re

from docpeek.plugin import lazy_pattern, markdown
from docpeek.plugin.apis import Doc, Docstring, Lookup, Signature, Symbol, definition_in
from docpeek_processors.toolkit import doc_tags

_INHERIT = lazy_pattern(r"\{@inheritDoc[^{}]*\}")
_MARGIN = lazy_pattern(r"(?m)^[ \t]*(\*(?!/)|///) ?")
_INLINE = lazy_pattern(r"\{@(\w+)\b ?")
_UNSAID = lazy_pattern(r"(?m)^[ \t]*@(author|version|serial\w*)\b.*(\n(?![ \t]*@).*)*")
_PLAIN = lazy_pattern(r"(?:[^<&]|<code>[^<`]*</code>|&(?:lt|gt|amp|#\d+);)*")  # needs no parser
_TAG = lazy_pattern(
    r"(?m)^[ \t]*(?=@(?:param|return|throws|exception|see|since|deprecated|\w+Note)\b)"
)
_INHERITED = ("@param", "@return", "@throws")


@functools.lru_cache(maxsize=1024)  # overloads often repeat their comment
def read_comment(comment: str) -> Doc:
    """Return a comment as Markdown, and its deprecation. One in `///` lines is Markdown already."""
    text = _UNSAID.sub("", _without_marks(comment))
    if comment.startswith("///"):
        return doc_tags.read_tags(text)
    text = re.sub(r"(?m)^([ \t]*@see)\s+([\w#.$]+(?:\([^)]*\))?)", r"\1 {@link \2}", text)
    text = re.sub(r"(?m)^([ \t]*@(?:throws|exception))\s+([\w.]+)", r"\1 {@code \2}", text)
    return doc_tags.read_tags(_without_inline_tags(text), _as_markdown)


def _without_marks(comment: str) -> str:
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
    # Only links to other sites lead anywhere, and the page's headings are its declarations.
    text = re.sub(r"(?i)<a\s(?![^>]*href=.?https?:)[^>]*>", "<a>", text)
    text = re.sub(r"(?is)<h[1-6]\b[^>]*>(.*?)</h[1-6]>", r"<p><b>\1</b></p>", text)
    text = re.sub(r"(?i)<pre>\s*<code>\n?", "<pre><code>", text)
    return doc_tags.html_as_markdown(text, language="java")


def inherited_comments(method: Symbol, lookup: Lookup) -> Docstring:
    """Return a method's comments with what they lack taken from the methods that it overrides."""
    owner = lookup.owner(method) if method.kind == "method" else None
    ancestors = lookup.lineage(owner)[1:] if owner else ()
    found = (definition_in(each.members.get(method.name)) for each in ancestors)
    others = [each for each in found if each and each.kind == "method" and not each.is_static]
    comments, lenders = [each.doc for each in method.signatures], list[Symbol]()
    overloads: dict[str, None] = {}  # the types with some that it does not override
    for other in others:
        for theirs in other.calls:
            fits = [_overrides(own, theirs, other, lookup) for own in method.signatures]
            if not any(fits):
                overloads[f"{{@link {other.scope[-1]}#{other.name}}}"] = None
                continue
            before = comments[place := fits.index(True)]
            comments[place] = _filled(before, method.signatures[place], theirs)
            lenders += [other] * (comments[place] != before)
    if overloads:
        text = f"{_without_marks(comments[-1])}\n@inherits more overloads: {', '.join(overloads)}"
        comments[-1] = _marked(text, comments[-1])
    return Docstring("", next(iter(lenders), None), [_INHERIT.sub("", each) for each in comments])


def _overrides(own: Signature, theirs: Signature, method: Symbol, lookup: Lookup) -> bool:
    """Return whether two signatures take the same types. A type parameter stands for any."""
    owner = lookup.owner(method)
    variables = method.type_parameters | (owner.type_parameters if owner else frozenset())
    mine, others = (
        [_erased(p.type.text) for p in s.parameters or () if p.type] for s in (own, theirs)
    )
    pairs = zip(mine, others, strict=False)
    fit = (a == b or b.rstrip("[]") in variables for a, b in pairs)
    return own.parameters is not None and len(mine) == len(others) and all(fit)


def _erased(kind: str) -> str:
    return re.sub(r"<.*>|\s", "", kind).replace("...", "[]").rpartition(".")[2]


def _filled(comment: str, own: Signature, theirs: Signature) -> str:
    """Return a comment with the parts that it lacks, or asks for, from an overridden method's."""
    parts, lent = _parts(comment), _parts(theirs.doc)
    names = zip(theirs.parameters or (), own.parameters or (), strict=True)
    renamed = {f"@param {old.name}": f"@param {new.name}" for old, new in names}
    filled = dict(parts)
    for key, text in lent.items():
        is_thrown = (
            not key.startswith("@throws") or re.split(r"[ .]", key)[-1] in own.text + comment
        )
        if text and (not key or key.startswith(_INHERITED)) and is_thrown:
            key = renamed.get(key, key)
            filled[key] = text.join(_INHERIT.split(parts[key])) if parts.get(key) else text
    if filled == parts:
        return comment
    return _marked(
        "\n".join(f"{key} {text}".strip() for key, text in filled.items()), comment or theirs.doc
    )


def _parts(comment: str) -> dict[str, str]:
    """Return a comment's main text under "", and each tag's under a key such as `@param name`."""
    main, *tags = _TAG.split(_without_marks(comment))
    parts = {"": main.strip()}
    for tag in tags:
        key, text = re.findall(r"(?s)(@(?:param|throws|exception|see)\s+\S+|@\w+)(.*)", tag)[0]
        parts[" ".join(key.replace("@exception", "@throws").split())] = text.strip()
    return parts


def _marked(text: str, like: str) -> str:
    """Return a text as a comment of the same kind as another."""
    if like.startswith("///"):
        return "\n".join(f"/// {line}" for line in text.split("\n"))
    return "/**{}*/".format(text.replace("\n", "\n* ").join("  "))
