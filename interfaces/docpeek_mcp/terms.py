"""What the operator of a team's server has chosen."""

from dataclasses import dataclass, field
from pathlib import Path

from docpeek.fetching.policy import Policy


@dataclass(frozen=True, kw_only=True)
class Terms:
    """Workers get this through a pipe, so the token is on no command line."""

    project: Path
    policy: Policy
    compat: bool
    extra_functions: bool
    host: str
    port: int
    workers: int
    names: tuple[str, ...]
    token: str = field(repr=False)

    @property
    def host_in_urls(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host
