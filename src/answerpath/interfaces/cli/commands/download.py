"""Fetch the models now. Otherwise each is fetched when it is first needed.

For a machine with no network, run this on one that has, copy the folder that it names, and set
ANSWERPATH_MODELS to the copy.

examples:
  answerpath download
  ANSWERPATH_MODELS=./models answerpath download
"""

import argparse

from answerpath.interfaces.cli import options
from answerpath.interfaces.cli.output.terminal import clean, emit, say


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_db(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    with options.open_workspace(args) as workspace:
        folder = workspace.download().absolute()
    if args.json:
        emit({"folder": str(folder)})
    else:
        say(f"The models are in {clean(folder)}")
        say("To use them on another machine, copy that folder and set ANSWERPATH_MODELS to the copy.")
    return 0
