"""JavaScript packages, read from their TypeScript declarations. Nothing is run."""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from docpeek.plugin import (
    Catalogue,
    DamagedData,
    Detection,
    Entry,
    Passage,
    ProcessorInavailability,
    Reader,
    Start,
    checkpoint,
    lazy_pattern,
    urls,
)
from docpeek.plugin.apis import Contents, SourceLanguage, SourceTree
from docpeek_processors.languages.typescript.layout import read_layout
from docpeek_processors.toolkit.shipped_manual import shipped_manual
from docpeek_processors.toolkit.source_files import own_manual_folders

if TYPE_CHECKING:
    from docpeek.plugin.code import CodeSyntax, Environment

_TYPES = ("class", "interface", "type")
_TYPES_MAX = 4  # for one variable
# `(res: Response`: a parameter and its type
_PARAMETER = lazy_pattern(r"[(,] ?([a-z_$][\w$]*)\??: (?:[\w$]+\.)*([A-Z][\w$]*)(?![\w$]*\[)")
# `const app = express(`: a variable, then the module or the function that is called
_ASSIGNMENT = lazy_pattern(
    r"""(?:const|let|var) ([\w$]+) = (?:await |new )?(?:[\w$]+\.)*"""
    r"""(?:require\(["']([^"']+)["']\)|([\w$]+))[<(]"""
)
# `reply.send(data)`: a leading dot, the owners, the name, and the call
_HEADING = lazy_pattern(r"(?:new |Class: |<)?(\.)?((?:[\w$]+[.#])*)([\w$]+)(\(.*| ?/?>)?")


def _probe(start: Start, reader: Reader) -> Detection | None:
    """Recognise a folder that is a package: it is installed, or has declarations."""
    if start.page or not urls.is_local(start.url):
        return None
    folder = urls.to_path(start.url)
    is_installed = "node_modules" in (folder.parent.name, folder.parent.parent.name)
    try:
        layout = read_layout(folder, reader)
    except DamagedData:
        if is_installed:
            raise
        return None  # a folder of documents does not depend on its package.json
    if not (layout and (is_installed or layout.entry(""))):
        return None
    version = str(layout.manifest.get("version", ""))
    evidence = "the folder is a JavaScript package"
    return Detection(start.url, evidence, layout.name, version, {"folder": str(folder)})


def _open(site: Detection, reader: Reader) -> SourceTree:
    from docpeek_processors.languages.typescript.modules import Modules

    return Modules(site, reader)


def _refine(
    site: Detection, catalogue: Catalogue, contents: Contents, sections: Sequence[Passage]
) -> Catalogue:
    """Add the names that the package's own examples and headings use for what it declares."""
    if not (sections or contents.entries):
        raise ProcessorInavailability(
            f"{site.root} has neither type declarations nor Markdown. Give its site's URL.",
            site.root,
        )
    aliases = _variables(contents, sections)
    for name, meanings in contents.aliases.items():
        aliases[name] = list(dict.fromkeys([*meanings, *aliases.get(name, ())]))
    return dataclasses.replace(
        catalogue,
        entries=[*contents.entries, *_named_sections(sections, contents.entries)],
        language=dataclasses.replace(catalogue.language, aliases=aliases),
    )


def _code() -> "CodeSyntax":
    from docpeek_processors.languages.typescript.references import SYNTAX

    return SYNTAX


def _environment(*arguments: Any) -> "Environment":
    from docpeek_processors.languages.typescript.environment import ProjectModules

    return ProjectModules(*arguments)


def _variables(contents: Contents, sections: Sequence[Passage]) -> dict[str, list[str]]:
    """Return the types that each variable most often has in a package's signatures and examples."""
    entries, results = contents.entries, dict[str, str]()
    for function, result in contents.results.items():
        results.setdefault(function.rpartition(".")[2].lower(), result)
    types: dict[str, str] = {}
    for entry in sorted((e for e in entries if e.role in _TYPES), key=lambda e: e.priority):
        types.setdefault(entry.name.rpartition(".")[2], entry.name)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for _, _, text in (*sections, *contents.passages):
        checkpoint()
        for variable, kind in _PARAMETER.findall(text):
            counts[variable][types.get(kind, "")] += 1
        for variable, required, called in _ASSIGNMENT.findall(text):
            made = results.get((called or required).lower()) or types.get(called, "")
            counts[variable][made] += 5  # users copy examples
    taken = {entry.name for entry in entries if entry.role == "function"}
    for short, name in types.items():
        if (variable := short[:1].lower() + short[1:]) not in taken:  # `express` is no `Express`
            counts[variable][name] += 1000
    found = {v: [name for name, _ in c.most_common() if name] for v, c in counts.items()}
    return {f"{variable}.": names[:_TYPES_MAX] for variable, names in found.items() if names}


def _named_sections(sections: Sequence[Passage], entries: Sequence[Entry]) -> Iterator[Entry]:
    """Yield the manual's headings. One about a declared thing goes by that one's name and role."""
    declared: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.priority):
        declared[entry.name.rpartition(".")[2]].append(entry)
    subjects: defaultdict[str, set[str]] = defaultdict(set)  # by page
    for url, title, _ in sections:
        page = url.partition("#")[0]
        subjects[page] |= {title.lower(), page.rpartition("/")[2].partition(".")[0].lower()}
    for url, title, _ in (section for section in sections if section.title):
        checkpoint()
        parts = _HEADING.fullmatch(title)
        found = parts and _subject(parts, declared[parts[3]], subjects[url.partition("#")[0]])
        yield Entry(*found, url) if found else Entry(title, "section", url)


def _subject(
    heading: re.Match[str], namesakes: Sequence[Entry], subjects: set[str]
) -> tuple[str, str] | None:
    """Return the name and the role of what a heading is about. `subjects` are its page's topics."""
    dot, qualifier, short, call = heading.groups("")
    owners = {qualifier[:-1].lower()} if qualifier else subjects
    for entry in (entry for entry in namesakes if entry.role in ("method", "property")):
        owner = entry.name.split(".")[-2]
        # A page about replies has the members of `FastifyReply`.
        if owners & {owner.lower(), re.sub(r".*(?=[A-Z])", "", owner).lower()}:
            return entry.name, entry.role
    is_code = dot or call or re.search(r"[a-z][A-Z]|\w_\w", short)
    return (qualifier + short, namesakes[0].role) if namesakes and is_code else None


LANGUAGE = SourceLanguage(
    description="a JavaScript package's declarations and Markdown, as npm:NAME or a folder",
    domain="js",
    open=_open,
    listed_by="export",
    has_keywords=False,
    probe=_probe,
    order=45,
    manual=shipped_manual(own_manual_folders),
    refine=_refine,
    code=_code,
    environment=_environment,
)
