"""Show a workspace's sources, counts, relations and types.

examples:
  answerpath info
  answerpath info --db films.db --json
"""

import argparse
from collections.abc import Sequence

from answerpath.interfaces.cli import options
from answerpath.interfaces.cli.output.terminal import clean, emit, say, say_table
from answerpath.language.phrases import plural

_LISTED = 40


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_common(parser)


def run(args: argparse.Namespace) -> int:
    with options.open_workspace(args) as workspace:
        info = workspace.info()
    if args.json:
        emit(info.to_dict())
        return 0
    if not info.sources:
        say(f"{clean(info.folder)} holds no sources. Add one with `answerpath add FILE`.")
        return 0
    counts = [
        plural(len(info.sources), "source"),
        plural(info.facts, "fact"),
        plural(info.documents, "document"),
    ]
    if info.examples:
        counts.append(plural(info.examples, "example") + ("" if info.learned else " (not learned yet)"))
    say(f"{clean(info.folder)}: {', '.join(counts)}")
    _section(
        ("source", "facts", "documents", "added"),
        [(s.name, s.facts, s.documents, s.added) for s in info.sources],
    )
    _section(("relation", "facts"), [(relation.name, relation.facts) for relation in info.relations])
    _section(("type", "entities"), [(type_.name, type_.size) for type_ in info.types])
    return 0


def _section(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        say_table(rows[:_LISTED], header, bold=True)
    if len(rows) > _LISTED:
        say(f"and {len(rows) - _LISTED:,} more (--json lists them all)")
