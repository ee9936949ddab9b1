"""The credentials of an origin. They become request headers and go nowhere else."""

import base64
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import urlsplit

from docpeek.model import urls
from docpeek.model.errors import SettingsError
from docpeek.model.problems import Problem
from docpeek.settings.reading import Host


class Credentials:
    def __init__(self, hosts: Mapping[str, Host], warn: Callable[[Problem], None]) -> None:
        self._hosts, self._warn = hosts, warn
        self.logins: dict[str, str] = {}  # by origin: the "user:password" of a given URL

    def headers_for(self, url: str, *, use_netrc: bool) -> dict[str, str]:
        origin = urls.origin(url)
        if login := self.logins.get(origin):
            return _basic(login)
        for name, host in self._hosts.items():
            if urls.origin(urls.canonical(name if "://" in name else f"https://{name}")) == origin:
                variables = host.header_variables.items()
                headers = {key: _secret(variable, name) for key, variable in variables}
                if host.token_variable:
                    headers["Authorization"] = f"Bearer {_secret(host.token_variable, name)}"
                return headers
        return _from_netrc(urlsplit(url).hostname or "", self._warn) if use_netrc else {}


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


def _from_netrc(host: str, warn: Callable[[Problem], None]) -> dict[str, str]:
    import netrc

    default = Path.home() / ("_netrc" if os.name == "nt" else ".netrc")
    path = os.environ.get("NETRC", str(default))
    try:
        # Not authenticators(): that would hand the "default" entry to every site.
        entry = netrc.netrc(path).hosts.get(host)
    except OSError:
        return {}
    except (netrc.NetrcParseError, UnicodeError):
        # The parser's own message may quote a password.
        message = (
            f"{path} cannot be parsed, so no login in it is used. If a site needs one, "
            "mend the file or name its credentials under [hosts] in the settings."
        )
        warn(Problem("ignored-setting", message, path))
        return {}
    return _basic(f"{entry[0]}:{entry[2]}") if entry else {}


def _basic(login: str) -> dict[str, str]:
    return {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}
