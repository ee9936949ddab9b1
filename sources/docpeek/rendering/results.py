"""What queries return. In JSON, a field that has a default is left out while it holds it."""

from dataclasses import dataclass, field
from typing import Any

from docpeek.model.problems import Problem


class Result:
    """Gives every result its renderings."""

    def render_as_json(self) -> dict[str, Any]:
        from docpeek.rendering.data import as_data

        return dict(as_data(self))

    def render_as_markdown(self) -> str:
        from docpeek.rendering.reports import render
        from docpeek.rendering.style import Style

        return render(self, Style())


@dataclass(frozen=True)
class SiteInfo:
    """A site that was asked, and how much of it was searched."""

    location: str
    processor: str
    coverage: str  # "full", "catalogue" or "partial"
    version: str | None = None
    version_wanted: str | None = None
    version_match: str | None = None  # "exact", "nearest" or "unknown"


@dataclass(frozen=True)
class OutlineItem:
    content_id: str
    name: str
    parts: tuple[str, ...] = ()  # of the item that stands for a document's parts: their names


@dataclass(frozen=True)
class Asset:
    """An image or a download of a document."""

    content_id: str
    url: str
    media_type: str


@dataclass(frozen=True)
class ContentDocument:
    """A preview, an extracted object or section, or a file."""

    content_id: str
    name: str
    role: str
    url: str
    content: str
    lines_total: int
    truncated: bool
    signature: str | None = None
    title: str | None = None
    next_offset: int | None = None
    outline: tuple[OutlineItem, ...] = ()
    assets: tuple[Asset, ...] = ()
    added_in: str | None = None
    deprecated: str | None = None
    media_type: str | None = None
    disposition: str | None = None
    encoding: str | None = None
    site: str | None = None  # its site's location, when several were searched
    _file: bytes | None = field(default=None, repr=False)  # an asset exactly as it was served
    _is_prose: bool = field(default=False, repr=False)  # it goes by its title, not by its name
    part: str | None = None  # the parameter, field, option or row that `content` is about
    unstable: str | None = None
    within: str | None = None  # its page, where a result on another page has the same name

    @property
    def _headline(self) -> str:
        """A section goes by its title, and an object by its name."""
        return (self._is_prose and self.title) or self.name


@dataclass(frozen=True)
class ContentQueryResult(Result):
    location: str
    term: str
    documents: tuple[ContentDocument, ...]
    sites: tuple[SiteInfo, ...]
    warnings: tuple[Problem, ...]
    _is_extract: bool = field(default=False, repr=False)
