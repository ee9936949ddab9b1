"""Turns roff's text, with its fonts and its named characters, into plain text or Markdown."""

import re
import unicodedata

from docpeek.plugin import markdown

_NAME = r"(?:\(..|\[[^\]]*\]|.)"
_ESCAPE = re.compile(
    rf"\\(?:f(?P<font>{_NAME})|(?P<glyph>\(..|\[[^\]]*\]|[CN]'[^']*')|s[+-]?(?:[1-3]\d|{_NAME})"
    rf"|[FgkmMnVY*]{_NAME}|[AbBDhHlLoRSvwxXZ](?P<mark>[^\w\\]).*?(?P=mark)|(?P<other>.)|$)"
)
_SINGLE = (
    dict.fromkeys("&%:|^/,)acdprtuz{}!", "") | dict.fromkeys(" ~0", " ") | dict.fromkeys("eE", "\\")
)
_PAIRS = """
    aq' dq" lq“ rq” oq‘ cq’ em— en– hy- mi- pl+ eq= bu• ba| bv| br| or| ga` aa´ ha^ ti~ rs\\ sl/ ul_
    ru_ at@ sh# Do$ lB[ rB] lC{ rC} la⟨ ra⟩ Fo« Fc» fo‹ fc› co© rg® tm™ de° mu× di÷ +-± <=≤ >=≥ !=≠
    ==≡ ->→ <-← <>↔ ua↑ da↓ rA⇒ lA⇐ dg† dd‡ sc§ ps¶ ct¢ Po£ Eu€ eu€ Ye¥ mcµ ssß 12½ 14¼ 34¾ S1¹ S2²
    S3³ if∞ sr√ ap∼ ~~≈ ~=≈ no¬ fm′ sd″ pc· md⋅ ci○ sq□ OK✓ *** aeæ AEÆ /oø /OØ oaå oAÅ r!¡ r?¿ a^^
    a~~ *aα *bβ *gγ *dδ *eε *lλ *mμ *pπ *sσ *WΩ
    """
_GLYPHS = {each[:2]: each[2] for each in _PAIRS.split()} | {f: f for f in ("ff", "fi", "fl")}
_ACCENTS = dict(zip("'`^~:,v", "\u0301\u0300\u0302\u0303\u0308\u0327\u030c", strict=True))
_BLOCK_MARK = re.compile(r"^(?=[#>|]|[-+] )|(?<=^\d)(?=[.)] )")


def runs(text: str) -> list[tuple[str, str]]:
    """Return the stretches of some text, each after its font: R, B, I, or C for constant width."""
    result, font, before, at = [("R", "")], "R", "R", 0
    for found in (*_ESCAPE.finditer(text), None):
        piece = text[at : found.start()] + _characters(found) if found else text[at:]
        if piece and result[-1][0] == font:
            result[-1] = font, result[-1][1] + piece
        elif piece:
            result.append((font, piece))
        if found and found["font"]:
            name = {"2": "I", "3": "B"}.get(name := found["font"].strip("([]"), name)
            chosen = next((each for each in "ICB" if each in name), "R")
            font, before = before if name in ("P", "") else chosen, font
        at = found.end() if found else at
    return result


def plain(text: str) -> str:
    """Return the characters that some text prints."""
    return _ESCAPE.sub(_characters, text) if "\\" in text else text


def one_line(text: str) -> str:
    """Return the words that some text prints, with single spaces."""
    return " ".join(plain(text).split())


def as_markdown(text: str) -> str:
    """Return a paragraph as a line of Markdown. Bold is code, since pages use it for literals."""
    line = ""
    for font, piece in runs(text):
        words = " ".join(piece.split())
        if font == "R" or not words:
            line += markdown.escape(piece)
            continue
        if font == "I" and words[0] != "-":
            marked = f"*{markdown.escape(words)}*"
        elif font == "B" and re.fullmatch(r"[A-Z][a-z]+( [\w ]+)?[:.!]?", words):
            marked = f"**{markdown.escape(words)}**"
        else:
            marked = markdown.code_span(words)
        line += " " * piece[0].isspace() + marked + " " * piece[-1].isspace()
    return _BLOCK_MARK.sub(r"\\", " ".join(line.split()), count=1)


def _characters(escape: re.Match[str]) -> str:
    if other := escape["other"]:
        return _SINGLE.get(other, other)
    if not (written := escape["glyph"]):
        return ""
    name = written[1:] if written[0] == "(" else written[1 + (written[0] != "[") : -1]
    if name in _GLYPHS and written[0] != "N":
        return _GLYPHS[name]
    if code := re.fullmatch(r"(?:char)?([0-9]{1,3})", name):
        return chr(int(code[1]))
    if re.fullmatch(r"u(?!D[89A-F])[0-9A-F]{4,5}(_0[0-9A-F]{3})*", name):
        name = "".join(chr(int(each, 16)) for each in name[1:].split("_"))
    elif name[:1] in _ACCENTS and name[1:].isalpha():
        name = name[1:] + _ACCENTS[name[0]]
    else:
        name = f"[{name}]"
    return unicodedata.normalize("NFC", name)
