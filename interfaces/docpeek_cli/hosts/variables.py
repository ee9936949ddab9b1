"""The environment variables that the server reads, for hosts that withhold some.

Names only: no value is ever written into a host's file.
"""

import os
import re

from docpeek.settings.reading import Settings

_PROXIES = "HTTPS_PROXY HTTP_PROXY ALL_PROXY NO_PROXY"
# Its own, then those of pip and npm, which it runs, and of the library that finds its model.
_USUAL = f"""
    {_PROXIES} {_PROXIES.lower()}
    SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NETRC
    XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME APPDATA PROGRAMDATA PATHEXT
    VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV UV_PROJECT_ENVIRONMENT WORKON_HOME
    POETRY_CACHE_DIR POETRY_CONFIG_DIR POETRY_VIRTUALENVS_PATH UV_CONFIG_FILE UV_NO_CONFIG
    UV_DEFAULT_INDEX UV_INDEX UV_INDEX_URL CARGO_TARGET_DIR RUSTUP_HOME RUSTUP_TOOLCHAIN
    PIP_CONFIG_FILE PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST PIP_CERT XDG_CONFIG_DIRS
    NPM_CONFIG_USERCONFIG NPM_CONFIG_REGISTRY npm_config_registry PREFIX
    NPM_TOKEN NODE_AUTH_TOKEN NODE_EXTRA_CA_CERTS
    HF_HOME HF_HUB_CACHE HF_HUB_OFFLINE HF_ENDPOINT
    """.split()


def variables_read(settings: Settings) -> list[str]:
    # pip, uv and npm have a variable for each of their options, so those in use are added.
    in_use = sorted(
        name for name in os.environ if re.fullmatch(r"(?i)(pip|uv|npm_config)_\w+", name)
    )
    return list(dict.fromkeys([*_USUAL, *in_use, *_credentials(settings)]))


def secrets_read(settings: Settings) -> list[str]:
    """The credentials, and the other variables in use that a host would take for secrets."""
    suspect = [
        name
        for name in variables_read(settings)
        if (value := os.environ.get(name))
        and (re.search("(?i)token|auth|passw|key|cert", name) or re.search("//[^/]*@", value))
    ]
    return list(dict.fromkeys([*_credentials(settings), *suspect]))


def _credentials(settings: Settings) -> list[str]:
    return [
        name
        for host in settings.hosts.values()
        for name in (host.token_variable, *host.header_variables.values())
        # Anything else may be the secret itself, pasted in place of its variable's name.
        if name in os.environ or re.fullmatch(r"[A-Z_][A-Z0-9_]*", name)
    ]
