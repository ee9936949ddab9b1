"""The MCP server.

`server` declares the tools, `calls` runs them, and `delivery` shapes their results. Over HTTP,
`supervisor` starts the processes, and each of those runs a `worker`.
"""

from dataclasses import dataclass, field
from pathlib import Path

from docpeek import facade


@dataclass(frozen=True)
class HttpOptions:
    """The options of `docpeek serve --transport http`.

    Workers get them through a pipe, so the token is on no command line.
    """

    project: Path
    policy: facade.Policy
    workers: int
    token: str = field(repr=False)
    compat: bool
    extra_functions: bool
    host: str
    port: int
    names: tuple[str, ...]  # the host names by which clients reach the server

    @property
    def host_in_urls(self) -> str:
        """The address to listen on, in brackets if it is IPv6."""
        return f"[{self.host}]" if ":" in self.host else self.host
