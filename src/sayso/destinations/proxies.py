"""Which proxy the environment names for a URL.

httpx would set up every proxy that is named, and fail on any that it cannot use or on a NO_PROXY
entry that it cannot read, whether or not they bear on our one URL.
"""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import NamedTuple
from urllib.request import getproxies

import httpx


class Proxy(NamedTuple):
    variable: str
    url: str  # may hold a password


def proxy_for(url: httpx.URL) -> Proxy | None:
    named = getproxies()
    exceptions = named.get("no", "").lower().replace(",", " ").split()
    if _is_this_machine(url.host) or any(_covers(entry, url) for entry in exceptions):
        return None
    for scheme in (url.scheme, "all"):
        if address := named.get(scheme, "").strip():
            variable = f"{scheme.upper()}_PROXY"
            return Proxy(variable, address if "://" in address else f"http://{address}")
    return None


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def _covers(entry: str, url: httpx.URL) -> bool:
    """An entry of NO_PROXY is `*`, a network, or a host or domain with an optional port."""
    if entry == "*":
        return True
    scheme, _, entry = entry.rpartition("://")
    if scheme not in ("", "all", url.scheme):
        return False
    with suppress(ValueError):
        return ip_address(url.host) in ip_network(entry.strip("[]"), strict=False)
    port = url.port or (443 if url.scheme == "https" else 80)
    name = entry.rstrip("/").removesuffix(f":{port}").lstrip("*").strip(".[]")
    return bool(name) and f".{url.host.rstrip('.')}".endswith(f".{name}")
