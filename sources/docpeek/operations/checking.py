"""The `check_code` operation: which of a project's lines will not work with its packages."""

import os
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from docpeek.apis.language import language_of
from docpeek.apis.uses.project import Project, code_path, folder_for
from docpeek.model import limits, urls
from docpeek.model.errors import InvalidRequest, Problem
from docpeek.model.text import some_of
from docpeek.operations.arguments import as_list, check_number
from docpeek.operations.check_runs import Dialect, Run, runs_of
from docpeek.operations.runtime import new_query
from docpeek.packages.ecosystems import ecosystem_types
from docpeek.packages.substitutes import open_substitute
from docpeek.rendering.findings import CheckResult
from docpeek.sites.context import Context
from docpeek.sites.site import Site

_SEVERITIES = ("breaks", "deprecated", "unsure")
_SNIPPET = "snippet"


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
        for scheme in "file", urls.INSTALLED:  # even a snippet may import the project's files
            context.policy.check(f"{scheme}:")
        dialects = list(_dialects(context))
        if code is None:
            projects = _projects_at(paths or ["."], dialects, context)
        else:
            projects = [_snippet(code, paths, dialects, context)]
        processors = [each.ecosystem.processor for each in dialects]
        substitutes = [open_substitute(each, processors, context) for each in as_list(against)]
        runs = [run for each in projects for run in runs_of(*each, substitutes, context)]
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


def _dialects(context: Context) -> Iterator[Dialect]:
    for ecosystem in ecosystem_types(context):
        language = language_of(ecosystem.processor)
        if language and language.code and language.environment:
            yield Dialect(ecosystem, language, language.code())


def _projects_at(
    paths: Sequence[str], dialects: Sequence[Dialect], context: Context
) -> list[tuple[Dialect, Project]]:
    """Return the projects that have code at these paths, each with those files chosen."""
    projects: dict[tuple[str, Path], tuple[Dialect, Project]] = {}
    for path in [code_path(each, context) for each in paths]:
        for dialect in dialects:
            top = folder_for(path, dialect.syntax)
            if (key := (dialect.syntax.name, top)) not in projects:
                projects[key] = dialect, Project(top, dialect.syntax, context)
            projects[key][1].choose(path)
    unread = list(dict.fromkeys(name for _, each in projects.values() for name in each.unread))
    said = f"These are unreadable, too large, minified or not only code: {some_of(unread)}."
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
    code: str, paths: Sequence[str], dialects: Sequence[Dialect], context: Context
) -> tuple[Dialect, Project]:
    """Return the project with a snippet in it, in its path's language or else one that fits."""
    if not isinstance(code, str) or not code.strip() or paths[1:]:
        raise InvalidRequest("Give some code, and at most one path: that of the file it is for.")
    limits.PAGE.check(len(code), "The code")
    code, name = textwrap.dedent(code.removeprefix("\ufeff")), "".join(paths)
    path = Path(os.path.normpath(context.project / os.path.expanduser(name or _SNIPPET)))
    fitting = [each for each in dialects if not paths or name.endswith(each.syntax.suffixes)]
    if not fitting:
        raise InvalidRequest(f"The ending of {name} is no language's that can be checked.")

    def misfit(dialect: Dialect) -> tuple[bool, bool]:
        return dialect.syntax.read(_SNIPPET, code).has_errors, not dialect.syntax.imports_in(code)

    dialect = min(fitting, key=misfit)
    project = Project(folder_for(path.parent, dialect.syntax), dialect.syntax, context)
    project.choose_text(path, code)
    return dialect, project


def _caveats(runs: Sequence[Run], substitutes: Sequence[Site]) -> Iterator[Problem]:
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
