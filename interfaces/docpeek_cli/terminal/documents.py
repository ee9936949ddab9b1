"""Previews and extracts as a terminal's lines."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.console import Console, RenderableType
from rich.style import Style as Look
from rich.text import Text

from docpeek.analysis.lexicon import Lexicon, WrittenWords
from docpeek.model import ids, urls
from docpeek.model.text import clean
from docpeek.rendering import documents
from docpeek.rendering.results import ContentDocument, ContentQueryResult
from docpeek.rendering.style import Style
from docpeek.search.question import parse_question
from docpeek_cli.terminal.markup import Markdown, highlighted, marked

_MARGIN = "    "
_PLAIN = Style(is_markdown=False)


class Preview(NamedTuple):
    title: Text
    signature: list[Text]
    text: list[Text]

    def lines(self, most: int | None = None) -> list[Text]:
        """With room for only one of them, the text says more than the signature."""
        is_crowded = most is not None and most <= 2 and self.text
        return [self.title, *([] if is_crowded else self.signature), *self.text][:most]


def previews_of(console: Console, result: ContentQueryResult) -> list[Preview]:
    """No line is wider than fits."""
    shown = WrittenWords(document.content for document in result.documents)
    question = parse_question(result.term, None, Lexicon(result.term, [shown.table()]))
    stems = {stem for word in question.words for stem in word.own_stems}
    margin = _MARGIN * (console.width > 50)
    options = console.options.update_width(console.width - len(margin))
    previews = []
    for number, document in enumerate(result.documents, 1):
        # A short preview has no blank lines, and its blocks must not run together.
        rows = console.render_lines(Markdown(document.content.replace("\n", "  \n")), options)
        texts = (Text.assemble(*((each.text, each.style or "") for each in row)) for row in rows)
        signature = documents.own_signature(document)
        preview = Preview(
            _headline(document, f"{number:>2}. "),
            [Text(margin) + highlighted(signature)] if signature else [],
            [Text(margin) + marked(text, stems) for text in texts if text.plain.strip()],
        )
        for line in preview.lines():
            line.rstrip()
            line.truncate(console.width, overflow="ellipsis")
        previews.append(preview)
    return previews


def id_line(document: ContentDocument) -> Text | None:
    """Only where its name would not do as well."""
    is_named = ids.split(ids.text_of(document.content_id))[1] == document._headline
    return None if is_named else Text(f"{_MARGIN}ID {document.content_id}", "dim")


def extract_blocks(document: ContentDocument, style: Style) -> Iterator[RenderableType]:
    yield _headline(document, "")
    if document.encoding:
        yield Text(f"{documents.describe_file(document)}\nAdd --output FILE to save it.")
    elif document.media_type:
        yield Text(document.content)
    else:
        if signature := documents.own_signature(document):
            yield highlighted(signature)
        yield Text()
        yield Markdown("\n\n".join([document.content, *documents.appendices(document, style)]))
        yield Text()


def note_lines(result: ContentQueryResult, style: Style) -> list[Text]:
    notes = clean(documents.content_report(result, style._replace(is_markdown=False)).notes)
    return [Text(n, "yellow" if n.startswith("Warning") else "dim") for n in notes.split("\n") if n]


def _headline(document: ContentDocument, number: str) -> Text:
    link = None if urls.is_package(document.url) else document.url
    facts = " · ".join(filter(None, [*documents.facts(document, _PLAIN), document.site]))
    title = Text(documents.headline(document, _PLAIN), Look(bold=True, color="blue", link=link))
    line = Text.assemble((number, "bold"), title, (f"  {facts}", "dim"))
    line.highlight_regex("(?<=· )(deprecated|nightly-only|experimental)", "not dim red")
    return line
