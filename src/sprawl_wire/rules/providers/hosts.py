"""Where a host is, from its text alone. Nothing is looked up."""

import re
import unicodedata
from enum import Enum, auto
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_LOOPBACK = [ip_network("127.0.0.0/8"), ip_network("::1/128")]
_PRIVATE = [
    ip_network(block)
    for block in (
        "10.0.0.0/8",
        "172.16.0.0/12",
        "192.168.0.0/16",
        "169.254.0.0/16",
        "fc00::/7",
        "fe80::/10",
    )
]
_is_ascii_name = re.compile("[A-Za-z0-9_.-]+").fullmatch


class Place(Enum):
    THIS_MACHINE = auto()
    PRIVATE = auto()
    ELSEWHERE = auto()


def place_of(host: str) -> Place:
    """`host` is in lower case, with no brackets or port."""
    if (address := _address(host)) is not None:
        local = any(address in block for block in _LOOPBACK)
        private = not local and any(address in block for block in _PRIVATE)
    else:
        local = f".{host}".endswith(".localhost")
        private = f".{host}".endswith((".local", ".home.arpa"))
    return Place.THIS_MACHINE if local else Place.PRIVATE if private else Place.ELSEWHERE


def is_host_name(host: str) -> bool:
    """Whether it has only letters, marks and digits of any script, and `-`, `_` and `.`."""
    if host.isascii():
        return _is_ascii_name(host) is not None
    return all(char in "-_." or unicodedata.category(char)[0] in "LMN" for char in set(host))


def is_ipv6_address(host: str) -> bool:
    return ":" in host and _address(host) is not None


def _address(host: str) -> IPv4Address | IPv6Address | None:
    # Most hosts are names, and `ip_address` is slow to refuse one. It also takes a %zone.
    if not (host[-1:].isdigit() or ":" in host) or "%" in host:
        return None
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
