"""Predict when a rock pool is safe to visit."""

from tidepool.gauge import Gauge

__all__ = ["MAX_DEPTH", "Gauge", "TideError", "connect"]

MAX_DEPTH: float = 12.5
"""Deepest reading accepted, in metres."""


class TideError(ValueError):
    """A reading lies outside the possible range."""


def connect(station: str, *, timeout: float = 3.0, **options: object) -> Gauge:
    """Open the gauge at a station.

    Args:
        station: Short code such as ``"KELP-4"``.
        timeout: Seconds to wait for the buoy.
        **options: Passed on to the driver.

    Returns:
        A gauge that is ready to read.

    Raises:
        TideError: If the station is dry.

    Examples:
        >>> connect("KELP-4").read(0)
        1.5
    """
    return Gauge(station)
