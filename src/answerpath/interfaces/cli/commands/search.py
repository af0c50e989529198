"""Find the passages that bear on a question, without reading them for an answer.

examples:
  answerpath search "Where was the director of Heat born?" -k 3
  answerpath search --from notes/ "lead time" --mode words
  answerpath search --batch questions.jsonl --json > hits.jsonl
"""

import argparse
import sys
import textwrap
from collections.abc import Sequence

from answerpath.core.errors import InputError
from answerpath.core.passages import SEARCH_MODES, Hit
from answerpath.interfaces.cli import options
from answerpath.interfaces.cli.output.terminal import ProgressBar, clean, emit, note, say
from answerpath.interfaces.places import quote_place

_SHOWN = 400  # characters of a passage, unless it is printed as JSON


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", metavar="QUESTION", nargs="*", help="a question, or any words")
    parser.add_argument("-k", metavar="N", type=options.positive, default=5, help="how many (default: 5)")
    parser.add_argument(
        "--mode",
        choices=SEARCH_MODES,
        default="full",
        help=". ".join(f"{mode}: {meaning}" for mode, meaning in SEARCH_MODES.items()) + " (default: full)",
    )
    parser.add_argument("--batch", metavar="FILE", help="search for each line of FILE, as `ask` reads them")
    options.add_from(parser)
    options.add_sources(parser)
    options.add_common(parser)
    options.add_cluster(parser)


def run(args: argparse.Namespace) -> int:
    from answerpath.actions.ask.options import check_question
    from answerpath.evaluation.questions import load_batch

    if bool(args.question) == (args.batch is not None):
        raise InputError('give either a question, as in `answerpath search "lead time"`, or --batch FILE')
    asked: Sequence[tuple[str | int | None, str, str | None]] = [(None, " ".join(args.question), None)]
    if args.batch is not None:
        asked = [(question.id, question.question, question.problem) for question in load_batch(args.batch)]
    failed = 0
    hidden = sys.stdout.isatty() or args.batch is None
    with options.open_workspace(args) as workspace, ProgressBar("searching", hidden=hidden) as progress:
        for done, (id, question, problem) in enumerate(asked, 1):
            try:
                check_question(question)
            except InputError as error:
                if args.batch is None:
                    raise
                problem = problem or str(error)
            how = {"sources": args.sources, "mode": args.mode}
            with ProgressBar("encoding passages") as encoding:
                hits = [] if problem else workspace.search(question, args.k, progress=encoding, **how)
            if args.json:
                emit(
                    {"id": id, "hits": [hit.to_dict() for hit in hits]}
                    | ({"error": problem} if problem else {})
                )
            else:
                _show(hits, None if id is None else f"[{id}] {question}")
            if problem:
                failed += 1
                note(f"error: {id}: {problem}")
            progress(done, len(asked))
    return 1 if failed else 0


def _show(hits: Sequence[Hit], heading: str | None) -> None:
    if heading:
        say(clean(heading))
    if not hits:
        say("No passage matches.")
    for rank, hit in enumerate(hits, 1):
        passage = hit.passage
        say(f"{rank}. {clean(passage.title or passage.document)}", bold=True)
        say(f"   {textwrap.shorten(clean(passage.text), _SHOWN, placeholder=' …')}")
        via = f", through {hit.via}" if hit.via else ""
        say(clean(f"   {quote_place(passage.quote())}, score {hit.score:.2f}{via}"))
    if heading:
        say()
