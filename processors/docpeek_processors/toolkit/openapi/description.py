"""One description, read once and kept as plain data from which any page can be written."""

from dataclasses import dataclass
from typing import Any

from docpeek.plugin import DamagedData, Reader, markdown, some_of, urls
from docpeek_processors.toolkit.api_pages import paragraphs, with_fences_closed
from docpeek_processors.toolkit.markdown.pages import split_markdown
from docpeek_processors.toolkit.openapi import listing
from docpeek_processors.toolkit.openapi.bundle import Bundle, read_bundle, ref_of
from docpeek_processors.toolkit.openapi.listing import Listed
from docpeek_processors.toolkit.openapi.values import Node, code, text


@dataclass(frozen=True)
class Description:
    bundle: Bundle
    pages: dict[str, Listed]  # by page
    schemas: dict[str, Listed]  # by place
    children: dict[str, list[str]]  # by a schema's place, the places of those that extend it
    is_skimmed: bool = False  # whether only the words matter, and only each page's own

    @property
    def info(self) -> Node:
        return self.bundle.follow(self.bundle.top.get("info"))

    def url_of(self, page: str) -> str:
        return f"{self.bundle.url.rstrip('/')}{urls.PARTS}/{page}"

    def link(self, listed: Listed) -> str:
        name = markdown.code_span(listed.name)
        return name if self.is_skimmed else f"[{name}]({self.url_of(listed.page)})"

    def prose(self, value: Any) -> list[str]:
        """A field of CommonMark, with absolute links and without what a browser would hide."""
        if ref := ref_of(value):
            value = self.bundle.at(self.bundle.place(ref)) or self.unresolved(value)[0]
        lines = text(value).strip().splitlines()
        if not self.is_skimmed and any("<" in line or "[" in line for line in lines):
            url = self.bundle.url
            lines = list(split_markdown("\n".join(lines), url, urls.folder(url)[:-1]).lines)
        return with_fences_closed(lines)

    def summary_and_text(self, node: Node) -> list[str]:
        """A node's `summary` and `description` as paragraphs; only one if they are the same."""
        summary, text = node.get("summary"), node.get("description")
        return paragraphs(self.prose(summary) if summary != text else [], self.prose(text))

    def unresolved(self, node: Any) -> list[str]:
        """What to say of a node that is still a reference after following it."""
        if not (ref := ref_of(node)):
            return []
        shown = code(ref.removeprefix(urls.folder(self.bundle.url)))
        return [f"The reference {shown} {self.bundle.failure(ref)}."]


def load(url: str, reader: Reader) -> Description:
    """The description at a URL. It and the files that it refers to lie below the reader's root."""
    data = reader.remember(f"openapi {url}", lambda inner: _read(url, inner))
    bundle, pages, schemas, children = data
    return Description(
        Bundle(*bundle),
        {page: Listed(*each) for page, each in pages.items()},
        {place: Listed(*each) for place, each in schemas.items()},
        children,
    )


def _read(url: str, reader: Reader) -> tuple[Any, ...]:
    if not (download := reader.get(url)):
        raise DamagedData(url, "it is no longer there", "Check the location")
    bundle = read_bundle(url, download, reader)
    operations, schemas = listing.list_operations(bundle), listing.list_schemas(bundle)
    # YAML that is cut short is often still valid. Only `paths: {}` says that there are none.
    if not (operations or schemas or bundle.unread) and bundle.top.get("paths") != {}:
        reason = "it has no operations and no schemas, so it may be cut short"
        raise DamagedData(url, reason, "Correct the file, or get it again")
    _warn_of_unread(bundle, reader)
    _warn_of_dangling(bundle, reader)
    return (
        tuple(bundle),
        {each.page: tuple(each) for each in (*operations, *schemas.values())},
        {place: tuple(each) for place, each in schemas.items()},
        listing.list_children(bundle, schemas),
    )


def _warn_of_unread(bundle: Bundle, reader: Reader) -> None:
    """Of the references behind which there may be names."""
    places = dict.fromkeys([*map(bundle.place, listing.unread_paths(bundle)), *bundle.schema_refs])
    if refs := [place for place in places if place.partition("#")[0] in bundle.unread]:
        reader.warn(
            "unread-declarations",
            f"{bundle.url} refers to operations or schemas that were not read: "
            f"{_some_of(refs, bundle)}. The first {bundle.failure(refs[0])}. "
            "Give a folder that holds all of its files, or bundle them into one.",
        )


def _warn_of_dangling(bundle: Bundle, reader: Reader) -> None:
    read = (place for place in bundle.refs if place.partition("#")[0] in bundle.files)
    if dangling := [place for place in read if bundle.at(place) is None]:
        reader.warn(
            "unread-declarations",
            f"{bundle.url} refers to what it does not hold: {_some_of(dangling, bundle)}. "
            "It may be cut short. Correct the file, or get it again.",
        )


def _some_of(refs: list[str], bundle: Bundle) -> str:
    folder = urls.folder(bundle.url)
    return some_of([ref.removeprefix(folder).rstrip("#") for ref in refs], 3)
