"""Controlled experiments on how a language model reads a subgraph.

examples:
  answerpath lab run precision --graph kg.ttl --questions q.jsonl --model openai:NAME --out runs/p
  answerpath lab report runs/p
  answerpath lab compare a.jsonl b.jsonl --json
"""

import argparse
import os
from pathlib import Path
from typing import Any

from answerpath.core.errors import InputError, ModelError
from answerpath.interfaces.cli import model_options, options
from answerpath.interfaces.cli.output.lab import show_difference, show_estimate, show_report
from answerpath.interfaces.cli.output.terminal import ProgressBar, emit, note, warn
from answerpath.lab.design import built_in_names, load_study
from answerpath.lab.questions.subgraphs import BUDGET
from answerpath.language.phrases import plural


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)

    def action(name: str, does: Any, about: str) -> argparse.ArgumentParser:
        added = actions.add_parser(name, help=about, description=f"{about.capitalize()}.", allow_abbrev=False)
        added.set_defaults(_action=does)
        options.add_common(added)
        return added

    _configure_run(action("run", _run, "run a study, or resume one"))
    report = action("report", _report, "show a run's results, and write them as HTML and JSON")
    report.add_argument("folder", metavar="RUN", type=Path, help="the folder that `lab run` wrote")
    report.add_argument("--rescore", action="store_true", help="first score the stored replies again")
    report.add_argument("--html", metavar="FILE", type=Path, help="the page (default: RUN/report.html)")
    compare = action("compare", _compare, "test the difference between two files of scores, paired by id")
    compare.add_argument("first", metavar="FIRST", type=Path, help="JSON Lines with `id` and `f1`")
    compare.add_argument("second", metavar="SECOND", type=Path, help="the same; delta is second minus first")
    compare.add_argument(
        "--seed", metavar="N", type=int, default=0, help="seed of the resampling (default: 0)"
    )


def _configure_run(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("study", metavar="STUDY", help=f"a TOML file, or one of {', '.join(built_in_names())}")
    add("--graph", dest="files", metavar="PATH", action="append", help="the facts (default: the workspace's)")
    add("--questions", metavar="FILE", type=Path, action="append", required=True, help="(repeatable)")
    add(
        "--model",
        dest="studied",
        metavar="PROVIDER:NAME",
        action="append",
        help="a model to study (repeatable)",
    )
    add("--out", metavar="DIR", type=Path, help="the run's folder (default: runs/STUDY)")
    add("--limit", metavar="N", type=options.positive, help="take N questions, evenly by source and hops")
    add(
        "--budget",
        metavar="N",
        type=options.positive,
        default=BUDGET,
        help=f"facts shown (default: {BUDGET})",
    )
    add("--max-tokens", metavar="N", type=options.positive, help="the longest reply")
    add("--seed", metavar="N", type=int, default=0, help="seed of every random choice (default: 0)")
    add(
        "--tier", metavar="TIER=MODEL", action="append", default=[], help="put a model in a tier (repeatable)"
    )
    add(
        "--unaided",
        action="store_true",
        help="also ask with no facts, to break results down by what is known",
    )
    add("--force", action="store_true", help="run arms that differ in more than the named factor")
    add("--dry-run", action="store_true", help="give the trials, tokens and cost, and call nothing")
    options.add_sources(parser)
    model_options.add_limits(parser)
    options.add_cluster(parser)


def run(args: argparse.Namespace) -> int:
    return int(args._action(args))


def _run(args: argparse.Namespace) -> int:
    from answerpath.lab import experiment
    from answerpath.lab.trials import runs
    from answerpath.models.client import Client
    from answerpath.models.reply_cache import REPLIES_FILE
    from answerpath.workspace import Workspace

    study, home = load_study(args.study), Workspace(args.db)
    if not args.force:
        study.check_matched()
    settings = model_options.with_limits(home.settings.models, args)
    if malformed := [text for text in args.tier if not all(text.partition("="))]:
        raise InputError(f"--tier is TIER=MODEL, as in frontier=openai:NAME, not {malformed[0]!r}")
    chosen = experiment.RunOptions(
        list(dict.fromkeys(args.studied or filter(None, [settings.for_role("read")]))),
        **{
            name: getattr(args, name)
            for name in ("limit", "budget", "seed", "max_tokens", "unaided", "force")
        },
        sources=args.sources,
        tiers={model: tier for tier, _, model in (text.partition("=") for text in args.tier)},
    )
    with options.open_workspace(args) as workspace, ProgressBar("building subgraphs") as progress:
        planned = experiment.prepare(study, workspace, args.questions, chosen, progress)
    folder, manifest = args.out or Path("runs") / Path(args.study).stem, planned.manifest
    has_home = args.db or os.environ.get("ANSWERPATH_DB") or home.folder.is_dir()
    client = Client(settings, (home.folder if has_home else folder) / REPLIES_FILE)
    if args.dry_run:
        done = runs.finished(folder, manifest, planned.trials)
        cost = experiment.estimate([trial for trial in planned.trials if trial.key not in done], client)
        if args.json:
            about = {"study": manifest["study"]["name"], "arms": list(manifest["study"]["arms"])}
            emit(
                about
                | {name: manifest[name] for name in ("questions", "left_out")}
                | {"done": len(done)}
                | cost
            )
        else:
            show_estimate(manifest, len(done), cost)
        return 0
    try:
        with ProgressBar("trials") as progress:
            runs.execute(folder, manifest, planned.trials, client, args.cluster, progress)
    except (ModelError, KeyboardInterrupt):
        note(f"The finished trials are in {folder}. The same command resumes the run.")
        raise
    if errors := _show(folder, None, args.json)["errors"]:
        note(f"error: {plural(errors, 'trial')} failed. The same command tries them again.")
    return 1 if errors else 0


def _report(args: argparse.Namespace) -> int:
    if args.rescore:
        from answerpath.lab.trials.runs import rescore

        rescore(args.folder)
    _show(args.folder, args.html, args.json)
    return 0


def _show(folder: Path, page: Path | None, as_json: bool) -> dict[str, Any]:
    from answerpath.lab.report.data import report_on, save

    report = report_on(folder)
    if as_json:
        emit(report)
    else:
        show_report(report)
    note(save(report, folder, page))
    return report


def _compare(args: argparse.Namespace) -> int:
    from answerpath.lab.report.score_files import compare_files

    comparison = compare_files(args.first, args.second, args.seed)
    for warning in comparison["warnings"]:
        warn(warning)
    if args.json:
        emit(comparison)
    else:
        show_difference(comparison)
    return 0
