"""Adapt the planner to this workspace from questions and their answers. No plans or paths are needed.

FILE is JSON Lines with `question` and `answers`, or a CSV with those columns. The examples are stored,
and each run learns from all that are stored. With no FILE it learns from those alone.

examples:
  answerpath learn examples.jsonl
  answerpath learn --list
  answerpath learn --forget "Who directed Heat?"
"""

import argparse
from dataclasses import asdict

from answerpath.core.errors import InputError
from answerpath.core.examples import LearnReport
from answerpath.interfaces.cli import options
from answerpath.interfaces.cli.output.terminal import ProgressBar, clean, emit, note, result, say, table
from answerpath.language.phrases import plural

_LISTED = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", help="the examples; - is standard input")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--list", action="store_true", help="show the stored examples")
    instead.add_argument(
        "--forget", metavar="QUESTION", action="append", help="drop and unlearn this example (repeatable)"
    )
    instead.add_argument(
        "--forget-all", action="store_true", help="drop every example, and all that was learned"
    )
    options.add_common(parser)


def run(args: argparse.Namespace) -> int:
    if args.file and (args.list or args.forget or args.forget_all):
        raise InputError("--list, --forget and --forget-all work on the stored examples, and take no FILE")
    with options.open_workspace(args) as workspace:
        if args.list:
            examples = workspace.examples()
            if args.json:
                for example in examples:
                    emit(asdict(example))
            elif examples:
                rows = [(e.origin, e.question, " | ".join(e.answers)) for e in examples]
                say(table(rows, ("labelled by", "question", "answers")))
            else:
                note("No examples are stored.")
        elif args.forget or args.forget_all:
            with ProgressBar("learning") as progress:
                count = workspace.forget(args.forget, progress=progress)
            result(args.json, {"forgotten": count}, f"Forgot {plural(count, 'example')}.")
        else:
            with ProgressBar("learning") as progress:
                report = workspace.learn(args.file, progress=progress)
            if args.json:
                emit(asdict(report))
            else:
                _show(report)
    return 0


def _show(report: LearnReport) -> None:
    say(f"Learned from {plural(report.examples, 'example')} in {report.seconds:.1f} s.")
    if report.before is None or report.after is None:
        say("They are too few to hold some out and measure the gain.")
    else:
        say(f"F1 on {report.held_out:,} held out: {report.before:.3f} before, {report.after:.3f} after.")
    if report.terms:
        say()
        say("Words found to stand for a condition", bold=True)
        say("\n".join(f"  {clean(term)}" for term in report.terms))
    if report.unexplained:
        say()
        say(f"No plan gives the answers of {plural(len(report.unexplained), 'example')}", bold=True)
        for question in report.unexplained[:_LISTED]:
            say(f"  {clean(question)}")
        if len(report.unexplained) > _LISTED:
            say(f"  and {len(report.unexplained) - _LISTED:,} more (--json lists them all)")
        say("Check that each lists its whole answer set, spelt as in the data, and that the facts are there.")
