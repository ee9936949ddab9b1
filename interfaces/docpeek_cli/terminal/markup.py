"""Markdown, signatures and matched words, in the terminal's own colours.

So they read on light and dark backgrounds alike. A site's text is never read as rich's own markup.
"""

from typing import ClassVar

from rich import markdown
from rich.console import Console, ConsoleOptions, RenderResult
from rich.syntax import Syntax
from rich.text import Text
from rich.theme import Theme

from docpeek.analysis.words import WORD, analyse

_WIDTH_MAX = 110  # longer lines are hard to read
_THEME = {"markdown.code": "cyan", "markdown.block_quote": "none", "markdown.link_url": "underline"}
_KEYWORDS = """
    abstract async class const def enum extends final fn function impl interface let mut private
    protected pub public readonly static struct trait type unsafe var where
    """.split()
_SIGNATURE_COLOURS = {
    r"(?:(?<=[(*])|(?<=, ))[a-z_]\w*(?=\??(?:[:=,)]| =))": "cyan",
    rf"\b(?:{'|'.join(_KEYWORDS)})(?= )": "magenta",
    r"""(?<=[=(,| \[])(?:'[^'\n]*'(?!\w)|"[^"\n]*"|-?\d[\w.]*)""": "green",
    r"\b(?:None|True|False|null|undefined|true|false)\b": "green",
    # rich styles a group by its name.
    r"(?m)^[^(\n]{0,200}?(?P<bold>[\w$]{1,100}+)(?:<.{0,300}?>)? ?\(": "",
}


class _Heading(markdown.Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _Code(markdown.CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = str(self.text).rstrip()
        yield Syntax(code, self.lexer_name, theme="ansi_dark", word_wrap=True, padding=(0, 0, 0, 2))


class Markdown(markdown.Markdown):
    elements: ClassVar[dict[str, type[markdown.MarkdownElement]]] = {
        **markdown.Markdown.elements,
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
    }


def new_console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False, theme=Theme(_THEME))
    console.size = min(console.width, _WIDTH_MAX), console.height
    return console


def highlighted(signature: str) -> Text:
    text = Text(signature)
    for pattern, colour in _SIGNATURE_COLOURS.items():
        text.highlight_regex(pattern, colour)
    return text


def marked(text: Text, stems: set[str]) -> Text:
    for word in WORD.finditer(text.plain):
        if stems.intersection(analyse(word[0]).split()):
            text.stylize("bold yellow", *word.span())
    return text
