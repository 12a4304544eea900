"""The address rules: where a fetch may connect to."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Collection, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from assistant.web.errors import Forbidden, WebError

Resolver = Callable[[str], Awaitable[Sequence[str]]]

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")


async def look_up(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if inner := _wrapped(ip):
            return is_public(str(inner))
        return ip in _GLOBAL_UNICAST and ip.is_global
    return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS


async def permitted(url: httpx.URL, allow_hosts: Collection[str], resolve: Resolver) -> list[str]:
    """The IP addresses to connect to. Connect to these and never to the name, which may change."""
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise Forbidden("Only http and https addresses are fetched.")
    if url.userinfo:
        raise Forbidden("An address with a login in it is not fetched.")
    try:
        addresses = list(await resolve(url.raw_host.decode()))
    except (OSError, UnicodeError):
        raise WebError("The host was not found.") from None
    if not (_is_listed(url, allow_hosts) or all(map(is_public, addresses))):
        raise Forbidden("The host is private.", fix="Only web.allow_hosts can permit it.")
    return addresses


def _is_listed(url: httpx.URL, allow_hosts: Collection[str]) -> bool:
    names = {url.host, url.netloc.decode()}
    return any(host.lower() in names for host in allow_hosts)


def _wrapped(ip: IPv6Address) -> IPv4Address | None:
    return IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
