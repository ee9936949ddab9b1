"""What a package's own examples and manual call the things that it declares."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from docpeek.plugin import Entry, Passage, checkpoint
from docpeek.plugin.apis import Contents

_TYPES = ("class", "interface", "type")
_TYPES_MAX = 4  # for one variable
# `(res: Response`: a parameter and its type
_PARAMETER = re.compile(r"[(,] ?([a-z_$][\w$]*)\??: (?:[\w$]+\.)*([A-Z][\w$]*)(?![\w$]*\[)")
# `const app = express(`: a variable, then the module or the function that is called
_ASSIGNMENT = re.compile(
    r"""(?:const|let|var) ([\w$]+) = (?:await |new )?(?:[\w$]+\.)*"""
    r"""(?:require\(["']([^"']+)["']\)|([\w$]+))[<(]"""
)
# `reply.send(data)`: a leading dot, the owners, the name, and the call
_HEADING = re.compile(r"(?:new |Class: |<)?(\.)?((?:[\w$]+[.#])*)([\w$]+)(\(.*| ?/?>)?")


def variables(contents: Contents, sections: Sequence[Passage]) -> dict[str, list[str]]:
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


def named_sections(sections: Sequence[Passage], entries: Sequence[Entry]) -> Iterator[Entry]:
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
