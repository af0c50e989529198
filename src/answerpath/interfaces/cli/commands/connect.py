"""Use a SPARQL endpoint or a Bolt server as the graph. Only its schema and names are kept here.

Credentials come from ANSWERPATH_GRAPH_USER and ANSWERPATH_GRAPH_PASSWORD, or ANSWERPATH_GRAPH_TOKEN.

examples:
  answerpath connect http://localhost:7878/query
  answerpath connect neo4j://localhost:7687 --graph movies
  answerpath connect
"""

import argparse

from answerpath.interfaces.cli import options
from answerpath.interfaces.cli.output import terminal
from answerpath.language.phrases import plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "url",
        metavar="URL",
        nargs="?",
        help="the server's address; with none, read the schema and names again",
    )
    parser.add_argument(
        "--graph",
        dest="graphs",
        metavar="NAME",
        action="append",
        help="a named graph's IRI (repeatable), or a Bolt server's database",
    )
    parser.add_argument(
        "--names",
        choices=("auto", "local", "server"),
        help="where names are looked up (default: auto, which is local up to ten million facts)",
    )
    parser.add_argument("--timeout", metavar="SECONDS", type=float, help="for each query (default: 60)")
    options.add_common(parser)


def run(args: argparse.Namespace) -> int:
    with options.open_workspace(args) as workspace:
        added = workspace.connect(
            args.url, graphs=args.graphs, names=args.names, timeout=args.timeout, waiting=terminal.say_waiting
        )
    for warning in added.warnings:
        terminal.warn(warning)
    said = f"connected to {added.key}: {plural(added.facts, 'fact')}"
    terminal.result(args.json, added.to_dict(), said)
    return 0
