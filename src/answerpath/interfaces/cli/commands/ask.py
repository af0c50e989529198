"""Answer a question, with the facts or quotes that prove the answer, the plan and a confidence.

examples:
  answerpath ask "Who directed Heat?"
  answerpath ask --from films.csv "Who directed the films written by the writer of Heat?"
  answerpath ask --entity h2 "Where is Harbour Inn?"
  answerpath ask --batch questions.jsonl --json > answers.jsonl
"""

import argparse
import sys
from collections.abc import Iterable

from answerpath.core.answer import Answer
from answerpath.core.errors import InputError
from answerpath.core.strategy_settings import STRATEGIES
from answerpath.interfaces.cli import options
from answerpath.interfaces.cli.output.answers import report, show_answer
from answerpath.interfaces.cli.output.terminal import ProgressBar, clean, emit, note, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", metavar="QUESTION", nargs="*", help="the question, in English")
    parser.add_argument(
        "--batch",
        metavar="FILE",
        help="ask each line of FILE: JSON with id and question, or text; - is standard input",
    )
    options.add_from(parser)
    options.add_asking(parser)
    parser.add_argument(
        "--strategy", metavar="NAME", default="auto", help=f"how to answer: {', '.join(STRATEGIES)}"
    )
    parser.add_argument(
        "--remember", action="store_true", help="keep the plans that the model writes, and learn from them"
    )
    parser.add_argument(
        "--entity", metavar="ID", action="append", default=[], help="the namesake that you mean (repeatable)"
    )
    options.add_evidence(parser)
    parser.add_argument("--explain", action="store_true", help="show the rival plans and why they lost")
    options.add_workers(parser)
    options.add_limits(parser)
    options.add_common(parser)


def run(args: argparse.Namespace) -> int:
    if bool(args.question) == (args.batch is not None):
        raise InputError(
            'give either a question, as in `answerpath ask "Who directed Heat?"`, or --batch FILE'
        )
    if args.remember and args.files:
        raise InputError("--remember needs a workspace to keep examples in, and --from stores nothing")
    how = {
        **options.asking(args),
        "entities": args.entity,
        "evidence": options.evidence_limit(args),
        "explain": args.explain,
        "strategy": args.strategy,
        "remember": args.remember,
    }
    if args.question:
        with options.open_workspace(args) as workspace:
            return report(workspace.ask(" ".join(args.question), **how), args)

    from answerpath.evaluation.questions import load_batch

    questions = load_batch(args.batch)
    with options.open_workspace(args) as workspace:
        return _report_batch(workspace.ask_many(questions, workers=args.workers, **how), len(questions), args)


def _report_batch(answers: Iterable[Answer], total: int, args: argparse.Namespace) -> int:
    failed = []
    with ProgressBar("asking", hidden=sys.stdout.isatty()) as progress:
        for done, answer in enumerate(answers, 1):
            if args.json:
                emit(answer.to_dict())
            else:
                say(("\n" if done > 1 else "") + f"[{clean(answer.id)}] {clean(answer.question)}")
                show_answer(answer, whole=args.evidence is not None)
            if answer.status == "error":
                failed.append(answer)
            progress(done, total)
    if failed:
        note(f"error: {len(failed):,} of {total:,} failed; the first is {failed[0].id}: {failed[0].reason}")
    return 1 if failed else 0
