"""From Markdown or MDX to a page."""

from collections.abc import Iterator

from docpeek.plugin import Page, Passage, checkpoint, markdown


def split_markdown(text: str, url: str, root: str, *, folder: str = "") -> Page:
    """Split at headings. Sentences stay as they are written, but for their links and tags.

    `folder` is the path of the root's files, where the root is no `file:` URL.
    """
    from docpeek_processors.toolkit.markdown.convert import convert

    return convert([text], url, root, folder)


def passages_of(path: str, page: Page) -> Iterator[Passage]:
    """Each section with the text up to the next heading, and any text before the first."""
    starts = [*(unit.start for unit in page.units), len(page.lines)]
    if starts[0]:
        yield Passage(path, "", markdown.unlink("\n".join(page.lines[: starts[0]])))
    for unit, end in zip(page.units, starts[1:], strict=True):
        checkpoint()
        text = " ".join(map(markdown.unlink, [*page.lines[unit.body : end], *unit.aliases.split()]))
        yield Passage(f"{path}#{unit.anchor}", unit.title, text)
