"""Telling which files are documents, and of what kind."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath
from urllib.parse import unquote

from docpeek.plugin import DamagedData, Download, ProcessorInavailability, Reader, some_of, urls

MARKDOWN = (".md", ".markdown", ".mdx")
HTML = (".html", ".htm", ".xhtml")
_KINDS = {
    "markdown": MARKDOWN,
    "html": HTML,
    "rst": (".rst", ".rest", ".rst.txt"),
    "notebook": (".ipynb",),
    "text": (".txt", ".text"),
}
# Without a suffix, these are documents in capitals. In lower case they may be scripts.
_NOTES = ("contributing", "faq", "hacking", "history", "install", "news", "notes", "todo")
_NOTES_IN_ANY_CASE = ("readme", "changelog", "changes")
# How the name of each file that may be read as a page ends.
READ = (*(suffix for group in _KINDS.values() for suffix in group), *_NOTES, *_NOTES_IN_ANY_CASE)

# Names such as `requirements-dev.txt` and `requirements/base.txt`.
_MAY_LIST_PACKAGES = (
    r"(?i)(^|/)(([\w.-]+[-_.])?(requirements|constraints|wordlist)([-_.][\w.-]+)?"
    r"|requirements/[^/]+)\.txt$"
)
# Four words in a row, or four characters outside ASCII, that are in no comment.
_SENTENCE = r"(?m)^[^#;\n]{0,200}?(\b([^\W\d_]++,? ){3}[^\W\d_]|[^\0-\x7f]{4})"
# Text files that are no documentation, such as `LICENSE.txt`, `robots.txt` and `CMakeLists.txt`.
_FOR_PROGRAMS = (
    r"(?i)(^|/)(([\w.-]+[-_.])?licen[cs]es?(?-i:[-_.][A-Z\d][\w.-]*)?"
    r"|[^/]+\.(egg|dist)-info/.+|cmakefiles/.+"
    r"|robots|runtime|apt|conanfile|cmakelists|cmakecache|meson_options)\.txt$"
)
_LLMS_FILE = r"(?i)(^|/)llms[^/]*\.txt$"
# The files that a generator works from, or adds to a site.
_GENERATOR_FILES = (
    r"(?i)(^|/)(_sources/|_static/|_modules/|_templates/|_layouts/|_includes/|htmlcov/"
    r"|(404|genindex|py-modindex)\.html$|_build/(.+/)?search\.html$)"
)
# Text has next to none of these. Backspaces and escapes are left out, since terminal output has
# them.
_CONTROL_BYTES = bytes([*range(0x01, 0x07), *range(0x0E, 0x1B), *range(0x1C, 0x20)])


class Unreadable(ProcessorInavailability):
    """A file is not the kind of document that its name says."""

    code = "damaged-data"

    def __init__(self, url: str, cause: str) -> None:
        super().__init__(f"{url} cannot be read: {cause}. Mend the file, or rename it.", url)
        self.cause = cause


def kind_of(path: str) -> str | None:
    """Return the kind of document that a file's name says, or None if it is never a page."""
    name = path.rpartition("/")[2]
    if (lower := name.lower()).endswith(".txt") and re.search(_FOR_PROGRAMS, path):
        return None
    if is_llms_file(name):
        return "markdown"
    if lower in _NOTES_IN_ANY_CASE or (lower in _NOTES and name.isupper()):
        return "text"
    return next((kind for kind, suffixes in _KINDS.items() if lower.endswith(suffixes)), None)


def is_llms_file(path: str) -> bool:
    """Return whether a file is llms.txt or a variant, which list or repeat the other documents."""
    return path[-4:].lower() == ".txt" and bool(re.search(_LLMS_FILE, path))


def is_for_readers(path: str) -> bool:
    """Return whether a file in a document's format is one that somebody would want searched."""
    others = (_FOR_PROGRAMS, _MAY_LIST_PACKAGES, _LLMS_FILE, _GENERATOR_FILES)
    return not any(re.search(names, path) for names in others)


def may_list_packages(path: str) -> bool:
    """Return whether a file has the name of a list of requirements or of words."""
    return path[-4:].lower() == ".txt" and bool(re.search(_MAY_LIST_PACKAGES, path))


def lists_packages(file: Download) -> bool:
    """Return whether a file is a list of packages or words, and so no document.

    A product's requirements have the same name as pip's, but are written in sentences.
    """
    return may_list_packages(file.url) and not re.search(_SENTENCE, file.text[:8000])


def stem(path: str) -> str:
    """Return a path without its suffixes, which a source shares with the files made from it."""
    return re.sub(r"(\.html|\.rst)?\.\w+$", "", path)


def twins_of(path: str) -> list[str]:
    """Return the paths at which a site may keep a page's Markdown version, the likeliest first."""
    if not (bare := urls.page_key(path).removesuffix(".html")):
        return ["index.md", "README.md"]
    names = [f"{path.rstrip('/')}.md", f"{bare}.md", f"{bare}/index.md"]
    names += [f"{bare}/README.md"] if path.endswith("/") else []
    return [] if bare.endswith((".md", ".mdx", ".txt")) else list(dict.fromkeys(names))


def is_binary(file: Download) -> bool:
    """Return whether a file is no text, although nearly any bytes can be decoded as some."""
    start, has_zeros = file.text[:8000], b"\0" in file.body[:8000]
    data = start.encode(errors="replace")
    controls = len(data) - len(data.translate(None, _CONTROL_BYTES))
    garbled = len(re.findall(r"[\x80-\x9f\ue000-\uf8ff\ufffd]", start))
    if has_zeros and not re.search(r"\s", start):  # UTF-16 has zeros too, but also spaces
        return True
    # A text may have a few stray ones, but not beside the runs of zeros that pad numbers.
    strays = 0 if b"\0\0" in file.body[:8000] else 2 if has_zeros else 16
    return controls > len(start) / 100 + strays or garbled > len(start) / 10 + 4


def checked_text(file: Download) -> str:
    """Return a file's text. Raise `DamagedData` if it is binary."""
    if is_binary(file):
        raise DamagedData(file.url, "it is binary")
    return file.text


# How the names of documents end, whether or not we can read them.
_ANY_DOCUMENT = tuple(
    """
    .md .markdown .mdx .html .htm .xhtml .txt .text .rst .adoc .asciidoc .org .textile .wiki .pod
    .rdoc .texi .tex .typ .dita .ipynb .qmd .rmd .pdf .epub .chm .rtf .doc .docx .odt .pages .ppt
    .pptx .odp .xls .xlsx .ods .man readme changelog changes
    """.split()
)


def warn_of_unread(reader: Reader, pages: Iterable[str]) -> None:
    """Warn of the documents in a local folder that are not among its pages.

    A file of the same name as a page counts as that page's source, or as a copy of it.
    """
    read = {stem(page) for page in pages}
    unread = [
        unquote(path)
        for path in reader.files(*_ANY_DOCUMENT)
        if stem(path) not in read and is_for_readers(path)
    ]
    if unread:
        kinds = Counter(PurePosixPath(path).suffix.lower() or "plain" for path in unread)
        counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
        reader.warn(
            "unread-files",
            f"{reader.root} has files of other kinds, which were not searched "
            f"({counts}): {some_of(unread, 3)}. "
            "Search them with another tool, or convert them to the kind of the folder's pages.",
        )
