"""A programming language, and the processor that reads its packages as sites.

Every processor is loaded to detect any site. So what lists and renders symbols is imported only
where it is used.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from docpeek.apis.definitions import MEDIA_TYPE, UNLISTED, as_download, split_definitions
from docpeek.apis.source_tree import Contents, SourceTree
from docpeek.fetching.download import Download
from docpeek.fetching.reader import Reader
from docpeek.model.api import MEMBER_KINDS, Parameter, Symbol
from docpeek.model.entries import Catalogue, Detection, Entry, Passage
from docpeek.model.pages import Page
from docpeek.model.roles import Language, Spelling
from docpeek.sites.processor import Processor, Start
from docpeek.sites.registry import LANGUAGES, Plugin, plugins_in

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from docpeek.apis.by_module import ModulePages
    from docpeek.apis.environment import Environment, ProjectCode
    from docpeek.model.code import CodeSyntax


@dataclass(frozen=True, kw_only=True)
class SourceLanguage:
    """One programming language. Publish it under the entry-point group `docpeek.languages`."""

    description: str
    domain: str  # of its entries, such as "py"
    open: Callable[[Detection, Reader], SourceTree]
    # "module": a name is listed where it is defined, so one look-up reads only the modules on its
    # way. "export": files are private, and a name is listed where it is first exported.
    listed_by: Literal["module", "export"] = "module"
    # Returns what a symbol's `doc` says of each parameter. It is asked only when a part needs it.
    parameter_docs: Callable[[str], Mapping[str, str]] = lambda doc: {}
    readable: Callable[[str], str] = str  # lays out a page's text for a terminal, as Markdown
    has_keywords: bool = True  # whether a call can name its arguments
    separator: str = "."  # before a member, in the names that `SourceTree.spell` gives
    other_separators: tuple[str, ...] = ()  # that may be typed too. The model's names have dots
    probe: Callable[[Start, Reader], Detection | None] | None = None  # recognises a folder
    order: int = 50  # of the probe, among those of all processors
    manual: Processor | None = None  # reads the documents that a package ships
    # Adds to the catalogue what the manual's sections tell about the package's names
    refine: Callable[[Detection, Catalogue, Contents, Sequence[Passage]], Catalogue] | None = None
    code: "Callable[[], CodeSyntax] | None" = None  # reads the code of a project that uses it
    # Opens all that such a project can import
    environment: "Callable[[Detection, Reader, ProjectCode], Environment] | None" = None

    @property
    def processor(self) -> Processor:
        """The processor that reads a package of this language."""
        package = _PackageSite(self)
        return Processor(
            description=self.description,
            probe=self.probe,
            catalogue=package.catalogue,
            shortcut=package.shortcut if self.listed_by == "module" else None,
            outline=package.outline if self.listed_by == "module" else None,
            download=package.download,
            split=package.split,
            filters=("role", "domain"),
            order=self.order,
        )


def languages() -> list[Plugin[SourceLanguage]]:
    """Return the installed languages. Each has its processor's name, and is loaded on demand."""
    return plugins_in(LANGUAGES, SourceLanguage)


def language_of(processor: str) -> SourceLanguage | None:
    """Return the language that a processor belongs to, if any."""
    return next((each.value for each in languages() if each.name == processor), None)


def described_parameters(symbol: Symbol, processor: str) -> dict[str, Parameter]:
    """Return the parameters of a symbol that a processor has read, each with its `doc`."""
    language = language_of(processor) if symbol.doc else None
    docs = language.parameter_docs(symbol.doc) if language else {}
    return {name: each._replace(doc=docs.get(name, "")) for name, each in symbol.parameters.items()}


class _PackageSite:
    """Reads a package as a site, whose pages are its symbols and the documents that it ships."""

    def __init__(self, language: SourceLanguage) -> None:
        self._language, self._manual = language, language.manual
        separators = dict.fromkeys([language.separator, ".", *language.other_separators])
        self._naming = Language(tuple(separators), dict.fromkeys(MEMBER_KINDS, "member"))

    def catalogue(self, site: Detection, reader: Reader) -> Catalogue:
        contents = self._contents(site, reader)
        manual = self._manual.catalogue(site, reader) if self._manual else Catalogue([])
        naming = replace(self._naming, aliases=contents.aliases, spellings=contents.spellings)
        entries = [*contents.entries, *manual.entries]
        catalogue = Catalogue(entries, manual.pages, language=naming, lists_all=True)
        if refine := self._language.refine:
            return refine(site, catalogue, contents, self._sections(site, reader))
        return catalogue

    def shortcut(self, site: Detection, name: str, reader: Reader) -> Catalogue | None:
        with self._shared_pages(site, reader, "some symbols") as pages:
            return pages.catalogue_near(name, self._naming)

    def outline(self, site: Detection, path: str, reader: Reader) -> Download | None:
        if (read := self._manual and self._manual.download) and read(site, path, reader):
            return None
        with self._shared_pages(site, reader) as pages:
            definitions = pages.outline(path)
        return as_download(f"{site.root}/{path}", definitions) if definitions else None

    def download(self, site: Detection, path: str, reader: Reader) -> Download | None:
        """Return a shipped document, or else a page of symbols. No path means the front page."""
        is_by_module = self._language.listed_by == "module"
        if not (path or is_by_module):
            documents = (section.url.partition("#")[0] for section in self._sections(site, reader))
            path = next((each for each in documents if each.lower() == "readme.md"), "")
        read = self._manual and self._manual.download
        if file := read(site, path, reader) if read else None:
            return file
        is_made_alone = is_by_module or path.startswith(UNLISTED)
        return (self._page if is_made_alone else self._export_page)(site, path, reader)

    def split(self, site: Detection, download: Download) -> Page | None:
        if self._manual and download.media_type != MEDIA_TYPE:
            return self._manual.split(site, download)
        return split_definitions(site, download)

    def _page(self, site: Detection, path: str, reader: Reader) -> Download | None:
        from docpeek.apis.by_export import local_name
        from docpeek.apis.pages import Renderer, on_page_of_its_own

        is_by_module = self._language.listed_by == "module"

        def locate(symbol: Symbol) -> tuple[str, str]:
            return pages.locate(symbol) if is_by_module else (local_name(symbol), "")

        with self._shared_pages(site, reader, "some symbols") as pages:
            tree, renderer = pages.tree, Renderer(pages.resolver, locate)
            path = path or next(iter(tree.roots), "")
            tops = pages.page(path) if is_by_module else on_page_of_its_own(path, tree, locate)
            definitions = [each for top in tops for each in renderer.definitions(top)]
        url = f"{site.root}/{path.partition('#')[0]}"
        return as_download(url, definitions) if definitions else None

    def _export_page(self, site: Detection, path: str, reader: Reader) -> Download | None:
        from docpeek.apis.by_export import PAGES

        pages = self._kept(site, reader)["pages"]
        module = f"{PAGES}{site.project}/{path}"  # as in `npm:hono/cors`
        path = module if module in pages else path or next(iter(pages), "")
        return Download(f"{site.root}/{path}", pages[path], MEDIA_TYPE) if path in pages else None

    def _module_pages(self, site: Detection, reader: Reader) -> "ModulePages":
        from docpeek.apis.by_module import ModulePages
        from docpeek.apis.lookup import Resolver

        return ModulePages(Resolver(self._language.open(site, reader)), self._language.domain)

    def _sections(self, site: Detection, reader: Reader) -> Sequence[Passage]:
        read = self._manual and self._manual.search_index
        index = read(site, reader) if read else None
        return index.passages if index else ()

    def _contents(self, site: Detection, reader: Reader) -> Contents:
        if self._language.listed_by == "module":  # only the catalogue needs them, and it is cached
            return self._list(site, reader)
        kept = self._kept(site, reader)
        return Contents(**kept)._replace(
            entries=list(map(Entry._make, kept["entries"])),
            passages=list(map(Passage._make, kept["passages"])),
            spellings=list(map(Spelling._make, kept["spellings"])),
        )

    def _kept(self, site: Detection, reader: Reader) -> dict[str, Any]:
        """Return the whole package's contents as plain data, which is kept until a file changes."""

        def build(inner: Reader) -> dict[str, Any]:
            fields = self._list(site, inner)._asdict()
            rows = ("entries", "passages", "spellings")
            return fields | {name: list(map(tuple, fields[name])) for name in rows}

        return reader.remember("source", build)

    def _list(self, site: Detection, reader: Reader) -> Contents:
        from docpeek.apis.by_export import ExportListing
        from docpeek.apis.module_listing import ModuleListing

        with self._shared_pages(site, reader) as pages:
            if self._language.listed_by == "module":
                contents = ModuleListing(pages).contents()
            else:
                contents = ExportListing(pages.resolver, self._language.domain).contents()
            pages.tree.report(contents)
        return contents

    def _shared_pages(
        self, site: Detection, reader: Reader, purpose: str = "all symbols"
    ) -> "AbstractContextManager[ModulePages]":
        """Return a block with the symbols that the query has parsed for a purpose.

        What is made from a few is kept apart, so that it need not check every file when it is used.
        """
        return reader.shared(purpose, lambda own: self._module_pages(site, own))
