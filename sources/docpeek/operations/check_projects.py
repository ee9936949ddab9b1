"""Choosing the code to check: the files at some paths, or a snippet, by project and language."""

import os
import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from docpeek.apis.language import SourceLanguage, language_of
from docpeek.apis.uses.project import Project, code_path, folder_for, whole_path
from docpeek.model import limits
from docpeek.model.code import CodeSyntax
from docpeek.model.errors import InvalidRequest, Problem
from docpeek.model.text import normalize_newlines, some_of
from docpeek.packages.ecosystems import Ecosystem, ecosystem_types
from docpeek.sites.context import Context

_SNIPPET = "snippet"
_FENCE = r"(?m)^[ \t]*(?:```|~~~).*"


class Dialect(NamedTuple):
    """A language whose code can be checked, with the ecosystem of its packages."""

    ecosystem: type[Ecosystem]
    language: SourceLanguage
    syntax: CodeSyntax


def dialects_of(context: Context) -> Iterator[Dialect]:
    """Yield the languages whose code can be checked."""
    for ecosystem in ecosystem_types(context):
        language = language_of(ecosystem.processor)
        if language and language.code and language.environment:
            yield Dialect(ecosystem, language, language.code())


def projects_at(
    paths: Sequence[str], dialects: Sequence[Dialect], context: Context
) -> list[tuple[Dialect, Project]]:
    """Return the projects that have code at these paths, each with those files chosen."""
    projects: dict[tuple[str, Path], tuple[Dialect, Project]] = {}
    suffixes: set[str] = set()
    for path in (named := [code_path(each, context) for each in paths]):
        for dialect in dialects:
            top = folder_for(path, dialect.syntax)
            if (key := (dialect.syntax.name, top)) not in projects:
                projects[key] = dialect, Project(top, dialect.syntax, context)
            projects[key][1].choose(path)
            suffixes.update(os.path.splitext(each)[1] for each in projects[key][1].files_at(path))
    unread = list(dict.fromkeys(name for _, each in projects.values() for name in each.unread))
    said = [f"These are unreadable, too large, minified or not only code: {some_of(unread)}."]
    said = said * bool(unread) + _of_other_languages(suffixes, dialects, context)
    if scripts := [each.name for each in named if each.is_file() and not each.suffix]:
        fact = f"No ending tells the language of {some_of(scripts)}"
        said.append(f"{fact}. To check such a file, give its text as a snippet.")
    if not (found := [each for each in projects.values() if each[1].chosen]):
        names = " or ".join(each.syntax.name for each in dialects)
        raise InvalidRequest(
            f"There is no {names} file at {some_of(paths)}, and no other code can be checked. "
            + " ".join([*said, "Give a file or a folder of your code."])
        )
    for message in said:
        context.query.warn(Problem("unchecked-code", message))
    return found


def _of_other_languages(
    suffixes: set[str], dialects: Sequence[Dialect], context: Context
) -> list[str]:
    """Return a sentence on the code whose packages can be read, though it cannot be checked."""
    checked = [each.ecosystem for each in dialects]
    others = (kind for kind in ecosystem_types(context) if kind not in checked)
    met = [suffix for kind in others for suffix in kind.code_suffixes if suffix in suffixes]
    advice = "Their compiler checks them, and docpeek compare shows what an upgrade changes."
    return [f"The {' and '.join(met)} files were not checked. {advice}"] * bool(met)


def project_with_snippet(
    code: str, paths: Sequence[str], dialects: Sequence[Dialect], context: Context
) -> tuple[Dialect, Project]:
    """Return the project with a snippet in it, in its path's language or else one that fits."""
    if not isinstance(code, str) or not code.strip() or paths[1:]:
        raise InvalidRequest("Give some code, and at most one path: that of the file it is for.")
    limits.PAGE.check(len(code), "The code")
    code, name = normalize_newlines(code.removeprefix("\ufeff")), "".join(paths)
    # Any code in a Markdown fence would pass for a string of JavaScript's, and so for right.
    code = textwrap.dedent(re.sub(_FENCE, "", code) if re.match(_FENCE, code.lstrip()) else code)
    path = whole_path(name or _SNIPPET, context)
    fitting = [each for each in dialects if not paths or name.endswith(each.syntax.suffixes)]
    if not fitting:
        raise InvalidRequest(f"The ending of {name} is no language's that can be checked.")

    def misfit(dialect: Dialect) -> tuple[bool, bool]:
        return dialect.syntax.read(_SNIPPET, code).has_errors, not dialect.syntax.imports_in(code)

    dialect = min(fitting, key=misfit)
    project = Project(folder_for(path.parent, dialect.syntax), dialect.syntax, context)
    project.choose_text(path, code)
    return dialect, project
