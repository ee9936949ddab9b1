"""URLs in the one spelling that roots and content IDs use."""

from docpeek.fetching.download import is_page_link
from docpeek.model.urls import (
    PARTS,
    folder,
    folders_above,
    from_path,
    is_local,
    is_package,
    is_remote,
    join,
    origin,
    page_key,
    relative,
    to_path,
)

__all__ = [
    "PARTS",
    "folder",
    "folders_above",
    "from_path",
    "is_local",
    "is_package",
    "is_page_link",
    "is_remote",
    "join",
    "origin",
    "page_key",
    "relative",
    "to_path",
]
