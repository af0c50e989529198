"""Drop sources. A fact stays for as long as any other source states it.

examples:
  answerpath remove suppliers.csv
  answerpath remove notes/
"""

import argparse

from answerpath.interfaces.cli import options
from answerpath.interfaces.cli.commands.add import say_waiting
from answerpath.interfaces.cli.output import terminal


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names", metavar="SOURCE", nargs="+", help="a source's name or path, or a folder of them"
    )
    options.add_db(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    with options.open_workspace(args) as workspace:
        names = workspace.remove(*args.names, waiting=say_waiting)
    for name in names:
        if args.json:
            terminal.emit({"name": name, "status": "removed"})
        else:
            terminal.say(f"removed {terminal.clean(name)}")
    return 0
