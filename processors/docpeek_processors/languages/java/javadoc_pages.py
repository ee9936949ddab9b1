"""Reading the declarations and the comments back from the pages that javadoc has written."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from docpeek_processors.languages.java.stubs import Stub
from docpeek_processors.toolkit.html import tree

_TYPE = ".type-signature, div.description li.blockList > pre, section.description > pre"
_MEMBERS = ".member-signature, .memberSignature, div.details li.blockList > pre"
_DEPRECATION = ".deprecation-block, .deprecationBlock, .block:has(> .deprecatedLabel)"
_TAGS = {
    "Parameters": "param",
    "Type Parameters": "param",
    "Record Components": "param",
    "Returns": "return",
    "Throws": "throws",
    "Since": "since",
    "See Also": "see",
    "API Note": "apiNote",
    "Implementation Note": "implNote",
    "Implementation Requirements": "implSpec",
}
_IMPLIED = r" extends (java\.lang\.)?(Object|Record|Enum<[\w.]+>)(?= implements| permits|$)"


def stub_of_page(file: str, html: str) -> tuple[Stub, list[str]]:
    """Return a type's declarations and the types that they link to, or raise `ValueError`."""
    page = tree.parse_text(html, file)
    if (head := page.css_first(_TYPE)) is None:
        raise ValueError("it declares no type")
    path, members = tuple(file.rpartition("/")[2].split(".")[:-1]), page.css(_MEMBERS)
    links = (link for each in (head, *members) for link in each.css("a[title*=' in ']"))
    linked = [
        f"{tree.attribute(link, 'title').rpartition(' ')[2]}.{name}"
        for link in links
        if (name := tree.words(link).lstrip("@").partition(".")[0])[:1].isupper()
        if "type parameter" not in tree.attribute(link, "title")
    ]
    code = re.sub(_IMPLIED, "", _code(head)).replace(".".join(path), path[-1], 1)
    declarations = [_comment(each) + _member(_code(each), path, code) for each in members]
    return Stub(path, _comment(head) + code, declarations), linked


def package_comment(file: str, html: str) -> str:
    """Return the comment in a package's summary, or in its hand-written package.html."""
    page = tree.parse_text(html, file)
    blocks = ".package-description .block, .packageDescription .block, h2 + .block, a + div.block"
    found = page.css_first("body" if file.endswith("/package.html") else blocks)
    return "" if found is None else f"/** {_html(found)} */"


def _code(signature: LexborNode) -> str:
    return re.sub(", ?", ", ", tree.words(signature).replace("\u200b", ""))


def _member(code: str, path: tuple[str, ...], head: str) -> str:
    """Return a member's declaration. Javadoc leaves out what an interface or an element implies."""
    if "@interface" in head and " final " not in f" {code}":
        return code.removesuffix("()") + "();"
    is_constructor = re.search(rf"(^| )(\w+\.)*{re.escape(path[-1])}\(", code)
    return re.sub(r"[\w.]+\.(?=\w+\()", "", code) + " {}" if is_constructor else f"{code};"


def _html(node: LexborNode) -> str:
    """Return an element's content as a comment may hold it."""
    return re.sub(r"[@*]", lambda sign: f"&#{ord(sign[0])};", tree.inner(node)).strip()


def _comment(signature: LexborNode) -> str:
    texts, tags = list[str](), list[str]()
    for node in (each for each in tree.siblings(signature, "next") if each.is_element_node):
        if node.tag == "dl":
            tags += _tags(node)
        elif node.css_matches(_DEPRECATION):
            said = node.css_first(".deprecation-comment, .deprecationComment")
            tags.append(f"@deprecated {'' if said is None else _html(said)}")
        elif "block" in tree.classes(node):
            texts.append(_html(node))
    return "\n".join(["/**", "<p>".join(texts), *tags, "*/\n"]) if texts or tags else ""


def _tags(notes: LexborNode) -> Iterator[str]:
    for terms, definitions in tree.definitions_in(notes):
        tag = _TAGS.get(tree.words(terms[-1]).rstrip(":")) if terms else None
        for each in definitions if tag else ():
            if tag in ("param", "throws") and (name := each.css_first("code")) is not None:
                text = _html(each).partition("</code>")[2].removeprefix(" - ")
                yield f"@{tag} {tree.words(name)} {text}"
            else:
                yield f"@{tag} {_html(each)}"
