"""A page made ready for queries: cleaned, its units named, and their words analysed."""

from typing import Any

from docpeek import limits
from docpeek.errors import AccessDenied, ContentNotFound, DamagedData
from docpeek.fetching import urls
from docpeek.fetching.download import Download
from docpeek.search.cards import Card, is_history, make_cards
from docpeek.search.links import Links, links_of
from docpeek.sites import pages
from docpeek.sites.names import Listing, Names, precedence
from docpeek.sites.pages import Page, Unit
from docpeek.sites.processors import Detection, blame, processor_named
from docpeek.text import clean


class Sheet:
    """A page, with one entry for each unit and the cards that ranking reads."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.path: str = data["path"]
        self.fragment: str = data["fragment"]  # where a redirect page pointed
        units = [Unit._make(unit) for unit in data["units"]]
        lines = data["text"].split("\n") if data["text"] else []
        self.page = Page(data["url"], lines, units, data["anchors"])
        self.entries = [Listing._make(entry) for entry in data["entries"]]
        self.cards = [Card._make(card) for card in data["cards"]]
        self.links: Links = data["links"]

    def entry_of(self, unit: Unit) -> Listing:
        if unit in self.page.units:
            return self.entries[self.page.units.index(unit)]
        return Listing(unit.title, unit.role, f"{self.path}#{unit.anchor}")


def make_sheet(
    processor: str, site: Detection, path: str, download: Download | None, names: Names
) -> dict[str, Any]:
    """The data of a `Sheet`."""
    url = f"{site.root}/{path}"
    if not download:
        raise ContentNotFound(
            f"{url} does not exist on the site. Search for the subject instead.",
            url,
            "missing-page",
        )
    final = urls.relative(site.root, download.url)
    if final is None:
        raise AccessDenied(
            f"{url} leads outside the site, to {download.url}. Give that as the location.",
            url,
            "outside-root",
        )
    if not download.body and urls.is_remote(url):
        raise DamagedData(url, "the server sent an empty page")
    limits.PAGE.check(len(download.body), url)
    final, _, fragment = final.partition("#")
    with blame(processor, url):
        page = processor_named(processor).split(site, download)
    if page is None:
        raise ContentNotFound(
            f"{url} is not a page. Other files are read by the IDs under a document's assets.",
            url,
            "not-a-page",
        )
    text = clean("\n".join(page.lines))
    units = [
        unit._replace(
            anchor=clean(unit.anchor),
            title=clean(unit.title),
            signature=clean(unit.signature),
            name=clean(unit.name),
        )
        for unit in pages.with_page_unit(page)
    ]
    lines = text.split("\n") if text else []
    page = Page(f"{site.root}/{final}", lines, units, page.anchors, page.navigation)
    _check_is_the_listed_page(page, url, names.on_page(path), fragment)
    entries = _name_units(page, final, names)
    cards = make_cards(page, final, entries)
    return {
        "path": final,
        "fragment": fragment,
        "url": page.url,
        "text": text,
        "units": [tuple(unit) for unit in units],
        "anchors": dict(page.anchors),
        "entries": [tuple(entry) for entry in entries],
        "cards": [tuple(card) for card in cards],
        "links": links_of(page, site.root, with_words=not is_history(final)),
    }


def _check_is_the_listed_page(page: Page, url: str, listed: list[Listing], fragment: str) -> None:
    """A login or maintenance page comes with status 200 too, but is short and has no anchors."""
    # A link may be dead by chance, so titles count only in numbers.
    anchors = [
        entry.anchor for entry in listed if entry.anchor and (entry.domain or len(listed) > 3)
    ]
    is_slight = sum(map(len, page.lines)) < 2000 and not any(unit.signature for unit in page.units)
    is_foreign = anchors and not fragment and all(pages.line_of(page, a) is None for a in anchors)
    if is_slight and is_foreign:
        raise ContentNotFound(
            f"{url} has none of the anchors that the site lists for it. "
            "It may be a login or maintenance page; try again later.",
            url,
            "wrong-page",
        )


def _name_units(page: Page, path: str, names: Names) -> list[Listing]:
    """The best entry for each unit; one is made up where the catalogue has none."""
    opened = pages.opened_units(page)
    listed: dict[int, Listing] = {}
    for entry in sorted(names.on_page(path), key=_preference):
        if (position := opened(entry.anchor)) is not None:
            listed.setdefault(position, entry)
    result, taken = [], set()
    for position, unit in enumerate(page.units):
        url = f"{path}#{unit.anchor}" if unit.anchor else path
        domain = listed[0].domain if unit.name and 0 in listed else ""
        # A member keeps its name on the same terms on which `Site.owner` will look for it.
        owner = bool(
            domain and names.members and unit.name not in taken and listed[0].name in unit.name
        )
        owner = owner and not names.named(unit.name)
        made_up = Listing(unit.name or unit.title, unit.role, url, domain, owner=owner)
        taken.add(unit.name)
        result.append(listed.get(position, made_up))
    return result


def _preference(entry: Listing) -> tuple[int, ...]:
    # A parameter points at its function and an alias at its original; neither should name it.
    return (
        precedence(entry),
        entry.role.endswith("Param"),
        entry.priority in (-1, 2),
        not entry.owner,
    )
