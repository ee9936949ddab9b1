"""The versions that take the place of a project's own packages, with those that they require."""

import os

from docpeek.model import urls
from docpeek.model.errors import DocpeekError, InvalidRequest, Problem
from docpeek.packages.ecosystems import Ecosystem, files_of
from docpeek.packages.repositories import open_repository
from docpeek.packages.resolver import open_name, open_release
from docpeek.sites.context import Context
from docpeek.sites.indexed import ImportedSite
from docpeek.sites.locations import address_of, open_address
from docpeek.sites.site import Site


def open_substitute(location: str, processors: list[str], context: Context) -> Site:
    """Open a package's own files, which one of these processors must be able to read."""
    if urls.is_repository(location := os.fspath(location)):
        site = open_repository(location, context, [], for_names=True).site
    elif address := address_of(location, context):
        site = open_address(address, context).site
    else:
        site = open_name(location.strip(), context, [], as_package=True).site
    if site.record.processor not in processors or isinstance(site, ImportedSite):
        raise InvalidRequest(
            f"{site.root} is not the source of a package that code can be checked against. "
            "Give pypi:NAME@VERSION, npm:NAME@VERSION, git+URL@REF, or a package's own folder.",
            site.root,
        )
    return site


def release_required(
    imported: str, substitutes: list[Site], ecosystem: Ecosystem, context: Context
) -> list[Site] | None:
    """Return the release that a substitute requires in place of the project's, if any does.

    The list is empty if that could not be had. The project's own copy would then mislead.
    """
    for site in substitutes:
        if required := ecosystem.required_by(files_of(site.record), imported):
            name, wanted = required
            try:
                return [open_release(ecosystem, name, wanted, context)]
            except DocpeekError as error:
                message = f"{site.root} requires {name}{wanted.text}, so that was not checked."
                context.query.warn(Problem("unchecked-code", f"{message} {error}", site.root))
                return []
    return None
