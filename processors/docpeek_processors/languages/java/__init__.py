"""Java libraries, read from a sources jar, else from a Javadoc jar, else from class files."""

from docpeek.plugin import Detection, Reader
from docpeek.plugin.apis import SourceLanguage, SourceTree


def _open(site: Detection, reader: Reader) -> SourceTree:
    from docpeek_processors.languages.java.library import Library

    return Library(site, reader)


LANGUAGE = SourceLanguage(
    description="a Java library's sources, Javadoc or class files, as maven:GROUP:ARTIFACT",
    domain="java",
    open=_open,
    has_keywords=False,
    other_separators=("#", "$", "::"),
)
