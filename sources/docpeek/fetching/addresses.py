"""Which network addresses a request may go to."""

import asyncio
import ipaddress
import socket

from docpeek.model.errors import AccessDenied

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


async def resolve(host: str) -> list[str]:
    try:
        return [str(ipaddress.ip_address(host))]
    except ValueError:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
        # IPv4 first: a broken IPv6 route would otherwise cost a timeout.
        return sorted(dict.fromkeys(str(info[4][0]) for info in found), key=lambda a: ":" in a)


def is_loopback(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    return ip.is_loopback or ip.is_unspecified  # development servers announce 0.0.0.0


def check_address(address: str, url: str, *, private_allowed: bool) -> bool:
    """Refuse an address that may not be reached; otherwise say whether it is private."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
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
