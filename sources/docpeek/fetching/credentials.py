"""The credentials of an origin. They become request headers and go nowhere else."""

import base64
import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from urllib.parse import urlsplit

from docpeek.model import urls
from docpeek.model.errors import Problem, SettingsError
from docpeek.settings.reading import Host


class Credentials:
    def __init__(
        self, hosts: Mapping[str, Host], warn: Callable[[Problem], None], *, reads_netrc: bool
    ) -> None:
        self._hosts, self._warn, self._reads_netrc = hosts, warn, reads_netrc
        self.logins: dict[str, str] = {}  # by origin: the "user:password" of a given URL
        self.given_urls: set[str] = set()  # as the user wrote them, with their logins and queries

    def headers_for(self, url: str, *, use_netrc: bool) -> dict[str, str]:
        if given := self.logins.get(urls.origin(url)):
            return _basic(given)
        if name := self.name_in_settings(url):
            host = self._hosts[name]
            headers = {key: _secret(each, name) for key, each in host.header_variables.items()}
            if host.token_variable:
                headers["Authorization"] = f"Bearer {_secret(host.token_variable, name)}"
            return headers
        login = use_netrc and self._reads_netrc and self.personal_login(url)
        return _basic(login) if login else {}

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
        return self.logins.get(urls.origin(url)) or _from_netrc(host, self._warn)

    def headers_in_settings(self) -> Iterator[tuple[str, str, str]]:
        """Yield each name under [hosts] with each of its headers and its variable's value."""
        for name, host in self._hosts.items():
            for header, variable in (
                ("Authorization", host.token_variable),
                *host.header_variables.items(),
            ):
                if value := os.environ.get(variable, "").strip():
                    yield name, header, value


def _secret(variable: str, host: str) -> str:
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


def _from_netrc(host: str, warn: Callable[[Problem], None]) -> str:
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


def _basic(login: str) -> dict[str, str]:
    return {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}
