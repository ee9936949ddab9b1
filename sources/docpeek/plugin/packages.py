"""What an ecosystem needs from docpeek. docs/adding-an-ecosystem.md is the recipe.

It is imported by itself, so that a query about a site does not load it.
"""

from docpeek.model.errors import InvalidRequest, SettingsError, UnresolvedName
from docpeek.model.memo import lazy
from docpeek.model.programs import find_program, is_batch_file
from docpeek.model.urls import public as public_url
from docpeek.packages.archives import unpack
from docpeek.packages.context import (
    CandidateSite,
    PackageContext,
    PackageRef,
    Release,
    client_failure,
    project_folders,
    sites_among,
)
from docpeek.packages.ecosystems import Ecosystem, PackageFiles, Pin
from docpeek.packages.repository_addresses import (
    Repository,
    parse_repository,
    plain_folder,
    repository_among,
)
from docpeek.packages.versions import VersionRange, VersionRequest, version_order
from docpeek.settings.reading import read_text, read_toml

__all__ = [
    "CandidateSite",
    "Ecosystem",
    "InvalidRequest",
    "PackageContext",
    "PackageFiles",
    "PackageRef",
    "Pin",
    "Release",
    "Repository",
    "SettingsError",
    "UnresolvedName",
    "VersionRange",
    "VersionRequest",
    "client_failure",
    "find_program",
    "is_batch_file",
    "lazy",
    "parse_repository",
    "plain_folder",
    "project_folders",
    "public_url",
    "read_text",
    "read_toml",
    "repository_among",
    "sites_among",
    "unpack",
    "version_order",
]
