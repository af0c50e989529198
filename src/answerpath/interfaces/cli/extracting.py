"""`add --extract`: its options, its estimate and its report."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any

from answerpath.core.errors import InputError
from answerpath.interfaces.cli.model_options import add_model
from answerpath.interfaces.cli.output.terminal import ProgressBar, emit, note, say, used, warn
from answerpath.language.phrases import plural
from answerpath.workspace import Workspace


def add_extracting(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("a graph from documents").add_argument
    add("--extract", action="store_true", help="have a language model extract entities and relations")
    add("--normalise", action="store_true", help="map the extracted relations onto 38 general ones")
    add("--schema", metavar="FILE", help="map them onto this file's relations, one a line")
    add_model(parser)


def extracting(workspace: Workspace, args: argparse.Namespace) -> dict[str, Any] | None:
    """The arguments of `Workspace.extract`, checked before anything is added. None without `--extract`."""
    if not args.extract:
        if args.normalise or args.schema:
            raise InputError("--normalise and --schema work on extracted relations; add --extract")
        return None
    from answerpath.actions.extract.normalising import read_schema
    from answerpath.actions.extract.run import extracting_model

    extracting_model(workspace.settings.models)
    return {
        "normalise": read_schema(args.schema) if args.schema else args.normalise,
        "skip_bad_rows": args.skip_bad_rows,
    }


def estimate(workspace: Workspace, sources: Sequence[str] | None, how: dict[str, Any], as_json: bool) -> bool:
    """Say what the extraction will take. Returns whether there is any to do."""
    expected = workspace.extract(sources, dry_run=True, **how)
    if as_json:
        emit({"estimate": expected.to_dict()})
    elif not expected.sources:
        note("No document is left to extract.")
    else:
        note(f"Extracting {plural(expected.passages, 'passage')} takes about {used(expected.usage)}.")
        note("Telling namesakes apart, and normalising, take some shorter calls more.")
    return bool(expected.sources)


def extract(
    workspace: Workspace,
    sources: Sequence[str] | None,
    how: dict[str, Any],
    as_json: bool,
    show: Callable[[str], None] = say,
) -> None:
    if not estimate(workspace, sources, how, as_json=False):
        return
    with ProgressBar("extracting") as progress:
        done = workspace.extract(sources, progress=progress, **how)
    if as_json:
        emit({"extraction": done.to_dict()})
    else:
        made = f"{plural(done.nodes, 'node')} and {plural(done.edges, 'edge')}"
        show(f"extracted {made} from {plural(done.documents, 'document')}: {used(done.usage)}")
        if counts := done.normalised:
            show(
                f"  mapped {counts['mapped']:,} of {plural(counts['relations'], 'relation')} onto the schema"
            )
    if done.dropped:
        warn(f"left out as malformed, or as not in the text: {plural(done.dropped, 'item')}")
    if done.skipped:
        warn(f"left out for want of a usable reply: {plural(done.skipped, 'passage')}")
    if unsettled := done.routing.get("by name"):
        warn(f"matched by name alone, as the decider's replies were unusable: {plural(unsettled, 'mention')}")
