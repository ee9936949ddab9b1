"""The sites that the intersphinx-registry package lists."""

import json
import warnings
from collections.abc import Iterable

from docpeek.packages.ecosystem import CandidateSite


def registered_site(names: Iterable[str]) -> list[CandidateSite]:
    """Its keys mix distribution and import names."""
    from intersphinx_registry import get_intersphinx_mapping

    spellings = (
        each for name in names for each in (name, name.replace("-", "_"), name.replace("_", "-"))
    )
    for key in dict.fromkeys(map(str.lower, spellings)):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                url, inventory = next(iter(get_intersphinx_mapping(packages={key}).values()))
            except (ValueError, KeyError):
                continue
        return [CandidateSite(url, inventory or "")]
    return []


def registered_inventories() -> list[tuple[str, str]]:
    """The sites that have no objects.inv at their root, each with the URL of its inventory."""
    from intersphinx_registry import registry_file

    return [(url, at) for url, at in json.loads(registry_file.read_bytes()).values() if at]
