"""Serve the web page, and the HTTP API under /v1. /openapi.json describes the API.

examples:
  answerpath serve
  answerpath serve --from films.csv --port 8080
  answerpath serve --db films.db --read-only
"""

import argparse

from answerpath.interfaces.cli import listening, options
from answerpath.interfaces.cli.model_options import add_model
from answerpath.runtime.extras import needed


def configure(parser: argparse.ArgumentParser) -> None:
    listening.add_listening(parser, 8000, "the port (default: 8000)")
    parser.add_argument("--read-only", action="store_true", help="refuse uploads, removals and examples")
    parser.add_argument(
        "--max-upload", metavar="MB", type=options.positive, help="the largest file to accept (default: 200)"
    )
    options.add_from(parser)
    add_model(parser)
    options.add_common(parser, json=False)


def run(args: argparse.Namespace) -> int:
    needed("uvicorn", "serve")
    needed("fastapi", "serve")
    from answerpath.interfaces.http.access import UPLOAD_MEGABYTES
    from answerpath.interfaces.http.app import create_app

    listening.start_logging(args)
    access = listening.access_of(
        args, read_only=args.read_only, upload_megabytes=args.max_upload or UPLOAD_MEGABYTES
    )
    with options.open_workspace(args) as workspace:
        listening.run_server(create_app(workspace, access), args)
    return 0
