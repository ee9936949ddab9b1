"""The commands for what docpeek keeps on disk."""

import contextlib
import shlex
import sys
from collections.abc import Callable, Iterator

import click

from docpeek.model import urls
from docpeek.model.errors import DocpeekError
from docpeek.model.text import clean
from docpeek_cli import options, output


@click.command(
    epilog=options.example("index https://docs.python.org/3/", "index @project --semantic")
)
@click.argument("location")
@click.option(
    "--semantic",
    is_flag=True,
    help="Embed every unit, to search all of them by meaning. Downloads a small model once.",
)
@click.option("--remove", is_flag=True, help="Delete the site's index.")
@options.processor
def index(location: str, semantic: bool, remove: bool, processor: str | None) -> None:
    """Read a whole site, for full-text search and use offline.

    Run it again to resume after an interruption, or to fetch what has changed.
    """
    from docpeek.operations.indexes import index_site, locations_to_index, remove_index

    locations = locations_to_index(location)
    sys.setswitchinterval(0.0005)  # or the workers would wait for their results to be taken
    failures = []
    for each in locations:
        try:
            if remove:
                print(f"Removed the index of {remove_index(each)}.")
                continue
            with _progress_bar() as progress:
                done = index_site(each, progress, semantic=semantic, processor=processor)
        except KeyboardInterrupt:
            if not remove:
                _say_how_to_resume(location, semantic, processor)
            raise
        except DocpeekError as error:
            if len(locations) == 1:
                raise
            failures.append(each)
            print(f"Error: {clean(str(error))}", file=sys.stderr)
            continue
        embedded = f", {done.embedded:,} embedded" if semantic or done.embedded else ""
        print(
            f"Indexed {done.root}: {done.pages:,} pages ({done.fetched:,} new or changed), "
            f"{done.units:,} units{embedded}."
        )
        for warning in done.warnings:
            print(f"Warning ({warning.code}): {clean(warning.message)}", file=sys.stderr)
    if failures:
        raise DocpeekError(f"The rest is done, but not: {', '.join(failures)}.")


def _say_how_to_resume(location: str, semantic: bool, processor: str | None) -> None:
    command = ["docpeek", "index", urls.public(location), *["--semantic"] * semantic]
    command += ["--processor", processor] if processor else []
    message = f"Stopped. What was read so far is kept. To resume, run: {shlex.join(command)}"
    print(f"\n{message}", end="", file=sys.stderr)


@contextlib.contextmanager
def _progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda stage, done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading the catalogue", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total or None
        )


@click.group(epilog=options.example("cache list"))
def cache() -> None:
    """See or clear the download cache."""


@cache.command("list", epilog=options.example("cache list --format json"))
@options.formats("text", "json")
def list_cache(form: str) -> None:
    """List the cached sites and the indexed ones."""
    from docpeek.operations.caching import cached_sites
    from docpeek.operations.indexes import indexed_sites
    from docpeek.settings.folders import cache_folder

    cached, indexed = cached_sites(), indexed_sites()
    if form == "json":
        output.write_json({"folder": str(cache_folder()), "cached": cached, "indexed": indexed})
        return
    print(f"Cached in {cache_folder()}:" if cached else "The cache is empty.")
    for site in cached:
        print(f"  {site['bytes'] / 1e6:8.1f} MB  {site['files']:5} files  {site['location']}")
    if indexed:
        print("Indexed (kept until `docpeek index --remove LOCATION`):")
    for site in indexed:
        print(
            f"  {site['bytes'] / 1e6:8.1f} MB  {site['pages']:5} pages  "
            f"{site['location']}{' (semantic)' * site['semantic']}"
        )


@cache.command(epilog=options.example("cache clear", "cache clear https://docs.python.org/3/"))
@click.argument("location", required=False)
def clear(location: str | None) -> None:
    """Empty the cache, or drop one site from it. Indexed sites stay."""
    from docpeek.operations.caching import clear_cache

    files, size = clear_cache(location)
    print(f"Removed {files:,} files ({size / 1e6:.1f} MB).")
