"""Refuses requests that other sites' pages make, and names that the server was not given."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
EVERY_INTERFACE = ("0.0.0.0", "::")
# Behind a proxy that rewrites Host, the page loads but its script is refused. It gets this one in its place.
_SHOW_REMEDY = """document.body.textContent = `Talweg does not know the name ${location.hostname}. ` +
  `To serve under it, start with: talweg serve --allow-host ${location.hostname}`;"""


def _hostname(authority: str) -> str:
    try:
        return urlsplit(authority if "//" in authority else f"//{authority}").hostname or ""
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


class Guard:
    """Checking Host stops DNS rebinding; checking Origin stops other sites' scripts. Framing stays allowed."""

    def __init__(self, app: ASGIApp, bound_to: str, allowed_hosts: Iterable[str]) -> None:
        self.app = app
        self.listed = {_hostname(host) or host for host in allowed_hosts}
        self.known = {*_LOOPBACK, bound_to.lower(), *self.listed}
        # A numeric address cannot be rebound, so a server open to the network answers to any.
        self.any_address = bound_to in EVERY_INTERFACE

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(Headers(scope=scope))
        if refusal is None:
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        elif scope["path"].startswith("/assets/") and scope["path"].endswith(".js"):
            script = Response(_SHOW_REMEDY, headers={"cache-control": "no-store"}, media_type="text/javascript")
            await script(scope, receive, send)
        else:
            await PlainTextResponse(refusal, status_code=403)(scope, receive, send)

    def _refusal(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        name = _hostname(host)
        if name not in self.known and not (self.any_address and _is_address(name)):
            return "Unknown host. To serve under this name, start with: talweg serve --allow-host NAME"
        origin = headers.get("origin")
        # A proxy may rewrite Host, so the listed names count as this site too.
        own = origin is None or origin.lower().partition("://")[2] == host or _hostname(origin) in self.listed
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if not own or (foreign and headers.get("sec-fetch-mode") != "navigate"):
            return "Requests from other sites are refused. Behind a proxy, start with: talweg serve --allow-host NAME"
        return None
