"""HTTP failures in plain words: what happened, and what to try."""

import email.utils
import ssl
import time

import httpx
import socksio

from docpeek.model.errors import SiteUnavailable


def retry_after(headers: httpx.Headers) -> float | None:
    value = headers.get("retry-after", "").strip()
    if value.isascii() and value.isdigit():
        return float(value)
    date = email.utils.parsedate_tz(value)
    try:
        return max(0.0, email.utils.mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None


def is_challenge(headers: httpx.Headers) -> bool:
    return bool(headers.get("cf-mitigated") == "challenge")


def from_status(url: str, status: int, headers: httpx.Headers) -> SiteUnavailable:
    if is_challenge(headers):
        code = "bot-challenge"
        story = "admits only browsers (a bot challenge). Download the site and give its folder"
    elif status == 429:
        wait = retry_after(headers)
        code = "rate-limited"
        story = "is limiting our requests (HTTP 429). Try again " + (
            f"in {wait:.0f} s" if wait else "in a minute"
        )
    elif status >= 500:
        code, story = "server-error", f"has a server fault (HTTP {status}). Try again later"
    elif status not in (401, 403, 407):
        code, story = "refused", f"rejected the request (HTTP {status}). Check the address"
    else:
        code = "refused"
        story = (
            f"refused the request (HTTP {status}). If it is private, name its credentials under "
            "[hosts] in the settings; otherwise use a local copy"
        )
    return SiteUnavailable(f"{url} {story}.", url, code)


def from_error(url: str, error: Exception) -> SiteUnavailable:
    if certificate := _certificate_error(error):
        code = "bad-certificate"
        story = (
            f"has a certificate that cannot be verified ({_reason(certificate)}). "
            "Add a private authority to the system's store, or set SSL_CERT_FILE to its bundle"
        )
    elif isinstance(error, socksio.SOCKSError):
        code, story = "unreachable", "cannot be reached: the proxy does not speak SOCKS 5. Check it"
    elif isinstance(error, httpx.TimeoutException | TimeoutError):
        code, story = "timeout", "did not answer in time. Try again later"
    elif isinstance(error, httpx.ReadError | httpx.WriteError | httpx.ProtocolError):
        code, story = "connection-lost", "broke off before its answer was complete. Try again"
    else:
        code = "unreachable"
        story = f"cannot be reached ({error}). Check the address, the network and any proxy"
    return SiteUnavailable(f"{url} {story}.", url, code)


def _reason(error: ssl.SSLCertVerificationError) -> str:
    return str(getattr(error, "verify_message", error))  # only OpenSSL's own errors have one


def _certificate_error(error: BaseException | None) -> ssl.SSLCertVerificationError | None:
    if error is None or isinstance(error, ssl.SSLCertVerificationError):
        return error
    return _certificate_error(error.__cause__ or error.__context__)
