"""The headers of every response."""

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Plotly and KaTeX style their elements inline. Framing is allowed, since embedding is the point.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; form-action 'none'"
)


class Headers:
    def __init__(self, app: ASGIApp, policy: str | None = None) -> None:
        self.app, self.policy = app, policy or _POLICY

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["content-security-policy"] = self.policy
                headers["x-content-type-options"] = "nosniff"
                # An asset's name holds its hash. Everything else is checked again, so that an upgrade shows.
                lasting = scope["path"].startswith("/assets/") and message["status"] == 200
                headers["cache-control"] = "max-age=31536000, immutable" if lasting else "no-cache"
            await send(message)

        await self.app(scope, receive, with_headers if scope["type"] == "http" else send)
