"""Who receives a request."""

import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

from plantrack.core.base.errors import PlanTrackError


@dataclass(frozen=True)
class Recipient:
    route: str  # as --via names it
    provider: str  # a name that does not change, since consent is stored under it
    address: str  # a URL from `address_of`, or a cloud's region and project
    description: str  # for a person: "Amazon Bedrock (eu-west-1), through your own `claude`"


def address_of(url: str, source: str) -> str:
    """The URL in one normal spelling, without its password or query, which may hold a key. Raises
    an error that names `source` if it is no web address."""
    try:
        parts = urlsplit(url.strip())
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise PlanTrackError(
            f"{source} is not a web address.", "Write it in full, as in http://localhost:8080."
        )
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{parts.path.rstrip('/')}"


def host_of(address: str) -> str:
    return urlsplit(address).hostname or ""


def is_local(address: str) -> bool:
    """Whether the address is on this machine or on a private network."""
    host = host_of(address)
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return host in ("localhost", "host.docker.internal") or host.endswith(
            (".localhost", ".local")
        )
