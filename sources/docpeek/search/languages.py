"""Which of a site's translations a term is not asking for."""

from docpeek.analysis.identifiers import looks_like_code
from docpeek.analysis.words import WORD
from docpeek.model import urls
from docpeek.search.candidates import PageTest, Retriever

_WORDS_MAX = 12
_PAGES_MAX = 200


def unasked_translations(retriever: Retriever, term: str) -> PageTest:
    """A test for a page's path. A term is in a language if only translations have a word of it."""
    languages = retriever.pages.site.names.translations
    asked: set[str | None] = {None}
    words = [word for word in WORD.findall(term) if not looks_like_code(word)] if languages else []
    for word in words[:_WORDS_MAX]:
        paths = retriever.pages_with(word, _PAGES_MAX)
        having = {languages.get(urls.page_key(path)) for path in paths}
        asked |= set() if None in having else having
    return lambda path: languages.get(urls.page_key(path)) not in asked
