"""Score the workspace on questions with known answers.

FILE is JSON Lines or CSV with `question` and `answers`, or the official file of MetaQA, 2Wiki,
HotpotQA, MuSiQue or FanOutQA. Scores come with 95% intervals. A question that fails stays in the count.

examples:
  answerpath eval questions.jsonl
  answerpath eval questions.jsonl --by hops --out results.jsonl
  answerpath eval hotpot_dev_distractor_v1.json --sample 300 --pool
  answerpath eval questions.jsonl --model openai:NAME --strategy local --strategy write --strategy walk
"""

import argparse
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO, get_args

from answerpath.core.errors import InputError
from answerpath.core.strategy_settings import STRATEGIES
from answerpath.evaluation.presets import PRESETS
from answerpath.evaluation.questions import Question
from answerpath.evaluation.report import Evaluation
from answerpath.evaluation.run import chosen_questions
from answerpath.evaluation.samples import pooled_paragraphs, write_documents
from answerpath.evaluation.scoring import Scoring
from answerpath.interfaces.cli import extracting, options
from answerpath.interfaces.cli.output.evaluation import show_comparison, show_evaluation, show_extraction
from answerpath.interfaces.cli.output.terminal import ProgressBar, emit, json_line, note
from answerpath.lab.side_by_side import Comparison, compare, run_preset
from answerpath.workspace import Workspace


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the questions; - is standard input")
    parser.add_argument(
        "--out", metavar="FILE", type=Path, help="write each question's result here, as JSON Lines"
    )
    parser.add_argument(
        "--by",
        metavar="FIELD",
        action="append",
        help="break scores down by this field (default: hops or type)",
    )
    parser.add_argument(
        "--sample", metavar="N", type=options.positive, help="take N questions, evenly across types"
    )
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="seed of the sample (default: 0)")
    parser.add_argument(
        "--scoring",
        choices=get_args(Scoring),
        help="the known answers are a set to give whole, ways to write one answer, or parts to mention "
        "(default: by each question's fields)",
    )
    parser.add_argument(
        "-k", metavar="N", type=options.positive, default=5, help="recall at N passages (default: 5)"
    )
    parser.add_argument(
        "--pool", action="store_true", help="answer from the questions' own paragraphs, pooled by title"
    )
    options.add_from(parser)
    options.add_asking(parser)
    parser.add_argument(
        "--strategy",
        dest="strategies",
        metavar="NAME",
        action="append",
        help=f"how to answer; repeat it to compare: {', '.join(STRATEGIES)}",
    )
    parser.add_argument(
        "--preset", choices=PRESETS, help="extract a graph, and compare the systems of a published table"
    )
    options.add_workers(parser)
    options.add_common(parser)


def run(args: argparse.Namespace) -> int:
    preset = PRESETS.get(args.preset)
    if preset and (args.strategies or args.sources):
        raise InputError("--preset chooses its own strategies and data; leave out --strategy and --source")
    questions = chosen_questions(args.file, args.sample or (preset.sample if preset else None), args.seed)
    pool = args.pool or (preset and not args.files)
    with ExitStack() as stack:
        workspace = stack.enter_context(_pooled(args, questions) if pool else options.open_workspace(args))
        out = stack.enter_context(_opened(args.out, Path(args.file))) if args.out else None
        comparison = _compare(workspace, questions, args)
        several = len(comparison.systems) > 1
        results = [(name, result) for name, scored in comparison.systems.items() for result in scored.results]
        if out:
            if out.seekable() and out.tell():
                out.truncate(0)
            lines = (result.to_dict() | ({"system": name} if several else {}) for name, result in results)
            out.writelines(json_line(line) + "\n" for line in lines)
    first = next(iter(comparison.systems.values()))
    if args.json and several:
        emit(comparison.to_dict())
    elif args.json:
        extracted = {"ingestion": comparison.ingestion, "graph": comparison.graph}
        emit(first.to_dict() | (extracted if comparison.ingestion else {}))
    elif several:
        show_comparison(comparison)
    else:
        show_evaluation(first, args.k)
        show_extraction(comparison)
    failed = [result for _, result in results if result.answer.status == "error"]
    if failed:
        note(
            f"error: {len(failed):,} failed; the first is {failed[0].question.id}: {failed[0].answer.reason}"
        )
    return 1 if failed else 0


def _compare(workspace: Workspace, questions: Sequence[Question], args: argparse.Namespace) -> Comparison:
    def evaluate(name: str, strategy: str) -> Evaluation:
        with ProgressBar(f"scoring {name}") as progress:
            return workspace.eval(
                questions,
                by=args.by,
                scoring=args.scoring,
                k=args.k,
                progress=progress,
                workers=args.workers,
                strategy=strategy,
                **options.asking(args),
            )

    def extract(normalise: bool) -> None:
        how = {"normalise": normalise, "skip_bad_rows": True}
        extracting.extract(workspace, None, how, as_json=False, show=note)

    if args.preset:
        return run_preset(workspace, questions, PRESETS[args.preset], evaluate, extract)
    return compare(workspace, questions, args.strategies or ["auto"], evaluate, args.sources)


def _pooled(args: argparse.Namespace, questions: Sequence[Question]) -> Workspace:
    if args.files or not any(question.paragraphs for question in questions):
        raise InputError(
            "--pool, and --preset without --from, need questions that bring their paragraphs, as HotpotQA's "
            "do; --pool takes no --from"
        )
    workspace = Workspace.temporary(
        options.overridden(args) or Workspace(args.db).settings, cluster=args.cluster
    )
    pool = write_documents(pooled_paragraphs(questions), workspace.folder / "paragraphs.jsonl")
    workspace.add(pool, read_as="documents")
    return workspace


def _opened(path: Path, questions: Path) -> TextIO:
    """Opened before the work, to find a bad path early, but for appending: a failed run loses no results."""
    if path.exists() and questions.exists() and path.samefile(questions):
        raise InputError("--out would overwrite the questions; name another file", path=str(path))
    try:
        return path.open("a", encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path=str(path)) from None
