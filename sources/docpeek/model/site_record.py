"""What is known of a site before its catalogue is read."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self


@dataclass(frozen=True)
class Detection:
    """A site that a processor has recognised."""

    root: str
    evidence: str
    project: str = ""
    version: str = ""
    details: Mapping[str, str] = field(default_factory=dict)  # for the processor's own later use
    is_named: bool = False  # True if its catalogue would add nothing to the project and version


@dataclass(frozen=True)
class SiteRecord:
    processor: str
    detection: Detection
    private: bool = False  # whether the site is at a private address
    start: str = ""  # the page that the location led to, relative to the root
    has_shortcut: bool = False  # as its processor says, which a warm query does not load
    has_catalogue_for: bool = False  # likewise
    has_pages_for: bool = False
    has_skim: bool = False
    language: str = ""  # the language tag of its start page

    @property
    def key(self) -> str:
        """Tells sites apart, even those that share a root."""
        return f"{self.processor} {self.detection.root} {sorted(self.detection.details.items())}"

    def as_data(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{**data, "detection": Detection(**data["detection"])})
