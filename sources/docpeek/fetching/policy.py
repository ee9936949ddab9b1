"""What queries may reach: the operator's policy, and the guard on network addresses."""

import ipaddress
from typing import NamedTuple
from urllib.parse import urlsplit

from docpeek.model import urls
from docpeek.model.errors import AccessDenied

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Policy(NamedTuple):
    """What the operator allows queries to read.

    The default suits a person's own machine. A shared server starts with everything off.
    """

    paths: bool = True  # whether local files may be read
    installed: bool = True  # whether installed packages may be read
    private: bool = True  # whether private network addresses may be reached
    logins: bool = True  # whether one person's logins are used: a URL's, .netrc, pip's and npm's
    hosts: tuple[str, ...] = ()  # if there are any, the only hosts; "*.example.org" works
    fetch: bool = True  # whether a package client may be asked

    def check(self, url: str, *, private: bool = False) -> None:
        """Raise `AccessDenied` unless a URL may be read. `private` is for a private address."""
        is_repository, url = urls.is_repository(url), url.removeprefix("git+")
        if urls.is_local(url):
            self.require(self.paths, "local paths", "--allow-paths")
        elif url.startswith(urls.INSTALLED):
            self.require(self.installed, "installed packages", "--allow-installed")
        elif not (urls.is_remote(url) or is_repository):
            flags = "--allow-installed or --allow-fetch"
            self.require(self.installed or self.fetch, "installed packages", flags)
        else:
            host = urlsplit(url).hostname or ""
            self.require(self._allows_host(host), f"the host {host}", f"--allow-host {host}")
            self.require(self.private or not private, "private addresses", "--allow-private")

    def check_fetching(self) -> None:
        """Raise `AccessDenied` unless packages may be fetched from an index."""
        self.require(self.fetch, "packages from an index", "--allow-fetch")

    def _allows_host(self, host: str) -> bool:
        return not self.hosts or any(
            host == allowed or (allowed.startswith("*.") and host.endswith(allowed[1:]))
            for allowed in map(str.lower, self.hosts)
        )

    @staticmethod
    def require(allowed: bool, subject: str, flag: str) -> None:
        """Raise `AccessDenied` unless `allowed`, naming the flag that would allow it."""
        if not allowed:
            raise AccessDenied(
                f"This server does not read {subject}. Its operator can allow that with {flag}."
            )


def check_address(address: str, url: str, *, private_allowed: bool) -> bool:
    """Return whether an IP address is private. Raise `AccessDenied` if it may not be reached."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):  # judge it by the IPv4 address that it may carry
        embedded = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or embedded or ip
    if ip.is_link_local or ip.is_multicast:
        reason = "a link-local or multicast address, which docpeek never reads"
    elif not ip.is_global and not private_allowed:
        reason = (
            "a private address. A public site may not lead there, and a shared server reads one "
            "only with --allow-private"
        )
    else:
        return not ip.is_global
    raise AccessDenied(f"{url} is at {reason}.", url, "private-address")
