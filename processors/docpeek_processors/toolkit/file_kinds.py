"""Which files are documents, and of what kind."""

import re

from docpeek.plugin import DamagedData, Download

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
READ = (*(suffix for group in _KINDS.values() for suffix in group), *_NOTES, *_NOTES_IN_ANY_CASE)

_MAY_LIST_PACKAGES = (
    r"(?i)(^|/)(([\w.-]+[-_.])?(requirements|constraints|wordlist)([-_.][\w.-]+)?"
    r"|requirements/[^/]+)\.txt$"
)
_SENTENCE = r"(?m)^[^#;\n]{0,200}?(\b([^\W\d_]++,? ){3}[^\W\d_]|[^\0-\x7f]{4})"
_FOR_PROGRAMS = (
    r"(?i)(^|/)(([\w.-]+[-_.])?licen[cs]es?(?-i:[-_.][A-Z\d][\w.-]*)?"
    r"|[^/]+\.(egg|dist)-info/.+|cmakefiles/.+"
    r"|robots|runtime|apt|conanfile|cmakelists|cmakecache|meson_options)\.txt$"
)
_FOR_MODELS = r"(?i)(^|/)llms[^/]*\.txt$"
# What a generator works from, or adds to a site.
_FURNITURE = (
    r"(?i)(^|/)(_sources/|_static/|_modules/|_templates/|_layouts/|_includes/|htmlcov/"
    r"|(404|genindex|py-modindex)\.html$|_build/(.+/)?search\.html$)"
)
# Text has next to none of these. Backspaces and escapes are left out: terminal output has them.
_NO_TEXT = bytes([*range(0x01, 0x07), *range(0x0E, 0x1B), *range(0x1C, 0x20)])


def kind_of(path: str) -> str | None:
    """None for a file that is never read as a page."""
    name = path.rpartition("/")[2]
    if (lower := name.lower()).endswith(".txt") and re.search(_FOR_PROGRAMS, path):
        return None
    if is_for_models(name):
        return "markdown"
    if lower in _NOTES_IN_ANY_CASE or (lower in _NOTES and name.isupper()):
        return "text"
    return next((kind for kind, suffixes in _KINDS.items() if lower.endswith(suffixes)), None)


def is_for_models(path: str) -> bool:
    """Whether it is llms.txt or one of its kin, which list or repeat the other documents."""
    return path[-4:].lower() == ".txt" and bool(re.search(_FOR_MODELS, path))


def is_for_readers(path: str) -> bool:
    """Whether a file in a document's format is one that somebody would want searched."""
    others = (_FOR_PROGRAMS, _MAY_LIST_PACKAGES, _FOR_MODELS, _FURNITURE)
    return not any(re.search(names, path) for names in others)


def may_list_packages(path: str) -> bool:
    return path[-4:].lower() == ".txt" and bool(re.search(_MAY_LIST_PACKAGES, path))


def lists_packages(file: Download) -> bool:
    """A product's requirements have the same name as pip's, but are written in sentences."""
    return may_list_packages(file.url) and not re.search(_SENTENCE, file.text[:8000])


def stem(path: str) -> str:
    """What a source and the files that are made from it have in common."""
    return re.sub(r"(\.html|\.rst)?\.\w+$", "", path)


def twins_of(path: str) -> list[str]:
    """Where a site may keep the Markdown of a page."""
    bare = path.removesuffix(".html").rstrip("/")
    return list(dict.fromkeys([f"{path}.md", f"{bare}.md", f"{bare}/index.md"]))


def is_binary(file: Download) -> bool:
    """Whether a file is no text, although nearly any bytes can be decoded as some."""
    start, has_zeros = file.text[:8000], b"\0" in file.body[:8000]
    data = start.encode(errors="replace")
    controls = len(data) - len(data.translate(None, _NO_TEXT))
    garbled = len(re.findall(r"[\x80-\x9f\ue000-\uf8ff\ufffd]", start))
    if has_zeros and not re.search(r"\s", start):  # UTF-16 has zeros too, but also spaces
        return True
    # A text may have a few stray ones, but not beside the runs of zeros that pad numbers.
    strays = 0 if b"\0\0" in file.body[:8000] else 2 if has_zeros else 16
    return controls > len(start) / 100 + strays or garbled > len(start) / 10 + 4


def checked_text(file: Download) -> str:
    """The text of a page that should be one of text. A binary one raises."""
    if is_binary(file):
        raise DamagedData(file.url, "it is binary")
    return file.text
