"""Checking a project's files against each of its environments, with substitutes in their place."""

import contextlib
import dataclasses
import functools
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from docpeek.analysis.signatures import first_form
from docpeek.apis.by_export import local_name
from docpeek.apis.by_module import ModulePages
from docpeek.apis.check.checker import Checker, Located
from docpeek.apis.check.faults import WIDTH, without_guess
from docpeek.apis.check.library import SourceLibrary
from docpeek.apis.environment import Environment, Home, ProjectCode
from docpeek.apis.language import SourceLanguage
from docpeek.apis.mentions import Subject, gives_advice
from docpeek.apis.pages import page_of_its_own
from docpeek.apis.source_tree import SourceTree
from docpeek.apis.uses.project import Project, top_of
from docpeek.fetching.reader import Reader
from docpeek.model import ids, urls
from docpeek.model.api import ITSELF, Symbol
from docpeek.model.entries import Detection
from docpeek.model.errors import DocpeekError, InvalidRequest, Problem, UnresolvedName
from docpeek.model.text import shorten, some_of
from docpeek.operations.check_projects import Dialect
from docpeek.operations.targets import open_location
from docpeek.packages.context import PackageContext, PackageRef
from docpeek.packages.copies import Package
from docpeek.packages.ecosystems import Ecosystem, PackageFiles, files_of
from docpeek.packages.resolver import open_name
from docpeek.packages.versions import VersionRequest
from docpeek.rendering.findings import Finding
from docpeek.sites.context import Context
from docpeek.sites.indexed import ImportedSite
from docpeek.sites.locations import address_of
from docpeek.sites.site import Site

_NOTES_MAX = 4  # of one finding


def runs_of(
    dialect: Dialect, project: Project, substitutes: Sequence[Site], context: Context
) -> Iterator["Run"]:
    """Yield a run for each environment, since the parts of a repository may have their own."""
    if not project.top.is_relative_to(context.project):
        is_own = top_of(project.top, project.syntax) == project.top
        is_above = context.project.is_relative_to(project.top)
        context = context._replace(project=project.top) if is_own and not is_above else context

    @functools.cache
    def environment_at(top: Path | None) -> tuple[Ecosystem, PackageFiles | None]:
        is_below = top and top.is_relative_to(context.project)
        ecosystem = dialect.ecosystem(PackageContext(context, [], top if is_below else None))
        return ecosystem, ecosystem.environment()

    top_above = functools.cache(lambda folder: top_of(folder, project.syntax))
    groups = defaultdict[str, list[str]](list)
    for path in project.chosen:
        groups[repr(environment_at(top_above((project.top / path).parent))[1])].append(path)
    own = [each for each in substitutes if each.record.processor == dialect.ecosystem.processor]
    for paths in groups.values():
        ecosystem, files = environment_at(top_above((project.top / paths[0]).parent))
        if files:
            yield Run(project, paths, ecosystem, files, dialect.language, list(own), context)


class Run:
    """The check of some files against one environment."""

    def __init__(
        self,
        project: Project,
        paths: Sequence[str],
        ecosystem: Ecosystem,
        files: PackageFiles,
        language: SourceLanguage,
        substitutes: list[Site],
        context: Context,
    ) -> None:
        self.project, self.paths, self.substitutes = project, paths, substitutes
        self._ecosystem, self._language, self._context = ecosystem, language, context
        self.asked: set[str] = set()  # the packages that were looked for
        self.flawed: list[str] = []
        # What each finding is about: its package's location, and the names in that
        self._topics: dict[Finding, tuple[str, list[Subject]]] = {}
        self._copies: dict[str, list[tuple[Site, SourceTree]] | None] = {}
        self._root_of = functools.cache(self._find_root)
        for site in substitutes:
            self._add_substitute(site)
        whole = Detection(f"{ecosystem.prefix}:", files.evidence, "", "", files.details)
        imports = {
            str(project.top / path): project.syntax.imports_in(project.text(path) or "")
            for path in paths
        }

        def environment(*, is_changed: bool) -> Environment:
            assert language.environment
            reader = Reader(context.fetcher, None, private=True, site_key=repr(files))
            substitute = self._substitute if is_changed else lambda name: None
            return language.environment(
                whole, reader, ProjectCode(imports, project.texts, substitute)
            )

        installed = functools.partial(environment, is_changed=False) if substitutes else None
        self._renew_deadline()
        self.checker = Checker(
            project, language, environment(is_changed=bool(substitutes)), installed
        )

    def findings(self) -> Iterator[Finding]:
        # All are read first, while the environment may still be asking its interpreter.
        files = [self.project.file(path) for path in self._each_path("Reading")]
        self.flawed = [self.project.shown(each.path) for each in files if each.has_errors]
        for path in self._each_path("Checking"):
            faults = self.checker.faults_in(self.project.file(path))
            yield from (self._finding(path, each) for each in faults)

    def _each_path(self, work: str) -> Iterator[str]:
        for number, path in enumerate(self.paths, 1):
            self._renew_deadline()
            self._context.query.report_progress(f"{work} file {number:,} of {len(self.paths):,}")
            yield path

    def is_used(self, site: Site) -> bool:
        """Return whether any name led into a substitute."""
        return any(site in dict(self._copies.get(name) or ()) for name in self.asked)

    def _renew_deadline(self) -> None:
        """Give the next step the whole deadline, so that a project of any size can be checked."""
        self._context.query.extend(self._context.settings.deadline_seconds)

    def _add_substitute(self, site: Site) -> None:
        tree = self._language.open(site.record.detection, site.reader())
        self._copies |= {name: [(site, tree)] for name in tree.roots}

    def _substitute(self, imported: str) -> list[SourceTree] | None:
        self.asked.add(imported)
        if imported not in self._copies:
            sites = _release_required(imported, self.substitutes, self._ecosystem, self._context)
            self._copies[imported] = None if sites is None else []
            for site in sites or ():
                self.substitutes.append(site)
                self._add_substitute(site)
                self._renew_deadline()
        copies = self._copies[imported]
        return None if copies is None else [tree for _, tree in copies]

    def _finding(self, path: str, located: Located) -> Finding:
        (fault, line, source), library = located, self.checker.library
        owner, place = _name_and_object(fault.symbol, library, self._language)
        name = fault.name or ".".join(filter(None, [owner, fault.member]))
        shown = fault.shown or fault.symbol
        place = _name_and_object(shown, library, self._language)[1] if fault.shown else place
        root = self._root_of(library.environment.home_of(shown)._replace(file="", module=""))
        finding = Finding(
            fault.severity,
            f"{self.project.shown(path)}:{line}",
            name,
            fault.message(name),
            shorten(source, WIDTH),
            first_form(fault.signature, WIDTH) if fault.signature else None,
            ids.encode(root, place) if root and place else None,
        )
        keywords, is_call = fault.keywords or [""], bool(fault.keywords or fault.mismatch)
        self._topics[finding] = root, [Subject(name, each, is_call) for each in keywords]
        return finding

    def with_notes(self, findings: Sequence[Finding]) -> list[Finding]:
        """Return the findings, those of this run with what their packages' release notes say."""
        from docpeek.operations.notes import notes_about

        topics = {each: self._topics[each] for each in findings if each in self._topics}
        subjects = defaultdict[str, set[Subject]](set)
        for root, some in topics.values():
            subjects[root].update(some)
        notes = {
            root: notes_about(some, root, self._replaced(root), self._context) if root else {}
            for root, some in subjects.items()
        }
        noted = {}
        for finding, (root, some) in topics.items():
            found = dict.fromkeys(note for each in some for note in notes[root].get(each, ()))
            kept, message = tuple(found)[:_NOTES_MAX], finding.message
            if any(gives_advice(note.content) for note in kept):  # a like name would mislead
                message = without_guess(message)
            noted[finding] = dataclasses.replace(finding, message=message, notes=kept)
        return [noted.get(each, each) for each in findings]

    def _replaced(self, root: str) -> str:
        """Return the version of the project's package whose place a substitute takes, or ""."""
        for site in (each for each in self.substitutes if each.root == root):
            with contextlib.suppress(UnresolvedName):
                name = site.record.detection.project
                return self._ecosystem.installed(name, VersionRequest()).version
        return ""

    def _find_root(self, home: Home) -> str:
        """Return the location of the package that a symbol is defined in, if it has one."""
        if copies := self._copies.get(home.package):
            return copies[0][0].root
        ecosystem, folder = self._ecosystem, home.folder and urls.from_path(Path(home.folder))
        try:
            files = ecosystem.standard(home.package)
            files = files or ecosystem.installed(home.package, VersionRequest())
        except UnresolvedName:
            return folder
        if home.folder and os.path.realpath(files.details["folder"]) != home.folder:
            return folder
        prefix = ecosystem.installed_prefix or ecosystem.prefix
        return str(PackageRef(prefix, files.name, files.version))


def caveats_of(runs: Sequence[Run], substitutes: Sequence[Site]) -> Iterator[Problem]:
    """Yield the warnings that say what was not checked."""
    if unresolved := list(dict.fromkeys(name for run in runs for name in run.checker.unresolved)):
        yield Problem(
            "not-installed",
            "These imports lead to no source and no type declarations, so their uses were not "
            f"checked: {some_of(unresolved, 10)}. Install them, or check against a release.",
        )
    if flawed := [path for run in runs for path in run.flawed]:
        message = (
            f"These have parts that do not parse, and were not checked whole: {some_of(flawed)}."
        )
        yield Problem("unchecked-code", message)
    for site in substitutes:
        if not any(run.is_used(site) for run in runs):
            message = f"No name in the code leads into {site.root}, so it made no difference."
            yield Problem("unchecked-code", message, site.root)


def _name_and_object(
    symbol: Symbol, library: SourceLibrary, language: SourceLanguage
) -> tuple[str, str]:
    """Return a symbol's usual name and its content ID's object, without listing its package."""
    if language.listed_by == "module":
        name = ModulePages(library.resolver, language.domain).locate(symbol)[0]
        is_listed = not any(part.startswith("_") for part in name.split("."))
        return name, name if is_listed or not symbol.span else f"./{page_of_its_own(symbol)}"
    home = library.environment.home_of(symbol)
    module = library.resolver.module(symbol.module)
    whole = module and library.resolver.member(module, ITSELF)  # it goes by the module's name
    parts = local_name(symbol).split(".")
    parts = parts[bool(whole and whole.name == parts[0]) :]
    name = ".".join(filter(None, [home.module or home.package, *parts]))
    if not (symbol.span and symbol.signatures):  # a module, whose page lists its exports
        return name, home.module or home.package
    at_home = dataclasses.replace(symbol, span=symbol.span._replace(file=home.file))
    return name, f"./{page_of_its_own(at_home)}"


def open_substitute(location: str, processors: list[str], context: Context) -> Site:
    """Open a package's own files, which one of these processors must be able to read."""
    if urls.is_repository(location := os.fspath(location)) or address_of(location, context):
        site = open_location(location, context, for_names=True).site
    else:
        site = open_name(location.strip(), context, [], as_package=True).site
    if site.record.processor not in processors or isinstance(site, ImportedSite):
        raise InvalidRequest(
            f"{site.root} is not the source of a package that code can be checked against. "
            "Give pypi:NAME@VERSION, npm:NAME@VERSION, git+URL@REF, or a package's own folder.",
            site.root,
        )
    return site


def _release_required(
    imported: str, substitutes: list[Site], ecosystem: Ecosystem, context: Context
) -> list[Site] | None:
    """Return the release that a substitute requires in place of the project's, if any does.

    The list is empty if that could not be had. The project's own copy would then mislead.
    """
    for site in substitutes:
        if required := ecosystem.required_by(files_of(site.record), imported):
            name, wanted = required
            try:
                return [Package(ecosystem, name, wanted, context, []).open_files().site]
            except DocpeekError as error:
                message = f"{site.root} requires {name}{wanted.text}, so that was not checked."
                context.query.warn(Problem("unchecked-code", f"{message} {error}", site.root))
                return []
    return None
