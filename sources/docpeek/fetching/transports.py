"""Connections, as the environment configures them: certificates and proxies."""

import os
import ssl
import urllib.request

import httpx

from docpeek.model import urls
from docpeek.model.errors import SettingsError

_BUNDLE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def new_transport(secure: bool, proxy: str | None) -> httpx.AsyncBaseTransport:
    bundle = next(filter(None, map(os.environ.get, _BUNDLE_VARIABLES)), None)
    try:
        if not secure:  # loading the certificates is slow, and plain HTTP needs none
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        else:
            context = (
                ssl.create_default_context(cafile=bundle) if bundle else httpx.create_ssl_context()
            )
        return httpx.AsyncHTTPTransport(verify=context, proxy=proxy)
    except OSError as error:
        raise SettingsError(f"The CA bundle {bundle} cannot be loaded: {error}.") from error
    except (ValueError, ImportError, httpx.InvalidURL):
        raise SettingsError(
            f"The proxy {urls.public(proxy or '')} cannot be used. Give an http or https one."
        ) from None


def proxy_for(url: httpx.URL) -> str | None:
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
