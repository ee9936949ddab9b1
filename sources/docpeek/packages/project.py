"""A project's dependencies, and those of them that a question is about."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from docpeek.analysis.identifiers import is_import_alias
from docpeek.analysis.words import STOP_WORDS
from docpeek.model.errors import InvalidRequest, UnresolvedName
from docpeek.model.memo import lazy_pattern
from docpeek.packages.context import PackageContext
from docpeek.packages.ecosystems import Ecosystem, ecosystem_types
from docpeek.packages.versions import VersionRequest
from docpeek.sites.context import Context
from docpeek.sites.registry import blame

# A word that may be a package's name, and any members after it: `scikit-learn`, `np.linalg.norm`
_WORD = lazy_pattern(
    r"(?<![\w./@-])(?P<head>@[\w.-]+/[\w-]+|\w[\w-]*)(?P<members>(?:(?:\.|::)\w+)*)"
)
# What comes before a name that is surely meant as a package's, though it may be a plain word too
_INTRODUCTION = lazy_pattern(r"(?i)(^|\b(in|with|using|from|via)) *`?$")
# What follows a command that is typed with an option: any subcommands, and then that option
_BEFORE_OPTION = lazy_pattern(r"( [\w.-]+){0,2} --?[^\W_]")
# Of the project's own code, so much is read for the names under which it imports packages.
_FILES_MAX, _HEAD_BYTES = 300, 6000
_NOT_OWN_CODE = (
    "node_modules",
    "site-packages",
    "__pycache__",
    "build",
    "dist",
    "vendor",
    "target",
)


class Dependency(NamedTuple):
    """A package that a project uses."""

    ecosystem: Ecosystem
    name: str
    location: str  # of its own files, if its ecosystem reads those
    import_names: Sequence[str]
    is_installed: bool
    is_optional: bool = False  # it is then searched only if a question names it


class Mention(NamedTuple):
    """A dependency that a term speaks of."""

    dependency: Dependency
    word: str  # as the term has it
    is_sure: bool  # False if that may as well be a plain word, as "requests" may
    meant: str  # the word without the alias that the project's code uses, if it has one
    is_declared: bool = True  # False for a standard module, or a package that another one brings


def declared_dependencies(context: Context) -> list[tuple[Ecosystem, str]]:
    """Return the locations of the dependencies in the nearest folder that declares any."""
    return _nearest_declared(context)[0]


def _nearest_declared(context: Context) -> tuple[list[tuple[Ecosystem, str]], Path]:
    lent = PackageContext(context, [])
    ecosystems = [kind(lent) for kind in ecosystem_types(context)]
    for folder in lent.folders:
        found: dict[str, Ecosystem] = {}
        for each in ecosystems:
            with blame(each.prefix, str(folder), "ecosystem"):
                found |= dict.fromkeys(each.dependencies(folder), each)
        if found:
            return [(ecosystem, location) for location, ecosystem in found.items()], folder
    *others, last = [manifest for each in ecosystems for manifest in each.manifests] or ["manifest"]
    raise InvalidRequest(
        f"No dependencies are declared in a {', '.join(others)} or {last} at or above "
        f"{context.project}. Run docpeek inside the project, or give a location: a site's URL, "
        "a folder such as ./docs, or a package name."
    )


def dependencies_of(context: Context) -> list[Dependency]:
    """Return the project's direct dependencies, and then its optional ones that are installed."""
    declared, folder = _nearest_declared(context)
    found = [_dependency(*each) for each in declared]
    for ecosystem in dict.fromkeys(each.ecosystem for each in found):
        with blame(ecosystem.prefix, str(folder), "ecosystem"):
            locations = dict.fromkeys(ecosystem.optional_dependencies(folder))
        others = (_dependency(ecosystem, e) for e in locations if (ecosystem, e) not in declared)
        found += [each._replace(is_optional=True) for each in others if each.is_installed]
    return found


def _dependency(ecosystem: Ecosystem, declared: str) -> Dependency:
    prefix, _, rest = declared.partition(":")
    name = rest if prefix in (ecosystem.prefix, ecosystem.site_prefix) and rest else declared
    if not ecosystem.processor or prefix == ecosystem.site_prefix != "":  # only its site is at hand
        return Dependency(ecosystem, name, declared, [name], is_installed=True)
    with blame(ecosystem.prefix, declared, "ecosystem"), contextlib.suppress(UnresolvedName):
        files = ecosystem.standard(name) or ecosystem.installed(name, VersionRequest())
        location = f"{ecosystem.installed_prefix or ecosystem.prefix}:{name}"
        return Dependency(ecosystem, name, location, ecosystem.import_names(files), True)
    return Dependency(ecosystem, name, f"{ecosystem.prefix}:{name}", [name], is_installed=False)


def raisers_in(traceback: str, dependencies: Sequence[Dependency]) -> list[Dependency]:
    """Return the package in which a pasted error was raised, even one that is used indirectly.

    If that is a standard module, the innermost package that called it comes too.
    """
    found: list[Dependency] = []
    for ecosystem in dict.fromkeys(each.ecosystem for each in dependencies):
        for name in ecosystem.packages_in_trace(traceback):
            is_standard = bool(ecosystem.standard(name))
            if (each := _dependency(ecosystem, name)).is_installed and not (is_standard and found):
                found.append(each)
                if not is_standard:
                    break
    return found


def mentions_in(term: str, dependencies: Sequence[Dependency], project: Path) -> list[Mention]:
    """Return the dependencies that a term calls by their names, or by what they are imported as."""
    ecosystems = list(dict.fromkeys(each.ecosystem for each in dependencies))
    aliases = {ecosystem: dict(_aliases_in(project, ecosystem)) for ecosystem in ecosystems}
    mentions = []
    for word in _WORD.finditer(term):
        head, members = word["head"], word["members"]
        is_sure = bool(members or _INTRODUCTION.search(term[: word.start()]))
        found = []
        for each in dependencies:
            imported = aliases[each.ecosystem].get(head, "")
            if _is_called(each, head):
                found.append(Mention(each, word[0], is_sure, word[0]))
            elif _is_called(each, imported) or _is_called(each, imported.partition(".")[0]):
                found.append(Mention(each, word[0], is_sure, imported + members))
        if members and not found:
            others = (_dependency(each, head) for each in ecosystems)
            found = [Mention(e, word[0], True, word[0], False) for e in others if e.is_installed]
        if not found and (members or not re.search("[aeiouy]", head)) and head.islower():
            usual = (each for each in dependencies if _is_usual_alias(head, each))
            found = [Mention(each, word[0], False, word[0]) for each in usual]
        mentions += found
    return mentions


def commands_in(term: str, context: Context) -> list[Mention]:
    """Return the command of this machine that a term is about, if any.

    That is surely so where an option follows it, as in `git rebase --onto`. It may be so where it
    is introduced, as in "with tar", or opens the term and is not a verb as in "find the largest".
    """
    lent = PackageContext(context, [])
    ecosystems = [kind(lent) for kind in ecosystem_types(context)]
    found = []
    for word in _WORD.finditer(term):
        name, before, after = word[0], term[: word.start()], term[word.end() :]
        is_verb = not before and "".join(after.split()[:1]).lower() in STOP_WORDS
        is_sure = bool(_BEFORE_OPTION.match(after))
        if (is_sure or (_INTRODUCTION.search(before) and not is_verb)) and name not in STOP_WORDS:
            for each in (each for each in ecosystems if each.has_command(name)):
                command = Dependency(each, name, f"{each.prefix}:{name}", [name], True)
                found.append(Mention(command, name, is_sure, name, is_declared=False))
    return sorted(found, key=lambda each: not each.is_sure)[:1]


def _is_called(dependency: Dependency, word: str) -> bool:
    normalize = dependency.ecosystem.normalize
    names = (dependency.name, *dependency.import_names)
    return bool(word) and normalize(word.lower()) in (normalize(name.lower()) for name in names)


def _is_usual_alias(word: str, dependency: Dependency) -> bool:
    return dependency.is_installed and any(
        is_import_alias(word, n) for n in dependency.import_names
    )


def _aliases_in(project: Path, ecosystem: Ecosystem) -> Iterator[tuple[str, str]]:
    """Yield each name under which the project's code imports a package, with that package."""
    files = _code_files(project, ecosystem.code_suffixes) if ecosystem.code_suffixes else ()
    for path in itertools.islice(files, _FILES_MAX):
        with contextlib.suppress(OSError), path.open("rb") as file:
            yield from ecosystem.import_aliases(file.read(_HEAD_BYTES).decode(errors="replace"))


def _code_files(project: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    for folder, folders, names in itertools.islice(os.walk(project), 10 * _FILES_MAX):
        is_environment = "pyvenv.cfg" in names
        own = (name for name in folders if name[0] != "." and name not in _NOT_OWN_CODE)
        folders[:] = [] if is_environment else sorted(own)
        paths = (Path(folder, name) for name in sorted(names) if name.endswith(suffixes))
        yield from filter(Path.is_file, paths)
