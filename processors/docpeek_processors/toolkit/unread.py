"""Telling the user of a folder's documents that are of a kind we do not read."""

from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath
from urllib.parse import unquote

from docpeek.plugin import Reader, some_of
from docpeek_processors.toolkit.file_kinds import is_for_readers, stem

_DOCUMENTS = tuple(
    """
    .md .markdown .mdx .html .htm .xhtml .txt .text .rst .adoc .asciidoc .org .textile .wiki .pod
    .rdoc .texi .tex .typ .dita .ipynb .qmd .rmd .pdf .epub .chm .rtf .doc .docx .odt .pages .ppt
    .pptx .odp .xls .xlsx .ods .man readme changelog changes
    """.split()
)


def warn_of_unread(reader: Reader, pages: Iterable[str]) -> None:
    """A file of the same name as a page counts as that page's source, or a copy of it."""
    read = {stem(page) for page in pages}
    unread = [
        unquote(path)
        for path in reader.files(*_DOCUMENTS)
        if stem(path) not in read and is_for_readers(path)
    ]
    if unread:
        kinds = Counter(
            PurePosixPath(path).suffix.lower() or "plain" for path in unread
        ).most_common()
        reader.warn(
            "unread-files",
            f"{reader.root} has files of other kinds, which were not searched "
            f"({', '.join(f'{count:,} {kind}' for kind, count in kinds)}): {some_of(unread, 3)}. "
            "Search them with another tool, or convert them to the kind of the folder's pages.",
        )
