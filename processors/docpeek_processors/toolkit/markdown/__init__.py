"""Converting Markdown and MDX to a page.

The blocks and tags of a page are parsed into an HTML tree whose text is still Markdown. That tree
is cleaned and written as any other, so both kinds of page share one rule for what is hidden. The
parser is imported only when a page is converted.
"""

from collections.abc import Iterator

from docpeek.plugin import Page, Passage, checkpoint, markdown


def split_markdown(text: str, url: str, root: str, *, folder: str = "") -> Page:
    """Return Markdown or MDX as a page with a unit for each heading.

    Sentences stay as they are written, but for their links and tags. `folder` is the local path of
    the root's files, where the root is no `file:` URL.
    """
    from docpeek_processors.toolkit.markdown.convert import convert

    return convert([text], url, root, folder)


def passages_of(path: str, page: Page) -> Iterator[Passage]:
    """Yield each section with its text up to the next heading, after any text before the first."""
    starts = [*(unit.start for unit in page.units), len(page.lines)]
    if starts[0]:
        yield Passage(path, "", markdown.unlink("\n".join(page.lines[: starts[0]])))
    for unit, end in zip(page.units, starts[1:], strict=True):
        checkpoint()
        text = " ".join(map(markdown.unlink, [*page.lines[unit.body : end], *unit.aliases.split()]))
        yield Passage(f"{path}#{unit.anchor}", unit.title, text)
