"""The operations that explain how a location is read, and list the installed processors."""

from docpeek.model import urls
from docpeek.operations.runtime import new_query
from docpeek.operations.targets import open_location, site_info
from docpeek.packages import ecosystems
from docpeek.rendering.lists import DetectionResult, ProcessorInfo, ProcessorSurvey, Resolution
from docpeek.sites.registry import plugins


def detect(
    location: str, *, processor: str | None = None, refresh: bool = False, offline: bool = False
) -> DetectionResult:
    """Say which processor fits a location, where its root is, and why."""
    with new_query(processor=processor, refresh=refresh, offline=offline) as context:
        site = open_location(location, context).site
        project, version = site.project or None, site.version or None
    return DetectionResult(
        urls.public(str(location)),
        site.record.processor,
        site.root,
        site.record.detection.evidence,
        context.query.warnings,
        project,
        version,
    )


def survey_processors() -> ProcessorSurvey:
    """List the processors, in the order in which they are tried."""
    return ProcessorSurvey(
        tuple(
            ProcessorInfo(
                plugin.name, processor.description, processor.filters, plugin.distribution
            )
            for plugin in plugins()
            if (processor := plugin.value)
        ),
        (*(plugin.problem for plugin in plugins() if plugin.problem), *ecosystems.problems()),
    )


def resolve(name: str, *, refresh: bool = False, offline: bool = False) -> Resolution:
    """Show each step from a name to its site."""
    steps: list[str] = []
    with new_query(refresh=refresh, offline=offline) as context:
        site = site_info(open_location(name, context, steps=steps))
    return Resolution(
        urls.public(name),
        tuple(steps or ["It is a URL or a path already."]),
        site,
        context.query.warnings,
    )
