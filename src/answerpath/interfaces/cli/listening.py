"""What `serve` and `mcp` share: where to listen, and who may connect."""

from __future__ import annotations

import argparse
import logging
import os
import signal
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from answerpath.interfaces.cli.output.terminal import note

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from answerpath.interfaces.http.access import Access


def add_listening(parser: argparse.ArgumentParser, port: int | None, port_help: str) -> None:
    parser.add_argument(
        "--port", metavar="N", type=_port, default=port, help=f"{port_help}; 0 takes a free one"
    )
    parser.add_argument(
        "--host",
        metavar="ADDRESS",
        default="127.0.0.1",
        help="the address to bind (default: 127.0.0.1); beyond loopback, ANSWERPATH_TOKEN must be set",
    )
    parser.add_argument(
        "--allow-host",
        metavar="NAME",
        action="append",
        default=[],
        help="answer to this host name too, as behind a proxy",
    )
    parser.add_argument("--verbose", action="store_true", help="log each request on standard error")


def start_logging(args: argparse.Namespace) -> None:
    logging.basicConfig(
        level=logging.INFO if args.verbose else logging.WARNING, format="%(name)s: %(message)s"
    )


def access_of(args: argparse.Namespace, **more: Any) -> Access:
    from answerpath.interfaces.http.access import Access

    token = os.environ.get("ANSWERPATH_TOKEN", "").strip() or None
    return Access(host=args.host, token=token, names=tuple(args.allow_host), **more)


def run_server(app: ASGIApp, args: argparse.Namespace, path: str = "/") -> None:
    from answerpath.interfaces.http.server import address_of, listen, server_for

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a temporary workspace is deleted
    with listen(args.host, args.port) as listener, suppress(KeyboardInterrupt):
        note(f"Serving at {address_of(listener)}{path} (Ctrl-C stops it)")
        server_for(app, args.verbose).run([listener])


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)
