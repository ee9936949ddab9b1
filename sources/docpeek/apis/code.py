"""Reading a package's files as text: a symbol's source, the holders of a literal, and examples."""

import re
import textwrap
from collections.abc import Callable, Iterator
from typing import NamedTuple

from docpeek.analysis.identifiers import is_import_alias
from docpeek.apis.by_module import ModulePages
from docpeek.apis.language import SourceLanguage, language_of
from docpeek.apis.lookup import Resolver
from docpeek.apis.pages import page_of_its_own
from docpeek.model.api import Span, Symbol, definitions_in
from docpeek.model.query import checkpoint
from docpeek.model.text import clean
from docpeek.sites.indexed import ImportedSite
from docpeek.sites.site import Site

_LINE_MAX = 400  # characters; a longer one is minified code or data
_FILES_MAX = 40  # that are parsed for one literal
_SCRIPT_LINES_MAX = 40  # of an example that is a file
_EXAMPLE_FILE = re.compile(r"(?i)(^|/)_?(examples?|demos?|samples?)(/|\.\w+$)")
# A doctest as far as an empty line or its string's end, or a fenced block, also inside a comment
_EXAMPLE = re.compile(
    r"""(?m)^[ \t]*>>> .*(?:\n(?![ \t]*(?:$|\"\"\"|''')).*)*"""
    r"|^(?P<margin>[ \t]*(?:\* ?)?)[ \t]*```(?P<language>\w*).*\n"
    r"(?P<code>(?:.*\n){1,80}?)[ \t*]*```"
)


class Holder(NamedTuple):
    """The innermost symbol whose source has a literal."""

    place: str  # its page and anchor
    lines: list[tuple[int, str]]  # those that have the literal, each after its number
    is_public: bool


class Example(NamedTuple):
    """Code that uses a symbol, from another symbol's text, a document or a script."""

    span: Span
    code: str
    language: str


def code_of(site: Site) -> "PackageCode | None":
    """Return the files behind a site, if it is a package whose files were read on this machine."""
    language = None if isinstance(site, ImportedSite) else language_of(site.record.processor)
    return PackageCode(site, language) if language else None


class PackageCode:
    """The files of one package, as they are now."""

    def __init__(self, site: Site, language: SourceLanguage) -> None:
        self._site, self._reader, self._language = site.record.detection, site.reader(), language
        self.tree = language.open(self._site, self._reader)

    def source(self, span: Span) -> str:
        """Return a span's text, which is empty if its file is gone."""
        return clean("\n".join(self.tree.source(span)))

    def holders(self, literal: str) -> Iterator[Holder]:
        """Yield the symbols whose source has a literal as a whole word, in the files' order."""
        whole = re.compile(rf"(?<!\w){re.escape(literal)}(?!\w)")
        place_of: Callable[[Symbol], str] = page_of_its_own
        files = 0
        if self._language.listed_by == "module":
            place_of = ModulePages(Resolver(self.tree), self._language.domain).url_of
        for file, text in self._texts_with(literal):
            lines = enumerate(text.split("\n"), 1)
            found = [(n, line) for n, line in lines if len(line) < _LINE_MAX and whole.search(line)]
            if not (module := self.tree.module_in(file) if found else None):
                continue
            by_symbol: dict[Symbol, list[tuple[int, str]]] = {}
            for number, line in found:
                by_symbol.setdefault(_innermost(module, file, number), []).append(
                    (number, line.strip())
                )
            for symbol, held in by_symbol.items():
                held.sort(key=lambda line: line[1].startswith(("#", "//", "*")))  # comments last
                yield Holder(
                    place_of(symbol), held, bool(symbol.scope) and symbol.visibility == "public"
                )
            if (files := files + 1) >= _FILES_MAX:
                return

    def examples(self, name: str, symbol: Symbol) -> Iterator[Example]:
        """Yield the examples outside a symbol's own source that use it. `name` is its full name."""
        *owners, short = re.split(r"[./]", name)
        for file, text in [*self._documents(), *self._texts_with(short)]:
            is_home = bool(symbol.span and symbol.span.file == file)
            for example in _examples_in(file, text, short):
                own = symbol.span if is_home else None
                if own and own.first_line <= example.span.first_line <= own.last_line:
                    continue
                if symbol.is_member:  # many types have a member of that name
                    is_used = f".{short}" in example.code and owners[-1] in example.code
                else:
                    is_used = _uses(
                        example.code, owners, short, is_home or f" {short}" in _imports(text)
                    )
                if is_used:
                    yield example

    def _texts_with(self, words: str) -> Iterator[tuple[str, str]]:
        """Yield the path and the text of each file that has some words."""
        for file in self.tree.files():
            checkpoint()
            if words in (text := self.tree.text(file) or ""):
                yield file, clean(text)

    def _documents(self) -> Iterator[tuple[str, str]]:
        """Yield the path and the text of each document that the package ships."""
        if (manual := self._language.manual) and manual.download:
            for path in dict.fromkeys(manual.catalogue(self._site, self._reader).pages):
                if file := manual.download(self._site, path, self._reader):
                    yield path, clean(file.text)


def _innermost(scope: Symbol, file: str, line: int) -> Symbol:
    """Return the innermost symbol that spans a line. Code goes before a variable that it sets."""
    around = [
        each
        for each in definitions_in(scope).values()
        if (span := each.span) and span.file == file and span.first_line <= line <= span.last_line
    ]
    return _innermost(min(around, key=lambda each: each.is_value), file, line) if around else scope


def _examples_in(file: str, text: str, word: str) -> Iterator[Example]:
    """Yield a file's examples that have a word. A script is one, from about where it has that."""
    if _EXAMPLE_FILE.search(file) and not file.lower().endswith((".md", ".mdx")):
        lines = text.rstrip().split("\n")
        last = max((n for n, line in enumerate(lines) if word in line), default=0)
        start = max(0, min(last - _SCRIPT_LINES_MAX // 2, len(lines) - _SCRIPT_LINES_MAX))
        shown = lines[start : start + _SCRIPT_LINES_MAX]
        yield Example(Span(file, start + 1, start + len(shown)), "\n".join(shown), suffix_of(file))
        return
    for found in _EXAMPLE.finditer(text) if word in text else ():
        if word in found[0]:
            margin, line = (
                re.escape((found["margin"] or "").strip()),
                text.count("\n", 0, found.start()) + 1,
            )
            code = (
                re.sub(rf"(?m)^[ \t]*{margin}", "", found["code"])
                if margin
                else found["code"] or found[0]
            )
            span = Span(file, line, line + found[0].count("\n"))
            language = found["language"] if found["code"] else "pycon"
            yield Example(span, textwrap.dedent(code).strip("\n"), language)


def _imports(text: str) -> str:
    return " ".join(re.findall(r"\bimport [\w ,({]*|\{[\w ,]*\} *= *require", text)).replace(
        "{", " "
    )


def _uses(code: str, modules: list[str], name: str, is_imported: bool) -> bool:
    """Return whether code uses a name: bare if it is imported, or after its module or alias."""
    owners = re.findall(
        rf"(?<![\w.])(?:[\w.]*?(\w+)\.)?{re.escape(name)}(?=[(.\s]|$)(?! *=[^=])", code
    )
    return any(
        any(owner == each or is_import_alias(owner, each) for each in modules)
        if owner
        else is_imported
        for owner in owners
    )


def suffix_of(file: str) -> str:
    """Return what a code block calls the language of a file."""
    return file.rpartition(".")[2]
