"""Browse a documentation site, then extract exactly one object or section as Markdown.

The names in `__all__` and those of `docpeek.plugin` are public. Everything else is private.
"""

import importlib
from typing import TYPE_CHECKING

from docpeek.model.errors import (
    AccessDenied,
    ContentNotFound,
    DocpeekError,
    InvalidRequest,
    LimitExceeded,
    Problem,
    ProcessorInavailability,
    SettingsError,
    SiteUnavailable,
    UnresolvedName,
)
from docpeek.version import __version__

if TYPE_CHECKING:
    from docpeek.api import (
        check_code,
        compare,
        detect,
        query_content,
        query_inventory,
        survey_processors,
    )
    from docpeek.rendering.comparisons import ComparisonResult
    from docpeek.rendering.documents import ContentDocument, ContentQueryResult
    from docpeek.rendering.findings import CheckResult, Finding
    from docpeek.rendering.lists import (
        DetectionResult,
        InventoryObject,
        InventoryQueryResult,
        ProcessorSurvey,
    )

__all__ = [
    "AccessDenied",
    "CheckResult",
    "ComparisonResult",
    "ContentDocument",
    "ContentNotFound",
    "ContentQueryResult",
    "DetectionResult",
    "DocpeekError",
    "Finding",
    "InvalidRequest",
    "InventoryObject",
    "InventoryQueryResult",
    "LimitExceeded",
    "Problem",
    "ProcessorInavailability",
    "ProcessorSurvey",
    "SettingsError",
    "SiteUnavailable",
    "UnresolvedName",
    "__version__",
    "check_code",
    "compare",
    "detect",
    "query_content",
    "query_inventory",
    "survey_processors",
]

_LAZY_MODULES = (
    "rendering.documents",
    "rendering.lists",
    "rendering.comparisons",
    "rendering.findings",
    "api",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import a result class or an operation on first use, so that no command loads asyncio."""
        for module in _LAZY_MODULES if name in __all__ else ():
            if found := getattr(importlib.import_module(f"docpeek.{module}"), name, None):
                return found
        raise AttributeError(f"module 'docpeek' has no attribute {name!r}")
