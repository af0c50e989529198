"""Serve the workspace to agents as MCP tools, on standard input and output, or over HTTP with --port.

examples:
  answerpath mcp --db films.db
  answerpath mcp --db films.db --port 8001
"""

import argparse
from contextlib import suppress

from answerpath.interfaces.cli import listening, options
from answerpath.interfaces.cli.model_options import add_model
from answerpath.runtime.extras import needed


def configure(parser: argparse.ArgumentParser) -> None:
    listening.add_listening(parser, None, "use streamable HTTP, at /mcp on this port")
    parser.add_argument("--writable", action="store_true", help="add a tool that stores examples for `learn`")
    options.add_from(parser)
    add_model(parser)
    options.add_common(parser, json=False)


def run(args: argparse.Namespace) -> int:
    needed("mcp.server.mcpserver", "mcp")
    from answerpath.interfaces.mcp import create_server, http_app

    listening.start_logging(args)
    with options.open_workspace(args) as workspace:
        server = create_server(workspace, writable=args.writable)
        if args.port is None:
            with suppress(KeyboardInterrupt):
                server.run("stdio")
        else:
            listening.run_server(http_app(server, listening.access_of(args)), args, "/mcp")
    return 0
