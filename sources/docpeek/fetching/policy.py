"""What the operator allows queries to reach."""

from typing import NamedTuple
from urllib.parse import urlsplit

from docpeek.model import urls
from docpeek.model.errors import AccessDenied


class Policy(NamedTuple):
    """The default suits a person's own machine; a shared server starts with everything off."""

    paths: bool = True
    installed: bool = True
    private: bool = True
    logins: bool = True  # whether one person's logins are used: a URL's, .netrc, pip's and npm's
    hosts: tuple[str, ...] = ()  # if there are any, the only hosts; "*.example.org" works
    fetch: bool = True  # whether a package client may be asked

    def check(self, url: str, *, private: bool = False) -> None:
        if urls.is_local(url):
            self.require(self.paths, "local paths", "--allow-paths")
        elif not urls.is_remote(url):
            is_allowed = self.installed or (self.fetch and not url.startswith(urls.INSTALLED))
            flag = "--allow-installed" + " or --allow-fetch" * (not url.startswith(urls.INSTALLED))
            self.require(is_allowed, "installed packages", flag)
        else:
            host = urlsplit(url).hostname or ""
            self.require(self._lists(host), f"the host {host}", f"--allow-host {host}")
            self.require(self.private or not private, "private addresses", "--allow-private")

    def check_fetching(self) -> None:
        self.require(self.fetch, "packages from an index", "--allow-fetch")

    def _lists(self, host: str) -> bool:
        return not self.hosts or any(
            host == allowed or (allowed.startswith("*.") and host.endswith(allowed[1:]))
            for allowed in map(str.lower, self.hosts)
        )

    @staticmethod
    def require(allowed: bool, subject: str, flag: str) -> None:
        if not allowed:
            raise AccessDenied(
                f"This server does not read {subject}. Its operator can allow that with {flag}."
            )
