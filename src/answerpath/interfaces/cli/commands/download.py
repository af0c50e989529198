"""Fetch the models now. Otherwise each is fetched when it is first needed.

For a machine with no network, run this on one that has, copy the folder that it names, and set
ANSWERPATH_MODELS to the copy.

examples:
  answerpath download
  ANSWERPATH_MODELS=./models answerpath download
"""

import argparse

from answerpath.interfaces.cli import options
from answerpath.interfaces.cli.output.terminal import result


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_common(parser)


def run(args: argparse.Namespace) -> int:
    with options.open_workspace(args) as workspace:
        folder = workspace.download().absolute()
    advice = "To use them on another machine, copy that folder and set ANSWERPATH_MODELS to the copy."
    result(args.json, {"folder": str(folder)}, f"The models are in {folder}", advice)
    return 0
