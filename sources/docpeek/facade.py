"""What the command line and the MCP server use of the library, besides the public `docpeek`.

It is private, and may change with any release. Its operations block; those of `docpeek` are the
same ones as coroutines.

Write `facade.name` where the name is used. Its module is imported only then, so `--help` and a
warm query load no more than they need. To offer another name, import it below.
"""

# ruff: noqa: F401
# mypy: implicit-reexport

import ast
import functools
import importlib
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    # The queries, and on whose behalf they run.
    from docpeek.fetching.locks import LockDirectory
    from docpeek.fetching.policy import Policy
    from docpeek.operations.checking import check_code
    from docpeek.operations.comparison import compare
    from docpeek.operations.content import query_content
    from docpeek.operations.inspection import detect, resolve, survey_processors
    from docpeek.operations.inventory import query_inventory
    from docpeek.operations.runtime import CallerContext, on_behalf_of, shared_runtime

    # isort: split
    # Indexes and the cache.
    from docpeek.operations.index_transfer import (
        TransferReport,
        check_destination,
        export_index,
        exportable_root,
        import_index,
    )
    from docpeek.operations.maintenance import (
        cached_sites,
        clear_cache,
        index_site,
        indexed_sites,
        locations_to_index,
        remove_index,
    )
    from docpeek.settings.folders import cache_folder

    # isort: split
    # Settings, and the user's other files and programs.
    from docpeek.fetching.cache import digest
    from docpeek.model.programs import find_program, is_batch_file, trusted_folders
    from docpeek.operations.configuring import add_alias, remove_alias, set_flag, settings_file
    from docpeek.operations.sources import Source, find_source, users_file
    from docpeek.packages.context import project_folders
    from docpeek.packages.ecosystems import ecosystem_variables
    from docpeek.settings.editing import parse_toml, uneditable
    from docpeek.settings.reading import FLAG_DEFAULTS, Settings, load_settings
    from docpeek.settings.rewriting import exact_text, is_stream, rewrite, rewrite_text

    # isort: split
    # Showing results and other text.
    from docpeek.model.text import clean, decode, one_line, shorten
    from docpeek.model.urls import is_package as is_package_url
    from docpeek.model.urls import public as public_url
    from docpeek.model.urls import to_path as path_of_url
    from docpeek.operations.documents import readable
    from docpeek.rendering.documents import (
        appendices,
        content_notes,
        describe_file,
        document_facts,
        extra_signature,
        is_extracted_by_name,
        term_finder,
    )
    from docpeek.rendering.reports import Result, as_data, as_shown, render
    from docpeek.rendering.style import Hints, Style, configured_style, with_default_sizes

else:

    def __getattr__(name: str) -> object:
        """Carry out one of the imports above, when its name is first used."""
        if name not in _imports():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module, original = _imports()[name]
        value = globals()[name] = getattr(importlib.import_module(module), original)
        return value

    @functools.cache
    def _imports() -> dict[str, tuple[str, str]]:
        """Return the module and the original name of each import above, read from this file."""
        source = ast.parse(Path(__file__).read_bytes())
        block = next(node for node in source.body if isinstance(node, ast.If))
        return {
            alias.asname or alias.name: (statement.module, alias.name)
            for statement in block.body
            for alias in statement.names
        }
