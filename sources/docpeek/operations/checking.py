"""The `check_code` operation: which of a project's lines will not work with its packages."""

import os
from collections import Counter
from collections.abc import Sequence

from docpeek.model import urls
from docpeek.operations.arguments import as_list, check_number
from docpeek.operations.runtime import new_query
from docpeek.rendering.findings import CheckResult

_SEVERITIES = ("breaks", "deprecated", "unsure")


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
    # Every server loads this module as it starts, and few queries need these.
    from docpeek.operations.check_projects import dialects_of, project_with_snippet, projects_at
    from docpeek.operations.check_runs import caveats_of, open_substitute, runs_of

    check_number("results_max", results_max, 1)
    given = [path] if isinstance(path, os.PathLike) else as_list(path)
    paths = [os.fspath(each) for each in given if each]
    with new_query(refresh=refresh, offline=offline) as context:
        for scheme in "file", urls.INSTALLED:  # even a snippet may import the project's files
            context.policy.check(f"{scheme}:")
        dialects = list(dialects_of(context))
        if code is None:
            projects = projects_at(paths or ["."], dialects, context)
        else:
            projects = [project_with_snippet(code, paths, dialects, context)]
        processors = [each.ecosystem.processor for each in dialects]
        substitutes = [open_substitute(each, processors, context) for each in as_list(against)]
        runs = [run for each in projects for run in runs_of(*each, substitutes, context)]
        findings = [finding for run in runs for finding in run.findings()]
        for warning in caveats_of(runs, substitutes):
            context.query.warn(warning)
        totals = Counter(each.severity for each in findings)
        listed = [each for each in findings if unsure or each.severity != "unsure"]
        listed.sort(key=lambda each: _SEVERITIES.index(each.severity))
        listed = listed[:results_max]
        for run in runs if listed else ():
            listed = run.with_notes(listed)
        calls = sum((run.checker.counts for run in runs), Counter[str]())
        return CheckResult(
            tuple(listed),
            {severity: totals[severity] for severity in _SEVERITIES},
            sum(len(run.paths) for run in runs),
            calls["checked"],
            calls["unchecked"],
            tuple(dict.fromkeys(site.root for run in runs for site in run.substitutes)),
            context.query.warnings,
        )
