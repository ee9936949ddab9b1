"""The commands for what docpeek keeps on disk: indexes, their exports, and the cache."""

from __future__ import annotations

import shlex
import sys
import time
from collections.abc import Iterable
from pathlib import Path

import click

from docpeek import DocpeekError, Problem, facade
from docpeek_cli import options, output

_FILE = click.Path(path_type=Path, readable=False)


@click.command(
    epilog=options.example(
        "index https://docs.python.org/3/",
        "index @project --semantic",
        "index https://docs.python.org/3/ --export python.docpeek",
        "index --import python.docpeek",
    )
)
@click.argument("location", required=False)
@click.option(
    "--semantic",
    is_flag=True,
    help="Embed every unit, to search all of them by meaning. Downloads a small model once.",
)
@click.option("--remove", is_flag=True, help="Delete the site's index.")
@click.option(
    "--export",
    "export_to",
    type=_FILE,
    metavar="FILE",
    help="Write the site's index to a file, for another machine. Builds one if there is none.",
)
@click.option(
    "--import",
    "import_from",
    type=_FILE,
    metavar="FILE",
    help="Check an exported index, and use it. Only a folder's needs a location.",
)
@click.option(
    "--replace",
    is_flag=True,
    help="Let --import take the place of an index, or --export that of an unrelated file.",
)
@options.processor
def index(
    location: str | None,
    semantic: bool,
    remove: bool,
    export_to: Path | None,
    import_from: Path | None,
    replace: bool,
    processor: str | None,
) -> None:
    """Read a whole site, for full-text search and use offline.

    Run it again to resume after an interruption, or to fetch what has changed.
    """
    if sum(map(bool, (remove, export_to, import_from))) > 1:
        raise click.UsageError("Give only one of --remove, --export and --import.")
    if replace and not (export_to or import_from):
        raise click.UsageError("--replace goes with --export or --import.")
    if import_from and (semantic or processor):
        raise click.UsageError("An import is taken as it is: leave out --semantic and --processor.")
    sys.setswitchinterval(0.0005)  # or the workers would wait for their results to be taken
    if import_from:
        _import(import_from, location, replace)
    elif location is None:
        raise click.UsageError("Missing argument 'LOCATION'.")
    elif export_to:
        _export(location, export_to, semantic, processor, replace)
    else:
        _index_each(location, semantic, processor, remove)


def _index_each(location: str, semantic: bool, processor: str | None, remove: bool) -> None:
    """Build or remove the index of each site that a location stands for.

    `@project` stands for several, and one that fails does not stop the others.
    """
    locations = facade.locations_to_index(location, is_removal=remove)
    failures = []
    for each in locations:
        try:
            if remove:
                print(f"Removed the index of {facade.remove_index(each)}.")
            else:
                _build(each, location, semantic, processor)
        except DocpeekError as error:
            if len(locations) == 1:
                raise
            failures.append(each)
            output.print_error(error)
    if failures:
        raise DocpeekError(f"The rest is done, but not: {', '.join(failures)}.")


def _build(location: str, given: str, semantic: bool, processor: str | None) -> str:
    """Index one site of the `given` location, print a summary, and return the index's root."""
    try:
        with output.progress_bar() as progress:
            done = facade.index_site(location, progress, semantic=semantic, processor=processor)
    except KeyboardInterrupt:
        command = ["docpeek", "index", facade.public_url(given), *["--semantic"] * semantic]
        command += ["--processor", processor] if processor else []
        message = f"Stopped. What was read so far is kept. To resume, run: {shlex.join(command)}"
        print(f"\n{message}", end="", file=sys.stderr)
        raise
    embedded = f", {done.embedded:,} embedded" if semantic or done.embedded else ""
    print(
        f"Indexed {facade.as_shown(done.root)}: {done.pages:,} pages "
        f"({done.fetched:,} new or changed), {done.units:,} units{embedded}."
    )
    _warn(done.warnings)
    return done.root


def _export(
    location: str, file: Path, semantic: bool, processor: str | None, replace: bool
) -> None:
    """Write a site's index to a file, after building one if there is none."""
    facade.check_destination(file, replace=replace)  # before the long wait
    if not (root := facade.exportable_root(location, processor, semantic=semantic)):
        root = _build(location, location, semantic, processor)
    with output.progress_bar() as progress:
        done = facade.export_index(location, root, file, progress, replace=replace)
    size = file.stat().st_size / 1e6
    print(f"Exported {facade.as_shown(done.root)} to {file}: {_contents(done)}, {size:.1f} MB.")
    _warn(done.warnings)


def _import(file: Path, location: str | None, replace: bool) -> None:
    """Install an exported index, and print the locations that it answers for."""
    with output.progress_bar() as progress:
        done = facade.import_index(file, location, progress, replace=replace)
    print(f"Imported {file}: {_contents(done)}.")
    for at, each in enumerate(done.locations):
        print(f"{'       and' if at else 'It answers'} for {facade.as_shown(each)}")
    _warn(done.warnings)


def _contents(done: facade.TransferReport) -> str:
    """Describe what an exported or imported index holds."""
    facts = done.facts
    day = time.strftime("%Y-%m-%d", time.localtime(facts.made))
    vectors = " with vectors" * bool(facts.model)
    return f"{facts.pages:,} pages, {facts.units:,} units{vectors}, indexed on {day}"


def _warn(warnings: Iterable[Problem]) -> None:
    for warning in warnings:
        print(f"Warning ({warning.code}): {facade.as_shown(warning.message)}", file=sys.stderr)


@click.group(epilog=options.example("cache list"))
def cache() -> None:
    """See or clear the download cache."""


@cache.command("list", epilog=options.example("cache list --format json"))
@options.formats("text", "json")
def list_cache(form: str) -> None:
    """List the cached sites and the indexed ones."""
    cached, indexed = facade.cached_sites(), facade.indexed_sites()
    if form == "json":
        output.write_json(
            {"folder": str(facade.cache_folder()), "cached": cached, "indexed": indexed}
        )
        return
    print(f"Cached in {facade.cache_folder()}:" if cached else "The cache is empty.")
    for site in cached:
        location = facade.as_shown(site["location"])
        print(f"  {site['bytes'] / 1e6:8.1f} MB  {site['files']:5} files  {location}")
    if indexed:
        print("Indexed (kept until `docpeek index --remove LOCATION`):")
    for site in indexed:
        print(
            f"  {site['bytes'] / 1e6:8.1f} MB  {site['pages']:5} pages  "
            f"{facade.as_shown(site['location'])}{' (semantic)' * site['semantic']}"
        )


@cache.command(epilog=options.example("cache clear", "cache clear https://docs.python.org/3/"))
@click.argument("location", required=False)
def clear(location: str | None) -> None:
    """Empty the cache, or drop one site from it. Indexed sites stay."""
    files, size = facade.clear_cache(location)
    print(f"Removed {files:,} files ({size / 1e6:.1f} MB).")
