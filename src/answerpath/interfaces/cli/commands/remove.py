"""Drop sources. A fact stays for as long as any other source states it.

examples:
  answerpath remove suppliers.csv
  answerpath remove notes/
"""

import argparse

from answerpath.interfaces.cli import options
from answerpath.interfaces.cli.output import terminal


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names", metavar="SOURCE", nargs="+", help="a source's name or path, or a folder of them"
    )
    options.add_common(parser)


def run(args: argparse.Namespace) -> int:
    with options.open_workspace(args) as workspace:
        names = workspace.remove(*args.names, waiting=terminal.say_waiting)
    for name in names:
        terminal.result(args.json, {"name": name, "status": "removed"}, f"removed {name}")
    return 0
