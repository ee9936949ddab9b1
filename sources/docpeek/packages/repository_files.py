"""Choosing which of a commit's files to fetch: documents, manifests, or a package's code."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from docpeek.model.memo import lazy_pattern
from docpeek.packages.commits import Choice, Commit
from docpeek.packages.ecosystems import Ecosystem

_DOCUMENT = lazy_pattern(
    r"(?i)\.(md|markdown|mdx|rst|rest|txt|text|ipynb|x?html?)$|(openapi|swagger)[^/]*\.(json|ya?ml)$"
    r"|(^|/)(readme|change(s|log)|history|news|notes|faq|install|hacking|contributing|todo)$"
)
# What a built site has beside its pages
_OF_A_SITE = lazy_pattern(r"(?i)\.(inv|js|json|xml|devhelp2)$")
# Documents of the kinds that are not read. The user is told of them.
_OTHER_DOCUMENT = lazy_pattern(
    r"(?i)\.(adoc|asciidoc|org|textile|pod|rdoc|texi|tex|typ|[qr]md|pdf)$"
)
_GUIDES = r"(?:docs?|documentation|guides?|manual|book|website)"
# What is no guide and no package of the repository's own, unless it lies among the guides
_SET_ASIDE = lazy_pattern(
    rf"(?i)((?!{_GUIDES}/)[^/]+/)*(_*(testdata|fixtures?|snapshots?|vendor(ed)?(-\w+)?|third.party|node_modules)_*/"
    r"|_*(tests?|templates?)_*/(?!.*\.(md|rst)$))"
)
# A file that a document names, as when it includes it. Pictures and archives are left out.
_NAMED_FILE = lazy_pattern(
    rb"(?<![\w./-])[\w./-]{1,200}+(?<=[a-z])(?<!\.png|\.jpg|\.gif|\.svg|\.ico|\.mp4|\.zip|\.pdf)"
    rb"(?<!\.webp|\.jpeg|\.webm)(?<!\.gz)"
)
_NAMESAKES_MAX = 5  # a name that more files have, such as `index.js`, means none in particular
_MANIFESTS_MAX = 200


def documents_in(commit: Commit, folder: str) -> Choice:
    """Return the documents below a folder, which need the files that they name."""
    paths = _kept(commit, folder)
    is_site = posixpath.join(folder, "index.html") in commit.files
    wanted = [
        path
        for path in paths
        if _DOCUMENT.search(path)
        or (is_site and _OF_A_SITE.search(path))
        or (not commit.files[path].is_plain and re.search(rf"(?i)(^|/){_GUIDES}(/[^.]*)?$", path))
    ]
    others = list(filter(_OTHER_DOCUMENT.search, paths))
    everything = [posixpath.join(folder, path) for path in commit.below(folder)]
    return Choice(wanted, others, lambda files: () if is_site else _named_in(files, everything))


def _named_in(documents: Mapping[str, bytes], paths: Iterable[str]) -> Iterator[str]:
    """Yield the paths that end as some word of the documents does."""
    by_name = defaultdict[str, list[str]](list)
    for path in paths:
        by_name[posixpath.basename(path)].append(path)
    for document, body in documents.items():
        for word in {each.decode() for each in _NAMED_FILE.findall(body) if b"." in each}:
            tail = re.sub(r"^[./]*/", "", word)
            ending = [p for p in by_name[posixpath.basename(word)] if f"/{p}".endswith(f"/{tail}")]
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(document), word))
            yield from (p for p in ending if p == beside or len(ending) <= _NAMESAKES_MAX)


def guides_in(commit: Commit, folder: str) -> str | None:
    """Return the folder of guides directly below a folder, if there is one."""
    documents = filter(_DOCUMENT.search, commit.below(folder))
    found = {inner[1] for path in documents if (inner := re.match(rf"(?i)({_GUIDES})/", path))}
    return posixpath.join(folder, min(found)) if found else None


def manifests_of(ecosystem: Ecosystem, commit: Commit, folder: str, name: str) -> Choice:
    """Return the manifests at and above a folder, then those below it that may be a package's."""
    last = re.sub(r"[\W_]", "", re.split("[/:]", name)[-1]).lower()

    def unlikeness(path: str) -> tuple[bool, int]:
        own = re.sub(r"[\W_]", "", posixpath.basename(posixpath.dirname(path))).lower()
        return not (own in last or last in own), path.count("/")

    names = ecosystem.package_manifests
    below = (path for path in _kept(commit, folder) if posixpath.basename(path) in names)
    found = [*_manifests_above(ecosystem, commit, folder), *sorted(below, key=unlikeness)]
    return Choice(list(dict.fromkeys(found))[:_MANIFESTS_MAX])


def source_of(ecosystem: Ecosystem, commit: Commit, folder: str) -> Choice:
    """Return the code of the package in a folder, with its manifests."""
    paths = (posixpath.join(folder, path) for path in commit.below(folder))
    wanted = re.compile(ecosystem.package_files)
    code = [path for path in paths if wanted.fullmatch(path.removeprefix(f"{folder}/"))]
    return Choice(list(dict.fromkeys([*_manifests_above(ecosystem, commit, folder), *code])))


def _manifests_above(ecosystem: Ecosystem, commit: Commit, folder: str) -> list[str]:
    """Return the manifests in a folder, and then those above it, which a workspace may share."""
    parts = folder.split("/")
    folders = ("/".join(parts[:end]) for end in range(len(parts), -1, -1))
    paths = (posixpath.join(each, name) for each in folders for name in ecosystem.package_manifests)
    return [path for path in paths if path in commit.files]


def _kept(commit: Commit, folder: str) -> list[str]:
    """Return the files below a folder, without those of tests and of other projects."""
    return [posixpath.join(folder, p) for p in commit.below(folder) if not _SET_ASIDE.match(p)]
