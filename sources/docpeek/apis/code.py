"""Reading a package's files as text: a symbol's source, the holders of a literal, and examples."""

import itertools
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from docpeek.analysis.identifiers import is_import_alias
from docpeek.apis.by_module import ModulePages
from docpeek.apis.language import SourceLanguage, language_of
from docpeek.apis.lookup import Resolver
from docpeek.apis.pages import page_of_its_own
from docpeek.apis.source_tree import Example
from docpeek.model.api import Span, Symbol, definitions_in
from docpeek.model.memo import lazy_pattern
from docpeek.model.query import checkpoint
from docpeek.model.text import clean
from docpeek.sites.indexed import ImportedSite
from docpeek.sites.site import Site

_LINE_MAX = 400  # characters; a longer one is minified code or data
_FILES_MAX = 40  # that are parsed for one literal

_SCRIPT = lazy_pattern(r"(?i)(^|/)_?(examples?|demos?|samples?)(/.*)?\.(?!mdx?$)\w+$")
_SCRIPT_LINES_MAX = 40
_LEAD_LINES = 30  # before an example, in which its variables may have been made
# As far as an empty line, or the end of its string
_DOCTEST = r"""^[ \t]*>>> .*(?:\n(?![ \t]*(?:$|\"\"\"|''')).*)*"""
_MARGIN = r"^[ \t]*(?:\*|//[/!])"  # of a line of a comment
_FENCED = (
    rf"(?:(?P<margin>{_MARGIN})|^)[ \t]*```(?P<language>\w*).*\n"
    r"(?P<code>(?:.*\n){1,80}?)[ \t*/!]*```"
)
_COMMENT_OR_STRING = lazy_pattern(r""""[^"\n]*"|'[^'\n]*'|(?:#|//) .*""")


class Holder(NamedTuple):
    """The innermost symbol whose source has a literal."""

    place: str  # its page and anchor
    lines: dict[int, str]  # those that have the literal, by their numbers
    is_public: bool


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

    def file(self, file: str) -> tuple[str, str]:
        """Return the text of a span's file, and its URL. One inside an archive has no URL."""
        text, name = self.tree.text(file) or "", file.rpartition("/")[2]
        # Only the language knows where its files lie, but its reader has noted each that it read.
        for url in reversed(self._reader.provenance.fingerprints):
            found = unquote(url).endswith(f"/{name}") and self._reader.outside().load(url)
            if found and found.text == text:
                return text, url
        return text, ""

    def holders(self, literal: str) -> Iterator[Holder]:
        """Yield the symbols whose source has a literal as a whole word, in the files' order."""
        place_of: Callable[[Symbol], str] = page_of_its_own
        if self._language.listed_by == "module":
            place_of = ModulePages(Resolver(self.tree), self._language.domain).url_of
        holding = ((file, _lines_with(text, literal)) for file, text in self._texts_with(literal))
        for file, lines in itertools.islice((each for each in holding if each[1]), _FILES_MAX):
            if not (module := self.tree.module_in(file)):
                continue
            by_symbol: defaultdict[Symbol, dict[int, str]] = defaultdict(dict)
            for number, line in lines.items():
                by_symbol[_innermost(module, file, number)][number] = line
            for symbol, held in by_symbol.items():
                is_public = bool(symbol.scope) and symbol.visibility == "public"
                yield Holder(place_of(symbol), held, is_public)

    def examples(self, name: str, anchor: str, symbol: Symbol) -> Iterator[Example]:
        """Yield the package's examples that use a symbol, given its full name and its anchor."""
        yield from (each._replace(code=clean(each.code)) for each in self.tree.examples(anchor))
        path = re.split(r"[./]|::", name)
        path = path if path[0] in self.tree.roots else [self.tree.roots[0], *path]
        for file, text in itertools.chain(self._documents(), self._texts_with(path[-1])):
            yield from _examples_in(file, text, symbol, path)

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


def _lines_with(text: str, literal: str) -> dict[int, str]:
    """Return by their numbers the lines that have a literal as a whole word, comments last."""
    whole = re.compile(rf"(?<!\w){re.escape(literal)}(?!\w)")
    lines = ((n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if literal in line)
    found = [(n, line) for n, line in lines if len(line) < _LINE_MAX and whole.search(line)]
    return dict(sorted(found, key=lambda each: each[1].startswith(("#", "//", "*"))))


def _innermost(scope: Symbol, file: str, line: int) -> Symbol:
    """Return the innermost symbol that spans a line. Code goes before a variable that it sets."""
    around = [
        each
        for each in definitions_in(scope).values()
        if (span := each.span) and span.file == file and span.holds(line)
    ]
    if around:
        return _innermost(min(around, key=lambda each: each.is_value), file, line)
    # A method may be written outside its type, and even in another file.
    types = (each for each in definitions_in(scope).values() if not scope.scope and each.is_type)
    return next((found for t in types if (found := _innermost(t, file, line)) is not t), scope)


def _examples_in(file: str, text: str, symbol: Symbol, path: list[str]) -> Iterator[Example]:
    """Yield a file's doctests, fenced blocks or script that use a symbol and lie outside it.

    `path` has the names of its package, of what holds it, and of itself.
    """
    own = symbol.span if symbol.span and symbol.span.file == file else None
    if path[-1] not in text:
        return
    lines, imported = text.split("\n"), _imported(text, path[0])
    for example in _script(file, lines, path[-1]) if _SCRIPT.search(file) else _blocks(file, text):
        _, first, last, _ = example.span
        if path[-1] not in example.code or (own and own.first_line <= first <= own.last_line):
            continue
        code = _COMMENT_OR_STRING.sub("", example.code)
        if symbol.is_member:
            around = "\n".join(lines[max(0, first - _LEAD_LINES) : last])
            is_used = _uses_member(code, around, *path[-2:])
        else:
            is_used = _uses(code, imported, path, is_at_home=bool(own))
        if is_used:
            yield example


def _script(file: str, lines: list[str], word: str) -> Iterator[Example]:
    """Yield a script, or of a long one the lines around its last use of a word."""
    last = max((number for number, line in enumerate(lines) if word in line), default=0)
    start = max(0, min(last - _SCRIPT_LINES_MAX // 2, len(lines) - _SCRIPT_LINES_MAX))
    shown = lines[start : start + _SCRIPT_LINES_MAX]
    span = Span(file, start + 1, start + len(shown))
    yield Example(span, "\n".join(shown).rstrip(), span.language)


def _blocks(file: str, text: str) -> Iterator[Example]:
    """Yield the doctests and the fenced blocks of a document, or of strings and comments."""
    line, counted = 1, 0
    for found in re.finditer(f"(?m){_DOCTEST}|{_FENCED}", text):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        code = found["code"] or found[0]
        code = re.sub(f"(?m){_MARGIN}", "", code) if found["margin"] else code
        span = Span(file, line, line + found[0].count("\n"))
        language = found["language"] if found["code"] else "pycon"
        yield Example(span, textwrap.dedent(code).strip("\n"), language)


def _imported(text: str, package: str) -> set[str]:
    """Return the words on the lines that import something from a package."""
    imports = re.findall(r".*\b(?:import\b|require\(|use \w+::).*", text)
    return {word for line in imports if package in line for word in re.findall(r"\w+", line)}


def _uses(code: str, imported: set[str], path: list[str], *, is_at_home: bool) -> bool:
    """Return whether code uses a name that it has imported, or after a name for its module."""
    *modules, name = path
    is_foreign = re.search(rf"from (?!{re.escape(path[0])})\w.* import .*{re.escape(name)}", code)
    for owner in re.findall(rf"(?:(\w+)(?:\.|::)|(?<![\w.])){re.escape(name)}(?!\w| *=[^=])", code):
        if owner in imported or any(owner == m or is_import_alias(owner, m) for m in modules):
            return True
        if not (owner or is_foreign) and (is_at_home or name in imported):
            return True
    return False


def _uses_member(code: str, around: str, kind: str, name: str) -> bool:
    """Return whether code uses a member on its type, or on a variable that is seen to have that."""
    kind, name = re.escape(kind), re.escape(name)
    made = rf"(\w+) *[=:] *(?:new )?(?:\w+\.)*{kind}\b|\b{kind}\(.*\) as (\w+)"
    receivers = "|".join([kind, kind.lower(), *map("".join, re.findall(made, around))])
    # A chain of calls that is written a line each mostly stays with its receiver.
    return bool(re.search(rf"\b({receivers})(\([^()]*\))?(\n\s*\..*)*?\s*(\.|::){name}\b", code))
