"""Connections, as the environment configures them: certificates and proxies."""

import os
import re
import ssl
import urllib.request

import httpx

from docpeek.model import urls
from docpeek.model.errors import SettingsError

_BUNDLE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def new_transport(secure: bool, proxy: str | None) -> httpx.AsyncBaseTransport:
    # Loading the certificates is slow, and plain HTTP needs none.
    context = _trusted() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        own = _trusted() if proxy and proxy.startswith("https:") else None
        through = httpx.Proxy(proxy, ssl_context=own) if proxy else None
        return httpx.AsyncHTTPTransport(verify=context, proxy=through)
    except (ValueError, httpx.InvalidURL):
        raise SettingsError(
            f"The proxy {urls.public(proxy or '')} cannot be used. "
            "Give an http, https or socks5 one."
        ) from None


def _trusted() -> ssl.SSLContext:
    """The bundle that the user names, else the system's authorities and Mozilla's."""
    if bundle := next(filter(None, map(os.environ.get, _BUNDLE_VARIABLES)), None):
        try:
            return ssl.create_default_context(cafile=bundle)
        except OSError as error:
            raise SettingsError(f"The CA bundle {bundle} cannot be loaded: {error}.") from error
    import certifi
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(certifi.where())  # a slim container has no store of its own
    return context


def proxy_for(url: httpx.URL) -> str | None:
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    # GNOME names no version of SOCKS.
    return re.sub("^socks:", "socks5:", proxy) if "://" in proxy else f"http://{proxy}"
