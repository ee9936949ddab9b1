"""The built-in documentation formats.

A third party's processor may use the two converters below; the rest is private.
"""

from docpeek_processors.toolkit.html.convert import split_html
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.markdown.pages import split_markdown

__all__ = ["Dialect", "split_html", "split_markdown"]
