"""Converting a document of any kind to a page. A kind's parser is imported when first needed."""

import re

from docpeek.plugin import Detection, DocpeekError, Download, Page, Reader, limits
from docpeek_processors.toolkit import file_kinds
from docpeek_processors.toolkit.markdown import split_markdown

# What messages call each kind of document.
NAMES = {
    "markdown": "a Markdown file",
    "rst": "a reStructuredText file",
    "notebook": "a notebook",
    "text": "a text file",
}
_UNPARSED = "[This file cannot be parsed as reStructuredText, so it is shown as plain text.]"
_RST_TYPE = "text/x-rst"
# A directive or a label, as in `.. note::` and `.. _name:`.
_RST_MARKUP = r"(?m)^\.\. ([\w:-]+::( |$)|_[\w -]+:( |$))"


def kind_of(file: Download) -> str | None:
    """Return a file's kind of document, going by its type, name and content, or None."""
    if "html" in file.media_type:  # as when a server shows a source inside a page of its own
        return "html"
    if file_kinds.lists_packages(file):
        return None
    kind = "markdown" if file.is_markdown else file_kinds.kind_of(file.url)
    # Many projects keep reStructuredText in .txt files.
    is_rst = file.media_type == _RST_TYPE or (kind == "text" and re.search(_RST_MARKUP, file.text))
    return "rst" if is_rst else kind


def with_includes(file: Download, reader: Reader) -> Download:
    """Return the file with its includes filled in. If it has none, that is the same object."""
    if (kind := kind_of(file)) not in ("markdown", "rst"):
        return file
    from docpeek_processors.toolkit.documents.includes import fill

    if (text := fill(file, reader, is_rst=kind == "rst")) is None:
        return file
    # The includes may have been all that told it from plain text.
    media_type = _RST_TYPE if kind == "rst" else file.media_type
    return Download(file.url, text.encode(errors="replace"), media_type)


def source_text(path: str, reader: Reader) -> str:
    """Return a document's text with its includes filled in, or "" if it cannot be read."""
    try:
        return with_includes(file, reader).text if (file := reader.get(path)) else ""
    except DocpeekError as error:
        if error.code == "timeout":
            raise
        return ""  # converting it will say why


def readable_kind_of(file: Download) -> str:
    """Return a file's kind of document, or "" if it is none.

    Raise if it is too large, or is binary despite its name.
    """
    if not (kind := kind_of(file)):
        return ""
    limits.PAGE.check(len(file.body), file.url)
    if file_kinds.is_binary(file):
        raise file_kinds.Unreadable(file.url, "it is binary")
    return kind


def split(site: Detection, file: Download) -> Page | None:
    """Return a document as a page, or None if the file is no document.

    reStructuredText that cannot be parsed is shown as plain text.
    """
    if not (kind := readable_kind_of(file)):
        return None
    if kind == "html":
        from docpeek_processors.toolkit.plain import plain_pages

        return plain_pages.split(site, file)
    if kind == "markdown":
        return split_markdown(file.text, file.url, site.root, folder=site.details.get("folder", ""))
    if kind == "notebook":
        from docpeek_processors.toolkit.documents.notebooks import split_notebook

        return split_notebook(file.text, file.url, site.root)
    if kind == "rst":
        from docpeek_processors.toolkit.documents.rst import split_rst

        if page := split_rst(file.text, file.url, site.root):
            return page
    from docpeek_processors.toolkit.documents.plain_text import split_text

    return split_text(file.text, file.url, note=_UNPARSED if kind == "rst" else "")
