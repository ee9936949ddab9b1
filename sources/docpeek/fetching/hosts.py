"""How each host is asked: with which headers and credentials, and how often."""

import base64
import os
import re
from collections.abc import Callable, Container, Iterator, Mapping
from pathlib import Path
from urllib.parse import urlsplit

from docpeek.model import urls
from docpeek.model.errors import Problem, SettingsError
from docpeek.settings.reading import Host
from docpeek.version import __version__

HEADERS = {
    "User-Agent": f"docpeek/{__version__} (documentation reader)",
    # Some hosts offer Markdown in place of a page, but an inventory's anchors belong to the HTML.
    "Accept": "text/html, */*;q=0.8",
    "Accept-Encoding": "gzip",
}
CONNECTIONS_MAX = 8  # requests to one origin at a time
PAUSE_MAX = 10.0  # seconds; a request with a longer Retry-After is not retried
# Seconds between requests, as these services' own documentation asks.
_READ_THE_DOCS_INTERVAL = 0.3
_INTERVALS = {
    "docs.rs": 1.0,
    "readthedocs.io": _READ_THE_DOCS_INTERVAL,
    "readthedocs.org": _READ_THE_DOCS_INTERVAL,
}


def interval(url: str) -> float:
    """Return the seconds between requests that a URL's host is known to require, or 0."""
    host = f".{urlsplit(url).hostname}"
    return next((gap for domain, gap in _INTERVALS.items() if host.endswith(f".{domain}")), 0.0)


def interval_shown_by(headers: Container[str]) -> float:
    """Return the seconds between requests that a response's headers call for, or 0.

    On a project's own domain, only the headers show that Read the Docs is the host.
    """
    return _READ_THE_DOCS_INTERVAL if "x-rtd-project" in headers else 0.0


class Credentials:
    """One query's credentials for each origin. They become request headers and go nowhere else."""

    def __init__(
        self, hosts: Mapping[str, Host], warn: Callable[[Problem], None], *, reads_netrc: bool
    ) -> None:
        self._hosts, self._warn, self._reads_netrc = hosts, warn, reads_netrc
        self.logins: dict[str, str] = {}  # by origin: the "user:password" of a given URL
        self.given_urls: set[str] = set()  # as the user wrote them, with their logins and queries

    def headers_for(self, url: str, *, use_netrc: bool) -> dict[str, str]:
        """Return the headers that authenticate a request, if its origin has credentials.

        A login in a URL that the user gave comes first, then the settings, then .netrc.
        """
        if given := self.logins.get(urls.origin(url)):
            return _basic_auth(given)
        if name := self.name_in_settings(url):
            host = self._hosts[name]
            headers = {key: _read_secret(each, name) for key, each in host.header_variables.items()}
            if host.token_variable:
                headers["Authorization"] = f"Bearer {_read_secret(host.token_variable, name)}"
            return headers
        login = use_netrc and self._reads_netrc and self.personal_login(url)
        return _basic_auth(login) if login else {}

    def name_in_settings(self, url: str) -> str | None:
        """Return the name under [hosts] that stands for a URL's origin."""
        for name in self._hosts:
            named = urls.canonical(name if "://" in name else f"https://{name}")
            if urls.origin(named) == urls.origin(url):
                return name
        return None

    def personal_login(self, url: str) -> str:
        """Return the "user:password" that a given URL or .netrc has for a site, if any."""
        if not urls.is_remote(url):
            return ""
        host = urlsplit(url).hostname or ""
        return self.logins.get(urls.origin(url)) or _netrc_login(host, self._warn)

    def headers_in_settings(self) -> Iterator[tuple[str, str, str]]:
        """Yield each name under [hosts] with each of its headers and its variable's value."""
        for name, host in self._hosts.items():
            variables = [("Authorization", host.token_variable), *host.header_variables.items()]
            for header, variable in variables:
                if value := os.environ.get(variable, "").strip():
                    yield name, header, value


def _read_secret(variable: str, host: str) -> str:
    """Return the credential in an environment variable, which must be fit for a header."""
    value = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[ -~]+", value):
        # Not quoted unless it looks like a name: the secret itself may have been pasted here.
        name = variable if re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable) else "that they name"
        raise SettingsError(
            f"The settings for {host} need the environment variable {name}, which is unset or "
            "not one line of ASCII. Set it.",
            code="missing-credential",
        )
    return value


def _netrc_login(host: str, warn: Callable[[Problem], None]) -> str:
    """Return the "user:password" that .netrc has for a host, or ""."""
    import netrc

    default = Path.home() / ("_netrc" if os.name == "nt" else ".netrc")
    path = os.environ.get("NETRC", str(default))
    try:
        # Not authenticators(): that would hand the "default" entry to every site.
        entry = netrc.netrc(path).hosts.get(host)
    except OSError:
        return ""
    except (netrc.NetrcParseError, UnicodeError):
        # The parser's own message may quote a password.
        message = (
            f"{path} cannot be parsed, so no login in it is used. If a site needs one, "
            "mend the file or name its credentials under [hosts] in the settings."
        )
        warn(Problem("ignored-setting", message, path))
        return ""
    return f"{entry[0]}:{entry[2]}" if entry else ""


def _basic_auth(login: str) -> dict[str, str]:
    return {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}
