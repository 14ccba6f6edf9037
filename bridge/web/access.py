"""Who may ask, and from where.

No cookie is ever set or read, so another website has no credential to borrow. The Host and Origin
checks are a second fence behind that one.
"""

import hashlib
import hmac
from collections.abc import Mapping
from ipaddress import ip_address

from aiohttp import web

from bridge.commands import Person
from bridge.web.problem import Problem

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}

# Docker Desktop and Podman forward theirs to loopback. No website can own a name under .internal.
_LOCAL_NAMES = ("localhost", "host.docker.internal", "host.containers.internal")


def is_local(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() in _LOCAL_NAMES


class Access:
    """`keys` says whom each bearer token stands for. `exposed` lets any host name through."""

    def __init__(self, keys: Mapping[str, Person], *, exposed: bool) -> None:
        self._people = [(_digest(key), person) for key, person in keys.items()]
        self._exposed = exposed

    def check_source(self, request: web.Request) -> None:
        host = request.headers.get("Host", "").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if not (self._exposed or is_local(name)):
            raise Problem(
                403, "This bridge answers only to localhost. Start it with --http-host for more."
            )
        origin = request.headers.get("Origin")
        if origin is not None and origin.lower().partition("://")[2] != host:
            raise Problem(403, "Requests from other websites are not accepted.")

    def identify(self, request: web.Request) -> Person:
        scheme, _, key = request.headers.get("Authorization", "").partition(" ")
        given = _digest(key.strip())
        found = [person for known, person in self._people if hmac.compare_digest(known, given)]
        if scheme.lower() != "bearer" or not found:
            raise Problem(401, "Send the API token as `Authorization: Bearer TOKEN`.")
        return found[0]


def _digest(key: str) -> bytes:
    """Of one length whatever the key, so that comparing gives away not even that."""
    return hashlib.sha256(key.encode(errors="surrogateescape")).digest()
