"""Listening for an application."""

import socket

import uvicorn
from starlette.types import ASGIApp

from answerpath.core.errors import AnswerpathError

_SHUTDOWN_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    """A socket that already accepts connections. Port 0 takes any free one."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise AnswerpathError(
            f"cannot listen on {host}, port {port}: {error.strerror}. Choose another with --port or --host"
        ) from None
    # Connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def server_for(app: ASGIApp, verbose: bool = False) -> uvicorn.Server:
    """Run it with `.run([listener])`."""
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_config=None,
            log_level="info" if verbose else "warning",
            access_log=verbose,
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
    )
