"""What a language tells about one package: its modules, and where their imports lead."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from docpeek.apis.definitions import with_fences_closed
from docpeek.model.api import Binding, Parameter, Reference, Span, Symbol
from docpeek.model.entries import Entry, Passage
from docpeek.model.roles import Spelling

# A peer is a package that users install and read by itself, as React is to a component.
Origin = Literal["own", "dependency", "peer", "standard"]


class Contents(NamedTuple):
    """What listing a whole package gives."""

    entries: Sequence[Entry]
    passages: Sequence[Passage] = ()  # the text of each symbol, where a package is listed by export
    aliases: Mapping[str, Sequence[str]] = {}  # as those of a catalogue's `Language`
    spellings: Sequence[Spelling] = ()
    pages: Mapping[str, bytes] = {}  # by path, unless each page can be made by itself
    results: Mapping[str, str] = {}  # by a function's name, that of the type that it returns
    unresolved: Sequence[str] = ()  # the modules that it takes exports from, and that are missing


class Doc(NamedTuple):
    """A docstring or a documentation comment, made ready for a page."""

    lines: list[str]  # of Markdown, without its deprecation
    deprecation: str | None = None  # the message, if it has a tag for that


class Docstring(NamedTuple):
    """A symbol's text as it is written, and where it is taken from if it is not all its own."""

    text: str = ""
    origin: Symbol | Span | None = None
    comments: Sequence[str] = ()  # in place of each signature's own, where overloads inherit apart


class Example(NamedTuple):
    """Code that uses a symbol, from another symbol's text, a document, a script or a test."""

    span: Span
    code: str
    language: str


class Lookup(Hashable, Protocol):
    """How a language follows names beyond the module that it is reading."""

    tree: "SourceTree"

    def module(self, name: str) -> Symbol | None: ...

    def find(self, reference: Reference) -> Symbol | None:
        """Return what a name means where it is written."""

    def walk(self, symbol: Symbol | None, names: Sequence[str]) -> Symbol | None:
        """Return the member of a member, and so on."""

    def owner(self, symbol: Symbol) -> Symbol | None:
        """Return the module or the type in which a symbol is defined."""

    def lineage(self, heir: Symbol) -> Sequence[Symbol]:
        """Return a symbol and its ancestors."""

    def lent(self, lender: Symbol | None) -> Docstring:
        """Return the text that another symbol gets from this one."""


class SourceTree(Protocol):
    """The modules of one package and of those that it leads into, each parsed when it is asked for.

    A module goes by any string that tells it from the others, such as its dotted name or its path.
    """

    roots: Sequence[str]  # the names by which the package is imported
    builtins: str = ""  # the module whose names all code sees
    sees_reexports: bool = True  # whether a module's code can use what the module only passes on
    inherent_members: Sequence[str] = ()  # what every value has, and is therefore never denied
    notes_title: str = "Parameters"  # above the comments inside a signature
    has_type_pages: bool = False  # whether each outermost type is a page, as each is a file in Java
    has_closed_types: bool = False  # whether every type has only the members that it declares
    promotes_nearest: bool = False  # whether a base's member goes before those of all deeper bases

    def modules(self) -> Mapping[str, str]:
        """Return the modules that users can import, by what an import calls each."""

    def read_module(self, module: str) -> Symbol | None:
        """Return a module's symbol, the same one each time, or None if there is no such module."""

    def resolve_import(self, specifier: str, importer: str) -> str | None:
        """Return the module that an import in another one means. By default it is so named."""
        return specifier

    def read_doc(self, text: str) -> Doc:
        """Return what a docstring or a documentation comment says."""
        return Doc(with_fences_closed(text.split("\n")))

    def docstring(self, symbol: Symbol, lookup: Lookup) -> Docstring:
        """Return a symbol's `doc` with what other code gives it, such as a decorator."""
        return Docstring(symbol.doc)

    def fields(self, kind: Symbol, lookup: Lookup) -> Sequence[Parameter] | None:
        """Return what a class adds to its generated constructor, or None if it generates none.

        A variadic parameter stands for fields that are not known.
        """
        return None

    def is_compiled(self, symbol: Symbol) -> bool:
        """Return whether a symbol is only declared here, and defined in a binary."""
        return False

    def files(self) -> Iterable[str]:
        """Return the package's own code and examples, by the paths that spans have."""
        return ()

    def text(self, file: str) -> str | None:
        """Return the text of one of `files` or of a span's file, or None if there is none."""
        return None

    def module_in(self, file: str) -> Symbol | None:
        """Return the module that one of `files` holds."""
        return None

    def source(self, span: Span | None) -> list[str]:
        """Return a span's lines as they are written. There are none if its file is gone."""
        if not (span and (text := self.text(span.file))):
            return []
        lines = text.removesuffix("\n").split("\n", span.last_line)
        for first, last in reversed(span.gaps):
            lines[first - 1 : last] = [""]
        end = span.last_line - sum(last - first for first, last in span.gaps)
        return [line.removesuffix("\r") for line in lines[span.first_line - 1 : end]]

    def origin(self, module: str) -> Origin:
        """Return whose a module is."""
        return "own"

    def is_internal(self, name: str) -> bool:
        """Return whether a full name is the package's own affair, or kept for old programs."""
        return False

    def can_import(self, name: str) -> bool:
        """Return whether users' code may write a full name. None through a private module is."""
        return True

    def spell(self, name: str) -> str:
        """Return a full name as users write it, with the language's `other_separators`."""
        return name

    def full_names(self, name: str) -> Iterable[str]:
        """Return what a short name may stand for, as far as that is quick to tell."""
        return ()

    def examples(self, name: str) -> Iterable[Example]:
        """Return the examples that belong to a symbol, by its full name where it is defined."""
        return ()

    def is_taken_by_wildcard(self, name: str) -> bool:
        """Return whether importing everything gives a name that no list of exports has."""
        return True

    def surely_lacks(self, specifier: str, name: str) -> bool:
        """Return whether a module's text alone shows that a wildcard gets no such name from it."""
        return False

    def submodules(self, module: str) -> Sequence[str]:
        """Return the short names of the modules that can be imported from one."""
        return ()

    def extensions(self) -> Iterable[tuple[Binding, Symbol]]:
        """Yield each declaration that adds members to a symbol elsewhere, after that symbol."""
        return ()

    def report(self, contents: Contents) -> None:
        """Warn of what a listing of the whole package could not read."""
        return
