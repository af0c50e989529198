"""Options that several commands share."""

from __future__ import annotations

import argparse
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from answerpath.core.answer import EVIDENCE_LIMIT
from answerpath.core.limits import Limits
from answerpath.interfaces.cli.model_options import add_model, with_models
from answerpath.interfaces.cli.output.terminal import warn_about

if TYPE_CHECKING:
    from answerpath.core.settings import Settings
    from answerpath.workspace import Workspace


def add_common(parser: argparse.ArgumentParser, *, json: bool = True) -> None:
    """The options of every command: `--db`, and `--json` unless it serves."""
    parser.add_argument(
        "--db", metavar="DIR", help="the workspace folder (default: ANSWERPATH_DB, else ./.answerpath)"
    )
    if json:
        parser.add_argument("--json", action="store_true", help="print JSON, one line for each result")


def add_sources(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--source", dest="sources", metavar="NAME", action="append", help="use only this source (repeatable)"
    )


def add_from(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from",
        dest="files",
        metavar="PATH",
        action="append",
        help="use this file or folder in place of the workspace's sources, storing nothing (repeatable)",
    )


def add_evidence(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--evidence",
        metavar="N",
        type=_count_or_all,
        help=f"give evidence for N answers, or `all` (default: {EVIDENCE_LIMIT} in JSON, else a screenful)",
    )


def add_asking(parser: argparse.ArgumentParser) -> None:
    """The options that decide how questions are answered. `asking` collects them."""
    add_sources(parser)
    parser.add_argument(
        "--min-confidence", metavar="P", type=share, help="give no answer below this confidence, from 0 to 1"
    )
    add_model(parser)


def add_limits(parser: argparse.ArgumentParser) -> None:
    """Each overrides a key of `[limits]`."""
    group, usual = parser.add_argument_group("limits on each run of a plan"), Limits()
    for flag, name, kind, bounds in (
        ("--max-rows", "rows", positive, "rows of a result"),
        ("--max-memory", "memory_mb", positive, "megabytes for one step"),
        ("--max-seconds", "seconds", float, "seconds"),
    ):
        about = f"the most {bounds} (default: {name} in the settings, else {getattr(usual, name):,.0f})"
        group.add_argument(flag, dest=f"limit_{name}", metavar="N", type=kind, help=about)


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers",
        metavar="N",
        type=positive,
        help="processes for a large batch (default: one for each core)",
    )
    add_cluster(parser)


def add_cluster(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cluster",
        metavar="ADDRESS",
        help="run batch work on the Dask scheduler at this address, or `local`",
    )


def asking(args: argparse.Namespace) -> dict[str, Any]:
    """The options of `add_asking`, as arguments of `Workspace.ask`."""
    return {"sources": args.sources, "min_confidence": args.min_confidence}


def evidence_limit(args: argparse.Namespace) -> int | None:
    """`--evidence` as the library takes it."""
    return EVIDENCE_LIMIT if args.evidence is None else None if args.evidence == "all" else int(args.evidence)


def open_workspace(args: argparse.Namespace) -> Workspace:
    """The workspace of `--db`. With `--from`, a temporary one that holds those files and has its settings."""
    from answerpath.workspace import Workspace

    cluster = getattr(args, "cluster", None)
    workspace = Workspace(args.db, settings=overridden(args), cluster=cluster)
    if not getattr(args, "files", None):
        return workspace
    workspace = Workspace.temporary(workspace.settings, cluster=cluster)
    try:
        for added in workspace.add(*args.files):
            warn_about(added.name, added.warnings)
    except BaseException:
        workspace.close()
        raise
    return workspace


def overridden(args: argparse.Namespace) -> Settings | None:
    """The workspace's settings with the options about models and limits, if those change them."""
    from answerpath.workspace import Workspace

    given = {field.name: getattr(args, f"limit_{field.name}", None) for field in fields(Limits)}
    limits = {name: value for name, value in given.items() if value is not None}
    if not (limits or hasattr(args, "model_roles")):
        return None
    settings = Workspace(args.db).settings
    models = with_models(settings.models, args) if hasattr(args, "model_roles") else settings.models
    changed = replace(settings, models=models, limits=replace(settings.limits, **limits))
    return None if changed == settings else changed


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def share(text: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = -1.0
    if not 0 <= value <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1")
    return value


def _count_or_all(text: str) -> str:
    if text != "all" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is neither a whole number nor `all`")
    return text
