"""Reads Devhelp's list of a manual's chapters and symbols, which gtk-doc and gi-docgen write."""

import re
from collections.abc import Iterable, Iterator
from html import unescape

from docpeek.plugin import Entry, Language, Reader, checkpoint, lazy_pattern, urls
from docpeek_processors.toolkit.data import entry_for

DOMAIN = "c"
LANGUAGE = Language((".", "::", ":"), {"signal": "member", "member": "member"})
_SUFFIX = ".devhelp2"
_GUESSES_MAX = 3
# A chapter, `<sub name="…" link="…">`, or a symbol, `<keyword type="…" name="…" link="…"/>`
_TAG = lazy_pattern(r"<(sub|keyword)\s([^<>]*)>")
_ATTRIBUTE = r'\b(\w+)="([^"]*)"'
# The name in a label such as `gtk_init ()`, `struct GtkBox` or `The “clicked” signal`
_NAME = lazy_pattern(r"(?:The |struct |enum |union )?[“\"]?([^\s()“”\"]+)")


def entries(guesses: Iterable[str], reader: Reader) -> list[Entry]:
    """Return the entries of the site's Devhelp file, or none if there is no such file.

    No page names the file. A folder is searched for it, and a host is asked for the `guesses` and
    the name of the site's folder.
    """
    root = reader.root or ""
    names = dict.fromkeys(filter(None, [*guesses, root.rpartition("/")[2]]))
    files = [name + _SUFFIX for name in names][:_GUESSES_MAX]
    if urls.is_local(root):
        files = [name for name in reader.names_in(root) if _SUFFIX in name]
    download = next(filter(None, map(reader.index, files)), None)
    return list(_entries(download.text)) if download else []


def _entries(xml: str) -> Iterator[Entry]:
    for tag, attributes in _TAG.findall(xml):
        checkpoint()
        values = {key: unescape(value) for key, value in re.findall(_ATTRIBUTE, attributes)}
        label, url, role = (values.get(key, "") for key in ("name", "link", "type"))
        if tag == "sub" and url:
            yield entry_for(label, url)
        elif role and url and (name := _NAME.match(label)):
            # gtk-doc leaves the owner of a property or a signal to its anchor.
            owner = url.partition("#")[2].partition("-")[0] if label.startswith("The “") else ""
            separator = "::" if role == "signal" else ":"
            short = name[1].replace("-", "_") if role == "member" else name[1]  # as its anchor is
            yield Entry(owner + separator + short if owner else short, role, url, DOMAIN)
