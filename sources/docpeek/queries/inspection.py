"""Questions about locations and processors, rather than about documentation."""

from docpeek.catalogue_results import DetectionResult, ProcessorInfo, ProcessorSurvey, Resolution
from docpeek.fetching import urls
from docpeek.queries.targets import site_info
from docpeek.session import Session
from docpeek.sites.opening import open_location
from docpeek.sites.processors import plugins


def detect(
    location: str, *, processor: str | None = None, refresh: bool = False, offline: bool = False
) -> DetectionResult:
    """Say which processor fits a location, where its root is, and why."""
    session = Session(refresh=refresh, offline=offline)
    site = open_location(location, session, processor).site
    project, version = site.project or None, site.version or None
    evidence = site.detection.evidence
    return DetectionResult(
        urls.public(str(location)),
        site.processor,
        site.root,
        evidence,
        session.warnings,
        project,
        version,
    )


def survey_processors() -> ProcessorSurvey:
    """List the processors, in the order in which they are tried."""
    return ProcessorSurvey(
        tuple(
            ProcessorInfo(name, processor.description, processor.filters, source)
            for name, source, processor, _ in plugins()
            if processor
        ),
        tuple(plugin.problem for plugin in plugins() if plugin.problem),
    )


def resolve(name: str, *, refresh: bool = False, offline: bool = False) -> Resolution:
    """Show each step from a name to its site."""
    session = Session(refresh=refresh, offline=offline)
    steps: list[str] = []
    site = site_info(open_location(name, session, steps=steps))
    return Resolution(
        urls.public(name),
        tuple(steps or ["It is a URL or a path already."]),
        site,
        session.warnings,
    )
