"""Who may reach the server, and how much they may send. The MCP server's HTTP transport uses this too."""

import hmac
import ipaddress
import json
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from answerpath.core.errors import InputError

BODY_BYTES = 1_000_000
UPLOAD_MEGABYTES = 200
_OPEN_PATHS = ("/", "/v1/health", "/openapi.json")  # and the page's own files: none of them holds data
_SAFE_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; object-src 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Access:
    """`host` is the address to bind. `names` are host names to answer to besides the loopback ones."""

    host: str = "127.0.0.1"
    token: str | None = None
    names: tuple[str, ...] = ()
    read_only: bool = False
    upload_megabytes: int = UPLOAD_MEGABYTES

    def __post_init__(self) -> None:
        if not is_loopback(self.host) and not self.token:
            raise InputError(
                f"other machines can reach {self.host or 'that address'}, so serving there needs a token: "
                "set ANSWERPATH_TOKEN to a long random text"
            )


class JsonReply(Response):
    """Written in ASCII, so that no text of a client's can fail to encode."""

    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


def refusal(error: HTTPException) -> Response:
    return JsonReply({"error": error.detail}, error.status_code, error.headers)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """Middleware that refuses a request from another site, without the token, or with too large a body."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access
        self._names = {name.lower() for name in access.names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        limit = self._access.upload_megabytes * 10**6 if scope.get("method") == "PUT" else BODY_BYTES
        too_large = HTTPException(413, f"the body is over the limit of {limit / 1e6:g} MB")
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large
            return message

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_SAFE_HEADERS]
            await send(message)

        declared = headers.get("content-length", "")
        error = self._objection(scope["path"], headers)
        if error is None and declared.isdecimal() and int(declared) > limit:
            error = too_large
        await (refusal(error) if error else self._app)(scope, receive_within_limit, send_safely)

    def _objection(self, path: str, headers: Headers) -> HTTPException | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        name = _host_name(f"//{host}")
        # A site can point its own name at this machine. Beyond loopback the token stops it, and names vary.
        any_name = not self._names and not is_loopback(self._access.host)
        if not (any_name or is_loopback(name) or name in self._names):
            return HTTPException(403, "this server does not answer to that Host; allow it with --allow-host")
        if origin and origin.partition("://")[2] != host and _host_name(origin) not in self._names:
            return HTTPException(403, "requests from other sites are refused")
        if self._access.token and path not in _OPEN_PATHS and not path.startswith("/page/"):
            scheme, _, token = headers.get("authorization", "").partition(" ")
            right = hmac.compare_digest(token.strip().encode("latin-1"), self._access.token.encode())
            if scheme.lower() != "bearer" or not right:
                return HTTPException(
                    401, "send the header `Authorization: Bearer TOKEN`", {"WWW-Authenticate": "Bearer"}
                )
        return None


def _host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
