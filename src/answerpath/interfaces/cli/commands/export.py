"""Write the facts out as CSV or Turtle, which `add` reads back with their types, names and edge properties.

examples:
  answerpath export facts.csv
  answerpath export facts.ttl.gz --source films.csv
  answerpath export --format turtle | head
"""

import argparse
import io
import sys

from answerpath.core.errors import InputError
from answerpath.interfaces.cli import options
from answerpath.interfaces.cli.output import terminal
from answerpath.language.phrases import plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", default="-", help="default: standard output")
    parser.add_argument("--format", choices=("csv", "turtle"), help="default: by the file's name, else csv")
    options.add_sources(parser)
    options.add_common(parser)


def run(args: argparse.Namespace) -> int:
    if args.file == "-" and args.json:
        raise InputError("--json reports on the export, so the facts need a FILE to go to")
    held = io.BytesIO()  # what goes to a terminal must first lose its control codes
    target = args.file if args.file != "-" else held if sys.stdout.isatty() else sys.stdout.buffer
    with options.open_workspace(args) as workspace:
        count = workspace.export(target, format=args.format, sources=args.sources)
    if target is held:
        terminal.say(held.getvalue().decode().removesuffix("\n"))
    elif args.file != "-":
        said = f"wrote {plural(count, 'fact')} to {args.file}"
        terminal.result(args.json, {"file": args.file, "facts": count}, said)
    return 0
