"""The `check_code` operation: which of a project's lines will not work with its packages."""

import functools
import os
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from docpeek.apis.check.checker import Checker, Located
from docpeek.apis.check.environment import Environment, Home, ProjectCode
from docpeek.apis.check.faults import WIDTH
from docpeek.apis.check.naming import name_and_object
from docpeek.apis.language import SourceLanguage, language_of
from docpeek.apis.source_tree import SourceTree
from docpeek.apis.uses.project import Project, code_path, folder_for, top_of
from docpeek.fetching.reader import Reader
from docpeek.model import ids, limits, urls
from docpeek.model.code import CodeSyntax
from docpeek.model.entries import Detection
from docpeek.model.errors import InvalidRequest, Problem, UnresolvedName
from docpeek.model.text import one_line, shorten, some_of
from docpeek.operations.arguments import as_list, check_number
from docpeek.operations.runtime import new_query
from docpeek.packages.context import PackageContext, PackageRef
from docpeek.packages.ecosystems import Ecosystem, PackageFiles, ecosystem_types
from docpeek.packages.substitutes import open_substitute, release_required
from docpeek.packages.versions import VersionRequest
from docpeek.rendering.findings import CheckResult, Finding
from docpeek.sites.context import Context
from docpeek.sites.site import Site

_SEVERITIES = ("breaks", "deprecated", "unsure")
_SNIPPET = "snippet"


class _Dialect(NamedTuple):
    """A language whose code can be checked, with the ecosystem of its packages."""

    ecosystem: type[Ecosystem]
    language: SourceLanguage
    syntax: CodeSyntax


def check_code(
    path: str | Sequence[str] = (),
    *,
    code: str | None = None,
    against: str | Sequence[str] = (),
    unsure: bool = False,
    results_max: int | None = None,
    refresh: bool = False,
    offline: bool = False,
) -> CheckResult:
    """Find the lines that will not work with the project's packages, or use what is deprecated.

    Args:
        path: Files or folders of Python, TypeScript or JavaScript. By default, the working folder.
        code: A snippet to check instead. With a path, it stands for that file's text.
        against: Packages that take the place of the project's, such as `pypi:sqlalchemy@2.0`.
        unsure: Also list what is likely to break, but not certain to.
        results_max: The most findings, of which the gravest are kept. By default, all.

    The other arguments are those of `query_content`.
    """
    check_number("results_max", results_max, 1)
    paths = [os.fspath(each) for each in as_list(path) if each]
    with new_query(refresh=refresh, offline=offline) as context:
        context.policy.check(f"{urls.INSTALLED}:")
        dialects = list(_dialects(context))
        if code is None:
            projects = _projects_at(paths or ["."], dialects, context)
        else:
            projects = [_snippet(code, paths, dialects, context)]
        processors = [each.ecosystem.processor for each in dialects]
        substitutes = [open_substitute(each, processors, context) for each in as_list(against)]
        runs = [run for each in projects for run in _runs(*each, substitutes, context)]
        findings = [finding for run in runs for finding in run.findings()]
        for warning in _caveats(runs, substitutes):
            context.query.warn(warning)
        totals = Counter(each.severity for each in findings)
        listed = [each for each in findings if unsure or each.severity != "unsure"]
        listed.sort(key=lambda each: _SEVERITIES.index(each.severity))
        calls = sum((run.checker.counts for run in runs), Counter[str]())
        return CheckResult(
            tuple(listed[:results_max]),
            {severity: totals[severity] for severity in _SEVERITIES},
            sum(len(run.paths) for run in runs),
            calls["checked"],
            calls["unchecked"],
            tuple(dict.fromkeys(site.root for run in runs for site in run.substitutes)),
            context.query.warnings,
        )


def _dialects(context: Context) -> Iterator[_Dialect]:
    for ecosystem in ecosystem_types(context):
        language = language_of(ecosystem.processor)
        if language and language.code and language.environment:
            yield _Dialect(ecosystem, language, language.code())


def _projects_at(
    paths: Sequence[str], dialects: Sequence[_Dialect], context: Context
) -> list[tuple[_Dialect, Project]]:
    """Return the projects that have code at these paths, each with those files chosen."""
    projects: dict[tuple[str, Path], tuple[_Dialect, Project]] = {}
    for path in [code_path(each, context) for each in paths]:
        for dialect in dialects:
            top = folder_for(path, dialect.syntax)
            if (key := (dialect.syntax.name, top)) not in projects:
                projects[key] = dialect, Project(top, dialect.syntax, context)
            projects[key][1].choose(path)
    unread = list(dict.fromkeys(name for _, each in projects.values() for name in each.unread))
    said = f"These could not be read, or mix code with other things: {some_of(unread)}."
    if not (found := [each for each in projects.values() if each[1].chosen]):
        names = " or ".join(each.syntax.name for each in dialects)
        raise InvalidRequest(
            f"There is no {names} file at {some_of(paths)}, and no other code can be checked. "
            f"{f'{said} ' * bool(unread)}Give a file or a folder of your code."
        )
    if unread:
        context.query.warn(Problem("unchecked-code", said))
    return found


def _snippet(
    code: str, paths: Sequence[str], dialects: Sequence[_Dialect], context: Context
) -> tuple[_Dialect, Project]:
    """Return the project with a snippet in it. Its language is that of its path, or that it fits."""
    if not isinstance(code, str) or not code.strip() or paths[1:]:
        raise InvalidRequest("Give some code, and at most one path: that of the file it is for.")
    limits.PAGE.check(len(code), "The code")
    code, name = textwrap.dedent(code.removeprefix("\ufeff")), "".join(paths)
    if paths:
        context.policy.check("file:")
    path = Path(os.path.normpath(context.project / os.path.expanduser(name or _SNIPPET)))
    fitting = [each for each in dialects if not paths or name.endswith(each.syntax.suffixes)]
    if not fitting:
        raise InvalidRequest(f"The ending of {name} is no language's that can be checked.")

    def misfit(dialect: _Dialect) -> tuple[bool, bool]:
        return dialect.syntax.read(_SNIPPET, code).has_errors, not dialect.syntax.imports_in(code)

    dialect = min(fitting, key=misfit)
    project = Project(folder_for(path.parent, dialect.syntax), dialect.syntax, context)
    project.choose_text(path, code)
    return dialect, project


def _runs(
    dialect: _Dialect, project: Project, substitutes: Sequence[Site], context: Context
) -> Iterator["_Run"]:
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
            yield _Run(project, paths, ecosystem, files, dialect.language, list(own), context)


class _Run:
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
        for number, path in enumerate(self.paths, 1):
            self._renew_deadline()
            self._context.query.report_progress(f"Checking file {number:,} of {len(self.paths):,}")
            file = self.project.file(path)
            self.flawed += [self.project.shown(path)] * file.has_errors
            yield from (self._finding(path, each) for each in self.checker.faults_in(file))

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
            sites = release_required(imported, self.substitutes, self._ecosystem, self._context)
            self._copies[imported] = None if sites is None else []
            for site in sites or ():
                self.substitutes.append(site)
                self._add_substitute(site)
                self._renew_deadline()
        copies = self._copies[imported]
        return None if copies is None else [tree for _, tree in copies]

    def _finding(self, path: str, located: Located) -> Finding:
        (fault, line, source), library = located, self.checker.library
        owner, place = name_and_object(fault.symbol, library, self._language)
        name = fault.name or ".".join(filter(None, [owner, fault.member]))
        advice = re.sub(
            r"^Deprecated(:|$| s(?=ince))",
            lambda found: "S" * (found[1] == " s"),
            one_line(fault.advice),
        ).strip()
        shown = fault.shown or fault.symbol
        place = name_and_object(shown, library, self._language)[1] if fault.shown else place
        root = self._root_of(library.environment.home_of(shown)._replace(file=""))
        return Finding(
            fault.severity,
            f"{self.project.shown(path)}:{line}",
            name,
            f"`{name}` {fault.complaint}. {shorten(advice, WIDTH)}".rstrip(),
            shorten(source, WIDTH),
            shorten(fault.signature, WIDTH) or None,
            ids.encode(root, place) if root and place else None,
        )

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


def _caveats(runs: Sequence[_Run], substitutes: Sequence[Site]) -> Iterator[Problem]:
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
