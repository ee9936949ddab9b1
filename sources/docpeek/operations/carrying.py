"""Carrying an index to another machine."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from docpeek.fetching import files, stamps
from docpeek.indexing.draft import open_replacement
from docpeek.indexing.exporting import Export, carried_root
from docpeek.indexing.importing import Arrival, fill_index
from docpeek.indexing.other_names import holder_of, may_stand_for, other_names
from docpeek.indexing.refreshing import Progress
from docpeek.indexing.scrubbing import REMOVED, secrets_for
from docpeek.indexing.workers import Workers
from docpeek.model import urls
from docpeek.model.errors import DocpeekError, InvalidRequest
from docpeek.model.problems import Problem
from docpeek.operations.runtime import new_query
from docpeek.operations.targets import open_location
from docpeek.settings.folders import write_atomically
from docpeek.sites.context import Context
from docpeek.sites.indexed import IndexedSite
from docpeek.sites.locations import PROJECT, address_of
from docpeek.sites.registry import plugins
from docpeek.storage import export_file, export_records, paths
from docpeek.storage.export_file import BadExport
from docpeek.storage.index_file import IndexFile
from docpeek.storage.schema import Facts


class Carried(NamedTuple):
    root: str
    locations: list[str]  # the others that stand for it
    facts: Facts
    warnings: tuple[Problem, ...]


def exportable_root(location: str, processor: str | None, *, semantic: bool) -> str | None:
    """That of the location's index, if it has one that will do. No request is made."""
    if location == PROJECT:
        raise InvalidRequest("A file holds one index. Export each of the project's by its name.")
    with contextlib.suppress(DocpeekError), new_query(offline=True) as context:
        site = open_location(location, context, processor).site
        # Offline, a name whose site has no index falls back to its package.
        is_meant = all(warning.code != "installed-fallback" for warning in context.query.warnings)
        if isinstance(site, IndexedSite) and is_meant and (site.index.facts.model or not semantic):
            return site.root
    return None


def check_destination(file: Path, root: str | None, *, replace: bool) -> None:
    """Only an earlier export is overwritten unasked: of the same root, once that is known."""
    if os.path.exists(file) and not os.path.isfile(file):
        raise InvalidRequest(f"{file} is a folder or a device. Give the name of a file to write.")
    if replace or not os.path.lexists(file):
        return
    with contextlib.suppress(DocpeekError), _opened(file) as (_, site):
        if root is None or site.root == carried_root(root):
            return
    raise DocpeekError(
        f"{file} exists, and is no export of this site. Choose another name, or add --replace.",
        str(file),
        "already-exists",
    )


def export_index(
    location: str, root: str, file: Path, progress: Progress, *, replace: bool
) -> Carried:
    check_destination(file, root, replace=replace)
    path, locations = paths.index_path(root), other_names(root, _key_of(location))
    with new_query(offline=True, is_crawl=True) as context:
        address_of(location, context)  # which notes its login, if it has one
        stamp, index = files.stamp(urls.from_path(path)), IndexFile(path, root)
        export = Export(index, locations, secrets_for(root, context.fetcher.credentials))
        with export_file.explaining(f"The index of {root}"):
            packed = export_file.pack(export.records(progress))
        export_file.check_whole(packed, f"The export of {root}")
        if files.stamp(urls.from_path(path)) != stamp:
            raise DocpeekError(f"{root} was indexed again meanwhile. Export it again.", root)
        if export.had_secret:
            message = (
                f"{root} repeats a credential of yours. The export has {REMOVED} in its place."
            )
            context.query.warn(Problem("removed-credential", message, root))
    try:
        write_atomically(file, packed.getvalue(), mode=0o666)
    except OSError as error:
        raise DocpeekError(
            f"{file} cannot be written: {error.strerror}. Check the space and permissions there."
        ) from error
    return Carried(root, locations, index.facts, context.query.warnings)


def _key_of(location: str) -> str:
    """As `docpeek index` files it. A name's has the version that the project uses."""
    with contextlib.suppress(DocpeekError), new_query(offline=True) as context:
        return open_location(location, context).given
    return ""


def import_index(file: Path, location: str | None, progress: Progress, *, replace: bool) -> Carried:
    with new_query(offline=True, is_crawl=True) as context, _opened(file) as (lines, site):
        _check_processor(site.processor, file)
        named = location and _named(location, site, context)
        root = _root_for(site, named, file)
        claimed = list(dict.fromkeys([root, named or root]))

        def check_places() -> None:
            for place in () if replace else claimed:
                _check_is_free(place, file)

        check_places()
        offered = _free_locations(site, root, context)
        arrival = Arrival(str(file), site, root, named == root, _stamps(root, context))
        with (
            contextlib.closing(Workers()) as workers,
            open_replacement(paths.index_path(root), root, check_places) as database,
        ):
            facts = fill_index(database, arrival, lines, workers, context, progress)
    if named and named != root and paths.has_files(named):  # its own index would go before a link
        paths.forget(named)
    locations = list(dict.fromkeys([*claimed[1:], *offered]))
    for each in locations:
        paths.remember_location(each, root)
    return Carried(root, locations, facts, context.query.warnings)


@contextlib.contextmanager
def _opened(file: Path) -> Iterator[tuple[Iterator[bytes], export_records.Site]]:
    """The site of a file that is whole, and the records after it."""
    with _reading(file) as stream:
        export_file.check_whole(stream, str(file))
        lines = export_file.lines_of(stream, str(file))
        yield lines, export_file.parse(export_records.Site, next(lines, b""), str(file))


@contextlib.contextmanager
def _reading(file: Path) -> Iterator[BinaryIO]:
    if not os.path.isfile(file):  # a pipe could not be read twice
        raise DocpeekError(f"{file} is not a file. Check the path.", str(file), "not-found")
    try:
        with file.open("rb") as stream:
            yield stream
    except OSError as error:
        raise DocpeekError(
            f"{file} cannot be read: {error.strerror}. Check its permissions.", str(file), "refused"
        ) from error


def _check_processor(name: str, file: Path) -> None:
    if not any(plugin.name == name and plugin.processor for plugin in plugins()):
        raise BadExport(
            f"{file} was made with the processor {name!r}, which is not installed here. "
            "Install its plug-in, or upgrade docpeek.",
            str(file),
        )


def _named(location: str, site: export_records.Site, context: Context) -> str:
    if address := address_of(location, context):
        return address.url.rstrip("/")
    if location != site.root:
        raise InvalidRequest(
            f"An import goes to a URL or a path, and {location!r} is a name. Leave it out, and if "
            f"the name does not find the index, run: docpeek source add {location} URL"
        )
    return location


def _root_for(site: export_records.Site, named: str | None, file: Path) -> str:
    if not urls.is_local(site.root):
        return site.root
    if not named:
        raise InvalidRequest(
            f"{file} holds the index of a local folder or file, and may not choose its place on "
            f"this machine. Name one, which need not exist: docpeek index ./docs --import FILE"
        )
    return named


def _check_is_free(location: str, file: Path) -> None:
    if holder := holder_of(location):
        fact = "is indexed already" if holder == location else f"has the index of {holder}"
        raise DocpeekError(
            f"{file} would answer for {location}, which {fact}. Nothing was changed. "
            "Add --replace to let the file answer instead.",
            location,
            "already-exists",
        )


def _free_locations(site: export_records.Site, root: str, context: Context) -> list[str]:
    """The user cannot know of these beforehand, so not even --replace lets them take a place."""
    free = []
    for location in (each for each in site.locations if may_stand_for(each, site.root)):
        if (holder := holder_of(location)) in (None, root):
            free.append(location)
        else:
            message = f"{shown(location)} still stands for the index of {holder}, not for {root}."
            context.query.warn(Problem("already-exists", message, location))
    return free


def shown(location: str) -> str:
    """A name's key ends in its version, of which there may be none."""
    return location.removesuffix("@")


def _stamps(root: str, context: Context) -> dict[str, str]:
    """A folder's index holds until its files change, wherever it was made."""
    if not urls.is_local(root):
        return {}
    keys = root, stamps.folder_key(root, ("",))
    return {key: stamps.known_stamp(key, context.fetcher) or "" for key in keys}
